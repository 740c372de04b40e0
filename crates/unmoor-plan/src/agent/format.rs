//! The file system that a StorageClass asks for.

use serde_json::Value;

#[derive(Clone, Debug, PartialEq)]
pub struct Format {
    pub file_system: FileSystem,
    pub options: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileSystem {
    Ext4,
    Xfs,
}

impl FileSystem {
    pub fn named(name: &str) -> Option<FileSystem> {
        [FileSystem::Ext4, FileSystem::Xfs].into_iter().find(|known| known.name() == name)
    }

    pub fn name(self) -> &'static str {
        match self {
            FileSystem::Ext4 => "ext4",
            FileSystem::Xfs => "xfs",
        }
    }
}

impl Format {
    pub(super) fn of_class(parameters: &Value) -> Result<Format, String> {
        let name = parameters["fsType"].as_str().unwrap_or("ext4");
        let file_system =
            FileSystem::named(name).ok_or_else(|| format!("fsType {name:?} is neither ext4 nor xfs"))?;
        let options: Vec<String> = serde_json::from_str(parameters["mkfsOptions"].as_str().unwrap_or("[]"))
            .map_err(|error| {
            format!(r#"mkfsOptions must be a JSON array of strings, such as ["-m", "0"]: {error}"#)
        })?;
        // mkfs writes to any log or data device that an option names, and copies in any folder.
        match options.iter().find(|option| option.contains(['/', '\0']) || option.contains("..")) {
            Some(path) => Err(format!("mkfsOptions may name no other device or file, but has {path:?}")),
            None => Ok(Format { file_system, options }),
        }
    }
}
