use super::bin::*;

const DEFINITION: &str = "crd/postgresqls.acid.zalan.do";

fn definition_of(plural: &str) -> Value {
    object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", plural)
}

#[tokio::test]
async fn refuse_rejects_the_delete_and_each_side_door_until_the_blocker_clears() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let (cluster, ns) = (&bin.cluster, &bin.name);
    let refusing =
        cluster.add_policy("test", with(claims_behind_a_lock(), json!({"onBlocked": "Refuse"}))).await;
    let labels = json!({"metadata": {"labels": {"of": "db", "part": "lock"}}});
    let lock = bin.create(with(object("v1", "ConfigMap", ns, "lock"), labels)).await;
    let (db, free) = (bin.create(postgres(ns, "db")).await, bin.create(postgres(ns, "free")).await);
    let child = bin.create(owned_by(postgres_claim(ns, "db", 0), &db)).await;
    bin.marked(&db, "ordered").await;
    let doors = [
        db.clone(),
        namespace(ns),
        definition_of("postgresqls.acid.zalan.do"),
        definition_of("teardownpolicies.unmoor.dev"),
        definition_of("teardowns.unmoor.dev"),
        refusing,
        role("test"),
    ];
    for door in &doors {
        assert_says(bin.marked(door, "blocked").await, &format!("ConfigMap {ns}/lock: matches blocker lock"));
    }
    bin.remove(&free).await;

    // The last verdict stands while the operator is down, and the rest can be deleted as usual.
    cluster.kill_operator().await;
    let collection = format!("--raw /apis/acid.zalan.do/v1/namespaces/{ns}/postgresqls");
    let (owner, home) = (format!("postgresql/db -n {ns}"), format!("namespace/{ns}"));
    for door in
        [&owner, &collection, &home, DEFINITION, "teardownpolicy/test", "clusterrole/unmoor-policy-test"]
    {
        fails(cluster.kubectl(&format!("delete {door}")).await, &format!("ConfigMap {ns}/lock"));
    }
    bin.remove(&bin.create(claim(ns, "other", json!({}))).await).await;
    let copy = annotated(object("v1", "ConfigMap", ns, "copy"), "unmoor.dev/blocked", "a controller's copy");
    bin.remove(&bin.create(copy).await).await;

    let _operator = cluster.another_operator();
    bin.delete(&lock).await;
    for door in &doors {
        let cleared = bin.unmarked(door, "blocked").await;
        assert!(cleared["metadata"]["deletionTimestamp"].is_null(), "a refused delete was replayed");
    }
    fails(cluster.kubectl(&format!("delete {owner} --cascade=foreground")).await, "pgdata-db-0 out of order");
    bin.remove(&db).await;
    bin.gone(&child).await;
}

#[tokio::test]
async fn a_blocker_that_comes_before_its_verdict_is_held_by_the_finalizer() {
    let mut world = World::with_policy(with(claims_behind_a_lock(), json!({"onBlocked": "Refuse"}))).await;
    let (db, claims) = world.database("db", 1).await;
    world.until(&db, has_our_finalizer).await;
    world.kill_operator().await;
    let lock = world.create(world.part("lock", "lock")).await;
    world.delete(&db).await;
    world.start_operator();
    world.blocked(&db, "ObjectExists", "lock").await;
    world.assert_untouched(&claims).await;
    world.delete(&lock).await;
    world.done(&db).await;
}

#[tokio::test]
async fn protect_covers_both_of_a_pair_and_can_be_lifted_with_kubectl_alone() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let (cluster, ns) = (&bin.cluster, &bin.name);
    cluster.add_policy("test", claims_behind_a_lock()).await;
    let (a, b) = (bin.disk("a", "a", "Delete").await, bin.disk("b", "b", "Delete").await);
    let (db, doomed) = (bin.create(postgres(ns, "db")).await, bin.create(postgres(ns, "doomed")).await);
    let own = bin.create(file_system("scratch", json!({"hostPath": {"path": "/nowhere"}}))).await;
    for (object, reason) in
        [(&a.claim, "the orders"), (&b.volume, "\u{1b}[2J\n"), (&db, "production"), (&own, "ours")]
    {
        bin.patch(object, annotating("protect", Some(reason))).await;
    }
    for mirror in
        [&a.volume, &b.claim, &namespace(ns), &policy("test"), &definition_of("sharedfilesystems.unmoor.dev")]
    {
        bin.marked(mirror, "blocked").await;
    }

    // A teardown waits for a protection, and does not knock at it.
    bin.patch(&a.claim, json!({"metadata": {"labels": {"cluster-name": "doomed"}}})).await;
    bin.admin.until_tracking(&doomed, 1).await.unwrap();
    bin.until(&doomed, has_our_finalizer).await;
    bin.delete(&doomed).await;
    let waits = |status: &Value| entry(&status["blockers"], "Protected", "a").is_some();
    bin.admin.until_status(&doomed, "a wait", waits).await.unwrap();

    cluster.kill_operator().await;
    let delete = async |what: &str| cluster.kubectl(&format!("delete --wait=false -n {ns} {what}")).await;
    fails(delete("pvc/a").await, "it is protected: the orders. To lift that: kubectl annotate");
    fails(
        delete(&format!("pv/{ns}-a")).await,
        &format!("PersistentVolumeClaim {ns}/a is protected: the orders"),
    );
    fails(delete("postgresql/db").await, "production");
    fails(delete("sharedfilesystem/scratch").await, "ours");
    fails(delete(DEFINITION).await, "production");
    fails(delete(&format!("namespace/{ns}")).await, "is protected");
    assert!(!fails(delete(&format!("pv/{ns}-b")).await, "see its annotation").contains('\u{1b}'));
    let refusal = fails(delete("pvc/b").await, "is protected");
    assert!(!refusal.contains('\u{1b}'));

    succeeds(cluster.kubectl(refusal.rsplit_once("kubectl ").unwrap().1).await);
    succeeds(delete("pvc/b").await);
    bin.patch(&a.claim, annotating("protect", Some("false"))).await;
    succeeds(delete("pvc/a").await);
}

#[tokio::test]
async fn protecting_persistent_storage_protects_its_volume() {
    let bin = Bin::new(None).await;
    let volume = object("unmoor.dev/v1alpha1", "LocalVolume", "", &bin.name);
    let spec = json!({
        "userID": 1000, "type": "raw", "capacity": "32Mi", "nodeName": "none", "volumeName": bin.name, "state": "Creating",
    });
    let storage = with(persistent_storage(&bin.name, "results"), json!({"spec": spec}));
    let storage = bin.create(annotated(storage, "unmoor.dev/protect", "the thesis")).await;
    bin.marked(&volume, "blocked").await;
    assert_says(bin.admin.delete(&volume).await.unwrap_err(), "results is protected: the thesis");

    bin.patch(&storage, annotating("protect", None)).await;
    bin.remove(&storage).await;
    bin.gone(&volume).await;
}

#[tokio::test]
async fn the_operator_may_change_only_its_marks_on_a_namespace_or_a_definition() {
    let bin = Bin::new(None).await;
    let operator = bin.cluster.sandbox.acting_as(bin.cluster.installation.kubeconfig()).unwrap();
    let movers = definition_of("datamovers.unmoor.dev");
    for (object, patch) in [
        (
            &namespace(&bin.name),
            json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": "privileged"}}}),
        ),
        (
            &bin.class,
            json!({"metadata": {"annotations": {"storageclass.kubernetes.io/is-default-class": "true"}}}),
        ),
        (&movers, json!({"spec": {"names": {"shortNames": ["dm"]}}})),
    ] {
        assert_says(operator.patch(object, patch).await.unwrap_err(), "unmoor may change only");
        operator.patch(object, annotating("anything", None)).await.unwrap();
    }
}
