//! The writes that a planner can ask for. Each names the exact version that was judged.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde::Serialize;
use serde_json::{Value, json};

use crate::erasure::Erasure;
use crate::kind::Kind;
use crate::object::Object;
use crate::target::Target;
use crate::users::{Deletable, Unused};
use crate::view::{Failure, View};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Action {
    target: Target,
    change: Change,
    /// Events to publish once the write has succeeded.
    events: Vec<Value>,
    failure_event: Option<Value>,
    only_progress: bool,
    erasure: Option<Box<Erasure>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Change {
    Create(Value),
    /// A merge patch.
    Merge(Value),
    Spec(Value),
    Status(Value),
    /// A merge patch of a status that others write too.
    MergeStatus(Value),
    Delete,
}

/// An action as the API server gets it.
pub struct WireRequest {
    pub method: Method,
    pub status: bool,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    Create,
    Patch,
    Delete,
}

pub enum Body {
    Json(Value),
    JsonPatch(Value),
    MergePatch(Value),
}

impl Action {
    fn on(object: &Object, change: Change) -> Action {
        Action {
            target: Target::of(object),
            change,
            events: Vec::new(),
            failure_event: None,
            only_progress: false,
            erasure: None,
        }
    }

    pub fn failure(&self, message: String) -> Failure {
        Failure { target: self.target.clone(), change: self.digest(), message }
    }

    /// Whether the last write to its object was this one, to whichever version, and failed.
    pub fn has_failed(&self, view: &View) -> bool {
        view.inputs.failures.iter().any(|it| it.target.uid == self.target.uid && it.change == self.digest())
    }

    fn digest(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.change)
    }

    /// The write alone, without what is said about it.
    pub fn bare(&self) -> Action {
        Action {
            events: Vec::new(),
            failure_event: None,
            only_progress: false,
            erasure: None,
            ..self.clone()
        }
    }

    /// Creates a cluster-scoped object.
    pub fn create(kind: &Kind, name: &str, labels: Value, spec: &impl Serialize) -> Action {
        Action::create_from(kind, json!({"metadata": {"name": name, "labels": labels}, "spec": spec}))
    }

    /// Creates the object that `object` describes, in its namespace if it names one.
    pub fn create_from(kind: &Kind, mut object: Value) -> Action {
        (object["apiVersion"], object["kind"]) = (kind.api_version().into(), kind.name().into());
        let [namespace, name] = ["namespace", "name"]
            .map(|field| object["metadata"][field].as_str().unwrap_or_default().to_owned());
        let target =
            Target { kind: kind.clone(), namespace, name, uid: String::new(), version: String::new() };
        Action {
            target,
            change: Change::Create(object),
            events: Vec::new(),
            failure_event: None,
            only_progress: false,
            erasure: None,
        }
    }

    /// Nothing for an object that is already terminating.
    pub fn delete(unused: Unused<impl Deletable>) -> Option<Action> {
        (!unused.object().terminating).then(|| Action::on(unused.object(), Change::Delete))
    }

    /// Deletes an object of a kind that cannot have users. Nothing for a claim or a volume.
    pub fn discard(object: &Object) -> Option<Action> {
        Action::delete(Unused::by_kind(object)?)
    }

    /// Hands a volume to its provisioner, which erases it.
    pub fn purge(unused: Unused, cause: &str) -> Action {
        let volume = unused.object();
        Action::patch(volume, json!({"spec": {"persistentVolumeReclaimPolicy": "Delete"}}))
            .erasing(Erasure::of(volume, cause))
    }

    pub fn set_spec(object: &Object, spec: &impl Serialize) -> Action {
        Action::on(object, Change::Spec(json!(spec)))
    }

    /// `None` removes the annotation.
    pub fn annotate<'a>(object: &Object, key: &str, value: impl Into<Option<&'a str>>) -> Action {
        Action::patch(object, json!({})).and_annotate(key, value)
    }

    /// Makes a patch set an annotation as well.
    pub fn and_annotate<'a>(mut self, key: &str, value: impl Into<Option<&'a str>>) -> Action {
        if let Change::Merge(patch) = &mut self.change {
            patch["metadata"]["annotations"][key] = json!(value.into());
        }
        self
    }

    /// Makes a patch of a volume set the UID in its `claimRef` as well.
    pub fn and_set_claim_uid(mut self, uid: Option<&str>) -> Action {
        if let Change::Merge(patch) = &mut self.change {
            let reference = &mut patch["spec"]["claimRef"];
            (reference["uid"], reference["resourceVersion"]) = (json!(uid), Value::Null);
        }
        self
    }

    pub fn label(object: &Object, key: &str, value: &str) -> Action {
        Action::patch(object, json!({"metadata": {"labels": {key: value}}}))
    }

    pub fn patch(object: &Object, patch: Value) -> Action {
        Action::on(object, Change::Merge(patch))
    }

    pub fn patch_status(object: &Object, status: Value) -> Action {
        Action::on(object, Change::MergeStatus(json!({"status": status})))
    }

    pub fn announcing(mut self, event: Value) -> Action {
        self.events.push(event);
        self
    }

    /// Adds or removes one finalizer, if that is needed and Kubernetes allows it.
    pub fn set_finalizer(object: &Object, name: &str, wanted: bool) -> Option<Action> {
        if object.has_finalizer(name) == wanted || (wanted && object.terminating) {
            return None;
        }
        Some(Action::patch(object, json!({})).and_finalizer(object, name, wanted))
    }

    /// Makes a patch of `object` add or remove one finalizer as well.
    pub fn and_finalizer(mut self, object: &Object, name: &str, wanted: bool) -> Action {
        if let Change::Merge(patch) = &mut self.change
            && object.has_finalizer(name) != wanted
        {
            let others = object.finalizers.iter().map(|other| &**other).filter(|other| *other != name);
            patch["metadata"]["finalizers"] = others.chain(wanted.then_some(name)).collect();
        }
        self
    }

    /// A status that says no more than that some deletes have completed. It can wait.
    pub fn shows_only_progress(&self) -> bool {
        self.only_progress
    }

    pub fn erasing(self, erasure: Option<Erasure>) -> Action {
        Action { erasure: erasure.map(Box::new), ..self }
    }

    /// The storage that this write gives up.
    pub fn erasure(&self) -> Option<&Erasure> {
        self.erasure.as_deref()
    }

    pub fn on_failure(self, event: Value) -> Action {
        Action { failure_event: Some(event), ..self }
    }

    /// An Event to publish if the write fails, with the cause added to its note.
    pub fn failure_event(&self) -> Option<&Value> {
        self.failure_event.as_ref()
    }

    pub fn target(&self) -> &Target {
        &self.target
    }

    pub fn events(&self) -> &[Value] {
        &self.events
    }

    pub fn is_delete(&self) -> bool {
        self.change == Change::Delete
    }

    pub fn is_status(&self) -> bool {
        matches!(self.change, Change::Status(_) | Change::MergeStatus(_))
    }

    /// The only way from an action to the wire, so that no write goes without its preconditions.
    pub fn request(&self) -> WireRequest {
        let preconditions = json!({"uid": self.target.uid, "resourceVersion": self.target.version});
        let conditions = preconditions.as_object().into_iter().flatten();
        let replace = |path: &str, value: &Value| {
            // Unlike a failed `test`, a replaced resourceVersion is answered with 409.
            let guards = conditions
                .clone()
                .map(|(field, value)| json!({"op": "replace", "path": format!("/metadata/{field}"), "value": value}));
            Body::JsonPatch(guards.chain([json!({"op": "add", "path": path, "value": value})]).collect())
        };
        let (method, body) = match &self.change {
            Change::Create(object) => (Method::Create, Body::Json(object.clone())),
            Change::Spec(spec) => (Method::Patch, replace("/spec", spec)),
            Change::Status(status) => (Method::Patch, replace("/status", status)),
            Change::Merge(patch) | Change::MergeStatus(patch) => {
                let mut patch = patch.clone();
                conditions.clone().for_each(|(field, value)| patch["metadata"][field] = value.clone());
                (Method::Patch, Body::MergePatch(patch))
            }
            // Said outright, because some kinds orphan their dependents by default.
            Change::Delete => (
                Method::Delete,
                Body::Json(json!({"preconditions": preconditions, "propagationPolicy": "Background"})),
            ),
        };
        WireRequest { method, status: self.is_status(), body }
    }
}

/// A status. It describes, and needs no confirmation, unless a planner turns it into an [`Action`].
#[derive(Clone, Debug)]
pub struct StatusWrite(Action);

impl StatusWrite {
    pub fn new(object: &Object, status: &impl Serialize, events: Vec<Value>) -> StatusWrite {
        StatusWrite(Action { events, ..Action::on(object, Change::Status(json!(status))) })
    }

    pub fn showing_only_progress(self, only_progress: bool) -> StatusWrite {
        StatusWrite(Action { only_progress, ..self.0 })
    }
}

impl From<StatusWrite> for Action {
    fn from(status: StatusWrite) -> Action {
        status.0
    }
}
