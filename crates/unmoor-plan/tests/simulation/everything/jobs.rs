//! What people and a batch scheduler do to file systems and workflows.

use serde_json::{Value, json};
use unmoor_api::names::{KEEP_ANNOTATION, MOVER_LABEL};

use super::{Deed, Person, site};
use crate::cluster::{Stored, text};
use crate::names::*;
use crate::programs::{Copies, Program};

const STATES: [&str; 7] = ["Proposal", "Setup", "DataIn", "PreRun", "PostRun", "DataOut", "Teardown"];
const LOCAL: &str = "#DW jobdw type=ext4 capacity=1GiB name=scratch";
pub const SHARED: &str = "#DW jobdw type=lustre capacity=1GiB name=scratch";
const COPY_IN: &str = "#DW copy_in source=/lus/kauai/input destination=$DW_JOB_scratch/";
const COPY_OUT: &str = "#DW copy_out source=$DW_JOB_scratch/output destination=/lus/kauai/results/";
const JOBS: &[&[&str]] = &[
    &[LOCAL, COPY_OUT],
    &[LOCAL, COPY_OUT],
    &[LOCAL, COPY_IN],
    &[SHARED, COPY_OUT],
    &["#DW create_persistent type=ext4 capacity=1GiB name=store"],
    &["#DW create_persistent type=lustre capacity=1GiB name=store"],
];

pub const OF_JOBS: &[Deed] = &[
    (14, |person| person.submit()),
    (14, |person| {
        person
            .such_that(&[WORKFLOW], |it| it.spec()["desiredState"] == "PreRun")
            .and_then(|it| person.advance(&it))
    }),
    (8, |person| person.any(&[WORKFLOW]).map(|workflow| person.tamper_with_job(&workflow))),
    (4, |person| person.any(&[PERSISTENT, MOVEMENT]).map(|object| person.tamper_with_job(&object))),
    (4, |person| {
        person.server().disks.copies_fail ^= true;
        Some(())
    }),
    (2, |person| {
        person
            .such_that(&[POD], |pod| pod.namespace() == SYSTEM)
            .map(|worker| person.server().discard(&worker))
    }),
    (3, |person| person.toggle_object(site::file_system())),
    (1, |person| person.toggle_object(site::mover())),
    (2, |person| {
        let file_system = person.any(&[FILE_SYSTEM])?;
        let grant =
            if file_system.spec()["namespaces"][HOME].is_null() { site::grant() } else { Value::Null };
        person.server().edit(&file_system, |json| json["spec"]["namespaces"][HOME] = grant);
        Some(())
    }),
];

impl Person<'_> {
    pub fn submit(&mut self) -> Option<()> {
        let existing = self.any(&[PERSISTENT]).filter(|_| !self.one_in(4));
        let line = existing
            .map(|it| format!("#DW {} name={}", self.pick(&["persistentdw", "destroy_persistent"]), it.name));
        let directives = line.as_deref().map_or_else(|| self.pick(JOBS).to_vec(), |line| vec![line]);
        let nodes = &site::NODES[..self.server().state.all(NODE).count()];
        let (name, nodes) = (self.pick(&["job-1", "job-2", "job-3"]), self.pick(&[nodes, &[]]));
        self.create(site::workflow(name, &directives, nodes))
    }

    fn toggle_object(&mut self, manifest: Value) -> Option<()> {
        let kind = text(&manifest["kind"]).to_owned();
        self.create(manifest).or_else(|| self.delete_any(&[&kind]))
    }

    pub fn tamper_with_job(&mut self, object: &Stored) {
        match (&*object.kind, self.0.world.rng.u8(..5)) {
            (WORKFLOW, 0..3) => self.tear_down(object, false),
            (WORKFLOW, 3) => self.tear_down(object, true),
            (PERSISTENT, 0..2) => self.toggle(object, KEEP_ANNOTATION, "true"),
            _ => self.server().discard(object),
        }
    }

    pub fn tear_down(&mut self, workflow: &Stored, hurry: bool) {
        self.server().edit(workflow, |json| {
            json["spec"]["desiredState"] = "Teardown".into();
            json["spec"]["hurry"] = json!(hurry || json["spec"]["hurry"] == true);
        });
    }

    /// Asks for the next state, if the present one is over.
    pub fn advance(&mut self, workflow: &Stored) -> Option<()> {
        let (status, desired) = (workflow.status(), &workflow.spec()["desiredState"]);
        let next = match (status["state"] == *desired && !workflow.terminating)
            .then_some(text(&status["status"]))?
        {
            "Completed" => STATES.get(STATES.iter().position(|state| desired == state)? + 1)?,
            "Error" => "Teardown",
            _ => return None,
        };
        self.server().edit(workflow, |json| json["spec"]["desiredState"] = next.into());
        Some(())
    }

    /// The scheduler goes on at once, except that a job runs until someone ends it. A worker runs while its pod does.
    pub fn keep_jobs_going(&mut self) {
        let state = &self.0.world.server.state;
        let is_worker = |pod: &&std::sync::Arc<Stored>| {
            pod.label(MOVER_LABEL).is_some() && pod.phase() == "Running" && !pod.terminating
        };
        let workers = Vec::from_iter(state.all(POD).filter(is_worker).cloned());
        let runs = |it: &Stored| it.spec()["desiredState"] == "PreRun" && it.status()["status"] != "Error";
        for workflow in Vec::from_iter(state.all(WORKFLOW).filter(|it| !runs(it)).cloned()) {
            self.advance(&workflow);
        }
        self.0.stop(|name| {
            name.strip_prefix("worker ").is_some_and(|uid| workers.iter().all(|pod| pod.uid != uid))
        });
        for pod in workers {
            let name = format!("worker {}", pod.uid);
            if self.0.processes.iter().all(|(other, _)| *other != name) {
                let registry = unmoor_jobs::worker::registry(text(&pod.spec()["nodeName"]));
                self.0.start(&name, Program::start(Copies::in_pod(&pod.uid), registry));
            }
        }
    }
}
