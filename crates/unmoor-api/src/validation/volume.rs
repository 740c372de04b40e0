use serde_json::{Value, json};

use super::{field, immutable, rule};

pub(crate) fn constrain_volume(root: &mut Value) {
    root["required"] = json!(["spec"]);
    let spec = field(root, "spec");
    rule(
        spec,
        "[has(self.sparseLoopDevice), has(self.rawBlockDevice), has(self.lvmLogicalVolume)].exists_one(given, given)",
        "give exactly one of sparseLoopDevice, rawBlockDevice and lvmLogicalVolume",
    );
    let unpublished = "(has(self.publish) && !self.publish)";
    rule(spec, &format!("has(self.storageClassName) || {unpublished}"), "storageClassName is required");
    rule(
        spec,
        &format!("!has(self.mounts) && !has(self.holder) || {unpublished}"),
        "mounts and holder need publish: false",
    );
    immutable(
        spec,
        &[
            "nodeName",
            "mode",
            "sparseLoopDevice",
            "rawBlockDevice",
            "lvmLogicalVolume",
            "adopt",
            "claimRef",
            "publish",
            "holder",
            "fsType",
        ],
    );
}
