//! The rules that the API server checks when an object is applied.

mod policy;
mod shared;
mod volume;
mod workflow;

use serde_json::{Value, json};

pub(crate) use policy::constrain_policy;
pub(crate) use shared::{constrain_file_system, constrain_movement, constrain_mover};
pub(crate) use volume::constrain_volume;
pub(crate) use workflow::{constrain_persistent, constrain_workflow};

/// The name of a node, a class or most other objects.
pub(crate) const NAME_PATTERN: &str = "^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$";

/// One part of a job's path.
pub(crate) const PART_PATTERN: &str = "^[a-z0-9][-a-z0-9]*$";

/// An entry's name is also that of its policy.
pub(crate) fn constrain_entry(root: &mut Value) {
    short_name(root, 63);
}

fn field<'a>(schema: &'a mut Value, name: &str) -> &'a mut Value {
    &mut schema["properties"][name]
}

fn rule(schema: &mut Value, rule: &str, message: &str) {
    let rule = json!({"rule": rule, "message": message});
    match &mut schema["x-kubernetes-validations"] {
        Value::Array(rules) => rules.push(rule),
        unset => *unset = json!([rule]),
    }
}

/// Refuses an edit of these fields, and adding or removing one.
fn immutable(schema: &mut Value, names: &[&str]) {
    for name in names {
        rule(schema, &unchanged(name), &format!("{name} cannot be changed"));
    }
}

fn unchanged(name: &str) -> String {
    format!("has(self.{name}) == has(oldSelf.{name}) && (!has(self.{name}) || self.{name} == oldSelf.{name})")
}

/// For an object that must have a spec, and whose name goes into labels.
fn short_name(root: &mut Value, most: usize) {
    rule(
        root,
        &format!("size(self.metadata.name) <= {most}"),
        &format!("metadata.name must have at most {most} characters"),
    );
    root["required"] = json!(["spec"]);
}
