//! The operator's cache: one watch for each kind that is asked for, each as far behind as it likes.

use std::collections::BTreeMap;
use std::sync::Arc;

use unmoor_core::{
    Cache, Fields, Kind, KindInfo, Lookup, Object, Objects, Query, Snapshot, Table, Unseen, Written,
};

use crate::cluster::{Server, api};

#[derive(Default)]
pub struct Index {
    pub watches: BTreeMap<String, Watch>,
    /// Numbers the lists, to tell which came after a write.
    pub lists: usize,
}

pub struct Watch {
    pub kind: Kind,
    /// Hears nothing until it is let go on.
    pub stalled: bool,
    wanted: Fields,
    info: Lookup<KindInfo>,
    content: Lookup<Content>,
}

struct Content {
    table: Table,
    fields: Fields,
    revision: usize,
    list: usize,
}

#[derive(Default)]
pub struct Changes {
    pub versions: Vec<Arc<Object>>,
    pub departed: Option<Arc<Object>>,
    pub whole_kind: bool,
}

impl Snapshot for Index {
    fn read(&self, query: &Query) -> Lookup<Objects> {
        let content = self.content(&query.kind)?;
        let found = content.fields.covers(&query.fields).then(|| content.table.find(query).into());
        found.ok_or(Unseen::NotLoaded)
    }

    fn describe(&self, kind: &Kind) -> Lookup<KindInfo> {
        self.watches.get(kind.name()).ok_or(Unseen::NotLoaded)?.info.clone()
    }
}

impl Cache for Index {
    fn table(&self, kind: &Kind) -> Option<&Table> {
        self.content(kind).ok().map(|content| &content.table)
    }
}

impl Index {
    fn content(&self, kind: &Kind) -> Lookup<&Content> {
        self.watches.get(kind.name()).ok_or(Unseen::NotLoaded)?.content.as_ref().map_err(Clone::clone)
    }

    pub fn want(&mut self, kind: &Kind, fields: &Fields) {
        let watch = self.watches.entry(kind.name().to_owned()).or_insert_with(|| Watch {
            kind: kind.clone(),
            stalled: false,
            wanted: Fields::default(),
            info: Err(Unseen::NotLoaded),
            content: Err(Unseen::NotLoaded),
        });
        watch.wanted = watch.wanted.union(fields);
    }

    /// `lists` is how many there had been when the write was answered.
    pub fn shows(&self, written: &Written, lists: usize) -> bool {
        self.content(&written.target.kind).map_or(true, |content| {
            content.list > lists || written.is_shown_by(&content.table, &content.revision.to_string())
        })
    }
}

impl Watch {
    pub fn is_behind(&self, server: &Server) -> bool {
        match (&self.content, api::availability(server, self.kind.name())) {
            (Ok(content), Ok(())) => {
                content.revision < server.last_changed(self.kind.name()) || content.fields != self.wanted
            }
            (content, now) => content.as_ref().err() != now.as_ref().err(),
        }
    }

    /// Hears the next event. `None` if it takes a new list to go on.
    pub fn follow(&mut self, server: &Server) -> Option<Changes> {
        let content = self.content.as_mut().ok()?;
        if content.fields != self.wanted || content.revision < server.rolled_back_at {
            return None;
        }
        let mut unheard = server.log[content.revision..].iter().enumerate();
        let (skipped, change) = unheard.find(|(_, change)| change.object.kind == self.kind.name())?;
        content.revision += skipped + 1;
        let object = change.object.object(&content.fields);
        Some(if change.removed {
            let versions = content.table.remove(&object).into_iter().collect();
            Changes { versions, departed: Some(object), whole_kind: false }
        } else {
            let versions = content.table.insert(object.clone()).into_iter().chain([object]).collect();
            Changes { versions, ..Changes::default() }
        })
    }

    /// Replaces the table by the state at `revision`, with no event for what lies between.
    pub fn list(&mut self, server: &Server, revision: usize, list: usize) -> Changes {
        self.info = api::discover(server, &self.kind);
        let listed = api::availability(server, self.kind.name()).map(|()| {
            let mut table = Table::default();
            for stored in server.state_at(revision).all(self.kind.name()) {
                table.insert(stored.object(&self.wanted));
            }
            Content { table, fields: self.wanted.clone(), revision, list }
        });
        let old = std::mem::replace(&mut self.content, listed).map(|old| old.table).unwrap_or_default();
        let mut versions = Vec::new();
        if let Ok(Content { table: new, .. }) = &self.content {
            for (ours, theirs) in [(&old, new), (new, &old)] {
                let same =
                    |a: &Arc<Object>| theirs.get(a.namespace(), a.name()).is_some_and(|b| Arc::ptr_eq(a, b));
                versions.extend(ours.iter(None).filter(|object| !same(object)).cloned());
            }
        }
        Changes { versions, departed: None, whole_kind: true }
    }
}
