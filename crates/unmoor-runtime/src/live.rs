//! Answers planners' queries from the API server itself.
//!
//! Queries that wait for the same collection share one request. A query only joins a request that has
//! not been sent yet, so its answer is always newer than the question.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures::future::{join_all, try_join_all};
use http_body_util::BodyExt;
use jiff::Timestamp;
use tokio::sync::oneshot;
use unmoor_api::LabelOperator;
use unmoor_plan::{
    Approved, Confirmation, Draft, Fields, Inputs, Kind, KindInfo, Lookup, Object, Objects, Query, Reads,
    Requirement, Scope, Step, Store, Subject, Unseen, View, kinds,
};

use crate::resource::Filter;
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
    /// An entry exists while a task is serving it.
    queues: Arc<Mutex<HashMap<Source, Vec<Waiting>>>>,
}

/// One object or one collection.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Source {
    kind: Kind,
    namespace: Option<String>,
    name: Option<String>,
}

type Waiting = (Query, oneshot::Sender<Lookup<Vec<Arc<Object>>>>);

impl Live {
    pub fn new(discovery: Discovery, index: Option<Arc<Index>>) -> Live {
        Live { discovery, index, queues: Arc::default() }
    }

    /// Reads large collections first, and then waits for `turn`. Any number of subjects can so share one
    /// slow list, while few at a time stand between the check for users and their deletes.
    pub async fn confirm<Turn>(
        &self,
        mut confirmation: Confirmation,
        turn: impl Future<Output = Turn>,
    ) -> (Approved, Turn) {
        let mut step = confirmation.step();
        if let Step::Fetch(queries) = &mut step {
            let slow = queries.extract_if(.., |query| self.is_slow(query)).collect();
            self.answer(slow, &mut confirmation).await;
        }
        let turn = turn.await;
        loop {
            match step {
                Step::Ready(approved) => return (approved, turn),
                Step::Fetch(queries) => self.answer(queries, &mut confirmation).await,
            }
            step = confirmation.step();
        }
    }

    /// Makes an approval's live reads again, and tells whether every answer is the same.
    pub async fn still_holds(&self, approved: &Approved) -> bool {
        let same = |old: &Arc<Object>, new: &Arc<Object>| old.uid == new.uid && old.version == new.version;
        let unchanged = async |(query, old): &(Query, Lookup<Objects>)| match (old, self.read(query).await) {
            (Ok(old), Ok(new)) => {
                old.len() == new.len() && old.iter().zip(new.iter()).all(|(old, new)| same(old, new))
            }
            (Err(old), Err(new)) => *old == new,
            _ => false,
        };
        join_all(approved.grounds().iter().map(unchanged)).await.into_iter().all(|unchanged| unchanged)
    }

    async fn answer(&self, queries: Vec<Query>, confirmation: &mut Confirmation) {
        for (query, info, objects) in self.read_all(queries).await {
            confirmation.answer(query, info, objects);
        }
    }

    /// Pods are never read early, however many there are.
    fn is_slow(&self, query: &Query) -> bool {
        let large =
            |index: &Arc<Index>| index.holds_more_than(&query.kind, query.namespace.as_deref(), LARGE);
        let listed =
            !matches!(&query.scope, Scope::Names(names) if self.gets_are_cheaper(query, names.len()));
        listed && query.kind != *kinds::POD && self.index.as_ref().and_then(large) == Some(true)
    }

    /// Plans a subject with no watches: fetches what the planner asks for, until it asks no more.
    pub async fn draft(&self, subject: &Subject, inputs: &Inputs) -> Draft {
        let mut fetched = Reads::default();
        loop {
            let draft = Draft::new(subject, &fetched, inputs.clone());
            let missing = draft.missing();
            if missing.is_empty() {
                return draft;
            }
            for (query, info, objects) in self.read_all(missing).await {
                fetched.insert(query, info, objects);
            }
        }
    }

    /// Runs a pure function, fetches what it missed, and runs it again until it misses nothing.
    pub async fn settle<T>(&self, store: &mut Store, run: impl Fn(&View) -> T) -> T {
        loop {
            let result = run(&View::new(store, &Inputs { now: Timestamp::now(), ..Inputs::default() }));
            let fetches = store.take_misses();
            if fetches.is_empty() {
                return result;
            }
            let answers = self.read_all(fetches.iter().map(|fetch| fetch.query.clone()).collect()).await;
            for (fetch, (_, info, objects)) in fetches.into_iter().zip(answers) {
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
            let mut events =
                resource.watch(api, &filter, &object.version, WATCH_SECONDS, &fields).await.ok()?;
            // A version that is too old to watch from is answered with an error, at once.
            let first = events.frame().await?.ok()?.into_data().ok()?;
            (!first.starts_with(br#"{"type":"ERROR""#)).then_some(())
        };
        if watch.await.is_none() {
            std::future::pending().await
        }
    }

    async fn read_all(&self, queries: Vec<Query>) -> Vec<(Query, Lookup<KindInfo>, Lookup<Objects>)> {
        let answer = async |query: Query| match self.discovery.resource(&query.kind).await {
            Ok(resource) => {
                let objects = self.read(&query).await;
                (query, Ok(resource.info), objects)
            }
            Err(cause) => (query, Err(cause.clone()), Err(cause)),
        };
        join_all(queries.into_iter().map(answer)).await
    }

    pub async fn read(&self, query: &Query) -> Lookup<Objects> {
        let names = match &query.scope {
            Scope::Nothing => Vec::new(),
            Scope::Names(names) if self.gets_are_cheaper(query, names.len()) => {
                names.iter().cloned().map(Some).collect()
            }
            _ => vec![None],
        };
        let source = |name: Option<String>| Source {
            kind: query.kind.clone(),
            namespace: query.namespace.clone(),
            name,
        };
        let mut objects =
            try_join_all(names.into_iter().map(|name| self.ask(source(name), query))).await?.concat();
        objects.sort_by(|a, b| a.id().cmp(b.id()));
        Ok(objects.into())
    }

    fn gets_are_cheaper(&self, query: &Query, names: usize) -> bool {
        let larger = |index: &Arc<Index>| {
            index.holds_more_than(&query.kind, query.namespace.as_deref(), names * OBJECTS_PER_GET)
        };
        names == 1 || self.index.as_ref().and_then(larger).unwrap_or(names <= FEW_NAMES)
    }

    async fn ask(&self, source: Source, query: &Query) -> Lookup<Vec<Arc<Object>>> {
        let (sender, receiver) = oneshot::channel();
        let serve = |source: &Source| {
            tokio::spawn(self.clone().serve(source.clone()));
            Vec::new()
        };
        lock(&self.queues).entry(source).or_insert_with_key(serve).push((query.clone(), sender));
        receiver.await.unwrap_or_else(|_| Err(Unseen::Failed("the read was cancelled".to_owned())))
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
            let (started, shared) = (Instant::now(), waiting.len() > 1 && self.is_slow(&waiting[0].0));
            let found =
                self.fetch(&source, &waiting.iter().map(|(query, _)| query).collect::<Vec<_>>()).await;
            for (query, sender) in waiting {
                let matching = |found: &Vec<Arc<Object>>| {
                    found.iter().filter(|object| query.matches(object)).cloned().collect()
                };
                let _ = sender.send(found.as_ref().map(matching).map_err(Clone::clone));
            }
            // Under load there is always someone waiting, and listing without pause would take most of the
            // API server's time.
            if shared && started.elapsed() > SLOW {
                drop(found);
                tokio::time::sleep((started.elapsed() * 3).min(LONGEST_REST)).await;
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
        }
        Err(resource.unseen(verb, &error))
    }
}

/// The narrowest selector that lets every query's answer through. What cannot be said in one is
/// checked on our side, like everything else.
fn label_selector(queries: &[&Query]) -> String {
    let Some(first) = queries.first() else { return String::new() };
    let clause = |Requirement { key, operator, values }: &Requirement| {
        let mut all: BTreeSet<&str> = values.iter().map(String::as_str).collect();
        for query in queries {
            let twin = query.labels.iter().find(|other| other.key == *key && other.operator == *operator)?;
            if *operator != LabelOperator::In && twin.values != *values {
                return None;
            }
            all.extend(twin.values.iter().map(String::as_str));
        }
        let (prefix, name) = key.split_once('/').unwrap_or(("x", key));
        let is_domain = prefix
            .split('.')
            .all(|part| is_label_text(part) && !part.contains(|c: char| c == '_' || c.is_uppercase()));
        if !is_domain
            || prefix.len() > 253
            || !is_label_text(name)
            || !all.iter().all(|value| is_label_text(value))
        {
            return None;
        }
        let list = Vec::from_iter(all).join(",");
        Some(match operator {
            LabelOperator::In => format!("{key} in ({list})"),
            LabelOperator::NotIn => format!("{key} notin ({list})"),
            LabelOperator::Exists => key.clone(),
            LabelOperator::DoesNotExist => format!("!{key}"),
        })
    };
    first.labels.iter().filter_map(clause).collect::<Vec<_>>().join(",")
}

fn is_label_text(text: &str) -> bool {
    let alphanumeric = |c: char| c.is_ascii_alphanumeric();
    text.len() <= 63
        && text.starts_with(alphanumeric)
        && text.ends_with(alphanumeric)
        && text.chars().all(|c| alphanumeric(c) || "-_.".contains(c))
        && !matches!(text, "in" | "notin")
}

#[cfg(test)]
mod tests {
    use unmoor_plan::{Look, kinds};

    use super::*;

    fn labelled(labels: &[(&str, LabelOperator, &str)]) -> Query {
        let all = Query::new(&kinds::CLAIM, Scope::All, Look::Live);
        labels.iter().fold(all, |query, (key, operator, value)| query.labelled(key, *operator, value))
    }

    #[test]
    fn a_shared_selector_lets_every_answer_through() {
        use LabelOperator::{In, NotIn};
        let a = labelled(&[
            ("app", In, "pg"),
            ("a.io/cluster", In, "a"),
            ("tier", In, "x"),
            ("skip", NotIn, "a"),
        ]);
        let b = labelled(&[("app", In, "pg"), ("a.io/cluster", In, "b"), ("skip", NotIn, "b")]);
        assert_eq!(label_selector(&[&a]), "app in (pg),a.io/cluster in (a),tier in (x),skip notin (a)");
        assert_eq!(label_selector(&[&a, &b]), "app in (pg),a.io/cluster in (a,b)");
        assert_eq!(label_selector(&[&a, &labelled(&[])]), "");
    }

    #[test]
    fn a_value_cannot_add_to_the_selector() {
        for value in ["a),other notin (b", "a b", "", &"x".repeat(64)] {
            assert_eq!(label_selector(&[&labelled(&[("app", LabelOperator::In, value)])]), "");
        }
    }
}
