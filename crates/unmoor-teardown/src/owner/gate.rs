//! A policy's blockers.

use std::sync::Arc;

use unmoor_api::{Finding, Reason};
use unmoor_core::{Look, Object, Obstacle, Seen, Uses, finding};

use super::facts::TEARDOWN;
use super::record::Record;
use super::volumes_of;
use crate::policy;
use crate::policy::{Blocker, Check, Policy};
use crate::selector::Selector;

pub fn suspension(record: &Record) -> Option<Finding> {
    let name = &record.spec.policy.name;
    let policy = match policy::named(name, record.view) {
        Ok(policy) => policy,
        Err(unknown) => return Some(*unknown),
    };
    let message = "is suspended; set spec.suspend to false to go on".to_owned();
    match &policy {
        // The record's copy of the flag may lag behind.
        Some(policy) => (record.spec.rules.suspend
            || policy.own::<Policy>().is_none_or(|policy| policy.spec.rules.suspend))
        .then(|| finding::about(Reason::Suspended, policy, message)),
        None => record
            .spec
            .rules
            .suspend
            .then(|| finding::named(Reason::Suspended, &TEARDOWN, "", record.name, message)),
    }
}

/// What each of the policy's blockers finds.
pub fn obstacles(record: &Record, look: Look) -> Vec<Vec<Obstacle>> {
    let run = |blocker: &Blocker| {
        let mut failures = Vec::new();
        let found = match &blocker.check {
            Check::Objects(selector) => objects(record, &blocker.name, selector, look, &mut failures),
            Check::UsersOf(selector) => claim_users(record, selector, look, &mut failures),
            Check::VolumesOf(volumes) => volumes_of::obstacles(record, volumes, look),
        };
        let found = found.unwrap_or_else(|unknown| vec![Obstacle::from(*unknown)]);
        failures.into_iter().map(Obstacle::from).chain(found).collect()
    };
    record.program.blockers.iter().map(run).collect()
}

fn matching(
    record: &Record,
    selector: &Selector,
    look: Look,
    failures: &mut Vec<Finding>,
) -> Seen<Vec<Arc<Object>>> {
    let bound = record.bind(selector)?;
    let candidates = record.list(&selector.candidates(&bound, record.namespaced(&selector.kind), look))?;
    Ok(selector.filter(&bound, candidates.iter(), record.view, failures))
}

fn objects(
    record: &Record,
    name: &str,
    selector: &Selector,
    look: Look,
    failures: &mut Vec<Finding>,
) -> Seen<Vec<Obstacle>> {
    let others = matching(record, selector, look, failures)?
        .into_iter()
        .filter(|found| *found.uid != record.spec.owner.uid);
    let message = format!("matches blocker {name}, until it is gone or stops matching");
    Ok(others
        .map(|found| Obstacle {
            finding: finding::about(Reason::ObjectExists, &found, &*message),
            object: Some(found),
        })
        .collect())
}

fn claim_users(
    record: &Record,
    selector: &Selector,
    look: Look,
    failures: &mut Vec<Finding>,
) -> Seen<Vec<Obstacle>> {
    let claims = matching(record, selector, look, failures)?;
    let mut users = Uses::find(&claims, record.view, look);
    failures.append(&mut users.unknown);
    Ok(claims
        .iter()
        .flat_map(|claim| users.of(claim).iter().map(|user| Obstacle::user(user, claim)))
        .collect())
}
