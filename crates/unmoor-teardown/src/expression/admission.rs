//! Foretells what an admission policy will say, without sending the request.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use cel::{Context, IdedExpr};
use serde_json::Value;
use unmoor_core::{items, text};

use super::{Compiled, ENV, MAX_DEPTH, Remembered, compile_once, cost, to_cel};

/// Longer expressions are not evaluated.
const MAX_BYTES: usize = 4096;

#[derive(Debug, PartialEq)]
pub enum Admission {
    /// A `matchCondition` is false.
    Skips,
    Allows,
    Denies(String),
    /// It reads what only the API server knows, such as who asks.
    Unknown,
}

/// Evaluates the `matchConditions`, `variables` and `validations` of `spec`, which may be a webhook too.
/// `inputs` has the top-level names: `object`, `oldObject`, `request` and so on.
pub fn admit(spec: &Value, inputs: &Value) -> Admission {
    let mut context = Context::with_env(ENV.clone());
    for (name, value) in inputs.as_object().into_iter().flatten() {
        context.add_variable_from_value(name, to_cel(value));
    }
    let conditions: Vec<_> = items(&spec["matchConditions"]).map(|rule| holds(rule, &context)).collect();
    if conditions.contains(&Some(false)) {
        return Admission::Skips;
    }
    let mut variables: HashMap<String, cel::Value> = HashMap::new();
    for variable in items(&spec["variables"]) {
        variables.extend(
            evaluate(&variable["expression"], &context)
                .map(|value| (text(&variable["name"]).to_owned(), value)),
        );
        context.add_variable_from_value("variables", cel::Value::from(variables.clone()));
    }
    let verdicts: Vec<_> = items(&spec["validations"]).map(|rule| (rule, holds(rule, &context))).collect();
    match verdicts.iter().find(|(_, holds)| *holds == Some(false)) {
        Some((rule, _)) if !conditions.contains(&None) => Admission::Denies(message(rule, &context)),
        None if verdicts.iter().all(|(_, holds)| holds.is_some()) => Admission::Allows,
        _ => Admission::Unknown,
    }
}

fn message(rule: &Value, context: &Context) -> String {
    match (evaluate(&rule["messageExpression"], context), rule["message"].as_str()) {
        (Some(cel::Value::String(message)), _) => message.to_string(),
        (_, Some(message)) => message.to_owned(),
        _ => format!("failed expression: {}", text(&rule["expression"])),
    }
}

fn holds(rule: &Value, context: &Context) -> Option<bool> {
    if let cel::Value::Bool(holds) = evaluate(&rule["expression"], context)? { Some(holds) } else { None }
}

fn evaluate(source: &Value, context: &Context) -> Option<cel::Value> {
    static REMEMBERED: Remembered<IdedExpr> = LazyLock::new(Mutex::default);
    let source = source.as_str().filter(|source| source.len() <= MAX_BYTES)?;
    let tree = compile_once(source, &REMEMBERED, parse).ok()?;
    cost::bounded(|| context.resolve(&tree).map_err(|error| error.to_string())).ok()
}

fn parse(source: &str) -> Compiled<IdedExpr> {
    let mut tree =
        ENV.parser().max_recursion_depth(MAX_DEPTH).parse(source).map_err(|error| error.to_string())?;
    cost::meter(&mut tree);
    Ok(Arc::new(tree))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn what_cannot_be_evaluated_is_neither_allowed_nor_denied() {
        let (yes, no, unknown) =
            ("oldObject.size == 1", "variables.twice == 3", "request.userInfo.username == 'a'");
        for (condition, validation, expected) in [
            (yes, yes, Admission::Allows),
            (yes, no, Admission::Denies("it is 2".into())),
            (yes, unknown, Admission::Unknown),
            (yes, "((", Admission::Unknown),
            ("false", no, Admission::Skips),
            (unknown, no, Admission::Unknown),
            (unknown, yes, Admission::Allows),
        ] {
            let spec = json!({
                "matchConditions": [{"expression": condition}],
                "variables": [{"name": "who", "expression": unknown}, {"name": "twice", "expression": "oldObject.size * 2"}],
                "validations": [{"expression": validation, "messageExpression": "'it is ' + string(variables.twice)"}],
            });
            assert_eq!(admit(&spec, &json!({"oldObject": {"size": 1}, "request": {}})), expected, "{spec}");
        }
    }
}
