//! The answer of `unmoor diff`, as its JSON has it.

use std::cmp::Reverse;
use std::fmt;

use foldhash::HashSet;
use serde::Serialize;
use unmoor_core::Object;

use crate::reference::Reference;

#[derive(Debug, Default, Serialize)]
pub struct Diff {
    pub destroyed: Vec<Item>,
    /// The claim goes, and its volume is in the trash or is retained.
    pub recoverable: Vec<Item>,
    /// The claim stays, and its application no longer has it.
    pub stranded: Vec<Item>,
    pub refused: Vec<Item>,
    pub weakened: Vec<Item>,
    pub unjudged: Vec<Item>,
    /// Storage that leaves the manifests, and that the tool does not prune.
    pub kept: Vec<Item>,
    /// What could not be read.
    #[serde(skip)]
    pub gaps: Vec<String>,
    /// Why the answer may be about the wrong cluster or namespace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// Where a manifest is. For an object that only an inventory names, that inventory.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Place {
    pub file: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u64>,
    /// The chart's file that Helm has rendered it from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub template: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Item {
    pub api_version: String,
    pub kind: String,
    /// Empty for a cluster-scoped object.
    pub namespace: String,
    pub name: String,
    pub bytes: u64,
    pub cause: String,
    #[serde(flatten)]
    pub place: Place,
    /// What leads to it, from the object in the manifests on.
    pub through: Vec<Reference>,
    /// The time in the trash. A retained volume has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recoverable_for: Option<String>,
    /// How to keep the data, or to get the change through.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<String>,
    pub allowed: bool,
}

impl Item {
    pub(super) fn new(object: &Object, bytes: u64, place: &Place, cause: String) -> Item {
        Item { bytes, ..Item::named(Reference::of(object), place, cause) }
    }

    pub(super) fn named(object: Reference, place: &Place, cause: String) -> Item {
        let Reference { api_version, kind, namespace, name } = object;
        let (bytes, through, recoverable_for, advice, allowed) = Default::default();
        Item {
            api_version,
            kind,
            namespace,
            name,
            bytes,
            cause,
            place: place.clone(),
            through,
            recoverable_for,
            advice,
            allowed,
        }
    }

    pub(super) fn advising(self, advice: impl Into<String>) -> Item {
        Item { advice: Some(advice.into()), ..self }
    }

    pub fn object(&self) -> Reference {
        let Item { api_version, kind, namespace, name, .. } = self;
        Reference {
            api_version: api_version.clone(),
            kind: kind.clone(),
            namespace: namespace.clone(),
            name: name.clone(),
        }
    }

    /// As `--allow` takes it.
    pub fn id(&self) -> String {
        if self.namespace.is_empty() {
            self.name.clone()
        } else {
            format!("{}/{}", self.namespace, self.name)
        }
    }
}

impl Place {
    pub fn named(file: String) -> Place {
        Place { file, ..Place::default() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.file)?;
        self.line.map_or(Ok(()), |line| write!(formatter, ":{line}"))?;
        self.template.as_ref().map_or(Ok(()), |template| write!(formatter, " ({template})"))
    }
}

impl Diff {
    pub fn lists_mut(&mut self) -> [&mut Vec<Item>; 7] {
        let Diff { destroyed, recoverable, stranded, refused, weakened, unjudged, kept, .. } = self;
        [destroyed, recoverable, stranded, refused, weakened, unjudged, kept]
    }

    /// Data is listed once, under the worst that happens to it. In each list the largest comes first.
    pub(super) fn sort(&mut self) {
        let mut told = HashSet::default();
        for list in [&mut self.destroyed, &mut self.recoverable, &mut self.stranded, &mut self.kept] {
            list.retain(|item| told.insert(item.object()));
        }
        for list in self.lists_mut() {
            list.sort_by_cached_key(|item| {
                (Reverse(item.bytes), item.id(), item.kind.clone(), item.cause.clone())
            });
            list.dedup_by(|a, b| a.object() == b.object() && a.cause == b.cause);
        }
    }
}
