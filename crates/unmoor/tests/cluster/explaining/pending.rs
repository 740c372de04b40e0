//! Deletes that were asked for earlier, which a harmless-looking step sets off.

use std::process::Stdio;

use insta::assert_snapshot;
use tokio::io::{AsyncBufReadExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout, Command};

use super::stage::*;

struct Watch(Child, Lines<BufReader<ChildStdout>>);

impl Watch {
    fn start(command: &mut Command) -> Watch {
        let mut child =
            command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        Watch(child, lines)
    }

    async fn hear(&mut self, expected: &str) {
        while !self.1.next_line().await.unwrap().expect(expected).contains(expected) {}
    }
}

#[tokio::test]
async fn a_pod_is_shown_with_the_claims_that_go_once_it_does() {
    let stage = Stage::new("owed").await;
    let mut claims = Vec::new();
    for name in ["asked", "other", "own", "stays"] {
        claims.push(stage.disk(name, "Delete", json!({})).await.0);
    }
    let pod =
        stage.create(stage.pod_on("n1", "backup", &["asked", "other", "own", "stays"], "Succeeded")).await;
    stage.patch(&claims[2], owned_by(json!({}), &pod)).await;
    stage.delete(&claims[0]).await;
    stage.delete(&claims[1]).await;

    assert_snapshot!("plan_pod", stage.says("plan pod/backup").await);
    let warnings = stage.json("why pvc/asked").await["warnings"].to_string();
    assert!(
        ["asked", "other", "own"].iter().all(|name| warnings.contains(&format!("owed-{name} "))),
        "{warnings}"
    );
    assert!(!warnings.contains("stays"), "{warnings}");

    let mut watch = Watch::start(&mut stage.command("watch pvc/asked --timeout 2m"));
    watch.hear("is terminating").await;
    stage.remove(&pod).await;
    for claim in &claims[..3] {
        stage.gone(claim).await;
    }
    watch.hear("persistentvolume/owed-asked is yet to be reclaimed").await;
    let volume = object("v1", "PersistentVolume", "", "owed-asked");
    stage.remove(&volume).await;
    watch.hear("done").await;
    assert!(watch.0.wait().await.unwrap().success());
}

#[tokio::test]
async fn a_plan_names_snapshots_and_the_refusals_that_no_admission_policy_shows() {
    let stage = Stage::new("unseen").await;
    let snapshot = object("snapshot.storage.k8s.io/v1", "VolumeSnapshot", stage.ns, "nightly");
    let snapshot = stage.create(with(snapshot, json!({"status": {"restoreSize": "5Gi"}}))).await;
    assert_eq!(snapshot["status"]["restoreSize"], "5Gi");
    assert_says(&stage.json("plan volumesnapshot/nightly").await["gaps"], "no content was found");
    assert_eq!(stage.json("plan ns/kube-public").await["refused"], true);

    stage.create(postgres(stage.ns, "db")).await;
    let labels = json!({"metadata": {"labels": {"of": "db", "part": "lock"}}});
    stage.create(with(stage.config_map("lock"), labels)).await;
    for (on_blocked, refused) in [("Refuse", true), ("Wait", false)] {
        let spec = with(claims_behind_a_lock(), json!({"onBlocked": on_blocked}));
        let policy = with(object("unmoor.dev/v1alpha1", "TeardownPolicy", "", "test"), json!({"spec": spec}));
        let file = stage.sandbox.dir().join("unseen.json");
        std::fs::write(&file, policy.to_string()).unwrap();
        assert_eq!(
            stage.json(&format!("plan postgresql/db -f {}", file.display())).await["refused"],
            refused
        );
    }
}

#[tokio::test]
async fn a_teardown_that_has_begun_shows_on_its_claims_and_on_what_it_waits_for() {
    let cluster =
        Cluster::start(Options { crds: stand_ins(), eager_binder: true, ..Options::default() }).await;
    let person = cluster.person();
    let says = async |line: &str| steady(&succeeds(cluster.unmoor(line).await));
    cluster
        .add_policy("test", for_postgres(json!({"afterwards": [stage("claims", claims_of_owner())]})))
        .await;
    let claim = person.create(postgres_claim("default", "db", 0)).await;
    person.create(volume("disk", "disks.example.com", "Delete", &claim)).await;
    person.phase(&claim, "Bound").await;
    let spared = person.create(postgres_claim("default", "db", 1)).await;
    person
        .create(annotated(
            volume("spared", "disks.example.com", "Delete", &spared),
            "unmoor.dev/keep",
            "true",
        ))
        .await;
    person.phase(&spared, "Bound").await;
    person.create(pod("default", "backup", &["pgdata-db-0", "pgdata-db-1"])).await;
    let db = person.create(postgres("default", "db")).await;
    person.admin.until_tracking(&db, 2).await.unwrap();
    person.until(&db, has_our_finalizer).await;

    succeeds(cluster.kubectl("create role reader --verb=get,list,watch --resource=postgresqls").await);
    succeeds(cluster.kubectl("create rolebinding reader --role=reader --user=ada").await);
    let may_read =
        || async { Ok(cluster.unmoor("why postgresql/db --as ada").await.status.success().then_some(())) };
    eventually("the role to hold", may_read).await.unwrap();
    let mut unmoor = Command::from(cluster.sandbox.command(BINARY));
    let mut watch = Watch::start(unmoor.args(["watch", "postgresql/db", "--as=ada", "--timeout=2m"]));
    watch.hear("is not being deleted yet").await;

    person.remove(&db).await;
    let is_held = |status: &Value| entry(&status["blockers"], "InUse", "backup").is_some();
    person.admin.until_status(&db, "the pod to block", is_held).await.unwrap();
    fails(watch.0.wait_with_output().await.unwrap(), "its teardown may not be done");
    fails(cluster.unmoor("why postgresql/db --as ada").await, "you may not list teardowns");
    fails(cluster.unmoor("plan postgresql/db").await, "its teardown is not done");
    assert_snapshot!("claim_on_record", says("why pvc/pgdata-db-0").await);
    assert_snapshot!("plan_blocker", says("plan pod/backup").await);
    let of_owner = says("why postgresql/db").await;
    assert!(of_owner.contains("patch persistentvolume/disk") && !of_owner.contains("spared"), "{of_owner}");
    assert_says(says("why pvc/pgdata-db-1").await, "is not being deleted");

    cluster.kill_operator().await;
    person.create(postgres("default", "late")).await;
    assert_says(says("plan postgresql/late").await, "policy test has no record of");
}

#[tokio::test]
async fn an_owner_that_is_going_dooms_a_claim_and_one_of_an_unknown_kind_does_not() {
    let stage = Stage::new("heirs").await;
    let owner = stage.create(slow_to_go(stage.config_map("owner"))).await;
    let unknown =
        with(object("gone.example.com/v1", "Database", stage.ns, "db"), json!({"metadata": {"uid": "1234"}}));
    stage.create(owned_by(claim(stage.ns, "heir", json!({})), &owner)).await;
    stage.create(owned_by(claim(stage.ns, "restored", json!({})), &unknown)).await;
    stage.create(pod(stage.ns, "user", &["heir"])).await;
    stage.delete(&owner).await;
    assert_says(stage.says("why pvc/heir").await, "unmoor why configmap/owner");
    assert_says(stage.says("why pvc/restored").await, "Next: nothing");
    let plan = stage.json("plan pod/user").await;
    assert_eq!(plan["removes"].as_array().unwrap().len(), 1);
    assert_says(&plan["keeps"], "stays only for now");
}
