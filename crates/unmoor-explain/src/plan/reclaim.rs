//! What a reclaim policy takes along.

use std::sync::Arc;

use unmoor_core::Object;
use unmoor_volume::{LOCAL_VOLUME, Volume};

use crate::cluster::Cluster;
use crate::details::will_leak;

pub fn is_retained(volume: &Object, claim: &Object, cluster: &Cluster) -> bool {
    volume.volume().is_some_and(|facts| facts.retained) || cluster.is_saved(claim, volume)
}

pub fn local_behind(volume: &Object, cluster: &Cluster) -> Option<Arc<Object>> {
    volume.volume()?.local.as_ref()?;
    let local = cluster.get(&LOCAL_VOLUME, "", volume.name())?;
    Volume::of(&local)?.is_behind(volume).then_some(local)
}

/// A claim's volume, or a provisioned volume's LocalVolume.
pub fn reclaimed_with(object: &Object, cluster: &Cluster) -> Option<Arc<Object>> {
    match object.volume() {
        Some(facts) if facts.retained => None,
        Some(_) => local_behind(object, cluster)
            .filter(|local| Volume::of(local).is_some_and(|local| local.provisioned_for().is_some())),
        None => cluster.volume_of(object).filter(|volume| {
            volume.volume().is_some_and(|facts| facts.deletes)
                && !will_leak(volume)
                && !is_retained(volume, object, cluster)
        }),
    }
}
