use std::sync::Arc;

use unmoor_api::LabelOperator;

use super::{Fields, Key, Kind, Link, Object};
use crate::kind::name_starts;
use crate::requirement::Requirement;

/// One question that a planner asks of a snapshot.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Query {
    pub kind: Kind,
    /// `None` is every namespace, or a cluster-scoped kind.
    pub namespace: Option<String>,
    pub scope: Scope,
    pub labels: Vec<Requirement>,
    pub fields: Fields,
    pub look: Look,
    /// Changes to the answer need not wake the planner, because it hears of them another way.
    pub quiet: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    All,
    /// Sorted.
    Names(Arc<[String]>),
    /// The names that start with one of these. Sorted.
    Prefixed(Arc<[String]>),
    /// Sorted.
    Linked(Arc<[Key]>),
    /// Asks only whether the kind can be read.
    Nothing,
}

/// Where an answer comes from when a plan is confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Look {
    /// The cache's answer stands. For objects that a write's own preconditions protect.
    Cached,
    /// The API server is asked. For whatever justifies a write.
    Live,
}

impl Requirement {
    pub fn holds(&self, object: &Object) -> bool {
        let value = object.label(&self.key);
        let listed = || value.is_some_and(|value| self.values.iter().any(|listed| listed == value));
        match self.operator {
            LabelOperator::In => listed(),
            LabelOperator::NotIn => !listed(),
            LabelOperator::Exists => value.is_some(),
            LabelOperator::DoesNotExist => value.is_none(),
        }
    }
}

impl Scope {
    pub fn names<'a>(names: impl IntoIterator<Item = &'a str>) -> Scope {
        Scope::Names(sorted(names.into_iter().map(String::from)))
    }

    pub fn prefixed(prefixes: &[String]) -> Scope {
        Scope::Prefixed(sorted(prefixes.iter().cloned()))
    }

    pub fn linked<'a>(links: impl IntoIterator<Item = Link<'a>>) -> Scope {
        Scope::Linked(sorted(links.into_iter().map(Link::key)))
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Scope::Names(names) | Scope::Prefixed(names) => names.is_empty(),
            Scope::Linked(keys) => keys.is_empty(),
            Scope::All | Scope::Nothing => false,
        }
    }
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Arc<[T]> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items.dedup();
    items.into()
}

impl Query {
    pub fn new(kind: &Kind, scope: Scope, look: Look) -> Query {
        let (labels, fields) = (Vec::new(), Fields::default());
        Query { kind: kind.clone(), namespace: None, scope, labels, fields, look, quiet: false }
    }

    pub fn named(kind: &Kind, namespace: &str, name: &str, look: Look) -> Query {
        Query::new(kind, Scope::names([name]), look).within(namespace)
    }

    /// The empty namespace, which cluster-scoped objects have, sets no limit.
    pub fn within(self, namespace: &str) -> Query {
        Query { namespace: (!namespace.is_empty()).then(|| namespace.to_owned()), ..self }
    }

    pub fn labelled(mut self, key: &str, operator: LabelOperator, value: &str) -> Query {
        self.labels.push(Requirement { key: key.to_owned(), operator, values: vec![value.to_owned()] });
        self
    }

    pub fn reading(self, fields: &Fields) -> Query {
        Query { fields: fields.beyond_identity(), ..self }
    }

    pub fn matches(&self, object: &Object) -> bool {
        let in_scope = match &self.scope {
            Scope::All => true,
            Scope::Names(names) => names.binary_search_by(|name| name.as_str().cmp(object.name())).is_ok(),
            Scope::Prefixed(prefixes) => prefixes.iter().any(|prefix| object.name().starts_with(prefix)),
            Scope::Linked(keys) => object.links.iter().any(|link| keys.binary_search(link).is_ok()),
            Scope::Nothing => false,
        };
        in_scope
            && self.namespace.as_ref().is_none_or(|namespace| namespace == object.namespace())
            && self.labels.iter().all(|requirement| requirement.holds(object))
    }

    /// The keys of which one fires whenever the answer changes. Where there is a choice, `pick`
    /// should take the one that the fewest others listen to.
    pub fn keys(&self, pick: impl FnOnce(&[Key]) -> Key) -> Vec<Key> {
        let namespace = self.namespace.as_deref();
        let mut keys = match &self.scope {
            _ if self.quiet => Vec::new(),
            Scope::Nothing => Vec::new(),
            Scope::Names(names) => {
                names.iter().map(|name| self.kind.key().and("name").and(&self.id(name))).collect()
            }
            Scope::Linked(links) => links.iter().map(|link| link.within(namespace)).collect(),
            Scope::Prefixed(prefixes) if let Some(keys) = self.prefix_keys(prefixes) => keys,
            Scope::All | Scope::Prefixed(_) => {
                let labels: Vec<Key> = self.label_postings().map(|key| key.within(namespace)).collect();
                vec![if labels.is_empty() { self.kind.key().within(namespace) } else { pick(&labels) }]
            }
        };
        keys.push(self.kind.key());
        keys
    }

    /// `None` if a prefix has no hyphen.
    fn prefix_keys(&self, prefixes: &[String]) -> Option<Vec<Key>> {
        let longest =
            |prefix: &String| Some(name_starts(&self.kind, prefix).last()?.within(self.namespace.as_deref()));
        prefixes.iter().map(longest).collect()
    }

    pub(crate) fn id(&self, name: &str) -> String {
        [self.namespace.as_deref().unwrap_or_default(), "/", name].concat()
    }

    /// One posting for each label that every answer must have.
    pub(crate) fn label_postings(&self) -> impl Iterator<Item = Key> {
        self.labels.iter().filter_map(|requirement| match (requirement.operator, &requirement.values[..]) {
            (LabelOperator::In, [value]) => Some(self.kind.key().and(&requirement.key).and(value)),
            _ => None,
        })
    }
}
