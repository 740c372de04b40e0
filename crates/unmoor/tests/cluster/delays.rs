//! The time in which a deleted owner can come back for its claims.

use jiff::{SignedDuration, Timestamp};

use crate::world::*;

/// A deleted cluster's record, once it waits under the ready policy, and its claim.
async fn waiting(world: &World) -> (Value, Value, Vec<Value>) {
    world.install("zalando-postgres", ZALANDO).await;
    let (db, claims) = world.database("db", 1).await;
    world.delete(&db).await;
    world.blocked(&db, "Delayed", "db").await;
    let record = world.admin.records(&db).await.unwrap().remove(0);
    (db, record, claims)
}

#[tokio::test]
async fn claims_go_ten_minutes_after_their_owner_and_the_record_says_when() {
    let world = World::new().await;
    let (db, record, claims) = waiting(&world).await;
    let delay = SignedDuration::from_mins(10);
    let gone: Timestamp = record["spec"]["ownerGoneAt"].as_str().unwrap().parse().unwrap();
    assert_says(&record["status"]["blockers"][0]["message"], &format!("delayed until {:.0}", gone + delay));
    // No default is stored, so the records of 0.1.0 get it too.
    assert_eq!(record["spec"]["afterwards"][0]["delay"], Value::Null);
    world.assert_gone([&db]).await;
    world.assert_untouched(&claims).await;

    world.patch(&record, json!({"spec": {"ownerGoneAt": format!("{:.6}", gone - delay)}})).await;
    assert_eq!(outcome(&world.done(&db).await), "Completed");
    world.assert_gone(&claims).await;
}

#[tokio::test]
async fn a_record_from_before_releases_were_stored_keeps_what_is_left() {
    let mut world = World::new().await;
    let (db, record, claims) = waiting(&world).await;
    world.kill_operator().await;
    let long_ago = "2020-01-01T00:00:00.000000Z";
    world.patch(&record, json!({"spec": {"releasedAt": null, "ownerGoneAt": long_ago}})).await;
    world.start_operator();
    world.assert_withheld(&db, "NotReleased", &claims).await;
}

#[tokio::test]
async fn a_stateful_set_that_is_replaced_by_force_keeps_its_claim() {
    let world = World::new().await;
    world.install("statefulset-claims", STATEFUL_SET).await;
    let manifest = opted_in(stateful_set(&world.ns, "db", 0, json!({"app": "db"})));
    let first = world.create(manifest.clone()).await;
    let data = world.create(claim(&world.ns, "pgdata-db-0", json!({"app": "db"}))).await;
    world.tracking(&first, 1).await;
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, manifest.to_string()).unwrap();
    let output = world.kubectl(&["replace", "--force", "-f", file.path().to_str().unwrap()]).await;
    assert!(output.status.success(), "{}", stderr(&output));
    assert_eq!(entries(&world.done(&first).await["kept"]), ["Shared pgdata-db-0"]);

    // The same, however long kubectl takes between its two requests.
    let second = world.admin.get(&manifest).await.unwrap().unwrap();
    world.tracking(&second, 1).await;
    world.delete(&second).await;
    world.blocked(&second, "Delayed", "db").await;
    world.create(manifest).await;
    assert_eq!(entries(&world.done(&second).await["kept"]), ["Shared pgdata-db-0"]);
    world.assert_untouched([&data]).await;
}
