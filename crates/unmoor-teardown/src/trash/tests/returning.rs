//! A marked volume that has a claim again, and the claim that it gets.

use unmoor_api::RestoreOrder;
use unmoor_api::names::{KEEP_ANNOTATION, MOVED_ANNOTATION, RESTORED_ANNOTATION};
use unmoor_core::KEPT_FOR_CLAIM;

use super::pair::Pair;
use super::*;

/// The reclaim policy once the operator has done, and whether the volume is still marked.
fn settled(pair: &mut Pair) -> String {
    pair.0.settle(&TRASH_PLANNER, "/disk");
    let policy = pair.volume_json()["spec"]["persistentVolumeReclaimPolicy"].as_str().unwrap();
    format!("{policy}{}", if pair.mark().is_null() { "" } else { ", marked" })
}

fn order(claim: &str) -> RestoreOrder {
    let (volume, namespace, volume_uid) = ("disk".into(), "shop".into(), Some("disk".into()));
    RestoreOrder { volume, volume_uid, namespace, claim: claim.into(), ..Default::default() }
}

#[test]
fn a_volume_gets_delete_back_only_under_the_claim_that_it_was_restored_to_or_marked_for() {
    let (restored, early) = (|| Pair::new().restored(), || Pair::new().marked_early());
    let mut sharing = restored();
    sharing.0.patch(&kinds::VOLUME, "/twin", json!({"spec": {"csi": {"volumeHandle": "a"}}}));
    for (index, (mut pair, expected)) in [
        (restored(), "Delete"),
        (restored().kept(), "Delete"),
        (restored().claim_has(json!({"status": {"phase": "Pending"}})), "Retain, marked"),
        (restored().uncovered().deleted(), "Retain, marked"),
        (restored().deleted(), "Retain, marked"),
        (restored().temporary(), "Retain"),
        (restored().note_on_volume(KEEP_ANNOTATION, "true"), "Retain"),
        (restored().note_on_volume(KEEP_ANNOTATION, KEPT_FOR_CLAIM), "Delete"),
        (sharing, "Retain"),
        (Pair::new().marked(json!({"restoredTo": "claim", "givenUp": true})), "Retain"),
        (Pair::new().marked(json!({"restoredTo": "other"})), "Retain"),
        (Pair::new().marked(json!({"claimDeleted": false, "claim": {"uid": "other"}})), "Retain"),
        (early(), "Delete"),
        (early().kept(), "Retain"),
        (early().temporary(), "Retain, marked"),
        (early().volume_has(json!({"metadata": {"labels": {"velero.io/restore-name": "a"}}})), "Retain"),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(settled(&mut pair), expected, "{index}");
    }
}

#[test]
fn an_early_mark_never_expires_if_its_claim_is_deleted_with_no_cover() {
    let early = || Pair::new().marked_early();
    for (mut pair, is_rewritten) in
        [(early().uncovered().deleted(), true), (early().deleted(), false), (early().uncovered(), false)]
    {
        settled(&mut pair);
        let mark = pair.mark();
        assert_eq!([mark["claimDeleted"] == true, mark["noExpiry"].is_string()], [is_rewritten; 2]);
    }
}

#[test]
fn only_a_restore_takes_off_the_keep_that_came_from_the_claim() {
    for (pair, keep, stays) in [
        (Pair::new().restored(), KEPT_FOR_CLAIM, false),
        (Pair::new().restored(), "true", true),
        (Pair::new().marked(json!({})), KEPT_FOR_CLAIM, true),
    ] {
        let mut pair = pair.note_on_volume(KEEP_ANNOTATION, keep);
        settled(&mut pair);
        assert_eq!(pair.volume().keeps_all(), stays);
    }
}

#[test]
fn a_volume_that_another_claim_has_released_never_expires() {
    let of_another = || Pair::new().marked(json!({"claim": {"uid": "earlier"}, "deletedAt": NOON}));
    for (pair, policy, uid) in [
        (Pair::new().restored(), "Delete", "claim"),
        (Pair::new().reserved(), "Delete", "claim"),
        (of_another(), "Retain", "earlier"),
    ] {
        let mut pair = pair.released();
        pair.0.apply(&rebound::after_another_claim(&pair.volume()));
        let mark = pair.mark();
        assert_eq!([&mark["reclaimPolicy"], &mark["claim"]["uid"]], [policy, uid]);
        assert_eq!(mark["noExpiry"].is_string(), policy == "Delete");
        assert_eq!([&mark["restoredTo"], &mark["deletedAt"], &mark["reservation"]], [&Value::Null; 3]);
    }
    for pair in
        [of_another(), of_another().released().volume_has(json!({"spec": {"claimRef": {"uid": null}}}))]
    {
        assert_eq!(rebound::after_another_claim(&pair.volume()), None);
    }
}

#[test]
fn a_claim_that_a_controller_made_gets_the_old_labels_once_and_then_the_volume() {
    let adopt = |pair: &Pair| {
        unmoor_core::trash_mark::reservation(&pair.volume())?;
        successor::adopt(&pair.volume(), &pair.claim())
    };
    assert_eq!(adopt(&Pair::new().reserved().claim_has(json!({"spec": {"volumeName": "other"}}))), None);
    let mut pair = Pair::new().reserved();
    assert_eq!(pair.follow(adopt), ["data", "disk"]);
    assert_eq!(pair.claim().label("app"), Some("db"));
    assert_eq!([&pair.mark()["restoredTo"], &pair.mark()["restoringAs"]], [&json!("claim"), &Value::Null]);

    let mut pair = Pair::new().reserved().note_on_claim(RESTORED_ANNOTATION, "disk");
    let nudge = |pair: &Pair| successor::nudge(&pair.claim(), &pair.volume(), &pair.view());
    assert_eq!((pair.follow(nudge).len(), pair.claim().label("app")), (1, None));
    assert_eq!(pair.phase("Available").follow(nudge).len(), 1);
}

#[test]
fn a_restored_claim_is_like_the_old_one_and_under_another_name_has_only_its_safeguards() {
    let labels = json!({"app": "db", KEEP_ANNOTATION: "true"});
    let asking =
        |size: &str| json!({"resources": {"requests": {"storage": size}}, "accessModes": ["ReadWriteOnce"]});
    let saved = json!({"uid": "claim", "labels": labels, "accessModes": ["ReadOnlyMany"], "storage": "1Gi"});
    let made = |name: &str, asked: &str, is_moved: bool, is_in_the_way: bool| {
        let pair = Pair::new()
            .marked(json!({"claim": saved}))
            .volume_has(json!({"spec": {"capacity": {"storage": "4Gi"}, "accessModes": ["ReadWriteMany"]}}))
            .claim_has(json!({"metadata": {"labels": labels}, "spec": asking(asked)}));
        let (claim, volume) = (pair.claim(), pair.volume());
        let (source, in_the_way) = (is_moved.then_some(&*claim), is_in_the_way.then_some(&*claim));
        successor::manifest(&order(name), &volume, volume.volume().unwrap(), source, in_the_way)
    };
    let size = |claim: Value| claim["spec"]["resources"]["requests"]["storage"].clone();

    let restored = made("data", "2Gi", false, false);
    assert_eq!(restored["metadata"]["labels"], labels);
    assert_eq!(restored["metadata"]["annotations"], json!({RESTORED_ANNOTATION: "disk"}));
    assert_eq!(
        (&restored["spec"]["accessModes"], size(restored.clone())),
        (&json!(["ReadOnlyMany"]), json!("1Gi"))
    );
    assert_eq!(
        [size(made("data", "2Gi", false, true)), size(made("data", "8Gi", false, true))],
        ["2Gi", "4Gi"]
    );

    let moved = made("archive", "2Gi", true, false);
    assert_eq!(moved["metadata"]["labels"], json!({KEEP_ANNOTATION: "true"}));
    assert_eq!(moved["metadata"]["annotations"][MOVED_ANNOTATION], "shop/data");
    assert_eq!(
        (&moved["spec"]["accessModes"], size(moved.clone())),
        (&json!(["ReadWriteOnce"]), json!("2Gi"))
    );
}

#[test]
fn a_restore_knows_its_claim_and_takes_it_back_only_if_that_was_never_bound() {
    let made = |from: &str, volume: &str, phase: &str| {
        let changes = json!({"spec": {"volumeName": volume}, "status": {"phase": phase}});
        Pair::new().note_on_claim(RESTORED_ANNOTATION, from).claim_has(changes)
    };
    assert_eq!(begun([&made("disk:1:2", "disk", "Bound").claim()].into_iter()), [order("data")]);
    assert_eq!(begun([&made("disk:1:2", "disk", "Bound").deleted().claim()].into_iter()), []);
    for (from, volume, phase, goes) in [
        ("disk", "disk", "Pending", true),
        ("other", "disk", "Pending", false),
        ("disk", "other", "Pending", false),
        ("disk", "disk", "Bound", false),
        ("disk", "disk", "Lost", false),
    ] {
        assert_eq!(take_back(&made(from, volume, phase).claim(), &order("data")).is_some(), goes);
    }
}

#[test]
fn a_volume_is_in_the_trash_once_the_claim_in_its_mark_has_released_it() {
    let released = |changes: Value| Pair::new().marked(changes).released();
    let is_trashed = |pair: Pair| Trashed::of(&pair.volume()).is_some();
    assert!(is_trashed(released(json!({}))));
    assert!(
        !is_trashed(released(json!({})).phase("Bound")) && !is_trashed(released(json!({})).volume_deleted())
    );
    assert!(
        !is_trashed(released(json!({"claim": {"uid": "other"}})))
            && !is_trashed(released(json!({"restoredTo": "a"})))
    );
}

#[test]
fn a_keep_that_only_an_early_mark_has_saved_still_keeps_the_volume() {
    for (claim_deleted, is_kept) in [(false, true), (true, false)] {
        let saved = json!({"uid": "claim", "labels": {KEEP_ANNOTATION: "true"}});
        let pair = Pair::new()
            .marked(json!({"claimDeleted": claim_deleted, "claim": saved, "deleteAfter": "1h"}))
            .released();
        let reprieve = Trashed::of(&pair.volume()).unwrap().reprieve(&pair.view()).unwrap();
        assert_eq!(reprieve.as_deref(), is_kept.then_some("its claim was marked unmoor.dev/keep"));
    }
}
