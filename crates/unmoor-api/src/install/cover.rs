//! Keeps a claim from going before the trash has seen to its volume.

use serde_json::{Value, json};

use crate::WaysOut;
use crate::marks::cel::{any, is_on};
use crate::names::{
    COVER_ANNOTATION, COVER_KEPT, DELETE_AFTER_ANNOTATION, KEEP_ANNOTATION, LET_GO_ANNOTATION,
    TRASH_FINALIZER,
};
use crate::temporary;

const ZERO: &str = "value.matches('^(0+(ms|s|m|h|d))+$')";
const CLAIMS: &str = "persistentvolumeclaims";

/// What can be told from the claim alone: it asks for the cover itself, or its cover is being stripped.
pub fn rules() -> Value {
    let asks = format!("{} || {}", is_on("oldObject", KEEP_ANNOTATION), asks_for_time("oldObject"));
    let strips = format!("{} && !{}", is_covered("oldObject"), is_covered("object"));
    json!({
        "matchConstraints": {"resourceRules": [
            {"apiGroups": [""], "apiVersions": ["v1"], "resources": [CLAIMS], "operations": ["UPDATE", "DELETE"]}
        ]},
        "matchConditions": [{
            "name": "uncovered",
            "expression": format!(
                "has(oldObject.metadata.deletionTimestamp) ? object != null && {strips} \
                 : object == null && !{} && ({asks})",
                is_covered("oldObject")
            ),
        }],
        "variables": variables(),
        "validations": [
            refusal("object != null", NOT_YET),
            refusal(
                "object == null",
                "unmoor holds this claim until its volume is in the trash, and removing its finalizer could erase the \
                 data. Let unmoor's operator finish, or do without it.",
            ),
        ],
    })
}

/// The same for a claim whose class has a trash. It is evaluated for each class, as `params`.
pub fn class_rules() -> Value {
    let class = "oldObject.metadata.?annotations[?'volume.beta.kubernetes.io/storage-class']\
        .orValue(oldObject.spec.?storageClassName.orValue(''))";
    let is_claim = format!("request.resource.resource == '{CLAIMS}'");
    json!({
        "paramKind": {"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass"},
        "matchConstraints": {"resourceRules": [
            {"apiGroups": [""], "apiVersions": ["v1"], "resources": [CLAIMS, "persistentvolumes"], "operations": ["DELETE"]}
        ]},
        "matchConditions": [{
            "name": "class-has-a-trash",
            "expression": format!(
                "{class} == params.metadata.name && !has(oldObject.metadata.deletionTimestamp) && !{} && {}",
                is_covered("oldObject"),
                asks_for_time("params")
            ),
        }],
        "variables": variables(),
        "validations": [
            refusal(&format!("!({is_claim})"), NOT_YET),
            {
                "expression": format!(
                    "{is_claim} || !variables.bound || dyn(oldObject).spec.persistentVolumeReclaimPolicy != 'Delete'"
                ),
                "messageExpression": "'its class has a trash, which cannot hold a volume that is deleted. Delete its claim instead: \
                    kubectl delete pvc/' + dyn(oldObject).spec.claimRef.name + ' -n ' + dyn(oldObject).spec.claimRef['namespace']",
                "reason": "Forbidden",
            },
        ],
    })
}

const NOT_YET: &str = "the trash has yet to cover this claim, so deleting it now could erase its data. Try again \
    once unmoor's operator runs, or run one of these first.";

fn is_covered(claim: &str) -> String {
    format!("('{TRASH_FINALIZER}' in {claim}.metadata.?finalizers.orValue([]))")
}

/// A duration that cannot be read asks for time too.
pub(super) fn asks_for_time(object: &str) -> String {
    any(object, DELETE_AFTER_ANNOTATION, &format!("!{ZERO}"))
}

/// The write that strips the cover may be the one that gives the reason, so `claim` is the newer version.
fn variables() -> Value {
    let claim = "variables.claim";
    let skips = format!("{} && !{}", any(claim, DELETE_AFTER_ANNOTATION, ZERO), asks_for_time(claim));
    let is_let_go = format!(
        "{claim}.metadata.?annotations[?'{LET_GO_ANNOTATION}'].orValue('') == oldObject.metadata.uid"
    );
    json!([
        {"name": "claim", "expression": "dyn(object == null ? oldObject : object)"},
        {"name": "bound", "expression": "oldObject.?status.?phase.orValue('') == 'Bound'"},
        {"name": "volumeKept", "expression": format!("{claim}.metadata.?annotations[?'{COVER_ANNOTATION}'].orValue('') == '{COVER_KEPT}'")},
        {"name": "kept", "expression": format!("variables.volumeKept || {}", is_on(claim, KEEP_ANNOTATION))},
        {
            "name": "free",
            "expression": format!(
                "!variables.bound || {is_let_go} || ({skips} && !variables.kept) || {}",
                temporary::cel("oldObject")
            ),
        },
    ])
}

fn refusal(unless: &str, lead: &str) -> Value {
    // Every other piece between these is an expression.
    const FENCE: char = '|';
    let [namespace, name, uid, volume] =
        ["metadata.namespace", "metadata.name", "metadata.uid", "spec.volumeName"]
            .map(|field| format!("{FENCE}variables.claim.{field}{FENCE}"));
    let ways = WaysOut { namespace: &namespace, name: &name, uid: &uid, volume: &volume };
    let text = format!(
        "{lead} To keep the data: `{}`. To skip the trash\
         {FENCE}(variables.kept ? ', once you have removed {KEEP_ANNOTATION}' : '') + \
         (variables.volumeKept ? ' from its volume, and {COVER_ANNOTATION} from the claim' : ''){FENCE}: `{}`",
        ways.keep(),
        ways.skip()
    );
    let pieces = text.split(FENCE).enumerate();
    let pieces =
        pieces.map(|(index, piece)| if index % 2 == 0 { json!(piece).to_string() } else { piece.to_owned() });
    json!({
        "expression": format!("{unless} || variables.free"),
        "messageExpression": pieces.collect::<Vec<_>>().join(" + "),
        "message": lead,
        "reason": "Forbidden",
    })
}
