//! Everything that is stuck, grouped by root cause.

use std::sync::Arc;

use foldhash::HashMap;
use jiff::Timestamp;
use serde::Serialize;
use unmoor_core::{Object, kinds};
use unmoor_teardown::{AsRecord, TEARDOWN};

use super::advice::{Advice, PROMPT, Steps, WAIT};
use super::trace::{Role, Tracer};
use super::{Cause, Node, Reason};
use crate::cluster::is_done;
use crate::conversion::dead_conversion;
use crate::details::awaits_reclaim;
use crate::{Cluster, Reference};

const WARNINGS: usize = 5;
const MORE_WARNINGS: &str =
    "there may be more warnings; run `unmoor why` on each object before you clear this";
/// For how many objects it is worked out what they take along.
const FORESEEN: usize = 100;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sweep {
    /// The cause that holds the most comes first.
    pub groups: Vec<Group>,
    /// An object with two causes is in two groups, and counts once here.
    pub stuck: usize,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    /// What is in the way. Absent where the cause is a finalizer or a controller that the objects have in common.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<Reference>,
    pub causes: Vec<Cause>,
    pub holds: Vec<Stuck>,
    pub warnings: Vec<String>,
    /// For the first of the objects that have this cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_resort: Option<String>,
    pub next: String,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stuck {
    pub object: Reference,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deleted_at: Option<Timestamp>,
}

/// An object in the way, or the words of a cause that several have in common.
type Key = Result<[String; 4], Vec<String>>;

#[derive(Default)]
struct Groups {
    found: Vec<Group>,
    places: HashMap<Key, usize>,
}

/// The empty namespace stands for the whole cluster.
pub fn sweep(namespace: &str, cluster: &Cluster) -> Sweep {
    let found = cluster.everything(namespace);
    let (mut groups, mut tracer, mut stuck) = (Groups::default(), Tracer::new(cluster, false), 0);
    for object in found.objects.iter().chain(&beyond(namespace, cluster)).filter(|object| is_going(object)) {
        tracer.start_afresh();
        let tree = tracer.trace(object, None, Role::Doomed);
        let mut roots = Vec::new();
        add_roots(&tree, &tree.steps, &mut roots);
        roots.retain(|(root, steps)| !passes_by_itself(root, steps));
        let is_overdue = tree.deleted_at.is_some_and(|since| cluster.now().duration_since(since) > PROMPT);
        let has_grace = |leaf: &&Node| leaf.causes.iter().any(|cause| cause.reason == Reason::GracePeriod);
        if roots.is_empty() && is_overdue && !tree.leaves().iter().any(has_grace) {
            roots.push((&tree, &tree.steps));
        }
        stuck += usize::from(!roots.is_empty());
        if object.terminating && !roots.is_empty() {
            match stuck {
                ..=FORESEEN => tracer.warn_of_cascade(object),
                _ => tracer.advice.warn(MORE_WARNINGS.to_owned()),
            }
        }
        roots.iter().for_each(|(root, steps)| groups.add(root, steps, &tree, &tracer.advice.warnings));
    }
    // Whatever is stuck of such a kind cannot be seen.
    for dead in found.unread.iter().filter_map(|(served, cause)| dead_conversion(served, cause, cluster)) {
        let root =
            Node::leaf(Reference::of(&dead.definition), Cause::new(Reason::ConversionWebhook, dead.message));
        groups.of(&root, &Steps { next: Some((Advice::Mend, dead.way_out)), last_resort: None });
    }
    groups.found.sort_by_key(|group| std::cmp::Reverse(group.holds.len()));
    Sweep { groups: groups.found, stuck }
}

/// What belongs to a namespace, and is not in it.
fn beyond(namespace: &str, cluster: &Cluster) -> Vec<Arc<Object>> {
    if namespace.is_empty() {
        return Vec::new();
    }
    let mut objects = [&*kinds::VOLUME, &TEARDOWN].map(|kind| cluster.visible(kind, "").to_vec()).concat();
    objects.retain(|object| {
        object.volume().is_some_and(|facts| facts.claim_name().0 == namespace)
            || object.record().is_some_and(|spec| spec.owner.namespace == namespace)
    });
    objects.extend(cluster.get(&kinds::NAMESPACE, "", namespace));
    objects
}

/// A Teardown stands for its owner once that is gone.
fn is_going(object: &Object) -> bool {
    object.terminating
        || awaits_reclaim(object)
        || (object.record().is_some_and(|spec| spec.owner_gone_at.is_some()) && !is_done(object))
}

fn is_about_controller(cause: &Cause) -> bool {
    matches!(cause.reason, Reason::Controller | Reason::Operator | Reason::Unneeded)
}

/// Each with the steps of the nearest node that has any.
fn add_roots<'n>(node: &'n Node, above: &'n Steps, roots: &mut Vec<(&'n Node, &'n Steps)>) {
    let steps = if node.steps.next.is_some() { &node.steps } else { above };
    let is_own = |cause: &Cause| is_about_controller(cause) || cause.reason == Reason::ContentFailure;
    if node.waits_for.is_empty() || node.causes.iter().any(is_own) {
        roots.push((node, steps));
    }
    node.waits_for.iter().for_each(|child| add_roots(child, steps, roots));
}

fn passes_by_itself(root: &Node, steps: &Steps) -> bool {
    let has = |reason: Reason| root.causes.iter().any(|cause| cause.reason == reason);
    let only_waits = steps.next.as_ref().is_none_or(|(step, _)| *step == Advice::Wait);
    has(Reason::SeeAbove)
        || (only_waits && has(Reason::GracePeriod))
        || (has(Reason::DeletePending) && root.deleted_at.is_none())
}

impl Groups {
    fn of(&mut self, root: &Node, steps: &Steps) -> &mut Group {
        let is_common = root.causes.iter().any(is_about_controller);
        let is_told =
            |cause: &&Cause| !is_common || cause.reason == Reason::Finalizer || is_about_controller(cause);
        let causes = Vec::from_iter(root.causes.iter().filter(is_told).cloned());
        let key = if is_common {
            Err(causes.iter().map(|cause| cause.message.clone()).collect())
        } else {
            Ok(root.object.identity())
        };
        let place = *self.places.entry(key).or_insert(self.found.len());
        if place == self.found.len() {
            self.found.push(Group {
                object: (!is_common).then(|| root.object.clone()),
                causes,
                holds: Vec::new(),
                warnings: Vec::new(),
                last_resort: steps.last_resort.clone(),
                next: steps.next.as_ref().map_or(WAIT, |(_, text)| text).to_owned(),
            });
        }
        &mut self.found[place]
    }

    fn add(&mut self, root: &Node, steps: &Steps, tree: &Node, warnings: &[String]) {
        let group = self.of(root, steps);
        if group.holds.last().is_none_or(|last| last.object != tree.object) {
            group.holds.push(Stuck { object: tree.object.clone(), deleted_at: tree.deleted_at });
        }
        for warning in warnings {
            match group.warnings.len() {
                _ if group.warnings.contains(warning) => {}
                ..WARNINGS => group.warnings.push(warning.clone()),
                WARNINGS => group.warnings.push(MORE_WARNINGS.to_owned()),
                _ => {}
            }
        }
    }
}
