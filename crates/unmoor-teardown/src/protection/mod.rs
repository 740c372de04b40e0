//! What `protect` holds, where that depends on more than the object.

mod sight;

use std::sync::Arc;

use unmoor_core::lineage::{self, Fate};
use unmoor_core::{Kind, Look, Object, Query, Scope, Seen, View, kinds};

pub use sight::Sight;

/// Why a DELETE of an object would be refused, by its own marks or by its Namespace's.
pub fn refusal(object: &Object, view: &View, look: Look) -> Seen<Option<String>> {
    match object.refusal() {
        Some(own) if object.heeds_marks() => Ok(Some(own)),
        Some(own) => {
            let lapses = namespace_of(object, view, look)?.is_some_and(|found| found.terminating)
                && !sight::operator_reads(&object.kind, view)?;
            Ok((!lapses).then_some(own))
        }
        None => {
            Ok(inherited(object, view, look)?.map(|reason| format!("its namespace is protected: {reason}")))
        }
    }
}

/// The reason for which a claim's Namespace protects it. That goes on while the Namespace is terminating,
/// since the mark is then someone's last means to save the data.
pub fn inherited(object: &Object, view: &View, look: Look) -> Seen<Option<String>> {
    if !object.inherits_protection() {
        return Ok(None);
    }
    Ok(namespace_of(object, view, look)?.and_then(|found| found.marks().protect.clone()))
}

/// The claims that are protected through `object`, if that is a protected Namespace.
pub fn heirs(object: &Object, view: &View) -> Vec<Arc<Object>> {
    if object.kind != *kinds::NAMESPACE || object.marks().protect.is_none() {
        return Vec::new();
    }
    let claims = view.list(&Query::new(&kinds::CLAIM, Scope::All, Look::Cached).within(object.name()));
    claims.unwrap_or_default().iter().filter(|claim| claim.inherits_protection()).cloned().collect()
}

/// Why Kubernetes is retrying, or is about to ask for, the delete of an object that nobody has named.
/// Owners of a kind that `may_read` denies are not looked up.
pub fn pending_delete(
    object: &Object,
    view: &View,
    look: Look,
    may_read: &dyn Fn(&Kind) -> bool,
) -> Option<&'static str> {
    if object.terminating {
        None
    } else if namespace_of(object, view, look).is_ok_and(|found| found.is_some_and(|found| found.terminating))
    {
        Some("its namespace is being deleted")
    } else {
        (lineage::fate_by_owners(object, view, look, may_read) == Fate::Goes)
            .then_some("its owners are gone or going")
    }
}

fn namespace_of(object: &Object, view: &View, look: Look) -> Seen<Option<Arc<Object>>> {
    match object.namespace() {
        "" => Ok(None),
        name => view.get(&kinds::NAMESPACE, "", name, look),
    }
}
