//! Every kind and planner of the operator.

use serde_json::{Value, json};
use unmoor_api::names::GROUP;
use unmoor_core::{Kinds, Registry, catalog, kinds};
use unmoor_jobs as jobs;
use unmoor_teardown as teardown;
use unmoor_teardown::trash;
use unmoor_volume as volume;

use crate::features::Features;
use crate::verdicts::VERDICTS_PLANNER;

/// Each feature has a ClusterRole of its name.
pub fn registry(features: Features) -> Registry {
    Registry::default()
        .feature("base", true)
        .with(&teardown::POLICY_SPEC, &teardown::POLICY_PLANNER)
        .with(&teardown::TEARDOWN_SPEC, &teardown::OWNER_PLANNER)
        .with_kind(&teardown::SLICE_SPEC)
        .with(&trash::REQUEST_SPEC, &trash::REQUEST_PLANNER)
        .with_kind(&catalog::ENTRY_SPEC)
        .with_planner(&teardown::SCALE_DOWN_PLANNER)
        .with_planner(&trash::COVER_PLANNER)
        .with_planner(&trash::TRASH_PLANNER)
        .with_planner(&trash::CLASS_PLANNER)
        .with_planner(&VERDICTS_PLANNER)
        .feature("local-volumes", features.volumes)
        .with(&volume::LOCAL_VOLUME_SPEC, &volume::VOLUME_PLANNER)
        .with(&volume::STORAGE_NODE_SPEC, &volume::NODE_PLANNER)
        .with_planner(&volume::CLAIM_PLANNER)
        .feature("movers", features.movers)
        .with(&jobs::FILE_SYSTEM_SPEC, &jobs::FILE_SYSTEM_PLANNER)
        .with(&jobs::MOVER_SPEC, &jobs::MOVER_PLANNER)
        .with(&jobs::MOVEMENT_SPEC, &jobs::MOVEMENT_PLANNER)
        .feature("workflows", features.workflows)
        .with(&jobs::WORKFLOW_SPEC, &jobs::WORKFLOW_PLANNER)
        .with(&jobs::PERSISTENT_SPEC, &jobs::PERSISTENT_PLANNER)
}

/// The RBAC rules that the operator needs for a feature's own kinds.
pub fn own_rules(kinds: &Kinds, feature: &str) -> Vec<Value> {
    let mut rules: Vec<(Vec<&str>, Vec<String>)> = Vec::new();
    let objects =
        kinds.of_feature(feature).map(|spec| ([&["get", "list", "watch"], spec.verbs].concat(), spec, ""));
    let with_status = kinds.of_feature(feature).filter(|spec| spec.blockers.is_some());
    for (verbs, spec, part) in objects.chain(with_status.map(|spec| (vec!["patch"], spec, "/status"))) {
        let resource = kinds::own_plural(spec.kind) + part;
        match rules.iter_mut().find(|(known, _)| *known == verbs) {
            Some((_, resources)) => resources.push(resource),
            None => rules.push((verbs, vec![resource])),
        }
    }
    rules
        .iter()
        .map(|(verbs, resources)| json!({"apiGroups": [GROUP], "resources": resources, "verbs": verbs}))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_has_the_definition_that_its_name_gives() {
        let registry = registry(Features::ALL);
        let derived = Vec::from_iter(registry.kinds().all().map(|spec| json!(kinds::definition(spec.kind))));
        assert_eq!(
            derived,
            Vec::from_iter(unmoor_api::definitions().iter().map(|it| it["metadata"]["name"].clone()))
        );
    }

    #[test]
    fn a_feature_that_is_off_is_neither_watched_nor_planned_and_can_still_be_read() {
        let registry = registry(Features::NONE);
        assert!(
            registry.triggers().watch(&jobs::WORKFLOW).is_none() && registry.planner("workflow").is_none()
        );
        assert!(
            registry.triggers().watch(&kinds::CLAIM).is_some()
                && registry.kinds().find(&jobs::WORKFLOW).is_some()
        );
    }
}
