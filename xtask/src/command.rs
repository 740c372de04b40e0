//! Runs other programs.

use std::path::{Path, PathBuf};
use std::process::Command;

pub fn root() -> &'static Path {
    Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
}

pub fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or_else(|| "target".into()))
}

pub fn cargo(workspace: &Path) -> Command {
    let mut command = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    // `cargo run` describes this package in the environment, and build scripts that read such
    // variables would be run again.
    for (name, _) in std::env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            command.env_remove(name);
        }
    }
    command.current_dir(workspace);
    command
}

pub fn run(command: &mut Command) -> Result<(), String> {
    let name =
        format!("{:?}", [command.get_program()].into_iter().chain(command.get_args()).collect::<Vec<_>>());
    let status = command.status().map_err(|error| format!("cannot run {name}: {error}"))?;
    status.success().then_some(()).ok_or_else(|| format!("{name} failed"))
}
