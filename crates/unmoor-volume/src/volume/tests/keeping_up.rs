//! The upkeep of a PersistentVolume that exists.

use unmoor_api::names::{DATA_LABEL, OWNER_UID_LABEL, TRASH_ANNOTATION, WAITING_ANNOTATION};

use super::*;

/// The PersistentVolume `disk` after its upkeep. It began as an available one with these changes.
fn kept_up(local_spec: Value, changes: Value) -> Value {
    let mut cluster = prepared();
    cluster.patch(&LOCAL_VOLUME, "/disk", json!({"spec": local_spec}));
    let metadata = json!({"name": "disk", "finalizers": ["kubernetes.io/pv-protection", VOLUME_FINALIZER]});
    let spec = json!({"local": {"path": PATH, "fsType": "auto"}});
    cluster
        .put(&kinds::VOLUME, json!({"metadata": metadata, "spec": spec, "status": {"phase": "Available"}}));
    cluster.patch(&kinds::VOLUME, "/disk", changes);
    for _ in 0..5 {
        let (local, published) =
            (cluster.object(&LOCAL_VOLUME, "/disk"), cluster.object(&kinds::VOLUME, "/disk"));
        match upkeep::next(&Volume::of(&local).unwrap(), &published, &cluster.view()).unwrap() {
            Some(write) => cluster.apply([&write]),
            None => return cluster.json(&kinds::VOLUME, "/disk").clone(),
        };
    }
    panic!("the upkeep never ends")
}

fn adopting() -> Value {
    json!({"adopt": {"uuid": "earlier"}})
}

fn claim(name: &str, uid: Option<&str>) -> Value {
    json!({"claimRef": {"namespace": "shop", "name": name, "uid": uid}})
}

#[test]
fn earlier_data_is_not_left_open_to_any_claim() {
    let mut for_a_claim = adopting();
    for_a_claim["template"] = json!({"spec": claim("data", None)});
    for (local_spec, spec, goes, reserved_for) in [
        (adopting(), json!({}), true, None),
        (adopting(), claim("other", None), false, Some("other")),
        (for_a_claim, json!({}), false, Some("data")),
        (json!({}), json!({}), false, None),
    ] {
        let volume = kept_up(local_spec, json!({"spec": spec}));
        assert_eq!(volume["metadata"]["deletionTimestamp"].is_string(), goes);
        assert_eq!(volume["metadata"]["finalizers"][1] != VOLUME_FINALIZER, goes);
        assert_eq!(volume["spec"]["claimRef"]["name"].as_str(), reserved_for);
    }
}

#[test]
fn a_deleted_persistent_volume_that_unmoor_holds_says_what_it_waits_for() {
    for (finalizer, says) in [(VOLUME_FINALIZER, true), ("example.com/other", false)] {
        let metadata = json!({"deletionTimestamp": "2027-01-05T12:00:00Z", "finalizers": [finalizer]});
        let volume = kept_up(json!({}), json!({"metadata": metadata}));
        let said = volume["metadata"]["annotations"][WAITING_ANNOTATION].as_str();
        assert_eq!(said, says.then_some("this goes when its data does: kubectl delete localvolume/disk"));
    }
}

#[test]
fn the_reservation_follows_the_spec_until_a_claim_or_a_restore_has_the_volume() {
    let reservation = json!({"claim": "shop/other", "namespaceUID": "shop", "since": "2027-01-05T12:00:00Z"});
    let mark =
        json!({"volumeUID": "disk", "reclaimPolicy": "Delete", "claim": {}, "reservation": reservation});
    for (local_spec, uid, mark, reserved_for) in [
        (claim("data", None), None, None, "data"),
        (claim("data", None), Some("other"), None, "other"),
        (claim("data", None), None, Some(mark.to_string()), "other"),
        (claim("data", Some("provisioned")), None, None, "other"),
        (json!({"template": {"spec": claim("data", None)}}), None, None, "other"),
    ] {
        let mut spec = claim("other", uid);
        spec["persistentVolumeReclaimPolicy"] = "Retain".into();
        let changes = json!({"metadata": {"annotations": {TRASH_ANNOTATION: mark}}, "spec": spec});
        assert_eq!(kept_up(local_spec, changes)["spec"]["claimRef"]["name"], reserved_for);
    }
}

#[test]
fn a_volume_that_names_its_file_system_gets_the_options_under_which_the_kubelet_formats_nothing() {
    for (fs_type, before, after) in [
        ("auto", json!([]), json!([])),
        ("ext4", json!(["noatime"]), json!(["noatime", "ro", "rw"])),
        ("ext4", json!(["noatime,ro"]), json!(["noatime,ro", "ro"])),
        ("ext4", json!(["ro"]), json!(["ro"])),
    ] {
        let changes = json!({"spec": {"local": {"fsType": fs_type}, "mountOptions": before}});
        assert_eq!(kept_up(json!({}), changes)["spec"]["mountOptions"], after);
    }
}

#[test]
fn a_volume_gets_its_finalizer_at_once_and_its_owners_label_only_when_it_is_bound() {
    let labels = json!({OWNER_UID_LABEL: "disk", DATA_LABEL: "disk"});
    for (phase, labels) in [("Available", Value::Null), ("Bound", labels)] {
        let volume = kept_up(json!({}), json!({"metadata": {"finalizers": []}, "status": {"phase": phase}}));
        assert_eq!(volume["metadata"]["labels"], labels);
        assert_eq!(volume["metadata"]["finalizers"], json!([VOLUME_FINALIZER]));
    }
}
