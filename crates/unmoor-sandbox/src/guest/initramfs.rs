//! The guest's first file system: busybox, the modules that reach the host's files, and `init.sh`.

use std::fs;
use std::path::Path;

use super::machine::{API_ADDRESS, Machine, STATE, quote};
use crate::{Error, tool};

const INIT: &str = include_str!("init.sh");
/// Others are loaded on demand. Without udev, nothing would ask for `loop` or `dm_mod`.
const MODULES: &[&str] = &[
    "virtio_pci",
    "virtio_blk",
    "virtio_net",
    "virtio_rng",
    "9pnet_virtio",
    "9p",
    "overlay",
    "ext4",
    "loop",
    "dm_mod",
];

pub(super) fn write(path: &Path, machine: &Machine) -> Result<(), Error> {
    let read = |path: &Path| fs::read(path).map_err(Error::file("read", path));
    let settings = format!(
        "KERNEL={} MODPROBE={} STATE={} API_ADDRESS={API_ADDRESS} API_PORT={}\n",
        quote(&machine.kernel.root.to_string_lossy()),
        quote(&tool::path("modprobe").to_string_lossy()),
        STATE,
        machine.api_port,
    );
    let mut archive = Vec::new();
    append(&mut archive, "init", INIT.as_bytes());
    append(&mut archive, "settings", settings.as_bytes());
    append(&mut archive, "busybox", &read(&tool::path("busybox"))?);
    for (order, file) in machine.kernel.module_files(MODULES)?.iter().enumerate() {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        append(&mut archive, &format!("module-{order:02}-{name}"), &read(file)?);
    }
    append(&mut archive, "TRAILER!!!", &[]);
    fs::write(path, archive).map_err(Error::file("write", path))
}

/// An executable file in cpio's "newc" format.
fn append(archive: &mut Vec<u8>, name: &str, content: &[u8]) {
    let (inode, mode, links) = (archive.len(), 0o100_755, 1);
    let fields = [inode, mode, 0, 0, links, 0, content.len(), 0, 0, 0, 0, name.len() + 1, 0];
    let header: String = fields.iter().map(|field| format!("{field:08x}")).collect();
    for part in [format!("070701{header}{name}\0").as_bytes(), content] {
        archive.extend(part);
        archive.resize(archive.len().next_multiple_of(4), 0);
    }
}
