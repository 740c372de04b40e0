use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Some fields of an owner, as a JSON object. Held as text, which takes a twentieth of the memory.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "Value", into = "Value")]
pub struct OwnerFields(Box<str>);

impl OwnerFields {
    pub fn value(&self) -> Value {
        serde_json::from_str(&self.0).unwrap_or_default()
    }
}

impl Default for OwnerFields {
    fn default() -> OwnerFields {
        OwnerFields("{}".into())
    }
}

impl From<Value> for OwnerFields {
    fn from(value: Value) -> OwnerFields {
        OwnerFields(value.to_string().as_str().into())
    }
}

impl From<OwnerFields> for Value {
    fn from(fields: OwnerFields) -> Value {
        fields.value()
    }
}

impl JsonSchema for OwnerFields {
    fn schema_name() -> Cow<'static, str> {
        "OwnerFields".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})
    }
}
