//! How fast the operator reacts, and how little it does when there is nothing to do.

use std::time::Duration;

use anyhow::{Context, Result};
use futures::future::try_join_all;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use unmoor_sandbox::objects::{self, pod, postgres, postgres_claim, with};
use unmoor_sandbox::{OPERATOR_USER, Options};

use crate::rig::{
    CACHE_REST, PARALLEL, Rig, ZALANDO, figure, peak_memory, percentile, processor_time, target,
};

/// A pod goes, and the claim that it used is deleted. That write needs the largest live check.
pub async fn latency() -> Result<()> {
    let mut slowest = Vec::new();
    for receipts in [0, 3000] {
        let [millis, contended] = reaction_times(receipts).await?;
        figure(
            &format!("a pod's DELETE to its claim's, beside {receipts} receipts, median"),
            format!("{:.1} ms", percentile(&millis, 50)),
        );
        target("p99", percentile(&millis, 99), 50.0, " ms");
        figure(
            "just after another list of its claims, median and slowest",
            format!("{:.1} ms, {:.1} ms", percentile(&contended, 50), percentile(&contended, 100)),
        );
        slowest.push(percentile(&millis, 99));
    }
    target("p99 with the receipts, over p99 without", slowest[1] / slowest[0], 1.0, "");
    Ok(())
}

/// Copies of a real receipt and its slice, each for another owner and claim.
async fn add_receipts(rig: &Rig, count: usize) -> Result<()> {
    let created = rig.create_all([postgres("bench", "model"), postgres_claim("bench", "model", 0)]).await?;
    let operator = rig.operator(&["--leader-elect=false"])?;
    rig.admin.until_tracking(&created[0], 1).await?;
    rig.admin.delete(&created[0]).await?;
    let receipt = rig.admin.until_done(&created[0]).await?;
    drop(operator);
    let like = objects::object("unmoor.dev/v1alpha1", "TeardownSlice", "", "");
    let slice = rig.admin.list(&like, unmoor_api::names::TEARDOWN_LABEL).await?.pop().context("no slice")?;
    let add = async |number: usize| {
        for model in [&slice, &receipt] {
            let renamed = model.to_string().replace("model", &format!("past{number}"));
            let uids = created.iter().filter_map(|object| object["metadata"]["uid"].as_str());
            let text = uids.fold(renamed, |text, uid| text.replace(uid, &format!("{uid}-{number}")));
            let copy: Value = serde_json::from_str(&text)?;
            let metadata = json!({"name": copy["metadata"]["name"], "labels": copy["metadata"]["labels"]});
            let mut manifest = json!({"apiVersion": copy["apiVersion"], "kind": copy["kind"], "metadata": metadata, "spec": copy["spec"]});
            manifest["spec"].as_object_mut().map(|spec| spec.remove("uid"));
            let made = rig.admin.create(&manifest).await?;
            if copy["status"].is_object() {
                rig.admin.set_status(&made, copy["status"].clone()).await?;
            }
        }
        anyhow::Ok(())
    };
    stream::iter(0..count).map(add).buffer_unordered(PARALLEL).try_collect::<()>().await?;
    Ok(rig.admin.delete(&receipt).await?)
}

/// The first samples come after a rest, and the others straight after someone's list of the claims.
async fn reaction_times(receipts: usize) -> Result<[Vec<f64>; 2]> {
    const BATCHES: usize = 20;
    const RESTED: usize = 10;

    let rig = Rig::start(Options::default(), &[ZALANDO]).await?;
    add_receipts(&rig, receipts).await?;
    let operator = rig.operator(&[])?;
    rig.until_idle(&operator).await?;
    let blocked = async |name: String| {
        let user = pod("bench", &name, &[&format!("pgdata-{name}-0")]);
        let created =
            rig.create_all([postgres("bench", &name), user, postgres_claim("bench", &name, 0)]).await?;
        rig.admin.until_tracking(&created[0], 1).await?;
        rig.admin.delete(&created[0]).await?;
        let is_blocked = |status: &Value| status["blockers"][0]["reason"] == "InUse";
        let record = rig.admin.until_status(&created[0], "the pod to block", is_blocked).await?;
        anyhow::Ok((record, created))
    };
    let mut millis: [Vec<f64>; 2] = Default::default();
    for batch in 0..BATCHES {
        let samples = try_join_all((0..=RESTED).map(|n| blocked(format!("db{batch}x{n}")))).await?;
        for (n, (record, created)) in samples.iter().enumerate() {
            let mut cursor = rig.sandbox.audit_cursor().await?;
            tokio::time::sleep(CACHE_REST).await;
            if n == RESTED {
                rig.admin.list(&created[2], "").await?;
            }
            rig.admin.delete(&created[1]).await?;
            rig.admin.until(record, "its end", |found| found["status"]["phase"] == "Done").await?;
            let log = rig.sandbox.audit_since(&mut cursor).await?;
            let delete = |resource: &str| {
                log.iter()
                    .find(|write| write.verb == "delete" && write.resource == resource)
                    .context("no DELETE")
            };
            let took = delete("persistentvolumeclaims")?.received.duration_since(delete("pods")?.received);
            millis[usize::from(n == RESTED)].push(took.as_secs_f64() * 1000.0);
        }
        try_join_all(samples.iter().map(|(record, _)| rig.admin.delete(record))).await?;
    }
    Ok(millis)
}

pub async fn idle() -> Result<()> {
    const WATCHED: Duration = Duration::from_secs(30);
    let others = [
        include_str!("../../policies/fusion-storage-client.yaml"),
        include_str!("../../policies/lustre-in-use.yaml"),
    ];
    let rig = Rig::start(Options::default(), &[ZALANDO, others[0], others[1]]).await?;
    let operator = rig.operator(&[])?;
    let databases: Vec<String> = (0..90).map(|n| format!("db{n}")).collect();
    rig.create_all(
        databases.iter().flat_map(|name| (0..3).map(|ordinal| postgres_claim("bench", name, ordinal))),
    )
    .await?;
    let environment: Value =
        (0..40).map(|n| json!({"name": format!("SETTING_{n}"), "value": "x".repeat(40)})).collect();
    let sized = json!({"spec": {"containers": [{"name": "main", "image": "none", "env": environment}]}});
    rig.create_all((0..1000).map(|n| {
        with(pod("bench", &format!("pod{n}"), &[&format!("pgdata-db{}-{}", n % 90, n % 3)]), sized.clone())
    }))
    .await?;
    let offerings = (0..5).map(|n| {
        with(objects::fusion_offering("bench"), json!({"metadata": {"name": format!("offering{n}")}}))
    });
    let file_systems = (0..5).map(|n| objects::lustre("bench", &format!("fs{n}")));
    for owner in rig
        .create_all(databases.iter().map(|name| postgres("bench", name)).chain(offerings).chain(file_systems))
        .await?
    {
        rig.admin.until_tracking(&owner, if owner["kind"] == "postgresql" { 3 } else { 0 }).await?;
    }

    let (mut cursor, before) = (rig.sandbox.audit_cursor().await?, processor_time(operator.pid())?);
    tokio::time::sleep(WATCHED).await;
    let log = rig.sandbox.audit_since(&mut cursor).await?;
    let writes = log.iter().filter(|write| write.user == OPERATOR_USER && write.resource != "leases").count();
    target("3 policies, 100 owners, 1,000 pods: writes in 30 s, Lease aside", writes as f64, 0.0, "");
    figure("processor time in those 30 s", format!("{:.2} s", processor_time(operator.pid())? - before));
    target("peak memory", peak_memory(&operator)?, 30.0, " MiB");
    Ok(())
}
