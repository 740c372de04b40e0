//! `unmoor why` with no name

use anyhow::{Result, bail};
use unmoor_api::readable_duration;
use unmoor_core::kinds;
use unmoor_explain::why::{Group, Sweep, sweep};

use super::dot::Graph;
use super::{Answer, Format, ask, paragraph, wording};
use crate::clock;
use crate::session::Session;
use crate::terminal::{self, BOLD, DIM, GOOD, PLAIN};

/// How many objects a group shows.
const SHOWN: usize = 10;

pub async fn run(session: &Session, all_namespaces: bool, output: Option<Format>) -> Result<()> {
    let namespace = if all_namespaces { "" } else { &session.namespace };
    let is_absent = session.first_read(&kinds::NAMESPACE, "", &session.namespace).await?;
    let answer = ask(session, |cluster| sweep(namespace, cluster)).await;
    let Sweep { groups, stuck } = &answer.body;
    if groups.is_empty() && !all_namespaces && is_absent {
        bail!("there is no namespace/{namespace}, and nothing that it left is stuck");
    }
    let place = if all_namespaces { "the cluster".to_owned() } else { format!("namespace {namespace}") };
    let total = format!(
        "Stuck in {place}: {}{stuck}. Root causes: {}.",
        if answer.complete { "" } else { "at least " },
        groups.len()
    );
    match output {
        Some(Format::Json) => return terminal::json(&answer, true),
        Some(Format::Dot) => return draw(&answer, total),
        None => groups.iter().for_each(|group| print(group, namespace)),
    }
    answer.print_gaps();
    terminal::line(BOLD, &total);
    Ok(())
}

fn print(group: &Group, home: &str) {
    let object =
        group.object.as_ref().map(|object| format!("{}  ", object.seen_from(home))).unwrap_or_default();
    let causes = Vec::from_iter(group.causes.iter().map(wording)).join("; ");
    terminal::spans(&[(BOLD, "Cause: "), (BOLD, &object), (PLAIN, &causes)]);
    for stuck in group.holds.iter().take(SHOWN) {
        let age = stuck.deleted_at.map(|since| {
            format!("  terminating for {}", readable_duration(clock::now().duration_since(since)))
        });
        terminal::spans(&[
            (PLAIN, "  "),
            (PLAIN, &stuck.object.seen_from(home)),
            (DIM, &age.unwrap_or_default()),
        ]);
    }
    if group.holds.len() > SHOWN {
        terminal::line(PLAIN, &format!("  and {} more; -o json has them all", group.holds.len() - SHOWN));
    }
    group.warnings.iter().for_each(|warning| paragraph("Warning", warning));
    group.last_resort.as_ref().inspect(|text| paragraph("Last resort", text));
    terminal::spans(&[(GOOD, "Next"), (PLAIN, ": "), (PLAIN, &group.next)]);
    terminal::line(PLAIN, "");
}

fn draw(answer: &Answer<Sweep>, total: String) -> Result<()> {
    let mut graph = Graph::default();
    for group in &answer.body.groups {
        let lines =
            group.object.iter().map(|object| object.seen_from("")).chain(group.causes.iter().map(wording));
        let cause = graph.note(lines.collect(), ", style=bold");
        for stuck in &group.holds {
            let held = graph.node(&stuck.object, [], "");
            graph.edge(held, cause, "waits for");
        }
    }
    graph.print(&answer.caption(&[], total))
}
