//! Child processes that cannot be orphaned.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use rustix::process::{self as os, Pid};

use crate::Error;
use crate::watchdog::Watchdog;

const LOG_TAIL_BYTES: u64 = 8192;
const LOG_TAIL_LINES: usize = 20;
/// Generous, because many sandboxes may be starting on few cores.
const PATIENCE: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Term,
    Kill,
    Stop,
    Cont,
}

/// A child that is killed, with its descendants, on drop or when this process dies in any way.
///
/// It runs in a process group apart from ours, so Ctrl-C does not reach it.
#[derive(Debug)]
pub struct Process {
    child: Mutex<Child>,
    program: String,
    log: PathBuf,
    _watchdog: Watchdog,
}

impl Process {
    /// Starts `command` with no input, and appends its output and errors to the file `log`.
    pub fn spawn(mut command: Command, log: &Path) -> Result<Process, Error> {
        let path = PathBuf::from(command.get_program());
        let stdout = File::options().create(true).append(true).open(log).map_err(Error::file("open", log))?;
        let stderr = stdout.try_clone().map_err(Error::file("open", log))?;
        // The watchdog comes first, so that the child is never unguarded.
        let watchdog = Watchdog::killing_its_group()?;
        command.process_group(watchdog.group().as_raw_nonzero().get());
        command.stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        Ok(Process {
            child: Mutex::new(command.spawn().map_err(Error::file("run", &path))?),
            program: path.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            log: log.to_owned(),
            _watchdog: watchdog,
        })
    }

    pub fn pid(&self) -> u32 {
        self.child().id()
    }

    /// Does nothing if the process has exited.
    pub fn signal(&self, signal: Signal) {
        let signal = match signal {
            Signal::Term => os::Signal::TERM,
            Signal::Kill => os::Signal::KILL,
            Signal::Stop => os::Signal::STOP,
            Signal::Cont => os::Signal::CONT,
        };
        // Under the lock nobody can reap the child, so the pid is still its own.
        let mut child = self.child();
        if let Ok(None) = child.try_wait() {
            let _ = os::kill_process(Pid::from_child(&child), signal);
        }
    }

    /// Waits for the exit code. Death by a signal gives 128 plus its number, as in a shell.
    pub async fn wait(&self) -> i32 {
        // Polling ties the process to no runtime, so tests with a runtime each can share it.
        loop {
            if let Some(code) = self.exit_code() {
                return code;
            }
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    }

    pub fn has_exited(&self) -> bool {
        self.exit_code().is_some()
    }

    pub fn log(&self) -> String {
        std::fs::read_to_string(&self.log).unwrap_or_default()
    }

    /// The last lines of the log, for error messages.
    pub fn log_tail(&self) -> String {
        log_tail(&self.log)
    }

    pub(crate) async fn succeeded(&self) -> Result<(), Error> {
        match self.wait().await {
            0 => Ok(()),
            code => Err(self.exited(code)),
        }
    }

    fn exited(&self, code: i32) -> Error {
        Error::Exited { program: self.program.clone(), code, log: self.log_tail() }
    }

    fn exit_code(&self) -> Option<i32> {
        let status = self.child().try_wait().ok()??;
        status.code().or(status.signal().map(|signal| 128 + signal))
    }

    fn child(&self) -> MutexGuard<'_, Child> {
        self.child.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.signal(Signal::Kill);
        let _ = self.child().wait();
    }
}

pub(crate) fn log_tail(log: &Path) -> String {
    let mut bytes = Vec::new();
    let read = File::open(log).and_then(|mut file| {
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LOG_TAIL_BYTES)))?;
        file.read_to_end(&mut bytes)
    });
    if let Err(error) = read {
        return format!("(cannot read {}: {error})", log.display());
    }
    let text = String::from_utf8_lossy(&bytes);
    let lines: Vec<_> = text.lines().collect();
    lines[lines.len().saturating_sub(LOG_TAIL_LINES)..].join("\n")
}

/// Polls until `ready`, and fails at once if `server` or a process that it `needs` exits.
pub(crate) async fn wait_until<Ready: Future<Output = bool>>(
    what: &str,
    server: &Process,
    needs: &[&Process],
    ready: impl Fn() -> Ready,
) -> Result<(), Error> {
    let started = Instant::now();
    while started.elapsed() < PATIENCE {
        for process in needs.iter().chain([&server]) {
            if let Some(code) = process.exit_code() {
                return Err(process.exited(code));
            }
        }
        // Whatever won a race for the port may accept the connection and never answer.
        if tokio::time::timeout(Duration::from_secs(2), ready()).await == Ok(true) {
            return Ok(());
        }
        tokio::time::sleep(Duration::from_millis(40)).await;
    }
    Err(Error::Timeout {
        what: what.to_owned(),
        seconds: PATIENCE.as_secs(),
        program: server.program.clone(),
        log: server.log_tail(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell(script: &str, dir: &Path) -> Process {
        let mut command = Command::new("/bin/sh");
        command.args(["-c", script]);
        Process::spawn(command, &dir.join("log")).unwrap()
    }

    #[tokio::test]
    async fn reports_the_real_pid_the_output_and_the_exit_code() {
        let dir = tempfile::tempdir().unwrap();
        let process = shell("echo $$; echo oops >&2; exit 3", dir.path());
        assert_eq!(process.wait().await, 3);
        assert_eq!(process.log_tail(), format!("{}\noops", process.pid()));
    }

    #[tokio::test]
    async fn death_by_signal_is_reported_as_in_a_shell() {
        let dir = tempfile::tempdir().unwrap();
        let process = shell("exec sleep 600", dir.path());
        assert!(!process.has_exited());
        process.signal(Signal::Term);
        assert_eq!(process.wait().await, 143);
    }

    #[tokio::test]
    async fn a_server_that_dies_while_awaited_gives_its_log() {
        let dir = tempfile::tempdir().unwrap();
        let process = shell("echo no such flag; exit 2", dir.path());
        let error = wait_until("nothing", &process, &[], || async { false }).await.unwrap_err();
        assert_eq!(error.to_string(), "sh exited with code 2. The end of its log:\nno such flag");
    }
}
