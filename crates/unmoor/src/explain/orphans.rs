//! `unmoor orphans`

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};
use unmoor_api::{parse_duration, readable_duration, readable_size};
use unmoor_core::kinds;
use unmoor_explain::orphans::{Orphan, orphans};

use super::{ask, paragraph};
use crate::clock;
use crate::cluster::ClusterFlags;
use crate::session::{Json, Session};
use crate::terminal;
use crate::terminal::{BOLD, PLAIN};

#[derive(clap::Args)]
pub struct Flags {
    /// Every namespace, and storage that belongs to none
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// Only what is known to have been unused for this long, such as 30d
    #[arg(long, value_name = "DURATION", value_parser = duration)]
    unused_for: Option<SignedDuration>,
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Json>,
}

fn duration(text: &str) -> Result<SignedDuration, &'static str> {
    parse_duration(text).ok_or("expected a duration such as 12h or 30d")
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let session = Session::open(cluster).await?;
    let namespace = if flags.all_namespaces { "" } else { &session.namespace };
    let is_absent = session.first_read(&kinds::NAMESPACE, "", &session.namespace).await?;
    let answer = ask(&session, |cluster| orphans(namespace, flags.unused_for, cluster)).await;
    let found = &answer.body;
    // A deleted namespace can have left volumes. One that has none is more likely misspelt.
    if found.orphans.is_empty() && flags.unused_for.is_none() && !namespace.is_empty() && is_absent {
        bail!("there is no namespace/{namespace}, and no volume that was claimed there");
    }
    if flags.output.is_some() {
        return terminal::json(&answer, true);
    }
    let heading = ["NAMESPACE", "NAME", "SIZE", "CLASS", "AGE", "UNUSED", "REASON", "EVIDENCE"]
        .map(String::from)
        .to_vec();
    let rows = [heading].into_iter().chain(found.orphans.iter().map(row));
    if !found.orphans.is_empty() {
        terminal::table(&Vec::from_iter(rows.map(|row| row[usize::from(!flags.all_namespaces)..].to_vec())));
        terminal::line(PLAIN, "");
    }
    answer.print_gaps();
    found.advice.iter().for_each(|advice| paragraph("Next", advice));
    if let Some(count) = found.undated.filter(|count| *count > 0) {
        paragraph("Left out", &format!("{count}, for which nobody has noted when they were last used"));
    }
    let place =
        if flags.all_namespaces { "the cluster".to_owned() } else { format!("namespace {namespace}") };
    let uncertain = found.orphans.iter().filter(|orphan| orphan.uncertain).count();
    let doubt = (uncertain > 0)
        .then(|| format!(" Uncertain: {uncertain}, with {}.", readable_size(found.uncertain_bytes)));
    terminal::line(
        BOLD,
        &format!(
            "Orphans in {place}: {}, with {}.{}",
            found.orphans.len(),
            answer.size(found.total_bytes),
            doubt.unwrap_or_default()
        ),
    );
    if !found.commands.is_empty() {
        terminal::line(PLAIN, "To send the sure claims to the trash, from which they can still be restored:");
    }
    found.commands.iter().for_each(|command| terminal::line(PLAIN, &format!("  {command}")));
    Ok(())
}

fn row(orphan: &Orphan) -> Vec<String> {
    let or_dash = |text: &str| if text.is_empty() { "-" } else { text }.to_owned();
    let age = |since: Option<Timestamp>| {
        since.map_or("-".to_owned(), |since| readable_duration(clock::now().duration_since(since)))
    };
    vec![
        or_dash(&orphan.object.namespace),
        orphan.object.to_string(),
        readable_size(orphan.bytes),
        or_dash(&orphan.storage_class),
        age(orphan.created_at),
        age(orphan.unused_since),
        format!("{:?}{}", orphan.reason, if orphan.uncertain { " (uncertain)" } else { "" }),
        orphan.evidence.join("; "),
    ]
}
