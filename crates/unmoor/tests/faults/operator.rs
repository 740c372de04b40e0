//! One operator or agent process behind a proxy of its own.

use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use unmoor_sandbox::proxy::{Proxy, Request};
use unmoor_sandbox::{AgentHome, Process, Signal};

use crate::judge::LiveCheck;
use crate::rig::Rig;

pub const POLL: Duration = Duration::from_millis(15);
/// Generous, because several sandboxes share few cores.
pub const PATIENCE: Duration = Duration::from_secs(60);
/// Nothing signals that an operator has no more to do, so this much silence stands for it. If that is
/// wrong a fault ends early: the run proves less, but does not fail.
const SILENCE: Duration = Duration::from_millis(300);

pub struct Operator {
    pub process: Process,
    pub proxy: Proxy,
}

#[derive(Clone)]
pub enum Program {
    Operator,
    Agent(Rc<AgentHome>),
}

impl Program {
    /// A proxy on which faults can be armed before the program's first request.
    pub async fn proxy(&self, rig: &Rig) -> Result<Proxy> {
        let kubeconfig = match self {
            Program::Operator => rig.installation.kubeconfig(),
            Program::Agent(home) => &home.kubeconfig,
        };
        let proxy = Proxy::start(&rig.sandbox, kubeconfig).await?;
        proxy.skip_events();
        Ok(proxy)
    }

    pub async fn start(&self, rig: &Rig) -> Result<Operator> {
        self.behind(self.proxy(rig).await?, rig)
    }

    pub fn behind(&self, proxy: Proxy, rig: &Rig) -> Result<Operator> {
        match self {
            Program::Operator => Operator::behind(proxy, rig, &[]),
            Program::Agent(home) => Ok(Operator {
                process: home.start(rig.sandbox.command(&rig.binary), proxy.kubeconfig())?,
                proxy,
            }),
        }
    }
}

impl Operator {
    pub fn behind(proxy: Proxy, rig: &Rig, flags: &[&str]) -> Result<Operator> {
        // A killed leader's Lease would keep its successor waiting.
        let flags = [&["--leader-elect=false"], flags].concat();
        Ok(Operator { process: rig.installation.operator(&rig.sandbox, proxy.kubeconfig(), &flags)?, proxy })
    }

    /// Returns once its last write has been answered.
    pub async fn kill(&self) {
        self.process.signal(Signal::Kill);
        self.process.wait().await;
        self.proxy.quiet(Duration::ZERO).await;
    }

    pub async fn until_silent(&self) -> Result<()> {
        let (mut silence, started) = (Silence::new(), Instant::now());
        while !silence.has_fallen([self]) {
            ensure!(started.elapsed() < PATIENCE, "the operator never fell silent");
            tokio::time::sleep(POLL).await;
        }
        Ok(())
    }

    /// For each DELETE that it sent, its last look at pods. The audit log has no reads.
    pub fn live_checks(&self) -> Vec<LiveCheck> {
        let requests = self.proxy.requests();
        let is_look = |request: &&Request| {
            let from_cache = request.parameter("resourceVersion").is_some();
            request.is_list() && request.resource == "pods" && request.status == Some(200) && !from_cache
        };
        let check = |delete: &Request| {
            let answered = |look: &&Request| look.completed.is_some_and(|at| at <= delete.received);
            let is_there = |look: &&Request| look.namespace.is_empty() || look.namespace == delete.namespace;
            let look = requests.iter().filter(is_look).filter(is_there).rfind(answered)?;
            let (name, sent) = (delete.name.clone(), delete.received);
            Some(LiveCheck { name, began: look.received, ended: look.completed?, sent })
        };
        requests.iter().filter(|request| request.method == "DELETE").filter_map(check).collect()
    }
}

/// Tells when operators have stopped making requests.
pub struct Silence {
    traffic: usize,
    since: Instant,
}

impl Silence {
    pub fn new() -> Silence {
        Silence { traffic: 0, since: Instant::now() }
    }

    pub fn has_fallen<'a>(&mut self, operators: impl IntoIterator<Item = &'a Operator>) -> bool {
        // Discovery of a kind that is not installed goes on for ever.
        let is_work = |request: &Request| !request.resource.is_empty();
        let (mut traffic, mut busy) = (0, false);
        for operator in operators {
            let requests = operator.proxy.count(is_work);
            traffic += requests;
            busy |= requests == 0
                || operator.proxy.count(|request| is_work(request) && request.completed.is_none()) > 0;
        }
        if busy || traffic != self.traffic {
            *self = Silence { traffic, since: Instant::now() };
        }
        self.since.elapsed() >= SILENCE
    }
}
