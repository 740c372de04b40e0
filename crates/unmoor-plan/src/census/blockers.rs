//! What unmoor's own objects wait for, by their kind and the reason.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use unmoor_api::{Finding, Phase, Reason, Time};
use unmoor_core::{Facts, KindSpec, Kinds, Object, Owner, View, finding};
use unmoor_teardown::{AsRecord, is_fault};

use super::roll::all;

/// The blockers with one reason, on the objects of one kind.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Blockers {
    pub kind: &'static str,
    /// A [`Reason`] or `Other`, since a status can hold any text.
    pub reason: &'static str,
    /// Of those that statuses list.
    pub count: u64,
    /// This and the rest are of the oldest.
    pub age_seconds: u64,
    /// The object that waits, or for a Teardown its owner.
    pub waiting: String,
    pub oldest: Finding,
}

pub fn count(own: &Kinds, view: &View) -> Vec<Blockers> {
    let mut groups: BTreeMap<(&str, &str), Blockers> = BTreeMap::new();
    for (spec, objects) in own.all().filter_map(|spec| Some((spec, all(spec.kind, view)?))) {
        let kind = spec.kind.name();
        for object in objects.iter() {
            let unreadable = unreadable(object);
            for blocker in in_the_way(spec, object).chain(&unreadable) {
                let known = Reason::ALL.iter().find(|reason| blocker.is(**reason));
                let reason = known.map_or("Other", |reason| reason.as_str());
                let age_seconds = age(object, blocker, view.inputs.now);
                let alone = || Blockers {
                    kind,
                    reason,
                    count: 0,
                    age_seconds,
                    waiting: object
                        .record()
                        .map_or(object.to_string(), |spec| Owner::from(&spec.owner).to_string()),
                    oldest: blocker.clone(),
                };
                let group = groups.entry((kind, reason)).or_insert_with(alone);
                if age_seconds > group.age_seconds {
                    *group = Blockers { count: group.count, ..alone() };
                }
                group.count += 1;
            }
        }
    }
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_by_key(|group| std::cmp::Reverse(group.age_seconds));
    groups
}

fn in_the_way<'a>(spec: &KindSpec, object: &'a Object) -> impl Iterator<Item = &'a Finding> + use<'a> {
    let phase = object.record_status().map(|status| status.phase);
    spec.blockers_of(object).iter().filter(move |blocker| match phase {
        // A live owner's record lists what would be in the way. Only a fault needs someone already.
        Some(Phase::Tracking) => is_fault(blocker),
        phase => phase != Some(Phase::Done),
    })
}

/// No planner can give such an object a status.
fn unreadable(object: &Object) -> Option<Finding> {
    let Facts::Unreadable(error) = &object.facts else { return None };
    Some(Finding {
        since: object.created.map(Time),
        ..finding::about(Reason::InvalidSpec, object, error.clone())
    })
}

/// What a record listed while its owner lived has held nothing up before the teardown began.
fn age(object: &Object, blocker: &Finding, now: Timestamp) -> u64 {
    let began = object.record().and_then(|spec| spec.started_at.as_ref()).map(|time| time.0);
    let since = blocker.since.as_ref().map_or(now, |time| time.0);
    now.duration_since(began.map_or(since, |began| began.max(since))).as_secs().try_into().unwrap_or(0)
}
