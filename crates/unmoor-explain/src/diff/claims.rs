//! The claims that an object has, and their sizes.

use std::sync::Arc;

use unmoor_core::{Facts, Look, Object, Query, Scope, kinds, ordinal_in};

use crate::cluster::Cluster;
use crate::details::capacity;

/// Whether a claim has data that is meant to last.
pub fn holds_data(claim: &Object) -> bool {
    claim.claim().is_some_and(|facts| facts.is_bound && !facts.is_temporary) && !claim.terminating
}

/// Those that a StatefulSet has made for its present pods.
pub fn of_ordinals(set: &Object, cluster: &Cluster) -> Vec<Arc<Object>> {
    let Facts::Mounts(mounts) = &set.facts else { return Vec::new() };
    let stems = Vec::from_iter(mounts.stems.iter().map(|stem| format!("{stem}-")));
    let mut claims = found(Scope::prefixed(&stems), set, cluster);
    // A set at zero only rests.
    claims.retain(|claim| {
        ordinal_in(set, claim).is_some_and(|(ordinal, pods)| pods.is_empty() || pods.contains(&ordinal))
    });
    claims
}

/// Those that a workload's pods name.
pub fn mounted_by(workload: &Object, cluster: &Cluster) -> Vec<Arc<Object>> {
    found(Scope::names(names_in(workload).iter().map(String::as_str)), workload, cluster)
}

pub fn names_in(workload: &Object) -> &[String] {
    if let Facts::Mounts(mounts) = &workload.facts { &mounts.claims } else { &[] }
}

/// Those that are made for an object, or the object itself if it is a claim.
pub fn made_for(object: &Arc<Object>, cluster: &Cluster) -> Vec<Arc<Object>> {
    match cluster.operators.operated(object) {
        Some(operated) => {
            let members = operated.claims(cluster.view, Look::Live).unwrap_or_default().into_iter();
            let is_data = |member: &_| operated.group_of(member).is_none_or(|group| group.spared.is_none());
            members.filter(is_data).map(|member| member.claim).filter(|claim| holds_data(claim)).collect()
        }
        None if holds_data(object) => vec![object.clone()],
        None => of_ordinals(object, cluster),
    }
}

fn found(scope: Scope, beside: &Object, cluster: &Cluster) -> Vec<Arc<Object>> {
    let claims = cluster.view.list(&Query::new(&kinds::CLAIM, scope, Look::Live).within(beside.namespace()));
    claims.unwrap_or_default().iter().filter(|claim| holds_data(claim)).cloned().collect()
}

/// Of a claim or a volume.
pub fn size(object: &Object) -> u64 {
    object.volume().map_or_else(|| capacity(object), |facts| facts.bytes)
}

/// All the data that an object stands for.
pub fn size_behind(object: &Arc<Object>, cluster: &Cluster) -> u64 {
    let of_volume = object.volume().map_or(0, |facts| facts.bytes);
    made_for(object, cluster).iter().map(|claim| size(claim)).fold(of_volume, u64::saturating_add)
}
