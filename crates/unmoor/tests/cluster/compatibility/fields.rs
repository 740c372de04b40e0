//! Which of a release's fields and names a sample shows.

use std::collections::BTreeSet;

use unmoor_api::names::GROUP;

use crate::world::Value;

/// Each field, with those beside it. That stands for its type, which the schema does not name.
pub type Fields = BTreeSet<(String, Vec<String>)>;

pub fn of_definition(definition: &Value) -> Fields {
    let mut fields = Fields::new();
    collect(schema(definition), None, &mut fields);
    fields
}

/// The fields that a sample has, and unmoor's finalizers, annotations and labels on it.
pub fn of_sample(definitions: &[Value], sample: &Value) -> Fields {
    let mut fields = Fields::new();
    for definition in definitions.iter().filter(|it| it["spec"]["names"]["kind"] == sample["kind"]) {
        collect(schema(definition), Some(sample), &mut fields);
    }
    for part in ["finalizers", "annotations", "labels"] {
        fields.extend(names(sample, part).map(|name| (name.to_owned(), vec![part.to_owned()])));
    }
    fields
}

/// unmoor's names in one part of the metadata.
pub fn names<'a>(sample: &'a Value, part: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    let all = match &sample["metadata"][part] {
        Value::Object(map) => map.keys().map(String::as_str).collect(),
        Value::Array(list) => list.iter().filter_map(Value::as_str).collect(),
        _ => Vec::new(),
    };
    all.into_iter().filter(|name| name.starts_with(GROUP))
}

fn schema(definition: &Value) -> &Value {
    &definition["spec"]["versions"][0]["schema"]["openAPIV3Schema"]
}

/// With a `sample`, only the fields that it has.
fn collect(schema: &Value, sample: Option<&Value>, into: &mut Fields) {
    if let Some(fields) = schema["properties"].as_object() {
        for (name, field) in
            fields.iter().filter(|(name, _)| sample.is_none_or(|sample| !sample[name].is_null()))
        {
            into.insert((name.clone(), fields.keys().cloned().collect()));
            collect(field, sample.map(|sample| &sample[name]), into);
        }
    }
    for inner in ["items", "additionalProperties"].into_iter().filter_map(|keyword| schema.get(keyword)) {
        match sample {
            Some(Value::Array(items)) => items.iter().for_each(|item| collect(inner, Some(item), into)),
            Some(Value::Object(map)) => map.values().for_each(|item| collect(inner, Some(item), into)),
            _ => collect(inner, sample, into),
        }
    }
}
