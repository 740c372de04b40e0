//! Whether a webhook or a policy applies to a request.

use serde_json::Value;
use unmoor_core::{Object, Served, items, kinds, text};

use crate::Cluster;
use crate::details::satisfies;

#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub object: &'a Object,
    pub served: &'a Served,
    pub operation: Operation<'a>,
    pub cluster: &'a Cluster<'a>,
}

impl Request<'_> {
    pub fn verb(&self) -> &'static str {
        if self.operation == Operation::Delete { "DELETE" } else { "UPDATE" }
    }

    pub fn describe(&self) -> &'static str {
        match self.operation {
            Operation::Delete => "the delete",
            Operation::Release(_) => "the finalizer's removal",
            Operation::Disown => "the removal of a dependent's ownerReference",
        }
    }

    /// For a policy's `matchConstraints` or a binding's `matchResources`, where no rules mean any.
    pub fn matches(&self, resources: &Value) -> bool {
        let rules = &resources["resourceRules"];
        (items(rules).next().is_none() || self.is_covered_by(rules))
            && !self.is_covered_by(&resources["excludeResourceRules"])
            && self.is_selected_by(resources)
    }

    pub fn is_covered_by(&self, rules: &Value) -> bool {
        let Request { object, served, .. } = self;
        let has = |list: &Value, wanted: &str| {
            items(list).any(|word| word == wanted || word == "*" || word == "*/*")
        };
        let other_scope = if served.info.namespaced { "Cluster" } else { "Namespaced" };
        items(rules).any(|rule| {
            has(&rule["operations"], self.verb())
                && has(&rule["apiGroups"], object.kind.group())
                && served.versions.iter().any(|version| has(&rule["apiVersions"], version))
                && (has(&rule["resources"], &served.info.plural)
                    || has(&rule["resources"], &format!("{}/*", served.info.plural)))
                && rule["scope"] != other_scope
                && (items(&rule["resourceNames"]).next().is_none()
                    || items(&rule["resourceNames"]).any(|name| name == object.name()))
        })
    }

    /// A namespace that cannot be read counts as selected.
    pub fn is_selected_by(&self, selectors: &Value) -> bool {
        let (object, of_namespace) = (self.object, &selectors["namespaceSelector"]);
        let in_namespace = || match object.namespace() {
            _ if object.kind == *kinds::NAMESPACE => selects(of_namespace, object),
            "" => true,
            _ if of_namespace.as_object().is_none_or(|fields| fields.is_empty()) => true,
            name => self
                .cluster
                .get(&kinds::NAMESPACE, "", name)
                .is_none_or(|found| selects(of_namespace, &found)),
        };
        selects(&selectors["objectSelector"], object) && in_namespace()
    }
}

pub fn selects(selector: &Value, object: &Object) -> bool {
    let mut labels = selector["matchLabels"].as_object().into_iter().flatten();
    labels.all(|(key, value)| object.label(key) == value.as_str())
        && items(&selector["matchExpressions"]).all(|rule| satisfies(rule, object.label(text(&rule["key"]))))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operation<'a> {
    Delete,
    /// The removal of this finalizer.
    Release(&'a str),
    /// The removal of its ownerReferences.
    Disown,
}
