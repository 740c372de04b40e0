//! Where plans are made: never on the threads that serve requests, health and the Lease.
//!
//! A plan that turns out to be costly is given up, and made again in a lane of its policy's own. There it waits
//! only behind that policy's other costly plans.

use std::collections::HashMap;
use std::panic::resume_unwind;
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::{Mutex as Lane, OwnedMutexGuard, Semaphore};
use tokio::task::spawn_blocking;
use unmoor_core::Spender;

use crate::lock;

/// A plan can be large without any expression, and should not be the only one under way.
const THREADS: std::ops::RangeInclusive<usize> = 2..=8;

pub struct Planners {
    threads: Semaphore,
    lanes: Mutex<HashMap<Spender, Weak<Lane<()>>>>,
}

pub type Turn = OwnedMutexGuard<()>;

impl Planners {
    pub fn new() -> Planners {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Planners {
            threads: Semaphore::new(cores.clamp(*THREADS.start(), *THREADS.end())),
            lanes: Mutex::default(),
        }
    }

    pub async fn turn_of(&self, spender: Spender) -> Turn {
        let lane = {
            let mut lanes = lock(&self.lanes);
            lanes.retain(|_, lane| lane.strong_count() > 0);
            let lane = lanes.get(&spender).and_then(Weak::upgrade).unwrap_or_default();
            lanes.insert(spender, Arc::downgrade(&lane));
            lane
        };
        lane.lock_owned().await
    }

    /// With a turn in a lane, it takes none of the threads that all share.
    pub async fn run<T: Send + 'static>(
        &self,
        turn: Option<&Turn>,
        plan: impl FnOnce() -> T + Send + 'static,
    ) -> T {
        let _thread = if turn.is_some() { None } else { Some(self.threads.acquire().await) };
        match spawn_blocking(plan).await.map_err(|error| error.try_into_panic()) {
            Ok(planned) => planned,
            Err(Ok(panic)) => resume_unwind(panic),
            // The program is ending.
            Err(Err(_)) => std::future::pending().await,
        }
    }
}
