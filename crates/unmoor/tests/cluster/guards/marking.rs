//! Marks as labels, other tools' marks, and the warnings for marks that do nothing.

use super::bin::*;

pub fn labelled(object: Value, key: &str, value: &str) -> Value {
    with(object, json!({"metadata": {"labels": {key: value}}}))
}

/// Runs the kubectl commands that a message ends in.
pub async fn follow(cluster: &Cluster, message: &str) {
    for command in message.lines().last().unwrap().split("kubectl ").skip(1) {
        succeeds(cluster.kubectl(command.trim_end_matches("&& ")).await);
    }
}

#[tokio::test]
async fn a_teardown_keeps_what_a_label_or_another_tool_says_to_keep() {
    let world = World::with_policy(claims_behind_a_lock()).await;
    let (db, doomed) = world.database("db", 1).await;
    type Mark = fn(Value, &str, &str) -> Value;
    let ways: [(Mark, &str, &str); 9] = [
        (labelled, "unmoor.dev/keep", "true"),
        (annotated, "unmoor.dev/keep", "audit hold, false, alarm"),
        (annotated, "kustomize.toolkit.fluxcd.io/prune", "disabled"),
        (labelled, "kustomize.toolkit.fluxcd.io/prune", "Disabled"),
        (annotated, "kustomize.toolkit.fluxcd.io/reconcile", "disabled"),
        (annotated, "kustomize.toolkit.fluxcd.io/ssa", "Ignore"),
        (annotated, "kapp.k14s.io/delete-strategy", "orphan"),
        (annotated, "argocd.argoproj.io/sync-options", "Prune=confirm"),
        (annotated, "argocd.argoproj.io/sync-options", "Validate=false,Delete=confirm"),
    ];
    let mut kept = Vec::new();
    for (index, (mark, key, value)) in ways.into_iter().enumerate() {
        kept.push(world.create(mark(postgres_claim(&world.ns, "db", index + 1), key, value)).await);
    }
    world.tracking(&db, 1 + kept.len()).await;
    world.delete(&db).await;

    let status = world.done(&db).await;
    world.assert_untouched(&kept).await;
    world.assert_gone(&doomed).await;
    assert_says(
        entry(&status["kept"], "KeepAnnotation", "pgdata-db-1").unwrap(),
        "is labelled unmoor.dev/keep",
    );
}

#[tokio::test]
async fn an_orphaning_delete_takes_keep_in_every_form() {
    let world = World::with_policy(claims_behind_a_lock()).await;
    for (name, marking) in [("a", "label"), ("b", "annotate")] {
        let (db, claims) = world.database(name, 1).await;
        world.until(&db, has_our_finalizer).await;
        let owner = format!("postgresql/{name}");
        let orphan = ["delete", &owner, "--cascade=orphan"];
        succeeds(world.kubectl(&[marking, &owner, "unmoor.dev/keep=False"]).await);
        fails(world.kubectl(&orphan).await, "cannot tell an orphaning delete");
        succeeds(world.kubectl(&[marking, &owner, "--overwrite", "unmoor.dev/keep=yes"]).await);
        succeeds(world.kubectl(&orphan).await);
        world.done(&db).await;
        world.assert_untouched(&claims).await;
    }
}

#[tokio::test]
async fn protect_counts_as_a_label_and_the_printed_command_lifts_it() {
    let bin = Bin::new(None).await;
    let (cluster, ns) = (&bin.cluster, &bin.name);
    for (name, annotation) in [("label", None), ("overruled", Some(" False")), ("both", Some("orders"))] {
        let claim =
            with(claim(ns, name, json!({"unmoor.dev/protect": "yes"})), annotating("protect", annotation));
        bin.create(claim).await;
        let delete = format!("delete -n {ns} pvc/{name}");
        let refusal = fails(cluster.kubectl(&delete).await, "it is protected: ");
        let foretold = stdout(&cluster.unmoor(&format!("plan -n {ns} pvc/{name}")).await);
        assert_says(foretold, refusal.split_once("denied request: ").unwrap().1.trim());
        follow(cluster, &refusal).await;
        succeeds(cluster.kubectl(&delete).await);
    }
}

#[tokio::test]
async fn a_mark_that_does_nothing_is_warned_of_once_and_never_refused() {
    let bin = Bin::new(None).await;
    let (cluster, ns) = (&bin.cluster, &bin.name);
    let settings = bin.create(object("v1", "ConfigMap", ns, "settings")).await;
    bin.create(claim(ns, "data", json!({}))).await;
    bin.create(owned_by(stateful_set(ns, "child", 0, json!({"app": "child"})), &settings)).await;
    bin.create(stateful_set(ns, "db", 0, json!({"app": "db"}))).await;
    let warning = async |line: &str| {
        let output = cluster.kubectl(&format!("{line} -n {ns}")).await;
        let said = stderr(&output);
        succeeds(output);
        said
    };
    for (line, expected) in [
        ("annotate pvc/data unmoor.dev/kepe=true", "unmoor.dev/kepe: unknown to unmoor"),
        ("label pvc/data unmoor.io/keep=true", "unmoor.io/keep: unknown to unmoor"),
        ("annotate sts/db unmoor.dev/delete-claims=true", "unmoor.dev/delete-claims counts only as a label"),
        ("label sts/child unmoor.dev/delete-claims=yes", "counts only with the value true"),
        ("label pvc/data unmoor.dev/let-go=x", "unmoor.dev/let-go counts only as an annotation"),
        (
            "annotate sts/db unmoor.dev/delete-after=1h",
            "counts only on persistentvolumeclaims and storageclasses",
        ),
        ("annotate pvc/data unmoor.dev/trash=true", "unmoor.dev/trash counts only on persistentvolumes"),
        ("label pvc/data unmoor.dev/delete-after=1week", "is not a duration"),
        ("annotate configmap/settings unmoor.dev/protect=x", "does nothing here: it holds on claims"),
        ("label sts/child unmoor.dev/protect=x", "does nothing here: this object has a controller"),
    ] {
        let said = warning(line).await;
        assert_says(&said, expected);
        assert_eq!(said.lines().count(), 1, "{said}");
    }
    for line in [
        "annotate pvc/data unmoor.dev/keep=true unmoor.dev/protect=orders unmoor.dev/let-go=x",
        "label pvc/data --overwrite unmoor.dev/keep=true unmoor.dev/delete-after=1d12h",
        "annotate pvc/data unmoor.dev/kepe-",
        "label sts/db unmoor.dev/protect=orders unmoor.dev/delete-claims=true unmoor-test=yes",
        "label configmap/settings unmoor.dev/keep=true",
    ] {
        assert_eq!(warning(line).await, "", "{line}");
    }

    let file = cluster.sandbox.dir().join(ns);
    std::fs::write(
        &file,
        labelled(object("v1", "Secret", ns, "new"), "unmoor.dev/protected", "x").to_string(),
    )
    .unwrap();
    assert_says(warning(&format!("create -f {}", file.display())).await, "unmoor.dev/protected: unknown");
}
