//! A cluster in memory, for the tests of planners. It needs no server.

use std::sync::Arc;

use foldhash::HashMap;
use serde_json::{Value, json};
use unmoor_api::names::POLICY_DEFINITION;

use crate::action::{Action, Body, Method};
use crate::confirm::{Draft, Question};
use crate::fields::Fields;
use crate::json::{items, text};
use crate::kind::Kind;
use crate::kinds;
use crate::lookup::{KindInfo, Lookup, Objects, Unseen};
use crate::object::Object;
use crate::plan::Plan;
use crate::planner::Planner;
use crate::query::Query;
use crate::registry::Kinds;
use crate::snapshot::Snapshot;
use crate::subject::SubjectId;
use crate::table::Table;
use crate::target::Target;
use crate::view::{Inputs, View};

/// It takes a planner's writes as an API server would, and runs no controller.
#[derive(Default)]
pub struct TestCluster {
    pub inputs: Inputs,
    /// A kind that may not be read.
    pub forbidden: Option<Kind>,
    /// A kind that discovery says nothing of, and why.
    pub undiscovered: Option<(Kind, Unseen)>,
    own: Kinds,
    objects: HashMap<(Kind, String), Value>,
    versions: u64,
}

fn address(kind: &Kind, json: &Value) -> (Kind, String) {
    (kind.whole(), format!("{}/{}", text(&json["metadata"]["namespace"]), text(&json["metadata"]["name"])))
}

fn merge(into: &mut Value, patch: &Value) {
    let Some(fields) = patch.as_object() else { return *into = patch.clone() };
    if !into.is_object() {
        *into = json!({});
    }
    for (name, value) in fields {
        match value {
            Value::Null => _ = into.as_object_mut().map(|fields| fields.remove(name)),
            _ => merge(&mut into[name], value),
        }
    }
}

impl TestCluster {
    /// It starts empty.
    pub fn new(own: &Kinds) -> TestCluster {
        let inputs =
            Inputs { served: own.served().map(|spec| Kind::clone(spec.kind)).collect(), ..Inputs::default() };
        TestCluster { inputs, own: own.clone(), ..TestCluster::default() }
    }

    /// It has these objects exactly as they are given.
    pub fn of(own: &Kinds, objects: Vec<(&Kind, Value)>, forbidden: Option<&Kind>) -> TestCluster {
        let objects = objects.into_iter().map(|(kind, json)| (address(kind, &json), json)).collect();
        TestCluster { objects, forbidden: forbidden.cloned(), ..TestCluster::new(own) }
    }

    /// It starts with the definitions of unmoor and of `own`.
    pub fn installed(own: &Kinds) -> TestCluster {
        let mut cluster = TestCluster::new(own);
        for name in
            own.all().filter_map(|spec| kinds::definition(spec.kind)).chain([POLICY_DEFINITION.to_owned()])
        {
            cluster.put(&kinds::DEFINITION, json!({"metadata": {"name": name}}));
        }
        cluster
    }

    /// Creates an object, or merges `json` into it. Its UID is its name, unless it is given one.
    pub fn put(&mut self, kind: &Kind, json: Value) {
        self.versions += 1;
        let address = address(kind, &json);
        let object = self
            .objects
            .entry(address.clone())
            .or_insert_with(|| json!({"metadata": {"uid": json["metadata"]["name"]}}));
        merge(object, &json);
        let meta = &mut object["metadata"];
        meta["resourceVersion"] = self.versions.to_string().into();
        if meta["deletionTimestamp"].is_string() && items(&meta["finalizers"]).next().is_none() {
            self.objects.remove(&address);
        }
    }

    /// `id` is `namespace/name`. An object with finalizers only starts to terminate.
    pub fn delete(&mut self, kind: &Kind, id: &str) {
        self.patch(kind, id, json!({"metadata": {"deletionTimestamp": self.inputs.now}}));
    }

    pub fn patch(&mut self, kind: &Kind, id: &str, patch: Value) {
        let (namespace, name) = id.split_once('/').unwrap_or_default();
        self.put(kind, with_address(patch, namespace, name));
    }

    /// Null if there is no such object.
    pub fn json(&self, kind: &Kind, id: &str) -> &Value {
        self.objects.get(&(kind.whole(), id.to_owned())).unwrap_or(&Value::Null)
    }

    pub fn object(&self, kind: &Kind, id: &str) -> Arc<Object> {
        Arc::new(self.own.object(kind, self.json(kind, id).clone(), &Fields::default()))
    }

    pub fn view(&self) -> View<'_> {
        View::new(self, &self.inputs)
    }

    pub fn plan(&self, planner: &Planner, id: &str) -> Plan {
        (planner.plan)(&SubjectId::Named(id.into()), &self.view(), &())
    }

    /// Takes writes. Returns each that is no status, as `VERB Kind name`.
    pub fn apply<'a>(&mut self, writes: impl IntoIterator<Item = &'a Action>) -> Vec<String> {
        let told = |action: &Action| {
            let (target, method) = (action.target(), self.take(action));
            (!action.is_status()).then(|| format!("{method:?} {} {}", target.kind.name(), target.name))
        };
        writes.into_iter().filter_map(told).collect()
    }

    /// Plans a subject and applies its writes until it asks for none.
    pub fn settle(&mut self, planner: &'static Planner, id: &str) -> Vec<String> {
        self.settle_subject(planner, &SubjectId::Named(id.into()))
    }

    pub fn settle_subject(&mut self, planner: &'static Planner, id: &SubjectId) -> Vec<String> {
        let mut done = Vec::new();
        for _ in 0..100 {
            let question = Question { planner, id: id.clone(), inputs: self.inputs.clone(), state: () };
            let draft = Draft::new(question, self);
            let writes = if draft.actions().is_empty() { draft.reports() } else { draft.actions() };
            if writes.is_empty() {
                return done;
            }
            done.extend(self.apply(writes));
        }
        panic!("{} never stops writing: {done:?}", planner.name)
    }

    fn take(&mut self, action: &Action) -> Method {
        let (Target { kind, namespace, name, .. }, request) = (action.target(), action.request());
        let id = format!("{namespace}/{name}");
        match (request.method, request.body) {
            (Method::Delete, _) => self.delete(kind, &id),
            (_, Body::Json(patch) | Body::MergePatch(patch)) => self.patch(kind, &id, patch),
            (_, Body::JsonPatch(steps)) => {
                let last = items(&steps).last().unwrap_or(&Value::Null);
                let field = text(&last["path"]).trim_start_matches('/');
                self.patch(kind, &id, json!({field: null}));
                self.patch(kind, &id, json!({field: last["value"]}));
            }
        }
        request.method
    }
}

fn with_address(mut patch: Value, namespace: &str, name: &str) -> Value {
    (patch["metadata"]["namespace"], patch["metadata"]["name"]) = (namespace.into(), name.into());
    patch
}

impl Snapshot for TestCluster {
    fn read(&self, query: &Query) -> Lookup<Objects> {
        let whole = query.kind.whole();
        self.describe(&query.kind)?;
        if self.forbidden.as_ref().is_some_and(|kind| kind.whole() == whole) {
            return Err(Unseen::Forbidden { verb: "list", resource: whole.name().to_owned() });
        }
        let mut table = Table::default();
        for (_, json) in self.objects.iter().filter(|((kind, _), _)| *kind == whole) {
            table.insert(Arc::new(self.own.object(&query.kind, json.clone(), &query.fields)));
        }
        Ok(table.find(query).into())
    }

    /// A kind is namespaced if one of its objects has a namespace.
    fn describe(&self, kind: &Kind) -> Lookup<KindInfo> {
        if let Some((_, cause)) = self.undiscovered.as_ref().filter(|(unknown, _)| unknown == kind) {
            return Err(cause.clone());
        }
        let namespaced = self.objects.keys().any(|(known, id)| known == kind && !id.starts_with('/'));
        Ok(KindInfo {
            plural: kinds::plural(kind).map_or_else(|| kinds::own_plural(kind), String::from),
            namespaced,
        })
    }
}
