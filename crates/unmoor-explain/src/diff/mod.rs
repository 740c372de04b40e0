//! What applying manifests would do to storage.
//!
//! ```text
//! manifests ─▶ pairs ─▶ live objects ─▶ edits, removals ─▶ deletes ─▶ the cascade of `plan` ─▶ each claim's fate
//!                                            └──────▶ overlay: the cluster with the edits made ──┘
//! ```

mod answer;
mod change;
mod claims;
mod deletes;
mod edits;
mod forced;
mod immutable;
mod losses;
mod managers;
mod manifest;
mod merge;
mod reach;
mod removals;
mod safeguards;
mod scaling;
mod stored;
mod stranded;
mod survey;
mod tools;
mod watchful;

use std::sync::Arc;

use foldhash::HashSet;
use unmoor_api::marks::is_custom_group;
use unmoor_core::{Kind, Object, View, kinds};
use unmoor_teardown::POLICY;

use crate::cluster::Cluster;
use crate::plan::overlay::Overlay;
use reach::Reach;
use removals::Successors;
use survey::{Edit, Survey, is_manager, is_storage};
use tools::Tool;
use watchful::Watchful;

pub use answer::{Diff, Item, Place};
pub use change::{Change, OldSet, Options, Pruning};
pub use manifest::Manifest;

/// A read that fails is a gap only if the answer depends on it, so the snapshot's own list of them does not count.
pub fn diff<'a>(change: &Change, cluster: &'a Cluster<'a>) -> Diff {
    let reach = Reach::new(cluster);
    let survey = Survey::take(change, &reach, cluster);
    let mut diff = Diff { unjudged: [&change.unjudged[..], &survey.unjudged].concat(), ..Diff::default() };
    if cluster.view.lacks_answers() {
        return diff;
    }
    let (inputs, watchful) = (cluster.view.inputs, Watchful::over(cluster.view.snapshot()));
    let removed_groups: HashSet<&str> =
        survey.removals.iter().map(|it| it.live.kind.group()).filter(|it| is_custom_group(it)).collect();
    // An ApplicationSet owns Applications, which own no storage and delete some.
    let sieve = |kind: &Kind, namespace: &str| {
        reach.has(kind, namespace)
            || (removed_groups.contains(kind.group()) && (is_manager(kind) || is_storage(kind, cluster)))
    };
    let applied = applied_first(change, &survey, cluster);
    let overlays = [Overlay::with(&watchful, &applied), Overlay::with(cluster.view.snapshot(), &applied)];
    let views =
        [View::new(&watchful, inputs), View::new(&overlays[0], inputs), View::new(&overlays[1], inputs)];
    let [now, after, lenient] =
        &views.each_ref().map(|view| Cluster::new(view, cluster.served_kinds, cluster.kinds).only(&sieve));

    let (mut deletes, mut if_invalid) = (Vec::new(), Vec::new());
    survey
        .edits
        .iter()
        .for_each(|edit| deletes.extend(edits::judge(edit, change, now, &mut diff, &mut if_invalid)));
    deletes.extend(scaling::by_unmoor(&survey.edits, now, after));
    let successors = Successors::among(&survey.created);
    for removal in survey.removals.iter().filter(|it| may_take_storage(&it.live, &reach, now)) {
        let origin = removals::origin(removal, &successors, change, cluster);
        deletes.extend(removals::judge(removal, origin, change, cluster, &mut diff));
    }
    // Without these two, it is unknown whether what leaves the manifests owns storage.
    for entry in change.entries.iter().filter(|entry| entry.new.is_none()) {
        drop((now.list(&kinds::CLAIM, &entry.namespace), now.list(&POLICY, "")));
    }
    let gone = losses::find(&deletes, after, lenient, &mut diff);
    if_invalid.retain(|delete| may_take_storage(&delete.object, &reach, now));
    forced::doubt(&if_invalid, after, lenient, &mut diff);
    stranded::find(change, &survey, &gone, [after, lenient], &mut diff);
    doubt_the_place(change, &survey, cluster, &mut diff);

    let mut gaps = watchful.gaps();
    gaps.extend([now.gaps(), after.gaps()].concat());
    diff.gaps = gaps.into_iter().collect();
    diff.sort();
    diff
}

fn may_take_storage(object: &Object, reach: &Reach, cluster: &Cluster) -> bool {
    let kind = &object.kind;
    if is_manager(kind) {
        return managers::have_storage(object, cluster);
    }
    *kind == *kinds::DEFINITION
        || is_storage(kind, cluster)
        || survey::is_guard(kind, object.name())
        || (is_custom_group(kind.group()) && !object.finalizers.is_empty())
        || reach.has(kind, object.namespace())
}

/// The objects as they are when the deletes are sent. Argo CD may prune first, so no new safeguard counts there.
fn applied_first(change: &Change, survey: &Survey, cluster: &Cluster) -> Vec<Arc<Object>> {
    let is_first = |edit: &&Edit| {
        !is_manager(&edit.live.kind)
            && (change.rules.of(&edit.live, cluster).tool != Some(Tool::Argo)
                || manifest::is_workload(&edit.live.kind)
                || !safeguards::lost(edit, cluster).is_empty())
    };
    let policies =
        survey.created.iter().filter(|entry| entry.kind == *POLICY).filter_map(|entry| entry.new.as_ref());
    let policies =
        policies.map(|new| Arc::new(cluster.kinds.object(&POLICY, new.json.clone(), &Default::default())));
    survey.edits.iter().filter(is_first).map(|edit| edit.after.clone()).chain(policies).collect()
}

/// An old set of which nothing is there most likely belongs to another namespace or cluster.
fn doubt_the_place(change: &Change, survey: &Survey, cluster: &Cluster, diff: &mut Diff) {
    let mut found = survey.edits.iter().map(|it| &it.live).chain(survey.removals.iter().map(|it| &it.live));
    let Some(entry) = survey.missing.iter().find(|entry| !entry.is_unchanged()) else { return };
    if found.any(|live| {
        is_storage(&live.kind, cluster) && live.namespace().is_empty() == entry.namespace.is_empty()
    }) {
        return;
    }
    let doubt = format!(
        "none of the old set's storage is in this cluster, such as {}",
        entry.reference().seen_from("")
    );
    let is_guessed = !entry.namespace.is_empty()
        && entry.old.as_ref().is_some_and(|old| old.json["metadata"]["namespace"].is_null());
    let is_mistyped = entry.namespace == change.options.namespace
        && cluster.is_absent(&kinds::NAMESPACE, "", &entry.namespace);
    if is_mistyped || (is_guessed && !change.options.is_namespace_given) {
        diff.unjudged.push(
            Item::named(entry.reference(), entry.place(), doubt)
                .advising("check the cluster, and name the namespace with -n"),
        );
    } else {
        diff.note = Some(doubt);
    }
}
