//! One sort of subject: what brings it about, and how it is planned.

use std::sync::LazyLock;

use crate::facts::OwnFacts;
use crate::kind::Kind;
use crate::object::Object;
use crate::plan::{Node, Plan};
use crate::subject::{Subject, SubjectId};
use crate::table::Table;
use crate::view::View;

pub struct Planner<N: Node = ()> {
    /// Unique in a registry. It is also a label of metrics.
    pub name: &'static str,
    /// What must be watched at all times, besides the registry's own kinds. Other kinds are watched while a plan reads them.
    pub watches: &'static [WatchSpec],
    pub affected: Affected,
    /// Does no I/O, and reads no clock.
    pub plan: fn(&SubjectId, &View, &N::State) -> Plan<N>,
}

/// The subjects that a change to an object may have brought about. Those that exist are woken by what they read.
pub type Affected = fn(&Object, &dyn Cache) -> Vec<SubjectId>;

/// What the watches have shown so far.
pub trait Cache {
    fn table(&self, kind: &Kind) -> Option<&Table>;
}

#[derive(Clone, Copy)]
pub struct WatchSpec {
    pub kind: &'static LazyLock<Kind>,
    /// On a node: the field in which an object must name that node. The others are never seen.
    pub node_field: Option<&'static str>,
}

impl WatchSpec {
    pub const fn of(kind: &'static LazyLock<Kind>) -> WatchSpec {
        WatchSpec { kind, node_field: None }
    }

    pub const fn on_node(kind: &'static LazyLock<Kind>, field: &'static str) -> WatchSpec {
        WatchSpec { kind, node_field: Some(field) }
    }
}

impl<N: Node> Planner<N> {
    pub fn subject(&self, id: SubjectId) -> Subject {
        Subject { planner: self.name, id }
    }
}

/// As [`Planner::affected`]: each object with these facts is a subject.
pub fn each<T: OwnFacts>(changed: &Object, _: &dyn Cache) -> Vec<SubjectId> {
    Vec::from_iter(changed.own::<T>().map(|_| SubjectId::of(changed)))
}
