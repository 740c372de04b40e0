//! Writes what a survey found into a record's slices.

use std::collections::BTreeMap;

use foldhash::HashSet;
use serde_json::json;
use unmoor_api::names::{NAMESPACE_LABEL, OWNER_UID_LABEL, TEARDOWN_LABEL};
use unmoor_api::{Entry, TeardownSliceSpec};
use unmoor_core::{Action, Key, Look, Query, Scope};

use super::facts::{AsRecord, SLICE};
use super::record::Record;
use super::survey::{Recorded, Survey, Surveys};
use super::volumes;

/// Small enough that one new object rewrites little, large enough that 20,000 take 40 writes.
const CAPACITY: usize = 500;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pruning {
    None,
    /// Objects that are gone stay, to be counted.
    Left,
    LeftAndGone,
}

/// Slices by name, as they should be. An entry that is to go has no UID.
type Edited = BTreeMap<String, TeardownSliceSpec>;

pub fn edits(record: &Record, surveys: &Surveys, pruning: Pruning) -> Vec<Action> {
    let mut edited = Edited::new();
    let mut seen = HashSet::default();
    for (_, survey) in surveys.iter().filter(|(_, survey)| seen.insert(survey.selector.id)) {
        for member in survey
            .present
            .iter()
            .filter(|member| member.entry.volume.as_deref() != member.object.bound_volume())
        {
            // A binding is never undone, so a claim without one is only an older version.
            if let Some(volume) = member.object.bound_volume() {
                edit(&mut edited, &member.entry, |entry| entry.volume = Some(volume.to_owned()));
            }
        }
        for entry in forgotten(record, survey, pruning) {
            edit(&mut edited, entry, |entry| entry.uid.clear());
        }
        if surveys.recording {
            add_newcomers(record, survey, surveys, &mut edited);
        }
    }
    let mut actions = Vec::new();
    for slice in surveys.slices.iter() {
        let selected = |spec: &TeardownSliceSpec| {
            record.program.delete_selectors().any(|s| record.is_selector(&spec.selector, s))
        };
        if let Some(mut spec) = edited.remove(slice.name()) {
            spec.objects.retain(|entry| !entry.uid.is_empty());
            actions.extend(if spec.objects.is_empty() {
                Action::discard(slice)
            } else {
                Some(Action::set_spec(slice, &spec))
            });
        } else if slice.slice().is_some_and(|spec| !selected(spec)) {
            actions.extend(Action::discard(slice));
        }
    }
    actions.extend(edited.iter().map(|(name, spec)| {
        let labels = json!({TEARDOWN_LABEL: spec.teardown, OWNER_UID_LABEL: spec.owner.uid, NAMESPACE_LABEL: spec.namespace});
        Action::create(&SLICE, name, labels, spec)
    }));
    actions
}

fn edit(edited: &mut Edited, recorded: &Recorded, change: impl FnOnce(&mut Entry)) {
    if let Some(stored) = recorded.slice.slice() {
        let spec = edited.entry(recorded.slice.name().to_owned()).or_insert_with(|| stored.clone());
        change(&mut spec.objects[recorded.index]);
    }
}

/// The entries to drop. A stale cache must not make a record forget, so each is checked live.
fn forgotten<'a>(record: &Record, survey: &'a Survey, pruning: Pruning) -> Vec<&'a Recorded> {
    let mut by_namespace: BTreeMap<&str, Vec<(&Recorded, Option<&str>)>> = BTreeMap::new();
    if pruning != Pruning::None {
        for member in &survey.left {
            by_namespace
                .entry(member.entry.namespace())
                .or_default()
                .push((&member.entry, Some(&member.object.version)));
        }
    }
    if pruning == Pruning::LeftAndGone {
        // A claim stays on the record for as long as its volume does.
        for entry in volumes::of_gone_claims(record, survey, Look::Live).gone {
            by_namespace.entry(entry.namespace()).or_default().push((entry, None));
        }
    }
    let confirmed = by_namespace.into_iter().flat_map(|(namespace, entries)| {
        let names = Scope::names(entries.iter().map(|(entry, _)| &*entry.name));
        let live = record.list(&Query::new(&survey.selector.kind, names, Look::Live).within(namespace));
        entries.into_iter().filter_map(move |(entry, judged)| {
            let live = live.as_ref().ok()?;
            let found =
                live.binary_search_by(|object| object.name().cmp(&entry.name)).ok().map(|index| &live[index]);
            (found.filter(|object| *object.uid == entry.uid).map(|object| &*object.version) == judged)
                .then_some(entry)
        })
    });
    confirmed.collect()
}

fn add_newcomers(record: &Record, survey: &Survey, surveys: &Surveys, edited: &mut Edited) {
    let selector = survey.selector;
    let owner_fields = selector.owner_fields.project(&record.spec.owner_fields.value());
    for newcomers in survey.newcomers.chunk_by(|a, b| a.namespace() == b.namespace()) {
        let namespace = newcomers[0].namespace();
        let family = Key::of(&selector.id.to_string()).and(namespace).and(&owner_fields.to_string());
        let mut entries = newcomers.iter().map(|object| Entry {
            name: object.name().to_owned(),
            uid: object.uid.to_string(),
            volume: object.bound_volume().map(String::from),
            late: record.spec.started_at.is_some(),
        });
        for number in 0.. {
            if entries.len() == 0 {
                break;
            }
            let name = format!("{}-{family}-{number}", record.name);
            let mut spec =
                match surveys.slices.iter().find(|slice| slice.name() == name).map(|slice| slice.slice()) {
                    Some(Some(stored)) if stored.objects.len() < CAPACITY => {
                        edited.remove(&name).unwrap_or_else(|| stored.clone())
                    }
                    Some(_) => continue,
                    None => TeardownSliceSpec {
                        teardown: record.name.to_owned(),
                        owner: record.spec.owner.clone(),
                        selector: selector.id.to_string(),
                        owner_fields: owner_fields.clone().into(),
                        kind: selector.kind.name().to_owned(),
                        namespace: namespace.to_owned(),
                        objects: Vec::new(),
                    },
                };
            spec.objects.extend(entries.by_ref().take(CAPACITY - spec.objects.len()));
            edited.insert(name, spec);
        }
    }
}
