//! The kinds and planners of one program.

use std::sync::Arc;

use serde_json::Value;

use crate::fields::Fields;
use crate::kind::Kind;
use crate::kind_spec::KindSpec;
use crate::object::Object;
use crate::owner::Owner;
use crate::plan::Node;
use crate::planner::{Affected, Cache, Planner, WatchSpec};
use crate::subject::{Subject, SubjectId};

pub struct Registry<N: Node = ()> {
    kinds: Kinds,
    planners: Vec<&'static Planner<N>>,
    node: Option<Arc<str>>,
    /// That of the entries to come.
    feature: Feature,
}

#[derive(Clone, Copy)]
struct Feature {
    name: &'static str,
    is_on: bool,
}

/// The kinds of a [`Registry`]. Those of a feature that is off can still be read.
#[derive(Clone, Default)]
pub struct Kinds(Vec<(&'static KindSpec, Feature)>);

/// What an index needs of a [`Registry`].
pub struct Triggers {
    /// What is watched at all times.
    pub watches: Vec<WatchSpec>,
    pub node: Option<Arc<str>>,
    planners: Vec<(&'static str, &'static [WatchSpec], Affected)>,
}

impl<N: Node> Default for Registry<N> {
    fn default() -> Registry<N> {
        let feature = Feature { name: "", is_on: true };
        Registry { kinds: Kinds::default(), planners: Vec::new(), node: None, feature }
    }
}

impl<N: Node> Clone for Registry<N> {
    fn clone(&self) -> Registry<N> {
        Registry {
            kinds: self.kinds.clone(),
            planners: self.planners.clone(),
            node: self.node.clone(),
            feature: self.feature,
        }
    }
}

impl<N: Node> Registry<N> {
    /// For a program on the node with this name.
    pub fn on_node(name: &str) -> Registry<N> {
        Registry { node: Some(name.into()), ..Registry::default() }
    }

    /// The entries that follow belong to this feature.
    pub fn feature(self, name: &'static str, is_on: bool) -> Registry<N> {
        Registry { feature: Feature { name, is_on }, ..self }
    }

    pub fn with(self, spec: &'static KindSpec, planner: &'static Planner<N>) -> Registry<N> {
        self.with_kind(spec).with_planner(planner)
    }

    /// For a kind that another kind's planner looks after.
    pub fn with_kind(mut self, spec: &'static KindSpec) -> Registry<N> {
        self.kinds.0.push((spec, self.feature));
        self
    }

    /// For a planner of Kubernetes' own kinds.
    pub fn with_planner(mut self, planner: &'static Planner<N>) -> Registry<N> {
        assert!(self.planner(planner.name).is_none(), "two planners are called {}", planner.name);
        self.planners.extend(self.feature.is_on.then_some(planner));
        self
    }

    pub fn kinds(&self) -> &Kinds {
        &self.kinds
    }

    pub fn planner(&self, name: &str) -> Option<&'static Planner<N>> {
        self.planners.iter().copied().find(|planner| planner.name == name)
    }

    pub fn triggers(&self) -> Triggers {
        let of_planners = self.planners.iter().flat_map(|planner| planner.watches).copied();
        let mut watches: Vec<WatchSpec> = Vec::new();
        for watch in of_planners.chain(self.kinds.served().map(|spec| WatchSpec::of(spec.kind))) {
            if watches.iter().all(|known| **known.kind != **watch.kind) {
                watches.push(watch);
            }
        }
        let planners = self.planners.iter().map(|planner| (planner.name, planner.watches, planner.affected));
        Triggers { watches, node: self.node.clone(), planners: planners.collect() }
    }
}

impl Kinds {
    pub fn all(&self) -> impl Iterator<Item = &'static KindSpec> {
        self.0.iter().map(|(spec, _)| *spec)
    }

    pub fn served(&self) -> impl Iterator<Item = &'static KindSpec> {
        self.0.iter().filter(|(_, feature)| feature.is_on).map(|(spec, _)| *spec)
    }

    pub fn of_feature(&self, name: &str) -> impl Iterator<Item = &'static KindSpec> {
        self.0.iter().filter(move |(_, feature)| feature.name == name).map(|(spec, _)| *spec)
    }

    pub fn find(&self, kind: &Kind) -> Option<&'static KindSpec> {
        self.all().find(|spec| spec.kind.same_objects(kind))
    }

    /// Reads an object of any kind.
    pub fn object(&self, kind: &Kind, json: Value, fields: &Fields) -> Object {
        Object::new(kind, json, fields, self.find(kind).map(|spec| spec.read))
    }
}

impl Triggers {
    pub fn watch(&self, kind: &Kind) -> Option<&WatchSpec> {
        self.watches.iter().find(|watch| **watch.kind == *kind)
    }

    /// A part of a kind repeats what the whole kind's watch shows, so only those who ask for it hear of it.
    pub fn affected(&self, changed: &Object, cache: &dyn Cache) -> Vec<Subject> {
        let mut subjects = Vec::new();
        for (planner, watches, affected) in &self.planners {
            if changed.kind.part().is_none() || watches.iter().any(|watch| **watch.kind == changed.kind) {
                subjects.extend(affected(changed, cache).into_iter().map(|id| Subject { planner, id }));
            }
        }
        subjects
    }

    /// The subjects that would want to see this final version of an object.
    pub fn owned_by(&self, departed: &Object) -> impl Iterator<Item = Subject> {
        let id = SubjectId::owner(Owner::of(departed));
        let planners = self.planners.iter().filter(move |_| departed.kind.part().is_none());
        planners.map(move |(planner, ..)| Subject { planner, id: id.clone() })
    }
}
