//! The exact version of an object that a write is meant for.

use crate::kind::Kind;
use crate::object::Object;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
    /// Empty, like `version`, for an object that is to be created.
    pub uid: String,
    pub version: String,
}

impl Target {
    pub fn of(object: &Object) -> Target {
        Target {
            kind: object.kind.clone(),
            namespace: object.namespace().to_owned(),
            name: object.name().to_owned(),
            uid: object.uid.to_string(),
            version: object.version.to_string(),
        }
    }
}
