//! Keeps a DataMover's DaemonSet, and says what its rollout waits for.

use unmoor_api::names::{FILE_SYSTEM_FINALIZER, SOURCE_LABEL, TEMPLATE_LABEL};
use unmoor_api::{DataMoverSpec, Finding, MoverStatus, Reason};
use unmoor_core::finding::{self, Conditions, SHOWN};
use unmoor_core::sequence::Work;
use unmoor_core::{
    Action, KindSpec, Look, MoverFacts, Object, Plan, Planner, Seen, StatusWrite, View, each, kinds,
};

use super::facts::{MOVER, Mover};
use super::template::{Mounted, daemon_set_name};
use super::{facts, spare, template};
use crate::file_system::facts::{FileSystem, SHARED_CLAIM, folders_on};
use crate::file_system::overlap::overlap;
use crate::file_system::pair::Pair;
use crate::file_system::{FILE_SYSTEM, pair};

#[derive(Default)]
struct Rollout {
    work: Work,
    /// They have no bearing on whether the DataMover is ready.
    spares: Vec<Action>,
    wanted: i64,
    ready: i64,
}

pub static MOVER_SPEC: KindSpec = KindSpec {
    blockers: Some(|object| object.own::<Mover>().map_or(&[], |facts| &facts.status.blockers)),
    ..KindSpec::new(&MOVER, facts::read_mover)
};

pub static MOVER_PLANNER: Planner = Planner {
    name: "mover",
    watches: &[],
    affected: each::<Mover>,
    plan: |id, view, ()| plan(id.name(), view),
};

fn plan(name: &str, view: &View) -> Plan {
    let Ok(found) = view.get(&MOVER, "", name, Look::Live) else { return Plan::default() };
    let daemon_set = view.get(&kinds::DAEMON_SET, view.home(), &daemon_set_name(name), Look::Live);
    // The garbage collector does this too, but learns of a new kind only after half a minute.
    let owner = |daemon_set: &Object| {
        daemon_set.parents.iter().find(|parent| parent.kind == *MOVER).map(|parent| parent.uid.clone())
    };
    let spares = spare::daemon_sets(name, view).unwrap_or_default();
    let strays =
        daemon_set.iter().flatten().chain(&spares).filter(|ours| {
            owner(ours).is_some_and(|uid| found.as_ref().is_none_or(|found| *found.uid != uid))
        });
    let stray = Plan::doing(strays.filter_map(|stray| Action::discard(stray)));
    let Some((object, mover)) = found
        .as_deref()
        .filter(|found| !found.terminating)
        .and_then(|found| Some((found, found.own::<Mover>()?)))
    else {
        return Plan { forget: true, ..stray };
    };
    if !stray.actions.is_empty() {
        return stray;
    }
    let rollout = daemon_set.and_then(|daemon_set| {
        let mounts = mounts(view)?;
        let spares = spare::upkeep(object, &mover.spec, &mounts, view)?;
        Ok(Rollout { spares, ..roll_out(object, &mover.spec, daemon_set.as_deref(), &mounts, view)? })
    });
    let Rollout { work, spares, wanted, ready } =
        rollout.unwrap_or_else(|unknown| Rollout { work: Work::waiting(unknown), ..Rollout::default() });
    let blockers: Vec<Finding> =
        view.refusals().map(|(_, refusal)| refusal).chain(work.waiting_for).collect();

    let (earlier, now) = (&mover.status, view.inputs.now);
    let conditions = Conditions { earlier: &earlier.conditions, generation: object.generation, now };
    let is_ready = blockers.is_empty() && work.actions.is_empty();
    let summary =
        finding::summary(&blockers).unwrap_or((if is_ready { "Ready" } else { "Pending" }, String::new()));
    let status = MoverStatus {
        observed_generation: Some(object.generation),
        conditions: vec![conditions.make("Ready", is_ready, summary)],
        blocker_count: blockers.len() as i64,
        blockers: finding::dated(blockers, SHOWN, &earlier.blockers, now),
        workers: wanted,
        ready_workers: ready,
    };
    let report = (status != *earlier).then(|| StatusWrite::new(object, &status, Vec::new()));
    Plan { status: report.into_iter().collect(), ..Plan::doing(work.actions.into_iter().chain(spares)) }
}

fn roll_out(
    object: &Object,
    spec: &DataMoverSpec,
    daemon_set: Option<&Object>,
    mounts: &[Mounted],
    view: &View,
) -> Seen<Rollout> {
    let name = object.name();
    let (body, digest) = template::daemon_set(name, spec, mounts);
    let mut rollout = Rollout::default();
    let Some(daemon_set) = daemon_set else {
        rollout.work.actions.push(template::create(object, name, body, view));
        return Ok(rollout);
    };
    let about = |reason: Reason, message: &str| finding::about(reason, daemon_set, message);
    let Some((named, MoverFacts::DaemonSet { template, wanted })) = daemon_set.mover_facts() else {
        return Err(about(Reason::NameTaken, "exists, and is not this DataMover's").into());
    };
    if daemon_set.terminating {
        return Err(finding::terminating(daemon_set).into());
    }
    if *template != digest || !named.claims.iter().eq(mounts.iter().map(|mount| &mount.claim)) {
        rollout.work.actions.push(Action::set_spec(daemon_set, &body));
        return Ok(rollout);
    }
    let workers = facts::workers(Some(name), view)?;
    rollout.work.waiting_for = workers.iter().filter_map(|worker| delay(worker, &digest)).collect();
    rollout.wanted = wanted.unwrap_or(workers.len() as i64);
    rollout.ready = (workers.len() - rollout.work.waiting_for.len()) as i64;
    rollout.work.waiting_for.extend(match wanted {
        None => Some(about(
            Reason::Rollout,
            "has a new template, which kube-controller-manager has yet to act on",
        )),
        Some(0) => Some(about(Reason::NoWorker, "has no node to run on; check nodeSelector and tolerations")),
        Some(wanted) if *wanted > workers.len() as i64 => {
            Some(about(Reason::Rollout, "has yet to create a pod; if that lasts, see its Events"))
        }
        Some(_) => None,
    });
    Ok(rollout)
}

/// Why a pod does not count as a ready worker.
fn delay(worker: &Object, digest: &str) -> Option<Finding> {
    let (_, MoverFacts::Worker { node, idle }) = worker.mover_facts()? else { return None };
    let message = match idle {
        _ if worker.terminating && !worker.finalizers.is_empty() => finding::terminating(worker).message,
        _ if worker.terminating => format!(
            "is terminating, until the kubelet of node {node} has stopped it, or that Node is deleted"
        ),
        _ if worker.label(TEMPLATE_LABEL) != Some(digest) => {
            "runs an old template, until its DaemonSet replaces it".to_owned()
        }
        Some(cause) => format!("is not ready: {cause}"),
        None => return None,
    };
    Some(finding::about(Reason::Rollout, worker, message))
}

/// Each file system that has a claim for workers. One that is being deleted stays while it has copies or folders.
fn mounts(view: &View) -> Seen<Vec<Mounted>> {
    let mut mounts = Vec::new();
    for object in view.all(&FILE_SYSTEM, Look::Live)?.iter() {
        let Some(spec) = object.own::<FileSystem>().map(|facts| &facts.spec) else { continue };
        let name = Pair::of_workers(object.name(), view).claim();
        let claim = view.get(&SHARED_CLAIM, view.home(), &name, Look::Live)?;
        if claim.is_some_and(|claim| {
            !claim.terminating
                && claim.claim().is_some_and(|facts| facts.is_bound)
                && claim.label(SOURCE_LABEL) == Some(&pair::digest(spec))
        }) && object.has_finalizer(FILE_SYSTEM_FINALIZER)
            && overlap(object, view, Look::Live)?.is_none()
            && (!object.terminating
                || !facts::movements_on(object.name(), view)?.is_empty()
                || !folders_on(object.name(), view)?.is_empty())
        {
            mounts.push(Mounted { claim: name, root: spec.mount_root.clone() });
        }
    }
    Ok(mounts)
}
