//! How hard the API server may be pressed.

use std::num::NonZeroU32;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::{Semaphore, SemaphorePermit};
use tokio::time::{Instant, sleep, sleep_until};

use crate::lock;

/// After this long without a 429, twice as many requests may be under way.
const QUIET: Duration = Duration::from_secs(2);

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
    /// Skips the queue, and the pause that another request was asked for. For the Lease and for keeping
    /// watches up, which must not starve.
    Urgent,
}

pub struct Limiter {
    slots: Semaphore,
    most: usize,
    window: Mutex<Window>,
    interval: Duration,
    next_start: Mutex<Instant>,
    paused_until: Mutex<Instant>,
    bulk_turn: tokio::sync::Mutex<()>,
}

/// How many requests the API server is thought to take at once.
struct Window {
    size: usize,
    /// Slots that are in use, and are not to be handed out again.
    excess: usize,
}

pub struct Slot<'a>(&'a Limiter, Option<SemaphorePermit<'a>>);

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let mut window = lock(&self.0.window);
        if let Some(permit) = self.1.take().filter(|_| window.excess > 0) {
            window.excess -= 1;
            permit.forget();
        }
    }
}

impl Limiter {
    pub fn new(limits: Limits) -> Limiter {
        let most = limits.concurrent.get() as usize;
        Limiter {
            slots: Semaphore::new(most),
            most,
            window: Mutex::new(Window { size: most, excess: 0 }),
            interval: limits.per_second.map_or(Duration::ZERO, |rate| Duration::from_secs(1) / rate.get()),
            next_start: Mutex::new(Instant::now()),
            paused_until: Mutex::new(Instant::now()),
            bulk_turn: tokio::sync::Mutex::new(()),
        }
    }

    pub async fn admit(&self, lane: Lane) -> Option<Slot<'_>> {
        let _turn = match lane {
            Lane::Urgent => return None,
            Lane::Bulk => Some(self.bulk_turn.lock().await),
            Lane::Normal => None,
        };
        let slot = Slot(self, self.slots.acquire().await.ok());
        loop {
            let start = {
                let mut next_start = lock(&self.next_start);
                let start = (*lock(&self.paused_until)).max(Instant::now()).max(*next_start);
                *next_start = start + self.interval;
                start
            };
            if start > Instant::now() {
                sleep_until(start).await;
            }
            if *lock(&self.paused_until) <= Instant::now() {
                return Some(slot);
            }
        }
    }

    /// For an urgent request that can wait as long as the API server has asked.
    pub async fn unpaused(&self) {
        let paused_until = *lock(&self.paused_until);
        sleep_until(paused_until).await;
    }

    /// Holds back requests, as a `Retry-After` asks.
    pub fn pause(&self, span: Duration) {
        let mut paused_until = lock(&self.paused_until);
        *paused_until = (*paused_until).max(Instant::now() + span);
    }

    /// For each 429. Of the requests that are under way, those that were not turned down are what the server takes.
    pub fn narrow(self: &Arc<Limiter>) {
        let mut window = lock(&self.window);
        let size = window.size.saturating_sub(self.slots.available_permits() + 1).max(1);
        let fewer = window.size - size;
        if fewer > 0 && window.size == self.most {
            tokio::spawn(self.clone().widen());
        }
        window.excess += fewer - self.slots.forget_permits(fewer);
        window.size = size;
    }

    /// By the clock and not by answers, so that one request that hangs cannot keep the others out.
    async fn widen(self: Arc<Limiter>) {
        loop {
            sleep(QUIET).await;
            let quiet_from = *lock(&self.paused_until) + QUIET;
            sleep_until(quiet_from).await;
            if *lock(&self.paused_until) + QUIET > quiet_from {
                continue;
            }
            let mut window = lock(&self.window);
            let more = window.size.min(self.most - window.size);
            let in_use = more.min(window.excess);
            (window.size, window.excess) = (window.size + more, window.excess - in_use);
            self.slots.add_permits(more - in_use);
            if window.size == self.most {
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::FutureExt;

    use super::*;

    fn take_all(limiter: &Limiter) -> Vec<Slot<'_>> {
        std::iter::from_fn(|| limiter.admit(Lane::Normal).now_or_never().flatten()).collect()
    }

    #[tokio::test]
    async fn a_burst_of_refusals_leaves_as_many_slots_as_were_not_refused() {
        let limiter = Arc::new(Limiter::new(Limits::default()));
        let mut slots = take_all(&limiter);
        while slots.len() > 3 {
            limiter.narrow();
            slots.pop();
        }
        drop(slots);
        assert_eq!(take_all(&limiter).len(), 3);
        (0..5).for_each(|_| limiter.narrow());
        assert_eq!(take_all(&limiter).len(), 1);
        limiter.pause(Duration::from_secs(60));
        assert!(take_all(&limiter).is_empty() && limiter.admit(Lane::Urgent).now_or_never().is_some());
    }
}
