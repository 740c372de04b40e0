//! What `restore`, `move`, `trash put` and `trash purge` do next. The decisions are the real ones, and the loop
//! around them is a model.

use std::sync::Arc;

use serde_json::json;
use unmoor_api::{RestoreOrder, RestoreStep};
use unmoor_core::{Action, Look, Object, Seen, View, kinds};
use unmoor_teardown::trash::{self, Progress, Purge, Put, PutProgress, REQUEST, Request, Restore, Trashed};

use crate::cluster::{Intent, Server, Stored, digest, place_of, text};
use crate::judge::TRASH_TIME;
use crate::names::CLAIM;

#[derive(Clone, Debug)]
pub enum Errand {
    /// A team asks the operator, with TrashRequests whose names start with the second field.
    Restore(RestoreOrder, Option<String>, Stage),
    /// With the volume as the person saw it, and whether they named it.
    Put(Arc<Object>, bool),
    Purge(Arc<Object>, bool),
    Ended,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Stage {
    Advance,
    Await,
    Follow(RestoreStep),
    GiveUp,
}

impl Errand {
    /// Restores a volume under its old name, in the place of any claim that has that.
    pub fn restore(server: &mut Server, volume: &Stored, replace: bool) -> Errand {
        let [namespace, name] = ["namespace", "name"].map(|field| text(&volume.spec()["claimRef"][field]));
        let displaces =
            server.state.find(CLAIM, namespace, name).filter(|_| replace).map(|claim| claim.uid.clone());
        Errand::order(server, volume, (namespace, name), |order| RestoreOrder { replace, displaces, ..order })
    }

    pub fn order(
        server: &mut Server,
        volume: &Stored,
        (namespace, claim): (&str, &str),
        adjust: impl FnOnce(RestoreOrder) -> RestoreOrder,
    ) -> Errand {
        server
            .ledger
            .stake(place_of(volume).unwrap_or_default())
            .heirs
            .insert(format!("{namespace}/{claim}"));
        let order = RestoreOrder {
            volume: volume.name.clone(),
            volume_uid: Some(volume.uid.clone()),
            namespace: namespace.to_owned(),
            claim: claim.to_owned(),
            ..RestoreOrder::default()
        };
        Errand::Restore(adjust(order), None, Stage::Advance)
    }

    /// The same for two errands that will do the same.
    pub fn key(&self) -> u64 {
        match self {
            Errand::Put(volume, _) | Errand::Purge(volume, _) => {
                digest(&(self.intent(), volume.volume().map(|it| it.claim_uid())))
            }
            other => digest(&format!("{other:?}")),
        }
    }

    pub fn intent(&self) -> Intent {
        match self {
            Errand::Put(..) => Intent::Put,
            Errand::Purge(_, false) => Intent::Purge,
            Errand::Purge(_, true) => Intent::PurgeByName,
            _ => Intent::Restore,
        }
    }

    /// The writes to send, and the errand after them.
    pub fn decide(&self, view: &View) -> Seen<(Errand, Vec<Action>)> {
        let again = |write: Option<Action>| {
            write.map_or((Errand::Ended, Vec::new()), |write| (self.clone(), vec![write]))
        };
        Ok(match self {
            Errand::Restore(order, team, stage) => {
                let (stage, writes) = restore(order, team.as_deref(), stage, view)?;
                (
                    stage.map_or(Errand::Ended, |stage| Errand::Restore(order.clone(), team.clone(), stage)),
                    writes,
                )
            }
            Errand::Put(volume, is_named) => {
                match (Put { volume: volume.clone(), time: TRASH_TIME.0.to_owned(), is_named: *is_named })
                    .next(view)?
                {
                    PutProgress::Write(write) => again(Some(write)),
                    PutProgress::Wait => (self.clone(), Vec::new()),
                    PutProgress::Done | PutProgress::Refused(_) => again(None),
                }
            }
            Errand::Purge(shown, is_named) => {
                let had = |it: &Object| it.volume().map(|facts| facts.claim_uid().to_owned());
                let is_as_shown = |now: &Object| {
                    now.uid == shown.uid
                        && had(now) == had(shown)
                        && (*is_named || Trashed::of(now).is_some())
                };
                let found = view
                    .get(&kinds::VOLUME, "", shown.name(), Look::Live)?
                    .filter(|found| is_as_shown(found));
                let how = if *is_named { Purge::ByName } else { Purge::ByHand };
                again(found.map(|it| how.of(&it, &|_| Ok(false), view)).transpose()?.and_then(Result::ok))
            }
            Errand::Ended => again(None),
        })
    }
}

fn restore(
    order: &RestoreOrder,
    team: Option<&str>,
    stage: &Stage,
    view: &View,
) -> Seen<(Option<Stage>, Vec<Action>)> {
    let leaving =
        order.moves.as_deref().and_then(|id| id.split_once('/')).unwrap_or((&order.namespace, &order.claim));
    let claim = |uid: &str| {
        Seen::Ok(view.get(&kinds::CLAIM, leaving.0, leaving.1, Look::Live)?.filter(|it| *it.uid == *uid))
    };
    let (next, writes) = match (stage, team) {
        (Stage::Advance, None) => {
            match (Restore { order, is_dry_run: false, is_abroad: false }).next(view)? {
                Progress::Write(write) => (Stage::Advance, vec![write]),
                Progress::Step(RestoreStep::Wait) => (Stage::Advance, Vec::new()),
                Progress::Step(step) => (Stage::Follow(step), Vec::new()),
            }
        }
        (Stage::Advance, Some(name)) => {
            let request =
                json!({"metadata": {"namespace": leaving.0, "name": name}, "spec": {"restore": order}});
            (Stage::Await, vec![Action::create_from(&REQUEST, request)])
        }
        (Stage::Await, name) => {
            let Some(found) = view.get(&REQUEST, leaving.0, name.unwrap_or_default(), Look::Live)? else {
                return Ok((None, Vec::new()));
            };
            let answer = found.own::<Request>().and_then(|request| request.answer.next.clone());
            answer.map_or((Stage::Await, Vec::new()), |step| {
                (Stage::Follow(step), Vec::from_iter(Action::discard(&found)))
            })
        }
        (Stage::Follow(RestoreStep::Create { claim }), _) => {
            (Stage::Advance, vec![Action::create_from(&kinds::CLAIM, claim.clone())])
        }
        (Stage::Follow(RestoreStep::Delete { uid }), _) => {
            match claim(uid)?.map_or(Ok(Ok(None)), |claim| trash::delete_leaving(&claim, view))? {
                Ok(delete) => (Stage::Advance, Vec::from_iter(delete)),
                Err(_) => (Stage::GiveUp, Vec::new()),
            }
        }
        (Stage::Follow(RestoreStep::Release { uid }), _) => {
            let pods = trash::pods_on(leaving.0, leaving.1, view)?;
            let restarts = claim(uid)?.is_some() && order.replace;
            (
                Stage::Advance,
                pods.iter().filter(|_| restarts).filter_map(|pod| Action::discard(pod)).collect(),
            )
        }
        (Stage::Follow(RestoreStep::Done { .. }), _) => return Ok((None, Vec::new())),
        (Stage::Follow(RestoreStep::Prepare | RestoreStep::Wait), _) => (Stage::Advance, Vec::new()),
        (Stage::Follow(RestoreStep::Refused { .. }) | Stage::GiveUp, _) => {
            let made = view.get(&kinds::CLAIM, &order.namespace, &order.claim, Look::Live)?;
            let write =
                made.and_then(|claim| trash::take_back(&claim, order)).or(trash::unmark(leaving, view)?);
            return Ok((write.as_ref().map(|_| Stage::GiveUp), Vec::from_iter(write)));
        }
    };
    Ok((Some(next), writes))
}
