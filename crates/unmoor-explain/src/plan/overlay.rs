//! The cluster as it would be: with other policies, or without the objects that go.

use std::sync::Arc;

use unmoor_api::Mode;
use unmoor_core::{Kind, KindInfo, Lookup, Object, Objects, Query, Snapshot, kinds};
use unmoor_teardown::{AsRecord, POLICY};

pub struct Overlay<'a> {
    below: &'a dyn Snapshot,
    previews: &'a [Arc<Object>],
    goes: &'a dyn Fn(&str) -> bool,
}

impl<'a> Overlay<'a> {
    pub fn previewing(below: &'a dyn Snapshot, previews: &'a [Arc<Object>]) -> Overlay<'a> {
        Overlay { below, previews, goes: &|_| false }
    }

    /// `goes` is asked about UIDs.
    pub fn without(below: &'a dyn Snapshot, goes: &'a dyn Fn(&str) -> bool) -> Overlay<'a> {
        Overlay { below, previews: &[], goes }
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
        if query.kind == *POLICY {
            objects.retain(|applied| self.previews.iter().all(|preview| preview.name() != applied.name()));
            objects.extend(self.previews.iter().filter(|preview| query.matches(preview)).cloned());
            objects.sort_by(|a, b| a.id().cmp(b.id()));
        }
        Ok(objects.into())
    }

    fn describe(&self, kind: &Kind) -> Lookup<KindInfo> {
        self.below.describe(kind)
    }
}
