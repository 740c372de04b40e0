//! Says why the hook failed where that outlasts it: Argo CD deletes a failed Job, and its log, to try again.

use jiff::Timestamp;
use serde_json::{Value, json};
use unmoor_api::MicroTime;
use unmoor_core::text;
use unmoor_runtime::Api;

use super::evidence::{Evidence, NAME};
use crate::terminal;

/// The API server takes 1,024 bytes.
const NOTE_BYTES: usize = 1000;

/// One Event on the Job, and one on the Application, where Argo CD shows it.
pub async fn publish(api: &Api, evidence: &Evidence, error: &anyhow::Error) {
    let words = format!("{error:#}").split_whitespace().collect::<Vec<_>>().join(" ");
    let mut note = terminal::inert(&words);
    if note.len() > NOTE_BYTES {
        note.replace_range(note.floor_char_boundary(NOTE_BYTES).., "…");
    }
    let job = json!({"namespace": api.home().name(), "name": NAME, "uid": evidence.job["uid"]});
    let applications = evidence.application.iter().flatten().flat_map(|application| &application.found);
    let subjects = applications.map(|found| ("argoproj.io/v1alpha1", "Application", found));
    for (api_version, kind, metadata) in subjects.chain([("batch/v1", "Job", &job)]) {
        let namespace = text(&metadata["namespace"]);
        let event: Value = json!({
            "apiVersion": "events.k8s.io/v1",
            "kind": "Event",
            "metadata": {"generateName": "unmoor-", "namespace": namespace},
            "regarding": {
                "apiVersion": api_version, "kind": kind, "namespace": namespace, "name": metadata["name"], "uid": metadata["uid"],
            },
            "type": "Warning",
            "reason": "UninstallRefused",
            "note": note,
            "action": "Uninstall",
            "eventTime": MicroTime(Timestamp::now()),
            "reportingController": "unmoor.dev/uninstall",
            "reportingInstance": NAME,
        });
        if let Err(error) = api.publish_event(event).await {
            terminal::warning(&format!("cannot write an Event on the {kind}: {error}"));
        }
    }
}
