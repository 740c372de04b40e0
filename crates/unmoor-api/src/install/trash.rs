use serde_json::{Value, json};

use crate::names::{PURGED_ANNOTATION, TRASH_ANNOTATION};

/// Keeps a volume in the trash from being deleted, erased or opened to any claim, and one that is purged from
/// being bound again.
pub fn rules() -> Value {
    let annotation =
        |object: &str, name: &str| format!("{object}.metadata.?annotations[?'{name}'].orValue('')");
    let (mark, purged) =
        (annotation("oldObject", TRASH_ANNOTATION), annotation("oldObject", PURGED_ANNOTATION));
    let purge = "'To erase it now: unmoor trash purge pv/' + oldObject.metadata.name + '. '";
    let leave = format!(
        "'To take it out of the trash and keep its data for good: kubectl annotate pv/' + \
         oldObject.metadata.name + ' {TRASH_ANNOTATION}-'"
    );
    let is_marked = format!(
        r#"variables.retained && {mark}.contains(oldObject.metadata.uid) && {mark}.contains('"reclaimPolicy":"Delete"')"#
    );
    // A volume is still Bound while its deleted claim lingers.
    let is_unclaimed = format!(
        r#"oldObject.status.?phase.orValue('') != 'Bound' || ({mark}.contains('"claimDeleted":true') && !{mark}.contains('"restoredTo":'))"#
    );
    json!({
        "matchConstraints": {"resourceRules": [
            {"apiGroups": [""], "apiVersions": ["v1"], "resources": ["persistentvolumes"], "operations": ["UPDATE", "DELETE"]}
        ]},
        "matchConditions": [{"name": "marked", "expression": format!("{mark} != '' || {purged} != ''")}],
        "variables": [
            {"name": "retained", "expression": "oldObject.spec.persistentVolumeReclaimPolicy == 'Retain'"},
            {"name": "marked", "expression": is_marked},
            {"name": "unclaimed", "expression": is_unclaimed},
            {"name": "had", "expression": "oldObject.spec.?claimRef.?uid.orValue('')"},
            {"name": "has", "expression": "object == null ? variables.had : object.spec.?claimRef.?uid.orValue('')"},
        ],
        "validations": [
            {
                "expression": "object != null || !variables.marked || has(oldObject.metadata.deletionTimestamp)",
                "messageExpression": format!(
                    "variables.unclaimed ? 'this volume is in the trash. ' + {purge} + {leave} \
                     : 'the trash covers this volume, and deleting it would leak its disk. Delete its claim instead'"
                ),
                "reason": "Forbidden",
            },
            {
                "expression": format!(
                    "object == null || !variables.marked || !variables.unclaimed || \
                     object.spec.persistentVolumeReclaimPolicy == 'Retain' || !({} in ['', {purged}])",
                    annotation("object", PURGED_ANNOTATION)
                ),
                "messageExpression": format!(
                    "'this volume is in the trash, and any reclaim policy but Retain would erase it unchecked. ' + \
                     {purge} + {leave}"
                ),
                "reason": "Forbidden",
            },
            {
                "expression": format!(
                    "object == null || !variables.marked || object.spec.?claimRef.?name.orValue('') != '' || {} == ''",
                    annotation("object", TRASH_ANNOTATION)
                ),
                "messageExpression": format!(
                    "'this would let any claim bind a volume in the trash. Use unmoor restore, or leave a name in its \
                     claimRef. ' + {leave}"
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
