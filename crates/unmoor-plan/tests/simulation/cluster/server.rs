//! The API server's storage: identities, versions, finalizers, and the log of every change.

use std::collections::BTreeMap;
use std::fmt::Arguments;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{Disks, Refusal, State, Stored, admission, digest, items, text, trace};
use crate::coverage::Coverage;
use crate::judge::Ledger;
use crate::names::*;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Actor {
    #[default]
    Person,
    Command(Intent),
    Kubernetes,
    NamespaceCleanup,
    DefinitionCleanup,
    Operator,
    Agent,
    Worker,
}

/// What a person has asked of one of unmoor's commands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intent {
    Restore,
    Put,
    Purge,
    PurgeByName,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Propagation {
    Background,
    Foreground,
    Orphan,
}

#[derive(Clone)]
pub struct Change {
    pub old: Option<Arc<Stored>>,
    /// The new version, or if `removed`, the final one.
    pub object: Arc<Stored>,
    pub removed: bool,
    pub actor: Actor,
    pub at: Timestamp,
}

#[derive(Clone, Default)]
pub struct Server {
    pub state: State,
    pub disks: Disks,
    pub ledger: Ledger,
    /// A revision is a length of this log.
    pub log: Vec<Change>,
    pub now: Timestamp,
    pub actor: Actor,
    /// Namespaces must exist, and unmoor's admission policies are in force.
    pub has_admission: bool,
    /// For a search, in which two ways to the same objects must meet: the log is not kept, a version is a digest of
    /// its content, and a UID depends only on how often its name was used, which this counts.
    pub births: Option<BTreeMap<u64, u32>>,
    /// A kind that the operator may not read.
    pub forbidden: Option<&'static str>,
    /// A watch cannot continue across this revision.
    pub rolled_back_at: usize,
    pub coverage: Coverage,
    pub tracing: bool,
    last_changed: foldhash::HashMap<String, usize>,
}

impl Server {
    pub fn new(tracing: bool) -> Server {
        Server { tracing, now: Timestamp::constant(1_800_000_000, 0), ..Server::default() }
    }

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
            state.set(&change.object, change.old.as_ref());
        }
        state
    }

    pub fn state_at(&self, revision: usize) -> State {
        self.walk_back(revision, |_| true)
    }

    pub fn create(&mut self, json: Value) -> Result<Arc<Stored>, Refusal> {
        self.create_as_version(json, None)
    }

    pub fn create_as_version(
        &mut self,
        mut json: Value,
        version: Option<&str>,
    ) -> Result<Arc<Stored>, Refusal> {
        let kind = text(&json["kind"]).to_owned();
        let [namespace, name] = ["namespace", "name"].map(|field| text(&json["metadata"][field]));
        admission::of_create(self, &kind, namespace)?;
        if self.state.find(&kind, namespace, name).is_some() {
            return Err(Refusal::Conflict);
        }
        let uid = match &mut self.births {
            None => format!("u{:06}", self.revision() + 1),
            Some(births) => {
                let address = digest(&(&kind, namespace, name));
                format!(
                    "{:06x}{}",
                    address >> 40,
                    births.entry(address).and_modify(|count| *count += 1).or_default()
                )
            }
        };
        json["status"].take();
        let meta = &mut json["metadata"];
        (meta["uid"], meta["creationTimestamp"]) = (uid.into(), format!("{:.0}", self.now).into());
        if ![CLAIM, VOLUME, CONFIG, NAMESPACE, CLASS].contains(&&*kind) {
            meta["generation"] = 1.into();
        }
        if let Some((_, guard)) =
            [(CLAIM, CLAIM_FINALIZER), (VOLUME, BOUND_FINALIZER)].iter().find(|it| it.0 == kind)
        {
            let others = items(&meta["finalizers"]).map(text).filter(|name| name != guard);
            meta["finalizers"] = others.chain([*guard]).collect();
            json["status"] = json!({"phase": "Pending"});
        }
        prune(&mut json);
        Ok(self.commit(None, json, false, version))
    }

    /// Answers as the API server does: with the old version if nothing changed, or the object went.
    pub fn update(&mut self, old: &Arc<Stored>, mut json: Value) -> Result<Arc<Stored>, Refusal> {
        prune(&mut json);
        if old.terminating
            && items(&json["metadata"]["finalizers"]).any(|name| !old.has_finalizer(text(name)))
        {
            return Err(Refusal::Invalid);
        }
        admission::of_update(self, old, &json)?;
        Ok(self.store(old, json))
    }

    fn store(&mut self, old: &Arc<Stored>, mut json: Value) -> Arc<Stored> {
        if json == old.json {
            return old.clone();
        }
        if old.terminating && json["metadata"]["finalizers"].is_null() {
            self.remove(old);
            return old.clone();
        }
        let is_new = json["spec"] != *old.spec()
            || json["metadata"]["deletionTimestamp"].is_string() != old.terminating;
        if let Some(generation) = old.meta()["generation"].as_i64().filter(|_| is_new) {
            json["metadata"]["generation"] = (generation + 1).into();
        }
        if json["spec"]["persistentVolumeReclaimPolicy"] != old.spec()["persistentVolumeReclaimPolicy"] {
            let manager = if self.actor == Actor::Person { "kubectl" } else { "unmoor" };
            let fields = json!({"f:spec": {"f:persistentVolumeReclaimPolicy": {}}});
            json["metadata"]["managedFields"] = json!([{"manager": manager, "fieldsV1": fields}]);
        }
        self.commit(Some(old), json, false, None)
    }

    /// Changes the present version of `object`, if it still exists and admission lets it.
    pub fn edit(&mut self, object: &Stored, change: impl FnOnce(&mut Value)) {
        if let Some(old) = self.state.by_uid(&object.uid).cloned() {
            let mut json = old.json.clone();
            change(&mut json);
            let _ = self.update(&old, json);
        }
    }

    pub fn annotate(&mut self, object: &Stored, key: &str, value: Option<&str>) {
        self.edit(object, |json| json["metadata"]["annotations"][key] = json!(value));
    }

    pub fn set_finalizer(&mut self, object: &Stored, name: &str, wanted: bool) {
        self.edit(object, |json| {
            let others = items(&json["metadata"]["finalizers"]).map(text).filter(|other| *other != name);
            json["metadata"]["finalizers"] = others.chain(wanted.then_some(name)).collect();
        });
    }

    pub fn refuses_delete(&self, object: &Stored, propagation: Propagation) -> bool {
        admission::of_delete(self, object, propagation).is_err()
    }

    /// The object's new version, if finalizers hold it.
    pub fn delete(
        &mut self,
        object: &Stored,
        propagation: Propagation,
    ) -> Result<Option<Arc<Stored>>, Refusal> {
        let old = self.state.by_uid(&object.uid).ok_or(Refusal::NotFound)?.clone();
        admission::of_delete(self, &old, propagation)?;
        let collector = match propagation {
            Propagation::Background => None,
            Propagation::Foreground => Some("foregroundDeletion"),
            Propagation::Orphan => Some("orphan"),
        };
        let stays =
            |name: &&str| Some(*name) == collector || !["foregroundDeletion", "orphan"].contains(name);
        let missing = collector.filter(|name| !old.has_finalizer(name));
        let finalizers: Vec<&str> = old.finalizers().filter(stays).chain(missing).collect();
        if finalizers.is_empty() {
            self.remove(&old);
            return Ok(None);
        }
        let mut json = old.json.clone();
        json["metadata"]["finalizers"] = json!(finalizers);
        if !old.terminating {
            json["metadata"]["deletionTimestamp"] = format!("{:.0}", self.now).into();
        }
        Ok(Some(self.store(&old, json)))
    }

    /// A plain delete, which may be refused.
    pub fn discard(&mut self, object: &Stored) {
        let _ = self.delete(object, Propagation::Background);
    }

    /// Takes an object out of storage, whatever holds it.
    pub fn remove(&mut self, old: &Arc<Stored>) {
        self.commit(Some(old), old.json.clone(), true, None);
    }

    fn commit(
        &mut self,
        old: Option<&Arc<Stored>>,
        mut json: Value,
        removed: bool,
        version: Option<&str>,
    ) -> Arc<Stored> {
        json["metadata"]["resourceVersion"].take();
        let number = if self.births.is_some() { digest(&json) } else { self.revision() as u64 + 1 };
        json["metadata"]["resourceVersion"] = version.map_or_else(|| number.to_string(), String::from).into();
        let object = Stored::new(json);
        self.state.set(&object, (!removed).then_some(&object));
        let change =
            Change { old: old.cloned(), object: object.clone(), removed, actor: self.actor, at: self.now };
        if self.tracing {
            eprintln!("{:>4} {}", self.revision() + 1, trace::line(&change));
        }
        self.ledger.note(&change, &self.state, &self.disks);
        if self.births.is_none() {
            self.log.push(change);
            self.last_changed.insert(object.kind.clone(), self.revision());
        }
        object
    }
}

/// The API server stores no null, and no empty list or map in the metadata.
fn prune(json: &mut Value) {
    drop_nulls(json);
    let is_empty = |value: &Value| value.as_array().is_some_and(Vec::is_empty) || *value == json!({});
    json["metadata"]
        .as_object_mut()
        .into_iter()
        .for_each(|fields| fields.retain(|_, value| !is_empty(value)));
}

fn drop_nulls(json: &mut Value) {
    if let Some(fields) = json.as_object_mut() {
        fields.retain(|_, value| {
            drop_nulls(value);
            !value.is_null()
        });
    }
}
