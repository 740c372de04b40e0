//! What becomes of each recorded object.

use super::*;

const DELETED: &str = "deleted";

fn config_map() -> Kind {
    Kind::new("v1", "ConfigMap")
}

fn mounting(claim: &str) -> Value {
    json!({"spec": {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": claim}}]}})
}

fn controlled_by(api_version: &str, kind: &str, name: &str) -> Value {
    let parent =
        json!({"apiVersion": api_version, "kind": kind, "name": name, "uid": name, "controller": true});
    json!({"metadata": {"ownerReferences": [parent]}})
}

impl World {
    fn bound(self, policy: &str, annotations: Value) -> World {
        let claim = json!({"namespace": "shop", "name": "data", "uid": "data"});
        let spec = json!({"persistentVolumeReclaimPolicy": policy, "claimRef": claim});
        self.has(&kinds::CLAIM, "shop/data", json!({"spec": {"volumeName": "disk"}})).has(
            &kinds::VOLUME,
            "/disk",
            json!({"metadata": {"annotations": annotations}, "spec": spec}),
        )
    }

    /// `deleted`, or else the reasons that the teardown gives.
    fn fate(&self) -> String {
        if self.0.json(&kinds::CLAIM, "shop/data").is_null() {
            return DELETED.to_owned();
        }
        let record = self.0.object(&TEARDOWN, &World::record_id("first", "ours"));
        let status = record.record_status().unwrap();
        Vec::from_iter(status.kept.iter().chain(&status.blockers).map(|finding| &*finding.reason)).join(" ")
    }

    fn torn_down(self) -> World {
        self.track("shop/ours").delete(&app(), "shop/ours").track("shop/ours")
    }
}

#[test]
fn a_volumes_marks_hold_its_claim_if_the_delete_would_reach_it() {
    let (kept, protected) = (json!({"unmoor.dev/keep": "true"}), json!({"unmoor.dev/protect": "orders"}));
    let temporary = controlled_by("velero.io/v2alpha1", "DataUpload", "gone");
    for (world, fate) in [
        (World::new().bound("Delete", json!({})), DELETED),
        (World::new().bound("Delete", kept.clone()), "KeepAnnotation"),
        (World::new().bound("Retain", kept), DELETED),
        (World::new().bound("Delete", protected.clone()), "Protected"),
        (World::new().bound("Delete", protected).has(&kinds::CLAIM, "shop/data", temporary), DELETED),
    ] {
        assert_eq!(world.torn_down().fate(), fate);
    }
}

#[test]
fn a_claim_in_use_waits_and_one_that_is_going_names_the_pods_that_hold_it() {
    let mounted = || World::new().has(&kinds::POD, "shop/db", mounting("data"));
    assert_eq!(mounted().torn_down().fate(), "InUse");
    let going =
        json!({"metadata": {"finalizers": ["kubernetes.io/pvc-protection"], "deletionTimestamp": NOON}});
    assert_eq!(mounted().has(&kinds::CLAIM, "shop/data", going).torn_down().fate(), "InUse Terminating");
}

#[test]
fn a_claim_that_comes_back_three_times_is_then_left_and_named() {
    let of_the_group = |uid: &str| json!({"metadata": {"uid": uid, "labels": {"group": "db"}}});
    let held = World::new().has(&kinds::CLAIM, "shop/logs", of_the_group("logs"));
    let mut world = held.has(&kinds::POD, "shop/db", mounting("logs")).torn_down();
    for uid in ["second", "third", "fourth", "fifth"] {
        assert_eq!(world.fate(), DELETED);
        world = world.has(&kinds::CLAIM, "shop/data", of_the_group(uid)).track("shop/ours");
    }
    assert!(world.fate().contains("Recreated"));
}

#[test]
fn a_claim_stays_with_a_controller_that_stays() {
    let controlled = |metadata: Value| {
        World::new().has(&kinds::CLAIM, "shop/data", controlled_by("v1", "ConfigMap", "parent")).has(
            &config_map(),
            "shop/parent",
            json!({"metadata": metadata}),
        )
    };
    assert_eq!(controlled(json!({})).torn_down().fate(), "Controlled");
    let going = json!({"finalizers": ["example.com/a"], "deletionTimestamp": NOON});
    assert_eq!(controlled(going).torn_down().fate(), DELETED);

    // A later stage deletes the controller, and so does their policy.
    let parents = || with(stages(json!({"kind": "ConfigMap"}))[0].clone(), json!({"name": "parents"}));
    let both = json!({"metadata": {"generation": 2}, "spec": {"stages": [stages(json!({}))[0], parents()]}});
    let shared = |rules: Value| {
        let world = controlled(json!({"labels": {"group": "db"}}));
        world.their_policy(with(rules, json!({"stages": [parents()]}))).has(&POLICY, "/first", both.clone())
    };
    assert_eq!(shared(json!({})).torn_down().fate(), DELETED);
    assert!(shared(json!({})).theirs().torn_down().fate().contains("Controlled"));
    assert_eq!(shared(json!({"deleteIf": "owner.("})).theirs().torn_down().fate(), "Shared");
    let not_there_yet = shared(json!({})).theirs().track("shop/theirs").delete(&app(), "shop/theirs");
    assert_eq!(not_there_yet.torn_down().fate(), DELETED);
}
