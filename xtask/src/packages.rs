//! Installs unmoor as a user would, from the packaged crates and from a git URL, and runs its demo.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::command::{cargo, root, run};

/// A packaged crate has no profiles and the repository has its own. With these, both build each
/// dependency alike, and so only once.
const PROFILE: &str = r#"
[profile.dev]
debug = false
incremental = false

[profile.dev.package."*"]
debug = false
opt-level = 0

[profile.dev.package]
unmoor-core.opt-level = 0
unmoor-plan.opt-level = 0
unmoor-teardown.opt-level = 0
unmoor-runtime.opt-level = 0
unmoor-sandbox.opt-level = 0
"#;

pub fn check() -> Result<(), String> {
    // Outside the checkout, so that nothing is found there by accident.
    let outside = std::env::temp_dir().join(format!("unmoor-packages-{}", std::process::id()));
    fs::create_dir(&outside).map_err(|error| format!("{}: {error}", outside.display()))?;
    let result = check_in(&outside);
    let _ = fs::remove_dir_all(&outside);
    result
}

fn check_in(outside: &Path) -> Result<(), String> {
    let root = root().canonicalize().map_err(|error| error.to_string())?;
    let target = root.join("target/packages");
    let profile = outside.join("profile.toml");
    fs::write(&profile, PROFILE).map_err(|error| error.to_string())?;
    let cargo = |folder: &Path, command: &str| {
        let mut cargo = cargo(folder);
        cargo.args([command, "--locked", "--config"]).arg(&profile).arg("--target-dir").arg(&target);
        cargo
    };
    let install_and_play = |name: &str, install: &mut Command| {
        run(install.args(["--debug", "--root", name]))?;
        run(Command::new(outside.join(name).join("bin/unmoor")).arg("demo").current_dir(outside))
    };

    forget_last_run(&target);
    run(cargo(&root, "package").args(["--workspace", "--allow-dirty"]))?;
    let mut install = cargo(outside, "install");
    for (name, folder) in unpack(&target.join("package"), outside)? {
        match name.as_str() {
            "unmoor" => install.arg("--path").arg(folder),
            "xtask" => continue,
            // In place of a registry that has them.
            _ => install.arg("--config").arg(format!("patch.crates-io.{name}.path={folder:?}")),
        };
    }
    install_and_play("from-crates", &mut install)?;

    let url = format!("file://{}", root.display());
    install_and_play("from-git", cargo(outside, "install").args(["--git", &url, "unmoor"]))?;
    eprintln!("\nThe demo passed from the packaged crates, and from the last commit at {url}.");
    Ok(())
}

/// Each crate's name and folder.
fn unpack(packages: &Path, into: &Path) -> Result<Vec<(String, PathBuf)>, String> {
    let version = env!("CARGO_PKG_VERSION");
    let mut crates = Vec::new();
    for entry in fs::read_dir(packages).map_err(|error| error.to_string())? {
        let entry = entry.map_err(|error| error.to_string())?;
        let file = entry.file_name();
        if let Some(name) = file.to_string_lossy().strip_suffix(&format!("-{version}.crate")) {
            // Without -m every file has one fixed date, and cargo would not see a change.
            run(Command::new("tar").arg("-xmzf").arg(entry.path()).current_dir(into))?;
            crates.push((name.to_owned(), into.join(format!("{name}-{version}"))));
        }
    }
    Ok(crates)
}

/// To verify a crate, `cargo package` takes its siblings from a registry of its own, and trusts that a
/// version there never changes. `cargo install --git` reuses another commit's build too. A second run
/// would check the first one's code.
fn forget_last_run(target: &Path) {
    let within = |folder: PathBuf, prefix: &'static str| {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        entries
            .filter(move |entry| entry.file_name().to_string_lossy().starts_with(prefix))
            .map(|entry| entry.path())
    };
    // The name of a registry's folder starts with its host, and this one has none.
    let registries = std::env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cargo")))
        .into_iter()
        .flat_map(|home| within(home.join("registry/src"), "-"));
    for folder in
        registries.chain([target.join("debug/.fingerprint")]).flat_map(|folder| within(folder, "unmoor"))
    {
        let _ = fs::remove_dir_all(folder);
    }
    let _ = fs::remove_dir_all(target.join("package"));
}
