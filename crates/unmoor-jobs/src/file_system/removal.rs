//! Takes claims and volumes away: all of a file system's, or one namespace's.

use std::sync::Arc;

use serde_json::json;
use unmoor_api::names::MOVER_LABEL;
use unmoor_api::{Finding, Reason};
use unmoor_core::sequence::{self, Position, Step, Work};
use unmoor_core::{
    Action, Link, Look, Object, Query, Scope, Seen, Users, Uses, View, finding, in_use, kinds,
};

use super::facts::folders_on;
use super::pair::Pair;
use crate::movement;
use crate::movement::{MOVER, Movement, Mover};

pub struct Removal<'a> {
    pub file_system: &'a str,
    pub extent: Extent<'a>,
    pub claims: Vec<Arc<Object>>,
    pub volumes: Vec<Arc<Object>>,
    pub view: &'a View<'a>,
}

#[derive(Clone, Copy)]
pub enum Extent<'a> {
    FileSystem,
    Namespace(&'a str),
    /// The namespace keeps another mode. Its copies go on, and use none of its claims.
    Modes,
}

#[derive(Clone, Copy)]
enum RemovalStep {
    LetCopiesEnd,
    Claims,
    Volumes,
}

impl Removal<'_> {
    /// `None` once all is gone.
    pub fn work(&self) -> Option<Work> {
        let steps = [RemovalStep::LetCopiesEnd, RemovalStep::Claims, RemovalStep::Volumes]
            .map(|step| Removing(step, self));
        sequence::advance(&steps)
            .map(|Position { work, .. }| Work { waiting_for: finding::distinct(work.waiting_for), ..work })
    }

    /// Whoever may still have a volume whose claim has been forced away, or has lost its labels.
    fn stragglers(&self, volume: &Object) -> Seen<Vec<Finding>> {
        let Some(pair) = Pair::of(volume) else { return Ok(Vec::new()) };
        let (name, view) = (pair.claim(), self.view);
        let naming = Query::new(&kinds::POD, Scope::linked([Link::UsesClaim(&name)]), Look::Live)
            .within(&pair.namespace);
        Ok(match view.get(&kinds::CLAIM, &pair.namespace, &name, Look::Live)? {
            Some(claim) if claim.bound_volume() == Some(volume.name()) => {
                vec![finding::about(
                    Reason::InUse,
                    &claim,
                    format!("has volume {}, until it is deleted", volume.name()),
                )]
            }
            Some(_) => Vec::new(),
            None => view.list(&naming)?.iter().map(|pod| in_use(pod, volume)).collect(),
        })
    }

    /// Pods come first, and after the users whatever holds up their DataMover's rollout.
    fn users(&self, used: &[Arc<Object>]) -> Vec<Finding> {
        let users = Uses::find(used, self.view, Look::Live);
        let mut found: Vec<_> =
            used.iter().flat_map(|used| users.of(used).iter().map(move |user| (user, used))).collect();
        found.sort_by_key(|(user, _)| user.kind != *kinds::POD);
        let movers = found.iter().filter_map(|(user, _)| user.label(MOVER_LABEL));
        let movers = movers.filter_map(|name| self.view.get(&MOVER, "", name, Look::Cached).ok().flatten());
        let rollouts: Vec<Finding> = movers
            .flat_map(|mover| mover.own::<Mover>().map(|m| m.status.blockers.clone()).unwrap_or_default())
            .collect();
        let using = found.iter().map(|(user, used)| in_use(user, used));
        finding::distinct(users.unknown.iter().cloned().chain(using).chain(rollouts).collect())
    }
}

struct Removing<'a>(RemovalStep, &'a Removal<'a>);

impl Step for Removing<'_> {
    fn gate(&self) -> Vec<Finding> {
        match (self.0, self.1) {
            (RemovalStep::LetCopiesEnd, _) => Vec::new(),
            (RemovalStep::Claims, removal) => removal.users(&removal.claims),
            (RemovalStep::Volumes, removal) => {
                let stragglers = removal
                    .volumes
                    .iter()
                    .flat_map(|volume| removal.stragglers(volume).unwrap_or_else(|unknown| vec![*unknown]));
                stragglers.chain(removal.users(&removal.volumes)).collect()
            }
        }
    }

    fn work(&self, _: Look) -> Work {
        let Removing(step, removal) = *self;
        let doomed = match step {
            RemovalStep::LetCopiesEnd => {
                return Work {
                    actions: Vec::new(),
                    waiting_for: copies(removal.file_system, removal.extent, removal.view)
                        .unwrap_or_else(|unknown| vec![*unknown]),
                };
            }
            RemovalStep::Claims => &removal.claims,
            RemovalStep::Volumes => &removal.volumes,
        };
        let unsafe_volumes = Work::doing(removal.volumes.iter().filter_map(|volume| retain(volume)));
        if !unsafe_volumes.actions.is_empty() {
            return unsafe_volumes;
        }
        let (users, mut work) = (Users::find(doomed, removal.view), Work::default());
        for object in doomed {
            match users.check(object) {
                _ if object.terminating => work.waiting_for.push(finding::terminating(object)),
                Ok(unused) => work.actions.extend(Action::delete(unused)),
                Err(obstacles) => {
                    work.waiting_for.extend(obstacles.into_iter().map(|obstacle| obstacle.finding))
                }
            }
        }
        work
    }
}

/// Under any other policy, deleting the claim would have the file system erased.
pub fn retain(volume: &Object) -> Option<Action> {
    let is_retained = volume.volume().is_none_or(|facts| facts.retained);
    (!is_retained)
        .then(|| Action::patch(volume, json!({"spec": {"persistentVolumeReclaimPolicy": "Retain"}})))
}

/// The movements that must end first, and the job storage that must go.
pub fn copies(file_system: &str, extent: Extent, view: &View) -> Seen<Vec<Finding>> {
    let namespace = match extent {
        Extent::FileSystem => None,
        Extent::Namespace(namespace) => Some(namespace),
        Extent::Modes => return Ok(Vec::new()),
    };
    let copying = |object: &Arc<Object>| {
        let wait = object.own::<Movement>().and_then(|movement| movement.status.blockers.first());
        let doing = wait.map_or("is copying".to_owned(), |wait| format!("has begun, and waits ({wait})"));
        finding::about(Reason::Copying, object, format!("{doing}, until it ends, or is cancelled or deleted"))
    };
    let all = movement::movements_on(file_system, view)?;
    let all = all.iter().filter(|movement| namespace.is_none_or(|name| name == movement.namespace()));
    let folders = if namespace.is_none() { folders_on(file_system, view)? } else { Default::default() };
    let has_folder = |storage: &Arc<Object>| {
        finding::about(Reason::InUse, storage, "has a folder on this file system, until it is deleted")
    };
    Ok(all.map(copying).chain(folders.iter().map(has_folder)).collect())
}
