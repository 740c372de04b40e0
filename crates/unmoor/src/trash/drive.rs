//! Takes restores and moves to their end. Claims and pods are created and deleted here, with the person's own rights.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use futures::future::select_all;
use futures::{StreamExt, stream};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use unmoor_api::names::TRASH_ANNOTATION;
use unmoor_api::{RestoreOrder, RestoreStep};
use unmoor_core::{Action, Fields, Look, Object, Query, View, kinds};
use unmoor_runtime::{Outcome, Sent};
use unmoor_teardown::trash::{self, is_safeguard};

use super::desk::Desk;
use super::pods::{self, Consent};
use super::quota;
use crate::terminal;
use crate::terminal::DIM;

const PARALLEL: usize = 8;
const POLL: Duration = Duration::from_millis(50);
/// How often the pods on a deleted claim are looked at while that does not change.
const REST: Duration = Duration::from_secs(1);
/// For one step, and after the end of a pod's grace period.
const PATIENCE: SignedDuration = SignedDuration::from_secs(60);
/// How long it waits before it says for what.
const QUIET: SignedDuration = SignedDuration::from_secs(5);
/// A controller that gives its pods a node replaces each with one that holds the claim too.
const RESTARTS: usize = 3;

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
    /// How often it has deleted pods.
    restarts: usize,
    /// When to say what it waits for.
    speaks_at: Timestamp,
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
            let tried = self.rehearse(order, claim).await?;
            let RestoreOrder { namespace, claim, .. } = order;
            let refused = |error| RestoreStep::Refused {
                cause: format!("claim {namespace}/{claim} cannot be created: {error}"),
            };
            Ok(tried.map_or_else(refused, |()| step))
        };
        stream::iter(orders).map(check).buffered(PARALLEL).collect::<Vec<_>>().await.into_iter().collect()
    }

    /// What the API server has against the new claim, other than that the displaced one is still there.
    async fn rehearse(&self, order: &RestoreOrder, manifest: &Value) -> Result<Result<(), String>> {
        let session = self.desk.session;
        let has_room = |view: &View| {
            let displaced = view.get(&kinds::CLAIM, &order.namespace, &order.claim, Look::Live)?;
            displaced.map_or(Ok(false), |displaced| quota::has_room(manifest, &displaced, view))
        };
        Ok(match session.executor.rehearse(&self.creation(order, manifest).await?).await {
            Err(refusal)
                if order.replace && refusal.contains(quota::EXCEEDED) && session.ask(has_room).await? =>
            {
                Ok(())
            }
            tried => tried,
        })
    }

    /// All go in step, so that a pod with several claims restarts once, and never sees old data beside new.
    pub async fn carry_out(&self, orders: &[RestoreOrder]) -> Vec<Result<()>> {
        let start = |order| Run {
            order,
            step: RestoreStep::Prepare,
            deadline: Timestamp::MAX,
            held: None,
            restarts: 0,
            speaks_at: Timestamp::MAX,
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
            Ok(step) => {
                let now = Timestamp::now();
                (run.step, run.deadline, run.speaks_at) = (step, now + PATIENCE, now + QUIET)
            }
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
            RestoreStep::Release { uid } => self.release(&uid.clone(), run).await?,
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
            let given = source.iter().filter_map(|source| source["metadata"][part].as_object()).flatten();
            given
                .filter(|(key, _)| is_safeguard(key))
                .for_each(|(key, value)| metadata[part][key] = value.clone());
        }
        Ok(Action::create_from(&kinds::CLAIM, json!({"metadata": metadata, "spec": manifest["spec"]})))
    }

    async fn create(&self, order: &RestoreOrder, manifest: &Value, is_late: bool) -> Result<()> {
        let creation = self.creation(order, manifest).await?;
        match self.desk.session.write(|_| Ok(Some(creation.clone()))).await {
            Ok(false) if is_late => bail!("its name stays taken"),
            // A quota counts the displaced claim for a moment after that has gone.
            Err(refusal) if order.replace && !is_late && refusal.to_string().contains(quota::EXCEEDED) => {
                tokio::time::sleep(POLL).await;
                Ok(())
            }
            written => written.map(drop).context("its volume is safe, so run this again once that is mended"),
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

    /// Restarts the pods that hold a displaced claim, and notes what is left to wait for.
    async fn release(&self, uid: &str, run: &mut Run<'_>) -> Result<()> {
        let (session, order, (namespace, name)) = (self.desk.session, run.order, leaving(run.order));
        let decide = |view: &View| {
            // The pods are read first, so none of them can be on the claim that comes after this one.
            let mut pods = trash::pods_on(namespace, name, view)?;
            let claim =
                view.get(&kinds::CLAIM, namespace, name, Look::Live)?.filter(|claim| *claim.uid == *uid);
            pods.retain(|_| order.replace && claim.is_some());
            let deletes = self.consent.to_restart(&pods).and_then(|restarts| match restarts.first() {
                Some(pod) if run.restarts >= RESTARTS => Err(pods::keeps_coming(pod)),
                _ => Ok(restarts.into_iter().filter_map(Action::discard).collect()),
            });
            Ok((deletes.as_ref().map(|_| (claim, pods)).map_err(String::clone), deletes.unwrap_or_default()))
        };
        let (found, decision) = session.decide(decide).await?;
        let (Some(claim), pods) = found.map_err(|cause| anyhow!(cause))? else { return Ok(()) };
        let mut has_restarted = false;
        for Sent { action, outcome, .. } in session.execute(&decision).await {
            let pod = &action.target().name;
            match outcome {
                Outcome::Written(_) => terminal::line(DIM, &format!("deleted pod {namespace}/{pod}")),
                Outcome::Outdated => continue,
                Outcome::Failed(error) => bail!("pod {namespace}/{pod} {error}"),
            }
            has_restarted = true;
        }
        run.restarts += usize::from(has_restarted);
        run.deadline = pods::stopped_by(&pods).map_or(run.deadline, |end| run.deadline.max(end + PATIENCE));
        let (now, holders) = (Timestamp::now(), pods::holders(&claim, &pods));
        if now > run.deadline {
            bail!(
                "{claim} is still held by {holders}, and its data is safe. Run this again once it can go; see: unmoor why pvc/{name} -n {namespace}"
            );
        } else if now > run.speaks_at {
            run.speaks_at = Timestamp::MAX;
            terminal::line(DIM, &format!("waiting for {holders} to let go of claim {namespace}/{name}"));
        }
        run.held = Some(claim);
        Ok(())
    }

    /// Takes back the claim that was made in vain, and the mark on one that stays.
    async fn give_up(&self, order: &RestoreOrder, cause: &str) -> Result<()> {
        let (session, (namespace, name)) = (self.desk.session, leaving(order));
        let take_back = |view: &View| {
            let made = view.get(&kinds::CLAIM, &order.namespace, &order.claim, Look::Live)?;
            Ok(made.and_then(|claim| trash::take_back(&claim, order)))
        };
        let unmark = |view: &View| trash::unmark((namespace, name), view);
        let deadline = Timestamp::now() + PATIENCE;
        while !(session.write(take_back).await? & session.write(unmark).await?) && Timestamp::now() < deadline
        {
        }
        bail!("{cause}")
    }
}
