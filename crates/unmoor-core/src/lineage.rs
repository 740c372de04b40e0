//! Follows ownerReferences upwards.

use std::sync::Arc;

use unmoor_api::{Finding, Reason};

use crate::kind::Kind;
use crate::lookup::{Seen, Unseen};
use crate::object::{Object, Parent};
use crate::query::{Look, Query, Scope};
use crate::view::View;
use crate::{finding, kinds};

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
    Ok(group.contains('.') && !view.all(&kinds::DEFINITION, look)?.iter().any(in_group))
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

/// Whether an object's deletion has been asked for, of it or of something that will take it along.
pub fn is_going(object: &Object, view: &View) -> Seen<bool> {
    Ok(fate(object, view)? == Fate::Goes)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Stays,
    /// It depends on an owner that cannot be read.
    Unknown,
    Goes,
}

pub fn fate(object: &Object, view: &View) -> Seen<Fate> {
    let by_owners = fate_by_owners(object, view, Look::Live, &|_| true);
    if by_owners == Fate::Goes || object.namespace().is_empty() {
        return Ok(by_owners);
    }
    let namespace = view.get(&kinds::NAMESPACE, "", object.namespace(), Look::Live)?;
    Ok(if namespace.is_none_or(|found| found.terminating) { Fate::Goes } else { by_owners })
}

/// The garbage collector takes an object once all its owners have gone.
pub fn fate_by_owners(object: &Object, view: &View, look: Look, may_read: &dyn Fn(&Kind) -> bool) -> Fate {
    Ascent { view, look, may_read, lookups_left: MAX_ANCESTORS }.fate(object)
}

struct Ascent<'a> {
    view: &'a View<'a>,
    look: Look,
    may_read: &'a dyn Fn(&Kind) -> bool,
    lookups_left: usize,
}

impl Ascent<'_> {
    fn fate(&mut self, object: &Object) -> Fate {
        if object.terminating {
            return Fate::Goes;
        }
        let of_parent = |parent: &Parent| {
            if self.lookups_left == 0 || !(self.may_read)(&parent.kind) {
                return Fate::Unknown;
            }
            self.lookups_left -= 1;
            match resolve(parent, object, self.view, self.look) {
                Ok(Some(found)) => self.fate(&found),
                Ok(None) => Fate::Goes,
                Err(_) => Fate::Unknown,
            }
        };
        object.parents.iter().map(of_parent).min().unwrap_or(Fate::Stays)
    }
}
