//! The paths that PersistentVolumes name. They lie where a reboot clears them, since kernel names change.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use unmoor_runtime::lock;

use super::block::Block;
use super::errors::{failed, if_present};
use super::store::make_private_folder;

pub struct Links {
    folder: PathBuf,
    changing: Mutex<()>,
}

impl Links {
    pub fn open(run_dir: &Path) -> io::Result<Links> {
        let folder = std::path::absolute(run_dir.join("volumes"))?;
        make_private_folder(&folder)?;
        Ok(Links { folder, changing: Mutex::default() })
    }

    pub fn path(&self, uuid: &str) -> PathBuf {
        self.folder.join(uuid)
    }

    pub fn uuids(&self) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(&self.folder).map_err(failed("list", &self.folder))?;
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }

    pub fn target(&self, uuid: &str) -> Option<Block> {
        let target = fs::read_link(self.path(uuid)).ok()?;
        Some(Block {
            name: target.strip_prefix("/dev").unwrap_or(&target).to_string_lossy().replace('/', "!"),
        })
    }

    /// Any other link to the same device is stale, and goes first.
    pub fn set(&self, uuid: &str, block: &Block) -> io::Result<()> {
        let (_changing, path) = (lock(&self.changing), self.path(uuid));
        make_private_folder(&self.folder)?;
        for other in
            self.uuids()?.iter().filter(|other| *other == uuid || self.target(other).as_ref() == Some(block))
        {
            self.remove(other)?;
        }
        symlink(block.path(), &path).map_err(failed("create", &path))
    }

    pub fn remove(&self, uuid: &str) -> io::Result<()> {
        let path = self.path(uuid);
        if_present(fs::remove_file(&path)).map(drop).map_err(failed("remove", &path))
    }
}
