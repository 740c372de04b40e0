//! How answers name an object.

use std::fmt;

use serde::Serialize;
use unmoor_api::Finding;
use unmoor_core::{Kind, Object};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Reference {
    pub kind: String,
    pub api_version: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// Empty when a whole kind is meant.
    pub name: String,
}

impl Reference {
    pub fn new(kind: &Kind, namespace: &str, name: &str) -> Reference {
        let (api_version, kind) = (kind.api_version().to_owned(), kind.name().to_owned());
        Reference { api_version, kind, namespace: namespace.to_owned(), name: name.to_owned() }
    }

    pub fn of(object: &Object) -> Reference {
        Reference::new(&object.kind, object.namespace(), object.name())
    }

    pub(crate) fn named_by(finding: &Finding) -> Reference {
        Reference::new(&Kind::new(&finding.api_version, &finding.kind), &finding.namespace, &finding.name)
    }

    /// The same object may be named in several versions.
    pub(crate) fn identity(&self) -> [String; 4] {
        [self.group(), &self.kind, &self.namespace, &self.name].map(String::from)
    }

    fn group(&self) -> &str {
        self.api_version.split_once('/').map_or("", |(group, _)| group)
    }

    /// The namespace that goes without saying in an answer about this object.
    pub fn home(&self) -> &str {
        if self.kind == "Namespace" && self.group().is_empty() { &self.name } else { &self.namespace }
    }

    /// Names the namespace too, unless it is `home`.
    pub fn seen_from(&self, home: &str) -> String {
        if self.namespace.is_empty() || self.namespace == home {
            self.to_string()
        } else {
            format!("{self} in namespace {}", self.namespace)
        }
    }

    /// For a command that someone will paste into a shell.
    pub fn arguments(&self) -> String {
        let namespace = (!self.namespace.is_empty()).then(|| format!(" -n {}", quote(&self.namespace)));
        quote(&self.to_string()) + &namespace.unwrap_or_default()
    }
}

/// As kubectl takes it.
impl fmt::Display for Reference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.kind.to_lowercase())?;
        if self.group().contains('.') && !self.group().ends_with(".k8s.io") {
            write!(formatter, ".{}", self.group())?;
        }
        if self.name.is_empty() { Ok(()) } else { write!(formatter, "/{}", self.name) }
    }
}

pub(crate) fn quote(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned()
}

/// An object in a sentence, with its namespace.
pub(crate) fn mention(object: &Object) -> String {
    Reference::of(object).seen_from("")
}

pub(crate) fn arguments(object: &Object) -> String {
    Reference::of(object).arguments()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_one_word_in_a_shell() {
        let role =
            Reference::new(&Kind::new("rbac.authorization.k8s.io/v1", "Role"), "shop", "a; echo '$(b)'");
        assert_eq!(shlex::split(&role.arguments()).unwrap(), ["role/a; echo '$(b)'", "-n", "shop"]);
        assert_eq!(Reference::new(&Kind::new("a.io/v1", "B"), "", "c").arguments(), "b.a.io/c");
    }
}
