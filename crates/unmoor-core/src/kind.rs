use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use unmoor_api::names::API_VERSION;

use super::Key;

/// An `apiVersion` and a `kind`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kind(Arc<Names>);

#[derive(Debug, PartialEq, Eq)]
struct Names {
    key: Key,
    api_version: String,
    name: String,
    part: Option<Part>,
}

/// Some of a kind's objects. They get a watch of their own, apart from one that a policy has on them all.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Those in unmoor's own namespace.
    AtHome,
    /// Those that have this label.
    Labelled(&'static str),
}

impl Kind {
    pub fn new(api_version: &str, name: &str) -> Kind {
        let key = Key::of(api_version).and(name);
        Kind(Arc::new(Names { key, api_version: api_version.to_owned(), name: name.to_owned(), part: None }))
    }

    /// One of unmoor's own.
    pub fn own(name: &str) -> Kind {
        Kind::new(API_VERSION, name)
    }

    pub fn only(&self, part: Part) -> Kind {
        let (api_version, name) = (self.api_version().to_owned(), self.name().to_owned());
        Kind(Arc::new(Names {
            key: self.key().and(&format!("{part:?}")),
            api_version,
            name,
            part: Some(part),
        }))
    }

    pub fn part(&self) -> Option<Part> {
        self.0.part
    }

    /// The kind that this is a part of.
    pub fn whole(&self) -> Kind {
        Kind::new(self.api_version(), self.name())
    }

    pub fn api_version(&self) -> &str {
        &self.0.api_version
    }

    pub fn name(&self) -> &str {
        &self.0.name
    }

    pub fn group(&self) -> &str {
        self.0.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    pub fn version(&self) -> &str {
        self.0.api_version.rsplit('/').next().unwrap_or_default()
    }

    /// Whether both name the same objects, in whichever version.
    pub fn same_objects(&self, other: &Kind) -> bool {
        self.name() == other.name() && self.group() == other.group()
    }

    /// Fires when the kind's watch starts, fails or recovers.
    pub fn key(&self) -> Key {
        self.0.key
    }
}

impl Hash for Kind {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.key.hash(state);
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.api_version(), self.name())
    }
}

/// A key for each start of a name that ends in a hyphen.
pub(crate) fn name_starts(kind: &Kind, name: &str) -> impl Iterator<Item = Key> {
    let starts = kind.key().and("starts with");
    name.match_indices('-').map(move |(end, _)| starts.and(&name[..end]))
}
