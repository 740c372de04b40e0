//! A delete that takes part of the storage system itself: a driver, or its own record of a volume.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use unmoor_api::names::GROUP;
use unmoor_api::readable_size;
use unmoor_core::{Object, kinds};

use super::cascade::Cascade;
use super::storage;
use crate::clue::Clue;
use crate::details::handle;
use crate::reference::mention;

const NAMED: usize = 5;

fn is_custom(object: &Object) -> bool {
    let group = object.kind.group();
    group.contains('.') && !group.ends_with(".k8s.io") && group != GROUP
}

fn size(volume: &Object) -> u64 {
    volume.volume().map_or(0, |facts| facts.bytes)
}

/// Custom resources that go and are named like a volume or its handle, each with that volume, if it was to keep its data.
pub fn records<'c>(cascade: &'c Cascade) -> Vec<(&'c Object, Arc<Object>)> {
    let custom = Vec::from_iter(
        cascade.doomed.iter().map(|doomed| &*doomed.object).filter(|object| is_custom(object)),
    );
    if custom.is_empty() {
        return Vec::new();
    }
    let mut by_name = HashMap::default();
    for volume in cascade.cluster.visible(&kinds::VOLUME, "").iter() {
        if let Some(handle) =
            handle(volume).filter(|_| !cascade.takes(volume) || storage::erased_with(volume, cascade) == 0)
        {
            // A name that a person chose may well be an application's too.
            let generated = volume.name().starts_with("pvc-").then(|| volume.name().to_owned());
            by_name.extend(generated.into_iter().chain([handle]).map(|name| (name, volume.clone())));
        }
    }
    custom
        .into_iter()
        .filter_map(|object| {
            Some((object, by_name.get(object.name()).or(by_name.get(&*object.uid))?.clone()))
        })
        .collect()
}

pub fn warnings(cascade: &Cascade) -> Vec<String> {
    let records = records(cascade);
    let named = records.iter().take(NAMED).map(|(record, volume)| {
        let claim = volume.volume().filter(|facts| facts.phase == "Bound").map(|facts| format!(", bound to claim {}", facts.claim_id()));
        format!(
            "{} is named like the disk of {} ({}{}). If it is the storage system's record of that, the data is lost with it",
            mention(record), mention(volume), readable_size(size(volume)), claim.unwrap_or_default()
        )
    });
    let total = readable_size(records.iter().map(|(_, volume)| size(volume)).fold(0, u64::saturating_add));
    let more =
        (records.len() > NAMED).then(|| format!("in all, {} such records go ({total})", records.len()));
    named.chain(more).chain(drivers(cascade)).collect()
}

fn drivers(cascade: &Cascade) -> Vec<String> {
    let runs_programs = |object: &Object| {
        [&kinds::DEPLOYMENT, &kinds::STATEFUL_SET, &kinds::DAEMON_SET]
            .iter()
            .any(|kind| ***kind == object.kind)
    };
    let going = cascade
        .doomed
        .iter()
        .map(|doomed| &doomed.object)
        .filter(|object| runs_programs(object) || object.kind == *kinds::DRIVER);
    let going = Vec::from_iter(going.map(|object| (object, object.value())));
    if going.is_empty() {
        return Vec::new();
    }
    let (volumes, mut served) =
        (cascade.cluster.visible(&kinds::VOLUME, ""), BTreeMap::<&str, (usize, u64)>::new());
    for facts in volumes.iter().filter_map(|volume| volume.volume()).filter(|facts| facts.phase == "Bound") {
        let Some(driver) = facts.provisioners.iter().find(|name| !name.starts_with("kubernetes.io/")) else {
            continue;
        };
        let (count, bytes) = served.entry(driver).or_default();
        (*count, *bytes) = (*count + 1, bytes.saturating_add(facts.bytes));
    }
    let warning = |(driver, (count, bytes)): (&str, (usize, u64))| {
        let clue = Clue { manager: "", name: driver };
        let scored = going.iter().map(|(object, json)| match object.kind == *kinds::DRIVER {
            true => (usize::from(object.name() == driver), object),
            false => (clue.score(object.name(), &json["spec"]["template"]["spec"]["containers"]), object),
        });
        let (_, part) = scored.filter(|(score, _)| *score > 0).max_by_key(|(score, _)| *score)?;
        Some(format!(
            "{} seems to be part of the driver {driver}, which has {count} bound {} ({}). Without it they cannot be mounted, detached or erased",
            mention(part),
            if count == 1 { "volume" } else { "volumes" },
            readable_size(bytes)
        ))
    };
    served.into_iter().filter_map(warning).collect()
}
