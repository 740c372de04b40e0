//! The API server's storage: identities, versions, finalizers, and the log of every change.

use std::collections::BTreeMap;
use std::fmt::Arguments;
use std::rc::Rc;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{State, Stored, items, text};
use crate::coverage::Coverage;
use crate::manifests::{DEFINITION, DEFINITION_NAME, OWNER};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Actor {
    #[default]
    Person,
    Kubernetes,
    DefinitionCleanup,
    Operator,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Propagation {
    Background,
    Foreground,
    Orphan,
}

pub struct Change {
    pub old: Option<Rc<Stored>>,
    /// The new version, or if `removed`, the final one.
    pub object: Rc<Stored>,
    pub removed: bool,
    pub actor: Actor,
    pub at: Timestamp,
}

#[derive(Default)]
pub struct Server {
    pub state: State,
    /// A revision is a length of this log.
    pub log: Vec<Change>,
    pub now: Timestamp,
    pub actor: Actor,
    /// A kind that the operator may not read.
    pub forbidden: Option<&'static str>,
    /// A watch cannot continue across this revision.
    pub rolled_back_at: usize,
    pub coverage: Coverage,
    pub tracing: bool,
    last_changed: BTreeMap<String, usize>,
}

impl Server {
    pub fn trace(&self, line: Arguments) {
        if self.tracing {
            eprintln!("{line}");
        }
    }

    pub fn pass(&mut self, span: SignedDuration) {
        self.now += span;
    }

    pub fn revision(&self) -> usize {
        self.log.len()
    }

    pub fn last_changed(&self, kind: &str) -> usize {
        self.last_changed.get(kind).copied().unwrap_or_default()
    }

    /// The present state and each earlier one, back to `revision`, for as long as `visit` asks for more.
    pub fn walk_back(&self, revision: usize, mut visit: impl FnMut(&State) -> bool) -> State {
        let mut state = self.state.clone();
        let mut changes = self.log[revision..].iter().rev();
        while visit(&state)
            && let Some(change) = changes.next()
        {
            state.set(&change.object.uid, change.old.as_ref());
        }
        state
    }

    pub fn state_at(&self, revision: usize) -> State {
        self.walk_back(revision, |_| true)
    }

    /// `None` if the name is taken, or the kind takes no new objects.
    pub fn create(&mut self, json: Value) -> Option<Rc<Stored>> {
        self.create_as_version(json, (self.revision() + 1).to_string())
    }

    pub fn create_as_version(&mut self, mut json: Value, version: String) -> Option<Rc<Stored>> {
        let kind = text(&json["kind"]);
        let closed =
            kind == OWNER && self.state.get(DEFINITION, DEFINITION_NAME).is_none_or(|d| d.terminating);
        if closed || self.state.get(kind, text(&json["metadata"]["name"])).is_some() {
            return None;
        }
        json.as_object_mut()?.remove("status");
        let meta = &mut json["metadata"];
        meta["uid"] = format!("u{}", self.revision() + 1).into();
        meta["resourceVersion"] = version.into();
        meta["generation"] = 1.into();
        meta["creationTimestamp"] = format!("{:.0}", self.now).into();
        Some(self.commit(None, json, false))
    }

    /// Answers as the API server does: with the old version if nothing changed, or the object went.
    pub fn update(&mut self, old: &Rc<Stored>, mut json: Value) -> Rc<Stored> {
        if json == old.json {
            return old.clone();
        }
        if old.terminating && items(&json["metadata"]["finalizers"]).next().is_none() {
            self.remove(old);
            return old.clone();
        }
        if json["spec"] != *old.spec() || json["metadata"]["deletionTimestamp"].is_string() != old.terminating
        {
            json["metadata"]["generation"] = (old.meta()["generation"].as_i64().unwrap_or(0) + 1).into();
        }
        json["metadata"]["resourceVersion"] = (self.revision() + 1).to_string().into();
        self.commit(Some(old), json, false)
    }

    /// Changes the present version of `object`, if it still exists.
    pub fn edit(&mut self, object: &Stored, change: impl FnOnce(&mut Value)) {
        if let Some(old) = self.state.by_uid(&object.uid).cloned() {
            let mut json = old.json.clone();
            change(&mut json);
            self.update(&old, json);
        }
    }

    pub fn drop_finalizer(&mut self, object: &Stored, name: &str) {
        self.edit(object, |json| {
            if let Some(finalizers) = json.pointer_mut("/metadata/finalizers").and_then(Value::as_array_mut) {
                finalizers.retain(|finalizer| finalizer != name);
            }
        });
    }

    /// The object's new version, if finalizers hold it.
    pub fn delete(&mut self, object: &Stored, propagation: Propagation) -> Option<Rc<Stored>> {
        let old = self.state.by_uid(&object.uid)?.clone();
        let collector = match propagation {
            Propagation::Background => None,
            Propagation::Foreground => Some("foregroundDeletion"),
            Propagation::Orphan => Some("orphan"),
        };
        let others = old.finalizers().filter(|name| !["foregroundDeletion", "orphan"].contains(name));
        let finalizers: Vec<&str> = others.chain(collector).collect();
        if finalizers.is_empty() {
            self.remove(&old);
            return None;
        }
        let mut json = old.json.clone();
        json["metadata"]["finalizers"] = json!(finalizers);
        if !old.terminating {
            json["metadata"]["deletionTimestamp"] = format!("{:.0}", self.now).into();
        }
        Some(self.update(&old, json))
    }

    /// Takes an object out of storage, whatever holds it.
    pub fn remove(&mut self, old: &Rc<Stored>) {
        let mut json = old.json.clone();
        json["metadata"]["resourceVersion"] = (self.revision() + 1).to_string().into();
        self.commit(Some(old), json, true);
    }

    fn commit(&mut self, old: Option<&Rc<Stored>>, json: Value, removed: bool) -> Rc<Stored> {
        let object = Stored::new(json);
        self.state.set(&object.uid, (!removed).then_some(&object));
        let (actor, at) = (self.actor, self.now);
        self.log.push(Change { old: old.cloned(), object: object.clone(), removed, actor, at });
        self.last_changed.insert(object.kind.clone(), self.revision());
        if self.tracing {
            let what = match old {
                _ if removed => "is gone".to_owned(),
                Some(old) => difference("", &old.json, &object.json),
                None => format!("is created:{}", difference("", &json!({}), &object.json)),
            };
            eprintln!("{:>4} {} {actor:?}: {object} {what}", self.revision(), at.strftime("%T%.3f"));
        }
        object
    }
}

fn difference(path: &str, old: &Value, new: &Value) -> String {
    const NOISE: &[&str] = &[
        "apiVersion",
        "conditions",
        "creationTimestamp",
        "generation",
        "kinds",
        "observedGeneration",
        "resourceVersion",
    ];
    match new.as_object() {
        _ if old == new => String::new(),
        Some(fields) if ["", "metadata", "spec", "status"].contains(&path) => {
            let dropped = old
                .as_object()
                .into_iter()
                .flat_map(|old| old.keys())
                .filter(|key| !fields.contains_key(*key));
            let keys = fields.keys().chain(dropped).filter(|key| !NOISE.contains(&key.as_str()));
            keys.map(|key| difference(key, &old[key], &new[key])).collect()
        }
        _ => format!(" {path}={new}"),
    }
}
