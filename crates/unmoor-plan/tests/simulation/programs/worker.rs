//! A DataMover's worker. A copy has its places open from its start until it ends, any number of steps later.

use unmoor_api::names::{SCRATCH_FOLDER, WORKER_MOUNTS};
use unmoor_api::{FolderAction, MovementResult};
use unmoor_core::{Subject, SubjectId};
use unmoor_jobs::worker::*;

use super::Host;
use crate::cluster::{Actor, Disk, Server, text};
use crate::judge::Eraser;

pub struct Copies {
    pod_uid: String,
    runs: Vec<(CopySpec, Run)>,
}

/// The job storage at one end of a copy, and the ID of the mount that leads to it, if one does.
fn storage((root, path): &(String, String)) -> Option<(String, Option<String>)> {
    let whole = format!("{}/{}", root.trim_end_matches('/'), path.trim_start_matches('/'));
    let below = |folder: &str| whole.split_once(&format!("{folder}/"))?.1.split('/').next().map(String::from);
    let mounted = below(WORKER_MOUNTS)
        .and_then(|it| it.split_once('.').map(|(uuid, id)| (uuid.into(), Some(id.into()))));
    mounted.or_else(|| Some((below(SCRATCH_FOLDER)?, None)))
}

fn is_going(run: &Run) -> bool {
    matches!(run.state, CopyState::Working | CopyState::Stopping)
}

impl Copies {
    pub fn in_pod(uid: &str) -> Copies {
        Copies { pod_uid: uid.to_owned(), runs: Vec::new() }
    }
}

impl Host for Copies {
    type Node = Worker;
    const ACTOR: Actor = Actor::Worker;

    fn state(&self, id: &SubjectId, _: &Server) -> WorkerState {
        let run = self.runs.iter().find(|(copy, _)| copy.id == *id).map(|(_, run)| run.clone());
        WorkerState { pod_uid: self.pod_uid.as_str().into(), allow_root: false, run }
    }

    fn work(&mut self, command: &CopyCommand, _: usize, server: &mut Server) -> bool {
        match command {
            CopyCommand::Run(copy) => {
                let ends = [&copy.source, &copy.destination].into_iter().filter_map(storage);
                let open = ends.filter(|(place, _)| {
                    server.disks.places.contains_key(place) && !matches!(copy.errand, Errand::Folder(_))
                });
                if server
                    .disks
                    .copies
                    .insert(copy.uid.clone(), open.map(|(place, _)| place).collect())
                    .is_some()
                {
                    server.ledger.condemn(format!("Never in use: two workers run the copy of {}", copy.uid));
                }
                let restarts = copy.restarts.unwrap_or_default();
                self.forget(&copy.id);
                self.runs.push((
                    *copy.clone(),
                    Run { uid: copy.uid.clone(), restarts, state: CopyState::Working, progress: None },
                ));
            }
            CopyCommand::Stop(id) => {
                let working = self.runs.iter_mut().filter(|(copy, run)| copy.id == *id && is_going(run));
                working.for_each(|(_, run)| run.state = CopyState::Stopping);
            }
        }
        true
    }

    fn running(&self) -> usize {
        self.runs.iter().filter(|(_, run)| is_going(run)).count()
    }

    fn advance(&mut self, number: usize, server: &mut Server) -> Option<Subject> {
        let (copy, run) = self.runs.iter_mut().filter(|(_, run)| is_going(run)).nth(number)?;
        server.disks.copies.remove(&copy.uid);
        run.state = match (&run.state, copy.restarts) {
            (CopyState::Stopping, _) => CopyState::Ended(MovementResult::Cancelled, "cancelled".to_owned()),
            (_, None) => CopyState::Located(copy.destination.1.clone()),
            _ if carry_out(copy, server) => CopyState::Ended(MovementResult::Success, String::new()),
            _ => CopyState::Ended(MovementResult::Failed, "no room".to_owned()),
        };
        server.trace(format_args!("     the copy of {}: {:?}", copy.id.name(), run.state));
        Some(COPY_PLANNER.subject(copy.id.clone()))
    }

    fn forget(&mut self, id: &SubjectId) {
        self.runs.retain(|(copy, _)| copy.id != *id);
    }

    fn crash(&mut self, server: &mut Server) {
        self.runs
            .drain(..)
            .filter(|(_, run)| is_going(run))
            .for_each(|(copy, _)| drop(server.disks.copies.remove(&copy.uid)));
    }
}

/// Returns whether it succeeded.
fn carry_out(copy: &CopySpec, server: &mut Server) -> bool {
    let [source, destination] = [&copy.source, &copy.destination].map(storage);
    let is_there = |(place, id): &(String, Option<String>)| {
        let is_mounted =
            |id: &String| server.disks.mounts.iter().any(|it| it.place == *place && it.user == *id);
        server.disks.places.contains_key(place) && id.as_ref().is_none_or(is_mounted)
    };
    match (&copy.errand, &destination) {
        _ if server.disks.copies_fail => return false,
        (Errand::Folder(FolderAction::Make), Some((place, _))) => {
            _ = server.disks.places.insert(place.clone(), Disk::default())
        }
        (Errand::Folder(FolderAction::Remove), Some((place, _))) => {
            let holder =
                server.state.by_uid(&copy.uid).map(|it| text(&it.spec()["folder"]["of"]["uid"]).to_owned());
            let holder = holder.unwrap_or_else(|| copy.id.name().trim_start_matches("remove-").to_owned());
            server.erase(place, Eraser::Folder(&holder));
        }
        _ if !source.iter().chain(&destination).all(is_there) => return false,
        _ => source.into_iter().for_each(|(place, _)| server.ledger.stake(&place).unsaved = false),
    }
    true
}
