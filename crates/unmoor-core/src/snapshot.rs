//! Where answers come from.

use foldhash::HashMap;

use crate::kind::Kind;
use crate::lookup::{KindInfo, Lookup, Objects, Unseen};
use crate::query::Query;

pub trait Snapshot {
    /// Sorted by namespace and name.
    fn read(&self, query: &Query) -> Lookup<Objects>;

    fn describe(&self, kind: &Kind) -> Lookup<KindInfo>;
}

/// A snapshot made of answers to single queries. Anything else is not loaded.
#[derive(Clone, Debug, Default)]
pub struct Reads {
    pub(crate) queries: HashMap<Query, Lookup<Objects>>,
    pub(crate) kinds: HashMap<Kind, Lookup<KindInfo>>,
}

impl Reads {
    pub fn insert(&mut self, query: Query, info: Lookup<KindInfo>, objects: Lookup<Objects>) {
        self.kinds.entry(query.kind.clone()).or_insert(info);
        self.queries.insert(query, objects);
    }
}

impl Snapshot for Reads {
    fn read(&self, query: &Query) -> Lookup<Objects> {
        self.queries.get(query).cloned().unwrap_or(Err(Unseen::NotLoaded))
    }

    fn describe(&self, kind: &Kind) -> Lookup<KindInfo> {
        self.kinds.get(kind).cloned().unwrap_or(Err(Unseen::NotLoaded))
    }
}
