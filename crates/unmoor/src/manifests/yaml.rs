//! YAML by the rules of Kubernetes' own tools, which are laxer than the standard's.

use serde_json::Value;
use serde_saphyr::budget::BudgetBreach;
use serde_saphyr::{
    DuplicateKeyPolicy, Error, MessageFormatter, NonFiniteFloatPolicy, Spanned, UserMessageFormatter,
};

/// Of one file. A value takes up to a hundred times as much memory as its text.
pub const MAX_VALUES: usize = 1_000_000;
const MAX_DEPTH: usize = 100;

pub fn documents(text: &str) -> Result<Vec<Value>, Error> {
    Ok(parse(text, NonFiniteFloatPolicy::Reject)?.into_iter().map(|(_, document)| document).collect())
}

/// Each with the line on which it begins. A digest such as 12e4567 comes out as `.inf`; see [`has_lost_text`].
pub fn with_lines(text: &str) -> Result<Vec<(u64, Value)>, Error> {
    parse(text, NonFiniteFloatPolicy::AsString)
}

/// Whether such a value is in a part of a manifest that a command may read.
pub fn has_lost_text(value: &Value) -> bool {
    let is_read =
        |key: &str| !["annotations", "containers", "data", "initContainers", "stringData"].contains(&key);
    match value {
        Value::String(text) => [".inf", "-.inf", ".nan"].contains(&text.as_str()),
        Value::Array(items) => items.iter().any(has_lost_text),
        Value::Object(fields) => fields.iter().any(|(key, field)| is_read(key) && has_lost_text(field)),
        _ => false,
    }
}

fn parse(text: &str, too_large: NonFiniteFloatPolicy) -> Result<Vec<(u64, Value)>, Error> {
    // The parser counts keys too. All else that it could limit is bounded by these two.
    let budget = serde_saphyr::budget! {
        max_nodes: 2 * MAX_VALUES,
        max_depth: MAX_DEPTH,
        max_events: usize::MAX,
        max_documents: usize::MAX,
        max_aliases: usize::MAX,
        max_anchors: usize::MAX,
        max_merge_keys: usize::MAX,
        enforce_alias_anchor_ratio: false,
    };
    let options = serde_saphyr::options! {
        budget: budget,
        duplicate_keys: DuplicateKeyPolicy::LastWins,
        legacy_octal_numbers: true,
        non_finite_float_policy: too_large,
        with_snippet: false,
    };
    let documents: Vec<Spanned<Value>> = serde_saphyr::from_multiple_with_options(text, options)?;
    Ok(documents.into_iter().map(|document| (document.referenced.line(), document.value)).collect())
}

pub fn describe(error: &Error) -> String {
    let place = error
        .location()
        .map(|at| format!(" at line {}, column {}", at.line(), at.column()))
        .unwrap_or_default();
    let cause = match error {
        Error::AliasError { error, .. } => return describe(error),
        _ if is_too_deep(error) => {
            return format!("is nested deeper than {MAX_DEPTH} levels{place}");
        }
        Error::Budget { .. }
        | Error::AliasReplayLimitExceeded { .. }
        | Error::AliasReplayStackDepthExceeded { .. } => {
            return format!("has more than the limit of {MAX_VALUES} values");
        }
        Error::UnknownAnchor { .. } => "an alias names no anchor; quote a value that starts with *".into(),
        Error::Unexpected { .. } | Error::SerdeInvalidType { .. } => {
            "a key is not text; if this is a template, render it first".into()
        }
        other => UserMessageFormatter.format_message(other),
    };
    format!("not valid YAML or JSON{place}: {cause}")
}

/// The scanner reads brackets ahead, and so meets a limit of its own first.
fn is_too_deep(error: &Error) -> bool {
    matches!(error, Error::Budget { breach: BudgetBreach::Depth { .. }, .. })
        || UserMessageFormatter.format_message(error).contains("recursion limit")
}
