//! Walks from an object to what it waits for.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use unmoor_core::{Look, Object, kinds, lineage};
use unmoor_teardown::TEARDOWN;

use super::advice::{Advice, Steps, Suggestions, WAIT};
use super::controllers::Guess;
use super::events::Warnings;
use super::{Cause, Node, Reason, State, Why};
use crate::admission::{Obstacle, Operation};
use crate::details::{awaits_reclaim, deleted_at};
use crate::reference::{arguments, mention};
use crate::snapshots::is_snapshot;
use crate::{Cluster, Reference, admission};

const MAX_DEPTH: usize = 16;
/// How many objects are shown of those that are alike.
const ALIKE: usize = 5;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// The deletion that is asked about takes it.
    Doomed,
    /// It is in the way, and no part of that deletion.
    Obstacle,
}

pub struct Tracer<'a> {
    pub cluster: &'a Cluster<'a>,
    /// No delete has been asked for.
    pub is_hypothetical: bool,
    pub advice: Suggestions,
    /// By their clues.
    pub guesses: HashMap<[String; 3], Option<Guess>>,
    pub events: Warnings,
    path: Vec<Arc<Object>>,
    seen: HashSet<Box<str>>,
}

impl<'a> Tracer<'a> {
    pub fn new(cluster: &'a Cluster<'a>, is_hypothetical: bool) -> Tracer<'a> {
        Tracer {
            cluster,
            is_hypothetical,
            advice: Suggestions::default(),
            guesses: HashMap::default(),
            events: Warnings::default(),
            path: Vec::new(),
            seen: HashSet::default(),
        }
    }

    /// For another object. What was learnt of the cluster is kept.
    pub fn start_afresh(&mut self) {
        self.advice = Suggestions::default();
        self.seen.clear();
    }

    /// Names something in the way that is not followed further, with the step that clears it.
    pub fn blame(&mut self, node: &mut Node, object: Reference, cause: Cause, step: Advice, text: String) {
        let steps = Steps { next: Some((step, text.clone())), last_resort: None };
        node.waits_for.push(Node { steps, ..Node::leaf(object, cause) });
        self.advice.suggest(step, text);
    }

    pub fn conclude(&self, state: State, tree: Node) -> Why {
        let Steps { next, last_resort } = self.advice.since((0, 0));
        let last_resort = last_resort.filter(|_| !self.is_hypothetical);
        Why {
            state,
            tree,
            warnings: self.advice.warnings.clone(),
            last_resort,
            next: next.map_or(WAIT.to_owned(), |(_, text)| text),
            only_waits: self.advice.only_waits() && !self.is_hypothetical,
        }
    }

    pub fn is_root(&self, uid: &str) -> bool {
        self.path.first().is_some_and(|root| *root.uid == *uid)
    }

    pub fn has_seen(&self, object: &Object) -> bool {
        self.seen.contains(&object.uid)
    }

    /// `relation` says what the object has to do with the one that waits for it.
    pub fn trace(&mut self, object: &Arc<Object>, relation: Option<Cause>, role: Role) -> Node {
        let mut node = Node {
            deleted_at: deleted_at(object),
            causes: Vec::from_iter(relation),
            ..Node::about(Reference::of(object))
        };
        if self.path.iter().any(|above| above.uid == object.uid) {
            self.cycle(&mut node, object);
        } else if !self.seen.insert(object.uid.clone()) {
            node.note(Reason::SeeAbove, "see above");
        } else if self.path.len() >= MAX_DEPTH {
            node.note(Reason::TooDeep, "is not followed further");
            self.advice.suggest(Advice::Inspect, format!("go on with: unmoor why {}", arguments(object)));
        } else {
            let mark = self.advice.mark();
            self.path.push(object.clone());
            self.examine(&mut node, object, role);
            self.path.pop();
            self.tell_of_events(&mut node, object);
            node.steps = self.advice.since(mark);
        }
        node
    }

    /// Follows a few of each sort, and counts the rest.
    pub fn follow<'o>(
        &mut self,
        node: &mut Node,
        objects: impl IntoIterator<Item = (&'o Arc<Object>, Option<Cause>)>,
        role: Role,
    ) {
        let mut shown: HashMap<_, usize> = HashMap::default();
        for (object, relation) in objects {
            if relation.is_none()
                && self.has_seen(object)
                && !self.path.iter().any(|above| above.uid == object.uid)
            {
                continue;
            }
            let sort = (&object.kind, object.terminating, &object.finalizers, self.is_refused(object));
            let count = shown.entry(sort).or_default();
            *count += 1;
            if *count > ALIKE {
                node.omitted += 1;
            } else {
                node.waits_for.push(self.trace(object, relation, role));
            }
        }
    }

    /// The newest Warning Event of an object that is in the way. It is advice only where nothing else was found.
    fn tell_of_events(&mut self, node: &mut Node, object: &Object) {
        let is_told = |cause: &Cause| matches!(cause.reason, Reason::GracePeriod | Reason::ReclaimFailed);
        let is_storage = object.claim().is_some_and(|claim| !claim.is_bound) || is_snapshot(&object.kind);
        let is_due = (object.terminating && object.kind != *kinds::NAMESPACE) || is_storage;
        if self.is_hypothetical || !is_due || node.causes.iter().any(is_told) {
            return;
        }
        let Some(event) = self.events.last(object, self.cluster) else { return };
        let is_repeat = node.causes.iter().any(|cause| cause.message.contains(&event.message));
        // unmoor's own Events repeat the blockers in its status.
        if is_repeat || (event.is_ours && !node.waits_for.is_empty()) {
            return;
        }
        node.note(Reason::Event, format!("has the Warning Event: {}", event.message));
        if node.waits_for.is_empty() {
            self.advice.suggest(Advice::Heed, format!("mend what the Event on {} reports", mention(object)));
        }
    }

    pub fn is_refused(&self, object: &Object) -> bool {
        !object.terminating
            && admission::obstacles(object, Operation::Delete, self.cluster)
                .iter()
                .any(|found| found.is_certain)
    }

    fn examine(&mut self, node: &mut Node, object: &Arc<Object>, role: Role) {
        if object.kind == *TEARDOWN && !object.terminating {
            return self.teardown(node, object);
        }
        if object.kind == *kinds::POD {
            self.warn_of_claims(object);
        }
        let is_going = object.terminating || awaits_reclaim(object);
        if is_going || (role == Role::Doomed && self.is_hypothetical) {
            self.holds(node, object);
        }
        if object.terminating {
            let releases = object.finalizers.iter().map(|name| Operation::Release(name));
            let found =
                releases.flat_map(|release| admission::obstacles(object, release, self.cluster)).collect();
            // Many webhooks see every update, and few object to this one.
            let is_unexplained = node.causes.iter().any(|cause| cause.reason == Reason::Unneeded);
            return self.gates(node, found, |obstacle| {
                obstacle.is_certain || !obstacle.is_webhook || is_unexplained
            });
        }
        self.gates(node, admission::obstacles(object, Operation::Delete, self.cluster), |_| true);
        if self.is_refused(object) {
            self.warn_of_retry(object);
        }
        match role {
            _ if is_going => {}
            Role::Doomed if self.is_hypothetical => {}
            Role::Doomed => node.note(Reason::DeletePending, "has yet to be deleted"),
            Role::Obstacle => self.way_out(node, object),
        }
    }

    pub fn gates(
        &mut self,
        node: &mut Node,
        obstacles: Vec<Obstacle>,
        is_worth_telling: impl Fn(&Obstacle) -> bool,
    ) {
        let mut told = HashSet::default();
        for obstacle in obstacles.into_iter().filter(is_worth_telling) {
            let Obstacle { gate, message, way_out, is_webhook, is_certain, is_broken } = obstacle;
            if !told.insert((gate.uid.clone(), message.clone())) {
                continue;
            }
            let reason = if is_webhook { Reason::Webhook } else { Reason::AdmissionPolicy };
            let step = if is_broken {
                Advice::Mend
            } else if is_certain {
                Advice::Decide
            } else {
                Advice::Wait
            };
            let cause = Cause { guess: !is_certain, ..Cause::new(reason, message) };
            self.blame(node, Reference::of(&gate), cause, step, way_out);
        }
    }

    /// For something in the way that nobody has deleted.
    fn way_out(&mut self, node: &mut Node, object: &Arc<Object>) {
        let ancestors = lineage::ancestors(object, "", self.cluster.view).uids;
        let goes_first = |above: &&Arc<Object>| {
            ancestors.iter().any(|uid| **uid == *above.uid) && !above.has_finalizer("foregroundDeletion")
        };
        if let Some(above) =
            self.path.iter().find(goes_first).filter(|above| above.uid != object.uid).cloned()
        {
            let mut back = Node::about(Reference::of(&above));
            self.cycle(&mut back, &above);
            node.waits_for.push(back);
        }
        if self.storage_obstacle(node, object) || self.pod_obstacle(object) {
            return;
        }
        let (top, it) = (self.topmost_controller(object), mention(object));
        let text = match top.uid == object.uid || top.terminating {
            true => format!(
                "if {it} is no longer needed, delete it. See first what that takes: unmoor plan {}",
                arguments(object)
            ),
            false => format!(
                "if it is no longer needed, scale down or delete {}, which would create {} again",
                mention(&top),
                Reference::of(object)
            ),
        };
        self.advice.suggest(Advice::Decide, text);
    }

    fn topmost_controller(&self, object: &Arc<Object>) -> Arc<Object> {
        let above = |child: &Arc<Object>| {
            let parent = child.parents.iter().find(|parent| parent.controller)?;
            lineage::resolve(parent, child, self.cluster.view, Look::Live).ok()?
        };
        let chain = std::iter::successors(Some(object.clone()), above).take(lineage::MAX_ANCESTORS);
        chain.last().unwrap_or_else(|| object.clone())
    }

    fn cycle(&mut self, node: &mut Node, object: &Object) {
        node.note(
            Reason::Cycle,
            "closes a cycle: each of these waits for the next, so waiting will not end it",
        );
        // A link that nobody has deleted has a step of its own.
        let mut ring = self.path.iter().skip_while(|above| above.uid != object.uid);
        if ring.all(|link| link.terminating || link.kind == *TEARDOWN) {
            let text = format!(
                "break the cycle: change the label, reference or use by which {} is waited for",
                mention(object)
            );
            self.advice.suggest(Advice::Decide, text);
        }
    }
}
