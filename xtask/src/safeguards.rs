//! Shows that the checks can fail. Each safeguard is cut out of a copy of the source, so the product
//! itself has no switch for it.

use std::fs;
use std::path::Path;

use crate::command::{cargo, root};

struct Safeguard {
    name: &'static str,
    /// Under `crates`.
    file: &'static str,
    code: &'static str,
    without: &'static str,
    /// The runs of the fault suite that depend on it.
    runs: &'static str,
}

const PRECONDITIONS: &str = r#"json!({"uid": self.target.uid, "resourceVersion": self.target.version})"#;

const SAFEGUARDS: [Safeguard; 5] = [
    Safeguard {
        name: "uid",
        runs: "one-claim/replaced-in-flight",
        file: "unmoor-core/src/action.rs",
        code: PRECONDITIONS,
        without: r#"json!({"resourceVersion": self.target.version})"#,
    },
    Safeguard {
        name: "version",
        runs: "one-claim/relabelled-in-flight",
        file: "unmoor-core/src/action.rs",
        code: PRECONDITIONS,
        without: r#"json!({"uid": self.target.uid})"#,
    },
    Safeguard {
        name: "live",
        runs: "zalando/held-watch/pods@1,successor/held-watch/postgresqls@2",
        file: "unmoor-core/src/confirm.rs",
        code: "extract_if(|query, _| query.look",
        without: "extract_if(|query, _| false && query.look",
    },
    Safeguard {
        name: "own-write",
        runs: "zalando/held-watch/teardowns@0",
        file: "unmoor-core/src/written.rs",
        code: "moved_on &&",
        without: "true || moved_on &&",
    },
    Safeguard {
        name: "sweep",
        runs: "latecomer/held-watch/persistentvolumeclaims@1",
        file: "unmoor-teardown/src/owner/running.rs",
        code: "blockers = self.last_sweep(",
        without: "let _ = self.last_sweep(",
    },
];

const CHECKS: [&str; 2] = ["simulation", "faults"];
/// The lines of a check's output that say what it found.
const FINDING: [&str; 2] = ["UNMOOR_SEED=", "UNMOOR_FAULTS="];

impl Safeguard {
    fn cut_from(&self, workspace: &Path) -> Result<(std::path::PathBuf, String), String> {
        let path = workspace.join("crates").join(self.file);
        let source = fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        match source.matches(self.code).count() {
            1 => Ok((path, source.replace(self.code, self.without))),
            count => Err(format!("the safeguard {} stands {count} times in {}", self.name, self.file)),
        }
    }
}

pub fn check(names: &[&str]) -> Result<(), String> {
    if let Some(unknown) =
        names.iter().find(|name| SAFEGUARDS.iter().all(|safeguard| safeguard.name != **name))
    {
        return Err(format!(
            "there is no safeguard {unknown}; there are: {}",
            SAFEGUARDS.map(|s| s.name).join(", ")
        ));
    }
    let copy = root().join("target/safeguards");
    let mut unnoticed = Vec::new();
    for safeguard in SAFEGUARDS.iter().filter(|safeguard| names.is_empty() || names.contains(&safeguard.name))
    {
        mirror(root(), &copy).map_err(|error| format!("cannot copy the source: {error}"))?;
        let (path, source) = safeguard.cut_from(&copy)?;
        fs::write(path, source).map_err(|error| error.to_string())?;
        let caught = CHECKS.map(|check| fails(&copy, safeguard, check));
        if !caught.into_iter().collect::<Result<Vec<bool>, String>>()?.contains(&true) {
            unnoticed.push(safeguard.name);
        }
    }
    if unnoticed.is_empty() {
        Ok(())
    } else {
        Err(format!("no check noticed the loss of: {}", unnoticed.join(", ")))
    }
}

fn fails(
    copy: &Path,
    Safeguard { name: safeguard, runs, .. }: &Safeguard,
    check: &str,
) -> Result<bool, String> {
    let test = || {
        let mut command = cargo(copy);
        // Its own target folder keeps the maimed binary away from the real one.
        command
            .args(["test", "--quiet", "--workspace", "--test", check])
            .env("CARGO_TARGET_DIR", copy.join("target"));
        command
    };
    // A build that fails has caught nothing.
    crate::command::run(test().arg("--no-run"))?;
    let output = test().env("UNMOOR_FAULTS", runs).output().map_err(|error| error.to_string())?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let log = copy.join(format!("{safeguard}-{check}.log"));
    fs::write(&log, &text).map_err(|error| error.to_string())?;
    let caught = !output.status.success();
    println!(
        "without {safeguard}: {check} {}",
        if caught { format!("fails; see {}", log.display()) } else { "passes".to_owned() }
    );
    text.lines()
        .filter(|line| FINDING.iter().any(|mark| line.contains(mark)))
        .take(3)
        .for_each(|line| println!("    {line}"));
    Ok(caught)
}

/// Leaves files that are already the same alone, so that they are not built again.
fn mirror(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (source, copy) = (entry.path(), to.join(entry.file_name()));
        if entry.file_name() == "target" || entry.file_name() == ".git" {
            continue;
        } else if source.is_dir() {
            mirror(&source, &copy)?;
        } else {
            let content = fs::read(&source)?;
            if !fs::read(&copy).is_ok_and(|old| old == content) {
                fs::write(copy, content)?;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_safeguard_is_where_this_command_looks_for_it() {
        for safeguard in super::SAFEGUARDS {
            assert_eq!(safeguard.cut_from(super::root()).err(), None);
        }
    }
}
