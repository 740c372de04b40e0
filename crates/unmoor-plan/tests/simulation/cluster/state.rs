//! What is stored at one moment.

use std::fmt;
use std::hash::{BuildHasher, Hash};
use std::sync::{Arc, Mutex};

use foldhash::quality::FixedState;
use serde_json::Value;
use unmoor_api::names::KEEP_ANNOTATION;
use unmoor_core::{Fields, Kind, Object, Part};

use crate::names::*;
use crate::programs::REGISTRY;

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The same in every run.
pub fn digest(value: &impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// One version of an object.
pub struct Stored {
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub terminating: bool,
    pub json: Value,
    namespace: String,
    parent: Option<String>,
    parsed: Mutex<Vec<Arc<Object>>>,
}

impl Stored {
    pub fn new(json: Value) -> Arc<Stored> {
        let meta = &json["metadata"];
        Arc::new(Stored {
            kind: text(&json["kind"]).to_owned(),
            name: text(&meta["name"]).to_owned(),
            uid: text(&meta["uid"]).to_owned(),
            terminating: meta["deletionTimestamp"].is_string(),
            namespace: text(&meta["namespace"]).to_owned(),
            parent: meta["ownerReferences"][0]["uid"].as_str().map(String::from),
            parsed: Mutex::default(),
            json,
        })
    }

    /// As a planner gets it when it asks `kind` for `fields`.
    pub fn seen_as(&self, kind: &Kind, fields: &Fields) -> Arc<Object> {
        let mut parsed = self.parsed.lock().unwrap();
        parsed.iter().find(|object| object.kind == *kind && object.fields == *fields).cloned().unwrap_or_else(
            || {
                parsed.push(Arc::new(REGISTRY.kinds().object(kind, self.json.clone(), fields)));
                parsed[parsed.len() - 1].clone()
            },
        )
    }

    pub fn object(&self) -> Arc<Object> {
        self.seen_as(&Kind::new(text(&self.json["apiVersion"]), &self.kind), &Fields::default())
    }

    pub fn is_of(&self, kind: &Kind) -> bool {
        self.kind == kind.name()
            && match kind.part() {
                None => true,
                Some(Part::AtHome) => self.namespace == SYSTEM,
                Some(Part::Labelled(key)) => self.label(key).is_some(),
            }
    }

    pub fn meta(&self) -> &Value {
        &self.json["metadata"]
    }

    pub fn spec(&self) -> &Value {
        &self.json["spec"]
    }

    pub fn status(&self) -> &Value {
        &self.json["status"]
    }

    pub fn phase(&self) -> &str {
        text(&self.status()["phase"])
    }

    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    pub fn id(&self) -> String {
        format!("{}/{}", self.namespace, self.name)
    }

    pub fn version(&self) -> &str {
        text(&self.meta()["resourceVersion"])
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.meta()["annotations"][key].as_str()
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.meta()["labels"][key].as_str()
    }

    pub fn finalizers(&self) -> impl Iterator<Item = &str> {
        items(&self.meta()["finalizers"]).map(text)
    }

    pub fn has_finalizer(&self, name: &str) -> bool {
        self.finalizers().any(|finalizer| finalizer == name)
    }

    pub fn parent_uid(&self) -> Option<&str> {
        self.parent.as_deref()
    }

    pub fn is_annotated_keep(&self) -> bool {
        self.annotation(KEEP_ANNOTATION) == Some("true")
    }

    pub fn group(&self) -> &str {
        match self.kind.as_str() {
            OWNER | CONFIG => text(&self.spec()["group"]),
            _ => self.label("group").unwrap_or_default(),
        }
    }

    /// Of a volume.
    pub fn is_retained(&self) -> bool {
        self.spec()["persistentVolumeReclaimPolicy"] == "Retain"
    }

    /// Of a volume. It is empty if there is none.
    pub fn claim_uid(&self) -> &str {
        text(&self.spec()["claimRef"]["uid"])
    }
}

impl fmt::Display for Stored {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {} ({})", self.kind, self.name, self.uid)
    }
}

/// Sorted by kind, namespace and name.
#[derive(Clone, Default)]
pub struct State(Vec<Arc<Stored>>);

impl State {
    pub fn iter(&self) -> impl Iterator<Item = &Arc<Stored>> {
        self.0.iter()
    }

    pub fn all<'a>(&'a self, kind: &str) -> impl Iterator<Item = &'a Arc<Stored>> + use<'a> {
        let rest = &self.0[self.0.partition_point(|object| *object.kind < *kind)..];
        rest[..rest.iter().take_while(|object| object.kind == kind).count()].iter()
    }

    /// In whichever namespace.
    pub fn get(&self, kind: &str, name: &str) -> Option<&Arc<Stored>> {
        self.all(kind).find(|object| object.name == name)
    }

    pub fn find(&self, kind: &str, namespace: &str, name: &str) -> Option<&Arc<Stored>> {
        self.all(kind).find(|object| object.name == name && object.namespace == namespace)
    }

    pub fn by_uid(&self, uid: &str) -> Option<&Arc<Stored>> {
        self.iter().find(|object| object.uid == uid)
    }

    /// The volume that a claim names.
    pub fn named_by(&self, claim: &Stored) -> Option<&Arc<Stored>> {
        self.get(VOLUME, claim.spec()["volumeName"].as_str()?)
    }

    pub fn volume_of(&self, claim_uid: &str) -> Option<&Arc<Stored>> {
        self.all(VOLUME).find(|volume| volume.claim_uid() == claim_uid)
    }

    pub fn class_of(&self, object: &Stored) -> Option<&Arc<Stored>> {
        self.get(CLASS, text(&object.spec()["storageClassName"]))
    }

    /// Puts `version` in the place of any version of `object`.
    pub(super) fn set(&mut self, object: &Stored, version: Option<&Arc<Stored>>) {
        let address = (&object.kind, &object.namespace, &object.name);
        match (self.0.binary_search_by(|it| (&it.kind, &it.namespace, &it.name).cmp(&address)), version) {
            (Ok(place), Some(version)) => self.0[place] = version.clone(),
            (Ok(place), None) => drop(self.0.remove(place)),
            (Err(place), Some(version)) => self.0.insert(place, version.clone()),
            (Err(_), None) => {}
        }
    }
}
