//! What is written on a volume before its deleted claim may go.

use unmoor_api::Leaving;
use unmoor_api::names::{
    DELETE_AFTER_ANNOTATION, KEEP_ANNOTATION, TRASH_LIMIT_ANNOTATION, WAITING_ANNOTATION,
};
use unmoor_core::KEPT_FOR_CLAIM;

use super::pair::{OTHER_FINALIZER, Pair};
use super::*;

/// Deletes the claim and lets the operator see it off. The result says whether the volume was written.
fn seen_off(pair: Pair) -> (Pair, bool) {
    let mut pair = pair.deleted();
    let writes = pair.0.settle(&COVER_PLANNER, "shop/data");
    assert_eq!(writes.last().unwrap(), "Patch PersistentVolumeClaim data");
    (pair, writes.len() > 1)
}

#[test]
fn the_mark_has_all_that_a_restore_and_the_expiry_need() {
    let finalizers = [mark::PROVISIONER_FINALIZER];
    let mut pair = Pair::new()
        .leaving("moved:shop/archive")
        .claim_has(
            json!({"metadata": {"creationTimestamp": "2026-02-01T00:00:00Z", "labels": {"app": "db"}}}),
        )
        .volume_has(
            json!({"metadata": {"creationTimestamp": "2026-01-01T00:00:00Z", "finalizers": finalizers}}),
        );
    let going = json!({"labels": {"team": "a"}, "finalizers": [OTHER_FINALIZER], "deletionTimestamp": NOON});
    pair.0.patch(&kinds::NAMESPACE, "/shop", json!({"metadata": going}));
    assert_eq!(
        seen_off(pair).0.mark(),
        json!({
            "volumeUID": "disk", "reclaimPolicy": "Delete", "deleteAfter": "1h",
            "claim": {"uid": "claim", "labels": {"app": "db"}, "annotations": {DELETE_AFTER_ANNOTATION: "1h"}},
            "claimDeleted": true, "claimDeletedAt": NOON, "boundAt": "2026-02-01T00:00:00Z",
            "namespaceLabels": {"team": "a"}, "namespaceUID": "shop", "withNamespace": true,
            "onPurpose": true, "restoringAs": "shop/archive", "noExpiry": "its move to shop/archive was not finished",
            "provisionerFinalizer": true,
        })
    );
}

#[test]
fn a_mark_is_written_again_only_if_the_one_that_is_there_would_not_do() {
    let others = || json!({"claim": {"uid": "earlier"}});
    let moving = || Pair::new().leaving("moved:shop/archive");
    for (index, (pair, is_written)) in [
        (moving().policy("Retain"), true),
        (moving().marked(json!({"reclaimPolicy": "Retain"})), false),
        (moving().marked(json!({"reclaimPolicy": "Retain", "claim": {"uid": "earlier"}})), true),
        (Pair::new().marked(others()).kept(), false),
        (Pair::new().reserved(), true),
        (Pair::new().restored().note_on_claim(DELETE_AFTER_ANNOTATION, None), true),
        (Pair::new().note_on_claim(DELETE_AFTER_ANNOTATION, None), false),
        (Pair::new().marked_early(), true),
        (Pair::new().marked(json!({})), false),
        (Pair::new().marked(json!({})).kept(), true),
        (Pair::new().marked(json!({"noExpiry": "earlier"})).kept(), false),
    ]
    .into_iter()
    .enumerate()
    {
        assert_eq!(seen_off(pair).1, is_written, "{index}");
    }
    assert_eq!(seen_off(Pair::new().marked_early()).0.mark()["noExpiry"], rebound::DELETED_BEFORE_MIGRATION);
    assert_eq!(seen_off(moving().policy("Retain")).0.mark()["reclaimPolicy"], "Retain");
}

#[test]
fn a_volume_that_cannot_wait_in_the_trash_is_retained_if_its_data_is_to_stay() {
    for (pair, is_written) in [
        (Pair::new().policy("Recycle"), false),
        (Pair::new().policy("Recycle").kept(), true),
        (Pair::new().volume_deleted(), false),
        (Pair::new().volume_deleted().leaving("displaced"), true),
        (Pair::new().volume_deleted().policy("Retain").kept(), false),
    ] {
        let (pair, written) = seen_off(pair);
        assert_eq!((written, pair.mark()), (is_written, Value::Null));
        assert!(!written || pair.volume().volume().unwrap().retained);
    }
}

#[test]
fn a_volume_takes_its_claims_keep_and_loses_only_one_that_it_took() {
    for (is_claim_kept, before, after) in [
        (true, None, Some(KEPT_FOR_CLAIM)),
        (true, Some("true"), Some("true")),
        (false, Some("true"), Some("true")),
        (false, Some(KEPT_FOR_CLAIM), None),
    ] {
        let pair = Pair::new().note_on_volume(KEEP_ANNOTATION, before);
        let (pair, _) = seen_off(if is_claim_kept { pair.kept() } else { pair });
        assert_eq!(pair.volume_json()["metadata"]["annotations"][KEEP_ANNOTATION].as_str(), after);
    }
}

#[test]
fn the_operator_looks_again_when_its_patience_with_another_finalizer_ends() {
    let mut pair = Pair::new().finalizers(&[OTHER_FINALIZER, TRASH_FINALIZER]).deleted();
    pair.0.settle(&COVER_PLANNER, "shop/data");
    assert_eq!(pair.0.plan(&COVER_PLANNER, "shop/data").wake_at, "2027-01-05T12:10:00Z".parse().ok());
}

#[test]
fn a_kept_claim_waits_for_room_in_the_trash_and_says_so_once() {
    let in_class = json!({"spec": {"storageClassName": "fast", "capacity": {"storage": "1Gi"}}});
    let earlier = Pair::new()
        .volume_has(in_class.clone())
        .marked(json!({"deleteAfter": "7d", "deletedAt": NOON, "namespaceUID": "shop"}))
        .released();
    let mut pair = Pair::new().volume_has(in_class).kept().deleted();
    pair.0.patch(&kinds::VOLUME, "/earlier", earlier.volume_json().clone());
    pair.0.patch(
        &kinds::CLASS,
        "/fast",
        json!({"metadata": {"annotations": {TRASH_LIMIT_ANNOTATION: "1Gi"}}}),
    );
    assert_eq!(pair.0.settle(&COVER_PLANNER, "shop/data"), ["Patch PersistentVolumeClaim data"]);
    assert!(
        pair.0.json(&kinds::CLAIM, "shop/data")["metadata"]["annotations"][WAITING_ANNOTATION].is_string()
    );
    assert_eq!(pair.0.plan(&COVER_PLANNER, "shop/data").wake_at, "2027-01-05T13:00:00Z".parse().ok());
}

#[test]
fn a_command_covers_a_claim_and_saves_its_volume_without_the_operator() {
    let displaced = || Pair::new().leaving("displaced");
    let held = [OTHER_FINALIZER, TRASH_FINALIZER];
    for (index, (mut pair, written, is_covered)) in [
        (Pair::new().uncovered(), &["data"][..], true),
        (displaced().uncovered(), &["data"], true),
        (displaced(), &[], true),
        (Pair::new().finalizers(&held).deleted(), &["data"], true),
        (displaced().deleted(), &["disk", "data"], false),
        (Pair::new().uncovered().deleted(), &["data", "disk"], false),
    ]
    .into_iter()
    .enumerate()
    {
        let next = |pair: &Pair| {
            let claim = pair.view().get(&kinds::CLAIM, "shop", "data", unmoor_core::Look::Live).unwrap()?;
            parting::send_away(&claim, &Leaving::Displaced, &pair.view()).unwrap()
        };
        assert_eq!(pair.follow(next), written, "{index}");
        assert_eq!(pair.claim().has_finalizer(TRASH_FINALIZER), is_covered, "{index}");
    }
}

#[test]
fn only_a_bound_delete_volume_whose_claim_has_gone_may_be_outdated() {
    let is_outdated = |pair: Pair, has_claim: bool| {
        parting::may_be_outdated(pair.volume().volume().unwrap(), has_claim.then_some(&*pair.claim()))
    };
    assert!(is_outdated(Pair::new(), false) && !is_outdated(Pair::new(), true));
    assert!(
        !is_outdated(Pair::new().phase("Released"), false)
            && !is_outdated(Pair::new().policy("Retain"), false)
    );
}
