//! Spreads runs over a few sandboxes.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use futures::future::try_join_all;

use crate::fault::Fault;
use crate::report::say;
use crate::rig::Rig;
use crate::run::{Outcome, Run};

/// A failing run can take a minute, and more of them would say little more.
const ENOUGH_FAILURES: usize = 6;
const RUNS_PER_PROGRESS_LINE: usize = 50;

pub struct Crew {
    binary: PathBuf,
    /// Each starts when it is first needed, and again after a failure or a restart of its API server.
    rigs: Vec<Option<Rc<Rig>>>,
}

impl Crew {
    pub fn new(binary: &Path, rigs: usize) -> Crew {
        Crew { binary: binary.to_owned(), rigs: vec![None; rigs] }
    }

    /// Tells `ended` of each run at once. Gives the outcomes in the order of `runs`, so that a seed always
    /// draws from the same list.
    pub async fn perform(
        &mut self,
        runs: Vec<Run>,
        ended: impl Fn(&Run, &Outcome) -> Result<()>,
    ) -> Result<Vec<(Run, Outcome)>> {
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
                    None => Rc::new(Rig::with_binary(&self.binary).await?),
                };
                let mut outcome = run.perform(&rig).await.unwrap_or_else(|error| Outcome {
                    failure: Some(format!("  the harness failed: {error:#}")),
                    ..Outcome::default()
                });
                match &outcome.failure {
                    // Each restart doubles the time that the controller manager's watches take to come
                    // back, up to a minute, which the next run would blame on unmoor.
                    None if matches!(run.fault, Fault::Restart { .. }) => {}
                    None => *slot = Some(rig),
                    Some(failure) => {
                        failures.set(failures.get() + 1);
                        say(&format!("\nFAILED; replay with UNMOOR_FAULTS={}\n{failure}", run.name()));
                    }
                }
                ended(&run, &outcome)?;
                // Only a clean run's log is read again, and all of them would fill the memory.
                if run.fault != Fault::None {
                    outcome.log = Vec::new();
                }
                results.push((place, (run, outcome)));
            }
            anyhow::Ok(results)
        };
        let results = try_join_all(self.rigs.iter_mut().map(work)).await?;
        Ok(results.into_iter().flatten().collect::<BTreeMap<_, _>>().into_values().collect())
    }
}
