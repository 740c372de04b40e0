//! The operator's side of local volumes.
//!
//! ```text
//! claim ─▶ LocalVolume ─▶ agent prepares ─▶ finalizer and data annotation ─▶ PersistentVolume
//! delete ─▶ claim gone ─▶ PersistentVolume gone ─▶ order ─▶ agent releases ─▶ finalizer off
//! ```

mod capacity;
mod growth;
mod local;
mod node;
mod provision;
mod publish;
mod reclaim;
mod release;
mod report;
mod unpublished;
mod upkeep;

pub(crate) use capacity::capacities;
pub use local::{Order, Source, Volume};
pub(crate) use node::plan as plan_node;
pub(crate) use provision::plan as plan_claim;
pub(crate) use reclaim::has_our_marks;
pub(crate) use release::{claim_of, work as release};

use crate::action::Plan;
use crate::index::{Look, kinds};
use crate::sequence::Work;
use crate::snapshot::View;

pub(crate) fn plan(name: &str, view: &View) -> Plan {
    let Ok(found) = view.get(&kinds::LOCAL_VOLUME, "", name, Look::Live) else { return Plan::default() };
    let published = view.get(&kinds::VOLUME, "", name, Look::Live);
    let Some(object) = found else {
        let Ok(published) = published else { return Plan::default() };
        let stray = published.filter(|published| has_our_marks(published));
        return Plan {
            forget: stray.is_none(),
            ..Plan::doing(stray.and_then(|stray| reclaim::stray(&stray)))
        };
    };
    let Some(volume) = Volume::of(&object) else { return Plan::default() };
    let mut work = match &published {
        _ if object.terminating => release::work(&volume, view),
        _ if volume.is_for_jobs() => unpublished::work(&volume, view).unwrap_or_else(Work::waiting),
        Ok(published) => publish::work(&volume, published.as_deref(), view),
        Err(unknown) => Work::waiting(unknown.clone()),
    };
    work.waiting_for.splice(..0, view.refusals().map(|(_, refusal)| refusal));
    let is_published = (volume.is_for_jobs() && volume.facts.data.is_some())
        || matches!(&published, Ok(Some(published)) if volume.is_behind(published));
    let status = report::status(&volume, is_published, work.waiting_for, view);
    Plan { reports: status.into_iter().collect(), ..Plan::doing(work.actions) }
}
