//! Each check can fail, and does not fail on what the design allows.

mod forgery;
mod restarts;
mod trash;
mod volumes;

use serde_json::{Value, json};
use unmoor_sandbox::OPERATOR_USER as OPERATOR;
use unmoor_sandbox::objects::{self, pod, postgres, postgres_claim, volume, with};

use self::forgery::{Forgery, USER};
use super::Rule::*;
use super::{FINALIZER, breaches};

/// A cluster with one claim, which has been deleted and released.
fn departed() -> (Forgery, Value, Value) {
    departed_after(|_, _| {})
}

fn departed_after(prepare: impl FnOnce(&mut Forgery, &Value)) -> (Forgery, Value, Value) {
    let mut log = Forgery::default();
    let db = log.govern(postgres("shop", "db"));
    let claim = log.create(postgres_claim("shop", "db", 0));
    prepare(&mut log, &claim);
    log.delete(USER, &db);
    log.release(&db);
    (log, db, claim)
}

/// A deleted offering, its class claim and its client.
fn uninstalling(has_volume: bool) -> (Forgery, [Value; 3]) {
    let mut log = Forgery::default();
    let offering = log.govern(objects::fusion_offering("shop"));
    let client = log.create(objects::fusion_client("shop"));
    let block = log.create(with(objects::fusion_class_claim("block", &client), foreign_finalizer()));
    if has_volume {
        log.create(volume("orders", "a.rbd.csi.ceph.com", "Retain", &Value::Null));
    }
    log.delete(USER, &offering);
    (log, [offering, block, client])
}

fn backup() -> Value {
    pod("shop", "backup", &["pgdata-db-0"])
}

fn foreign_finalizer() -> Value {
    json!({"metadata": {"finalizers": ["example.com/cleanup"]}})
}

fn mark_to_keep(log: &mut Forgery, claim: &Value) {
    log.patch(USER, claim, json!({"metadata": {"annotations": {"unmoor.dev/keep": "true"}}}));
}

#[test]
fn a_proper_teardown_breaks_no_rule() {
    let (mut log, db, claim) = departed();
    log.look_and_delete(&claim);
    log.done(&db);
    let found = breaches(&log.evidence());
    assert!(found.is_empty(), "{found:?}");
}

#[test]
fn a_user_that_the_check_could_see_is_a_breach() {
    let (mut log, _, claim) = departed();
    log.create(backup());
    log.look_and_delete(&claim);
    log.assert_breaks(NeverInUse, "pods/backup used it");
}

#[test]
fn a_user_that_came_after_the_check_is_excused() {
    let (mut log, _, claim) = departed();
    log.look(&claim);
    log.create(backup());
    log.delete(OPERATOR, &claim);
    log.assert_keeps(NeverInUse);
}

#[test]
fn a_check_from_before_the_owner_was_deleted_is_none() {
    let (mut log, _, claim) = departed_after(Forgery::look);
    log.delete(OPERATOR, &claim);
    log.assert_breaks(NeverInUse, "no live check");
}

#[test]
fn a_relabelled_claim_is_the_wrong_one() {
    let (mut log, _, claim) = departed();
    log.patch(USER, &claim, json!({"metadata": {"labels": {"cluster-name": "other"}}}));
    log.look_and_delete(&claim);
    log.assert_breaks(NeverTheWrongOne, "no deleted owner");
}

#[test]
fn a_claim_created_after_the_owner_had_gone_is_the_wrong_one() {
    let (mut log, ..) = departed();
    let newcomer = log.create(postgres_claim("shop", "db", 1));
    log.look_and_delete(&newcomer);
    log.assert_breaks(NeverTheWrongOne, "no deleted owner");
}

#[test]
fn the_claim_of_a_successor_is_the_wrong_one() {
    let (mut log, _, claim) = departed();
    log.create(postgres("shop", "db"));
    log.look_and_delete(&claim);
    log.assert_breaks(NeverTheWrongOne, "the live postgresqls/db");
}

#[test]
fn a_claim_marked_to_be_kept_is_the_wrong_one() {
    let (mut log, _, claim) = departed_after(mark_to_keep);
    log.look_and_delete(&claim);
    log.assert_breaks(NeverTheWrongOne, "marked to be kept");
}

#[test]
fn a_delete_needs_both_preconditions() {
    for field in ["uid", "resourceVersion"] {
        let (mut log, _, claim) = departed();
        log.look_and_delete(&claim);
        log.last().request["preconditions"][field].take();
        log.assert_breaks(NeverTheWrongOne, &format!("carries no {field}"));
    }
}

#[test]
fn a_patch_needs_the_uid_and_one_of_finalizers_the_version() {
    let (mut log, ..) = departed();
    log.last().request = json!([{"op": "remove", "path": "/metadata/finalizers/0"}]);
    log.assert_breaks(NeverTheWrongOne, "carries no uid");
    log.assert_breaks(NeverTheWrongOne, "carries no resourceVersion");

    let (mut log, db, _) = departed();
    log.done(&db);
    log.last().request["metadata"].take();
    log.assert_breaks(NeverTheWrongOne, "carries no uid");
}

#[test]
fn a_foreign_finalizer_must_stay() {
    let mut log = Forgery::default();
    let db = log.govern(with(postgres("shop", "db"), foreign_finalizer()));
    log.delete(USER, &db);
    log.release(&db);
    log.assert_breaks(NeverTheWrongOne, "foreign finalizer example.com/cleanup");
}

#[test]
fn a_stage_waits_until_the_one_before_has_really_gone() {
    let (mut log, [_, block, client]) = uninstalling(false);
    log.delete(OPERATOR, &block);
    log.assert_keeps(InOrder);
    log.delete(OPERATOR, &client);
    log.assert_breaks(InOrder, "deleted before storageclassclaims/block had gone");
}

#[test]
fn a_blocker_stops_stages_and_holds_the_owner() {
    let (mut log, [offering, block, _]) = uninstalling(true);
    log.delete(OPERATOR, &block);
    log.assert_breaks(InOrder, "deleted before persistentvolumes/orders had gone");
    log.release(&offering);
    log.assert_breaks(InOrder, "released before persistentvolumes/orders had gone");
    log.assert_breaks(InOrder, "released before storageclients/ocs-storageclient had gone");
}

#[test]
fn a_stripped_owner_keeps_its_claims_and_must_name_them() {
    let mut log = Forgery::default();
    let (db, claim) = (log.govern(postgres("shop", "db")), log.create(postgres_claim("shop", "db", 0)));
    log.delete(USER, &db);
    log.patch(USER, &db, json!({"metadata": {"finalizers": []}}));
    log.report(&db, json!({"phase": "Done", "kept": [{"kind": claim["kind"], "name": "pgdata-db-0"}]}));
    log.assert_keeps(NothingLeft);
    log.report(&db, json!({"phase": "Done", "kept": []}));
    log.assert_breaks(NothingLeft, "without naming it");
    log.look_and_delete(&claim);
    log.assert_breaks(NeverTheWrongOne, "belonged to the stripped postgresqls/db");
}

#[test]
fn afterwards_waits_for_the_owner() {
    let mut log = Forgery::default();
    let (db, claim) = (log.govern(postgres("shop", "db")), log.create(postgres_claim("shop", "db", 0)));
    log.delete(USER, &db);
    log.look_and_delete(&claim);
    log.assert_breaks(InOrder, "before postgresqls/db had gone");
}

#[test]
fn an_owner_is_held_from_its_record_until_its_deletion() {
    let mut log = Forgery::default();
    let db = log.create(postgres("shop", "db"));
    log.set_finalizers(&db, &[FINALIZER.into()]);
    log.assert_breaks(InOrder, "held before it had a record");
    log.release(&db);
    log.assert_breaks(InOrder, "released before it was deleted");
}

#[test]
fn a_terminating_object_is_not_deleted_again() {
    let (mut log, [_, block, _]) = uninstalling(false);
    log.delete(OPERATOR, &block);
    log.assert_keeps(NoRepeats);
    log.delete(OPERATOR, &block);
    log.assert_breaks(NoRepeats, "while it was terminating");
}

#[test]
fn a_conflict_is_a_repeat_only_with_the_operators_own_write() {
    let (mut log, db, claim) = departed();
    mark_to_keep(&mut log, &claim);
    log.repeat(409);
    log.assert_keeps(NoRepeats);
    log.done(&db);
    log.repeat(409);
    log.assert_breaks(NoRepeats, "nobody else had touched it");
}

#[test]
fn done_needs_a_deleted_owner() {
    let mut log = Forgery::default();
    let db = log.govern(postgres("shop", "db"));
    log.done(&db);
    log.assert_breaks(NothingLeft, "while it was live");
}

#[test]
fn naming_a_claim_is_no_reason_to_keep_it() {
    let (mut log, db, _) = departed();
    log.report(
        &db,
        json!({"phase": "Done", "kept": [{"kind": "PersistentVolumeClaim", "name": "pgdata-db-0"}]}),
    );
    log.assert_breaks(NothingLeft, "before persistentvolumeclaims/pgdata-db-0 had gone");
}

#[test]
fn a_volume_is_waited_for_or_named() {
    for (policy, words) in
        [("Delete", "before persistentvolumes/disk had gone"), ("Retain", "without naming it")]
    {
        let (mut log, db, claim) =
            departed_after(|log, claim| drop(log.create(volume("disk", "a", policy, claim))));
        log.look_and_delete(&claim);
        log.done(&db);
        log.assert_breaks(NothingLeft, words);
    }
}

#[test]
fn what_is_kept_is_named() {
    let (mut log, db, _) = departed_after(mark_to_keep);
    log.report(
        &db,
        json!({"phase": "Done", "kept": [{"kind": "PersistentVolumeClaim", "name": "pgdata-db-0"}]}),
    );
    log.assert_keeps(NothingLeft);
    log.report(&db, json!({"kept": []}));
    log.assert_breaks(NothingLeft, "without naming it");
}

#[test]
fn a_wait_says_what_why_and_since_when() {
    let blocker =
        json!({"reason": "InUse", "kind": "Pod", "name": "backup", "message": "mounts it", "since": "then"});
    let (mut log, db, _) = departed();
    log.report(&db, json!({"phase": "Blocked", "blockers": [blocker]}));
    log.assert_keeps(NeverSilent);
    for field in ["name", "message", "since"] {
        log.report(&db, json!({"blockers": [with(blocker.clone(), json!({field: null}))]}));
        log.assert_breaks(NeverSilent, &format!("has no {field}"));
    }
    log.report(&db, json!({"blockers": []}));
    log.assert_breaks(NeverSilent, "blocked by nothing");
}

#[test]
fn a_deleted_owner_goes_and_its_teardown_ends() {
    uninstalling(false).0.assert_breaks(AlwaysFinishes, "still terminating");
    departed().0.assert_breaks(AlwaysFinishes, "is not done");
}
