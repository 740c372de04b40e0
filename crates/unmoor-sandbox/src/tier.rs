//! What a test needs beyond a control plane, and whether this machine has it.
//!
//! xtask compiles this file too, so it uses nothing but `std`.

use std::env;
use std::fs;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Names a folder that holds an unpacked Debian kernel package.
pub(crate) const KERNEL_VARIABLE: &str = "UNMOOR_GUEST_KERNEL";
/// Where programs are looked for after `PATH`, which leaves out `sbin` for most users.
pub(crate) const SYSTEM_PATH: &str = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

/// Programs, each with the Debian package that has it.
type Needs = &'static [(&'static str, &'static str)];

const DISK_TOOLS: Needs = &[
    ("losetup", "mount"),
    ("blkid", "util-linux"),
    ("wipefs", "util-linux"),
    ("mkfs.ext4", "e2fsprogs"),
    ("mkfs.xfs", "xfsprogs"),
    ("sfdisk", "fdisk"),
];
const NODE_TOOLS: Needs = &[
    ("unshare", "util-linux"),
    ("nsenter", "util-linux"),
    ("setpriv", "util-linux"),
    ("ip", "iproute2"),
    ("containerd", "containerd"),
    ("ctr", "containerd"),
    ("runc", "runc"),
    ("/usr/lib/cni/ptp", "containernetworking-plugins"),
    ("busybox", "busybox-static"),
];
const SLURM_TOOLS: Needs = &[
    ("unshare", "util-linux"),
    ("nsenter", "util-linux"),
    ("setpriv", "util-linux"),
    ("ip", "iproute2"),
    ("munged", "munge"),
    ("sbatch", "slurm-client"),
    ("slurmctld", "slurmctld"),
    ("slurmd", "slurmd"),
];
const IMAGE_TOOLS: Needs = &[("ldd", "libc-bin"), ("lvm", "lvm2")];
const GUEST_TOOLS: Needs = &[
    ("qemu-system-x86_64", "qemu-system-x86"),
    ("modprobe", "kmod"),
    ("lvm", "lvm2"),
    ("exportfs", "nfs-kernel-server"),
    ("busybox", "busybox-static"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    /// Loop devices and the tools that format them. Needs root.
    Devices,
    /// A real kubelet and pods, and all of `Devices`.
    Node,
    /// A real slurmctld and two slurmd, and all of `Devices`.
    Slurm,
    /// A virtual machine, for LVM and reboots. Needs no root.
    Guest,
    /// The programs that go into the image. Needs no root.
    Image,
}

impl Tier {
    pub const ALL: [Tier; 5] = [Tier::Devices, Tier::Node, Tier::Slurm, Tier::Guest, Tier::Image];

    /// Why this machine cannot run the tier.
    pub fn missing(self) -> Option<String> {
        if env::consts::OS != "linux" {
            return Some("it needs Linux".into());
        }
        match self {
            Tier::Devices => no_root().or_else(no_loop_devices).or_else(|| absent(&[DISK_TOOLS])),
            Tier::Node => no_root()
                .or_else(no_loop_devices)
                .or_else(|| absent(&[DISK_TOOLS, NODE_TOOLS]))
                .or_else(no_static_busybox)
                .or_else(no_namespaces),
            Tier::Slurm => Tier::Devices.missing().or_else(|| absent(&[SLURM_TOOLS])).or_else(no_namespaces),
            Tier::Guest if env::consts::ARCH != "x86_64" => Some("it needs an x86-64 host".into()),
            Tier::Guest => absent(&[DISK_TOOLS, GUEST_TOOLS]).or_else(no_static_busybox).or_else(no_kernel),
            Tier::Image => absent(&[DISK_TOOLS, IMAGE_TOOLS]),
        }
    }

    /// For the first line of a test. If the tier cannot run, says that the test is skipped.
    ///
    /// # Panics
    ///
    /// Instead of skipping, if `UNMOOR_TIERS` is `required`.
    pub fn available(self) -> bool {
        let Some(reason) = self.missing() else { return true };
        assert!(!Tier::required(), "UNMOOR_TIERS=required, but the {self:?} tier cannot run: {reason}");
        let thread = std::thread::current();
        let line = format!("\n*** SKIPPED {} ({self:?} tier): {reason}\n", thread.name().unwrap_or("a test"));
        // libtest captures `eprintln!`, but not this.
        let _ = std::io::stderr().write_all(line.as_bytes());
        false
    }

    pub fn required() -> bool {
        env::var_os("UNMOOR_TIERS").is_some_and(|value| value == "required")
    }
}

pub(crate) fn find_program(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    let dirs = env::split_paths(&path).chain(env::split_paths(SYSTEM_PATH));
    dirs.filter_map(|dir| std::path::absolute(dir.join(name)).ok()).find(|path| {
        fs::metadata(path).is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    })
}

fn absent(needs: &[Needs]) -> Option<String> {
    let absent = needs.iter().copied().flatten().filter(|(program, _)| find_program(program).is_none());
    let names: Vec<_> = absent.map(|(program, package)| format!("{program} (package {package})")).collect();
    (!names.is_empty()).then(|| format!("it needs Debian's {}", names.join(", ")))
}

fn no_root() -> Option<String> {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let effective = status.lines().find_map(|line| line.strip_prefix("Uid:")?.split_whitespace().nth(1));
    (effective != Some("0")).then(|| "it needs root".into())
}

fn no_loop_devices() -> Option<String> {
    let error = fs::File::options().write(true).open("/dev/loop-control").err()?;
    Some(format!("it needs loop devices, but cannot open /dev/loop-control: {error}"))
}

fn no_static_busybox() -> Option<String> {
    let program = fs::read(find_program("busybox")?).ok()?;
    // A dynamic program names its loader on its first page.
    let dynamic = program.windows(4).take(4096).any(|bytes| bytes == b"/ld-");
    dynamic.then(|| "it needs a static busybox (Debian's package busybox-static)".into())
}

fn no_namespaces() -> Option<String> {
    let flags = ["--net", "--uts", "--cgroup", "--pid", "--fork", "true"];
    let output = Command::new(find_program("unshare")?).args(flags).output().ok()?;
    let refusal = String::from_utf8_lossy(&output.stderr);
    (!output.status.success()).then(|| format!("it needs private namespaces: {}", refusal.trim()))
}

fn no_kernel() -> Option<String> {
    let can_fetch = Path::new("/etc/debian_version").exists() && find_program("apt-get").is_some();
    (!can_fetch && env::var_os(KERNEL_VARIABLE).is_none())
        .then(|| format!("it needs apt-get, or an unpacked Debian kernel package in {KERNEL_VARIABLE}"))
}
