//! Teardowns at each point of their way.

use super::lab::*;
use crate::cluster::*;

const NS: &str = "teardowns";

/// An owner, and its claim with data.
struct Owned {
    owner: Value,
    claim: Value,
}

pub struct Teardowns {
    /// Its first stage waits for `settings` to go.
    mid_stage: Owned,
    settings: Value,
    /// Its last stage waits for `user`.
    in_use: Owned,
    user: Value,
    /// Its delete is refused while `backup` exists.
    refusing: Value,
    backup: Value,
    /// The policy's `owner.where` fails on it.
    in_doubt: Value,
    /// Under the ready policy: two that are alive, and one that is gone while `last_user` holds its claim.
    not_begun: Owned,
    unlabelled: Owned,
    released: Owned,
    last_user: Value,
}

fn tenant(name: &str, policy: &str) -> Value {
    let fields = json!({"metadata": {"labels": {"policy": policy}}, "spec": {"tier": "gold"}});
    with(object(TENANTS, "Tenant", NS, name), fields)
}

fn part(of: &str, part: &str) -> Value {
    let labels = json!({"metadata": {"labels": {"of": of, "part": part}}});
    with(object("v1", "ConfigMap", NS, &format!("{of}-{part}")), labels)
}

/// `rules` are for the tenants that name this policy.
fn tenant_policy(name: &str, rules: Value) -> Value {
    let owner = json!({"apiVersion": TENANTS, "kind": "Tenant", "matchLabels": {"policy": name}});
    with(policy(name), json!({"spec": with(json!({"owner": owner}), rules)}))
}

fn policies() -> [Value; 4] {
    let staged =
        json!({"stages": [stage("settings", config_maps("settings")), stage("claims", claims_of_owner())]});
    let backups = json!({
        "apiVersion": "v1", "kind": "ConfigMap", "allNamespaces": true,
        "matchExpressions": [{"key": "of", "operator": "In", "values": ["${owner.metadata.name}"]}],
    });
    let exports =
        json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim", "namespace": NS, "name": "exports"});
    let namespaces = json!({
        "matchLabels": {"kubernetes.io/metadata.name": NS},
        "matchExpressions": [{"key": "frozen", "operator": "DoesNotExist"}],
    });
    let guarded = json!({
        "owner": {"namespaceSelector": namespaces, "where": "object.spec.tier == 'gold'"},
        "onBlocked": "Refuse",
        "allowOutsideNamespace": true,
        "blockers": [
            {"name": "backups", "objects": backups},
            {"name": "readers", "usersOf": exports},
            {"name": "volumes", "volumesOf": {"storageClasses": ["ceph"], "provisioners": ["*.rbd.csi.ceph.com"]}},
        ],
        "afterwards": [stage("rest", json!({"apiVersion": "v1", "kind": "LimitRange", "all": true}))],
    });
    let failing = with(config_maps("settings"), json!({"where": "object.data.missing == 'yes'"}));
    let mended = json!({"stages": [stage("settings", failing)]});
    let common = json!({"apiVersion": "v1", "kind": "ConfigMap", "name": "all-common"});
    let sharing = json!({"onBlocked": "Refuse", "stages": [stage("settings", config_maps("settings")), stage("common", common)]});
    [("staged", staged), ("sharing", sharing), ("guarded", guarded), ("mended", mended)]
        .map(|(name, it)| tenant_policy(name, it))
}

impl Lab {
    /// With the role that the installed version prints for it.
    async fn apply_policy(&self, policy: &Value) {
        let file = self.sandbox.dir().join(name(policy));
        std::fs::write(&file, policy.to_string()).unwrap();
        let role = succeeds(self.unmoor(&format!("rbac -f {}", file.display())).await);
        self.sandbox.apply(&format!("{role}\n---\n{policy}")).await.unwrap();
        self.admin.until_policy_ready(name(policy)).await.unwrap();
    }

    async fn owned(&self, owner: Value) -> Owned {
        let labels = json!({"metadata": {"labels": postgres_labels(name(&owner))}});
        let claim = with(class_claim(NS, &format!("pgdata-{}-0", name(&owner)), CLASS, "16Mi"), labels);
        Owned { owner: self.create(owner).await, claim: self.create(claim).await }
    }

    async fn held(&self, owner: &Value, total: usize) {
        self.admin.until_tracking(owner, total).await.unwrap();
        self.until(owner, has_our_finalizer).await;
    }

    async fn waits_for(&self, owner: &Value, reason: &str, blocker: &Value) {
        let waits = |status: &Value| {
            status["phase"] != "Tracking" && entry(&status["blockers"], reason, name(blocker)).is_some()
        };
        self.admin.until_status(owner, reason, waits).await.unwrap();
    }

    async fn ends(&self, owner: &Value, wanted: &str) -> Value {
        let status = self.admin.until_done(owner).await.unwrap()["status"].take();
        assert_eq!(outcome(&status), wanted, "{}: {status}", name(owner));
        self.gone(owner).await;
        status
    }
}

pub async fn begin(lab: &Lab) -> Teardowns {
    lab.namespace(NS).await;
    let ready = std::fs::read_to_string(lab.release.join("source/policies/zalando-postgres.yaml")).unwrap();
    lab.sandbox.apply(&without_delay(&ready)).await.unwrap();
    // A policy without its role has blockers of its own.
    lab.blocked(&lab.create(policies()[0].clone()).await, "Forbidden", "").await;
    for policy in policies() {
        lab.apply_policy(&policy).await;
    }
    let database = |name| object("acid.zalan.do/v1", "postgresql", NS, name);
    // The policy of 0.1.0 asked for no label.
    let governed = if version() == "0.1.0" { database("not-begun") } else { postgres(NS, "not-begun") };
    let (mid_stage, in_use) =
        (lab.owned(tenant("mid-stage", "staged")).await, lab.owned(tenant("in-use", "staged")).await);
    let (not_begun, unlabelled) = (lab.owned(governed).await, lab.owned(database("unlabelled")).await);
    let released = lab.owned(opted_in(database("released"))).await;
    let settings = lab.create(slow_to_go(part("mid-stage", "settings"))).await;
    let idle = [&mid_stage.claim, &not_begun.claim, &unlabelled.claim];
    let busy = [[&in_use.claim], [&released.claim]];
    let ((), user, last_user) =
        tokio::join!(lab.fill(&idle), lab.fill_and_hold(&busy[0]), lab.fill_and_hold(&busy[1]));

    lab.held(&not_begun.owner, 1).await;
    for (Owned { owner, .. }, total, reason, blocker) in [
        (&mid_stage, 2, "Terminating", &settings),
        (&in_use, 1, "InUse", &user),
        (&released, 1, "InUse", &last_user),
    ] {
        lab.held(owner, total).await;
        lab.delete(owner).await;
        lab.waits_for(owner, reason, blocker).await;
    }

    lab.create(postgres_claim(NS, "mid-stage", 1)).await;
    lab.admin.until_status(&mid_stage.owner, "a latecomer", |it| it["progress"]["total"] == 3).await.unwrap();

    let backup = lab.create(part("refusing", "backup")).await;
    let refusing = lab.create(tenant("refusing", "guarded")).await;
    lab.marked(&refusing, "blocked").await;
    let in_doubt = lab.create(tenant("in-doubt", "guarded")).await;
    lab.held(&in_doubt, 0).await;
    lab.patch(&in_doubt, json!({"spec": {"tier": null}})).await;
    lab.admin.until_status(&in_doubt, "a doubt", |it| it["blockers"].is_array()).await.unwrap();
    leave_receipts(lab).await;
    Teardowns {
        mid_stage,
        settings,
        in_use,
        user,
        refusing,
        backup,
        in_doubt,
        not_begun,
        unlabelled,
        released,
        last_user,
    }
}

/// Teardowns that end under the last release, for what they store on their way.
async fn leave_receipts(lab: &Lab) {
    let kept = lab.create(annotated(tenant("kept", "staged"), "unmoor.dev/keep", "true")).await;
    lab.create(part("kept", "settings")).await;
    let sharing = [lab.create(tenant("one", "sharing")).await, lab.create(tenant("other", "sharing")).await];
    // The garbage collector could take it out of order, which is a warning.
    let common = lab.create(slow_to_go(owned_by(part("all", "common"), &sharing[1]))).await;
    lab.create(part("other", "settings")).await;
    let owners = [&kept, &sharing[0], &sharing[1]];
    for (owner, total) in owners.into_iter().zip([1, 1, 2]) {
        lab.held(owner, total).await;
    }
    lab.marked(&sharing[1], "ordered").await;
    for owner in owners {
        lab.delete(owner).await;
    }
    lab.waits_for(&sharing[1], "Terminating", &common).await;
    lab.patch(&common, json!({"metadata": {"finalizers": null}})).await;
    for (owner, outcome) in owners.into_iter().zip(["OwnerKept", "Completed", "Completed"]) {
        lab.ends(owner, outcome).await;
    }

    let mended = lab.create(tenant("mended", "mended")).await;
    lab.held(&mended, 0).await;
    lab.create(part("mended", "settings")).await;
    lab.patch(&policy("mended"), json!({"spec": {"suspend": true}})).await;
    lab.admin.until_policy_ready("mended").await.unwrap();
    lab.delete(&mended).await;
    let record = lab.admin.records(&mended).await.unwrap().remove(0);
    lab.until(&record, |found| found["spec"]["startedAt"].is_string()).await;
    let stages = [stage("settings", config_maps("settings"))];
    lab.patch(&policy("mended"), json!({"spec": {"suspend": false, "stages": stages}})).await;
    lab.ends(&mended, "Completed").await;
}

impl Teardowns {
    pub async fn finish(self, lab: &Lab) {
        let Teardowns { mid_stage, in_use, not_begun, unlabelled, released, .. } = &self;
        // The changelog's steps for policies.
        lab.patch(&not_begun.owner, opted_in(json!({}))).await;
        lab.sandbox.apply(&without_delay(ZALANDO)).await.unwrap();
        for policy in policies() {
            lab.apply_policy(&policy).await;
        }
        lab.until(&unlabelled.owner, |owner| !has_our_finalizer(owner)).await;
        lab.remove(&unlabelled.owner).await;

        lab.waits_for(&mid_stage.owner, "Terminating", &self.settings).await;
        lab.waits_for(&in_use.owner, "InUse", &self.user).await;
        lab.assert_same_bytes(&[mid_stage, in_use, not_begun, unlabelled, released].map(|it| &it.claim))
            .await;
        let refusal = lab.admin.delete(&self.refusing).await.unwrap_err();
        assert_says(refusal, name(&self.backup));

        lab.patch(&self.settings, json!({"metadata": {"finalizers": null}})).await;
        lab.patch(&self.in_doubt, json!({"spec": {"tier": "gold"}})).await;
        lab.delete(&self.backup).await;
        lab.unmarked(&self.refusing, "blocked").await;
        lab.unmarked(&self.in_doubt, "blocked").await;
        for object in [&self.user, &self.last_user, &not_begun.owner, &self.refusing, &self.in_doubt] {
            lab.delete(object).await;
        }
        for owner in [&mid_stage.owner, &in_use.owner, &not_begun.owner, &self.refusing, &self.in_doubt] {
            lab.ends(owner, "Completed").await;
        }
        for claim in [&mid_stage.claim, &in_use.claim, &not_begun.claim, &postgres_claim(NS, "mid-stage", 1)]
        {
            assert_eq!(lab.admin.get(claim).await.unwrap(), None);
        }

        // 0.1.0 did not store that it had let this owner go, so there is no proof of consent.
        if version() == "0.1.0" {
            let status = lab.ends(&released.owner, "NotReleased").await;
            assert_eq!(entries(&status["kept"]), [format!("NoConsent {}", name(&released.claim))]);
            lab.assert_same_bytes(&[&released.claim]).await;
            lab.remove(&released.claim).await;
        } else {
            lab.ends(&released.owner, "Completed").await;
        }
        lab.assert_same_bytes(&[&unlabelled.claim]).await;
        lab.remove(&unlabelled.claim).await;
    }
}
