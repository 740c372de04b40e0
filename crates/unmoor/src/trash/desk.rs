//! Who reads and writes the volumes: this command, or the operator for someone who has no right on them.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use serde_json::json;
use unmoor_api::{RestoreOrder, RestoreStep, TrashAnswer, TrashEntry, TrashRequestSpec};
use unmoor_core::{Action, Look, View};
use unmoor_teardown::POLICY;
use unmoor_teardown::trash::{self, Progress, REQUEST, Request, Restore};

use crate::session::Session;
use crate::terminal;

const POLL: Duration = Duration::from_millis(20);
/// Longer than it takes another replica to become the leader.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Desk<'a> {
    pub session: &'a Session,
    /// The namespace in which the operator is asked, if it is.
    pub through: Option<String>,
}

impl<'a> Desk<'a> {
    /// `verb` is what the command would have to do to volumes.
    pub async fn open(session: &'a Session, verb: &str, namespace: &str) -> Result<Desk<'a>> {
        let asks = session.served_kinds.find(&REQUEST).is_some()
            && !session.may(verb, "persistentvolumes", "").await?;
        Ok(Desk { session, through: asks.then(|| namespace.to_owned()) })
    }

    /// `only` is the name of a claim or a volume. Without it, a retained volume counts only in a class with a trash.
    pub async fn restorable(&self, namespace: &str, only: Option<&str>) -> Result<Vec<TrashEntry>> {
        let Some(home) = &self.through else {
            return self.session.ask(|view| trash::restorable(namespace, only.is_some(), view)).await;
        };
        let answer =
            self.ask(home, TrashRequestSpec { only: only.map(String::from), ..Default::default() }).await?;
        if answer.omitted > 0 {
            terminal::warning(&format!(
                "{} older volumes are not shown; name one to reach it",
                answer.omitted
            ));
        }
        Ok(answer.volumes)
    }

    /// Makes the writes that are due, and returns what is then left to the person. A dry run makes none.
    pub async fn advance(&self, order: &RestoreOrder, is_dry_run: bool) -> Result<RestoreStep> {
        if let Some(home) = &self.through {
            let spec = TrashRequestSpec { restore: Some(order.clone()), dry_run: is_dry_run, only: None };
            return self.ask(home, spec).await?.next.context("the operator's answer has no next step");
        }
        let decide = |view: &View| {
            let restore = Restore { order, is_dry_run, is_abroad: false };
            Ok(match restore.next(view)? {
                Progress::Write(_) if is_dry_run => (Some(RestoreStep::Prepare), Vec::new()),
                Progress::Write(write) => (None, vec![write]),
                Progress::Step(step) => (Some(step), Vec::new()),
            })
        };
        let started = Instant::now();
        while started.elapsed() < PATIENCE {
            match self.session.decide(decide).await? {
                (Some(step), _) => return Ok(step),
                (None, decision) => _ = self.session.send(&decision).await?,
            }
        }
        bail!("something keeps changing it or its volume")
    }

    async fn ask(&self, home: &str, spec: TrashRequestSpec) -> Result<TrashAnswer> {
        static ASKED: AtomicU32 = AtomicU32::new(0);
        let (session, started) = (self.session, Instant::now());
        let name = format!("{:x}-{}", Timestamp::now().as_nanosecond(), ASKED.fetch_add(1, Relaxed));
        let request = Action::create_from(
            &REQUEST,
            json!({"metadata": {"namespace": home, "name": name}, "spec": spec}),
        );
        session.write(|_| Ok(Some(request.clone()))).await.with_context(|| {
            format!("this takes rights on volumes, or the role admin or edit in namespace {home}, which must exist")
        })?;
        let answer = loop {
            let Some(found) = session.get(&REQUEST, home, &name).await? else {
                bail!("the request to the operator is gone; see whether namespace {home} exists");
            };
            let answer =
                found.own::<Request>().map(|request| &request.answer).filter(|it| it.answered.is_some());
            if answer.is_some() || started.elapsed() > PATIENCE {
                break answer.cloned();
            }
            tokio::time::sleep(POLL.max(started.elapsed() / 10)).await;
        };
        // The operator deletes one that is left.
        let _ = session
            .write(|view| {
                Ok(view.get(&REQUEST, home, &name, Look::Live)?.and_then(|it| Action::discard(&it)))
            })
            .await;
        answer.with_context(|| {
            format!(
                "unmoor's operator gave no answer within {} s; an admin can do this without it",
                PATIENCE.as_secs()
            )
        })
    }
}

/// An older operator would let a claim go that a command has covered, and its data with it.
pub fn check_version(session: &Session) -> Result<()> {
    if session.served_kinds.find(&POLICY).is_some() && session.served_kinds.find(&REQUEST).is_none() {
        bail!("nothing was changed: the unmoor in this cluster is older than this command; upgrade it first");
    }
    Ok(())
}
