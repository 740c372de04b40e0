//! Spare workers, which mount only what one copy needs.
//!
//! A pod starts only once all of its volumes are mounted, so one dead file system stops every worker that has them
//! all. A movement that finds those stuck names its file systems in its status, and each DataMover then runs a
//! second DaemonSet with just these, for as long as a movement names them.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use unmoor_api::names::MOVER_LABEL;
use unmoor_api::{DataMoverSpec, LabelOperator};
use unmoor_core::{Action, Key, Look, MoverFacts, Object, Query, Requirement, Scope, Seen, View, kinds};

use super::facts::{MOVEMENT, Movement, Mover, WANTS_SPARE};
use super::template;
use super::template::Mounted;
use crate::file_system::pair::Pair;

/// Longer than it takes to replace workers that have no trouble.
const PATIENCE: SignedDuration = SignedDuration::from_secs(15);

/// The label of a DataMover's spares for these file systems. No name has an underscore.
pub fn crew(mover: &str, file_systems: &[String]) -> String {
    let digest = file_systems.iter().fold(Key::of(mover), |key, name| key.and(name));
    format!("{mover}_{:.8}", digest.to_string())
}

/// From when a copy that has no worker asks for a spare. `None` while every DataMover is ready.
pub fn due(movers: &[Arc<Object>]) -> Option<Timestamp> {
    let conditions =
        movers.iter().filter_map(|mover| mover.own::<Mover>()).flat_map(|mover| &mover.status.conditions);
    let unready = conditions.filter(|condition| condition.type_ == "Ready" && condition.status != "True");
    unready.filter_map(|condition| condition.last_transition_time.0.checked_add(PATIENCE).ok()).min()
}

/// The DaemonSets of the spares of the DataMover with this name.
pub fn daemon_sets(mover: &str, view: &View) -> Seen<Vec<Arc<Object>>> {
    let mut query = Query::new(&kinds::DAEMON_SET, Scope::All, Look::Live).within(view.home());
    query.labels.push(Requirement {
        key: MOVER_LABEL.to_owned(),
        operator: LabelOperator::Exists,
        values: Vec::new(),
    });
    let is_its = |found: &&Arc<Object>| {
        found.label(MOVER_LABEL).and_then(|crew| crew.split_once('_')).is_some_and(|(of, _)| of == mover)
    };
    Ok(view.list(&query)?.iter().filter(is_its).cloned().collect())
}

/// `mounts` are those of the ordinary workers.
pub fn upkeep(mover: &Object, spec: &DataMoverSpec, mounts: &[Mounted], view: &View) -> Seen<Vec<Action>> {
    let movements = view.list(&Query::new(&MOVEMENT, Scope::linked([WANTS_SPARE]), Look::Live))?;
    let wanted: BTreeSet<&[String]> =
        movements.iter().filter_map(|it| it.own::<Movement>()?.spare_mounts()).collect();
    let (mut unwanted, mut actions) = (daemon_sets(mover.name(), view)?, Vec::new());
    for file_systems in wanted {
        let mount = |name: &String| {
            mounts.iter().find(|it| it.claim == Pair::of_workers(name, view).claim()).cloned()
        };
        let Some(own) = file_systems.iter().map(mount).collect::<Option<Vec<Mounted>>>() else { continue };
        let crew = crew(mover.name(), file_systems);
        let (body, digest) = template::daemon_set(&crew, spec, &own);
        let is_outdated = |found: &Object| matches!(found.mover_facts(), Some((_, MoverFacts::DaemonSet { template, .. })) if *template != digest);
        actions.extend(
            match unwanted.extract_if(.., |found| found.label(MOVER_LABEL) == Some(&crew)).next() {
                Some(found) => is_outdated(&found).then(|| Action::set_spec(&found, &body)),
                // With nothing to leave out, a spare would be stuck too.
                None => (own.len() < mounts.len()).then(|| template::create(mover, &crew, body, view)),
            },
        );
    }
    actions.extend(unwanted.iter().filter_map(|found| Action::discard(found)));
    Ok(actions)
}
