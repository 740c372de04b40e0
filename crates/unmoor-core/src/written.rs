//! Tells when the index has caught up with one of our own writes.

use crate::table::Table;
use crate::target::Target;

/// A write that has happened. Its subject is not planned again until the index shows it.
#[derive(Clone, Debug)]
pub struct Written {
    pub target: Target,
    /// The resourceVersion in the answer, if it had one.
    pub version: Option<String>,
}

impl Written {
    /// `table_version` is the resourceVersion up to which `table` is complete.
    pub fn is_shown_by(&self, table: &Table, table_version: &str) -> bool {
        let Target { namespace, name, version: judged, .. } = &self.target;
        let moved_on = table.get(namespace, name).is_none_or(|object| *object.version != **judged);
        moved_on && [judged].into_iter().chain(&self.version).all(|version| reaches(table_version, version))
    }
}

/// Versions of one resource are ordered by length, then by digits. Those of an aggregated API need
/// not be numbers, and then nothing can be waited for.
fn reaches(reached: &str, wanted: &str) -> bool {
    let numeric = |version: &str| version.bytes().all(|byte| byte.is_ascii_digit());
    !(numeric(reached) && numeric(wanted)) || (reached.len(), reached) >= (wanted.len(), wanted)
}

#[cfg(test)]
mod tests {
    use super::reaches;

    #[test]
    fn versions_are_ordered_beyond_64_bits() {
        assert!(reaches("100", "99") && reaches("7", "7") && reaches("7", ""));
        assert!(!reaches("99", "100"));
        assert!(!reaches("100000000000000000000001", "100000000000000000000002"));
    }
}
