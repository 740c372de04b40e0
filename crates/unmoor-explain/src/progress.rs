//! How far a deletion has come.

use std::sync::Arc;

use serde::Serialize;
use unmoor_api::names::TEARDOWN_FINALIZER;
use unmoor_api::{Outcome, Phase};
use unmoor_core::{Look, Object, Seen, kinds};
use unmoor_teardown::{AsRecord, records_of};

use crate::cluster::is_done;
use crate::why::{Why, why, why_gone};
use crate::{Cluster, Reference};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Progress {
    /// The object is gone, and so are its teardowns' objects, but for those that are kept.
    pub done: bool,
    pub teardowns: Vec<Teardown>,
    /// Absent once it is done, or gone with a teardown that cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub why: Option<Why>,
    /// The objects whose change is news.
    #[serde(skip)]
    pub watched: Vec<Arc<Object>>,
}

#[derive(Serialize)]
pub struct Teardown {
    pub name: String,
    pub policy: String,
    pub phase: Phase,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<String>,
    #[serde(flatten)]
    pub counts: unmoor_api::Progress,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outcome: Option<Outcome>,
}

/// What is remembered of an object, for when it is gone.
#[derive(Clone, Default)]
pub struct Followed {
    /// Only the object with this UID counts, and not a successor.
    pub uid: String,
    /// unmoor held it, so it has a teardown.
    pub was_held: bool,
    /// A claim's volume.
    pub volume: Option<String>,
}

impl Followed {
    pub fn note(&mut self, object: &Object) {
        if *object.uid == self.uid {
            self.was_held |= object.has_finalizer(TEARDOWN_FINALIZER);
            self.volume = object.bound_volume().map(String::from);
        }
    }

    /// The volume of a claim that is gone, while it is yet to be erased.
    fn volume_to_reclaim(&self, cluster: &Cluster) -> Seen<Option<Arc<Object>>> {
        let Some(name) = &self.volume else { return Ok(None) };
        let is_due = |found: &Arc<Object>| {
            found.volume().is_some_and(|facts| facts.claim_uid() == self.uid && !facts.retained)
        };
        match cluster.view.get(&kinds::VOLUME, "", name, Look::Live) {
            // The answer names the gap. Most who delete claims may not read volumes.
            Err(unknown) if unknown.is(unmoor_api::Reason::Forbidden) => Ok(None),
            found => Ok(found?.filter(is_due)),
        }
    }
}

/// `found` is what has the name now.
pub fn progress(
    name: &Reference,
    followed: &Followed,
    found: Option<&Arc<Object>>,
    cluster: &Cluster,
) -> Seen<Progress> {
    let object = found.filter(|found| *found.uid == followed.uid);
    let (records, is_blind) = match records_of(&followed.uid, cluster.view, Look::Live) {
        // Someone with rights in one namespace can still follow the object itself.
        Err(unknown) if unknown.is(unmoor_api::Reason::Forbidden) => (Default::default(), followed.was_held),
        records => (records?, false),
    };
    let object =
        object.map_or_else(|| followed.volume_to_reclaim(cluster), |found| Ok(Some(found.clone())))?;
    let why = match &object {
        Some(object) => Some(why(object, cluster)),
        None => why_gone(name, &records, cluster),
    };
    let summary = |record: &Arc<Object>| {
        let (spec, status) = (record.record()?, record.record_status().cloned().unwrap_or_default());
        Some(Teardown {
            name: record.name().to_owned(),
            policy: spec.policy.name.clone(),
            phase: status.phase,
            stage: status.stage,
            counts: status.progress,
            outcome: spec.finished.as_ref().filter(|_| is_done(record)).map(|finished| finished.outcome),
        })
    };
    Ok(Progress {
        done: why.is_none() && !is_blind,
        teardowns: records.iter().filter_map(summary).collect(),
        why,
        watched: object.into_iter().chain(records.iter().cloned()).collect(),
    })
}
