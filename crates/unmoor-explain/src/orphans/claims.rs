//! Claims that nothing uses, would mount again, or owns.

use std::sync::Arc;

use unmoor_api::Outcome;
use unmoor_api::names::FILE_SYSTEM_LABEL;
use unmoor_core::{Facts, Kind, Look, Object, Query, Scope, Uses, kinds, lineage, stem};
use unmoor_jobs::FILE_SYSTEM;
use unmoor_teardown::trash::Put;
use unmoor_teardown::{AsRecord, SLICE, protection};

use super::managers::Managers;
use super::{Orphan, Reason};
use crate::details::capacity;
use crate::{Cluster, Reference};

/// The time in the trash that is suggested.
pub const PUT_FOR: &str = "7d";

/// Well-known kinds that start pods on claims which they do not own.
const CUSTOM_WORKLOADS: [(&str, &str); 10] = [
    ("apps.kruise.io", "CloneSet"),
    ("apps.kruise.io", "StatefulSet"),
    ("argoproj.io", "CronWorkflow"),
    ("argoproj.io", "Rollout"),
    ("argoproj.io", "WorkflowTemplate"),
    ("keda.sh", "ScaledJob"),
    ("kubeflow.org", "Notebook"),
    ("kubevirt.io", "VirtualMachine"),
    ("tekton.dev", "Pipeline"),
    ("tekton.dev", "Task"),
];

pub fn find(namespace: &str, cluster: &Cluster) -> Vec<Orphan> {
    let claims = cluster.visible(&kinds::CLAIM, namespace);
    if namespace.is_empty() {
        // One list of each kind then answers for every namespace.
        let all = unmoor_core::user_kinds().into_iter().chain(custom_kinds(cluster)).chain([&*SLICE]);
        let lists =
            Vec::from_iter(all.map(|kind| cluster.view.read(&Query::new(kind, Scope::All, Look::Live))));
        if lists.iter().any(|list| matches!(list, Err(unmoor_core::Unseen::NotLoaded))) {
            return Vec::new();
        }
    }
    let mut managers = Managers::new(cluster);
    let users = Uses::find(claims.iter(), cluster.view, Look::Live);
    claims
        .iter()
        .filter(|claim| !claim.terminating)
        .filter_map(|claim| judge(claim, &users, &mut managers, cluster))
        .collect()
}

fn judge(claim: &Object, users: &Uses, managers: &mut Managers, cluster: &Cluster) -> Option<Orphan> {
    let size = capacity(claim);
    let mut orphan =
        Orphan::new(claim, Reason::Unused, size, "no pod or built-in workload uses it".to_owned());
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
    if orphan.reason == Reason::Unused && is_from_template(claim) && users.unknown.is_empty() {
        orphan.reason = Reason::StatefulSetGone;
        orphan
            .evidence
            .push("it is named like a StatefulSet's claim, and no such StatefulSet exists".to_owned());
    }
    let receipts = cluster.records_with(claim);
    for record in receipts.iter().flatten() {
        let spec = record.record()?;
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
    if receipts.as_ref().is_none_or(Vec::is_empty) {
        managers.signs(claim).into_iter().for_each(|sign| orphan.doubt(sign));
    }
    if let Some(workload) = custom_workload(claim, cluster) {
        orphan.doubt(format!("{}, or another of its kind, may name it", Reference::of(&workload)));
    }
    if receipts.is_none() || !users.unknown.is_empty() {
        orphan.doubt("not everything that could use or own it was read".to_owned());
    }
    if let Some(volume) = cluster.volume_of(claim) {
        orphan.doubt_if_shared(&volume, cluster);
        let put = Put { volume, time: PUT_FOR.to_owned(), is_named: false };
        orphan.can_be_put = matches!(orphan.reason, Reason::Unused | Reason::StatefulSetGone)
            && !is_protected
            && users.of(claim).is_empty()
            && put.takes(claim);
    }
    if claim.bound_volume().is_none() {
        orphan.evidence.push("it has no volume".to_owned());
    }
    Some(orphan)
}

/// The size of a StatefulSet that has pods, and none for this claim. One that is scaled to zero only rests.
fn replicas_without(user: &Object, claim: &Object) -> Option<i64> {
    let Facts::Mounts(mounts) = &user.facts else { return None };
    if user.kind != *kinds::STATEFUL_SET || mounts.claims.iter().any(|name| name == claim.name()) {
        return None;
    }
    let spec = &user.value()["spec"];
    let (first, replicas) =
        (spec["ordinals"]["start"].as_i64().unwrap_or(0), spec["replicas"].as_i64().unwrap_or(1));
    let ordinal: i64 = claim.name().rsplit('-').next()?.parse().ok()?;
    (replicas > 0 && !(first..first + replicas).contains(&ordinal)).then_some(replicas)
}

/// Kubernetes puts a set's selector on its claims, which as a rule repeats some of the set's name.
fn is_from_template(claim: &Object) -> bool {
    let repeats =
        |stem: &str| claim.labels.iter().any(|(_, value)| format!("{stem}-").contains(&format!("-{value}-")));
    stem(claim.name()).is_some_and(repeats)
}

/// An object in the claim's namespace of a custom kind that can name claims. Only its metadata is read.
fn custom_workload(claim: &Object, cluster: &Cluster) -> Option<Arc<Object>> {
    custom_kinds(cluster).find_map(|kind| cluster.visible(kind, claim.namespace()).first().cloned())
}

fn custom_kinds<'a>(cluster: &Cluster<'a>) -> impl Iterator<Item = &'a Kind> {
    let served = cluster.served_kinds.collectable().map(|served| &served.kind);
    served.filter(|kind| CUSTOM_WORKLOADS.contains(&(kind.group(), kind.name())))
}
