//! Selectors, from the policy's text to the objects that they match.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;
use unmoor_api as api;
use unmoor_api::names::DELETE_CLAIMS_LABEL;
use unmoor_api::{Finding, LabelExpression, LabelOperator, Reason};
use unmoor_core::{Fields, Key, Kind, Look, Object, Query, Requirement, Scope, Seen, View, finding, kinds};

use crate::expression::{Expression, Template};

#[derive(Debug)]
pub struct Selector {
    /// Changes whenever the selector's text does.
    pub id: Key,
    /// Where it stands in the policy, for messages.
    pub path: String,
    pub kind: Kind,
    name: Option<Template>,
    pub namespaces: Namespaces,
    labels: Vec<LabelTemplate>,
    condition: Option<Arc<Expression>>,
    pub object_fields: Fields,
    pub owner_fields: Fields,
}

#[derive(Debug)]
pub enum Namespaces {
    Owners,
    Named(Template),
    Labelled(Vec<LabelTemplate>),
    All,
}

#[derive(Debug)]
pub struct LabelTemplate {
    key: String,
    operator: LabelOperator,
    values: Vec<Template>,
}

/// A selector with one owner's fields filled in.
#[derive(Debug, Default)]
pub struct Bound {
    name: Option<String>,
    /// What `where` demands of the start of a name.
    name_prefixes: Option<Vec<String>>,
    pub namespace: Option<String>,
    namespace_labels: Option<Vec<Requirement>>,
    pub labels: Vec<Requirement>,
    owner: Value,
    /// An expression that failed. The other parts can still rule an object out.
    pub failure: Option<String>,
}

impl Selector {
    /// Errors begin with the path of the field.
    pub fn compile(source: &api::Selector, path: String) -> Result<Selector, String> {
        let template = |field: &str, text: &Option<String>| {
            text.as_deref()
                .map(Template::compile)
                .transpose()
                .map_err(|error| format!("{path}.{field}: {error}"))
        };
        let name = template("name", &source.name)?;
        let namespaces = match (template("namespace", &source.namespace)?, &source.namespace_selector) {
            (Some(namespace), _) => Namespaces::Named(namespace),
            (None, Some(by)) => Namespaces::Labelled(
                label_templates(&by.match_labels, &by.match_expressions)
                    .map_err(|error| format!("{path}.namespaceSelector.{error}"))?,
            ),
            (None, None) if source.all_namespaces => Namespaces::All,
            (None, None) => Namespaces::Owners,
        };
        let labels = label_templates(&source.match_labels, &source.match_expressions)
            .map_err(|error| format!("{path}.{error}"))?;
        let condition = source.condition.as_deref().map(Expression::compile).transpose();
        let condition = condition.map_err(|error| format!("{path}.where: {error}"))?;

        let namespace_templates: Vec<&Template> = match &namespaces {
            Namespaces::Named(template) => vec![template],
            Namespaces::Labelled(labels) => labels.iter().flat_map(|label| &label.values).collect(),
            Namespaces::Owners | Namespaces::All => Vec::new(),
        };
        let templates =
            name.iter().chain(namespace_templates).chain(labels.iter().flat_map(|label| &label.values));
        let (object_fields, owner_fields) =
            condition.as_ref().map(|c| (c.object_fields.clone(), c.owner_fields.clone())).unwrap_or_default();
        let owner_fields =
            templates.fold(owner_fields, |fields, template| fields.union(&template.owner_fields()));
        let id = Key::of(&serde_json::to_string(source).unwrap_or_default());
        let kind = Kind::new(&source.api_version, &source.kind);
        Ok(Selector { id, path, kind, name, namespaces, labels, condition, object_fields, owner_fields })
    }

    /// `home` is the owner's namespace, empty if it has none.
    pub fn bind(&self, owner: &Value, home: &str) -> Bound {
        let mut failure = None;
        let mut render = |template: &Template| {
            template.render(owner).map_err(|error| failure = Some(format!("{}: {error}", self.path))).ok()
        };
        let name = self.name.as_ref().and_then(&mut render);
        let namespace = match &self.namespaces {
            Namespaces::Owners => (!home.is_empty()).then(|| home.to_owned()),
            Namespaces::Named(template) => render(template),
            Namespaces::Labelled(_) | Namespaces::All => None,
        };
        let mut requirements = |labels: &[LabelTemplate]| -> Vec<Requirement> {
            labels.iter().filter_map(|label| label.requirement(&mut render)).collect()
        };
        let labels = requirements(&self.labels);
        let namespace_labels = if let Namespaces::Labelled(labels) = &self.namespaces {
            Some(requirements(labels))
        } else {
            None
        };
        let owner =
            self.condition.as_ref().map_or(Value::Null, |condition| condition.owner_fields.project(owner));
        let name_prefixes = self.condition.as_ref().and_then(|condition| condition.name_prefixes(&owner));
        Bound { name, name_prefixes, namespace, namespace_labels, labels, owner, failure }
    }

    /// Remembered, because each teardown asks every other owner whether it matches an object.
    pub fn bind_to(&self, owner: &Object) -> Arc<Bound> {
        owner.remember(self.id, || self.bind(&owner.value(), owner.namespace()))
    }

    /// A query whose answer has every match, and perhaps more.
    pub fn candidates(&self, bound: &Bound, namespaced: bool, look: Look) -> Query {
        let namespace = bound.namespace.clone().filter(|_| namespaced);
        let scope = match &bound.name {
            Some(name) if namespace.is_some() || !namespaced => Scope::names([name.as_str()]),
            _ => bound.name_prefixes.as_deref().map_or(Scope::All, Scope::prefixed),
        };
        let query = Query::new(&self.kind, scope, look).reading(&self.object_fields);
        Query { namespace, labels: bound.labels.clone(), ..query }
    }

    /// Those of `objects` that the parts without expressions do not rule out, whoever the owner is.
    pub fn could_match<'a>(&self, objects: &[&'a Arc<Object>]) -> Vec<&'a Object> {
        let literal = |template: &Template| template.literal().map(String::from);
        let bound = Bound {
            name: self.name.as_ref().and_then(literal),
            namespace: if let Namespaces::Named(template) = &self.namespaces {
                literal(template)
            } else {
                None
            },
            labels: self.labels.iter().filter_map(|label| label.requirement(literal)).collect(),
            ..Bound::default()
        };
        objects.iter().map(|object| &***object).filter(|object| bound.plainly_fits(object)).collect()
    }

    pub fn matches(&self, bound: &Bound, object: &Object, view: &View) -> Seen<bool> {
        let namespace = object.namespace();
        if !bound.plainly_fits(object) {
            return Ok(false);
        }
        if let Some(requirements) = &bound.namespace_labels {
            // Live, because the object's own preconditions do not cover its namespace's labels.
            let found = view.get(&kinds::NAMESPACE, "", namespace, Look::Live)?.ok_or_else(|| {
                Box::new(finding::about(Reason::CouldNotLook, object, "its namespace has not been seen yet"))
            })?;
            if !requirements.iter().all(|requirement| requirement.holds(&found)) {
                return Ok(false);
            }
        }
        let failed = |error: String| Box::new(finding::about(Reason::ExpressionFailed, object, error));
        if let Some(failure) = &bound.failure {
            return Err(failed(failure.clone()));
        }
        let Some(condition) = &self.condition else { return Ok(true) };
        let query =
            Query::named(&self.kind, namespace, object.name(), Look::Live).reading(&self.object_fields);
        // Another policy's selector may read other fields of the object, or another version.
        let value = if object.kind == self.kind && object.fields.covers(&query.fields) {
            object.value()
        } else {
            match view.list(&query)?.iter().find(|found| found.uid == object.uid) {
                Some(found) => found.value(),
                None => return Ok(false),
            }
        };
        let holds = condition.holds(&value, &bound.owner);
        holds.map_err(|error| failed(format!("{}.where: {error}", self.path)))
    }

    /// For a policy's `owner` selector, where `object` and `owner` are the same.
    pub fn governs(&self, candidate: &Object, view: &View) -> Seen<bool> {
        self.matches(&self.bind_to(candidate), candidate, view)
    }

    /// Whether only the opt-in label keeps an `owner` selector from matching.
    pub fn would_govern_with_label(&self, candidate: &Object, view: &View) -> Seen<bool> {
        let mut bound = self.bind(&candidate.value(), candidate.namespace());
        bound.labels.retain(|requirement| requirement.key != DELETE_CLAIMS_LABEL);
        self.matches(&bound, candidate, view)
    }

    /// Sorts `candidates` into matches, and failures to tell.
    pub fn filter<'a>(
        &self,
        bound: &Bound,
        candidates: impl IntoIterator<Item = &'a Arc<Object>>,
        view: &View,
        failures: &mut Vec<Finding>,
    ) -> Vec<Arc<Object>> {
        let mut matches =
            |object: &Object| self.matches(bound, object, view).map_err(|error| failures.push(*error));
        candidates.into_iter().filter(|object| matches(object) == Ok(true)).cloned().collect()
    }
}

impl Bound {
    fn plainly_fits(&self, object: &Object) -> bool {
        self.labels.iter().all(|requirement| requirement.holds(object))
            && self.name.as_ref().is_none_or(|name| name == object.name())
            && (self.name_prefixes.as_ref())
                .is_none_or(|all| all.iter().any(|it| object.name().starts_with(it)))
            && self.namespace.as_ref().is_none_or(|wanted| [wanted, ""].contains(&object.namespace()))
    }
}

impl LabelTemplate {
    fn requirement(&self, render: impl FnMut(&Template) -> Option<String>) -> Option<Requirement> {
        let (operator, values) = match self.values.iter().map(render).collect() {
            Some(values) => (self.operator, values),
            // Whatever the value is, an object without the key does not have it.
            None if self.operator == LabelOperator::In => (LabelOperator::Exists, Vec::new()),
            None => return None,
        };
        Some(Requirement { key: self.key.clone(), operator, values })
    }
}

fn label_templates(
    equal: &BTreeMap<String, String>,
    expressions: &[LabelExpression],
) -> Result<Vec<LabelTemplate>, String> {
    let equal =
        equal.iter().map(|(key, value)| ("matchLabels", key, LabelOperator::In, std::slice::from_ref(value)));
    let expressions = expressions.iter().map(|e| ("matchExpressions", &e.key, e.operator, &e.values[..]));
    let compile = |(field, key, operator, values): (&str, &String, LabelOperator, &[String])| {
        // Such a key is on no object, so `NotIn` and `DoesNotExist` would match everything.
        if key.is_empty() || !key.chars().all(|c| c.is_ascii_alphanumeric() || "-_./".contains(c)) {
            return Err(format!("{field}: `{key}` is not a label key"));
        }
        let values: Result<_, _> = values.iter().map(|value| Template::compile(value)).collect();
        let values = values.map_err(|error| format!("{field}[{key}]: {error}"))?;
        Ok(LabelTemplate { key: key.clone(), operator, values })
    };
    equal.chain(expressions).map(compile).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use unmoor_core::Table;

    fn claims(more: Value) -> Selector {
        let mut source = json!({"apiVersion": "v1", "kind": "PersistentVolumeClaim"});
        source.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        Selector::compile(&serde_json::from_value(source).unwrap(), String::new()).unwrap()
    }

    fn claim(name: &str, labels: Value) -> Arc<Object> {
        let json = json!({"metadata": {"namespace": "shop", "name": name, "labels": labels}});
        Arc::new(Object::new(&kinds::CLAIM, json, &Fields::default(), None))
    }

    #[test]
    fn under_the_ready_policy_a_stateful_set_reads_and_hears_of_its_own_claims_only() {
        let catalog = unmoor_core::catalog::Catalog::with([]);
        let (_, entry) = catalog.entries().find(|(entry, _)| entry.name() == "statefulset-claims").unwrap();
        let condition = &entry.owners[0].claims[0].condition;
        let selector = claims(json!({"where": condition}));
        let templates = ["data", "logs"].map(|name| json!({"metadata": {"name": name}}));
        let set = json!({"metadata": {"name": "db1"}, "spec": {"volumeClaimTemplates": templates}});
        let query = selector.candidates(&selector.bind(&set, "shop"), true, Look::Cached);
        let (keys, mut table) = (query.keys(|choices| choices[0]), Table::default());
        for (name, is_near) in
            [("data-db1-0", true), ("logs-db1-12", true), ("data-db10-0", false), ("db1", false)]
        {
            let claim = claim(name, json!({}));
            assert_eq!(claim.keys().iter().any(|key| keys.contains(key)), is_near, "{name}");
            table.insert(claim);
        }
        assert_eq!(
            Vec::from_iter(table.find(&query).iter().map(|it| it.name())),
            ["data-db1-0", "logs-db1-12"]
        );
    }

    #[test]
    fn a_label_whose_value_is_unknown_still_needs_its_key() {
        let selector = claims(json!({"matchLabels": {"thing": "${owner.spec.missing}"}}));
        let (with, without) = (claim("with", json!({"thing": "a"})), claim("without", json!({"app": "a"})));
        assert_eq!(
            Vec::from_iter(selector.could_match(&[&with, &without]).iter().map(|it| it.name())),
            ["with"]
        );
        let failed = selector.bind(&json!({}), "shop");
        assert!(failed.failure.is_some() && failed.plainly_fits(&with) && !failed.plainly_fits(&without));
    }
}
