//! Other teardowns that have recorded the claim.

use super::*;

const ONCE_THEIRS: &str = "keep: also belonged to App shop/theirs, and";

/// The policy `second`, with these rules, has recorded the claim for `theirs`.
fn recorded(rules: Value) -> World {
    World::new().their_policy(rules).theirs().track("shop/theirs")
}

/// Their teardown began at noon, and has opened its first stage.
fn under_way(rules: Value) -> World {
    recorded(rules).delete(&app(), "shop/theirs").their_record(json!({"startedAt": NOON, "openedStages": 1}))
}

/// The policy `second` has recorded the claim for `ours` too.
fn twice_ours(rules: Value) -> World {
    World::new().policy("second", rules).track("shop/ours")
}

fn finished(outcome: &str) -> Value {
    json!({"finished": {"outcome": outcome, "at": NOON}})
}

fn afterwards() -> Value {
    json!({"stages": [], "afterwards": stages(json!({}))})
}

impl World {
    fn their_record(self, spec: Value) -> World {
        self.record_has("second", "theirs", spec)
    }

    fn ours_since(self, created: &str, tracked: &str) -> World {
        self.record_has("first", "ours", json!({"owner": {"createdAt": created}, "trackedSince": tracked}))
    }
}

#[test]
fn a_record_speaks_without_its_policy_for_what_still_matches_unless_it_is_a_restored_copy() {
    let alone = || recorded(json!({})).delete(&POLICY, "/second");
    alone().says(THEIRS_TOO);
    alone().has(&kinds::CLAIM, "shop/data", json!({"metadata": {"labels": {"group": "web"}}})).says(ALLOW);
    alone().their_record(json!({"uid": "original"})).says(ALLOW);
    alone()
        .their_record(json!({"deleteIf": "owner.("}))
        .says("wait: shares objects with this teardown, and cannot be read");
}

#[test]
fn another_teardown_allows_a_delete_only_once_it_would_make_it_itself() {
    let blocker = json!({"name": "claims", "objects": {"apiVersion": "v1", "kind": "PersistentVolumeClaim"}});
    let logs = stages(json!({"name": "logs"}));
    let later = json!([with(logs[0].clone(), json!({"name": "logs"})), stages(json!({}))[0]]);
    under_way(json!({})).says(ALLOW);
    under_way(json!({})).their_record(json!({"openedStages": 0})).says(NOT_YET);
    under_way(json!({"stages": later})).says(NOT_YET);
    under_way(json!({"suspend": true})).says(NOT_YET);
    under_way(json!({"blockers": [blocker]})).says(NOT_YET);
    under_way(json!({})).their_record(json!({"deleteIf": "false"})).says(NOT_YET);
    under_way(json!({})).their_record(with(finished("Completed"), json!({"openedStages": 0}))).says(ALLOW);
}

#[test]
fn another_teardowns_delay_is_waited_for_to_the_second() {
    let delayed = json!([with(stages(json!({}))[0].clone(), json!({"delay": "1h"}))]);
    let (mut world, mut notes) = (under_way(json!({"stages": delayed})), Notes::default());
    assert!(world.say_at(0, &mut notes).ends_with("delays them until 2027-01-05T13:00:00Z"));
    world.0.inputs.now = notes.wake_at.unwrap();
    world.says(ALLOW);
}

#[test]
fn a_refusal_binds_each_owner_that_was_there_when_it_was_made() {
    let abandoned = || under_way(json!({})).their_record(finished("Abandoned"));
    under_way(json!({})).their_record(json!({"keep": "Orphaned"})).says(ONCE_THEIRS);
    let kept = json!({"metadata": {"annotations": {"unmoor.dev/keep": "true"}}});
    under_way(json!({})).app("shop/theirs", kept).says(ONCE_THEIRS);
    abandoned().ours_since(NOON, ONE).says(ONCE_THEIRS);
    abandoned().ours_since(ONE, ELEVEN).says(ALLOW);

    // For two owners of one name, it counts which was tracked first.
    let of_predecessor = || abandoned().their_record(json!({"owner": {"name": "ours"}}));
    of_predecessor().ours_since(ELEVEN, ONE).says(ALLOW);
    of_predecessor().ours_since(ONE, ELEVEN).says("keep");
    twice_ours(json!({}))
        .record_has("second", "ours", finished("Abandoned"))
        .ours_since(ELEVEN, ONE)
        .says("keep");
}

#[test]
fn a_second_policy_of_the_same_owner_has_a_say_unless_it_only_observes() {
    twice_ours(json!({})).says(NOT_YET);
    twice_ours(json!({"mode": "Observe"})).says(ALLOW);
    recorded(json!({"mode": "Observe"})).says(THEIRS_TOO);
}

#[test]
fn a_stage_does_not_wait_for_what_begins_only_after_its_own_owner_has_gone() {
    twice_ours(afterwards()).says("keep: is left to Teardown second-ours");
    under_way(afterwards()).their_record(json!({"openedStages": 0})).says(NOT_YET);
    let world = twice_ours(afterwards()).delete(&app(), "shop/ours");
    assert_eq!(world.say_at(1, &mut Notes::default()), NOT_YET);
}

#[test]
fn a_refusal_is_heeded_while_it_binds_an_unfinished_teardown_or_may() {
    let ended = |outcome: &str| under_way(json!({})).their_record(finished(outcome));
    let is_heeded = |world: World| world.ask("second", "theirs", |_, theirs| sharing::is_heeded(theirs));
    let mut unreadable = ended("Abandoned").ours_since(ONE, ONE);
    unreadable.0.forbidden = Some(SLICE.clone());
    assert!(is_heeded(ended("Abandoned")) && is_heeded(unreadable));
    assert!(!is_heeded(ended("Completed")) && !is_heeded(ended("Abandoned").ours_since(ONE, ONE)));
    assert!(!is_heeded(ended("Abandoned").record_has("first", "ours", finished("Completed"))));
}

#[test]
fn a_record_has_a_sibling_while_another_of_its_owner_is_unfinished() {
    let has_sibling = |world: World| {
        world.ask("first", "ours", |object, ours| sharing::has_sibling(object, ours.spec, ours.view))
    };
    let ended = twice_ours(json!({})).record_has("second", "ours", finished("Completed"));
    assert_eq!([twice_ours(json!({})), ended, World::new()].map(has_sibling), [true, false, false]);
}
