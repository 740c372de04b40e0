//! Tests the condition of each finalizer, and says so where nothing meets it.

use std::sync::Arc;

use unmoor_api::names::TRASH_FINALIZER;
use unmoor_core::{FINALIZER_MANAGERS, Object, is_ours, kinds, text};

use super::advice::{Advice, PROMPT};
use super::commands::{remove_at, strip};
use super::controllers::{self, Guess};
use super::trace::{Role, Tracer};
use super::{Cause, Node, Reason};
use crate::admission::{self, Operation};
use crate::clue::Clue;
use crate::details::deleted_at;
use crate::finalizers::{Guards, Known, Remover, known};
use crate::managed;
use crate::reference::{arguments, mention};

impl Tracer<'_> {
    /// Everything that holds an object once it is deleted.
    pub(super) fn holds(&mut self, node: &mut Node, object: &Arc<Object>) {
        let held = if object.terminating { "held by" } else { "would be held by" };
        for (index, finalizer) in object.finalizers.iter().enumerate() {
            let (causes, children) = (node.causes.len(), node.waits_for.len());
            match known(finalizer, &object.kind) {
                _ if object.finalizers[..index].contains(finalizer) => {
                    self.repeated(node, object, finalizer, index);
                    continue;
                }
                _ if **finalizer == *TRASH_FINALIZER => self.cover(node, object),
                _ if is_ours(finalizer) => self.own_finalizer(node, object, finalizer),
                Some(row) => self.test(node, object, finalizer, &row),
                None => {
                    self.foreign(node, object, finalizer, held);
                    continue;
                }
            }
            if object.terminating || (causes, children) != (node.causes.len(), node.waits_for.len()) {
                node.causes.insert(causes, Cause::new(Reason::Finalizer, format!("{held} {finalizer}")));
            }
        }
        match &object.kind {
            kind if *kind == *kinds::NAMESPACE => self.namespace(node, object),
            kind if *kind == *kinds::DEFINITION && !object.terminating => drop(self.instances(node, object)),
            kind if *kind == *kinds::POD => self.shutdown(node, object),
            kind if *kind == *kinds::VOLUME => {
                self.reclaim(node, object);
                self.warn_of_deleted_volume(object);
            }
            kind if *kind == *kinds::CLAIM => self.warn_of_erasure(std::slice::from_ref(object)),
            _ => self.warn_of_snapshot(object),
        }
    }

    fn test(&mut self, node: &mut Node, object: &Arc<Object>, finalizer: &str, row: &Known) {
        // `None` where that could not be read.
        let is_met = match row.guards {
            _ if !row.fits(&object.kind) => Some(false),
            Guards::Pods => self.pods_of(node, object),
            Guards::Snapshots => self.copies_of(node, object, &kinds::SNAPSHOT),
            Guards::Clones => self.copies_of(node, object, &kinds::CLAIM),
            Guards::Claim => self.claim_of(node, object),
            Guards::Erasure => self.erasure(node, object),
            Guards::Attachments => self.attachments_of(node, object),
            Guards::Detaching => self.detaching(node, object, finalizer),
            Guards::Restores => self.restores(node, object),
            Guards::Content => self.content_of(node, object),
            Guards::Group => self.group_of(node, object),
            Guards::StoredSnapshot => self.stored_snapshot(node, object, finalizer),
            Guards::AttributeUsers => self.attribute_users(node, object),
            Guards::Dependents => self.dependents(node, object),
            Guards::Orphaning => self.orphaning(node, object),
            Guards::Instances => self.instances(node, object),
        };
        let is_refused = || {
            admission::obstacles(object, Operation::Release(finalizer), self.cluster)
                .iter()
                .any(|found| found.is_certain)
        };
        if object.terminating && is_met == Some(false) && !is_refused() {
            self.unneeded(node, object, finalizer, row);
        }
    }

    fn unneeded(&mut self, node: &mut Node, object: &Object, finalizer: &str, row: &Known) {
        let (remover, fits) = (row.remover.name(), row.fits(&object.kind));
        let absent =
            if fits { row.absent.to_owned() } else { format!("{remover} removes it only from a {}", row.on) };
        node.note(Reason::Unneeded, format!("which guards nothing: {absent}"));
        let will_never = !fits || row.guards == Guards::Detaching;
        let is_young = !will_never
            && deleted_at(object).is_some_and(|since| self.cluster.now().duration_since(since) < PROMPT);
        let lasts = if is_young { "if this lasts, " } else { "" };
        let resort = format!(
            "{lasts}check that {}, and then remove {finalizer}: {}",
            row.check,
            strip(object, finalizer)
        );
        let driver = self.driver_of(object);
        let stopped = match row.remover {
            _ if will_never => None,
            Remover::Kubernetes(_) => None,
            Remover::Sidecar(_) if !driver.is_empty() => {
                self.guess(&Clue { manager: "", name: &driver }, &format!("the driver {driver}"))
            }
            _ => self.guess(&Clue { manager: remover, name: "" }, remover),
        };
        let (step, text) = match stopped
            .inspect(|guess| node.guess(Reason::Controller, &*guess.message))
            .filter(|guess| !guess.runs)
        {
            Some(guess) => (guess.step, guess.way_out),
            None if will_never => (
                Advice::Strip,
                format!("nothing will remove {finalizer} from {}, so take the last resort", mention(object)),
            ),
            None => (
                Advice::Strip,
                format!(
                    "{lasts}take the last resort: {remover} should have removed {finalizer} from {}, and may never look again",
                    mention(object)
                ),
            ),
        };
        self.advice.suggest_before(step, text, resort);
    }

    /// Empty if it cannot be told.
    pub(super) fn driver_of(&self, object: &Object) -> String {
        let bound = self.cluster.volume_of(object).or_else(|| self.cluster.content_of(object).flatten());
        let spec = &bound.as_deref().unwrap_or(object).value()["spec"];
        [&spec["csi"]["driver"], &spec["attacher"], &spec["driver"]].map(text).concat()
    }

    /// Many controllers take off only the first.
    fn repeated(&mut self, node: &mut Node, object: &Object, finalizer: &str, index: usize) {
        if object.terminating {
            node.note(
                Reason::Finalizer,
                format!("has {finalizer} twice, which its controller may not expect"),
            );
            let command = remove_at(object, "finalizers", [index], "", finalizer);
            self.advice.suggest(
                Advice::Tidy,
                format!("remove the second {finalizer}, which skips no cleanup: {command}"),
            );
        }
    }

    fn foreign(&mut self, node: &mut Node, object: &Object, finalizer: &str, held: &str) {
        let value = object.value();
        let manager = value["metadata"][FINALIZER_MANAGERS][finalizer].as_str();
        let by = manager.map(|manager| format!(", added by \"{manager}\"")).unwrap_or_default();
        node.note(Reason::Finalizer, format!("{held} {finalizer}{by}"));
        let clue = Clue { manager: manager.unwrap_or_default(), name: finalizer };
        let waits = self.operator_cleanup(node, object, finalizer)
            || (object.terminating && managed::follows(object, finalizer) && self.managed_by(node, object));
        let is_stopped = self.guess(&clue, "its controller").is_some_and(|guess| !guess.runs);
        if (waits && !is_stopped) || self.controller(node, &clue, "its controller") != Some(false) {
            return;
        }
        let leak = match object.claim().is_some() || object.volume().is_some() {
            true => "the disk, its snapshots or its backups",
            false => "disks, cloud resources or objects elsewhere",
        };
        self.advice.resort_to(format!(
            "if its controller is gone for good, remove {finalizer}. That skips its cleanup, and leaks whatever it made for this object, such as {leak}: {}",
            strip(object, finalizer)
        ));
    }

    /// Returns whether a GitOps tool waits for something that it manages.
    fn managed_by(&mut self, node: &mut Node, object: &Object) -> bool {
        let Some(managed) = managed::managed(object, self.cluster) else { return false };
        let waits = managed::waits_for_members(object, self.cluster);
        let is_stuck = |member: &&Arc<Object>| (waits && member.terminating) || self.is_refused(member);
        let stuck = Vec::from_iter(managed.takes.iter().map(|(member, _)| member).filter(is_stuck));
        self.follow(node, stuck.iter().map(|member| (*member, None)), Role::Doomed);
        let asks = managed.takes.iter().find(|(member, asks)| *asks && !member.terminating);
        if let Some((member, _)) = asks {
            node.note(
                Reason::DeletePending,
                format!("{} deletes {} only once that is confirmed", managed.tool, mention(member)),
            );
            self.advice.suggest(
                Advice::Decide,
                format!(
                    "confirm the deletion in {}. See first what that takes: unmoor plan {}",
                    managed.tool,
                    arguments(object)
                ),
            );
        }
        asks.is_some() || !stuck.is_empty()
    }

    fn guess(&mut self, clue: &Clue, called: &str) -> Option<Guess> {
        let key = [clue.manager, clue.name, called].map(String::from);
        self.guesses.entry(key).or_insert_with(|| controllers::guess(clue, called, self.cluster)).clone()
    }

    /// Notes a guess at a controller. Returns whether it seems to run, or `None` if that cannot be told.
    pub(super) fn controller(&mut self, node: &mut Node, clue: &Clue, called: &str) -> Option<bool> {
        let guess = self.guess(clue, called)?;
        node.guess(Reason::Controller, guess.message);
        self.advice.suggest(guess.step, guess.way_out);
        Some(guess.runs)
    }
}
