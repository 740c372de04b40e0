//! What a delete would remove, keep and wait for.

mod cascade;
mod keeps;
mod overlay;
mod own;
mod storage;
mod waits;
mod warnings;

use std::sync::Arc;

use serde::Serialize;
use unmoor_api::{Finding, Reason};
use unmoor_plan::{Look, Object, Users, View};

use crate::{Cluster, Reference};
use cascade::Cascade;
use overlay::Overlay;
pub(crate) use own::waits as own_waits;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub object: Reference,
    /// Admission would refuse the delete itself. The rest holds once that is lifted.
    pub refused: bool,
    /// All that is gone once every wait has cleared, the object first.
    pub removes: Vec<Removal>,
    pub keeps: Vec<Kept>,
    pub waits: Vec<Wait>,
    pub warnings: Vec<String>,
    pub destroyed_bytes: u64,
    pub kept_bytes: u64,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Removal {
    pub object: Reference,
    pub uid: String,
    #[serde(flatten)]
    pub route: Route,
    /// The object that takes this one along.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub with: Option<Reference>,
    /// It is being deleted already.
    pub terminating: bool,
    /// The storage that is erased with it.
    pub bytes: u64,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "by")]
pub enum Route {
    Request,
    OwnerReference,
    Namespace,
    Definition,
    Policy {
        policy: String,
        stage: String,
    },
    ReclaimPolicy,
    /// One of unmoor's own kinds removes what was made for it.
    Unmoor,
    /// A claim whose delete was asked for earlier, and which a pod that goes was holding.
    Pending,
}

#[derive(Debug, Serialize)]
pub struct Kept {
    pub object: Reference,
    pub message: String,
    pub bytes: u64,
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Wait {
    /// What is in the way.
    pub object: Reference,
    /// Whose deletion it holds up.
    pub holds: Reference,
    pub message: String,
    pub guess: bool,
}

/// Why a policy could not be in force on this cluster.
pub fn faults(policy: &Object, cluster: &Cluster) -> Vec<Finding> {
    let problems = policy.policy().and_then(|compiled| compiled.check(policy, cluster.view).err());
    let is_fault = |problem: &Finding| problem.is(Reason::InvalidPolicy) || problem.is(Reason::UnknownKind);
    problems.into_iter().flatten().filter(is_fault).collect()
}

/// How many more objects a delete removes, and how many bytes it erases. It reads less than a whole plan.
pub(crate) fn extent(object: &Arc<Object>, cluster: &Cluster) -> (usize, u64) {
    let cascade = Cascade::from(object, cluster.view, cluster);
    (cascade.doomed.iter().filter(|doomed| !doomed.object.terminating).count(), storage::destroyed(&cascade))
}

/// For a background delete, which is kubectl's default. `previews` are policies to take as applied.
pub fn plan(object: &Arc<Object>, previews: &[Arc<Object>], cluster: &Cluster) -> Plan {
    let previewed = Overlay::previewing(cluster.view.snapshot(), previews);
    let now = View::new(&previewed, cluster.view.inputs);
    let cascade = Cascade::from(object, &now, cluster);
    let removal = |doomed: &cascade::Doomed| Removal {
        object: Reference::of(&doomed.object),
        uid: doomed.object.uid.to_string(),
        route: doomed.route.clone(),
        with: doomed.with.map(|index| Reference::of(&cascade.doomed[index].object)),
        terminating: doomed.object.terminating,
        bytes: storage::erased_with(&doomed.object, &cascade),
    };
    let removes: Vec<Removal> = cascade.doomed.iter().map(removal).collect();
    let users = Users::find(cascade.unguarded_claims(), cluster.view, Look::Live);
    let (keeps, (waits, refused)) = (keeps::find(&cascade), waits::find(&cascade, &users, previews));
    Plan {
        object: Reference::of(object),
        refused,
        destroyed_bytes: storage::destroyed(&cascade),
        kept_bytes: keeps.iter().map(|kept| kept.bytes).fold(0, u64::saturating_add),
        warnings: warnings::find(&cascade, &users, previews),
        removes,
        keeps,
        waits,
    }
}
