//! Rules for local volumes, in the cluster and on the disk.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde_json::Value;

use super::history::{History, Life};
use super::{CLAIMS, Rule, Sighting, VOLUMES, Verdict};
use crate::{items, text};

const LOCAL_VOLUMES: &str = "localvolumes";

pub fn is_published_by_unmoor(volume: &Value) -> bool {
    volume["metadata"]["labels"]["unmoor.dev/data"].is_string()
}

pub fn check(history: &History, sightings: &[Sighting], verdict: &mut Verdict) {
    for volume in history.of(LOCAL_VOLUMES) {
        let is_its = |other: &&Life| {
            other.first().response["metadata"]["labels"]["unmoor.dev/owner-uid"] == volume.uid
        };
        let published: Vec<&Life> = history.of(VOLUMES).filter(is_its).collect();
        published.iter().for_each(|published| check_unpublishing(history, volume, published, verdict));
        check_reclaiming(history, volume, &published, verdict);
        check_statuses(volume, verdict);
        check_disk(history, volume, published.first().copied(), sightings, verdict);
        for left in [&volume].into_iter().chain(&published).filter(|life| life.removal().is_none()) {
            if volume.deleted().is_some() {
                verdict.breach(Rule::AlwaysFinishes, format!("{left} is still there"));
            }
        }
    }
}

fn is_spent(published: &Value) -> bool {
    published["status"]["phase"] == "Released"
        && published["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
}

fn deletes<'a>(life: &Life<'a>) -> impl Iterator<Item = (&'a Value, Timestamp)> {
    life.operator_writes()
        .filter(|(_, write)| write.verb == "delete")
        .map(|(version, write)| (version, write.received))
}

fn check_unpublishing(history: &History, volume: &Life, published: &Life, verdict: &mut Verdict) {
    for (version, at) in deletes(published) {
        if !volume.was_deleted_by(at) && !is_spent(version) {
            verdict
                .breach(Rule::NeverTheWrongOne, format!("{published} was deleted although {volume} was not"));
        }
        let has_it = |claim: &&Life| version["spec"]["claimRef"]["uid"] == claim.uid && claim.lasted(at, at);
        if let Some(claim) = history.of(CLAIMS).find(has_it) {
            verdict.breach(Rule::NeverInUse, format!("{published} was deleted although {claim} had it"));
        }
    }
}

fn check_reclaiming(history: &History, volume: &Life, published: &[&Life], verdict: &mut Verdict) {
    for (version, at) in deletes(volume).filter(|(version, _)| !super::workflows::is_judged_here(version)) {
        let claim = history.of(CLAIMS).find(|claim| version["spec"]["claimRef"]["uid"] == claim.uid);
        if !claim.is_some_and(|claim| claim.was_gone_by(at)) {
            verdict.breach(Rule::NeverInUse, format!("{volume} was deleted before its claim had gone"));
        }
        if published.iter().any(|published| published.first().completed < at && !is_spent(published.at(at))) {
            verdict
                .breach(Rule::NeverTheWrongOne, format!("{volume} was deleted against its reclaim policy"));
        }
    }
}

fn check_statuses(volume: &Life, verdict: &mut Verdict) {
    for status in volume.writes.iter().map(|write| &write.response["status"]) {
        let blockers = items(&status["blockers"]);
        let lacks = |blocker: &Value| {
            ["reason", "kind", "message", "since"].iter().any(|field| text(&blocker[field]).is_empty())
        };
        if blockers.iter().any(lacks) || (status["phase"] == "Failed" && blockers.is_empty()) {
            verdict.breach(Rule::NeverSilent, format!("{volume} did not explain itself: {status}"));
        }
    }
}

fn check_disk(
    history: &History,
    volume: &Life,
    published: Option<&Life>,
    sightings: &[Sighting],
    verdict: &mut Verdict,
) {
    let is_retained = volume.at(Timestamp::MAX)["spec"]["reclaimPolicy"] == "Retain" && published.is_some();
    let (mut had_data, mut breaches) = (false, BTreeSet::new());
    for sighting in sightings {
        let traces = sighting.traces.iter().filter(|trace| trace.contains(volume.uid));
        let found: BTreeSet<&str> = traces.filter_map(|trace| trace.split(' ').next()).collect();
        let data = had_data.then_some("data");
        had_data |= found.contains("data");
        let in_service = published.is_some_and(|published| {
            published.first().completed < sighting.began
                && !(published.was_gone_by(sighting.ended) && volume.was_deleted_by(sighting.ended))
        });
        // A PersistentVolume that a paused operator creates too late never had a device.
        let came_in_time =
            published.is_some_and(|published| !volume.was_deleted_by(published.first().completed));
        let needed: Vec<&str> = match () {
            () if in_service && came_in_time => {
                ["record", "file", "loop", "link"].into_iter().chain(data).collect()
            }
            () if is_retained && came_in_time => data.into_iter().collect(),
            () => Vec::new(),
        };
        breaches.extend(
            needed
                .iter()
                .filter(|sort| !found.contains(*sort))
                .map(|sort| (true, format!("lost its {sort}"))),
        );
        if volume
            .removal()
            .is_some_and(|removal| removal.completed < sighting.began && !volume.has_doubtful_writes())
        {
            let left =
                found.iter().filter(|sort| !(is_retained && ["record", "file", "data"].contains(sort)));
            breaches.extend(left.map(|sort| (false, format!("left its {sort}"))));
        }
    }
    for (is_loss, what) in breaches {
        verdict
            .breach(if is_loss { Rule::NeverInUse } else { Rule::NothingLeft }, format!("{volume} {what}"));
    }
    let lists_it =
        |node: &Life, at| items(&node.at(at)["status"]["kept"]).iter().any(|kept| kept["uuid"] == volume.uid);
    if let Some(removal) = volume.removal().filter(|_| is_retained)
        && !history
            .of("storagenodes")
            .any(|node| node.has_doubtful_writes() || lists_it(node, removal.received))
    {
        verdict.breach(Rule::NothingLeft, format!("{volume} went before its data was listed as kept"));
    }
}
