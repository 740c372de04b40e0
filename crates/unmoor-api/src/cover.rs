//! The two ways in which a person lets a claim go while no operator runs.

use serde_json::{Value, json};

use crate::names::{DELETE_AFTER_ANNOTATION, LET_GO_ANNOTATION, TRASH_ANNOTATION, TRASH_FINALIZER};

/// A bound claim. Kubernetes allows nothing in these names that a shell would read.
pub struct WaysOut<'a> {
    pub namespace: &'a str,
    pub name: &'a str,
    pub uid: &'a str,
    pub volume: &'a str,
}

impl WaysOut<'_> {
    /// Makes the volume an ordinary `Retain` one, and only then takes the cover off.
    pub fn keep(&self) -> String {
        let retain = json!({
            "metadata": {"annotations": {TRASH_ANNOTATION: null}},
            "spec": {"persistentVolumeReclaimPolicy": "Retain"},
        });
        let uncover = self.uncover(json!({"annotations": {LET_GO_ANNOTATION: self.uid}}));
        format!("kubectl patch pv/{} -p '{retain}' && {uncover}", self.volume)
    }

    /// Leaves the volume to its reclaim policy.
    pub fn skip(&self) -> String {
        self.uncover(json!({
            "annotations": {DELETE_AFTER_ANNOTATION: "0s"},
            "labels": {DELETE_AFTER_ANNOTATION: null},
        }))
    }

    /// Other controllers' finalizers stay.
    fn uncover(&self, mut metadata: Value) -> String {
        metadata["$deleteFromPrimitiveList/finalizers"] = json!([TRASH_FINALIZER]);
        format!(
            "kubectl patch pvc/{} -n {} -p '{}'",
            self.name,
            self.namespace,
            json!({"metadata": metadata})
        )
    }
}
