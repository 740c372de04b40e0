use std::collections::{BTreeMap, BTreeSet};
use std::ops::Bound::{Included, Unbounded};
use std::sync::Arc;

use super::{Key, Object, Query, Scope};

/// The objects of one kind, indexed by name, namespace, label and link.
#[derive(Clone, Debug, Default)]
pub struct Table {
    objects: BTreeMap<Arc<str>, Arc<Object>>,
    /// Sorted by id within a key, so that one namespace is one range.
    postings: BTreeSet<(Key, Arc<str>)>,
}

impl Table {
    /// Returns the version that `object` replaces.
    pub fn insert(&mut self, object: Arc<Object>) -> Option<Arc<Object>> {
        let old = self.remove(&object);
        self.postings.extend(object.postings().map(|key| (key, object.id.clone())));
        self.objects.insert(object.id.clone(), object);
        old
    }

    /// Removes whatever has the name of `object`.
    pub fn remove(&mut self, object: &Object) -> Option<Arc<Object>> {
        let old = self.objects.remove(&object.id)?;
        for key in old.postings() {
            self.postings.remove(&(key, old.id.clone()));
        }
        Some(old)
    }

    pub fn get(&self, namespace: &str, name: &str) -> Option<&Arc<Object>> {
        self.objects.get([namespace, "/", name].concat().as_str())
    }

    /// The objects of one namespace, or of all.
    pub fn iter(&self, namespace: Option<&str>) -> impl Iterator<Item = &Arc<Object>> + use<'_> {
        self.starting_with(prefix(namespace))
    }

    fn starting_with(&self, prefix: String) -> impl Iterator<Item = &Arc<Object>> {
        let from_there = self.objects.range::<str, _>((Included(prefix.as_str()), Unbounded));
        from_there.take_while(move |(id, _)| id.starts_with(&prefix)).map(|(_, object)| object)
    }

    /// Sorted by namespace and name.
    pub fn find(&self, query: &Query) -> Vec<Arc<Object>> {
        let namespace = query.namespace.as_deref();
        let prefix: Arc<str> = prefix(namespace).into();
        let candidates: Vec<&Arc<Object>> = match &query.scope {
            Scope::Nothing => Vec::new(),
            Scope::Names(names) => {
                let named = names.iter().filter_map(|name| self.objects.get(&*query.id(name)));
                return named
                    .filter(|object| query.labels.iter().all(|label| label.holds(object)))
                    .cloned()
                    .collect();
            }
            Scope::Linked(keys) if keys.len() < self.objects.len() => {
                let ids: BTreeSet<&Arc<str>> =
                    keys.iter().flat_map(|key| self.posted(*key, &prefix)).collect();
                ids.into_iter().filter_map(|id| self.objects.get(id)).collect()
            }
            Scope::Prefixed(starts) if namespace.is_some() => {
                let mut found: Vec<_> =
                    starts.iter().flat_map(|start| self.starting_with(query.id(start))).collect();
                found.sort_by_key(|object| object.id());
                found.dedup_by_key(|object| object.id());
                found
            }
            Scope::Linked(_) | Scope::Prefixed(_) | Scope::All => match self.rarest_label(query, &prefix) {
                Some(key) => self.posted(key, &prefix).filter_map(|id| self.objects.get(id)).collect(),
                None => self.iter(namespace).collect(),
            },
        };
        candidates.into_iter().filter(|object| query.matches(object)).cloned().collect()
    }

    fn posted<'a>(&'a self, key: Key, prefix: &'a Arc<str>) -> impl Iterator<Item = &'a Arc<str>> {
        let from_there = self.postings.range((key, prefix.clone())..);
        from_there.take_while(move |(found, id)| *found == key && id.starts_with(&**prefix)).map(|(_, id)| id)
    }

    /// Walks all the labels' postings in step, so that a common label costs no more than a rare one.
    fn rarest_label(&self, query: &Query, prefix: &Arc<str>) -> Option<Key> {
        let mut walks: Vec<_> = query.label_postings().map(|key| (key, self.posted(key, prefix))).collect();
        while walks.len() > 1 {
            if let Some(ended) =
                walks.iter_mut().find_map(|(key, walk)| walk.next().is_none().then_some(*key))
            {
                return Some(ended);
            }
        }
        walks.pop().map(|(key, _)| key)
    }
}

fn prefix(namespace: Option<&str>) -> String {
    namespace.map_or_else(String::new, |namespace| format!("{namespace}/"))
}
