//! Keeps a file system's claims and volumes as its spec asks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use unmoor_api::names::{FILE_SYSTEM_FINALIZER, FILE_SYSTEM_LABEL, MOVER_LABEL, SOURCE_LABEL};
use unmoor_api::{ClaimState, Finding, LabelOperator, Reason, SharedClaim, SharedFileSystemSpec};
use unmoor_core::finding;
use unmoor_core::sequence::Work;
use unmoor_core::{
    Action, Kind, KindSpec, Look, Object, Plan, Planner, Query, Scope, Seen, SubjectId, Uses, View,
    WatchSpec, each, in_use, kinds,
};

use super::facts::{FILE_SYSTEM, FileSystem, SHARED_CLAIM, SHARED_VOLUME};
use super::overlap::overlap;
use super::pair::Pair;
use super::removal::{Extent, Removal};
use super::{facts, grant, pair, removal, report};
use crate::movement;

/// What exists of one pair.
#[derive(Default)]
struct Found {
    claim: Option<Arc<Object>>,
    volume: Option<Arc<Object>>,
}

#[derive(Default)]
struct Outcome {
    work: Work,
    claims: Vec<SharedClaim>,
}

pub static FILE_SYSTEM_SPEC: KindSpec = KindSpec {
    verbs: &["patch"],
    blockers: Some(|object| object.own::<FileSystem>().map_or(&[], |facts| &facts.status.blockers)),
    takes,
    waits,
    ..KindSpec::new(&FILE_SYSTEM, facts::read)
};

pub static FILE_SYSTEM_PLANNER: Planner = Planner {
    name: "file_system",
    watches: &[WatchSpec::of(&SHARED_CLAIM), WatchSpec::of(&SHARED_VOLUME)],
    affected: |changed, cache| match changed.kind.part() {
        Some(_) => Vec::from_iter(changed.label(FILE_SYSTEM_LABEL).map(SubjectId::named)),
        None => each::<FileSystem>(changed, cache),
    },
    plan: |id, view, ()| plan(id.name(), view),
};

fn takes(object: &Object, view: &View) -> Seen<Vec<Arc<Object>>> {
    let (claims, volumes): (Vec<_>, Vec<_>) =
        survey(object.name(), view)?.into_values().map(|found| (found.claim, found.volume)).unzip();
    Ok(claims.into_iter().chain(volumes).flatten().collect())
}

/// Its workers are left out, since they are replaced without it.
fn waits(object: &Object, view: &View) -> Seen<Vec<Finding>> {
    let claims = Vec::from_iter(survey(object.name(), view)?.into_values().filter_map(|found| found.claim));
    let uses = Uses::find(&claims, view, Look::Live);
    let each = claims.iter().flat_map(|claim| uses.of(claim).iter().map(move |user| (user, claim)));
    let users =
        each.filter(|(user, _)| user.label(MOVER_LABEL).is_none()).map(|(user, claim)| in_use(user, claim));
    Ok(removal::copies(object.name(), Extent::FileSystem, view)?.into_iter().chain(users).collect())
}

fn plan(name: &str, view: &View) -> Plan {
    let Ok(object) = view.get(&FILE_SYSTEM, "", name, Look::Live) else { return Plan::default() };
    let outcome =
        survey(name, view).and_then(|found| match object.as_deref().filter(|object| !object.terminating) {
            Some(object) => maintain(object, found, view),
            None => dismantle(name, object.as_deref(), found, view),
        });
    let Outcome { mut work, claims } =
        outcome.unwrap_or_else(|unknown| Outcome { work: Work::waiting(unknown), claims: Vec::new() });
    work.waiting_for.splice(..0, view.refusals().map(|(_, refusal)| refusal));
    let forget = object.is_none() && claims.is_empty() && work.waiting_for.is_empty();
    let status = object
        .and_then(|object| report::status(&object, claims, work.waiting_for, view))
        .into_iter()
        .collect();
    Plan { forget, status, ..Plan::doing(work.actions) }
}

fn survey(name: &str, view: &View) -> Seen<BTreeMap<Pair, Found>> {
    let labelled = |kind: &Kind| {
        view.list(&Query::new(kind, Scope::All, Look::Live).labelled(
            FILE_SYSTEM_LABEL,
            LabelOperator::In,
            name,
        ))
    };
    let mut found: BTreeMap<Pair, Found> = BTreeMap::new();
    for object in labelled(&SHARED_CLAIM)?.iter().chain(labelled(&SHARED_VOLUME)?.iter()) {
        let Some(found) = Pair::of(object).map(|pair| found.entry(pair).or_default()) else { continue };
        *(if object.claim().is_some() { &mut found.claim } else { &mut found.volume }) = Some(object.clone());
    }
    Ok(found)
}

/// Also clears up after a file system that has gone without its finalizer.
fn dismantle(
    name: &str,
    object: Option<&Object>,
    mut found: BTreeMap<Pair, Found>,
    view: &View,
) -> Seen<Outcome> {
    let mut outcome = Outcome::default();
    if outcome.remove(name, Extent::FileSystem, found.iter(), view) {
        outcome
            .work
            .actions
            .extend(object.and_then(|object| Action::set_finalizer(object, FILE_SYSTEM_FINALIZER, false)));
    } else if let Some(facts) =
        object.filter(|it| it.has_finalizer(FILE_SYSTEM_FINALIZER)).and_then(|it| it.own::<FileSystem>())
        && !facts::folders_on(name, view)?.is_empty()
        && !movement::live_movers(view, Look::Live)?.is_empty()
    {
        // Only a worker can remove the folders that it waits for, and the workers' claim may have gone with a DataMover.
        let (pair, mut workers) = (Pair::of_workers(name, view), Outcome::default());
        workers.provide(&pair, &facts.spec, found.remove(&pair).unwrap_or_default(), view)?;
        outcome.work.add(workers.work);
    }
    Ok(outcome)
}

fn maintain(object: &Object, mut found: BTreeMap<Pair, Found>, view: &View) -> Seen<Outcome> {
    let (name, mut outcome) = (object.name(), Outcome::default());
    let Some(spec) = object.own::<FileSystem>().map(|facts| &facts.spec) else { return Ok(outcome) };
    if let Some(hold) = Action::set_finalizer(object, FILE_SYSTEM_FINALIZER, true) {
        outcome.work = overlap(object, view, Look::Live)?.map_or_else(|| Work::doing([hold]), Work::waiting);
        return Ok(outcome);
    }
    outcome.work.waiting_for.extend(overlap(object, view, Look::Cached)?);
    let granted = spec.namespaces.iter().flat_map(|(namespace, grant)| {
        grant.modes.iter().map(|mode| Pair {
            file_system: name.to_owned(),
            namespace: namespace.clone(),
            mode: *mode,
        })
    });
    let for_workers =
        (!movement::live_movers(view, Look::Live)?.is_empty()).then(|| Pair::of_workers(name, view));
    let wanted: BTreeSet<Pair> = granted.chain(for_workers.clone()).collect();
    let namespaces = Scope::names(wanted.iter().map(|pair| pair.namespace.as_str()));
    let namespaces = view.list(&Query::new(&kinds::NAMESPACE, namespaces, Look::Live))?;
    if let Some(bind) = grant::bind(object, &namespaces) {
        outcome.work.actions.push(bind);
        return Ok(outcome);
    }
    let digest = pair::digest(spec);
    for pair in &wanted {
        let is_current = |object: &Arc<Object>| object.label(SOURCE_LABEL) == Some(&digest);
        let obstacle =
            match namespaces.iter().find(|found| found.name() == pair.namespace && !found.terminating) {
                Some(_) if Some(pair) == for_workers.as_ref() => None,
                Some(namespace) => grant::to_another(object, namespace),
                None => {
                    let message = "does not exist, or is being deleted, and has no claim".to_owned();
                    Some(finding::named(
                        Reason::NamespaceMissing,
                        &kinds::NAMESPACE,
                        "",
                        &pair.namespace,
                        message,
                    ))
                }
            };
        if let Some(obstacle) = obstacle {
            outcome.work.waiting_for.push(obstacle);
            if !found.contains_key(pair) {
                outcome.note(pair, ClaimState::Pending);
            }
        } else if found.get(pair).is_none_or(|found| found.claim.iter().chain(&found.volume).all(is_current))
        {
            outcome.provide(pair, spec, found.remove(pair).unwrap_or_default(), view)?;
        }
    }
    for namespace in found.keys().map(|pair| pair.namespace.as_str()).collect::<BTreeSet<_>>() {
        let extent = if spec.namespaces.contains_key(namespace) {
            Extent::Modes
        } else {
            Extent::Namespace(namespace)
        };
        outcome.remove(name, extent, found.iter().filter(|(pair, _)| pair.namespace == namespace), view);
    }
    outcome.work.waiting_for = finding::distinct(outcome.work.waiting_for);
    Ok(outcome)
}

impl Outcome {
    fn note(&mut self, pair: &Pair, state: ClaimState) {
        self.claims.push(SharedClaim {
            namespace: pair.namespace.clone(),
            mode: pair.mode,
            name: pair.claim(),
            state,
        });
    }

    /// Returns whether nothing is left.
    fn remove<'a>(
        &mut self,
        file_system: &str,
        extent: Extent,
        pairs: impl Iterator<Item = (&'a Pair, &'a Found)>,
        view: &View,
    ) -> bool {
        let mut removal = Removal { file_system, extent, claims: Vec::new(), volumes: Vec::new(), view };
        for (pair, found) in pairs {
            self.note(pair, ClaimState::Terminating);
            removal.claims.extend(found.claim.clone());
            removal.volumes.extend(found.volume.clone());
        }
        let Some(work) = removal.work() else { return true };
        self.work.add(work);
        false
    }

    fn provide(&mut self, pair: &Pair, spec: &SharedFileSystemSpec, found: Found, view: &View) -> Seen<()> {
        // Creating through the part makes the next plan wait for the watch that it reads.
        let create = |kind: &Kind, namespace: &str, name: &str, manifest| {
            Ok::<_, Box<Finding>>(
                match view
                    .get(&kind.whole(), namespace, name, Look::Cached)?
                    .filter(|other| Pair::of(other).as_ref() != Some(pair))
                {
                    Some(other) => Work::waiting(finding::about(
                        Reason::NameTaken,
                        &other,
                        "exists, and is not this file system's",
                    )),
                    None => Work::doing([Action::create_from(kind, manifest)]),
                },
            )
        };
        let facts = found.volume.as_ref().and_then(|volume| volume.volume());
        let leaving = found.claim.iter().chain(&found.volume).find(|object| object.terminating);
        let mut state = ClaimState::Pending;
        let work = match (&found.volume, &found.claim, leaving) {
            (Some(volume), ..) if facts.is_some_and(|facts| !facts.retained) => {
                Work::doing(removal::retain(volume))
            }
            (Some(volume), _, None) if let Some(patch) = pair.make_read_only(spec, volume) => {
                Work::doing([patch])
            }
            (_, _, Some(leaving)) => Work::waiting(finding::terminating(leaving)),
            (None, ..) => create(&SHARED_VOLUME, "", &pair.volume(), pair.volume_manifest(spec))?,
            (Some(_), None, _) => {
                create(&SHARED_CLAIM, &pair.namespace, &pair.claim(), pair.claim_manifest(spec))?
            }
            (Some(_), Some(claim), _) if claim.claim().is_some_and(|facts| facts.is_bound) => {
                state = ClaimState::Ready;
                Work::default()
            }
            (Some(volume), Some(claim), _) => Work {
                actions: pair::rebind(volume, claim).into_iter().collect(),
                waiting_for: vec![finding::about(Reason::Binding, claim, "is not bound yet")],
            },
        };
        self.note(pair, state);
        self.work.add(work);
        Ok(())
    }
}
