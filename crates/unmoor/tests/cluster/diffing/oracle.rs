//! `diff` against what the real Helm, kubectl and controllers then erase.

use std::collections::BTreeSet;

use futures::future::join_all;

use super::repo::*;

const SEEDS: u64 = 16;
const KEEP: &str = "helm.sh/resource-policy";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Tool {
    Upgrade,
    UpgradeFromManifest,
    Uninstall,
    Prune,
}

struct Pair {
    old: Vec<Value>,
    new: Vec<Value>,
    /// How many the old set makes in its own namespace.
    claims: usize,
}

fn pair(random: &mut fastrand::Rng, other_namespace: &str, team: &str) -> Pair {
    let mut pair = Pair { old: vec![settings("always")], new: vec![settings("always")], claims: 0 };
    let policy = |random: &mut fastrand::Rng| ["Delete", "Delete", "Retain"][random.usize(..3)];
    let marked = |object: Value, random: &mut fastrand::Rng| match random.u8(..8) {
        0 | 1 => annotated(object, KEEP, "keep"),
        // An uninstall heeds this spelling, and an upgrade does not.
        2 => annotated(object, KEEP, "Keep"),
        _ => object,
    };
    for number in 0..3 {
        let (name, renamed) = (format!("files{number}"), format!("files{number}-v2"));
        pair.old.extend([marked(disk(&name), random), web(&name, &[&name])]);
        pair.claims += 1;
        match random.u8(..4) {
            0 => pair.new.extend([disk(&name), web(&name, &[&name])]),
            1 => pair.new.extend([disk(&renamed), web(&name, &[&renamed])]),
            // kubectl does not apply what its selector leaves out, and so prunes it.
            2 => pair.new.push(edited(&disk(&name), "/metadata/labels", json!({}))),
            _ => {}
        }
    }
    for number in 0..3 {
        let (name, replicas) = (format!("db{number}"), random.u32(2..4));
        let old = marked(set(&name, replicas, policy(random), policy(random)), random);
        let mut new = set(&name, random.u32(..=replicas), policy(random), policy(random));
        match random.u8(..6) {
            0 => new = set(&format!("{name}-v2"), 1, "Retain", "Retain"),
            1 => new = settings(&name),
            2 => new = edited(&new, "/spec/replicas", Value::Null),
            _ => {}
        }
        pair.old.push(old);
        pair.new.push(new);
        pair.claims += replicas as usize;
    }
    for owner in [settings("owner"), namespace(other_namespace)] {
        let owner = with(owner, json!({"metadata": {"labels": {"team": "shop"}}}));
        pair.new.extend(random.bool().then(|| owner.clone()));
        pair.old.push(marked(owner, random));
    }
    // kubectl prunes namespaces in the whole cluster.
    for object in
        pair.old.iter_mut().chain(&mut pair.new).filter(|it| it["metadata"]["labels"]["team"].is_string())
    {
        object["metadata"]["labels"]["team"] = team.into();
    }
    pair
}

/// Whether every controller has done all that it will.
async fn is_at_rest(repo: &Repo, namespaces: [&str; 2]) -> bool {
    let list = async |version: &str, kind: &str, ns: &str| {
        repo.admin.list(&object(version, kind, ns, ""), "").await.unwrap()
    };
    let is_going = |object: &Value| object["metadata"]["deletionTimestamp"].is_string();
    let (sets, pods) =
        (list("apps/v1", "StatefulSet", namespaces[0]).await, list("v1", "Pod", namespaces[0]).await);
    let owners = [sets.clone(), pods.clone(), list("v1", "ConfigMap", namespaces[0]).await].concat();
    let is_settled = |set: &Value| {
        let its = pods.iter().filter(|pod| pod["metadata"]["ownerReferences"][0]["uid"] == uid(set)).count();
        set["status"]["observedGeneration"] == set["metadata"]["generation"] && set["spec"]["replicas"] == its
    };
    let is_going_namespace =
        repo.admin.get(&namespace(namespaces[1])).await.unwrap().is_some_and(|found| is_going(&found));
    let claims = [
        list("v1", "PersistentVolumeClaim", namespaces[0]).await,
        list("v1", "PersistentVolumeClaim", namespaces[1]).await,
    ]
    .concat();
    let is_orphan = |claim: &Value| {
        claim["metadata"]["ownerReferences"]
            .as_array()
            .into_iter()
            .flatten()
            .any(|parent| owners.iter().all(|owner| parent["uid"] != uid(owner)))
    };
    let is_due = |volume: &Value| {
        let claim = &volume["spec"]["claimRef"];
        namespaces.iter().any(|ns| claim["namespace"] == *ns)
            && volume["spec"]["persistentVolumeReclaimPolicy"] == "Delete"
            && claims.iter().all(|found| claim["uid"] != uid(found))
    };
    sets.iter().all(is_settled)
        && !is_going_namespace
        && !claims.iter().any(|claim| is_going(claim) || is_orphan(claim))
        && !list("v1", "PersistentVolume", "").await.iter().any(is_due)
}

/// Returns the causes that `diff` gave.
async fn check(seed: u64) -> String {
    let (repo, mut random) = (Repo::new(&format!("seed{seed}")).await, fastrand::Rng::with_seed(seed));
    let (ns, other) = (&*repo.ns, &*format!("{}-other", repo.ns));
    let tool = [Tool::Upgrade, Tool::Prune, Tool::UpgradeFromManifest, Tool::Uninstall][seed as usize % 4];
    let Pair { old, new, claims } = pair(&mut random, other, ns);
    for (chart, objects) in [("old", &old), ("new", &new)] {
        repo.write(&format!("{chart}/Chart.yaml"), "{apiVersion: v2, name: shop, version: 1.0.0}");
        objects.iter().enumerate().for_each(|(number, it)| {
            repo.save(&format!("{chart}/templates/{number}.yaml"), std::slice::from_ref(it))
        });
    }
    // Helm 3 patches, and Helm 4 applies on the server.
    let side = format!("--server-side={}", random.bool());
    match tool {
        Tool::Prune => drop(succeeds(repo.kubectl("apply -f old/templates").await)),
        _ => drop(repo.helm(&format!("install shop old {side}")).await),
    }
    let owner = repo.now(&object("v1", "ConfigMap", ns, "owner")).await;
    repo.create(owned_by(claim(ns, "owned", json!({})), &owner)).await;
    repo.create(claim(other, "inside", json!({}))).await;
    let reclaim_policy = |claim: &str| {
        if fastrand::Rng::with_seed(seed + claim.bytes().map(u64::from).sum::<u64>()).u8(..4) == 0 {
            "Retain"
        } else {
            "Delete"
        }
    };
    repo.provision(ns, claims + 1, reclaim_policy).await;
    repo.provision(other, 1, reclaim_policy).await;
    let at_rest = || async {
        Ok((is_at_rest(&repo, [ns, other]).await && is_at_rest(&repo, [ns, other]).await).then_some(()))
    };
    eventually("the old set to settle", at_rest).await.unwrap();
    let mut before = repo.admin.list(&claim(ns, "", json!({})), "").await.unwrap();
    before.push(repo.now(&claim(other, "inside", json!({}))).await);

    let prune = format!("-f new/templates --prune -l team={ns}");
    let answer = match tool {
        Tool::Prune => repo.diff(&prune).await,
        Tool::Uninstall => repo.diff("--helm-release shop --uninstall").await,
        _ => {
            repo.write("manifest.yaml", repo.helm("get manifest shop").await);
            let old_set = if tool == Tool::Upgrade { "--helm-release shop" } else { "--from manifest.yaml" };
            Answer::of(
                repo.piped(
                    &format!("-f - {old_set} -o json"),
                    repo.helm("template shop new").await.as_bytes(),
                )
                .await,
            )
        }
    };
    match tool {
        Tool::Prune => drop(succeeds(repo.kubectl(&format!("apply {prune}")).await)),
        Tool::Uninstall => drop(repo.helm("uninstall shop").await),
        _ => drop(repo.helm(&format!("upgrade shop new {side}")).await),
    }
    eventually(&format!("seed {seed} to come to rest"), at_rest).await.unwrap();

    let (mut erased, mut retained) = (BTreeSet::new(), BTreeSet::new());
    for claim in &before {
        let is_gone = repo.admin.get(claim).await.unwrap().is_none();
        let has_data = repo.has_data(claim["metadata"]["namespace"].as_str().unwrap(), name(claim));
        erased.extend((!has_data).then(|| name(claim)));
        retained.extend((has_data && is_gone).then(|| name(claim)));
    }
    let named =
        |list: &str| BTreeSet::from_iter(answer.items(list).map(|item| item["name"].as_str().unwrap()));
    assert_eq!(
        (named("destroyed"), named("recoverable")),
        (erased, retained),
        "seed {seed}, {tool:?}: {:#}",
        answer.json
    );
    assert!(answer.json["complete"] == true && named("refused").is_empty(), "seed {seed}: {:#}", answer.json);
    answer.items("destroyed").map(|item| item["cause"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn it_names_exactly_the_volumes_that_helm_or_kubectl_then_erases() {
    let first: u64 = std::env::var("UNMOOR_FIRST_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut causes = String::new();
    for batch in Vec::from_iter(first..first + SEEDS).chunks(4) {
        causes += &join_all(batch.iter().map(|seed| check(*seed))).await.concat();
    }
    for route in [
        "is new",
        "uninstalled",
        "whenScaled",
        "owned by statefulset",
        "owned by configmap",
        "is in namespace",
    ] {
        assert_says(&causes, route);
    }
}
