//! A source directory and the directory that it is copied to.

use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustix::fs::{Mode, Stat, fchmod};

use super::directory::Directory;
use super::inode::Inode;
use super::job::Job;
use super::{attributes, lustre};
use crate::Error;

/// Every task, uncommitted file and subdirectory holds a reference. When the last goes, nothing more will
/// change in the target, and it gets the source's mode and times.
pub struct Pair<'a> {
    pub job: &'a Job<'a>,
    pub source: Arc<Directory>,
    pub target: Arc<Directory>,
    /// This copy made the target, so nothing in it is replaced.
    pub fresh: bool,
    /// The [batch](super::commit::Batch) syncs the target's file system.
    pub batched: bool,
    /// New files in the target start with an ACL that their source may not have.
    pub passes_on_acl: bool,
    /// An unfinished file in the target could not be removed.
    pub has_debris: AtomicBool,
    unnamed: Option<Unnamed<'a>>,
    /// None if the target only holds the copy of one file.
    original: Option<Stat>,
    parent: Option<Arc<Pair<'a>>>,
}

/// For a target that stands under a temporary name: has it synced and named. Dropping this removes the target.
pub type Unnamed<'a> = Box<dyn FnOnce() -> Result<(), Error> + Send + Sync + 'a>;

/// A directory, and whether this copy made it.
type Made = (Arc<Directory>, bool);

impl<'a> Pair<'a> {
    pub fn for_one_file(
        job: &'a Job<'a>,
        source: Arc<Directory>,
        target: Arc<Directory>,
    ) -> Result<Arc<Self>, Error> {
        Pair::new(job, source, (target, false))?.prepare(None)
    }

    pub fn top(
        job: &'a Job<'a>,
        source: Arc<Directory>,
        original: Stat,
        target: Made,
        batched: bool,
    ) -> Result<Arc<Self>, Error> {
        let mut pair = Pair::new(job, source, target)?;
        pair.batched = batched;
        pair.prepare(Some(original))
    }

    pub fn child(
        self: &Arc<Self>,
        source: Arc<Directory>,
        original: Stat,
        target: Made,
        unnamed: Option<Unnamed<'a>>,
    ) -> Result<Arc<Self>, Error> {
        let mut pair = Pair::new(self.job, source, target)?;
        pair.unnamed = unnamed;
        pair.batched = self.batched && pair.target.identity.device == self.target.identity.device;
        pair.parent = Some(self.clone());
        pair.prepare(Some(original))
    }

    pub fn is_unnamed(&self) -> bool {
        self.unnamed.is_some()
    }

    fn new(job: &'a Job<'a>, source: Arc<Directory>, (target, fresh): Made) -> Result<Self, Error> {
        let passes_on_acl = attributes::may_have_default_acl(&*target.fd()?);
        Ok(Pair {
            job,
            source,
            target,
            fresh,
            batched: false,
            passes_on_acl,
            has_debris: AtomicBool::new(false),
            unnamed: None,
            original: None,
            parent: None,
        })
    }

    fn prepare(mut self, original: Option<Stat>) -> Result<Arc<Self>, Error> {
        let is_read_only = |stat: &Stat| !Mode::from_raw_mode(stat.st_mode).contains(Mode::RWXU);
        // An earlier copy of a read-only directory is read-only too. If this fails, so does the first write.
        if !self.fresh && original.as_ref().is_some_and(is_read_only) {
            let mode = Mode::from_raw_mode(self.target.own_stat()?.st_mode);
            let _ = fchmod(self.target.fd()?, mode | Mode::RWXU);
        }
        if !self.fresh && self.job.resume {
            self.job.names.remove_stale(&self.target)?;
        }
        self.original = original;
        Ok(Arc::new(self))
    }

    fn finish(&self, original: &Stat) -> Result<(), Error> {
        let (source, target) = (self.source.fd()?, self.target.fd()?);
        let wanted = attributes::read(Inode::Open(&source)).map_err(self.source.blame())?;
        self.job.status.not_kept(wanted.layout.is_some_and(|it| !lustre::set_layout(&target, &it)).into());
        let not_kept = attributes::apply(
            Inode::Open(&target),
            original,
            &wanted.extended,
            self.passes_on_acl || !self.fresh,
        );
        self.job.status.not_kept(not_kept.map_err(self.target.blame())?);
        if self.batched {
            return Ok(());
        }
        self.target.sync()
    }
}

impl Drop for Pair<'_> {
    fn drop(&mut self) {
        if let Some(original) = self.original
            && self.job.status.check().is_ok()
            && !std::thread::panicking()
        {
            let finished = self.finish(&original);
            let whole = self.unnamed.take().filter(|_| finished.is_ok() && !self.has_debris.load(Relaxed));
            self.job.status.note(finished.and(whole.map_or(Ok(()), |name| name())));
        }
        self.unnamed = None;
        // A loop, since a deep tree would overflow the stack.
        while let Some(mut parent) = self.parent.take().and_then(Arc::into_inner) {
            self.parent = parent.parent.take();
        }
    }
}

/// As `mkdir -p` does, but synced.
pub fn make_parents(existing: &Arc<Directory>, names: &[OsString]) -> Result<Arc<Directory>, Error> {
    names.iter().try_fold(existing.clone(), |parent, name| {
        let (child, _) = parent.make(name, Mode::from_raw_mode(0o777))?;
        parent.sync().map(|()| child)
    })
}
