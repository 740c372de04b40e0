//! What a program that has just started would write, at one moment.

use std::sync::{Arc, LazyLock, Mutex};

use foldhash::HashMap;
use unmoor_core::{
    Approved, Cache, Confirming, Draft, Fields, Kind, KindInfo, Lookup, Node, Objects, Query, Question,
    Snapshot, Subject, Table, Triggers,
};

use crate::cluster::{Server, State, api, digest};
use crate::programs::{REGISTRY, inputs};

static TRIGGERS: LazyLock<Triggers> = LazyLock::new(|| REGISTRY.triggers());

/// The cluster as watches show it: as it is, but for one kind whose watch may stand still.
pub struct Watched<'a> {
    pub server: &'a Server,
    pub stale: Option<&'a (&'static str, State)>,
}

impl Watched<'_> {
    fn state(&self, kind: &Kind) -> &State {
        self.stale.filter(|(name, _)| *name == kind.name()).map_or(&self.server.state, |(_, earlier)| earlier)
    }

    /// Plans, and confirms on live reads.
    pub fn plan<N: Node>(&self, question: Question<N>) -> (Approved, Option<N::Work>) {
        let mut confirmation = Draft::new(question, self).confirm(|_| true).expect("all is loaded");
        loop {
            match confirmation.step() {
                Confirming::Ready(approved, work) => return (approved, work),
                Confirming::Fetch(queries) => queries.into_iter().for_each(|query| {
                    let (info, objects) = (self.server.describe(&query.kind), self.server.read(&query));
                    confirmation.answer(query, info, objects)
                }),
            }
        }
    }

    fn subjects(&self, owners: &[Kind]) -> Vec<Subject> {
        let table = |kind: &Kind| {
            let (mut table, all) = (Table::default(), self.state(kind).all(kind.name()));
            all.filter(|it| it.is_of(kind))
                .for_each(|it| drop(table.insert(it.seen_as(kind, &Fields::default()))));
            (kind.clone(), table)
        };
        let tables =
            Tables(TRIGGERS.watches.iter().map(|watch| &**watch.kind).chain(owners).map(table).collect());
        let objects = tables.0.iter().flat_map(|(_, table)| table.iter(None));
        let mut subjects = Vec::from_iter(objects.flat_map(|object| TRIGGERS.affected(object, &tables)));
        subjects.sort_by_cached_key(digest);
        subjects.dedup();
        subjects
    }

    pub fn key(&self) -> u64 {
        let stale =
            self.stale.map(|(kind, state)| (kind, Vec::from_iter(state.all(kind).map(|it| it.version()))));
        digest(&(Vec::from_iter(self.server.state.iter().map(|it| it.version())), self.server.now, stale))
    }
}

impl Snapshot for Watched<'_> {
    fn read(&self, query: &Query) -> Lookup<Objects> {
        api::availability(self.server, query.kind.name())
            .map(|()| api::matching(self.state(&query.kind), query))
    }

    fn describe(&self, kind: &Kind) -> Lookup<KindInfo> {
        self.server.describe(kind)
    }
}

struct Tables(Vec<(Kind, Table)>);

impl Cache for Tables {
    fn table(&self, kind: &Kind) -> Option<&Table> {
        self.0.iter().find(|(known, _)| known == kind).map(|(_, table)| table)
    }
}

/// The operator's plans, by what is stored and watched. Many moments share those.
#[derive(Default)]
pub struct Plans(Mutex<HashMap<u64, Arc<Vec<Approved>>>>);

impl Plans {
    pub fn of_operator(&self, watched: &Watched) -> Arc<Vec<Approved>> {
        let plan = |Subject { planner, id }| {
            let (planner, inputs) = (REGISTRY.planner(planner).unwrap(), inputs(watched.server.now));
            watched.plan(Question { planner, id, inputs, state: () }).0
        };
        let owners = [Kind::new(crate::names::api_version(crate::names::OWNER), crate::names::OWNER)];
        let has_writes = |plan: &Approved| !plan.actions().is_empty() || !plan.reports().is_empty();
        let all = || Arc::new(watched.subjects(&owners).into_iter().map(plan).filter(has_writes).collect());
        self.0.lock().unwrap().entry(watched.key()).or_insert_with(all).clone()
    }
}
