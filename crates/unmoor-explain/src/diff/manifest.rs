//! One manifest, with no more of it than can bear on storage.

use serde_json::{Value, json};
use unmoor_api::marks::is_custom_group;
use unmoor_core::{Kind, Object, items, kinds, text};

use super::answer::Place;
use super::tools::LAST_APPLIED;
use crate::details::bytes;
use crate::reference::{Reference, mention};

pub struct Manifest {
    pub(super) json: Value,
    pub(super) place: Place,
    /// An inventory has it only because an earlier change's prune is yet to happen.
    pub(super) was_dropped: bool,
}

pub(super) fn is_workload(kind: &Kind) -> bool {
    let all = [
        &kinds::DEPLOYMENT,
        &kinds::STATEFUL_SET,
        &kinds::DAEMON_SET,
        &kinds::REPLICA_SET,
        &kinds::REPLICATION_CONTROLLER,
        &kinds::CRON_JOB,
        &kinds::POD,
    ];
    all.iter().any(|workload| workload.same_objects(kind))
}

/// Helm prints a large number as `1.073741824e+09`, which the API server takes.
fn whole_numbers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(whole_numbers),
        Value::Object(fields) => fields.values_mut().for_each(whole_numbers),
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|it| it.fract() == 0.0 && it.abs() < 9e18) {
                *value = (whole as i64).into();
            }
        }
        _ => {}
    }
}

impl Manifest {
    /// Nothing of a Secret's data is kept. An error names the place, and no value.
    pub fn new(json: Value, place: Place) -> Result<Manifest, String> {
        let mut manifest = Manifest { json, place, was_dropped: false };
        whole_numbers(&mut manifest.json);
        if let Some(fault) = manifest.fault() {
            return Err(format!("{}: this {} {fault}", manifest.place, manifest.kind().name()));
        }
        let (kind, json) = (manifest.kind(), &mut manifest.json);
        let is_storage =
            [&kinds::CLAIM, &kinds::VOLUME, &kinds::CLASS].iter().any(|it| it.same_objects(&kind));
        if !(is_storage || is_workload(&kind) || is_custom_group(kind.group())) {
            let spec = json!({"group": json["spec"]["group"], "names": json["spec"]["names"]});
            *json = json!({"apiVersion": kind.api_version(), "kind": kind.name(), "metadata": json["metadata"].take()});
            if kind.same_objects(&kinds::DEFINITION) {
                json["spec"] = spec;
            }
        }
        for part in ["annotations", "labels"] {
            let Some(marks) = json["metadata"].get_mut(part).and_then(Value::as_object_mut) else { continue };
            marks.remove(LAST_APPLIED);
            // Whoever left the quotes off `true` meant the word.
            marks
                .values_mut()
                .filter(|it| it.is_boolean() || it.is_number())
                .for_each(|it| *it = it.to_string().into());
        }
        Ok(manifest)
    }

    /// What the API server would reject, and would here be read as something else.
    fn fault(&self) -> Option<&'static str> {
        let (kind, metadata, spec) = (self.kind(), &self.json["metadata"], &self.json["spec"]);
        let has_no_size = |claim: &Value| {
            let size = &claim["spec"]["resources"]["requests"]["storage"];
            !size.is_null() && bytes(size) == 0
        };
        let is_count = |value: &Value| {
            value.is_null() || value.as_u64().is_some_and(|count| i32::try_from(count).is_ok())
        };
        let is_set = kind.same_objects(&kinds::STATEFUL_SET);
        let faults = [
            (
                ["name", "namespace"]
                    .iter()
                    .any(|field| !metadata[field].is_string() && !metadata[field].is_null()),
                "has a name or a namespace that is not text; put it in quotes",
            ),
            (self.name().is_empty() && !metadata["generateName"].is_string(), "has no metadata.name"),
            (
                is_set && !(is_count(&spec["replicas"]) && is_count(&spec["ordinals"]["start"])),
                "has replicas or a first ordinal that is no whole number",
            ),
            (
                (kind.same_objects(&kinds::CLAIM) && has_no_size(&self.json))
                    || (is_set && items(&spec["volumeClaimTemplates"]).any(has_no_size)),
                "asks for storage that is not a size such as 10Gi",
            ),
        ];
        faults.into_iter().find_map(|(holds, fault)| holds.then_some(fault))
    }

    /// An inventory has no more of an object than this.
    pub(super) fn listed(reference: &Reference, owner: &Object) -> Manifest {
        let metadata = json!({"name": reference.name, "namespace": reference.namespace});
        let json = json!({"apiVersion": reference.api_version, "kind": reference.kind, "metadata": metadata});
        Manifest { json, place: Place::named(mention(owner)), was_dropped: false }
    }

    pub(super) fn kind(&self) -> Kind {
        Kind::new(text(&self.json["apiVersion"]), text(&self.json["kind"]))
    }

    pub(super) fn name(&self) -> &str {
        text(&self.json["metadata"]["name"])
    }

    pub(super) fn namespace(&self) -> &str {
        text(&self.json["metadata"]["namespace"])
    }
}
