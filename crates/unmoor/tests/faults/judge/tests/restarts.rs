//! Writes that the API server never answered, since it was killed.

use super::*;

#[test]
fn a_write_that_a_dying_api_server_never_answered_may_have_committed() {
    let (mut log, db, claim) = departed();
    log.look_and_delete(&claim);
    log.last().code = 0;
    log.done(&db);
    log.assert_keeps(NothingLeft);
}

#[test]
fn an_unanswered_write_excuses_a_lost_finalizer_only_if_the_operator_found_it_committed() {
    for has_committed in [true, false] {
        let mut log = Forgery::default();
        let db = log.govern(with(postgres("shop", "db"), foreign_finalizer()));
        log.delete(USER, &db);
        let deleted = log.last().response["metadata"]["resourceVersion"].clone();
        log.patch(USER, &db, json!({"metadata": {"finalizers": [FINALIZER]}}));
        log.last().code = 0;
        log.release(&db);
        if has_committed {
            log.assert_keeps(NeverTheWrongOne);
        } else {
            log.last().request["metadata"]["resourceVersion"] = deleted;
            log.assert_breaks(NeverTheWrongOne, "foreign finalizer");
        }
    }
}

#[test]
fn the_operators_own_unanswered_write_excuses_no_lost_finalizer() {
    let mut log = Forgery::default();
    let db = log.govern(with(postgres("shop", "db"), foreign_finalizer()));
    log.delete(USER, &db);
    log.patch(OPERATOR, &db, json!({"metadata": {"finalizers": [FINALIZER]}}));
    log.last().code = 0;
    log.release(&db);
    log.assert_breaks(NeverTheWrongOne, "foreign finalizer");
}

#[test]
fn a_delete_after_an_unanswered_write_is_judged_like_any_other() {
    let (mut log, _, claim) = departed();
    log.create(backup());
    log.patch(USER, &claim, json!({"metadata": {"annotations": {"note": "a"}}}));
    log.last().code = 0;
    log.look_and_delete(&claim);
    log.assert_breaks(NeverInUse, "pods/backup used it");
}
