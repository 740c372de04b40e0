//! A trash with bound and deleted claims, and a protected claim.

use super::lab::*;
use crate::cluster::*;

const NS: &str = "shop";
const TRASHED: &str = "with-trash";

pub struct Guards {
    /// Bound, in the class with a trash. The admin has patched the volume of `retained` to `Retain`.
    covered: Pair,
    retained: Pair,
    /// The last release has restored it.
    restored: Pair,
    /// In the trash.
    trashed: Pair,
    unwanted: Pair,
    protected: Pair,
}

struct Pair {
    claim: Value,
    volume: Value,
}

fn mark(volume: &Value) -> Value {
    annotation(volume, "trash").map_or(Value::Null, |mark| serde_json::from_str(mark).unwrap())
}

fn policy_of(volume: &Value) -> &Value {
    &volume["spec"]["persistentVolumeReclaimPolicy"]
}

fn reclaiming(policy: &str) -> Value {
    json!({"spec": {"persistentVolumeReclaimPolicy": policy}})
}

impl Lab {
    async fn pair(&self, claim: &Value) -> Pair {
        let claim = self.phase(claim, "Bound").await;
        let volume = object("v1", "PersistentVolume", "", claim["spec"]["volumeName"].as_str().unwrap());
        Pair { volume: self.now(&volume).await, claim }
    }

    /// Waits for the cover, which 0.1.0 puts on the volume and later versions on the claim.
    async fn covered(&self, pair: &Pair) {
        let has_cover = || async {
            let (claim, volume) = (self.now(&pair.claim).await, self.now(&pair.volume).await);
            Ok((is_covered(&claim) || mark(&volume)["claim"]["uid"] == uid(&claim)).then_some(()))
        };
        eventually(&format!("{} to be covered", name(&pair.claim)), has_cover).await.unwrap();
    }

    async fn throw_away(&self, pair: &mut Pair) {
        self.covered(pair).await;
        self.remove(&pair.claim).await;
        pair.volume = self.until(&pair.volume, |found| mark(found)["deletedAt"].is_string()).await;
    }

    async fn restore(&self, pair: &mut Pair) {
        succeeds(self.unmoor(&format!("restore pvc/{} -n {NS}", name(&pair.claim))).await);
        *pair = self.pair(&claim(NS, name(&pair.claim), json!({}))).await;
        assert_eq!(pair.claim["metadata"]["labels"]["app"], "shop");
    }

    async fn purge(&self, pair: &Pair) {
        succeeds(self.unmoor(&format!("trash purge --yes pv/{}", name(&pair.volume))).await);
        self.gone(&pair.volume).await;
    }
}

pub async fn begin(lab: &Lab) -> Guards {
    lab.namespace(NS).await;
    lab.create(annotated(local_class(TRASHED, json!({})), "unmoor.dev/delete-after", "72h")).await;
    let misspelt =
        lab.create(annotated(local_class("misspelt", json!({})), "unmoor.dev/delete-after", "soon")).await;
    let mut claims = Vec::new();
    for name in ["covered", "retained", "restored", "trashed", "unwanted", "purged", "protected"] {
        let class = if name == "protected" { CLASS } else { TRASHED };
        let helms = json!({"meta.helm.sh/release-name": "shop", "meta.helm.sh/release-namespace": NS});
        let marks = json!({"metadata": {"labels": {"app": "shop"}, "annotations": helms}});
        claims.push(lab.create(with(class_claim(NS, name, class, "16Mi"), marks)).await);
    }
    lab.fill(&Vec::from_iter(&claims)).await;
    let pairs = futures::future::join_all(claims.iter().map(|claim| lab.pair(claim))).await;
    let Ok([covered, retained, mut restored, mut trashed, mut unwanted, mut purged, protected]) =
        <[Pair; 7]>::try_from(pairs)
    else {
        unreachable!()
    };

    for pair in [&mut restored, &mut trashed, &mut unwanted, &mut purged] {
        lab.throw_away(pair).await;
    }
    lab.restore(&mut restored).await;
    lab.purge(&purged).await;
    for pair in [&covered, &retained, &restored] {
        lab.covered(pair).await;
    }
    lab.patch(&retained.volume, reclaiming("Retain")).await;
    lab.marked(&misspelt, "waiting-for").await;
    lab.delete(&misspelt).await;
    lab.patch(&protected.claim, annotating("protect", Some("the orders"))).await;
    let guards = Guards { covered, retained, restored, trashed, unwanted, protected };
    for door in guards.side_doors() {
        lab.marked(&door, "blocked").await;
    }
    guards
}

impl Guards {
    fn side_doors(&self) -> [Value; 3] {
        let volume = &self.protected.volume;
        [volume.clone(), object(API, "LocalVolume", "", name(volume)), namespace(NS)]
    }

    /// The changelog's first step.
    pub async fn before_the_upgrade(&self, lab: &Lab) {
        lab.patch(&self.retained.volume, annotating("keep", Some("true"))).await;
    }

    pub async fn finish(mut self, lab: &Lab) {
        for pair in [&self.covered, &self.restored] {
            assert_eq!(policy_of(&lab.unmarked(&pair.volume, "trash").await), "Delete");
            assert!(is_covered(&lab.now(&pair.claim).await));
        }
        assert_eq!(policy_of(&lab.unmarked(&self.retained.volume, "trash").await), "Retain");
        let clock = |volume| ["deletedAt", "deleteAfter"].map(|field| mark(volume)[field].take());
        assert_eq!(clock(&lab.now(&self.trashed.volume).await), clock(&self.trashed.volume));
        assert_says(succeeds(lab.unmoor(&format!("trash -n {NS}")).await), "InTrash");

        // Only this build can have put these back.
        for door in self.side_doors() {
            assert_says(lab.admin.delete(&door).await.unwrap_err(), "the orders");
            lab.patch(&door, annotating("blocked", None)).await;
            assert_says(lab.marked(&door, "blocked").await, "the orders");
        }
        assert_says(lab.admin.delete(&self.protected.claim).await.unwrap_err(), "the orders");

        lab.purge(&self.unwanted).await;
        lab.restore(&mut self.trashed).await;
        lab.throw_away(&mut self.covered).await;
        lab.restore(&mut self.covered).await;
        let all = [&self.covered, &self.retained, &self.restored, &self.trashed, &self.protected];
        lab.assert_same_bytes(&all.map(|pair| &pair.claim)).await;

        lab.patch(&self.protected.claim, annotating("protect", None)).await;
        for door in self.side_doors() {
            lab.unmarked(&door, "blocked").await;
        }
        for pair in [&mut self.covered, &mut self.restored, &mut self.trashed] {
            lab.throw_away(pair).await;
            lab.purge(pair).await;
        }
        lab.remove(&namespace(NS)).await;
        assert_eq!(policy_of(&lab.phase(&self.retained.volume, "Released").await), "Retain");
        lab.purge(&self.retained).await;
    }
}
