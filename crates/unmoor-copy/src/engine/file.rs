//! Copies anything but a directory.

use std::ffi::OsStr;
use std::os::fd::OwnedFd;
use std::sync::Arc;

use rustix::fs::{self, Access, AtFlags, FileType, Mode, OFlags, Stat};
use rustix::io::Errno;

use super::attempt::Attempt;
use super::commit::{Batch, Staged};
use super::contents::{CHUNK, End, Refused, Transfer};
use super::count::{Amount, length};
use super::directory::{Identity, is_directory, kind, look, open_to_read};
use super::inode::{Extended, Inode};
use super::job::Job;
use super::links::Links;
use super::locate::Ends;
use super::pair::{Pair, make_parents};
use super::{attributes, count, lustre, version};
use crate::{Cause, Error, Phase};

/// Nobody else may open a file before it has its owner and mode.
const PRIVATE: Mode = Mode::RUSR.union(Mode::WUSR);

/// A file's name in the source, and in the target.
type Naming<'a> = (&'a OsStr, &'a OsStr);

/// A copy whose whole source is one file.
pub fn copy_alone<'a>(job: &'a Job<'a>, ends: &Ends, names: Naming, stat: &Stat) -> Result<(), Error> {
    count::add(job.status, stat)?;
    job.status.begin(Phase::Copying)?;
    let place = Pair::for_one_file(job, ends.source.clone(), make_parents(&ends.existing, &ends.missing)?)?;
    FileCopier::new(job, &Batch::default(), None).copy(&place, names, kind(stat))?;
    place.target.sync()
}

pub struct FileCopier<'a, 'b> {
    job: &'a Job<'a>,
    batch: &'b Batch<'a>,
    links: Option<&'b Links>,
    refused: Refused,
}

impl<'a, 'b> FileCopier<'a, 'b> {
    pub fn new(job: &'a Job<'a>, batch: &'b Batch<'a>, links: Option<&'b Links>) -> Self {
        FileCopier { job, batch, links, refused: Refused::default() }
    }

    pub fn copy(&self, place: &Arc<Pair<'a>>, names: Naming, listed_as: FileType) -> Result<(), Error> {
        let (name, new_name) = names;
        let (status, blame) = (self.job.status, place.target.about(new_name));
        let (source, stat) = open(&*place.source.fd()?, name, listed_as).map_err(place.source.about(name))?;
        let directory = place.target.fd()?;
        let old = if place.fresh { None } else { look(&directory, new_name).map_err(&blame)? };

        let claim = self.links.filter(|_| stat.st_nlink > 1).map(|links| links.claim(&stat)).transpose()?;
        let first_copy = claim.as_ref().map_or(Ok(None), |claim| claim.first_copy()).map_err(&blame)?;
        let record = |name: &OsStr| {
            if let Some(claim) = claim.as_ref().filter(|_| first_copy.is_none()) {
                status.not_kept((!claim.record(&directory, name).map_err(&blame)?).into());
            }
            Ok(())
        };

        if let Some(old) = &old {
            let is_complete = match first_copy {
                Some(first_copy) => Identity::of(old) == first_copy,
                None if self.job.resume && looks_complete(old, &stat, place.batched) => {
                    self.renew_attributes(place, names, (&source, &stat), old)?
                }
                None => false,
            };
            if is_complete {
                return record(new_name).and_then(|()| self.skipped(length(&stat)));
            }
            may_replace(&directory, new_name, old, &stat).map_err(&blame)?;
        }

        let (staged, unreported) = match claim.as_ref().filter(|_| first_copy.is_some()) {
            Some(claim) => {
                let link = |directory: &OwnedFd, name: &OsStr| claim.link_to_first_copy(directory, name);
                (Staged::create(place, new_name, link)?.0, length(&stat))
            }
            None if listed_as == FileType::RegularFile => (self.regular(place, names, &source, &stat)?, 0),
            None => (self.special(place, names, &source, &stat)?, 0),
        };
        record(staged.temporary())?;
        drop(claim);
        match waits_for_batch(place, &stat) && !place.is_unnamed() {
            true => self.batch.add(staged, Amount { files: 1, bytes: length(&stat) })?,
            false => staged.rename()?,
        }
        status.advance(|progress| {
            progress.files += 1;
            progress.bytes = progress.bytes.saturating_add(unreported);
        })
    }

    fn regular(
        &self,
        place: &Arc<Pair<'a>>,
        (name, new_name): Naming,
        source: &OwnedFd,
        stat: &Stat,
    ) -> Result<Staged<'a>, Error> {
        version::outlast_tick(stat);
        let wanted = attributes::read(Inode::Open(source)).map_err(place.source.about(name))?;
        let (staged, copy) = self.create(place, new_name, wanted.layout.as_ref())?;
        let from = End { fd: source, blame: &place.source.about(name) };
        let to = End { fd: &copy, blame: &place.target.about(new_name) };
        Transfer { from, to, refused: &self.refused, status: self.job.status }.run(stat)?;
        version::ensure_unchanged(source, stat).map_err(place.source.about(name))?;
        let not_kept = attributes::apply(Inode::Open(&copy), stat, &wanted.extended, place.passes_on_acl);
        self.job.status.not_kept(not_kept.map_err(place.target.about(new_name))?);
        if !waits_for_batch(place, stat) {
            fs::fsync(&copy).to("sync").map_err(place.target.about(new_name))?;
        }
        Ok(staged)
    }

    /// An empty file with this layout, or if that is refused, with the default one.
    fn create(
        &self,
        place: &Arc<Pair<'a>>,
        name: &OsStr,
        layout: Option<&Extended>,
    ) -> Result<(Staged<'a>, OwnedFd), Error> {
        let create = |more: OFlags| {
            let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC | more;
            Staged::create(place, name, |directory, name| fs::openat(directory, name, flags, PRIVATE))
        };
        if let Some(layout) = layout {
            let (staged, copy) = create(lustre::WITHOUT_LAYOUT)?;
            if lustre::set_layout(&copy, layout) {
                return Ok((staged, copy));
            }
            self.job.status.not_kept(1);
        }
        create(OFlags::empty())
    }

    fn special(
        &self,
        place: &Arc<Pair<'a>>,
        (name, new_name): Naming,
        source: &OwnedFd,
        stat: &Stat,
    ) -> Result<Staged<'a>, Error> {
        let (staged, ()) = if kind(stat) == FileType::Symlink {
            let text = fs::readlinkat(source, c"", []).to("read").map_err(place.source.about(name))?;
            Staged::create(place, new_name, |directory, name| fs::symlinkat(&text, directory, name))?
        } else {
            Staged::create(place, new_name, |directory, name| {
                fs::mknodat(directory, name, kind(stat), PRIVATE, stat.st_rdev as _)
            })?
        };
        let copy = match open(&*place.target.fd()?, staged.temporary(), kind(stat)) {
            // A hard link that was swapped in could be to something outside the root.
            Ok((copy, made)) => {
                if made.st_nlink > 1 {
                    Err(Cause::Changed)
                } else {
                    Ok(copy)
                }
            }
            Err(cause) => Err(cause),
        };
        let copy = copy.map_err(place.target.about(new_name))?;
        self.keep_attributes(
            place,
            (name, new_name),
            (Inode::Pinned(source), Inode::Pinned(&copy)),
            stat,
            place.passes_on_acl,
        )?;
        Ok(staged)
    }

    /// The source's mode or owner may have changed since an earlier try. False if it must be copied again for that.
    fn renew_attributes(
        &self,
        place: &Pair,
        names: Naming,
        (source, stat): (&OwnedFd, &Stat),
        old: &Stat,
    ) -> Result<bool, Error> {
        let is_newer = version::changed_at(stat) > version::changed_at(old);
        if stat.st_mode == old.st_mode && !is_newer {
            return Ok(true);
        }
        let found = open(&*place.target.fd()?, names.1, FileType::RegularFile).ok();
        // Its other names may lie outside the root.
        let Some((copy, _)) =
            found.filter(|(_, now)| Identity::of(now) == Identity::of(old) && now.st_nlink == 1)
        else {
            return Ok(false);
        };
        self.keep_attributes(place, names, (Inode::Open(source), Inode::Open(&copy)), stat, true)?;
        if !place.batched {
            fs::fsync(&copy).to("sync").map_err(place.target.about(names.1))?;
        }
        Ok(true)
    }

    fn keep_attributes(
        &self,
        place: &Pair,
        (name, new_name): Naming,
        (source, copy): (Inode, Inode),
        stat: &Stat,
        may_have_acl: bool,
    ) -> Result<(), Error> {
        let extended = attributes::read(source).map_err(place.source.about(name))?.extended;
        let not_kept = attributes::apply(copy, stat, &extended, may_have_acl);
        self.job.status.not_kept(not_kept.map_err(place.target.about(new_name))?);
        Ok(())
    }

    fn skipped(&self, bytes: u64) -> Result<(), Error> {
        self.job.status.advance(|progress| {
            progress.files += 1;
            progress.skipped_files += 1;
            progress.bytes = progress.bytes.saturating_add(bytes);
            progress.skipped_bytes = progress.skipped_bytes.saturating_add(bytes);
        })
    }
}

/// A large file is worth a sync of its own, and an interruption then does not lose it.
fn waits_for_batch(place: &Pair, stat: &Stat) -> bool {
    place.batched && length(stat) <= CHUNK
}

/// Opens a regular file for reading, and only pins anything else.
fn open(directory: &OwnedFd, name: &OsStr, expected: FileType) -> Result<(OwnedFd, Stat), Cause> {
    // Without `NONBLOCK`, a FIFO that was swapped in would hang the copy.
    let flags = if expected == FileType::RegularFile { OFlags::NONBLOCK } else { OFlags::PATH };
    let fd = match open_to_read(directory, name, flags) {
        // A file server holds a lease on it, and is giving that up.
        Err(Errno::AGAIN) => open_to_read(directory, name, OFlags::empty()).to("open")?,
        Err(Errno::LOOP) => return Err(Cause::Changed),
        opened => opened.to("open")?,
    };
    let stat = fs::fstat(&fd).to("examine")?;
    if kind(&stat) == expected { Ok((fd, stat)) } else { Err(Cause::Changed) }
}

/// Our own files under their final names are whole, so this only has to tell them from older ones.
fn looks_complete(copy: &Stat, source: &Stat, is_local: bool) -> bool {
    // Lustre keeps whole seconds.
    let same_fraction = copy.st_mtime_nsec == source.st_mtime_nsec || (!is_local && copy.st_mtime_nsec == 0);
    [kind(copy), kind(source)] == [FileType::RegularFile; 2]
        && (copy.st_size, copy.st_mtime) == (source.st_size, source.st_mtime)
        && same_fraction
}

/// A rename would replace a write-protected file, which `cp` refuses to do. An earlier copy of a source
/// that is itself write-protected is the exception.
fn may_replace(directory: &OwnedFd, name: &OsStr, old: &Stat, source: &Stat) -> Result<(), Cause> {
    if is_directory(old) {
        return Err(Errno::ISDIR).to("put a file there");
    }
    let may_be_our_copy =
        old.st_mode == source.st_mode && !Mode::from_raw_mode(old.st_mode).contains(Mode::WUSR);
    if kind(old) == FileType::RegularFile
        && !may_be_our_copy
        && fs::accessat(directory, name, Access::WRITE_OK, AtFlags::empty()) == Err(Errno::ACCESS)
    {
        return Err(Errno::ACCESS).to("replace");
    }
    Ok(())
}
