//! Connects the node's disks to the cluster.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures::future::BoxFuture;
use jiff::Timestamp;
use tokio::sync::{Notify, watch};
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};
use unmoor_api::names::{READY_FILE, agent_lease};
use unmoor_api::{MountReport, Reason};
use unmoor_core::{Subject, SubjectId};
use unmoor_runtime::{Api, Backoff, Control, Gauges, Index, Lease, NodeRunner, lock};
use unmoor_volume::agent::{
    self, Agent, AgentState, Attempt, DEVICE_PLANNER, Ending, INVENTORY_PLANNER, Job, Trouble,
};

use crate::disks::Disks;
use crate::{admission, metrics};

const LEASE_DURATION: Duration = Duration::from_secs(30);
/// The kernel announces neither free room nor a device's last close, so both are asked for again.
const SURVEY: Duration = Duration::from_secs(20);
const WHILE_BUSY: Duration = Duration::from_secs(1);
const BETWEEN_SURVEYS: Duration = Duration::from_secs(1);

pub struct Options {
    pub node: String,
    pub state_dir: PathBuf,
    pub run_dir: PathBuf,
    pub gauges: Gauges,
}

struct Runner {
    disks: Arc<Disks>,
    index: Arc<Index>,
    /// By the LocalVolume's name.
    attempts: Mutex<HashMap<String, Tried>>,
    worked: Notify,
}

struct Tried {
    attempt: Arc<Attempt>,
    backoff: Backoff,
    /// How often in a row the job had ended in the same way before.
    repeats: u32,
}

/// Runs until `shutdown` resolves. Devices stay as they are, so pods do not notice.
pub async fn run(
    api: Api,
    options: Options,
    mut readiness: impl FnMut(Result<(), String>),
    shutdown: impl Future<Output = ()>,
) -> io::Result<()> {
    let (node, mut shutdown) = (options.node.clone(), pin!(shutdown));
    let (ready_file, gauges) = (options.run_dir.join(READY_FILE), options.gauges.clone());
    // This needs no API server, whose own storage may be among the volumes.
    let opening = spawn_blocking(move || {
        let disks = Disks::open(&options.node, &options.state_dir, &options.run_dir)?;
        disks.reattach()?;
        io::Result::Ok(disks)
    });
    let disks = tokio::select! {
        disks = opening => Arc::new(disks??),
        () = &mut shutdown => return Ok(()),
    };
    tokio::select! {
        admitted = admission::pass(&api, &disks, &mut readiness) => admitted?,
        () = &mut shutdown => return Ok(()),
    }
    disks.remove_stray_links()?;
    let (home, name) = (api.home().clone(), agent_lease(&node));
    let mut lease = Lease::new(api.clone(), home.name(), &name, node.clone(), LEASE_DURATION);
    let control = Control::start(api, agent::registry(&node));
    let agent =
        Arc::new(Runner { disks, index: control.index(), attempts: Mutex::default(), worked: Notify::new() });
    let counted = agent.clone();
    gauges.read_from(move |scrape| metrics::of_agent(scrape, &counted.disks.inventory(), &counted.stopped()));
    let (stop, stopping) = watch::channel(false);
    let note_trouble = |error: Option<String>| {
        agent.disks.note_trouble(error.map(|error| format!("cannot write the Lease {home}/{name}: {error}")));
        agent.index.wake(inventory());
    };
    // For the node's health check. The kernel drops the lock however this process ends.
    let ready_file = File::options().create(true).append(true).mode(0o600).open(ready_file)?;
    let readiness = |state: Result<(), String>| {
        let state = state.and_then(|()| agent.disks.inventory().trouble.clone().map_or(Ok(()), Err));
        let _ = if state.is_ok() { ready_file.lock() } else { ready_file.unlock() };
        readiness(state)
    };
    let until = async {
        tokio::select! {
            () = shutdown => {}
            never = lease.maintain(note_trouble) => match never {},
            () = agent.survey() => {}
        }
        stop.send_replace(true);
    };
    tokio::join!(until, control.run(agent.clone(), readiness, stopping));
    lease.release().await;
    tracing::info!("stopped");
    Ok(())
}

impl Runner {
    /// Keeps the free room current, and has a volume looked at again if its device has changed.
    async fn survey(&self) {
        loop {
            let disks = self.disks.clone();
            for name in spawn_blocking(move || disks.survey()).await.unwrap_or_default() {
                lock(&self.attempts).remove(&name);
                self.index.wake(DEVICE_PLANNER.subject(SubjectId::named(&name)));
            }
            self.index.wake(inventory());
            sleep(BETWEEN_SURVEYS).await;
            let _ = timeout(SURVEY, self.worked.notified()).await;
        }
    }

    fn stopped(&self) -> Vec<Reason> {
        let reason = |tried: &Tried| match &tried.attempt.ending {
            Ending::Stopped(trouble) => Some(trouble.reason),
            _ => None,
        };
        lock(&self.attempts).values().filter_map(reason).collect()
    }

    fn remember(&self, job: Job, (ending, mounts): (Ending, Vec<MountReport>)) {
        let mut attempts = lock(&self.attempts);
        let earlier = attempts.remove(&job.name).filter(|earlier| earlier.attempt.job == job);
        let repeats = earlier.as_ref().filter(|earlier| earlier.attempt.ending == ending);
        let repeats = repeats.map_or(0, |earlier| earlier.repeats.saturating_add(1));
        let mut backoff = earlier.map(|earlier| earlier.backoff).unwrap_or_default();
        let pause = match &ending {
            Ending::Stopped(Trouble { reason: Reason::DeviceBusy, .. }) => backoff.fail().min(WHILE_BUSY),
            Ending::Stopped(_) => backoff.fail(),
            _ if ending.is_stunted() => backoff.fail(),
            _ if mounts.iter().any(|mount| !mount.problem.is_empty()) => backoff.fail().min(WHILE_BUSY),
            _ => Duration::ZERO,
        };
        match &ending {
            // Not the first time: a release that was cut short looks once for data that it has removed itself.
            Ending::Stopped(trouble) if repeats == 1 => {
                tracing::warn!(volume = job.name, "{:?}", trouble.message)
            }
            Ending::Stopped(_) => {}
            _ if ending.is_stunted() => {}
            _ => self.worked.notify_one(),
        }
        let attempt = Attempt { job, ending, mounts, retry_at: Timestamp::now() + pause };
        attempts.insert(attempt.job.name.clone(), Tried { attempt: Arc::new(attempt), backoff, repeats });
    }
}

fn inventory() -> Subject {
    INVENTORY_PLANNER.subject(SubjectId::named(""))
}

impl NodeRunner<Agent> for Runner {
    fn state(&self, id: &SubjectId) -> AgentState {
        let attempt = lock(&self.attempts).get(id.name()).map(|tried| tried.attempt.clone());
        AgentState { inventory: self.disks.inventory(), attempt }
    }

    fn perform(&self, job: Job) -> BoxFuture<'_, ()> {
        Box::pin(async move {
            let (disks, task) = (self.disks.clone(), job.clone());
            let ending = spawn_blocking(move || disks.perform(&task)).await.unwrap_or_else(|_| {
                let trouble =
                    Trouble::new(Reason::DeviceError, "the agent panicked; this is a bug in unmoor");
                (Ending::Stopped(trouble), Vec::new())
            });
            self.remember(job, ending);
            self.index.wake(inventory());
        })
    }

    fn forget(&self, id: &SubjectId) {
        lock(&self.attempts).remove(id.name());
    }
}
