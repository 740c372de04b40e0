//! Downloads the official releases, and checks them against their published checksums.

use std::env::consts::{ARCH, OS};
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use ring::digest::{Context, SHA256};

use super::HELM;
use super::programs::{ETCD, HELM_VERSION};
use crate::{Error, Process};

const ETCD_VERSION: &str = "3.6.5";

pub(super) struct Releases {
    pub(super) kubernetes: String,
    pub(super) etcd: String,
    pub(super) helm: String,
    /// Go's name for this processor, or `None` where no server is published.
    pub(super) architecture: Option<&'static str>,
}

impl Releases {
    pub(super) fn official() -> Releases {
        Releases {
            kubernetes: "https://dl.k8s.io/release".into(),
            etcd: "https://github.com/etcd-io/etcd/releases/download".into(),
            helm: "https://get.helm.sh".into(),
            architecture: match (OS, ARCH) {
                ("linux", "x86_64") => Some("amd64"),
                ("linux", "aarch64") => Some("arm64"),
                _ => None,
            },
        }
    }

    /// Returns a prefix inside `staging`, with the programs in its `bin`.
    pub(super) async fn download(
        &self,
        version: &str,
        programs: &[&str],
        staging: &Path,
    ) -> Result<PathBuf, Error> {
        let architecture = self.architecture.ok_or_else(|| Error::Download {
            url: self.kubernetes.clone(),
            reason: format!("Kubernetes publishes no server for {OS} on {ARCH}"),
        })?;
        let prefix = staging.join("prefix");
        let bin = prefix.join("bin");
        fs::create_dir_all(&bin).map_err(Error::file("create", &bin))?;

        if programs == [HELM] {
            let url = format!("{}/helm-v{HELM_VERSION}-linux-{architecture}.tar.gz", self.helm);
            let archive = fetch_verified(&url, &format!("{url}.sha256sum"), staging).await?;
            extract(&archive, HELM, &bin).map_err(Error::file("extract helm from", &archive))?;
            return Ok(prefix);
        }
        for program in programs.iter().filter(|&&program| program != ETCD) {
            let url = format!("{}/v{version}/bin/linux/{architecture}/{program}", self.kubernetes);
            let file = fetch_verified(&url, &format!("{url}.sha256"), staging).await?;
            fs::set_permissions(&file, Permissions::from_mode(0o755))
                .and_then(|()| fs::rename(&file, bin.join(program)))
                .map_err(Error::file("install", &file))?;
        }
        if !programs.contains(&ETCD) {
            return Ok(prefix);
        }

        let release = format!("{}/v{ETCD_VERSION}", self.etcd);
        let url = format!("{release}/etcd-v{ETCD_VERSION}-linux-{architecture}.tar.gz");
        let archive = fetch_verified(&url, &format!("{release}/SHA256SUMS"), staging).await?;
        extract(&archive, ETCD, &bin).map_err(Error::file("extract etcd from", &archive))?;
        Ok(prefix)
    }
}

async fn fetch_verified(url: &str, checksums_url: &str, dir: &Path) -> Result<PathBuf, Error> {
    let checksums = fetch(checksums_url, dir).await?;
    let checksums = fs::read_to_string(&checksums).map_err(Error::file("read", &checksums))?;
    let published = published_checksum(&checksums, file_name(url)).ok_or_else(|| Error::Download {
        url: url.to_owned(),
        reason: format!("{checksums_url} has no checksum for it"),
    })?;
    let file = fetch(url, dir).await?;
    let actual = sha256(&file).map_err(Error::file("read", &file))?;
    if !actual.eq_ignore_ascii_case(published) {
        return Err(Error::Checksum { url: url.to_owned(), published: published.to_owned(), actual });
    }
    Ok(file)
}

/// curl knows the user's proxy and certificate authorities, and saves us a second HTTP stack.
async fn fetch(url: &str, dir: &Path) -> Result<PathBuf, Error> {
    let file = dir.join(file_name(url));
    let mut command = Command::new("curl");
    command.args(["--fail", "--silent", "--show-error", "--location", "--proto-redir", "=https"]);
    command.args(["--retry", "2", "--connect-timeout", "20", "--speed-limit", "1", "--speed-time", "60"]);
    if url.starts_with("http://127.0.0.1:") {
        command.args(["--noproxy", "*"]);
    }
    command.arg("--output").arg(&file).arg(url);
    let curl = Process::spawn(command, &dir.join("download.log"))?;
    match curl.wait().await {
        0 => Ok(file),
        _ => Err(Error::Download { url: url.to_owned(), reason: curl.log_tail() }),
    }
}

fn file_name(url: &str) -> &str {
    url.rsplit_once('/').map_or(url, |(_, name)| name)
}

/// Reads a lone checksum, as Kubernetes publishes, or the output of `sha256sum`, as etcd does.
fn published_checksum<'a>(text: &'a str, file: &str) -> Option<&'a str> {
    text.lines().find_map(|line| {
        let mut words = line.split_whitespace();
        let checksum = words.next().filter(|word| word.len() == 64)?;
        words.next().is_none_or(|name| name.trim_start_matches('*') == file).then_some(checksum)
    })
}

pub(super) fn sha256(path: &Path) -> io::Result<String> {
    let (mut file, mut digest, mut buffer) = (File::open(path)?, Context::new(&SHA256), vec![0; 1 << 16]);
    loop {
        match file.read(&mut buffer)? {
            0 => return Ok(digest.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect()),
            length => digest.update(&buffer[..length]),
        }
    }
}

fn extract(archive: &Path, program: &str, bin: &Path) -> io::Result<()> {
    let target = &bin.join(program);
    let mut archive = tar::Archive::new(flate2::read::GzDecoder::new(File::open(archive)?));
    for entry in archive.entries()? {
        let mut entry = entry?;
        if entry.header().entry_type().is_file() && entry.path()?.ends_with(program) {
            io::copy(&mut entry, &mut File::create(target)?)?;
            return fs::set_permissions(target, Permissions::from_mode(0o755));
        }
    }
    Err(io::Error::other("it is not in the archive"))
}
