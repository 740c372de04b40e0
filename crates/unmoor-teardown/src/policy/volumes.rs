//! A `volumesOf` blocker, compiled.

use std::sync::Arc;

use unmoor_api as api;
use unmoor_api::TraceTarget;
use unmoor_core::Fields;

use crate::expression::{Expression, Template};
use crate::selector::Selector;

#[derive(Debug)]
pub struct Volumes {
    /// Where it stands in the policy, for messages.
    pub path: String,
    pub classes: Vec<Template>,
    pub provisioners: Vec<Template>,
    /// The CSI attribute that volumes are traced by.
    pub attribute: Option<String>,
    /// Each selects a whole kind, and reads the fields in which the attribute's value may stand.
    pub traced_to: Vec<Selector>,
    pub condition: Option<Arc<Expression>>,
    /// What is read of each volume.
    pub object_fields: Fields,
}

impl Volumes {
    pub fn compile(source: &api::VolumesOf, path: &str) -> Result<Volumes, String> {
        let templates = |field: &str, sources: &[String]| -> Result<Vec<Template>, String> {
            let compiled: Result<_, _> = sources.iter().map(|source| Template::compile(source)).collect();
            compiled.map_err(|error| format!("{path}.{field}: {error}"))
        };
        let condition = source.condition.as_deref().map(Expression::compile).transpose();
        let condition = condition.map_err(|error| format!("{path}.where: {error}"))?;
        let attribute = source.trace.as_ref().map(|trace| trace.attribute.clone());
        let traced = Fields::new(
            attribute.iter().map(|key| ["spec", "csi", "volumeAttributes", key].map(String::from).to_vec()),
        );
        let targets = source.trace.iter().flat_map(|trace| &trace.to).enumerate();
        Ok(Volumes {
            path: path.to_owned(),
            classes: templates("storageClasses", &source.storage_classes)?,
            provisioners: templates("provisioners", &source.provisioners)?,
            attribute,
            traced_to: targets
                .map(|(i, target)| whole_kind(target, format!("{path}.trace.to[{i}]")))
                .collect::<Result<_, _>>()?,
            object_fields: condition.iter().fold(traced, |all, it| all.union(&it.object_fields)),
            condition,
        })
    }

    pub fn owner_fields(&self) -> Fields {
        let of_condition = self.condition.as_ref().map(|it| it.owner_fields.clone()).unwrap_or_default();
        let patterns = self.classes.iter().chain(&self.provisioners);
        patterns.fold(of_condition, |all, pattern| all.union(&pattern.owner_fields()))
    }
}

fn whole_kind(target: &TraceTarget, path: String) -> Result<Selector, String> {
    let (api_version, kind) = (target.api_version.clone(), target.kind.clone());
    let source = api::Selector { api_version, kind, all_namespaces: true, ..api::Selector::default() };
    let mut selector = Selector::compile(&source, path)?;
    selector.object_fields =
        Fields::new(target.fields.iter().map(|field| field.split('.').map(String::from).collect()));
    Ok(selector)
}
