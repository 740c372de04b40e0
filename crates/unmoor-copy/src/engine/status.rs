//! What the threads of a copy share: its progress, and the first thing that went wrong.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::time::Instant;

use crate::request::Watch;
use crate::{Cause, Error, Phase, Progress};

pub struct Status<'a> {
    watched: Mutex<(Progress, Watch<'a>)>,
    copying_since: OnceLock<Instant>,
    stopped: OnceLock<()>,
    failure: Mutex<Option<Error>>,
    destination: PathBuf,
}

impl<'a> Status<'a> {
    pub fn new(watch: Watch<'a>, destination: PathBuf) -> Self {
        Status {
            watched: Mutex::new((Progress::default(), watch)),
            copying_since: OnceLock::new(),
            stopped: OnceLock::new(),
            failure: Mutex::default(),
            destination,
        }
    }

    pub fn begin(&self, phase: Phase) -> Result<(), Error> {
        self.check()?;
        if phase == Phase::Copying {
            self.copying_since.get_or_init(Instant::now);
        }
        self.advance(|progress| progress.phase = phase)
    }

    /// Tells the watcher, and fails if the copy is to stop.
    pub fn advance(&self, change: impl FnOnce(&mut Progress)) -> Result<(), Error> {
        let (progress, watch) = &mut *self.watched.lock().unwrap();
        change(progress);
        progress.elapsed = self.copying_since.get().map(Instant::elapsed).unwrap_or_default();
        if watch(progress).is_break() {
            self.note(Err(self.cancelled()));
        }
        self.check()
    }

    pub fn not_kept(&self, attributes: u64) {
        if attributes > 0 {
            self.watched.lock().unwrap().0.attributes_not_kept += attributes;
        }
    }

    /// Fails once the copy is to stop. That error only unwinds: the first one noted is reported.
    pub fn check(&self) -> Result<(), Error> {
        self.stopped.get().map_or(Ok(()), |()| Err(self.cancelled()))
    }

    /// An error stops every thread.
    pub fn note(&self, result: Result<(), Error>) {
        if let Err(error) = result {
            self.failure.lock().unwrap().get_or_insert(error);
            self.stopped.get_or_init(|| ());
        }
    }

    pub fn finish(&self) -> Result<Progress, Error> {
        if let Some(error) = self.failure.lock().unwrap().take() {
            return Err(error);
        }
        // It is too late to cancel.
        let _ = self.begin(Phase::Done);
        Ok(self.watched.lock().unwrap().0)
    }

    fn cancelled(&self) -> Error {
        Cause::Cancelled.at(&self.destination)
    }
}
