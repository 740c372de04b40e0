//! The log line that records an erasure.

use unmoor_core::Erasure;

/// `uid` is that of the object that was written.
pub(crate) fn record(erasure: &Erasure, kind: &str, uid: &str) {
    let Erasure { claim, volume, handle, bytes, cause, is_put_off } = erasure;
    let what = if *is_put_off { "deleted, and its data stays" } else { "erased" };
    tracing::info!(target: TARGET, claim, volume, handle, bytes, cause, kind, uid, "{what}");
}

/// By this a log filter picks these lines.
pub const TARGET: &str = "unmoor_erasures";
