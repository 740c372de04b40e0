//! Answers planners' queries from the API server itself.
//!
//! Queries that wait for the same collection share one request. A query only joins a request that has
//! not been sent yet, so its answer is always newer than the question.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures::future::join_all;
use http_body_util::BodyExt;
use tokio::sync::oneshot;
use unmoor_core::{
    Action, Approved, Confirmation, Confirming, Draft, Fields, Inputs, Kind, KindInfo, Lookup, Node, Object,
    Objects, Planner, Query, Question, Reads, Scope, Seen, Store, SubjectId, Unseen, View, kinds,
};

use crate::label_selector::label_selector;
use crate::resource::Filter;
use crate::sync::aside_if;
use crate::{Discovery, Index, lock};

/// The API server lists about this many objects in the time of one GET.
const OBJECTS_PER_GET: usize = 20;
/// With no cache to tell a collection's size, more names than this are listed.
const FEW_NAMES: usize = 16;
/// A collection that takes much longer to list than a round trip.
const LARGE: usize = 250;
const SLOW: Duration = Duration::from_millis(100);
const WATCH_SECONDS: u64 = 300;
const LONGEST_REST: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Live {
    discovery: Discovery,
    index: Option<Arc<Index>>,
    queues: Arc<Mutex<Queues>>,
}

/// An entry exists while a task is serving it.
type Queues = HashMap<Source, Vec<Waiting>>;

/// One object or one collection.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Source {
    kind: Kind,
    namespace: Option<String>,
    name: Option<String>,
}

/// What was found, and when the request for it was sent.
type Found = (Lookup<Vec<Arc<Object>>>, Instant);
type Waiting = (Query, oneshot::Sender<Found>);

struct Answer {
    query: Query,
    info: Lookup<KindInfo>,
    objects: Lookup<Objects>,
    /// When the first request for it was sent.
    asked: Instant,
}

impl Live {
    pub fn new(discovery: Discovery, index: Option<Arc<Index>>) -> Live {
        Live { discovery, index, queues: Arc::default() }
    }

    pub(crate) fn discovery(&self) -> &Discovery {
        &self.discovery
    }

    /// Reads large collections first, and then waits for `turn`. Any number of subjects can so share one
    /// slow list, while few at a time stand between the check for users and their deletes.
    ///
    /// Also returns when the oldest of the reads was sent.
    pub async fn confirm<N: Node, Turn>(
        &self,
        mut confirmation: Confirmation<N>,
        turn: impl Future<Output = Turn>,
    ) -> (Approved, Option<N::Work>, Instant, Turn) {
        let next =
            |confirmation: &mut Confirmation<N>| aside_if(confirmation.is_costly(), || confirmation.step());
        let (mut step, mut read_early) = (next(&mut confirmation), None);
        if let Confirming::Fetch(queries) = &mut step {
            let slow = queries.extract_if(.., |query| self.is_slow(query)).collect();
            read_early = self.answer(slow, &mut confirmation).await;
        }
        let turn = turn.await;
        let oldest_read = read_early.unwrap_or_else(Instant::now);
        loop {
            match step {
                Confirming::Ready(approved, work) => return (approved, work, oldest_read, turn),
                Confirming::Fetch(queries) => drop(self.answer(queries, &mut confirmation).await),
            }
            step = next(&mut confirmation);
        }
    }

    /// Makes an approval's live reads again, and tells whether every answer is the same.
    pub async fn still_holds(&self, approved: &Approved) -> bool {
        let same = |old: &Arc<Object>, new: &Arc<Object>| old.uid == new.uid && old.version == new.version;
        let answers =
            self.read_all(approved.grounds().iter().map(|(query, _)| query.clone()).collect()).await;
        approved.grounds().iter().zip(answers).all(|((_, old), new)| match (old, new.objects) {
            (Ok(old), Ok(new)) => {
                old.len() == new.len() && old.iter().zip(new.iter()).all(|(old, new)| same(old, new))
            }
            (Err(old), Err(new)) => *old == new,
            _ => false,
        })
    }

    /// Returns when the first request was sent.
    async fn answer<N: Node>(
        &self,
        queries: Vec<Query>,
        confirmation: &mut Confirmation<N>,
    ) -> Option<Instant> {
        let answers = self.read_all(queries).await;
        let oldest = answers.iter().map(|answer| answer.asked).min();
        for Answer { query, info, objects, .. } in answers {
            confirmation.answer(query, info, objects);
        }
        oldest
    }

    /// Pods are never read early, however many there are.
    fn is_slow(&self, query: &Query) -> bool {
        self.with_barrier(&query.kind).is_none() && self.is_large_list(query)
    }

    fn is_large_list(&self, query: &Query) -> bool {
        let large =
            |index: &Arc<Index>| index.holds_more_than(&query.kind, query.namespace.as_deref(), LARGE);
        let listed =
            !matches!(&query.scope, Scope::Names(names) if self.gets_are_cheaper(query, names.len()));
        listed && query.kind != *kinds::POD && self.index.as_ref().and_then(large) == Some(true)
    }

    /// Plans a subject with no watches: fetches what the planner asks for, until it asks no more.
    pub async fn draft(&self, planner: &'static Planner, id: &SubjectId) -> Draft {
        let (inputs, mut fetched) = (self.discovery.inputs(), Reads::default());
        loop {
            let draft =
                Draft::new(Question { planner, id: id.clone(), inputs: inputs.clone(), state: () }, &fetched);
            let missing = draft.missing();
            if missing.is_empty() {
                return draft;
            }
            for Answer { query, info, objects, .. } in self.read_all(missing).await {
                fetched.insert(query, info, objects);
            }
        }
    }

    /// Runs a pure function, fetches what it missed, and runs it again until it misses nothing.
    pub async fn settle<T>(&self, store: &mut Store, run: impl Fn(&View) -> T) -> T {
        self.fill(store, |store, inputs| run(&View::new(store, inputs))).await
    }

    /// Like [`Live::settle`], for a function that also asks for writes. `store` should be new.
    pub async fn decide<T>(
        &self,
        store: &mut Store,
        run: impl Fn(&View) -> Seen<(T, Vec<Action>)>,
    ) -> Seen<(T, Approved)> {
        self.fill(store, |store, inputs| Approved::on_live_reads(store, inputs, &run)).await
    }

    async fn fill<T>(&self, store: &mut Store, run: impl Fn(&Store, &Inputs) -> T) -> T {
        loop {
            let result = run(store, &self.discovery.inputs());
            let fetches = store.take_misses();
            if fetches.is_empty() {
                return result;
            }
            let answers = self.read_all(fetches.iter().map(|fetch| fetch.query.clone()).collect()).await;
            for (fetch, Answer { info, objects, .. }) in fetches.into_iter().zip(answers) {
                store.answer(fetch, info, objects);
            }
        }
    }

    /// Resolves once this version of an object is no longer the latest, and never if it cannot be watched.
    pub async fn outdated(&self, object: &Object) {
        let watch = async {
            let resource = self.discovery.resource(&object.kind).await.ok()?;
            let escaped = object.name().replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
            let namespace = Some(object.namespace()).filter(|namespace| !namespace.is_empty());
            let filter =
                Filter { namespace, fields: format!("metadata.name={escaped}"), ..Filter::default() };
            let (api, fields) = (self.discovery.api(), Fields::default());
            let mut events = resource
                .watch(api, &filter, &object.version, WATCH_SECONDS, &fields, crate::Lane::Normal)
                .await
                .ok()?;
            // A version that is too old to watch from is answered with an error, at once.
            let first = events.frame().await?.ok()?.into_data().ok()?;
            (!first.starts_with(br#"{"type":"ERROR""#)).then_some(())
        };
        if watch.await.is_none() {
            std::future::pending().await
        }
    }

    pub async fn read(&self, query: &Query) -> Lookup<Objects> {
        self.read_all(vec![query.clone()]).await.remove(0).objects
    }

    async fn read_all(&self, queries: Vec<Query>) -> Vec<Answer> {
        let discover = async |query: Query| {
            let info = self.discovery.resource(&query.kind).await.map(|resource| resource.info);
            let sources = if info.is_ok() { self.sources(&query) } else { Vec::new() };
            (query, info, sources)
        };
        let mut wanted = join_all(queries.into_iter().map(discover)).await;
        // A collection that is listed whole has the objects that others ask for by name.
        let unlabelled =
            wanted.iter().filter(|(query, ..)| query.labels.is_empty()).flat_map(|(.., sources)| sources);
        let listed: HashSet<Source> = unlabelled.filter(|source| source.name.is_none()).cloned().collect();
        for (.., sources) in &mut wanted {
            if let Some(whole) =
                sources.first().and_then(|first| listed.get(&Source { name: None, ..first.clone() }))
            {
                *sources = vec![whole.clone()];
            }
        }
        // All are queued before any is served, so that those for one source make one request.
        let queued: Vec<_> = {
            let queues = &mut lock(&self.queues);
            let queue = |(query, info, sources): (Query, _, Vec<Source>)| {
                let parts =
                    Vec::from_iter(sources.into_iter().map(|source| self.ask(queues, source, &query)));
                (query, info, parts)
            };
            wanted.into_iter().map(queue).collect()
        };
        join_all(queued.into_iter().map(|(query, info, parts)| gather(query, info, parts))).await
    }

    fn sources(&self, query: &Query) -> Vec<Source> {
        let source = |name: Option<String>| Source {
            kind: query.kind.clone(),
            namespace: query.namespace.clone(),
            name,
        };
        match &query.scope {
            Scope::Nothing => Vec::new(),
            Scope::Names(names) if self.gets_are_cheaper(query, names.len()) => {
                names.iter().cloned().map(Some).map(source).collect()
            }
            _ => vec![source(None)],
        }
    }

    fn with_barrier(&self, kind: &Kind) -> Option<&Arc<Index>> {
        self.index.as_ref().filter(|index| index.has_barrier(kind))
    }

    fn gets_are_cheaper(&self, query: &Query, names: usize) -> bool {
        // A definition's metadata often has a copy of its whole schema.
        let per_get = if query.kind == *kinds::DEFINITION { 1 } else { OBJECTS_PER_GET };
        let larger = |index: &Arc<Index>| {
            index.holds_more_than(&query.kind, query.namespace.as_deref(), names * per_get)
        };
        // How many others a cluster has must not change how a few are read.
        let few = if query.namespace.is_none() { FEW_NAMES } else { 1 };
        names <= few || self.index.as_ref().and_then(larger).unwrap_or(names <= FEW_NAMES)
    }

    fn ask(&self, queues: &mut Queues, source: Source, query: &Query) -> oneshot::Receiver<Found> {
        let (sender, receiver) = oneshot::channel();
        let serve = |source: &Source| {
            tokio::spawn(self.clone().serve(source.clone()));
            Vec::new()
        };
        queues.entry(source).or_insert_with_key(serve).push((query.clone(), sender));
        receiver
    }

    async fn serve(self, source: Source) {
        loop {
            let waiting = {
                let mut queues = lock(&self.queues);
                match queues.get_mut(&source).map(std::mem::take).filter(|waiting| !waiting.is_empty()) {
                    Some(waiting) => waiting,
                    None => return drop(queues.remove(&source)),
                }
            };
            let (started, queries) = (Instant::now(), Vec::from_iter(waiting.iter().map(|(query, _)| query)));
            let indexed = match self.with_barrier(&source.kind).filter(|_| source.name.is_none()) {
                Some(index) => index.behind_barrier(&source.kind, &queries).await,
                None => None,
            };
            let shared = indexed.is_none() && queries.len() > 1 && self.is_large_list(queries[0]);
            let listing = Instant::now();
            let found = match indexed {
                Some(found) => Ok(found),
                None => self.fetch(&source, &queries).await,
            };
            for (query, sender) in waiting {
                let matching = |found: &Vec<Arc<Object>>| {
                    found.iter().filter(|object| query.matches(object)).cloned().collect()
                };
                let _ = sender.send((found.as_ref().map(matching).map_err(Clone::clone), started));
            }
            // Under load there is always someone waiting, and listing without pause would take most of the
            // API server's time.
            if shared && listing.elapsed() > SLOW {
                drop(found);
                tokio::time::sleep((listing.elapsed() * 3).min(LONGEST_REST)).await;
            }
        }
    }

    async fn fetch(&self, source: &Source, queries: &[&Query]) -> Lookup<Vec<Arc<Object>>> {
        let (api, resource) = (self.discovery.api(), self.discovery.resource(&source.kind).await?);
        let fields = queries.iter().fold(Fields::default(), |all, query| all.union(&query.fields));
        let namespace = source.namespace.as_deref();
        let mut found = Vec::new();
        let mut keep = |mut objects: Vec<Object>| {
            objects.retain(|object| queries.iter().any(|query| query.matches(object)));
            match &self.index {
                Some(index) => found.extend(index.share(objects)),
                None => found.extend(objects.into_iter().map(Arc::new)),
            }
        };
        let (verb, result) = match &source.name {
            Some(name) => {
                let object = resource.get(api, namespace.unwrap_or_default(), name, &fields).await;
                ("get", object.map(|object| keep(object.into_iter().collect())))
            }
            None => {
                let filter = Filter { namespace, labels: label_selector(queries), ..Filter::default() };
                ("list", resource.list(api, &filter, &fields, keep).await.map(drop))
            }
        };
        let Err(error) = result else { return Ok(found) };
        if error.code() == Some(404) {
            self.discovery.discover(&source.kind).await?;
            // Discovery names a kind for a moment after its definition has gone. The view asks for that.
            if kinds::definition(&source.kind).is_some() {
                return Err(Unseen::NotServed { served_as: None });
            }
        }
        Err(resource.unseen(verb, &error))
    }
}

async fn gather(query: Query, info: Lookup<KindInfo>, parts: Vec<oneshot::Receiver<Found>>) -> Answer {
    let cancelled = |_| (Err(Unseen::Failed("the read was cancelled".to_owned())), Instant::now());
    let (found, times): (Vec<_>, Vec<Instant>) =
        join_all(parts).await.into_iter().map(|part| part.unwrap_or_else(cancelled)).unzip();
    let objects = info.clone().and(found.into_iter().collect::<Lookup<Vec<_>>>()).map(|found| {
        let mut objects = found.concat();
        objects.sort_by(|a, b| a.id().cmp(b.id()));
        objects.into()
    });
    Answer { query, info, objects, asked: times.into_iter().min().unwrap_or_else(Instant::now) }
}
