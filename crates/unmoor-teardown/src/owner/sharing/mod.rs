//! Other owners' say in an object. It goes only when every one of them allows it.

mod owners;

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use unmoor_api::names::{NAMESPACE_LABEL, TEARDOWN_LABEL};
use unmoor_api::{Finding, LabelOperator, Mode, Outcome, Reason, TeardownSpec};
use unmoor_core::{Look, Object, Owner, Query, Scope, Seen, View, finding};

use super::facts::{AsRecord, SLICE, TEARDOWN, recording, records_of};
use super::judgement::{Judgement, Notes};
use super::record::Record;
use super::{consent, gate, presence, record, survey};
use crate::policy::Program;
use crate::selector::Selector;

/// One other party's say in one object.
#[derive(Clone)]
enum Say {
    Allow,
    /// The message completes "The object …".
    Keep(String),
    Wait(Finding),
}

pub struct Sharing {
    says: HashMap<Box<str>, Vec<Say>>,
    unknown: Option<Finding>,
}

impl Sharing {
    pub fn find(record: &Record, step: usize, objects: Vec<&Arc<Object>>, notes: &mut Notes) -> Sharing {
        let mut poll = Poll { record, step, notes, says: HashMap::default() };
        let mut unknown = None;
        for objects in objects.chunk_by(|a, b| a.namespace() == b.namespace()) {
            for ask in [Poll::ask_successor, Poll::ask_records, Poll::ask_owners] {
                unknown = unknown.or(ask(&mut poll, objects).err().map(|unknown| *unknown));
            }
        }
        Sharing { says: poll.says, unknown }
    }

    /// `None` if nobody objects.
    pub fn judge(&self, object: &Object) -> Option<Judgement> {
        let mut waits = Vec::new();
        for say in self.says.get(&object.uid).into_iter().flatten() {
            match say {
                Say::Allow => {}
                Say::Keep(why) => {
                    return Some(Judgement::Keep(finding::about(Reason::Shared, object, why.clone())));
                }
                Say::Wait(finding) => waits.push(finding.clone().into()),
            }
        }
        waits.extend(self.unknown.clone().map(Into::into));
        (!waits.is_empty()).then_some(Judgement::Wait(waits))
    }
}

struct Poll<'a> {
    record: &'a Record<'a>,
    step: usize,
    notes: &'a mut Notes,
    says: HashMap<Box<str>, Vec<Say>>,
}

impl Poll<'_> {
    fn note(&mut self, object: &Object, say: Say) {
        self.notes.shares = true;
        self.says.entry(object.uid.clone()).or_default().push(say);
    }

    /// Goes by this record's own rules, so it holds even if the policy is gone or skips the successor.
    fn ask_successor(&mut self, objects: &[&Arc<Object>]) -> Seen<()> {
        let Record { program, view, .. } = self.record;
        let Some(successor) = self.record.presence()?.successor else { return Ok(()) };
        let name = record::name(&self.record.spec.policy.name, &Owner::of(&successor));
        if successor.terminating && view.get(&TEARDOWN, "", &name, Look::Live)?.is_some() {
            return Ok(());
        }
        for object in objects {
            let mut selectors =
                program.delete_selectors().filter(|selector| selector.kind.same_objects(&object.kind));
            let matches = |selector: &Selector| {
                selector.matches(&selector.bind_to(&successor), object, view) != Ok(false)
            };
            if !presence::is_readable(&successor, program) || selectors.any(matches) {
                self.note(object, Say::Keep(format!("now belongs to the new {successor}")));
            }
        }
        Ok(())
    }

    fn ask_records(&mut self, objects: &[&Arc<Object>]) -> Seen<()> {
        let view = self.record.view;
        let by_uid: HashMap<&str, &Object> =
            objects.iter().map(|object| (&*object.uid, &***object)).collect();
        for (name, slices) in holders(self.record, objects[0].namespace(), by_uid.keys().copied())? {
            let Some(other) = view.get(&TEARDOWN, "", &name, Look::Live)? else { continue };
            with_record(&other, view, |other| {
                for slice in slices.iter().filter_map(|slice| slice.slice()) {
                    let Some((step, selector)) = find_selector(other, &slice.selector) else { continue };
                    let bound = survey::bind_as_recorded(other, selector, slice);
                    let say = self.say_of(other, step)?;
                    for object in slice.objects.iter().filter_map(|entry| by_uid.get(&*entry.uid)) {
                        if selector.matches(&bound, object, view) != Ok(false) {
                            self.note(object, say.clone());
                        }
                    }
                }
                Ok(())
            })?;
        }
        Ok(())
    }

    /// What `other` says of the objects in its stage number `step`.
    fn say_of(&mut self, other: &Record, step: usize) -> Seen<Say> {
        let (ours, theirs) = (self.record.spec, other.spec);
        let same_owner = ours.owner.uid == theirs.owner.uid;
        let wait =
            |message: String| Say::Wait(finding::named(Reason::Shared, &TEARDOWN, "", other.name, message));
        if same_owner && theirs.rules.mode == Mode::Observe {
            return Ok(Say::Allow);
        }
        let mut refusal =
            theirs.finished.as_ref().map(|finished| finished.outcome).filter(|o| *o != Outcome::Completed);
        let mut owner = None;
        if theirs.finished.is_none() {
            owner = other.presence()?.owner;
            if let Some(live) = owner.as_ref().filter(|owner| !owner.terminating) {
                return Ok(belongs_to(live));
            }
            refusal = theirs.keep.or_else(|| consent::withheld(owner.as_ref()?));
        }
        if let Some(outcome) = refusal {
            let why = format!("also belonged to {}, and {}", other.owner(), outcome.explanation());
            return Ok(if binds(theirs, ours) { Say::Keep(why) } else { Say::Allow });
        }
        // Waiting would deadlock: its `afterwards` start only once we have let the owner go.
        if same_owner && step >= other.program.held_stages && self.step < self.record.program.held_stages {
            return Ok(Say::Keep(format!("is left to Teardown {}, which deletes it afterwards", other.name)));
        }
        if let Some(deadline) = other.deadline(step).filter(|deadline| *deadline > other.view.inputs.now) {
            self.notes.wake_by(deadline);
            return Ok(wait(format!(
                "shares objects with this teardown, and delays them until {deadline:.0}"
            )));
        }
        let open = || {
            consent::review(other, owner.as_ref()) == Ok(None)
                && gate::suspension(other).is_none()
                && gate::obstacles(other, Look::Live).iter().all(Vec::is_empty)
        };
        let allows = theirs.finished.is_some() || (theirs.opened_stages as usize > step && open());
        Ok(if allows {
            Say::Allow
        } else {
            wait("shares objects with this teardown, and has not got to them yet".to_owned())
        })
    }
}

fn belongs_to(owner: &Object) -> Say {
    Say::Keep(format!("also belongs to {owner}"))
}

/// Whether one record's refusal binds another. It does not bind an owner that took over afterwards.
fn binds(refusing: &TeardownSpec, bound: &TeardownSpec) -> bool {
    let (a, b) = (&refusing.owner, &bound.owner);
    if a.uid != b.uid && (&a.kind, &a.namespace, &a.name) == (&b.kind, &b.namespace, &b.name) {
        return bound.tracked_since <= refusing.tracked_since;
    }
    let ended = refusing.started_at.as_ref().or(refusing.finished.as_ref().map(|finished| &finished.at));
    ended.zip(b.created_at.as_ref()).is_none_or(|(ended, created)| created.0 <= ended.0)
}

/// Whether a finished record's refusal still keeps another teardown from deleting something.
pub fn is_heeded(record: &Record) -> bool {
    let heeded = || -> Seen<bool> {
        for slice in
            record::slices(record.name, record.view, Look::Cached)?.iter().filter_map(|slice| slice.slice())
        {
            for name in
                holders(record, &slice.namespace, slice.objects.iter().map(|entry| &*entry.uid))?.keys()
            {
                let other = record.view.get(&TEARDOWN, "", name, Look::Live)?;
                if other
                    .as_ref()
                    .and_then(|other| other.record())
                    .is_some_and(|o| o.finished.is_none() && binds(record.spec, o))
                {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    };
    record.spec.finished.as_ref().is_some_and(|finished| finished.outcome != Outcome::Completed)
        && heeded() != Ok(false)
}

/// Whether the owner has another record that has not finished.
pub fn has_sibling(record: &Object, spec: &TeardownSpec, view: &View) -> bool {
    let unfinished =
        |other: &Arc<Object>| other.uid != record.uid && other.record().is_some_and(|o| o.finished.is_none());
    records_of(&spec.owner.uid, view, Look::Live).is_ok_and(|records| records.iter().any(unfinished))
}

/// Other records' slices that hold any of these objects, by record.
fn holders<'a>(
    record: &Record,
    namespace: &str,
    uids: impl Iterator<Item = &'a str>,
) -> Seen<BTreeMap<String, Vec<Arc<Object>>>> {
    let query = Query::new(&SLICE, Scope::linked(uids.map(|uid| recording(uid))), Look::Live)
        .labelled(NAMESPACE_LABEL, LabelOperator::In, namespace)
        .labelled(TEARDOWN_LABEL, LabelOperator::NotIn, record.name);
    let mut holders: BTreeMap<String, Vec<Arc<Object>>> = BTreeMap::new();
    for slice in record.view.list(&query)?.iter() {
        holders
            .entry(slice.slice().map(|spec| spec.teardown.clone()).unwrap_or_default())
            .or_default()
            .push(slice.clone());
    }
    Ok(holders)
}

/// Runs `ask` on a record, unless that is a restored copy, which has no say.
fn with_record(object: &Object, view: &View, ask: impl FnOnce(&Record) -> Seen<()>) -> Seen<()> {
    if record::is_restored(object) {
        return Ok(());
    }
    let unreadable = || {
        finding::about(Reason::CouldNotLook, object, "shares objects with this teardown, and cannot be read")
    };
    let spec = object.record().ok_or_else(unreadable)?;
    let program = Program::compile(&spec.owner_selector, &spec.rules).map_err(|_| unreadable())?;
    ask(&Record { name: object.name(), spec, program: &program, view })
}

/// The first stage in which a record uses a selector.
fn find_selector<'a>(record: &Record<'a>, id: &str) -> Option<(usize, &'a Selector)> {
    let mut stages = record.program.stages.iter().enumerate();
    stages.find_map(|(step, stage)| {
        Some((step, stage.selectors.iter().find(|selector| record.is_selector(id, selector))?))
    })
}
