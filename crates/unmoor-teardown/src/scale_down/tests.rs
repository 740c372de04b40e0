use jiff::SignedDuration;
use serde_json::{Value, json};
use unmoor_api::names::{
    SCALED_DOWN_AFTER_ANNOTATION, SCALED_DOWN_ANNOTATION, STATEFUL_SET_POLICY, TRASH_FINALIZER,
};
use unmoor_core::testing::TestCluster;
use unmoor_core::{Object, Registry, SubjectId, Users, kinds};

use super::SCALE_DOWN_PLANNER;
use crate::policy::{POLICY, POLICY_SPEC};

struct Shop(TestCluster);

impl Shop {
    /// The claims 0 to 4, and a set with the pods 1 and 2.
    fn new() -> Shop {
        let mut cluster = TestCluster::installed(Registry::<()>::default().with_kind(&POLICY_SPEC).kinds());
        let claims =
            json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "matchLabels": {"app": "db"}});
        let owner = json!({"apiVersion": "apps/v1", "kind": "StatefulSet", "matchLabels": {"opted": "in"}});
        let spec = json!({"owner": owner, "afterwards": [{"name": "claims", "delete": [claims]}]});
        cluster.patch(&POLICY, &format!("/{STATEFUL_SET_POLICY}"), json!({"spec": spec}));
        for ordinal in 0..5 {
            cluster.patch(
                &kinds::CLAIM,
                &format!("shop/data-db-{ordinal}"),
                json!({"metadata": {"labels": {"app": "db"}}}),
            );
        }
        let mut shop = Shop(cluster);
        shop.edit(json!({
            "metadata": {"labels": {"opted": "in"}, "annotations": {SCALED_DOWN_AFTER_ANNOTATION: "24h"}},
            "spec": {"ordinals": {"start": 1}, "replicas": 2, "volumeClaimTemplates": [{"metadata": {"name": "data"}}]},
        }));
        shop
    }

    fn edit(&mut self, mut patch: Value) {
        let generation = self.0.json(&kinds::STATEFUL_SET, "shop/db")["metadata"]["generation"].as_i64();
        patch["metadata"]["generation"] = json!(generation.unwrap_or(0) + 1);
        self.0.patch(&kinds::STATEFUL_SET, "shop/db", patch);
    }

    /// What the next writes would announce.
    fn events(&self) -> String {
        let plan = (SCALE_DOWN_PLANNER.plan)(&SubjectId::Named("/shop".into()), &self.0.view(), &());
        plan.actions
            .iter()
            .flat_map(|action| action.events())
            .map(|event| event["note"].to_string())
            .collect()
    }

    /// Plans now, and again after so many hours. Returns the ordinals that were deleted.
    fn wait(&mut self, hours: i64) -> String {
        let mut done = self.0.settle(&SCALE_DOWN_PLANNER, "/shop");
        self.0.inputs.now += SignedDuration::from_hours(hours);
        done.extend(self.0.settle(&SCALE_DOWN_PLANNER, "/shop"));
        done.iter().filter_map(|write| write.strip_prefix("Delete PersistentVolumeClaim data-db-")).collect()
    }
}

fn replicas(count: i64) -> Value {
    json!({"spec": {"replicas": count}})
}

#[test]
fn only_ordinals_from_start_plus_replicas_go_and_not_early() {
    let mut shop = Shop::new();
    assert_eq!([shop.wait(23), shop.wait(1), shop.wait(1000)], ["", "34", ""]);
}

#[test]
fn growing_again_resets_only_the_clocks_of_the_claims_that_were_needed() {
    let mut shop = Shop::new();
    shop.wait(23);
    for count in [3, 2] {
        shop.edit(replicas(count));
        shop.wait(0);
    }
    assert_eq!([shop.wait(1), shop.wait(22), shop.wait(1)], ["4", "", "3"]);
}

#[test]
fn whatever_may_hide_a_use_starts_the_clock_afresh() {
    let on_both = |shop: &mut Shop, patch: Value| {
        ["shop/data-db-3", "shop/data-db-4"]
            .into_iter()
            .for_each(|id| shop.0.patch(&kinds::CLAIM, id, patch.clone()))
    };
    let changes: [&dyn Fn(&mut Shop); 5] = [
        &|shop| [4, 2].into_iter().for_each(|count| shop.edit(replicas(count))),
        &|shop| shop.edit(json!({"metadata": {"uid": "successor"}})),
        &|shop| {
            shop.0.patch(&kinds::CLAIM, "shop/data-db-3", json!({"metadata": {"uid": "copy of 3"}}));
            shop.0.patch(&kinds::CLAIM, "shop/data-db-4", json!({"metadata": {"uid": "copy of 4"}}));
        },
        &|shop| on_both(shop, json!({"metadata": {"annotations": {SCALED_DOWN_ANNOTATION: "{"}}})),
        &|shop| {
            let unused = json!({"type": "Unused", "status": "True", "lastTransitionTime": shop.0.inputs.now});
            on_both(shop, json!({"status": {"conditions": [unused]}}));
        },
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let mut shop = Shop::new();
        shop.wait(23);
        change(&mut shop);
        assert_eq!([shop.wait(23), shop.wait(1)], ["", "34"], "{number}");
    }
}

#[test]
fn nothing_goes_without_consent_or_while_a_user_cannot_be_ruled_out() {
    let annotated = |key: &str, value: Value| json!({"metadata": {"annotations": {key: value}}});
    let in_policy = |shop: &mut Shop, spec: Value| {
        shop.0.patch(&POLICY, &format!("/{STATEFUL_SET_POLICY}"), json!({"spec": spec}))
    };
    let operator = json!({"apiVersion": "minio.min.io/v2", "kind": "Tenant", "name": "db", "uid": "tenant"});
    let changes: [&dyn Fn(&mut Shop); 10] = [
        &|shop| shop.edit(replicas(0)),
        &|shop| shop.edit(json!({"metadata": {"labels": null}})),
        &|shop| shop.edit(annotated(SCALED_DOWN_AFTER_ANNOTATION, Value::Null)),
        &|shop| shop.edit(annotated(SCALED_DOWN_AFTER_ANNOTATION, json!("1 day"))),
        &|shop| shop.edit(annotated("unmoor.dev/keep", json!("true"))),
        &|shop| {
            shop.edit(json!({"metadata": {"deletionTimestamp": "2027-01-01T00:00:00Z", "finalizers": ["a"]}}))
        },
        &|shop| shop.edit(json!({"metadata": {"ownerReferences": [operator]}})),
        &|shop| in_policy(shop, json!({"suspend": true})),
        &|shop| in_policy(shop, json!({"mode": "Observe"})),
        &|shop| shop.0.forbidden = Some(kinds::CRON_JOB.clone()),
    ];
    for (number, change) in changes.into_iter().enumerate() {
        let mut shop = Shop::new();
        shop.wait(23);
        change(&mut shop);
        assert_eq!(shop.wait(1000), "", "{number}");
    }
}

#[test]
fn a_claim_that_is_marked_or_another_sets_stays() {
    for metadata in [
        json!({"annotations": {"helm.sh/resource-policy": "keep"}}),
        json!({"annotations": {"unmoor.dev/protect": "audit"}}),
        json!({"labels": {"app": "other"}}),
        json!({"ownerReferences": [{"apiVersion": "a.io/v1", "kind": "B", "name": "c", "uid": "d", "controller": true}]}),
    ] {
        let mut shop = Shop::new();
        shop.0.patch(&kinds::CLAIM, "shop/data-db-3", json!({"metadata": metadata}));
        assert_eq!(shop.wait(1000), "4", "{metadata}");
    }
}

#[test]
fn only_the_set_that_has_shrunk_past_a_claim_is_no_user_of_it() {
    let mut shop = Shop::new();
    let spec = json!({"replicas": 1, "volumeClaimTemplates": [{"metadata": {"name": "data"}}]});
    shop.0.patch(&kinds::STATEFUL_SET, "shop/other", json!({"spec": spec}));
    let (set, other) =
        (shop.0.object(&kinds::STATEFUL_SET, "shop/db"), shop.0.object(&kinds::STATEFUL_SET, "shop/other"));
    let is_unused = |ordinal: u8, set: &Object| {
        let (claim, view) = (shop.0.object(&kinds::CLAIM, &format!("shop/data-db-{ordinal}")), shop.0.view());
        Users::find([&claim], &view).check_scaled_down(&claim, set).is_ok()
    };
    assert_eq!([is_unused(3, &set), is_unused(2, &set), is_unused(3, &other)], [true, false, false]);
}

#[test]
fn a_claim_says_when_it_goes_or_why_it_stays() {
    let mut shop = Shop::new();
    shop.0.patch(
        &kinds::CLAIM,
        "shop/data-db-3",
        json!({"metadata": {"labels": {"unmoor.dev/keep": "true"}}}),
    );
    let told = shop.events();
    assert!(
        told.contains("data-db-3, which stays for now") && told.contains("data-db-4, which is deleted at"),
        "{told}"
    );
    shop.wait(1);
    let [kept, due] = ["3", "4"].map(|it| shop.0.object(&kinds::CLAIM, &format!("shop/data-db-{it}")));
    assert!(kept.marks().scaled_down.as_ref().unwrap().stays.as_ref().unwrap().contains("keep"));
    assert_eq!(due.marks().scaled_down.as_ref().unwrap().goes_at, "1970-01-02T00:00:00Z".parse().ok());
    shop.edit(json!({}));
    assert_eq!(shop.events(), "");
    shop.edit(json!({"metadata": {"annotations": {SCALED_DOWN_AFTER_ANNOTATION: "48h"}}}));
    assert!(shop.events().contains("deleted at 1970-01-03"));
}

#[test]
fn a_delete_says_what_becomes_of_the_data_and_waits_for_a_cover_in_silence() {
    let covered = json!({"finalizers": [TRASH_FINALIZER]});
    let uncovered = json!({"annotations": {"unmoor.dev/delete-after": "1h"}});
    for (policy, metadata, said) in [
        ("Retain", json!({}), Some("disk stays")),
        ("Delete", json!({}), Some("disk is erased")),
        ("Delete", covered, Some("disk goes to the trash")),
        ("Delete", uncovered, None),
    ] {
        let mut shop = Shop::new();
        let claim = json!({"namespace": "shop", "name": "data-db-3", "uid": "data-db-3"});
        let spec = json!({"persistentVolumeReclaimPolicy": policy, "claimRef": claim});
        shop.0.patch(&kinds::VOLUME, "/disk", json!({"spec": spec, "status": {"phase": "Bound"}}));
        shop.wait(0);
        let bound =
            json!({"metadata": metadata, "spec": {"volumeName": "disk"}, "status": {"phase": "Bound"}});
        shop.0.patch(&kinds::CLAIM, "shop/data-db-3", bound);
        shop.0.inputs.now += SignedDuration::from_hours(24);
        let told = shop.events();
        assert!(said.map_or(!told.contains("data-db-3"), |said| told.contains(said)), "{told}");
    }
}
