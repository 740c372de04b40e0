//! Warns whoever writes a mark that will not do what it seems to.

use serde_json::{Value, json};

use super::cover::asks_for_time;
use super::heeding::{self, variable};
use crate::Home;
use crate::marks::cel;
use crate::names::*;

/// Its binding only warns.
pub const NAME: &str = "unmoor-check-marks";

const ANYWHERE: &[&str] = &["*"];
const CLAIMS: &[&str] = &["persistentvolumeclaims"];
const VOLUMES: &[&str] = &["persistentvolumes"];
const CLASSES: &[&str] = &["storageclasses.storage.k8s.io"];
const CLAIMS_AND_CLASSES: &[&str] = &["persistentvolumeclaims", "storageclasses.storage.k8s.io"];
const LOCAL_VOLUMES: &[&str] = &["localvolumes.unmoor.dev"];

/// Keys, and the resources on which they mean something.
type Places = &'static [(&'static str, &'static [&'static str])];

const EITHER: Places = &[
    (KEEP_ANNOTATION, ANYWHERE),
    (PROTECT_ANNOTATION, ANYWHERE),
    (DELETE_AFTER_ANNOTATION, CLAIMS_AND_CLASSES),
    (TRASH_LIMIT_ANNOTATION, CLASSES),
];
const ANNOTATIONS: Places = &[
    (BLOCKED_ANNOTATION, ANYWHERE),
    (ORDERED_ANNOTATION, ANYWHERE),
    (PUT_OFF_ANNOTATION, ANYWHERE),
    (DELETE_PENDING_ANNOTATION, ANYWHERE),
    (WAITING_ANNOTATION, ANYWHERE),
    (SCALED_DOWN_AFTER_ANNOTATION, ANYWHERE),
    (SCALED_DOWN_ANNOTATION, CLAIMS),
    (COVER_ANNOTATION, CLAIMS_AND_CLASSES),
    (TRASH_REMOVED_ANNOTATION, CLASSES),
    (LEAVING_ANNOTATION, CLAIMS),
    (MOVED_ANNOTATION, CLAIMS),
    (HELD_SINCE_ANNOTATION, CLAIMS),
    (LET_GO_ANNOTATION, CLAIMS),
    (RESTORED_ANNOTATION, CLAIMS),
    (TRASH_ANNOTATION, VOLUMES),
    (PURGED_ANNOTATION, VOLUMES),
    (PURGED_FOR_ANNOTATION, VOLUMES),
    (ORIGIN_ANNOTATION, VOLUMES),
    (UNINSTALLING_ANNOTATION, &["customresourcedefinitions.apiextensions.k8s.io"]),
    (HOME_ANNOTATION, &["customresourcedefinitions.apiextensions.k8s.io"]),
    (DATA_ANNOTATION, LOCAL_VOLUMES),
    (PUBLISHED_ANNOTATION, LOCAL_VOLUMES),
    (RELEASE_ANNOTATION, LOCAL_VOLUMES),
    (ABANDONED_ANNOTATION, LOCAL_VOLUMES),
    (ACCEPTED_ANNOTATION, &["datamovements.unmoor.dev"]),
    (DESTROYS_ANNOTATION, &["workflows.unmoor.dev"]),
    (STARTING_ANNOTATION, &["workflows.unmoor.dev"]),
    (UNSAVED_ANNOTATION, &["workflows.unmoor.dev"]),
    (EMPTIED_ANNOTATION, &["persistentstorages.unmoor.dev"]),
    (NOTE_ANNOTATION, &["workflows.unmoor.dev", "persistentstorages.unmoor.dev"]),
    (GRANTED_ANNOTATION, &["sharedfilesystems.unmoor.dev"]),
];
const LABELS: Places = &[
    (DELETE_CLAIMS_LABEL, ANYWHERE),
    (AGGREGATE_LABEL, &["clusterroles.rbac.authorization.k8s.io"]),
    (FILE_SYSTEM_LABEL, ANYWHERE),
    (SOURCE_LABEL, ANYWHERE),
    (MODE_LABEL, ANYWHERE),
    (VOLUME_UID_LABEL, ANYWHERE),
    (MOVER_LABEL, ANYWHERE),
    (TEMPLATE_LABEL, ANYWHERE),
    (ROOT_LABEL, ANYWHERE),
    (DATA_LABEL, ANYWHERE),
    (FOLDER_LABEL, ANYWHERE),
    (OWNER_UID_LABEL, ANYWHERE),
    (POLICY_LABEL, ANYWHERE),
    (TEARDOWN_LABEL, ANYWHERE),
    (NAMESPACE_LABEL, ANYWHERE),
];

pub fn rules(home: &Home) -> Value {
    let has_ours = ["annotations", "labels"].map(|part| {
        format!("(has(object.metadata.{part}) && object.metadata.{part}.exists(key, {}))", is_new(part))
    });
    let marked = format!(
        "({} || ({})) && !request.userInfo.username.startsWith('{}')",
        has_ours.join(" || "),
        takes_trash_off(),
        home.user("unmoor-")
    );
    let writes = |groups: &[&str], resources: &[&str]| json!({"apiGroups": groups, "apiVersions": ["*"], "resources": resources, "operations": ["CREATE", "UPDATE"]});
    json!({
        "matchConstraints": {
            "resourceRules": [writes(&["*"], &["*"])],
            // Only machines write these, and they are most of a cluster's writes.
            "excludeResourceRules": [
                writes(&[""], &["events", "endpoints", "bindings"]),
                writes(&["apps"], &["replicasets", "controllerrevisions"]),
                writes(&[GROUP], &["teardownslices"]),
                writes(
                    &["authentication.k8s.io", "authorization.k8s.io", "coordination.k8s.io", "discovery.k8s.io", "events.k8s.io"],
                    &["*"],
                ),
            ],
        },
        "matchConditions": [{"name": "marked", "expression": marked}],
        "variables": variables(home),
        "validations": validations(),
    })
}

fn takes_trash_off() -> String {
    format!(
        "request.resource.resource == 'storageclasses' && oldObject != null && ({}) && !({})",
        asks_for_time("oldObject"),
        asks_for_time("object")
    )
}

/// Whether this write adds or changes `key`, and it is meant for us, as `unmoor.io/keep` is too.
fn is_new(part: &str) -> String {
    format!(
        "(key.startsWith('unmoor.') || key.startsWith('unmoor/')) && \
         (oldObject == null || oldObject.metadata.?{part}[?key] != object.metadata.?{part}[?key])"
    )
}

fn variables(home: &Home) -> Vec<Value> {
    let changed = |part: &str| format!("object.metadata.?{part}.orValue({{}}).filter(key, {})", is_new(part));
    let places = |own: Places| Value::from_iter(EITHER.iter().chain(own).copied()).to_string();
    let misplaced = ["annotations", "labels"].map(|part| {
        format!(
            "variables.{part}.filter(key, key in variables.{part}Known && \
             !variables.{part}Known[key].exists(place, place in ['*', variables.resource]))\
             .map(key, string(key) + ' counts only on ' + variables.{part}Known[key].join(' and '))"
        )
    });
    let only_as = |has: &str, other: &str| {
        format!(
            "variables.{has}.filter(key, !(key in variables.{has}Known) && key in variables.{other}Known)"
        )
    };
    let protects = format!(
        "'{PROTECT_ANNOTATION}' in variables.changed && {}",
        cel::is_on("object", PROTECT_ANNOTATION)
    );
    let mut variables = heeding::variables("object", home);
    variables.extend([
        variable("annotations", &changed("annotations")),
        variable("labels", &changed("labels")),
        variable("changed", "variables.annotations + variables.labels"),
        variable("annotationsKnown", &places(ANNOTATIONS)),
        variable("labelsKnown", &places(LABELS)),
        variable(
            "unknown",
            "variables.changed.filter(key, !(key in variables.annotationsKnown) && !(key in variables.labelsKnown))",
        ),
        variable("notLabels", &only_as("annotations", "labels")),
        variable("notAnnotations", &only_as("labels", "annotations")),
        variable("misplaced", &misplaced.join(" + ")),
        variable("protects", &protects),
    ]);
    variables
}

fn validations() -> Vec<Value> {
    let warn =
        |when: &str, message: &str| json!({"expression": format!("!({when})"), "messageExpression": message});
    let of_each = |keys: &str, says: &str| {
        let listed = format!("variables.{keys}.map(key, string(key)).join(', ')");
        warn(&format!("size(variables.{keys}) > 0"), &format!("{listed} + '{says}'"))
    };
    let has_value =
        |key: &str, test: &str| format!("'{key}' in variables.changed && {}", cel::any("object", key, test));
    let no_duration = |key: &str| {
        warn(
            &has_value(key, "!value.matches('^([0-9]{1,11}(ms|s|m|h|d))+$')"),
            &format!("'{key} is not a duration such as 72h or 7d'"),
        )
    };
    let role = "'unmoor-read-' + variables.resource";
    let grant = format!(
        "'kubectl create clusterrole ' + {role} + ' --verb=get,list,watch --resource=' + variables.resource + \
         ' && kubectl label clusterrole ' + {role} + ' {AGGREGATE_LABEL}=true'"
    );
    vec![
        of_each(
            "unknown",
            &format!(
                ": unknown to unmoor, so it does nothing. The marks are {KEEP_ANNOTATION}, {PROTECT_ANNOTATION}, \
                 {DELETE_AFTER_ANNOTATION}, {TRASH_LIMIT_ANNOTATION}, {SCALED_DOWN_AFTER_ANNOTATION} and {DELETE_CLAIMS_LABEL}"
            ),
        ),
        of_each("notLabels", " counts only as a label, and does nothing as an annotation"),
        of_each("notAnnotations", " counts only as an annotation, and does nothing as a label"),
        of_each("misplaced", ", and does nothing here"),
        no_duration(DELETE_AFTER_ANNOTATION),
        no_duration(SCALED_DOWN_AFTER_ANNOTATION),
        warn(
            &format!(
                "'{SCALED_DOWN_AFTER_ANNOTATION}' in variables.annotations && !(oldObject == null && variables.controlled) && \
                 (variables.resource == 'statefulsets.apps' \
                 ? object.metadata.?labels[?'{DELETE_CLAIMS_LABEL}'].orValue('') != 'true' : !variables.watched)"
            ),
            &format!(
                "'{SCALED_DOWN_AFTER_ANNOTATION} does nothing here yet: ' + (variables.resource == 'statefulsets.apps' \
                 ? 'it needs the label {DELETE_CLAIMS_LABEL}=true, and the policy {STATEFUL_SET_POLICY}' \
                 : 'the operator of unmoor may not read this kind. Apply its ready policy, if `unmoor policies` has one, or run: ' + {grant})"
            ),
        ),
        warn(
            &has_value(
                TRASH_LIMIT_ANNOTATION,
                "!value.matches('^[+]?[0-9]*[.]?[0-9]+([KMGTPE]i|[kMGTPE]|[eE][+]?[0-9]{1,2})?$')",
            ),
            &format!("'{TRASH_LIMIT_ANNOTATION} is not a size such as 500Gi, so it limits nothing'"),
        ),
        warn(
            &takes_trash_off(),
            "'this takes the trash off the class: from now on, deleting one of its claims erases the data at once'",
        ),
        warn(
            &has_value(DELETE_CLAIMS_LABEL, "!(value in ['true', 'false'])"),
            &format!("'{DELETE_CLAIMS_LABEL} counts only with the value true'"),
        ),
        warn(
            &format!(
                "'{KEEP_ANNOTATION}' in variables.changed && {} && (variables.resource in ['namespaces', \
                 'storageclasses.storage.k8s.io'] || (variables.temporary && oldObject != null))",
                cel::is_on("object", KEEP_ANNOTATION)
            ),
            &format!(
                "'{KEEP_ANNOTATION} keeps no data here from any delete but that of a teardown: ' + (variables.temporary \
                 ? 'this claim is temporary' : 'mark the claims, or give their Namespace {PROTECT_ANNOTATION}')"
            ),
        ),
        // A controller that makes a child with a copy of the mark needs no warning.
        warn(
            "variables.protects && !variables.heeded && !variables.standalone && \
             !(oldObject == null && (variables.controlled || variables.temporary))",
            &format!(
                "'{PROTECT_ANNOTATION} does nothing here: ' + (variables.temporary ? 'this claim is temporary' \
                 : variables.controlled ? 'this object has a controller. Protect that, or the claims' \
                 : 'it holds on claims, volumes, Namespaces, CRDs, StatefulSets and custom resources')"
            ),
        ),
        warn(
            "variables.protects && !variables.heeded && variables.standalone && !variables.watched",
            &format!(
                "'it is protected, but its Namespace and CRD are not guarded, and deleting either takes it along: \
                 the operator of unmoor may not read ' + variables.resource + '. To guard them: ' + {grant}"
            ),
        ),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_that_has_a_name_has_a_place() {
        let constants = include_str!("../names.rs").lines().filter_map(|line| {
            let (name, value) = line.strip_prefix("pub const ")?.split_once(": &str = ")?;
            Some((name, value.trim_matches(['"', ';'])))
        });
        let mut checked = 0;
        for (name, key) in constants {
            for (suffix, own) in [("_ANNOTATION", ANNOTATIONS), ("_LABEL", LABELS)] {
                if name.ends_with(suffix) {
                    assert!(
                        EITHER.iter().chain(own).any(|(known, _)| *known == key),
                        "{name} would be warned of"
                    );
                    checked += 1;
                }
            }
        }
        assert_eq!(checked, EITHER.len() + ANNOTATIONS.len() + LABELS.len());
    }
}
