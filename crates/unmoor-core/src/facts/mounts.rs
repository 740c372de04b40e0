//! Which claims a pod, a workload or a snapshot needs.

use std::ops::Range;

use serde_json::Value;
use unmoor_api::names::{MOVER_LABEL, TEMPLATE_LABEL};

use crate::claim_names::template_names;
use crate::json::{items, text};

/// The claims that a pod, a workload or a snapshot needs.
#[derive(Debug, Default)]
pub struct Mounts {
    pub claims: Vec<String>,
    /// A StatefulSet's `<template>-<name>`, which stands for that with any ordinal.
    pub stems: Vec<String>,
    /// The ordinals of its pods, if it has stems.
    pub ordinals: Option<Range<i64>>,
    pub finished: bool,
    pub mover: Option<Box<MoverFacts>>,
}

/// What is known of a DataMover's pod or DaemonSet, besides its claims.
#[derive(Debug)]
pub enum MoverFacts {
    Worker {
        node: String,
        /// Why it is not running, in Kubernetes' words.
        idle: Option<String>,
    },
    DaemonSet {
        template: String,
        /// `None` until its controller has seen this generation.
        wanted: Option<i64>,
    },
}

pub fn pod(json: &Value) -> Option<Box<Mounts>> {
    let ephemeral = items(&json["spec"]["volumes"])
        .filter(|volume| volume["ephemeral"].is_object())
        .map(|volume| format!("{}-{}", text(&json["metadata"]["name"]), text(&volume["name"])));
    mounts(Mounts {
        claims: named_claims(&json["spec"], &[]).chain(ephemeral).collect(),
        finished: matches!(text(&json["status"]["phase"]), "Succeeded" | "Failed"),
        mover: worker(json),
        ..Mounts::default()
    })
}

pub fn workload(json: &Value) -> Option<Box<Mounts>> {
    let (spec, templates) = (&json["spec"], template_names(json));
    let first = spec["ordinals"]["start"].as_i64().unwrap_or(0);
    mounts(Mounts {
        claims: named_claims(&spec["template"]["spec"], &templates).collect(),
        stems: templates
            .iter()
            .map(|template| format!("{template}-{}", text(&json["metadata"]["name"])))
            .collect(),
        ordinals: (!templates.is_empty()).then(|| first..first + spec["replicas"].as_i64().unwrap_or(1)),
        finished: false,
        mover: daemon_set(json),
    })
}

/// A Deployment's past revisions start no pods; the Deployment itself speaks for the present one.
pub fn replica_set(json: &Value) -> Option<Box<Mounts>> {
    let has_deployment =
        items(&json["metadata"]["ownerReferences"]).any(|owner| owner["kind"] == "Deployment");
    if has_deployment && json["spec"]["replicas"] == 0 { None } else { workload(json) }
}

pub fn job(json: &Value) -> Option<Box<Mounts>> {
    let ended = items(&json["status"]["conditions"]).any(|condition| {
        matches!(text(&condition["type"]), "Complete" | "Failed") && condition["status"] == "True"
    });
    if ended { None } else { workload(json) }
}

pub fn snapshot(json: &Value) -> Option<Box<Mounts>> {
    let source = json["spec"]["source"]["persistentVolumeClaimName"].as_str();
    let being_taken = source.filter(|_| json["status"]["readyToUse"] != true);
    mounts(Mounts { claims: being_taken.into_iter().map(String::from).collect(), ..Mounts::default() })
}

/// A claim template takes the place of the volume that has its name.
fn named_claims(pod_spec: &Value, templates: &[&str]) -> impl Iterator<Item = String> {
    items(&pod_spec["volumes"])
        .filter(|volume| !templates.contains(&text(&volume["name"])))
        .filter_map(|v| v["persistentVolumeClaim"]["claimName"].as_str().map(String::from))
}

fn mounts(mounts: Mounts) -> Option<Box<Mounts>> {
    if mounts.claims.is_empty() && mounts.stems.is_empty() && mounts.mover.is_none() {
        None
    } else {
        Some(Box::new(mounts))
    }
}

fn worker(pod: &Value) -> Option<Box<MoverFacts>> {
    pod["metadata"]["labels"].get(MOVER_LABEL)?;
    let state = &pod["status"]["containerStatuses"][0]["state"];
    let unmet = items(&pod["status"]["conditions"]).find(|condition| condition["status"] == "False");
    let cause = [&state["waiting"], &state["terminated"], unmet.unwrap_or(&Value::Null)]
        .into_iter()
        .find(|c| c.is_object());
    let said = |cause: &Value| {
        [text(&cause["reason"]), text(&cause["message"])].join(": ").trim_matches([':', ' ']).to_owned()
    };
    let is_ready = items(&pod["status"]["conditions"])
        .any(|found| found["type"] == "Ready" && found["status"] == "True");
    let idle =
        (!is_ready).then(|| cause.map(said).filter(|said| !said.is_empty()).unwrap_or("Pending".to_owned()));
    Some(Box::new(MoverFacts::Worker { node: text(&pod["spec"]["nodeName"]).to_owned(), idle }))
}

fn daemon_set(json: &Value) -> Option<Box<MoverFacts>> {
    json["metadata"]["labels"].get(MOVER_LABEL)?;
    let is_seen = json["status"]["observedGeneration"] == json["metadata"]["generation"];
    Some(Box::new(MoverFacts::DaemonSet {
        template: text(&json["spec"]["template"]["metadata"]["labels"][TEMPLATE_LABEL]).to_owned(),
        wanted: json["status"]["desiredNumberScheduled"].as_i64().filter(|_| is_seen),
    }))
}
