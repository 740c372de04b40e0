//! What refusing costs every other delete, what the cover costs a claim's, and how soon a claim is back from the trash.

use std::time::Instant;

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use unmoor_sandbox::eventually;
use unmoor_sandbox::objects::{class_claim, object, volume, with};

use crate::rig::{Rig, ZALANDO, figure, parts, percentile, target};

const COVER: &str = unmoor_api::names::TRASH_FINALIZER;
const ROUNDS: usize = 10;
const DELETES: usize = 200;
const CLAIMS: usize = 50;
const RESTORES: usize = 30;

pub async fn run() -> Result<()> {
    let rig = Rig::unaudited(&[ZALANDO]).await?;
    admission(&rig).await?;
    let _operator = rig.operator(&[])?;
    cover(&rig).await?;
    restore(&rig).await
}

async fn admission(rig: &Rig) -> Result<()> {
    let protected = json!({"metadata": {"annotations": {"unmoor.dev/protect": "a probe"}}});
    let probe = rig.admin.create(&with(class_claim("bench", "probe", "", "1Gi"), protected)).await?;
    // One policy is evaluated for each class.
    for name in ["trash", "plain", "unused"] {
        let annotations = (name == "trash").then(|| json!({"unmoor.dev/delete-after": "1h"}));
        let fields = json!({"metadata": {"annotations": annotations}, "provisioner": "csi.example.com"});
        rig.admin.create(&with(object("storage.k8s.io/v1", "StorageClass", "", name), fields)).await?;
    }
    let covered = json!({"metadata": {"finalizers": [COVER]}});
    let claim = rig.admin.create(&with(class_claim("bench", "covered", "trash", "1Gi"), covered)).await?;
    // A dry run, since the controllers' work on a deleted claim would fall on the next request.
    let claim = rig.admin.path(&claim).await? + "?dryRun=All";
    let mut millis: [[Vec<f64>; 2]; 2] = Default::default();
    // The rounds alternate, so that a drift of the machine falls on both.
    for _ in 0..ROUNDS {
        for enforced in [false, true] {
            enforce(rig, enforced, &probe).await?;
            for part in rig.create_all(parts("nobody", DELETES)).await? {
                millis[0][usize::from(enforced)].push(timed(rig.admin.delete(&part)).await?);
            }
            for _ in 0..DELETES {
                let delete = rig.admin.request(http::Method::DELETE, &claim, None);
                millis[1][usize::from(enforced)].push(timed(delete).await?);
            }
        }
    }
    for (what, millis) in ["a ConfigMap", "a covered claim"].into_iter().zip(millis) {
        let [without, with_them] = millis.map(|millis| percentile(&millis, 50));
        figure(
            &format!("the DELETE of {what} with no admission policy, median of 2,000"),
            format!("{without:.2} ms"),
        );
        target("what unmoor's admission policies add", with_them - without, 1.0, " ms");
    }
    Ok(())
}

async fn timed<T, E>(work: impl Future<Output = Result<T, E>>) -> Result<f64, E> {
    let started = Instant::now();
    work.await?;
    Ok(started.elapsed().as_secs_f64() * 1000.0)
}

fn is_covered(claim: &Value) -> bool {
    claim["metadata"]["finalizers"].as_array().is_some_and(|all| all.contains(&json!(COVER)))
}

/// A bound claim with its volume, once the operator has covered it if its class has a trash.
async fn bound(rig: &Rig, name: &str, class: &str) -> Result<(Value, Value)> {
    let claim = class_claim("bench", name, class, "1Gi");
    let disk = volume(name, "csi.example.com", "Delete", &rig.admin.create(&claim).await?);
    let provisioned = json!({"annotations": {"pv.kubernetes.io/provisioned-by": "csi.example.com"}});
    let disk = with(disk, json!({"metadata": provisioned, "spec": {"storageClassName": class}}));
    let disk = rig.admin.create(&disk).await?;
    let is_ready =
        |found: &Value| found["status"]["phase"] == "Bound" && is_covered(found) == (class == "trash");
    rig.admin.until(&claim, "its binding", is_ready).await?;
    Ok((claim, disk))
}

/// From the DELETE until the claim is gone, one claim at a time and the two classes in turn.
async fn cover(rig: &Rig) -> Result<()> {
    let mut millis: [Vec<f64>; 2] = Default::default();
    for round in 0..CLAIMS {
        for (class, millis) in ["plain", "trash"].into_iter().zip(&mut millis) {
            let (claim, disk) = bound(rig, &format!("{class}-{round}"), class).await?;
            let removal = async {
                rig.admin.delete(&claim).await?;
                // Asked without a pause, which would be longer than what is measured.
                while rig.admin.get(&claim).await?.is_some() {}
                anyhow::Ok(())
            };
            millis.push(timed(removal).await?);
            let disk =
                rig.admin.until(&disk, "its release", |found| found["status"]["phase"] == "Released").await?;
            ensure!((disk["spec"]["persistentVolumeReclaimPolicy"] == "Retain") == (class == "trash"));
        }
    }
    let [plain, covered] = millis.map(|millis| percentile(&millis, 50));
    figure(
        "from a bound claim's DELETE until it is gone, with no trash, median of 50",
        format!("{plain:.1} ms"),
    );
    target("what the cover adds", covered - plain, 50.0, " ms");
    Ok(())
}

/// Creates or deletes every admission policy, and waits until the API server heeds that.
async fn enforce(rig: &Rig, enforced: bool, probe: &Value) -> Result<()> {
    let mut policies = unmoor_api::admission_policies(&unmoor_api::Home::default());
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
    let (claim, disk) = bound(rig, "data", "trash").await?;
    let mark = |found: &Value| found["metadata"]["annotations"]["unmoor.dev/trash"].to_string();

    let mut seconds = Vec::new();
    for _ in 0..RESTORES {
        rig.admin.until(&disk, "its own policy", |found| mark(found) == "null").await?;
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
