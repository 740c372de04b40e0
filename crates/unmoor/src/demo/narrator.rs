//! Shows what happens, and checks it.

use std::sync::Mutex;

use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use unmoor_api::{Phase, Progress, Reason, TeardownStatus, VolumeStatus};
use unmoor_sandbox::Admin;

use crate::terminal;
use crate::terminal::{BOLD, DIM, GOOD, PLAIN, WAITING};

pub struct Narrator {
    pub admin: Admin,
    last_shown: Mutex<Vec<String>>,
}

impl Narrator {
    pub fn new(admin: Admin) -> Narrator {
        Narrator { admin, last_shown: Mutex::default() }
    }

    pub fn story(&self, title: &str) {
        terminal::line(PLAIN, "");
        terminal::line(BOLD, title);
    }

    pub fn say(&self, text: &str) {
        terminal::line(PLAIN, &format!("  {text}"));
    }

    pub async fn delete(&self, object: &Value) -> Result<()> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_lowercase();
        let within = object["metadata"]["namespace"]
            .as_str()
            .map(|namespace| format!(" -n {namespace}"))
            .unwrap_or_default();
        self.say(&format!(
            "$ kubectl delete {}/{}{within}",
            text(&object["kind"]),
            text(&object["metadata"]["name"])
        ));
        Ok(self.admin.delete(object).await?)
    }

    /// Shows each change in an owner's teardown, until it is blocked by `name` for `reason` alone.
    pub async fn until_blocked(&self, owner: &Value, reason: Reason, name: &str) -> Result<()> {
        let blocked = |status: &TeardownStatus| {
            status.phase != Phase::Tracking
                && matches!(&status.blockers[..], [only] if only.is(reason) && only.name == name)
        };
        self.follow(owner, &format!("{name} to be in the way"), blocked).await
    }

    pub async fn until_done(&self, owner: &Value) -> Result<()> {
        self.follow(owner, "the teardown to be done", |status| status.phase == Phase::Done).await
    }

    pub async fn check_untouched(&self, what: &str, objects: &[&Value]) -> Result<()> {
        self.check(what, objects, |found| {
            found.is_some_and(|found| found["metadata"]["deletionTimestamp"].is_null())
        })
        .await
    }

    pub async fn check_held(&self, what: &str, object: &Value) -> Result<()> {
        self.check(what, &[object], |found| {
            found.is_some_and(|found| found["metadata"]["deletionTimestamp"].is_string())
        })
        .await
    }

    pub async fn check_gone(&self, what: &str, objects: &[&Value]) -> Result<()> {
        self.check(what, objects, |found| found.is_none()).await
    }

    async fn check(
        &self,
        what: &str,
        objects: &[&Value],
        holds: impl Fn(Option<Value>) -> bool,
    ) -> Result<()> {
        for object in objects {
            ensure!(
                holds(self.admin.get(object).await?),
                "not true of {}: {what}",
                object["metadata"]["name"]
            );
        }
        self.passed(what);
        Ok(())
    }

    pub fn passed(&self, what: &str) {
        terminal::line(GOOD, &format!("  ✓ {what}"));
    }

    /// Shows a LocalVolume once it is in this phase, and names this blocker if one is given.
    #[cfg_attr(not(target_os = "linux"), allow(dead_code))]
    pub async fn until_volume(&self, volume: &Value, phase: &str, blocker: &str) -> Result<()> {
        let read = |volume: &Value| VolumeStatus::deserialize(&volume["status"]).unwrap_or_default();
        let is_there = |found: &Value| {
            found["status"]["phase"] == phase
                && (blocker.is_empty() || read(found).blockers.iter().any(|b| b.name == blocker))
        };
        let status = read(&self.admin.until(volume, &format!("the volume to be {phase}"), is_there).await?);
        let style = if status.blockers.is_empty() { DIM } else { WAITING };
        terminal::line(style, &format!("    {phase}: {} on {}", status.capacity, status.device_name));
        status
            .blockers
            .iter()
            .for_each(|blocker| terminal::line(style, &format!("      waits for {blocker}")));
        Ok(())
    }

    async fn follow(
        &self,
        owner: &Value,
        what: &str,
        reached: impl Fn(&TeardownStatus) -> bool,
    ) -> Result<()> {
        let shown_and_reached = |status: &Value| {
            TeardownStatus::deserialize(status)
                .ok()
                .inspect(|status| self.show(status))
                .is_some_and(|status| reached(&status))
        };
        self.admin.until_status(owner, what, shown_and_reached).await?;
        Ok(())
    }

    fn show(&self, status: &TeardownStatus) {
        let Progress { total, gone, kept } = status.progress;
        let stage = status.stage.as_ref().map(|stage| format!(" in stage {stage}")).unwrap_or_default();
        let counts =
            if total == 0 { String::new() } else { format!(": {gone} of {total} gone, {kept} kept") };
        let mut lines = vec![format!("    {:?}{stage}{counts}", status.phase)];
        lines.extend(status.blockers.iter().map(|blocker| format!("      waits for {blocker}")));
        lines.extend(
            status
                .kept
                .iter()
                .filter(|_| status.phase == Phase::Done)
                .map(|kept| format!("      kept {kept}")),
        );
        let mut last_shown = self.last_shown.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
        if status.phase != Phase::Tracking && *last_shown != lines {
            lines.iter().for_each(|line| {
                terminal::line(if status.phase == Phase::Blocked { WAITING } else { DIM }, line)
            });
            *last_shown = lines;
        }
    }
}
