//! Tells a watch that is quiet from one that is dead.
//!
//! Kubernetes sends no heartbeat, and bookmarks come once a minute at best. But it does end a watch at the time that
//! was asked for. So each watch is short, the next goes on from its last version, and one that is overdue is dead.

use std::ops::RangeInclusive;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};

const SECONDS: RangeInclusive<u64> = 16..=23;
/// For the watch that replaces a dead one, so that it soon shows whether that helped.
const TRIAL_SECONDS: u64 = 2;
const PATIENCE: Duration = Duration::from_secs(5);
/// Errors that last longer are more than a restart of the API server.
const OUTAGE: Duration = Duration::from_secs(10);
/// Longer than an API server lets a request wait in its queue.
const TO_OPEN: Duration = Duration::from_secs(20);

const _: () = assert!(*SECONDS.end() + PATIENCE.as_secs() < 30 && TO_OPEN.as_secs() < 30);

/// Nothing came when something had to.
pub struct Dead;

/// Of the watches of one kind, one after the other.
#[derive(Default)]
pub struct Pulse {
    /// Since the last sign of life.
    pub deaths: u32,
    /// When the first of the attempts began that have failed since the last good list.
    pub failing_since: Option<std::time::Instant>,
}

impl Pulse {
    /// How long the next watch is to last.
    pub fn seconds(&self) -> u64 {
        if self.deaths == 1 { TRIAL_SECONDS } else { fastrand::u64(SECONDS) }
    }

    pub fn keeps_failing(&self) -> bool {
        self.failing_since.is_some_and(|since| since.elapsed() > OUTAGE)
    }

    /// Whether a new connection has not helped.
    pub fn is_lost(&self) -> bool {
        self.deaths > 1
    }
}

pub async fn opening<T>(request: impl Future<Output = T>) -> Result<T, Dead> {
    timeout_at(Instant::now() + TO_OPEN, request).await.map_err(|_| Dead)
}

/// Waits for the next part of a watch that is to end at `end`. One that is late but still delivers is alive.
pub async fn next<T>(end: Instant, part: impl Future<Output = T>) -> Result<T, Dead> {
    timeout_at(end.max(Instant::now()) + PATIENCE, part).await.map_err(|_| Dead)
}
