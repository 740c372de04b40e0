//! What the deletion waits for, and does not clear by itself.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use unmoor_api::Finding;
use unmoor_core::{Facts, Kind, Look, Object, Uses, in_use, kinds};

use super::cascade::{Cascade, Doomed};
use super::reclaim::local_behind;
use super::{Route, Wait, unforeseen};
use crate::admission::Operation;
use crate::conversion::dead_conversion;
use crate::details::condition;

use crate::snapshots::{is_content, is_snapshot};
use crate::{Reference, admission};

/// The namespaces that Kubernetes never deletes.
pub const IMMORTAL: [&str; 3] = ["default", "kube-public", "kube-system"];

struct Waits<'a> {
    cascade: &'a Cascade<'a>,
    doomed: HashMap<[String; 4], usize>,
    found: Vec<Wait>,
}

/// Also returns whether the request itself would be refused.
pub fn find(cascade: &Cascade, users: &Uses, previews: &[Arc<Object>]) -> (Vec<Wait>, bool) {
    let identities = cascade
        .doomed
        .iter()
        .enumerate()
        .map(|(index, doomed)| (Reference::of(&doomed.object).identity(), index));
    let mut waits = Waits { cascade, doomed: identities.collect(), found: Vec::new() };
    let refusals: Vec<bool> = cascade.doomed.iter().map(|doomed| waits.admission(doomed)).collect();
    for (owner, forecast) in &cascade.forecasts {
        let held = &cascade.doomed[*owner].object;
        forecast.blockers.iter().for_each(|blocker| waits.unless_it_goes(blocker, *owner));
        // Whatever takes a member out of turn does not wait for the policy's sake.
        let is_its = |object: &Object| {
            cascade
                .find(object)
                .is_some_and(|index| matches!(cascade.doomed[index].route, Route::Policy { .. }))
        };
        for wait in
            forecast.members.iter().filter(|member| is_its(&member.object)).flat_map(|member| &member.waits)
        {
            waits.add(Reference::named_by(wait), held, &wait.message);
        }
    }
    for (index, doomed) in cascade.doomed.iter().enumerate() {
        waits.kubernetes(doomed, users);
        cascade.cluster.own_waits(&doomed.object).iter().for_each(|wait| waits.unless_it_goes(wait, index));
    }
    for (index, served, cause) in &cascade.unread {
        if let Some(dead) = dead_conversion(served, cause, cascade.cluster) {
            waits.add(Reference::of(&dead.definition), &cascade.doomed[*index].object, &dead.message);
        }
    }
    let mut told = HashSet::default();
    waits.found.retain(|wait| told.insert((wait.object.clone(), wait.holds.clone(), wait.message.clone())));
    // An applied policy's verdict is an annotation, which admission has been asked about.
    let has_verdict = cascade.forecasts.iter().any(|(owner, forecast)| {
        *owner == 0 && forecast.refuses && previews.iter().any(|preview| preview.name() == forecast.policy)
    });
    (waits.found, refusals[0] || has_verdict)
}

impl Waits<'_> {
    fn add(&mut self, object: Reference, held: &Object, message: &str) {
        self.found.push(Wait {
            object,
            holds: Reference::of(held),
            message: message.to_owned(),
            guess: false,
        });
    }

    /// A blocker clears by itself if it goes, and does not have to wait for what it blocks.
    fn unless_it_goes(&mut self, blocker: &Finding, held: usize) {
        let about = Reference::named_by(blocker);
        let goes = self
            .doomed
            .get(&about.identity())
            .is_some_and(|index| !self.cascade.chain(*index).any(|above| above == held));
        if !goes {
            self.add(about, &self.cascade.doomed[held].object, &blocker.message);
        }
    }

    /// Returns whether the object's delete is sure to be refused.
    fn admission(&mut self, Doomed { object, route, .. }: &Doomed) -> bool {
        let is_deleted = !object.terminating && *route != Route::Definition;
        let releases = object.finalizers.iter().map(|name| Operation::Release(name));
        let mut is_refused = object.kind == *kinds::NAMESPACE && IMMORTAL.contains(&object.name());
        if is_refused {
            self.add(Reference::of(object), object, "is a namespace that Kubernetes never deletes");
        }
        for operation in is_deleted.then_some(Operation::Delete).into_iter().chain(releases) {
            for obstacle in admission::obstacles(object, operation, self.cascade.cluster) {
                let is_request = operation == Operation::Delete && *route == Route::Request;
                is_refused |= obstacle.is_certain && operation == Operation::Delete;
                if obstacle.is_certain || is_request {
                    let (gate, holds) = (Reference::of(&obstacle.gate), Reference::of(object));
                    self.found.push(Wait {
                        object: gate,
                        holds,
                        message: obstacle.message,
                        guess: !obstacle.is_certain,
                    });
                }
            }
        }
        is_refused
    }

    fn snapshots(&mut self, object: &Object) {
        let (cascade, cluster) = (self.cascade, self.cascade.cluster);
        let holders = match &object.kind {
            kind if is_snapshot(kind) => vec![
                (
                    cluster.restores_from(object).unwrap_or_default(),
                    "is to be restored from the snapshot, and is Pending",
                ),
                (
                    Vec::from_iter(cluster.group_of(object).flatten()),
                    "has the snapshot as a member, until it is deleted",
                ),
            ],
            kind if is_content(kind) => vec![(
                Vec::from_iter(cluster.snapshot_of(object).flatten()),
                "has the content, until it is deleted",
            )],
            _ => Vec::new(),
        };
        for (holders, message) in holders {
            holders
                .iter()
                .filter(|holder| !cascade.takes(holder))
                .for_each(|holder| self.add(Reference::of(holder), object, message));
        }
    }

    fn kubernetes(&mut self, Doomed { object, route, .. }: &Doomed, users: &Uses) {
        let (cascade, cluster) = (self.cascade, self.cascade.cluster);
        for finalizer in unforeseen::finalizers(object, cluster) {
            let message = format!(
                "stays until its controller removes {finalizer}, and what that deletes cannot be foreseen"
            );
            self.add(Reference::of(object), object, &message);
        }
        if let Route::Managed { tool, confirm: true } = route {
            self.add(
                Reference::of(object),
                object,
                &format!("is deleted only once that is confirmed in {tool}"),
            );
        }
        self.snapshots(object);
        // unmoor's own deletes wait for every user, and say so themselves.
        let is_guarded = matches!(route, Route::Policy { .. } | Route::Unmoor);
        for user in users.of(object).iter().filter(|user| !is_guarded && !cascade.takes(user)) {
            let holds = match &user.facts {
                Facts::Attachment { .. } => user.value()["status"]["detachError"].is_object(),
                _ if user.kind == *kinds::POD => user.value()["spec"]["nodeName"].is_string(),
                _ => user.kind == *kinds::SNAPSHOT || user.kind == *kinds::CLAIM,
            };
            if holds {
                self.add(Reference::of(user), object, &in_use(user, object).message);
            }
        }
        if let Some(facts) = object.volume().filter(|_| *route != Route::Unmoor) {
            let claim = cluster.view.claim_of(facts, Look::Live).ok().flatten();
            for holder in
                claim.into_iter().chain(local_behind(object, cluster)).filter(|holder| !cascade.takes(holder))
            {
                self.add(Reference::of(&holder), object, "has the volume, until it is deleted");
            }
        }
        if object.kind == *kinds::POD
            && let Some(host) = object.value()["spec"]["nodeName"].as_str()
            && cluster
                .get(&kinds::NODE, "", host)
                .is_some_and(|node| condition(&node.value(), "Ready")["status"] != "True")
        {
            self.add(
                Reference::new(&kinds::NODE, "", host),
                object,
                "is not ready, so it cannot stop the pod",
            );
        }
        if object.kind == *kinds::NAMESPACE {
            for (group, version) in
                cluster.served_kinds.stale.iter().filter_map(|silent| silent.split_once('/'))
            {
                let api = Reference::new(
                    &Kind::new("apiregistration.k8s.io/v1", "APIService"),
                    "",
                    &format!("{version}.{group}"),
                );
                self.add(
                    api,
                    object,
                    "does not answer, so Kubernetes cannot tell that the namespace is empty",
                );
            }
        }
    }
}
