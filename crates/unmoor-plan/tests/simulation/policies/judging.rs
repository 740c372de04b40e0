//! What consent and an object's surroundings make of it, on a cluster where only the test acts.

use std::sync::Arc;

use serde_json::{Value, json};
use unmoor_core::{Draft, Fields, Inputs, Owner, Question, SubjectId};
use unmoor_teardown::{OWNER_PLANNER, POLICY_PLANNER};

use super::decisions::carry_out_with;
use crate::cluster::{Server, Stored, items, text};
use crate::policies::manifests::*;

/// The owner `ann` has the claim `data`.
struct Case {
    server: Server,
    ann: Arc<Stored>,
    inputs: Inputs,
}

impl Case {
    /// `rules` replace fields of a policy that deletes claims and then ConfigMaps.
    fn new(rules: Value) -> Case {
        let mut server = Server::default();
        server.create(definition()).unwrap();
        let mut spec = json!({"owner": owner_selector(true), "stages": stages(selector(CONFIG))});
        rules.as_object().unwrap().iter().for_each(|(field, value)| spec[field] = value.clone());
        server.create(object(POLICY, "policy", spec)).unwrap();
        carry_out_with(&mut server, &POLICY_PLANNER.subject(SubjectId::named("policy")), &Inputs::default());
        server.create(member(CLAIM, "data", "red")).unwrap();
        let ann = server.create(member(OWNER, "ann", "red")).unwrap();
        Case { server, ann, inputs: Inputs::default() }
    }

    fn add(&mut self, object: Value) -> Arc<Stored> {
        self.server.create(object).unwrap()
    }

    fn edit(&mut self, kind: &str, name: &str, change: impl FnOnce(&mut Value)) {
        let object = self.server.state.get(kind, name).unwrap().clone();
        self.server.edit(&object, change);
    }

    fn put_claim_under(&mut self, controller: &Stored) {
        self.edit(CLAIM, "data", |json| *json = controlled_by(controller, json.take()));
    }

    fn plan(&mut self, owner: &Stored) {
        let subject = OWNER_PLANNER.subject(SubjectId::owner(Owner::of(&owner.object())));
        carry_out_with(&mut self.server, &subject, &self.inputs);
    }

    fn record(&self) -> &Stored {
        self.server.state.all(RECORD).find(|record| record.spec()["owner"]["name"] == "ann").unwrap()
    }

    /// Deletes `ann`. Returns `deleted` if the claim then is, or the first reason and kind in the status.
    fn fate(&mut self) -> String {
        let ann = self.ann.clone();
        self.plan(&ann);
        self.server.discard(&ann);
        self.plan(&ann);
        if self.server.state.get(CLAIM, "data").unwrap().terminating {
            "deleted".to_owned()
        } else {
            self.findings().remove(0)
        }
    }

    fn findings(&self) -> Vec<String> {
        let all = items(&self.record().status()["kept"]).chain(items(&self.record().status()["blockers"]));
        all.map(|finding| format!("{} {}", text(&finding["reason"]), text(&finding["kind"]))).collect()
    }
}

fn stages(config_maps: Value) -> Value {
    json!([{"name": "claims", "delete": [selector(CLAIM)]}, {"name": "rest", "delete": [config_maps]}])
}

#[test]
fn delete_if_must_hold() {
    let fate = |group: &str| Case::new(json!({"deleteIf": format!("owner.spec.group == '{group}'")})).fate();
    assert_eq!([fate("red"), fate("blue")], ["deleted", "NoConsent PersistentVolumeClaim"]);
}

#[test]
fn a_policy_that_is_narrowed_or_replaced_spares_an_owner_that_is_held_already() {
    for is_replaced in [false, true] {
        let mut case = Case::new(json!({}));
        let user = case.add(pod("web", "data"));
        assert_eq!(case.fate(), "InUse Pod");
        case.edit(POLICY, "policy", |json| json["spec"]["owner"]["matchLabels"] = json!({"governed": "no"}));
        if is_replaced {
            let policy = case.server.state.get(POLICY, "policy").unwrap().clone();
            case.server.remove(&policy);
            case.add(policy.json.clone());
        }
        case.server.remove(&user);
        assert_eq!(case.fate(), "NoConsent PersistentVolumeClaim");
    }
}

#[test]
fn an_owner_that_lost_its_label_just_before_it_went_gives_no_consent() {
    let mut case = Case::new(json!({"stages": [], "afterwards": stages(selector(CONFIG))}));
    case.edit(OWNER, "ann", |json| *json = held_by(FOREIGN_FINALIZER, json.take()));
    let ann = case.ann.clone();
    case.plan(&ann);
    case.server.discard(&ann);
    case.plan(&ann);
    case.edit(OWNER, "ann", |json| json["metadata"]["labels"] = Value::Null);
    let last = case.server.state.get(OWNER, "ann").unwrap().clone();
    case.server.remove(&last);
    case.inputs.last_seen = Some(last.seen_as(&ann.object().kind, &Fields::of(&["metadata", "spec"])));
    assert_eq!(case.fate(), "NoConsent PersistentVolumeClaim");
}

#[test]
fn only_pods_are_named_as_holding_a_claim_that_is_going() {
    let mut case = Case::new(json!({}));
    assert_eq!(case.fate(), "deleted");
    case.add(pod("web", "data"));
    case.add(object(STATEFUL_SET, "web", json!({"template": {"spec": pod("web", "data")["spec"]}})));
    case.fate();
    assert_eq!(case.findings(), ["InUse Pod", "Terminating PersistentVolumeClaim"]);
}

#[test]
fn a_protection_on_its_volume_holds_a_claim_and_a_verdict_alone_does_not() {
    for (key, expected) in
        [("unmoor.dev/protect", "Protected PersistentVolume"), ("unmoor.dev/blocked", "deleted")]
    {
        let mut case = Case::new(json!({}));
        let claim = json!({"namespace": HOME, "name": "data", "uid": case.server.state.get(CLAIM, "data").unwrap().uid});
        case.add(annotated(key, "audit", object(VOLUME, "disk", json!({"claimRef": claim}))));
        case.edit(CLAIM, "data", |json| json["spec"]["volumeName"] = "disk".into());
        assert_eq!(case.fate(), expected);
    }
}

#[test]
fn a_controller_keeps_a_claim_unless_it_is_going_or_goes_with_the_same_owner() {
    for (group, is_going, expected) in [
        ("blue", false, "Controlled PersistentVolumeClaim"),
        ("blue", true, "deleted"),
        ("red", false, "deleted"),
    ] {
        let mut case = Case::new(json!({}));
        let controller = case.add(held_by(FOREIGN_FINALIZER, member(CONFIG, "boss", group)));
        case.put_claim_under(&controller);
        is_going.then(|| case.server.discard(&controller));
        assert_eq!(case.fate(), expected);
    }
}

#[test]
fn another_owners_say_in_a_controller_reaches_its_claim() {
    let fate = |shares: &str, is_going: bool| {
        let config_maps = json!({"apiVersion": "v1", "kind": CONFIG, "where": format!("owner.spec.group == 'red' || {shares}")});
        let mut case = Case::new(json!({"stages": stages(config_maps)}));
        let controller = case.add(member(CONFIG, "boss", "red"));
        case.put_claim_under(&controller);
        let bob = case.add(member(OWNER, "bob", "blue"));
        case.plan(&bob);
        is_going.then(|| case.server.discard(&bob));
        case.fate()
    };
    assert_eq!(fate("true", false), "Controlled PersistentVolumeClaim");
    assert_eq!(fate("owner.spec.absent == 1", false), "Shared Database");
    assert_eq!(fate("true", true), "deleted");
}

#[test]
fn an_object_that_keeps_coming_back_is_deleted_three_more_times() {
    let mut case =
        Case::new(json!({"stages": [{"name": "all", "delete": [selector(CLAIM), selector(CONFIG)]}]}));
    let is_deleted = |_| {
        case.add(member(CONFIG, "weed", "red"));
        case.fate();
        case.server.state.get(CONFIG, "weed").is_none()
    };
    assert_eq!([0; 5].map(is_deleted), [true, true, true, true, false]);
}

#[test]
fn a_release_is_taken_back_after_its_owner_is_marked_and_not_beside_another_write_of_its_record() {
    const RELEASED: &str = "2027-01-05T12:00:00.000000Z";
    for (annotations, written) in [
        (json!({}), OWNER),
        (json!({"unmoor.dev/put-off": RELEASED}), RECORD),
        (json!({"unmoor.dev/put-off": RELEASED, "unmoor.dev/keep": "true"}), RECORD),
    ] {
        let mut case = Case::new(json!({}));
        case.add(pod("web", "data"));
        case.fate();
        case.edit(RECORD, &case.record().name.clone(), |json| json["spec"]["releasedAt"] = RELEASED.into());
        case.edit(OWNER, "ann", |json| json["metadata"]["annotations"] = annotations);
        let id = SubjectId::owner(Owner::of(&case.ann.object()));
        let draft = Draft::new(
            Question { planner: &OWNER_PLANNER, id, inputs: case.inputs, state: () },
            &case.server,
        );
        assert_eq!(Vec::from_iter(draft.actions().iter().map(|it| it.target().kind.name())), [written]);
    }
}
