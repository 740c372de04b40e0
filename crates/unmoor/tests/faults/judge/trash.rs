//! Rules for volumes that leave the trash.

use serde_json::Value;

use super::history::{History, Life};
use super::{CLAIMS, Rule, VOLUMES, Verdict};

fn is_purged(volume: &Value) -> bool {
    volume["metadata"]["annotations"]["unmoor.dev/purged"].is_string()
}

pub fn check(history: &History, verdict: &mut Verdict) {
    for volume in history.of(VOLUMES) {
        let mut doomed = volume.writes.iter().filter(|write| is_purged(&write.response));
        let Some(purge) = doomed.next() else { continue };
        let had = &purge.response["spec"]["claimRef"]["uid"];
        let has_it = |claim: &&Life| *had == claim.uid && !claim.was_gone_by(purge.completed);
        if let Some(claim) = history.of(CLAIMS).find(has_it) {
            verdict.breach(Rule::NeverInUse, format!("{volume} was purged although {claim} had it"));
        }
        if doomed.any(|later| later.response["spec"]["claimRef"]["uid"] != *had) {
            verdict.breach(Rule::NeverInUse, format!("{volume} was given to a claim after it was purged"));
        }
    }
}
