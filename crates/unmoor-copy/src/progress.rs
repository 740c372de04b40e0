use std::time::Duration;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    /// The totals are still growing, and nothing has been written.
    #[default]
    Counting,
    Copying,
    Syncing,
    Done,
}

/// Files are all but directories. Bytes are their lengths, with holes and every hard link.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub phase: Phase,
    pub files: u64,
    pub bytes: u64,
    pub total_files: u64,
    pub total_bytes: u64,
    /// The part of `files` that a resumed copy found complete.
    pub skipped_files: u64,
    pub skipped_bytes: u64,
    /// Owners, extended attributes and the like that the destination refused.
    pub attributes_not_kept: u64,
    /// Since counting ended.
    pub elapsed: Duration,
}

impl Progress {
    /// Reaches 100 only once the copy is synced.
    pub fn percent(&self) -> u8 {
        // Empty files take time too.
        let work = |files: u64, bytes: u64| u128::from(files) * 4096 + u128::from(bytes);
        let (done, all) = (work(self.files, self.bytes), work(self.total_files, self.total_bytes));
        match self.phase {
            Phase::Done => 100,
            _ => (done * 100 / all.max(1)).min(99) as u8,
        }
    }

    /// The average so far, without what was skipped.
    pub fn bytes_per_second(&self) -> u64 {
        let copied = self.bytes.saturating_sub(self.skipped_bytes);
        if self.elapsed.is_zero() { 0 } else { (copied as f64 / self.elapsed.as_secs_f64()) as u64 }
    }
}
