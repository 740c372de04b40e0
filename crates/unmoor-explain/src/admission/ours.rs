//! unmoor's own admission policies. They match every object, so they are evaluated only where they may refuse.

use std::borrow::Cow;

use serde_json::{Value, json};
use unmoor_api::names::PROTECT_ANNOTATION;
use unmoor_core::{Look, Object, trash_mark};
use unmoor_teardown::{protection, trash};

use super::Operation;
use super::gates::{COVER, REFUSAL};
use super::rules::Request;
use crate::reference::{arguments, mention};

const COVER_BY_CLASS: &str = "unmoor-cover-class";
const TRASH: &str = "unmoor-trash";

/// `None` if the policy has nothing to say to this request.
pub fn to_evaluate<'a>(gate: &Object, spec: &'a Value, request: &Request) -> Option<Cow<'a, Value>> {
    let Request { object, cluster, .. } = *request;
    match gate.name() {
        _ if request.operation != Operation::Delete => None,
        TRASH => trash_mark::own_mark(object).map(|_| Cow::Borrowed(spec)),
        // The two make one test between them, for which the second takes every class as a parameter.
        name @ (COVER | COVER_BY_CLASS) if (name == COVER) == object.claim().is_some() => {
            let cause = trash::refusal(object, cluster.view).ok()??;
            Some(Cow::Owned(json!({"validations": [{"expression": "false", "message": cause}]})))
        }
        REFUSAL => match protection::refusal(object, cluster.view, Look::Live) {
            Ok(refusal) if object.heeds_marks() => refusal.map(|_| Cow::Borrowed(spec)),
            Ok(refusal) => refusal.map(|_| Cow::Owned(as_watched(spec))),
            Err(_) => object.refusal().map(|_| Cow::Borrowed(spec)),
        },
        _ => None,
    }
}

/// Only the API server can ask its authorizer whether the operator reads a kind. The roles have answered that.
fn as_watched(spec: &Value) -> Value {
    let mut spec = spec.clone();
    let variables = spec["variables"].as_array_mut().into_iter().flatten();
    for variable in variables.filter(|variable| variable["name"] == "watched") {
        variable["expression"] = "true".into();
    }
    spec
}

pub fn way_out(gate: &Object, request: &Request) -> String {
    let Request { object, cluster, .. } = *request;
    let (it, target) = (mention(object), arguments(object));
    let lift = |commands: String| format!("if {it} really is to go, lift its protection: {commands}");
    if gate.name() == COVER {
        "start unmoor's operator. A delete that is refused prints the commands that do without it".to_owned()
    } else if gate.name() == REFUSAL && object.protection().is_some() {
        let commands =
            object.protection_verbs().map(|verb| format!("kubectl {verb} {target} {PROTECT_ANNOTATION}-"));
        lift(Vec::from_iter(commands).join(" && "))
    } else if matches!(protection::inherited(object, cluster.view, Look::Live), Ok(Some(_))) {
        lift(format!("kubectl annotate {target} {PROTECT_ANNOTATION}=false"))
    } else {
        format!("clear what the refusal of {it} names")
    }
}
