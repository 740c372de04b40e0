//! The operator's gauges, which are read from the index.

use prometheus::Result;
use unmoor_core::Kinds;
use unmoor_plan::census::{Blockers, Census, TrashHealth};
use unmoor_runtime::{Index, Scrape};

const LEADER: &str = "Whether this replica is the one at work";

/// A standby watches nothing.
pub fn of_standby(scrape: &Scrape) -> Result<()> {
    scrape.gauge("leader", LEADER, 0)
}

pub fn of_leader(scrape: &Scrape, index: &Index, kinds: &Kinds) -> Result<()> {
    scrape.gauge("leader", LEADER, 1)?;
    let unreadable = index.unreadable_roots().len() as u64;
    scrape.gauge("unreadable_kinds", "Kinds that the operator needs, and has not read", unreadable)?;
    census(scrape, &index.view(|view| Census::take(kinds, view)))
}

fn census(scrape: &Scrape, census: &Census) -> Result<()> {
    if let Some(uninstalling) = census.uninstalling {
        scrape.gauge("uninstalling", "Whether operators stand down for an uninstall", uninstalling.into())?;
    }
    let policies = census
        .policies
        .iter()
        .flat_map(|roll| [(["true"], roll.up.len() as u64), (["false"], roll.down.len() as u64)]);
    scrape.gauges("policies", "TeardownPolicies", ["ready"], policies)?;
    let phases = census.teardowns.iter().flat_map(|teardowns| teardowns.by_phase());
    scrape.gauges("teardowns", "Teardowns", ["phase"], phases.map(|(phase, count)| ([phase], count)))?;

    let blockers = |value: fn(&Blockers) -> u64| {
        census.blockers.iter().map(move |group| ([group.kind, group.reason], value(group)))
    };
    let (labels, ages) = (["kind", "reason"], blockers(|group| group.age_seconds));
    scrape.gauges("blockers", "Blockers that statuses list", labels, blockers(|group| group.count))?;
    scrape.gauges("blocker_age_seconds", "Age of the oldest blocker", labels, ages)?;

    let kept = || census.kept.by_state().into_iter().filter_map(|(state, amount)| Some(([state], amount?)));
    let volumes = kept().map(|(state, amount)| (state, amount.volumes));
    scrape.gauges("kept_volumes", "Volumes that have outlived their claims", ["state"], volumes)?;
    let bytes = kept().map(|(state, amount)| (state, amount.bytes));
    scrape.gauges("kept_bytes", "Capacity of the kept volumes", ["state"], bytes)?;
    census.trash.as_ref().map_or(Ok(()), |trash| self::trash(scrape, trash))
}

/// Prometheus gives `namespace` to the operator's own pod.
fn trash(scrape: &Scrape, trash: &TrashHealth) -> Result<()> {
    for (name, help, sums) in [
        ("trash_bytes", "Capacity of the volumes in the trash", &trash.bytes),
        (
            "trash_over_limit_bytes",
            "The part of it that is beyond its classes' limits",
            &trash.bytes_over_limit,
        ),
    ] {
        scrape.gauges(
            name,
            help,
            ["claim_namespace"],
            sums.iter().map(|(name, bytes)| ([&**name], *bytes)),
        )?;
    }
    scrape.gauge(
        "trash_uncovered_claims",
        "Claims that ask for the trash and would not go there",
        trash.uncovered_claims,
    )?;
    let removed = trash.classes_removed.iter().map(|class| ([&**class], 1));
    scrape.gauges(
        "trash_removed",
        "Classes that have lost their trash in the last day",
        ["storage_class"],
        removed,
    )?;
    scrape.gauge(
        "trash_purge_overdue_seconds",
        "Age of the oldest purge that is due and not done",
        trash.purge_overdue_seconds,
    )
}
