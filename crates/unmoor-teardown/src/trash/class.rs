//! What a class says of the trash.

use std::sync::Arc;

use unmoor_api::names::{COVER_KEPT, DELETE_AFTER_ANNOTATION, TRASH_FINALIZER};
use unmoor_api::parse_duration;
use unmoor_core::{Look, Object, Seen, View, VolumeFacts, kinds};

/// How many characters of a duration are repeated elsewhere. A readable one needs no more.
pub const SHOWN: usize = 40;

/// `None` if there is no such class.
pub fn named(name: &str, view: &View, look: Look) -> Seen<Option<Arc<Object>>> {
    if name.is_empty() { Ok(None) } else { view.get(&kinds::CLASS, "", name, look) }
}

/// The duration of a class that has a trash, readable or not.
pub fn trash_time(class: &Object) -> Option<&str> {
    class.class()?.delete_after.as_deref().filter(|text| !is_zero(text))
}

pub fn time_of(volume: &VolumeFacts, view: &View) -> Seen<Option<String>> {
    Ok(named(&volume.class, view, Look::Live)?.as_deref().and_then(trash_time).map(String::from))
}

pub fn is_zero(delete_after: &str) -> bool {
    parse_duration(delete_after).is_some_and(|span| span.is_zero())
}

pub fn complaint(delete_after: &str) -> Option<String> {
    let shown: String = delete_after.chars().take(SHOWN).collect();
    parse_duration(delete_after)
        .is_none()
        .then(|| format!("{DELETE_AFTER_ANNOTATION} is {shown:?}, which is not a duration such as 72h or 7d"))
}

/// Whether a claim was covered for an earlier class of this name, and the class has yet to say that it lost the trash.
pub fn tells_of_loss(claim: &Object, class: &Object) -> bool {
    let is_silent =
        class.class().is_some_and(|facts| facts.trash_removed.is_none()) && trash_time(class).is_none();
    let is_its = claim.claim().is_some_and(|facts| *facts.class == *class.name() && !facts.is_temporary);
    is_silent
        && is_its
        && !claim.terminating
        && claim.created.is_some_and(|created| Some(created) <= class.created)
        && claim.has_finalizer(TRASH_FINALIZER)
        && claim.cover().class_time.as_ref().is_some_and(|time| time != COVER_KEPT)
}
