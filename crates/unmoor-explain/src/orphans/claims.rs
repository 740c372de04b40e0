//! Claims that nothing uses, would mount again, or owns.

use unmoor_api::names::FILE_SYSTEM_LABEL;
use unmoor_api::{ClaimsFate, Outcome};
use unmoor_core::{Facts, Look, Object, Query, Uses, catalog, kinds, lineage, ordinal_in, stem};
use unmoor_jobs::FILE_SYSTEM;
use unmoor_teardown::trash::Put;
use unmoor_teardown::{AsRecord, SLICE, protection};

use super::managers::Managers;
use super::{Orphan, Reason};
use crate::details::{capacity, time};
use crate::operators::Maker;
use crate::{Cluster, Reference};

/// The time in the trash that is suggested.
pub const PUT_FOR: &str = "7d";

/// Also returns how to leave out a kind of user that could not be read.
pub fn find(namespace: &str, cluster: &Cluster) -> (Vec<Orphan>, Option<String>) {
    let claims = cluster.visible(&kinds::CLAIM, namespace);
    if namespace.is_empty() {
        // One list of each kind then answers for every namespace.
        Uses::read_everywhere(cluster.view);
        cluster.operators.widen();
        cluster.list(&SLICE, "");
        if cluster.view.lacks_answers() {
            return (Vec::new(), None);
        }
    }
    let mut managers = Managers::new(cluster);
    let users = Uses::find(claims.iter(), cluster.view, Look::Live);
    let live = claims.iter().filter(|claim| !claim.terminating);
    let advice = users.unknown.iter().find(|unknown| unknown.message.contains(catalog::TO_IGNORE));
    (
        live.filter_map(|claim| judge(claim, &users, &mut managers, cluster)).collect(),
        advice.map(|it| it.message.clone()),
    )
}

fn judge(claim: &Object, users: &Uses, managers: &mut Managers, cluster: &Cluster) -> Option<Orphan> {
    let size = capacity(claim);
    let mut orphan = Orphan::new(claim, Reason::Unused, size, "nothing uses it".to_owned());
    for user in users.of(claim) {
        match (&user.facts, replicas_without(user, claim)) {
            (_, Some(replicas)) => {
                orphan.reason = Reason::ScaledDown;
                orphan.evidence[0] = format!(
                    "{} is scaled to {replicas}, and mounts it only if it grows again",
                    Reference::of(user)
                );
            }
            (Facts::Mounts(pod), _) if pod.finished => {
                orphan.doubt(format!("the finished {} still names it", Reference::of(user)))
            }
            (Facts::Attachment { node, .. }, _) if cluster.is_absent(&kinds::NODE, "", node) => {}
            _ => return None,
        }
    }
    for parent in &claim.parents {
        match lineage::resolve(parent, claim, cluster.view, Look::Live) {
            Ok(Some(_)) => return None,
            Ok(None) => {
                orphan.evidence.push(format!("its owner {} {} is gone", parent.kind.name(), parent.name))
            }
            Err(_) => {
                orphan.doubt(format!("its owner {} {} could not be read", parent.kind.name(), parent.name))
            }
        }
    }
    if claim.label(FILE_SYSTEM_LABEL).is_some_and(|name| !cluster.is_absent(&FILE_SYSTEM, "", name)) {
        return None;
    }
    let is_explained = owner_gone(claim, &mut orphan, cluster)?;
    if orphan.reason == Reason::Unused && is_from_template(claim) && users.unknown.is_empty() {
        orphan.reason = Reason::StatefulSetGone;
        orphan
            .evidence
            .push("it is named like a StatefulSet's claim, and no such StatefulSet exists".to_owned());
    }
    let receipts = cluster.records_with(claim);
    for record in receipts.iter().flatten() {
        let spec = record.record()?;
        // A teardown that may never begin is no reason to pay for the claim.
        if orphan.reason == Reason::ScaledDown && spec.started_at.is_none() && spec.finished.is_none() {
            continue;
        }
        let outcome = spec.finished.as_ref()?.outcome;
        orphan.reason = if outcome == Outcome::Abandoned { Reason::Abandoned } else { Reason::Kept };
        let cause = (outcome != Outcome::Completed).then(|| format!(", since {}", outcome.explanation()));
        orphan.evidence.push(format!(
            "the teardown of {} {} kept it{}",
            spec.owner.kind,
            spec.owner.name,
            cause.unwrap_or_default()
        ));
    }
    if let Some(mark) = claim.keep_mark() {
        orphan.reason = Reason::Kept;
        orphan.evidence.push(format!("it is {mark}"));
    }
    orphan.evidence.extend(claim.marks().protect.as_ref().map(|reason| format!("it is protected: {reason}")));
    let inherited = protection::inherited(claim, cluster.view, Look::Live).ok().flatten();
    let is_protected = inherited.is_some() || claim.refusal().is_some();
    orphan.evidence.extend(inherited.map(|reason| format!("its namespace is protected: {reason}")));
    if !is_explained && receipts.as_ref().is_none_or(Vec::is_empty) {
        managers.signs(claim).into_iter().for_each(|sign| orphan.doubt(sign));
    }
    if let Some(vague) = users.vague.iter().find(|user| user.namespace() == claim.namespace()) {
        orphan.doubt(format!(
            "{} names a claim by an expression, which may give this one",
            Reference::of(vague)
        ));
    }
    let by_clock = claim.marks().scaled_down.as_ref().filter(|clock| *clock.claim_uid == *claim.uid);
    if let Some(clock) = by_clock {
        orphan.evidence.extend(clock.goes_at.map(|due| format!("unmoor deletes it at {due:.0}")));
    }
    let by_teardown = receipts.iter().flatten().filter_map(|record| record.record()?.owner_gone_at.as_ref());
    let noted =
        [claim.claim()?.unused_since, by_clock.and_then(|clock| clock.unused_since), orphan.unused_since];
    orphan.unused_since = noted.into_iter().flatten().chain(by_teardown.map(|time| time.0)).max();
    if receipts.is_none() || !users.unknown.is_empty() {
        orphan.doubt("not everything that could use or own it was read".to_owned());
    }
    if let Some(volume) = cluster.volume_of(claim) {
        orphan.doubt_if_shared(&volume, cluster);
        let put = Put { volume, time: PUT_FOR.to_owned(), is_named: false };
        orphan.can_be_put =
            matches!(orphan.reason, Reason::Unused | Reason::StatefulSetGone | Reason::OwnerGone)
                && !is_protected
                && users.of(claim).is_empty()
                && put.takes(claim);
    }
    if claim.bound_volume().is_none() {
        orphan.evidence.push("it has no volume".to_owned());
    }
    Some(orphan)
}

/// Notes the catalogued owner that a claim has had. `None` if it has one still. Otherwise, whether an installed
/// operator accounts for its labels.
fn owner_gone(claim: &Object, orphan: &mut Orphan, cluster: &Cluster) -> Option<bool> {
    let owners = cluster.operators.owners_of(claim);
    owners.found.is_empty().then_some(())?;
    if !owners.unread.is_empty() {
        let operator = owners.unread.join(" or ");
        orphan.doubt(format!("it has the labels of {operator}, whose owners could not be read"));
        return Some(true);
    }
    let maker = cluster.operators.maker_of(claim).filter(|_| orphan.reason == Reason::Unused);
    let Some(Maker { known, owner, group, served }) = maker else { return Some(false) };
    // An owner can have been given other labels for its claims than it had when it made this one.
    if served.as_ref().is_some_and(|kind| cluster.get(kind, &owner.namespace, &owner.name).is_some()) {
        return None;
    }
    let (operator, source) = (known.kind.operator(), known.kind.source());
    (orphan.reason, orphan.operator) = (Reason::OwnerGone, Some(operator.to_owned()));
    orphan.evidence.push(format!("{operator} made it for {owner}, which is gone"));
    let unknown_version = served.as_ref().filter(|kind| !catalog::knows_version(&source.resource, kind));
    let unknown_version =
        unknown_version.map(|kind| format!("the catalogue does not know {}", kind.api_version()));
    let is_exception = source.on_delete.by_default != ClaimsFate::Stay
        && source.on_delete.doubt.is_none()
        && claim.parents.is_empty();
    let on_purpose =
        is_exception.then(|| "by default it would have gone too, so it may be kept on purpose".to_owned());
    let doubts = [group.spared.map(|why| format!("it {why}")), group.doubt, unknown_version, on_purpose];
    doubts.into_iter().flatten().for_each(|doubt| orphan.doubt(doubt));
    orphan.unused_since = source.unused_since_annotation.as_ref().and_then(|key| {
        let noted = Query::named(&claim.kind, claim.namespace(), claim.name(), Look::Live)
            .reading(&known.claim_fields);
        time(&cluster.view.list(&noted).ok()?.first()?.value()["metadata"]["annotations"][key])
    });
    Some(served.is_some())
}

/// The size of a StatefulSet that has pods, and none for this claim. One that is scaled to zero only rests.
fn replicas_without(user: &Object, claim: &Object) -> Option<i64> {
    let (ordinal, pods) = ordinal_in(user, claim)?;
    (!pods.is_empty() && !pods.contains(&ordinal)).then_some(pods.end - pods.start)
}

/// Kubernetes puts a set's selector on its claims, which as a rule repeats some of the set's name.
fn is_from_template(claim: &Object) -> bool {
    let repeats =
        |stem: &str| claim.labels.iter().any(|(_, value)| format!("{stem}-").contains(&format!("-{value}-")));
    stem(claim.name()).is_some_and(repeats)
}
