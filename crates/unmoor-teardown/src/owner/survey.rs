//! Compares what a record holds with what is there.

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;
use unmoor_api::{Entry, Finding, Reason, TeardownSliceSpec};
use unmoor_core::{Look, Object, Objects, Query, Scope, Seen, finding};

use super::facts::AsRecord;
use super::record;
use super::record::Record;
use crate::selector::{Bound, Selector};

/// One entry of a slice.
#[derive(Clone)]
pub struct Recorded {
    pub slice: Arc<Object>,
    pub index: usize,
}

impl Recorded {
    fn spec(&self) -> &TeardownSliceSpec {
        self.slice.slice().expect("entries are taken from readable slices only")
    }

    pub fn namespace(&self) -> &str {
        &self.spec().namespace
    }
}

impl Deref for Recorded {
    type Target = Entry;

    fn deref(&self) -> &Entry {
        &self.spec().objects[self.index]
    }
}

pub struct Member {
    pub entry: Recorded,
    pub object: Arc<Object>,
}

/// The state of one `delete` selector.
pub struct Survey<'a> {
    pub selector: &'a Selector,
    pub look: Look,
    pub present: Vec<Member>,
    pub gone: Vec<Recorded>,
    /// Still there, but no longer matching.
    pub left: Vec<Member>,
    /// Neither seen nor seen to be gone.
    pub unseen: Vec<Recorded>,
    /// Matching, and not recorded.
    pub newcomers: Vec<Arc<Object>>,
    pub failures: Vec<Finding>,
    /// Why there may be more newcomers, when that holds nothing up.
    pub blind_spots: Vec<Finding>,
}

/// The surveys of every stage.
pub struct Surveys<'a> {
    pub stages: Vec<Vec<Survey<'a>>>,
    pub slices: Objects,
    /// Whether the owner exists, so that newcomers are its own.
    pub recording: bool,
}

impl<'a> Surveys<'a> {
    pub fn take(record: &Record<'a>, recording: bool, look: Look) -> Surveys<'a> {
        let stages =
            (0..record.program.stages.len()).map(|step| Survey::of_stage(record, step, recording, look));
        Surveys {
            stages: stages.collect(),
            slices: record::slices(record.name, record.view, look).unwrap_or_default(),
            recording,
        }
    }

    /// Each survey, with the number of its stage.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Survey<'a>)> {
        self.stages
            .iter()
            .enumerate()
            .flat_map(|(step, surveys)| surveys.iter().map(move |survey| (step, survey)))
    }

    pub fn failures(&self, from_step: usize) -> impl Iterator<Item = &Finding> {
        self.stages.iter().skip(from_step).flatten().flat_map(|survey| &survey.failures)
    }
}

impl<'a> Survey<'a> {
    pub fn of_stage(record: &Record<'a>, step: usize, recording: bool, look: Look) -> Vec<Survey<'a>> {
        let selectors = record.program.stages[step].selectors.iter();
        selectors.map(|selector| Survey::take(record, selector, recording, look)).collect()
    }

    fn take(record: &Record, selector: &'a Selector, recording: bool, look: Look) -> Survey<'a> {
        let (present, gone, left, unseen, newcomers, failures, blind_spots) = Default::default();
        let mut survey =
            Survey { selector, look, present, gone, left, unseen, newcomers, failures, blind_spots };
        match record::slices(record.name, record.view, look) {
            Ok(slices) => survey.check_entries(record, &slices),
            Err(unknown) => return Survey { failures: vec![*unknown], ..survey },
        }
        let mut failures = Vec::new();
        if let Err(unknown) = survey.find_newcomers(record, &mut failures) {
            failures.push(*unknown);
        }
        // Without an owner, newcomers are only named, so being unable to tell holds nothing up.
        if recording {
            survey.failures.append(&mut failures);
        } else {
            survey.blind_spots = failures;
        }
        survey
    }

    /// Newcomers, as something to wait for.
    pub fn unrecorded(&self) -> impl Iterator<Item = Finding> {
        self.newcomers
            .iter()
            .map(|object| finding::about(Reason::Recording, object, "is about to be recorded"))
    }

    /// A warning, if the selector was seen to match nothing.
    pub fn no_match(&self) -> Option<Finding> {
        let Selector { path, kind, .. } = self.selector;
        let is_empty = self.present.is_empty() && self.newcomers.is_empty() && self.failures.is_empty();
        is_empty.then(|| {
            let message = format!("{path} matches nothing; if the owner has any, they would be left behind");
            finding::named(Reason::NoMatch, kind, "", "", message)
        })
    }

    fn check_entries(&mut self, record: &Record, slices: &[Arc<Object>]) {
        let mut by_namespace: BTreeMap<&str, Vec<(&Arc<Object>, &TeardownSliceSpec)>> = BTreeMap::new();
        for slice in slices {
            match slice.slice() {
                Some(spec) if record.is_selector(&spec.selector, self.selector) => {
                    by_namespace.entry(&spec.namespace).or_default().push((slice, spec));
                }
                Some(_) => {}
                None => self.failures.push(finding::about(
                    Reason::CouldNotLook,
                    slice,
                    "cannot be read by this version",
                )),
            }
        }
        // Two operators, or two versions of the owner, can record one object twice.
        let mut counted: HashSet<&str> = HashSet::default();
        for (namespace, slices) in by_namespace {
            let names =
                Scope::names(slices.iter().flat_map(|(_, spec)| &spec.objects).map(|entry| &*entry.name));
            let query = Query::new(&self.selector.kind, names, self.look).within(namespace);
            let found = record.list(&query.reading(&self.selector.object_fields));
            let found = found.map_err(|unknown| self.failures.push(*unknown));
            let by_uid: HashMap<&str, &Arc<Object>> =
                found.iter().flat_map(|all| all.iter()).map(|o| (&*o.uid, o)).collect();
            for (slice, spec) in slices {
                let bound = bind_as_recorded(record, self.selector, spec);
                for (index, Entry { uid, .. }) in spec.objects.iter().enumerate() {
                    let entry = Recorded { slice: slice.clone(), index };
                    let object = by_uid.get(uid.as_str()).map(|object| Arc::clone(object));
                    match object.map(|object| (self.still_belongs(record, &bound, &object), object)) {
                        Some((Ok(false), object)) => self.left.push(Member { entry, object }),
                        _ if !counted.insert(uid) => {}
                        Some((Ok(true), object)) => self.present.push(Member { entry, object }),
                        Some((Err(failure), _)) => {
                            self.failures.push(*failure);
                            self.unseen.push(entry);
                        }
                        None if found.is_ok() => self.gone.push(entry),
                        None => self.unseen.push(entry),
                    }
                }
            }
        }
    }

    fn still_belongs(&self, record: &Record, bound: &Bound, object: &Object) -> Seen<bool> {
        // Cleanup often strips labels, and an object that is on its way out must still be waited for.
        if object.terminating {
            return Ok(true);
        }
        Ok(may_reach(record, object.namespace()) && self.selector.matches(bound, object, record.view)?)
    }

    fn find_newcomers(&mut self, record: &Record, failures: &mut Vec<Finding>) -> Seen<()> {
        let bound = record.bind(self.selector)?;
        let query = self.selector.candidates(&bound, record.namespaced(&self.selector.kind), self.look);
        if !may_reach(record, query.namespace.as_deref().unwrap_or_default()) {
            let message = format!(
                "{} looks outside the owner's namespace; that needs allowOutsideNamespace: true",
                self.selector.path
            );
            return Err(Box::new(record.about_owner(Reason::OutsideNamespace, message)));
        }
        let entries = self.present.iter().map(|member| &member.entry).chain(&self.unseen).chain(&self.gone);
        let known: HashSet<&str> =
            entries.map(|entry| &*entry.uid).chain([&*record.spec.owner.uid]).collect();
        let candidates = record.list(&query)?;
        let strangers = candidates.iter().filter(|object| !known.contains(&*object.uid));
        self.newcomers = self.selector.filter(&bound, strangers, record.view, failures);
        Ok(())
    }
}

fn may_reach(record: &Record, namespace: &str) -> bool {
    let home = &record.spec.owner.namespace;
    home.is_empty() || home == namespace || record.program.allow_outside_namespace
}

/// The selector as it stood when a slice's objects were recorded.
pub fn bind_as_recorded(record: &Record, selector: &Selector, slice: &TeardownSliceSpec) -> Bound {
    let mut fields = slice.owner_fields.value();
    // A repaired selector may read more of the owner than the slice has.
    if slice.selector != selector.id.to_string() {
        fill_in(&mut fields, &record.spec.owner_fields.value());
    }
    selector.bind(&fields, &record.spec.owner.namespace)
}

fn fill_in(gaps: &mut Value, from: &Value) {
    if let (Value::Object(gaps), Value::Object(from)) = (gaps, from) {
        for (key, value) in from {
            fill_in(gaps.entry(key).or_insert_with(|| value.clone()), value);
        }
    }
}
