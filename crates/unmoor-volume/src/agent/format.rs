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

/// The first two numbers of a kernel's or a tool's version.
pub type Version = (u32, u32);

/// One that mkfs may choose, and that a kernel may not know.
struct Feature {
    file_system: FileSystem,
    name: &'static str,
    /// The option that it belongs to.
    flag: &'static str,
    /// The first kernel that mounts it for writing, and for the latest few, no longer warns of it.
    kernel: Version,
    /// The first mkfs that knows its name. An earlier one refuses even to switch it off.
    mkfs: Version,
}

const FEATURES: [Feature; 10] = {
    use FileSystem::*;
    const fn of(
        file_system: FileSystem,
        flag: &'static str,
        name: &'static str,
        kernel: Version,
        mkfs: Version,
    ) -> Feature {
        Feature { file_system, name, flag, kernel, mkfs }
    }
    [
        of(Ext4, "-O", "metadata_csum_seed", (4, 4), (1, 43)),
        of(Ext4, "-O", "orphan_file", (5, 15), (1, 47)),
        of(Xfs, "-m", "reflink", (4, 16), (4, 9)),
        of(Xfs, "-m", "rmapbt", (4, 16), (4, 8)),
        of(Xfs, "-m", "bigtime", (5, 10), (5, 10)),
        of(Xfs, "-m", "inobtcount", (5, 10), (5, 10)),
        of(Xfs, "-i", "nrext64", (6, 5), (5, 19)),
        of(Xfs, "-i", "exchange", (6, 18), (6, 10)),
        of(Xfs, "-n", "parent", (6, 18), (6, 10)),
        of(Xfs, "-m", "metadir", (u32::MAX, 0), (6, 13)),
    ]
};

impl Format {
    /// The class's options, after those that switch off what the kernel lacks. A feature that it names is its own affair.
    pub fn options_for(&self, kernel: Version, mkfs: Version) -> Vec<String> {
        let is_unfit = |feature: &&Feature| {
            feature.file_system == self.file_system
                && kernel < feature.kernel
                && mkfs >= feature.mkfs
                && !self.options.iter().any(|option| option.contains(feature.name))
        };
        let off = |Feature { file_system, name, flag, .. }: &Feature| match file_system {
            FileSystem::Ext4 => [(*flag).to_owned(), format!("^{name}")],
            FileSystem::Xfs => [(*flag).to_owned(), format!("{name}=0")],
        };
        FEATURES.iter().filter(is_unfit).flat_map(off).chain(self.options.iter().cloned()).collect()
    }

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
