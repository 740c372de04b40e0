//! Claims that go after a scale-down, with the real StatefulSet controller.

use super::examples;
use super::lab::*;

const AFTER: &str = "delete-scaled-down-after";

fn clock(claim: &Value) -> Value {
    annotation(claim, "scaled-down").map_or(Value::Null, |text| serde_json::from_str(text).unwrap())
}

impl Lab {
    /// The StatefulSet `db`, with a bound claim for each pod.
    async fn set(&self, replicas: u32, labels: Value) -> (Value, Vec<Value>) {
        let mut claims = Vec::new();
        for ordinal in 0..replicas {
            claims.push(
                self.bound(&claim(&self.name, &format!("pgdata-db-{ordinal}"), labels.clone()), "Delete")
                    .await,
            );
        }
        (self.create(stateful_set(&self.name, "db", replicas, labels)).await, claims)
    }

    async fn scale(&self, set: &Value, replicas: u32) {
        self.patch(set, json!({"spec": {"replicas": replicas}})).await;
    }

    async fn ticking(&self, claim: &Value) -> Value {
        clock(&self.until(claim, |found| clock(found)["goesAt"].is_string()).await)
    }

    async fn held(&self, claim: &Value, why: &str) {
        self.until(claim, |found| clock(found)["stays"].as_str().is_some_and(|said| said.contains(why)))
            .await;
    }
}

#[tokio::test]
async fn a_claim_past_the_last_ordinal_is_announced_and_goes_through_the_trash() {
    let lab = Lab::new(Some("7d")).await;
    let (set, claims) = lab.set(4, json!({"app": "db"})).await;
    lab.patch(&claims[3], annotating("keep", Some("true"))).await;
    let reader = lab.create(pod(&lab.name, "reader", &["pgdata-db-2"])).await;
    lab.patch(&set, opted_in(annotating(AFTER, Some("1s")))).await;
    lab.scale(&set, 1).await;

    assert_says(lab.told(&set, "ScaledDown").await, "pgdata-db-1, which is deleted at");
    assert_says(lab.told(&set, "ScaledDownDeleted").await, "goes to the trash");
    lab.gone(&claims[1]).await;
    lab.held(&claims[2], "Pod").await;
    lab.held(&claims[3], "unmoor.dev/keep").await;
    assert_says(lab.says("why pvc/pgdata-db-2").await, "is left from a scale-down, and stays for now");
    lab.delete(&reader).await;
    lab.gone(&claims[2]).await;
    lab.assert_there([&claims[0], &claims[3]]).await;

    lab.patch(&set, annotating(AFTER, Some("1h"))).await;
    lab.says("restore pvc/pgdata-db-1 --yes").await;
    let restored = lab
        .until(&claim(&lab.name, "pgdata-db-1", json!({})), |found| clock(found)["goesAt"].is_string())
        .await;
    assert_eq!(clock(&restored)["claimUid"], uid(&restored));
    let orphans = lab.json("orphans").await;
    assert_eq!(orphans["orphans"][0]["unusedSince"], clock(&restored)["unusedSince"], "{orphans:#}");
}

#[tokio::test]
async fn a_catalogued_owner_loses_nothing_while_it_is_asleep_or_at_zero() {
    let lab = Lab::new(None).await;
    let kind = examples::owner_kind("PerconaXtraDBCluster");
    let paused = with(examples::owner(&kind, &lab.name, "db"), json!({"spec": {"pause": true}}));
    let owner = lab.create(with(paused, annotating(AFTER, Some("1h")))).await;
    let (set, claims) = lab.set(2, examples::claims(&kind, &owner)[0]["metadata"]["labels"].clone()).await;
    lab.scale(&set, 1).await;
    lab.held(&claims[1], "is asleep").await;
    lab.patch(&owner, json!({"spec": {"pause": false}})).await;
    lab.ticking(&claims[1]).await;
    lab.scale(&set, 0).await;
    lab.unmarked(&claims[1], "scaled-down").await;
    lab.patch(&owner, annotating(AFTER, Some("0s"))).await;
    lab.witness().await;
    lab.assert_there(&claims).await;

    lab.scale(&set, 1).await;
    lab.gone(&claims[1]).await;
    lab.assert_there([&claims[0]]).await;
}

#[tokio::test]
async fn the_clock_survives_a_restart_but_not_a_scale_up_that_the_operator_missed() {
    let lab = Lab::on(own_cluster().await, None).await;
    let (set, claims) = lab.set(3, json!({"app": "db"})).await;
    let warned = lab.cluster.kubectl(&format!("annotate sts/db -n {} unmoor.dev/{AFTER}=1h", lab.name)).await;
    assert_says(stderr(&warned), "it needs the label unmoor.dev/delete-claims=true");
    lab.scale(&set, 2).await;
    lab.held(&claims[2], "statefulset-claims does not govern").await;
    lab.cluster.sandbox.apply(STATEFUL_SET).await.unwrap();
    lab.patch(&set, opted_in(json!({}))).await;
    let mut started = lab.ticking(&claims[2]).await;

    lab.cluster.kill_operator().await;
    started["goesAt"] = Value::Null;
    started["unusedSince"] =
        json!(format!("{:.0}", jiff::Timestamp::now() - jiff::SignedDuration::from_mins(30)));
    lab.patch(&claims[2], annotating("scaled-down", Some(&started.to_string()))).await;
    let restarted = lab.cluster.another_operator();
    assert_eq!(lab.ticking(&claims[2]).await["unusedSince"], started["unusedSince"]);

    drop(restarted);
    lab.patch(&set, annotating(AFTER, Some("20m"))).await;
    for replicas in [3, 2] {
        lab.scale(&set, replicas).await;
    }
    let _operator = lab.cluster.another_operator();
    let afresh = |found: &Value| {
        clock(found)["goesAt"].is_string() && clock(found)["unusedSince"] != started["unusedSince"]
    };
    lab.until(&claims[2], afresh).await;
    lab.scale(&set, 3).await;
    lab.unmarked(&claims[2], "scaled-down").await;
    lab.assert_there(&claims).await;
}
