//! Sends the volume of a deleted claim to the trash, and then lets the claim go.

use jiff::SignedDuration;
use unmoor_api::names::{
    HELD_SINCE_ANNOTATION, KEEP_ANNOTATION, LEAVING_ANNOTATION, LET_GO_ANNOTATION, PURGED_ANNOTATION,
    TRASH_FINALIZER, WAITING_ANNOTATION,
};
use unmoor_api::{Leaving, Reason, TrashMark, readable_duration};
use unmoor_core::{
    Action, KEPT_FOR_CLAIM, Look, News, Object, Plan, Seen, View, VolumeFacts, kinds, trash_mark,
};

use super::mark::PROVISIONER_FINALIZER;
use super::need::Need;
use super::rebound::DELETED_BEFORE_MIGRATION;
use super::{limit, mark, origin};

/// How long the cover waits for other controllers' finalizers. One of them may be waiting for ours, or be
/// trying to clear them all.
pub const PATIENCE: SignedDuration = SignedDuration::from_mins(10);
pub const IN_USE_FINALIZER: &str = "kubernetes.io/pvc-protection";

/// The finalizers that must leave a deleted claim before ours does.
pub fn holders_before_ours(claim: &Object) -> Vec<&str> {
    claim.finalizers.iter().map(|name| &**name).filter(|name| *name != TRASH_FINALIZER).collect()
}

/// A volume is read before its claim. In between it may have been set to `Retain` and the claim let go, so what it
/// says counts only once Kubernetes has seen the claim go.
pub fn may_be_outdated(volume: &VolumeFacts, holder: Option<&Object>) -> bool {
    holder.is_none() && volume.phase == "Bound" && !volume.retained
}

/// Kubernetes would erase the volume when the last other finalizer goes. Until then its policy is its user's.
pub fn see_off(claim: &Object, view: &View) -> Seen<Plan> {
    let doing = |action: Action| Ok(Plan::doing([told(action, claim, view)]));
    let need = Need::of(claim, view, Look::Live)?;
    let Some(volume) =
        view.volume_of(claim, Look::Live)?.filter(|_| need.wants_trash() || need.volume_waits())
    else {
        return doing(let_go(claim));
    };
    let (others, now) = (holders_before_ours(claim), view.inputs.now);
    let mut no_expiry = need.no_expiry();
    match (others.first(), claim.cover().held_since) {
        (None, _) => {}
        _ if others.contains(&IN_USE_FINALIZER) => return need.upkeep().map_or(Ok(Plan::default()), doing),
        (_, None) => {
            return doing(Action::annotate(claim, HELD_SINCE_ANNOTATION, format!("{now:.0}").as_str()));
        }
        (_, Some(since)) if now.duration_since(since) < PATIENCE => {
            return Ok(Plan { wake_at: since.checked_add(PATIENCE).ok(), ..Plan::default() });
        }
        (Some(other), _) => {
            no_expiry
                .get_or_insert(format!("{other} held its claim for over {}", readable_duration(PATIENCE)));
        }
    }
    if need.span().is_none()
        && let Some(full) = limit::no_room(&volume, claim, view)?
    {
        let news = News::trouble("TrashFull", full.cause.clone());
        let say = Action::annotate(claim, WAITING_ANNOTATION, full.cause.as_str());
        let say = (claim.cover().waiting_for.as_ref() != Some(&full.cause))
            .then(|| say.announcing(news.event(claim, "Trash", view)));
        return Ok(Plan { wake_at: full.until, ..Plan::doing(say) });
    }
    doing(secure(&volume, claim, &need, no_expiry, view)?.unwrap_or_else(|| let_go(claim)))
}

/// The next write for a claim that a command sends away, apart from its delete. It takes no operator.
pub fn send_away(claim: &Object, why: &Leaving, view: &View) -> Seen<Option<Action>> {
    let is_covered = claim.has_finalizer(TRASH_FINALIZER);
    if claim.cover().leaving.as_ref() != Some(why) || !(is_covered || claim.terminating) {
        let write = Action::annotate(claim, LEAVING_ANNOTATION, why.wording(&claim.uid).as_str());
        return Ok(Some(write.and_finalizer(claim, TRASH_FINALIZER, is_covered || !claim.terminating)));
    }
    // A claim that was deleted with no cover can get none, so its volume cannot wait.
    if !claim.terminating || (is_covered && !holders_before_ours(claim).is_empty()) {
        return Ok(None);
    }
    let need = Need::of(claim, view, Look::Live)?;
    let securing = match view.volume_of(claim, Look::Live)? {
        Some(volume) => secure(&volume, claim, &need, need.no_expiry(), view)?,
        None => None,
    };
    Ok(securing.or_else(|| is_covered.then(|| let_go(claim))))
}

fn let_go(claim: &Object) -> Action {
    Action::annotate(claim, LET_GO_ANNOTATION, &*claim.uid).and_finalizer(claim, TRASH_FINALIZER, false)
}

/// The write that a volume needs before its claim may go.
fn secure(
    object: &Object,
    claim: &Object,
    need: &Need,
    mut no_expiry: Option<String>,
    view: &View,
) -> Seen<Option<Action>> {
    let Some(volume) = object.volume() else { return Ok(None) };
    // Such a volume cannot wait in the trash: its object goes with the claim, or it is to be recycled.
    if object.terminating || !(volume.retained || volume.deletes) {
        let note =
            format!("its data stays for good, since claim {} was marked to be kept", volume.claim_id());
        let retain = mark::set_retain(object);
        let retain =
            retain.announcing(News::normal(Reason::Retained.as_str(), note).event(object, "Trash", view));
        return Ok(((need.is_kept || claim.cover().leaving.is_some()) && !volume.retained).then_some(retain));
    }
    // A mark that would bring `Delete` back is written again, which also defeats such a write if it is under way.
    let is_noted = trash_mark::own_mark(object).is_some_and(|mark| mark.claim.uid == *claim.uid);
    match trash_mark::in_force(object) {
        None if volume.retained && (is_noted || claim.cover().leaving.is_none()) => return Ok(None),
        None => {}
        Some(mark) if mark.restored_to.as_deref() == Some(&claim.uid) => {}
        Some(_) if trash_mark::reservation(object).is_some() => {}
        Some(mark) if mark.claim.uid != *claim.uid => return Ok(None),
        Some(mark) if !mark.claim_deleted => {
            no_expiry.get_or_insert(DELETED_BEFORE_MIGRATION.to_owned());
        }
        Some(mark) if mark.no_expiry.is_some() || no_expiry.is_none() => return Ok(None),
        Some(_) => {}
    }
    let mark = TrashMark { no_expiry, ..mark_for(object, claim, need, view)? };
    Ok(Some(take_from(claim, object, &mark)))
}

/// The mark that a volume gets from its deleted claim. A volume whose `Retain` is its user's stays so.
pub fn mark_for(object: &Object, claim: &Object, need: &Need, view: &View) -> Seen<TrashMark> {
    let (earlier, cover) = (trash_mark::in_force(object), claim.cover());
    let is_users =
        earlier.map_or(object.volume().is_some_and(|volume| volume.retained), |mark| mark.given_up);
    let namespace = view.get(&kinds::NAMESPACE, "", claim.namespace(), Look::Cached)?;
    let labels = namespace.iter().flat_map(|namespace| namespace.labels.iter());
    // A restored claim is younger than its data.
    let holder = if cover.restored_from.is_some() { None } else { claim.created };
    Ok(mark::trimmed(TrashMark {
        volume_uid: object.uid.to_string(),
        reclaim_policy: if is_users { "Retain" } else { "Delete" }.to_owned(),
        delete_after: need.delete_after().map(String::from),
        claim: cover.saved.as_deref().cloned().unwrap_or_default(),
        namespace_labels: labels.map(|(key, value)| (key.to_string(), value.to_string())).collect(),
        claim_deleted: true,
        restoring_as: if let Some(Leaving::MovedTo(target)) = &cover.leaving {
            Some(target.clone())
        } else {
            None
        },
        provisioner_finalizer: object.has_finalizer(PROVISIONER_FINALIZER)
            || earlier.is_some_and(|mark| mark.provisioner_finalizer),
        namespace_uid: namespace.as_ref().map(|namespace| namespace.uid.to_string()),
        with_namespace: namespace.as_ref().is_some_and(|namespace| namespace.terminating),
        bound_at: object.created.max(holder),
        claim_deleted_at: cover.deleted_at,
        on_purpose: cover.leaving.is_some(),
        ..TrashMark::default()
    }))
}

/// Sets the mark and `Retain`, and has the volume remember its claim's `keep`.
pub fn take_from(claim: &Object, object: &Object, mark: &TrashMark) -> Action {
    let write = mark::set(object, mark).and_annotate(PURGED_ANNOTATION, None);
    let write = if claim.cover().leaving.is_some() { origin::noted(write, object) } else { write };
    let is_kept_for_claim = object.volume().is_some_and(|volume| volume.is_kept_for_claim);
    match (claim.keeps_all(), object.keeps_all()) {
        (true, false) => write.and_annotate(KEEP_ANNOTATION, KEPT_FOR_CLAIM),
        (false, true) if is_kept_for_claim => write.and_annotate(KEEP_ANNOTATION, None),
        _ => write,
    }
}

/// A claim has no room for our status, so a write that fails is told in an Event.
pub fn told(action: Action, claim: &Object, view: &View) -> Action {
    let note = format!("the trash cannot go on: {} {} ", action.target().kind.name(), action.target().name);
    let news = News::trouble(Reason::Refused.as_str(), note);
    action.on_failure(news.event(claim, "Trash", view))
}
