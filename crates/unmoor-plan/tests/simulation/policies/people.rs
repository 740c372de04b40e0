//! What people, and other people's controllers, do to a cluster.

use std::sync::Arc;

use fastrand::Rng;
use serde_json::{Value, json};
use unmoor_api::names::{KEEP_ANNOTATION, TEARDOWN_FINALIZER};

use crate::cluster::{Actor, Propagation, Server, Stored, api};
use crate::policies::manifests;
use crate::policies::manifests::*;

const OWNERS: [&str; 2] = ["ann", "bob"];
const CLAIMS: [&str; 3] = ["data-web-0", "data-web-1", "logs"];

pub struct Person<'a> {
    server: &'a mut Server,
    rng: &'a mut Rng,
}

type Deed = fn(&mut Person) -> Option<()>;

/// Each with its weight.
const DEEDS: &[(u32, Deed)] = &[
    (22, |person| person.any(OWNER).map(|owner| person.delete_owner(&owner))),
    (9, |person| person.create_owner()),
    (4, |person| person.any(OWNER).map(|owner| person.replace(&owner))),
    (4, |person| {
        person.any(OWNER).map(|owner| person.server.set_finalizer(&owner, TEARDOWN_FINALIZER, false))
    }),
    (4, |person| person.any(OWNER).map(|owner| person.regroup(&owner))),
    (3, |person| person.any(OWNER).map(|owner| person.toggle_keep(&owner))),
    (2, |person| person.toggle_governed()),
    (12, |person| person.create_child()),
    (6, |person| person.any_child().map(|child| person.tamper_with(&child))),
    (2, |person| person.any_child().map(|child| person.delete(&child))),
    (1, |person| person.any(VOLUME).map(|volume| person.toggle_keep(&volume))),
    (8, |person| person.create_user()),
    (4, |person| person.create_lock()),
    (4, |person| person.any_of(&[POD, STATEFUL_SET, LOCK]).map(|obstacle| person.delete(&obstacle))),
    (5, |person| person.any_of(&[OWNER, CLAIM, CONFIG, VOLUME]).map(|object| person.toggle_hold(&object))),
    (2, |person| person.create_policy()),
    (7, |person| person.edit_policy()),
    (2, |person| person.delete_policy()),
    (1, |person| person.toggle_definition()),
    (2, |person| person.any(RECORD).map(|record| person.abandon(&record))),
];

impl<'a> Person<'a> {
    pub fn new(server: &'a mut Server, rng: &'a mut Rng) -> Person<'a> {
        server.actor = Actor::Person;
        Person { server, rng }
    }

    pub fn set_up(&mut self) {
        self.install();
        self.create(object(STRANGER, "stranger", json!({})));
        // Two policies that delete the same objects in opposite orders.
        if self.one_in(20) {
            for (name, kinds) in [("first", [CLAIM, CONFIG]), ("second", [CONFIG, CLAIM])] {
                let spec = policy_deleting(&kinds, self.rng);
                self.create(object(POLICY, name, spec));
            }
            for (kind, name) in [(CONFIG, "settings"), (CLAIM, CLAIMS[0]), (OWNER, OWNERS[0])] {
                self.create(member(kind, name, "red"));
            }
        }
        self.create_policy();
        self.create_owner();
        for _ in 0..self.rng.u8(1..4) {
            self.create_child();
        }
        if self.one_in(2) {
            self.create_owner();
        }
        if self.one_in(8) {
            self.create_policy();
        }
    }

    /// Each class is named after its reclaim policy.
    fn install(&mut self) {
        self.create(definition());
        for name in ["Delete", "Retain"] {
            self.create(class(name, CLOUD, name));
        }
    }

    pub fn act(&mut self) {
        let mut lot = self.rng.u32(..DEEDS.iter().map(|(weight, _)| weight).sum::<u32>());
        for (weight, deed) in DEEDS {
            if lot < *weight {
                deed(self);
                return;
            }
            lot -= weight;
        }
    }

    pub fn delete_every_owner(&mut self) {
        self.server.state.clone().all(OWNER).for_each(|owner| self.delete_owner(owner));
    }

    /// Gives a reason not to delete, by a change to an object of `kind`.
    pub fn obstruct(&mut self, kind: &str) -> Option<()> {
        match kind {
            POD => self.any(CLAIM).and_then(|claim| self.create(pod("late", &claim.name))),
            STATEFUL_SET => self.create(stateful_set("web")),
            LOCK => self.create_lock(),
            OWNER => self.create_owner(),
            POLICY => self.edit_policy(),
            _ => self.any(kind).map(|object| self.toggle_keep(&object)),
        }
    }

    /// Changes an object in a way that should change a decision about it.
    pub fn tamper_with(&mut self, object: &Arc<Stored>) {
        match self.rng.u8(..5) {
            0 => self.regroup(object),
            1 => self.toggle_keep(object),
            2 => self.toggle_hold(object),
            3 => self.replace(object),
            _ => self.roll_back(object),
        }
    }

    pub fn abandon(&mut self, record: &Stored) {
        if let Some(action) = unmoor_teardown::abandon(&record.object(), self.server.now) {
            assert!(api::write(self.server, &action).is_ok(), "{record} could not be abandoned");
        }
    }

    /// Takes away everything that a teardown may rightly wait for.
    pub fn clear_the_way(&mut self) {
        self.server.forbidden = None;
        for object in self.server.state.clone().iter() {
            self.server.set_finalizer(object, FOREIGN_FINALIZER, false);
            let policy = |name: &Value| self.server.state.all(POLICY).any(|policy| *name == policy.name);
            match object.kind.as_str() {
                POD | STATEFUL_SET | LOCK => self.delete(object),
                RECORD if policy(&object.spec()["policy"]["name"]) => {}
                POLICY | RECORD => self.server.edit(object, |json| json["spec"]["suspend"] = false.into()),
                _ => {}
            }
        }
    }

    /// Loses the whole cluster. Returns the objects of a backup, in the order of their arrival, last first.
    pub fn lose_cluster(&mut self) -> Vec<Value> {
        let backup = self.server.state_at(self.rng.usize(1..=self.server.revision()));
        self.server.state.clone().iter().for_each(|object| self.server.remove(object));
        self.install();
        let restorable = |object: &&Arc<Stored>| {
            !object.terminating && ![DEFINITION, CLASS, VOLUME].contains(&&*object.kind)
        };
        let mut objects: Vec<Value> =
            backup.iter().filter(restorable).map(|object| object.json.clone()).collect();
        for claim in objects.iter_mut().filter(|object| object["kind"] == CLAIM) {
            claim["spec"]["volumeName"].take();
            claim["metadata"]["annotations"]["pv.kubernetes.io/bind-completed"].take();
        }
        self.rng.shuffle(&mut objects);
        objects
    }

    fn one_in(&mut self, times: u8) -> bool {
        self.rng.u8(..times) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn group(&mut self) -> &'static str {
        self.pick(&["red", "red", "red", "blue"])
    }

    fn any(&mut self, kind: &str) -> Option<Arc<Stored>> {
        self.any_of(&[kind])
    }

    fn any_child(&mut self) -> Option<Arc<Stored>> {
        self.any_of(&[CLAIM, CONFIG])
    }

    fn any_of(&mut self, kinds: &[&str]) -> Option<Arc<Stored>> {
        let all: Vec<_> = self.server.state.iter().filter(|object| kinds.contains(&&*object.kind)).collect();
        self.rng.choice(all).cloned()
    }

    fn create(&mut self, object: Value) -> Option<()> {
        self.server.create(object).ok().map(drop)
    }

    fn delete(&mut self, object: &Stored) {
        self.server.discard(object);
    }

    fn create_owner(&mut self) -> Option<()> {
        let owner = member(OWNER, self.pick(&OWNERS), self.group());
        self.create(owner)
    }

    fn delete_owner(&mut self, owner: &Stored) {
        use Propagation::*;
        let propagation = self.pick(&[
            Background, Background, Background, Background, Background, Foreground, Foreground, Orphan,
        ]);
        if propagation == Orphan {
            // Admission refuses an orphaning delete without it.
            self.server.edit(owner, |json| json["metadata"]["annotations"][KEEP_ANNOTATION] = "true".into());
        }
        let _ = self.server.delete(owner, propagation);
        if propagation == Orphan && self.one_in(4) {
            self.server.edit(owner, |json| json["metadata"]["annotations"] = json!({}));
        }
    }

    fn create_child(&mut self) -> Option<()> {
        let (kind, name) = if self.one_in(4) { (CONFIG, "settings") } else { (CLAIM, self.pick(&CLAIMS)) };
        let mut child = member(kind, name, self.group());
        match self.rng.u8(..16) {
            0 => child = controlled_by(&*self.any(OWNER)?, child),
            1 => child = controlled_by(&*self.any(STRANGER)?, child),
            3..6 if kind == CLAIM => child["spec"]["storageClassName"] = "Retain".into(),
            2 => {
                child["metadata"]["namespace"] = "elsewhere".into();
                child["metadata"]["name"] = "faraway".into();
            }
            _ => {}
        }
        self.create(child)
    }

    fn create_user(&mut self) -> Option<()> {
        let mut user = if self.one_in(3) {
            stateful_set("web")
        } else {
            pod(self.pick(&["p", "q"]), self.pick(&CLAIMS))
        };
        if self.one_in(2) {
            user = controlled_by(&*self.any(OWNER)?, user);
        }
        self.create(user)
    }

    fn create_lock(&mut self) -> Option<()> {
        let lock = member(LOCK, "lock", self.group());
        self.create(lock)
    }

    fn regroup(&mut self, object: &Stored) {
        self.server
            .edit(object, |json| set_group(json, if object.group() == "red" { "blue" } else { "red" }));
    }

    fn toggle_keep(&mut self, object: &Stored) {
        self.server.annotate(object, KEEP_ANNOTATION, (!object.is_annotated_keep()).then_some("true"));
    }

    fn toggle_governed(&mut self) -> Option<()> {
        let owner = self.any(OWNER)?;
        let value = if owner.meta()["labels"]["governed"] == "yes" { "no" } else { "yes" };
        self.server.edit(&owner, |json| json["metadata"]["labels"]["governed"] = value.into());
        Some(())
    }

    fn toggle_hold(&mut self, object: &Stored) {
        self.server.set_finalizer(object, FOREIGN_FINALIZER, !object.has_finalizer(FOREIGN_FINALIZER));
    }

    /// Forces an object out, and creates another under its name.
    fn replace(&mut self, object: &Arc<Stored>) {
        self.delete(object);
        self.server.edit(object, |json| json["metadata"]["finalizers"] = json!([]));
        let successor = member(&object.kind, &object.name, self.group());
        self.create(successor);
    }

    /// After etcd is rolled back, another object can come by the same name and resourceVersion.
    fn roll_back(&mut self, object: &Arc<Stored>) {
        self.server.remove(object);
        let other = member(&object.kind, &object.name, self.group());
        let _ = self.server.create_as_version(other, Some(object.version()));
        self.server.rolled_back_at = self.server.revision();
    }

    fn create_policy(&mut self) -> Option<()> {
        let name = if self.server.state.get(POLICY, "first").is_some() { "second" } else { "first" };
        if self.one_in(4) {
            self.create(object(ROLE, &role_name(name), json!({})));
        }
        let policy = object(POLICY, name, policy_spec(self.rng));
        self.create(policy)
    }

    fn edit_policy(&mut self) -> Option<()> {
        let policy = self.any(POLICY)?;
        let mut spec = policy.spec().clone();
        match self.rng.u8(..7) {
            0..3 => spec["suspend"] = (spec["suspend"] != true).into(),
            3 => spec["mode"] = if spec["mode"] == "Observe" { "Enforce" } else { "Observe" }.into(),
            4 => spec["owner"] = owner_selector(spec["owner"]["matchLabels"].is_null()),
            _ => spec = policy_spec(self.rng),
        }
        self.server.edit(&policy, |json| json["spec"] = spec);
        Some(())
    }

    fn delete_policy(&mut self) -> Option<()> {
        let policy = self.any(POLICY)?;
        self.delete(&policy);
        let role = self.server.state.get(ROLE, &role_name(&policy.name))?.clone();
        self.delete(&role);
        Some(())
    }

    fn toggle_definition(&mut self) -> Option<()> {
        match self.any(DEFINITION) {
            Some(definition) => self.delete(&definition),
            None => self.create(manifests::definition())?,
        }
        Some(())
    }
}
