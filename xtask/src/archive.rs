//! A release's files: the archive, its checksum and a krew manifest. A test of `unmoor` includes this file.

use std::env::consts::{ARCH, OS};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// For the platform that this runs on.
pub struct Release {
    base_url: String,
    os: &'static str,
    arch: &'static str,
}

impl Release {
    /// `base_url` is the folder that the archive will be served from.
    pub fn at(base_url: &str) -> Result<Release, String> {
        let rest = base_url.strip_prefix("https://").or_else(|| base_url.strip_prefix("http://"));
        let is_plain = |c: char| c.is_ascii_graphic() && !"\"\\?#".contains(c);
        if !rest.is_some_and(|rest| !rest.is_empty() && !rest.starts_with('/') && rest.chars().all(is_plain))
        {
            return Err(format!(
                "{base_url:?} is not the URL of a folder, such as https://example.com/v{VERSION}"
            ));
        }
        // krew uses Go's names.
        let os = if OS == "macos" { "darwin" } else { OS };
        let arch = match ARCH {
            "x86_64" => "amd64",
            "aarch64" => "arm64",
            other => return Err(format!("there is no release for {other}")),
        };
        Ok(Release { base_url: base_url.trim_end_matches('/').to_owned(), os, arch })
    }

    /// Returns the archive, the checksum and the manifest.
    pub fn write(&self, binary: &Path, repository: &Path, into: &Path) -> io::Result<[PathBuf; 3]> {
        let name = format!("unmoor-{VERSION}-{}-{}", self.os, self.arch);
        let folder = into.join(&name);
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder)?;
        // Two copies, since krew refuses an archive that has a link.
        for command in ["unmoor", "kubectl-unmoor"] {
            fs::copy(binary, folder.join(command))?;
        }
        fs::copy(repository.join("LICENSE"), folder.join("LICENSE"))?;
        for part in ["policies", "slurm"] {
            fs::create_dir(folder.join(part))?;
            for file in fs::read_dir(repository.join(part))? {
                let file = file?;
                fs::copy(file.path(), folder.join(part).join(file.file_name()))?;
            }
        }
        let archive = format!("{name}.tar.gz");
        output(Command::new("tar").args(["-czf", &archive, &name]).current_dir(into))?;
        fs::remove_dir_all(&folder)?;

        let checksum = output(Command::new("sha256sum").arg(&archive).current_dir(into))
            .or_else(|_| output(Command::new("shasum").args(["-a", "256", &archive]).current_dir(into)))?;
        let digest = checksum.split(' ').next().unwrap_or_default();
        let files =
            [archive.as_str(), &format!("{archive}.sha256"), "unmoor.yaml"].map(|file| into.join(file));
        fs::write(&files[1], &checksum)?;
        fs::write(&files[2], self.manifest(&name, digest))?;
        Ok(files)
    }

    fn manifest(&self, name: &str, digest: &str) -> String {
        let Release { base_url, os, arch } = self;
        format!(
            r#"apiVersion: krew.googlecontainertools.github.com/v1alpha2
kind: Plugin
metadata:
  name: unmoor
spec:
  version: v{VERSION}
  shortDescription: Make deleting storage safe
  description: |
    The command line of unmoor, an operator that deletes storage in order, and
    only once nothing uses it.
  platforms:
  - selector:
      matchLabels: {{os: {os}, arch: {arch}}}
    uri: "{base_url}/{name}.tar.gz"
    sha256: "{digest}"
    files:
    - {{from: {name}/kubectl-unmoor, to: .}}
    - {{from: {name}/LICENSE, to: .}}
    bin: kubectl-unmoor
"#
        )
    }
}

fn output(command: &mut Command) -> io::Result<String> {
    let name = command.get_program().display().to_string();
    let output = command.stderr(Stdio::inherit()).output();
    match output.map_err(|error| io::Error::other(format!("cannot run {name}: {error}")))? {
        output if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        _ => Err(io::Error::other(format!("{name} failed"))),
    }
}
