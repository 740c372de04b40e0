//! A program's cache: one watch for each kind that is asked for, each as far behind as it likes.

use std::sync::Arc;

use unmoor_core::{
    Cache, Fields, Kind, KindInfo, Lookup, Object, Objects, Query, Snapshot, Table, Unseen, Written,
};

use crate::cluster::{Server, Stored, api};

#[derive(Default)]
pub struct Index {
    pub watches: Vec<Watch>,
    /// Numbers the lists, to tell which came after a write.
    pub lists: usize,
}

pub struct Watch {
    pub kind: Kind,
    /// Hears nothing until it is let go on.
    pub stalled: bool,
    /// A field, and the node that it must name.
    pub on_node: Option<(&'static str, Arc<str>)>,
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
        self.watch(kind)?.info.clone()
    }
}

impl Cache for Index {
    fn table(&self, kind: &Kind) -> Option<&Table> {
        self.content(kind).ok().map(|content| &content.table)
    }
}

impl Index {
    fn watch(&self, kind: &Kind) -> Lookup<&Watch> {
        self.watches.iter().find(|watch| watch.kind == *kind).ok_or(Unseen::NotLoaded)
    }

    fn content(&self, kind: &Kind) -> Lookup<&Content> {
        self.watch(kind)?.content.as_ref().map_err(Clone::clone)
    }

    pub fn want(&mut self, kind: &Kind, fields: &Fields) -> &mut Watch {
        let place = self.watches.iter().position(|watch| watch.kind == *kind).unwrap_or_else(|| {
            let (info, content) = (Err(Unseen::NotLoaded), Err(Unseen::NotLoaded));
            self.watches.push(Watch {
                kind: kind.clone(),
                stalled: false,
                on_node: None,
                wanted: Fields::default(),
                info,
                content,
            });
            self.watches.len() - 1
        });
        let watch = &mut self.watches[place];
        watch.wanted = watch.wanted.union(fields);
        watch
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

    fn selects(&self, stored: &Stored) -> bool {
        let names_node = |(field, node): &(&str, Arc<str>)| {
            *field.split('.').fold(&stored.json, |json, part| &json[part]) == **node
        };
        stored.is_of(&self.kind) && self.on_node.as_ref().is_none_or(names_node)
    }

    /// Hears the next event. `None` if it takes a new list to go on.
    pub fn follow(&mut self, server: &Server) -> Option<Changes> {
        let content = self
            .content
            .as_ref()
            .ok()
            .filter(|it| it.fields == self.wanted && it.revision >= server.rolled_back_at)?;
        let mut unheard = server.log[content.revision..].iter().enumerate();
        let (skipped, change) = unheard.find(|(_, change)| change.object.kind == self.kind.name())?;
        let (is_in, was_in) =
            (self.selects(&change.object), change.old.as_ref().is_some_and(|old| self.selects(old)));
        let content = self.content.as_mut().ok()?;
        content.revision += skipped + 1;
        if !is_in && !was_in {
            return Some(Changes::default());
        }
        let object = change.object.seen_as(&self.kind, &content.fields);
        Some(if change.removed || !is_in {
            let versions = content.table.remove(&object).into_iter().collect();
            Changes { versions, departed: Some(object), whole_kind: false }
        } else {
            let versions = content.table.insert(object.clone()).into_iter().chain([object]).collect();
            Changes { versions, ..Changes::default() }
        })
    }

    /// Replaces the table by the state at `revision`, with no event for what lies between.
    pub fn list(&mut self, server: &Server, revision: usize, list: usize) -> Changes {
        self.info = server.describe(&self.kind);
        let listed = api::availability(server, self.kind.name()).map(|()| {
            let (mut table, earlier) =
                (Table::default(), (revision < server.revision()).then(|| server.state_at(revision)));
            for stored in
                earlier.as_ref().unwrap_or(&server.state).all(self.kind.name()).filter(|it| self.selects(it))
            {
                table.insert(stored.seen_as(&self.kind, &self.wanted));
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
