//! An etcd that is as new as those of real clusters. With an older one the API server decodes a whole collection
//! for each consistent list, where it would otherwise answer from its cache.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::command::{root, run};

const OLDEST: [u32; 3] = [3, 5, 13];
/// Its etcd also runs on Debian 12.
const SUITE: &str = "trixie";

fn is_new_enough(program: &Path) -> bool {
    let printed =
        Command::new(program).arg("--version").output().map(|output| output.stdout).unwrap_or_default();
    let text = String::from_utf8_lossy(&printed);
    let version =
        text.split_whitespace().nth(2).unwrap_or_default().split('.').map_while(|part| part.parse().ok());
    Vec::<u32>::from_iter(version)[..] >= OLDEST[..]
}

/// The folder to put before the sandbox's own programs. `None` if the etcd on the path will do.
pub fn folder() -> Result<Option<PathBuf>, String> {
    let home = root().join("target/etcd");
    let programs = home.join("usr/bin");
    if is_new_enough(Path::new("etcd")) {
        return Ok(None);
    }
    if !is_new_enough(&programs.join("etcd")) {
        unpack_from_debian(&home)
            .map_err(|error| format!("put etcd 3.5.13 or later on the path: {error}"))?;
    }
    Ok(Some(programs))
}

/// Uses the machine's own mirror, with lists of its own. Nothing is installed.
fn unpack_from_debian(home: &Path) -> Result<(), String> {
    let ask = ["indextargets", "--format", "$(REPO_URI)", "Label: Debian"];
    let mirrors =
        Command::new("apt-get").args(ask).output().map_err(|error| format!("cannot run apt-get: {error}"))?;
    let mirrors = String::from_utf8_lossy(&mirrors.stdout);
    let mirror = mirrors.lines().next().ok_or("apt knows no mirror of Debian")?;
    let _ = fs::remove_dir_all(home);
    let source =
        format!("deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] {mirror} {SUITE} main\n");
    fs::create_dir_all(home.join("lists/partial"))
        .and_then(|()| fs::write(home.join("sources.list"), source))
        .map_err(|error| format!("{}: {error}", home.display()))?;
    let folders = [
        ("Etc::SourceList", "sources.list"),
        ("Etc::SourceParts", "none"),
        ("State::Lists", "lists"),
        ("Cache", ""),
    ];
    let options = folders.map(|(name, path)| format!("--option=Dir::{name}={}", home.join(path).display()));
    for arguments in [&["update"][..], &["download", "etcd-server"]] {
        run(Command::new("apt-get").arg("--quiet=2").args(&options).args(arguments).current_dir(home))?;
    }
    run(Command::new("sh").args(["-c", "dpkg-deb --extract etcd-server_*.deb ."]).current_dir(home))
}
