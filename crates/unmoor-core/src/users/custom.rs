//! The installed custom kinds whose objects can use a claim.

use std::sync::Arc;

use unmoor_api::marks::is_custom_group;
use unmoor_api::names::GROUP;
use unmoor_api::{CatalogUser, Finding, Reason};

use super::named::{self, Named};
use crate::catalog::{self, Catalog};
use crate::key::Key;
use crate::kind::Kind;
use crate::lookup::{Seen, Unseen};
use crate::object::Object;
use crate::query::{Look, Query, Scope};
use crate::store::Gap;
use crate::view::View;
use crate::{finding, kinds};

pub struct CustomKind<'a> {
    pub kind: Kind,
    /// `PLURAL.GROUP`
    pub resource: String,
    /// With its entry. `None` for a kind that is only searched.
    rules: Option<(&'a Object, &'a CatalogUser)>,
}

/// The catalogue's, and for a command that searches, every other.
pub fn installed<'a>(catalog: &'a Catalog, view: &View, look: Look) -> Seen<Vec<CustomKind<'a>>> {
    let mut found: Vec<CustomKind> = Vec::new();
    for (entry, spec) in catalog.entries() {
        for rules in &spec.users {
            let (source, resource) = (&rules.resource, rules.resource.resource());
            let kind = match &view.inputs.served_kinds {
                // A group that did not answer may have the kind.
                Some(served) if served.is_stale(&source.group) => Some(catalog::newest(source)),
                Some(served) => catalog::as_served(source, served),
                None => Some(catalog::newest(source)),
            };
            let kind = kind.filter(|_| found.iter().all(|known| known.resource != resource));
            found.extend(kind.map(|kind| CustomKind { kind, resource, rules: Some((entry, rules)) }));
        }
    }
    match &view.inputs.served_kinds {
        // Asking for each kind would cost a watch for each operator that is not installed.
        None => {
            let names = Scope::names(found.iter().map(|custom| &*custom.resource));
            let defined = view.list(&Query::new(&kinds::DEFINITION, names, look))?;
            found.retain(|custom| defined.iter().any(|definition| definition.name() == custom.resource));
        }
        Some(served_kinds) if view.inputs.searches => {
            for served in served_kinds.collectable().filter(|it| it.info.namespaced && is_searched(&it.kind))
            {
                if found.iter().all(|known| !known.kind.same_objects(&served.kind)) {
                    let resource = served.info.resource(&served.kind);
                    found.push(CustomKind { kind: served.kind.clone(), resource, rules: None });
                }
            }
        }
        Some(_) => {}
    }
    found.retain(|custom| !catalog.ignores(&custom.resource));
    Ok(found)
}

/// Whether a command looks for claims' names in this kind. unmoor's own and snapshots have lookups of their own.
pub fn is_searched(kind: &Kind) -> bool {
    is_custom_group(kind.group())
        && ![GROUP, kinds::SNAPSHOT.group(), kinds::GROUP_SNAPSHOT.group()].contains(&kind.group())
}

impl CustomKind<'_> {
    pub fn is_catalogued(&self) -> bool {
        self.rules.is_some()
    }

    /// Whether its objects can name a claim in another namespace.
    pub fn reaches_out(&self) -> bool {
        self.rules.is_some_and(|(_, rules)| rules.fields.iter().any(|field| field.namespace_path.is_some()))
    }

    /// Those that may use a claim in `namespace`, each with what it names. One that is terminating starts nothing more.
    pub fn users(&self, namespace: &str, view: &View, look: Look) -> Seen<Vec<(Arc<Object>, Arc<Named>)>> {
        let rules = self.rules.map(|(_, rules)| rules);
        let query = Query::new(&self.kind, Scope::All, look).reading(&named::fields(rules));
        let query = query.within(if self.reaches_out() { "" } else { namespace });
        let answer = match view.read(&query) {
            Err(Unseen::NotServed { served_as: Some(version) }) => {
                view.read(&Query { kind: Kind::new(&version, self.kind.name()), ..query })
            }
            answer => answer,
        };
        let objects = answer.map_err(|cause| self.unseen(cause, view))?;
        if let (Some((entry, rules)), Some(object)) = (self.rules, objects.first())
            && !rules.fields.is_empty()
            && !catalog::knows_version(&rules.resource, &object.kind)
        {
            let message = format!(
                "is served as {}, which the catalogue's entry {} does not know, so it may name any claim; add that \
                 version to a copy of the entry",
                object.kind.api_version(),
                entry.name()
            );
            return Err(self.or_ignore(finding::about(Reason::CouldNotLook, object, message)));
        }
        let key = Key::of("names claims").and(self.rules.map_or("", |(entry, _)| &entry.version));
        let key = key.and(self.rules.map_or("", |(entry, _)| entry.name()));
        let live = objects.iter().filter(|object| !object.terminating);
        Ok(live
            .map(|object| (object.clone(), object.remember(key, || named::named_by(object, rules))))
            .collect())
    }

    fn unseen(&self, cause: Unseen, view: &View) -> Box<Finding> {
        let mut unseen = *finding::unseen(&self.kind, &cause);
        if view.inputs.searches {
            let right = matches!(cause, Unseen::Forbidden { .. }).then_some("; ask for that right");
            unseen.message =
                format!("{}{}", Gap { kind: self.kind.clone(), cause }, right.unwrap_or_default());
        }
        self.or_ignore(unseen)
    }

    fn or_ignore(&self, unknown: Finding) -> Box<Finding> {
        let message = format!("{}. {}", unknown.message, catalog::how_to_ignore(&self.resource));
        Box::new(Finding { message, ..unknown })
    }
}
