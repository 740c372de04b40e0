//! Rules for every write of the operator, whatever the policy.

use unmoor_sandbox::AuditEvent;

use super::history::{History, finalizers, patched, precondition, same_name, succeeded};
use super::{GROUP, Rule, Verdict};
use crate::{is_unmoor, text};

pub fn check_preconditions(log: &[AuditEvent], verdict: &mut Verdict) {
    // A write that was turned away before its body was read is logged without one.
    let has_body = |write: &&AuditEvent| succeeded(write) || !write.request.is_null();
    for write in log.iter().filter(|write| is_unmoor(write)).filter(has_body) {
        let (request, is_delete) = (&write.request, write.verb.starts_with("delete"));
        let needed: &[&str] = match write.verb.as_str() {
            "create" => &[],
            _ if is_delete || patched(request, "finalizers").is_some() => &["uid", "resourceVersion"],
            _ => &["uid"],
        };
        for field in needed {
            if precondition(write, field).is_none_or(|value| text(value).is_empty()) {
                verdict.breach(Rule::NeverTheWrongOne, format!("{} carries no {field}", describe(write)));
            }
        }
    }
}

pub fn check_finalizers(history: &History, verdict: &mut Verdict) {
    for life in history.all() {
        for (before, write) in life.operator_writes() {
            if life.follows_a_strangers_doubtful_write(before, write) {
                continue;
            }
            let after = finalizers(&write.response);
            for lost in
                finalizers(before).iter().filter(|name| !name.starts_with(GROUP) && !after.contains(name))
            {
                verdict.breach(Rule::NeverTheWrongOne, format!("{life} lost the foreign finalizer {lost}"));
            }
        }
    }
}

/// A write that is out of date, although the last change was the operator's own, was planned without it.
pub fn check_repeats(log: &[AuditEvent], verdict: &mut Verdict) {
    let has_request = log.iter().any(|write| write.resource == "trashrequests");
    for write in log.iter().filter(|write| is_unmoor(write) && write.resource != "events") {
        // A request takes a command's place, and like that writes beside the trash's own planners.
        if has_request && write.resource.starts_with("persistentvolume") {
            continue;
        }
        // Workflows write these beside their own planners.
        if write.resource == "persistentstorages"
            || (write.resource == "localvolumes" && write.name.starts_with("job-"))
        {
            continue;
        }
        let came_first = |other: &&AuditEvent| {
            succeeded(other) && same_name(other, write) && other.received <= write.completed
        };
        let last = log.iter().rfind(came_first);
        // Of two writes that overlap, either may have been the last.
        let was_ours = |last: &AuditEvent| {
            let mut rivals = log.iter().filter(came_first).filter(|other| other.completed > last.received);
            last.user == write.user && rivals.all(|other| other.user == write.user)
        };
        if matches!(write.code, 404 | 409 | 422) && last.is_some_and(was_ours) {
            let what = format!("{} got {}, and nobody else had touched it", describe(write), write.code);
            verdict.breach(Rule::NoRepeats, what);
        }
    }
}

fn describe(write: &AuditEvent) -> String {
    format!("the {} of {}/{} at {}", write.verb, write.resource, write.name, write.received)
}
