//! Follows jobs. One runs from the moment that its PreRun is ready, and writes to all that is mounted for it.

use super::ledger::Ledger;
use crate::cluster::{Change, Disks, State, Stored, items, text};
use crate::names::*;

fn directives(workflow: &Stored) -> impl Iterator<Item = &str> {
    items(&workflow.spec()["dwDirectives"]).map(text)
}

pub(super) fn is_ending(workflow: &Stored) -> bool {
    workflow.terminating || workflow.spec()["desiredState"] == "Teardown"
}

impl Ledger {
    pub(super) fn note_workflow(&mut self, change: &Change, disks: &Disks) {
        let (workflow, uid) = (&change.object, &change.object.uid);
        let (desired, status) = (text(&workflow.spec()["desiredState"]), workflow.status());
        if workflow.spec()["hurry"] == true || (workflow.terminating && desired != "Teardown") {
            self.hurried.insert(uid.clone());
        }
        if desired != "PreRun" {
            self.running.remove(uid);
        } else if status["state"] == "PreRun"
            && status["ready"] == true
            && !workflow.terminating
            && self.ran.insert(uid.clone())
        {
            self.start(workflow, disks);
        }
    }

    fn start(&mut self, workflow: &Stored, disks: &Disks) {
        self.running.insert(workflow.uid.clone());
        let mounts = Vec::from_iter(disks.mounts.iter().filter(|mount| mount.user == workflow.uid));
        for mount in &mounts {
            let stake = self.stake(&mount.place);
            stake.has_data = true;
            if mount.name == "scratch" {
                stake.job.clone_from(&workflow.uid);
                stake.unsaved = directives(workflow).any(|line| line.contains("copy_out"));
            }
        }
        let each =
            directives(workflow).filter(|line| line.contains(" jobdw ") || line.contains(" persistentdw "));
        if mounts.len() != each.count() * items(&workflow.spec()["nodeNames"]).count().max(1) {
            self.condemn(format!(
                "Never silent: {workflow} is ready to run, and has {} mounts",
                mounts.len()
            ));
        }
    }

    /// A job that has run destroys whichever storage has the name during its Teardown.
    pub(super) fn note_destroyers(&mut self, state: &State) {
        for workflow in state
            .all(WORKFLOW)
            .filter(|it| it.spec()["desiredState"] == "Teardown" && self.ran.contains(&it.uid))
        {
            let name =
                directives(workflow).find_map(|line| line.strip_prefix("#DW destroy_persistent name="));
            let is_over = workflow.status()["state"] == "Teardown" && workflow.status()["ready"] == true;
            let target = name.and_then(|name| state.find(PERSISTENT, workflow.namespace(), name));
            self.asked.extend(target.filter(|_| !is_over).map(|target| target.uid.clone()));
        }
    }
}
