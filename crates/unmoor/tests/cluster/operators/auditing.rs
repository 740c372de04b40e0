//! `unmoor audit`

use std::collections::BTreeMap;

use super::lab::*;
use crate::explaining::stage::Stage;

/// By each claim's name: its owner's kind, and its two outcomes.
fn rows(answer: &Value) -> BTreeMap<&str, String> {
    let words = |claim: &Value| {
        let fields = [&claim["owner"]["kind"], &claim["onOwnerDelete"], &claim["onNamespaceDelete"]];
        fields.map(|field| field.as_str().unwrap_or("-")).join(" ")
    };
    answer["claims"]
        .as_array()
        .unwrap()
        .iter()
        .map(|claim| (claim["name"].as_str().unwrap(), words(claim)))
        .collect()
}

fn commands(answer: &Value) -> Vec<&str> {
    answer["groups"].as_array().unwrap().iter().filter_map(|group| group["command"].as_str()).collect()
}

#[tokio::test]
async fn each_claim_gets_its_owner_and_its_fate_and_each_groups_command_makes_it_safe() {
    let lab = Lab::new(None).await;
    let mut expected = BTreeMap::new();
    for (kind, fields, fate) in [
        ("ClickHouseInstallation", json!({}), "Destroyed"),
        ("postgresql", json!({}), "Destroyed"),
        ("Cluster", json!({}), "Destroyed"),
        ("VMSingle", json!({}), "LeftBehind"),
        ("Tenant", json!({}), "LeftBehind"),
        ("LokiStack", opted_in(json!({})), "Destroyed"),
    ] {
        let (owner, claims) = lab.database(kind, fields).await;
        if ["Cluster", "VMSingle"].contains(&kind) {
            lab.patch(&claims[0], owned_by(json!({}), &owner)).await;
        }
        expected.insert(name(&claims[0]).to_owned(), format!("{kind} {fate} Destroyed"));
    }
    let machine = lab.create(object("kubevirt.io/v1", "VirtualMachine", &lab.name, "vm")).await;
    let disk = lab
        .create(owned_by(object("cdi.kubevirt.io/v1beta1", "DataVolume", &lab.name, "root"), &machine))
        .await;
    lab.create(stateful_set(&lab.name, "plain", 0, json!({"app": "plain"}))).await;
    lab.create(slow_to_go(object("ray.io/v1", "RayCluster", &lab.name, "strange"))).await;
    let strange = lab.now(&object("ray.io/v1", "RayCluster", &lab.name, "strange")).await;
    lab.create(owned_by(stateful_set(&lab.name, "run", 0, json!({"app": "run"})), &strange)).await;
    let plain = |claim_name: &str| claim(&lab.name, claim_name, json!({}));
    for (claim, reclaim_policy, fate) in [
        (owned_by(plain("root"), &disk), "Delete", "VirtualMachine Destroyed Destroyed"),
        (owned_by(plain("retained"), &disk), "Retain", "VirtualMachine Recoverable Recoverable"),
        (plain("pgdata-plain-0"), "Delete", "StatefulSet LeftBehind Destroyed"),
        (plain("pgdata-run-0"), "Delete", "RayCluster Unknown Destroyed"),
        (plain("alone"), "Delete", "- LeftBehind Destroyed"),
    ] {
        expected.insert(name(&lab.bound(&claim, reclaim_policy).await).to_owned(), fate.to_owned());
    }
    let answer = lab.json("audit").await;
    assert_eq!(rows(&answer), expected.iter().map(|(name, fate)| (&**name, fate.clone())).collect());
    assert!(
        answer["claims"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| it["bytes"] == 2u64 << 30 && it["namespace"] == lab.name)
    );
    let everywhere = lab.json("audit -A").await;
    assert!(
        answer["claims"]
            .as_array()
            .unwrap()
            .iter()
            .all(|it| everywhere["claims"].as_array().unwrap().contains(it))
    );
    for group in answer["groups"].as_array().unwrap().iter().filter(|group| group["operator"].is_string()) {
        let owner = json!({"apiVersion": group["owner"]["apiVersion"], "kind": group["owner"]["kind"], "metadata": group["owner"]});
        let its = answer["claims"]
            .as_array()
            .unwrap()
            .iter()
            .find(|claim| claim["owner"] == group["owner"])
            .unwrap();
        let plan = lab.json(&format!("plan {}", spelt(&owner))).await;
        assert_eq!(plan["destroyedBytes"] != 0, its["onOwnerDelete"] == "Destroyed", "{plan:#}");
    }
    let said = lab.unmoor("audit --fail-on Destroyed").await;
    assert_eq!(said.status.code(), Some(4));
    assert!(stdout(&said).starts_with(&format!("Claims in namespace {}: 11, with 22.0 GiB.", lab.name)));

    for command in commands(&answer) {
        succeeds(lab.cluster.paste(command).await);
    }
    let is_safe = || async {
        Ok((lab.unmoor("audit --fail-on Destroyed").await.status.code() == Some(5)).then_some(()))
    };
    eventually("only the Unknown to be left", is_safe).await.unwrap();
    lab.patch(&strange, json!({"metadata": {"finalizers": null}})).await;
    lab.says("audit --fail-on destroyed,unknown").await;
    assert_says(
        commands(&lab.json("audit").await).join("\n"),
        "unmoor policies show minio | kubectl apply -f - && kubectl label",
    );
}

#[tokio::test]
async fn no_command_shortens_the_time_that_a_claim_asks_for() {
    let lab = Lab::new(None).await;
    let strange = lab.create(slow_to_go(object("ray.io/v1", "RayCluster", &lab.name, "strange"))).await;
    lab.create(owned_by(stateful_set(&lab.name, "run", 0, json!({"app": "run"})), &strange)).await;
    let data = lab.bound(&claim(&lab.name, "pgdata-run-0", json!({})), "Delete").await;
    for (time, advised) in [("1h", "--overwrite unmoor.dev/delete-after=7d"), ("30d", "kubectl patch pv")] {
        lab.patch(&data, annotating("delete-after", Some(time))).await;
        lab.cover(&data, true).await;
        assert_says(commands(&lab.json("audit").await).join("\n"), advised);
    }
}

#[tokio::test]
async fn a_protected_owner_is_refused_and_so_is_its_namespace() {
    let lab = Lab::new(None).await;
    let (owner, claims) = lab.database("Redis", annotating("protect", Some("in production"))).await;
    lab.marked(&namespace(&lab.name), "blocked").await;
    assert_eq!(rows(&lab.json("audit").await)[name(&claims[0])], "Redis Refused Refused");
    assert_says(lab.admin.delete(&owner).await.unwrap_err(), "in production");
}

#[tokio::test]
async fn what_may_not_be_read_is_unknown_and_fails_the_check() {
    let lab = Lab::new(Some("7d")).await;
    let (_, claims) = lab.database("Tenant", json!({})).await;
    lab.cover(&claims[0], true).await;
    assert_eq!(rows(&lab.json("audit").await)[name(&claims[0])], "Tenant LeftBehind Recoverable");
    let team = lab.cluster.sandbox.kubeconfig_for_team("auditors", &[&lab.name]).await.unwrap();
    let output =
        lab.cluster.unmoor_as(&team, &format!("audit -n {} -o json --fail-on Destroyed", lab.name)).await;
    let answer: Value = serde_json::from_str(&stdout(&output)).unwrap();
    assert_eq!((output.status.code(), &*rows(&answer)[name(&claims[0])]), (Some(5), "- Unknown Unknown"));
    assert_says(&answer["gaps"], "tenants.minio.min.io");
    fails(lab.cluster.unmoor_as(&team, "audit -A").await, "you may not list persistentvolumeclaims");
    fails(lab.cluster.unmoor("audit -n misspelt").await, "there is no namespace/misspelt");
}

#[tokio::test]
async fn with_nothing_installed_a_mark_protects_nothing_and_retain_does() {
    let stage = Stage::new("unguarded").await;
    let (claim, _) = stage.disk("data", "Delete", json!({})).await;
    stage.patch(&claim, annotating("protect", Some("in vain"))).await;
    let answer = stage.json("audit").await;
    assert_eq!((&*rows(&answer)["data"], &answer["complete"]), ("- LeftBehind Destroyed", &json!(true)));
    stage.follow(&stage.says("audit").await, "  To keep the data").await;
    assert_eq!(rows(&stage.json("audit --fail-on Destroyed").await)["data"], "- LeftBehind Recoverable");
}
