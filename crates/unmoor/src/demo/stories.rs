//! One story for each ready policy.

use anyhow::Result;
use serde_json::json;
use unmoor_api::Reason;
use unmoor_sandbox::objects::{
    self, namespace, owned_by, pod, postgres_claim, postgres_labels, stateful_set, with,
};

use super::narrator::Narrator;

pub async fn postgres(narrator: &Narrator) -> Result<()> {
    let admin = &narrator.admin;
    narrator.story("1. A deleted Postgres cluster loses its claims, and only its own");
    admin.create(&namespace("crm")).await?;
    let db = admin.create(&objects::postgres("crm", "db")).await?;
    admin.create(&owned_by(stateful_set("crm", "db", 2, postgres_labels("db")), &db)).await?;
    let keep = json!({"metadata": {"annotations": {"unmoor.dev/keep": "true"}}});
    let kept = admin.create(&with(postgres_claim("crm", "db", 2), keep)).await?;
    let neighbours = admin.create(&postgres_claim("crm", "db-reports", 0)).await?;
    let backup = admin.create(&pod("crm", "backup", &["pgdata-db-0"])).await?;
    admin.until_tracking(&db, 3).await?;
    narrator.say("Cluster db has opted in, by the label unmoor.dev/delete-claims=true.");
    narrator.say("It has three claims. A backup pod mounts one, and one is annotated to be kept.");
    narrator.say("The policy would wait 10 minutes for db to be created again; here it has delay: 0s.");

    let [first, second] = [0, 1].map(|ordinal| postgres_claim("crm", "db", ordinal));
    narrator.delete(&db).await?;
    narrator.until_blocked(&db, Reason::InUse, "backup").await?;
    narrator.check_untouched("the claim in use is not even marked for deletion", &[&first]).await?;
    narrator.delete(&backup).await?;
    narrator.until_done(&db).await?;
    narrator.check_gone("both claims are gone", &[&first, &second]).await?;
    narrator
        .check_untouched("the kept claim and another cluster's claim are untouched", &[&kept, &neighbours])
        .await
}

pub async fn fusion(narrator: &Narrator) -> Result<()> {
    let admin = &narrator.admin;
    narrator.story("2. A storage client is uninstalled in order, and not while it has volumes");
    admin.create(&namespace("fusion")).await?;
    let offering = admin.create(&objects::fusion_offering("fusion")).await?;
    let client = admin.create(&objects::fusion_client("fusion")).await?;
    let block = admin.create(&objects::fusion_class_claim("block", &client)).await?;
    let cleanup = json!({"metadata": {"finalizers": ["example.com/cleanup"]}});
    let files = admin.create(&with(objects::fusion_class_claim("files", &client), cleanup)).await?;
    let claim = objects::claim("crm", "orders", json!({}));
    let volume =
        admin.create(&objects::volume("orders", "fusion.rbd.csi.ceph.com", "Retain", &claim)).await?;
    admin.until_tracking(&offering, 3).await?;
    narrator.say("The offering has two class claims and a client. One Ceph volume still exists.");

    narrator.delete(&offering).await?;
    narrator.until_blocked(&offering, Reason::VolumeExists, "orders").await?;
    narrator
        .check_untouched("nothing is deleted while the volume exists", &[&block, &files, &client])
        .await?;
    narrator.delete(&volume).await?;
    narrator.until_blocked(&offering, Reason::Terminating, "files").await?;
    narrator
        .check_untouched("the client stays until the last class claim is really gone", &[&client])
        .await?;
    narrator.say("The class claim's own controller finishes its cleanup.");
    admin.patch(&files, json!({"metadata": {"finalizers": null}})).await?;
    narrator.until_done(&offering).await?;
    narrator
        .check_gone(
            "the class claims, the client and the offering are gone",
            &[&block, &files, &client, &offering],
        )
        .await
}

pub async fn lustre(narrator: &Narrator) -> Result<()> {
    let admin = &narrator.admin;
    narrator.story("3. A Lustre file system is held while a pod in any namespace mounts it");
    admin.create(&namespace("lustre")).await?;
    admin.create(&namespace("physics")).await?;
    let file_system = admin.create(&objects::lustre("lustre", "kauai")).await?;
    let claim = admin.create(&objects::lustre_claim("kauai", "physics")).await?;
    let job = admin
        .create(&pod("physics", "simulation", &[claim["metadata"]["name"].as_str().unwrap_or_default()]))
        .await?;
    admin.until_tracking(&file_system, 0).await?;

    narrator.delete(&file_system).await?;
    narrator.until_blocked(&file_system, Reason::InUse, "simulation").await?;
    narrator.check_held("the file system is still there", &file_system).await?;
    narrator.delete(&job).await?;
    narrator.until_done(&file_system).await?;
    narrator.check_gone("the file system is gone", &[&file_system]).await
}
