//! Job storage, mounted on the node. No unmount is ever forced or lazy.

use std::fs::{self, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
use std::path::Path;
use std::process::Command;

use rustix::fs::{CWD, FileType, Mode, OFlags, fstat, mknodat, open, openat};
use rustix::mount::mount_bind;
use unmoor_api::names::SCRATCH_FOLDER;
use unmoor_api::{MountReport, MountRequest, ReadyDevice, SharedFolder};
use unmoor_volume::agent::{DiskGoal, Job};

use super::block::Block;
use super::errors::failed;
use super::mount_points::{DEVICE, is_mount_point};
use super::{Disks, gate, users};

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
        let shared = if let DiskGoal::Share(shared) = &job.goal { shared.as_ref() } else { None };
        let mount = |wanted: &MountRequest| {
            let (point, path) = self.paths(&job.uuid, wanted, device.fs_type.is_empty() && shared.is_none());
            let mounted = self.claim_point(&job.uuid, wanted, &point).and_then(|()| match shared {
                Some(_) if is_mount_point(&point)? => Ok(()),
                Some(shared) => bind(shared, wanted, &point),
                None => self.mount(job, wanted, device, &point),
            });
            let problem = mounted.err().map(|error| error.to_string()).unwrap_or_default();
            MountReport { id: wanted.id.clone(), path: path.display().to_string(), problem }
        };
        job.mounts.iter().map(mount).collect()
    }

    fn mount(&self, job: &Job, wanted: &MountRequest, device: &ReadyDevice, point: &Path) -> io::Result<()> {
        let block = Block { name: device.name.clone() };
        if !is_mount_point(point)? {
            gate::pass("mount", &job.name);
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

    fn unmount(&self, entry: &Path) -> io::Result<()> {
        for point in self.points_of(entry)? {
            if is_mount_point(&point)? {
                let named = |error: io::Error| match users::of_mount(&point, &self.mounts) {
                    Some(user) => {
                        io::Error::other(format!("{} is held by {user}, until that lets go", point.display()))
                    }
                    None => error,
                };
                self.tools.run(Command::new("umount").arg(&point)).map_err(named)?;
                tracing::info!("unmounted {}", point.display());
            }
        }
        self.free_points(entry)
    }
}

/// The folder's user could put a link in its place, so it is opened first, and that very folder is bound.
fn bind(shared: &SharedFolder, wanted: &MountRequest, point: &Path) -> io::Result<()> {
    let path = Path::new(&shared.root).join(SCRATCH_FOLDER).join(&shared.path);
    let flags = OFlags::PATH | OFlags::DIRECTORY | OFlags::CLOEXEC;
    let below = |folder, name| openat(folder, name, flags | OFlags::NOFOLLOW, Mode::empty());
    let opened = open(&shared.root, flags, Mode::empty())
        .and_then(|root| [SCRATCH_FOLDER].into_iter().chain(shared.path.split('/')).try_fold(root, below));
    let folder = opened.map_err(|error| {
        let hint = "the node must have that file system mounted, and the chart's agent.sharedFileSystems must list it";
        io::Error::other(format!("cannot open {}: {error}; {hint}", path.display()))
    })?;
    if i64::from(fstat(&folder)?.st_uid) != wanted.user_id {
        return Err(io::Error::other(format!(
            "{} does not belong to user {}",
            path.display(),
            wanted.user_id
        )));
    }
    mount_bind(format!("/proc/self/fd/{}", folder.as_raw_fd()), point).map_err(failed("mount", &path))
}
