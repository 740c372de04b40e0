//! Rules for a claim's cover, and for the reclaim policy of its volume.

use serde_json::Value;
use unmoor_sandbox::AuditEvent;

use super::history::{History, Life, finalizers, is_terminating};
use super::{CLAIMS, Rule, VOLUMES, Verdict};
use crate::trash::{PURGED, TRASH, deletes, has, is_covered, mark};

pub fn check(history: &History, verdict: &mut Verdict) {
    for volume in history.of(VOLUMES) {
        check_purge(history, volume, verdict);
        // A write that was never answered may have made the change that the next one seems to make.
        for (before, write) in volume.operator_writes().filter(|_| !volume.has_doubtful_writes()) {
            let claim = history.of(CLAIMS).find(|claim| before["spec"]["claimRef"]["uid"] == claim.uid);
            if claim.is_some_and(Life::has_doubtful_writes) {
                continue;
            }
            if let Some(what) = wrong_change(before, write, claim) {
                verdict.breach(Rule::NeverTheWrongOne, format!("{volume} {what}"));
            }
        }
    }
    for claim in history.of(CLAIMS) {
        check_letting_go(history, claim, verdict);
    }
}

/// Whether the volume is `Retain` only because unmoor made it so.
fn is_unmoors(volume: &Value) -> bool {
    let mark = mark(volume);
    mark["volumeUID"] == volume["metadata"]["uid"] && mark["reclaimPolicy"] == "Delete"
}

fn wrong_change(before: &Value, write: &AuditEvent, claim: Option<&Life>) -> Option<&'static str> {
    let after = &write.response;
    let claim = claim.map_or(&Value::Null, |claim| claim.at(write.completed));
    let is_bound = before["status"]["phase"] == "Bound";
    Some(match (deletes(before), deletes(after)) {
        _ if write.verb == "delete" => return None,
        (true, false) if !is_terminating(claim) => "was set to Retain under a live claim",
        (true, false) if finalizers(claim) != [TRASH] => "was set to Retain while another held its claim",
        (false, false) if is_unmoors(after) && !is_unmoors(before) => {
            "was marked although its Retain was its user's"
        }
        (false, true) if !is_unmoors(before) => "was set to Delete although its Retain was its user's",
        (false, true) if has(after, PURGED) && mark(before)["noExpiry"].is_string() => {
            "expired although it never does"
        }
        (false, true) if has(after, PURGED) || (is_bound && is_covered(claim)) => return None,
        (false, true) => "was set to Delete with no covered claim bound to it",
        _ => return None,
    })
}

fn check_letting_go(history: &History, claim: &Life, verdict: &mut Verdict) {
    for (before, write) in claim.operator_writes() {
        let skips_trash = before["metadata"]["annotations"]["unmoor.dev/delete-after"] == "0s";
        if !is_terminating(before) || !is_covered(before) || is_covered(&write.response) || skips_trash {
            continue;
        }
        let is_at_risk = |volume: &&Life| {
            let then = volume.at(write.completed);
            then["spec"]["claimRef"]["uid"] == claim.uid && deletes(then) && !volume.has_doubtful_writes()
        };
        if let Some(volume) = history.of(VOLUMES).find(is_at_risk) {
            verdict.breach(Rule::InOrder, format!("{claim} was let go before {volume} was safe"));
        }
    }
}

fn check_purge(history: &History, volume: &Life, verdict: &mut Verdict) {
    let mut doomed = volume.writes.iter().filter(|write| has(&write.response, PURGED));
    let Some(purge) = doomed.next() else { return };
    let spec = &purge.response["spec"];
    let had = &spec["claimRef"]["uid"];
    let claim = history.of(CLAIMS).find(|claim| *had == claim.uid);
    if let Some(claim) = claim.filter(|claim| !claim.was_gone_by(purge.completed)) {
        verdict.breach(Rule::NeverInUse, format!("{volume} was purged although {claim} had it"));
    }
    if doomed.any(|later| later.response["spec"]["claimRef"]["uid"] != *had) {
        verdict.breach(Rule::NeverInUse, format!("{volume} was given to a claim after it was purged"));
    }
    // Any check for a twin came after the claim's delete.
    let since = claim.and_then(Life::deleted).unwrap_or(purge.received);
    let is_twin = |other: &&Life| {
        other.uid != volume.uid
            && spec["csi"].is_object()
            && other.first().response["spec"]["csi"] == spec["csi"]
            && other.lasted(since, purge.completed)
    };
    if let Some(twin) = history.of(VOLUMES).find(is_twin) {
        verdict.breach(Rule::NeverInUse, format!("{volume} was purged although {twin} had its handle"));
    }
}
