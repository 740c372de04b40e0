//! `audit -A` beside kubectl, at two sizes.

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use tokio::process::Command;
use unmoor_sandbox::objects::{claim, definition, namespace, object, opted_in, owned_by, volume, with};
use unmoor_sandbox::{Admin, Installation, Options, Sandbox};

use crate::explaining::{medians, peak_memory_of};
use crate::rig::{ZALANDO, create_all, figure, target};

const CLAIMS_PER_OWNER: usize = 5;
const NAMESPACES: usize = 20;
/// Claims that are owned, deleted by their operator, left behind, and deleted by a policy.
const KINDS: [(&str, &str, &str); 4] = [
    ("postgresql.cnpg.io/v1", "Cluster", "clusters"),
    ("cassandra.datastax.com/v1beta1", "CassandraDatacenter", "cassandradatacenters"),
    ("psmdb.percona.com/v1", "PerconaServerMongoDB", "perconaservermongodbs"),
    ("acid.zalan.do/v1", "postgresql", "postgresqls"),
];

pub async fn run() -> Result<()> {
    let crds = KINDS.map(|(version, kind, plural)| definition(version, kind, plural, "Namespaced")).into();
    let sandbox = Sandbox::start(Options { crds, audit: false, ..Options::default() }).await?;
    Installation::new(&sandbox, env!("CARGO_BIN_EXE_unmoor").as_ref()).await?;
    sandbox.apply(ZALANDO).await?;
    let admin = sandbox.admin();
    create_all(&admin, (0..NAMESPACES).map(|number| namespace(&format!("ns{number}")))).await?;
    let audit = || {
        let mut command = Command::from(sandbox.command(env!("CARGO_BIN_EXE_unmoor")));
        command.args(["audit", "-A", "-o", "json"]);
        command
    };
    let mut times = Vec::new();
    for owners in [0..200, 200..2000] {
        let claims = owners.end * CLAIMS_PER_OWNER;
        populate(&admin, owners).await?;
        let is_bound = |claim: &Value| claim["bytes"] != 0 && claim["owner"].is_object();
        loop {
            let answer: Value = serde_json::from_slice(&audit().output().await?.stdout)?;
            ensure!(answer["complete"] == true, "{}", answer["gaps"]);
            if answer["claims"].as_array().into_iter().flatten().filter(|it| is_bound(it)).count() == claims {
                break;
            }
            tokio::time::sleep(std::time::Duration::from_secs(5)).await;
        }
        let mut kubectl = sandbox.kubectl();
        kubectl.args(["get", "pvc,pv", "-A", "-o", "json"]);
        let [get, took] = medians([kubectl, audit()]).await?;
        figure(&format!("{claims} claims: kubectl; audit -A"), format!("{get:.0} ms; {took:.0} ms"));
        times.push((get, took));
    }
    target("audit -A over kubectl, at 10,000 claims and 2,000 owners", times[1].1 / times[1].0, 2.0, "");
    target("ten times the claims", times[1].1 / times[0].1, 12.0, "");
    target("peak memory", peak_memory_of(audit()).await?, 150.0, " MiB");
    Ok(())
}

async fn populate(admin: &Admin, numbers: std::ops::Range<usize>) -> Result<()> {
    let owner = |number: usize| {
        let ((version, kind, _), home) = (KINDS[number % KINDS.len()], number / KINDS.len() % NAMESPACES);
        let owner = object(version, kind, &format!("ns{home}"), &format!("db{number}"));
        if kind == "postgresql" { opted_in(owner) } else { owner }
    };
    let owners = create_all(admin, numbers.map(owner)).await?;
    let claims =
        owners.iter().flat_map(|owner| (0..CLAIMS_PER_OWNER).map(move |ordinal| claim_of(owner, ordinal)));
    let claims = create_all(admin, claims).await?;
    let volume = |claim: &Value| {
        volume(claim["metadata"]["name"].as_str().unwrap_or_default(), "a.io", "Delete", claim)
    };
    create_all(admin, claims.iter().map(volume)).await.map(drop)
}

fn claim_of(owner: &Value, ordinal: usize) -> Value {
    let [home, name] =
        ["namespace", "name"].map(|field| owner["metadata"][field].as_str().unwrap_or_default());
    let (claim_name, manager) = (format!("data-{name}-{ordinal}"), "app.kubernetes.io/managed-by");
    let labelled =
        |labels: Value| with(claim(home, &claim_name, labels), json!({"spec": {"volumeName": claim_name}}));
    match owner["kind"].as_str() {
        Some("Cluster") => owned_by(labelled(json!({"cnpg.io/cluster": name})), owner),
        Some("CassandraDatacenter") => {
            labelled(json!({"cassandra.datastax.com/datacenter": name, manager: "cass-operator"}))
        }
        Some("postgresql") => labelled(json!({"application": "spilo", "cluster-name": name})),
        _ => labelled(json!({
            "app.kubernetes.io/instance": name,
            "app.kubernetes.io/name": "percona-server-mongodb",
            manager: "percona-server-mongodb-operator",
        })),
    }
}
