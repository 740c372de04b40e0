//! All that other code knows of one of unmoor's own kinds.

use std::sync::{Arc, LazyLock};

use serde_json::Value;
use unmoor_api::Finding;

use crate::facts::Reader;
use crate::kind::Kind;
use crate::lookup::Seen;
use crate::object::Object;
use crate::view::View;

pub struct KindSpec {
    pub kind: &'static LazyLock<Kind>,
    pub read: Reader,
    /// What the operator may do to its objects, besides reading them.
    pub verbs: &'static [&'static str],
    /// What an object's status says is in the way. `None` for a kind that gets no status.
    pub blockers: Option<fn(&Object) -> &[Finding]>,
    /// What goes with an object. Its planner deletes by the same lookups.
    pub takes: fn(&Object, &View) -> Seen<Vec<Arc<Object>>>,
    /// What would hold an object if it were deleted now.
    pub waits: fn(&Object, &View) -> Seen<Vec<Finding>>,
    /// The spec of the kind's barrier object, with a text that differs for each write. Live lists of such a kind
    /// are answered by the index, once that shows a write to the barrier.
    pub barrier: Option<fn(&str) -> Value>,
}

impl KindSpec {
    /// For a kind that has no status, takes nothing along and waits for nothing.
    pub const fn new(kind: &'static LazyLock<Kind>, read: Reader) -> KindSpec {
        KindSpec {
            kind,
            read,
            verbs: &[],
            blockers: None,
            takes: |_, _| Ok(Vec::new()),
            waits: |_, _| Ok(Vec::new()),
            barrier: None,
        }
    }

    pub fn blockers_of<'a>(&self, object: &'a Object) -> &'a [Finding] {
        self.blockers.map_or(&[], |blockers| blockers(object))
    }
}
