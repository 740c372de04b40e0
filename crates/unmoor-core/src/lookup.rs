//! The answer to a query, or why there is none.

use std::sync::Arc;

use unmoor_api::Finding;

use crate::kind::Kind;
use crate::object::Object;

pub type Objects = Arc<[Arc<Object>]>;

/// Found, or why not. An error never means "nothing there".
pub type Lookup<T> = Result<T, Unseen>;

/// A lookup that failed, as a blocker.
pub type Seen<T> = Result<T, Box<Finding>>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unseen {
    /// Nobody has asked yet. A plan that met this is thrown away, and made again after a fetch.
    NotLoaded,
    /// The cluster does not serve the kind, or only under another `apiVersion`.
    NotServed {
        served_as: Option<String>,
    },
    Forbidden {
        verb: &'static str,
        resource: String,
    },
    Failed(String),
}

/// What discovery says of a kind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KindInfo {
    pub plural: String,
    pub namespaced: bool,
}

impl KindInfo {
    /// As RBAC and kubectl write it, and the name of its CustomResourceDefinition if it has one.
    pub fn resource(&self, kind: &Kind) -> String {
        if kind.group().is_empty() {
            self.plural.clone()
        } else {
            format!("{}.{}", self.plural, kind.group())
        }
    }
}
