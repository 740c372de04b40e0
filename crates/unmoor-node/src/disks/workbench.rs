//! Mounts for the agent's own use, which no crash can leave behind for long.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rustix::io::Errno;
use rustix::mount::{MountFlags, UnmountFlags, mount, unmount};
use unmoor_volume::agent::FileSystem;

use super::block::Block;
use super::errors::failed;
use super::gate;
use super::store::make_private_folder;

pub struct Workbench(PathBuf);

impl Workbench {
    /// Clears away what an agent left that died between a mount and its detaching.
    pub fn open(run_dir: &Path) -> io::Result<Workbench> {
        let folder = std::path::absolute(run_dir.join("workbench"))?;
        make_private_folder(&folder)?;
        for entry in fs::read_dir(&folder).map_err(failed("list", &folder))? {
            clear(&entry?.path())?;
        }
        Ok(Workbench(folder))
    }

    /// The file system's top folder. The mount has no path, and ends when that is closed. If a pod has the file
    /// system too, the kernel gives both the same one.
    pub fn mount(&self, block: &Block, file_system: FileSystem, uuid: &str) -> io::Result<File> {
        let point = self.0.join(uuid);
        make_private_folder(&point)?;
        let flags = MountFlags::NOSUID | MountFlags::NODEV | MountFlags::NOEXEC;
        let mounted = mount(block.path(), &point, file_system.name(), flags, None);
        gate::pass("mounted", uuid);
        let top = mounted.map_err(failed("mount", &block.path())).and_then(|()| File::open(&point));
        clear(&point).and(top)
    }
}

fn clear(point: &Path) -> io::Result<()> {
    match unmount(point, UnmountFlags::DETACH) {
        Ok(()) | Err(Errno::INVAL) => fs::remove_dir(point).map_err(failed("remove", point)),
        Err(error) => Err(failed("unmount", point)(error)),
    }
}
