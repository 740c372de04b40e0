//! The user's cache folder, which processes that start together share.

use std::env;
use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::Error;

pub(crate) fn dir() -> Option<PathBuf> {
    let home = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute());
    Some(home.or_else(|| Some(env::home_dir()?.join(".cache")))?.join("unmoor"))
}

/// Holds the lock `name` until the file is dropped. Calls `waiting` once if someone else has it.
pub(crate) async fn lock(cache: &Path, name: &str, waiting: impl Fn()) -> Result<File, Error> {
    fs::create_dir_all(cache).map_err(Error::file("create", cache))?;
    let path = cache.join(name);
    let file = File::create(&path).map_err(Error::file("create", &path))?;
    let mut announced = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(Error::file("lock", &path)(error)),
            Err(TryLockError::WouldBlock) if announced => {}
            Err(TryLockError::WouldBlock) => {
                waiting();
                announced = true;
            }
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}
