//! What the tasks of all subjects share.

use std::sync::Arc;

use futures::future::BoxFuture;
use tokio::sync::{Mutex, Semaphore, watch};
use tokio::time::Interval;
use unmoor_core::{Node, SubjectId};

use super::planners::Planners;
use crate::api::Api;
use crate::executor::Executor;
use crate::index::Index;
use crate::live::Live;

/// A subject that is costly to plan rests this many times as long, so that it cannot crowd out others.
pub const REST_FACTOR: u32 = 3;

/// What a program can do on its own machine.
pub trait NodeRunner<N: Node>: Send + Sync {
    fn state(&self, id: &SubjectId) -> N::State;
    /// Its ending shows in [`NodeRunner::state`] afterwards.
    fn perform(&self, work: N::Work) -> BoxFuture<'_, ()>;
    /// The subject is gone.
    fn forget(&self, id: &SubjectId);
}

impl NodeRunner<()> for () {
    fn state(&self, _: &SubjectId) {}

    fn perform(&self, never: std::convert::Infallible) -> BoxFuture<'_, ()> {
        match never {}
    }

    fn forget(&self, _: &SubjectId) {}
}

pub struct Shared<N: Node> {
    pub api: Api,
    pub index: Arc<Index>,
    pub live: Live,
    pub executor: Executor,
    pub planners: Planners,
    pub confirmers: Semaphore,
    pub writers: Semaphore,
    /// Paces statuses that only show progress, of which a mass deletion would write one for each object.
    pub progress: Mutex<Interval>,
    pub stopping: watch::Receiver<bool>,
    pub runner: Arc<dyn NodeRunner<N>>,
}
