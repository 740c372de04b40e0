//! Job storage, mounted on the node at `mounts/<uuid>.<id>/<name>`. No unmount is ever forced or lazy.

use std::fs::{self, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;
use std::process::Command;

use rustix::fs::{CWD, FileType, Mode, mknodat};
use unmoor_api::{MountReport, MountRequest, ReadyDevice};
use unmoor_volume::agent::Job;

use super::block::Block;
use super::errors::{failed, if_present};
use super::store::{make_private_folder, open_to_all};
use super::{Disks, gate, users};

/// In Block mode the mount is a small file system with only this in it. It is busy while that is open.
const DEVICE: &str = "device";

impl Disks {
    /// Removes the mounts that the job does not want, and returns those that would not go.
    pub(super) fn unmount_others(&self, job: &Job) -> io::Result<Vec<MountReport>> {
        let mut stuck = Vec::new();
        for entry in fs::read_dir(&self.mounts).map_err(failed("list", &self.mounts))? {
            let (folder, name) =
                entry.map(|entry| (entry.path(), entry.file_name().to_string_lossy().into_owned()))?;
            let Some((_, id)) = name.split_once('.').filter(|(uuid, _)| *uuid == job.uuid) else { continue };
            if job.mounts.iter().all(|wanted| wanted.id != id) {
                gate::pass("unmount", &job.name);
                let report = |error: io::Error| MountReport {
                    id: id.to_owned(),
                    path: folder.display().to_string(),
                    problem: error.to_string(),
                };
                stuck.extend(self.unmount(&folder).err().map(report));
            }
        }
        Ok(stuck)
    }

    pub(super) fn mount_wanted(&self, job: &Job, device: &ReadyDevice) -> Vec<MountReport> {
        let mount = |wanted: &MountRequest| {
            let point = self.mounts.join(format!("{}.{}", job.uuid, wanted.id)).join(&wanted.name);
            let path = if device.fs_type.is_empty() { point.join(DEVICE) } else { point.clone() };
            let problem = self
                .mount(job, wanted, device, &point)
                .err()
                .map(|error| error.to_string())
                .unwrap_or_default();
            MountReport { id: wanted.id.clone(), path: path.display().to_string(), problem }
        };
        job.mounts.iter().map(mount).collect()
    }

    fn mount(&self, job: &Job, wanted: &MountRequest, device: &ReadyDevice, point: &Path) -> io::Result<()> {
        let block = Block { name: device.name.clone() };
        if !is_mount_point(point)? {
            gate::pass("mount", &job.name);
            // While nothing is mounted on it, the job can neither write here nor mistake it for empty storage.
            make_private_folder(point)?;
            point.parent().map(open_to_all).transpose()?;
            let mut mount = Command::new("mount");
            match device.fs_type.as_str() {
                "" => mount.args(["-t", "tmpfs", "-o", "nosuid,noexec,dev,size=4k,mode=755", "tmpfs"]),
                fs_type => mount.args(["-t", fs_type, "-o", "nosuid,nodev"]).arg(block.path()),
            };
            self.tools.run(mount.arg(point))?;
            tracing::info!(volume = job.name, "mounted at {}", point.display());
        }
        let [user, group] = [wanted.user_id, wanted.group_id].map(|id| u32::try_from(id).ok());
        let mut handed_over = point.to_owned();
        if device.fs_type.is_empty() {
            handed_over.push(DEVICE);
            if !handed_over.try_exists()? {
                let number = block.number().ok_or_else(|| io::Error::other("the device has gone"))?;
                mknodat(CWD, &handed_over, FileType::BlockDevice, Mode::RUSR | Mode::WUSR, number)
                    .map_err(failed("create", &handed_over))?;
            }
        } else if fs::metadata(point)?.uid() == 0 {
            // The user could not read it, and so could not copy the whole storage. fsck makes it again.
            let _ = fs::remove_dir(point.join("lost+found"));
            fs::set_permissions(point, Permissions::from_mode(0o700))?;
        } else {
            return Ok(());
        }
        chown(&handed_over, user, group).map_err(failed("hand over", &handed_over))
    }

    fn unmount(&self, folder: &Path) -> io::Result<()> {
        for entry in fs::read_dir(folder).map_err(failed("list", folder))? {
            let point = entry?.path();
            if is_mount_point(&point)? {
                let named = |error: io::Error| match users::of_mount(&point) {
                    Some(user) => {
                        io::Error::other(format!("{} is held by {user}, until that lets go", point.display()))
                    }
                    None => error,
                };
                self.tools.run(Command::new("umount").arg(&point)).map_err(named)?;
                tracing::info!("unmounted {}", point.display());
            }
            fs::remove_dir(&point).map_err(failed("remove", &point))?;
        }
        fs::remove_dir(folder).map_err(failed("remove", folder))
    }
}

pub fn is_mount_point(path: &Path) -> io::Result<bool> {
    let Some(parent) = if_present(fs::metadata(path.parent().unwrap_or(path)))? else { return Ok(false) };
    match fs::metadata(path) {
        // A file system that has shut down answers nothing, and is mounted all the same.
        Err(error) if error.raw_os_error() == Some(libc::EIO) => Ok(true),
        found => Ok(if_present(found)?.is_some_and(|found| found.dev() != parent.dev())),
    }
}
