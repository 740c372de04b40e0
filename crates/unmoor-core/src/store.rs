//! A snapshot for the command line, which is filled as it is asked.
//!
//! A pure function runs on it, what that missed is fetched, and it runs again until it misses nothing.

use std::cell::RefCell;

use foldhash::{HashMap, HashSet};

use crate::fields::Fields;
use crate::kind::Kind;
use crate::kinds;
use crate::lookup::{KindInfo, Lookup, Objects, Unseen};
use crate::object::Object;
use crate::query::{Look, Query, Scope};
use crate::snapshot::Snapshot;
use crate::table::Table;

/// More requests than this for one collection are made as one list of all of it.
const FEW: usize = 8;

pub struct Store {
    /// The fields to keep of each kind, whatever a query asks for.
    details: fn(&Kind) -> Fields,
    kinds: HashMap<Kind, Lookup<KindInfo>>,
    fetched: HashMap<Kind, Vec<(Query, Table)>>,
    failed: HashMap<Query, Unseen>,
    misses: RefCell<HashSet<Query>>,
    gaps: RefCell<Vec<Gap>>,
}

/// Something that was asked for, and could not be read.
#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    pub kind: Kind,
    pub cause: Unseen,
}

/// One read of the API server, and the queries that it is for.
pub struct Fetch {
    pub query: Query,
    asked: Vec<Query>,
}

impl Default for Store {
    fn default() -> Store {
        Store::keeping(|_| Fields::default())
    }
}

impl Store {
    pub fn keeping(details: fn(&Kind) -> Fields) -> Store {
        let (kinds, fetched, failed, misses, gaps) = Default::default();
        Store { details, kinds, fetched, failed, misses, gaps }
    }

    pub(crate) fn has_misses(&self) -> bool {
        !self.misses.borrow().is_empty()
    }

    /// The reads that would answer what has been missed. If there are any, the next run starts afresh.
    pub fn take_misses(&mut self) -> Vec<Fetch> {
        let mut by_collection: HashMap<(Kind, Option<String>), Vec<Query>> = HashMap::default();
        for query in self.misses.take() {
            by_collection.entry((query.kind.clone(), query.namespace.clone())).or_default().push(query);
        }
        if !by_collection.is_empty() {
            self.gaps.take();
        }
        by_collection.into_values().flat_map(|asked| self.merge(asked)).collect()
    }

    fn merge(&self, asked: Vec<Query>) -> Vec<Fetch> {
        let details = (self.details)(&asked[0].kind);
        let requests = |query: &Query| match &query.scope {
            Scope::Nothing => 0,
            Scope::Names(names) => names.len(),
            _ if query.labels.is_empty() => FEW + 1,
            _ => 1,
        };
        if asked.iter().map(requests).sum::<usize>() > FEW {
            let fields = asked.iter().fold(details, |all, query| all.union(&query.fields));
            let query = Query { scope: Scope::All, labels: Vec::new(), fields, ..asked[0].clone() };
            return vec![Fetch { query, asked }];
        }
        let alone = |query: Query| {
            let scope = if matches!(query.scope, Scope::Linked(_) | Scope::Prefixed(_)) {
                Scope::All
            } else {
                query.scope.clone()
            };
            Fetch {
                query: Query { scope, fields: details.union(&query.fields), ..query.clone() },
                asked: vec![query],
            }
        };
        asked.into_iter().map(alone).collect()
    }

    pub fn answer(&mut self, fetch: Fetch, info: Lookup<KindInfo>, objects: Lookup<Objects>) {
        let kind = fetch.query.kind.clone();
        // unmoor's own kinds and snapshots may well not be installed. Then there are none.
        let is_absent =
            matches!(info, Err(Unseen::NotServed { served_as: None })) && kinds::definition(&kind).is_some();
        self.kinds.insert(kind.clone(), info);
        match if is_absent { Ok(Objects::default()) } else { objects } {
            Ok(objects) => {
                let mut table = Table::default();
                objects.iter().for_each(|object| drop(table.insert(object.clone())));
                self.fetched.entry(kind).or_default().push((fetch.query, table));
            }
            Err(cause) => self.failed.extend(fetch.asked.into_iter().map(|query| (query, cause.clone()))),
        }
    }

    /// What the runs since the last fetch could not read, by kind.
    pub fn gaps(&self) -> Vec<Gap> {
        let mut gaps = self.gaps.borrow().clone();
        gaps.sort_by_key(|gap| (gap.kind.group().to_owned(), gap.kind.name().to_owned()));
        gaps
    }

    fn note<T>(&self, query: Query, cause: Option<&Unseen>) -> Lookup<T> {
        let mut gaps = self.gaps.borrow_mut();
        match cause {
            None => drop(self.misses.borrow_mut().insert(query)),
            Some(Unseen::NotServed { .. }) => {}
            Some(_) if gaps.iter().any(|gap| gap.kind.same_objects(&query.kind)) => {}
            Some(cause) => gaps.push(Gap { kind: query.kind, cause: cause.clone() }),
        }
        Err(cause.cloned().unwrap_or(Unseen::NotLoaded))
    }
}

/// Whether the answer to `fetched` holds all of the answer to `asked`.
fn covers(fetched: &Query, asked: &Query) -> bool {
    let in_scope = match (&fetched.scope, &asked.scope) {
        (_, Scope::Nothing) => return true,
        (Scope::All, _) => fetched.namespace.is_none() || fetched.namespace == asked.namespace,
        (Scope::Names(have), Scope::Names(wanted)) => {
            fetched.namespace == asked.namespace && wanted.iter().all(|name| have.binary_search(name).is_ok())
        }
        _ => false,
    };
    in_scope
        && fetched.labels.iter().all(|label| asked.labels.contains(label))
        && fetched.fields.covers(&asked.fields)
}

impl Snapshot for Store {
    fn read(&self, query: &Query) -> Lookup<Objects> {
        if query.kind == *kinds::SECRET && Object::needs_body(&query.kind, &query.fields) {
            return self.note(
                query.clone(),
                Some(&Unseen::Failed("commands read only the metadata of Secrets".to_owned())),
            );
        }
        // The oldest answer stands, so that each run sees what the one before it saw.
        let mut parts = self.fetched.get(&query.kind).into_iter().flatten();
        if let Some((_, table)) = parts.find(|(fetched, _)| covers(fetched, query)) {
            return Ok(table.find(query).into());
        }
        let query = Query { look: Look::Live, quiet: false, ..query.clone() };
        let cause = self.failed.get(&query);
        self.note(query, cause)
    }

    fn describe(&self, kind: &Kind) -> Lookup<KindInfo> {
        match self.kinds.get(kind) {
            Some(Ok(info)) => Ok(info.clone()),
            known => {
                self.note(Query::new(kind, Scope::Nothing, Look::Live), known.and_then(|k| k.as_ref().err()))
            }
        }
    }
}

impl std::fmt::Display for Gap {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.cause {
            Unseen::Forbidden { verb, resource } => write!(formatter, "you may not {verb} {resource}"),
            Unseen::Failed(error) => write!(formatter, "{} could not be read: {error}", self.kind),
            other => formatter.write_str(&other.explain(&self.kind)),
        }
    }
}
