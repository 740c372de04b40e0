//! A temporary folder that takes its mounts and loop devices with it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::watchdog::Watchdog;
use crate::{Error, tool};

pub(crate) const PREFIX: &str = "unmoor-scratch-";
const RELEASE: &str = include_str!("release.sh");

/// When it is dropped, or this process dies in any way, what is mounted under it is unmounted, the loop
/// devices on its files are detached, and it is removed. A device in use goes when its last user does.
#[derive(Debug)]
pub struct Scratch {
    path: PathBuf,
    _watchdog: Watchdog,
}

impl Scratch {
    pub fn new() -> Result<Scratch, Error> {
        let dir = tempfile::Builder::new().prefix(PREFIX).rand_bytes(12).tempdir();
        let dir = dir.map_err(Error::io("create a temporary folder".into()))?;
        // The kernel reports mount points and backing files by their real paths.
        let path = dir.path().canonicalize().map_err(Error::file("resolve", dir.path()))?;
        // The pause lets the other watchdogs kill whatever might attach another device.
        let watchdog = Watchdog::start(&format!("sleep 1\n{RELEASE}"), path.as_os_str())?;
        let _ = dir.keep();
        Ok(Scratch { path, _watchdog: watchdog })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The loop devices whose backing file, deleted or not, lies under this folder.
    pub fn loops(&self) -> Vec<PathBuf> {
        // A file that was opened in a mount namespace that has since ended may have lost the start of
        // its path, so only the folder's own random name is compared.
        let ours = |file: &str| Path::new(file).iter().any(|part| Some(part) == self.path.file_name());
        let devices = fs::read_dir("/sys/block").into_iter().flatten().flatten();
        let mut loops: Vec<_> = devices
            .filter(|device| {
                fs::read_to_string(device.path().join("loop/backing_file")).is_ok_and(|file| ours(&file))
            })
            .map(|device| Path::new("/dev").join(device.file_name()))
            .collect();
        loops.sort();
        loops
    }

    /// Stands for a raw disk: a loop device on the new sparse file `name`.
    pub fn disk(&self, name: &str, bytes: u64) -> Result<PathBuf, Error> {
        let file = self.entry(name)?;
        File::create_new(&file).and_then(|file| file.set_len(bytes)).map_err(Error::file("create", &file))?;
        let device = tool::output(tool::command("losetup").args(["--find", "--show"]).arg(&file))?;
        Ok(device.trim().into())
    }

    /// Stands for a disk that fills up: the new folder `name`, with room for `bytes`.
    pub fn mount_tmpfs(&self, name: &str, bytes: u64) -> Result<PathBuf, Error> {
        let dir = self.entry(name)?;
        fs::create_dir(&dir).map_err(Error::file("create", &dir))?;
        // To tmpfs, a size of 0 means no limit.
        let size = format!("size={}", bytes.max(1));
        tool::output(tool::command("mount").args(["-t", "tmpfs", "-o", &size, "tmpfs"]).arg(&dir))?;
        Ok(dir)
    }

    /// Refuses a name that leads out of the folder, where nothing would clean up.
    fn entry(&self, name: &str) -> Result<PathBuf, Error> {
        if Path::new(name).components().all(|part| matches!(part, std::path::Component::Normal(_))) {
            return Ok(self.path.join(name));
        }
        Err(Error::io(format!("make {name:?} in a scratch folder"))(std::io::ErrorKind::InvalidInput.into()))
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let mut release = tool::command("sh");
        if let Err(error) = tool::output(release.args(["-c", RELEASE, "unmoor-scratch"]).arg(&self.path)) {
            tracing::warn!("cannot clean up {}: {error}", self.path.display());
        }
    }
}
