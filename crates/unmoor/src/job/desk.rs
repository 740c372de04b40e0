//! One job's workflow, as its scheduler reads it, changes it and waits for it.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use serde_json::{Value, json};
use tokio::time::sleep;
use unmoor_api::{Reason, Standing, WorkflowState};
use unmoor_core::{Action, Look, Object};
use unmoor_jobs::{WORKFLOW, Workflow};

use super::config::Config;
use crate::cluster::ClusterFlags;
use crate::session::Session;

/// Why a job cannot go on.
#[derive(Debug)]
pub enum Stop {
    /// It would not help to try again.
    Failed(String),
    /// It has waited as long as it may.
    Stalled(String),
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Stop::Failed(why) | Stop::Stalled(why)) = self;
        formatter.write_str(why)
    }
}

impl std::error::Error for Stop {}

/// Paces the looks at something, and tells the job's user what it waits for.
pub struct Waiting<'a> {
    tell: &'a dyn Fn(&str),
    began: Instant,
    /// When it last got on.
    moved: Instant,
    told: Option<(String, Instant)>,
}

impl<'a> Waiting<'a> {
    pub fn new(tell: &'a dyn Fn(&str)) -> Waiting<'a> {
        Waiting { tell, began: Instant::now(), moved: Instant::now(), told: None }
    }

    pub fn has_moved(&mut self) {
        self.moved = Instant::now();
    }

    pub fn has_stood_for(&self, span: Duration) -> bool {
        self.moved.elapsed() >= span
    }

    pub async fn pause(&mut self, cause: &str, limit: Option<Duration>) -> Result<(), Stop> {
        if let Some(limit) = limit.filter(|limit| self.has_stood_for(*limit)) {
            return Err(Stop::Stalled(format!("after {} s, {cause}", limit.as_secs())));
        }
        let (said, since) = self.told.as_ref().map_or(("", self.began), |(said, at)| (said, *at));
        if said != cause && since.elapsed() > Duration::from_secs(1) {
            (self.tell)(cause);
            self.told = Some((cause.to_owned(), Instant::now()));
        }
        sleep((self.began.elapsed() / 20).clamp(Duration::from_millis(10), Duration::from_secs(2))).await;
        Ok(())
    }
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        if self.told.is_some() {
            (self.tell)("");
        }
    }
}

pub struct Desk<'a> {
    pub session: &'a Session,
    pub config: &'a Config,
    /// If it is given, another scheduler's workflow of the same name is left alone.
    pub scheduler: Option<&'a str>,
    pub name: String,
    /// Gets what the job waits for, and nothing once that is over.
    pub tell: &'a dyn Fn(&str),
}

/// One version of a workflow.
#[derive(Clone)]
pub struct Found(pub Arc<Object>);

impl Found {
    pub fn of(object: &Arc<Object>) -> Option<Found> {
        object.own::<Workflow>().map(|_| Found(object.clone()))
    }

    pub fn facts(&self) -> &Workflow {
        self.0.own().expect("`of` has checked that")
    }

    pub fn desired(&self) -> WorkflowState {
        if self.0.terminating { WorkflowState::Teardown } else { self.facts().spec.desired_state }
    }

    /// `None` until the operator has seen the present spec.
    pub fn standing(&self) -> Option<Standing> {
        let status = &self.facts().status;
        let is_current = status.observed_generation == Some(self.0.generation) || status.ready;
        status.status.filter(|_| status.state == Some(self.desired()) && is_current)
    }

    fn waits_for(&self, reason: Reason) -> bool {
        self.facts().status.blockers.iter().any(|blocker| blocker.is(reason))
    }

    fn cause(&self) -> String {
        match &self.facts().status.message {
            message if self.standing().is_some() && !message.is_empty() => format!("waits for {message}"),
            _ => format!("waits for unmoor's operator to act on {}", self.0),
        }
    }
}

/// Goes on trying, since a job should outlast a cluster that is briefly away.
pub async fn connect(
    cluster: &ClusterFlags,
    tell: &dyn Fn(&str),
    limit: Option<Duration>,
) -> Result<Session, Stop> {
    let mut waiting = Waiting::new(tell);
    loop {
        match Session::open(cluster).await {
            Ok(session) => return Ok(session),
            Err(error) => waiting.pause(&format!("{error:#}"), limit).await?,
        }
    }
}

impl Desk<'_> {
    /// The same, telling the job's user nothing of its waits.
    pub fn quiet(&self) -> Desk<'_> {
        Desk { tell: &|_| {}, name: self.name.clone(), ..*self }
    }

    /// Runs a step until the cluster answers it.
    pub async fn insist<T>(
        &self,
        limit: Option<Duration>,
        step: impl AsyncFn() -> Result<T>,
    ) -> Result<T, Stop> {
        let mut waiting = Waiting::new(self.tell);
        loop {
            match step().await {
                Ok(answer) => return Ok(answer),
                Err(error) => waiting.pause(&format!("{error:#}"), limit).await?,
            }
        }
    }

    async fn get(&self) -> Result<Option<Found>> {
        let found = self.session.get(&WORKFLOW, &self.config.namespace, &self.name).await?;
        found.map(|found| Found::of(&found).ok_or_else(|| anyhow!("{found} cannot be read"))).transpose()
    }

    pub async fn look(&self, limit: Option<Duration>) -> Result<Option<Found>, Stop> {
        let found = self.insist(limit, async || self.get().await).await?;
        match (&found, self.scheduler) {
            (Some(found), Some(ours)) if found.facts().spec.wlm_id != ours => Err(Stop::Failed(format!(
                "{} is a job of {}; give each scheduler its own namespace or prefix",
                found.0,
                found.facts().spec.wlm_id
            ))),
            _ => Ok(found),
        }
    }

    /// Changes this very version, if it is still the latest.
    pub async fn change(&self, found: &Found, change: impl Fn(&Object) -> Option<Action>) -> Result<()> {
        let is_it = |now: &Arc<Object>| now.uid == found.0.uid && now.generation == found.0.generation;
        let namespace = &self.config.namespace;
        let decide = |view: &unmoor_core::View| {
            Ok(view
                .get(&WORKFLOW, namespace, &self.name, Look::Live)?
                .filter(is_it)
                .and_then(|now| change(&now)))
        };
        self.session.write(decide).await.map(drop)
    }

    /// Takes a workflow to a state, one at a time, with `more` in each request. `None` if it has gone past that state.
    pub async fn reach(
        &self,
        first: &Found,
        state: WorkflowState,
        more: Value,
    ) -> Result<Option<Found>, Stop> {
        let (mut waiting, mut seen) = (Waiting::new(self.tell), Some(first.clone()));
        let Config { wait, stage_out_wait, .. } = *self.config;
        // A job that pends holds no node. Results are not given up on as soon as room is.
        let limit = match state {
            WorkflowState::PreRun | WorkflowState::Teardown => Some(wait),
            WorkflowState::PostRun | WorkflowState::DataOut => Some(stage_out_wait),
            _ => None,
        };
        while let Some(found) = seen.filter(|it| it.0.uid == first.0.uid && it.desired() <= state) {
            let (desired, standing) = (found.desired(), found.standing());
            let is_losing_a_node = state > WorkflowState::PreRun
                && found.waits_for(Reason::AgentUnreachable)
                && !found.facts().spec.force_ready
                && waiting.has_stood_for(wait);
            let mut request = match standing {
                Some(Standing::Completed) if desired == state => return Ok(Some(found)),
                _ if state == WorkflowState::Teardown && desired < state => {
                    Some(json!({"desiredState": state}))
                }
                Some(Standing::Completed) => Some(json!({"desiredState": after(desired)})),
                Some(Standing::Error) => return Err(Stop::Failed(found.facts().status.message.clone())),
                _ => is_losing_a_node.then(|| json!({"forceReady": true})),
            };
            let is_working = found.waits_for(Reason::Copying) || found.waits_for(Reason::Wiping);
            if is_working && standing == Some(Standing::DriverWait) {
                waiting.has_moved();
            }
            let mut cause = found.cause();
            if let Some(spec) = request.as_mut().and_then(Value::as_object_mut) {
                spec.extend(more.as_object().cloned().unwrap_or_default());
                match self.change(&found, |now| Some(Action::patch(now, json!({"spec": spec})))).await {
                    Ok(()) => waiting.has_moved(),
                    Err(error) => cause = format!("{error:#}"),
                }
            }
            waiting.pause(&cause, limit).await?;
            seen = self.look(limit).await?;
        }
        Ok(None)
    }
}

fn after(state: WorkflowState) -> WorkflowState {
    use WorkflowState::*;
    [Setup, DataIn, PreRun, PostRun, DataOut].into_iter().find(|next| *next > state).unwrap_or(Teardown)
}
