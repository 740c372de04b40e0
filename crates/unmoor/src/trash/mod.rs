//! `unmoor trash` and `unmoor restore`

mod purge;
pub mod restore;

use anyhow::{Result, bail};
use jiff::Timestamp;
use serde_json::json;
use unmoor_api::{readable_duration, readable_size};
use unmoor_plan::trash::{self, Entry, State};
use unmoor_plan::{View, kinds};

use crate::cluster::ClusterFlags;
use crate::session::{Json, Session};
use crate::terminal::{self, DIM, PLAIN};

#[derive(clap::Args)]
pub struct Flags {
    #[command(subcommand)]
    command: Option<Command>,
    /// Every namespace, which is the default without -n
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Json>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Erase volumes in the trash now
    Purge(purge::Flags),
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    if let Some(Command::Purge(purge)) = flags.command {
        return purge::run(purge, cluster).await;
    }
    let all = |view: &View| {
        let (released, bound) = (trash::list(false, view), trash::uncovered(view));
        Ok([released?, bound?].concat())
    };
    let mut entries = Session::open(cluster).await?.ask(all).await?;
    entries.sort_by(|a, b| (&a.namespace, &a.claim).cmp(&(&b.namespace, &b.claim)));
    entries.retain(|entry| {
        flags.all_namespaces || cluster.namespace().is_none_or(|only| only == entry.namespace)
    });
    let waiting = || entries.iter().filter(|entry| entry.state == State::InTrash);
    let bytes = waiting().fold(0, |sum, entry| entry.bytes.saturating_add(sum));
    if flags.output.is_some() {
        return terminal::json(&json!({"volumes": entries, "bytesInTrash": bytes}), true);
    }
    if entries.is_empty() {
        terminal::line(PLAIN, "The trash is empty, and no claim waits to be covered.");
        return Ok(());
    }
    show(&entries);
    terminal::line(PLAIN, "");
    terminal::line(PLAIN, &format!("In the trash: {}, with {}.", waiting().count(), readable_size(bytes)));
    terminal::line(DIM, "To bring one back: unmoor restore pvc/NAME -n NAMESPACE");
    terminal::line(DIM, "To cancel an expiry: kubectl annotate pv/NAME unmoor.dev/keep=true");
    Ok(())
}

fn time_left(entry: &Entry) -> String {
    entry
        .expires
        .map_or("-".to_owned(), |expires| readable_duration(expires.duration_since(Timestamp::now())))
}

fn show(entries: &[Entry]) {
    let row = |entry: &Entry| {
        let Entry { namespace, claim, volume, note, .. } = entry.clone();
        vec![
            namespace,
            claim,
            volume,
            readable_size(entry.bytes),
            format!("{:?}", entry.state),
            time_left(entry),
            note,
        ]
    };
    let heading =
        ["NAMESPACE", "CLAIM", "VOLUME", "SIZE", "STATE", "LEFT", "NOTE"].map(String::from).to_vec();
    terminal::table(&[heading].into_iter().chain(entries.iter().map(row)).collect::<Vec<_>>());
}

/// What a command was pointed at.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Claim,
    Volume,
    Namespace,
}

/// The volumes with no claim that `KIND/NAME` stands for.
async fn select(session: &Session, (word, name): (&str, &str)) -> Result<(Sort, Vec<Entry>)> {
    let sort = match &session.only_kind(word)?.kind {
        kind if *kind == *kinds::CLAIM => Sort::Claim,
        kind if *kind == *kinds::VOLUME => Sort::Volume,
        kind if *kind == *kinds::NAMESPACE => Sort::Namespace,
        kind => bail!("the trash holds no {}; name a pvc, a pv or a namespace", kind.name()),
    };
    let mut entries = session.ask(|view| trash::list(sort != Sort::Namespace, view)).await?;
    entries.retain(|entry| match sort {
        Sort::Claim => entry.namespace == session.namespace && entry.claim == name,
        Sort::Volume => entry.volume == name,
        Sort::Namespace => entry.namespace == name,
    });
    Ok((sort, entries))
}

/// Refuses if one claim's name stands for several volumes.
fn one_for_each_name(entries: &[Entry], how: &str) -> Result<()> {
    let same_name = entries.chunk_by(|a, b| (&a.namespace, &a.claim) == (&b.namespace, &b.claim));
    let choices: Vec<Entry> = same_name.filter(|same| same.len() > 1).flatten().cloned().collect();
    if !choices.is_empty() {
        show(&choices);
        bail!("nothing was changed: several volumes had the same claim name; choose with {how}");
    }
    Ok(())
}
