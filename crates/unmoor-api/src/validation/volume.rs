use serde_json::{Value, json};

use super::{field, immutable, rule, unchanged};

pub(crate) fn constrain_volume(root: &mut Value) {
    root["required"] = json!(["spec"]);
    let spec = field(root, "spec");
    let devices = "[has(self.sparseLoopDevice), has(self.rawBlockDevice), has(self.lvmLogicalVolume)]";
    rule(
        spec,
        &format!("({devices}.exists_one(given, given)) || has(self.sharedFolder)"),
        "give exactly one of sparseLoopDevice, rawBlockDevice and lvmLogicalVolume",
    );
    rule(
        spec,
        &format!("!has(self.sharedFolder) || has(self.holder) && !{devices}.exists(given, given)"),
        "sharedFolder needs a holder, and takes the place of a device",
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
            "sharedFolder",
            "adopt",
            "publish",
            "fsType",
        ],
    );
    let has_no_uid = |spec: &str| format!("!(has({spec}.claimRef) && has({spec}.claimRef.uid))");
    rule(
        spec,
        &format!("({}) || {} && {}", unchanged("claimRef"), has_no_uid("self"), has_no_uid("oldSelf")),
        "claimRef cannot be changed if it has a uid, nor be given one",
    );
    // Results that were not copied out pass from their workflow to a PersistentStorage.
    let is_handed_over = "has(self.holder) && has(oldSelf.holder) && oldSelf.holder.kind == 'Workflow' && \
        self.holder.kind == 'PersistentStorage' && self.holder.__namespace__ == oldSelf.holder.__namespace__";
    rule(spec, &format!("({}) || {is_handed_over}", unchanged("holder")), "holder cannot be changed");
}
