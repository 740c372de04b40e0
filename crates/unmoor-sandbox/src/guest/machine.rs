//! The guest's hardware, as a command line for QEMU.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use super::kernel::Kernel;
use crate::tool;

/// Files in the guest's folder on the host. The guest can write to `JOBS`, and to nothing else there.
pub(super) const STATE: &str = "/var/lib/unmoor";
pub(super) const JOBS: &str = "jobs";
pub(super) const SOCKET: &str = "orders.sock";
pub(super) const INITRAMFS: &str = "initramfs";
/// The one address on QEMU's network that leads anywhere.
pub(super) const API_ADDRESS: &str = "10.0.2.100";

pub(super) struct Machine {
    pub(super) kernel: Kernel,
    pub(super) api_port: u16,
    /// Each is a file name and a serial number. The kernel names the disks in this order.
    pub(super) disks: Vec<String>,
}

impl Machine {
    pub(super) fn command(&self, dir: &Path) -> Command {
        let mut command = tool::command("qemu-system-x86_64");
        command.current_dir(dir).args(["-nodefaults", "-no-user-config", "-display", "none", "-no-reboot"]);
        if kvm_is_usable() {
            command.args(["-accel", "kvm"]);
        }
        // Distributions have begun to need instructions that the default processor lacks.
        command.args(["-accel", "tcg", "-cpu", "Westmere", "-m", "1024"]);
        command.arg("-kernel").arg(self.kernel.image()).args(["-initrd", INITRAMFS]);
        command.args([
            "-append",
            "console=ttyS0 quiet panic=-1 mitigations=off cryptomgr.notests no_timer_check",
        ]);
        command.args(["-serial", "stdio", "-serial", &format!("unix:{SOCKET},server=on,wait=off")]);
        command.args(["-device", "virtio-rng-pci"]);

        command
            .args(["-virtfs", "local,mount_tag=host,path=/,readonly=on,security_model=none,multidevs=remap"]);
        command.args(["-virtfs", &format!("local,mount_tag=jobs,path={JOBS},security_model=none")]);
        for disk in &self.disks {
            // The host's cache outlives QEMU, so a power cut loses only what the guest had not written.
            command.args([
                "-drive",
                &format!("id={disk},file={disk},if=none,format=raw,cache=unsafe,discard=on"),
            ]);
            command.args(["-device", &format!("virtio-blk-pci,drive={disk},serial={disk}")]);
        }

        // Only in the form with a command does a forward take more than one connection.
        let (busybox, port) = (quote(&tool::path("busybox").to_string_lossy()), self.api_port);
        let forward =
            format!("tcp:{API_ADDRESS}:{port}-cmd:{busybox} nc 127.0.0.1 {port}").replace(',', ",,");
        command.args(["-netdev", &format!("user,id=net,restrict=on,ipv6=off,guestfwd={forward}")]);
        command.args(["-device", "virtio-net-pci,netdev=net,romfile="]);
        command
    }
}

/// Some virtual machines have the device, but not the processor's support for it.
fn kvm_is_usable() -> bool {
    let processors = fs::read_to_string("/proc/cpuinfo").unwrap_or_default();
    processors.split_whitespace().any(|flag| flag == "vmx" || flag == "svm")
        && File::options().read(true).write(true).open("/dev/kvm").is_ok()
}

/// As one word for a shell.
pub fn quote(word: &str) -> String {
    format!("'{}'", word.replace('\'', r"'\''"))
}
