//! The loop driver's requests. Unlike `losetup`, they act on the very device that was checked.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

const LOOP_SET_FD: libc::Ioctl = 0x4C00;
const LOOP_CLR_FD: libc::Ioctl = 0x4C01;
const LOOP_GET_STATUS64: libc::Ioctl = 0x4C05;
const LOOP_CTL_GET_FREE: libc::Ioctl = 0x4C82;

/// The kernel's `struct loop_info64`.
#[repr(C)]
#[derive(Default)]
pub struct Backing {
    pub file_system: u64,
    pub inode: u64,
    /// Not zero if the backing file is itself a device.
    pub device: u64,
    pub offset: u64,
    pub size_limit: u64,
    rest: [u64; 24],
}

const _: () = assert!(size_of::<Backing>() == 232);

fn with_number(file: &File, request: libc::Ioctl, number: libc::c_int) -> io::Result<libc::c_int> {
    // SAFETY: the descriptor is open, and each request that gets here takes a number or nothing.
    checked(unsafe { libc::ioctl(file.as_raw_fd(), request, number as libc::c_ulong) })
}

fn checked(answer: libc::c_int) -> io::Result<libc::c_int> {
    if answer < 0 { Err(io::Error::last_os_error()) } else { Ok(answer) }
}

pub fn free_loop(control: &File) -> io::Result<libc::c_int> {
    with_number(control, LOOP_CTL_GET_FREE, 0)
}

pub fn attach(device: &File, backing: &File) -> io::Result<()> {
    with_number(device, LOOP_SET_FD, backing.as_raw_fd()).map(drop)
}

/// Takes effect when the device is closed for the last time.
pub fn detach(device: &File) -> io::Result<()> {
    with_number(device, LOOP_CLR_FD, 0).map(drop)
}

pub fn backing(device: &File) -> io::Result<Backing> {
    let mut backing = Backing::default();
    // SAFETY: the descriptor is open, and the kernel writes one `loop_info64`, which is the size of `Backing`.
    checked(unsafe { libc::ioctl(device.as_raw_fd(), LOOP_GET_STATUS64, &raw mut backing) })?;
    Ok(backing)
}
