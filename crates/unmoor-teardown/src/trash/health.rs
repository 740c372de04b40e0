//! What the trash holds, and where it fails to do its job.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::HashMap;
use serde::Serialize;
use unmoor_api::names::TRASH_FINALIZER;
use unmoor_core::{Look, Object, Seen, View, kinds};

use super::{Need, Trashed, limit};

#[derive(Debug, Default, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    /// The capacity in the trash, by the claims' namespaces.
    pub bytes: BTreeMap<String, u64>,
    /// The part of it that is beyond its classes' limits.
    pub bytes_over_limit: BTreeMap<String, u64>,
    /// Bound claims that ask for the trash, and whose volumes it would not save now.
    pub uncovered_claims: u64,
    /// The classes whose trash was taken off in the last day.
    pub classes_removed: Vec<String>,
    /// For how long the oldest volume that has expired or is purged has stayed.
    pub purge_overdue_seconds: u64,
}

impl Health {
    /// From the cache, with one query for each kind.
    pub fn take(view: &View) -> Seen<Health> {
        let [claims, volumes, classes] =
            [&kinds::CLAIM, &kinds::VOLUME, &kinds::CLASS].map(|kind| view.all(kind, Look::Cached));
        let (claims, volumes, classes) = (claims?, volumes?, classes?);
        let named = |all: &[Arc<Object>], name: &str| {
            all.binary_search_by(|object| object.name().cmp(name)).ok().map(|place| all[place].clone())
        };
        let (mut health, mut shelves) = (Health::default(), HashMap::<_, u64>::default());
        for (object, volume) in volumes.iter().filter_map(|object| Some((object, object.volume()?))) {
            let due = match Trashed::of(object) {
                Some(trashed) => {
                    let shelf = shelves
                        .entry((volume.claim_name().0, &trashed.mark.namespace_uid, &volume.class))
                        .or_default();
                    *shelf = shelf.saturating_add(volume.bytes);
                    trashed.expires().filter(|_| trashed.reprieve(view) == Ok(None))
                }
                None => volume.purged_at.filter(|_| !volume.retained && volume.phase != "Bound"),
            };
            let late = due.map_or(0, |due| view.inputs.now.duration_since(due).as_secs());
            health.purge_overdue_seconds = health.purge_overdue_seconds.max(late.try_into().unwrap_or(0));
        }
        for ((namespace, _, class), bytes) in shelves {
            let over = named(&classes, class)
                .as_deref()
                .and_then(limit::of)
                .map(|limit| bytes.saturating_sub(limit));
            for (sums, bytes) in [(&mut health.bytes, Some(bytes)), (&mut health.bytes_over_limit, over)] {
                bytes.inspect(|bytes| {
                    let sum = sums.entry(namespace.to_owned()).or_default();
                    *sum = sum.saturating_add(*bytes);
                });
            }
        }
        let is_uncovered = |claim: &Object| {
            let facts = claim.claim().filter(|facts| facts.is_bound)?;
            let volume = named(&volumes, claim.bound_volume()?)
                .filter(|it| it.volume().is_some_and(|it| !it.retained))?;
            let need = Need::new(claim, named(&classes, &facts.class).as_deref(), Some(&volume));
            Some(need.wants_trash() && !(need.saves(&volume) && claim.has_finalizer(TRASH_FINALIZER)))
        };
        health.uncovered_claims =
            claims.iter().filter(|claim| is_uncovered(claim) == Some(true)).count() as u64;
        let removed =
            classes.iter().filter(|class| class.class().is_some_and(|class| class.trash_removed.is_some()));
        health.classes_removed = removed.map(|class| class.name().to_owned()).collect();
        Ok(health)
    }
}
