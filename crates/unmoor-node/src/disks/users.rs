//! Asks the kernel whether a device is in use, and then looks for who to name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use rustix::fs::{AtFlags, CWD, FileType, StatxFlags, major, makedev, minor, statx};

use super::block::Block;
use super::errors::{failed, if_present};
use super::mount_table::mount_point;

/// Completes "loop3 is …". `must_know` is for a device that nothing else keeps from being erased while it is open.
/// What cannot be looked at is then an error.
pub fn of(block: &Block, must_know: bool) -> io::Result<Option<String>> {
    let number = block.number().unwrap_or_default();
    match block.open_exclusively(false) {
        Err(error) if error.kind() == io::ErrorKind::ResourceBusy => {
            let holder = block.holders().first().map(|holder| format!("part of {}", holder.name));
            let named = holder.or_else(|| mount(number)).or_else(|| opener(number).ok()?);
            return Ok(Some(
                named.unwrap_or_else(|| {
                    "in use: mounted where the agent cannot see, or swapped to".to_owned()
                }),
            ));
        }
        other => drop(other?),
    }
    // In Block mode nothing claims the device. The kubelet pins it with a loop device, and pods just open it.
    let pin = |other: Block| {
        Ok((other.backing_device()? == Some(number)).then(|| format!("held by {}", other.name)))
    };
    let opened = std::iter::once_with(|| opener(number));
    match first_found(Block::all()?.into_iter().map(pin).chain(opened)) {
        Err(cause) if must_know => {
            let message = format!("{} may be in use, since {cause}", block.name);
            Err(io::Error::new(io::ErrorKind::ResourceBusy, message))
        }
        found => Ok(found.unwrap_or_default()),
    }
}

/// A failure counts only if nothing is found.
fn first_found(looks: impl Iterator<Item = io::Result<Option<String>>>) -> io::Result<Option<String>> {
    let mut nothing = Ok(None);
    for look in looks {
        match look {
            Ok(Some(found)) => return Ok(Some(found)),
            other => nothing = nothing.and(other),
        }
    }
    nothing
}

fn processes() -> impl Iterator<Item = (u32, PathBuf)> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path())))
}

/// In a pod without the host's process IDs, the first process is the pod's `pause`, or in the agent's container.
fn ensure_all_processes_show() -> io::Result<()> {
    let first = Path::new("/proc/1/comm");
    let name = fs::read_to_string(first).map_err(failed("read", first))?;
    let mounts = |process: &str| fs::read_link(format!("/proc/{process}/ns/mnt")).ok();
    let is_in_our_container =
        std::env::var_os("KUBERNETES_SERVICE_HOST").is_some() && mounts("1") == mounts("self");
    if std::process::id() == 1 || name.trim() == "pause" || is_in_our_container {
        return Err(io::Error::other("the agent sees only its own pod's processes; give it hostPID: true"));
    }
    Ok(())
}

fn describe(pid: u32, folder: &Path) -> String {
    format!("process {pid} ({})", fs::read_to_string(folder.join("comm")).unwrap_or_default().trim())
}

fn mount(number: u64) -> Option<String> {
    let (wanted, mut namespaces) = (format!("{}:{}", major(number), minor(number)), HashSet::new());
    let mut unseen =
        processes().filter(|(_, folder)| namespaces.insert(fs::read_link(folder.join("ns/mnt")).ok()));
    unseen.find_map(|(pid, folder)| {
        let at = mount_point(&fs::read(folder.join("mountinfo")).ok()?, &wanted)?;
        Some(format!("mounted at {at} for {}", describe(pid, &folder)))
    })
}

fn opener(number: u64) -> io::Result<Option<String>> {
    let others = processes().filter(|(pid, _)| *pid != std::process::id());
    let looks = others.map(|(pid, folder)| match has_open(&folder, number) {
        // It has ended.
        Err(error) if matches!(error.raw_os_error(), Some(libc::ENOENT | libc::ESRCH)) => Ok(None),
        // Some systems shield their first process even from root. It is no pod's.
        Err(error) if pid == 1 && error.kind() == io::ErrorKind::PermissionDenied => Ok(None),
        Err(error) => Err(failed("see the open files of", &folder)(error)),
        Ok(is_open) => Ok(is_open.then(|| format!("open in {}", describe(pid, &folder)))),
    });
    first_found(looks.chain(std::iter::once_with(|| ensure_all_processes_show().map(|()| None))))
}

fn has_open(process: &Path, number: u64) -> io::Result<bool> {
    for descriptor in fs::read_dir(process.join("fd"))? {
        let path = descriptor?.path();
        // Without this flag, a file on a hung NFS mount would hang the agent.
        match statx(CWD, &path, AtFlags::STATX_DONT_SYNC, StatxFlags::TYPE) {
            Ok(found)
                if FileType::from_raw_mode(found.stx_mode.into()) == FileType::BlockDevice
                    && makedev(found.stx_rdev_major, found.stx_rdev_minor) == number =>
            {
                return Ok(true);
            }
            Ok(_) => {}
            // A file on FUSE or NFS may refuse to be examined. It matters only if the process itself does.
            Err(_) => drop(if_present(fs::read_link(&path))?),
        }
    }
    Ok(false)
}

/// A process that has a file open under a mount point, or works there. A worker sees it under another root.
pub fn of_mount(point: &Path, mounts: &Path) -> Option<String> {
    let own_part = point.strip_prefix(mounts).unwrap_or(point);
    let leads_there = |link: PathBuf| {
        fs::read_link(link).is_ok_and(|target| target.ancestors().any(|above| above.ends_with(own_part)))
    };
    let holds_it = |folder: &Path| {
        let open = ["fd", "map_files"]
            .into_iter()
            .flat_map(|list| fs::read_dir(folder.join(list)).into_iter().flatten().flatten());
        ["cwd", "root"]
            .map(|link| folder.join(link))
            .into_iter()
            .chain(open.map(|entry| entry.path()))
            .any(leads_there)
    };
    processes().find(|(_, folder)| holds_it(folder)).map(|(pid, folder)| describe(pid, &folder))
}
