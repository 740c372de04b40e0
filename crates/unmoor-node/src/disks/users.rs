//! Asks the kernel whether a device is in use, and then looks for who to name.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, CWD, FileType, StatxFlags, major, makedev, minor, statx};

use super::block::Block;

/// Completes "loop3 is …".
pub fn of(block: &Block) -> io::Result<Option<String>> {
    let number = block.number().unwrap_or_default();
    match block.open_exclusively(false) {
        Err(error) if error.kind() == io::ErrorKind::ResourceBusy => {
            let holder = block.holders().first().map(|holder| format!("part of {}", holder.name));
            let named = holder.or_else(|| mount(number)).or_else(|| opener(number));
            return Ok(Some(
                named.unwrap_or_else(|| {
                    "in use: mounted where the agent cannot see, or swapped to".to_owned()
                }),
            ));
        }
        other => drop(other?),
    }
    // In Block mode nothing claims the device. The kubelet pins it with a loop device, and pods just open it.
    let pin = Block::all()?.into_iter().find(|other| other.backing_device() == Some(number));
    Ok(pin.map(|pin| format!("held by {}", pin.name)).or_else(|| opener(number)))
}

fn processes() -> impl Iterator<Item = (u32, PathBuf)> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((entry.file_name().to_str()?.parse().ok()?, entry.path())))
}

fn describe(pid: u32, folder: &Path) -> String {
    format!("process {pid} ({})", fs::read_to_string(folder.join("comm")).unwrap_or_default().trim())
}

fn mount(number: u64) -> Option<String> {
    let (wanted, mut namespaces) = (format!("{}:{}", major(number), minor(number)), HashSet::new());
    let mut unseen =
        processes().filter(|(_, folder)| namespaces.insert(fs::read_link(folder.join("ns/mnt")).ok()));
    unseen.find_map(|(pid, folder)| {
        let table = fs::read(folder.join("mountinfo")).ok()?;
        String::from_utf8_lossy(&table).lines().find_map(|line| match line.split(' ').collect::<Vec<_>>()[..]
        {
            [_, _, device, _, at, ..] if device == wanted => {
                Some(format!("mounted at {at} for {}", describe(pid, &folder)))
            }
            _ => None,
        })
    })
}

fn opener(number: u64) -> Option<String> {
    let is_the_device = |descriptor: &fs::DirEntry| {
        // Without this flag, a file on a hung NFS mount would hang the agent.
        statx(CWD, descriptor.path(), AtFlags::STATX_DONT_SYNC, StatxFlags::TYPE).is_ok_and(|found| {
            FileType::from_raw_mode(found.stx_mode.into()) == FileType::BlockDevice
                && makedev(found.stx_rdev_major, found.stx_rdev_minor) == number
        })
    };
    let has_it_open = |folder: &Path| {
        fs::read_dir(folder.join("fd")).into_iter().flatten().flatten().any(|d| is_the_device(&d))
    };
    let (pid, folder) =
        processes().find(|(pid, folder)| *pid != std::process::id() && has_it_open(folder))?;
    Some(format!("open in {}", describe(pid, &folder)))
}

/// A process that has a file open under a mount point, or works there. A worker sees it under another root.
pub fn of_mount(point: &Path) -> Option<String> {
    let own_part: PathBuf = point.components().rev().take(2).collect::<Vec<_>>().into_iter().rev().collect();
    let leads_there = |link: PathBuf| {
        fs::read_link(link).is_ok_and(|target| target.ancestors().any(|above| above.ends_with(&own_part)))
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
