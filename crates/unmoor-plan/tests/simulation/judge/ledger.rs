//! What people have said of each place's data, as far as it still matters.

use std::collections::{BTreeMap, BTreeSet};

use jiff::{SignedDuration, Timestamp};
use unmoor_api::names::{DATA_ANNOTATION, DELETE_CLAIMS_LABEL, RELEASE_ANNOTATION};

use crate::cluster::{Actor, Change, Disks, State, text};
use crate::names::*;

/// The one duration of every trash.
pub const TRASH_TIME: (&str, SignedDuration) = ("1h", SignedDuration::from_hours(1));

#[derive(Clone, Default, Hash)]
pub struct Ledger {
    /// The first promise that was broken.
    pub broken: Option<String>,
    /// By place.
    pub stakes: BTreeMap<String, Stake>,
    /// The UIDs of what a person has deleted or had destroyed.
    pub(super) asked: BTreeSet<String>,
    /// Of what was at some time being deleted, and not marked to be kept.
    pub(super) unkept: BTreeSet<String>,
    /// Of workflows whose results were given up, whose job has run, and whose job runs now.
    pub(super) hurried: BTreeSet<String>,
    pub(super) ran: BTreeSet<String>,
    pub running: BTreeSet<String>,
    /// The groups and StatefulSets of which a governed owner was deleted.
    pub(super) ended: BTreeSet<String>,
}

#[derive(Clone, Default, Hash)]
pub struct Stake {
    pub has_data: bool,
    /// The UID of the claim that was bound last.
    pub(super) claim: String,
    /// The `namespace/name` of each claim that may have the data.
    pub heirs: BTreeSet<String>,
    pub(super) grace: Grace,
    /// When the claim went.
    pub(super) released_at: Option<Timestamp>,
    /// A person or a class has set `Retain`.
    pub(super) retained: bool,
    /// Something has happened after which the volume may rightly never expire.
    pub(super) may_stay: bool,
    /// A person has deleted its PersistentVolume.
    pub(super) disowned: bool,
    /// No claim can save it. A person has set `Delete`, and it has not been Bound since. Or its PersistentVolume came
    /// after the present order to release, and the agent may act before the operator takes that back.
    pub(super) is_forfeit: bool,
    /// The UID of the workflow whose scratch it is.
    pub(super) job: String,
    pub unsaved: bool,
}

/// How long data must outlive its claim.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Grace {
    #[default]
    None,
    TrashTime,
    UntilPurged,
    UntilNamed,
}

impl Ledger {
    pub fn condemn(&mut self, promise: String) {
        self.broken.get_or_insert(promise);
    }

    pub fn stake(&mut self, place: &str) -> &mut Stake {
        self.stakes.entry(place.to_owned()).or_default()
    }

    pub fn note(&mut self, change: &Change, state: &State, disks: &Disks) {
        let object = &change.object;
        match &*object.kind {
            CLAIM => self.note_claim(change, state, disks),
            VOLUME => self.note_volume(change, state, disks),
            WORKFLOW => self.note_workflow(change, disks),
            LOCAL_VOLUME | PERSISTENT | OWNER | STATEFUL_SET if change.removed || object.terminating => {
                self.note_end(change)
            }
            _ => {}
        }
        if [WORKFLOW, PERSISTENT].contains(&&*object.kind) {
            self.note_destroyers(state);
        }
        if change.actor == Actor::Person {
            self.weaken_graces(state);
        }
    }

    fn note_end(&mut self, change: &Change) {
        let object = &change.object;
        if let (None, Some(_), Some(place)) = (
            change.old.as_ref().and_then(|old| old.annotation(RELEASE_ANNOTATION)),
            object.annotation(RELEASE_ANNOTATION),
            object.annotation(DATA_ANNOTATION),
        ) {
            self.stakes.entry(place.to_owned()).and_modify(|stake| stake.is_forfeit = false);
        }
        if change.begins_deletion() && matches!(change.actor, Actor::Person | Actor::NamespaceCleanup) {
            self.asked.insert(object.uid.clone());
        }
        if object.is_annotated_keep() && object.spec()["folder"].is_object() {
            self.stake(text(&object.spec()["volumeName"])).may_stay = true;
        } else if !object.is_annotated_keep() {
            self.unkept.insert(object.uid.clone());
            match &*object.kind {
                OWNER => _ = self.ended.insert(object.group().to_owned()),
                STATEFUL_SET if object.label(DELETE_CLAIMS_LABEL).is_some() => {
                    _ = self.ended.insert(object.name.clone())
                }
                _ => {}
            }
        }
    }
}

impl Change {
    pub(super) fn begins_deletion(&self) -> bool {
        (self.removed || self.object.terminating) && self.old.as_ref().is_some_and(|old| !old.terminating)
    }
}
