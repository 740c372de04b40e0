//! The programs that the agent runs. Each argument stays one argument, and there is no shell.

use std::fs::{self, File, TryLockError};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use unmoor_volume::agent::Signature;

use super::block::Block;
use super::errors::failed;
use super::store::make_private_folder;

pub struct Tools {
    /// Each tool has this as its input, and so holds the lock. An mkfs that outlives a killed agent thus
    /// keeps the next agent from publishing the device under it.
    lock: File,
    /// Tools run here, so that a bare word among users' options names no file.
    empty: PathBuf,
}

impl Tools {
    pub fn after_any_other_agent(state_dir: &Path) -> io::Result<Tools> {
        let (path, empty) = (state_dir.join("lock"), state_dir.join("empty"));
        make_private_folder(&empty)?;
        let lock = File::options()
            .read(true)
            .append(true)
            .create(true)
            .open(&path)
            .map_err(failed("open", &path))?;
        if let Err(TryLockError::WouldBlock) = lock.try_lock() {
            tracing::warn!(
                "waiting for another agent, or a tool that it started, to let go of {}",
                path.display()
            );
        }
        lock.lock().map_err(failed("lock", &path))?;
        Ok(Tools { lock, empty: fs::canonicalize(empty)? })
    }

    /// Returns what it printed.
    pub fn run(&self, command: &mut Command) -> io::Result<String> {
        let output = self.output(command)?;
        if output.status.success() {
            Ok(String::from_utf8_lossy(&output.stdout).into_owned())
        } else {
            Err(failure(command, &output))
        }
    }

    /// What is on a device, read from the device itself.
    pub fn signature(&self, block: &Block) -> io::Result<Option<Signature>> {
        const NOTHING_FOUND: i32 = 2;
        const AMBIGUOUS: i32 = 8;
        // blkid gives the same answer for a device that it cannot read as for a blank one.
        let path = block.path();
        File::open(&path)
            .and_then(|device| device.read_exact_at(&mut [0; 512], 0))
            .map_err(failed("read", &path))?;
        let mut command = Command::new("blkid");
        let output = self.output(command.args(["--probe", "--output", "export"]).arg(path))?;
        let text = String::from_utf8_lossy(&output.stdout);
        let value = |keys: [&str; 2]| {
            keys.iter().find_map(|key| text.lines().find_map(|line| line.strip_prefix(key))).map(String::from)
        };
        match output.status.code() {
            Some(0) => {
                let kind = value(["TYPE=", "PTTYPE="]).map(|kind| {
                    if text.contains("\nTYPE=") { kind } else { format!("{kind} partition table") }
                });
                Ok(kind.map(|kind| Signature { kind, uuid: value(["UUID=", "PTUUID="]).unwrap_or_default() }))
            }
            Some(NOTHING_FOUND) if output.stderr.is_empty() => Ok(None),
            Some(AMBIGUOUS) => {
                Ok(Some(Signature { kind: "several at once".to_owned(), uuid: String::new() }))
            }
            _ => Err(failure(&command, &output)),
        }
    }

    /// `None` for a device that is no partition of a GPT. An MBR gives each new partition the ID of the last one.
    pub fn partition_uuid(&self, block: &Block) -> io::Result<Option<String>> {
        if !block.is_partition() {
            return Ok(None);
        }
        let mut command = Command::new("blkid");
        command.args(["--probe", "--output=value", "--match-tag=PART_ENTRY_UUID"]).arg(block.path());
        let printed = String::from_utf8_lossy(&self.output(&mut command)?.stdout).trim().to_owned();
        Ok(Some(printed).filter(|uuid| uuid.split('-').count() == 5))
    }

    /// The caller holds the device exclusively, which wipefs would otherwise try to.
    pub fn erase_signatures(&self, block: &Block) -> io::Result<()> {
        self.run(Command::new("wipefs").args(["--all", "--force"]).arg(block.path())).map(drop)
    }

    pub fn output(&self, command: &mut Command) -> io::Result<Output> {
        let program = PathBuf::from(command.get_program());
        command
            .current_dir(&self.empty)
            .env("LC_ALL", "C")
            .stdin(self.lock.try_clone()?)
            .output()
            .map_err(failed("run", &program))
    }
}

/// Tools follow their complaint with pages of usage.
fn failure(command: &Command, output: &Output) -> io::Error {
    let said = String::from_utf8_lossy(&output.stderr);
    let lines = said.lines().map(str::trim).filter(|line| !line.is_empty());
    let complaint: Vec<&str> = lines.take_while(|line| !line.starts_with("Usage")).collect();
    let arguments: Vec<_> = command.get_args().map(|argument| argument.to_string_lossy()).collect();
    let program = command.get_program().to_string_lossy();
    io::Error::other(format!(
        "{program} failed ({}): {}; its arguments were {arguments:?}",
        output.status,
        complaint.join(" ")
    ))
}
