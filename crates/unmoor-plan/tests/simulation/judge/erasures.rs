//! Never in use, and never the wrong one, at the moment that bytes are lost.

use super::ledger::{Grace, Stake, TRASH_TIME};
use super::{jobs, throughout};
use crate::cluster::{Server, State, text};
use crate::names::*;

#[derive(Clone, Copy)]
pub enum Eraser<'a> {
    Provisioner,
    /// An agent, for the LocalVolume with this UID.
    Release(&'a str),
    Format,
    /// A worker, for the PersistentStorage with this UID.
    Folder(&'a str),
}

/// Why an agent that planned at `revision` must not erase this LocalVolume's data.
pub fn against_release(server: &Server, revision: usize, uid: &str) -> Option<String> {
    let objections = |state: &State| {
        let kept = state
            .by_uid(uid)
            .filter(|it| !it.terminating || it.is_annotated_keep() || it.spec()["reclaimPolicy"] == "Retain");
        Vec::from_iter(kept.map(|volume| format!("{volume} is alive, kept or set to Retain")))
    };
    throughout(server, revision, objections).pop()
}

pub fn witness_erasure(server: &mut Server, place: &str, eraser: Eraser) {
    let mut stake = server.ledger.stakes.remove(place).unwrap_or_default();
    if stake.is_forfeit {
        *server.ledger.stake(place) = Stake { is_forfeit: true, heirs: stake.heirs, ..Stake::default() };
        stake = Stake::default();
    } else if matches!(eraser, Eraser::Format) {
        // A person may ask to adopt a volume before it is formatted.
        server.ledger.stake(place).heirs = stake.heirs.clone();
    }
    let consent = if stake.has_data { consent(server, &stake, eraser) } else { Ok("nothing") };
    match (user(server, place, &stake), consent) {
        (Some(user), _) => server.ledger.condemn(format!("Never in use: {place} was erased under {user}")),
        (_, Err(why)) => {
            server.ledger.condemn(format!("Never the wrong one: {place} was erased, although {why}"))
        }
        (_, Ok(what)) => server.coverage.note(format!("erased {what}")),
    }
}

fn user(server: &Server, place: &str, stake: &Stake) -> Option<String> {
    let Server { disks, state, .. } = server;
    let mount =
        disks.mounts.iter().find(|mount| mount.place == place).map(|it| format!("the mount of {}", it.user));
    let copy = disks.copies.iter().find(|(_, places)| places.iter().any(|it| it == place));
    let claim = state.by_uid(&stake.claim).filter(|claim| claim.phase() == "Bound");
    let adopter =
        state.all(LOCAL_VOLUME).find(|it| !it.terminating && it.status()["agent"]["device"]["uuid"] == place);
    mount.or(copy.map(|(uid, _)| format!("the copy of {uid}"))).or(claim.or(adopter).map(ToString::to_string))
}

/// Whose data it was, or why it had to stay.
fn consent(server: &Server, stake: &Stake, eraser: Eraser) -> Result<&'static str, String> {
    match eraser {
        Eraser::Format => Err("it had data".to_owned()),
        Eraser::Provisioner => of_claim(server, stake),
        Eraser::Folder(storage) => of_job(server, stake, storage).map(|_| "a job's folder"),
        Eraser::Release(uid) => {
            let holder = server.state.by_uid(uid).map_or("", |volume| text(&volume.spec()["holder"]["uid"]));
            match server.ledger.asked.contains(uid) {
                true if stake.grace == Grace::TrashTime && !stake.may_stay && !stake.disowned => {
                    has_expired(server, stake).map(|()| "a local volume")
                }
                true => Ok("a local volume"),
                false if holder.is_empty() => of_claim(server, stake).map(|_| "a provisioned local volume"),
                false => of_job(server, stake, holder),
            }
        }
    }
}

fn of_claim(server: &Server, stake: &Stake) -> Result<&'static str, String> {
    match stake.grace {
        _ if stake.retained => Err("it was set to Retain".to_owned()),
        Grace::None => Ok("a claim's volume"),
        Grace::TrashTime => has_expired(server, stake).map(|()| "an expired volume"),
        longer => Err(format!("it was to stay {longer:?}")),
    }
}

fn has_expired(server: &Server, stake: &Stake) -> Result<(), String> {
    let is_due = stake.released_at.is_some_and(|time| time + TRASH_TIME.1 <= server.now);
    is_due.then_some(()).ok_or_else(|| "its time in the trash was not up".to_owned())
}

fn of_job(server: &Server, stake: &Stake, holder: &str) -> Result<&'static str, String> {
    let ledger = &server.ledger;
    if ledger.asked.contains(holder) && ledger.unkept.contains(holder) {
        Ok("persistent storage")
    } else if stake.job.is_empty() {
        Err("nobody had deleted or destroyed its storage, or that was kept".to_owned())
    } else if server.state.by_uid(&stake.job).is_some_and(|workflow| !jobs::is_ending(workflow)) {
        Err("its workflow had not ended".to_owned())
    } else if stake.unsaved && !ledger.hurried.contains(&stake.job) {
        Err("its results had not been copied out".to_owned())
    } else {
        Ok("a job's scratch")
    }
}
