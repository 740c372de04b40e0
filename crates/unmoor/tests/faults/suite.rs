//! Spreads the runs over a few sandboxes, and reports on them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::Write;
use std::rc::Rc;
use std::time::Instant;

use anyhow::{Result, ensure};
use futures::future::try_join_all;
use unmoor_sandbox::Tier;

use crate::fault::Fault;
use crate::rig::Rig;
use crate::run::{Outcome, Run};
use crate::scenarios::{self, Cast};
use crate::selection::{Selection, is_always_run, runs_of};

/// A run spends much of its time waiting, so this many keep two cores busy.
const RIGS: usize = 3;
/// A failing run can take a minute, and more of them would say little more.
const ENOUGH_FAILURES: usize = 6;
const RUNS_PER_PROGRESS_LINE: usize = 50;

#[tokio::test(flavor = "multi_thread")]
async fn the_promises_hold_under_faults() -> Result<()> {
    let (selection, started) = (Selection::from_env()?, Instant::now());
    let mut rigs = vec![None; RIGS];

    let has_devices = Tier::Devices.available();
    let playable = scenarios::ALL.iter().filter(|scenario| scenario.cast == Cast::Operator || has_devices);
    let clean = playable.filter(|scenario| selection.may_include(scenario)).map(|scenario| Run {
        scenario,
        fault: Fault::None,
        expected: None,
    });
    let mut results = perform_all(&mut rigs, clean.collect()).await?;
    let mut runs = Vec::new();
    for (run, clean) in &results {
        runs.extend(runs_of(run.scenario, clean)?);
    }
    let possible = runs.iter().chain(results.iter().map(|(run, _)| run)).map(|run| run.fault.class());
    let mut table = BTreeMap::<_, Tally>::new();
    possible.for_each(|class| table.entry(class).or_default().possible += 1);
    results.extend(perform_all(&mut rigs, selection.pick(runs)?).await?);

    results.iter().for_each(|(run, outcome)| table.entry(run.fault.class()).or_default().count(outcome));
    print_table(&table, &results);
    say(&format!("{} runs in {:.0?}", results.len(), started.elapsed()));

    let failed = names(&results, |_, outcome| outcome.failure.is_some());
    ensure!(failed.is_empty(), "runs failed; replay them with UNMOOR_FAULTS={failed}");
    let missed = names(&results, |run, outcome| is_always_run(run) && !outcome.fired);
    ensure!(missed.is_empty(), "these runs test a safeguard, but their fault never fired: {missed}");
    if !matches!(selection, Selection::Named(_)) {
        for (class, tally) in table {
            ensure!(tally.fired > 0, "no fault of the class {class} fired");
        }
    }
    Ok(())
}

/// Gives the outcomes in the order of `runs`, so that a seed always draws from the same list.
async fn perform_all(rigs: &mut [Option<Rc<Rig>>], runs: Vec<Run>) -> Result<Vec<(Run, Outcome)>> {
    let total = runs.len();
    let (queue, failures) = (RefCell::new(runs.into_iter().enumerate()), Cell::new(0));
    let next = || queue.borrow_mut().next().filter(|_| failures.get() < ENOUGH_FAILURES);
    let work = async |slot: &mut Option<Rc<Rig>>| {
        let mut results = Vec::new();
        while let Some((place, run)) = next() {
            if (place + 1) % RUNS_PER_PROGRESS_LINE == 0 {
                say(&format!("run {} of {total}: {}", place + 1, run.name()));
            }
            let rig = match slot.take() {
                Some(rig) => rig,
                None => Rc::new(Rig::start().await?),
            };
            let mut outcome = run.perform(&rig).await.unwrap_or_else(|error| Outcome {
                failure: Some(format!("  the harness failed: {error:#}")),
                ..Outcome::default()
            });
            match &outcome.failure {
                None => *slot = Some(rig),
                Some(failure) => {
                    failures.set(failures.get() + 1);
                    say(&format!("\nFAILED; replay with UNMOOR_FAULTS={}\n{failure}", run.name()));
                }
            }
            // Only a clean run's log is read again, and all of them would fill the memory.
            if run.fault != Fault::None {
                outcome.log = Vec::new();
            }
            results.push((place, (run, outcome)));
        }
        anyhow::Ok(results)
    };
    let results = try_join_all(rigs.iter_mut().map(work)).await?;
    Ok(results.into_iter().flatten().collect::<BTreeMap<_, _>>().into_values().collect())
}

#[derive(Default)]
struct Tally {
    possible: usize,
    run: usize,
    fired: usize,
    failed: usize,
}

impl Tally {
    fn count(&mut self, outcome: &Outcome) {
        self.run += 1;
        self.fired += usize::from(outcome.fired);
        self.failed += usize::from(outcome.failure.is_some());
    }
}

fn print_table(table: &BTreeMap<String, Tally>, results: &[(Run, Outcome)]) {
    let mut total = Tally { possible: table.values().map(|tally| tally.possible).sum(), ..Tally::default() };
    results.iter().for_each(|(_, outcome)| total.count(outcome));
    say(&format!("\n{:<22}{:>9}{:>7}{:>7}{:>7}", "fault", "possible", "run", "fired", "failed"));
    for (class, tally) in
        table.iter().map(|(class, tally)| (class.as_str(), tally)).chain([("total", &total)])
    {
        let Tally { possible, run, fired, failed } = tally;
        say(&format!("{class:<22}{possible:>9}{run:>7}{fired:>7}{failed:>7}"));
    }
}

fn names(results: &[(Run, Outcome)], wanted: impl Fn(&Run, &Outcome) -> bool) -> String {
    let names = results.iter().filter(|(run, outcome)| wanted(run, outcome)).map(|(run, _)| run.name());
    names.collect::<Vec<_>>().join(",")
}

/// Unlike `eprintln!`, this shows at once, and also when the test passes.
fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
