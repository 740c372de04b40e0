//! Cleanup that outlives this process.
//!
//! A watchdog is a shell that blocks on a pipe whose other end only we hold. The kernel closes that end
//! however we die, and the shell then does its one job.

use std::ffi::OsStr;
use std::io::{self, Read};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use rustix::process::{Pid, Signal, kill_process_group};

use crate::Error;

/// Leads a process group of its own. Dropping it kills that group.
#[derive(Debug)]
pub(crate) struct Watchdog(Child);

impl Watchdog {
    /// Kills every process that has joined [`Watchdog::group`].
    pub(crate) fn killing_its_group() -> Result<Watchdog, Error> {
        Watchdog::start("kill -s KILL 0", OsStr::new(""))
    }

    /// Removes `dir`, once the other watchdogs have had time to kill whatever writes there.
    pub(crate) fn removing(dir: &Path) -> Result<Watchdog, Error> {
        Watchdog::start(r#"for _ in 1 2 3 4 5; do sleep 1; rm -rf -- "$1" && break; done"#, dir.as_os_str())
    }

    pub(crate) fn group(&self) -> Pid {
        Pid::from_child(&self.0)
    }

    /// Runs the shell script `job`, with `argument` as `$1`.
    pub(crate) fn start(job: &str, argument: &OsStr) -> Result<Watchdog, Error> {
        let start = || -> io::Result<Watchdog> {
            // When we die, the kernel sends SIGHUP to a group that has a stopped member.
            let script = format!("trap '' HUP INT TERM; echo; read -r _; {job}");
            let mut watchdog = Watchdog(
                Command::new("/bin/sh")
                    .args(["-c", &script, "unmoor-watchdog"])
                    .arg(argument)
                    .stdin(Stdio::piped())
                    .stdout(Stdio::piped())
                    .stderr(Stdio::null())
                    .process_group(0)
                    .spawn()?,
            );
            // The empty line says that the trap is set.
            watchdog.0.stdout.take().expect("stdout is piped").read_exact(&mut [0])?;
            Ok(watchdog)
        };
        start().map_err(Error::io("start /bin/sh as a watchdog".into()))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        // The leader is not reaped yet, so the group's ID cannot have been reused.
        let _ = kill_process_group(self.group(), Signal::KILL);
        let _ = self.0.wait();
    }
}
