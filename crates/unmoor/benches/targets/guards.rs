//! What refusing costs every other delete, and how soon a claim is back from the trash.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use unmoor_sandbox::eventually;
use unmoor_sandbox::objects::{class_claim, object, volume, with};

use crate::rig::{Rig, ZALANDO, figure, parts, percentile, target};

const ROUNDS: usize = 10;
const DELETES: usize = 200;
const RESTORES: usize = 30;

pub async fn run() -> Result<()> {
    let rig = Rig::unaudited(&[ZALANDO]).await?;
    admission(&rig).await?;
    restore(&rig).await
}

async fn admission(rig: &Rig) -> Result<()> {
    let protected = json!({"metadata": {"annotations": {"unmoor.dev/protect": "a probe"}}});
    let probe = rig.admin.create(&with(class_claim("bench", "probe", "", "1Gi"), protected)).await?;
    let (mut with_them, mut without) = (Vec::new(), Vec::new());
    // The rounds alternate, so that a drift of the machine falls on both.
    for _ in 0..ROUNDS {
        for (enforced, millis) in [(false, &mut without), (true, &mut with_them)] {
            enforce(rig, enforced, &probe).await?;
            for part in rig.create_all(parts("nobody", DELETES)).await? {
                let started = Instant::now();
                rig.admin.delete(&part).await?;
                millis.push(started.elapsed().as_secs_f64() * 1000.0);
            }
        }
    }
    let [with_them, without] = [with_them, without].map(|millis| percentile(&millis, 50));
    figure("a ConfigMap's DELETE with no admission policy, median of 2,000", format!("{without:.2} ms"));
    target("what unmoor's admission policies add", with_them - without, 1.0, " ms");
    Ok(())
}

/// Creates or deletes every admission policy, and waits until the API server heeds that.
async fn enforce(rig: &Rig, enforced: bool, probe: &Value) -> Result<()> {
    let mut policies = unmoor_api::admission_policies();
    // The probe shows only this one, so it changes last.
    policies.sort_by_key(|policy| policy["metadata"]["name"] == "unmoor-refuse-delete");
    for policy in &policies {
        if enforced {
            rig.admin.create(policy).await?;
        } else {
            rig.admin.delete(policy).await?;
        }
    }
    let dry_run = rig.admin.path(probe).await? + "?dryRun=All";
    let is_heeded = || async {
        let answer = rig.admin.request(http::Method::DELETE, &dry_run, None).await;
        Ok((answer.is_err() == enforced).then_some(()))
    };
    Ok(eventually("the admission policies to change", is_heeded).await?)
}

async fn restore(rig: &Rig) -> Result<()> {
    let _operator = rig.operator(&[])?;
    let fields = json!({"metadata": {"annotations": {"unmoor.dev/delete-after": "1h"}}, "provisioner": "csi.example.com"});
    rig.admin.create(&with(object("storage.k8s.io/v1", "StorageClass", "", "trash"), fields)).await?;
    let claim = class_claim("bench", "data", "trash", "1Gi");
    let disk = volume("disk", "csi.example.com", "Delete", &rig.admin.create(&claim).await?);
    let disk = rig.admin.create(&with(disk, json!({"spec": {"storageClassName": "trash"}}))).await?;
    let mark = |found: &Value| found["metadata"]["annotations"]["unmoor.dev/trash"].to_string();
    rig.admin.until(&claim, "the first binding", |found| found["status"]["phase"] == "Bound").await?;

    let mut seconds = Vec::new();
    for _ in 0..RESTORES {
        let is_covered = |found: &Value| mark(found).contains("claim") && !mark(found).contains("deletedAt");
        rig.admin.until(&disk, "the cover", is_covered).await?;
        rig.admin.delete(&claim).await?;
        rig.admin.until(&disk, "the trash", |found| mark(found).contains("deletedAt")).await?;

        let mut unmoor = tokio::process::Command::from(rig.sandbox.command(env!("CARGO_BIN_EXE_unmoor")));
        let started = Instant::now();
        let output = unmoor.args(["restore", "pvc/data", "-n", "bench"]).output().await?;
        seconds.push(started.elapsed().as_secs_f64());
        let is_bound = rig.admin.get(&claim).await?.is_some_and(|found| found["status"]["phase"] == "Bound");
        ensure!(output.status.success() && is_bound, "{}", String::from_utf8_lossy(&output.stderr));
    }
    figure(
        "unmoor restore, from its start to Bound, median of 30",
        format!("{:.2} s", percentile(&seconds, 50)),
    );
    target("the slowest", percentile(&seconds, 100), 2.0, " s");
    Ok(())
}
