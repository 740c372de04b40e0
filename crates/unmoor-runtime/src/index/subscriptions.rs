//! Who is woken by what.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, Mutex};

use tokio::sync::{Notify, mpsc};
use unmoor_core::{Key, Look, Object, Query, Subject};

use crate::lock;

/// One subject's line to the index.
pub struct Watcher {
    pub subject: Subject,
    id: u64,
    bell: Notify,
    woken: AtomicBool,
    disturbed: AtomicBool,
    last_seen: Mutex<Option<Arc<Object>>>,
}

impl Watcher {
    /// Resolves at the next change, or at once if there has been one since the last call.
    pub async fn changed(&self) {
        self.bell.notified().await;
    }

    /// Whether something has changed that the last plan gave as a reason to write.
    pub fn is_disturbed(&self) -> bool {
        self.disturbed.load(SeqCst)
    }

    pub(super) fn settle(&self) {
        self.disturbed.store(false, SeqCst);
    }

    pub(super) fn last_seen(&self) -> Option<Arc<Object>> {
        lock(&self.last_seen).clone()
    }

    fn wake(&self) {
        self.woken.store(true, SeqCst);
        self.bell.notify_one();
    }
}

struct Subscriber {
    watcher: Arc<Watcher>,
    /// Sorted, like `live_keys`.
    keys: Box<[Key]>,
    live_keys: Box<[Key]>,
}

impl Subscriber {
    fn hear(&self, key: &Key) {
        if self.live_keys.binary_search(key).is_ok() {
            self.watcher.disturbed.store(true, SeqCst);
        }
        self.watcher.wake();
    }
}

pub struct Subscriptions {
    ids: HashMap<Subject, u64>,
    subscribers: HashMap<u64, Subscriber>,
    listeners: BTreeSet<(Key, u64)>,
    /// For each plan that is being made, the keys that have fired since it began.
    planning: HashMap<u64, HashSet<Key>>,
    next_id: u64,
    enqueued: mpsc::UnboundedSender<Arc<Watcher>>,
}

impl Subscriptions {
    pub fn new(enqueued: mpsc::UnboundedSender<Arc<Watcher>>) -> Subscriptions {
        Subscriptions {
            ids: HashMap::new(),
            subscribers: HashMap::new(),
            listeners: BTreeSet::new(),
            planning: HashMap::new(),
            next_id: 0,
            enqueued,
        }
    }

    pub fn enqueue(&mut self, subject: Subject) {
        if let Some(watcher) = self.watcher(&subject) {
            return watcher.wake();
        }
        self.next_id += 1;
        let (bell, woken, disturbed, last_seen) = Default::default();
        let watcher = Arc::new(Watcher {
            subject: subject.clone(),
            id: self.next_id,
            bell,
            woken,
            disturbed,
            last_seen,
        });
        self.ids.insert(subject, watcher.id);
        self.subscribers.insert(
            watcher.id,
            Subscriber { watcher: watcher.clone(), keys: Box::default(), live_keys: Box::default() },
        );
        // Nobody listens once the operator is shutting down.
        let _ = self.enqueued.send(watcher);
    }

    /// Shows a subject its object's final version, which no lookup can give any more.
    pub fn set_last_seen(&self, subject: &Subject, object: &Arc<Object>) {
        if let Some(watcher) = self.watcher(subject) {
            *lock(&watcher.last_seen) = Some(object.clone());
        }
    }

    /// Marks the start of a plan, which will see every change so far. Returns the subject's final version, if any.
    pub fn begin(&mut self, watcher: &Watcher) -> Option<Arc<Object>> {
        let _ = futures::FutureExt::now_or_never(watcher.bell.notified());
        watcher.woken.store(false, SeqCst);
        watcher.settle();
        self.planning.insert(watcher.id, HashSet::new());
        watcher.last_seen()
    }

    pub fn give_up(&mut self, watcher: &Watcher) {
        self.planning.remove(&watcher.id);
    }

    pub fn fire(&mut self, keys: &[Key]) {
        self.planning.values_mut().for_each(|fired| fired.extend(keys));
        for key in keys {
            for subscriber in self.listening_to(*key).filter_map(|id| self.subscribers.get(&id)) {
                subscriber.hear(key);
            }
        }
    }

    pub fn is_heard(&self, key: Key) -> bool {
        self.listening_to(key).next().is_some()
    }

    /// Subscribes a watcher to `queries`, and if `replace` is set, to nothing else.
    pub fn renew(&mut self, watcher: &Watcher, queries: impl Iterator<Item = Query>, replace: bool) {
        let (mut keys, mut live_keys) = (Vec::new(), Vec::new());
        for query in queries {
            let of_query = query.keys(|choices| self.quietest(choices, watcher.id));
            if query.look == Look::Live {
                live_keys.extend(&of_query);
            }
            keys.extend(of_query);
        }
        let Some(subscriber) = self.subscribers.get_mut(&watcher.id) else { return };
        if !replace {
            keys.extend(&subscriber.keys);
        }
        let [keys, live_keys] = [keys, live_keys].map(|mut keys| {
            keys.sort_unstable();
            keys.dedup();
            keys.into_boxed_slice()
        });
        for key in subscriber.keys.iter().filter(|key| keys.binary_search(key).is_err()) {
            self.listeners.remove(&(*key, watcher.id));
        }
        let added = keys.iter().filter(|key| subscriber.keys.binary_search(key).is_err());
        self.listeners.extend(added.map(|key| (*key, watcher.id)));
        (subscriber.keys, subscriber.live_keys) = (keys, live_keys);
        let fired = self.planning.remove(&watcher.id).into_iter().flatten();
        fired.filter(|key| subscriber.keys.binary_search(key).is_ok()).for_each(|key| subscriber.hear(&key));
    }

    pub fn retire(&mut self, watcher: &Watcher) -> bool {
        if watcher.woken.load(SeqCst) {
            return false;
        }
        self.renew(watcher, std::iter::empty(), true);
        self.subscribers.remove(&watcher.id);
        self.ids.remove(&watcher.subject);
        true
    }

    fn watcher(&self, subject: &Subject) -> Option<&Watcher> {
        Some(&self.subscribers.get(self.ids.get(subject)?)?.watcher)
    }

    fn listening_to(&self, key: Key) -> impl Iterator<Item = u64> {
        self.listeners.range((key, 0)..=(key, u64::MAX)).map(|(_, id)| *id)
    }

    /// Of `application=spilo` and `cluster-name=db`, all but one subject thus end up on the second.
    fn quietest(&self, choices: &[Key], asker: u64) -> Key {
        const ENOUGH: usize = 8;
        let others = |key: &&Key| self.listening_to(**key).filter(|id| *id != asker).take(ENOUGH).count();
        *choices.iter().rev().min_by_key(others).unwrap_or(&choices[0])
    }
}

#[cfg(test)]
mod tests {
    use unmoor_core::{SubjectId, kinds};

    use super::*;

    #[test]
    fn a_change_during_a_plan_wakes_its_subject_only_if_the_plan_read_it() {
        let named = |name: &str| Query::named(&kinds::CLAIM, "shop", name, Look::Live);
        for (changed, wakes) in [("read", true), ("other", false)] {
            let (sender, mut enqueued) = mpsc::unbounded_channel();
            let mut subscriptions = Subscriptions::new(sender);
            subscriptions.enqueue(Subject { planner: "any", id: SubjectId::named("") });
            let watcher = enqueued.try_recv().unwrap();
            subscriptions.begin(&watcher);
            subscriptions.fire(&named(changed).keys(|keys| keys[0])[..1]);
            subscriptions.renew(&watcher, [named("read")].into_iter(), true);
            assert_eq!((watcher.woken.load(SeqCst), watcher.is_disturbed()), (wakes, wakes));
        }
    }
}
