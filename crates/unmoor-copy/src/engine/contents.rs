//! Copies a regular file's bytes by the fastest means that works: a reflink, `copy_file_range`, or plain
//! reads and writes.

use std::cell::RefCell;
use std::num::NonZeroU64;
use std::ops::Range;
use std::os::fd::OwnedFd;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rustix::fs::{Advice, SeekFrom, Stat, copy_file_range, fadvise, ftruncate, ioctl_ficlone, seek};
use rustix::io::{Errno, pread, pwrite, retry_on_intr};

use super::attempt::Attempt;
use super::status::Status;
use crate::{Cause, Error};

/// The most that is copied between two chances to cancel.
pub const CHUNK: u64 = 8 << 20;
const BUFFER: usize = 512 << 10;
const BLOCK: usize = 4096;
const LARGEST_PAGE: u64 = 64 << 10;

/// What has been refused once is not tried for later files.
#[derive(Default)]
pub struct Refused {
    reflink: AtomicBool,
    range: AtomicBool,
}

/// An open file, and how to put its path on an error.
pub struct End<'a> {
    pub fd: &'a OwnedFd,
    pub blame: &'a dyn Fn(Cause) -> Error,
}

pub struct Transfer<'a, 'b> {
    pub from: End<'a>,
    pub to: End<'a>,
    pub refused: &'a Refused,
    pub status: &'a Status<'b>,
}

impl Transfer<'_, '_> {
    /// Copies as many bytes as the source had at `stat`.
    pub fn run(&self, stat: &Stat) -> Result<(), Error> {
        let length = stat.st_size as u64;
        if length == 0 || (stat.st_blocks == 0 && length <= LARGEST_PAGE) {
            return self.to_its_end(length);
        }
        if self.reflink()? {
            return self.advance(length);
        }
        let is_sparse = (stat.st_blocks as u64) < length / 512;
        let mut done = 0;
        while done < length {
            let data = if is_sparse { self.next_data(done, length)? } else { done..length };
            let chunk = data.start..data.end.min(data.start + CHUNK);
            // Not every file system tells where its holes are, so zeros are looked for too.
            let rest = if is_sparse { chunk.clone() } else { self.in_kernel(chunk.clone())? };
            self.through_buffer(rest, is_sparse)?;
            if length > CHUNK {
                // This starts the write to disk, which then overlaps the next chunk and not the sync.
                let _ = fadvise(self.to.fd, chunk.start, NonZeroU64::new(CHUNK), Advice::DontNeed);
            }
            self.advance(chunk.end - done)?;
            done = chunk.end;
        }
        if is_sparse {
            ftruncate(self.to.fd, length).to("write").map_err(self.to.blame)?;
        }
        Ok(())
    }

    /// A file in `/proc` says that it is empty, and one in `/sys` that it fills a page.
    fn to_its_end(&self, counted: u64) -> Result<(), Error> {
        let mut done = 0;
        while let read @ 1.. = self.one_buffer(done..done + BUFFER as u64, true)? {
            done += read;
            self.advance(0)?;
        }
        if done > 0 {
            ftruncate(self.to.fd, done).to("write").map_err(self.to.blame)?;
        }
        self.advance(counted)
    }

    fn advance(&self, bytes: u64) -> Result<(), Error> {
        self.status.advance(|progress| progress.bytes = progress.bytes.saturating_add(bytes))
    }

    fn reflink(&self) -> Result<bool, Error> {
        if self.refused.reflink.load(Relaxed) {
            return Ok(false);
        }
        match ioctl_ficlone(self.to.fd, self.from.fd) {
            Err(error) if is_refusal(error) => self.refused.reflink.store(true, Relaxed),
            cloned => return cloned.map(|()| true).to("write").map_err(self.to.blame),
        }
        Ok(false)
    }

    /// Empty, at the end, if only a hole is left.
    fn next_data(&self, from: u64, length: u64) -> Result<Range<u64>, Error> {
        let find = |what| seek(self.from.fd, what);
        let data = find(SeekFrom::Data(from)).and_then(|start| Ok(start..find(SeekFrom::Hole(start))?));
        match data {
            Ok(data) if !data.is_empty() => Ok(data.start.min(length)..data.end.min(length)),
            Err(Errno::NXIO) if find(SeekFrom::End(0)).is_ok_and(|end| end >= length) => Ok(length..length),
            Err(Errno::NXIO) => Err((self.from.blame)(Cause::Changed)),
            // Reading it all is always right.
            _ => Ok(from..length),
        }
    }

    /// Returns what it could not copy.
    fn in_kernel(&self, mut range: Range<u64>) -> Result<Range<u64>, Error> {
        while !range.is_empty() && !self.refused.range.load(Relaxed) {
            let (mut from, mut to, length) = (range.start, range.start, (range.end - range.start) as usize);
            match copy_file_range(self.from.fd, Some(&mut from), self.to.fd, Some(&mut to), length) {
                // Some file systems refuse in this way. A read tells that from the end of the file.
                Ok(0) => break,
                Err(Errno::INTR) => {}
                Err(error) if is_refusal(error) => self.refused.range.store(true, Relaxed),
                copied => range.start += copied.to("copy").map_err(self.to.blame)? as u64,
            }
        }
        Ok(range)
    }

    fn through_buffer(&self, mut range: Range<u64>, skip_zeros: bool) -> Result<(), Error> {
        while !range.is_empty() {
            match self.one_buffer(range.clone(), skip_zeros)? {
                0 => return Err((self.from.blame)(Cause::Changed)),
                read => range.start += read,
            }
        }
        Ok(())
    }

    /// Returns how much it copied, which is nothing at the end of the file.
    fn one_buffer(&self, range: Range<u64>, skip_zeros: bool) -> Result<u64, Error> {
        thread_local!(static SPACE: RefCell<Vec<u8>> = RefCell::new(vec![0; BUFFER]));
        SPACE.with_borrow_mut(|buffer| {
            let buffer = &mut buffer[..BUFFER.min((range.end - range.start) as usize)];
            let read = retry_on_intr(|| pread(self.from.fd, &mut *buffer, range.start));
            let read = read.to("read").map_err(self.from.blame)?;
            self.write(&buffer[..read], range.start, skip_zeros).map(|()| read as u64)
        })
    }

    fn write(&self, mut bytes: &[u8], mut offset: u64, skip_zeros: bool) -> Result<(), Error> {
        let is_hole = |block: &[u8]| skip_zeros && *block == [0; BLOCK][..block.len()];
        while !bytes.is_empty() {
            let data = bytes.chunks(BLOCK).take_while(|block| !is_hole(block)).map(<[u8]>::len).sum();
            let passed = match data {
                0 => bytes.len().min(BLOCK),
                _ => retry_on_intr(|| pwrite(self.to.fd, &bytes[..data], offset))
                    .and_then(|written| if written == 0 { Err(Errno::IO) } else { Ok(written) })
                    .to("write")
                    .map_err(self.to.blame)?,
            };
            (bytes, offset) = (&bytes[passed..], offset + passed as u64);
        }
        Ok(())
    }
}

/// The ways in which kernels, file systems and seccomp filters say "not here".
fn is_refusal(error: Errno) -> bool {
    use Errno as E;
    [E::XDEV, E::OPNOTSUPP, E::NOSYS, E::NOTTY, E::INVAL, E::PERM, E::ACCESS, E::BADF, E::TXTBSY, E::AGAIN]
        .contains(&error)
}
