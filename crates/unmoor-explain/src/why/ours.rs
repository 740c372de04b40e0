//! unmoor's own finalizers. The operator has already said what they wait for.

use std::sync::Arc;

use unmoor_api::names::{
    OPERATOR_NAME, POLICY_DEFINITION, TEARDOWN_FINALIZER, UNINSTALLING_ANNOTATION, WAITING_ANNOTATION,
};
use unmoor_api::{Finding, Phase, Progress, Reason as Blocker};
use unmoor_core::{Kind, Look, Object, kinds};
use unmoor_teardown::{AsRecord, TEARDOWN, records_of};
use unmoor_volume::LOCAL_VOLUME;

use super::advice::Advice;
use super::trace::{Role, Tracer};
use super::{Cause, Node, Reason};
use crate::Reference;
use crate::cluster::is_done;
use crate::details::awaits_reclaim;
use crate::pending::is_at_work;
use crate::reference::{arguments, mention};

impl Tracer<'_> {
    pub(super) fn own_finalizer(&mut self, node: &mut Node, object: &Arc<Object>, finalizer: &str) {
        let before = node.waits_for.len() + node.causes.len();
        let json = object.value();
        if finalizer == TEARDOWN_FINALIZER {
            let records = records_of(&object.uid, self.cluster.view, Look::Live).unwrap_or_default();
            self.follow(
                node,
                records.iter().filter(|record| !is_done(record)).map(|record| (record, None)),
                Role::Obstacle,
            );
        } else if object
            .finalizers
            .iter()
            .rfind(|name| unmoor_core::is_ours(name) && ***name != *TEARDOWN_FINALIZER)
            .is_some_and(|last| **last != *finalizer)
        {
            // One status speaks for all of an object's finalizers.
            return;
        } else if object.volume().is_some() {
            self.local_volume_behind(node, object);
        } else if let Some(cause) = json["metadata"]["annotations"][WAITING_ANNOTATION].as_str() {
            node.note(Reason::Teardown, format!("waits for {cause}"));
        } else if object.terminating {
            let spec = self.cluster.kinds.find(&object.kind);
            self.blockers(node, object, spec.map_or(&[], |spec| spec.blockers_of(object)));
        } else {
            self.users_of_own(node, object);
        }
        if object.terminating {
            self.operator(node, before == node.waits_for.len() + node.causes.len());
        }
    }

    /// The status of an object that is not being deleted does not say what would hold it.
    fn users_of_own(&mut self, node: &mut Node, object: &Arc<Object>) {
        let waits = self.cluster.own_waits(object);
        self.blockers(node, object, &waits);
    }

    pub(super) fn local_volume_behind(&mut self, node: &mut Node, volume: &Object) {
        // One that is terminating waits for this volume, and not the other way round.
        let local = self
            .cluster
            .get(&LOCAL_VOLUME, "", volume.name())
            .filter(|local| !local.terminating && !self.has_seen(local));
        if awaits_reclaim(volume) {
            return self.operator(node, true);
        }
        let relation = || Some(Cause::new(Reason::InUse, "holds the volume until it is deleted itself"));
        self.follow(node, local.iter().map(|local| (local, relation())), Role::Obstacle);
    }

    pub(super) fn teardown(&mut self, node: &mut Node, record: &Arc<Object>) {
        let (Some(spec), status) = (record.record(), record.record_status().cloned().unwrap_or_default())
        else {
            return;
        };
        let Progress { total, gone, kept } = status.progress;
        let stage = status.stage.as_ref().map(|stage| format!(" in stage {stage}")).unwrap_or_default();
        let standing = match status.phase {
            Phase::Tracking => format!("has not begun; objects on record: {total}"),
            phase => format!("is {phase:?}{stage}: {gone} of {total} gone, {kept} kept"),
        };
        node.note(Reason::Teardown, format!("of policy {} {standing}", spec.policy.name));
        self.blockers(node, record, &status.blockers);
        node.omitted +=
            usize::try_from(status.blocker_count).unwrap_or(0).saturating_sub(status.blockers.len());
        if self.is_hypothetical || status.phase == Phase::Done {
            return;
        }
        // The root has a warning of its own, with all that its deletion takes.
        if total > gone + kept
            && spec.keep.is_none()
            && status.phase != Phase::Deleting
            && !self.is_root(&spec.owner.uid)
        {
            self.advice.warn(format!(
                "once nothing is in its way, {} goes on to delete what it has on record: {} of {total}",
                mention(record),
                total - gone - kept
            ));
        }
        if is_at_work(record) && !self.is_root(&spec.owner.uid) {
            self.warn_of_erasure(&self.cluster.claims_left_to(record));
        }
        if !status.blockers.is_empty() && status.phase == Phase::Blocked {
            self.advice.resort_to(format!(
                "end the teardown. What it has not deleted stays, for you to remove: unmoor abandon {}",
                arguments(record)
            ));
        }
        if spec.owner_gone_at.is_some() || status.phase == Phase::Tracking {
            self.operator(node, status.phase == Phase::Tracking);
        }
    }

    fn blockers(&mut self, node: &mut Node, subject: &Object, blockers: &[Finding]) {
        use Blocker::*;
        let mut objects = Vec::new();
        for finding in blockers {
            let (about, cause) = (
                Reference::named_by(finding),
                Cause::new(Reason::Blocker(finding.reason.clone()), &*finding.message),
            );
            let is_any = |reasons: &[Blocker]| reasons.iter().any(|reason| finding.is(*reason));
            let is_itself = about.identity() == Reference::of(subject).identity();
            let must_go = is_any(&[
                InUse,
                ObjectExists,
                VolumeExists,
                WouldDeadlock,
                Terminating,
                Reclaiming,
                Protected,
                TeardownPending,
            ]) || (finding.is(Shared) && finding.kind == TEARDOWN.name());
            let kind = Kind::new(&finding.api_version, &finding.kind);
            if let Some(object) = (must_go && !is_itself)
                .then(|| self.cluster.get(&kind, &finding.namespace, &finding.name))
                .flatten()
            {
                objects.push((object, (!is_any(&[Terminating, Reclaiming])).then_some(cause)));
                continue;
            }
            let step = if is_any(&[
                Delayed,
                Recording,
                Wiping,
                Copying,
                AgentPending,
                WorkerPending,
                StoragePending,
                Terminating,
            ]) {
                self.advice.suggest(Advice::Wait, format!("wait. {finding}"));
                None
            } else if is_any(&[Suspended, InUse, ObjectExists, Recreated]) {
                Some(Advice::Decide)
            } else {
                Some(Advice::Mend)
            };
            step.inspect(|step| self.advice.suggest(*step, format!("see to {finding}")));
            if is_itself { node.causes.push(cause) } else { node.waits_for.push(Node::leaf(about, cause)) }
        }
        let (objects, relations): (Vec<_>, Vec<_>) = objects.into_iter().unzip();
        self.follow(node, objects.iter().zip(relations), Role::Obstacle);
    }

    /// Says so if no operator is at work. One that runs without leader election has no Lease at all, so a
    /// missing Lease counts only if there is `no_other_cause`.
    pub(super) fn operator(&mut self, node: &mut Node, no_other_cause: bool) {
        let cluster = self.cluster;
        let is_told = |node: &Node| node.causes.iter().any(|cause| cause.reason == Reason::Operator);
        if is_told(node) || node.waits_for.iter().any(is_told) {
            return;
        }
        if cluster
            .get(&kinds::DEFINITION, "", POLICY_DEFINITION)
            .is_some_and(|found| found.marks().uninstalling)
        {
            node.note(
                Reason::Operator,
                format!("unmoor's operator stands down while its definition has {UNINSTALLING_ANNOTATION}"),
            );
            return self.advice.suggest(Advice::Mend, "finish what was begun: unmoor uninstall");
        }
        if let Some(trouble) = cluster.view.operator_trouble() {
            node.note(Reason::Operator, format!("unmoor's operator cannot do its work: {trouble}"));
            return self.advice.suggest(Advice::Mend, format!("give the operator what it lacks: {trouble}"));
        }
        let is_suspect =
            no_other_cause || !cluster.is_absent(&kinds::OWN_LEASE, cluster.view.home(), OPERATOR_NAME);
        if is_suspect && cluster.view.held_until(OPERATOR_NAME) == Ok(None) {
            node.guess(Reason::Operator, "unmoor's operator is not running: nobody holds its Lease");
            self.advice.suggest(Advice::Mend, "start unmoor's operator; `unmoor status` shows its state. If unmoor was removed: unmoor uninstall");
        }
    }
}
