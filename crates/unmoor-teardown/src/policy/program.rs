use std::sync::Arc;

use jiff::SignedDuration;
use unmoor_api as api;
use unmoor_api::{names, parse_duration};
use unmoor_core::{Fields, Kind, kinds};

use super::Volumes;
use crate::expression::Expression;
use crate::selector::Selector;

/// Long enough for an owner that is deleted and created again to take its data over.
const DELAY_FOR_DATA: SignedDuration = SignedDuration::from_mins(10);

/// A policy's rules, compiled.
#[derive(Debug)]
pub struct Program {
    pub owner: Selector,
    pub delete_if: Option<Arc<Expression>>,
    pub blockers: Vec<Blocker>,
    /// `stages`, then `afterwards`.
    pub stages: Vec<Stage>,
    /// How many of them run while the owner is held.
    pub held_stages: usize,
    pub allow_outside_namespace: bool,
    /// What blockers and stages read of the owner.
    pub owner_fields: Fields,
    /// That, and what the `owner` selector and `deleteIf` read.
    pub watched_owner_fields: Fields,
}

#[derive(Debug)]
pub struct Blocker {
    pub name: String,
    pub check: Check,
}

#[derive(Debug)]
pub enum Check {
    Objects(Selector),
    UsersOf(Selector),
    VolumesOf(Volumes),
}

#[derive(Debug)]
pub struct Stage {
    pub name: String,
    pub delay: SignedDuration,
    pub selectors: Vec<Selector>,
}

impl Program {
    /// Errors begin with the path of the field.
    pub fn compile(owner: &api::Selector, rules: &api::Rules) -> Result<Program, String> {
        let blockers =
            rules.blockers.iter().enumerate().map(|(i, rule)| blocker(rule, &format!("spec.blockers[{i}]")));
        let lists = [
            ("stages", &rules.stages, SignedDuration::ZERO),
            ("afterwards", &rules.afterwards, DELAY_FOR_DATA),
        ];
        let stages = lists.into_iter().flat_map(|(list, stages, delay_for_data)| {
            stages
                .iter()
                .enumerate()
                .map(move |(i, source)| stage(source, &format!("spec.{list}[{i}]"), delay_for_data))
        });
        let delete_if = rules.delete_if.as_deref().map(Expression::compile).transpose();
        let mut program = Program {
            owner: Selector::compile(owner, "spec.owner".to_owned())?,
            delete_if: delete_if.map_err(|error| format!("spec.deleteIf: {error}"))?,
            blockers: blockers.collect::<Result<_, _>>()?,
            stages: stages.collect::<Result<_, _>>()?,
            held_stages: rules.stages.len(),
            allow_outside_namespace: rules.allow_outside_namespace,
            owner_fields: Fields::default(),
            watched_owner_fields: Fields::default(),
        };
        let of_volumes = program.volume_blockers().map(Volumes::owner_fields);
        let read = program.selectors().map(|s| s.owner_fields.clone()).chain(of_volumes);
        program.owner_fields = read.fold(Fields::default(), |all, fields| all.union(&fields));
        let of_condition = program.delete_if.iter().flat_map(|it| [&it.object_fields, &it.owner_fields]);
        let watched =
            [&program.owner.object_fields, &program.owner.owner_fields].into_iter().chain(of_condition);
        program.watched_owner_fields =
            watched.fold(program.owner_fields.clone(), |all, fields| all.union(fields));
        program.refuse_hazards()?;
        Ok(program)
    }

    pub fn delete_selectors(&self) -> impl Iterator<Item = &Selector> {
        self.stages.iter().flat_map(|stage| &stage.selectors)
    }

    /// Every selector but the owner's.
    pub fn selectors(&self) -> impl Iterator<Item = &Selector> {
        let of_blockers = self.blockers.iter().flat_map(|blocker| match &blocker.check {
            Check::Objects(selector) | Check::UsersOf(selector) => std::slice::from_ref(selector),
            Check::VolumesOf(volumes) => volumes.traced_to.as_slice(),
        });
        of_blockers.chain(self.delete_selectors())
    }

    pub fn volume_blockers(&self) -> impl Iterator<Item = &Volumes> {
        self.blockers.iter().filter_map(|blocker| match &blocker.check {
            Check::VolumesOf(volumes) => Some(volumes),
            Check::Objects(_) | Check::UsersOf(_) => None,
        })
    }

    fn refuse_hazards(&self) -> Result<(), String> {
        for selector in self.delete_selectors().chain([&self.owner]) {
            let kind = &selector.kind;
            let own = kind.group() == names::GROUP && kind.name().starts_with("Teardown");
            // Each record publishes Events, each of which would get a record.
            let event = kind.name() == "Event" && matches!(kind.group(), "" | "events.k8s.io");
            if own || (event && std::ptr::eq(selector, &self.owner)) {
                return Err(format!("{}.kind: unmoor writes {} objects itself", selector.path, kind.name()));
            }
        }
        let reads = self.selectors().map(|selector| (selector, &selector.object_fields));
        match reads
            .chain([(&self.owner, &self.watched_owner_fields)])
            .find(|(s, fields)| reads_secret(&s.kind, fields))
        {
            Some((selector, _)) => {
                Err(format!("{}: expressions may not read a Secret's data", selector.path))
            }
            None => Ok(()),
        }
    }
}

fn reads_secret(kind: &Kind, fields: &Fields) -> bool {
    let secret = |path: &Vec<String>| path.first().is_none_or(|top| top == "data" || top == "stringData");
    kind.same_objects(&kinds::SECRET) && fields.paths().any(secret)
}

fn blocker(rule: &api::BlockerRule, path: &str) -> Result<Blocker, String> {
    let check = match (&rule.objects, &rule.users_of, &rule.volumes_of) {
        (Some(objects), None, None) => Check::Objects(Selector::compile(objects, format!("{path}.objects"))?),
        (None, Some(claims), None) => Check::UsersOf(Selector::compile(claims, format!("{path}.usersOf"))?),
        (None, None, Some(volumes)) => {
            Check::VolumesOf(Volumes::compile(volumes, &format!("{path}.volumesOf"))?)
        }
        _ => return Err(format!("{path}: give exactly one of objects, usersOf and volumesOf")),
    };
    Ok(Blocker { name: rule.name.clone(), check })
}

fn stage(source: &api::Stage, path: &str, delay_for_data: SignedDuration) -> Result<Stage, String> {
    let selectors =
        source.delete.iter().enumerate().map(|(i, s)| Selector::compile(s, format!("{path}.delete[{i}]")));
    let selectors: Vec<Selector> = selectors.collect::<Result<_, _>>()?;
    let delay = match &source.delay {
        Some(text) => parse_duration(text)
            .ok_or_else(|| format!("{path}.delay: expected a duration such as 10m, 1h30m or 7d"))?,
        None if selectors.iter().any(|selector| takes_data_along(&selector.kind)) => delay_for_data,
        None => SignedDuration::ZERO,
    };
    Ok(Stage { name: source.name.clone(), delay, selectors })
}

fn takes_data_along(kind: &Kind) -> bool {
    [&kinds::CLAIM, &kinds::VOLUME, &kinds::NAMESPACE].into_iter().any(|holder| kind.same_objects(holder))
        || (kind.group() == names::GROUP && !names::UNDELAYED_KINDS.contains(&kind.name()))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn minutes(list: &str, api_version: &str, kind: &str, delay: Value) -> i64 {
        let settings = json!({"apiVersion": "v1", "kind": "ConfigMap", "all": true});
        let delete = json!([settings, {"apiVersion": api_version, "kind": kind, "all": true}]);
        let rules =
            serde_json::from_value(json!({list: [{"name": "only", "delay": delay, "delete": delete}]}));
        let program = Program::compile(&serde_json::from_value(settings).unwrap(), &rules.unwrap());
        program.unwrap().stages[0].delay.as_mins()
    }

    #[test]
    fn only_data_that_goes_afterwards_has_a_delay_by_default() {
        for (api_version, kind, by_default) in [
            ("v1", "PersistentVolumeClaim", 10),
            ("v1", "PersistentVolume", 10),
            ("v1", "Namespace", 10),
            (names::API_VERSION, "LocalVolume", 10),
            (names::API_VERSION, "PersistentStorage", 10),
            ("v1", "Secret", 0),
            ("example.com/v1", "LocalVolume", 0),
        ] {
            assert_eq!(minutes("afterwards", api_version, kind, Value::Null), by_default, "{kind}");
            assert_eq!(minutes("afterwards", api_version, kind, json!("0s")), 0, "{kind}");
            assert_eq!(minutes("afterwards", api_version, kind, json!("3m")), 3, "{kind}");
            assert_eq!(minutes("stages", api_version, kind, Value::Null), 0, "{kind}");
        }
    }
}
