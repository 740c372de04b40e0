use jiff::SignedDuration;
use unmoor_api::{self as api, names, parse_duration};

use crate::expression::Template;
use crate::index::{Fields, Kind, kinds};
use crate::selector::Selector;

/// A policy's rules, compiled.
#[derive(Debug)]
pub struct Program {
    pub(crate) owner: Selector,
    pub(crate) blockers: Vec<Blocker>,
    /// `stages`, then `afterwards`.
    pub(crate) stages: Vec<Stage>,
    /// How many of them run while the owner is held.
    pub(crate) held_stages: usize,
    pub(crate) allow_outside_namespace: bool,
    /// What blockers and stages read of the owner.
    pub(crate) owner_fields: Fields,
    /// That, and what the `owner` selector reads.
    pub(crate) watched_owner_fields: Fields,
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
    VolumesOf { classes: Vec<Template>, provisioners: Vec<Template> },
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
        let stages = [("stages", &rules.stages), ("afterwards", &rules.afterwards)].into_iter().flat_map(
            |(list, stages)| {
                stages.iter().enumerate().map(move |(i, source)| stage(source, &format!("spec.{list}[{i}]")))
            },
        );
        let mut program = Program {
            owner: Selector::compile(owner, "spec.owner".to_owned())?,
            blockers: blockers.collect::<Result<_, _>>()?,
            stages: stages.collect::<Result<_, _>>()?,
            held_stages: rules.stages.len(),
            allow_outside_namespace: rules.allow_outside_namespace,
            owner_fields: Fields::default(),
            watched_owner_fields: Fields::default(),
        };
        let patterns = program.blockers.iter().flat_map(|blocker| match &blocker.check {
            Check::VolumesOf { classes, provisioners } => classes.iter().chain(provisioners).collect(),
            Check::Objects(_) | Check::UsersOf(_) => Vec::new(),
        });
        let read =
            program.selectors().map(|s| s.owner_fields.clone()).chain(patterns.map(Template::owner_fields));
        program.owner_fields = read.fold(Fields::default(), |all, fields| all.union(&fields));
        program.watched_owner_fields =
            program.owner_fields.union(&program.owner.object_fields).union(&program.owner.owner_fields);
        program.refuse_hazards()?;
        Ok(program)
    }

    pub(crate) fn delete_selectors(&self) -> impl Iterator<Item = &Selector> {
        self.stages.iter().flat_map(|stage| &stage.selectors)
    }

    /// Every selector but the owner's.
    pub(crate) fn selectors(&self) -> impl Iterator<Item = &Selector> {
        let of_blockers = self.blockers.iter().filter_map(|blocker| match &blocker.check {
            Check::Objects(selector) | Check::UsersOf(selector) => Some(selector),
            Check::VolumesOf { .. } => None,
        });
        of_blockers.chain(self.delete_selectors())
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
    let templates = |field: &str, sources: &[String]| -> Result<Vec<Template>, String> {
        let compiled: Result<_, _> = sources.iter().map(|source| Template::compile(source)).collect();
        compiled.map_err(|error| format!("{path}.volumesOf.{field}: {error}"))
    };
    let check = match (&rule.objects, &rule.users_of, &rule.volumes_of) {
        (Some(objects), None, None) => Check::Objects(Selector::compile(objects, format!("{path}.objects"))?),
        (None, Some(claims), None) => Check::UsersOf(Selector::compile(claims, format!("{path}.usersOf"))?),
        (None, None, Some(volumes)) => Check::VolumesOf {
            classes: templates("storageClasses", &volumes.storage_classes)?,
            provisioners: templates("provisioners", &volumes.provisioners)?,
        },
        _ => return Err(format!("{path}: give exactly one of objects, usersOf and volumesOf")),
    };
    Ok(Blocker { name: rule.name.clone(), check })
}

fn stage(source: &api::Stage, path: &str) -> Result<Stage, String> {
    let delay = source.delay.as_deref().map_or(Some(SignedDuration::ZERO), parse_duration);
    let selectors =
        source.delete.iter().enumerate().map(|(i, s)| Selector::compile(s, format!("{path}.delete[{i}]")));
    Ok(Stage {
        name: source.name.clone(),
        delay: delay.ok_or_else(|| format!("{path}.delay: expected a duration such as 10m, 1h30m or 7d"))?,
        selectors: selectors.collect::<Result<_, _>>()?,
    })
}
