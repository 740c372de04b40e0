//! `unmoor trash` and `unmoor restore`

mod entries;
mod purge;
pub mod restore;

use anyhow::Result;
use serde_json::json;
use unmoor_api::readable_size;
use unmoor_core::View;
use unmoor_teardown::trash::{self, State};

use crate::cluster::ClusterFlags;
use crate::session::{Json, Session};
use crate::terminal;
use crate::terminal::{DIM, PLAIN};
use entries::show;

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
