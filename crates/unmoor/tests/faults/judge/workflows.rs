//! Rules for job storage.

use jiff::Timestamp;
use serde_json::Value;

use super::history::{History, Life};
use super::{Rule, Verdict};
use crate::{items, text};

pub fn is_judged_here(object: &Value) -> bool {
    object["spec"]["holder"].is_object() || object["spec"]["folder"]["of"].is_object()
}

fn says(workflow: &Life, command: &str, storage: &Life) -> bool {
    let name = format!("name={}", storage.first().name);
    items(&workflow.first().response["spec"]["dwDirectives"])
        .iter()
        .any(|line| text(line).contains(command) && text(line).ends_with(&name))
}

/// Whether it had reported a state as ready before a moment.
fn completed(workflow: &Life, state: &str, before: Timestamp) -> bool {
    let mut statuses =
        workflow.writes.iter().filter(|write| write.received < before).map(|write| &write.response["status"]);
    statuses.any(|status| status["state"] == state && status["ready"] == true)
}

fn is_tearing_down(workflow: &Life, at: Timestamp) -> bool {
    workflow.at(at)["spec"]["desiredState"] == "Teardown"
}

/// A job's own volumes, on whichever nodes.
fn check_volumes(history: &History, job: &Life, verdict: &mut Verdict) {
    let is_its = |volume: &&Life| volume.first().response["spec"]["holder"]["uid"] == job.uid;
    let is_ending = |at: Timestamp| is_tearing_down(job, at) || job.was_deleted_by(at);
    for (_, write) in job.operator_writes().filter(|(_, write)| write.response["status"]["ready"] == true) {
        let (status, at) = (&write.response["status"], write.received);
        let on = |node: &Value| {
            history
                .of("localvolumes")
                .filter(is_its)
                .find(|it| it.at(at)["spec"]["nodeName"] == *node && it.lasted(at, at))
        };
        for node in items(&write.response["spec"]["nodeNames"])
            .iter()
            .filter(|it| !items(&status["lostNodes"]).contains(it))
        {
            let volume =
                on(node).map(|volume| volume.at(at)).filter(|it| it["spec"]["holder"]["uid"] == job.uid);
            let is_mounted = volume.is_some_and(|it| !items(&it["status"]["agent"]["mounts"]).is_empty());
            if status["state"] == "PreRun"
                && !is_mounted
                && !is_ending(at)
                && job.at(at)["status"]["ready"] != true
            {
                verdict.breach(Rule::InOrder, format!("{job} was ready to run with no mount on {node}"));
            }
            if status["state"] == "Teardown"
                && volume.is_some()
                && on(node).is_some_and(|it| !is_ending(it.first().completed))
            {
                verdict
                    .breach(Rule::NothingLeft, format!("{job} was torn down with a volume left on {node}"));
            }
        }
    }
    for volume in history.of("localvolumes").filter(is_its) {
        for (version, write) in volume.operator_writes().filter(|(_, write)| write.verb == "delete") {
            let is_still_its = version["spec"]["holder"]["uid"] == job.uid;
            if !items(&version["spec"]["mounts"]).is_empty() || (is_still_its && !is_ending(write.received)) {
                verdict.breach(Rule::NeverInUse, format!("{volume} was deleted although {job} used it"));
            }
        }
    }
}

/// A worker erases a folder once it has been given the movement for that.
fn check_folders(history: &History, verdict: &mut Verdict) {
    for removal in
        history.of("datamovements").filter(|it| it.first().response["spec"]["folder"]["action"] == "Remove")
    {
        let (spec, mut writes) = (&removal.first().response["spec"], removal.writes.iter());
        let Some(at) = writes.find(|it| it.response["status"]["worker"].is_object()).map(|it| it.received)
        else {
            continue;
        };
        if !history
            .of("persistentstorages")
            .any(|it| spec["folder"]["of"]["uid"] == it.uid && it.was_deleted_by(at))
        {
            verdict.breach(
                Rule::NeverTheWrongOne,
                format!("{removal} began although its storage was not deleted"),
            );
        }
        let has_it = |it: &&Life| {
            it.at(at)["spec"]["sharedFolder"].is_object()
                && !items(&it.at(at)["status"]["agent"]["mounts"]).is_empty()
        };
        if let Some(volume) = history.of("localvolumes").filter(|it| it.lasted(at, at)).find(has_it) {
            verdict.breach(
                Rule::NeverInUse,
                format!("{removal} began although {volume} had the folder mounted"),
            );
        }
    }
}

pub fn check(history: &History, verdict: &mut Verdict) {
    history.of("workflows").for_each(|job| check_volumes(history, job, verdict));
    check_folders(history, verdict);
    for storage in history.of("persistentstorages") {
        let with = |command: &'static str| {
            history.of("workflows").filter(move |workflow| says(workflow, command, storage))
        };
        let volumes = || {
            history
                .of("localvolumes")
                .filter(|volume| volume.first().response["spec"]["holder"]["uid"] == storage.uid)
        };
        let deletes = [storage]
            .into_iter()
            .chain(volumes())
            .flat_map(Life::operator_writes)
            .filter(|(_, write)| write.verb == "delete");
        for (_, write) in deletes {
            let at = write.received;
            let is_asked = with("destroy_persistent")
                .any(|job| completed(job, "PreRun", at) && is_tearing_down(job, at));
            // A copy that a paused operator creates too late is not the one whose Setup completed.
            let is_complete = with("create_persistent").any(|job| {
                completed(job, "Setup", Timestamp::MAX) && !completed(job, "Setup", storage.first().completed)
            });
            let is_late = volumes().any(|volume| {
                volume.uid == write.response["metadata"]["uid"]
                    && storage.was_gone_by(volume.first().completed)
            });
            if is_complete && !is_asked && !is_late {
                verdict.breach(
                    Rule::NeverTheWrongOne,
                    format!("{storage} was complete, and no destroy had run"),
                );
            }
            let is_using = |job: &&Life| {
                completed(job, "Setup", at) && !is_tearing_down(job, at) && !job.was_deleted_by(at)
            };
            if let Some(consumer) = with("persistentdw").find(is_using).filter(|_| is_complete) {
                verdict
                    .breach(Rule::NeverInUse, format!("{storage} was destroyed although {consumer} used it"));
            }
        }
        for job in with("destroy_persistent").filter(|job| completed(job, "PreRun", Timestamp::MAX)) {
            for left in [storage]
                .into_iter()
                .chain(volumes())
                .filter(|left| !completed(job, "PreRun", left.first().completed))
            {
                if completed(
                    job,
                    "Teardown",
                    left.removal().map_or(Timestamp::MAX, |removal| removal.received),
                ) {
                    verdict.breach(Rule::NothingLeft, format!("{job} was ready before {left} had gone"));
                }
            }
        }
    }
}
