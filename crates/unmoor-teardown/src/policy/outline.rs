//! What a policy that does not compile could have meant. It deletes nothing, and keeps others from doing so.

use unmoor_api::{self as api, Rules, Stage, TeardownPolicySpec};

use super::Program;
use crate::selector::Selector;

/// A program whose `owner` and `delete` selectors match at least what the policy's would.
pub fn of(spec: &TeardownPolicySpec) -> Option<Program> {
    let selectors = spec.rules.stages.iter().chain(&spec.rules.afterwards).flat_map(|stage| &stage.delete);
    let stage = Stage { name: String::new(), delay: None, delete: selectors.filter_map(loosened).collect() };
    let allow_outside_namespace = spec.rules.allow_outside_namespace;
    let rules = Rules { stages: vec![stage], allow_outside_namespace, ..Rules::default() };
    Program::compile(&loosened(&spec.owner)?, &rules).ok()
}

/// Gives up parts until the rest compiles.
fn loosened(source: &api::Selector) -> Option<api::Selector> {
    let is_plain = |text: &String| !text.contains("${");
    let unconditional = api::Selector { condition: None, ..source.clone() };
    let mut plain = api::Selector {
        name: source.name.clone().filter(is_plain),
        namespace: source.namespace.clone().filter(is_plain),
        namespace_selector: None,
        all_namespaces: source.all_namespaces
            || source.namespace.is_some()
            || source.namespace_selector.is_some(),
        match_expressions: Vec::new(),
        ..unconditional.clone()
    };
    plain.match_labels.retain(|_, value| is_plain(value));
    let unlabelled = api::Selector { match_labels: Default::default(), ..plain.clone() };
    [source.clone(), unconditional, plain, unlabelled]
        .into_iter()
        .find(|selector| Selector::compile(selector, String::new()).is_ok())
}
