use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use jiff::Timestamp;
use serde_json::{Value, json};
use unmoor_api::names::KEEP_ANNOTATION;

use super::{Facts, Fields, Key, Kind, Link, kinds};
use crate::claim_names::{self, CLAIM_NAMES};
use crate::facts::marks::Marks;
use crate::facts::{Claim, Class, Cover, Mounts, MoverFacts, NO_COVER, OwnFacts, Reader, VolumeFacts, keep};
use crate::interned::Interned;
use crate::json::{items, text};
use crate::kind::name_starts;
use crate::managers;

static LABELS: Interned<(Box<str>, Box<str>)> = Interned::new();
static FINALIZERS: Interned<Box<str>> = Interned::new();

/// One version of a Kubernetes object, cut down to what planners read.
#[derive(Debug)]
pub struct Object {
    pub kind: Kind,
    /// `namespace/name`; the namespace is empty for cluster-scoped objects.
    pub id: Arc<str>,
    slash: usize,
    pub uid: Box<str>,
    pub version: Box<str>,
    pub generation: i64,
    pub created: Option<Timestamp>,
    pub terminating: bool,
    pub generate_name: Option<Box<str>>,
    pub labels: Arc<[(Box<str>, Box<str>)]>,
    pub finalizers: Arc<[Box<str>]>,
    pub parents: Box<[Parent]>,
    /// The key of the annotation or label that asks for this object to be kept.
    pub keep: Option<&'static str>,
    pub(crate) keep_is_label: bool,
    pub(crate) marks: Option<Box<Marks>>,
    pub facts: Facts,
    pub(crate) links: Box<[Key]>,
    /// Which fields `body` was cut down to.
    pub fields: Fields,
    body: Option<Box<str>>,
    /// What a feature has worked out from this version, such as a selector with it filled in as `owner`.
    remembered: Mutex<Vec<(Key, Arc<dyn Any + Send + Sync>)>>,
}

/// An ownerReference.
#[derive(Debug)]
pub struct Parent {
    pub kind: Kind,
    pub name: String,
    pub uid: String,
    pub controller: bool,
    /// A foreground deletion of the parent waits for this dependent.
    pub blocks: bool,
}

impl Object {
    /// Reads an object as the API server sends it. `own` reads the facts of one of unmoor's own kinds.
    pub fn new(kind: &Kind, mut json: Value, fields: &Fields, own: Option<Reader>) -> Object {
        managers::note(&mut json, fields);
        if fields.paths().any(|path| *path == [CLAIM_NAMES]) {
            claim_names::note(&mut json);
        }
        let is_users_policy = kind.same_objects(&kinds::VOLUME) && managers::others_set_reclaim_policy(&json);
        scrub(kind, &mut json);
        let meta = &json["metadata"];
        let labels = meta["labels"].as_object().into_iter().flatten();
        let mut facts = Facts::read(kind, &json, own);
        if let Facts::Volume(volume) = &mut facts
            && is_users_policy
        {
            volume.heed_users_policy();
        }
        let (marks, keep) = (Marks::read(&json, &facts), keep::read(&json));
        Object {
            kind: kind.clone(),
            id: format!("{}/{}", text(&meta["namespace"]), text(&meta["name"])).into(),
            slash: text(&meta["namespace"]).len(),
            uid: text(&meta["uid"]).into(),
            version: text(&meta["resourceVersion"]).into(),
            generation: meta["generation"].as_i64().unwrap_or_default(),
            created: text(&meta["creationTimestamp"]).parse().ok(),
            terminating: meta["deletionTimestamp"].is_string(),
            generate_name: meta["generateName"].as_str().map(Box::from),
            labels: LABELS
                .copy_of(labels.map(|(key, value)| (key.as_str().into(), text(value).into())).collect()),
            finalizers: FINALIZERS
                .copy_of(items(&meta["finalizers"]).map(|name| text(name).into()).collect()),
            parents: items(&meta["ownerReferences"]).map(Parent::read).collect(),
            keep: keep.map(|(key, _)| key),
            keep_is_label: keep.is_some_and(|(_, is_label)| is_label),
            links: facts.links().into_iter().chain(marks.as_ref().map(|_| Link::Marked.key())).collect(),
            marks,
            facts,
            fields: fields.clone(),
            body: fields.paths().next().map(|_| fields.project(&json).to_string().into()),
            remembered: Mutex::default(),
        }
    }

    /// Whether the API server must send more than metadata.
    pub fn needs_body(kind: &Kind, fields: &Fields) -> bool {
        Facts::exist_for(kind) || !fields.only_metadata()
    }

    /// Answers are sorted by this.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// Empty for a cluster-scoped object.
    pub fn namespace(&self) -> &str {
        &self.id[..self.slash]
    }

    pub fn name(&self) -> &str {
        &self.id[self.slash + 1..]
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.labels.iter().find(|(name, _)| **name == *key).map(|(_, value)| &**value)
    }

    pub fn has_finalizer(&self, name: &str) -> bool {
        self.finalizers.iter().any(|finalizer| **finalizer == *name)
    }

    /// Whether this object, as an owner, asks for all that it has to be kept.
    pub fn keeps_all(&self) -> bool {
        self.keep == Some(KEEP_ANNOTATION)
    }

    /// How it asks to be kept, to follow "is": `labelled unmoor.dev/keep`.
    pub fn keep_mark(&self) -> Option<String> {
        Some(format!("{} {}", if self.keep_is_label { "labelled" } else { "annotated" }, self.keep?))
    }

    pub fn claim(&self) -> Option<&Claim> {
        if let Facts::Claim(claim) = &self.facts { Some(claim) } else { None }
    }

    /// For a claim: the name of its volume.
    pub fn bound_volume(&self) -> Option<&str> {
        self.claim()?.volume.as_deref()
    }

    /// Empty for anything but a claim.
    pub fn cover(&self) -> &Cover {
        self.claim().and_then(|claim| claim.cover.as_deref()).unwrap_or(&NO_COVER)
    }

    pub fn volume(&self) -> Option<&VolumeFacts> {
        if let Facts::Volume(volume) = &self.facts { Some(volume) } else { None }
    }

    pub fn class(&self) -> Option<&Class> {
        if let Facts::Class(class) = &self.facts { Some(class) } else { None }
    }

    /// For a DataMover's pod or DaemonSet.
    pub fn mover_facts(&self) -> Option<(&Mounts, &MoverFacts)> {
        if let Facts::Mounts(mounts) = &self.facts { Some((mounts, mounts.mover.as_deref()?)) } else { None }
    }

    /// The facts of one of unmoor's own kinds. `None` for another kind, and for an object that cannot be read.
    pub fn own<T: OwnFacts>(&self) -> Option<&T> {
        if let Facts::Own(own) = &self.facts { (&**own as &dyn Any).downcast_ref() } else { None }
    }

    pub fn has_link(&self, link: Link) -> bool {
        self.links.contains(&link.key())
    }

    /// Runs `make` once for each `key`.
    pub fn remember<T: Any + Send + Sync>(&self, key: Key, make: impl FnOnce() -> T) -> Arc<T> {
        let mut remembered = self.remembered.lock().unwrap_or_else(PoisonError::into_inner);
        let known = remembered.iter().find(|(known, _)| *known == key);
        known.and_then(|(_, value)| value.clone().downcast().ok()).unwrap_or_else(|| {
            let value = Arc::new(make());
            remembered.reserve_exact(1);
            remembered.push((key, value.clone()));
            value
        })
    }

    /// The object as expressions see it.
    pub fn value(&self) -> Value {
        let body = self.body.as_deref().and_then(|body| serde_json::from_str(body).ok());
        let mut value = body.filter(Value::is_object).unwrap_or_else(|| json!({}));
        value["apiVersion"] = self.kind.api_version().into();
        value["kind"] = self.kind.name().into();
        let meta = &mut value["metadata"];
        if !meta.is_object() {
            *meta = json!({});
        }
        meta["name"] = self.name().into();
        meta["uid"] = (*self.uid).into();
        if !self.namespace().is_empty() {
            meta["namespace"] = self.namespace().into();
        }
        meta["labels"] = self.labels.iter().map(|(key, value)| (&**key, &**value)).collect();
        value
    }

    /// The keys that a change to this object fires.
    pub fn keys(&self) -> Vec<Key> {
        let mut keys = vec![self.kind.key().and("name").and(&self.id)];
        for namespace in [None, Some(self.namespace())] {
            keys.push(self.kind.key().within(namespace));
            let shared = self.postings().chain(name_starts(&self.kind, self.name()));
            keys.extend(shared.map(|key| key.within(namespace)));
        }
        keys
    }

    pub(crate) fn postings(&self) -> impl Iterator<Item = Key> {
        let labels = self.labels.iter().map(|(key, value)| self.kind.key().and(key).and(value));
        labels.chain(self.links.iter().copied())
    }
}

/// The object as people write it: `Pod shop/db-0`.
impl std::fmt::Display for Object {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.kind.name(), self.id.trim_start_matches('/'))
    }
}

impl Parent {
    fn read(reference: &Value) -> Parent {
        Parent {
            kind: Kind::new(text(&reference["apiVersion"]), text(&reference["kind"])),
            name: text(&reference["name"]).to_owned(),
            uid: text(&reference["uid"]).to_owned(),
            controller: reference["controller"] == true,
            blocks: reference["blockOwnerDeletion"] == true,
        }
    }
}

/// Drops what must never be kept: a Secret's data, also where kubectl has copied it.
fn scrub(kind: &Kind, json: &mut Value) {
    let mut remove = |parent: &str, field: &str| {
        json.pointer_mut(parent).and_then(Value::as_object_mut).and_then(|fields| fields.remove(field));
    };
    remove("/metadata", "managedFields");
    if kind.same_objects(&kinds::SECRET) {
        remove("", "data");
        remove("", "stringData");
        remove("/metadata/annotations", "kubectl.kubernetes.io/last-applied-configuration");
    }
}
