//! Packs the machine's static busybox as an image, so that pods need no registry.

use std::path::Path;
use std::{env, fs, io};

use ring::digest::{SHA256, digest};
use serde_json::json;
use tar::{Builder, EntryType, Header};

use super::Node;
use crate::{Error, tool};

pub(super) fn write(path: &Path) -> Result<(), Error> {
    let applets = tool::output(tool::command("busybox").arg("--list"))?;
    let archive = layer(&applets).and_then(|layer| archive(&layer));
    archive.and_then(|bytes| fs::write(path, bytes)).map_err(Error::file("write", path))
}

fn layer(applets: &str) -> io::Result<Vec<u8>> {
    let mut tar = Builder::new(Vec::new());
    for (dir, mode) in [("bin", 0o755), ("tmp", 0o1777)] {
        tar.append_data(&mut header(EntryType::Directory, mode, 0), dir, io::empty())?;
    }
    append_file(&mut tar, "bin/busybox", &fs::read(tool::path("busybox"))?)?;
    for applet in applets.lines().filter(|&applet| applet != "busybox") {
        tar.append_link(&mut header(EntryType::Symlink, 0o777, 0), format!("bin/{applet}"), "busybox")?;
    }
    tar.into_inner()
}

/// In the format of `docker save`.
fn archive(layer: &[u8]) -> io::Result<Vec<u8>> {
    let checksum: String = digest(&SHA256, layer).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    let architecture = match env::consts::ARCH {
        "x86_64" => "amd64",
        "aarch64" => "arm64",
        other => other,
    };
    let config = json!({
        "os": "linux",
        "architecture": architecture,
        // The image is also each pod's pause container.
        "config": {"Cmd": ["sleep", "365d"], "Env": ["PATH=/bin"]},
        "rootfs": {"type": "layers", "diff_ids": [format!("sha256:{checksum}")]},
    });
    let manifest = json!([{"RepoTags": [Node::IMAGE], "Config": "config", "Layers": ["layer"]}]);
    let mut tar = Builder::new(Vec::new());
    append_file(&mut tar, "layer", layer)?;
    append_file(&mut tar, "config", config.to_string().as_bytes())?;
    append_file(&mut tar, "manifest.json", manifest.to_string().as_bytes())?;
    tar.into_inner()
}

fn append_file(tar: &mut Builder<Vec<u8>>, path: &str, content: &[u8]) -> io::Result<()> {
    tar.append_data(&mut header(EntryType::Regular, 0o755, content.len()), path, content)
}

fn header(kind: EntryType, mode: u32, size: usize) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size as u64);
    header
}
