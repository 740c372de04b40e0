use std::process::Stdio;

use insta::assert_snapshot;
use tokio::io::AsyncWriteExt;

use super::stage::*;

async fn piped(stage: &Stage, line: &str, input: &[u8]) -> std::process::Output {
    let mut child = stage
        .command(line)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(input).await.unwrap();
    child.wait_with_output().await.unwrap()
}

#[tokio::test]
async fn a_policy_is_previewed_where_unmoor_is_not_installed() {
    let stage = Stage::new("preview").await;
    let db = stage.create(postgres(stage.ns, "db")).await;
    for (name, reclaim_policy) in
        [("pgdata-db-0", "Delete"), ("pgdata-db-1", "Retain"), ("pgdata-db-2", "Delete")]
    {
        let (claim, _) = stage.disk(name, reclaim_policy, json!({})).await;
        stage.patch(&claim, json!({"metadata": {"labels": postgres_labels("db")}})).await;
    }
    stage
        .patch(
            &postgres_claim(stage.ns, "db", 2),
            json!({"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}),
        )
        .await;
    stage.create(owned_by(stateful_set(stage.ns, "db", 0, postgres_labels("db")), &db)).await;
    stage
        .until(&object("apps/v1", "StatefulSet", stage.ns, "db"), |found| {
            found["status"]["currentRevision"].is_string()
        })
        .await;
    stage.create(stage.pod_on("n1", "backup", &["pgdata-db-0"], "Running")).await;
    let without_revision = |text: String| {
        text.lines()
            .filter(|line| !line.contains("controllerrevision"))
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect::<Vec<_>>()
            .join("\n")
    };
    assert_snapshot!("plan_without_policy", without_revision(stage.says("plan postgresql/db").await));
    let expected = succeeds(piped(&stage, "plan postgresql/db -f -", ZALANDO.as_bytes()).await);
    assert_snapshot!("plan_with_policy", without_revision(expected.clone()));

    let documents: Vec<Value> = serde_saphyr::from_multiple(ZALANDO).unwrap();
    let list = json!({"apiVersion": "v1", "kind": "List", "items": documents}).to_string();
    for form in [format!("\u{feff}{}", ZALANDO.replace('\n', "\r\n")), list, documents[0].to_string()] {
        assert_eq!(succeeds(piped(&stage, "plan postgresql/db -f -", form.as_bytes()).await), expected);
    }
    let plan: Value = serde_json::from_str(&succeeds(
        piped(&stage, "plan postgresql/db -f - -o json", ZALANDO.as_bytes()).await,
    ))
    .unwrap();
    assert_eq!((&plan["destroyedBytes"], &plan["keptBytes"]), (&json!(1u64 << 30), &json!(2u64 << 30)));

    for (input, error) in [
        (ZALANDO.replace("afterwards:", "afterward:"), "unknown field `afterward`"),
        (ZALANDO.replace("${owner.metadata.name}", "${ower.name}"), "`ower` is not known"),
        (ZALANDO.replace("kind: postgresql\n", "kind: postgresq\n"), "postgresq is not served"),
        (stage.config_map("a").to_string(), "there is no TeardownPolicy"),
    ] {
        fails(piped(&stage, "plan postgresql/db -f -", input.as_bytes()).await, error);
    }
}

#[tokio::test]
async fn a_namespaces_plan_has_its_bytes_and_warns_of_what_it_takes_regardless() {
    let stage = Stage::new("doomed").await;
    let (claim, _) = stage.disk("data", "Delete", json!({})).await;
    stage.patch(&claim, annotating("keep", Some("true"))).await;
    stage.disk("archive", "Retain", json!({})).await;
    stage.create(slow_to_go(stage.config_map("slow"))).await;
    assert_snapshot!("plan_namespace", stage.says("plan ns/doomed").await);
    assert_snapshot!("plan_namespace_dot", stage.says("plan ns/doomed -o dot").await);
    assert_snapshot!("plan_bound_volume", stage.says("plan pv/doomed-archive").await);
}
