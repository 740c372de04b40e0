//! What a release is made of, and the platforms that it can be built for.

#[path = "../../../../xtask/src/archive.rs"]
mod archive;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::manual::repository;
use crate::world::*;
use archive::Release;

fn run(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", stderr(&output));
    stdout(&output)
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn the_archive_gives_a_kubectl_plugin_when_unpacked_as_its_krew_manifest_says() {
    let folder = tempfile::tempdir().unwrap();
    let (dist, installed) = (folder.path().join("dist"), folder.path().join("installed"));
    let release = Release::at("https://example.com/releases/").unwrap();
    let [archive, checksum, manifest] = release.write(Path::new(BINARY), &repository(), &dist).unwrap();
    let manifest: Value = serde_saphyr::from_str(&fs::read_to_string(manifest).unwrap()).unwrap();
    let platform = &manifest["spec"]["platforms"][0];
    let text = |value: &Value| value.as_str().unwrap().to_owned();

    let file = archive.file_name().unwrap().display();
    assert_eq!(platform["uri"], format!("https://example.com/releases/{file}"));
    assert_eq!(platform["selector"]["matchLabels"]["os"], "linux");
    run(Command::new("sha256sum").arg("--check").arg(&checksum).current_dir(&dist));
    assert_eq!(fs::read_to_string(checksum).unwrap(), format!("{}  {file}\n", text(&platform["sha256"])));

    let listing = run(Command::new("tar").arg("-xvvzf").arg(&archive).current_dir(folder.path()));
    assert!(listing.lines().all(|line| line.starts_with(['-', 'd'])), "krew takes no links: {listing}");
    assert_says(&listing, "/policies/zalando-postgres.yaml");
    assert_says(&listing, "/slurm/burst_buffer.lua");
    fs::create_dir(&installed).unwrap();
    for file in platform["files"].as_array().unwrap() {
        let from = folder.path().join(text(&file["from"]));
        fs::rename(&from, installed.join(text(&file["to"])).join(from.file_name().unwrap())).unwrap();
    }
    assert_says(fs::read_to_string(installed.join("LICENSE")).unwrap(), "Apache License");
    assert!(installed.join(text(&platform["bin"])).is_file());

    let world = World::new().await;
    let mut kubectl = world.sandbox().kubectl();
    let plugin = kubectl.env("PATH", &installed).args([name(&manifest), "--version"]).output().await.unwrap();
    assert_eq!(
        stdout(&plugin).trim().replace("unmoor ", "v"),
        manifest["spec"]["version"],
        "{}",
        stderr(&plugin)
    );
}

#[test]
fn a_release_needs_the_url_of_a_folder() {
    for url in
        ["", "example.com", "https://", "https:///v1", "https://example.com/a b", "https://example.com/?a"]
    {
        assert_says(Release::at(url).err().expect(url), "is not the URL of a folder");
    }
}

/// The crates that the binary is built from.
fn dependencies(target: &str) -> BTreeSet<String> {
    let arguments = ["tree", "--locked", "--package", "unmoor", "--edges", "normal", "--prefix", "none"];
    let tree = run(Command::new(env!("CARGO")).args(arguments).args(["--target", target]));
    tree.lines().filter_map(|line| line.split(' ').next()).map(str::to_owned).collect()
}

#[test]
fn the_command_line_needs_no_crate_of_linux_on_macos() {
    let of_linux = "unmoor-node linux procfs inotify epoll udev systemd netlink uring cgroup seccomp landlock \
        loopdev devicemapper blkid sys-mount";
    let found = |target: &str| -> Vec<String> {
        let is_of_linux = |name: &String| of_linux.split(' ').any(|word| name.contains(word));
        dependencies(target).into_iter().filter(is_of_linux).collect()
    };
    assert!(found("x86_64-unknown-linux-gnu").contains(&"unmoor-node".to_owned()));
    assert_eq!(found("aarch64-apple-darwin"), [""; 0]);
}
