//! Block devices, as sysfs shows them. A kernel name is never an identity.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use rustix::fs::{major, makedev, minor};

use super::errors::{failed, if_present};
use super::ioctl;

const CLASS: &str = "/sys/class/block";
const SECTOR_BYTES: u64 = 512;
const DELETED: &str = " (deleted)";
/// Others are taking free loop devices at the same time.
const ATTACH_ATTEMPTS: usize = 256;

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub name: String,
}

pub fn file_identity(path: &Path) -> String {
    format!("file:{}", path.display())
}

impl Block {
    pub fn all() -> io::Result<Vec<Block>> {
        Block::listed_in(Path::new(CLASS))
    }

    pub fn numbered(number: u64) -> Option<Block> {
        let target = fs::read_link(format!("/sys/dev/block/{}:{}", major(number), minor(number))).ok()?;
        Some(Block { name: target.file_name()?.to_str()?.to_owned() })
    }

    /// Every device that has an identity, of which there should be one.
    pub fn find(identity: &str) -> io::Result<Vec<Block>> {
        // Only a loop device whose file has this name is opened, since an open delays its detaching.
        let file_name = identity.strip_prefix("file:").and_then(|path| path.rsplit('/').next());
        let may_be = |block: &Block| {
            file_name.is_none_or(|name| block.backing_path().is_some_and(|path| path.contains(name)))
        };
        let (found, others): (Vec<Block>, Vec<Block>) =
            Block::all()?.into_iter().filter(may_be).partition(|block| block.is(identity));
        // A loop device that cannot be asked may be in use, and must not make its file look detached.
        let is_unknown = |block: &&Block| file_name.is_some() && block.backing().is_none() && may_be(block);
        match others.iter().find(is_unknown) {
            Some(block) => Err(block.cannot_be_asked()),
            None => Ok(found),
        }
    }

    pub fn attach(file: &Path) -> io::Result<Block> {
        let open =
            |path: &Path| File::options().read(true).write(true).open(path).map_err(failed("open", path));
        let (control, backing) = (open(Path::new("/dev/loop-control"))?, open(file)?);
        let mut attempts = 1..ATTACH_ATTEMPTS;
        loop {
            let number = ioctl::free_loop(&control).map_err(failed("get a loop device for", file))?;
            let attached = open(Path::new(&format!("/dev/loop{number}")))
                .and_then(|device| ioctl::attach(&device, &backing).map_err(failed("attach", file)));
            if attached.is_ok() || attempts.next().is_none() {
                return attached.map(|()| Block { name: format!("loop{number}") });
            }
            std::thread::yield_now();
        }
    }

    pub fn path(&self) -> PathBuf {
        Path::new("/dev").join(self.name.replace('!', "/"))
    }

    pub fn number(&self) -> Option<u64> {
        let text = self.attribute("dev")?;
        let (major, minor) = text.split_once(':')?;
        Some(makedev(major.parse().ok()?, minor.parse().ok()?))
    }

    pub fn bytes(&self) -> u64 {
        self.attribute("size").and_then(|sectors| sectors.parse::<u64>().ok()).unwrap_or_default()
            * SECTOR_BYTES
    }

    /// A disk that has died keeps its entry in sysfs.
    pub fn is_online(&self) -> bool {
        let error = File::open(self.path()).err().and_then(|error| error.raw_os_error());
        self.bytes() > 0 && !matches!(error, Some(libc::ENXIO | libc::ENODEV | libc::ENOMEDIUM))
    }

    /// Whether an ext4 or xfs superblock with this UUID is where it belongs. Cheap enough to ask often.
    pub fn has_superblock(&self, uuid: &str) -> bool {
        const MAGIC_AND_UUID: [(usize, &[u8], usize); 2] = [(1080, &[0x53, 0xef], 1128), (0, b"XFSB", 32)];
        let mut start = [0; 2048];
        let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
        File::open(self.path()).and_then(|device| device.read_exact_at(&mut start, 0)).is_ok()
            && MAGIC_AND_UUID.into_iter().any(|(magic_at, magic, uuid_at)| {
                start[magic_at..].starts_with(magic) && hex(&start[uuid_at..][..16]) == uuid.replace('-', "")
            })
    }

    /// What tells this device from every other, after a reboot too.
    pub fn identity(&self) -> Option<String> {
        if let Some(disk) = self.whole_disk() {
            return Some(format!(
                "part:{}+{}@{}",
                self.attribute("start")?,
                self.attribute("size")?,
                disk.identity()?
            ));
        }
        if let Some(path) = self.backing_path() {
            let backing = self.backing()?;
            let is_whole_file = backing.device == 0 && backing.offset == 0 && backing.size_limit == 0;
            return is_whole_file.then(|| format!("file:{}", path.strip_suffix(DELETED).unwrap_or(&path)));
        }
        if let Some(uuid) = self.attribute("dm/uuid") {
            // `LVM-`, then 32 characters for the group and 32 for the volume.
            return Some(
                uuid.strip_prefix("LVM-")
                    .and_then(|ids| ids.get(32..))
                    .map_or(format!("dm:{uuid}"), |id| format!("lvm:{id}")),
            );
        }
        let sources = [
            ("wwid", "wwid"),
            ("wwid", "device/wwid"),
            ("md", "md/uuid"),
            ("serial", "serial"),
            ("serial", "device/serial"),
        ];
        sources
            .into_iter()
            .find_map(|(sort, attribute)| Some(format!("{sort}:{}", self.attribute(attribute)?)))
    }

    pub fn is(&self, identity: &str) -> bool {
        let Some(path) = identity.strip_prefix("file:") else {
            return self.identity().as_deref() == Some(identity);
        };
        // A file has many paths: hard links, bind mounts, and what another mount namespace calls it.
        match (fs::metadata(path), self.backing()) {
            (_, None) => false,
            (Ok(file), Some(backing)) if (file.dev(), file.ino()) == (backing.file_system, backing.inode) => {
                true
            }
            _ => self.backing_path() == Some(format!("{path}{DELETED}")),
        }
    }

    pub fn is_partition(&self) -> bool {
        self.attribute("partition").is_some()
    }

    /// Whether this is a partition with the disk and the start of `identity`, and more sectors.
    pub fn extends(&self, identity: &str) -> bool {
        fn parts(identity: &str) -> Option<((&str, &str), u64)> {
            let (range, disk) = identity.strip_prefix("part:")?.split_once('@')?;
            let (start, size) = range.split_once('+')?;
            Some(((disk, start), size.parse().ok()?))
        }
        let Some((place, size)) = parts(identity).filter(|_| self.is_partition()) else { return false };
        self.identity().is_some_and(|own| parts(&own).is_some_and(|own| own.0 == place && own.1 > size))
    }

    pub fn lost_its_file(&self) -> bool {
        self.backing_path().is_some_and(|path| path.ends_with(DELETED))
    }

    /// This device, and each that holds its blocks.
    pub fn lineage(&self) -> Vec<Block> {
        let slaves = Block::listed_in(&self.folder().join("slaves")).unwrap_or_default();
        let below = self
            .whole_disk()
            .into_iter()
            .chain(slaves)
            .chain(self.backing_device().ok().flatten().and_then(Block::numbered));
        [self.clone()].into_iter().chain(below.flat_map(|block| block.lineage())).collect()
    }

    /// The device that this loop device is attached to. Fails if it has a backing, and cannot be asked which.
    pub fn backing_device(&self) -> io::Result<Option<u64>> {
        let Some(path) = self.backing_path() else { return Ok(None) };
        // A pod sees an empty file where the kubelet has bound a device.
        if fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() > 0) {
            return Ok(None);
        }
        match self.backing() {
            Some(backing) => Ok(Some(backing.device).filter(|device| *device != 0)),
            None if self.backing_path().is_none() => Ok(None),
            None => Err(self.cannot_be_asked()),
        }
    }

    /// A discard on a loop device punches a hole in its file. The setting outlasts a detach.
    pub fn allow_discards(&self, allowed: bool) -> io::Result<()> {
        let most = self.attribute("queue/discard_max_hw_bytes").filter(|_| allowed).unwrap_or("0".to_owned());
        let path = self.folder().join("queue/discard_max_bytes");
        if self.attribute("queue/discard_max_bytes").as_ref() == Some(&most) {
            return Ok(());
        }
        fs::write(&path, most).map_err(failed("write", &path))
    }

    fn cannot_be_asked(&self) -> io::Error {
        let message = format!("{} cannot be asked what it is attached to", self.path().display());
        io::Error::new(io::ErrorKind::ResourceBusy, message)
    }

    pub fn holders(&self) -> Vec<Block> {
        Block::listed_in(&self.folder().join("holders")).unwrap_or_default()
    }

    /// Fails with `ResourceBusy` while it is mounted in any namespace, swapped to, or part of another device.
    pub fn open_exclusively(&self, write: bool) -> io::Result<File> {
        let path = self.path();
        let file = File::options().read(true).write(write).custom_flags(libc::O_EXCL).open(&path);
        let file = file.map_err(failed("open", &path))?;
        let found = file.metadata()?;
        if !found.file_type().is_block_device() || Some(found.rdev()) != self.number() {
            return Err(io::Error::other(format!(
                "{} is not the kernel's device {}",
                path.display(),
                self.name
            )));
        }
        Ok(file)
    }

    fn whole_disk(&self) -> Option<Block> {
        self.attribute("partition")?;
        let folder = fs::canonicalize(self.folder()).ok()?;
        Some(Block { name: folder.parent()?.file_name()?.to_str()?.to_owned() })
    }

    fn backing_path(&self) -> Option<String> {
        self.name.starts_with("loop").then(|| self.attribute("loop/backing_file")).flatten()
    }

    fn backing(&self) -> Option<ioctl::Backing> {
        self.backing_path()?;
        ioctl::backing(&File::open(self.path()).ok()?).ok()
    }

    fn folder(&self) -> PathBuf {
        Path::new(CLASS).join(&self.name)
    }

    fn attribute(&self, name: &str) -> Option<String> {
        let text = String::from_utf8_lossy(&fs::read(self.folder().join(name)).ok()?).trim().to_owned();
        (!text.is_empty()).then_some(text)
    }

    fn listed_in(folder: &Path) -> io::Result<Vec<Block>> {
        let entries = fs::read_dir(folder).map_err(failed("list", folder))?;
        entries.map(|entry| Ok(Block { name: entry?.file_name().to_string_lossy().into_owned() })).collect()
    }
}

/// The device that a path leads to. The inner error says why there is none.
pub fn at(path: &Path) -> io::Result<Result<Block, Missing>> {
    Ok(match if_present(fs::metadata(path)).map_err(failed("look at", path))? {
        Some(found) if !found.file_type().is_block_device() => Err(Missing::NotADevice),
        found => found
            .and_then(|found| Block::numbered(found.rdev()))
            .filter(|block| block.bytes() > 0)
            .ok_or(Missing::Nothing),
    })
}

pub enum Missing {
    Nothing,
    NotADevice,
}

#[cfg(test)]
mod tests {
    use rustix::thread::{Gid, Uid, set_thread_gid, set_thread_groups, set_thread_uid};
    use unmoor_sandbox::{Scratch, Tier};

    use super::*;

    const NOBODY: u32 = 65534;

    #[test]
    fn a_loop_device_that_cannot_be_asked_does_not_make_its_file_look_detached() {
        if !Tier::Devices.available() {
            return;
        }
        let scratch = Scratch::new().unwrap();
        let device = scratch.disk("attached.img", 1 << 20).unwrap();
        let find = |name: &str| Block::find(&file_identity(&scratch.path().join(name)));
        assert_eq!(Vec::from_iter(find("attached.img").unwrap().iter().map(Block::path)), [device]);

        // This thread can still read sysfs, but can open no device.
        let without_rights = || {
            set_thread_groups(&[]).unwrap();
            set_thread_gid(Gid::from_raw(NOBODY)).unwrap();
            set_thread_uid(Uid::from_raw(NOBODY)).unwrap();
            (find("attached.img"), find("unrelated.img"))
        };
        let (attached, unrelated) = std::thread::scope(|scope| scope.spawn(without_rights).join().unwrap());
        assert_eq!(attached.unwrap_err().kind(), io::ErrorKind::ResourceBusy);
        assert_eq!(unrelated.unwrap(), []);
    }
}
