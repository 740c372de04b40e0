//! What a grant allows, and to which namespace. A later namespace of the same name may be another team's.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::json;
use unmoor_api::names::GRANTED_ANNOTATION;
use unmoor_api::{AccessMode, Finding, Ids, Reason};
use unmoor_core::{Action, Look, Object, Seen, View, finding, kinds};

use super::facts::FileSystem;

/// Who a copy runs as.
#[derive(Clone, Copy)]
pub struct Asker<'a> {
    pub namespace: &'a str,
    pub user: i64,
    pub group: i64,
}

/// The UID that the grant to a namespace is bound to, if it is bound yet.
fn bound_uid<'a>(file_system: &'a Object, namespace: &str) -> Option<&'a str> {
    let facts = file_system.own::<FileSystem>()?;
    facts.spec.namespaces.get(namespace)?.uid.as_ref().or(facts.granted.get(namespace)).map(String::as_str)
}

/// The write that binds each new grant to one of `namespaces`, and forgets those that have ended.
pub fn bind(file_system: &Object, namespaces: &[Arc<Object>]) -> Option<Action> {
    let facts = file_system.own::<FileSystem>()?;
    let entry = |name: &String| {
        let present = || namespaces.iter().find(|found| found.name() == name && !found.terminating);
        let uid = bound_uid(file_system, name).or_else(|| Some(&present()?.uid))?;
        Some((name.clone(), uid.to_owned()))
    };
    let granted: BTreeMap<String, String> = facts.spec.namespaces.keys().filter_map(entry).collect();
    let stored = format!("{}:{}", file_system.uid, json!(granted));
    (granted != facts.granted).then(|| Action::annotate(file_system, GRANTED_ANNOTATION, stored.as_str()))
}

/// Says so if the grant is to an earlier namespace of this name.
pub fn to_another(file_system: &Object, namespace: &Object) -> Option<Finding> {
    bound_uid(file_system, namespace.name()).filter(|uid| **uid != *namespace.uid)?;
    let message = format!(
        "is not the namespace that was granted, but a later one of its name. To grant it too: \
         kubectl patch sharedfilesystem/{} --type=merge -p '{}'",
        file_system.name(),
        json!({"spec": {"namespaces": {namespace.name(): {"uid": namespace.uid}}}})
    );
    Some(finding::about(Reason::NamespaceReplaced, namespace, message))
}

/// Why a copy may not have this file system. It completes "SharedFileSystem a, which …".
pub fn objection(file_system: &Object, asker: Asker, writes: bool, view: &View) -> Seen<Option<String>> {
    let Asker { namespace, user, group } = asker;
    let Some(grant) = file_system.own::<FileSystem>().and_then(|facts| facts.spec.namespaces.get(namespace))
    else {
        return Ok(Some(format!("is not granted to namespace {namespace}")));
    };
    let found = view.get(&kinds::NAMESPACE, "", namespace, Look::Live)?;
    let unlisted = [("user", &grant.user_ids, user), ("group", &grant.group_ids, group)]
        .into_iter()
        .find(|(_, list, id)| !Ids::allow(list.as_deref(), *id));
    Ok(if found.is_some_and(|found| to_another(file_system, &found).is_some()) {
        Some(format!("was granted to an earlier namespace {namespace}"))
    } else if writes && grant.modes.iter().all(|mode| *mode == AccessMode::ReadOnlyMany) {
        Some(format!("namespace {namespace} may only read"))
    } else {
        unlisted.map(|(sort, _, id)| {
            format!(
                "does not allow {sort} ID {id}; an admin can list it in spec.namespaces.{namespace}.{sort}IDs"
            )
        })
    })
}

pub fn allows_group(file_system: &Object, namespace: &str, group: i64) -> bool {
    let grant = file_system.own::<FileSystem>().and_then(|facts| facts.spec.namespaces.get(namespace));
    grant.is_some_and(|grant| Ids::allow(grant.group_ids.as_deref(), group))
}
