//! An object that others go with.

use std::fmt;
use std::hash::{Hash, Hasher};

use unmoor_api::OwnerRef;

use crate::kind::Kind;
use crate::object::Object;

/// Identified by its UID alone, since policies may name its kind in several versions.
#[derive(Clone, Debug)]
pub struct Owner {
    pub kind: Kind,
    pub namespace: String,
    pub name: String,
    pub uid: String,
}

impl Owner {
    pub fn of(object: &Object) -> Owner {
        let (namespace, name) = (object.namespace().to_owned(), object.name().to_owned());
        Owner { kind: object.kind.clone(), namespace, name, uid: object.uid.to_string() }
    }
}

impl From<&OwnerRef> for Owner {
    fn from(owner: &OwnerRef) -> Owner {
        let kind = Kind::new(&owner.api_version, &owner.kind);
        Owner { kind, namespace: owner.namespace.clone(), name: owner.name.clone(), uid: owner.uid.clone() }
    }
}

impl PartialEq for Owner {
    fn eq(&self, other: &Owner) -> bool {
        self.uid == other.uid
    }
}

impl Eq for Owner {}

impl Hash for Owner {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.uid.hash(state);
    }
}

impl fmt::Display for Owner {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let slash = if self.namespace.is_empty() { "" } else { "/" };
        write!(formatter, "{} {}{slash}{}", self.kind.name(), self.namespace, self.name)
    }
}
