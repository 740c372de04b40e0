//! People who may edit a namespace, and have no right on volumes.

use std::path::PathBuf;
use std::process::Output;

use super::bin::*;
use super::replacing::made_again;

struct Team<'a> {
    bin: &'a Bin,
    kubeconfig: PathBuf,
}

impl<'a> Team<'a> {
    async fn of(bin: &'a Bin, name: &str, namespaces: &[&str]) -> Team<'a> {
        let name = format!("{}-{name}", bin.name);
        Team { bin, kubeconfig: bin.cluster.sandbox.kubeconfig_for_team(&name, namespaces).await.unwrap() }
    }

    async fn unmoor(&self, line: &str) -> Output {
        self.bin.cluster.unmoor_as(&self.kubeconfig, &format!("{line} -n {}", self.bin.name)).await
    }

    /// Writes a request for this volume by hand, with a claim that waits for it, and returns the answer.
    async fn asks_for(&self, disk: &Disk, more: Value) -> Value {
        let (ns, person) =
            (&self.bin.name, Person { admin: self.bin.cluster.sandbox.acting_as(&self.kubeconfig).unwrap() });
        let asking = json!({"spec": {"volumeName": name(&disk.volume)}});
        let waiting = annotated(
            with(claim(ns, "mine", json!({})), asking),
            "unmoor.dev/restored-from",
            uid(&disk.volume),
        );
        let waiting = person.create(waiting).await;
        let order = with(json!({"volume": name(&disk.volume), "namespace": ns, "claim": "mine"}), more);
        let request = with(
            object("unmoor.dev/v1alpha1", "TrashRequest", ns, "by-hand"),
            json!({"spec": {"restore": order}}),
        );
        let answered = person.until(&person.create(request).await, |it| it["status"].is_object()).await;
        person.remove(&answered).await;
        person.remove(&waiting).await;
        answered["status"]["next"].clone()
    }
}

#[tokio::test]
async fn a_team_lists_restores_and_replaces_with_its_own_rights() {
    let bin = Bin::new(Some("1h")).await;
    let team = Team::of(&bin, "team", &[&bin.name]).await;
    let plain = bin.covered("plain", "plain").await;
    bin.patch(&plain.claim, annotating("keep", Some("true"))).await;
    bin.throw_away(&plain).await;
    let (old, new) = made_again(&bin).await;
    bin.database(1).await;
    let listing = succeeds(team.unmoor("trash").await);
    assert!([&plain, &old].iter().all(|disk| listing.contains(name(&disk.volume))), "{listing}");
    fails(team.unmoor("trash -A").await, "ask for one namespace");
    fails(team.unmoor("trash purge --all --yes").await, "you may not list");

    let mut cursor = bin.cluster.sandbox.audit_cursor().await.unwrap();
    for _ in 0..2 {
        succeeds(team.unmoor("restore pvc/plain").await);
        succeeds(team.unmoor("restore pvc/data-db-0 --replace --yes").await);
    }
    for disk in [&plain, &old] {
        bin.assert_back(disk).await;
    }
    bin.assert_stays(&new, "a restore displaced it").await;
    let log = bin.cluster.sandbox.audit_since(&mut cursor).await.unwrap();
    let deletes =
        Vec::from_iter(log.iter().filter(|event| event.namespace == bin.name && event.verb == "delete"));
    assert!(deletes.iter().any(|event| event.resource == "pods"));
    assert!(deletes.iter().all(|event| event.user.ends_with("-team")), "{deletes:?}");

    bin.until(&pod(&bin.name, "db-0", &[]), |_| true).await;
    bin.delete(&bin.successor(&old).await).await;
    succeeds(team.unmoor(&format!("restore pv/{} --replace --yes", name(&old.volume))).await);
    bin.assert_back(&old).await;
    let requests = object("unmoor.dev/v1alpha1", "TrashRequest", &bin.name, "");
    assert_eq!(bin.admin.list(&requests, "").await.unwrap(), [Value::Null; 0]);
}

#[tokio::test]
async fn a_team_reaches_no_other_namespace_no_earlier_one_and_nothing_that_an_admin_has_kept() {
    let (bin, other) = (Bin::new(Some("1h")).await, Bin::new(Some("1h")).await);
    let (earlier, foreign, live) = (
        bin.covered("earlier", "a").await,
        other.covered("foreign", "b").await,
        other.covered("live", "c").await,
    );
    other.throw_away(&foreign).await;
    bin.throw_away(&earlier).await;
    bin.remove(&namespace(&bin.name)).await;
    bin.create(namespace(&bin.name)).await;
    let (kept, retained) = (bin.covered("kept", "d").await, bin.disk("retained", "e", "Retain").await);
    bin.patch(&kept.claim, annotating("keep", Some("true"))).await;
    bin.throw_away(&kept).await;
    bin.patch(&kept.volume, json!({"metadata": {"labels": {"unmoor.dev/keep": "legal-hold"}}})).await;
    bin.assert_stays(&kept, "unmoor.dev/keep").await;
    let team = Team::of(&bin, "team", &[&bin.name]).await;

    let listing: Value = serde_json::from_str(&succeeds(team.unmoor("trash -o json").await)).unwrap();
    assert_eq!(
        Vec::from_iter(listing["volumes"].as_array().unwrap().iter().map(|it| &it["claim"])),
        ["kept"]
    );
    fails(team.unmoor("restore pvc/earlier").await, "the trash holds no claim");
    fails(team.unmoor("restore pvc/kept").await, "an admin has kept");
    fails(team.unmoor(&format!("move pvc/retained --to {}/renamed", bin.name)).await, "only an admin");
    fails(
        team.unmoor(&format!("restore namespace/{} --yes", other.name)).await,
        "admin or edit in namespace",
    );

    let theirs = |claim: &str| format!("{}/{claim}", other.name);
    for (disk, order) in [
        (&earlier, json!({})),
        (&earlier, json!({"claim": "earlier", "replace": true})),
        (&kept, json!({"claim": "kept", "replace": true})),
        (&foreign, json!({})),
        (&foreign, json!({"namespace": other.name, "claim": "foreign", "replace": true})),
        (&live, json!({"moves": theirs("live")})),
        (&live, json!({"namespace": other.name, "claim": "live"})),
        (&retained, json!({"moves": format!("{}/retained", bin.name)})),
    ] {
        let before = bin.now(&disk.volume).await;
        assert_eq!(team.asks_for(disk, order.clone()).await["step"], "Refused", "{order}");
        assert_eq!(bin.now(&disk.volume).await, before, "{order}");
    }
    assert_eq!(annotation(&bin.now(&live.claim).await, "leaving"), None);
}

#[tokio::test]
async fn a_team_moves_a_claim_only_to_where_it_may_create_one() {
    let (bin, other) = (Bin::new(None).await, Bin::new(None).await);
    let disk = bin.disk("data", "data", "Delete").await;
    let moving = format!("move pvc/data --to {}/data", other.name);
    fails(
        Team::of(&bin, "here", &[&bin.name]).await.unmoor(&moving).await,
        "you may not get persistentvolumeclaims",
    );
    assert_eq!(bin.now(&disk.claim).await, disk.claim);

    let team = Team::of(&bin, "both", &[&bin.name, &other.name]).await;
    for _ in 0..2 {
        succeeds(team.unmoor(&moving).await);
    }
    let moved = bin.unmarked(&disk.volume, "trash").await;
    assert_eq!(
        (&moved["spec"]["claimRef"]["namespace"], reclaim_policy(&moved)),
        (&json!(other.name), &json!("Delete"))
    );
}
