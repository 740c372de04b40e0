//! Locks and threads.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Runs what may take long without holding up the other tasks of this thread.
pub(crate) fn aside_if<T>(is_costly: bool, work: impl FnOnce() -> T) -> T {
    if is_costly { tokio::task::block_in_place(work) } else { work() }
}

/// A panic in one planner must not stop the others.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
