mod displacing;
mod leaving;
mod pair;
mod purging;
mod putting;
mod returning;

use serde_json::{Value, json};
use unmoor_api::TrashState;
use unmoor_api::names::{POLICY_DEFINITION, TRASH_ANNOTATION, TRASH_FINALIZER};
use unmoor_core::testing::TestCluster;
use unmoor_core::{Body, Inputs, Kind, Kinds, Object, SubjectId, View, kinds};

use super::*;

const NOON: &str = "2027-01-05T12:00:00Z";

fn claim(is_deleted: bool, others: &[&str], held_since: Option<&str>) -> Value {
    let metadata = json!({
        "namespace": "shop",
        "name": "data",
        "uid": "claim",
        "deletionTimestamp": is_deleted.then_some("2027-01-05T09:00:00Z"),
        "finalizers": ([others, &[TRASH_FINALIZER]].concat()),
        "annotations": {"unmoor.dev/delete-after": "1h", "unmoor.dev/held-since": held_since},
    });
    json!({"metadata": metadata, "spec": {"volumeName": "disk"}, "status": {"phase": "Bound"}})
}

fn volume(policy: &str, claim_uid: &str, phase: &str, mark: Option<&Value>) -> Value {
    let metadata =
        json!({"name": "disk", "uid": "disk", "annotations": {TRASH_ANNOTATION: mark.map(Value::to_string)}});
    let claim = json!({"namespace": "shop", "name": "data", "uid": claim_uid});
    let spec =
        json!({"persistentVolumeReclaimPolicy": policy, "claimRef": claim, "csi": {"volumeHandle": "a"}});
    json!({"metadata": metadata, "spec": spec, "status": {"phase": phase}})
}

/// What both planners write at noon, each as the object's name and the patch.
fn writes(claim: &Value, volume: &Value, forbidden: Option<&'static Kind>) -> Vec<(String, Value)> {
    let definition = json!({"metadata": {"name": POLICY_DEFINITION}});
    let objects: Vec<(&Kind, Value)> = vec![
        (&kinds::CLAIM, claim.clone()),
        (&kinds::VOLUME, volume.clone()),
        (&kinds::DEFINITION, definition),
    ];
    let (cluster, inputs) = (
        TestCluster::of(&Kinds::default(), objects, forbidden),
        Inputs { now: NOON.parse().unwrap(), ..Inputs::default() },
    );
    let view = View::new(&cluster, &inputs);
    let subjects = [(&COVER_PLANNER, "shop/data"), (&TRASH_PLANNER, "/disk")];
    let actions = subjects
        .into_iter()
        .flat_map(|(planner, id)| (planner.plan)(&SubjectId::Named(id.into()), &view, &()).actions);
    let patch = |body: Body| if let Body::MergePatch(patch) = body { patch } else { panic!("not a patch") };
    actions.map(|action| (action.target().name.clone(), patch(action.request().body))).collect()
}

fn targets(claim: &Value, volume: &Value) -> Vec<String> {
    writes(claim, volume, None).into_iter().map(|(name, _)| name).collect()
}

fn mark_in(patch: &Value) -> Value {
    serde_json::from_str(patch["metadata"]["annotations"][TRASH_ANNOTATION].as_str().unwrap()).unwrap()
}

#[test]
fn only_a_delete_volume_that_is_still_the_claims_is_written_before_the_claim_goes() {
    for (policy, claim_uid, written) in
        [("Delete", "claim", "disk"), ("Retain", "claim", "data"), ("Delete", "other", "data")]
    {
        assert_eq!(targets(&claim(true, &[], None), &volume(policy, claim_uid, "Bound", None)), [written]);
    }
}

#[test]
fn a_claim_is_not_let_go_while_its_volume_cannot_be_read() {
    assert_eq!(
        writes(&claim(true, &[], None), &volume("Retain", "claim", "Bound", None), Some(&kinds::VOLUME)),
        []
    );
}

#[test]
fn the_ten_minutes_do_not_run_while_a_pod_holds_the_claim() {
    let disk = volume("Delete", "claim", "Bound", None);
    let (other, in_use) = ("example.com/cleanup", "kubernetes.io/pvc-protection");
    assert_eq!(targets(&claim(true, &[other, in_use], None), &disk), [""; 0]);
    assert_eq!(targets(&claim(true, &[other], None), &disk), ["data"]);
    assert_eq!(targets(&claim(true, &[other], Some("2027-01-05T11:50:01Z")), &disk), [""; 0]);
    let overdue = writes(&claim(true, &[other], Some("2027-01-05T11:50:00Z")), &disk, None);
    assert_eq!(mark_in(&overdue[0].1)["noExpiry"], "example.com/cleanup held its claim for over 10m");
}

#[test]
fn a_restored_volume_gets_delete_only_when_bound_and_is_written_again_if_its_claim_goes_first() {
    let mark = json!({
        "volumeUID": "disk",
        "reclaimPolicy": "Delete",
        "claim": {"uid": "earlier"},
        "deletedAt": "2027-01-01T00:00:00Z",
        "claimDeleted": true,
        "restoredTo": "claim",
    });
    let restored = |phase: &str| volume("Retain", "claim", phase, Some(&mark));
    assert_eq!(targets(&claim(false, &[], None), &restored("Released")), [""; 0]);
    let mut uncovered = claim(false, &[], None);
    uncovered["metadata"]["finalizers"] = json!([]);
    assert_eq!(targets(&uncovered, &restored("Bound")), ["data"]);
    let given_back = writes(&claim(false, &[], None), &restored("Bound"), None);
    assert_eq!(given_back[0].1["spec"]["persistentVolumeReclaimPolicy"], "Delete");

    let deleted = claim(true, &[], None);
    let [(_, patch)] = &writes(&deleted, &restored("Bound"), None)[..] else { panic!("not one write") };
    let anew = mark_in(patch);
    assert_eq!((&anew["claim"]["uid"], &anew["deletedAt"]), (&json!("claim"), &Value::Null));
    assert_eq!(targets(&deleted, &volume("Retain", "claim", "Bound", Some(&anew))), ["data"]);
}

#[test]
fn a_released_volume_that_an_early_mark_may_have_adopted_is_not_in_the_trash() {
    let is_trashed = |name: &str, claim_deleted: bool| {
        let mark = json!({"volumeUID": "disk", "reclaimPolicy": "Delete", "claim": {"uid": "ours"}, "claimDeleted": claim_deleted});
        let mut volume = volume("Retain", "ours", "Released", Some(&mark));
        volume["metadata"]["name"] = name.into();
        Trashed::of(&Object::new(&kinds::VOLUME, volume, &Default::default(), None)).is_some()
    };
    assert!(is_trashed("pvc-ours", false) && is_trashed("by-hand", false) && is_trashed("pvc-else", true));
    assert!(!is_trashed("pvc-else", false));
}

/// The volume `disk` is in the trash, and its hour is over.
fn expired() -> TestCluster {
    let mut cluster = TestCluster::installed(&Kinds::default());
    cluster.inputs.now = NOON.parse().unwrap();
    let mark = json!({
        "volumeUID": "disk", "reclaimPolicy": "Delete", "deleteAfter": "1h", "claimDeleted": true,
        "deletedAt": "2020-01-01T00:00:00Z", "claim": {"uid": "data"},
    });
    cluster.put(&kinds::VOLUME, json!({
        "metadata": {"name": "disk", "annotations": {"unmoor.dev/trash": mark.to_string()}},
        "spec": {"persistentVolumeReclaimPolicy": "Retain", "claimRef": {"namespace": "shop", "name": "data", "uid": "data"}},
        "status": {"phase": "Released"},
    }));
    cluster
}

#[test]
fn a_move_waits_if_its_claim_went_after_the_volume_was_read() {
    let order = unmoor_api::RestoreOrder {
        volume: "disk".into(),
        namespace: "shop".into(),
        claim: "archive".into(),
        moves: Some("shop/data".into()),
        ..Default::default()
    };
    for (phase, waits) in [("Bound", true), ("Released", false)] {
        let mut cluster = TestCluster::installed(&Kinds::default());
        cluster.put(&kinds::VOLUME, volume("Delete", "claim", phase, None));
        cluster.put(&kinds::NAMESPACE, json!({"metadata": {"name": "shop"}}));
        let (home, view) = (cluster.object(&kinds::NAMESPACE, "/shop"), View::new(&cluster, &cluster.inputs));
        let by_admin = Restore { order: &order, is_dry_run: false, is_abroad: false }.next(&view);
        for next in [by_admin, request::next(&order, &home, false, &view)] {
            let Ok(Progress::Step(step)) = next else { panic!("not a step") };
            assert_eq!(step == unmoor_api::RestoreStep::Wait, waits, "{step:?}");
        }
    }
}

/// Kubernetes has given the reserved `disk` to a claim that a controller made, and that names this volume.
fn taken_up(named: Option<&str>) -> TestCluster {
    let mut cluster = TestCluster::installed(&Kinds::default());
    let mark = json!({
        "volumeUID": "disk", "reclaimPolicy": "Delete", "claimDeleted": true, "claim": {"uid": "earlier"},
        "reservation": {"claim": "shop/data", "namespaceUID": "shop", "since": NOON},
    });
    cluster.put(&kinds::VOLUME, volume("Retain", "claim", "Bound", Some(&mark)));
    let metadata = json!({"namespace": "shop", "name": "data", "uid": "claim"});
    cluster.put(&kinds::CLAIM, json!({"metadata": metadata, "spec": {"volumeName": named}}));
    cluster
}

#[test]
fn a_restore_shows_on_its_volume_until_it_shows_on_its_claim() {
    for (named, is_reserved) in [(None, true), (Some("other"), true), (Some("disk"), false)] {
        let mut cluster = taken_up(named);
        cluster.settle(&TRASH_PLANNER, "/disk");
        let (disk, claim) =
            (cluster.object(&kinds::VOLUME, "/disk"), cluster.object(&kinds::CLAIM, "shop/data"));
        assert_eq!(unmoor_core::trash_mark::reservation(&disk).is_some(), is_reserved, "{named:?}");
        assert_eq!(begun([&claim].into_iter()).is_empty(), is_reserved, "{named:?}");
    }
}

fn replacing() -> unmoor_api::RestoreOrder {
    unmoor_api::RestoreOrder {
        volume: "disk".into(),
        namespace: "shop".into(),
        claim: "data".into(),
        replace: true,
        ..Default::default()
    }
}

#[test]
fn a_restore_is_not_done_if_its_claim_got_another_volume() {
    let (order, mut cluster) = (replacing(), taken_up(Some("other")));
    cluster.patch(&kinds::CLAIM, "shop/data", json!({"status": {"phase": "Bound"}}));
    let next = Restore { order: &order, is_dry_run: false, is_abroad: false }.next(&cluster.view());
    assert!(matches!(next, Ok(Progress::Step(unmoor_api::RestoreStep::Refused { .. }))));
}

#[test]
fn a_reservation_ends_if_its_claim_goes_before_it_is_bound() {
    for policy in ["Delete", "Retain"] {
        let mut cluster = taken_up(None);
        let mark = mark_in(cluster.json(&kinds::VOLUME, "/disk"))
            .to_string()
            .replace("\"Delete\"", &format!("{policy:?}"));
        let released =
            json!({"metadata": {"annotations": {TRASH_ANNOTATION: mark}}, "status": {"phase": "Released"}});
        cluster.patch(&kinds::VOLUME, "/disk", released);
        cluster.delete(&kinds::CLAIM, "shop/data");
        assert_eq!(restorable("shop", true, &cluster.view()).unwrap()[0].state, TrashState::Retained);
        cluster.settle(&TRASH_PLANNER, "/disk");
        let mark = mark_in(cluster.json(&kinds::VOLUME, "/disk"));
        assert_eq!((&mark["reservation"], &mark["reclaimPolicy"]), (&Value::Null, &json!(policy)));
        assert!(mark["noExpiry"].is_string());
    }
}

#[test]
fn a_restore_sees_a_volume_that_still_says_bound_once_its_claim_has_gone() {
    let mut cluster = TestCluster::installed(&Kinds::default());
    let mark = json!({"volumeUID": "disk", "reclaimPolicy": "Delete", "claimDeleted": true, "claim": {"uid": "claim"}});
    cluster.put(&kinds::VOLUME, volume("Retain", "claim", "Bound", Some(&mark)));
    let states = |cluster: &TestCluster| {
        Vec::from_iter(
            restorable("shop", false, &cluster.view()).unwrap().into_iter().map(|entry| entry.state),
        )
    };
    assert_eq!(states(&cluster), [TrashState::InTrash]);
    cluster.put(&kinds::CLAIM, claim(true, &[], None));
    assert_eq!(states(&cluster), [TrashState::Held]);
    cluster.put(&kinds::CLAIM, claim(false, &[], None));
    assert_eq!(states(&cluster), []);
}

#[test]
fn a_claim_that_asks_for_a_reserved_volume_is_marked_before_it_gets_that() {
    let mut cluster = taken_up(Some("disk"));
    cluster.patch(
        &kinds::VOLUME,
        "/disk",
        json!({"spec": {"claimRef": {"uid": null}}, "status": {"phase": "Available"}}),
    );
    cluster.put(&kinds::NAMESPACE, json!({"metadata": {"name": "shop"}}));
    let next = Restore { order: &replacing(), is_dry_run: false, is_abroad: false }.next(&cluster.view());
    assert!(matches!(next, Ok(Progress::Write(write)) if write.target().name == "data"));
}

#[test]
fn a_replace_reserves_its_volume_before_it_touches_the_claim_in_the_way() {
    let mut cluster = TestCluster::installed(&Kinds::default());
    let mut in_the_way = claim(false, &[], None);
    in_the_way["spec"]["volumeName"] = "other".into();
    cluster.put(&kinds::CLAIM, in_the_way);
    cluster.put(&kinds::VOLUME, volume("Retain", "earlier", "Released", None));
    cluster.patch(&kinds::VOLUME, "/disk", json!({"spec": {"capacity": {"storage": "1Gi"}}}));
    cluster.patch(
        &kinds::CLAIM,
        "shop/data",
        json!({"spec": {"resources": {"requests": {"storage": "1Gi"}}}}),
    );
    cluster.put(&kinds::NAMESPACE, json!({"metadata": {"name": "shop"}}));
    let order = unmoor_api::RestoreOrder { displaces: Some("claim".into()), ..replacing() };
    let next = Restore { order: &order, is_dry_run: false, is_abroad: false }.next(&cluster.view());
    assert!(matches!(next, Ok(Progress::Write(write)) if write.target().name == "disk"));
}

#[test]
fn a_marked_volume_stays_in_mind_while_its_claim_does_not_name_it() {
    let is_forgotten = |volume_name: Option<&str>| {
        let (mut cluster, mut claim) = (expired(), claim(false, &[], None));
        claim["spec"]["volumeName"] = json!(volume_name);
        cluster.put(&kinds::CLAIM, claim);
        cluster.patch(&kinds::VOLUME, "/disk", json!({"spec": {"claimRef": {"uid": "claim"}}}));
        (TRASH_PLANNER.plan)(&SubjectId::Named("/disk".into()), &cluster.view(), &()).forget
    };
    assert!(is_forgotten(Some("disk")) && !is_forgotten(None));
}

#[test]
fn a_released_delete_volume_is_not_restored_although_its_claim_was_still_seen() {
    let order = unmoor_api::RestoreOrder {
        volume: "disk".into(),
        namespace: "shop".into(),
        claim: "data".into(),
        replace: true,
        displaces: Some("claim".into()),
        ..Default::default()
    };
    for phase in ["Released", "Failed"] {
        let mut cluster = TestCluster::installed(&Kinds::default());
        cluster.put(&kinds::VOLUME, volume("Delete", "claim", phase, None));
        cluster.put(&kinds::CLAIM, claim(true, &[], None));
        cluster.put(&kinds::NAMESPACE, json!({"metadata": {"name": "shop"}}));
        let next = Restore { order: &order, is_dry_run: false, is_abroad: false }.next(&cluster.view());
        assert!(
            matches!(next, Ok(Progress::Step(unmoor_api::RestoreStep::Refused { cause })) if cause.contains("erased"))
        );
    }
}
