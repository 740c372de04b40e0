//! Follows ownerReferences upwards.

use std::sync::Arc;

use unmoor_api::{Finding, Reason};

use crate::finding;
use crate::index::{Kind, Look, Object, Parent, Query, Scope, kinds};
use crate::snapshot::{Seen, Unseen, View};

/// Real chains have three or four links. The bound also ends cycles.
pub const MAX_ANCESTORS: usize = 16;

/// The object that a reference points to, if it still exists.
pub fn resolve(parent: &Parent, child: &Object, view: &View, look: Look) -> Seen<Option<Arc<Object>>> {
    find(parent, child, view, look).map_err(|unknown| {
        let message = format!(
            "is owned by {} {}, which cannot be checked: {}",
            parent.kind.name(),
            parent.name,
            unknown.message
        );
        Box::new(Finding { reason: unknown.reason, ..finding::about(Reason::CouldNotLook, child, message) })
    })
}

fn find(parent: &Parent, child: &Object, view: &View, look: Look) -> Seen<Option<Arc<Object>>> {
    // References outlive the API version that they were written in, and their whole group.
    let kind = match view.read(&Query::new(&parent.kind, Scope::Nothing, look)) {
        Err(Unseen::NotServed { served_as: Some(version) }) => Kind::new(&version, parent.kind.name()),
        Err(Unseen::NotServed { served_as: None }) if is_uninstalled(parent.kind.group(), view, look)? => {
            return Ok(None);
        }
        Err(cause) => return Err(finding::unseen(&parent.kind, &cause)),
        Ok(_) => parent.kind.clone(),
    };
    let namespace = if view.describe(&kind)?.namespaced { child.namespace() } else { "" };
    Ok(view.get(&kind, namespace, &parent.name, look)?.filter(|found| *found.uid == parent.uid))
}

/// A built-in group, which has no dot, may have moved its objects elsewhere.
fn is_uninstalled(group: &str, view: &View, look: Look) -> Seen<bool> {
    let in_group =
        |definition: &Arc<Object>| definition.name().split_once('.').is_some_and(|(_, of)| of == group);
    Ok(group.contains('.')
        && !view.list(&Query::new(&kinds::DEFINITION, Scope::All, look))?.iter().any(in_group))
}

#[derive(Default)]
pub struct Ancestors {
    pub uids: Vec<String>,
    /// Links that could not be followed, so that there may be more.
    pub unknown: Vec<Finding>,
}

/// The objects whose deletion lets the garbage collector take `object`. Looks no higher than `top`.
pub fn ancestors(object: &Arc<Object>, top: &str, view: &View) -> Ancestors {
    let mut found = Ancestors::default();
    let mut children = vec![object.clone()];
    while let Some(child) = children.pop() {
        for parent in &child.parents {
            if found.uids.len() >= MAX_ANCESTORS || found.uids.contains(&parent.uid) {
                continue;
            }
            found.uids.push(parent.uid.clone());
            if parent.uid != top {
                match resolve(parent, &child, view, Look::Cached) {
                    Ok(next) => children.extend(next),
                    Err(unknown) => found.unknown.push(*unknown),
                }
            }
        }
    }
    found
}
