//! The Argo CD health check in `docs/gitops.md`, run by Lua 5.1, which is the version that Argo CD has.

use std::process::Command;

use super::{Page, repository};
use crate::world::*;

const LUA: &str = "lua5.1";

fn has_lua() -> bool {
    has_program(LUA, "-v", "the test of the health check")
}

fn script() -> String {
    let blocks = Page::read("docs/gitops.md").blocks(&["yaml"]);
    let block = blocks.iter().find(|block| block.code.contains("health.lua")).unwrap();
    let config: Value = serde_saphyr::from_str(&block.code).unwrap();
    let checks: Value =
        serde_saphyr::from_str(config["data"]["resource.customizations"].as_str().unwrap()).unwrap();
    checks["unmoor.dev/*"]["health.lua"].as_str().unwrap().to_owned()
}

fn literal(value: &Value) -> String {
    match value {
        Value::Null => "nil".to_owned(),
        Value::String(text) => format!("[==[{text}]==]"),
        Value::Array(items) => format!("{{{}}}", items.iter().map(literal).collect::<Vec<_>>().join(",")),
        Value::Object(fields) => {
            let fields = fields.iter().map(|(name, value)| format!("[ [==[{name}]==] ]={}", literal(value)));
            format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
        }
        other => other.to_string(),
    }
}

/// As `status: message`.
fn health(object: &Value) -> String {
    // Argo CD closes the standard libraries to a script.
    let program = format!(
        "local check = setfenv(function() {} end, {{ipairs = ipairs, obj = {}}})
         local health = check() io.write(health.status, ': ', health.message or '')",
        script(),
        literal(object)
    );
    let output = Command::new(LUA).args(["-e", &program]).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
    stdout(&output)
}

#[tokio::test]
async fn a_policy_is_healthy_only_once_the_operator_has_found_it_ready() {
    if !has_lua() {
        return;
    }
    let mut world = World::with_policy(claims_behind_a_lock()).await;
    assert_says(health(&world.until(&policy("test"), |_| true).await), "Healthy: ");
    let unknown = json!({"owner": {"kind": "Unheard"}});
    assert_says(health(&world.edit_policy(unknown).await), "Progressing: ");
    let broken = json!({"owner": {"kind": "postgresql", "where": "objct.spec.on"}});
    let broken = health(&world.edit_policy(broken).await);
    assert!(broken.starts_with("Degraded: ") && broken.contains("`objct` is not known"), "{broken}");

    world.kill_operator().await;
    let unseen = world.patch(&policy("test"), json!({"spec": {"owner": {"where": null}}})).await;
    let new = world.create(with(policy("new"), json!({"spec": claims_behind_a_lock()}))).await;
    for policy in [unseen, new] {
        assert_eq!(health(&policy), "Progressing: unmoor has not seen this version yet");
    }
}

#[test]
fn the_other_kinds_are_judged_by_their_own_status() {
    if !has_lua() {
        return;
    }
    let samples = std::fs::read_to_string(repository().join("crates/unmoor/tests/stored/0.1.0/objects.yaml"));
    let samples: Value = serde_saphyr::from_str(&samples.unwrap()).unwrap();
    for (kind, named, expected) in [
        ("LocalVolume", "file", &["Healthy: "][..]),
        ("LocalVolume", "failed", &["Degraded: StorageNode node-1: there is no volume group"]),
        ("SharedFileSystem", "site", &["Healthy: ", "Progressing: PersistentVolumeClaim"]),
        ("DataMover", "default", &["Healthy: ", "Progressing: Pod"]),
        ("StorageNode", "guest", &["Progressing: StorageNode guest: its agent is not running"]),
        ("PersistentStorage", "genomes", &["Progressing: Workflow physics/job: uses"]),
        ("Workflow", "refused", &["Degraded: directive 0"]),
        ("DataMovement", "cancelled", &["Degraded: cancelled"]),
        ("DataMovement", "job-", &["Healthy: ", "Progressing: Pod"]),
    ] {
        let is_it = |sample: &&Value| sample["kind"] == kind && name(sample).starts_with(named);
        let mut versions = samples["items"].as_array().unwrap().iter().filter(is_it);
        expected.iter().for_each(|expected| assert_says(health(versions.next().unwrap()), expected));
    }
}
