//! A virtual machine, for what needs a kernel of its own: LVM, NFS and reboots.

mod initramfs;
mod kernel;
mod machine;

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use self::kernel::Kernel;
use self::machine::{JOBS, Machine, SOCKET};
use crate::credentials::random_secret;
use crate::process::wait_until;
use crate::{Error, Process, Sandbox, tier, tool};
use machine::quote;

const STATE_BYTES: u64 = 8 << 30;
/// Generous, because the processor may be emulated.
const COMMAND_PATIENCE: Duration = Duration::from_secs(300);

/// A QEMU guest with Debian's kernel. Needs [`Tier::Guest`](crate::Tier::Guest).
///
/// Its root is the host's, read-only, so the host's programs and the sandbox's kubeconfigs work in it.
/// It may keep seeing the old content of a file that the host changes. What it writes under `/run`,
/// `/etc`, `/var` and `/mnt` is lost at a reboot, except in [`Guest::STATE`]. It can reach the API
/// server and nothing else. It is killed on drop, or when this process dies in any way.
pub struct Guest {
    // Fields drop in this order: QEMU, then its folder.
    running: Option<Running>,
    machine: Machine,
    kubeconfig: PathBuf,
    dir: TempDir,
}

struct Running {
    qemu: Process,
    /// The guest's second serial port. Each line names a script in [`JOBS`] for it to start.
    orders: UnixStream,
}

impl Guest {
    /// An ext4 file system of 8 GiB that survives a reboot.
    pub const STATE: &str = machine::STATE;

    /// Boots with a blank disk of each of these sizes in bytes. The first start may fetch the kernel.
    pub async fn start(sandbox: &Sandbox, disks: &[u64]) -> Result<Guest, Error> {
        let kernel = Kernel::find_or_fetch().await?;
        let dir = tempfile::Builder::new().prefix("guest-").tempdir_in(sandbox.dir());
        let dir = dir.map_err(Error::file("create a folder in", sandbox.dir()))?;
        let jobs = dir.path().join(JOBS);
        fs::create_dir(&jobs).map_err(Error::file("create", &jobs))?;

        let names = ["state".to_owned()].into_iter().chain((0..disks.len()).map(Guest::serial));
        let machine = Machine { kernel, api_port: sandbox.components().port, disks: names.collect() };
        if machine.disks.len() > 26 {
            return Err(Error::io("start a guest".into())(std::io::Error::other(
                "it takes at most 25 disks",
            )));
        }
        for (name, &bytes) in machine.disks.iter().zip([STATE_BYTES].iter().chain(disks)) {
            let path = dir.path().join(name);
            File::create(&path).and_then(|file| file.set_len(bytes)).map_err(Error::file("create", &path))?;
        }
        let mut mkfs = tool::command("mkfs.ext4");
        tool::output(mkfs.args(["-q", "-E", "lazy_journal_init=1"]).arg(dir.path().join("state")))?;
        initramfs::write(&dir.path().join(machine::INITRAMFS), &machine)?;

        let mut guest = Guest { running: None, machine, kubeconfig: sandbox.kubeconfig().to_owned(), dir };
        guest.reboot().await?;
        Ok(guest)
    }

    /// The serial number of a disk, as in `/sys/block/vdb/serial`.
    pub fn serial(disk: usize) -> String {
        format!("disk-{disk}")
    }

    /// The present name of the disk at this index of those given to [`Guest::start`].
    ///
    /// # Panics
    ///
    /// If there is no such disk.
    pub fn disk(&self, index: usize) -> PathBuf {
        let slot = self.machine.disks.iter().position(|name| *name == Guest::serial(index));
        format!("/dev/vd{}", char::from(b'a' + slot.expect("the guest has such a disk") as u8)).into()
    }

    /// Runs a program as root, and returns its output. No shell reads the arguments. `KUBECONFIG` is the
    /// admin's: to act as someone else, start with `env KUBECONFIG=…`. `DM_DISABLE_UDEV` is set for
    /// LVM: to show that a program needs no such help, start with `env -u DM_DISABLE_UDEV`.
    pub async fn run(&self, command: &[impl AsRef<str>]) -> Result<String, Error> {
        let job = self.order(command, |job| format!(">{job}.out 2>{job}.err"))?;
        let name = format!("{:?}", command.iter().map(AsRef::as_ref).collect::<Vec<_>>());
        let (qemu, started) = (&self.running()?.qemu, Instant::now());
        loop {
            let failure = match self.read(&format!("{job}.status")).strip_suffix('\n') {
                Some("0") => return Ok(self.read(&format!("{job}.out"))),
                Some(code) => format!("exit code {code}: {}", self.read(&format!("{job}.err")).trim()),
                None if qemu.has_exited() => format!("the guest has stopped:\n{}", qemu.log_tail()),
                None if started.elapsed() > COMMAND_PATIENCE => {
                    format!("it did not end:\n{}", qemu.log_tail())
                }
                None => {
                    tokio::time::sleep(Duration::from_millis(10)).await;
                    continue;
                }
            };
            return Err(Error::Command { name, message: failure });
        }
    }

    /// Like [`Guest::run`], but does not wait. The program runs until it exits or the guest reboots.
    pub fn spawn(&self, name: &str, command: &[impl AsRef<str>]) -> Result<(), Error> {
        self.order(command, |_| format!(">>{} 2>&1", quote(&log_file(name)))).map(drop)
    }

    /// The output and errors so far of all that was spawned as `name`, across reboots.
    pub fn log(&self, name: &str) -> String {
        self.read(&log_file(name))
    }

    /// Cuts the power and boots again. Whatever the guest had not written to its disks is lost.
    pub async fn reboot(&mut self) -> Result<(), Error> {
        self.running = None;
        let dir = self.dir.path();
        let (ready, socket) = (dir.join(JOBS).join("ready"), dir.join(SOCKET));
        let _ = fs::remove_file(&ready);
        let qemu = Process::spawn(self.machine.command(dir), &dir.join("console.log"))?;
        wait_until("the guest to boot", &qemu, &[], || async { ready.exists() }).await?;
        let orders = UnixStream::connect(&socket).map_err(Error::file("connect to", &socket))?;
        self.running = Some(Running { qemu, orders });
        Ok(())
    }

    /// Like [`Guest::reboot`], but each disk comes back under another's name. A lone disk trades names
    /// with the one that holds [`Guest::STATE`].
    pub async fn reboot_with_disks_swapped(&mut self) -> Result<(), Error> {
        let disks = &mut self.machine.disks;
        let first = usize::from(disks.len() > 2);
        disks[first..].rotate_left(1);
        self.reboot().await
    }

    /// Has the guest start `command`, and returns the name that the job's files start with.
    fn order(&self, command: &[impl AsRef<str>], redirect: impl Fn(&str) -> String) -> Result<String, Error> {
        let job = random_secret();
        let words: Vec<_> = command.iter().map(|word| quote(word.as_ref())).collect();
        let script = format!(
            "export KUBECONFIG={} PATH={}\n(cd / && exec {}) {}\necho $? >{job}.status\n",
            quote(&self.kubeconfig.to_string_lossy()),
            quote(&format!("{}:{}", std::env::var("PATH").unwrap_or_default(), tier::SYSTEM_PATH)),
            words.join(" "),
            redirect(&job),
        );
        let path = self.job_file(&job);
        fs::write(&path, script).map_err(Error::file("write", &path))?;
        let line = format!("{job}\n");
        (&self.running()?.orders).write_all(line.as_bytes()).map_err(Error::io("reach the guest".into()))?;
        Ok(job)
    }

    fn running(&self) -> Result<&Running, Error> {
        let stopped = || Error::io("reach the guest".into())(std::io::Error::other("its last boot failed"));
        self.running.as_ref().ok_or_else(stopped)
    }

    fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.job_file(name)).unwrap_or_default()).into_owned()
    }

    fn job_file(&self, name: impl AsRef<Path>) -> PathBuf {
        self.dir.path().join(JOBS).join(name)
    }
}

fn log_file(name: &str) -> String {
    format!("{}.log", name.replace('/', "_"))
}
