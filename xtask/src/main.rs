//! `cargo xtask`: the project's own commands.

mod archive;
mod command;
mod etcd;
mod failures;
mod faults;
mod packages;
mod safeguards;
// A link into the sandbox crate. Depending on that would mean compiling a Kubernetes client first.
#[allow(dead_code)]
mod tier;
mod upgrade;

use std::process::{Command, ExitCode};

use command::{cargo, root, run};
use tier::Tier;

const USAGE: &str = "\
cargo xtask test [--full]        run every test; --full runs every fault point, not a sample
    [--shard 2/8]                only the fault suite, and of it only this part
    [--resume [--any-build]]     only the fault suite, less the runs that this build, or any, has passed
cargo xtask upgrade              have this build take over from the last release, in the midst of its work
cargo xtask packages             install from the packaged crates and from git, and run each demo
cargo xtask dist BASE_URL        build the release archive and its krew manifest, in target/dist
cargo xtask bench [NAME...]      measure the speed and memory targets
cargo xtask generate             write the files that are made from the code and the catalogue
cargo xtask image [NAME:TAG]     build the OCI image, as target/release/unmoor-image.tar
cargo xtask safeguards [NAME...] take out each safeguard in a copy, and show which check catches that";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let arguments: Vec<&str> = arguments.iter().map(String::as_str).collect();
    let test = ["test", "--workspace", "--locked", "--no-fail-fast"];
    let result = match arguments[..] {
        ["test"] => run_tests(cargo(root()).args(test)),
        ["test", "--full", ref flags @ ..] => {
            faults::all_of_them(cargo(root()).args(test), flags).and_then(run_tests)
        }
        ["upgrade"] => upgrade::check(),
        ["packages"] => packages::check(),
        ["dist", base_url] => dist(base_url),
        ["bench", ref names @ ..] => bench(names),
        ["generate"] => run(cargo(root())
            .args(["test", "--workspace", "--locked", "--test", "generated"])
            .env("UNMOOR_GENERATE", "1")),
        ["image"] => image(None),
        ["image", name] => image(Some(name)),
        ["safeguards", ref names @ ..] => safeguards::check(names),
        _ => Err(format!("usage:\n{USAGE}")),
    };
    result.map_or_else(
        |error| {
            eprintln!("{error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

/// Whoever sets `KUBEBUILDER_ASSETS` chooses the etcd.
fn bench(names: &[&str]) -> Result<(), String> {
    const ASSETS: &str = "KUBEBUILDER_ASSETS";
    let assets = if std::env::var_os(ASSETS).is_some() { None } else { etcd::folder()? };
    run(cargo(root())
        .args(["bench", "--locked", "--bench", "targets", "--"])
        .args(names)
        .envs(assets.map(|folder| (ASSETS, folder))))
}

fn image(name: Option<&str>) -> Result<(), String> {
    run(cargo(root()).args(["build", "--locked", "--release", "--bin", "unmoor", "--example", "image"]))?;
    run(cargo(root())
        .args(["run", "--quiet", "--locked", "--release", "--example", "image", "--"])
        .args(name))
}

fn dist(base_url: &str) -> Result<(), String> {
    let release = archive::Release::at(base_url)?;
    run(cargo(root()).args(["build", "--locked", "--release", "--bin", "unmoor"]))?;
    let target = command::target();
    let files = release.write(&target.join("release/unmoor"), root(), &target.join("dist"));
    for file in files.map_err(|error| format!("cannot write the release: {error}"))? {
        println!("{}", file.display());
    }
    Ok(())
}

/// Ends with the tiers, since a skipped test counts as passed.
fn run_tests(command: &mut Command) -> Result<(), String> {
    let result = failures::run_and_repeat(command);
    let outcome = if Tier::required() { "FAILED" } else { "SKIPPED" };
    eprintln!();
    for tier in Tier::ALL {
        match tier.missing() {
            None => eprintln!("The {tier:?} tier was not skipped."),
            Some(reason) => eprintln!("*** {outcome} EVERY TEST OF THE {tier:?} TIER: {reason} ***"),
        }
    }
    result
}
