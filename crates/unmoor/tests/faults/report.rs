//! Counts how the runs have ended.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::run::{Outcome, Run};
use crate::selection::is_always_run;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    Passed,
    /// It passed, but took fewer writes or events than its fault was waiting for.
    NeverFired,
    Failed,
}

impl Verdict {
    pub fn of(outcome: &Outcome) -> Verdict {
        match outcome {
            Outcome { failure: Some(_), .. } => Verdict::Failed,
            Outcome { fired: true, .. } => Verdict::Passed,
            _ => Verdict::NeverFired,
        }
    }

    /// Whether the run has shown all that it must. One that tests a safeguard must also fire.
    pub fn settles(self, run: &Run) -> bool {
        self == Verdict::Passed || (self == Verdict::NeverFired && !is_always_run(run))
    }
}

/// Every run that there is, with its verdict if it has one.
pub struct Report(Vec<(Run, Option<Verdict>)>);

impl Report {
    pub fn new(runs: Vec<Run>, verdict_by_name: impl Fn(&str) -> Option<Verdict>) -> Report {
        Report(runs.into_iter().map(|run| (run.clone(), verdict_by_name(&run.name()))).collect())
    }

    pub fn is_complete(&self) -> bool {
        self.0.iter().all(|(_, verdict)| verdict.is_some())
    }

    /// In Markdown: the runs that were performed, by fault and group.
    pub fn table(&self) -> String {
        let groups = BTreeSet::from_iter(self.0.iter().map(|(run, _)| run.scenario.group));
        let row = |title: &str, runs: Vec<&(Run, Option<Verdict>)>| {
            let count = |wanted| runs.iter().filter(|(_, verdict)| *verdict == wanted).count();
            let done = runs.iter().filter(|(_, verdict)| verdict.is_some());
            let of = |group: &_| done.clone().filter(|(run, _)| run.scenario.group == *group).count();
            let totals = [Some(Verdict::NeverFired), Some(Verdict::Failed), None].map(count);
            let cells = groups.iter().map(of).chain([done.clone().count()]).chain(totals);
            line(title, cells.map(|cell| cell.to_string()))
        };
        let totals = ["All", "Never fired", "Failed", "Not run"].map(String::from);
        let titles = groups.iter().map(|group| format!("{group:?}")).chain(totals);
        let mut table =
            format!("\n{}{}", line("Fault", titles.clone()), line("---", titles.map(|_| "---:".into())));
        table.extend(self.by_class().into_iter().map(|(class, runs)| row(&class, runs)));
        table + &row("All", self.0.iter().collect())
    }

    /// Fails if a run did.
    pub fn check(&self) -> Result<()> {
        let unsettled = |wanted: Verdict| {
            let runs =
                self.0.iter().filter(|(run, verdict)| *verdict == Some(wanted) && !wanted.settles(run));
            runs.map(|(run, _)| run.name()).collect::<Vec<_>>().join(",")
        };
        let (failed, missed) = (unsettled(Verdict::Failed), unsettled(Verdict::NeverFired));
        ensure!(failed.is_empty(), "runs failed; replay them with UNMOOR_FAULTS={failed}");
        ensure!(missed.is_empty(), "these runs test a safeguard, but their fault never fired: {missed}");
        Ok(())
    }

    pub fn classes_that_never_fired(&self) -> Vec<String> {
        let mut classes = self.by_class();
        classes.retain(|_, runs| runs.iter().all(|(_, verdict)| *verdict != Some(Verdict::Passed)));
        classes.into_keys().collect()
    }

    fn by_class(&self) -> BTreeMap<String, Vec<&(Run, Option<Verdict>)>> {
        let mut classes = BTreeMap::<_, Vec<_>>::new();
        self.0.iter().for_each(|entry| classes.entry(entry.0.fault.class()).or_default().push(entry));
        classes
    }
}

fn line(title: &str, cells: impl Iterator<Item = String>) -> String {
    format!("| {title:<20} |{}\n", cells.map(|cell| format!(" {cell:>11} |")).collect::<String>())
}

/// Unlike `eprintln!`, this shows at once, and also when the test passes.
pub fn say(line: &str) {
    let _ = writeln!(std::io::stderr(), "{line}");
}
