//! Rules for shared file systems.

use serde_json::Value;

use super::history::{History, Life};
use super::{CLAIMS, LiveCheck, Rule, VOLUMES, Verdict, deletes};

fn file_system_of(object: &Value) -> Option<&str> {
    object["metadata"]["labels"]["unmoor.dev/file-system"].as_str()
}

pub fn is_judged_here(object: &Value) -> bool {
    file_system_of(object).is_some() || object["metadata"]["labels"]["unmoor.dev/mover"].is_string()
}

pub fn check(history: &History, checks: &[LiveCheck], verdict: &mut Verdict) {
    for shared in history.of("sharedfilesystems") {
        let is_part = |life: &&Life| file_system_of(&life.first().response) == Some(&shared.first().name);
        for part in history.of(CLAIMS).chain(history.of(VOLUMES)).filter(is_part) {
            check_deletes(history, shared, part, checks, verdict);
            // What a paused operator creates too late is removed afterwards.
            let came_in_time = !shared.was_deleted_by(part.first().completed);
            if shared.removal().is_some_and(|removal| came_in_time && !part.was_gone_by(removal.received)) {
                verdict.breach(Rule::NothingLeft, format!("{shared} went before {part}"));
            }
            if shared.deleted().is_some() && part.removal().is_none() {
                verdict.breach(Rule::NothingLeft, format!("{shared} left {part}"));
            }
        }
        if shared.deleted().is_some() && shared.removal().is_none() {
            verdict.breach(Rule::AlwaysFinishes, format!("{shared} is still terminating"));
        }
    }
}

fn check_deletes(history: &History, shared: &Life, part: &Life, checks: &[LiveCheck], verdict: &mut Verdict) {
    for (version, write) in part.operator_writes().filter(|(_, write)| write.verb == "delete") {
        let (at, namespace) = (write.received, &version["metadata"]["labels"]["unmoor.dev/namespace"]);
        let is_granted = shared.at(at)["spec"]["namespaces"].get(crate::text(namespace)).is_some()
            || (namespace == "unmoor-system"
                && history.of("datamovers").any(|mover| !mover.was_deleted_by(at)));
        if is_granted && !shared.was_deleted_by(at) {
            verdict.breach(
                Rule::NeverTheWrongOne,
                format!("{part} was deleted although {shared} still granted it"),
            );
        }
        if write.resource == CLAIMS {
            deletes::check_users(history, part, version, write, checks, shared.first().received, verdict);
        } else if let Some(claim) = history
            .of(CLAIMS)
            .find(|claim| version["spec"]["claimRef"]["uid"] == claim.uid && claim.lasted(at, at))
        {
            verdict.breach(Rule::InOrder, format!("{part} was deleted before {claim} had gone"));
        }
    }
}
