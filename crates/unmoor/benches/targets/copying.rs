//! `unmoor copy` beside `cp -a` and `rsync -a`, in the temporary directory.
//!
//! Each starts with a cached source and nothing dirty, and is timed until a `sync -f` after it returns.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::rig::{figure, percentile, target};

const UNMOOR: &str = env!("CARGO_BIN_EXE_unmoor");
const TOOLS: [[&str; 2]; 3] = [[UNMOOR, "copy"], ["cp", "-a"], ["rsync", "-a"]];
const ROUNDS: usize = 3;
const FILES_PER_DIRECTORY: usize = 100;

pub fn beside_cp_and_rsync() -> Result<()> {
    // Nothing is deleted until the end: ext4 is slow to create files just after many were deleted.
    let scratch = tempfile::tempdir()?;
    let [small, large, million] = ["small", "large", "million"].map(|name| scratch.path().join(name));

    plant(&small, 100_000, 8192)?;
    let [unmoor, cp, rsync] = race("100,000 files of up to 8 KiB", &small)?;
    target("time over that of cp", unmoor / cp, 0.667, "");
    target("time over that of rsync", unmoor / rsync, 0.5, "");

    fs::create_dir(&large)?;
    let (mut file, block) = (fs::File::create(large.join("file"))?, noise(1 << 20));
    (0..2048).try_for_each(|_| file.write_all(&block))?;
    let [unmoor, cp, _] = race("one file of 2 GiB", &large)?;
    target("time over that of cp", unmoor / cp, 1.0, "");

    plant(&million, 1_000_000, 0)?;
    target("peak memory at a million files", peak_memory(&million)?, 100.0, " MiB");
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
fn race(what: &str, source: &Path) -> Result<[f64; 3]> {
    let sync = || run(Command::new("sync").arg("-f").arg(source));
    let mut times = [const { Vec::new() }; 3];
    for round in 0..ROUNDS {
        for tool in (0..TOOLS.len()).map(|turn| (turn + round) % TOOLS.len()) {
            let ([program, flag], copy) = (TOOLS[tool], source.with_extension(format!("{round}-{tool}")));
            read_all(source)?;
            sync()?;
            let started = Instant::now();
            run(Command::new(program).arg(flag).arg(source.join(".")).arg(&copy))?;
            sync()?;
            times[tool].push(started.elapsed().as_secs_f64());
            // The large file's copies would fill the cache.
            let _ = fs::remove_file(copy.join("file"));
        }
    }
    let [unmoor, cp, rsync] = times.map(|times| percentile(&times, 50));
    figure(what, format!("unmoor {unmoor:.2} s, cp {cp:.2} s, rsync {rsync:.2} s"));
    Ok([unmoor, cp, rsync])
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
