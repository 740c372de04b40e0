//! What a StorageClass makes its volumes of.

use unmoor_api::{LocalVolumeSpec, LvmLogicalVolume, ReclaimPolicy, Size, SparseLoopDevice};
use unmoor_core::Class;

#[derive(Clone, Debug, Default)]
pub enum Backing {
    #[default]
    File,
    SparseFile,
    Group(String),
}

impl Backing {
    pub fn of(class: &Class) -> Result<Backing, &'static str> {
        match (class.parameters["source"].as_str(), class.parameters["vgName"].as_str()) {
            (None | Some("file"), None) => Ok(Backing::File),
            (Some("sparse"), None) => Ok(Backing::SparseFile),
            (Some("lvm"), Some(group)) => Ok(Backing::Group(group.to_owned())),
            _ => Err("must have the parameter source: file, source: sparse, or source: lvm with vgName"),
        }
    }

    pub fn group(self) -> Option<String> {
        if let Backing::Group(group) = self { Some(group) } else { None }
    }

    /// The source and the reclaim policy of a new volume.
    pub fn spec(self, size: Size) -> LocalVolumeSpec {
        let allocated = matches!(self, Backing::File);
        match self.group() {
            None => LocalVolumeSpec {
                sparse_loop_device: Some(SparseLoopDevice { size, allocated }),
                reclaim_policy: Some(ReclaimPolicy::Delete),
                ..LocalVolumeSpec::default()
            },
            // Whoever gets these extents next, through unmoor or not, may be another tenant.
            Some(vg_name) => LocalVolumeSpec {
                lvm_logical_volume: Some(LvmLogicalVolume { vg_name, size }),
                reclaim_policy: Some(ReclaimPolicy::Wipe),
                ..LocalVolumeSpec::default()
            },
        }
    }
}
