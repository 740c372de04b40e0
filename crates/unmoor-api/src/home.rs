//! The namespace that unmoor is installed in.

use std::fmt;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

/// Holds unmoor's accounts, pods and Leases. It goes into paths and CEL as it is, so it is always a valid name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Home(Arc<str>);

impl Default for Home {
    fn default() -> Home {
        static DEFAULT: LazyLock<Home> = LazyLock::new(|| Home("unmoor-system".into()));
        DEFAULT.clone()
    }
}

impl FromStr for Home {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Home, Self::Err> {
        let is_plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
        let is_valid = name.len() <= 63
            && name.starts_with(is_plain)
            && name.ends_with(is_plain)
            && name.chars().all(|c| is_plain(c) || c == '-');
        is_valid
            .then(|| Home(name.into()))
            .ok_or("a namespace's name has at most 63 lower-case letters, digits and inner dashes")
    }
}

impl Home {
    pub fn name(&self) -> &str {
        &self.0
    }

    /// The user name of one of its service accounts.
    pub fn user(&self, account: &str) -> String {
        format!("system:serviceaccount:{self}:{account}")
    }
}

impl fmt::Display for Home {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}
