//! Gives each subject that arises a task.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Semaphore, watch};
use tokio::task::JoinSet;
use tokio::time::{MissedTickBehavior, interval, timeout};
use unmoor_plan::Unseen;
use unmoor_runtime::{Api, Discovery, Executor, Index, Live};

use crate::health::Health;
use crate::subject::{self, Shared};

/// Subjects that confirm a plan at once. They share each read of a large collection.
const CONFIRMERS: usize = 256;
/// Of those, the ones that make their last reads and write. More would wait longer in between.
const WRITERS: u32 = 16;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
const DRAIN: Duration = Duration::from_secs(5);
const UPKEEP: Duration = Duration::from_millis(250);

pub async fn run(api: Api, health: &Health, mut stopping: watch::Receiver<bool>) {
    let discovery = Discovery::new(api);
    let (index, mut arisen) = Index::start(discovery.clone());
    let mut progress = interval(PROGRESS_INTERVAL);
    progress.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let shared = Arc::new(Shared {
        live: Live::new(discovery.clone(), Some(index.clone())),
        executor: Executor::new(discovery),
        confirmers: Semaphore::new(CONFIRMERS),
        writers: Semaphore::new(WRITERS as usize),
        progress: progress.into(),
        stopping: stopping.clone(),
        index,
    });
    let (mut tasks, mut upkeep) = (JoinSet::new(), interval(UPKEEP));
    loop {
        tokio::select! {
            Some(watcher) = arisen.recv() => drop(tasks.spawn(subject::run(watcher, shared.clone()))),
            Some(_) = tasks.join_next() => {}
            _ = upkeep.tick() => {
                health.set(readiness(&shared.index));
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

fn readiness(index: &Index) -> Result<&'static str, String> {
    let unreadable = index.unreadable_roots();
    match unreadable.iter().find(|(_, cause)| *cause != Unseen::NotLoaded) {
        None if unreadable.is_empty() => Ok("running"),
        None => Err(Health::STARTING.to_owned()),
        Some((kind, Unseen::NotServed { .. })) => {
            Err(format!("{kind} is not installed; run: unmoor crds | kubectl apply --server-side -f -"))
        }
        Some((_, Unseen::Forbidden { verb, resource })) => {
            Err(format!("the operator may not {verb} {resource}; run: unmoor rbac | kubectl apply -f -"))
        }
        Some((kind, cause)) => Err(cause.explain(kind)),
    }
}
