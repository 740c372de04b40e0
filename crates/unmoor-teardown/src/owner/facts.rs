//! What is read of Teardowns and their slices, and how they are found.

use std::sync::LazyLock;

use serde_json::{Value, json};
use unmoor_api::names::{API_VERSION, BARRIER_NAME, OWNER_UID_LABEL};
use unmoor_api::{LabelOperator, Phase, Reason, TeardownSliceSpec, TeardownSpec, TeardownStatus};
use unmoor_core::{
    Facts, Key, Kind, Link, Look, Object, Objects, OwnFacts, Query, Scope, Seen, View, read_status,
};

pub static TEARDOWN: LazyLock<Kind> = LazyLock::new(|| Kind::own("Teardown"));
pub static SLICE: LazyLock<Kind> = LazyLock::new(|| Kind::own("TeardownSlice"));

/// An unfinished record that has blockers or warnings.
pub const TROUBLED: Link = Link::Own("troubled", "");
/// A record that finds its policy costly.
pub const FINDS_COSTLY: Link = Link::Own("costly", "");

/// A slice that has the object with this UID.
pub fn recording(uid: &str) -> Link<'_> {
    Link::Own("records", uid)
}

#[derive(Debug)]
struct RecordFacts {
    spec: TeardownSpec,
    status: Option<TeardownStatus>,
}

#[derive(Debug)]
struct SliceFacts(TeardownSliceSpec);

impl OwnFacts for RecordFacts {
    fn links(&self) -> Vec<Key> {
        let is_troubled = |status: &&TeardownStatus| {
            (status.phase == Phase::Tracking && !status.blockers.is_empty())
                || (status.phase != Phase::Done && !status.warnings.is_empty())
        };
        let Some(status) = self.status.as_ref().filter(is_troubled) else { return Vec::new() };
        let is_costly = status.warnings.iter().any(|warning| warning.is(Reason::Costly));
        [TROUBLED].into_iter().chain(is_costly.then_some(FINDS_COSTLY)).map(Link::key).collect()
    }
}

impl OwnFacts for SliceFacts {
    fn links(&self) -> Vec<Key> {
        self.0.objects.iter().map(|entry| recording(&entry.uid).key()).collect()
    }
}

pub fn read_record(json: &Value) -> Facts {
    Facts::own(json, |spec| RecordFacts { spec, status: read_status(json) })
}

pub fn read_slice(json: &Value) -> Facts {
    Facts::own(json, SliceFacts)
}

/// A slice that has no objects, no record and no labels, so no query finds it.
pub fn barrier(token: &str) -> Value {
    let nobody = json!({"apiVersion": API_VERSION, "kind": SLICE.name(), "name": BARRIER_NAME, "uid": ""});
    json!({"teardown": "", "owner": nobody, "selector": token, "kind": "", "objects": []})
}

/// `None` for an object of another kind, and for one that cannot be read.
pub trait AsRecord {
    fn record(&self) -> Option<&TeardownSpec>;
    fn record_status(&self) -> Option<&TeardownStatus>;
    fn slice(&self) -> Option<&TeardownSliceSpec>;
}

impl AsRecord for Object {
    fn record(&self) -> Option<&TeardownSpec> {
        Some(&self.own::<RecordFacts>()?.spec)
    }

    fn record_status(&self) -> Option<&TeardownStatus> {
        self.own::<RecordFacts>()?.status.as_ref()
    }

    fn slice(&self) -> Option<&TeardownSliceSpec> {
        Some(&self.own::<SliceFacts>()?.0)
    }
}

/// The Teardowns of the owner with this UID.
pub fn records_of(uid: &str, view: &View, look: Look) -> Seen<Objects> {
    view.list(&Query::new(&TEARDOWN, Scope::All, look).labelled(OWNER_UID_LABEL, LabelOperator::In, uid))
}
