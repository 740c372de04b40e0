//! Every `yaml` block, sent to a real API server. One that is no whole object is fenced as `yaml fragment`.

use std::path::Path;
use std::process::{Command, Stdio};

use unmoor_sandbox::{Installation, Options, Sandbox};

use super::{Block, assert_none, blocks};
use crate::world::*;

/// Other projects' kinds that examples may have, beside the stand-ins. Only their metadata is checked.
const FOREIGN: [(&str, &str, &str); 5] = [
    ("argoproj.io/v1alpha1", "Application", "applications"),
    ("monitoring.coreos.com/v1", "PodMonitor", "podmonitors"),
    ("monitoring.coreos.com/v1", "PrometheusRule", "prometheusrules"),
    ("monitoring.coreos.com/v1", "ServiceMonitor", "servicemonitors"),
    ("velero.io/v1", "Schedule", "schedules"),
];

async fn check(sandbox: &Sandbox, block: &Block) -> Result<(), String> {
    let objects: Vec<Value> = serde_saphyr::from_multiple(&block.code).map_err(|error| error.to_string())?;
    if block.info.ends_with(" fragment") {
        return Ok(());
    }
    if objects.iter().any(|object| !object["apiVersion"].is_string() || !object["kind"].is_string()) {
        return Err("this is no whole object; complete it, or fence it as `yaml fragment`".into());
    }
    for name in objects.iter().filter_map(|object| object["metadata"]["namespace"].as_str()) {
        // It may exist already. If it cannot be made, the example is refused.
        let _ = sandbox.admin().create(&namespace(name)).await;
    }
    let file = sandbox.dir().join("example.yaml");
    std::fs::write(&file, &block.code).unwrap();
    // A dry run passes validation and admission, and leaves nothing for the next example to clash with.
    let mut apply = sandbox.command(sandbox.kubectl().as_std().get_program());
    apply.args(["apply", "--server-side", "--force-conflicts", "--validate=strict", "--dry-run=server"]);
    succeeds(apply.arg("-f").arg(&file))?;
    if objects.iter().any(|object| object["kind"] == "TeardownPolicy") {
        succeeds(sandbox.command(BINARY).args(["rbac", "--offline", "-f"]).arg(&file))?;
    }
    Ok(())
}

fn succeeds(command: &mut Command) -> Result<(), String> {
    let output = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped()).output().unwrap();
    if output.status.success() { Ok(()) } else { Err(stderr(&output)) }
}

#[tokio::test]
async fn every_example_is_accepted_and_a_wrong_one_would_not_be() {
    let foreign =
        FOREIGN.map(|(api_version, kind, plural)| definition(api_version, kind, plural, "Namespaced"));
    let crds = [stand_ins(), foreign.into()].concat();
    let sandbox = Sandbox::start(Options { crds, ..Options::default() }).await.unwrap();
    Installation::new(&sandbox, Path::new(BINARY)).await.unwrap();

    let (examples, mut problems) = (blocks(&["yaml", "yml"]), Vec::new());
    for block in &examples {
        problems.extend(check(&sandbox, block).await.err().map(|error| format!("{}: {error}", block.at)));
    }
    assert_none(&problems);
    assert!(examples.len() >= 5, "only {} were found", examples.len());

    for (right, wrong, expected) in [
        ("afterwards:", "afterward:", "afterward"),
        ("name: claims", "name: not a name", "spec.afterwards[0].name"),
        ("${owner.metadata.name}", "${ownr.metadata.name}", "`ownr` is not known"),
        ("kind: TeardownPolicy", "kind: TeardownPolcy", "TeardownPolcy"),
        ("kind: TeardownPolicy", "", "no whole object"),
    ] {
        let block = Block { at: String::new(), info: "yaml".into(), code: ZALANDO.replace(right, wrong) };
        assert_says(check(&sandbox, &block).await.expect_err(wrong), expected);
    }
}
