use serde_json::{Value, json};

use super::{field, immutable, rule, short_name};

/// Folders that a worker's own files, or the kernel's, lie in.
const SYSTEM: &str = "bin|boot|dev|etc|lib|lib32|lib64|proc|root|run|sbin|sys|usr|var/run";

pub(crate) fn constrain_file_system(root: &mut Value) {
    short_name(root, 63);
    let spec = field(root, "spec");
    rule(
        spec,
        "[has(self.lustre), has(self.nfs), has(self.csi), has(self.hostPath)].exists_one(given, given)",
        "give exactly one of lustre, nfs, csi and hostPath",
    );
    rule(
        spec,
        "!has(self.hostPath) || !has(self.mountOptions)",
        "the kubelet takes no mountOptions for a hostPath",
    );
    immutable(spec, &["lustre", "nfs", "csi", "hostPath", "mountOptions", "mountRoot"]);
    let mount_root = field(spec, "mountRoot");
    rule(
        mount_root,
        "self.matches('^(/[^/:[:cntrl:]]+)+$') && !self.matches('/[.][.]?(/|$)')",
        "must be an absolute path below /, with no ., .., colon or trailing slash",
    );
    rule(
        mount_root,
        &format!("!self.matches('^/({SYSTEM})(/|$)') && self != '/var'"),
        "must not be a system folder",
    );
    const NID: &str = "[A-Za-z0-9][-A-Za-z0-9.]*@[a-z][a-z0-9]*";
    rule(
        field(field(spec, "lustre"), "mgsNids"),
        &format!(
            "self.matches('^{NID}([,:]{NID})*$') && !self.matches('(^|[,:])[0-9.]*([0-9]{{4}}|[3-9][0-9]{{2}}|2[6-9][0-9]|25[6-9])[0-9.]*@(tcp|o2ib)')"
        ),
        "must be NIDs such as 10.1.0.1@tcp, joined by , or :",
    );
    rule(field(field(spec, "hostPath"), "path"), "!self.matches('/[.][.](/|$)')", "must have no ..");
    let namespaces = field(spec, "namespaces");
    namespaces["maxProperties"] = json!(1000);
    rule(
        namespaces,
        "self.all(name, name.matches('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$'))",
        "each key must be the name of a namespace",
    );
    field(&mut namespaces["additionalProperties"], "modes")["x-kubernetes-list-type"] = json!("set");
}

pub(crate) fn constrain_mover(root: &mut Value) {
    short_name(root, 50);
}

pub(crate) fn constrain_movement(root: &mut Value) {
    root["required"] = json!(["spec"]);
    let spec = field(root, "spec");
    immutable(spec, &["source", "destination", "userID", "groupID"]);
    immutable(spec, &["supplementaryGroupIDs", "exact", "text", "folder"]);
    rule(spec, "self.cancel || !oldSelf.cancel", "cancel cannot be taken back");
}
