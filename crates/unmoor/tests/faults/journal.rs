//! What the full run has done so far, in a file that only grows. Shards may write to it at once.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::fault::Fault;
use crate::report::Verdict;

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Entry {
    Planned { build: String, scenario: String, faults: Vec<Fault> },
    Ended { build: String, run: String, verdict: Verdict, failure: Option<String> },
}

pub struct Journal {
    pub path: PathBuf,
    /// Stands for the product and the judge that are at work now.
    pub build: String,
}

#[derive(Default)]
pub struct Progress {
    /// By scenario. The first clean run of this build fixes them, since the next may write more or less.
    pub faults: BTreeMap<String, Vec<Fault>>,
    /// The last verdict of each run, and the build that gave it.
    pub verdicts: BTreeMap<String, (Verdict, String)>,
    /// The passes of other builds that were left out.
    pub ignored: usize,
    /// Runs that have failed at some time, whatever came of them later.
    pub once_failed: Vec<String>,
}

impl Progress {
    pub fn verdict(&self, run: &str) -> Option<Verdict> {
        self.verdicts.get(run).map(|(verdict, _)| *verdict)
    }
}

impl Journal {
    /// Opens the journal in `folder` for the build that consists of `programs`.
    pub fn open(folder: &Path, programs: &[&Path]) -> Result<Journal> {
        let mut build = String::new();
        for program in programs {
            let bytes = std::fs::read(program).with_context(|| format!("cannot read {program:?}"))?;
            build += &format!("{:08x}", checksum(&bytes));
        }
        let journal = Journal { path: folder.join("journal.jsonl"), build };
        journal.file()?;
        Ok(journal)
    }

    pub fn plan(&self, scenario: &str, faults: Vec<Fault>) -> Result<()> {
        self.append(&Entry::Planned { build: self.build.clone(), scenario: scenario.into(), faults })
    }

    pub fn record(&self, run: String, verdict: Verdict, failure: Option<String>) -> Result<()> {
        self.append(&Entry::Ended { build: self.build.clone(), run, verdict, failure })
    }

    pub fn read(&self, counts_other_builds: bool) -> Result<Progress> {
        let (mut progress, mut others) = (Progress::default(), BTreeMap::new());
        let bytes = std::fs::read(&self.path).with_context(|| format!("cannot read {:?}", self.path))?;
        // A kill can tear a line, whose run is then performed again.
        for entry in bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()) {
            match entry {
                Entry::Planned { build, scenario, faults } if build == self.build => {
                    progress.faults.entry(scenario).or_insert(faults);
                }
                Entry::Planned { .. } => {}
                Entry::Ended { build, run, verdict, .. } if build == self.build || counts_other_builds => {
                    if verdict == Verdict::Failed && !progress.once_failed.contains(&run) {
                        progress.once_failed.push(run.clone());
                    }
                    progress.verdicts.insert(run, (verdict, build));
                }
                Entry::Ended { run, verdict, .. } => drop(others.insert(run, verdict)),
            }
        }
        others.retain(|run, verdict| *verdict != Verdict::Failed && !progress.verdicts.contains_key(run));
        Ok(Progress { ignored: others.len(), ..progress })
    }

    /// In one write, which starts by ending a line that was torn.
    fn append(&self, entry: &Entry) -> Result<()> {
        Ok(self.file()?.write_all(format!("\n{}", serde_json::to_string(entry)?).as_bytes())?)
    }

    fn file(&self) -> Result<File> {
        let file = File::options().create(true).append(true).open(&self.path);
        file.with_context(|| format!("cannot open {:?}", self.path))
    }
}

/// The same on every machine and with every compiler.
pub fn checksum(bytes: &[u8]) -> u32 {
    let mut sum = flate2::Crc::new();
    sum.update(bytes);
    sum.sum()
}

#[cfg(test)]
mod tests {
    use unmoor_sandbox::proxy::When;

    use super::*;

    fn journal_of(folder: &Path, product: &str) -> Journal {
        let program = folder.join("unmoor");
        std::fs::write(&program, product).unwrap();
        Journal::open(folder, &[&program]).unwrap()
    }

    #[test]
    fn a_torn_line_loses_only_itself_and_a_failure_is_remembered() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let journal = journal_of(folder.path(), "one");
        journal.record("a".into(), Verdict::Failed, Some("two\nlines".into()))?;
        journal.record("torn".into(), Verdict::Passed, None)?;
        journal.file()?.set_len(journal.path.metadata()?.len() - 5)?;
        journal.record("a".into(), Verdict::Passed, None)?;
        let progress = journal.read(false)?;
        assert_eq!([progress.verdict("a"), progress.verdict("torn")], [Some(Verdict::Passed), None]);
        assert_eq!(progress.once_failed, ["a"]);
        Ok(())
    }

    #[test]
    fn another_builds_passes_count_only_on_request_and_its_faults_never() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let old = journal_of(folder.path(), "one");
        old.plan("trash", vec![Fault::Rival])?;
        old.record("a".into(), Verdict::Passed, None)?;
        let new = journal_of(folder.path(), "two");
        let [strict, lenient] = [new.read(false)?, new.read(true)?];
        assert_eq!((strict.verdict("a"), strict.ignored), (None, 1));
        assert_eq!(lenient.verdicts["a"], (Verdict::Passed, old.build));
        assert!(lenient.faults.is_empty());
        Ok(())
    }

    #[test]
    fn the_first_clean_run_fixes_the_faults_for_every_shard() -> Result<()> {
        let folder = tempfile::tempdir()?;
        let first = vec![Fault::Fail { write: 21, when: When::After, failure: "504".into() }];
        journal_of(folder.path(), "one").plan("trash", first.clone())?;
        let second = journal_of(folder.path(), "one");
        second.plan("trash", vec![Fault::Rival])?;
        assert_eq!(second.read(false)?.faults["trash"], first);
        Ok(())
    }
}
