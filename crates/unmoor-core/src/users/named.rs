//! The claims that one custom resource names.

use serde_json::Value;
use unmoor_api::{CatalogUser, ClaimField};

use crate::claim_names::{CLAIM_NAMES, template_names};
use crate::fields::Fields;
use crate::json::{items, text};
use crate::object::Object;

#[derive(Debug, Default, PartialEq)]
pub struct Named {
    /// Each with its namespace.
    pub claims: Vec<(String, String)>,
    /// In the object's own namespace, with any ordinal.
    pub stems: Vec<String>,
    /// The start and the end of each name that has an expression between them.
    pub patterns: Vec<(String, String)>,
    /// A name is nothing but an expression, which may give any claim.
    pub is_vague: bool,
}

/// What [`named_by`] reads. `rules` are `None` for a kind that is only searched.
pub fn fields(rules: Option<&CatalogUser>) -> Fields {
    let mut paths = vec![CLAIM_NAMES];
    if let Some(rules) = rules {
        paths.extend(
            rules.fields.iter().flat_map(|it| [Some(&*it.path), it.namespace_path.as_deref()]).flatten(),
        );
        paths.extend(rules.ended.as_ref().map(|ended| &*ended.path));
        paths.extend(rules.has_ordinals.then_some("spec.volumeClaimTemplates"));
    }
    Fields::new(
        paths.iter().map(|path| path.split('.').take_while(|key| *key != "*").map(String::from).collect()),
    )
}

pub fn named_by(object: &Object, rules: Option<&CatalogUser>) -> Named {
    let json = object.value();
    let has_ended = rules.and_then(|rules| rules.ended.as_ref()).is_some_and(|ended| {
        let is_end = |value: &str| ended.values.is_empty() || ended.values.iter().any(|end| end == value);
        texts(&json, &ended.path).into_iter().any(is_end)
    });
    if has_ended {
        return Named::default();
    }
    let mut claims = Vec::from_iter(items(&json[CLAIM_NAMES]).map(|name| (object.namespace(), text(name))));
    let around = |(_, name): &(&str, &str)| {
        let (start, end) =
            (name.split_once(['{', '$'])?.0, name.rsplit_once(['}', ')']).unwrap_or_default().1);
        Some((start.to_owned(), end.to_owned()))
    };
    let (vague, patterns): (Vec<_>, Vec<_>) =
        claims.iter().filter_map(around).partition(|(start, end)| start.is_empty() && end.is_empty());
    for field in rules.into_iter().flat_map(|rules| &rules.fields) {
        let given = field.namespace_path.as_ref().and_then(|path| texts(&json, path).pop());
        claims.extend(names(&json, field).map(|name| (given.unwrap_or(object.namespace()), name)));
    }
    claims.sort_unstable();
    claims.dedup();
    let templates =
        if rules.is_some_and(|rules| rules.has_ordinals) { template_names(&json) } else { Vec::new() };
    Named {
        claims: claims.into_iter().map(|(namespace, name)| (namespace.to_owned(), name.to_owned())).collect(),
        stems: templates.iter().map(|template| format!("{template}-{}", object.name())).collect(),
        patterns,
        is_vague: !vague.is_empty(),
    }
}

fn names<'a>(json: &'a Value, field: &'a ClaimField) -> impl Iterator<Item = &'a str> {
    let found = match &field.key_suffix {
        None => texts(json, &field.path),
        Some(suffix) => {
            let entries = follow(json, &field.path).into_iter().filter_map(Value::as_object).flatten();
            entries.filter(|(key, _)| key.ends_with(suffix)).map(|(_, value)| text(value)).collect()
        }
    };
    found.into_iter().filter_map(|text| match &field.prefix {
        Some(prefix) => text.strip_prefix(prefix)?.split('/').next(),
        None => Some(text),
    })
}

fn texts<'a>(json: &'a Value, path: &str) -> Vec<&'a str> {
    follow(json, path).into_iter().map(text).filter(|text| !text.is_empty()).collect()
}

fn follow<'a>(json: &'a Value, path: &str) -> Vec<&'a Value> {
    path.split('.').fold(vec![json], |reached, wanted| {
        let fields = reached.into_iter().filter_map(Value::as_object).flatten();
        let inner = fields.filter(|(key, _)| wanted == "*" || *key == wanted).map(|(_, value)| value);
        inner.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)).collect()
    })
}
