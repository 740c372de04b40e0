//! What a cluster needs before the operator can run.

mod agent;
mod cover;
mod heeding;
mod movement;
mod operator;
mod orphaning;
mod read_only;
mod refusal;
mod trash;
mod warning;

use kube::CustomResourceExt;
use serde_json::{Value, json};

use crate::names::{DRIVER, HOME_ANNOTATION};
use crate::{
    CatalogEntry, DataMovement, DataMover, Home, LocalVolume, PersistentStorage, SharedFileSystem,
    StorageNode, Teardown, TeardownPolicy, TeardownSlice, TrashRequest, Workflow, validation,
};

/// All that `unmoor crds` prints.
pub fn manifests(home: &Home) -> Vec<Value> {
    let mut definitions = definitions();
    definitions[0]["metadata"]["annotations"] = json!({HOME_ANNOTATION: home.name()});
    // No CSI plugin stands behind it. It only has the scheduler read CSIStorageCapacities.
    let driver = json!({
        "apiVersion": "storage.k8s.io/v1",
        "kind": "CSIDriver",
        "metadata": {"name": DRIVER},
        "spec": {"attachRequired": false, "storageCapacity": true},
    });
    [definitions, admission_policies(home), vec![driver]].concat()
}

/// The CustomResourceDefinitions, TeardownPolicy's first.
pub fn definitions() -> Vec<Value> {
    vec![
        definition::<TeardownPolicy>(validation::constrain_policy),
        definition::<Teardown>(|_| {}),
        definition::<TeardownSlice>(|_| {}),
        definition::<TrashRequest>(|_| {}),
        definition::<CatalogEntry>(validation::constrain_entry),
        definition::<LocalVolume>(validation::constrain_volume),
        definition::<StorageNode>(|_| {}),
        definition::<SharedFileSystem>(validation::constrain_file_system),
        definition::<DataMover>(validation::constrain_mover),
        definition::<DataMovement>(validation::constrain_movement),
        definition::<Workflow>(validation::constrain_workflow),
        definition::<PersistentStorage>(validation::constrain_persistent),
    ]
}

fn definition<Kind: CustomResourceExt>(constrain: fn(&mut Value)) -> Value {
    let mut crd = json!(Kind::crd());
    let schema = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
    open_up(schema);
    constrain(schema);
    crd
}

/// Kubernetes forbids `additionalProperties: false`. It finds unknown fields by itself.
fn open_up(schema: &mut Value) {
    if let Value::Object(fields) = schema {
        fields.retain(|key, value| key != "additionalProperties" || *value != false);
        fields.values_mut().for_each(open_up);
    }
}

/// The ValidatingAdmissionPolicies, each with its binding.
pub fn admission_policies(home: &Home) -> Vec<Value> {
    let policies = [
        ("unmoor-orphaning-delete", orphaning::rules()),
        ("unmoor-agent-own-node", agent::rules(home)),
        ("unmoor-movement-status", movement::rules()),
        ("unmoor-read-only-grant", read_only::rules()),
        ("unmoor-refuse-delete", refusal::rules(home)),
        ("unmoor-cover", cover::rules()),
        ("unmoor-cover-class", cover::class_rules()),
        ("unmoor-trash", trash::rules()),
        ("unmoor-operator-marks-only", operator::rules(home)),
        (warning::NAME, warning::rules(home)),
    ];
    let object = |kind: &str, name: &str, spec: Value| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": name}, "spec": spec});
    let with_binding = |(name, mut spec): (&str, Value)| {
        let (on_failure, action) = if name == warning::NAME { ("Ignore", "Warn") } else { ("Fail", "Deny") };
        spec["failurePolicy"] = json!(on_failure);
        let mut binding = json!({"policyName": name, "validationActions": [action]});
        if spec["paramKind"].is_object() {
            binding["paramRef"] = json!({"selector": {}, "parameterNotFoundAction": "Allow"});
        }
        [
            object("ValidatingAdmissionPolicy", name, spec),
            object("ValidatingAdmissionPolicyBinding", name, binding),
        ]
    };
    policies.into_iter().flat_map(with_binding).collect()
}
