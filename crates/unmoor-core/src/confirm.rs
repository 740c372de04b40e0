//! From a plan on the cache to writes that may be sent.
//!
//! A cache can be stale, so the planner runs twice. The second run gets the API server's answer to
//! each [`Look::Live`] query, and the first run's answer to the others. Only actions that both runs
//! ask for are approved. Every live answer is therefore newer than every cached one, which is how
//! "this object was seen while its owner still existed" is proved.

use foldhash::HashSet;
use jiff::Timestamp;

use crate::action::Action;
use crate::effort;
use crate::effort::Spender;
use crate::install::is_uninstalling;
use crate::kind::Kind;
use crate::lookup::{KindInfo, Lookup, Objects, Seen, Unseen};
use crate::plan::{Node, Plan};
use crate::planner::Planner;
use crate::query::{Look, Query, Scope};
use crate::snapshot::{Reads, Snapshot};
use crate::store::Store;
use crate::subject::SubjectId;
use crate::view::{Inputs, View};

/// All that a plan is made from, besides a snapshot.
pub struct Question<N: Node = ()> {
    pub planner: &'static Planner<N>,
    pub id: SubjectId,
    pub inputs: Inputs,
    pub state: N::State,
}

impl<N: Node> Clone for Question<N> {
    fn clone(&self) -> Question<N> {
        Question {
            planner: self.planner,
            id: self.id.clone(),
            inputs: self.inputs.clone(),
            state: self.state.clone(),
        }
    }
}

/// A plan that has not been confirmed.
pub struct Draft<N: Node = ()> {
    question: Question<N>,
    plan: Plan<N>,
    reports: Vec<Action>,
    reads: Reads,
    overrun: Option<Spender>,
}

impl<N: Node> Draft<N> {
    /// Like [`Draft::new`], but gives up on a plan whose expressions are too much work to do among the others.
    pub fn if_cheap(question: Question<N>, snapshot: &dyn Snapshot) -> Result<Draft<N>, Spender> {
        effort::capped(|| Draft::new(question, snapshot))
    }

    /// For whom [`Draft::if_cheap`] would have given up.
    pub fn overrun(&self) -> Option<Spender> {
        self.overrun
    }

    pub fn new(mut question: Question<N>, snapshot: &dyn Snapshot) -> Draft<N> {
        let Question { planner, id, inputs, state } = &mut question;
        // Times are stored to the microsecond, and must compare equal when read back.
        inputs.now = Timestamp::from_millisecond(inputs.now.as_millisecond()).unwrap_or(inputs.now);
        let view = View::new(snapshot, inputs);
        let stands_down = N::IS_OPERATOR && is_uninstalling(&view);
        let (mut plan, overrun) =
            effort::counted(|| if stands_down { Plan::default() } else { (planner.plan)(id, &view, state) });
        let (reads, reports) = (view.into_reads(), plan.status.drain(..).map(Action::from).collect());
        Draft { question, plan, reports, reads, overrun }
    }

    /// What the plan depends on. Asking about a kind counts as a query for nothing.
    pub fn queries(&self) -> impl Iterator<Item = Query> {
        self.reads.queries.keys().cloned().chain(self.reads.kinds.keys().map(probe))
    }

    /// What must be loaded before the plan is worth anything.
    pub fn missing(&self) -> Vec<Query> {
        let queries =
            self.reads.queries.iter().filter(|(_, answer)| matches!(answer, Err(Unseen::NotLoaded)));
        let kinds = self.reads.kinds.iter().filter(|(_, answer)| matches!(answer, Err(Unseen::NotLoaded)));
        queries.map(|(query, _)| query.clone()).chain(kinds.map(|(kind, _)| probe(kind))).collect()
    }

    pub fn actions(&self) -> &[Action] {
        &self.plan.actions
    }

    pub fn reports(&self) -> &[Action] {
        &self.reports
    }

    pub fn has_work(&self) -> bool {
        self.plan.work.is_some()
    }

    pub fn wake_at(&self) -> Option<Timestamp> {
        self.plan.wake_at
    }

    /// The subject needs no more attention.
    pub fn forget(&self) -> bool {
        self.plan.forget && self.plan.actions.is_empty()
    }

    /// Starts confirming the actions that `wanted` picks. `None` if the draft lacks answers.
    pub fn confirm(mut self, wanted: impl Fn(&Action) -> bool) -> Option<Confirmation<N>> {
        if !self.missing().is_empty() {
            return None;
        }
        self.plan.actions.retain(&wanted);
        self.reports.retain(&wanted);
        let to_fetch = self.reads.queries.extract_if(|query, _| query.look == Look::Live);
        Some(Confirmation { to_fetch: to_fetch.map(|(query, _)| query).collect(), draft: self })
    }
}

fn probe(kind: &Kind) -> Query {
    Query::new(kind, Scope::Nothing, Look::Cached)
}

pub struct Confirmation<N: Node = ()> {
    draft: Draft<N>,
    to_fetch: Vec<Query>,
}

pub enum Confirming<N: Node = ()> {
    /// Ask the API server, [`Confirmation::answer`] each, and step again.
    Fetch(Vec<Query>),
    /// With the work on its node that both plans ask for.
    Ready(Approved, Option<N::Work>),
}

/// Writes that may be sent. The executor takes nothing else, and no list of actions becomes one by itself:
///
/// ```compile_fail,E0451
/// fn approve(actions: Vec<unmoor_core::Action>) -> unmoor_core::Approved {
///     unmoor_core::Approved { actions, ..Default::default() }
/// }
/// ```
#[derive(Debug, Default)]
pub struct Approved {
    actions: Vec<Action>,
    reports: Vec<Action>,
    disputed: bool,
    grounds: Vec<(Query, Lookup<Objects>)>,
}

impl Approved {
    /// For a command: runs `decide` on what has been fetched. Its writes stand only if it missed nothing.
    pub fn on_live_reads<T>(
        store: &Store,
        inputs: &Inputs,
        decide: impl FnOnce(&View) -> Seen<(T, Vec<Action>)>,
    ) -> Seen<(T, Approved)> {
        let (answer, mut actions) = decide(&View::new(store, inputs))?;
        actions.retain(|_| !store.has_misses());
        Ok((answer, Approved { actions, ..Approved::default() }))
    }

    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// Status writes. They are out of date once an action other than a delete has succeeded.
    pub fn reports(&self) -> &[Action] {
        &self.reports
    }

    /// The live answers that the approval rests on. The planner is pure, so the approval stands for
    /// as long as they do.
    pub fn grounds(&self) -> &[(Query, Lookup<Objects>)] {
        &self.grounds
    }

    /// The API server did not bear the cache out. No event need follow, so the caller must retry.
    pub fn disputed(&self) -> bool {
        self.disputed
    }
}

impl<N: Node> Confirmation<N> {
    pub fn question(&self) -> &Question<N> {
        &self.draft.question
    }

    /// Whether a step may take long.
    pub fn is_costly(&self) -> bool {
        self.draft.overrun.is_some()
    }

    pub fn step(&mut self) -> Confirming<N> {
        let Draft { question, plan, reports, reads, .. } = &mut self.draft;
        if plan.actions.is_empty() && plan.work.is_none() {
            return Confirming::Ready(
                Approved { reports: std::mem::take(reports), ..Approved::default() },
                None,
            );
        }
        if !self.to_fetch.is_empty() {
            return Confirming::Fetch(std::mem::take(&mut self.to_fetch));
        }
        let live = Draft::new(question.clone(), reads);
        let missing = live.missing();
        if !missing.is_empty() {
            return Confirming::Fetch(missing);
        }
        let justified: HashSet<&Action> = live.plan.actions.iter().collect();
        let mut actions = std::mem::take(&mut plan.actions);
        let drafted = actions.len();
        actions.retain(|action| justified.contains(action));
        let grounds = live.reads.queries.into_iter().filter(|(query, _)| query.look == Look::Live).collect();
        let work = plan.work.take_if(|work| live.plan.work.as_ref() == Some(work));
        let disputed = actions.len() < drafted || plan.work.is_some();
        Confirming::Ready(Approved { grounds, disputed, actions, reports: live.reports }, work)
    }

    pub fn answer(&mut self, query: Query, info: Lookup<KindInfo>, objects: Lookup<Objects>) {
        self.draft.reads.insert(query, info, objects);
    }
}
