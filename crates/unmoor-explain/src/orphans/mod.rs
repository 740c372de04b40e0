//! Storage that nothing uses or owns.

mod answer;
mod claims;
mod managers;
mod volumes;

use foldhash::HashSet;

use crate::Cluster;

pub use answer::{Orphan, Orphans, Reason};

/// The empty namespace stands for the whole cluster. A volume belongs to the namespace of its last claim.
pub fn orphans(namespace: &str, cluster: &Cluster) -> Orphans {
    let mut orphans = claims::find(namespace, cluster);
    orphans.extend(volumes::find(namespace, cluster));
    let total = |wanted: fn(&Orphan) -> bool| {
        let mut counted = HashSet::default();
        let once = orphans.iter().filter(|orphan| {
            wanted(orphan) && orphan.volume.as_ref().is_none_or(|name| counted.insert(name))
        });
        once.map(|orphan| orphan.bytes).fold(0, u64::saturating_add)
    };
    let total_bytes = total(|_| true);
    let uncertain_bytes = total_bytes.saturating_sub(total(|orphan| !orphan.uncertain));
    Orphans { orphans, total_bytes, uncertain_bytes }
}
