//! `unmoor watch`

use std::fmt;
use std::io::IsTerminal;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, bail};
use futures::StreamExt;
use futures::stream::FuturesUnordered;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use jiff::Timestamp;
use tokio::time::{sleep, timeout};
use unmoor_api::parse_duration;
use unmoor_explain::progress::{Followed, Progress, Teardown, progress};
use unmoor_explain::why::{Node, State};
use unmoor_explain::{Cluster, Reference};
use unmoor_teardown::AsRecord;

use super::why::{Row, rows};
use super::wording;
use super::{Answer, Target, ask};
use crate::cluster::ClusterFlags;
use crate::session::{Json, ObjectName, Session};
use crate::terminal;
use crate::terminal::PLAIN;

/// The object and its teardowns are watched. Their causes are read again this often.
const REFRESH: Duration = Duration::from_secs(2);
/// Reading takes at most one part in this many of the time, however large the cluster.
const RESTRAINT: u32 = 4;
const SCREEN_ROWS: usize = 20;

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    object: ObjectName,
    /// Give up after this long, such as 90s or 1h30m, with exit code 3; 0 is never
    #[arg(long, value_name = "DURATION", value_parser = span, default_value = "0")]
    timeout: Duration,
    /// json prints one object on a line for each change
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Json>,
}

fn span(text: &str) -> Result<Duration, &'static str> {
    let parsed =
        if text == "0" { Some(Duration::ZERO) } else { parse_duration(text).map(|span| span.unsigned_abs()) };
    parsed.ok_or("expected a duration such as 90s, 10m or 1h30m")
}

#[derive(Debug)]
pub struct TimedOut(Option<Reference>);

impl fmt::Display for TimedOut {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Some(name) => {
                write!(formatter, "timed out before it was done; see: unmoor why {}", name.arguments())
            }
            None => formatter.write_str("timed out before the cluster answered"),
        }
    }
}

impl std::error::Error for TimedOut {}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let (kind, name) = flags.object.split()?;
    let mut timed_out = TimedOut(None);
    let watching = async {
        let session = Session::open(cluster).await?;
        let target = Target::new(&session, kind, name).await?;
        timed_out.0 = Some(target.name.clone());
        let followed = ask(&session, |cluster| first_sight(&target, cluster)).await.transpose()?.body;
        follow(&session, &target, followed, &mut Screen::new(&target.name, flags.output.is_some())?).await
    };
    if flags.timeout.is_zero() {
        return watching.await;
    }
    let ended = timeout(flags.timeout, watching).await;
    ended.unwrap_or_else(|_| Err(timed_out.into()))
}

fn first_sight(target: &Target, cluster: &Cluster) -> Result<Followed> {
    if let Some(object) = target.find(cluster)? {
        let mut followed = Followed { uid: object.uid.to_string(), ..Followed::default() };
        followed.note(&object);
        return Ok(followed);
    }
    let records = cluster.records_left_by(&target.name);
    let uid = records.iter().find_map(|record| Some(record.record()?.owner.uid.clone()));
    Ok(Followed { uid: uid.ok_or_else(|| target.missing())?, was_held: true, volume: None })
}

async fn follow(
    session: &Session,
    target: &Target,
    mut followed: Followed,
    screen: &mut Screen<'_>,
) -> Result<()> {
    let mut last_error = String::new();
    loop {
        let started = Instant::now();
        let answer = ask(session, |cluster| {
            // The kind of a gone object may have gone too.
            let found = match cluster.view.describe(&target.kind) {
                Err(unknown) if unknown.is(unmoor_api::Reason::UnknownKind) => None,
                _ => target.find(cluster)?,
            };
            progress(&target.name, &followed, found.as_ref(), cluster).map_err(|unknown| anyhow!("{unknown}"))
        });
        let watched = match answer.await.transpose() {
            Ok(answer) if answer.body.done => return screen.show(&answer).map(drop),
            Ok(answer) if answer.body.why.is_none() => {
                bail!(
                    "{} is gone, but its teardown may not be done: {}",
                    target.name,
                    answer.incompleteness().unwrap_or_default()
                )
            }
            Ok(answer) if !screen.show(&answer)? => {
                bail!("the output was closed before {} was done", target.name)
            }
            Ok(answer) => answer.body.watched,
            Err(error) => {
                if std::mem::replace(&mut last_error, error.to_string()) != last_error {
                    screen.aside(|| terminal::warning(&format!("{last_error}; trying again")));
                }
                Vec::new()
            }
        };
        watched.iter().for_each(|object| followed.note(object));
        sleep(started.elapsed() * (RESTRAINT - 1)).await;
        let changes: FuturesUnordered<_> =
            watched.iter().map(|object| session.live.outdated(object)).collect();
        let _ = timeout(REFRESH, changes.chain(futures::stream::pending()).next()).await;
    }
}

struct Screen<'a> {
    name: &'a Reference,
    is_json: bool,
    /// On a terminal, the tree is redrawn in place.
    live: Option<ProgressBar>,
    /// What was last said, without the ages, which are no news.
    said: Vec<String>,
}

impl Screen<'_> {
    fn new(name: &Reference, is_json: bool) -> Result<Screen<'_>> {
        let style = ProgressStyle::with_template("{msg}")?;
        let live = (!is_json && std::io::stdout().is_terminal())
            .then(|| ProgressBar::with_draw_target(None, ProgressDrawTarget::stdout()));
        Ok(Screen {
            name,
            is_json,
            live: live.filter(|bar| !bar.is_hidden()).map(|bar| bar.with_style(style)),
            said: Vec::new(),
        })
    }

    fn aside(&self, print: impl FnOnce()) {
        match &self.live {
            Some(bar) => bar.suspend(print),
            None => print(),
        }
    }

    /// Returns whether anyone still reads.
    fn show(&mut self, answer: &Answer<Progress>) -> Result<bool> {
        if let (Some(bar), Some(why)) = (&self.live, &answer.body.why) {
            let tree = rows(why)
                .into_iter()
                .take(SCREEN_ROWS)
                .map(|Row { branches, object, text }| branches + &object + &text);
            let caption = answer.caption(&why.warnings, format!("Next: {}", why.next));
            let lines = tree.chain([String::new()]).chain(caption);
            bar.set_message(lines.map(|line| terminal::inert(&line)).collect::<Vec<_>>().join("\n"));
            return Ok(true);
        }
        self.live.take().inspect(ProgressBar::finish_and_clear);
        let (gists, lines): (Vec<String>, Vec<String>) = self.lines(answer).into_iter().unzip();
        let news: Vec<&String> = gists
            .iter()
            .zip(&lines)
            .filter(|(gist, _)| !self.said.contains(gist))
            .map(|(_, line)| line)
            .collect();
        let is_read = match self.is_json {
            true if gists == self.said => true,
            true => terminal::spans(&[(PLAIN, &terminal::inert_json(answer, false)?)]),
            false => news
                .iter()
                .all(|line| terminal::spans(&[(PLAIN, &format!("{:.0}  {line}", Timestamp::now()))])),
        };
        self.said = gists;
        Ok(is_read)
    }

    /// Each line, after its gist.
    fn lines(&self, answer: &Answer<Progress>) -> Vec<(String, String)> {
        let (progress, name) = (&answer.body, self.name);
        let state = progress.why.as_ref().map(|why| match why.state {
            _ if why.tree.object != *name => {
                format!("{name} is gone, and {} is yet to be reclaimed", why.tree.object)
            }
            State::NotDeleted => format!("{name} is not being deleted yet"),
            State::Terminating => format!("{name} is terminating"),
            State::Reclaiming => format!("{name} is waiting to be reclaimed"),
            State::Gone => format!("{name} is gone, and its teardown is not done"),
        });
        let gaps = answer.incompleteness().map(|gaps| format!("incomplete: {gaps}"));
        let end = progress.done.then(|| format!("done: {name} is gone"));
        let plain = state.into_iter().chain(progress.teardowns.iter().map(teardown)).chain(gaps).chain(end);
        let under_way = progress.why.iter().filter(|why| why.state != State::NotDeleted);
        let wait = |leaf: &Node| {
            let reasons: Vec<_> = leaf.causes.iter().map(|cause| &cause.reason).collect();
            let causes: Vec<String> = leaf.causes.iter().map(wording).collect();
            let line = format!("waiting for {}: {}", leaf.object.seen_from(name.home()), causes.join("; "));
            (!causes.is_empty() && leaf.object.kind != "Teardown")
                .then(|| (format!("{:?} {reasons:?}", leaf.object), line))
        };
        plain
            .map(|line| (line.clone(), line))
            .chain(under_way.flat_map(|why| why.tree.leaves()).filter_map(wait))
            .collect()
    }
}

fn teardown(Teardown { policy, phase, stage, counts, outcome, .. }: &Teardown) -> String {
    let stage = stage.as_ref().map(|stage| format!(" in stage {stage}")).unwrap_or_default();
    let outcome = outcome.map(|outcome| format!("; {}", outcome.explanation())).unwrap_or_default();
    format!(
        "policy {policy} is {phase:?}{stage}: {} of {} gone, {} kept{outcome}",
        counts.gone, counts.total, counts.kept
    )
}
