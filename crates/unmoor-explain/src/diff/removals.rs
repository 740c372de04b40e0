//! What becomes of each object that leaves the manifests.

use std::sync::Arc;

use foldhash::HashMap;
use unmoor_core::{Kind, Object, kinds};

use super::answer::{Diff, Item};
use super::change::{Change, Entry};
use super::claims;
use super::deletes::{Delete, Origin};
use super::manifest::is_workload;
use super::survey::{Removal, is_guard, is_manager};
use super::tools::Pruned;
use crate::cluster::Cluster;
use crate::plan::Route;
use crate::reference::Reference;
use crate::snapshots::is_snapshot;

/// A successor is looked for among so many new objects of a kind.
const CANDIDATES: usize = 64;

/// The objects that a change creates, by which a removal is told to be a rename.
#[derive(Default)]
pub struct Successors<'a> {
    by_namespace: HashMap<(&'a str, &'a str), Vec<&'a Entry>>,
    by_name: HashMap<(&'a str, &'a str), &'a Entry>,
}

/// Charts turn a Deployment into a StatefulSet of the same name, and back.
fn family(kind: &Kind) -> &str {
    if is_workload(kind) { "" } else { kind.name() }
}

impl<'a> Successors<'a> {
    pub fn among(created: &[&'a Entry]) -> Successors<'a> {
        let mut all = Successors::default();
        for entry in created {
            all.by_namespace.entry((entry.kind.name(), &entry.namespace)).or_default().push(entry);
            all.by_name.insert((family(&entry.kind), &entry.name), entry);
        }
        all
    }

    /// The new object of its kind whose name is most like its own.
    pub fn of(&self, object: &Object) -> Option<&'a Entry> {
        let (kind, name) = (object.kind.name(), object.name());
        let likeness = |entry: &&&Entry| {
            let start = entry.name.bytes().zip(name.bytes()).take_while(|(a, b)| a == b).count();
            start + entry.name.bytes().rev().zip(name.bytes().rev()).take_while(|(a, b)| a == b).count()
        };
        let beside = || {
            self.by_namespace.get(&(kind, object.namespace()))?.iter().take(CANDIDATES).max_by_key(likeness)
        };
        self.by_name.get(&(family(&object.kind), name)).or_else(beside).copied()
    }
}

/// Why an object is pruned, and how to prevent it.
pub fn origin(removal: &Removal, successors: &Successors, change: &Change, cluster: &Cluster) -> Origin {
    let Removal { live, place, .. } = removal;
    let mark =
        change.rules.of(live, cluster).keep_mark().map(|mark| format!("give it {mark} in an earlier change"));
    if change.options.uninstall {
        return Origin::new(live, place, "is uninstalled", mark.unwrap_or("leave it installed".to_owned()));
    }
    let Some(successor) = successors.of(live) else {
        let advice = format!("keep {} in the manifests", Reference::of(live));
        return Origin::new(
            live,
            place,
            "is no longer in the manifests",
            mark.map_or(advice.clone(), |mark| format!("{advice}, or {mark}")),
        );
    };
    let (new, at) = (successor.reference().seen_from(live.namespace()), successor.place());
    // An inventory names no file.
    let place = if removal.old.is_none() || change.rules.manager.is_some() { at } else { place };
    let clause = format!(
        "is no longer in the manifests, and {new} is new{}",
        if at == place { String::new() } else { format!(" in {at}") }
    );
    Origin::new(live, place, &clause, format!("if that is a rename, keep the name {}", live.name()))
}

/// The delete that the tool sends, if it sends one.
pub fn judge(
    removal: &Removal,
    origin: Origin,
    change: &Change,
    cluster: &Cluster,
    diff: &mut Diff,
) -> Option<Delete> {
    let live = &removal.live;
    let item = |cause: String| {
        Item::new(
            live,
            claims::size_behind(live, cluster),
            &origin.place,
            format!("{}, {cause}", origin.change),
        )
    };
    let route = match change.rules.of(live, cluster).pruned(removal.old) {
        Pruned::Yes => Route::Request,
        Pruned::Alone => Route::Orphaning,
        Pruned::No(why) => {
            diff.kept.extend(has_storage(live, cluster).then(|| item(format!("and stays, since {why}"))));
            return None;
        }
        Pruned::Unsure(why) => {
            // Anything but a claim may own storage that only its cascade would show.
            let matters = live.claim().is_none() || claims::holds_data(live);
            diff.unjudged.extend(matters.then(|| item(format!("and may be pruned: {why}"))));
            return None;
        }
    };
    if is_guard(&live.kind, live.name()) {
        diff.weakened.push(item("so what it refuses is let through".to_owned()).advising(&origin.advice));
        return None;
    }
    origin.deletes([live.clone()]).next().map(|delete| Delete { route, ..delete })
}

fn has_storage(object: &Arc<Object>, cluster: &Cluster) -> bool {
    [&kinds::VOLUME, &kinds::NAMESPACE, &kinds::DEFINITION].iter().any(|kind| ***kind == object.kind)
        || is_manager(&object.kind)
        || is_snapshot(&object.kind)
        || !claims::made_for(object, cluster).is_empty()
}
