//! Reads pods' logs from the kubelet's files, since the API server has no route to the kubelet.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The files are `<namespace>_<pod>_<uid>/<container>/<restart>.log`.
pub(super) fn read(root: &Path, namespace: &str, pod: &str) -> io::Result<String> {
    let prefix = format!("{namespace}_{pod}_");
    let named =
        |dir: &PathBuf| dir.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&prefix));
    let latest = oldest_first(root)?.into_iter().rfind(named).ok_or(io::ErrorKind::NotFound)?;
    let mut text = String::new();
    for container in oldest_first(&latest)? {
        if let Some(file) = oldest_first(&container)?.last() {
            text += &printed(&String::from_utf8_lossy(&fs::read(file)?));
        }
    }
    Ok(text)
}

fn oldest_first(dir: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> = fs::read_dir(dir)?.flatten().map(|entry| entry.path()).collect();
    paths.sort_by_cached_key(|path| fs::metadata(path).and_then(|entry| entry.modified()).ok());
    Ok(paths)
}

/// Each record is a time, a stream, `F` for a full line or `P` for a part of one, and the text.
fn printed(records: &str) -> String {
    let text = |record: &str| match record.splitn(4, ' ').collect::<Vec<_>>()[..] {
        [_, _, "P", part] => part.to_owned(),
        [_, _, _, line] => format!("{line}\n"),
        _ => String::new(),
    };
    records.lines().map(text).collect()
}
