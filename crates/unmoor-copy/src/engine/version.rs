//! Tells whether a file has changed while it was read.

use std::os::fd::OwnedFd;
use std::time::{Duration, SystemTime};

use rustix::fs::{AtFlags, Stat, StatxFlags, fstat, statx};

use super::attempt::Attempt;
use crate::Cause;

/// File times come from a clock that moves in steps of at most this.
const TICK: Duration = Duration::from_millis(10);
/// Lustre keeps whole seconds.
const COARSE_TICK: Duration = Duration::from_secs(1);

/// When the contents or the attributes last changed. No program can set this time.
pub fn changed_at(stat: &Stat) -> Duration {
    Duration::new(stat.st_ctime.try_into().unwrap_or(0), stat.st_ctime_nsec as u32)
}

/// Waits until a write would give the file another time than it has.
pub fn outlast_tick(stat: &Stat) {
    let tick = if stat.st_ctime_nsec == 0 { COARSE_TICK + TICK } else { TICK };
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    // A server's clock may be far ahead of ours, and then tells nothing.
    if let Some(left) =
        changed_at(stat).saturating_add(tick).checked_sub(now).filter(|left| *left <= 2 * tick)
    {
        std::thread::sleep(left);
    }
}

pub fn ensure_unchanged(file: &OwnedFd, before: &Stat) -> Result<(), Cause> {
    // Only this makes an NFS client ask its server, and `fstat` then has the answer too. Old kernels lack it.
    let _ = statx(file, c"", AtFlags::EMPTY_PATH | AtFlags::STATX_FORCE_SYNC, StatxFlags::BASIC_STATS);
    let version = |stat: &Stat| (stat.st_size, stat.st_mtime, stat.st_mtime_nsec, changed_at(stat));
    if version(&fstat(file).to("examine")?) == version(before) { Ok(()) } else { Err(Cause::Changed) }
}
