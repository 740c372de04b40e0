//! Deletes the claims that a StatefulSet has shrunk past, where an annotation asks for that.
//!
//! ```text
//! shrunk past ─▶ no user: the clock starts, on the claim ─▶ due ─▶ deleted
//!      ▲                        │
//!      └── grown again, asleep, in use or kept: the clock is taken off
//! ```
//!
//! One subject plans a whole namespace, since an owner and its StatefulSet can both have the annotation.

mod clock;
mod orders;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use unmoor_api::names::SCALED_DOWN_ANNOTATION;
use unmoor_core::{
    Action, Cache, Object, Plan, Planner, Seen, SubjectId, Users, View, WatchSpec, is_installed, kinds,
};

pub static SCALE_DOWN_PLANNER: Planner = Planner {
    name: "scale-down",
    watches: &[WatchSpec::of(&kinds::CLAIM)],
    affected,
    plan: |id, view, ()| plan(id.name(), view).unwrap_or_default(),
};

fn affected(changed: &Object, _: &dyn Cache) -> Vec<SubjectId> {
    let marks = changed.marks();
    let is_marked = marks.scaled_down_after.is_some() || marks.scaled_down.is_some();
    Vec::from_iter(
        (is_marked && !changed.namespace().is_empty()).then(|| SubjectId::named(changed.namespace())),
    )
}

fn plan(namespace: &str, view: &View) -> Seen<Plan> {
    if !is_installed(view) {
        return Ok(Plan::default());
    }
    let (found, marked) = (orders::find(namespace, view), orders::marked(&kinds::CLAIM, namespace, view)?);
    let found = found?;
    let mut plan = Plan { forget: found.is_idle, ..Plan::default() };
    let free = found.orders.values().filter(|order| order.after.is_ok()).map(|order| &order.claim);
    let users = Users::find(free, view);
    for order in found.orders.values() {
        clock::advance(order, &users, view, &mut plan);
    }
    let is_stale = |claim: &&Arc<Object>| {
        claim.marks().scaled_down.is_some() && !claim.terminating && !found.orders.contains_key(&claim.uid)
    };
    plan.actions.extend(
        marked.iter().filter(is_stale).map(|claim| Action::annotate(claim, SCALED_DOWN_ANNOTATION, None)),
    );
    Ok(plan)
}

/// The claims that go once they have been unused for long enough, each with what has the annotation.
pub fn scaled_down_claims(namespace: &str, view: &View) -> Vec<(Arc<Object>, Arc<Object>)> {
    let orders = orders::find(namespace, view).into_iter().flat_map(|found| found.orders.into_values());
    orders.filter(|order| order.after.is_ok()).map(|order| (order.claim, order.owner)).collect()
}
