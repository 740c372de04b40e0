//! The entries that tell what other operators do with claims: built in, in the cluster, or given to a command.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use serde_json::{Value, json};
use unmoor_api::names::API_VERSION;
use unmoor_api::{CatalogEntrySpec, CatalogKind, Finding, Reason};

use crate::facts::{Facts, OwnFacts};
use crate::fields::Fields;
use crate::finding;
use crate::kind::Kind;
use crate::kind_spec::KindSpec;
use crate::object::Object;
use crate::query::Look;
use crate::served::ServedKinds;
use crate::view::View;

pub static ENTRY: LazyLock<Kind> = LazyLock::new(|| Kind::own("CatalogEntry"));
pub static ENTRY_SPEC: KindSpec =
    KindSpec::new(&ENTRY, |json| Facts::own(json, |spec: CatalogEntrySpec| spec));

/// The text of each file in `catalog/`.
pub const FILES: &[&str] = include!(concat!(env!("OUT_DIR"), "/catalog.rs"));
/// The words with which [`how_to_ignore`] starts.
pub const TO_IGNORE: &str = "If none of them uses a claim, an admin can instead leave the kind out";

static BUILT_IN: LazyLock<Vec<Arc<Object>>> = LazyLock::new(|| {
    FILES.iter().map(|text| entry(serde_saphyr::from_str(text).expect("a test reads every file"))).collect()
});

impl OwnFacts for CatalogEntrySpec {}

pub fn entry(manifest: Value) -> Arc<Object> {
    Arc::new(Object::new(&ENTRY, manifest, &Fields::default(), Some(ENTRY_SPEC.read)))
}

#[derive(Clone)]
pub struct Catalog {
    /// Users' own come before the built-in ones, so that theirs are found first for a kind. Each part is sorted by name.
    entries: Vec<Arc<Object>>,
    /// Why entries may be missing.
    pub unknown: Option<Finding>,
}

impl Catalog {
    /// Of entries with one name, the last stands, and any of these replaces a built-in one.
    pub fn with<'a>(more: impl IntoIterator<Item = &'a Arc<Object>>) -> Catalog {
        let more = Vec::from_iter(more);
        let by_name = BTreeMap::from_iter(BUILT_IN.iter().chain(more).map(|entry| (entry.name(), entry)));
        let unknown = by_name.values().find_map(|entry| match &entry.facts {
            Facts::Unreadable(error) => {
                Some(finding::about(Reason::CouldNotLook, entry, format!("cannot be read: {error}")))
            }
            _ => None,
        });
        let mut entries = Vec::from_iter(by_name.into_values().cloned());
        entries.sort_by_cached_key(is_built_in);
        Catalog { entries, unknown }
    }

    pub fn read(view: &View, look: Look) -> Catalog {
        let stored = view.all(&ENTRY, look);
        let catalog = Catalog::with(stored.iter().flat_map(|all| all.iter()).chain(&*view.inputs.entries));
        Catalog { unknown: stored.err().map(|unknown| *unknown).or(catalog.unknown), ..catalog }
    }

    pub fn entries(&self) -> impl Iterator<Item = (&Arc<Object>, &CatalogEntrySpec)> {
        self.entries.iter().filter_map(|entry| Some((entry, entry.own()?)))
    }

    /// The kinds of all owners and users.
    pub fn kinds(&self) -> impl Iterator<Item = &CatalogKind> {
        self.entries().flat_map(|(_, spec)| spec.kinds()).map(|(_, kind)| kind)
    }

    pub fn ignores(&self, resource: &str) -> bool {
        self.entries().any(|(_, spec)| spec.ignore.iter().any(|ignored| ignored == resource))
    }
}

pub fn is_built_in(entry: &Arc<Object>) -> bool {
    BUILT_IN.iter().any(|known| Arc::ptr_eq(known, entry))
}

/// In the newest version that its entry knows.
pub fn newest(source: &CatalogKind) -> Kind {
    in_version(source, source.versions.first().map_or("", String::as_str))
}

fn in_version(source: &CatalogKind, version: &str) -> Kind {
    Kind::new(&format!("{}/{version}", source.group), &source.kind)
}

pub fn names(source: &CatalogKind, kind: &Kind) -> bool {
    source.kind == kind.name() && source.group == kind.group()
}

pub fn knows_version(source: &CatalogKind, kind: &Kind) -> bool {
    source.versions.iter().any(|version| version == kind.version())
}

/// In a version that its entry knows, or else in the cluster's preferred one. `None` if it is not installed.
pub fn as_served(source: &CatalogKind, served_kinds: &ServedKinds) -> Option<Kind> {
    let served = served_kinds.kinds.iter().find(|served| names(source, &served.kind))?;
    let known = source.versions.iter().find(|version| served.versions.contains(version));
    let is_preferred = knows_version(source, &served.kind);
    Some(
        known
            .filter(|_| !is_preferred)
            .map_or_else(|| served.kind.clone(), |version| in_version(source, version)),
    )
}

/// A kind or plural in an entry that the cluster spells in another way. It begins with the path of the field.
pub fn misspelling(spec: &CatalogEntrySpec, served_kinds: &ServedKinds) -> Option<String> {
    spec.kinds().find_map(|(path, source)| {
        let mut of_group = served_kinds.kinds.iter().filter(|served| served.kind.group() == source.group);
        let served =
            of_group.find(|it| (it.kind.name() == source.kind) != (it.info.plural == source.plural))?;
        let (field, given, right) = match served.kind.name() == source.kind {
            true => ("plural", &source.plural, &*served.info.plural),
            false => ("kind", &source.kind, served.kind.name()),
        };
        Some(format!("{path}.resource.{field}: the cluster has no `{given}`; did you mean `{right}`?"))
    })
}

/// `resource` is `PLURAL.GROUP`, which has nothing in it that a shell would read.
pub fn how_to_ignore(resource: &str) -> String {
    let name = format!("ignore-{}", &resource[..resource.floor_char_boundary(56)]);
    let name = name.trim_end_matches(['.', '-']);
    let entry = json!({"apiVersion": API_VERSION, "kind": ENTRY.name(), "metadata": {"name": name}, "spec": {"ignore": [resource]}});
    format!("{TO_IGNORE}, for teardowns too and for everyone: echo '{entry}' | kubectl apply -f -")
}
