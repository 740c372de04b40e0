//! The operator's part of a LocalVolume's status.

use unmoor_api::{Finding, Reason, Size, VolumePhase, VolumeStatus};
use unmoor_core::finding::{self, Conditions, SHOWN};
use unmoor_core::{News, StatusWrite, View};

use super::Volume;

/// Waits that end by themselves, or when a user lets go. Anything else is a failure.
const WAITS: [Reason; 7] = {
    use Reason::*;
    [AgentPending, AgentUnreachable, InUse, Terminating, DeviceBusy, Wiping, NoClaimNamed]
};

pub fn status(
    volume: &Volume,
    is_published: bool,
    blockers: Vec<Finding>,
    view: &View,
) -> Option<StatusWrite> {
    let (object, earlier, now) = (volume.object, volume.status, view.inputs.now);
    let failure = blockers.iter().find(|blocker| !WAITS.into_iter().any(|wait| blocker.is(wait)));
    let (phase, reason) = match failure {
        Some(_) if object.terminating => (VolumePhase::Terminating, "DestructionError"),
        None if object.terminating => (VolumePhase::Terminating, "Terminating"),
        Some(_) if is_published || volume.uuid() != &*object.uid && volume.facts.data.is_some() => {
            (VolumePhase::Failed, "UnavailableError")
        }
        Some(_) => (VolumePhase::Failed, "CreationError"),
        None if is_published && volume.device().is_some() => (VolumePhase::Available, "Available"),
        None => (VolumePhase::Pending, "Pending"),
    };
    let conditions = Conditions { earlier: &earlier.conditions, generation: object.generation, now };
    let message = finding::summary(&blockers).map(|(_, message)| message).unwrap_or_default();
    let needs_a_hand = [Reason::InUse, Reason::DeviceBusy, Reason::NoClaimNamed];
    let cause = failure.or(blockers.first().filter(|first| needs_a_hand.into_iter().any(|it| first.is(it))));
    let news = match cause {
        Some(cause) => {
            earlier.blockers.iter().all(|old| old.reason != cause.reason).then(|| News::warning(cause))
        }
        None => (phase == VolumePhase::Available && earlier.phase != Some(phase))
            .then(|| News::normal("Available", "the volume is ready for use".to_owned())),
    };
    let capacity = volume.device().map(|device| Size::of(device.bytes.unsigned_abs()).to_string());
    let status = VolumeStatus {
        observed_generation: Some(object.generation),
        phase: Some(phase),
        device_name: volume.device().map(|device| device.name.clone()).unwrap_or_default(),
        capacity: capacity.unwrap_or_else(|| earlier.capacity.clone()),
        reclaim_policy: Some(volume.reclaim_policy()),
        conditions: vec![conditions.make("Ready", phase == VolumePhase::Available, (reason, message))],
        blocker_count: blockers.len() as i64,
        blockers: finding::dated(blockers, SHOWN, &earlier.blockers, now),
        agent: earlier.agent.clone(),
    };
    let events = news.iter().map(|news| news.event(object, "Volume", view)).collect();
    (status != *earlier).then(|| StatusWrite::new(object, &status, events))
}
