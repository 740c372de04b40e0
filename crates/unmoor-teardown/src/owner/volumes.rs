//! A claim counts as gone only once its volume is.

use std::sync::Arc;

use foldhash::HashMap;
use unmoor_api::{Finding, Reason};
use unmoor_core::{Link, Look, Object, Query, Scope, Seen, View, finding, kinds, trash_mark};

use super::record::Record;
use super::survey::{Recorded, Survey};

/// What became of the recorded objects that no longer exist.
#[derive(Default)]
pub struct Fates<'a> {
    pub gone: Vec<&'a Recorded>,
    /// By the claim's UID.
    pub retained: Vec<(String, Finding)>,
    pub waits: Vec<Finding>,
}

pub fn of_gone_claims<'a>(record: &Record, survey: &'a Survey, look: Look) -> Fates<'a> {
    let mut fates = Fates::default();
    if survey.selector.kind != *kinds::CLAIM {
        return Fates { gone: survey.gone.iter().collect(), ..fates };
    }
    let claims: Vec<_> = survey.gone.iter().map(|entry| (&*entry.uid, entry.volume.as_deref())).collect();
    let volumes = match behind(&claims, record.view, look) {
        Ok(volumes) => volumes,
        Err(unknown) => return Fates { waits: vec![*unknown], ..fates },
    };
    for entry in &survey.gone {
        let Some((object, volume)) =
            volumes.get(&entry.uid).and_then(|object| Some((object, object.volume()?)))
        else {
            fates.gone.push(entry);
            continue;
        };
        let claim = volume.claim_id();
        if object.terminating {
            fates.waits.push(finding::terminating(object));
        } else if trash_mark::covers(object) {
            let message = format!("holds the data of claim {claim} in the trash; see: unmoor trash");
            fates.retained.push((entry.uid.clone(), finding::about(Reason::InTrash, object, message)));
        } else if volume.retained {
            let message = format!("holds the data of claim {claim}; its reclaim policy is Retain");
            fates.retained.push((entry.uid.clone(), finding::about(Reason::Retained, object, message)));
        } else {
            let trouble =
                if volume.message.is_empty() { String::new() } else { format!(": {}", volume.message) };
            let message = format!(
                "of claim {claim} stays until its provisioner removes it, or it is set to Retain{trouble}"
            );
            fates.waits.push(finding::about(Reason::Reclaiming, object, message));
        }
    }
    fates
}

/// The volumes of claims, by the claim's UID. Each claim is its UID and, if known, its volume's name.
pub fn behind(
    claims: &[(&str, Option<&str>)],
    view: &View,
    look: Look,
) -> Seen<HashMap<String, Arc<Object>>> {
    let named = Scope::names(claims.iter().filter_map(|(_, volume)| *volume));
    // A volume can be provisioned, or bound on its own side, before its claim says so.
    let unbound = claims.iter().filter(|(_, volume)| volume.is_none());
    let pointing_back = Scope::linked(unbound.map(|(claim_uid, _)| Link::BoundTo { claim_uid }));
    let mut volumes = HashMap::default();
    for scope in [named, pointing_back] {
        for object in view.list(&Query::new(&kinds::VOLUME, scope, look))?.iter() {
            volumes.extend(object.volume().map(|volume| (volume.claim_uid().to_owned(), object.clone())));
        }
    }
    Ok(volumes)
}
