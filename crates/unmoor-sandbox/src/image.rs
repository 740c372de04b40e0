//! Builds container images without a builder: an image is a tar of a layer and a few JSON files.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs, io};

use ring::digest::{SHA256, digest};
use serde_json::{Value, json};
use tar::{Builder, EntryType, Header};

use crate::tier::find_program;
use crate::{Error, tool};

const ENTRY_POINT: &str = "/usr/bin/unmoor";
const AGENT_TOOLS: [&str; 7] = ["blkid", "lvm", "mkfs.ext4", "mkfs.xfs", "mount", "umount", "wipefs"];

/// Files, all owned by root and dated 1970, so that the same input gives the same image.
pub(crate) struct Layer(Builder<Vec<u8>>);

impl Layer {
    pub(crate) fn new() -> Layer {
        Layer(Builder::new(Vec::new()))
    }

    pub(crate) fn folder(&mut self, path: &str, mode: u32) -> io::Result<()> {
        self.0.append_data(&mut header(EntryType::Directory, mode, 0), path, io::empty())
    }

    pub(crate) fn file(&mut self, path: &str, content: &[u8]) -> io::Result<()> {
        self.0.append_data(&mut header(EntryType::Regular, 0o755, content.len()), path, content)
    }

    pub(crate) fn link(&mut self, path: &str, target: &str) -> io::Result<()> {
        self.0.append_link(&mut header(EntryType::Symlink, 0o777, 0), path, target)
    }

    /// An OCI archive, which `docker load` reads too.
    pub(crate) fn into_image(self, name: &str, config: Value) -> io::Result<Vec<u8>> {
        let mut archive = Layer::new();
        let mut blob = |media_type: &str, content: &[u8]| {
            let sum: String =
                digest(&SHA256, content).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
            let (media_type, path) =
                (format!("application/vnd.oci.image.{media_type}"), format!("blobs/sha256/{sum}"));
            archive.file(&path, content)?;
            io::Result::Ok((
                json!({"mediaType": media_type, "digest": format!("sha256:{sum}"), "size": content.len()}),
                path,
            ))
        };
        let architecture = match env::consts::ARCH {
            "x86_64" => "amd64",
            "aarch64" => "arm64",
            other => other,
        };
        let (layer, layer_path) = blob("layer.v1.tar", &self.0.into_inner()?)?;
        let root = json!({"type": "layers", "diff_ids": [layer["digest"]]});
        let config = json!({"os": "linux", "architecture": architecture, "config": config, "rootfs": root});
        let (config, config_path) = blob("config.v1+json", config.to_string().as_bytes())?;
        let media_type = "application/vnd.oci.image.manifest.v1+json";
        let manifest =
            json!({"schemaVersion": 2, "mediaType": media_type, "config": config, "layers": [layer]});
        let (mut manifest, _) = blob("manifest.v1+json", manifest.to_string().as_bytes())?;
        let tag = name.rsplit(':').next();
        manifest["annotations"] =
            json!({"io.containerd.image.name": name, "org.opencontainers.image.ref.name": tag});
        for (path, content) in [
            ("oci-layout", json!({"imageLayoutVersion": "1.0.0"})),
            ("index.json", json!({"schemaVersion": 2, "manifests": [manifest]})),
            ("manifest.json", json!([{"RepoTags": [name], "Config": config_path, "Layers": [layer_path]}])),
        ] {
            archive.file(path, content.to_string().as_bytes())?;
        }
        archive.0.into_inner()
    }
}

fn header(kind: EntryType, mode: u32, size: usize) -> Header {
    let mut header = Header::new_gnu();
    header.set_entry_type(kind);
    header.set_mode(mode);
    header.set_size(size as u64);
    header
}

/// Writes an image for operators and workers: the binary, and the shared libraries that it loads here.
pub fn write_image(binary: &Path, name: &str, to: &Path) -> Result<(), Error> {
    pack(binary, &[], name, to)
}

/// Writes unmoor's whole image, which also has this machine's copies of the agent's tools.
pub fn write_release_image(binary: &Path, name: &str, to: &Path) -> Result<(), Error> {
    pack(binary, &AGENT_TOOLS, name, to)
}

fn pack(binary: &Path, tools: &[&str], name: &str, to: &Path) -> Result<(), Error> {
    // From the path inside the image to the one on this machine.
    let mut files = BTreeMap::from([(ENTRY_POINT.to_owned(), binary.to_owned())]);
    for tool in tools {
        let missing = || Error::io(format!("find {tool} for the image"))(io::ErrorKind::NotFound.into());
        files.insert(format!("/usr/bin/{tool}"), find_program(tool).ok_or_else(missing)?);
    }
    let loaded = files.values().map(|program| tool::output(tool::command("ldd").arg(program)));
    let loaded = loaded.collect::<Result<String, Error>>()?;
    // mke2fs has older defaults than the ones that distributions give it here.
    let settings = Some("/etc/mke2fs.conf").filter(|path| !tools.is_empty() && Path::new(path).exists());
    let libraries = loaded.split_whitespace().filter(|word| word.starts_with('/'));
    files.extend(libraries.chain(settings).map(|path| (path.to_owned(), path.into())));
    let mut layer = Layer::new();
    for (inside, outside) in &files {
        fs::read(outside)
            .and_then(|content| layer.file(&inside[1..], &content))
            .map_err(Error::file("pack", outside))?;
    }
    let config = json!({"Entrypoint": [ENTRY_POINT], "User": "65532:65532", "Env": ["PATH=/usr/bin"]});
    layer.into_image(name, config).and_then(|bytes| fs::write(to, bytes)).map_err(Error::file("write", to))
}
