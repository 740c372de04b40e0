//! What planners read of a StorageClass.

use serde_json::Value;
use unmoor_api::names::{PROVISIONERS, WAITING_ANNOTATION};

use crate::json::{annotation, text};

#[derive(Debug)]
pub struct Class {
    pub provisioner: String,
    pub parameters: Value,
    pub mount_options: Value,
    pub retains: bool,
    pub waits_for_consumer: bool,
    pub allows_growth: bool,
    /// As its user wrote it.
    pub delete_after: Option<String>,
    pub waiting_for: Option<String>,
}

pub fn read(json: &Value) -> Class {
    Class {
        provisioner: text(&json["provisioner"]).into(),
        parameters: json["parameters"].clone(),
        mount_options: json["mountOptions"].clone(),
        retains: json["reclaimPolicy"] == "Retain",
        waits_for_consumer: json["volumeBindingMode"] == "WaitForFirstConsumer",
        allows_growth: json["allowVolumeExpansion"] == true,
        delete_after: unmoor_api::marks::delete_after(json).map(String::from),
        waiting_for: annotation(json, WAITING_ANNOTATION),
    }
}

impl Class {
    pub fn is_ours(&self) -> bool {
        PROVISIONERS.contains(&self.provisioner.as_str())
    }
}
