//! `unmoor trash`, `unmoor restore` and `unmoor move`

mod choice;
mod desk;
mod drive;
mod entries;
pub mod moving;
mod pods;
mod preview;
mod purge;
mod put;
mod quota;
pub mod restore;

use anyhow::{Result, bail};
use serde_json::json;
use unmoor_api::{TrashState, readable_size};
use unmoor_core::View;
use unmoor_teardown::trash;

use crate::cluster::ClusterFlags;
use crate::session::{Json, Session};
use crate::terminal;
use crate::terminal::{DIM, PLAIN};
use desk::Desk;
use entries::{show, sorted, total_bytes};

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
    /// Delete unused claims, and keep their data in the trash for a while
    Put(put::Flags),
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    match flags.command {
        Some(Command::Purge(purge)) => return purge::run(purge, cluster).await,
        Some(Command::Put(put)) => return put::run(put, cluster).await,
        None => {}
    }
    let session = Session::open(cluster).await?;
    let only = cluster.namespace().filter(|_| !flags.all_namespaces);
    let all = |view: &View| {
        let (released, bound, held) =
            (trash::list(false, view), trash::uncovered(view), trash::held("", false, view));
        let (mut entries, bound) = (released?, bound?);
        // `uncovered` says so if claims cannot be read.
        entries.extend(
            held.unwrap_or_default()
                .into_iter()
                .filter(|it| bound.iter().all(|other| other.volume != it.volume)),
        );
        Ok([entries, bound].concat())
    };
    let desk = Desk::open(&session, "list", &session.namespace).await?;
    let mut entries = sorted(match &desk.through {
        Some(_) if flags.all_namespaces => {
            bail!("you may not list persistentvolumes; ask for one namespace with -n")
        }
        Some(namespace) => desk.restorable(namespace, None).await?,
        None => session.ask(all).await?,
    });
    entries.retain(|entry| only.is_none_or(|only| only == entry.namespace));
    let waiting = || entries.iter().filter(|entry| entry.state == TrashState::InTrash);
    let bytes = total_bytes(waiting());
    if flags.output.is_some() {
        return terminal::json(&json!({"volumes": entries, "bytesInTrash": bytes}), true);
    }
    if entries.is_empty() {
        terminal::line(
            PLAIN,
            &match desk.through {
                Some(namespace) => {
                    format!("The trash holds nothing that the users of namespace {namespace} can restore.")
                }
                None => "The trash is empty, and no claim waits to be covered.".to_owned(),
            },
        );
        return Ok(());
    }
    show(&entries);
    terminal::line(PLAIN, "");
    terminal::line(PLAIN, &format!("In the trash: {}, with {}.", waiting().count(), readable_size(bytes)));
    terminal::line(DIM, "To bring one back: unmoor restore pvc/NAME -n NAMESPACE");
    terminal::line(DIM, "If its claim was made again, or has yet to go, add --replace");
    if desk.through.is_none() {
        terminal::line(DIM, "To cancel an expiry: kubectl annotate pv/NAME unmoor.dev/keep=true");
    }
    Ok(())
}
