//! Every run, in as many pieces as it takes. `cargo xtask test --full` sets the variables.
//!
//! | Variable | Effect |
//! |---|---|
//! | `UNMOOR_FAULT_SHARD=2/8` | only the second eighth of the runs |
//! | `UNMOOR_FAULT_RESUME=this-build` | not the runs that have passed with these very binaries |
//! | `UNMOOR_FAULT_RESUME=any-build` | not the runs that have passed with any |

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use crate::crew::Crew;
use crate::fault::Fault;
use crate::journal::{Journal, Progress, checksum};
use crate::report::{Report, Verdict, say};
use crate::rig::BINARY;
use crate::run::{Outcome, Run};
use crate::scenarios::Scenario;
use crate::selection::{faults_of, turn, variable};

const FOLDER: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/faults");
/// A run spends much of its time waiting.
const RIGS_PER_CORE: usize = 3;
/// Each takes most of a gigabyte.
const MOST_RIGS: usize = 12;

#[derive(Clone, Copy)]
struct Shard {
    number: u32,
    of: u32,
}

impl Shard {
    fn parse(text: &str) -> Result<Shard> {
        let parts = text.split_once('/').and_then(|(number, of)| number.parse().ok().zip(of.parse().ok()));
        let shard = parts.map(|(number, of)| Shard { number, of });
        let shard = shard.filter(|shard| (1..=shard.of).contains(&shard.number));
        shard.with_context(|| format!("{text:?} is no shard: of eight, write 1/8 to 8/8"))
    }

    /// By the name alone, so that no run changes its shard when others come or go.
    fn has(self, run: &Run) -> bool {
        checksum(run.name().as_bytes()) % self.of + 1 == self.number
    }
}

/// The runs that this process is to perform.
struct Piece {
    shard: Shard,
    resumes: bool,
}

impl Piece {
    fn wants(&self, run: &Run, progress: &Progress) -> bool {
        let is_settled = || progress.verdict(&run.name()).is_some_and(|verdict| verdict.settles(run));
        self.shard.has(run) && !(self.resumes && is_settled())
    }

    /// A clean run gives a scenario's faults, and the end that its other runs must reach.
    fn needs_clean_run(&self, scenario: &'static Scenario, progress: &Progress) -> bool {
        !progress.faults.contains_key(scenario.name)
            || known_runs(scenario, progress).any(|run| self.wants(&run, progress))
    }
}

pub async fn perform(scenarios: Vec<&'static Scenario>) -> Result<()> {
    let shard = Shard::parse(variable("UNMOOR_FAULT_SHARD").as_deref().unwrap_or("1/1"))?;
    let (resumes, any_build) = match variable("UNMOOR_FAULT_RESUME").as_deref() {
        None => (false, false),
        Some("this-build") => (true, false),
        Some("any-build") => (true, true),
        Some(other) => bail!("UNMOOR_FAULT_RESUME is {other:?}, and not this-build or any-build"),
    };
    let piece = Piece { shard, resumes };

    // Under a name of its own, the product stays the same when cargo builds another meanwhile.
    std::fs::create_dir_all(FOLDER)?;
    let pinned = tempfile::tempdir_in(FOLDER)?;
    let binary = pinned.path().join("unmoor");
    std::fs::hard_link(BINARY, &binary).or_else(|_| std::fs::copy(BINARY, &binary).map(drop))?;
    let journal = Journal::open(Path::new(FOLDER), &[&binary, Path::new("/proc/self/exe")])?;
    let record =
        |run: &Run, ended: &Outcome| journal.record(run.name(), Verdict::of(ended), ended.failure.clone());
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let mut crew = Crew::new(&binary, MOST_RIGS.min(RIGS_PER_CORE * cores));

    let progress = journal.read(any_build)?;
    say(&format!("The build is {}, and its journal {}.", journal.build, journal.path.display()));
    if resumes && progress.ignored > 0 {
        say(&format!("{} runs passed with other builds, and count only with --any-build.", progress.ignored));
    }
    let needed = scenarios.iter().copied().filter(|scenario| piece.needs_clean_run(scenario, &progress));
    let mut cleans = crew.perform(needed.map(Run::clean).collect(), record).await?;
    cleans.retain(|(_, clean)| clean.failure.is_none());
    for (Run { scenario, .. }, clean) in &cleans {
        if !progress.faults.contains_key(scenario.name) {
            journal.plan(scenario.name, faults_of(scenario, clean)?)?;
        }
    }

    let (progress, mut runs) = (journal.read(any_build)?, Vec::new());
    for (Run { scenario, .. }, clean) in &cleans {
        runs.extend(
            progress.faults[scenario.name].iter().map(|it| Run::faulted(scenario, it.clone(), clean)),
        );
    }
    runs.retain(|run| piece.wants(run, &progress));
    // Earlier failures come last, or enough of them would end every piece at its start.
    runs.sort_by_key(|run| (progress.verdict(&run.name()) == Some(Verdict::Failed), turn(run)));
    say(&format!("{} runs are left in shard {}/{}.", runs.len(), shard.number, shard.of));
    crew.perform(runs, record).await?;
    conclude(&scenarios, &journal.read(any_build)?, shard)
}

/// Without their expected ends, and so only to be named and counted.
fn known_runs(scenario: &'static Scenario, progress: &Progress) -> impl Iterator<Item = Run> {
    let faults = progress.faults.get(scenario.name).into_iter().flatten().cloned();
    [Fault::None].into_iter().chain(faults).map(move |fault| Run { fault, ..Run::clean(scenario) })
}

/// Reports on all shards, and fails for this one.
fn conclude(scenarios: &[&'static Scenario], progress: &Progress, shard: Shard) -> Result<()> {
    let runs: Vec<Run> = scenarios.iter().flat_map(|scenario| known_runs(scenario, progress)).collect();
    let report = |runs| Report::new(runs, |name| progress.verdict(name));
    let whole = report(runs.clone());
    say(&whole.table());
    let mut builds = BTreeMap::<_, usize>::new();
    for (_, build) in runs.iter().filter_map(|run| progress.verdicts.get(&run.name())) {
        *builds.entry(build).or_default() += 1;
    }
    builds.iter().for_each(|(build, count)| say(&format!("{count} of these runs are of the build {build}.")));
    for run in progress.once_failed.iter().filter(|run| progress.verdict(run) != Some(Verdict::Failed)) {
        say(&format!("{run} failed, and passed later. The journal has its report."));
    }

    report(runs.into_iter().filter(|run| shard.has(run) || run.fault == Fault::None).collect()).check()?;
    let idle = whole.classes_that_never_fired();
    ensure!(idle.is_empty() || !whole.is_complete(), "no fault fired of {idle:?}");
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scenarios::ALL;

    fn planned(faults: impl Iterator<Item = Fault>) -> Progress {
        Progress { faults: [(ALL[0].name.into(), faults.collect())].into(), ..Progress::default() }
    }

    #[test]
    fn shards_take_each_run_once_and_about_as_many_each() -> Result<()> {
        let progress = planned((1..800).map(|write| Fault::Crash { write }));
        let runs: Vec<Run> = known_runs(&ALL[0], &progress).collect();
        let shards =
            (1..=8).map(|number| Shard::parse(&format!("{number}/8"))).collect::<Result<Vec<_>>>()?;
        assert!(runs.iter().all(|run| shards.iter().filter(|shard| shard.has(run)).count() == 1));
        let size = |shard: &Shard| runs.iter().filter(|run| shard.has(run)).count();
        assert!(shards.iter().map(size).all(|size| (70..130).contains(&size)));
        assert!(["0/8", "9/8", "1/0", "2", "a/b"].iter().all(|text| Shard::parse(text).is_err()));
        Ok(())
    }

    #[test]
    fn a_resumed_piece_repeats_failures_and_safeguards_that_were_not_tested() -> Result<()> {
        let lag = Fault::Lag { resource: "pods".into(), act: 1, ending: crate::fault::Ending::Delivered };
        let mut progress = planned((1..=3).map(|write| Fault::Crash { write }).chain([lag, Fault::Rival]));
        let runs: Vec<Run> = known_runs(&ALL[0], &progress).collect();
        let verdicts =
            [Verdict::Passed, Verdict::Passed, Verdict::NeverFired, Verdict::Failed, Verdict::NeverFired];
        progress.verdicts.extend(runs.iter().map(Run::name).zip(verdicts.map(|it| (it, String::new()))));
        let piece = Piece { shard: Shard::parse("1/1")?, resumes: true };
        let left = runs.iter().filter(|run| piece.wants(run, &progress)).map(|run| run.fault.name());
        assert_eq!(Vec::from_iter(left), ["crash/03", "held-watch/pods@1", "two-operators"]);
        assert!(Report::new(runs, |name| progress.verdict(name)).check().is_err());
        Ok(())
    }
}
