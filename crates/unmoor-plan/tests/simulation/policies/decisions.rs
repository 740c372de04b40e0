//! Single decisions, each on a cluster that stands still.

use serde_json::{Value, json};
use unmoor_core::{Draft, Inputs, Owner, Question, Subject, SubjectId};
use unmoor_teardown::{OWNER_PLANNER, POLICY_PLANNER};

use crate::cluster::{Server, api, items, text};
use crate::policies::manifests::*;
use crate::programs::REGISTRY;

const DATA: &str = "data-web-0";

fn carry_out(server: &mut Server, subject: &Subject) {
    carry_out_with(server, subject, &Inputs::default())
}

pub fn carry_out_with(server: &mut Server, subject: &Subject, inputs: &Inputs) {
    let at_rest = (0..50).any(|_| {
        let planner = REGISTRY.planner(subject.planner).unwrap();
        let draft = Draft::new(
            Question { planner, id: subject.id.clone(), inputs: inputs.clone(), state: () },
            server,
        );
        let next = draft.actions().iter().chain(draft.reports()).next();
        next.map(|action| assert!(api::write(server, action).is_ok(), "{action:?} is outdated")).is_none()
    });
    assert!(at_rest, "{subject} writes without end");
}

fn with_policy(selector: Value) -> Server {
    let mut server = Server::default();
    server.create(definition()).unwrap();
    let spec = json!({"owner": owner_selector(false), "stages": [{"name": "only", "delete": [selector]}]});
    server.create(object(POLICY, "policy", spec)).unwrap();
    carry_out(&mut server, &POLICY_PLANNER.subject(SubjectId::named("policy")));
    server
}

/// What becomes of a claim when its owner is deleted: `deleted`, or the reason and kind in the status.
fn fate(annotations: Value, neighbour: Option<Value>) -> String {
    let mut server = with_policy(selector(CLAIM));
    let mut claim = member(CLAIM, DATA, "red");
    claim["metadata"]["annotations"] = annotations;
    claim["spec"]["volumeName"] = "disk".into();
    server.create(claim).unwrap();
    neighbour.into_iter().for_each(|neighbour| drop(server.create(neighbour)));
    let owner = server.create(member(OWNER, "ann", "red")).unwrap();
    let subject = OWNER_PLANNER.subject(SubjectId::owner(Owner::of(&owner.object())));
    carry_out(&mut server, &subject);
    server.discard(&owner);
    carry_out(&mut server, &subject);
    if server.state.get(CLAIM, DATA).unwrap().terminating {
        return "deleted".to_owned();
    }
    let status = &server.state.all(RECORD).next().unwrap().json["status"];
    let finding = items(&status["blockers"]).chain(items(&status["kept"])).next().unwrap();
    format!("{} {}", text(&finding["reason"]), text(&finding["kind"]))
}

fn neighbour(api_version: &str, kind: &str, spec: Value) -> Value {
    let mut neighbour = object(kind, "web", spec);
    neighbour["apiVersion"] = api_version.into();
    neighbour
}

fn group_snapshot(source: Value) -> Value {
    neighbour("groupsnapshot.storage.k8s.io/v1", "VolumeGroupSnapshot", json!({"source": source}))
}

fn template(claim: &str) -> Value {
    json!({"template": {"spec": pod("web", claim)["spec"]}, "replicas": 0})
}

#[test]
fn an_owner_is_held_only_after_its_slices_and_its_record_are_stored() {
    let mut server = with_policy(selector(CLAIM));
    server.create(member(CLAIM, DATA, "red")).unwrap();
    let owner = server.create(member(OWNER, "ann", "red")).unwrap();
    let start = server.revision();
    carry_out(&mut server, &OWNER_PLANNER.subject(SubjectId::owner(Owner::of(&owner.object()))));
    let written = Vec::from_iter(server.log[start..].iter().map(|change| &*change.object.kind));
    assert_eq!(written[..4], [SLICE, RECORD, RECORD, OWNER]);
}

#[test]
fn each_kind_of_user_holds_a_claim() {
    let users = [
        pod("web", DATA),
        stateful_set("web"),
        neighbour("apps/v1", "Deployment", template(DATA)),
        neighbour("apps/v1", "ReplicaSet", template(DATA)),
        neighbour("apps/v1", "DaemonSet", template(DATA)),
        neighbour("v1", "ReplicationController", template(DATA)),
        neighbour("batch/v1", "Job", template(DATA)),
        neighbour("batch/v1", "CronJob", json!({"suspend": true, "jobTemplate": {"spec": template(DATA)}})),
        group_snapshot(json!({"selector": {"matchLabels": {"group": "red"}}})),
        group_snapshot(json!({"selector": {"matchExpressions": [{"key": "group", "operator": "Exists"}]}})),
        group_snapshot(json!({"selector": {}})),
        neighbour("v1", CLAIM, json!({"dataSource": {"kind": CLAIM, "name": DATA}})),
        neighbour(
            "storage.k8s.io/v1",
            "VolumeAttachment",
            json!({"source": {"persistentVolumeName": "disk"}}),
        ),
    ];
    for user in users {
        let expected = format!("InUse {}", text(&user["kind"]));
        assert_eq!(fate(Value::Null, Some(user)), expected);
    }
}

#[test]
fn what_cannot_mount_a_claim_does_not_hold_it() {
    let mut elsewhere = pod("web", DATA);
    elsewhere["metadata"]["namespace"] = "elsewhere".into();
    let not_red = json!([{"key": "group", "operator": "NotIn", "values": ["red"]}]);
    for bystander in [
        elsewhere,
        pod("web", "data-web-1"),
        stateful_set("we"),
        stateful_set("web-0"),
        group_snapshot(json!({"selector": {"matchLabels": {"group": "blue"}}})),
        group_snapshot(json!({"selector": {"matchExpressions": not_red}})),
        group_snapshot(json!({"volumeGroupSnapshotContentName": "taken"})),
    ] {
        assert_eq!(fate(Value::Null, Some(bystander.clone())), "deleted", "{bystander}");
    }
}

#[test]
fn annotations_keep_a_claim() {
    const ARGO: &str = "argocd.argoproj.io/sync-options";
    let kept = format!("KeepAnnotation {CLAIM}");
    for (key, value, expected) in [
        ("unmoor.dev/keep", "true", &*kept),
        ("unmoor.dev/keep", "yes", &kept),
        ("unmoor.dev/keep", "false", "deleted"),
        ("helm.sh/resource-policy", "keep", &kept),
        (ARGO, "Validate=false, Delete=false", &kept),
        (ARGO, "Prune=false", &kept),
        (ARGO, "Validate=false", "deleted"),
    ] {
        assert_eq!(fate(json!({key: value}), None), expected, "{key}: {value}");
    }
}

#[test]
fn a_policy_says_where_it_may_not_reach() {
    for (kind, field, value, expected) in [
        (CLAIM, "allNamespaces", json!(true), "needs allowOutsideNamespace"),
        (VOLUME, "all", json!(true), "needs allowOutsideNamespace"),
        (VOLUME, "namespace", json!(HOME), "is cluster-scoped"),
        (CLAIM, "namespace", json!(HOME), "every kind can be read"),
    ] {
        let mut selector = selector(kind);
        selector[field] = value;
        let server = with_policy(selector);
        let ready = &server.state.get(POLICY, "policy").unwrap().json["status"]["conditions"][0];
        assert!(text(&ready["message"]).contains(expected), "{kind} with {field}: {ready}");
    }
}
