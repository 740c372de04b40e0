//! Grows a volume when its claim asks for more, and shows on the claim how that goes.
//!
//! ```text
//! claim's request ─▶ claim: Resizing ─▶ spec.growTo ─▶ agent: device, then file system
//!                 ─▶ claim's capacity ─▶ PersistentVolume's capacity ─▶ spec.growTo removed
//! ```
//!
//! The claim's capacity comes before the volume's, since the kubelet would resize a claim that is behind its volume.

use serde_json::{Value, json};
use unmoor_api::{GrowthReport, Size, Time, readable_size};
use unmoor_core::{Action, Look, News, Object, Sizes, View, kinds, text};

use super::{Volume, node};

/// The conditions and states of a claim, as Kubernetes' own resizer writes them.
const RESIZING: &str = "Resizing";
const FAILED: &str = "ControllerResizeError";
const IN_PROGRESS: &str = "ControllerResizeInProgress";
const INFEASIBLE: &str = "ControllerResizeInfeasible";

/// The next write for a volume whose PersistentVolume is `published`.
pub fn next(volume: &Volume, published: &Object, view: &View) -> Option<Action> {
    let facts = published.volume()?;
    let claim = view.claim_of(facts, Look::Cached).ok()?;
    let claim = claim.as_deref().and_then(|claim| Some((claim, claim.claim().filter(|it| it.is_bound)?)));
    let taken = volume.device().map_or(0, |device| device.bytes.unsigned_abs());
    let claim = claim.map(|(object, claim)| Claim { object, sizes: &claim.sizes, taken, view });
    let aim = volume.spec.grow_to.as_ref().map(|size| size.bytes().unwrap_or(u64::MAX));
    let outcome = volume.device().filter(|_| aim.is_some() && volume.is_acted_on());
    let outcome = outcome.and_then(|device| Some((device.growth.as_ref()?, device.bytes.unsigned_abs())));
    let aim_at =
        |size: Option<u64>| Action::patch(volume.object, json!({"spec": {"growTo": size.map(Size::of)}}));

    if let Some((_, bytes)) = outcome.filter(|(growth, _)| growth.reason.is_empty()) {
        let enlarge =
            || Action::patch(published, json!({"spec": {"capacity": {"storage": Size::of(bytes)}}}));
        let shown = claim.as_ref().and_then(|claim| claim.grown_to(bytes));
        return shown.or((facts.bytes < bytes).then(enlarge)).or(Some(aim_at(None)));
    }
    // Where both name each other, Kubernetes binds a claim to a smaller volume, whatever its class allows.
    let may_grow = |claim: &Claim| {
        let class = view.get(&kinds::CLASS, "", &facts.class, Look::Cached).ok().flatten();
        !claim.sizes.state.is_empty() || class.is_some_and(|it| it.class().is_some_and(|it| it.allows_growth))
    };
    let wanting = claim.as_ref().filter(|claim| claim.sizes.asked > claim.sizes.capacity && may_grow(claim));
    let Some(claim) = wanting else {
        // An agent that has begun is left to finish, or the file system would stay smaller than its device.
        return claim
            .and_then(|claim| claim.grown_to(claim.sizes.capacity))
            .or(outcome.map(|_| aim_at(None)));
    };
    let asked = claim.sizes.asked;
    let absence = || node::absence(&volume.spec.node_name, view).map(|absent| absent.to_string());
    match outcome.filter(|_| aim == Some(asked)) {
        _ if Size::of(asked).bytes().is_none() => claim.failed("no volume can hold that much"),
        Some((GrowthReport { message, .. }, _)) => claim.failed(message),
        None => {
            let cause = volume.report().map(|it| it.message.clone()).filter(|it| !it.is_empty());
            let shown = claim.show(IN_PROGRESS, RESIZING, &absence().or(cause).unwrap_or_default(), None);
            shown.or((aim != Some(asked)).then(|| aim_at(Some(asked))))
        }
    }
}

struct Claim<'a> {
    object: &'a Object,
    sizes: &'a Sizes,
    /// The device's size. Quota counts that, also if its file system could not follow.
    taken: u64,
    view: &'a View<'a>,
}

impl Claim<'_> {
    fn grown_to(&self, bytes: u64) -> Option<Action> {
        let capacity = bytes.max(self.sizes.capacity);
        let is_shown =
            self.sizes.capacity == capacity && ![IN_PROGRESS, INFEASIBLE].contains(&&*self.sizes.state);
        let status = json!({
            "capacity": {"storage": Size::of(capacity)},
            // Quota counts this, also if the request has been lowered meanwhile.
            "allocatedResources": {"storage": Size::of(capacity.max(self.taken))},
            "allocatedResourceStatuses": null,
            "conditions": self.conditions_with(None),
        });
        let news =
            News::normal("VolumeResizeSuccessful", format!("the volume has {}", readable_size(capacity)));
        (!is_shown).then(|| self.write(status, Some(news)))
    }

    fn failed(&self, cause: &str) -> Option<Action> {
        let note = format!(
            "{cause}. The volume keeps its {}. The request can be lowered to any size above that",
            readable_size(self.sizes.capacity)
        );
        let news = News::trouble("VolumeResizeFailed", note.clone());
        self.show(INFEASIBLE, FAILED, &note, Some(news).filter(|_| *self.sizes.state != *INFEASIBLE))
    }

    fn show(&self, state: &str, condition: &str, message: &str, news: Option<News>) -> Option<Action> {
        let Sizes { asked, allocated, conditions, .. } = self.sizes;
        // Until the agent has answered, it may have taken what was asked for before.
        let most = if state == IN_PROGRESS && *self.sizes.state == *IN_PROGRESS { *allocated } else { 0 };
        let allocating =
            Some(most.max(*asked).max(self.taken)).filter(|bytes| Size::of(*bytes).bytes().is_some());
        let earlier = conditions.iter().find(|found| found["type"] == condition);
        let is_shown = *self.sizes.state == *state
            && allocating.is_none_or(|bytes| bytes == *allocated)
            && earlier.is_some_and(|found| text(&found["message"]) == message);
        let since = earlier.map_or(json!(Time(self.view.inputs.now)), |it| it["lastTransitionTime"].clone());
        let condition =
            json!({"type": condition, "status": "True", "message": message, "lastTransitionTime": since});
        let status = json!({
            "allocatedResources": {"storage": Size::of(allocating.unwrap_or(*allocated))},
            "allocatedResourceStatuses": {"storage": state},
            "conditions": self.conditions_with(Some(condition)),
        });
        (!is_shown).then(|| self.write(status, news))
    }

    fn conditions_with(&self, ours: Option<Value>) -> Value {
        let others =
            self.sizes.conditions.iter().filter(|it| ![RESIZING, FAILED].contains(&text(&it["type"])));
        others.cloned().chain(ours).collect()
    }

    fn write(&self, status: Value, news: Option<News>) -> Action {
        let events = news.map(|news| news.event(self.object, "Resize", self.view));
        events.into_iter().fold(Action::patch_status(self.object, status), Action::announcing)
    }
}
