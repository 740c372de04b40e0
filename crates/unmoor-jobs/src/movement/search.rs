//! Finds the worker for one copy.

use std::sync::Arc;

use unmoor_api::names::{MOVER_LABEL, ROOT_LABEL};
use unmoor_api::{Finding, Reason, WorkerRef};
use unmoor_core::{Key, Look, MoverFacts, Object, Seen, View, finding, kinds};

use super::facts::{MOVER, Mover};
use super::template::daemon_set_name;
use super::{facts, spare};
use crate::file_system::facts::SHARED_CLAIM;
use crate::file_system::pair::Pair;

pub struct Search<'a> {
    /// Those that may run the copy.
    pub movers: &'a [Arc<Object>],
    /// Sorted.
    pub file_systems: &'a [String],
    /// The node of its job storage.
    pub only_on: Option<&'a str>,
    pub as_root: bool,
}

impl Search<'_> {
    /// A ready worker, and whether it is a spare. `uid` spreads movements over the nodes.
    pub fn best(&self, uid: &str, view: &View) -> Seen<Option<(WorkerRef, bool)>> {
        let (workers, claims) = (facts::workers(None, view)?, Vec::from_iter(self.claims(view)));
        let able = workers.iter().filter_map(|pod| {
            let (mounts, MoverFacts::Worker { node, idle: None }) = pod.mover_facts()? else { return None };
            let is_spare = self.is_its_spare(pod);
            let is_able = !pod.terminating
                && self.only_on.is_none_or(|only| only == node)
                && (is_spare || self.movers.iter().any(|mover| pod.label(MOVER_LABEL) == Some(mover.name())))
                && (!self.as_root || pod.label(ROOT_LABEL) == Some("true"))
                && claims.iter().all(|claim| mounts.claims.contains(claim));
            let worker = || WorkerRef {
                name: pod.name().to_owned(),
                uid: pod.uid.to_string(),
                node_name: node.clone(),
            };
            is_able.then(|| (worker(), is_spare))
        });
        Ok(able.max_by_key(|(worker, is_spare)| (!is_spare, Key::of(&worker.node_name).and(uid))))
    }

    /// Why there is none.
    pub fn waits(&self, view: &View) -> Seen<Vec<Finding>> {
        let message = match self.only_on {
            _ if self.movers.is_empty() => "there is none; create one".to_owned(),
            Some(node) => format!(
                "node {node}, which has the job storage, has no ready worker that mounts the file system yet"
            ),
            None => "no ready worker mounts both file systems yet".to_owned(),
        };
        let workers = facts::workers(None, view)?;
        let spares = workers.iter().filter(|pod| self.is_its_spare(pod)).filter_map(|pod| {
            let (_, MoverFacts::Worker { idle: Some(cause), .. }) = pod.mover_facts()? else { return None };
            let message =
                format!("mounts only what this copy needs, and is not ready: {cause}; see its Events");
            Some(finding::about(Reason::Rollout, pod, message))
        });
        let movers = self.movers.iter().filter_map(|mover| mover.own::<Mover>());
        let causes = spares.chain(movers.flat_map(|mover| mover.status.blockers.clone()));
        Ok([finding::named(Reason::NoWorker, &MOVER, "", "", message)].into_iter().chain(causes).collect())
    }

    pub fn is_worker_coming(&self, view: &View) -> Seen<bool> {
        for claim in self.claims(view) {
            let found = view.get(&SHARED_CLAIM, view.home(), &claim, Look::Live)?;
            if found.is_none_or(|claim| claim.terminating) {
                return Ok(false);
            }
        }
        for mover in self.movers {
            let found =
                view.get(&kinds::DAEMON_SET, view.home(), &daemon_set_name(mover.name()), Look::Live)?;
            let crew = found.as_ref().and_then(|found| found.mover_facts());
            if !matches!(crew, Some((_, MoverFacts::DaemonSet { wanted: Some(0), .. }))) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn claims(&self, view: &View) -> impl Iterator<Item = String> {
        self.file_systems.iter().map(|name| Pair::of_workers(name, view).claim())
    }

    fn is_its_spare(&self, pod: &Object) -> bool {
        let Some(crew) = pod.label(MOVER_LABEL).filter(|crew| crew.contains('_')) else { return false };
        self.movers.iter().any(|mover| crew == spare::crew(mover.name(), self.file_systems))
    }
}
