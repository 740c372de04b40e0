//! The volumes that a `volumesOf` blocker finds.

use std::sync::Arc;

use foldhash::HashMap;
use unmoor_api::Reason;
use unmoor_core::{Look, Object, Obstacle, Query, Scope, Seen, finding, kinds, text};

use super::record::Record;
use crate::expression::Template;
use crate::policy::Volumes;

pub fn obstacles(record: &Record, volumes: &Volumes, look: Look) -> Seen<Vec<Obstacle>> {
    let owner = record.spec.owner_fields.value();
    let any_of = |patterns: &[Template]| -> Seen<_> {
        let globs: Result<Vec<_>, String> = patterns.iter().map(|pattern| pattern.glob(&owner)).collect();
        let globs = globs
            .map_err(|error| record.about_owner(Reason::ExpressionFailed, format!("volumesOf: {error}")))?;
        Ok(move |text: &str| globs.iter().any(|fits| fits(text)))
    };
    let (is_class, is_provisioner) = (any_of(&volumes.classes)?, any_of(&volumes.provisioners)?);
    let mut provisioned_classes = Vec::new();
    if !volumes.provisioners.is_empty() {
        for class in record.view.all(&kinds::CLASS, look)?.iter() {
            if class.class().is_some_and(|class| is_provisioner(&class.provisioner)) {
                provisioned_classes.push(class.name().to_owned());
            }
        }
    }
    let ids = traced_ids(record, volumes, look)?;
    let is_the_owners = |object: &Object| {
        if volumes.attribute.is_none() && volumes.condition.is_none() {
            return Ok(true);
        }
        let value = object.value();
        let id = volumes.attribute.as_ref().map(|key| text(&value["spec"]["csi"]["volumeAttributes"][key]));
        match (id.and_then(|id| ids.get(id)), &volumes.condition) {
            (Some(is_at_home), _) => Ok(*is_at_home),
            (None, Some(condition)) => condition.holds(&value, &owner),
            (None, None) => Ok(true),
        }
    };
    let obstacle = |object: &Arc<Object>| {
        let volume = object.volume()?;
        let origin = match volume.provisioners.iter().find(|provisioner| is_provisioner(provisioner)) {
            Some(provisioner) => format!("comes from {provisioner}"),
            None if is_class(&volume.class) || provisioned_classes.contains(&volume.class) => {
                format!("has class {}", volume.class)
            }
            None => return None,
        };
        match is_the_owners(object) {
            Ok(true) => {}
            Ok(false) => return None,
            Err(error) => {
                let message = format!("{}.where: {error}", volumes.path);
                return Some(finding::about(Reason::ExpressionFailed, object, message).into());
            }
        }
        let way_out = match volume.phase.as_str() {
            "Bound" => format!("; delete its claim {}", volume.claim_id()),
            _ => String::new(),
        };
        let finding = finding::about(
            Reason::VolumeExists,
            object,
            format!("{origin}, and blocks until it is gone{way_out}"),
        );
        Some(Obstacle { finding, object: Some(object.clone()) })
    };
    let all = Query::new(&kinds::VOLUME, Scope::All, look).reading(&volumes.object_fields);
    Ok(record.view.list(&all)?.iter().filter_map(obstacle).collect())
}

/// Each ID that an object has, and whether one of those objects may be the owner's.
fn traced_ids(record: &Record, volumes: &Volumes, look: Look) -> Seen<HashMap<String, bool>> {
    let home = &record.spec.owner.namespace;
    let mut ids: HashMap<String, bool> = HashMap::default();
    for selector in &volumes.traced_to {
        let all = Query::new(&selector.kind, Scope::All, look).reading(&selector.object_fields);
        for object in record.list(&all)?.iter() {
            let is_at_home = home.is_empty() || [home, ""].contains(&object.namespace());
            let value = object.value();
            for path in selector.object_fields.paths() {
                let id = text(path.iter().fold(&value, |within, field| &within[field]));
                if !id.is_empty() {
                    *ids.entry(id.to_owned()).or_default() |= is_at_home;
                }
            }
        }
    }
    Ok(ids)
}
