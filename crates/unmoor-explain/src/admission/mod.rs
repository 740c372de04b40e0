//! The webhooks and admission policies that stand in the way of a delete, or of a finalizer's removal.
//!
//! Nothing is sent, not even a dry run: that would take the right to write, and would call the webhooks.

mod gates;
mod ours;
mod parameters;
mod rules;

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::{Value, json};
use unmoor_api::LabelOperator;
use unmoor_core::{Kind, Look, Object, Query, Scope, items, kinds, text};
use unmoor_teardown::{Admission, admit};

use crate::Cluster;
use crate::reference::{arguments, mention};
use gates::GROUP;
use rules::Request;

pub use gates::{COVER, Gates, REFUSAL};
pub use rules::Operation;

pub struct Obstacle {
    /// The webhook configuration or the policy.
    pub gate: Arc<Object>,
    pub message: String,
    pub way_out: String,
    pub is_webhook: bool,
    /// Otherwise it is asked, and its answer cannot be foreseen.
    pub is_certain: bool,
    /// It refuses because it is broken, and not by its terms.
    pub is_broken: bool,
}

pub fn obstacles(object: &Object, operation: Operation, cluster: &Cluster) -> Vec<Obstacle> {
    // Kubernetes exempts these, so that a broken gate can always be removed.
    let served = cluster.served_kinds.find(&object.kind).filter(|_| object.kind.group() != GROUP);
    let Some(served) = served else { return Vec::new() };
    let (gates, request) = (cluster.gates(), Request { object, served, operation, cluster });
    let webhooks = gates
        .configurations
        .iter()
        .flat_map(|(gate, json)| items(&json["webhooks"]).filter_map(|hook| webhook(gate, hook, &request)));
    let policies = gates.policies.iter().filter_map(|(gate, json)| policy(gate, &json["spec"], &request));
    webhooks.chain(policies).collect()
}

fn webhook(gate: &Arc<Object>, hook: &Value, request: &Request) -> Option<Obstacle> {
    let is_skipped = || {
        hook["matchConditions"].is_array()
            && inputs(request).is_none_or(|inputs| admit(hook, &inputs) == Admission::Skips)
    };
    if !request.is_covered_by(&hook["rules"]) || !request.is_selected_by(hook) || is_skipped() {
        return None;
    }
    let (name, service, action) = (text(&hook["name"]), &hook["clientConfig"]["service"], request.describe());
    let place = format!("{}/{}", text(&service["namespace"]), text(&service["name"]));
    let obstacle = |message: String, way_out: String, is_certain: bool| {
        Some(Obstacle {
            gate: gate.clone(),
            message,
            way_out,
            is_webhook: true,
            is_certain,
            is_broken: is_certain,
        })
    };
    match outage(service, request.cluster) {
        Some(_) if hook["failurePolicy"] == "Ignore" => None,
        Some(outage) => obstacle(
            format!("stops {action}: webhook {name} calls the Service {place}, which {outage}"),
            format!(
                "bring back what serves {place}. If that was uninstalled for good: kubectl delete {}",
                arguments(gate)
            ),
            true,
        ),
        None => obstacle(
            format!("may refuse {action}: webhook {name} is asked"),
            format!("look in the logs of webhook {name}"),
            false,
        ),
    }
}

/// Why a Service cannot answer, if it is known that it cannot.
pub fn outage(service: &Value, cluster: &Cluster) -> Option<&'static str> {
    let (namespace, name) = (service["namespace"].as_str()?, service["name"].as_str()?);
    let Some(found) = cluster.view.get(&Kind::new("v1", "Service"), namespace, name, Look::Live).ok()? else {
        return Some("is gone");
    };
    let slices = Query::new(&Kind::new("discovery.k8s.io/v1", "EndpointSlice"), Scope::All, Look::Live);
    let slices = slices.within(namespace).labelled("kubernetes.io/service-name", LabelOperator::In, name);
    let is_ready = |slice: &Arc<Object>| {
        items(&slice.value()["endpoints"]).any(|endpoint| endpoint["conditions"]["ready"] != false)
    };
    let answers = found.value()["spec"]["type"] == "ExternalName"
        || cluster.view.list(&slices).ok()?.iter().any(is_ready);
    (!answers).then_some("has no ready endpoint")
}

fn policy(gate: &Arc<Object>, spec: &Value, request: &Request) -> Option<Obstacle> {
    let Request { object, cluster, .. } = *request;
    let is_ours = gate.name().starts_with("unmoor-");
    if !request.matches(&spec["matchConstraints"]) {
        return None;
    }
    let spec = &*if is_ours { ours::to_evaluate(gate, spec, request)? } else { Cow::Borrowed(spec) };
    let binds = |(_, json): &&(Arc<Object>, Value)| {
        json["spec"]["policyName"] == gate.name() && request.matches(&json["spec"]["matchResources"])
    };
    let verdicts = cluster.gates().bindings.iter().filter(binds).filter_map(|(binding, json)| {
    let each = match parameters::find(&spec["paramKind"], &json["spec"]["paramRef"], request) {
        Ok(each) => each,
        // Kubernetes then goes by the failure policy alone, whatever the binding's actions.
        Err(_) if spec["failurePolicy"] == "Ignore" => return None,
        Err(missing) => return Some(Obstacle {
            gate: binding.clone(),
            message: format!("refuses {}: it binds policy {} to {missing}", request.describe(), gate.name()),
            way_out: format!("bring back the parameter of {}. If that binding is no longer needed: kubectl delete {}", mention(binding), arguments(binding)),
            is_webhook: false, is_certain: true, is_broken: true,
        }),
    };
    items(&json["spec"]["validationActions"]).find(|action| *action == "Deny")?;
    let inputs = inputs(request)?;
    let judge = |params: Option<Value>| {
        let mut inputs = inputs.clone();
        params.into_iter().for_each(|params| inputs["params"] = params);
        admit(spec, &inputs)
    };
    let objections = each.into_iter().map(judge).filter(|verdict| !matches!(verdict, Admission::Skips | Admission::Allows));
    let verdict = objections.max_by_key(|verdict| matches!(verdict, Admission::Denies(_)))?;
let action = request.describe();
        let (message, is_certain) = match verdict {
            // A Secret's data is never read, and its absence proves nothing.
            Admission::Denies(message) if !reads_secret_data(object, spec) => (format!("refuses {action}: {message}"), true),
            _ => (format!("may refuse {action}; that depends on who asks, or on what only the API server can evaluate"), false),
        };
        let way_out = if is_ours {
            ours::way_out(gate, request)
        } else {
            format!("meet the terms of {}, or ask whoever keeps {}", mention(gate), mention(binding))
        };
        Some(Obstacle { gate: gate.clone(), message, way_out, is_webhook: false, is_certain, is_broken: false })
    });
    verdicts.max_by_key(|obstacle| obstacle.is_certain)
}

fn reads_secret_data(object: &Object, spec: &Value) -> bool {
    object.kind == *kinds::SECRET
        && [".data", ".type", ".immutable"].iter().any(|field| spec.to_string().contains(field))
}

/// What expressions are given. Who asks is left out, so that a rule which depends on it is not decided.
fn inputs(request: &Request) -> Option<Value> {
    let Request { object, served, operation, cluster } = *request;
    let old = whole(&object.kind, object.namespace(), object.name(), cluster)?;
    let (mut new, mut options) = (Value::Null, json!({"propagationPolicy": "Background"}));
    if let Operation::Release(finalizer) = operation {
        (new, options) = (old.clone(), json!({}));
        let others: Vec<&Value> =
            items(&old["metadata"]["finalizers"]).filter(|name| *name != finalizer).collect();
        new["metadata"]["finalizers"] = json!(others);
        if others.is_empty() {
            new["metadata"].as_object_mut()?.remove("finalizers");
        }
    }
    if operation == Operation::Disown {
        (new, options) = (old.clone(), json!({}));
        new["metadata"].as_object_mut()?.remove("ownerReferences");
    }
    let (group, version) = (object.kind.group(), object.kind.version());
    let request = json!({
        "operation": request.verb(),
        "name": object.name(),
        "namespace": object.namespace(),
        "kind": {"group": group, "version": version, "kind": object.kind.name()},
        "resource": {"group": group, "version": version, "resource": served.info.plural},
        "options": options,
        "dryRun": false,
    });
    let namespace =
        (!object.namespace().is_empty()).then(|| whole(&kinds::NAMESPACE, "", object.namespace(), cluster));
    Some(json!({"object": new, "oldObject": old, "request": request, "namespaceObject": namespace}))
}

fn whole(kind: &Kind, namespace: &str, name: &str, cluster: &Cluster) -> Option<Value> {
    Some(cluster.read(kind, namespace, name, &[parameters::readable(kind)])??.value())
}
