//! The same calls for a file that is open and for one that must not be opened.

use std::ffi::{CStr, CString};
use std::os::fd::{AsRawFd, OwnedFd};

use rustix::fs::{self, AtFlags, CWD, Mode, Timestamps, XattrFlags};
use rustix::io::{Errno, Result};

#[derive(Clone, Copy)]
pub enum Inode<'a> {
    Open(&'a OwnedFd),
    /// An `O_PATH` descriptor of a symlink, FIFO, socket or device. It is reached through `/proc`, since
    /// its name could be swapped for a symlink.
    Pinned(&'a OwnedFd),
}

impl Inode<'_> {
    /// Each name ends in a NUL.
    pub fn list_extended(self) -> Result<Vec<u8>> {
        fetch(|names| match self {
            Inode::Open(fd) => fs::flistxattr(fd, names),
            Inode::Pinned(fd) => fs::listxattr(path(fd), names),
        })
    }

    pub fn get_extended(self, name: &CStr) -> Result<Vec<u8>> {
        fetch(|value| match self {
            Inode::Open(fd) => fs::fgetxattr(fd, name, value),
            Inode::Pinned(fd) => fs::getxattr(path(fd), name, value),
        })
    }

    pub fn set_extended(self, name: &CStr, value: &[u8]) -> Result<()> {
        match self {
            Inode::Open(fd) => fs::fsetxattr(fd, name, value, XattrFlags::empty()),
            Inode::Pinned(fd) => fs::setxattr(path(fd), name, value, XattrFlags::empty()),
        }
    }

    pub fn remove_extended(self, name: &CStr) -> Result<()> {
        match self {
            Inode::Open(fd) => fs::fremovexattr(fd, name),
            Inode::Pinned(fd) => fs::removexattr(path(fd), name),
        }
    }

    pub fn set_mode(self, mode: Mode) -> Result<()> {
        match self {
            Inode::Open(fd) => fs::fchmod(fd, mode),
            Inode::Pinned(fd) => fs::chmod(path(fd), mode),
        }
    }

    pub fn set_times(self, times: &Timestamps) -> Result<()> {
        match self {
            Inode::Open(fd) => fs::futimens(fd, times),
            Inode::Pinned(fd) => fs::utimensat(CWD, path(fd), times, AtFlags::empty()),
        }
    }
}

fn path(fd: &OwnedFd) -> String {
    format!("/proc/self/fd/{}", fd.as_raw_fd())
}

/// Tries a buffer that nearly always suffices, and then the largest that the kernel fills.
fn fetch(get: impl Fn(&mut [u8]) -> Result<usize>) -> Result<Vec<u8>> {
    let with = |buffer: &mut [u8]| get(buffer).map(|length| buffer[..length].to_vec());
    match with(&mut [0; 256]) {
        Err(Errno::RANGE) => with(&mut vec![0; 64 << 10]),
        fetched => fetched,
    }
}

pub struct Extended {
    pub name: CString,
    pub value: Vec<u8>,
}
