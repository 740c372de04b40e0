//! What planners read of a StorageClass.

use jiff::Timestamp;
use serde_json::Value;
use unmoor_api::names::{COVER_ANNOTATION, PROVISIONERS, TRASH_REMOVED_ANNOTATION, WAITING_ANNOTATION};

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
    /// Likewise.
    pub trash_limit: Option<String>,
    /// The operator has seen it have a trash.
    pub noted_time: Option<String>,
    pub trash_removed: Option<Timestamp>,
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
        trash_limit: unmoor_api::marks::trash_limit(json).map(String::from),
        noted_time: annotation(json, COVER_ANNOTATION),
        trash_removed: annotation(json, TRASH_REMOVED_ANNOTATION).and_then(|time| time.parse().ok()),
        waiting_for: annotation(json, WAITING_ANNOTATION),
    }
}

impl Class {
    pub fn is_ours(&self) -> bool {
        PROVISIONERS.contains(&self.provisioner.as_str())
    }
}
