//! Publishes the verdicts that admission refuses deletes by, and mirrors them onto the side doors.
//!
//! One subject writes every verdict, since a claim or a Namespace can be an owner and a side door at once.
//! It reads only the cache: a verdict is late by nature, and the finalizer is the backstop.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;
use unmoor_api::names::{
    BLOCKED_ANNOTATION, DELETE_PENDING_ANNOTATION, ORDERED_ANNOTATION, POLICY_DEFINITION, POLICY_FINALIZER,
    POLICY_LABEL, POLICY_ROLE_PREFIX, TEARDOWN_FINALIZER,
};
use unmoor_api::text::steers;
use unmoor_api::{Finding, LabelOperator, OnBlocked, Phase, TeardownStatus};
use unmoor_core::{
    Action, Kind, Link, Look, News, Object, Objects, Plan, Planner, Query, Scope, SubjectId, View, WatchSpec,
    is_installed, kinds,
};
use unmoor_jobs::PersistentStorage;
use unmoor_teardown::protection::{self, Sight};
use unmoor_teardown::{AsRecord, POLICY, Policy, TEARDOWN, TROUBLED, records_of};
use unmoor_volume::{LOCAL_VOLUME, Volume, is_held_by};

const NAMED_BLOCKERS: usize = 3;
/// Well within what an admission policy's message may have.
const VERDICT_BYTES: usize = 1500;

pub static VERDICTS_PLANNER: Planner = Planner {
    name: "guards",
    watches: &[WatchSpec::of(&kinds::DEFINITION), WatchSpec::of(&kinds::NAMESPACE)],
    affected: |changed, _| Vec::from_iter(concerns(changed).then(|| SubjectId::named(""))),
    plan: |_, view, ()| plan(view),
};

/// Whether a change to `object` may bring a verdict about. Some kinds are watched only for their marks, so unmoor's
/// own definition starts the subject.
fn concerns(object: &Object) -> bool {
    refuses(object)
        || (object.kind == *kinds::DEFINITION && object.name() == POLICY_DEFINITION)
        || [Link::Marked, TROUBLED].into_iter().any(|link| object.has_link(link))
}

fn refuses(policy: &Object) -> bool {
    !policy.terminating
        && policy.own::<Policy>().is_some_and(|policy| policy.spec.on_blocked == OnBlocked::Refuse)
}

fn plan(view: &View) -> Plan {
    let own_kinds = &*view.inputs.served;
    let (true, Ok(policies)) = (is_installed(view), view.all(&POLICY, Look::Cached)) else {
        return Plan::default();
    };
    let mut verdicts =
        Verdicts { view, own_kinds, policies: &policies, wanted: BTreeMap::new(), unseen: Vec::new() };
    let sight = Sight::of(&policies, view);
    let mut marked: BTreeMap<(String, Box<str>), Arc<Object>> = BTreeMap::new();
    for kind in sight.guarded.iter().chain(own_kinds).chain([&*kinds::ROLE]) {
        let found = verdicts.list(&Query::new(kind, Scope::linked([Link::Marked]), Look::Cached));
        marked.extend(
            found.iter().map(|object| ((object.id().to_owned(), object.uid.clone()), object.clone())),
        );
    }
    for object in marked.values() {
        verdicts.protect(object);
        verdicts.wanted(object);
    }
    policies.iter().filter(|policy| refuses(policy)).for_each(|policy| verdicts.refuse_under(policy));
    verdicts.note_pending_deletes(&sight);
    Plan::doing(verdicts.wanted.values().filter_map(|wanted| verdicts.write(wanted)))
}

struct Verdicts<'a> {
    view: &'a View<'a>,
    own_kinds: &'a [Kind],
    policies: &'a [Arc<Object>],
    /// By UID.
    wanted: BTreeMap<Box<str>, Wanted>,
    /// Kinds that could not be read.
    unseen: Vec<Kind>,
}

struct Wanted {
    object: Arc<Object>,
    blocked: Option<String>,
    ordered: Option<String>,
    delete_pending: Option<String>,
}

impl Verdicts<'_> {
    fn list(&mut self, query: &Query) -> Objects {
        self.view.list(query).map_err(|_| self.unseen.push(query.kind.clone())).unwrap_or_default()
    }

    fn get(&mut self, kind: &Kind, namespace: &str, name: &str) -> Option<Arc<Object>> {
        self.list(&Query::named(kind, namespace, name, Look::Cached)).first().cloned()
    }

    fn wanted(&mut self, object: &Arc<Object>) -> &mut Wanted {
        let blank = || Wanted { object: object.clone(), blocked: None, ordered: None, delete_pending: None };
        self.wanted.entry(object.uid.clone()).or_insert_with(blank)
    }

    fn protect(&mut self, object: &Arc<Object>) {
        let Some(reason) = object.protection().filter(|_| !object.terminating) else {
            return;
        };
        let cause = format!("{object} is protected: {reason}");
        self.close_doors_to(object, &cause);
        for same in self.same_data(object) {
            self.block(&same, &cause);
        }
        if object.has_finalizer(TEARDOWN_FINALIZER) {
            for record in records_of(&object.uid, self.view, Look::Cached).unwrap_or_default().iter() {
                let governs = |policy: &&Arc<Object>| record.label(POLICY_LABEL) == Some(policy.name());
                self.policies.iter().filter(governs).for_each(|policy| self.block(policy, &cause));
            }
        }
    }

    fn refuse_under(&mut self, policy: &Arc<Object>) {
        let troubled = Query::new(&TEARDOWN, Scope::linked([TROUBLED]), Look::Cached);
        for record in self.list(&troubled.labelled(POLICY_LABEL, LabelOperator::In, policy.name())).iter() {
            let (Some(spec), Some(status)) = (record.record(), record.record_status()) else { continue };
            let kind = Kind::new(&spec.owner.api_version, &spec.owner.kind);
            let is_held =
                |owner: &Arc<Object>| *owner.uid == spec.owner.uid && owner.has_finalizer(TEARDOWN_FINALIZER);
            let Some(owner) = self.get(&kind, &spec.owner.namespace, &spec.owner.name).filter(is_held) else {
                continue;
            };
            let cause = match status.taken_by_foreground.as_deref() {
                Some("") => None,
                Some(child) => {
                    Some(format!("it would take {child} out of order; leave --cascade=foreground out"))
                }
                // A status that 0.1.0 wrote does not say, so the last verdict stands.
                None => owner.marks().ordered.clone().filter(|_| !status.warnings.is_empty()),
            };
            if let Some(cause) = cause {
                self.wanted(&owner).ordered.get_or_insert(cause);
            }
            if let Some(first) =
                status.blockers.first().filter(|_| status.phase == Phase::Tracking && !owner.terminating)
            {
                self.wanted(&owner).blocked = Some(verdict(policy.name(), status));
                let cause = format!("{owner} has blockers, such as {first}");
                self.close_doors_to(&owner, &cause);
                self.block(
                    policy,
                    &format!("{cause}; to delete the policy, first set its onBlocked to Wait"),
                );
            }
        }
    }

    /// Lifting a protection lets such a delete through, so whoever is about to must be able to see it.
    fn note_pending_deletes(&mut self, sight: &Sight) {
        let (view, own_kinds) = (self.view, self.own_kinds);
        let may_read = |kind: &Kind| sight.reads(kind) || own_kinds.contains(kind);
        let refused = self.wanted.values().filter(|wanted| {
            wanted.object.heeds_marks() && (wanted.blocked.is_some() || wanted.object.protection().is_some())
        });
        let and_heirs = |wanted: &Wanted| {
            protection::heirs(&wanted.object, view).into_iter().chain([wanted.object.clone()])
        };
        for object in Vec::from_iter(refused.flat_map(and_heirs)) {
            // An owner that is new may be missing from the cache.
            let cause = |look| protection::pending_delete(&object, view, look, &may_read);
            if let Some(cause) = cause(Look::Cached).and_then(|_| cause(Look::Live)) {
                self.wanted(&object).delete_pending =
                    Some(format!("{cause}, so Kubernetes deletes it as soon as that is no longer refused"));
            }
        }
    }

    /// The first cause stands, so that a side door is seldom written.
    fn block(&mut self, object: &Arc<Object>, cause: &str) {
        if !object.terminating && object.heeds_marks() && self.wanted(object).blocked.is_none() {
            self.wanted(object).blocked = Some(cause.to_owned());
            self.close_doors_to(object, cause);
        }
    }

    /// Blocks the deletes that would take `object`, or its guard, without asking admission about it.
    fn close_doors_to(&mut self, object: &Object, cause: &str) {
        let mut doors = Vec::new();
        if !object.namespace().is_empty() {
            doors.push(self.get(&kinds::NAMESPACE, "", object.namespace()));
        }
        if let Some(info) =
            self.view.describe(&object.kind).ok().filter(|_| object.kind.group().contains('.'))
        {
            doors.push(self.get(&kinds::DEFINITION, "", &info.resource(&object.kind)));
        }
        if object.kind == *POLICY {
            // `kubectl delete -f` goes on to the role, without which no verdict could be kept current.
            let role = self.get(&kinds::ROLE, "", &format!("{POLICY_ROLE_PREFIX}{}", object.name()));
            doors.push(role.filter(|role| role.has_finalizer(POLICY_FINALIZER)));
            doors.push(self.get(&kinds::DEFINITION, "", &kinds::definition(&TEARDOWN).unwrap_or_default()));
        }
        doors.iter().flatten().for_each(|door| self.block(door, cause));
    }

    /// The others among a claim, its volume and the LocalVolume behind that, or a PersistentStorage's volumes.
    fn same_data(&mut self, object: &Arc<Object>) -> Vec<Arc<Object>> {
        if let Some(storage) = object.own::<PersistentStorage>() {
            let parts = storage.spec.parts();
            let found = parts.iter().filter_map(|part| self.get(&LOCAL_VOLUME, "", &part.volume_name));
            return found.filter(|found| is_held_by(found, object)).collect();
        }
        let volume = match Volume::of(object) {
            Some(local) => self.get(&kinds::VOLUME, "", object.name()).filter(|found| local.is_behind(found)),
            None if object.volume().is_some() => Some(object.clone()),
            None => self.view.volume_of(object, Look::Cached).ok().flatten(),
        };
        let Some((volume, facts)) = volume.as_ref().and_then(|volume| Some((volume, volume.volume()?)))
        else {
            return Vec::new();
        };
        let is_local = facts.local.is_some() && self.own_kinds.contains(&LOCAL_VOLUME);
        let local = is_local.then(|| self.get(&LOCAL_VOLUME, "", volume.name())).flatten();
        let local = local.filter(|found| Volume::of(found).is_some_and(|local| local.is_behind(volume)));
        let claim = self.view.claim_of(facts, Look::Cached).ok().flatten();
        [Some(volume.clone()), local, claim]
            .into_iter()
            .flatten()
            .filter(|other| other.uid != object.uid)
            .collect()
    }

    fn write(&self, Wanted { object, blocked, ordered, delete_pending }: &Wanted) -> Option<Action> {
        let marks = object.marks();
        let [blocked, ordered] =
            [(blocked, &marks.blocked), (ordered, &marks.ordered)].map(|(wanted, has)| {
                wanted
                    .as_deref()
                    .map(one_line)
                    .or_else(|| has.clone().filter(|has| self.is_in_doubt(object, has)))
            });
        let is_current =
            (&blocked, &ordered, delete_pending) == (&marks.blocked, &marks.ordered, &marks.delete_pending);
        // Removing a controller's copy would only start a fight over it.
        if is_current || !object.heeds_marks() {
            return None;
        }
        let annotations = json!({
            BLOCKED_ANNOTATION: blocked,
            ORDERED_ANNOTATION: ordered,
            DELETE_PENDING_ANNOTATION: delete_pending,
        });
        let patch = Action::patch(object, json!({"metadata": {"annotations": annotations}}));
        Some(match delete_pending.clone().filter(|_| marks.delete_pending.is_none()) {
            Some(note) => {
                let news = News::trouble("DeletePending", note);
                patch.announcing(news.event(object, "Protect", self.view))
            }
            None => patch,
        })
    }

    /// The last verdict stands while what it names cannot be read, or its record is being made again.
    fn is_in_doubt(&self, object: &Object, verdict: &str) -> bool {
        let is_governed = |policy: &Arc<Object>| refuses(policy) && verdict.starts_with(&lead(policy.name()));
        let lacks_record = || {
            let records = records_of(&object.uid, self.view, Look::Cached).unwrap_or_default();
            records.iter().all(|record| record.record_status().is_none())
        };
        self.unseen.iter().any(|kind| *kind == *TEARDOWN || verdict.split(' ').next() == Some(kind.name()))
            || (object.has_finalizer(TEARDOWN_FINALIZER)
                && self.policies.iter().any(is_governed)
                && lacks_record())
    }
}

fn lead(policy: &str) -> String {
    format!("policy {policy} has blockers: ")
}

fn verdict(policy: &str, status: &TeardownStatus) -> String {
    let named: Vec<String> = status.blockers.iter().take(NAMED_BLOCKERS).map(Finding::to_string).collect();
    let more = if status.blockers.len() > named.len() { "; and more" } else { "" };
    format!("{}{}{more}", lead(policy), named.join("; "))
}

/// kubectl prints a refusal as it is.
fn one_line(text: &str) -> String {
    text[..text.floor_char_boundary(VERDICT_BYTES)].replace(steers, " ")
}

#[cfg(test)]
mod tests {
    use serde_json::Value;
    use unmoor_api::names::PROTECT_ANNOTATION;
    use unmoor_core::testing::TestCluster;

    use super::*;
    use crate::{Features, registry};

    fn protecting(reason: Option<&str>) -> Value {
        json!({"metadata": {"annotations": {PROTECT_ANNOTATION: reason}}})
    }

    /// The claim `shop/data` is bound to the volume `disk`, which is protected.
    fn cluster() -> TestCluster {
        let mut cluster = TestCluster::installed(registry(Features::ALL).kinds());
        let claim = json!({"namespace": "shop", "name": "data", "uid": "data"});
        cluster.put(&kinds::NAMESPACE, json!({"metadata": {"name": "shop"}}));
        cluster.put(
            &kinds::CLAIM,
            json!({"metadata": claim, "spec": {"volumeName": "disk"}, "status": {"phase": "Bound"}}),
        );
        cluster.put(&kinds::VOLUME, json!({"metadata": {"name": "disk"}, "spec": {"claimRef": claim}}));
        cluster.patch(&kinds::VOLUME, "/disk", protecting(Some("audit")));
        cluster.settle(&VERDICTS_PLANNER, "/");
        cluster
    }

    fn verdicts(cluster: &TestCluster) -> [Option<String>; 2] {
        [(&kinds::CLAIM, "shop/data"), (&kinds::NAMESPACE, "/shop")]
            .map(|(kind, id)| cluster.object(kind, id).refusal())
    }

    #[test]
    fn a_protected_volume_closes_its_claim_and_its_namespace_until_that_is_lifted() {
        let mut cluster = cluster();
        assert_eq!(
            verdicts(&cluster),
            [(); 2].map(|()| Some("PersistentVolume disk is protected: audit".to_owned()))
        );
        cluster.patch(&kinds::VOLUME, "/disk", protecting(None));
        cluster.settle(&VERDICTS_PLANNER, "/");
        assert_eq!(verdicts(&cluster), [None, None]);
    }

    #[test]
    fn a_verdict_stands_while_its_cause_cannot_be_read() {
        let mut cluster = cluster();
        cluster.forbidden = Some(kinds::VOLUME.clone());
        assert_eq!(cluster.settle(&VERDICTS_PLANNER, "/"), [""; 0]);
        assert!(verdicts(&cluster).iter().all(Option::is_some));
    }

    #[test]
    fn a_claim_that_only_its_namespace_protects_is_told_of_a_delete_that_waits() {
        let mut cluster = cluster();
        cluster.patch(&kinds::VOLUME, "/disk", protecting(None));
        cluster.patch(&kinds::NAMESPACE, "/shop", protecting(Some("payroll")));
        cluster.patch(&kinds::NAMESPACE, "/shop", json!({"metadata": {"finalizers": ["kubernetes"]}}));
        cluster.delete(&kinds::NAMESPACE, "/shop");
        cluster.settle(&VERDICTS_PLANNER, "/");
        let claim = cluster.object(&kinds::CLAIM, "shop/data");
        assert_eq!(
            protection::refusal(&claim, &cluster.view(), Look::Live),
            Ok(Some("its namespace is protected: payroll".to_owned()))
        );
        assert!(claim.marks().delete_pending.as_ref().unwrap().starts_with("its namespace is being deleted"));
    }
}
