//! Rules for persistent job storage.

use jiff::Timestamp;
use serde_json::Value;

use super::history::{History, Life};
use super::{Rule, Verdict};
use crate::{items, text};

pub fn is_judged_here(object: &Value) -> bool {
    object["spec"]["holder"].is_object()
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

pub fn check(history: &History, verdict: &mut Verdict) {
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
