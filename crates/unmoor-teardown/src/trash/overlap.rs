//! The other volumes that would lose data if one were erased.

use std::sync::Arc;

use unmoor_core::{Link, Look, Object, Overlap, Query, Scope, Seen, View, kinds, text};

use super::class;

pub struct Sharer {
    pub object: Arc<Object>,
    pub overlap: Overlap,
}

const TENANT: &str = ", which is Retain, ";

impl Sharer {
    /// Why a volume never expires that this one, whose data is to stay, shares its storage with.
    pub(super) fn as_tenant(&self) -> String {
        format!("{}{TENANT}{}", self.object, self.overlap)
    }
}

pub(super) fn tells_of_tenant(no_expiry: &str) -> bool {
    no_expiry.contains(TENANT)
}

/// For the users of a namespace, who must not learn of another's volume.
pub(super) fn unnamed(no_expiry: &str) -> &str {
    if tells_of_tenant(no_expiry) { "its storage is needed elsewhere" } else { no_expiry }
}

pub fn sharers(object: &Object, view: &View, look: Look) -> Seen<Vec<Sharer>> {
    let Some(volume) = object.volume() else { return Ok(Vec::new()) };
    let links = volume.place.erases().map(Link::Near).chain([Link::Handle(volume.handle)]);
    let mut near = view.list(&Query::new(&kinds::VOLUME, Scope::linked(links), look))?.to_vec();
    near.retain(|other| other.name() != object.name());
    let class = if near.is_empty() || volume.place.is_folder() {
        None
    } else {
        class::named(&volume.class, view, look)?
    };
    let class_names_claims = class.as_deref().is_some_and(names_storage_after_claims);
    let sharer = |other: Arc<Object>| {
        let theirs = other.volume()?;
        let by_handle = (theirs.handle == volume.handle).then_some(Overlap::SameHandle);
        let overlap = by_handle.or_else(|| volume.place.overlap(&theirs.place, class_names_claims))?;
        Some(Sharer { object: other, overlap })
    };
    Ok(near.into_iter().filter_map(sharer).collect())
}

/// Whether a parameter is a template over the claim, with nothing of the volume to make it unique.
fn names_storage_after_claims(class: &Object) -> bool {
    let parameters = class.class().and_then(|class| class.parameters.as_object()).into_iter().flatten();
    parameters.map(|(key, value)| (key.to_lowercase(), text(value).to_lowercase())).any(|(key, value)| {
        let names_storage = !key.contains("secret") && !key.contains("tag");
        names_storage && value.contains("${") && value.contains("pvc.") && !value.contains("pv.")
    })
}
