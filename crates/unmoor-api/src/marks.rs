//! How the marks that people write are read, by planners and by admission policies alike.
//!
//! A mark is a label or an annotation. Where an object has both, the one that keeps data counts.

use jiff::SignedDuration;
use serde_json::Value;

use crate::names::{DELETE_AFTER_ANNOTATION, TRASH_LIMIT_ANNOTATION};
use crate::{Size, parse_duration};

/// What an object says under `key`: its annotation, and then its label.
pub fn values<'a>(object: &'a Value, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    ["annotations", "labels"].map(|part| object["metadata"][part][key].as_str()).into_iter().flatten()
}

/// The value by which `keep` or `protect` is on. Someone who wrote `yes`, or a reason, did not mean "delete it".
pub fn switched_on<'a>(object: &'a Value, key: &str) -> Option<&'a str> {
    values(object, key).find(|value| is_on(value))
}

pub fn is_on(value: &str) -> bool {
    !value.trim_ascii().eq_ignore_ascii_case("false")
}

/// Kubernetes' own groups that have a dot, as every custom resource's has.
pub(crate) const BUILT_IN_GROUPS: [&str; 18] = [
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apiregistration.k8s.io",
    "authentication.k8s.io",
    "authorization.k8s.io",
    "certificates.k8s.io",
    "coordination.k8s.io",
    "discovery.k8s.io",
    "events.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "internal.apiserver.k8s.io",
    "networking.k8s.io",
    "node.k8s.io",
    "rbac.authorization.k8s.io",
    "resource.k8s.io",
    "scheduling.k8s.io",
    "storage.k8s.io",
    "storagemigration.k8s.io",
];

pub fn is_custom_group(group: &str) -> bool {
    group.contains('.') && !BUILT_IN_GROUPS.contains(&group)
}

/// The time in the trash that a class or a claim asks for, as it was written. One that cannot be read is longest.
pub fn delete_after(object: &Value) -> Option<&str> {
    values(object, DELETE_AFTER_ANNOTATION)
        .max_by_key(|text| parse_duration(text).unwrap_or(SignedDuration::MAX))
}

/// The limit that a class sets on each namespace's trash, as it was written. One that cannot be read is largest.
pub fn trash_limit(class: &Value) -> Option<&str> {
    values(class, TRASH_LIMIT_ANNOTATION)
        .max_by_key(|text| Size::Text((*text).to_owned()).bytes().unwrap_or(u64::MAX))
}

/// The same readings as CEL. `object` is the name of a variable that is not null.
pub(crate) mod cel {
    /// `(?i)` would take the long `ſ` for an `s`.
    const IS_ON: &str = r"!value.matches('^\\s*[Ff][Aa][Ll][Ss][Ee]\\s*$')";

    /// Whether some value under `key` passes `test`, which calls it `value`.
    pub fn any(object: &str, key: &str, test: &str) -> String {
        let parts = ["annotations", "labels"].map(|part| {
            let map = format!("{object}.metadata.{part}");
            format!("(has({map}) && '{key}' in {map} && [{map}['{key}']].exists(value, {test}))")
        });
        format!("({})", parts.join(" || "))
    }

    pub fn is_on(object: &str, key: &str) -> String {
        any(object, key, IS_ON)
    }

    /// A list of the value that is on in `part`, which is `annotations` or `labels`, or an empty one.
    pub fn switched_on(object: &str, part: &str, key: &str) -> String {
        let map = format!("{object}.metadata.{part}");
        format!("(has({map}) && '{key}' in {map} ? [{map}['{key}']].filter(value, {IS_ON}) : [])")
    }
}
