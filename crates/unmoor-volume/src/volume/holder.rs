//! The object that a volume for jobs goes with.

use unmoor_api::{Holder, HolderKind};
use unmoor_core::{Kind, Link, Object};

use super::facts::LocalVolume;

/// A holder that names the LocalVolume in its own spec.
pub fn holding(volume: &str) -> Link<'_> {
    Link::Own("holds", volume)
}

pub fn holder_kind(holder: &Holder) -> Kind {
    Kind::own(&format!("{:?}", holder.kind))
}

/// A restore changes the UID of a holder that outlives its job, and neither its name nor its volume's.
pub fn is_held_by(volume: &Object, holder: &Object) -> bool {
    let Some(named) = volume.own::<LocalVolume>().and_then(|facts| facts.spec.holder.as_ref()) else {
        return false;
    };
    let is_its = match named.kind {
        HolderKind::Workflow => *named.uid == *holder.uid,
        HolderKind::PersistentStorage => holder.has_link(holding(volume.name())),
    };
    is_its && named.namespace == holder.namespace() && named.name == holder.name()
}
