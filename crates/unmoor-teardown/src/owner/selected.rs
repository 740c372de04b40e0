//! What policies would delete with each of their owners, for many owners at once.

use std::sync::Arc;

use unmoor_api::{Mode, Reason};
use unmoor_core::{Look, Object, Query, Scope, Seen, View};

use super::consent;
use crate::policy::{POLICY, Policy};

pub struct Selected {
    pub object: Arc<Object>,
    pub owner: Arc<Object>,
    pub policy: Arc<Object>,
}

/// For the objects of one namespace, or of all. Unlike a forecast it asks for no users and no other owners, which can
/// only put a delete off or spare an object.
pub fn selected_by_policies(namespace: &str, view: &View) -> Vec<Seen<Vec<Selected>>> {
    let of_policy = |policy: &Arc<Object>| match selected_by(policy, namespace, view) {
        Err(unknown) if unknown.is(Reason::UnknownKind) => Ok(Vec::new()),
        found => found,
    };
    match view.all(&POLICY, Look::Live) {
        Ok(policies) => policies.iter().filter(|policy| !policy.terminating).map(of_policy).collect(),
        Err(unknown) => vec![Err(unknown)],
    }
}

fn selected_by(policy: &Arc<Object>, namespace: &str, view: &View) -> Seen<Vec<Selected>> {
    let enforcing = policy.own::<Policy>().filter(|it| it.spec.rules.mode == Mode::Enforce);
    let Some(program) = enforcing.and_then(|it| it.program.as_ref().ok()) else { return Ok(Vec::new()) };
    let all = |kind, fields, namespace: &str| {
        let namespace = if view.describe(kind)?.namespaced { namespace } else { "" };
        view.list(&Query::new(kind, Scope::All, Look::Live).within(namespace).reading(fields))
    };
    let home = if program.allow_outside_namespace { "" } else { namespace };
    let owners = all(&program.owner.kind, &program.watched_owner_fields, home)?;
    let consents = |owner: &&Arc<Object>| {
        program.owner.governs(owner, view) != Ok(false)
            && consent::withheld(owner).is_none()
            && !matches!(consent::unconfirmed(program, owner), Ok(Some(_)))
    };
    let (owners, mut found) = (Vec::from_iter(owners.iter().filter(consents)), Vec::new());
    for selector in program.delete_selectors().filter(|_| !owners.is_empty()) {
        // This list then answers for every owner.
        all(&selector.kind, &selector.object_fields, namespace)?;
        let namespaced = view.describe(&selector.kind)?.namespaced;
        for owner in &owners {
            let bound = selector.bind_to(owner);
            let mut query = selector.candidates(&bound, namespaced, Look::Live);
            if namespaced
                && !namespace.is_empty()
                && query.namespace.get_or_insert(namespace.to_owned()) != namespace
            {
                continue;
            }
            let candidates = view.list(&query)?;
            let goes =
                |it: &&Arc<Object>| it.keep.is_none() && selector.matches(&bound, it, view) != Ok(false);
            found.extend(candidates.iter().filter(goes).map(|object| Selected {
                object: object.clone(),
                owner: Arc::clone(owner),
                policy: policy.clone(),
            }));
        }
    }
    Ok(found)
}
