//! Who counts as a user of a claim or a volume, and what is said of each.

use serde_json::{Value, json};

use super::*;
use crate::snapshot::Reads;
use crate::testing::TestCluster;
use crate::{Kind, Kinds, Look, Scope, Unseen, View, catalog, finding, kinds};

const CLAIMS: [&str; 4] = ["lab/data", "shop/data", "shop/data-db-0", "shop/data-db-3"];

fn upload() -> Kind {
    Kind::new("velero.io/v2alpha1", "DataUpload")
}

fn clone_set() -> Kind {
    Kind::new("apps.kruise.io/v1alpha1", "CloneSet")
}

/// Only `shop/data` has a volume, `disk`, and a label.
fn with_claims() -> TestCluster {
    let mut cluster = TestCluster::new(&Kinds::default());
    CLAIMS.iter().for_each(|id| cluster.patch(&kinds::CLAIM, id, json!({"metadata": {"uid": id}})));
    let bound = json!({"metadata": {"labels": {"app": "db"}}, "spec": {"volumeName": "disk"}});
    cluster.patch(&kinds::CLAIM, "shop/data", bound);
    cluster.patch(&kinds::VOLUME, "/disk", json!({}));
    for name in ["datauploads.velero.io", "clonesets.apps.kruise.io", "statefulsets.apps.kruise.io"] {
        cluster.put(&kinds::DEFINITION, json!({"metadata": {"name": name}}));
    }
    cluster
}

fn with_user(kind: &Kind, user: Value) -> TestCluster {
    let mut cluster = with_claims();
    cluster.patch(kind, "shop/db", user);
    cluster
}

fn uses(cluster: &TestCluster) -> Uses {
    Uses::find(&CLAIMS.map(|id| cluster.object(&kinds::CLAIM, id)), &cluster.view(), Look::Live)
}

/// Each use, as the claim and what is said of its user.
fn said(cluster: &TestCluster) -> Vec<String> {
    let uses = uses(cluster);
    let of_claim = |id: &str| {
        let claim = cluster.object(&kinds::CLAIM, id);
        Vec::from_iter(uses.of(&claim).iter().map(|user| format!("{id}: {}", in_use(user, &claim).message)))
    };
    CLAIMS.into_iter().flat_map(of_claim).collect()
}

fn mounting(claim: &str) -> Value {
    json!({"spec": {"volumes": [{"name": "v", "persistentVolumeClaim": {"claimName": claim}}]}})
}

fn starting(claim: &str) -> Value {
    json!({"spec": {"template": mounting(claim)}})
}

fn with_ordinals(replicas: u32) -> Value {
    json!({"spec": {"replicas": replicas, "volumeClaimTemplates": [{"metadata": {"name": "data"}}]}})
}

fn going(mut object: Value) -> Value {
    object["metadata"] = json!({"deletionTimestamp": "2027-01-05T12:00:00Z", "finalizers": ["a"]});
    object
}

#[test]
fn each_user_is_found_and_says_what_would_end_its_use() {
    let mut finished = mounting("data");
    finished["status"]["phase"] = "Succeeded".into();
    let clone = json!({"spec": {"dataSource": {"kind": "PersistentVolumeClaim", "name": "data"}}});
    let snapshot = json!({"spec": {"source": {"persistentVolumeClaimName": "data"}}});
    let group = json!({"spec": {"source": {"selector": {"matchLabels": {"app": "db"}}}}});
    let attachment = json!({"spec": {"nodeName": "a", "source": {"persistentVolumeName": "disk"}}});
    for (kind, user, expected) in [
        (&*kinds::POD, mounting("data"), "mounts claim data, until it is deleted"),
        (&kinds::POD, going(mounting("data")), "mounts claim data, until it has finished terminating"),
        (&kinds::POD, finished, "has finished but still names claim data, until it is deleted"),
        (&kinds::JOB, starting("data"), "would mount claim data again, until it is deleted or changed"),
        (&kinds::CLAIM, going(clone), "is being cloned from claim data, until it is bound or deleted"),
        (&kinds::SNAPSHOT, going(snapshot), "is being taken from claim data, until it is ready or deleted"),
        (
            &kinds::GROUP_SNAPSHOT,
            going(group),
            "is being taken from claim data, until it is ready or deleted",
        ),
        (&kinds::ATTACHMENT, attachment, "attaches claim data to node a, until it is detached"),
        (&clone_set(), starting("data"), "names claim data, or may, until it is deleted or changed"),
    ] {
        assert_eq!(said(&with_user(kind, user)), [format!("shop/data: {expected}")]);
    }
}

#[test]
fn a_workload_that_is_going_starts_no_more_pods() {
    for kind in [&*kinds::DEPLOYMENT, &clone_set()] {
        assert_eq!(said(&with_user(kind, going(starting("data")))), [""; 0]);
    }
}

#[test]
fn a_custom_resource_uses_what_it_names_in_any_namespace_or_by_a_template_or_a_pattern() {
    let from_lab = json!({"spec": {"sourcePVC": "data", "sourceNamespace": "lab"}});
    assert!(said(&with_user(&upload(), from_lab.clone()))[0].starts_with("lab/data: names claim lab/data,"));
    for (kind, user, expected) in [
        (upload(), from_lab, &CLAIMS[..1]),
        (Kind::new("apps.kruise.io/v1beta1", "StatefulSet"), with_ordinals(1), &CLAIMS[2..]),
        (clone_set(), starting("data-{{name}}-3"), &CLAIMS[3..]),
        (clone_set(), starting("logs-{{name}}-3"), &[]),
    ] {
        let said = said(&with_user(&kind, user));
        assert_eq!(Vec::from_iter(said.iter().map(|line| line.split_once(':').unwrap().0)), expected);
    }
}

#[test]
fn a_kind_that_is_forbidden_is_told_once_and_is_nearby_if_a_namespaces_users_can_read_it() {
    for (kind, is_nearby) in [
        (&*kinds::JOB, true),
        (&clone_set(), true),
        (&upload(), false),
        (&kinds::ATTACHMENT, false),
        (&catalog::ENTRY, false),
    ] {
        let mut cluster = with_claims();
        cluster.forbidden = Some(kind.clone());
        let uses = uses(&cluster);
        assert_eq!(uses.unknown[0].kind, kind.name());
        assert!(uses.unknown.len() == 1 || *kind == *kinds::JOB, "{kind}");
        assert_eq!(uses.unknown_nearby().next().is_some(), is_nearby, "{kind}");
    }
}

#[test]
fn a_distant_kind_that_was_not_read_is_still_unknown() {
    let (cluster, nothing) = (with_claims(), Reads::default());
    let view = View::new(&nothing, &cluster.inputs);
    let uses = Uses::find([&cluster.object(&kinds::VOLUME, "/disk")], &view, Look::Live);
    assert_eq!(Vec::from_iter(uses.unknown_nearby().map(|unknown| &*unknown.kind)), ["VolumeAttachment"]);
}

#[test]
fn a_command_asks_for_each_kind_once_for_the_whole_cluster() {
    let cluster = with_claims();
    let view = cluster.view();
    Uses::read_everywhere(&view);
    let asked = view.into_reads().queries;
    for kind in [&*kinds::POD, &clone_set()] {
        assert!(asked.keys().any(|it| it.kind == *kind && it.scope == Scope::All), "{kind}");
    }
}

#[test]
fn a_stateful_set_has_shrunk_past_the_claims_that_it_would_mount_only_if_it_grew() {
    let mut naming = with_ordinals(1);
    naming["spec"]["template"] = mounting("data-db-3");
    for (set, id, ordinal, has_shrunk) in [
        (with_ordinals(3), "shop/data-db-3", Some((3, 0..3)), true),
        (with_ordinals(4), "shop/data-db-3", Some((3, 0..4)), false),
        (with_ordinals(0), "shop/data-db-3", Some((3, 0..0)), false),
        (naming, "shop/data-db-3", None, false),
        (with_ordinals(1), "shop/logs-db-3", None, false),
    ] {
        let mut cluster = with_user(&kinds::STATEFUL_SET, set);
        cluster.patch(&kinds::CLAIM, id, json!({}));
        let (set, claim) =
            (cluster.object(&kinds::STATEFUL_SET, "shop/db"), cluster.object(&kinds::CLAIM, id));
        assert_eq!((ordinal_in(&set, &claim), has_shrunk_past(&set, &claim)), (ordinal, has_shrunk));
    }
    assert_eq!(["data-db-12", "data-db-012", "data-db"].map(stem), [Some("data-db"), None, None]);
}

#[test]
fn a_volume_is_held_by_the_claim_that_has_it_or_can_still_get_it() {
    for (uid, bound_to, is_held) in [
        ("earlier", Some("disk"), true),
        ("shop/data", Some("other"), false),
        ("shop/data", None, true),
        ("", None, true),
        ("earlier", None, false),
    ] {
        let mut cluster = with_claims();
        let reference = json!({"namespace": "shop", "name": "data", "uid": uid});
        cluster.patch(&kinds::VOLUME, "/disk", json!({"spec": {"claimRef": reference}}));
        cluster.patch(&kinds::CLAIM, "shop/data", json!({"spec": {"volumeName": bound_to}}));
        let holder = claim_holding(&cluster.object(&kinds::VOLUME, "/disk"), &cluster.view());
        assert_eq!(holder.unwrap().is_some(), is_held, "{uid} {bound_to:?}");
    }
}

#[test]
fn a_kind_is_distant_only_in_its_own_group() {
    let forbidden = Unseen::Forbidden { verb: "list", resource: String::new() };
    let mut uses = Uses::default();
    uses.unknown.push(*finding::unseen(&Kind::new("example.com/v1", "VolumeAttachment"), &forbidden));
    assert_eq!(uses.unknown_nearby().count(), 1);
}

#[test]
fn storage_is_proved_unused_only_if_it_was_asked_about_and_has_no_user() {
    let cluster = with_user(&kinds::POD, mounting("data"));
    let ([unasked, mounted, idle, _], view) =
        (CLAIMS.map(|id| cluster.object(&kinds::CLAIM, id)), cluster.view());
    let users = Users::find([&mounted, &idle], &view);
    assert_eq!([&unasked, &mounted, &idle].map(|claim| users.check(claim).is_ok()), [false, false, true]);
    let objects =
        [idle.clone(), cluster.object(&kinds::VOLUME, "/disk"), cluster.object(&kinds::POD, "shop/db")];
    assert_eq!(objects.map(|object| Unused::by_kind(&object).is_some()), [false, false, true]);
}

#[test]
fn a_volume_is_used_by_its_claim_unless_that_has_bound_another() {
    for (bound_to, is_unused) in [(Some("disk"), false), (None, false), (Some("other"), true)] {
        let mut cluster = with_claims();
        let reference = json!({"namespace": "shop", "name": "data", "uid": "shop/data"});
        cluster.patch(&kinds::VOLUME, "/disk", json!({"spec": {"claimRef": reference}}));
        cluster.patch(&kinds::CLAIM, "shop/data", json!({"spec": {"volumeName": bound_to}}));
        assert_eq!(
            Users::check_one(&cluster.object(&kinds::VOLUME, "/disk"), &cluster.view()).is_ok(),
            is_unused
        );
    }
}

#[test]
fn a_stateful_set_is_excused_only_as_it_was_seen_and_only_if_it_has_shrunk_past_the_claim() {
    for (id, generation, is_unused) in
        [("shop/data-db-3", 0, true), ("shop/data-db-3", 1, false), ("shop/data-db-0", 0, false)]
    {
        let mut cluster = with_user(&kinds::STATEFUL_SET, with_ordinals(1));
        let (seen, claim) =
            (cluster.object(&kinds::STATEFUL_SET, "shop/db"), cluster.object(&kinds::CLAIM, id));
        cluster.patch(&kinds::STATEFUL_SET, "shop/db", json!({"metadata": {"generation": generation}}));
        let view = cluster.view();
        assert_eq!(Users::find([&claim], &view).check_scaled_down(&claim, &seen).is_ok(), is_unused);
    }
}
