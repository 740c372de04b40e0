//! What stays.

use std::sync::Arc;

use foldhash::HashSet;
use unmoor_core::{Facts, Object, kinds, stem};

use super::cascade::Cascade;
use super::{Kept, Route, storage};
use crate::Reference;
use crate::details::capacity;

pub fn find(cascade: &Cascade) -> Vec<Kept> {
    let by_policy = cascade.forecasts.iter().flat_map(|(_, forecast)| {
        forecast.members.iter().filter_map(|member| {
            Some((member.object.clone(), format!("{} (policy {})", member.kept.as_ref()?, forecast.policy)))
        })
    });
    let by_operator = cascade.leaving.iter().flat_map(|leaving| {
        let staying = leaving.members.iter().filter(|member| !cascade.takes(&member.claim));
        staying.map(|member| {
            (member.claim.clone(), pending(&member.claim, cascade).unwrap_or_else(|| leaving.leaves(member)))
        })
    });
    let objects =
        by_policy.chain(cascade.spared.iter().cloned()).chain(by_operator).chain(left_claims(cascade));
    let objects = objects.filter(|(object, _)| !cascade.takes(object)).map(|(object, message)| {
        let size = object.volume().map_or_else(|| capacity(&object), |facts| facts.bytes);
        (object, message, size)
    });
    let data = cascade.doomed.iter().filter_map(|doomed| storage::outliving(doomed, cascade));
    let mut named = HashSet::default();
    let mut keeps: Vec<Kept> = (data.chain(objects).filter(|(object, ..)| named.insert(object.uid.clone())))
        .map(|(object, message, bytes)| Kept { object: Reference::of(&object), message, bytes })
        .collect();
    keeps.sort_by(|a, b| a.object.cmp(&b.object));
    keeps
}

/// The claims that pods and workloads leave behind.
fn left_claims(cascade: &Cascade) -> Vec<(Arc<Object>, String)> {
    let mut left = Vec::new();
    for user in
        cascade.doomed.iter().filter(|doomed| doomed.route != Route::Namespace).map(|doomed| &doomed.object)
    {
        let Facts::Mounts(mounts) = &user.facts else { continue };
        let is_used = |claim: &&Arc<Object>| {
            mounts.claims.iter().any(|name| name == claim.name())
                || mounts.stems.iter().any(|known| Some(&**known) == stem(claim.name()))
        };
        let claims = cascade.cluster.visible(&kinds::CLAIM, user.namespace());
        left.extend(claims.iter().filter(is_used).filter(|claim| !cascade.takes(claim)).map(|claim| {
            let left = || format!("{} uses it, and nothing deletes it", Reference::of(user));
            (claim.clone(), pending(claim, cascade).unwrap_or_else(left))
        }));
    }
    left
}

/// Why a claim that this delete leaves will go all the same.
fn pending(claim: &Object, cascade: &Cascade) -> Option<String> {
    match cascade.cluster.pending_delete(claim) {
        _ if claim.terminating => Some("is being deleted already, apart from this".to_owned()),
        pending => Some(format!("stays only for now, since {}", pending?.cause)),
    }
}
