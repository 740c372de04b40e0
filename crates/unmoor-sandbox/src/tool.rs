//! Short runs of the machine's own programs.

use std::path::PathBuf;
use std::process::{Command, Stdio};

use crate::Error;
use crate::tier::find_program;

/// The bare name if the program is not found, so that running it gives the error.
pub(crate) fn path(name: &str) -> PathBuf {
    find_program(name).unwrap_or_else(|| name.into())
}

pub(crate) fn command(name: &str) -> Command {
    Command::new(path(name))
}

/// Runs `command` to its end, and returns what it printed.
pub(crate) fn output(command: &mut Command) -> Result<String, Error> {
    let name =
        format!("{:?}", [command.get_program()].into_iter().chain(command.get_args()).collect::<Vec<_>>());
    let output = command.stdin(Stdio::null()).output().map_err(Error::io(format!("run {name}")))?;
    if !output.status.success() {
        let message = format!("{}: {}", output.status, String::from_utf8_lossy(&output.stderr).trim());
        return Err(Error::Command { name, message });
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
