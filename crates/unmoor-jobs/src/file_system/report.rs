//! A file system's status.

use unmoor_api::names::FILE_SYSTEM_FINALIZER;
use unmoor_api::{ClaimState, FileSystemStatus, Finding, Reason, SharedClaim};
use unmoor_core::finding::{self, Conditions, SHOWN};
use unmoor_core::{News, Object, StatusWrite, View};

use super::facts::FileSystem;

pub fn status(
    object: &Object,
    mut claims: Vec<SharedClaim>,
    blockers: Vec<Finding>,
    view: &View,
) -> Option<StatusWrite> {
    let (earlier, now) = (&object.own::<FileSystem>()?.status, view.inputs.now);
    claims.sort_by(|a, b| (&a.namespace, a.mode).cmp(&(&b.namespace, b.mode)));
    let is_ready = !object.terminating
        && object.has_finalizer(FILE_SYSTEM_FINALIZER)
        && blockers.is_empty()
        && claims.iter().all(|claim| claim.state == ClaimState::Ready);
    let state = if is_ready {
        "Ready"
    } else if object.terminating {
        "Terminating"
    } else {
        "Pending"
    };
    let conditions = Conditions { earlier: &earlier.conditions, generation: object.generation, now };
    let is_news = |first: &&Finding| {
        !first.is(Reason::Binding)
            && !first.is(Reason::Terminating)
            && earlier.blockers.iter().all(|old| old.reason != first.reason)
    };
    let events =
        blockers.first().filter(is_news).map(|first| News::warning(first).event(object, "Share", view));
    let status = FileSystemStatus {
        observed_generation: Some(object.generation),
        conditions: vec![conditions.make(
            "Ready",
            is_ready,
            finding::summary(&blockers).unwrap_or((state, String::new())),
        )],
        blocker_count: blockers.len() as i64,
        blockers: finding::dated(blockers, SHOWN, &earlier.blockers, now),
        claims,
    };
    (status != *earlier).then(|| StatusWrite::new(object, &status, events.into_iter().collect()))
}
