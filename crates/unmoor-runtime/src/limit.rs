//! How hard the API server may be pressed.

use std::num::NonZeroU32;
use std::sync::Mutex;
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep_until};

use crate::lock;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Requests under way at once, not counting open watches.
    pub concurrent: NonZeroU32,
    pub per_second: Option<NonZeroU32>,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { concurrent: const { NonZeroU32::new(32).unwrap() }, per_second: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lane {
    Normal,
    /// The tail of a large batch. At most one such request stands ahead of a normal one.
    Bulk,
    /// Skips the queue, but not a `Retry-After`. For the Lease, which must not starve.
    Urgent,
}

pub struct Limiter {
    slots: Semaphore,
    interval: Duration,
    next_start: Mutex<Instant>,
    paused_until: Mutex<Instant>,
    bulk_turn: tokio::sync::Mutex<()>,
}

impl Limiter {
    pub fn new(limits: Limits) -> Limiter {
        Limiter {
            slots: Semaphore::new(limits.concurrent.get() as usize),
            interval: limits.per_second.map_or(Duration::ZERO, |rate| Duration::from_secs(1) / rate.get()),
            next_start: Mutex::new(Instant::now()),
            paused_until: Mutex::new(Instant::now()),
            bulk_turn: tokio::sync::Mutex::new(()),
        }
    }

    pub async fn admit(&self, lane: Lane) -> Option<SemaphorePermit<'_>> {
        let _turn = if lane == Lane::Bulk { Some(self.bulk_turn.lock().await) } else { None };
        let slot = if lane == Lane::Urgent { None } else { self.slots.acquire().await.ok() };
        loop {
            let paused_until = *lock(&self.paused_until);
            let mut start = paused_until.max(Instant::now());
            if lane != Lane::Urgent {
                let mut next_start = lock(&self.next_start);
                start = start.max(*next_start);
                *next_start = start + self.interval;
            }
            if start > Instant::now() {
                sleep_until(start).await;
            }
            if *lock(&self.paused_until) <= Instant::now() {
                return slot;
            }
        }
    }

    /// Holds back every request, as a `Retry-After` asks.
    pub fn pause(&self, span: Duration) {
        let mut paused_until = lock(&self.paused_until);
        *paused_until = (*paused_until).max(Instant::now() + span);
    }
}
