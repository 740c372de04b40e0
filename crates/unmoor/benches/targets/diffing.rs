//! `diff` beside `kubectl diff`, at two sizes.

use std::ops::Range;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tokio::process::Command;
use unmoor_sandbox::objects::{claim, namespace, object, stateful_set, template, volume, with};
use unmoor_sandbox::{Admin, Options, Sandbox};

use crate::explaining::{medians, peak_memory_of};
use crate::rig::{create_all, figure, percentile, target};

const PER_APPLICATION: usize = 5;
const NAMESPACES: usize = 20;
/// One application in so many has its claim and its StatefulSet renamed.
const RENAMED: usize = 20;

pub async fn run() -> Result<()> {
    let sandbox = Sandbox::start(Options { audit: false, ..Options::default() }).await?;
    let admin = sandbox.admin();
    create_all(&admin, (0..NAMESPACES).map(|number| namespace(&format!("ns{number}")))).await?;
    let [old, new] = ["old.yaml", "new.yaml"].map(|file| sandbox.dir().join(file));
    let diff = || {
        let mut command = Command::from(sandbox.command(env!("CARGO_BIN_EXE_unmoor")));
        command.args(["diff", "-o", "json", "--fail-on", "refused", "-f"]).arg(&new).arg("--from").arg(&old);
        command
    };
    let mut times = Vec::new();
    for applications in [0..200, 200..2000] {
        let count = applications.end;
        populate(&admin, applications).await?;
        for (file, is_new) in [(&old, false), (&new, true)] {
            let manifests = (0..count).flat_map(|number| application(number, is_new));
            let documents = manifests.map(|it| Ok(format!("---\n{}", serde_saphyr::to_string(&it)?)));
            std::fs::write(file, documents.collect::<Result<String>>()?)?;
        }
        until_bound(&admin, 2 * count).await?;
        let answer: Value = serde_json::from_slice(&diff().output().await?.stdout)?;
        let found = ["destroyed", "stranded"].map(|list| answer[list].as_array().map_or(0, Vec::len));
        ensure!(answer["complete"] == true && found == [count / RENAMED; 2], "{}", answer["summary"]);
        let [took] = medians([diff()]).await?;
        let memory = peak_memory_of(diff()).await?;
        figure(
            &format!("{} manifests: diff", count * PER_APPLICATION),
            format!("{took:.0} ms, {memory:.0} MiB"),
        );
        if times.is_empty() {
            let baseline = kubectl_diff(&sandbox, &new).await?;
            figure("kubectl diff", format!("{baseline:.0} ms"));
            target("diff over kubectl diff, at 1,000 manifests", took / baseline, 0.2, "");
            target("peak memory", memory, 150.0, " MiB");
        }
        times.push(took);
    }
    target("ten times the manifests", times[1] / times[0], 12.0, "");
    Ok(())
}

/// The median of three. It exits with 1 if there are differences.
async fn kubectl_diff(sandbox: &Sandbox, file: &std::path::Path) -> Result<f64> {
    let mut samples = Vec::new();
    for _ in 0..3 {
        let started = Instant::now();
        let output = sandbox.kubectl().args(["diff", "-f"]).arg(file).output().await?;
        ensure!(output.status.code() == Some(1), "{}", String::from_utf8_lossy(&output.stderr));
        samples.push(started.elapsed().as_secs_f64() * 1000.0);
    }
    Ok(percentile(&samples, 50))
}

/// Its workloads have no pods, and each has another image in the new set.
fn application(number: usize, is_new: bool) -> [Value; PER_APPLICATION] {
    let (home, name) = (format!("ns{}", number / RENAMED % NAMESPACES), format!("app{number}"));
    let storage = if is_new && number.is_multiple_of(RENAMED) { format!("{name}-v2") } else { name.clone() };
    let labels = json!({"app": name});
    let containers = json!([{"name": "main", "image": if is_new { "app:2" } else { "app:1" }}]);
    let pods = json!({"metadata": {"labels": labels}, "spec": {"containers": containers}});
    let spec = json!({"replicas": 0, "selector": {"matchLabels": labels}, "template": with(template(&[&storage]), pods.clone())});
    [
        with(object("v1", "ConfigMap", &home, &name), json!({"data": {"settings": "line\n".repeat(40)}})),
        with(object("v1", "Secret", &home, &name), json!({"data": {"key": "AAAA"}})),
        with(object("apps/v1", "Deployment", &home, &name), json!({"spec": spec})),
        with(stateful_set(&home, &storage, 0, labels.clone()), json!({"spec": {"template": pods}})),
        with(claim(&home, &storage, labels), json!({"spec": {"volumeName": storage}})),
    ]
}

async fn populate(admin: &Admin, numbers: Range<usize>) -> Result<()> {
    let with_set_claim = |number: usize| {
        let manifests = application(number, false);
        let name = format!("pgdata-app{number}-0");
        let of_set =
            with(manifests[4].clone(), json!({"metadata": {"name": name}, "spec": {"volumeName": name}}));
        manifests.into_iter().chain([of_set])
    };
    let created = create_all(admin, numbers.flat_map(with_set_claim)).await?;
    let claims = created.iter().filter(|object| object["kind"] == "PersistentVolumeClaim");
    let volumes = claims
        .map(|claim| volume(claim["metadata"]["name"].as_str().unwrap_or_default(), "a.io", "Delete", claim));
    create_all(admin, volumes).await.map(drop)
}

async fn until_bound(admin: &Admin, count: usize) -> Result<()> {
    let like = claim("", "", json!({}));
    while admin.list(&like, "").await?.iter().filter(|claim| claim["status"]["phase"] == "Bound").count()
        < count
    {
        tokio::time::sleep(Duration::from_secs(5)).await;
    }
    Ok(())
}
