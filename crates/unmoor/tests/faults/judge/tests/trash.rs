//! The rules for the trash can fail too.

use serde_json::{Value, json};
use unmoor_sandbox::OPERATOR_USER as OPERATOR;
use unmoor_sandbox::objects::{claim, volume, with};

use super::forgery::{Forgery, USER};
use crate::judge::Rule::*;
use crate::trash::{PURGED, TRASH};

/// A claim with these finalizers, and its `Delete` volume.
fn bound(finalizers: &[&str]) -> (Forgery, Value, Value) {
    let mut log = Forgery::default();
    let claim =
        log.create(with(claim("shop", "data", json!({})), json!({"metadata": {"finalizers": finalizers}})));
    let disk =
        log.create(with(volume("disk", "csi", "Delete", &claim), json!({"status": {"phase": "Bound"}})));
    (log, claim, disk)
}

fn policy(policy: &str, annotations: Value) -> Value {
    json!({"metadata": {"annotations": annotations}, "spec": {"persistentVolumeReclaimPolicy": policy}})
}

fn marking(disk: &Value, more: Value) -> Value {
    let mark = with(json!({"volumeUID": disk["metadata"]["uid"], "reclaimPolicy": "Delete"}), more);
    policy("Retain", json!({TRASH: mark.to_string()}))
}

fn throw_away(log: &mut Forgery, claim: &Value, disk: &Value, mark: Value) {
    log.delete(USER, claim);
    log.patch(OPERATOR, disk, marking(disk, mark));
    log.release(claim);
    log.patch(USER, disk, json!({"status": {"phase": "Released"}}));
}

fn purge(log: &mut Forgery, disk: &Value) {
    log.patch(OPERATOR, disk, policy("Delete", json!({PURGED: "now"})));
}

#[test]
fn the_way_through_the_trash_is_no_breach() {
    let (mut log, claim, disk) = bound(&[TRASH]);
    throw_away(&mut log, &claim, &disk, json!({}));
    purge(&mut log, &disk);
    [NeverInUse, NeverTheWrongOne, InOrder].into_iter().for_each(|rule| log.assert_keeps(rule));
}

#[test]
fn retain_before_kubernetes_would_have_erased_is_a_breach() {
    let (mut log, _, disk) = bound(&[TRASH]);
    log.patch(OPERATOR, &disk, marking(&disk, json!({})));
    log.assert_breaks(NeverTheWrongOne, "under a live claim");

    let (mut log, claim, disk) = bound(&["kubernetes.io/pvc-protection", TRASH]);
    throw_away(&mut log, &claim, &disk, json!({}));
    log.assert_breaks(NeverTheWrongOne, "another held its claim");
}

#[test]
fn taking_over_a_users_retain_is_a_breach() {
    for (is_marked, breach) in [(true, "was marked although"), (false, "was set to Delete although")] {
        let (mut log, _, disk) = bound(&[TRASH]);
        log.patch(USER, &disk, policy("Retain", json!({})));
        log.patch(
            OPERATOR,
            &disk,
            if is_marked { marking(&disk, json!({})) } else { policy("Delete", json!({})) },
        );
        log.assert_breaks(NeverTheWrongOne, breach);
    }
}

#[test]
fn a_claim_goes_before_its_volume_is_safe_only_if_it_skips_the_trash() {
    for time in ["0s", "1h"] {
        let (mut log, claim, _) = bound(&[TRASH]);
        log.patch(USER, &claim, json!({"metadata": {"annotations": {"unmoor.dev/delete-after": time}}}));
        log.delete(USER, &claim);
        log.release(&claim);
        if time == "0s" { log.assert_keeps(InOrder) } else { log.assert_breaks(InOrder, "was let go before") }
    }
}

#[test]
fn delete_comes_back_only_under_a_covered_claim() {
    for finalizers in [&[TRASH][..], &[]] {
        let (mut log, _, disk) = bound(finalizers);
        log.patch(USER, &disk, marking(&disk, json!({})));
        log.patch(OPERATOR, &disk, policy("Delete", json!({})));
        match finalizers {
            [] => log.assert_breaks(NeverTheWrongOne, "no covered claim"),
            _ => log.assert_keeps(NeverTheWrongOne),
        }
    }
}

#[test]
fn purging_what_is_kept_or_has_a_twin_is_a_breach() {
    let (mut log, claim, disk) = bound(&[TRASH]);
    log.create(with(
        volume("twin", "csi", "Retain", &json!({})),
        json!({"spec": {"csi": disk["spec"]["csi"]}}),
    ));
    throw_away(&mut log, &claim, &disk, json!({"noExpiry": "it is kept"}));
    purge(&mut log, &disk);
    log.assert_breaks(NeverInUse, "had its handle");
    log.assert_breaks(NeverTheWrongOne, "it never does");
}
