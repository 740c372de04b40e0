//! Shows that the tests can fail. Each safeguard is cut out of a copy of the source, so the product
//! itself has no switch for it.

mod list;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::command::{cargo, root, run};
use list::{Check, SAFEGUARDS, Safeguard};

impl Safeguard {
    fn cut_from(&self, workspace: &Path) -> Result<(PathBuf, String), String> {
        let path = workspace.join("crates").join(self.file);
        let source = fs::read_to_string(&path).map_err(|error| format!("{}: {error}", path.display()))?;
        match source.matches(self.code).count() {
            1 => Ok((path, source.replace(self.code, self.without))),
            count => Err(format!("the safeguard {} stands {count} times in {}", self.name, self.file)),
        }
    }

    fn test(&self, copy: &Path) -> Command {
        let mut command = cargo(copy);
        // Its own target folder keeps the maimed binary away from the real one.
        command
            .args(["test", "--quiet"])
            .env("CARGO_TARGET_DIR", copy.join("target"))
            .env("RUST_BACKTRACE", "0");
        match self.caught_by {
            Check::Unit(package, test) => command.args(["--package", package, "--lib", test]),
            Check::Simulation(test) => command.args(["--workspace", "--test", "simulation", test]),
            Check::Cluster(test) => command.args(["--workspace", "--test", "cluster", test]),
        };
        command
    }

    fn is_missed(&self, copy: &Path) -> Result<bool, String> {
        mirror(root(), copy).map_err(|error| format!("cannot copy the source: {error}"))?;
        let (path, source) = self.cut_from(copy)?;
        fs::write(path, source).map_err(|error| error.to_string())?;
        // A build that fails has caught nothing.
        run(self.test(copy).arg("--no-run"))?;
        let output = self.test(copy).output().map_err(|error| error.to_string())?;
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let log = copy.join(format!("{}.log", self.name));
        fs::write(&log, &text).map_err(|error| error.to_string())?;
        let is_missed = output.status.success();
        println!(
            "without {}: {:?} {}",
            self.name,
            self.caught_by,
            if is_missed { "PASSES" } else { "fails" }
        );
        let finding = text.lines().skip_while(|line| !line.contains("panicked at")).nth(1);
        finding.into_iter().for_each(|line| println!("    {line:.200}; see {}", log.display()));
        Ok(is_missed)
    }
}

pub fn check(names: &[&str]) -> Result<(), String> {
    let known = Vec::from_iter(SAFEGUARDS.iter().map(|safeguard| safeguard.name));
    if let Some(unknown) = names.iter().find(|name| !known.contains(name)) {
        return Err(format!("there is no safeguard {unknown}; there are: {}", known.join(", ")));
    }
    let (copy, mut missed) = (root().join("target/safeguards"), Vec::new());
    for safeguard in SAFEGUARDS.iter().filter(|safeguard| names.is_empty() || names.contains(&safeguard.name))
    {
        missed.extend(safeguard.is_missed(&copy)?.then_some(safeguard.name));
    }
    if missed.is_empty() {
        Ok(())
    } else {
        Err(format!("its test did not notice the loss of: {}", missed.join(", ")))
    }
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
        for safeguard in super::list::SAFEGUARDS {
            assert_eq!(safeguard.cut_from(super::root()).err(), None);
        }
    }
}
