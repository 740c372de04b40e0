//! What is stored at one moment.

use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use serde_json::Value;
use unmoor_api::names::KEEP_ANNOTATION;
use unmoor_core::{Fields, Kind, Object};

use crate::manifests::{CONFIG, OWNER};
use crate::operator::REGISTRY;

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// One version of an object.
pub struct Stored {
    pub kind: String,
    /// Unique within a kind, whatever the namespace.
    pub name: String,
    pub uid: String,
    pub terminating: bool,
    pub json: Value,
    parsed: RefCell<Vec<Arc<Object>>>,
}

impl Stored {
    pub fn new(json: Value) -> Rc<Stored> {
        let meta = &json["metadata"];
        Rc::new(Stored {
            kind: text(&json["kind"]).to_owned(),
            name: text(&meta["name"]).to_owned(),
            uid: text(&meta["uid"]).to_owned(),
            terminating: meta["deletionTimestamp"].is_string(),
            parsed: RefCell::default(),
            json,
        })
    }

    /// As the operator gets it when it asks for `fields`.
    pub fn object(&self, fields: &Fields) -> Arc<Object> {
        let mut parsed = self.parsed.borrow_mut();
        parsed.iter().find(|object| object.fields == *fields).cloned().unwrap_or_else(|| {
            let kind = Kind::new(text(&self.json["apiVersion"]), &self.kind);
            parsed.push(Arc::new(REGISTRY.kinds().object(&kind, self.json.clone(), fields)));
            parsed[parsed.len() - 1].clone()
        })
    }

    pub fn meta(&self) -> &Value {
        &self.json["metadata"]
    }

    pub fn spec(&self) -> &Value {
        &self.json["spec"]
    }

    pub fn namespace(&self) -> &str {
        text(&self.meta()["namespace"])
    }

    pub fn version(&self) -> &str {
        text(&self.meta()["resourceVersion"])
    }

    pub fn finalizers(&self) -> impl Iterator<Item = &str> {
        items(&self.meta()["finalizers"]).map(text)
    }

    pub fn has_finalizer(&self, name: &str) -> bool {
        self.finalizers().any(|finalizer| finalizer == name)
    }

    pub fn parent_uid(&self) -> Option<&str> {
        self.meta()["ownerReferences"][0]["uid"].as_str()
    }

    pub fn is_annotated_keep(&self) -> bool {
        self.meta()["annotations"][KEEP_ANNOTATION] == "true"
    }

    pub fn group(&self) -> &str {
        match self.kind.as_str() {
            OWNER | CONFIG => text(&self.spec()["group"]),
            _ => text(&self.meta()["labels"]["group"]),
        }
    }
}

impl fmt::Display for Stored {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {} ({})", self.kind, self.name, self.uid)
    }
}

#[derive(Clone, Default)]
pub struct State(Vec<Rc<Stored>>);

impl State {
    pub fn iter(&self) -> impl Iterator<Item = &Rc<Stored>> {
        self.0.iter()
    }

    pub fn all<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Rc<Stored>> {
        self.iter().filter(move |object| object.kind == kind)
    }

    pub fn get(&self, kind: &str, name: &str) -> Option<&Rc<Stored>> {
        self.iter().find(|object| object.kind == kind && object.name == name)
    }

    pub fn by_uid(&self, uid: &str) -> Option<&Rc<Stored>> {
        self.iter().find(|object| object.uid == uid)
    }

    pub(super) fn set(&mut self, uid: &str, version: Option<&Rc<Stored>>) {
        self.0.retain(|object| object.uid != uid);
        self.0.extend(version.cloned());
    }
}
