//! `restore --replace` and `move`, killed after each of their writes in turn, and run again.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use tokio::time::timeout;
use unmoor_sandbox::AuditEvent;
use unmoor_sandbox::objects::{database, idle_pods, namespace, pod};
use unmoor_sandbox::proxy::{Fault, Proxy, Request, Target, When};

use super::*;
use crate::operator::{PATIENCE, Program};

const DATA: &str = "data-db-0";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Story {
    /// The StatefulSet has made the claim again.
    MadeAgain,
    /// The claim is terminating under its pod, with no cover.
    Terminating,
    Move,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Who {
    Admin,
    Team,
    /// An admin, while no operator runs.
    Alone,
}

/// One run, in a namespace of its own. Its class has no trash, so only the command keeps the volumes.
struct Scene<'a> {
    rig: &'a Rig,
    name: String,
    story: Story,
    who: Who,
}

impl Scene<'_> {
    fn claim(&self, name: &str) -> Value {
        class_claim(&self.name, name, &self.name, "1Gi")
    }

    async fn until(&self, object: &Value, what: &str, holds: impl Fn(&Value) -> bool) -> Result<Value> {
        Ok(self.rig.admin.until(object, what, holds).await?)
    }

    async fn bound(&self, disk_name: &str, policy: &str, more: Value) -> Result<Value> {
        let claim = self.rig.admin.create(&with(self.claim(DATA), more)).await?;
        let name = format!("{}-{disk_name}", self.name);
        let spec = json!({"storageClassName": self.name, "persistentVolumeReclaimPolicy": policy, "csi": {"volumeHandle": name}});
        let disk = self
            .rig
            .admin
            .create(&with(disk(&claim), json!({"metadata": {"name": name}, "spec": spec})))
            .await?;
        self.until(&claim, "its binding", |found| found["status"]["phase"] == "Bound").await?;
        Ok(disk)
    }

    /// Returns the volume that is wanted, and the one that is displaced.
    async fn set_up(&self) -> Result<(Value, Option<Value>)> {
        let (admin, data) = (&self.rig.admin, self.claim(DATA));
        admin.create(&namespace(&self.name)).await?;
        let volumes = match self.story {
            Story::MadeAgain if self.who == Who::Alone => {
                let old = self.bound("old", "Retain", json!({})).await?;
                admin.delete(&data).await?;
                self.until(&old, "its release", |found| found["status"]["phase"] == "Released").await?;
                (old, Some(self.bound("new", "Delete", json!({})).await?))
            }
            Story::MadeAgain => {
                let asks = json!({"metadata": {"annotations": {"unmoor.dev/delete-after": "1h"}}});
                let old = self.bound("old", "Delete", asks).await?;
                self.until(&data, "the cover", is_covered).await?;
                admin.delete(&data).await?;
                self.until(&old, "the trash", is_in_trash).await?;
                (old, Some(self.bound("new", "Delete", json!({})).await?))
            }
            _ => (self.bound("old", "Delete", json!({})).await?, None),
        };
        // It takes any volume of the class that is ever left open.
        admin.create(&self.claim("rival")).await?;
        if self.story != Story::Move {
            admin.create(&database(&self.name, &self.name, 1, "1Gi", idle_pods())).await?;
            self.until(&pod(&self.name, "db-0", &[]), "the pod", |_| true).await?;
        }
        if self.story == Story::Terminating {
            admin.delete(&data).await?;
        }
        Ok(volumes)
    }

    fn start(&self, kubeconfig: &Path) -> Result<Child> {
        match self.story {
            Story::Move => self.run(kubeconfig, &format!("move pvc/{DATA} --to {}/moved", self.name)),
            _ => self.run(kubeconfig, &format!("restore pvc/{DATA} --replace --yes")),
        }
    }

    fn run(&self, kubeconfig: &Path, line: &str) -> Result<Child> {
        start(self.rig, kubeconfig, &Vec::from_iter(line.split(' ').chain(["-n", &self.name])))
    }

    /// Returns whether the command made that many writes.
    async fn play(&self, killed_after: usize) -> Result<bool> {
        let (sandbox, admin) = (&self.rig.sandbox, &self.rig.admin);
        let mut cursor = sandbox.audit_cursor().await?;
        let (wanted, displaced) = self.set_up().await?;
        let kubeconfig: PathBuf = match self.who {
            Who::Team => sandbox.kubeconfig_for_team(&self.name, &[&self.name]).await?,
            _ => sandbox.kubeconfig().to_owned(),
        };
        let proxy = Proxy::start(sandbox, &kubeconfig).await?;
        let trap = proxy.inject(Target::nth_write(killed_after), When::After, Fault::Crash);
        let mut first = self.start(proxy.kubeconfig())?;
        let was_killed = tokio::select! {
            _ = trap.reached() => first.kill().await.map(|()| true)?,
            status = first.wait() => status.map(|status| !status.success())?,
        };
        if was_killed != trap.fired() {
            anyhow::bail!("{}", String::from_utf8_lossy(&first.wait_with_output().await?.stderr));
        }
        for _ in 0..2 {
            let output = self.start(&kubeconfig)?.wait_with_output().await?;
            ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        }

        let name = if self.story == Story::Move { "moved" } else { DATA };
        let claim = admin.get(&self.claim(name)).await?.unwrap_or_default();
        ensure!(
            claim["status"]["phase"] == "Bound" && claim["spec"]["volumeName"] == wanted["metadata"]["name"],
            "{claim}"
        );
        ensure!(
            self.story != Story::Move || admin.get(&self.claim(DATA)).await?.is_none(),
            "the old claim stays"
        );
        if self.who != Who::Alone {
            self.until(&wanted, "its own policy", is_as_new).await?;
        }
        if let Some(displaced) = &displaced {
            let is_kept =
                |it: &Value| it["status"]["phase"] == "Released" && mark(it)["noExpiry"].is_string();
            self.until(displaced, "the trash", is_kept).await?;
        }
        self.judge(&sandbox.audit_since(&mut cursor).await?)?;
        Ok(was_killed)
    }

    /// Every version that either volume ever had, and every pod that was deleted.
    fn judge(&self, log: &[AuditEvent]) -> Result<()> {
        let done = || log.iter().filter(|event| event.code < 300);
        let is_ours = |event: &&AuditEvent| {
            event.resource == "persistentvolumes" && event.name.starts_with(&format!("{}-", self.name))
        };
        ensure!(done().filter(is_ours).count() > 0, "the audit log has nothing");
        for AuditEvent { verb, response: volume, .. } in done().filter(is_ours) {
            let (claim, phase) = (&volume["spec"]["claimRef"], text(&volume["status"]["phase"]));
            let is_doomed = deletes(volume) && ["Released", "Failed"].contains(&phase);
            ensure!(verb != "delete" && !is_doomed && !has(volume, PURGED), "it could be erased: {volume}");
            let names = if self.story == Story::Move { [DATA, "moved"] } else { [DATA; 2] };
            let is_open = claim["namespace"] != self.name
                || !names.contains(&text(&claim["name"]))
                || (self.story == Story::Move && claim["uid"].is_null());
            ensure!(!is_open, "another claim could have it: {volume}");
        }
        let restarts = done().filter(|event| {
            (&*event.verb, &*event.resource) == ("delete", "pods") && event.namespace == self.name
        });
        ensure!(
            restarts.count() == usize::from(self.story != Story::Move),
            "the pod was not restarted just once"
        );
        Ok(())
    }
}

async fn killed_at_every_write(rig: &Rig, cast: &[Who]) -> Result<()> {
    let stories = cast
        .iter()
        .flat_map(|who| [Story::MadeAgain, Story::Terminating, Story::Move].map(|story| (*who, story)));
    let every_write = async |(who, story): (Who, Story)| {
        for write in 1.. {
            let scene = Scene { rig, name: format!("{who:?}-{story:?}-{write}").to_lowercase(), story, who };
            if !scene.play(write).await.with_context(|| scene.name.clone())? {
                eprintln!("{story:?} by {who:?} was killed at {} writes", write - 1);
                ensure!(write > 3, "{} made too few writes to be the whole story", scene.name);
                break;
            }
        }
        Ok(())
    };
    stream::iter(stories).map(every_write).buffer_unordered(3).try_collect().await
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replace_or_a_move_that_is_killed_at_any_write_loses_nothing_and_ends_when_run_again() -> Result<()>
{
    let rig = Rig::start().await?;
    killed_at_every_write(&rig, &[Who::Alone]).await?;
    let _operator = Program::Operator.start(&rig).await?;
    killed_at_every_write(&rig, &[Who::Admin, Who::Team]).await
}

/// Kubernetes names the claim in the volume first, and the volume in the claim last. It is paused in between, and the
/// command is killed. Returns the wanted volume and the claim.
async fn half_bound(scene: &Scene<'_>) -> Result<(Value, Value)> {
    let (sandbox, admin, data) = (&scene.rig.sandbox, &scene.rig.admin, scene.claim(DATA));
    admin.create(&namespace(&scene.name)).await?;
    let old = scene.bound("old", "Retain", json!({})).await?;
    let was_matched = json!({"metadata": {"annotations": {"pv.kubernetes.io/bound-by-controller": "yes"}}});
    admin.patch(&old, was_matched).await?;
    admin.delete(&data).await?;
    scene.until(&old, "its release", |found| found["status"]["phase"] == "Released").await?;
    let new = scene.bound("new", "Delete", json!({})).await?;

    let proxy = Proxy::start(sandbox, sandbox.kubeconfig()).await?;
    let creates = |write: &Request| write.body["spec"]["volumeName"].is_string();
    let gate = proxy.inject(Target::write(creates), When::Before, Fault::Hold);
    let mut first = scene.start(proxy.kubeconfig())?;
    timeout(PATIENCE, gate.reached()).await?;
    scene.until(&new, "its release", |found| found["status"]["phase"] == "Released").await?;
    sandbox.pause_controllers();
    let made = admin.create(&data).await?;
    admin.patch(&old, json!({"spec": {"claimRef": {"uid": made["metadata"]["uid"]}}})).await?;
    admin.set_status(&old, json!({"phase": "Bound"})).await?;
    gate.release();
    let is_nudged =
        |it: &Value| text(&it["metadata"]["annotations"]["unmoor.dev/restored-from"]).contains(':');
    scene.until(&made, "the wait for Kubernetes", is_nudged).await?;
    first.kill().await?;
    Ok((old, made))
}

#[tokio::test(flavor = "multi_thread")]
async fn a_replace_that_is_run_again_while_its_claim_is_half_bound_keeps_to_its_volume() -> Result<()> {
    let rig = Rig::start().await?;
    let (sandbox, admin) = (&rig.sandbox, &rig.admin);
    let scene = Scene { rig: &rig, name: "half-bound".into(), story: Story::MadeAgain, who: Who::Alone };
    let (_, made) = half_bound(&scene).await?;
    let again = scene.run(sandbox.kubeconfig(), &format!("restore pvc/{DATA} --replace --dry-run"))?;
    let said = String::from_utf8(again.wait_with_output().await?.stdout)?;
    ensure!(said.contains("To take it: --volume half-bound-new"), "{said}");
    sandbox.resume_controllers();
    ensure!(scene.start(sandbox.kubeconfig())?.wait().await?.success());
    let claim = admin.get(&made).await?.unwrap_or_default();
    assert_eq!(claim["metadata"]["uid"], made["metadata"]["uid"]);
    assert_eq!(claim["spec"]["volumeName"], "half-bound-old");
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_reserved_volume_whose_claim_gets_another_stays_closed_to_other_claims() -> Result<()> {
    let rig = Rig::start().await?;
    let scene = Scene { rig: &rig, name: "passed-over".into(), story: Story::MadeAgain, who: Who::Alone };
    let (old, made) = half_bound(&scene).await?;
    rig.admin.patch(&made, json!({"spec": {"volumeName": "another"}})).await?;
    rig.sandbox.resume_controllers();
    let unbound =
        scene.until(&old, "its unbinding", |found| found["spec"]["claimRef"]["uid"].is_null()).await?;
    assert_eq!(unbound["spec"]["claimRef"]["name"], DATA);
    Ok(())
}
