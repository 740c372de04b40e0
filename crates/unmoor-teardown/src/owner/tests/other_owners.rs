//! Owners that match the claim, and have not recorded it.

use unmoor_api::names::DELETE_CLAIMS_LABEL;
use unmoor_core::{Draft, Question, Scope, Unseen};

use super::*;

const MAY_HAVE_IT: &str = "wait: may have PersistentVolumeClaim shop/data too, but";

fn cluster_kind() -> Kind {
    Kind::new("example.com/v1", "Site")
}

/// The policy `sites` has one owner, which has no namespace.
fn with_a_site(claims: Value) -> World {
    let owner = json!({"apiVersion": "example.com/v1", "kind": "Site"});
    let world = World::new().policy("sites", json!({"owner": owner, "stages": stages(claims)}));
    world.has(&cluster_kind(), "/east", json!({"spec": {"group": "db"}}))
}

fn succeeded_by(changes: Value) -> World {
    World::new().app("shop/ours", json!({"metadata": {"uid": "next"}})).app("shop/ours", changes)
}

fn edited(world: World, spec: Value) -> World {
    world.has(&POLICY, "/first", json!({"metadata": {"generation": 2}, "spec": spec}))
}

#[test]
fn a_living_owner_keeps_what_it_matches() {
    World::new().says(ALLOW);
    World::new().theirs().says(THEIRS_TOO);
    World::new().app("shop/theirs", json!({"spec": {"group": "web"}})).says(ALLOW);
    World::new().their_policy(json!({})).theirs().says(THEIRS_TOO);
}

#[test]
fn a_living_owner_keeps_its_claim_whatever_becomes_of_the_teardowns_policy() {
    let narrowed = || json!({"stages": stages(json!({"name": "other"}))});
    let changes: [&dyn Fn(World) -> World; 4] = [
        &|world| world.delete(&POLICY, "/first"),
        &|world| edited(world, narrowed()),
        &|world| edited(world, json!({"owner": {"name": "ours"}})),
        &|world| world.has(&POLICY, "/first", json!({"metadata": {"uid": "next"}, "spec": narrowed()})),
    ];
    for change in changes {
        change(World::new().theirs()).says(THEIRS_TOO);
        change(World::new()).says(ALLOW);
    }
}

#[test]
fn an_expression_that_fails_on_another_owner_is_mended_by_an_edit_and_not_by_a_delete() {
    let failing = || World::new().has(&app(), "shop/theirs", json!({"spec": {}}));
    failing().says(&format!("{MAY_HAVE_IT} under policy first"));
    edited(failing(), json!({"owner": {"name": "ours"}})).says(ALLOW);
    let guarded = json!({"matchLabels": {"group": "${has(owner.spec.group) ? owner.spec.group : 'none'}"}});
    edited(failing(), json!({"stages": stages(guarded)})).says(ALLOW);

    let waits = format!("{MAY_HAVE_IT} under the rules that this teardown began with");
    failing().delete(&POLICY, "/first").says(&waits);
    for elsewhere in [json!({"name": "other"}), json!({"name": "${owner.metadata.name}"})] {
        edited(failing(), json!({"stages": stages(elsewhere)})).says(&waits);
    }
}

#[test]
fn an_edit_mends_nothing_unless_it_is_in_force_and_surely_covers_the_claim() {
    let failing = || World::new().has(&app(), "shop/theirs", json!({"spec": {}}));
    let waits = format!("{MAY_HAVE_IT} under the rules that this teardown began with");
    let guarded = |condition: &str| {
        let labels = json!({"group": "${has(owner.spec.group) ? owner.spec.group : 'none'}"});
        stages(json!({"matchLabels": labels, "where": condition}))
    };
    edited(failing(), json!({"stages": guarded("true")})).says(ALLOW);
    edited(failing(), json!({"stages": guarded("true"), "deleteIf": "owner.("})).says("wait");
    edited(failing(), json!({"owner": {"kind": "Site"}})).says(&waits);
    let mut mistyped = edited(failing(), json!({"owner": {"apiVersion": "example.com/v9"}}));
    let no_such = Unseen::NotServed { served_as: None };
    mistyped.0.undiscovered = Some((Kind::new("example.com/v9", "App"), no_such));
    mistyped.says(&waits);

    let reading_more = || edited(failing(), json!({"stages": guarded("!has(owner.spec.keep)")}));
    reading_more().says(ALLOW);
    reading_more().has(&app(), "shop/ours", json!({"metadata": {"finalizers": []}})).says(&waits);
}

/// The policy is gone, and `shop/theirs` is served under a later version.
fn retired(world: World, spec: Value) -> World {
    let later = Kind::new("example.com/v2", "App");
    let mut world = world.delete(&POLICY, "/first").has(&later, "shop/theirs", json!({"spec": spec}));
    let served_as = Some("example.com/v2".into());
    world.0.undiscovered = Some((app(), Unseen::NotServed { served_as }));
    world
}

#[test]
fn a_living_owner_keeps_its_claim_after_its_api_version_is_retired() {
    retired(World::new(), json!({"group": "db"})).says(THEIRS_TOO);
    retired(World::new(), json!({"group": "web", "team": "db"}))
        .says(&format!("{MAY_HAVE_IT} under the rules that this teardown began with"));

    let by_name = json!({"matchLabels": {"group": "${owner.metadata.name == 'ours' ? 'db' : 'web'}"}});
    let by_name = edited(World::new(), json!({"stages": stages(by_name)})).track("shop/ours");
    retired(by_name, json!({})).says(ALLOW);

    let opt_in = json!({DELETE_CLAIMS_LABEL: "true"});
    let owner = json!({"apiVersion": "example.com/v1", "kind": "App", "matchLabels": opt_in, "where": "has(owner.spec.group)"});
    let labelled = World::new().app("shop/ours", json!({"metadata": {"labels": opt_in}}));
    let labelled = edited(labelled, json!({"owner": owner})).track("shop/ours");
    retired(labelled, json!({"group": "db"})).says(THEIRS_TOO);
}

#[test]
fn each_namespace_is_asked_about_its_own_objects() {
    let world = World::new().theirs().has(
        &kinds::CLAIM,
        "lab/cache",
        json!({"metadata": {"labels": {"group": "db"}}}),
    );
    let claims = ["lab/cache", "shop/data"].map(|id| world.0.object(&kinds::CLAIM, id));
    let mut notes = Notes::default();
    let sharing =
        world.ask("first", "ours", |_, ours| Sharing::find(ours, 0, claims.iter().collect(), &mut notes));
    assert_eq!((claims.map(|claim| sharing.judge(&claim).is_some()), notes.shares), ([false, true], true));
}

#[test]
fn a_teardown_is_not_woken_by_each_change_of_each_owner() {
    let world = World::new().theirs().delete(&app(), "shop/ours");
    let world = world.record_has("first", "ours", json!({"startedAt": NOON, "openedStages": 1}));
    let id = SubjectId::owner(Owner::of(&world.0.object(&app(), "shop/ours")));
    let question = Question { planner: &OWNER_PLANNER, id, inputs: world.0.inputs.clone(), state: () };
    let draft = Draft::new(question, &world.0);
    let lists = draft.queries().filter(|it| it.kind == app() && it.scope == Scope::All);
    assert_eq!(Vec::from_iter(lists.map(|list| list.quiet)), [true]);
}

#[test]
fn a_successor_keeps_what_it_matches_unless_it_is_going_with_a_record_of_its_own() {
    let now_its = "keep: now belongs to the new App shop/ours";
    let going = || json!({"metadata": {"finalizers": ["example.com/a"], "deletionTimestamp": NOON}});
    let recorded = |world: World| {
        let name = record::name("first", &Owner::of(&world.0.object(&app(), "shop/ours")));
        let copy = world.0.json(&TEARDOWN, &World::record_id("first", "ours")).clone();
        let finished = json!({"spec": {"finished": {"outcome": "Completed", "at": NOON}}});
        world.has(&TEARDOWN, &format!("/{name}"), copy).has(&TEARDOWN, &format!("/{name}"), finished)
    };
    succeeded_by(json!({})).says(now_its);
    succeeded_by(json!({"spec": {"group": "web"}})).says(ALLOW);
    succeeded_by(going()).says(now_its);
    recorded(succeeded_by(json!({}))).says(now_its);
    recorded(succeeded_by(going())).says(ALLOW);
}

#[test]
fn an_owner_that_only_lacks_the_opt_in_label_keeps_what_it_surely_matches() {
    let needing = |label: &str| {
        let owner = json!({"apiVersion": "example.com/v1", "kind": "App", "matchLabels": {label: "true"}});
        World::new().policy("first", json!({"owner": owner})).theirs()
    };
    needing(DELETE_CLAIMS_LABEL).says(THEIRS_TOO);
    needing(DELETE_CLAIMS_LABEL).has(&app(), "shop/theirs", json!({"spec": null})).says(ALLOW);
    needing("managed").says(ALLOW);
}

#[test]
fn an_owner_in_another_namespace_has_a_say_only_if_its_policy_may_reach_out() {
    let reaching = |may: bool| {
        let rules = json!({"allowOutsideNamespace": may, "stages": stages(json!({"namespace": "shop"}))});
        World::new().their_policy(rules).app("lab/theirs", json!({}))
    };
    reaching(true).says("keep: also belongs to App lab/theirs");
    reaching(false).says(ALLOW);
    with_a_site(json!({"namespace": "shop"})).says("keep: also belongs to Site east");
    with_a_site(json!({})).says(ALLOW);
}

#[test]
fn an_expression_that_fails_holds_the_claim_unless_its_owner_would_not_object() {
    let failing = || json!({"stages": stages(json!({"name": "${owner.spec.missing}"}))});
    World::new().their_policy(failing()).theirs().says(&format!("{MAY_HAVE_IT} under policy second"));
    World::new().policy("second", failing()).says(ALLOW);

    let by_labels = stages(json!({"namespaceSelector": {"matchLabels": {"team": "a"}}}));
    let rules = json!({"allowOutsideNamespace": true, "stages": by_labels});
    World::new().policy("second", rules).says("wait: its namespace has not been seen yet");
}

#[test]
fn a_broken_policy_holds_what_its_owners_may_have() {
    let broken = || json!({"deleteIf": "owner.("});
    World::new()
        .their_policy(broken())
        .theirs()
        .says(&format!("{MAY_HAVE_IT} TeardownPolicy second is not ready"));
    let finished = json!({"finished": {"outcome": "Completed", "at": NOON}});
    let done =
        World::new().their_policy(json!({})).theirs().track("shop/theirs").delete(&app(), "shop/theirs");
    done.record_has("second", "theirs", finished).their_policy(broken()).says(ALLOW);
}

#[test]
fn a_policy_whose_owners_cannot_be_read_holds_only_what_it_could_match() {
    for (name, expected) in [("data", "wait"), ("other", ALLOW)] {
        let mut world = with_a_site(json!({"namespace": "shop", "name": name}));
        world.0.forbidden = Some(cluster_kind());
        world.says(expected);
    }
    for (cause, expected) in [(Unseen::NotServed { served_as: None }, ALLOW), (Unseen::NotLoaded, "wait")] {
        let mut world = with_a_site(json!({"namespace": "shop"}));
        world = world.has(&POLICY, "/sites", json!({"spec": {"deleteIf": "owner.("}}));
        world.0.undiscovered = Some((cluster_kind(), cause));
        world.says(expected);
    }
}
