//! Runs the operators of one run, and inflicts its fault as the scenario goes along.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::future::try_join_all;
use serde_json::{Value, json};
use tokio::time::timeout;
use unmoor_sandbox::proxy::{self, Hold, Proxy, Request, Snapshot, Target, Trap, Watches, When};
use unmoor_sandbox::{AgentHome, Signal, objects};

use crate::disk;
use crate::fault::{Ending, FAILURES, Fault, Meddling, Resume};
use crate::judge::Sighting;
use crate::operator::{Operator, Program, Silence};
use crate::rig::{NODE, Rig};
use crate::scenarios::Cast;

/// The operator closes a watch that it no longer needs, and that one cannot be rewound.
const WATCH_PATIENCE: Duration = Duration::from_secs(15);

pub struct Saboteur {
    rig: Rc<Rig>,
    fault: Fault,
    /// The first operator's, until that starts.
    proxy: Option<Proxy>,
    /// The fault hits the first.
    pub operators: Vec<Operator>,
    /// What the operators are, and what runs beside them unharmed.
    programs: (Program, Option<Program>),
    pub bystander: Option<Operator>,
    pub home: Option<Rc<AgentHome>>,
    pub sightings: Vec<Sighting>,
    trap: Option<Trap>,
    holds: Vec<Hold>,
    past: Vec<(Watches, Snapshot)>,
    first_is_stopped: bool,
    silence: Silence,
    pub fired: bool,
    /// The claim that was meddled with, which must survive.
    pub spared: Option<Value>,
}

impl Saboteur {
    pub async fn new(rig: Rc<Rig>, fault: Fault, cast: Cast) -> Result<Saboteur> {
        let home = if cast == Cast::Operator {
            None
        } else {
            Some(Rc::new(AgentHome::new(&rig.sandbox, NODE).await?))
        };
        let programs = match home.clone().map(Program::Agent) {
            Some(agent) if cast == Cast::AgentBesideOperator => (agent, Some(Program::Operator)),
            agent => (Program::Operator, agent),
        };
        let proxy = programs.0.proxy(&rig).await?;
        let claim_delete =
            |write: &Request| write.method == "DELETE" && write.resource == "persistentvolumeclaims";
        let trap = match fault {
            Fault::Crash { write } => Some((Target::nth_write(write), When::After, proxy::Fault::Crash)),
            Fault::Fail { write, when, ref failure } => {
                let known = FAILURES.iter().find(|(name, _)| name == failure);
                Some((Target::nth_write(write), when, known.context("no such failure")?.1))
            }
            Fault::Pause { write, .. } => Some((Target::nth_write(write), When::Before, proxy::Fault::Hold)),
            Fault::Meddle(_) => Some((Target::write(claim_delete), When::Before, proxy::Fault::Hold)),
            _ => None,
        };
        Ok(Saboteur {
            trap: trap.map(|(target, when, fault)| proxy.inject(target, when, fault)),
            fired: fault == Fault::None,
            proxy: Some(proxy),
            operators: Vec::new(),
            bystander: None,
            sightings: Vec::new(),
            programs,
            home,
            holds: Vec::new(),
            past: Vec::new(),
            first_is_stopped: false,
            silence: Silence::new(),
            spared: None,
            rig,
            fault,
        })
    }

    pub async fn before_steps(&mut self, now: usize) -> Result<()> {
        match &self.fault {
            Fault::Lag { resource, act, .. } if *act == now => self.holds.push(self.watches(resource).hold()),
            Fault::Rewind { resources, act } if *act == now => {
                for resource in resources {
                    let watches = self.watches(resource);
                    if let Ok(snapshot) = timeout(WATCH_PATIENCE, watches.snapshot()).await {
                        self.past.push((watches, snapshot?));
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub async fn after_steps(&mut self, now: usize) -> Result<()> {
        // Starting only now makes the first writes the same in every run.
        if let Some(proxy) = self.proxy.take() {
            self.operators.push(self.programs.0.behind(proxy, &self.rig)?);
            if let Some(program) = &self.programs.1 {
                self.bystander = Some(program.start(&self.rig).await?);
            }
            if self.fault == Fault::Rival {
                self.start_another().await?;
            }
        }
        match self.fault {
            Fault::Pause { until: Resume::NextAct, .. } if self.first_is_stopped => self.resume(),
            Fault::Restart { act } if act == now => {
                self.rig.sandbox.restart_api_server().await?;
                self.fired = true;
            }
            _ => {}
        }
        self.silence = Silence::new();
        Ok(())
    }

    /// Called again and again while the user waits. Returns whether the operators are at rest.
    pub async fn attend(&mut self) -> Result<bool> {
        if !self.fired && self.trap.as_ref().is_some_and(Trap::fired) {
            self.fired = true;
            self.follow_up().await?;
        }
        self.look_at_disk();
        let running = self.operators[usize::from(self.first_is_stopped)..].iter().chain(&self.bystander);
        ensure!(!running.clone().any(|operator| operator.process.has_exited()), "an operator exited");
        if !self.silence.has_fallen(running) {
            return Ok(false);
        }
        // One at a time, so that the operator also sees some kinds ahead of others.
        let Some(hold) = self.holds.pop() else { return Ok(true) };
        self.end(hold);
        self.silence = Silence::new();
        Ok(false)
    }

    pub fn look_at_disk(&mut self) {
        self.sightings.extend(self.home.as_deref().map(disk::look));
    }

    /// Does what was left for after the last act.
    pub async fn finale(&mut self) {
        match self.fault {
            Fault::Pause { .. } if self.first_is_stopped => self.resume(),
            Fault::Rewind { .. } => {
                let rewinds = try_join_all(self.past.iter().map(|(watches, past)| watches.rewind(past)));
                let rewound = timeout(WATCH_PATIENCE, rewinds).await;
                self.holds = rewound.ok().and_then(Result::ok).unwrap_or_default();
            }
            Fault::Rival => {
                self.fired = self.operators.iter().all(|operator| !operator.proxy.writes().is_empty());
            }
            _ => return,
        }
        self.silence = Silence::new();
    }

    pub fn committed_writes(&self) -> usize {
        let has_committed = |request: &Request| request.number.is_some() && request.upstream_status.is_some();
        self.operators.iter().chain(&self.bystander).map(|operator| operator.proxy.count(has_committed)).sum()
    }

    pub async fn kill_operators(&self) {
        for operator in self.operators.iter().chain(&self.bystander) {
            operator.kill().await;
        }
    }

    async fn follow_up(&mut self) -> Result<()> {
        match self.fault {
            Fault::Crash { .. } => self.operators[0].kill().await,
            Fault::Pause { .. } => self.operators[0].process.signal(Signal::Stop),
            Fault::Meddle(meddling) => return self.meddle(meddling).await,
            _ => return Ok(()),
        }
        self.first_is_stopped = true;
        self.start_another().await
    }

    async fn start_another(&mut self) -> Result<()> {
        self.operators.push(self.programs.0.start(&self.rig).await?);
        Ok(())
    }

    fn resume(&mut self) {
        self.trap = None;
        self.operators[0].process.signal(Signal::Cont);
        self.first_is_stopped = false;
    }

    async fn meddle(&mut self, meddling: Meddling) -> Result<()> {
        let (admin, gate) = (&self.rig.admin, self.trap.take().context("no DELETE is held")?);
        let delete = gate.reached().await;
        let named = objects::claim(&delete.namespace, &delete.name, json!({}));
        let claim = admin.get(&named).await?.context("the claim went before its DELETE")?;
        self.spared = Some(match meddling {
            Meddling::Relabel => admin.patch(&claim, json!({"metadata": {"labels": null}})).await?,
            Meddling::Replace => {
                admin.delete(&claim).await?;
                admin.until_gone(&claim).await?;
                let labels = claim["metadata"]["labels"].clone();
                admin.create(&objects::claim(&delete.namespace, &delete.name, labels)).await?
            }
        });
        gate.release();
        Ok(())
    }

    fn end(&mut self, hold: Hold) {
        let changes: Vec<_> = hold.held().into_iter().filter(|event| !event.name.is_empty()).collect();
        let objects: HashSet<_> = changes.iter().map(|event| (&event.namespace, &event.name)).collect();
        let skips = matches!(self.fault, Fault::Lag { ending: Ending::OnlyLatest, .. });
        self.fired |= changes.len() > if skips { objects.len() } else { 0 };
        match self.fault {
            Fault::Lag { ending: Ending::OnlyLatest, .. } => hold.release_latest(),
            Fault::Lag { ending: Ending::Expired, .. } => hold.expire(),
            _ => hold.release(),
        }
    }

    fn watches(&self, resource: &str) -> Watches {
        self.proxy.as_ref().unwrap_or_else(|| &self.operators[0].proxy).watches(resource)
    }
}
