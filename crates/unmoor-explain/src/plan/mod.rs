//! What a delete would remove, keep and wait for.

mod answer;
pub(crate) mod cascade;
mod drivers;
mod keeps;
mod operators;
pub(crate) mod overlay;
pub(crate) mod reclaim;
pub(crate) mod storage;
pub(crate) mod unforeseen;
mod waits;
mod warnings;

use std::sync::Arc;

use unmoor_api::{Finding, Reason};
use unmoor_core::{Look, Object, Uses, View};
use unmoor_teardown::Policy;

use crate::{Cluster, Reference};
use cascade::Cascade;
use overlay::Overlay;

pub use answer::{Kept, Plan, Removal, Route, Wait};
pub(crate) use waits::IMMORTAL;

/// Why a policy could not be in force on this cluster.
pub fn faults(policy: &Object, cluster: &Cluster) -> Vec<Finding> {
    let problems = policy.own::<Policy>().and_then(|compiled| compiled.check(policy, cluster.view).err());
    let is_fault = |problem: &Finding| problem.is(Reason::InvalidPolicy) || problem.is(Reason::UnknownKind);
    problems.into_iter().flatten().filter(is_fault).collect()
}

/// How many more objects a delete removes, how many bytes it erases, and whether that is all. It reads less than a whole plan.
pub(crate) fn extent(object: &Arc<Object>, cluster: &Cluster) -> (usize, u64, bool) {
    let cascade = Cascade::from(object, cluster.view, cluster);
    let more = cascade.doomed.iter().filter(|doomed| !doomed.object.terminating).count();
    (more, storage::destroyed(&cascade), unforeseen::find(&cascade).is_empty())
}

/// For a background delete, which is kubectl's default. `previews` are policies to take as applied.
pub fn plan(object: &Arc<Object>, previews: &[Arc<Object>], cluster: &Cluster) -> Plan {
    let previewed = Overlay::with(cluster.view.snapshot(), previews);
    let now = View::new(&previewed, cluster.view.inputs);
    let cascade = Cascade::from(object, &now, cluster);
    let removal = |doomed: &cascade::Doomed| Removal {
        object: Reference::of(&doomed.object),
        uid: doomed.object.uid.to_string(),
        route: doomed.route.clone(),
        with: doomed.with.map(|index| Reference::of(&cascade.doomed[index].object)),
        terminating: doomed.object.terminating,
        bytes: storage::erased_with(&doomed.object, &cascade),
        keep_by: cascade.keep_by(doomed).cloned(),
    };
    let removes: Vec<Removal> = cascade.doomed.iter().map(removal).collect();
    let users = Uses::find(cascade.claims(), cluster.view, Look::Live);
    let (keeps, (waits, refused)) = (keeps::find(&cascade), waits::find(&cascade, &users, previews));
    Plan {
        object: Reference::of(object),
        refused,
        destroyed_bytes: storage::destroyed(&cascade),
        kept_bytes: keeps.iter().map(|kept| kept.bytes).fold(0, u64::saturating_add),
        warnings: [
            warnings::find(&cascade, &users, previews),
            drivers::warnings(&cascade),
            storage::shared_snapshots(&cascade),
        ]
        .concat(),
        unforeseen: unforeseen::find(&cascade),
        removes,
        keeps,
        waits,
    }
}
