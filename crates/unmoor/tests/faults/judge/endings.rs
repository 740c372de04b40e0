//! Rules for holding an owner, for releasing it, and for what its record says.

use unmoor_sandbox::AuditEvent;

use super::history::{History, Life, finalizers};
use super::policies::{Owner, owners};
use super::{FINALIZER, Rule, Verdict};
use crate::{items, text};

/// These can be about a whole kind, and then have no object to name.
const BLIND_REASONS: [&str; 3] = ["Forbidden", "UnknownKind", "CouldNotLook"];

pub fn check(history: &History, verdict: &mut Verdict) {
    for owner in owners(history) {
        let records: Vec<_> = history.records_of(owner.life).collect();
        check_holding(&owner, &records, verdict);
        for write in records.iter().flat_map(|record| &record.writes) {
            match text(&write.response["status"]["phase"]) {
                "Blocked" => check_blocked(&owner, write, verdict),
                "Done" => check_done(&owner, write, verdict),
                _ => {}
            }
        }
        check_finished(&owner, &records, verdict);
    }
}

fn check_holding(owner: &Owner, records: &[&Life], verdict: &mut Verdict) {
    let life = owner.life;
    for (before, write) in life.operator_writes() {
        let at = write.received;
        match [before, &write.response].map(|version| finalizers(version).contains(&FINALIZER)) {
            [false, true]
                if !records.iter().any(|record| record.lasted(at, at) || record.has_doubtful_writes()) =>
            {
                verdict.breach(Rule::InOrder, format!("{life} was held before it had a record"));
            }
            [true, false] if !life.was_deleted_by(at) => {
                verdict.breach(Rule::InOrder, format!("{life} was released before it was deleted"));
            }
            [true, false] => {
                for other in [owner.blockers(at), owner.overdue(owner.policy.stages.len(), at)].concat() {
                    verdict.breach(Rule::InOrder, format!("{life} was released before {other} had gone"));
                }
            }
            _ => {}
        }
    }
}

fn check_blocked(owner: &Owner, write: &AuditEvent, verdict: &mut Verdict) {
    let blockers = items(&write.response["status"]["blockers"]);
    if blockers.is_empty() {
        verdict.breach(Rule::NeverSilent, format!("{} was blocked by nothing", owner.life));
    }
    for blocker in blockers {
        let needs = |field: &&str| *field != "name" || !BLIND_REASONS.contains(&text(&blocker["reason"]));
        for field in ["reason", "kind", "name", "message", "since"].into_iter().filter(needs) {
            if text(&blocker[field]).is_empty() {
                verdict.breach(
                    Rule::NeverSilent,
                    format!("a blocker of {} has no {field}: {blocker}", owner.life),
                );
            }
        }
    }
}

fn check_done(owner: &Owner, write: &AuditEvent, verdict: &mut Verdict) {
    let (life, at) = (owner.life, write.received);
    if !life.was_deleted_by(at) {
        return verdict.breach(Rule::NothingLeft, format!("{life} was reported done while it was live"));
    }
    let (kept, overdue) = (items(&write.response["status"]["kept"]), owner.overdue(usize::MAX, at));
    for left in owner.leftovers(usize::MAX, at) {
        let (kind, name) = (&left.first().response["kind"], &left.first().name);
        if overdue.iter().any(|overdue| overdue.uid == left.uid) {
            verdict.breach(Rule::NothingLeft, format!("{life} was reported done before {left} had gone"));
        } else if !kept.iter().any(|kept| kept["kind"] == *kind && kept["name"] == *name) {
            verdict.breach(Rule::NothingLeft, format!("{life} kept {left} without naming it"));
        }
    }
}

fn check_finished(owner: &Owner, records: &[&Life], verdict: &mut Verdict) {
    let is_done = |record: &&Life| {
        record.has_doubtful_writes() || record.at(jiff::Timestamp::MAX)["status"]["phase"] == "Done"
    };
    let life = owner.life;
    if life.deleted().is_some() && life.removal().is_none() {
        verdict.breach(Rule::AlwaysFinishes, format!("{life} is still terminating"));
    } else if life.deleted().is_some() && (records.is_empty() || !records.iter().all(is_done)) {
        verdict.breach(Rule::AlwaysFinishes, format!("the teardown of {life} is not done"));
    }
}
