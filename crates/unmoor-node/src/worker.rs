//! A DataMover's worker. Each copy is a child process, since only a process can have a user of its own.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use rustix::process::{Pid, Signal, kill_process};
use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use unmoor_api::{CopyProgress, MovementResult};
use unmoor_core::SubjectId;
use unmoor_jobs::worker::{self, COPY_PLANNER, CopyCommand, CopySpec, CopyState, Run, Worker, WorkerState};
use unmoor_runtime::{Api, Control, Gauges, Index, NodeRunner, lock};

use crate::launch;
use crate::metrics::CopyMeters;

/// How long a copy has to remove its temporary files.
const GRACE: Duration = Duration::from_secs(10);
const BETWEEN_REPORTS: Duration = Duration::from_millis(900);

pub struct Options {
    pub node: String,
    pub pod_uid: String,
    pub allow_root: bool,
    /// The `unmoor` binary.
    pub program: PathBuf,
    pub gauges: Gauges,
}

struct Copies {
    options: Options,
    index: Arc<Index>,
    /// By movement, each with the bell that stops it.
    runs: Mutex<HashMap<SubjectId, (Run, Arc<Notify>)>>,
    /// Each copy holds a receiver, so this closes when the last has ended.
    running: watch::Sender<()>,
    meters: CopyMeters,
}

/// A line of `unmoor copy -o json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Line {
    #[serde(flatten)]
    progress: CopyProgress,
    phase: Option<String>,
    attributes_not_kept: u64,
    outcome: Option<MovementResult>,
    target: Option<String>,
    error: Option<Failure>,
}

#[derive(Deserialize)]
struct Failure {
    path: String,
    cause: String,
}

/// At `shutdown` the copies stop without a word, so that the next worker takes them up.
pub async fn run(
    api: Api,
    options: Options,
    readiness: impl FnMut(Result<(), String>),
    shutdown: impl Future<Output = ()>,
) {
    let (meters, running) = (CopyMeters::new(api.meters()), watch::Sender::new(()));
    let counted = running.clone();
    options.gauges.read_from(move |scrape| {
        scrape.gauge(
            "worker_movements",
            "Movements whose process is running",
            counted.receiver_count() as u64,
        )
    });
    let control = Control::start(api, worker::registry(&options.node));
    let worker =
        Arc::new(Copies { options, index: control.index(), runs: Mutex::default(), running, meters });
    let (stop, stopping) = watch::channel(false);
    let until = async {
        shutdown.await;
        stop.send_replace(true);
    };
    tokio::join!(until, control.run(Arc::new(Runner(worker.clone())), readiness, stopping));
    lock(&worker.runs).values().for_each(|(_, stop)| stop.notify_one());
    let _ = timeout(GRACE * 2, worker.running.closed()).await;
    tracing::info!("stopped");
}

struct Runner(Arc<Copies>);

impl NodeRunner<Worker> for Runner {
    fn state(&self, id: &SubjectId) -> WorkerState {
        let Copies { options, runs, .. } = &*self.0;
        let run = lock(runs).get(id).map(|(run, _)| run.clone());
        WorkerState { pod_uid: options.pod_uid.as_str().into(), allow_root: options.allow_root, run }
    }

    fn perform(&self, command: CopyCommand) -> BoxFuture<'_, ()> {
        let mut runs = lock(&self.0.runs);
        match command {
            CopyCommand::Run(copy) => {
                let stop = Arc::new(Notify::new());
                let run = Run {
                    uid: copy.uid.clone(),
                    restarts: copy.restarts.unwrap_or_default(),
                    state: CopyState::Working,
                    progress: None,
                };
                runs.insert(copy.id.clone(), (run, stop.clone()));
                tokio::spawn(self.0.clone().attend(*copy, stop, self.0.running.subscribe()));
            }
            CopyCommand::Stop(id) => {
                if let Some((run, stop)) =
                    runs.get_mut(&id).filter(|(run, _)| run.state == CopyState::Working)
                {
                    run.state = CopyState::Stopping;
                    stop.notify_one();
                }
            }
        }
        Box::pin(async {})
    }

    fn forget(&self, id: &SubjectId) {
        lock(&self.0.runs).remove(id);
    }
}

impl Copies {
    async fn attend(self: Arc<Copies>, copy: CopySpec, stop: Arc<Notify>, _running: watch::Receiver<()>) {
        let ended = self.supervise(&copy, &stop).await;
        let state = ended.unwrap_or_else(|error| {
            CopyState::Ended(MovementResult::Failed, format!("cannot run the copy: {error}"))
        });
        let (namespace, name) = copy.id.names();
        tracing::info!(movement = format!("{namespace}/{name}"), "{state:?}");
        if let CopyState::Ended(result, _) = state {
            self.meters.ended(result).inc();
        }
        self.change(&copy, |run| run.state = state);
    }

    fn change(&self, copy: &CopySpec, change: impl FnOnce(&mut Run)) {
        lock(&self.runs).entry(copy.id.clone()).and_modify(|(run, _)| change(run));
        self.index.wake(COPY_PLANNER.subject(copy.id.clone()));
    }

    /// Returns only when the process has ended.
    async fn supervise(&self, copy: &CopySpec, stop: &Notify) -> io::Result<CopyState> {
        let Some(mut child) = launch::start(&self.options.program, copy).await? else {
            return Ok(CopyState::Located(copy.destination.1.clone()));
        };
        let mut lines =
            BufReader::new(child.stdout.take().ok_or_else(|| io::Error::other("it has no output"))?).lines();
        // The process is not reaped until below, so its ID cannot have passed to another.
        let pid = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        let (mut last, mut was_stopped) = (Line::default(), false);
        let read = async {
            let (mut reported, mut counted) = (Instant::now(), 0);
            while let Ok(Some(text)) = lines.next_line().await {
                last = serde_json::from_str(&text).unwrap_or_default();
                let done = u64::try_from(last.progress.bytes).unwrap_or(0).max(counted);
                self.meters.bytes.inc_by(done - std::mem::replace(&mut counted, done));
                if last.phase.is_some() && last.outcome.is_none() && reported.elapsed() > BETWEEN_REPORTS {
                    reported = Instant::now();
                    self.change(copy, |run| run.progress = Some(last.progress.clone()));
                }
            }
        };
        let stopping = async {
            stop.notified().await;
            was_stopped = true;
            for signal in [Signal::TERM, Signal::KILL] {
                let _ = pid.map(|pid| kill_process(pid, signal));
                sleep(GRACE).await;
            }
            std::future::pending().await
        };
        tokio::select! {
            () = read => {}
            () = stopping => {}
        }
        let exit = child.wait().await?;
        if last.phase.is_some() {
            lock(&self.runs)
                .entry(copy.id.clone())
                .and_modify(|(run, _)| run.progress = Some(last.progress.clone()));
        }
        Ok(match (last.outcome, last.target, last.error) {
            (Some(MovementResult::Success), Some(target), _) => CopyState::Located(target),
            (Some(MovementResult::Success), ..) if last.attributes_not_kept > 0 => {
                let message =
                    format!("{} owners and other attributes could not be kept", last.attributes_not_kept);
                CopyState::Ended(MovementResult::Success, message)
            }
            (Some(MovementResult::Success), ..) => CopyState::Ended(MovementResult::Success, String::new()),
            (_, _, Some(Failure { path, cause })) => {
                CopyState::Ended(MovementResult::Failed, format!("{path:?}: {cause}"))
            }
            _ if was_stopped => CopyState::Ended(MovementResult::Cancelled, "cancelled".to_owned()),
            _ => CopyState::Ended(
                MovementResult::Failed,
                format!("the copy was ended from outside, with {exit}"),
            ),
        })
    }
}
