//! Gives each subject a task.

mod failures;
mod planners;
mod shared;
mod subject;
mod write_check;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, mpsc, watch};
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, timeout};
use unmoor_core::{Node, Registry, Unseen};

use crate::{Api, Discovery, Executor, Index, Live, Troubles, Watcher};
use planners::Planners;
use shared::Shared;

pub use shared::NodeRunner;

/// Subjects that confirm a plan at once. They share each read of a large collection.
const CONFIRMERS: usize = 256;
/// Of those, the ones that make their last reads and write. More would wait longer in between.
const WRITERS: u32 = 16;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
const DRAIN: Duration = Duration::from_secs(5);
const UPKEEP: Duration = Duration::from_millis(250);

/// One program's planners, at work on a cluster.
pub struct Control<N: Node> {
    registry: Registry<N>,
    discovery: Discovery,
    index: Arc<Index>,
    enqueued: mpsc::UnboundedReceiver<Arc<Watcher>>,
}

impl<N: Node> Control<N> {
    pub fn start(api: Api, registry: Registry<N>) -> Control<N> {
        let discovery = Discovery::new(api, registry.kinds());
        let (index, enqueued) = Index::start(discovery.clone(), registry.triggers());
        Control { registry, discovery, index, enqueued }
    }

    pub fn index(&self) -> Arc<Index> {
        self.index.clone()
    }

    /// `readiness` is told again and again whether the kinds that nothing works without can be read, and no
    /// watch stays silent. It is not told while those kinds are still being loaded.
    pub async fn run(
        self,
        runner: Arc<dyn NodeRunner<N>>,
        mut readiness: impl FnMut(Result<(), String>),
        mut stopping: watch::Receiver<bool>,
    ) {
        let Control { registry, discovery, index, mut enqueued } = self;
        let mut progress = interval(PROGRESS_INTERVAL);
        progress.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let shared = Arc::new(Shared {
            live: Live::new(discovery.clone(), Some(index.clone())),
            api: discovery.api().clone(),
            executor: Executor::new(discovery),
            planners: Planners::new(),
            confirmers: Semaphore::new(CONFIRMERS),
            writers: Semaphore::new(WRITERS as usize),
            progress: progress.into(),
            stopping: stopping.clone(),
            runner,
            index,
        });
        let (mut tasks, mut upkeep) = (JoinSet::new(), interval(UPKEEP));
        loop {
            tokio::select! {
                Some(watcher) = enqueued.recv() => {
                    let planner = registry.planner(watcher.subject.planner).expect("subjects come from the registry");
                    tasks.spawn(subject::run(planner, watcher, shared.clone()));
                }
                Some(_) = tasks.join_next() => {}
                _ = upkeep.tick() => {
                    state_of_roots(&shared.index).into_iter().for_each(&mut readiness);
                    shared.index.end_unwanted_watches();
                }
                _ = stopping.changed() => break,
            }
        }
        // Every write is safe to lose, so a hung one is not waited for.
        let _ = timeout(DRAIN, shared.writers.acquire_many(WRITERS)).await;
        tasks.shutdown().await;
        shared.index.stop();
    }
}

fn state_of_roots(index: &Index) -> Option<Result<(), String>> {
    let unreadable = index.unreadable_roots();
    let (mut undefined, mut denied, mut other) = (BTreeSet::new(), BTreeSet::new(), index.silence());
    for (kind, cause) in &unreadable {
        match cause {
            Unseen::NotLoaded => {}
            Unseen::NotServed { .. } => drop(undefined.insert(kind.name().to_owned())),
            Unseen::Forbidden { verb, resource } => drop(denied.insert(format!("{verb} {resource}"))),
            cause => other = other.or_else(|| Some(cause.explain(kind))),
        }
    }
    let troubles = Troubles { undefined: Vec::from_iter(undefined), denied: Vec::from_iter(denied), other };
    troubles.message().map(Err).or(unreadable.is_empty().then_some(Ok(())))
}
