//! The state folder: one record for each piece of storage, and the sparse files.

use std::collections::BTreeMap;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use unmoor_runtime::lock;
use unmoor_volume::agent::{DiskRecord, Folders, Inventory, Place, Pool, Room};

use super::errors::{failed, if_present};

pub struct Store {
    records: PathBuf,
    files: PathBuf,
    /// A file that has the room for one record, so that a full disk cannot stop the deletion that would free it.
    spare: Mutex<PathBuf>,
    inventory: Mutex<Arc<Inventory>>,
}

pub fn make_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path).map_err(failed("create", path))
}

/// Makes the creation or removal of a file survive a power cut.
pub fn sync_folder_of(path: &Path) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    File::open(folder).and_then(|folder| folder.sync_all()).map_err(failed("sync", folder))
}

impl Store {
    pub fn open(node: &str, state_dir: &Path, run_dir: &Path) -> io::Result<Store> {
        let state_dir = fs::canonicalize(state_dir).map_err(failed("find", state_dir))?;
        let (records, files) = (state_dir.join("records"), state_dir.join("volumes"));
        [&records, &files].into_iter().try_for_each(|folder| make_private_folder(folder))?;
        sync_folder_of(&records).and_then(|()| sync_folder_of(&state_dir))?;
        let run_dir: PathBuf = std::path::absolute(run_dir)?.components().collect();
        let [state, run, shown] = [&state_dir, &run_dir, &files].map(|path| path.display().to_string());
        let folders = Folders { state, run };
        let mut inventory =
            Inventory { node: node.to_owned(), folders, files: shown, ..Inventory::default() };
        for entry in fs::read_dir(&records).map_err(failed("list", &records))? {
            let path = entry?.path();
            match path.extension().and_then(|extension| extension.to_str()) {
                // Working on without a record could hand its device to another volume.
                Some("json") => {
                    let record = read(&path).map_err(failed("read the record", &path))?;
                    inventory.records.insert(record.uuid.clone(), record);
                }
                Some("new") => fs::remove_file(&path).map_err(failed("remove", &path))?,
                _ => {}
            }
        }
        let spare = Mutex::new(state_dir.join("spare"));
        let store = Store { records, files, spare, inventory: Mutex::new(Arc::new(inventory)) };
        store.keep_spare();
        store.measure(BTreeMap::new())?;
        Ok(store)
    }

    pub fn inventory(&self) -> Arc<Inventory> {
        lock(&self.inventory).clone()
    }

    pub fn get(&self, uuid: &str) -> Option<DiskRecord> {
        lock(&self.inventory).records.get(uuid).cloned()
    }

    pub fn file(&self, uuid: &str) -> PathBuf {
        self.files.join(format!("{uuid}.img"))
    }

    /// Returns once the record would survive a power cut.
    pub fn put(&self, record: &DiskRecord) -> io::Result<()> {
        let path = self.record_path(&record.uuid);
        let (new, text) = (path.with_extension("new"), serde_json::to_vec_pretty(record)?);
        let write = |through: &Path| {
            let mut file = File::options().write(true).create(true).truncate(false).open(through)?;
            file.write_all(&text)?;
            file.set_len(text.len() as u64)?;
            file.sync_all()?;
            fs::rename(through, &path)
        };
        let is_full =
            |error: &io::Error| matches!(error.kind(), ErrorKind::StorageFull | ErrorKind::QuotaExceeded);
        let written = match write(&new).inspect_err(|_| drop(fs::remove_file(&new))) {
            // The record that it replaces leaves its room to the next spare.
            Err(error) if is_full(&error) && self.get(&record.uuid).is_some() => {
                let written = write(&lock(&self.spare));
                self.keep_spare();
                written
            }
            written => written,
        };
        written.map_err(failed("write", &path))?;
        sync_folder_of(&path)?;
        self.remember(record);
        Ok(())
    }

    /// For what is safe to lose.
    pub fn put_if_possible(&self, record: &DiskRecord) {
        if let Err(error) = self.put(record) {
            tracing::warn!("{error}");
            self.remember(record);
        }
    }

    /// It is tried again at each survey.
    pub fn keep_spare(&self) {
        let spare = lock(&self.spare);
        if !fs::metadata(&*spare).is_ok_and(|found| found.len() > 0) {
            let _ = fs::write(&*spare, [b' '; 2048]);
        }
    }

    pub fn forget(&self, uuid: &str) -> io::Result<()> {
        let path = self.record_path(uuid);
        if_present(fs::remove_file(&path)).map_err(failed("remove", &path))?;
        sync_folder_of(&path)?;
        self.change(|inventory| drop(inventory.records.remove(uuid)));
        Ok(())
    }

    /// The bytes that are free now, and those that will be when every sparse file has grown to its size.
    pub fn room(&self) -> io::Result<(u64, u64)> {
        let found = rustix::fs::statvfs(&self.files).map_err(failed("measure", &self.files))?;
        let inventory = self.inventory();
        let growing =
            inventory.records.values().filter(|record| record.place == Place::File && record.kept.is_none());
        let to_grow = |record: &DiskRecord| {
            // While a file grows, it is longer than its record says.
            let to_fill =
                |file: fs::Metadata| record.bytes.max(file.len()).saturating_sub(file.blocks() * 512);
            fs::metadata(self.file(&record.uuid)).map_or(record.bytes, to_fill)
        };
        let available = found.f_bavail * found.f_frsize;
        Ok((available, growing.map(to_grow).fold(available, u64::saturating_sub)))
    }

    /// Brings the inventory's room up to date.
    pub fn measure(&self, groups: BTreeMap<String, Pool>) -> io::Result<()> {
        let whole = rustix::fs::statvfs(&self.files).map_err(failed("measure", &self.files))?;
        let sparse = Pool { free: self.room()?.1, size: whole.f_blocks * whole.f_frsize };
        self.change(|inventory| inventory.room = Room { sparse, groups });
        Ok(())
    }

    fn remember(&self, record: &DiskRecord) {
        self.change(|inventory| drop(inventory.records.insert(record.uuid.clone(), record.clone())));
    }

    pub fn change(&self, change: impl FnOnce(&mut Inventory)) {
        change(Arc::make_mut(&mut lock(&self.inventory)));
    }

    fn record_path(&self, uuid: &str) -> PathBuf {
        self.records.join(format!("{uuid}.json"))
    }
}

fn read(path: &Path) -> io::Result<DiskRecord> {
    let record: DiskRecord = serde_json::from_slice(&fs::read(path)?)?;
    if path.file_stem().is_none_or(|stem| *stem != *record.uuid) {
        return Err(io::Error::other("its name is not its uuid"));
    }
    Ok(record)
}

/// Jobs must be able to reach their mounts, whatever the agent's umask.
pub fn open_mounts_folder(run_dir: &Path) -> io::Result<PathBuf> {
    let folder = std::path::absolute(run_dir.join("mounts"))?;
    make_private_folder(&folder)?;
    open_to_all(run_dir).and_then(|()| open_to_all(&folder))?;
    Ok(folder)
}

pub fn open_to_all(folder: &Path) -> io::Result<()> {
    let mode = fs::metadata(folder).map_err(failed("look at", folder))?.mode();
    fs::set_permissions(folder, Permissions::from_mode(mode | 0o011)).map_err(failed("open up", folder))
}
