//! Storage that nothing uses or owns.

mod answer;
mod claims;
mod managers;
mod volumes;

use foldhash::HashSet;
use jiff::SignedDuration;

use crate::{Cluster, Reference};

pub use answer::{Orphan, Orphans, Reason};
pub(crate) use claims::PUT_FOR;

/// The empty namespace stands for the whole cluster. A volume belongs to the namespace of its last claim.
pub fn orphans(namespace: &str, unused_for: Option<SignedDuration>, cluster: &Cluster) -> Orphans {
    let (mut orphans, advice) = claims::find(namespace, cluster);
    orphans.extend(volumes::find(namespace, cluster));
    let undated = unused_for.map(|_| orphans.iter().filter(|orphan| orphan.unused_since.is_none()).count());
    if let Some(span) = unused_for {
        orphans.retain(|orphan| {
            orphan.unused_since.is_some_and(|since| cluster.now().duration_since(since) >= span)
        });
    }
    let total = |wanted: fn(&Orphan) -> bool| {
        let mut counted = HashSet::default();
        let once = orphans.iter().filter(|orphan| {
            wanted(orphan) && orphan.volume.as_ref().is_none_or(|name| counted.insert(name))
        });
        once.map(|orphan| orphan.bytes).fold(0, u64::saturating_add)
    };
    let total_bytes = total(|_| true);
    let uncertain_bytes = total_bytes.saturating_sub(total(|orphan| !orphan.uncertain));
    let sure =
        Vec::from_iter(orphans.iter().filter(|it| it.can_be_put && !it.uncertain).map(|it| &it.object));
    // Kubernetes allows nothing in these names that a shell would read.
    let command = |claims: &[&Reference]| {
        let names = Vec::from_iter(claims.iter().map(|claim| format!("pvc/{}", claim.name)));
        format!("unmoor trash put {} --for {PUT_FOR} -n {}", names.join(" "), claims[0].namespace)
    };
    let commands = sure.chunk_by(|a, b| a.namespace == b.namespace).map(command).collect();
    Orphans { orphans, total_bytes, uncertain_bytes, commands, undated, advice }
}
