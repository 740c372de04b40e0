//! What unmoor's own objects wait for, by their kind and the reason.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use unmoor_api::{Finding, Phase, Reason, Time};

use super::{all, own_kinds};
use crate::finding;
use crate::index::{Facts, Object};
use crate::snapshot::View;
use crate::subject::Owner;
use crate::teardown::is_fault;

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

pub fn count(view: &View) -> Vec<Blockers> {
    let mut groups: BTreeMap<(&str, &str), Blockers> = BTreeMap::new();
    for (kind, objects) in own_kinds().into_iter().filter_map(|kind| Some((kind.name(), all(kind, view)?))) {
        for object in objects.iter() {
            let unreadable = unreadable(object);
            for blocker in in_the_way(object).chain(&unreadable) {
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

fn in_the_way(object: &Object) -> impl Iterator<Item = &Finding> {
    let listed: &[Finding] = match &object.facts {
        Facts::Record(_, Some(status)) if status.phase != Phase::Done => &status.blockers,
        Facts::Policy(_, status) => &status.blockers,
        Facts::LocalVolume(facts) => &facts.status.blockers,
        Facts::StorageNode(facts) => &facts.status.blockers,
        Facts::FileSystem(facts) => &facts.status.blockers,
        Facts::Mover(facts) => &facts.status.blockers,
        Facts::Movement(facts) => &facts.status.blockers,
        Facts::Workflow(facts) => &facts.status.blockers,
        Facts::Persistent(facts) => &facts.status.blockers,
        _ => &[],
    };
    // A live owner's record lists what would be in the way. Only a fault needs someone already.
    let is_tracking = object.record_status().is_some_and(|status| status.phase == Phase::Tracking);
    listed.iter().filter(move |blocker| !is_tracking || is_fault(blocker))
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
