//! The present definitions against the released ones, and the check itself against known edits.

use super::{breaks, released_definitions, releases};
use crate::world::*;

#[test]
fn the_definitions_take_all_that_every_release_took() {
    for release in releases() {
        let found = breaks::between(&released_definitions(&release), &unmoor_api::definitions());
        assert!(
            found.is_empty(),
            "incompatible with {release:?}; see docs/compatibility.md\n{}",
            found.join("\n")
        );
    }
}

fn widget() -> Value {
    let spec = json!({
        "type": "object",
        "required": ["name"],
        "x-kubernetes-validations": [{"rule": "self.size > 0", "message": "too small"}],
        "properties": {
            "name": {"type": "string", "minLength": 2, "maxLength": 8, "pattern": "^a", "nullable": true},
            "size": {"type": "integer", "format": "int64", "minimum": 0, "maximum": 9},
            "mode": {"type": "string", "enum": ["Wait", "Go"], "default": "Wait"},
            "parts": {"type": "array", "maxItems": 4, "items": {"type": "object", "properties": {"id": {"type": "string"}}}},
            "labels": {"type": "object", "additionalProperties": {"type": "string"}},
            "free": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
            // A field may have the name of a keyword.
            "description": {"type": "string"},
        },
    });
    let mut widget = definition("example.com/v1", "Widget", "widgets", "Cluster");
    widget["spec"]["names"]["categories"] = json!(["all"]);
    let version = &mut widget["spec"]["versions"][0];
    version["selectableFields"] = json!([{"jsonPath": ".spec.name"}]);
    version["schema"]["openAPIV3Schema"] = json!({"type": "object", "properties": {"spec": spec}});
    widget
}

/// What breaks when the value at a JSON pointer is set, or with `null` removed.
fn after(pointer: &str, value: Value) -> Vec<String> {
    let mut edited = widget();
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let parent = edited.pointer_mut(parent).expect(pointer).as_object_mut().unwrap();
    match value {
        Value::Null => drop(parent.remove(key).expect(pointer)),
        value => drop(parent.insert(key.to_owned(), value)),
    }
    breaks::between(&[widget()], &[edited])
}

const SPEC: &str = "/spec/versions/0/schema/openAPIV3Schema/properties/spec";

#[test]
fn each_incompatible_change_to_a_schema_is_named_with_its_field() {
    let rules = |rule: &str| json!([{"rule": rule}]);
    for (pointer, value, expected) in [
        ("properties/size", Value::Null, ".spec.size: was removed"),
        ("properties/description", Value::Null, ".spec.description: was removed"),
        ("properties/parts/items/properties/id", Value::Null, ".spec.parts[].id: was removed"),
        ("properties/size/type", json!("string"), ".spec.size: type changed"),
        ("properties/size/format", json!("int32"), ".spec.size: format changed"),
        ("properties/labels/additionalProperties/type", json!("integer"), ".spec.labels[]: type changed"),
        ("properties/mode/enum", json!(["Wait"]), r#".spec.mode: enum lost "Go""#),
        ("properties/name/enum", json!(["a"]), ".spec.name: enum changed"),
        ("required", json!(["name", "size"]), r#".spec: "size" is newly required"#),
        ("properties/parts/items/required", json!(["id"]), r#".spec.parts[]: "id" is newly required"#),
        ("properties/name/maxLength", json!(7), ".spec.name: maxLength changed from 8 to 7"),
        ("properties/name/minLength", json!(3), ".spec.name: minLength changed"),
        ("properties/size/maximum", json!(8), ".spec.size: maximum changed"),
        ("properties/size/minimum", json!(1), ".spec.size: minimum changed"),
        ("properties/size/exclusiveMaximum", json!(true), ".spec.size: exclusiveMaximum changed"),
        ("properties/parts/maxItems", json!(3), ".spec.parts: maxItems changed"),
        ("properties/parts/minItems", json!(1), ".spec.parts: minItems changed"),
        ("properties/labels/maxProperties", json!(99), ".spec.labels: maxProperties changed"),
        ("properties/name/pattern", json!("^b"), ".spec.name: pattern changed"),
        ("properties/mode/pattern", json!("^W"), ".spec.mode: pattern changed"),
        ("properties/mode/default", json!("Go"), ".spec.mode: default changed"),
        ("properties/mode/default", Value::Null, ".spec.mode: default changed"),
        ("properties/size/default", json!(1), ".spec.size: default changed"),
        ("properties/name/nullable", Value::Null, ".spec.name: nullable changed"),
        (
            "properties/parts/x-kubernetes-list-type",
            json!("set"),
            ".spec.parts: x-kubernetes-list-type changed",
        ),
        (
            "properties/free/x-kubernetes-preserve-unknown-fields",
            Value::Null,
            ".spec.free: x-kubernetes-preserve",
        ),
        ("properties/free/properties", json!({"a": {"type": "string"}}), ".spec.free: a was free-form"),
        ("x-kubernetes-validations", rules("self.size > 1"), r#".spec: has the new rule "self.size > 1""#),
        (
            "x-kubernetes-validations",
            rules("(self.size > 0) || true ? false : true"),
            ".spec: has the new rule",
        ),
        ("x-kubernetes-validations", rules("!has(self.mode) || self.size > 1"), ".spec: has the new rule"),
        ("properties/name/x-kubernetes-validations", rules("self != 'a'"), ".spec.name: has the new rule"),
        ("x-kubernetes-validations/0/optionalOldSelf", json!(true), ".spec: has the new rule"),
    ] {
        let found = after(&format!("{SPEC}/{pointer}"), value);
        assert_eq!(found.len(), 1, "{pointer}: {found:?}");
        assert_says(&found[0], &format!("widgets.example.com/v1 {expected}"));
    }
}

#[test]
fn each_incompatible_change_to_a_definition_is_named() {
    for (pointer, value, expected) in [
        ("/metadata/name", json!("gadgets.example.com"), "widgets.example.com: was removed"),
        ("/spec/scope", json!("Namespaced"), "scope changed"),
        ("/spec/names/kind", json!("Gadget"), "names/kind changed"),
        ("/spec/names/categories", Value::Null, r#"categories lost "all""#),
        ("/spec/versions/0/name", json!("v2"), "/v1: is no longer served"),
        ("/spec/versions/0/served", json!(false), "/v1: is no longer served"),
        ("/spec/versions/0/subresources", Value::Null, "the status subresource changed"),
        ("/spec/versions/0/selectableFields", Value::Null, "is no longer selectable"),
    ] {
        let found = after(pointer, value);
        assert_eq!(found.len(), 1, "{pointer}: {found:?}");
        assert_says(&found[0], expected);
    }
}

#[test]
fn a_change_that_only_takes_more_passes() {
    let new_field =
        json!({"type": "object", "required": ["a"], "x-kubernetes-validations": [{"rule": "true"}]});
    for (pointer, value) in [
        ("properties/mode/enum", json!(["Refuse", "Go", "Wait"])),
        ("properties/mode/enum", Value::Null),
        ("properties/colour", new_field),
        ("properties/mode/description", json!("Other words.")),
        ("required", Value::Null),
        ("properties/name/maxLength", json!(9)),
        ("properties/name/minLength", json!(1)),
        ("properties/name/pattern", Value::Null),
        ("properties/size/maximum", json!(9.0)),
        ("properties/size/minimum", Value::Null),
        ("properties/size/nullable", json!(true)),
        ("x-kubernetes-validations", Value::Null),
        ("x-kubernetes-validations/0/rule", json!("(self.size > 0) || self.mode == 'Go'")),
        ("x-kubernetes-validations/0/message", json!("other words")),
    ] {
        assert_eq!(after(&format!("{SPEC}/{pointer}"), value), [""; 0], "{pointer}");
    }
    let mut two_versions = widget();
    two_versions["spec"]["versions"].as_array_mut().unwrap().insert(0, json!({"name": "v2", "served": true}));
    let another = definition("example.com/v1", "Gadget", "gadgets", "Cluster");
    assert_eq!(breaks::between(&[widget()], &[another, two_versions]), [""; 0]);
}
