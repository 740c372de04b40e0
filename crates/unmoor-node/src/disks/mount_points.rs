//! Where job storage is mounted. `mounts/<uuid>.<id>` is a folder that holds the mount point, or for a mount with a
//! path of its own, a link to it. Either way a volume's mounts are found by their names.

use std::fs;
use std::io;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, StatxAttributes, StatxFlags, statx};
use unmoor_api::MountRequest;

use super::errors::{failed, if_present};
use super::store::{make_private_folder, open_to_all};
use super::{Disks, MOUNT_POINTS};

/// In Block mode the mount is a small file system with only this in it. It is busy while that is open.
pub const DEVICE: &str = "device";
const RAW: &str = "raw";

/// A job's path is known before the type of its storage is, so for raw storage it is a link to the device.
fn device_link(point: &Path) -> Option<PathBuf> {
    (point.extension()? == RAW).then(|| point.with_extension(""))
}

impl Disks {
    /// Makes the mount point, unless it is another mount's.
    pub(super) fn claim_point(&self, uuid: &str, wanted: &MountRequest, point: &Path) -> io::Result<()> {
        let _turn = self.turn(MOUNT_POINTS);
        let entry = self.mounts.join(format!("{uuid}.{}", wanted.id));
        let inner = point.strip_prefix(&self.mounts).unwrap_or(point);
        if wanted.folder.is_some() && fs::read_link(&entry).ok().as_deref() != Some(inner) {
            let mut entries = fs::read_dir(&self.mounts).map_err(failed("list", &self.mounts))?.flatten();
            if entries.any(|other| fs::read_link(other.path()).is_ok_and(|target| target == inner)) {
                return Err(io::Error::other(format!(
                    "{} still has an earlier job's storage",
                    point.display()
                )));
            }
            symlink(inner, &entry).map_err(failed("create", &entry))?;
        }
        if !is_mount_point(point)? {
            // While nothing is mounted on it, the job can neither write here nor mistake it for empty storage.
            make_private_folder(point)?;
            self.below_mounts(point).skip(1).try_for_each(open_to_all)?;
        }
        match device_link(point) {
            Some(link) if !link.is_symlink() => {
                symlink(point.join(DEVICE), &link).map_err(failed("create", &link))
            }
            _ => Ok(()),
        }
    }

    /// The mount point, and the path that the job is given.
    pub(super) fn paths(&self, uuid: &str, wanted: &MountRequest, is_raw: bool) -> (PathBuf, PathBuf) {
        let folder = wanted.folder.clone().unwrap_or_else(|| format!("{uuid}.{}", wanted.id));
        let path = self.mounts.join(folder).join(&wanted.name);
        match (is_raw, &wanted.folder) {
            (false, _) => (path.clone(), path),
            (true, None) => (path.clone(), path.join(DEVICE)),
            (true, Some(_)) => (path.with_extension(RAW), path),
        }
    }

    /// The mount points that an entry of the mounts folder stands for.
    pub(super) fn points_of(&self, entry: &Path) -> io::Result<Vec<PathBuf>> {
        match fs::read_link(entry) {
            Ok(inner) => Ok(vec![self.mounts.join(inner)]),
            Err(_) => fs::read_dir(entry).map_err(failed("list", entry))?.map(|it| Ok(it?.path())).collect(),
        }
    }

    /// Removes an entry and its mount points, on which nothing is mounted.
    pub(super) fn free_points(&self, entry: &Path) -> io::Result<()> {
        let _turn = self.turn(MOUNT_POINTS);
        for point in self.points_of(entry)? {
            if let Some(link) = device_link(&point) {
                if_present(fs::remove_file(&link)).map_err(failed("remove", &link))?;
            }
            if_present(fs::remove_dir(&point)).map_err(failed("remove", &point))?;
            // Other mounts may still lie in these.
            self.below_mounts(&point).skip(1).for_each(|folder| drop(fs::remove_dir(folder)));
        }
        let removed = if entry.is_symlink() { fs::remove_file(entry) } else { fs::remove_dir(entry) };
        if_present(removed).map(drop).map_err(failed("remove", entry))
    }

    fn below_mounts<'a>(&'a self, point: &'a Path) -> impl Iterator<Item = &'a Path> {
        point.ancestors().take_while(|folder| *folder != self.mounts)
    }
}

pub fn is_mount_point(path: &Path) -> io::Result<bool> {
    // A folder that is bound from the same file system has no device of its own. Linux says so from 5.8 on.
    let found = statx(CWD, path, AtFlags::STATX_DONT_SYNC | AtFlags::SYMLINK_NOFOLLOW, StatxFlags::empty());
    if found.is_ok_and(|found| found.stx_attributes.contains(StatxAttributes::MOUNT_ROOT)) {
        return Ok(true);
    }
    let Some(parent) = if_present(fs::metadata(path.parent().unwrap_or(path)))? else { return Ok(false) };
    match fs::metadata(path) {
        // A file system that has shut down, or a shared folder that was removed, is mounted all the same.
        Err(error) if matches!(error.raw_os_error(), Some(libc::EIO | libc::ESTALE)) => Ok(true),
        found => Ok(if_present(found)?.is_some_and(|found| found.dev() != parent.dev())),
    }
}
