//! Types the commands of `docs/walkthrough.md` into the demo's cluster, as a reader would.

use std::path::Path;
use std::process::Stdio;
use std::sync::Mutex;

use regex_automata::meta::Regex;
use unmoor_sandbox::{Process, Signal, eventually};

use super::Page;
use crate::world::*;

/// These only read, so they are repeated until the operator has caught up. Any other command runs once.
const READING: [&str; 3] = ["unmoor audit ", "unmoor why ", "ls "];

#[derive(Debug, PartialEq)]
struct Step {
    command: String,
    shown: String,
}

impl Step {
    fn all(page: &str) -> Vec<Step> {
        let sessions = Page::read(page).blocks(&["console"]).into_iter().map(|block| block.code);
        let sessions = format!("\n{}", String::from_iter(sessions));
        let step = |text: &str| {
            let (command, shown) = text.split_once('\n').unwrap_or((text, ""));
            Step { command: command.into(), shown: shown.trim_end().into() }
        };
        sessions.split("\n$ ").skip(1).map(step).collect()
    }

    fn only_reads(&self) -> bool {
        READING.iter().any(|start| self.command.starts_with(start))
            || self.command == "unmoor trash"
            || self.command.ends_with("--dry-run=server")
    }
}

/// Without what differs between runs: times, the widths of columns, and words that kubectl 1.34 added.
fn steady(output: &str) -> String {
    let is_time = Regex::new("^([0-9]+[smhd])+$").unwrap();
    let output = output.replace(" from shop namespace", "");
    let words = output.split_whitespace().map(|word| if is_time.is_match(word) { "TIME" } else { word });
    Vec::from_iter(words).join(" ")
}

/// `…` stands for any text.
fn fits(shown: &str, output: &str) -> bool {
    let (shown, output) = (steady(shown), steady(output));
    let mut parts = shown.split('…').map(str::trim);
    let after_first = output.strip_prefix(parts.next().unwrap_or_default());
    let Some(last) = parts.next_back() else { return after_first == Some("") };
    let rest = after_first.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
    rest.is_some_and(|rest| rest.ends_with(last))
}

/// In an empty environment, so that only the demo's own lines can lead to a cluster.
async fn type_in(home: &Path, exports: &str, command: &str) -> String {
    let mut shell = tokio::process::Command::new("/bin/sh");
    shell.arg("-c").arg(format!("{exports}\n{command} 2>&1"));
    shell.env_clear().env("HOME", home).env("PATH", "/usr/bin:/bin").stdin(Stdio::null()).kill_on_drop(true);
    stdout(&shell.output().await.unwrap())
}

#[tokio::test]
async fn each_command_prints_what_the_page_shows() {
    let home = tempfile::tempdir().unwrap();
    let mut command = std::process::Command::new(BINARY);
    command.args(["demo", "--keep"]).env("KUBECONFIG", "/dev/null");
    let demo = Process::spawn(command, &home.path().join("log")).unwrap();
    let is_up = || async { Ok((demo.has_exited() || demo.log().contains("walkthrough.md")).then_some(())) };
    let waited = eventually("the demo's last line", is_up).await;
    assert!(waited.is_ok() && !demo.has_exited(), "{}", demo.log_tail());
    let log = demo.log();
    let exports = Vec::from_iter(log.lines().filter(|line| line.starts_with("  export "))).join("\n");
    assert_eq!(exports.lines().count(), 3, "the page says that there are three:\n{log}");

    let steps = Step::all("docs/walkthrough.md");
    assert!(steps.len() >= 10, "only {} were found", steps.len());
    for step in steps {
        let output = Mutex::new(String::new());
        let attempt = || async {
            let printed = type_in(home.path(), &exports, &step.command).await;
            let is_over = fits(&step.shown, &printed) || !step.only_reads();
            *output.lock().unwrap() = printed;
            Ok(is_over.then_some(()))
        };
        // If it never fits, the assertion shows how it differs.
        let _ = eventually(&step.command, attempt).await;
        let (Step { command, shown }, output) = (step, output.into_inner().unwrap());
        assert!(fits(&shown, &output), "$ {command}\n{output}\nbut the page shows:\n{shown}");
    }
    demo.signal(Signal::Term);
    assert_eq!(demo.wait().await, 0);
}

#[test]
fn the_readme_shows_steps_of_the_walkthrough() {
    let (shown, tested) = (Step::all("README.md"), Step::all("docs/walkthrough.md"));
    assert!(!shown.is_empty());
    for step in shown {
        assert!(tested.contains(&step), "{step:?} is not in the walkthrough");
    }
}

#[test]
fn output_fits_only_with_all_that_is_shown_in_order_and_no_more() {
    let output = "data   disk-1   3s ago\nIn the trash: 1\n";
    for shown in ["data disk-1 12m4s ago\nIn the trash: 1", "data …\n… trash: 1", "…\nIn the …"] {
        assert!(fits(shown, output), "{shown}");
    }
    for shown in ["data disk-1 3s ago", "data disk-2 …", "… trash … disk-1 …", "… trash: 2", "disk-1 …", ""]
    {
        assert!(!fits(shown, output), "{shown}");
    }
}
