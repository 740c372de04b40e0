//! The requests of the loop driver, ext4 and xfs. Unlike a tool, they act on the very device that was checked.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;

use unmoor_volume::agent::FileSystem;

const LOOP_SET_FD: libc::Ioctl = 0x4C00;
const LOOP_CLR_FD: libc::Ioctl = 0x4C01;
const LOOP_GET_STATUS64: libc::Ioctl = 0x4C05;
const LOOP_SET_CAPACITY: libc::Ioctl = 0x4C07;
const LOOP_CTL_GET_FREE: libc::Ioctl = 0x4C82;
const EXT4_IOC_RESIZE_FS: libc::Ioctl = libc::_IOW::<u64>(b'f' as u32, 16);
const XFS_IOC_FSGEOMETRY_V1: libc::Ioctl = libc::_IOR::<XfsGeometry>(b'X' as u32, 100);
const XFS_IOC_FSGROWFSDATA: libc::Ioctl = libc::_IOW::<XfsGrowth>(b'X' as u32, 110);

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

/// `struct xfs_fsop_geom_v1`.
#[repr(C)]
#[derive(Default)]
struct XfsGeometry {
    block_bytes: u32,
    layout: [u32; 6],
    inode_percent: u32,
    blocks: u64,
    rest: [u64; 9],
}

/// `struct xfs_growfs_data`.
#[repr(C)]
struct XfsGrowth {
    blocks: u64,
    inode_percent: u32,
}

const _: () = assert!(size_of::<Backing>() == 232 && size_of::<XfsGeometry>() == 112);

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

/// Gives a loop device the size that its file has now.
pub fn follow_backing(device: &File) -> io::Result<()> {
    with_number(device, LOOP_SET_CAPACITY, 0).map(drop)
}

/// Grows the mounted file system that `top` is in to `bytes`. The kernel journals that.
pub fn fill(top: &File, file_system: FileSystem, bytes: u64) -> io::Result<()> {
    if file_system == FileSystem::Ext4 {
        let blocks: u64 = bytes / rustix::fs::fstatvfs(top)?.f_bsize;
        // SAFETY: the descriptor is open, and the kernel reads one `u64`. It refuses to shrink.
        return checked(unsafe { libc::ioctl(top.as_raw_fd(), EXT4_IOC_RESIZE_FS, &raw const blocks) })
            .map(drop);
    }
    let mut now = XfsGeometry::default();
    // SAFETY: the descriptor is open, and the kernel writes as many bytes as the request's number says.
    checked(unsafe { libc::ioctl(top.as_raw_fd(), XFS_IOC_FSGEOMETRY_V1, &raw mut now) })?;
    let growth = XfsGrowth { blocks: bytes / u64::from(now.block_bytes), inode_percent: now.inode_percent };
    // The same request shrinks.
    if growth.blocks <= now.blocks {
        return Ok(());
    }
    // SAFETY: the descriptor is open, and the kernel reads one `xfs_growfs_data`.
    checked(unsafe { libc::ioctl(top.as_raw_fd(), XFS_IOC_FSGROWFSDATA, &raw const growth) }).map(drop)
}
