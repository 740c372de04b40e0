//! With unmoor in the cluster: the trash, protection, policies and the clean-up after a scale-down.

use super::repo::*;

async fn with_class(trash: Option<&str>) -> (Repo, Value) {
    let repo = Repo::with_unmoor(trash).await;
    let class = json!({"spec": {"storageClassName": repo.ns}});
    (repo, class)
}

fn live(repo: &Repo, name: &str) -> Value {
    claim(&repo.ns, name, json!({}))
}

#[tokio::test]
async fn the_trash_and_protection_count_as_the_change_leaves_them() {
    let (repo, class) = with_class(Some("72h")).await;
    let trash = with(
        object("storage.k8s.io/v1", "StorageClass", "", &repo.ns),
        json!({"provisioner": "example.com/disks"}),
    );
    let trash = annotated(trash, "unmoor.dev/delete-after", "72h");
    let claims = [
        with(disk("covered"), class),
        disk("plain"),
        annotated(disk("guarded"), "unmoor.dev/protect", "the orders"),
    ];
    repo.deploy(&[&claims[..], std::slice::from_ref(&trash)].concat(), 3).await;
    repo.cover(&live(&repo, "covered"), true).await;

    let answer = repo.change(std::slice::from_ref(&trash), "").await;
    answer
        .is("4 destroyed: plain; recoverable: covered; refused: guarded")
        .says("the orders")
        .says("unmoor restore");
    assert_eq!(
        answer.json["summary"],
        "Destroys 1 GiB in 1 claim; 1 GiB recoverable for 72h; refused for 1 object"
    );
    let without = edited(&trash, "/metadata/annotations", Value::Null);
    repo.change(&[without], "")
        .await
        .is(&format!("4 destroyed: covered plain; refused: guarded; weakened: {}", repo.ns));

    // The advice works.
    let advice = answer.json["destroyed"][0]["advice"].as_str().unwrap();
    succeeds(repo.run(repo.sandbox.kubectl(), advice.rsplit_once(": kubectl ").unwrap().1, b"").await);
    repo.cover(&live(&repo, "plain"), true).await;
    repo.change(&[trash], "")
        .await
        .is("4 recoverable: covered plain; refused: guarded")
        .says("for at least 72h");
}

#[tokio::test]
async fn a_policy_takes_the_claims_of_a_set_that_goes_or_shrinks() {
    let (repo, _) = with_class(None).await;
    let db =
        annotated(opted_in(set("db", 3, "Retain", "Retain")), "unmoor.dev/delete-scaled-down-after", "24h");
    repo.deploy(std::slice::from_ref(&db), 3).await;
    repo.patch(&live(&repo, "pgdata-db-2"), annotated(json!({}), "unmoor.dev/keep", "true")).await;
    repo.admin.until_tracking(&repo.now(&stateful_set(&repo.ns, "db", 0, json!({}))).await, 3).await.unwrap();
    let removed = repo.change(&[settings("other")], "").await;
    removed
        .is("4 destroyed: pgdata-db-0 pgdata-db-1; stranded: pgdata-db-2")
        .says("the policy statefulset-claims");
    repo.change(&[edited(&db, "/spec/replicas", json!(1))], "")
        .await
        .is("4 destroyed: pgdata-db-1")
        .says("after 24h");
    repo.change(&[edited(&db, "/spec/replicas", json!(0))], "").await.is("0");
}

#[tokio::test]
async fn the_manuals_role_is_enough_and_reads_no_secret() {
    let (repo, class) = with_class(Some("72h")).await;
    let role = include_str!("../../../../../examples/diff-role.yaml");
    for kind in unmoor_core::catalog::Catalog::with([]).kinds() {
        assert!(
            role.split([' ', ',', '[', ']', '\n']).any(|word| word == kind.group),
            "the role lacks {}",
            kind.group
        );
    }
    repo.create(namespace("ci")).await;
    repo.sandbox.apply(role).await.unwrap();
    let as_role =
        format!("--kubeconfig {}", repo.sandbox.kubeconfig_for("ci", "unmoor-diff").await.unwrap().display());
    repo.create(object("v1", "ServiceAccount", "ci", "nobody")).await;
    let as_nobody =
        format!("--kubeconfig {}", repo.sandbox.kubeconfig_for("ci", "nobody").await.unwrap().display());

    let others = [
        settings("other"),
        object("v1", "Secret", &repo.ns, "key"),
        web("web", &[]),
        object("rbac.authorization.k8s.io/v1", "ClusterRole", "", &repo.ns),
    ];
    let storage = [with(disk("covered"), class), opted_in(set("db", 1, "Retain", "Retain"))];
    repo.deploy(&[&others[..], &storage].concat(), 2).await;
    repo.cover(&live(&repo, "covered"), true).await;
    let cursor = &mut repo.sandbox.audit_cursor().await.unwrap();
    let quiet = || async { Ok((repo.change(&storage, &as_role).await.code == 0).then_some(())) };
    eventually("the role to count", quiet).await.unwrap();
    repo.change(&storage, &as_role).await.is("0");
    let answer = repo.change(&others, &as_role).await;
    assert_eq!(answer.is("4 destroyed: pgdata-db-0; recoverable: covered").json["gaps"], json!([]));
    fails(
        repo.output(&format!("-f new.yaml --helm-release shop {as_role}")).await,
        "--from needs no right to read secrets",
    );
    assert!(repo.sandbox.audit_since(cursor).await.unwrap().iter().all(|write| !write.user.contains(":ci:")));

    repo.change(&others, &as_nobody).await.is("5 unjudged: covered db").says("you may not");
    repo.change(&storage, &as_nobody).await.says("you may not list persistentvolumeclaims");
    repo.change(&[&others[..], &storage, &[settings("more")]].concat(), &as_nobody).await.is("0");
}
