//! Takes restores and moves to their end. Claims and pods are created and deleted here, with the person's own rights.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow, bail};
use futures::future::select_all;
use futures::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use unmoor_api::names::{LEAVING_ANNOTATION, TRASH_ANNOTATION};
use unmoor_api::{RestoreOrder, RestoreStep};
use unmoor_core::{Action, Fields, Look, Object, Query, View, kinds};
use unmoor_teardown::trash::{self, SAFEGUARDS};

use super::desk::Desk;
use super::pods::{self, Consent};
use crate::terminal;
use crate::terminal::DIM;

const PARALLEL: usize = 8;
const POLL: Duration = Duration::from_millis(50);
/// How often the pods on a deleted claim are looked at while that does not change.
const REST: Duration = Duration::from_secs(1);
/// For one step, and after the end of a pod's grace period.
const PATIENCE: SignedDuration = SignedDuration::from_secs(60);

pub struct Driver<'a> {
    pub desk: Desk<'a>,
    pub consent: Consent,
}

/// One order that has yet to end.
struct Run<'a> {
    order: &'a RestoreOrder,
    step: RestoreStep,
    deadline: Timestamp,
    /// The deleted claim that it waits for.
    held: Option<Arc<Object>>,
    outcome: Option<Result<()>>,
}

/// The claim that leaves: the source of a move, or the one in the way.
fn leaving(order: &RestoreOrder) -> (&str, &str) {
    order.moves.as_deref().and_then(|id| id.split_once('/')).unwrap_or((&order.namespace, &order.claim))
}

impl Driver<'_> {
    /// What each order would do first, or the refusal that it would meet. Nothing is changed.
    pub async fn check(&self, orders: &[RestoreOrder]) -> Result<Vec<RestoreStep>> {
        let check = async |order: &RestoreOrder| {
            let step = self.desk.advance(order, true).await?;
            let RestoreStep::Create { claim } = &step else { return Ok(step) };
            let tried = self.desk.session.executor.rehearse(&self.creation(order, claim).await?).await;
            let RestoreOrder { namespace, claim, .. } = order;
            let refused = |error| RestoreStep::Refused {
                cause: format!("claim {namespace}/{claim} cannot be created: {error}"),
            };
            Ok(tried.map_or_else(refused, |()| step))
        };
        stream::iter(orders).map(check).buffered(PARALLEL).collect::<Vec<_>>().await.into_iter().collect()
    }

    /// All go in step, so that a pod with several claims restarts once, and never sees old data beside new.
    pub async fn carry_out(&self, orders: &[RestoreOrder]) -> Vec<Result<()>> {
        let start = |order| Run {
            order,
            step: RestoreStep::Prepare,
            deadline: Timestamp::MAX,
            held: None,
            outcome: None,
        };
        let mut runs = Vec::from_iter(orders.iter().map(start));
        let is_open = |run: &&mut Run| run.outcome.is_none();
        while runs.iter().any(|run| run.outcome.is_none()) {
            stream::iter(runs.iter_mut().filter(is_open))
                .for_each_concurrent(PARALLEL, |run| self.advance(run))
                .await;
            let all_wait =
                runs.iter_mut().filter(is_open).all(|run| matches!(run.step, RestoreStep::Release { .. }));
            let act = async |run: &mut Run<'_>| {
                if let Err(failure) = self.act(run, all_wait).await {
                    run.outcome = Some(Err(failure));
                }
            };
            stream::iter(runs.iter_mut().filter(is_open)).for_each_concurrent(PARALLEL, act).await;
            let held = Vec::from_iter(
                runs.iter_mut().filter(is_open).filter_map(|run| run.held.take()).take(PARALLEL),
            );
            if !held.is_empty() {
                let changes = held.iter().map(|claim| Box::pin(self.desk.session.live.outdated(claim)));
                let _ = tokio::time::timeout(REST, select_all(changes)).await;
            } else if runs.iter_mut().filter(is_open).any(|run| run.step == RestoreStep::Wait) {
                tokio::time::sleep(POLL).await;
            }
        }
        runs.into_iter().filter_map(|run| run.outcome).collect()
    }

    async fn advance(&self, run: &mut Run<'_>) {
        match self.desk.advance(run.order, false).await {
            Ok(step) if step == run.step => {}
            Ok(step) => (run.step, run.deadline) = (step, Timestamp::now() + PATIENCE),
            Err(failure) => run.outcome = Some(Err(failure)),
        }
    }

    async fn act(&self, run: &mut Run<'_>, may_restart: bool) -> Result<()> {
        let (order, is_late) = (run.order, Timestamp::now() > run.deadline);
        match &run.step {
            RestoreStep::Done { awaits_cover } => {
                if *awaits_cover && self.desk.through.is_none() {
                    terminal::warning(&format!(
                        "claim {}/{} gets its reclaim policy Delete back once the operator has covered it. To leave it \
                         Retain: kubectl annotate pv/{} {TRASH_ANNOTATION}-",
                        order.namespace, order.claim, order.volume
                    ));
                }
                run.outcome = Some(Ok(()));
            }
            RestoreStep::Refused { cause } => return self.give_up(order, cause).await,
            RestoreStep::Release { .. } if !may_restart => run.deadline = Timestamp::now() + PATIENCE,
            RestoreStep::Release { uid } => {
                let (held, stopped_by) = self.release(order, uid).await?;
                run.deadline = stopped_by.map_or(run.deadline, |end| run.deadline.max(end + PATIENCE));
                if let Some(held) = held.as_ref().filter(|_| Timestamp::now() > run.deadline) {
                    bail!(
                        "{held} has yet to go, and its data is safe. Run this again once it can; to see what holds it: unmoor why pvc/{} -n {}",
                        held.name(),
                        held.namespace()
                    );
                }
                run.held = held;
            }
            RestoreStep::Create { claim } => self.create(order, claim, is_late).await?,
            _ if is_late => bail!(
                "Kubernetes has not gone on within {} s; run this again, or see: kubectl describe pvc/{} -n {}",
                PATIENCE.as_secs(),
                order.claim,
                order.namespace
            ),
            RestoreStep::Delete { uid } => self.delete(order, uid).await?,
            RestoreStep::Prepare | RestoreStep::Wait => {}
        }
        Ok(())
    }

    /// Only its content comes from the answer. A moved claim keeps its safeguards as they were written.
    async fn creation(&self, order: &RestoreOrder, manifest: &Value) -> Result<Action> {
        let mut metadata = json!({"namespace": order.namespace, "name": order.claim});
        let (namespace, name) = leaving(order);
        let source = Query::named(&kinds::CLAIM, namespace, name, Look::Live)
            .reading(&Fields::of(&["metadata / annotations"]));
        let source = if order.moves.is_some() {
            self.desk.session.read(source).await?.first().map(|it| it.value())
        } else {
            None
        };
        for part in ["labels", "annotations"] {
            metadata[part] = manifest["metadata"][part].as_object().cloned().unwrap_or_default().into();
            let given =
                SAFEGUARDS.iter().filter_map(|key| Some((key, source.as_ref()?["metadata"][part].get(key)?)));
            given.for_each(|(key, value)| metadata[part][key] = value.clone());
        }
        Ok(Action::create_from(&kinds::CLAIM, json!({"metadata": metadata, "spec": manifest["spec"]})))
    }

    async fn create(&self, order: &RestoreOrder, manifest: &Value, is_late: bool) -> Result<()> {
        let creation = self.creation(order, manifest).await?;
        match self.desk.session.write(|_| Ok(Some(creation.clone()))).await {
            Ok(false) if is_late => bail!("its name stays taken"),
            // A quota counts the displaced claim for a moment after that has gone.
            Err(refusal) if order.replace && !is_late && refusal.to_string().contains("exceeded quota") => {
                tokio::time::sleep(POLL).await;
                Ok(())
            }
            written => written.map(drop),
        }
    }

    async fn delete(&self, order: &RestoreOrder, uid: &str) -> Result<()> {
        let (session, (namespace, name)) = (self.desk.session, leaving(order));
        let decide = |view: &View| {
            let claim =
                view.get(&kinds::CLAIM, namespace, name, Look::Live)?.filter(|claim| *claim.uid == *uid);
            let pods = if order.replace { trash::pods_on(namespace, name, view)? } else { Vec::new() };
            let delete = claim.map_or(Ok(Ok(None)), |claim| trash::delete_leaving(&claim, view))?;
            Ok(match self.consent.to_restart(&pods).and(delete) {
                Ok(delete) => (None, Vec::from_iter(delete)),
                Err(cause) => (Some(cause), Vec::new()),
            })
        };
        match session.decide(decide).await? {
            (Some(cause), _) => self.give_up(order, &cause).await,
            (None, decision) => session.send(&decision).await.map(drop),
        }
    }

    /// Restarts the pods that hold a displaced claim. Returns the claim if it is still there, and when they have stopped.
    async fn release(
        &self,
        order: &RestoreOrder,
        uid: &str,
    ) -> Result<(Option<Arc<Object>>, Option<Timestamp>)> {
        let (session, (namespace, name)) = (self.desk.session, leaving(order));
        let decide = |view: &View| {
            // The pods are read first, so none of them can be on the claim that comes after this one.
            let mut pods = trash::pods_on(namespace, name, view)?;
            let claim =
                view.get(&kinds::CLAIM, namespace, name, Look::Live)?.filter(|claim| *claim.uid == *uid);
            pods.retain(|_| order.replace && claim.is_some());
            let restarts = self.consent.to_restart(&pods);
            let deletes = restarts.iter().flatten().filter_map(|pod| Action::discard(pod)).collect();
            Ok((restarts.map(|_| (claim, pods::stopped_by(&pods))), deletes))
        };
        let (found, decision) = session.decide(decide).await?;
        if session.send(&decision).await?.all {
            for delete in decision.approved.actions() {
                terminal::line(DIM, &format!("restarting pod {namespace}/{}", delete.target().name));
            }
        }
        found.map_err(|cause| anyhow!(cause))
    }

    /// Takes back the claim that was made in vain, and the mark on one that stays.
    async fn give_up(&self, order: &RestoreOrder, cause: &str) -> Result<()> {
        let (session, (namespace, name)) = (self.desk.session, leaving(order));
        let take_back = |view: &View| {
            let made = view.get(&kinds::CLAIM, &order.namespace, &order.claim, Look::Live)?;
            Ok(made.and_then(|claim| trash::take_back(&claim, order)))
        };
        let unmark = |view: &View| {
            let found = view.get(&kinds::CLAIM, namespace, name, Look::Live)?;
            let marked = found.filter(|claim| !claim.terminating && claim.cover().leaving.is_some());
            Ok(marked.map(|claim| Action::annotate(&claim, LEAVING_ANNOTATION, None)))
        };
        let deadline = Timestamp::now() + PATIENCE;
        while !(session.write(take_back).await? & session.write(unmark).await?) && Timestamp::now() < deadline
        {
        }
        bail!("{cause}")
    }
}
