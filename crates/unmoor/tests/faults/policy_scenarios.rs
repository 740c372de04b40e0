//! The scenarios of policies and their teardowns.

use anyhow::Result;
use serde_json::{Value, json};
use unmoor_sandbox::objects::{self, claim, object, pod, postgres, postgres_claim, volume, with};

use crate::rig::{ELSEWHERE, HOME};
use crate::text;
use crate::user::User;

pub async fn zalando(user: &mut User) -> Result<()> {
    let db = user.create(postgres(HOME, "db")).await?;
    let mounted = user.create(postgres_claim(HOME, "db", 0)).await?;
    let disk = user.bind(&mounted, volume("disk", "csi.example.com", "Delete", &mounted)).await?;
    let given_away = user.create(postgres_claim(HOME, "db", 1)).await?;
    user.create(postgres_claim(HOME, "db-reports", 0)).await?;
    user.until_tracking(&db, 2).await?;

    let backup = user.create(pod_using("backup", &mounted)).await?;
    user.patch(&given_away, json!({"metadata": {"labels": {"cluster-name": "db-reports"}}})).await?;
    let latecomer = user.create(postgres_claim(HOME, "db", 2)).await?;
    user.patch(&latecomer, json!({"metadata": {"labels": {"role": "replica"}}})).await?;
    user.delete(&db).await?;
    user.until_blocked(&db, &backup).await?;

    user.delete(&backup).await?;
    user.until_blocked(&db, &disk).await?;

    // As its provisioner would.
    user.delete(&disk).await?;
    user.until_done(&db).await
}

pub async fn fusion(user: &mut User) -> Result<()> {
    let cleanup = json!({"metadata": {"finalizers": ["example.com/cleanup"]}});
    let offering = user.create(objects::fusion_offering(HOME)).await?;
    let client = user.create(objects::fusion_client(HOME)).await?;
    user.create(objects::fusion_class_claim("block", &client)).await?;
    let neighbour = user.create(objects::fusion_client(ELSEWHERE)).await?;
    user.create(objects::fusion_class_claim("neighbours", &neighbour)).await?;
    user.until_tracking(&offering, 2).await?;

    let orders = claim(HOME, "orders", json!({}));
    let orders = user.create(volume("orders", "fusion.rbd.csi.ceph.com", "Retain", &orders)).await?;
    let files = user.create(with(objects::fusion_class_claim("files", &client), cleanup)).await?;
    user.delete(&offering).await?;
    user.until_blocked(&offering, &orders).await?;

    user.delete(&orders).await?;
    user.until_blocked(&offering, &files).await?;

    user.patch(&files, json!({"metadata": {"finalizers": null}})).await?;
    user.until_done(&offering).await
}

pub async fn lustre(user: &mut User) -> Result<()> {
    // Its own operator holds it too, and that finalizer must outlast ours.
    let held = json!({"metadata": {"finalizers": ["example.com/lustre"]}});
    let kauai = user.create(with(objects::lustre(HOME, "kauai"), held)).await?;
    let mount = user.create(objects::lustre_claim("kauai", ELSEWHERE)).await?;
    user.until_tracking(&kauai, 0).await?;

    let simulation = user.create(pod_using("simulation", &mount)).await?;
    user.delete(&kauai).await?;
    user.until_blocked(&kauai, &simulation).await?;

    user.delete(&simulation).await?;
    user.until_released(&kauai).await?;

    user.patch(&kauai, json!({"metadata": {"finalizers": null}})).await?;
    user.until_done(&kauai).await
}

/// A claim goes with the last of its two owners.
pub async fn shared(user: &mut User) -> Result<()> {
    let red = user.create(tenant("red")).await?;
    let blue = user.create(tenant("blue")).await?;
    user.create(tenant_claim("common", &["red", "blue"])).await?;
    user.until_tracking(&red, 1).await?;
    user.until_tracking(&blue, 1).await?;

    user.delete(&red).await?;
    user.until_done(&red).await?;

    user.delete(&blue).await?;
    user.until_done(&blue).await
}

/// An owner of the same name takes over a claim that was about to go.
pub async fn successor(user: &mut User) -> Result<()> {
    let old = user.create(postgres(HOME, "db")).await?;
    let data = user.create(postgres_claim(HOME, "db", 0)).await?;
    let server = user.create(pod_using("db-0", &data)).await?;
    user.until_tracking(&old, 1).await?;

    user.delete(&old).await?;
    user.until_gone(&old).await?;
    user.until_blocked(&old, &server).await?;

    let new = user.create(postgres(HOME, "db")).await?;
    user.delete(&server).await?;
    user.until_done(&old).await?;
    user.until_tracking(&new, 1).await
}

/// An owner and its claim go, and both names are used again.
pub async fn recreated(user: &mut User) -> Result<()> {
    let old = user.create(tenant("red")).await?;
    let data = user.create(tenant_claim("data", &["red"])).await?;
    let server = user.create(pod_using("server", &data)).await?;
    user.until_tracking(&old, 1).await?;

    user.delete(&old).await?;
    user.until_blocked(&old, &server).await?;

    user.delete(&server).await?;
    user.until_done(&old).await?;

    let new = user.create(tenant("red")).await?;
    user.create(tenant_claim("data", &["red"])).await?;
    user.until_tracking(&new, 1).await
}

/// A claim comes just before the delete, and the teardown has nothing else to wait for.
pub async fn latecomer(user: &mut User) -> Result<()> {
    let red = user.create(tenant("red")).await?;
    user.until_tracking(&red, 0).await?;

    user.create(tenant_claim("data", &["red"])).await?;
    user.delete(&red).await?;
    user.until_done(&red).await
}

/// Someone tires of waiting and strips the finalizer, just before the way clears.
pub async fn stripped(user: &mut User) -> Result<()> {
    let red = user.create(tenant("red")).await?;
    let data = user.create(tenant_claim("data", &["red"])).await?;
    let server = user.create(pod_using("server", &data)).await?;
    user.until_tracking(&red, 1).await?;

    user.delete(&red).await?;
    user.until_blocked(&red, &server).await?;

    user.patch(&red, json!({"metadata": {"finalizers": null}})).await?;
    user.delete(&server).await?;
    user.until_done(&red).await
}

pub async fn one_claim(user: &mut User) -> Result<()> {
    let db = user.create(postgres(HOME, "db")).await?;
    user.create(postgres_claim(HOME, "db", 0)).await?;
    user.until_tracking(&db, 1).await?;

    user.delete(&db).await?;
    user.until_done(&db).await
}

fn pod_using(name: &str, claim: &Value) -> Value {
    pod(text(&claim["metadata"]["namespace"]), name, &[text(&claim["metadata"]["name"])])
}

fn tenant(name: &str) -> Value {
    object("example.com/v1", "Tenant", HOME, name)
}

fn tenant_claim(name: &str, tenants: &[&str]) -> Value {
    let labels = tenants.iter().map(|tenant| (*tenant, "true")).chain([("application", "tenants")]);
    claim(HOME, name, labels.collect())
}
