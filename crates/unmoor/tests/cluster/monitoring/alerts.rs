//! The alert rules and a scrape, as `promtool` judges them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};

use super::*;
use crate::manual::repository;

const PROMTOOL: &str = "promtool";
const RULES: &str = "charts/unmoor/alerts.yaml";
const CASES: &str = "crates/unmoor/tests/cluster/monitoring/alerts.test.yaml";

fn promtool(arguments: &[&str], input: impl Into<Stdio>) {
    succeeds(Command::new(PROMTOOL).current_dir(repository()).args(arguments).stdin(input).output().unwrap());
}

/// The words of `text` that start with `prefix`.
fn names_in(text: &str, prefix: &str) -> BTreeSet<String> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| word.starts_with(prefix)).map(String::from).collect()
}

fn names_in_file(path: &str, prefix: &str) -> BTreeSet<String> {
    names_in(&fs::read_to_string(repository().join(path)).unwrap(), prefix)
}

/// For scrapes that have every metric between them.
pub fn check_scrapes(scrapes: &[String], folder: &Path) {
    let (comments, samples): (Vec<&str>, Vec<&str>) =
        scrapes.iter().flat_map(|it| it.lines()).partition(|line| line.starts_with('#'));
    assert_eq!(names_in(&comments.join("\n"), "unmoor_"), names_in_file("docs/monitoring.md", "unmoor_"));
    let (named, sampled) = (names_in_file(RULES, "unmoor_"), names_in(&samples.join("\n"), "unmoor_"));
    assert!(!named.is_empty() && named.is_subset(&sampled), "{named:?} are not all in {sampled:?}");
    if has_program(PROMTOOL, "--version", "the lint of a scrape") {
        for scrape in scrapes {
            fs::write(folder.join("scrape"), scrape).unwrap();
            promtool(&["check", "metrics"], File::open(folder.join("scrape")).unwrap());
        }
    }
}

#[test]
fn every_alert_is_documented_and_fires_only_for_lasting_trouble() {
    for path in [CASES, "docs/monitoring.md"] {
        assert_eq!(names_in_file(path, "Unmoor"), names_in_file(RULES, "Unmoor"), "{path}");
    }
    if has_program(PROMTOOL, "--version", "the test of the alerts") {
        promtool(&["check", "rules", "--lint-fatal", RULES], Stdio::null());
        promtool(&["test", "rules", CASES], Stdio::null());
    }
}
