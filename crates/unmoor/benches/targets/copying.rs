//! `unmoor copy` beside other tools, on fresh file systems on loop devices with direct I/O.
//!
//! Each starts with nothing dirty, and is timed until a `sync -f` after it returns.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use unmoor_sandbox::{Scratch, Tier};

use crate::rig::{figure, percentile, target};

const UNMOOR: &str = env!("CARGO_BIN_EXE_unmoor");
/// Each keeps as much of a file's attributes as it can. Any but the first two may be missing.
const TOOLS: [&[&str]; 6] = [
    &[UNMOOR, "copy"],
    &["cp", "-a"],
    &["rsync", "-a"],
    &["rclone", "copy", "--config=/dev/null", "--metadata", "--links"],
    &["xcp", "--recursive", "--no-progress", "--no-target-directory"],
    &["fpsync"],
];
const ROUNDS: usize = 3;
const FILES_PER_DIRECTORY: usize = 100;

struct Disk {
    device: PathBuf,
    top: PathBuf,
    _scratch: Scratch,
}

impl Disk {
    /// Nothing on it is ever deleted: ext4 is slow to create files just after many were.
    fn new(mkfs: &[&str]) -> Result<Disk> {
        let scratch = Scratch::new()?;
        let (device, top) = (scratch.disk("disk", 40 << 30)?, scratch.path().join("top"));
        run(Command::new("losetup").arg("--direct-io=on").arg(&device))?;
        run(Command::new(mkfs[0]).args(&mkfs[1..]).arg(&device))?;
        run(Command::new("mount").arg("--mkdir").args([&device, &top]))?;
        Ok(Disk { device, top, _scratch: scratch })
    }

    fn empty_cache(&self) -> Result<()> {
        run(Command::new("umount").arg(&self.top))?;
        run(Command::new("mount").args([&self.device, &self.top]))
    }
}

pub fn beside_other_tools() -> Result<()> {
    const EXT4: &[&str] = &["mkfs.ext4", "-E", "lazy_itable_init=0,lazy_journal_init=0"];
    if !Tier::Devices.available() {
        return Ok(());
    }
    let is_installed = |tool: &&[&str]| Command::new(tool[0]).arg("-h").output().is_ok();
    let (tools, missing): (Vec<&[&str]>, Vec<_>) = TOOLS.into_iter().partition(is_installed);
    missing.iter().for_each(|tool| figure(tool[0], "not installed, so left out".to_owned()));
    for (mkfs, is_cold) in [(EXT4, false), (EXT4, true), (&["mkfs.xfs"], false), (&["mkfs.xfs"], true)] {
        let disk = Disk::new(mkfs)?;
        plant(&disk.top.join("source"), 100_000, 8192)?;
        let what = format!(
            "100,000 files of up to 8 KiB, {}, {}",
            &mkfs[0][5..],
            if is_cold { "cold" } else { "cached" }
        );
        let times = race(&what, &disk, &tools, is_cold)?;
        target("time over that of cp", times[0] / times[1], 1.0 / 1.6, "");
        if let Some(best) = times[2..].iter().copied().reduce(f64::min) {
            target("time over that of the fastest other", times[0] / best, 1.0, "");
        }
    }

    let disk = Disk::new(EXT4)?;
    fs::create_dir(disk.top.join("source"))?;
    let (mut file, block) = (fs::File::create(disk.top.join("source/file"))?, noise(1 << 20));
    (0..2048).try_for_each(|_| file.write_all(&block))?;
    drop(file);
    let times = race("one file of 2 GiB", &disk, &tools[..2], false)?;
    target("time over that of cp", times[0] / times[1], 1.0, "");

    plant(&disk.top.join("million"), 1_000_000, 0)?;
    target("peak memory at a million files", peak_memory(&disk.top.join("million"))?, 100.0, " MiB");
    Ok(())
}

fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(1).fill(&mut bytes);
    bytes
}

fn plant(top: &Path, files: usize, max_length: usize) -> Result<()> {
    let (mut rng, bytes) = (fastrand::Rng::with_seed(1), noise(max_length));
    for number in 0..files / FILES_PER_DIRECTORY {
        let directory = top.join(format!("{}/{number}", number % 30));
        fs::create_dir_all(&directory)?;
        for file in 0..FILES_PER_DIRECTORY {
            fs::write(directory.join(format!("file-{file}")), &bytes[..rng.usize(..=max_length)])?;
        }
    }
    Ok(())
}

/// Each tool's median, in seconds. They take turns to go first.
fn race(what: &str, disk: &Disk, tools: &[&[&str]], is_cold: bool) -> Result<Vec<f64>> {
    let source = disk.top.join("source");
    let sync = || run(Command::new("sync").arg("-f").arg(&source));
    let mut times = vec![Vec::new(); tools.len()];
    for round in 0..ROUNDS {
        for tool in (0..tools.len()).map(|turn| (turn + round) % tools.len()) {
            let copy = disk.top.join(format!("{round}-{tool}"));
            disk.empty_cache().and_then(|()| if is_cold { Ok(()) } else { read_all(&source) })?;
            sync()?;
            let started = Instant::now();
            run(Command::new(tools[tool][0]).args(&tools[tool][1..]).arg(source.join(".")).arg(&copy))?;
            sync()?;
            times[tool].push(started.elapsed().as_secs_f64());
            ensure!(
                copy.join("file").exists() || copy.join("9/999/file-99").exists(),
                "{:?} copied nothing",
                tools[tool]
            );
        }
    }
    let medians = Vec::from_iter(times.iter().map(|times| percentile(times, 50)));
    let named = tools
        .iter()
        .zip(&medians)
        .map(|(tool, took)| format!("{} {took:.2} s", tool[0].replace(UNMOOR, "unmoor")));
    figure(what, Vec::from_iter(named).join(", "));
    Ok(medians)
}

fn read_all(path: &Path) -> Result<()> {
    if path.is_dir() {
        return fs::read_dir(path)?.try_for_each(|entry| read_all(&entry?.path()));
    }
    Ok(std::io::copy(&mut fs::File::open(path)?, &mut std::io::sink()).map(drop)?)
}

/// In MiB. GNU time gets it from the kernel once the process has ended.
fn peak_memory(source: &Path) -> Result<f64> {
    let report = source.with_extension("kib");
    let mut time = Command::new("time");
    time.args(["-f", "%M", "-o"]).arg(&report);
    run(time.args([UNMOOR, "copy"]).arg(source).arg(source.with_extension("copy")))?;
    Ok(fs::read_to_string(report)?.trim().parse::<f64>()? / 1024.0)
}

fn run(command: &mut Command) -> Result<()> {
    let output = command.stdout(Stdio::null()).output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(())
}
