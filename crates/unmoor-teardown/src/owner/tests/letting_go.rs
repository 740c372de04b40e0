//! Consent once a teardown has begun, and the owner's release.

use unmoor_api::Outcome;
use unmoor_api::names::PUT_OFF_ANNOTATION;
use unmoor_core::Action;

use super::record_plan::RecordPlan;
use super::*;

fn begun() -> World {
    World::new().delete(&app(), "shop/ours").record_has("first", "ours", json!({"startedAt": NOON}))
}

fn refusal(world: World) -> Option<Outcome> {
    let owner = world.0.object(&app(), "shop/ours");
    world.ask("first", "ours", |_, ours| consent::review(ours, Some(&owner))).unwrap()
}

/// The kinds that are written for the release, when the record's own plan has these writes.
fn written(world: &mut World, is_due: bool, own: Option<Action>) -> Vec<String> {
    let record = world.0.object(&TEARDOWN, &World::record_id("first", "ours"));
    let plans = [(Some(record), RecordPlan::only(own))];
    let writes = release::plan(&world.0.object(&app(), "shop/ours"), &plans, is_due, &world.0.view());
    world.0.apply(&writes);
    writes.iter().map(|write| write.target().kind.name().to_owned()).collect()
}

#[test]
fn consent_ends_with_a_keep_a_stripped_finalizer_or_a_condition_that_fails() {
    let metadata = |changes: Value| begun().app("shop/ours", json!({"metadata": changes}));
    assert_eq!(refusal(begun()), None);
    assert_eq!(
        refusal(metadata(json!({"annotations": {"unmoor.dev/keep": "true"}}))),
        Some(Outcome::OwnerKept)
    );
    assert_eq!(refusal(metadata(json!({"finalizers": ["example.com/a"]}))), Some(Outcome::NotReleased));
    assert_eq!(
        refusal(begun().record_has("first", "ours", json!({"deleteIf": "false"}))),
        Some(Outcome::NotConfirmed)
    );
}

#[test]
fn a_policy_that_was_narrowed_or_replaced_spares_the_owner_and_an_older_view_of_it_does_not() {
    for (uid, generation, is_spared) in [("first", 2, true), ("again", 1, true), ("first", 0, false)] {
        let policy =
            json!({"metadata": {"uid": uid, "generation": generation}, "spec": {"deleteIf": "false"}});
        assert_eq!(refusal(begun().has(&POLICY, "/first", policy)).is_some(), is_spared);
    }
}

#[test]
fn only_a_teardown_that_may_yet_delete_stores_the_release_before_the_finalizer_goes() {
    let mut world = begun();
    assert_eq!([written(&mut world, true, None), written(&mut world, true, None)], [["Teardown"], ["App"]]);
    assert!(world.0.json(&app(), "shop/ours").is_null());
    for spec in [
        json!({"startedAt": null}),
        json!({"finished": {"outcome": "Abandoned", "at": NOON}}),
        json!({"keep": "OwnerKept"}),
        json!({"uid": "original"}),
    ] {
        assert_eq!(written(&mut begun().record_has("first", "ours", spec), true, None), ["App"]);
    }
}

#[test]
fn a_release_that_is_put_off_is_marked_on_the_owner_first_and_the_next_is_later() {
    let mut world = begun().record_has("first", "ours", json!({"releasedAt": NOON}));
    assert_eq!(written(&mut world, false, None), ["App"]);
    assert!(world.0.json(&app(), "shop/ours")["metadata"]["annotations"][PUT_OFF_ANNOTATION].is_string());

    let record = World::record_id("first", "ours");
    let [on_record, on_claim] =
        [world.0.object(&TEARDOWN, &record), world.0.object(&kinds::CLAIM, "shop/data")]
            .map(|object| Action::label(&object, "a", "b"));
    assert_eq!(written(&mut world, false, Some(on_record)), [""; 0]);
    assert_eq!(written(&mut world, false, Some(on_claim)), ["Teardown"]);
    assert_eq!(written(&mut world, true, None), ["Teardown"]);
    assert_eq!(world.0.json(&TEARDOWN, &record)["spec"]["releasedAt"], "2027-01-05T12:00:00.000001Z");
}
