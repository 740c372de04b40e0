use serde_json::{Value, json};

use crate::names::{PURGED_ANNOTATION, TRASH_ANNOTATION};

/// Keeps a volume that the trash covers from being deleted or opened to any claim, and one that is purged
/// from being bound again.
pub fn rules() -> Value {
    let annotation =
        |object: &str, name: &str| format!("{object}.metadata.?annotations[?'{name}'].orValue('')");
    let (mark, purged) =
        (annotation("oldObject", TRASH_ANNOTATION), annotation("oldObject", PURGED_ANNOTATION));
    let leave = format!(
        "'To take it out of the trash and keep its data for good: kubectl annotate pv/' + \
         oldObject.metadata.name + ' {TRASH_ANNOTATION}-'"
    );
    json!({
        "matchConstraints": {"resourceRules": [
            {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["persistentvolumes"], "operations": ["UPDATE", "DELETE"]}
        ]},
        "matchConditions": [{"name": "marked", "expression": format!("{mark} != '' || {purged} != ''")}],
        "variables": [
            {"name": "retained", "expression": "oldObject.spec.persistentVolumeReclaimPolicy == 'Retain'"},
            {"name": "covered", "expression": format!("variables.retained && {mark}.contains(oldObject.metadata.uid)")},
            {"name": "had", "expression": "oldObject.spec.?claimRef.?uid.orValue('')"},
            {"name": "has", "expression": "object == null ? variables.had : object.spec.?claimRef.?uid.orValue('')"},
        ],
        "validations": [
            {
                "expression": "object != null || !variables.covered || has(oldObject.metadata.deletionTimestamp)",
                "messageExpression": format!(
                    "oldObject.status.?phase.orValue('') == 'Bound' \
                     ? 'the trash covers this volume, and deleting it would leak its disk. Delete its claim instead' \
                     : 'this volume is in the trash. To erase it now: unmoor trash purge pv/' + \
                     oldObject.metadata.name + '. ' + {leave}"
                ),
                "reason": "Forbidden",
            },
            {
                "expression": format!(
                    "!variables.covered || variables.had == '' || variables.has != '' || {} == ''",
                    annotation("object", TRASH_ANNOTATION)
                ),
                "messageExpression": format!(
                    "'this would let any claim bind a volume in the trash. Use unmoor restore. ' + {leave}"
                ),
                "reason": "Forbidden",
            },
            {
                "expression": format!("{purged} == '' || variables.retained || variables.has == variables.had"),
                "message": "this volume has been purged, and its provisioner may be erasing it, so no claim may have it",
                "reason": "Forbidden",
            },
        ],
    })
}
