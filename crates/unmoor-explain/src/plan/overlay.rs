//! The cluster as it would be: with some objects applied, or without the objects that go.

use std::sync::Arc;

use foldhash::HashMap;
use unmoor_api::Mode;
use unmoor_core::{Kind, KindInfo, Lookup, Object, Objects, Query, Snapshot, Table, kinds};
use unmoor_teardown::AsRecord;

pub struct Overlay<'a> {
    below: &'a dyn Snapshot,
    applied: HashMap<Kind, Table>,
    goes: &'a dyn Fn(&str) -> bool,
}

impl<'a> Overlay<'a> {
    /// Each object takes the place of the one that has its kind and name.
    pub fn with(below: &'a dyn Snapshot, objects: &[Arc<Object>]) -> Overlay<'a> {
        let mut applied: HashMap<Kind, Table> = HashMap::default();
        objects
            .iter()
            .for_each(|object| drop(applied.entry(object.kind.clone()).or_default().insert(object.clone())));
        Overlay { below, applied, goes: &|_| false }
    }

    /// `goes` is asked about UIDs.
    pub fn without(below: &'a dyn Snapshot, goes: &'a dyn Fn(&str) -> bool) -> Overlay<'a> {
        Overlay { below, applied: HashMap::default(), goes }
    }

    fn hides(&self, object: &Object) -> bool {
        match object.record() {
            // The record of an owner that goes has a say only if it forbids deleting.
            Some(spec) => {
                (self.goes)(&spec.owner.uid) && spec.keep.is_none() && spec.rules.mode == Mode::Enforce
            }
            // A claim is judged by its volume and its namespace, both of which outlast it.
            None => {
                (self.goes)(&object.uid) && object.kind != *kinds::VOLUME && object.kind != *kinds::NAMESPACE
            }
        }
    }
}

impl Snapshot for Overlay<'_> {
    fn read(&self, query: &Query) -> Lookup<Objects> {
        let mut objects = self.below.read(query)?.to_vec();
        objects.retain(|object| !self.hides(object));
        if let Some(applied) = self.applied.get(&query.kind) {
            objects.retain(|object| applied.get(object.namespace(), object.name()).is_none());
            objects.extend(applied.find(query));
            objects.sort_by(|a, b| a.id().cmp(b.id()));
        }
        Ok(objects.into())
    }

    fn describe(&self, kind: &Kind) -> Lookup<KindInfo> {
        self.below.describe(kind)
    }
}
