//! A job's steps. Schedulers repeat them and call them late, so a step whose state has been passed succeeds.

use std::collections::BTreeMap;

use anyhow::anyhow;
use serde_json::json;
use unmoor_api::names::{NOTE_ANNOTATION, STARTING_ANNOTATION};
use unmoor_api::{MOST_NODES, WorkflowState};
use unmoor_core::{Action, Look};
use unmoor_jobs::{Directive, WORKFLOW, Workflow};

use super::config::Config;
use super::desk::{Desk, Found, Stop};
use super::note;
use super::script::Script;
use crate::terminal;

/// A job that is about to wait for its nodes.
pub struct Submission {
    pub id: String,
    pub user: u32,
    pub group: u32,
    pub other_groups: Vec<u32>,
    pub directives: Vec<String>,
    /// Where to tell its user of a failure.
    pub note_file: Option<String>,
    /// The job is known not to be running, so a workflow that has had nodes is that of an earlier run.
    pub is_pending: bool,
}

/// The job's environment. It follows from the names alone.
fn variables(config: &Config, id: &str, directives: &[Directive]) -> BTreeMap<String, String> {
    let (namespace, name) = (&config.namespace, config.workflow_name(id));
    let own = [("DW_WORKFLOW_NAME", name.clone()), ("DW_WORKFLOW_NAMESPACE", namespace.clone())];
    let paths =
        directives.iter().filter_map(|directive| directive.variable(&config.run_dir, namespace, &name));
    paths.chain(own.map(|(variable, value)| (variable.to_owned(), value))).collect()
}

pub fn print_variables(config: &Config, id: &str, script: &Script) -> anyhow::Result<()> {
    let variables = variables(config, id, &script.check()?);
    terminal::raw(&String::from_iter(variables.iter().map(|(name, value)| format!("{name}={value}\n"))))
}

/// The job was given its paths before anything was mounted.
fn check_paths(config: &Config, id: &str, workflow: &Workflow) -> Result<(), Stop> {
    let (promised, mounted) = (
        variables(config, id, &Vec::from_iter(workflow.directives.iter().flatten().cloned())),
        &workflow.status.env,
    );
    match promised.iter().find(|(variable, path)| mounted.get(*variable) != Some(path)) {
        None => Ok(()),
        Some((variable, path)) => Err(Stop::Failed(format!(
            "${variable} is {path}, and the agents have mounted it at {}; set runDir to their run folder",
            mounted.get(variable).map_or("no path", String::as_str)
        ))),
    }
}

impl Desk<'_> {
    /// Creates the workflow, and takes it through Setup. `None` if it is past that.
    pub async fn set_up(&self, job: &Submission) -> Result<Option<Found>, Stop> {
        let spec = json!({
            "desiredState": WorkflowState::Proposal, "deferNodes": true, "wlmID": self.scheduler.unwrap_or("unmoor"),
            "jobID": job.id, "userID": job.user, "groupID": job.group, "supplementaryGroupIDs": job.other_groups,
            "userLimit": self.config.user_limit, "dwDirectives": job.directives,
        });
        let (namespace, name) = (&self.config.namespace, &self.name);
        let notes = BTreeMap::from_iter(job.note_file.iter().map(|file| (NOTE_ANNOTATION, file)));
        let object =
            json!({"metadata": {"namespace": namespace, "name": name, "annotations": notes}, "spec": spec});
        let create = |view: &unmoor_core::View| {
            let is_absent = view.get(&WORKFLOW, namespace, name, Look::Live)?.is_none();
            Ok(is_absent.then(|| Action::create_from(&WORKFLOW, object.clone())))
        };
        loop {
            self.insist(None, async || self.session.write(create).await).await?;
            let Some(found) = self.look(None).await? else { continue };
            let spec = &found.facts().spec;
            let is_same = spec.user_id == i64::from(job.user) && spec.dw_directives == job.directives;
            let has_run =
                found.desired() == WorkflowState::Teardown || (job.is_pending && !spec.node_names.is_empty());
            if is_same && !has_run {
                return self.reach(&found, WorkflowState::Setup, json!({})).await;
            } else if !has_run && !job.is_pending {
                return Err(Stop::Failed(format!("{} is another job's; end that one first", found.0)));
            }
            // An earlier run's results are saved before its name is taken.
            match self.finish_and_end(&found).await {
                Ok(_) | Err(Stop::Stalled(_)) => {}
                Err(failed) => return Err(failed),
            }
        }
    }

    /// Copies in what needs no node.
    pub async fn stage_in(&self) -> Result<(), Stop> {
        let Some(found) = self.look(None).await? else { return Ok(()) };
        self.reach(&found, WorkflowState::DataIn, json!({})).await.map(drop)
    }

    /// Gives each of these nodes its storage. Returns whether that is mounted, which it is not once the job has run.
    pub async fn start(&self, id: &str, nodes: &[String]) -> Result<bool, Stop> {
        let mut nodes = Vec::from_iter(nodes.iter().map(|node| self.config.node(node)));
        nodes.sort();
        nodes.dedup();
        if nodes.len() > MOST_NODES {
            return Err(Stop::Failed(format!("a job with storage may have at most {MOST_NODES} nodes")));
        }
        let gone = || Stop::Stalled("its storage has been torn down, or was never prepared".to_owned());
        let limit = Some(self.config.wait);
        let found = self.look(limit).await?;
        let found = found.filter(|found| found.desired() != WorkflowState::Teardown).ok_or_else(gone)?;
        let earlier = &found.facts().spec.node_names;
        if !earlier.is_empty() && *earlier != nodes {
            return Err(Stop::Stalled(format!("its storage is on other nodes: {}", earlier.join(", "))));
        }
        // The operator completes PreRun even if this process dies, and the job must not then pass for having run.
        let again = async || anyhow::Ok(self.look(limit).await?.filter(|now| now.0.uid == found.0.uid));
        let mark = async || match again().await? {
            Some(now) if now.desired() < WorkflowState::PreRun && !now.facts().starting => {
                self.change(&now, |now| Some(Action::annotate(now, STARTING_ANNOTATION, &*now.uid))).await?;
                Err(anyhow!("waits to store in {} that the job starts", now.0))
            }
            now => Ok(now),
        };
        let marked = self.insist(limit, mark).await?.ok_or_else(gone)?;
        if let Some(ready) = self.reach(&marked, WorkflowState::PreRun, json!({"nodeNames": nodes})).await? {
            check_paths(self.config, id, ready.facts())?;
        }
        let let_run = async || match again().await? {
            Some(now) if now.desired() == WorkflowState::PreRun && now.facts().starting => {
                self.change(&now, |now| Some(Action::annotate(now, STARTING_ANNOTATION, None))).await?;
                Err(anyhow!("waits to store in {} that the job runs", now.0))
            }
            now => Ok(now.map(|now| now.desired())),
        };
        let state = self.insist(limit, let_run).await?.filter(|state| *state != WorkflowState::Teardown);
        Ok(state.ok_or_else(gone)? == WorkflowState::PreRun)
    }

    /// Takes a job that has ended to PostRun or DataOut. One that never started has nothing to save.
    pub async fn finish(&self, found: &Found, state: WorkflowState) -> Result<(), Stop> {
        if found.desired() <= WorkflowState::PreRun && !found.facts().may_have_run() {
            return Ok(());
        }
        let done = self.reach(found, state, json!({})).await?.filter(|_| state == WorkflowState::DataOut);
        let copies_out = |it: &Directive| matches!(it, Directive::Copy(WorkflowState::DataOut, _));
        match done.as_ref().map(Found::facts).filter(|it| it.directives.iter().flatten().any(copies_out)) {
            Some(facts) if !facts.status.lost_nodes.is_empty() => Err(Stop::Failed(format!(
                "the agent of node {} is down, so what it had not copied out yet is still there",
                facts.status.lost_nodes.join(", ")
            ))),
            _ => Ok(()),
        }
    }

    /// Tears the workflow down, and deletes it. Returns what its user was told: `failure`, and what was kept.
    pub async fn end(
        &self,
        found: &Found,
        hurry: bool,
        failure: Option<String>,
    ) -> Result<Option<String>, Stop> {
        let limit = Some(self.config.wait);
        let more = if hurry { json!({"hurry": true}) } else { json!({}) };
        if hurry && found.desired() == WorkflowState::Teardown {
            self.insist(limit, async || {
                self.change(found, |now| Some(Action::patch(now, json!({"spec": more})))).await
            })
            .await?;
        }
        let Some(done) = self.reach(found, WorkflowState::Teardown, more).await? else { return Ok(failure) };
        let status = &done.facts().status;
        let errors = status.drivers.iter().map(|driver| driver.error.clone());
        let mut lines =
            Vec::from_iter(errors.chain([status.message.clone()]).filter(|line| !line.is_empty()));
        let failure = failure.filter(|failure| !lines.contains(failure));
        lines.splice(..0, failure);
        if !lines.is_empty() {
            let trouble = note::leave(self, &done, &lines).await;
            lines.extend(trouble);
        }
        let delete = async || {
            let now = self.look(limit).await?.filter(|now| now.0.uid == done.0.uid);
            let Some(now) = now else { return Ok(()) };
            self.change(&now, Action::discard).await?;
            Err(anyhow!("waits for {} to go", now.0))
        };
        self.insist(limit, delete).await?;
        Ok(Some(lines.join(". ")).filter(|told| !told.is_empty()))
    }

    /// For a job that has ended with nobody to see to it.
    pub async fn finish_and_end(&self, found: &Found) -> Result<Option<String>, Stop> {
        let failure = self.finish(found, WorkflowState::DataOut).await.err();
        self.end(found, false, failure.map(|stop| stop.to_string())).await
    }
}
