//! The teardown of the App `shop/ours`, which has the claim `shop/data`.

mod judging;
mod letting_go;
mod other_owners;
mod other_records;

use serde_json::{Value, json};
use unmoor_api::names::POLICY_FINALIZER;
use unmoor_core::testing::TestCluster;
use unmoor_core::{Kind, Object, Owner, Registry, SubjectId, kinds};

use super::judgement::{Judgement, Notes};
use super::record::Record;
use super::sharing::Sharing;
use super::*;
use crate::{POLICY, POLICY_SPEC, Program};

const ELEVEN: &str = "2027-01-05T11:00:00.000000Z";
const NOON: &str = "2027-01-05T12:00:00.000000Z";
const ONE: &str = "2027-01-05T13:00:00.000000Z";

const ALLOW: &str = "allow";
const THEIRS_TOO: &str = "keep: also belongs to App shop/theirs";
const NOT_YET: &str = "wait: shares objects with this teardown, and has not got to them yet";

fn app() -> Kind {
    Kind::new("example.com/v1", "App")
}

fn with(mut object: Value, changes: Value) -> Value {
    object.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    object
}

/// One stage, which deletes the claims of its owner's group.
fn stages(changes: Value) -> Value {
    let labels = json!({"group": "${owner.spec.group}"});
    let claims = json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "matchLabels": labels});
    json!([{"name": "data", "delete": [with(claims, changes)]}])
}

struct World(TestCluster);

impl World {
    /// The policy `first` has recorded the claim for `ours`.
    fn new() -> World {
        let specs = [&POLICY_SPEC, &TEARDOWN_SPEC, &SLICE_SPEC];
        let registry = specs.into_iter().fold(<Registry>::default(), Registry::with_kind);
        let mut cluster = TestCluster::installed(registry.kinds());
        cluster.inputs.now = NOON.parse().unwrap();
        cluster.patch(&kinds::CLAIM, "shop/data", json!({"metadata": {"labels": {"group": "db"}}}));
        World(cluster).policy("first", json!({})).app("shop/ours", json!({})).track("shop/ours")
    }

    fn has(mut self, kind: &Kind, id: &str, changes: Value) -> World {
        self.0.patch(kind, id, changes);
        self
    }

    fn policy(self, name: &str, changes: Value) -> World {
        let spec =
            json!({"owner": {"apiVersion": "example.com/v1", "kind": "App"}, "stages": stages(json!({}))});
        let metadata = json!({"generation": 1, "finalizers": [POLICY_FINALIZER]});
        self.has(&POLICY, &format!("/{name}"), json!({"metadata": metadata, "spec": with(spec, changes)}))
    }

    /// A policy whose owners are named `theirs`.
    fn their_policy(self, changes: Value) -> World {
        let owner =
            |name: &str| json!({"owner": {"apiVersion": "example.com/v1", "kind": "App", "name": name}});
        self.policy("first", owner("ours")).policy("second", with(owner("theirs"), changes))
    }

    fn app(self, id: &str, changes: Value) -> World {
        self.has(&app(), id, json!({"spec": {"group": "db"}})).has(&app(), id, changes)
    }

    fn theirs(self) -> World {
        self.app("shop/theirs", json!({}))
    }

    fn track(mut self, id: &str) -> World {
        let owner = SubjectId::owner(Owner::of(&self.0.object(&app(), id)));
        self.0.settle_subject(&OWNER_PLANNER, &owner);
        self
    }

    fn delete(mut self, kind: &Kind, id: &str) -> World {
        self.0.delete(kind, id);
        self
    }

    /// `owner` is a name in `shop`, and the UID too.
    fn record_id(policy: &str, owner: &str) -> String {
        let owner = Owner { kind: app(), namespace: "shop".into(), name: owner.into(), uid: owner.into() };
        format!("/{}", record::name(policy, &owner))
    }

    fn record_has(self, policy: &str, owner: &str, spec: Value) -> World {
        self.has(&TEARDOWN, &World::record_id(policy, owner), json!({"spec": spec}))
    }

    fn ask<T>(&self, policy: &str, owner: &str, question: impl FnOnce(&Object, &Record) -> T) -> T {
        let object = self.0.object(&TEARDOWN, &World::record_id(policy, owner));
        let spec = object.record().unwrap();
        let program = Program::compile(&spec.owner_selector, &spec.rules).unwrap();
        question(&object, &Record { name: object.name(), spec, program: &program, view: &self.0.view() })
    }

    fn say_at(&self, step: usize, notes: &mut Notes) -> String {
        let claim = self.0.object(&kinds::CLAIM, "shop/data");
        match self
            .ask("first", "ours", |_, ours| Sharing::find(ours, step, vec![&claim], notes).judge(&claim))
        {
            Some(Judgement::Keep(why)) => format!("keep: {}", why.message),
            Some(Judgement::Wait(waits)) => format!("wait: {}", waits[0].finding.message),
            Some(Judgement::Delete(_)) | None => ALLOW.to_owned(),
        }
    }

    /// Deletes `ours`, and checks how the verdict begins.
    #[track_caller]
    fn says(mut self, expected: &str) {
        if self.0.json(&app(), "shop/ours")["metadata"]["uid"] == "ours" {
            self.0.delete(&app(), "shop/ours");
        }
        let said = self.say_at(0, &mut Notes::default());
        assert!(said.starts_with(expected), "{said}");
    }
}
