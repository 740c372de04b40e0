//! A DataMover's worker. Each copy is a child process, since only a process can have a user of its own.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures::future::BoxFuture;
use rustix::process::{Pid, Signal, kill_process};
use serde::Deserialize;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use unmoor_api::{CopyProgress, MovementResult};
use unmoor_plan::worker::{self, Order, Run, Stage, Task};
use unmoor_plan::{Duty, Errand, Local, Subject};
use unmoor_runtime::{Api, Control, Hands, Index, lock, log_readiness};

/// How long a copy has to remove its temporary files.
const GRACE: Duration = Duration::from_secs(10);
const BETWEEN_REPORTS: Duration = Duration::from_millis(900);

pub struct Options {
    pub node: String,
    pub pod_uid: String,
    pub allow_root: bool,
    /// The `unmoor` binary.
    pub program: PathBuf,
}

struct Worker {
    options: Options,
    index: Arc<Index>,
    /// By the movement's `namespace/name`, each with the bell that stops it.
    runs: Mutex<HashMap<String, (Run, Arc<Notify>)>>,
    /// Each copy holds a receiver, so this closes when the last has ended.
    running: watch::Sender<()>,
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
pub async fn run(api: Api, options: Options, shutdown: impl Future<Output = ()>) {
    let control = Control::start(api, Duty::Worker(options.node.as_str().into()));
    let worker = Arc::new(Worker {
        options,
        index: control.index(),
        runs: Mutex::default(),
        running: watch::Sender::new(()),
    });
    let (stop, stopping) = watch::channel(false);
    let until = async {
        shutdown.await;
        stop.send_replace(true);
    };
    tokio::join!(until, control.run(Some(Arc::new(Shared(worker.clone()))), log_readiness(), stopping));
    lock(&worker.runs).values().for_each(|(_, stop)| stop.notify_one());
    let _ = timeout(GRACE * 2, worker.running.closed()).await;
    tracing::info!("stopped");
}

struct Shared(Arc<Worker>);

impl Hands for Shared {
    fn local(&self, subject: &Subject) -> Local {
        let Worker { options, runs, .. } = &*self.0;
        let run = if let Subject::Copy(id) = subject {
            lock(runs).get(&**id).map(|(run, _)| run.clone())
        } else {
            None
        };
        Local::Worker(worker::Local {
            pod_uid: options.pod_uid.as_str().into(),
            allow_root: options.allow_root,
            run,
        })
    }

    fn perform(&self, errand: Errand) -> BoxFuture<'_, ()> {
        let mut runs = lock(&self.0.runs);
        match errand {
            Errand::Copy(Order::Run(task)) => {
                let stop = Arc::new(Notify::new());
                let run = Run {
                    uid: task.uid.clone(),
                    restarts: task.restarts.unwrap_or_default(),
                    stage: Stage::Working,
                    progress: None,
                };
                runs.insert(task.id.clone(), (run, stop.clone()));
                tokio::spawn(self.0.clone().attend(*task, stop, self.0.running.subscribe()));
            }
            Errand::Copy(Order::Stop(id)) => {
                if let Some((run, stop)) = runs.get_mut(&id).filter(|(run, _)| run.stage == Stage::Working) {
                    run.stage = Stage::Stopping;
                    stop.notify_one();
                }
            }
            Errand::Disk(_) => {}
        }
        Box::pin(async {})
    }

    fn forget(&self, subject: &Subject) {
        if let Subject::Copy(id) = subject {
            lock(&self.0.runs).remove(&**id);
        }
    }
}

impl Worker {
    async fn attend(self: Arc<Worker>, task: Task, stop: Arc<Notify>, _running: watch::Receiver<()>) {
        let ended = self.supervise(&task, &stop).await;
        let stage = ended.unwrap_or_else(|error| {
            Stage::Ended(MovementResult::Failed, format!("cannot run the copy: {error}"))
        });
        tracing::info!(movement = task.id, "{stage:?}");
        self.change(&task, |run| run.stage = stage);
    }

    fn change(&self, task: &Task, change: impl FnOnce(&mut Run)) {
        lock(&self.runs).entry(task.id.clone()).and_modify(|(run, _)| change(run));
        self.index.wake(Subject::Copy(task.id.as_str().into()));
    }

    /// Returns only when the process has ended.
    async fn supervise(&self, task: &Task, stop: &Notify) -> io::Result<Stage> {
        let mut child = self.start(task)?;
        let mut lines =
            BufReader::new(child.stdout.take().ok_or_else(|| io::Error::other("it has no output"))?).lines();
        // The process is not reaped until below, so its ID cannot have passed to another.
        let pid = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?));
        let (mut last, mut was_stopped) = (Line::default(), false);
        let read = async {
            let mut reported = Instant::now();
            while let Ok(Some(text)) = lines.next_line().await {
                last = serde_json::from_str(&text).unwrap_or_default();
                if last.phase.is_some() && last.outcome.is_none() && reported.elapsed() > BETWEEN_REPORTS {
                    reported = Instant::now();
                    self.change(task, |run| run.progress = Some(last.progress.clone()));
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
                .entry(task.id.clone())
                .and_modify(|(run, _)| run.progress = Some(last.progress.clone()));
        }
        Ok(match (last.outcome, last.target, last.error) {
            (Some(MovementResult::Success), Some(target), _) => Stage::Located(target),
            (Some(MovementResult::Success), ..) if last.attributes_not_kept > 0 => {
                let message =
                    format!("{} owners and other attributes could not be kept", last.attributes_not_kept);
                Stage::Ended(MovementResult::Success, message)
            }
            (Some(MovementResult::Success), ..) => Stage::Ended(MovementResult::Success, String::new()),
            (_, _, Some(Failure { path, cause })) => {
                Stage::Ended(MovementResult::Failed, format!("{path:?}: {cause}"))
            }
            _ if was_stopped => Stage::Ended(MovementResult::Cancelled, "cancelled".to_owned()),
            _ => {
                Stage::Ended(MovementResult::Failed, format!("the copy was ended from outside, with {exit}"))
            }
        })
    }

    fn start(&self, task: &Task) -> io::Result<Child> {
        for point in &task.mount_points {
            if !crate::disks::is_mount_point(point.as_ref())? {
                return Err(io::Error::other(format!(
                    "nothing is mounted at {point}; is the DataMover's runDir the agent's?"
                )));
            }
        }
        let mut command = Command::new(&self.options.program);
        command.args(["copy", "--output=json", &format!("--id={}", task.uid)]);
        command.args([
            format!("--source-root={}", task.source.0),
            format!("--destination-root={}", task.destination.0),
        ]);
        command.args(match task.restarts {
            None => &["--print-target"][..],
            Some(0) => &["-T"],
            Some(_) => &["-T", "--resume"],
        });
        command.args(["--", &task.source.1, &task.destination.1]);
        // Setting the user also drops every other group.
        command
            .uid(task.user)
            .gid(task.group)
            .env_clear()
            .current_dir("/")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .spawn()
    }
}
