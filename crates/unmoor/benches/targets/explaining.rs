//! `why` beside kubectl, on a cluster with many kinds and objects.

use std::process::Stdio;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tokio::process::Command;
use unmoor_sandbox::objects::{claim, definition, namespace, object, pod, volume, with};
use unmoor_sandbox::{Options, Sandbox};

use crate::rig::{CACHE_REST, create_all, figure, percentile, target};

const DEFINITIONS: usize = 200;
const OBJECTS: usize = 20_000;
const NAMESPACES: usize = 10;
const ROUNDS: usize = 9;
/// What a pipe holds on Linux with pages of 4 KiB.
const PIPE_BYTES: usize = 64 << 10;

pub async fn run() -> Result<()> {
    let sandbox = populate().await?;
    let unmoor = |line: &str| {
        let mut command = Command::from(sandbox.command(env!("CARGO_BIN_EXE_unmoor")));
        command.args(line.split(' '));
        command
    };
    let kubectl = |line: &str| {
        let mut command = sandbox.kubectl();
        command.args(line.split(' '));
        command
    };
    let listed = kubectl("api-resources --namespaced --verbs=list -o name").output().await?.stdout;
    let kinds = String::from_utf8(listed)?.split_whitespace().collect::<Vec<_>>().join(",");

    let [get_claim, get_pods, why] = medians([
        kubectl("get pvc data -n stuck"),
        kubectl("get pods -n stuck"),
        unmoor("why pvc/data -n stuck"),
    ])
    .await?;
    figure(
        "kubectl get of the claim and of the pods; why on the claim",
        format!("{:.0} ms; {why:.0} ms", get_claim + get_pods),
    );
    target("why on a claim, over those two", why / (get_claim + get_pods), 1.0, "");
    for (name, what) in
        [("stuck", "held by finalizers"), ("stuck-on-pod", "held by a pod"), ("ns0", "not being deleted")]
    {
        let [get, why] =
            medians([kubectl(&format!("get {kinds} -n {name}")), unmoor(&format!("why ns/{name}"))]).await?;
        figure(&format!("a namespace {what}: kubectl; why"), format!("{get:.0} ms; {why:.0} ms"));
        target("why over kubectl", why / get, 0.2, "");
    }
    let [get, plan] = medians([kubectl(&format!("get {kinds} -n ns0")), unmoor("plan ns/ns0")]).await?;
    figure("a namespace: kubectl; plan", format!("{get:.0} ms; {plan:.0} ms"));
    target("plan over kubectl", plan / get, 0.25, "");
    let listed = kubectl("api-resources --verbs=list -o name").output().await?.stdout;
    let every_kind = String::from_utf8(listed)?.split_whitespace().collect::<Vec<_>>().join(",");
    let [get, why] = medians([kubectl(&format!("get {every_kind} -A")), unmoor("why -A")]).await?;
    figure("the cluster: kubectl; why -A", format!("{get:.0} ms; {why:.0} ms"));
    target("why -A over kubectl", why / get, 0.2, "");
    for line in
        ["why -A", "why pvc/data -n stuck", "why ns/stuck-on-pod", "why ns/ns0", "plan ns/ns0", "orphans -A"]
    {
        let started = Instant::now();
        let peak = peak_memory_of(unmoor(line)).await?;
        target(
            &format!("peak memory of {line}, in {:.2} s", started.elapsed().as_secs_f64()),
            peak,
            100.0,
            " MiB",
        );
    }
    Ok(())
}

async fn populate() -> Result<Sandbox> {
    let kind = |number: usize| (format!("group{}.example.com/v1", number / 5), format!("Kind{number}"));
    let crds = (0..DEFINITIONS)
        .map(|number| definition(&kind(number).0, &kind(number).1, &format!("kind{number}s"), "Namespaced"));
    let sandbox =
        Sandbox::start(Options { crds: crds.collect(), audit: false, ..Options::default() }).await?;
    let admin = sandbox.admin();
    let names =
        (0..NAMESPACES).map(|number| format!("ns{number}")).chain(["stuck".into(), "stuck-on-pod".into()]);
    create_all(&admin, names.map(|name| namespace(&name))).await?;
    let filler = |number: usize| {
        let (home, name, data) =
            (format!("ns{}", number / 2 % NAMESPACES), format!("o{number}"), json!({"key": "x".repeat(500)}));
        let (api_version, custom) = kind(number / 2 / NAMESPACES % DEFINITIONS);
        match number % 2 {
            0 => with(object("v1", "ConfigMap", &home, &name), json!({"data": data})),
            _ => with(object(&api_version, &custom, &home, &name), json!({"spec": data})),
        }
    };
    create_all(&admin, (0..OBJECTS).map(filler)).await?;

    let held = |object: Value| with(object, json!({"metadata": {"finalizers": ["example.com/cleanup"]}}));
    for (home, has_pod) in [("stuck", false), ("stuck-on-pod", true)] {
        let data = admin
            .create(&with(held(claim(home, "data", json!({}))), json!({"spec": {"volumeName": home}})))
            .await?;
        admin.create(&volume(home, "disks.example.com", "Delete", &data)).await?;
        admin.create(&held(object(&kind(0).0, &kind(0).1, home, "held"))).await?;
        if has_pod {
            admin.create(&with(pod(home, "user", &["data"]), json!({"spec": {"nodeName": "gone"}}))).await?;
        }
        admin.delete(&data).await?;
        admin.delete(&namespace(home)).await?;
        admin
            .until(&namespace(home), "a pass of its controller", |found| {
                has_pod || found["status"]["conditions"].is_array()
            })
            .await?;
    }
    Ok(sandbox)
}

/// In milliseconds. The commands take turns, after a round that fills kubectl's cache of discovery.
pub async fn medians<const N: usize>(mut commands: [Command; N]) -> Result<[f64; N]> {
    let mut samples = [const { Vec::new() }; N];
    for _ in 0..=ROUNDS {
        for (command, samples) in commands.iter_mut().zip(&mut samples) {
            tokio::time::sleep(CACHE_REST).await;
            let started = Instant::now();
            let output = command.output().await?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            samples.push(started.elapsed().as_secs_f64() * 1000.0);
        }
    }
    Ok(samples.map(|samples| percentile(&samples[1..], 50)))
}

/// The high-water mark can be read only while the process lives, so it is held on its first write.
pub async fn peak_memory_of(mut command: Command) -> Result<f64> {
    let (reader, mut writer) = std::io::pipe()?;
    std::io::Write::write_all(&mut writer, &vec![0; PIPE_BYTES])?;
    let mut child = command.stdout(writer).stderr(Stdio::inherit()).kill_on_drop(true).spawn()?;
    let pid = child.id().context("it ended at once")?;
    while !std::fs::read_to_string(format!("/proc/{pid}/wchan"))?.contains("pipe_write") {
        ensure!(child.try_wait()?.is_none(), "it ended without output");
        tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    }
    let peak = crate::rig::peak_memory_by_id(pid);
    drop(reader);
    peak
}
