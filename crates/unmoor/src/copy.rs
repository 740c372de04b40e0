//! `unmoor copy`

use std::io::{IsTerminal, Write};
use std::ops::ControlFlow;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, anyhow};
use indicatif::{HumanBytes, HumanCount, ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use tokio::signal::unix::{SignalKind, signal};
use tokio::time::MissedTickBehavior;
use unmoor_copy::{Cause, Error, Location, Phase, Progress, Request};

use crate::daemon::interrupted;
use crate::terminal;

#[derive(clap::Args)]
pub struct Flags {
    /// A file or a directory. `SRC/.` copies a directory's contents
    #[arg(value_name = "SRC")]
    source: PathBuf,
    /// The copy's name, or the directory to put it in. Missing parents are created
    #[arg(value_name = "DST")]
    destination: PathBuf,
    /// Resolve SRC beneath this directory, and read nothing outside it
    #[arg(long, value_name = "DIR")]
    source_root: Option<PathBuf>,
    /// Resolve DST beneath this directory, and write nothing outside it
    #[arg(long, value_name = "DIR")]
    destination_root: Option<PathBuf>,
    /// DST is the copy itself, even if it is a directory already
    #[arg(short = 'T', long)]
    no_target_directory: bool,
    /// Print the DST to use with -T, and copy nothing
    #[arg(long)]
    print_target: bool,
    /// Skip files that are complete, and remove the temporary files of an earlier try
    #[arg(long)]
    resume: bool,
    /// Tells this copy's temporary files from those of others [default: the real path of SRC]
    #[arg(long, value_name = "TEXT")]
    id: Option<String>,
    /// Print a line of progress twice a second, and then the outcome
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Json,
}

pub async fn run(flags: Flags) -> Result<()> {
    let request = Request {
        source: Location { root: flags.source_root, path: flags.source },
        destination: Location { root: flags.destination_root, path: flags.destination },
        exact: flags.no_target_directory,
        resume: flags.resume,
        id: flags.id,
    };
    match (flags.print_target, flags.output) {
        (true, None) => print_path(&unmoor_copy::target(&request).map_err(explain)?),
        (true, Some(Format::Json)) => match unmoor_copy::target(&request) {
            Ok(path) => conclude(json!({"target": text(&path)}), Ok(())),
            Err(error) => conclude(json!({}), Err(error)),
        },
        (false, None) => with_bar(request).await,
        (false, Some(Format::Json)) => {
            // A parent that has died no longer reads, and its copy must not go on unseen.
            let report = |progress: &Progress| match print_json(&fields(progress)) {
                Ok(()) => ControlFlow::Continue(()),
                Err(_) => ControlFlow::Break(()),
            };
            let (progress, result) = supervise(request, Duration::from_millis(500), report).await?;
            conclude(fields(&progress), result)
        }
    }
}

/// Copies until a signal comes or `report` breaks. Returns how far it got.
async fn supervise(
    request: Request,
    period: Duration,
    report: impl Fn(&Progress) -> ControlFlow<()>,
) -> Result<(Progress, Result<(), Error>)> {
    let (interrupted, hung_up) = (interrupted()?, hung_up()?);
    let mut signal = std::pin::pin!(async {
        tokio::select! {
            () = interrupted => {}
            () = hung_up => {}
        }
    });
    let shared = Arc::new(Mutex::new((Progress::default(), ControlFlow::Continue(()))));
    let latest = || shared.lock().unwrap().0;
    let watched = shared.clone();
    let mut copy = tokio::task::spawn_blocking(move || {
        unmoor_copy::copy(&request, |progress| {
            let (latest, verdict) = &mut *watched.lock().unwrap();
            *latest = *progress;
            *verdict
        })
    });
    let mut ticks = tokio::time::interval(period);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let mut is_signalled = false;
    loop {
        let cancel = tokio::select! {
            result = &mut copy => return Ok((latest(), result?.map(drop))),
            _ = ticks.tick() => report(&latest()).is_break(),
            () = &mut signal, if !is_signalled => {
                is_signalled = true;
                true
            }
        };
        if cancel {
            shared.lock().unwrap().1 = ControlFlow::Break(());
        }
    }
}

/// Resolves when the terminal is closed. Listening would undo `nohup`, so under that it never does.
fn hung_up() -> Result<impl Future<Output = ()>> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored =
        status.lines().find_map(|line| u64::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    // The lowest bit is SIGHUP's.
    let hangups =
        ignored.is_some_and(|mask| mask & 1 == 0).then(|| signal(SignalKind::hangup())).transpose()?;
    Ok(async {
        match hangups {
            Some(mut hangups) => drop(hangups.recv().await),
            None => std::future::pending().await,
        }
    })
}

async fn with_bar(request: Request) -> Result<()> {
    let style = ProgressStyle::with_template("{bar:24} {pos:>3}% {wide_msg}")?;
    let bar = ProgressBar::new(100).with_style(style);
    let draw = |progress: &Progress| {
        let (files, bytes) = (HumanCount(progress.total_files), HumanBytes(progress.total_bytes));
        bar.set_position(progress.percent().into());
        bar.set_message(match progress.phase {
            Phase::Counting => format!("counting: {files} files, {bytes}"),
            Phase::Copying => format!(
                "{}/{files} files, {}/{bytes}, {}/s",
                HumanCount(progress.files),
                HumanBytes(progress.bytes),
                HumanBytes(progress.bytes_per_second()),
            ),
            Phase::Syncing | Phase::Done => "syncing".to_owned(),
        });
        ControlFlow::Continue(())
    };
    let (done, result) = supervise(request, Duration::from_millis(100), draw).await?;
    bar.finish_and_clear();
    result.map_err(explain)?;

    let skipped = match done.skipped_files {
        0 => String::new(),
        files => format!(" ({} already there)", HumanCount(files)),
    };
    let (files, bytes) = (HumanCount(done.files), HumanBytes(done.bytes));
    let noun = if done.files == 1 { "file" } else { "files" };
    let seconds = done.elapsed.as_secs_f64();
    terminal::line(terminal::PLAIN, &format!("copied {files} {noun}{skipped}, {bytes}, in {seconds:.1} s"));
    if done.attributes_not_kept > 0 {
        let count = HumanCount(done.attributes_not_kept);
        terminal::warning(&format!("the destination refused {count} of the owners and other attributes"));
    }
    Ok(())
}

fn fields(progress: &Progress) -> Value {
    json!({
        "phase": format!("{:?}", progress.phase),
        "files": progress.files,
        "totalFiles": progress.total_files,
        "skippedFiles": progress.skipped_files,
        "bytes": progress.bytes,
        "totalBytes": progress.total_bytes,
        "percent": progress.percent(),
        "bytesPerSecond": progress.bytes_per_second(),
        "attributesNotKept": progress.attributes_not_kept,
    })
}

/// Prints the last JSON line: `line`, with the outcome added.
pub fn conclude(mut line: Value, result: Result<(), Error>) -> Result<()> {
    match &result {
        Ok(()) => line["outcome"] = "Success".into(),
        Err(Error { cause: Cause::Cancelled, .. }) => line["outcome"] = "Cancelled".into(),
        Err(Error { path, cause }) => {
            line["outcome"] = "Failed".into();
            line["error"] = json!({"path": text(path), "reason": cause.reason(), "cause": cause.to_string()});
        }
    }
    let printed = print_json(&line);
    result.map_err(explain)?;
    Ok(printed?)
}

fn print_json(line: &Value) -> std::io::Result<()> {
    writeln!(std::io::stdout(), "{line}")
}

/// A script gets the very bytes.
fn print_path(path: &Path) -> Result<()> {
    if std::io::stdout().is_terminal() {
        terminal::line(terminal::PLAIN, &text(path));
        return Ok(());
    }
    Ok(std::io::stdout().write_all(&[path.as_os_str().as_bytes(), b"\n"].concat())?)
}

fn explain(error: Error) -> anyhow::Error {
    // The terminal module escapes the rest, but lets an error have several lines.
    let path = text(&error.path).replace('\n', r"\n");
    let hint = if matches!(error.cause, Cause::AmbiguousTarget) { " with -T" } else { "" };
    anyhow!("{path}: {}{hint}", error.cause)
}

/// Bytes that are not UTF-8 become `\xNN`.
fn text(path: &Path) -> String {
    let chunks = path.as_os_str().as_bytes().utf8_chunks();
    chunks.map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}
