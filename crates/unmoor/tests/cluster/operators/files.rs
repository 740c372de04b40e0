//! Users' own entries, and mistakes in catalogue files and policy files.

use std::process::{Command, Output};

use super::lab::*;

const ENTRY: &str = r#"
apiVersion: unmoor.dev/v1alpha1
kind: CatalogEntry
metadata: {name: rays}
spec:
  owners:
  - resource: {group: ray.io, versions: [v1], kind: RayJob, plural: rayjobs}
    claims:
    - matchLabels: {ray: "${owner.metadata.name}"}
    onDelete: {byDefault: Deleted}
    policy: {}
"#;

fn offline(flags: &str, text: &str) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("mine.yaml"), text).unwrap();
    Command::new(BINARY).args(flags.split(' ')).arg(folder.path()).output().unwrap()
}

#[test]
fn a_mistake_in_an_entry_is_named_with_its_file_and_its_field() {
    assert_says(succeeds(offline("policies show rays --offline --catalog", ENTRY)), "- rayjobs");
    let spared = "    - {matchLabels: {ray: \"${owner.metadata.name}\", role: backup}, spared: holds backups}\n    onDelete";
    for (right, wrong, says) in [
        (
            "CatalogEntry",
            "CatalogEntyr",
            "kind: unmoor.dev/v1alpha1 has no `CatalogEntyr`; did you mean `CatalogEntry`?",
        ),
        ("CatalogEntry", "TeardownPolicy", "kind: expected CatalogEntry"),
        ("spec:", "spce:", "unknown field `spce`; did you mean `spec`?"),
        ("{name:", "{nmae:", "metadata: unknown field `nmae`"),
        ("onDelete", "onDelte", "spec.owners[0]: unknown field `onDelte`; did you mean `onDelete`?"),
        (", plural: rayjobs", "", "spec.owners[0].resource: missing field `plural`"),
        (
            "Deleted",
            "Delete",
            "spec.owners[0].onDelete.byDefault: \"Delete\" is not one of Stay, Owned, Deleted",
        ),
        ("byDefault: Deleted", "deletesIf: true", "spec.owners[0].onDelete.deletesIf: must be text"),
        ("byDefault: Deleted", "deletesIf: onwer.spec.wipe", "spec.owners[0].onDelete.deletesIf: `onwer"),
        ("policy: {}", "policy: {keptIf: '1 +'}", "spec.owners[0].policy.keptIf: "),
        ("${owner.metadata.name}", "db", "spec.owners[0].claims[0]: reads nothing of the owner"),
        ("    onDelete", spared, "spec.owners[0].claims[1]: put the spared claims last, and give"),
    ] {
        let said = fails(offline("policies --offline --catalog", &ENTRY.replace(right, wrong)), says);
        assert_says(said, "mine.yaml: ");
    }
    let [clickhouse, strimzi] = [
        include_str!("../../../../../catalog/clickhouse.yaml"),
        include_str!("../../../../../catalog/strimzi-kafka.yaml"),
    ];
    for (text, says) in [
        (
            clickhouse.replace("nstallation", "nstalation"),
            "did you mean `ClickHouseInstallation.clickhouse.altinity.com`?",
        ),
        (
            clickhouse.replace("clickhouse.altinity.com,", "clickhouse.altinity.io,"),
            "spec.owners[0].resource: there is no",
        ),
        (
            strimzi.replace("kind: KafkaNodePool\n", "kind: KafkaNodePol\n"),
            "spec.owners[0].policy.blockers: there is no",
        ),
        (
            ENTRY.replace("  owners:", "  sameClaimsAs: [casandra]\n  owners:"),
            "spec.sameClaimsAs: there is no entry `casandra`",
        ),
    ] {
        fails(offline("policies --offline --catalog", &text), says);
    }
    fails(offline("policies --offline --catalog", "# nothing"), "there is no CatalogEntry in it");
    fails(offline("policies show mino --offline --catalog", ENTRY), "did you mean `minio`?");
    fails(offline("policies show cassandra --offline --catalog", ENTRY), "has no ready policy");
}

#[test]
fn a_misspelt_kind_in_a_policy_file_is_not_skipped() {
    for (right, wrong, says) in [
        (
            "kind: TeardownPolicy",
            "kind: TeardownPolcy",
            "has no `TeardownPolcy`; did you mean `TeardownPolicy`?",
        ),
        (
            "unmoor.dev/v1alpha1\nkind: TeardownPolicy",
            "v1\nkind: teardownpolicy",
            "did you mean `TeardownPolicy`?",
        ),
        ("kind: ClusterRole", "kind: ClusterRol", "did you mean `ClusterRole`?"),
        (
            "kind: PersistentVolumeClaim",
            "kind: PersistentVolumClaim",
            "spec.afterwards[0].delete[0].kind: there is no",
        ),
        ("kind: postgresql", "kind: Postgresql", "spec.owner.kind: there is no `Postgresql`"),
        ("  afterwards:", "  afterward:", "spec: unknown field `afterward`"),
    ] {
        let both = format!("{STATEFUL_SET}---\n{}", ZALANDO.replace(right, wrong));
        assert_says(fails(offline("rbac --offline -f", &both), says), "mine.yaml: ");
    }
}

#[tokio::test]
async fn an_entry_is_added_or_replaced_by_a_file_or_by_an_object() {
    let crds = vec![definition("ray.io/v1", "RayJob", "rayjobs", "Namespaced")];
    let lab = Lab::on(Cluster::start(Options { crds, ..Options::default() }).await, None).await;
    lab.create(object("ray.io/v1", "RayJob", &lab.name, "fit")).await;
    lab.create(claim(&lab.name, "scratch", json!({"ray": "fit"}))).await;
    let file = lab.cluster.sandbox.dir().join("rays.yaml");
    let with_file = format!("plan rayjob/fit --catalog {}", file.display());
    let removed = async |line: &str| claims_in(&lab.json(line).await, "removes");
    std::fs::write(&file, ENTRY).unwrap();
    assert_eq!((removed("plan rayjob/fit").await.len(), removed(&with_file).await.len()), (0, 1));

    lab.cluster.sandbox.apply(ENTRY).await.unwrap();
    std::fs::write(&file, ENTRY.replace("Deleted", "Stay")).unwrap();
    assert_eq!((removed("plan rayjob/fit").await.len(), removed(&with_file).await.len()), (1, 0));
    let listed = lab.json("policies").await;
    let installed = listed["policies"].as_array().unwrap().iter().filter(|row| row["installed"] == true);
    assert_eq!(Vec::from_iter(installed.map(|row| &row["name"])), ["rays", "statefulset-claims"]);

    std::fs::write(&file, ENTRY.replace("RayJob", "RayJbo")).unwrap();
    fails(
        lab.unmoor(&with_file).await,
        "rays.yaml: CatalogEntry rays: spec.owners[0].resource.kind: the cluster has no `RayJbo`",
    );
    for (right, wrong) in [("RayJob", "RayJbo"), ("byDefault: Deleted", "deletesIf: '1 +'")] {
        lab.cluster.sandbox.apply(&ENTRY.replace(right, wrong)).await.unwrap();
        assert_says(&lab.json("plan rayjob/fit").await["gaps"], "CatalogEntry rays: spec.owners[0].");
        assert_eq!(lab.json("audit").await["claims"][0]["onOwnerDelete"], "Unknown");
    }
}
