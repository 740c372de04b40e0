//! Room is taken on all of a job's nodes, or on none.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use unmoor_api::{Finding, Reason};
use unmoor_core::{Action, Object, Seen, View, Work, finding};
use unmoor_volume::{STORAGE_NODE, Volume, absence, room_left};

use super::Directive;
use super::halt::Halt;
use super::job::Job;
use super::placement::{self, Demand, Needs};
use super::storage::Part;

/// What keeps the job's missing volumes from being made. While it waits, the job gives back what it has.
pub fn obstacle(job: &Job) -> Result<Work, Halt> {
    let (mut held, mut missing) = (Vec::new(), BTreeMap::<String, Needs>::new());
    for (index, directive) in job.parsed() {
        let Some(wanted) = directive.local().filter(|_| !job.nodes().is_empty()) else { continue };
        let nodes = match directive {
            Directive::Job(_) => {
                let (present, absent): (Vec<Part>, _) =
                    job.own_parts(index)?.into_iter().partition(|it| it.volume.is_some());
                held.extend(present.into_iter().filter_map(|part| part.volume));
                absent.into_iter().map(|part| part.node).filter(|node| !job.does_without(node)).collect()
            }
            _ if job.persistent(&wanted.name)?.is_none() => job.nodes().to_vec(),
            _ => Vec::new(),
        };
        for node in nodes {
            placement::add_need(missing.entry(node).or_default(), wanted, job.view)?;
        }
    }
    let reservation = Reservation { holder: job.object, held, missing };
    if reservation.is_whole() {
        return Ok(Work::default());
    }
    if is_in_use(job, reservation.held.iter().map(|volume| &**volume))? {
        return Err("one of its LocalVolumes has been deleted".to_owned().into());
    }
    let demand = Demand::of(job)?;
    for node in reservation.missing.keys() {
        demand.never_fits(node, job.view)?.map_or(Ok(()), Err)?;
    }
    Ok(reservation.obstacle(&job.wake_at, job.view)?)
}

/// The volumes of one holder, none of which has been used yet.
pub struct Reservation<'a> {
    pub holder: &'a Object,
    pub held: Vec<Arc<Object>>,
    /// By node.
    pub missing: BTreeMap<String, Needs>,
}

impl Reservation<'_> {
    fn is_whole(&self) -> bool {
        self.missing.is_empty() && self.held.iter().all(|it| !it.terminating && refusal(it).is_none())
    }

    /// What the missing volumes wait for. Those that are held are given back meanwhile.
    pub fn obstacle(&self, wake_at: &Cell<Option<Timestamp>>, view: &View) -> Seen<Work> {
        let Reservation { holder, held, missing } = self;
        let refused = Vec::from_iter(held.iter().filter_map(|volume| refusal(volume)));
        let mut waits = Vec::from_iter(
            held.iter().filter(|it| it.terminating).map(|volume| finding::terminating(volume)),
        );
        for (node, needs) in missing {
            waits.extend(absence(node, view).or(shortage(node, needs, view)?));
        }
        let due =
            refused.iter().filter_map(|it| it.since.as_ref()?.0.checked_add(patience(holder)).ok()).min();
        if held.len() > 1 && due.is_some_and(|due| due <= view.inputs.now) {
            waits.extend(refused.into_iter().cloned());
        } else if held.len() > 1 {
            wake_at.set(due);
        }
        // A refused volume may get its room at any moment, and the others are then in use. So it goes first.
        let is_given_up = !missing.is_empty() || held.iter().any(|volume| volume.terminating);
        let goes = |volume: &&Arc<Object>| !waits.is_empty() && (is_given_up || refusal(volume).is_some());
        let giving_back = held.iter().filter(goes).filter_map(|volume| Action::discard(volume));
        Ok(Work { actions: giving_back.collect(), waiting_for: waits })
    }
}

/// The agent has the last word on room, and another job may have come first.
fn refusal(volume: &Object) -> Option<&Finding> {
    let volume = Volume::of(volume).filter(|volume| volume.facts.data.is_none())?;
    volume.status.blockers.iter().find(|blocker| blocker.is(Reason::NoRoom))
}

/// Two jobs that each have what the other lacks must not give it back at the same moment.
fn patience(holder: &Object) -> SignedDuration {
    let spread = holder.uid.bytes().map(i64::from).sum::<i64>() % 8;
    SignedDuration::from_secs(2 + spread)
}

/// Once a volume has been mounted, none is given back or made anew.
fn is_in_use<'a>(job: &Job, held: impl Iterator<Item = &'a Object>) -> Seen<bool> {
    for (index, directive) in job.parsed() {
        let is_staged =
            matches!(directive, Directive::Copy(..)) && job.works_in(directive, job.spec.desired_state);
        if is_staged && !job.movements(index)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(held.filter_map(Volume::of).any(|volume| !volume.spec.mounts.is_empty()))
}

fn shortage(node: &str, needs: &Needs, view: &View) -> Seen<Option<Finding>> {
    for (group, bytes) in needs {
        if room_left(node, group.as_deref(), view)? < *bytes {
            let message = format!("has no room for {}, until other storage goes", placement::describe(needs));
            return Ok(Some(finding::named(Reason::NoRoom, &STORAGE_NODE, "", node, message)));
        }
    }
    Ok(None)
}
