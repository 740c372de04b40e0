//! `copy_in` and `copy_out`: one DataMovement for each node that has a part of the storage.

use std::collections::BTreeMap;

use serde_json::json;
use unmoor_api::names::{API_VERSION, OWNER_UID_LABEL};
use unmoor_api::{DataMovementSpec, Endpoint, MovementResult, Reason, VolumeRef, WorkflowState};
use unmoor_core::{Action, Object, Work, finding};

use super::directive::Place;
use super::halt::{Halt, settle};
use super::job::Job;
use super::report::DirectiveResult;
use super::storage::Part;
use super::{Directive, folder, mounts};
use crate::movement::{ABOUT_TO_START, MOVEMENT, Movement};

/// One end of a copy.
enum End<'a> {
    /// A path on a shared file system.
    Shared(String),
    /// A path within the storage of a directive.
    Local(&'a Directive, Vec<Part>, &'a str),
}

/// The result of each copy of this state, by its directive's index.
pub fn run(job: &Job, state: WorkflowState) -> BTreeMap<usize, DirectiveResult> {
    let copies = Vec::from_iter(job.parsed().filter_map(|(index, directive)| match directive {
        Directive::Copy(_, places) if job.works_in(directive, state) => Some((index, places)),
        _ => None,
    }));
    let outcomes = Vec::from_iter(copies.iter().map(|(index, places)| {
        on_each_node(job, *index, places).unwrap_or_else(|halt| vec![settle(Err(halt))])
    }));
    let is_going = outcomes.iter().flatten().flatten().any(|work| !work.is_done());
    let has_succeeded = !is_going && outcomes.iter().flatten().all(Result::is_ok);
    let result = |(index, places): (usize, &[Place; 2]), outcomes: Vec<DirectiveResult>| {
        let (mut work, mut failures) = (Work::default(), Vec::new());
        outcomes
            .into_iter()
            .for_each(|outcome| outcome.map_or_else(|why| failures.push(why), |more| work.add(more)));
        let failure = failures.first().map(|first| match failures.len() {
            1 => first.clone(),
            count => format!("{first} (and on {} more nodes)", count - 1),
        });
        (
            index,
            match failure {
                // One failure must not cost the results that the other copies can still save.
                Some(why) if is_going && state == WorkflowState::DataOut => {
                    work.waiting_for.push(finding::about(Reason::DirectiveFailed, job.object, why));
                    Ok(work)
                }
                Some(why) => Err(why),
                // The copies share their mounts, which go when the last has succeeded.
                None if has_succeeded => Ok(unmount(job, places)),
                None => Ok(work),
            },
        )
    };
    copies.into_iter().zip(outcomes).map(|(copy, outcomes)| result(copy, outcomes)).collect()
}

fn unmount(job: &Job, places: &[Place; 2]) -> Work {
    let mut work = Work::default();
    for (index, storage) in places.iter().filter_map(|place| job.behind(place.variable.as_deref()?)) {
        work.add(
            mounts::remove(job, index, storage, |id| id == job.mount_id(true)).unwrap_or_else(Work::waiting),
        );
    }
    work
}

fn end<'a>(job: &Job<'a>, place: &'a Place) -> Result<End<'a>, Halt> {
    let Some((index, directive)) = place.variable.as_deref().and_then(|variable| job.behind(variable)) else {
        return Ok(End::Shared(place.path.clone()));
    };
    match job.storage(index, directive)? {
        Some(found) if found.spec.folder.is_some() => {
            let inside = if place.path == "/" { "" } else { &place.path };
            Ok(End::Shared(folder::in_workers(&found.spec, job.view)?? + inside))
        }
        _ => Ok(End::Local(directive, job.parts(index, directive)?, &place.path)),
    }
}

fn on_each_node(job: &Job, index: usize, places: &[Place; 2]) -> Result<Vec<DirectiveResult>, Halt> {
    let (source, destination, movements) =
        (end(job, &places[0])?, end(job, &places[1])?, job.movements(index)?);
    if let (End::Local(_, parts, _), End::Local(..), Ok(Directive::Copy(WorkflowState::DataOut, _))) =
        (&source, &destination, &job.directives[index])
        && let Some(part) = parts.iter().find(|part| destination.part(Some(&part.node)).is_none())
    {
        return Err(
            format!("the source has a part on node {}, and the destination has none", part.node).into()
        );
    }
    let nodes: Vec<(usize, Option<&str>)> = match (&source, &destination) {
        (End::Shared(_), End::Shared(_)) => vec![(0, None)],
        (End::Local(_, parts, _), other) | (other, End::Local(_, parts, _)) => {
            let all = parts.iter().map(|part| Some(part.node.as_str())).enumerate();
            all.filter(|(_, node)| matches!(other, End::Shared(_)) || other.part(*node).is_some()).collect()
        }
    };
    let copy = |(part, node): (usize, Option<&str>)| {
        let outcome = match movements.get(&part) {
            None if [&source, &destination]
                .iter()
                .filter_map(|end| end.part(node))
                .any(|it| job.never_got(it)) =>
            {
                Ok(Work::default())
            }
            Some(found) => follow(found, node),
            None => start(job, &job.child_name(index, part), [&source, &destination], node),
        };
        let is_over = outcome.as_ref().is_ok_and(Work::is_done);
        if !is_over && node.is_some_and(|node| job.does_without(node)) {
            Ok(Work::default())
        } else {
            settle(outcome)
        }
    };
    Ok(nodes.into_iter().map(copy).collect())
}

impl End<'_> {
    fn part(&self, node: Option<&str>) -> Option<&Part> {
        let End::Local(_, parts, _) = self else { return None };
        parts.iter().find(|part| Some(part.node.as_str()) == node)
    }

    /// Once it is mounted.
    fn endpoint(&self, job: &Job, node: Option<&str>) -> Result<Endpoint, Halt> {
        let (path, volume_ref) = match (self, self.part(node)) {
            (End::Local(directive, _, path), Some(part)) => {
                mounts::mount(job, directive, part, true)?;
                (*path, Some(VolumeRef { name: part.name.clone() }))
            }
            (End::Local(..), None) => return Err("its storage has gone".to_owned().into()),
            (End::Shared(path), _) => (path.as_str(), None),
        };
        Ok(Endpoint { volume_ref, path: path.to_owned() })
    }
}

/// What is left of a movement that exists.
fn follow(found: &Object, node: Option<&str>) -> Result<Work, Halt> {
    let status = found.own::<Movement>().map(|movement| movement.status.clone()).unwrap_or_default();
    let place = node.map(|node| format!(" on node {node}")).unwrap_or_default();
    match status.status {
        Some(MovementResult::Success) => Ok(Work::default()),
        Some(result) => Err(format!("{found} ended as {result:?}{place}: {}", status.message).into()),
        None => {
            let done =
                status.progress.map(|it| format!(", {}% done", it.percent / 10 * 10)).unwrap_or_default();
            let copying = finding::about(Reason::Copying, found, format!("is copying{place}{done}"));
            let causes = status.blockers.into_iter().filter(|blocker| blocker.message != ABOUT_TO_START);
            Ok(Work { actions: Vec::new(), waiting_for: causes.chain([copying]).collect() })
        }
    }
}

fn start(job: &Job, name: &str, [from, to]: [&End; 2], node: Option<&str>) -> Result<Work, Halt> {
    let (object, spec) = (job.object, job.spec);
    let (source, mut destination, mut exact) = (from.endpoint(job, node)?, to.endpoint(job, node)?, false);
    if let (End::Local(directive, parts, path), End::Shared(folder), Some(node)) = (from, to, node)
        && parts.len() > 1
    {
        // Named exactly, so that it lands in one place whether or not the node's folder exists yet.
        let last =
            path.rsplit('/').find(|name| !name.is_empty()).or(directive.mounted().map(|(name, _)| name));
        let inside = last.filter(|name| *name != ".").map(|name| format!("/{name}")).unwrap_or_default();
        (destination.path, exact) = (format!("{}/{node}{inside}", folder.trim_end_matches('/')), true);
    }
    // It holds no data, so the garbage collector may take one that was created too late.
    let owner = json!({"apiVersion": API_VERSION, "kind": object.kind.name(), "name": object.name(), "uid": object.uid, "controller": true});
    let metadata = json!({
        "namespace": object.namespace(), "name": name, "labels": {OWNER_UID_LABEL: object.uid}, "ownerReferences": [owner],
    });
    let spec = DataMovementSpec {
        source,
        destination,
        user_id: spec.user_id,
        group_id: spec.group_id,
        supplementary_group_ids: spec.supplementary_group_ids.clone(),
        exact,
        ..DataMovementSpec::default()
    };
    Ok(Work::doing([Action::create_from(&MOVEMENT, json!({"metadata": metadata, "spec": spec}))]))
}
