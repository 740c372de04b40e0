//! The parts of the operator that can be switched off.

use std::str::FromStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Features {
    /// LocalVolumes, StorageNodes, and claims of unmoor's provisioner.
    pub volumes: bool,
    /// SharedFileSystems, DataMovers and DataMovements.
    pub movers: bool,
    /// Workflows and PersistentStorages.
    pub workflows: bool,
}

impl Features {
    pub const ALL: Features = Features { volumes: true, movers: true, workflows: true };
    pub const NONE: Features = Features { volumes: false, movers: false, workflows: false };
}

impl FromStr for Features {
    type Err = String;

    fn from_str(list: &str) -> Result<Features, String> {
        let mut features = Features::NONE;
        for name in list.split(',').map(str::trim).filter(|_| list != "none") {
            match name {
                "volumes" => features.volumes = true,
                "movers" => features.movers = true,
                "workflows" => features.workflows = true,
                _ => {
                    return Err(format!(
                        "{name:?} is no feature; give any of volumes, movers and workflows, or only none"
                    ));
                }
            }
        }
        if features.workflows && !features.volumes {
            return Err("workflows needs volumes, which job storage is made of".to_owned());
        }
        Ok(features)
    }
}
