//! The person in a scenario.
//!
//! A scenario is a series of *acts*: some steps, taken without a pause, and then waits for the operator.
//! Faults in watches begin with an act, so steps that should be hidden from the operator's cache belong
//! in the same act as the step that makes it act. The operator starts after the steps of act 0.

use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde_json::Value;
use unmoor_sandbox::objects::storage_node;

use crate::judge::FINALIZER;
use crate::operator::{PATIENCE, POLL};
use crate::rig::{NODE, Rig};
use crate::saboteur::Saboteur;
use crate::{disk, items, text};

/// Asking the API server is costly, and it has little news unless an operator has written.
const ASK_ANYWAY: Duration = Duration::from_millis(150);

pub struct User {
    pub rig: Rc<Rig>,
    pub saboteur: Saboteur,
    pub created: Vec<Value>,
    /// When each act began.
    pub acts: Vec<Timestamp>,
    is_waiting: bool,
}

impl User {
    pub fn new(rig: Rc<Rig>, saboteur: Saboteur) -> User {
        User { rig, saboteur, created: Vec::new(), acts: Vec::new(), is_waiting: true }
    }

    pub async fn create(&mut self, object: Value) -> Result<Value> {
        self.step().await?;
        let created = self.rig.admin.create(&object).await?;
        self.created.push(created.clone());
        Ok(created)
    }

    /// Creates a volume, and lets Kubernetes bind it to `claim`.
    pub async fn bind(&mut self, claim: &Value, volume: Value) -> Result<Value> {
        let volume = self.create(volume).await?;
        self.rig
            .admin
            .until(claim, "the claim to be bound", |claim| claim["status"]["phase"] == "Bound")
            .await?;
        Ok(volume)
    }

    pub async fn patch(&mut self, object: &Value, patch: Value) -> Result<()> {
        self.step().await?;
        Ok(self.rig.admin.patch(object, patch).await.map(drop)?)
    }

    pub async fn delete(&mut self, object: &Value) -> Result<()> {
        self.step().await?;
        Ok(self.rig.admin.delete(object).await?)
    }

    /// Waits until an owner is held, and `total` objects are recorded for it.
    pub async fn until_tracking(&mut self, owner: &Value, total: usize) -> Result<()> {
        let tracking = |status: &Value| status["phase"] == "Tracking" && status["progress"]["total"] == total;
        self.until_status(owner, &format!("{total} objects to be recorded"), tracking).await?;
        self.until("the owner to be held", async |rig, _| is_held(rig, owner).await).await
    }

    pub async fn until_released(&mut self, owner: &Value) -> Result<()> {
        self.until("the owner to be released", async |rig, _| Ok(!is_held(rig, owner).await?)).await
    }

    pub async fn until_blocked(&mut self, owner: &Value, by: &Value) -> Result<()> {
        let name = text(&by["metadata"]["name"]);
        let names_it = |blocker: &Value| blocker["kind"] == by["kind"] && blocker["name"] == name;
        let blocked =
            |status: &Value| status["phase"] != "Tracking" && items(&status["blockers"]).iter().any(names_it);
        self.until_status(owner, &format!("{name} to be named as a blocker"), blocked).await
    }

    pub async fn until_done(&mut self, owner: &Value) -> Result<()> {
        self.until_status(owner, "the teardown to be done", |status| status["phase"] == "Done").await?;
        self.until_gone(owner).await
    }

    pub async fn until_gone(&mut self, object: &Value) -> Result<()> {
        let what = format!("{} to go", text(&object["metadata"]["name"]));
        self.until(&what, async |rig, _| Ok(rig.admin.get(object).await?.is_none())).await
    }

    pub async fn until_phase(&mut self, object: &Value, phase: &str) -> Result<()> {
        self.until_found(object, phase, |status| status["phase"] == phase).await.map(drop)
    }

    /// Waits until an object's own status names another as a blocker.
    pub async fn until_named(&mut self, object: &Value, by: &Value) -> Result<()> {
        let names_it = |status: &Value| {
            items(&status["blockers"]).iter().any(|blocker| blocker["name"] == by["metadata"]["name"])
        };
        self.until_found(object, "blocked", names_it).await.map(drop)
    }

    pub async fn until_state(&mut self, workflow: &Value, state: &str) -> Result<()> {
        self.until_found(workflow, state, |status| status["state"] == state && status["ready"] == true)
            .await
            .map(drop)
    }

    pub async fn until_agent_is_ready(&mut self) -> Result<()> {
        self.until_found(&storage_node(NODE), "ready", |status| {
            status["conditions"][0]["status"] == "True" && status["sparseSize"].is_string()
        })
        .await
        .map(drop)
    }

    /// Waits until a LocalVolume is available, and writes to it.
    pub async fn fill(&mut self, volume: &Value) -> Result<()> {
        let found = self.until_found(volume, "Available", |status| status["phase"] == "Available").await?;
        disk::mark(
            self.saboteur.home.as_ref().context("the scenario has no agent")?,
            text(&found["metadata"]["uid"]),
        )?;
        self.saboteur.look_at_disk();
        Ok(())
    }

    async fn until_found(
        &mut self,
        object: &Value,
        what: &str,
        holds: impl Fn(&Value) -> bool,
    ) -> Result<Value> {
        let mut found = Value::Null;
        let check = async |rig: &Rig, _| {
            found = rig.admin.get(object).await?.unwrap_or_default();
            Ok(holds(&found["status"]))
        };
        let waited = self.until(&format!("{} to be {what}", object["metadata"]["name"]), check).await;
        waited.with_context(|| format!("the status is {}", found["status"])).map(|()| found)
    }

    pub async fn until_at_rest(&mut self) -> Result<()> {
        self.until("the operator to come to rest", async |_, at_rest| Ok(at_rest)).await
    }

    /// Waits for a condition, which is also told whether the operators are at rest. Meanwhile the
    /// saboteur replaces a dead operator, and ends a fault that nothing can get past.
    pub async fn until(
        &mut self,
        what: &str,
        mut holds: impl AsyncFnMut(&Rig, bool) -> Result<bool>,
    ) -> Result<()> {
        if !std::mem::replace(&mut self.is_waiting, true) {
            self.saboteur.after_steps(self.acts.len() - 1).await?;
        }
        let started = Instant::now();
        let (mut asked, mut seen) = (started, None);
        loop {
            let at_rest = self.saboteur.attend().await?;
            let news = Some((at_rest, self.saboteur.committed_writes()));
            if news != seen || asked.elapsed() > ASK_ANYWAY {
                (asked, seen) = (Instant::now(), news);
                if holds(&self.rig, at_rest).await? {
                    return Ok(());
                }
            }
            ensure!(started.elapsed() < PATIENCE, "waited in vain for {what}");
            tokio::time::sleep(POLL).await;
        }
    }

    async fn until_status(
        &mut self,
        owner: &Value,
        what: &str,
        holds: impl Fn(&Value) -> bool,
    ) -> Result<()> {
        let mut status = Value::Null;
        let check = async |rig: &Rig, _| {
            status = rig.admin.records(owner).await?.pop().unwrap_or_default()["status"].take();
            Ok(holds(&status))
        };
        let waited = self.until(what, check).await;
        waited.with_context(|| format!("the record of {} has the status {status}", owner["metadata"]["name"]))
    }

    pub async fn step(&mut self) -> Result<()> {
        if std::mem::take(&mut self.is_waiting) {
            self.acts.push(Timestamp::now());
            self.saboteur.before_steps(self.acts.len() - 1).await?;
        }
        Ok(())
    }
}

async fn is_held(rig: &Rig, owner: &Value) -> Result<bool> {
    let owner = rig.admin.get(owner).await?.unwrap_or_default();
    Ok(items(&owner["metadata"]["finalizers"]).contains(&FINALIZER.into()))
}
