//! The less common ways from a manifest to data.

use super::repo::*;
use crate::explaining::stage::SNAPSHOTS;

fn application(repo: &Repo, name: &str) -> Value {
    let fields = json!({
        "metadata": {"finalizers": ["resources-finalizer.argocd.argoproj.io"]},
        "spec": {"destination": {"name": "in-cluster", "namespace": repo.ns}},
    });
    with(object("argoproj.io/v1alpha1", "Application", &repo.ns, name), fields)
}

async fn lists(repo: &Repo, application: &Value, group: &str, listed: &Value) {
    let entry = json!({"group": group, "kind": listed["kind"], "namespace": listed["metadata"]["namespace"], "name": name(listed)});
    repo.admin.set_status(application, json!({"resources": [entry]})).await.unwrap();
}

#[tokio::test]
async fn a_route_that_is_refused_midway_hides_no_other() {
    let repo = Repo::new("two-routes").await;
    let old = ["a", "b"].map(|name| application(&repo, name));
    repo.deploy(&old, 0).await;
    let (child, files) =
        (repo.create(application(&repo, "c")).await, claim("kube-public", "files", json!({})));
    repo.create(files.clone()).await;
    repo.provision("kube-public", 1, |_| "Delete").await;
    lists(&repo, &old[0], "", &namespace("kube-public")).await;
    lists(&repo, &old[1], "argoproj.io", &child).await;
    lists(&repo, &child, "", &files).await;
    repo.change(&old[1..], "").await.is("0 refused: files");
    repo.change(&[settings("other")], "").await.is("4 destroyed: files");
}

#[tokio::test]
async fn an_orphaning_prune_leaves_the_claims_of_a_set() {
    let repo = Repo::new("orphaning").await;
    repo.deploy(&[set("db", 1, "Delete", "Retain")], 1).await;
    let app = repo.create(application(&repo, "shop")).await;
    lists(&repo, &app, "apps", &stateful_set(&repo.ns, "db", 0, json!({}))).await;
    repo.save("new.yaml", &[settings("other")]);
    let line = format!("-f new.yaml --argo-app {}/shop", repo.ns);
    repo.diff(&line).await.is("4 destroyed: pgdata-db-0");
    repo.patch(&app, json!({"spec": {"syncPolicy": {"syncOptions": ["PrunePropagationPolicy=orphan"]}}}))
        .await;
    repo.diff(&line).await.is("4 stranded: pgdata-db-0");
}

#[tokio::test]
async fn a_snapshot_is_destroyed_by_its_deletion_policy() {
    let repo = Repo::new("snapshots").await;
    let snapshot = |name: &str| object(SNAPSHOTS, "VolumeSnapshot", &repo.ns, name);
    repo.deploy(&[snapshot("delete"), snapshot("retain")], 0).await;
    for policy in ["Delete", "Retain"] {
        let found = repo.now(&snapshot(&policy.to_lowercase())).await;
        let content = object(SNAPSHOTS, "VolumeSnapshotContent", "", &format!("diff-{}", name(&found)));
        let reference = json!({"namespace": repo.ns, "name": name(&found), "uid": uid(&found)});
        let fields = json!({"spec": {"deletionPolicy": policy, "volumeSnapshotRef": reference}, "status": {"restoreSize": 1 << 30}});
        let bound = json!({"readyToUse": true, "boundVolumeSnapshotContentName": name(&content)});
        repo.admin.set_status(&found, bound).await.unwrap();
        repo.create(with(content, fields)).await;
    }
    let answer = repo.change(&[settings("other")], "").await;
    assert_eq!(answer.is("4 destroyed: delete").json["destroyed"][0]["bytes"], 1 << 30);
    let content = object(SNAPSHOTS, "VolumeSnapshotContent", "", "diff-delete");
    repo.admin.set_status(&content, json!({"restoreSize": null})).await.unwrap();
    repo.change(&[settings("other")], "").await.is("5 unjudged: diff-delete");
}
