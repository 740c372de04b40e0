//! The test itself: a sample of the runs, those that are named, or [all of them](crate::full).

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use unmoor_sandbox::Tier;

use crate::crew::Crew;
use crate::full;
use crate::report::{Report, Verdict, say};
use crate::rig::BINARY;
use crate::run::Run;
use crate::scenarios::{self, Cast, Scenario};
use crate::selection::{Selection, faults_of, variable};

/// A run spends much of its time waiting. More rigs would not repay their start within a sample.
const RIGS: usize = 3;

#[tokio::test(flavor = "multi_thread")]
async fn the_promises_hold_under_faults() -> Result<()> {
    let (has_devices, started) = (Tier::Devices.available(), Instant::now());
    let playable = scenarios::ALL.iter().filter(|scenario| scenario.cast == Cast::Operator || has_devices);
    let result = match variable("UNMOOR_FAULTS").as_deref() {
        Some("full") => full::perform(playable.collect()).await,
        _ => perform(Selection::from_env()?, playable).await,
    };
    say(&format!("The runs took {:.0?}.", started.elapsed()));
    result
}

async fn perform(selection: Selection, playable: impl Iterator<Item = &'static Scenario>) -> Result<()> {
    let mut crew = Crew::new(Path::new(BINARY), RIGS);
    let mut runs: Vec<Run> = playable.filter(|it| selection.may_include(it)).map(Run::clean).collect();
    let mut results = crew.perform(runs.clone(), |_, _| Ok(())).await?;
    let mut faulted = Vec::new();
    for (Run { scenario, .. }, clean) in results.iter().filter(|(_, clean)| clean.failure.is_none()) {
        faulted.extend(
            faults_of(scenario, clean)?.into_iter().map(|fault| Run::faulted(scenario, fault, clean)),
        );
    }
    runs.extend(faulted.iter().cloned());
    results.extend(crew.perform(selection.pick(faulted)?, |_, _| Ok(())).await?);

    let verdicts: BTreeMap<_, _> =
        results.iter().map(|(run, ended)| (run.name(), Verdict::of(ended))).collect();
    let report = Report::new(runs, |name| verdicts.get(name).copied());
    say(&report.table());
    report.check()?;
    let idle = report.classes_that_never_fired();
    ensure!(idle.is_empty() || matches!(selection, Selection::Named(_)), "no fault fired of {idle:?}");
    Ok(())
}
