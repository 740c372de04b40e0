//! Whether unmoor is installed, or is leaving the cluster.

use unmoor_api::names::POLICY_DEFINITION;

use crate::query::Look;
use crate::view::View;

/// Whether operators must stand down.
pub fn is_uninstalling(view: &View) -> bool {
    matches!(view.definition(POLICY_DEFINITION, Look::Cached), Ok(Some(found)) if found.marks().uninstalling)
}

/// An operator that outlives unmoor's definitions must leave no new mark on other kinds.
pub fn is_installed(view: &View) -> bool {
    let found = view.definition(POLICY_DEFINITION, Look::Live);
    matches!(found, Ok(Some(found)) if !found.terminating && !found.marks().uninstalling)
}
