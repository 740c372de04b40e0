//! What the watches have shown, and the subjects to wake when what they read changes.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use tokio::sync::{Notify, broadcast, mpsc};
use tokio::task::AbortHandle;
use unmoor_api::names::BARRIER_NAME;
use unmoor_core::{
    Cache, Draft, Fields, Kind, KindInfo, Lookup, Node, Object, Objects, Query, Question, Snapshot, Spender,
    Subject, Table, Triggers, Unseen, View, Written, kinds,
};

use super::subscriptions::{Subscriptions, Watcher};
use crate::{Discovery, lock};

/// A teardown reads some kinds only in some of its rounds, and each new watch costs a full list.
const LINGER: Duration = Duration::from_secs(60);

pub struct Index {
    pub(super) discovery: Discovery,
    pub(super) triggers: Triggers,
    /// Each version of a barrier, as its watch shows it.
    pub(super) barriers: broadcast::Sender<Arc<Object>>,
    state: Mutex<State>,
    /// Tells watches that failed that a definition or a role has changed.
    pub(super) worth_retrying: Notify,
}

struct State {
    kinds: Watched,
    subscriptions: Subscriptions,
    watches_started: u64,
    stopped: bool,
}

#[derive(Default)]
struct Watched(HashMap<Kind, Watch>);

pub(super) struct Watch {
    /// Tells this watch's task from one that it has replaced.
    serial: u64,
    task: AbortHandle,
    wanted: Fields,
    last_wanted: Instant,
    pub(super) info: Lookup<KindInfo>,
    pub(super) content: Lookup<Content>,
    /// Even on a new connection, or because it keeps failing.
    pub(super) is_silent: bool,
}

pub(super) struct Content {
    pub(super) table: Table,
    pub(super) fields: Fields,
    pub(super) version: String,
    pub(super) listed_at: Instant,
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Watched {
    fn content(&self, kind: &Kind) -> Lookup<&Content> {
        self.0.get(kind).ok_or(Unseen::NotLoaded)?.content.as_ref().map_err(Clone::clone)
    }
}

impl Cache for Watched {
    fn table(&self, kind: &Kind) -> Option<&Table> {
        self.content(kind).ok().map(|content| &content.table)
    }
}

/// The index is locked for one query at a time, so that no plan holds up the watches or another plan.
impl Snapshot for Index {
    fn read(&self, query: &Query) -> Lookup<Objects> {
        let state = self.state();
        let content = state.kinds.content(&query.kind)?;
        if content.fields.covers(&query.fields) {
            Ok(content.table.find(query).into())
        } else {
            Err(Unseen::NotLoaded)
        }
    }

    fn describe(&self, kind: &Kind) -> Lookup<KindInfo> {
        self.state().kinds.0.get(kind).ok_or(Unseen::NotLoaded)?.info.clone()
    }
}

impl Index {
    /// Starts watching. The receiver gets one [`Watcher`] for each new subject.
    pub fn start(
        discovery: Discovery,
        triggers: Triggers,
    ) -> (Arc<Index>, mpsc::UnboundedReceiver<Arc<Watcher>>) {
        let (enqueued, receiver) = mpsc::unbounded_channel();
        let state = State {
            kinds: Watched::default(),
            subscriptions: Subscriptions::new(enqueued),
            watches_started: 0,
            stopped: false,
        };
        let index = Arc::new(Index {
            discovery,
            triggers,
            barriers: broadcast::Sender::new(16),
            state: Mutex::new(state),
            worth_retrying: Notify::new(),
        });
        for watch in &index.triggers.watches {
            index.want(&mut index.state(), watch.kind, &Fields::default());
        }
        (index, receiver)
    }

    pub fn stop(&self) {
        let mut state = self.state();
        state.stopped = true;
        state.kinds.0.clear();
    }

    /// Has a subject planned, for a change that no watch shows.
    pub fn wake(&self, subject: Subject) {
        self.state().subscriptions.enqueue(subject);
    }

    /// The kinds that nothing works without, and that cannot be read.
    pub fn unreadable_roots(&self) -> Vec<(Kind, Unseen)> {
        let state = self.state();
        self.triggers
            .watches
            .iter()
            .map(|watch| &**watch.kind)
            .filter_map(|kind| Some((kind.clone(), state.kinds.content(kind).err()?)))
            .collect()
    }

    /// Names the kinds whose changes do not arrive, although their watches have been replaced.
    pub fn silence(&self) -> Option<String> {
        let state = self.state();
        let kinds = state.kinds.0.iter().filter(|(_, watch)| watch.is_silent).map(|(kind, _)| kind.name());
        let kinds = Vec::from_iter(BTreeSet::from_iter(kinds)).join(", ");
        let advice = "check the network, and any proxy before the API server";
        (!kinds.is_empty()).then(|| format!("its watches of {kinds} stay silent; {advice}"))
    }

    /// Runs a pure function on what is cached. It starts no watch.
    pub fn view<T>(&self, run: impl FnOnce(&View) -> T) -> T {
        run(&View::new(self, &self.discovery.inputs()))
    }

    /// Plans a subject, and wakes it whenever something that the plan read changes, or has changed meanwhile.
    pub fn draft<N: Node>(
        self: &Arc<Index>,
        watcher: &Watcher,
        question: impl FnOnce() -> Question<N>,
        only_if_cheap: bool,
    ) -> Result<Draft<N>, Spender> {
        // The question is made second, so that a change to its state in between rings the bell again.
        let last_seen = self.state().subscriptions.begin(watcher);
        let mut question = question();
        question.inputs.last_seen = last_seen;
        let draft = if only_if_cheap {
            Draft::if_cheap(question, &**self).inspect_err(|_| self.state().subscriptions.give_up(watcher))?
        } else {
            Draft::new(question, &**self)
        };
        let (queries, is_complete) = (Vec::from_iter(draft.queries()), draft.missing().is_empty());
        let mut state = self.state();
        for query in &queries {
            self.want(&mut state, &query.kind, &query.fields);
        }
        // A plan that lacked answers may have stopped short, so it gives up nothing that it read before.
        state.subscriptions.renew(watcher, queries.into_iter(), is_complete);
        Ok(draft)
    }

    /// Plans a subject again, and leaves its subscriptions alone.
    pub fn replan<N: Node>(&self, watcher: &Watcher, mut question: Question<N>) -> Draft<N> {
        watcher.settle();
        question.inputs.last_seen = watcher.last_seen();
        Draft::new(question, self)
    }

    /// Whether the index has caught up with a write that was answered at `answered`.
    pub fn shows(&self, written: &Written, answered: Instant) -> bool {
        // A list that began later has the write too, even if etcd has since been rolled back.
        let shows = |content: &Content| {
            content.listed_at > answered || written.is_shown_by(&content.table, &content.version)
        };
        self.state().kinds.content(&written.target.kind).map_or(true, shows)
    }

    /// Forgets a subject, unless it has been woken since its last plan.
    pub fn retire(&self, watcher: &Watcher) -> bool {
        self.state().subscriptions.retire(watcher)
    }

    /// Ends the watches that no plan has read for a while. To be called now and then.
    pub fn end_unwanted_watches(&self) {
        let State { kinds, subscriptions, .. } = &mut *self.state();
        kinds.0.retain(|kind, watch| {
            if subscriptions.is_heard(kind.key()) || self.triggers.watch(kind).is_some() {
                watch.last_wanted = Instant::now();
            }
            watch.last_wanted.elapsed() < LINGER
        });
    }

    /// Whether more than `count` objects of a kind are cached in a namespace. `None` if it is not watched.
    pub(crate) fn holds_more_than(&self, kind: &Kind, namespace: Option<&str>, count: usize) -> Option<bool> {
        Some(self.state().kinds.table(kind)?.iter(namespace).nth(count).is_some())
    }

    /// Gives the cached copy of each object that has not changed, so that memory is shared.
    pub(crate) fn share(&self, objects: Vec<Object>) -> Vec<Arc<Object>> {
        let state = self.state();
        let share = |object: Object| {
            let cached = state
                .kinds
                .table(&object.kind)
                .and_then(|table| table.get(object.namespace(), object.name()));
            let same = |cached: &&Arc<Object>| {
                cached.uid == object.uid
                    && cached.version == object.version
                    && cached.fields.covers(&object.fields)
            };
            cached.filter(same).cloned().unwrap_or_else(|| Arc::new(object))
        };
        objects.into_iter().map(share).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    /// Starts a watch, or starts it anew if it keeps too few fields.
    fn want(self: &Arc<Index>, state: &mut State, kind: &Kind, fields: &Fields) {
        let old = state.kinds.0.get(kind);
        if state.stopped || old.is_some_and(|watch| watch.wanted.covers(fields)) {
            return;
        }
        let wanted = old.map_or_else(|| fields.clone(), |watch| watch.wanted.union(fields));
        state.watches_started += 1;
        let serial = state.watches_started;
        let task =
            tokio::spawn(self.clone().keep_watching(kind.clone(), wanted.clone(), serial)).abort_handle();
        let mut watch = Watch {
            serial,
            task,
            wanted,
            last_wanted: Instant::now(),
            info: Err(Unseen::NotLoaded),
            content: Err(Unseen::NotLoaded),
            is_silent: false,
        };
        if let Some(mut old) = state.kinds.0.remove(kind) {
            std::mem::swap(&mut watch.info, &mut old.info);
            std::mem::swap(&mut watch.content, &mut old.content);
        }
        state.kinds.0.insert(kind.clone(), watch);
    }

    /// Runs `change` on a watch, unless it has been replaced, and wakes those who care about the
    /// versions that it returns.
    pub(super) fn update(&self, kind: &Kind, serial: u64, change: impl FnOnce(&mut Watch) -> Changes) {
        let state = &mut *self.state();
        let Some(watch) = state.kinds.0.get_mut(kind).filter(|watch| watch.serial == serial) else { return };
        let Changes { versions, departed, whole_kind } = change(watch);
        for object in versions.iter().chain(&departed) {
            state.subscriptions.fire(&object.keys());
            for subject in self.triggers.affected(object, &state.kinds) {
                state.subscriptions.enqueue(subject);
            }
        }
        for object in &departed {
            self.triggers
                .owned_by(object)
                .for_each(|subject| state.subscriptions.set_last_seen(&subject, object));
        }
        if let Some(barrier) = versions.last().filter(|object| object.name() == BARRIER_NAME) {
            // Often nobody waits.
            let _ = self.barriers.send(barrier.clone());
        }
        if whole_kind {
            state.subscriptions.fire(&[kind.key()]);
        }
        if !versions.is_empty() && [&*kinds::DEFINITION, &*kinds::ROLE].contains(&kind) {
            self.worth_retrying.notify_waiters();
        }
    }
}

#[derive(Default)]
pub(super) struct Changes {
    /// Old and new versions of what changed.
    pub(super) versions: Vec<Arc<Object>>,
    /// The final versions of what was deleted.
    pub(super) departed: Vec<Arc<Object>>,
    pub(super) whole_kind: bool,
}
