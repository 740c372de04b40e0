use serde_json::{Value, json};

use super::{field, immutable, rule};

const NEXT: &str = "{'Proposal': 'Setup', 'Setup': 'DataIn', 'DataIn': 'PreRun', 'PreRun': 'PostRun', \
    'PostRun': 'DataOut', 'DataOut': 'Teardown', 'Teardown': 'Teardown'}";

pub(crate) fn constrain_workflow(root: &mut Value) {
    root["required"] = json!(["spec"]);
    let may_move = "self.spec.desiredState in [oldSelf.spec.desiredState, 'Teardown']";
    rule(
        root,
        &format!("{may_move} || self.spec.desiredState == {NEXT}[oldSelf.spec.desiredState]"),
        "desiredState moves one state on or to Teardown, and never back",
    );
    rule(
        root,
        &format!(
            "{may_move} || (has(oldSelf.status) && has(oldSelf.status.state) && oldSelf.status.ready && \
             oldSelf.status.state == oldSelf.spec.desiredState)"
        ),
        "desiredState moves on only when the present state is ready",
    );
    let spec = field(root, "spec");
    rule(
        spec,
        "oldSelf.hasValue() || self.desiredState == 'Proposal'",
        "a workflow starts with desiredState Proposal",
    );
    spec["x-kubernetes-validations"][0]["optionalOldSelf"] = json!(true);
    rule(
        spec,
        "!self.hurry || self.desiredState == 'Teardown'",
        "hurry is allowed only with desiredState Teardown",
    );
    immutable(spec, &["wlmID", "jobID", "userID", "groupID", "dwDirectives", "nodeName"]);
    immutable(spec, &["supplementaryGroupIDs", "deferNodes"]);
    let is_deferred = "has(self.deferNodes) && self.deferNodes";
    rule(
        spec,
        "!has(oldSelf.nodeNames) || has(self.nodeNames) && self.nodeNames == oldSelf.nodeNames",
        "nodeNames is set once",
    );
    rule(
        spec,
        &format!(
            "!has(self.nodeNames) || has(oldSelf.nodeNames) || oldSelf.desiredState == 'Proposal' || {is_deferred}"
        ),
        "nodeNames must be set by Setup, unless the workflow has deferNodes",
    );
    for other in ["nodeNames", "deferNodes"] {
        rule(
            spec,
            &format!("!has(self.{other}) || !has(self.nodeName)"),
            &format!("give nodeName or {other}, not both"),
        );
    }
    field(spec, "nodeNames")["x-kubernetes-list-type"] = json!("set");
    let job = field(spec, "jobID");
    *job = json!({"description": job["description"], "x-kubernetes-int-or-string": true, "maxLength": 253});
    directive(&mut field(spec, "dwDirectives")["items"]);
}

/// The planner's parser is the same grammar, and a test compares the two.
fn directive(line: &mut Value) {
    const NAME: &str = "name=[a-z][a-z0-9-]{1,62}";
    let storage = format!(
        r"{NAME}|type=(raw|xfs|ext4|gfs2|lustre)|capacity=[0-9]+[KMGT]i?B|profile=\S+|requires=\S+|pool=\S+"
    );
    let using = format!(r"{NAME}|requires=\S+");
    let matches = |pattern: &str| format!("self.matches(r'{pattern}')");
    let commands = "jobdw|create_persistent|persistentdw|destroy_persistent|copy_in|copy_out|container";
    rule(
        line,
        &matches(&format!(r"^\s*#DW\s+({commands})(\s+[a-zA-Z_][^\s=]*=\S+)*\s*$")),
        &format!(
            "expected #DW COMMAND key=value ..., where COMMAND is one of {}",
            commands.replace('|', ", ")
        ),
    );
    let named =
        "name=NAME; a name has 2 to 63 lower-case letters, digits and hyphens, and starts with a letter";
    for (commands, values, required, expected) in [
        (
            "jobdw|create_persistent",
            storage.as_str(),
            &["type", "capacity", "name"][..],
            format!(
                "type=raw|xfs|ext4|lustre, capacity=10GiB (KB to TB, or KiB to TiB), an optional profile=CLASS, and {named}"
            ),
        ),
        ("persistentdw|destroy_persistent", &using, &["name"], format!("only {named}")),
        (
            "copy_in|copy_out",
            r"profile=\S+|(source|destination)=\S+",
            &["source", "destination"],
            "source=PATH and destination=PATH".to_owned(),
        ),
    ] {
        let present = required.iter().map(|key| matches(&format!(r"\s{key}=")));
        let sound: Vec<String> =
            [matches(&format!(r"^\s*#DW\s+\S+(\s+({values}))*\s*$"))].into_iter().chain(present).collect();
        let is_other = matches(&format!(r"^\s*#DW\s+({commands})(\s|$)"));
        rule(line, &format!("!{is_other} || ({})", sound.join(" && ")), &format!("expected {expected}"));
    }
    let twice = ["type", "capacity", "name", "profile", "source", "destination", "requires", "pool"]
        .map(|key| format!(r"\s{key}=.*\s{key}="));
    rule(line, &format!("!{}", matches(&format!("(?s){}", twice.join("|")))), "expected each key only once");
}

pub(crate) fn constrain_persistent(root: &mut Value) {
    root["required"] = json!(["spec"]);
    let spec = field(root, "spec");
    immutable(spec, &["userID", "type", "capacity", "profile", "nodeName", "volumeName"]);
    immutable(spec, &["moreParts", "folder"]);
    rule(spec, "self.state != 'Creating' || oldSelf.state == 'Creating'", "state cannot go back to Creating");
}
