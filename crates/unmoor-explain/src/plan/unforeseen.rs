//! Why a delete may destroy more than can be counted. An unknown is never added up as zero.

use std::collections::BTreeMap;

use unmoor_core::Object;

use super::cascade::Cascade;
use super::drivers;
use crate::cluster::Cluster;
use crate::finalizers::{is_foreign, may_take_storage};
use crate::managed;
use crate::reference::mention;
use crate::snapshots::{is_content, is_erased, is_group_content, is_snapshot};

/// Those whose cleanup only their own controller knows.
pub fn finalizers<'a>(object: &'a Object, cluster: &Cluster) -> impl Iterator<Item = &'a str> {
    let all = object.finalizers.iter().map(|name| &**name);
    all.filter(|name| {
        is_foreign(name, &object.kind)
            && may_take_storage(name, &object.kind)
            && !managed::follows(object, name)
            && !cluster.operators.describes(object, name)
    })
}

pub fn find(cascade: &Cascade) -> Vec<String> {
    let line = |(words, objects): (String, Vec<&Object>)| {
        let more = (objects.len() > 1).then(|| format!(" and {} more", objects.len() - 1));
        format!("{words} {}{}", mention(objects[0]), more.unwrap_or_default())
    };
    doubts(cascade)
        .into_iter()
        .map(line)
        .chain(cascade.unlisted.iter().map(|(_, doubt)| doubt.clone()))
        .collect()
}

/// The start of each sentence, with the objects that can end it.
pub fn doubts<'a>(cascade: &'a Cascade) -> BTreeMap<String, Vec<&'a Object>> {
    let cluster = cascade.cluster;
    let mut alike: BTreeMap<String, Vec<&Object>> = BTreeMap::new();
    for object in cascade.doomed.iter().map(|doomed| &*doomed.object) {
        let mut note = |words: String| alike.entry(words).or_default().push(object);
        finalizers(object, cluster)
            .for_each(|name| note(format!("the cleanup behind {name} cannot be foreseen, on")));
        // A group's size is that of its members, which only its group snapshot leads to.
        let lacks_members = || {
            is_group_content(&object.kind)
                && !cluster.snapshot_of(object).flatten().is_some_and(|group| cascade.takes(&group))
        };
        if is_content(&object.kind)
            && is_erased(object)
            && (cluster.content_size(object).is_none() || lacks_members())
        {
            note("no size is known for the snapshot in".to_owned());
        }
        if is_snapshot(&object.kind) && was_taken(object) && matches!(cluster.content_of(object), Some(None))
        {
            note("no content was found for".to_owned());
        }
    }
    for leaving in &cascade.leaving {
        for (claim, _) in leaving.claims_deleted().filter(|(claim, _)| !cascade.takes(claim)) {
            let words = format!("{} may itself delete what a policy keeps:", leaving.operated.operator());
            alike.entry(words).or_default().push(claim);
        }
        if leaving.operated.reaches_elsewhere() {
            let words = "storage in another Kubernetes cluster may be deleted with".to_owned();
            alike.entry(words).or_default().push(&leaving.operated.owner);
        }
        if let Some(doubt) = leaving.operated.version_doubt() {
            alike.entry(format!("{doubt}, the version of")).or_default().push(&leaving.operated.owner);
        }
    }
    for (record, _) in drivers::records(cascade) {
        alike.entry("a storage system may erase a volume with".to_owned()).or_default().push(record);
    }
    alike
}

fn was_taken(snapshot: &Object) -> bool {
    let status = &snapshot.value()["status"];
    status["readyToUse"] == true || !status["restoreSize"].is_null()
}
