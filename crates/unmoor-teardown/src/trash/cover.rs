//! A claim's cover: puts it on, takes it off, and sends the volume of a deleted claim to the trash.

use jiff::SignedDuration;
use unmoor_api::names::{
    HELD_SINCE_ANNOTATION, KEEP_ANNOTATION, LET_GO_ANNOTATION, PURGED_ANNOTATION, TRASH_FINALIZER,
};
use unmoor_api::{Reason, TrashMark, readable_duration};
use unmoor_core::{
    Action, Cache, Facts, KEPT_FOR_CLAIM, Kind, Look, News, Object, Plan, Planner, Seen, SubjectId, View,
    WatchSpec, is_installed, kinds, trash_mark,
};

use super::mark;
use super::mark::PROVISIONER_FINALIZER;
use super::need::Need;
use super::rebound::DELETED_BEFORE_MIGRATION;

/// How long the cover waits for other controllers' finalizers. One of them may be waiting for ours, or be
/// trying to clear them all.
pub const PATIENCE: SignedDuration = SignedDuration::from_mins(10);
const IN_USE_FINALIZER: &str = "kubernetes.io/pvc-protection";

pub static COVER_PLANNER: Planner = Planner {
    name: "cover",
    watches: &[WatchSpec::of(&kinds::CLAIM), WatchSpec::of(&kinds::VOLUME), WatchSpec::of(&kinds::CLASS)],
    affected,
    plan: |id, view, ()| plan(id, view),
};

/// A claim whose cover is as it should be costs no task.
fn affected(changed: &Object, cache: &dyn Cache) -> Vec<SubjectId> {
    let get = |kind: &Kind, (namespace, name): (&str, &str)| {
        cache.table(kind)?.get(namespace, name).map(|found| &**found)
    };
    let if_due = |claim: &Object| {
        let is_due = if claim.terminating {
            claim.has_finalizer(TRASH_FINALIZER)
        } else {
            let volume = claim.bound_volume().and_then(|name| get(&kinds::VOLUME, ("", name)));
            Need::new(claim, get(&kinds::CLASS, ("", &claim.claim()?.class)), volume).upkeep().is_some()
        };
        is_due.then(|| SubjectId::of(claim))
    };
    match &changed.facts {
        Facts::Claim(_) => Vec::from_iter(if_due(changed)),
        Facts::Volume(volume) => Vec::from_iter(get(&kinds::CLAIM, volume.claim_name()).and_then(if_due)),
        Facts::Class(_) => {
            let claims = cache.table(&kinds::CLAIM).into_iter().flat_map(|claims| claims.iter(None));
            let its =
                claims.filter(|claim| claim.claim().is_some_and(|claim| *claim.class == *changed.name()));
            its.filter_map(|claim| if_due(claim)).collect()
        }
        _ => Vec::new(),
    }
}

fn plan(id: &SubjectId, view: &View) -> Plan {
    let (namespace, name) = id.names();
    let next = || -> Seen<Plan> {
        let Some(claim) = view.get(&kinds::CLAIM, namespace, name, Look::Cached)? else {
            return Ok(Plan::finished());
        };
        if claim.terminating {
            let held = view.get(&kinds::CLAIM, namespace, name, Look::Live)?;
            let held = held.filter(|held| held.uid == claim.uid && held.has_finalizer(TRASH_FINALIZER));
            return held.map_or(Ok(Plan::finished()), |claim| see_off(&claim, view));
        }
        // A cover too many only delays a delete, so the cache may say that one is needed, and not that none is.
        let look =
            if Need::of(&claim, view, Look::Cached)?.wants_trash() { Look::Cached } else { Look::Live };
        Ok(match Need::of(&claim, view, look)?.upkeep() {
            Some(_) if !is_installed(view) => Plan::default(),
            upkeep => Plan { forget: true, ..Plan::doing(upkeep.map(|write| told(write, &claim, view))) },
        })
    };
    next().unwrap_or_default()
}

/// The finalizers that must leave a deleted claim before ours does.
pub fn holders_before_ours(claim: &Object) -> Vec<&str> {
    claim.finalizers.iter().map(|name| &**name).filter(|name| *name != TRASH_FINALIZER).collect()
}

/// Kubernetes would erase the volume when the last other finalizer goes. Until then its policy is its user's.
fn see_off(claim: &Object, view: &View) -> Seen<Plan> {
    let doing = |action: Action| Ok(Plan::doing([told(action, claim, view)]));
    let let_go =
        Action::annotate(claim, LET_GO_ANNOTATION, &*claim.uid).and_finalizer(claim, TRASH_FINALIZER, false);
    let need = Need::of(claim, view, Look::Live)?;
    let Some(volume) =
        view.volume_of(claim, Look::Live)?.filter(|_| need.wants_trash() || need.volume_waits())
    else {
        return doing(let_go);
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
    doing(secure(&volume, claim, &need, no_expiry, view)?.unwrap_or(let_go))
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
        return Ok((need.is_kept && !volume.retained).then_some(retain));
    }
    // A mark that would bring `Delete` back is written again, which also defeats such a write if it is under way.
    let earlier = trash_mark::in_force(object);
    match earlier {
        None if volume.retained => return Ok(None),
        None => {}
        Some(mark) if mark.restored_to.as_deref() == Some(&claim.uid) => {}
        Some(mark) if mark.claim.uid != *claim.uid => return Ok(None),
        Some(mark) if !mark.claim_deleted => {
            no_expiry.get_or_insert(DELETED_BEFORE_MIGRATION.to_owned());
        }
        Some(mark) if mark.no_expiry.is_some() || no_expiry.is_none() => return Ok(None),
        Some(_) => {}
    }
    let namespace = view.get(&kinds::NAMESPACE, "", claim.namespace(), Look::Cached)?;
    let labels = namespace.iter().flat_map(|namespace| namespace.labels.iter());
    let mark = mark::trimmed(TrashMark {
        volume_uid: object.uid.to_string(),
        reclaim_policy: "Delete".to_owned(),
        delete_after: need.delete_after().map(String::from),
        claim: claim.cover().saved.as_deref().cloned().unwrap_or_default(),
        namespace_labels: labels.map(|(key, value)| (key.to_string(), value.to_string())).collect(),
        deleted_at: None,
        claim_deleted: true,
        no_expiry,
        restoring_as: None,
        restored_to: None,
        provisioner_finalizer: object.has_finalizer(PROVISIONER_FINALIZER)
            || earlier.is_some_and(|mark| mark.provisioner_finalizer),
    });
    let write = mark::set(object, &mark).and_annotate(PURGED_ANNOTATION, None);
    Ok(Some(match (claim.keeps_all(), object.keeps_all()) {
        (true, false) => write.and_annotate(KEEP_ANNOTATION, KEPT_FOR_CLAIM),
        (false, true) if volume.is_kept_for_claim => write.and_annotate(KEEP_ANNOTATION, None),
        _ => write,
    }))
}

/// A claim has no room for our status, so a write that fails is told in an Event.
fn told(action: Action, claim: &Object, view: &View) -> Action {
    let note = format!("the trash cannot go on: {} {} ", action.target().kind.name(), action.target().name);
    let news = News { warning: true, ..News::normal(Reason::Refused.as_str(), note) };
    action.on_failure(news.event(claim, "Trash", view))
}
