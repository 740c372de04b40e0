//! Writes audit logs by hand, as an API server that accepts everything would.

use jiff::Timestamp;
use serde_json::{Value, json};
use unmoor_sandbox::objects::{object, with};
use unmoor_sandbox::{AuditEvent, OPERATOR_USER};

use crate::judge::{Evidence, FINALIZER, LiveCheck, Rule, Sighting, breaches};
use crate::{items, text};

pub const USER: &str = "admin";

#[derive(Default)]
pub struct Forgery {
    pub log: Vec<AuditEvent>,
    checks: Vec<LiveCheck>,
    sightings: Vec<Sighting>,
    seconds: i64,
}

impl Forgery {
    pub fn create(&mut self, object: Value) -> Value {
        let uid = format!("uid-{}", self.seconds);
        self.write(USER, "create", Value::Null, with(object, json!({"metadata": {"uid": uid}})))
    }

    /// Creates an owner and its record, and has the operator hold it.
    pub fn govern(&mut self, owner: Value) -> Value {
        let owner = self.create(owner);
        let record = object("unmoor.dev/v1alpha1", "Teardown", "", text(&owner["metadata"]["uid"]));
        self.create(with(record, json!({"spec": {"owner": owner["metadata"]}})));
        self.set_finalizers(&owner, &[&finalizers(&owner), &[FINALIZER.into()][..]].concat());
        owner
    }

    pub fn patch(&mut self, user: &str, object: &Value, patch: Value) {
        let present = self.present(object);
        let Value::Object(metadata) = &present["metadata"] else { panic!("it has no metadata") };
        let guard =
            json!({"metadata": {"uid": metadata["uid"], "resourceVersion": metadata["resourceVersion"]}});
        self.write(user, "patch", with(patch.clone(), guard), with(present, patch));
    }

    pub fn set_finalizers(&mut self, object: &Value, finalizers: &[Value]) {
        self.patch(OPERATOR_USER, object, json!({"metadata": {"finalizers": finalizers}}));
    }

    pub fn delete(&mut self, user: &str, object: &Value) {
        let present = self.present(object);
        let (uid, version) = (&present["metadata"]["uid"], &present["metadata"]["resourceVersion"]);
        let request = json!({"preconditions": {"uid": uid, "resourceVersion": version}});
        self.write(user, "delete", request, with(present, json!({"metadata": {"deletionTimestamp": "now"}})));
    }

    /// The operator lists pods, with a view to deleting `claim`.
    pub fn look(&mut self, claim: &Value) {
        let (began, ended) = (self.tick(), self.tick());
        self.checks.push(LiveCheck {
            name: text(&claim["metadata"]["name"]).into(),
            began,
            ended,
            sent: ended,
        });
    }

    /// The disk has these things of `volume`.
    pub fn sight(&mut self, volume: &Value, sorts: &[&str]) {
        let traces =
            sorts.iter().map(|sort| format!("{sort} {}", text(&volume["metadata"]["uid"]))).collect();
        let (began, ended) = (self.tick(), self.tick());
        self.sightings.push(Sighting { began, ended, traces });
    }

    pub fn look_and_delete(&mut self, claim: &Value) {
        self.look(claim);
        self.delete(OPERATOR_USER, claim);
    }

    pub fn report(&mut self, owner: &Value, status: Value) {
        let record = self.log.iter().find(|write| write.name == text(&owner["metadata"]["uid"]));
        let record = record.expect("it is governed").response.clone();
        self.patch(OPERATOR_USER, &record, json!({"status": status}));
    }

    pub fn release(&mut self, owner: &Value) {
        self.set_finalizers(owner, &[]);
    }

    pub fn done(&mut self, owner: &Value) {
        self.report(owner, json!({"phase": "Done"}));
    }

    pub fn last(&mut self) -> &mut AuditEvent {
        self.log.last_mut().expect("something was written")
    }

    /// The operator sends the last write again, and it fails.
    pub fn repeat(&mut self, code: u16) {
        let (received, completed, user) = (self.tick(), self.tick(), OPERATOR_USER.into());
        let again =
            AuditEvent { code, received, completed, user, response: Value::Null, ..self.last().clone() };
        self.log.push(again);
    }

    #[track_caller]
    pub fn assert_keeps(&self, rule: Rule) {
        assert_eq!(self.breaches_of(rule), [""; 0]);
    }

    #[track_caller]
    pub fn assert_breaks(&self, rule: Rule, words: &str) {
        let found = self.breaches_of(rule);
        assert!(found.iter().any(|what| what.contains(words)), "{rule:?} has only these breaches: {found:?}");
    }

    pub fn evidence(&self) -> Evidence<'_> {
        Evidence { log: &self.log, checks: &self.checks, sightings: &self.sightings, forbid_repeats: true }
    }

    fn breaches_of(&self, rule: Rule) -> Vec<String> {
        let breaches = breaches(&self.evidence()).into_iter();
        breaches.filter(|breach| breach.rule == rule).map(|breach| breach.what).collect()
    }

    fn present(&self, object: &Value) -> Value {
        let is_it = |write: &&AuditEvent| write.response["metadata"]["uid"] == object["metadata"]["uid"];
        self.log.iter().rfind(is_it).expect("it was created").response.clone()
    }

    fn write(&mut self, user: &str, verb: &str, request: Value, object: Value) -> Value {
        let response = with(object, json!({"metadata": {"resourceVersion": self.seconds.to_string()}}));
        let (received, completed) = (self.tick(), self.tick());
        self.log.push(AuditEvent {
            user: user.into(),
            user_agent: String::new(),
            verb: verb.into(),
            group: text(&response["apiVersion"]).split_once('/').unwrap_or_default().0.into(),
            resource: text(&response["kind"]).to_lowercase() + "s",
            subresource: String::new(),
            namespace: text(&response["metadata"]["namespace"]).into(),
            name: text(&response["metadata"]["name"]).into(),
            code: 200,
            request,
            response: response.clone(),
            received,
            completed,
        });
        response
    }

    fn tick(&mut self) -> Timestamp {
        self.seconds += 1;
        Timestamp::from_second(self.seconds).expect("it is small")
    }
}

fn finalizers(object: &Value) -> Vec<Value> {
    items(&object["metadata"]["finalizers"]).to_vec()
}
