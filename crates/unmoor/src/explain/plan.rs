//! `unmoor plan`

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, bail};
use serde_json::json;
use unmoor_api::names::API_VERSION;
use unmoor_api::readable_size;
use unmoor_core::{Fields, Object, kinds};
use unmoor_explain::Reference;
use unmoor_explain::plan::{Plan, Removal, Wait, faults, plan};
use unmoor_explain::why::why_gone;
use unmoor_teardown::{POLICY, POLICY_SPEC};
use unmoor_volume::LOCAL_VOLUME;

use super::dot::Graph;
use super::{Answer, Format, Target, ask, paragraph};
use crate::cluster::ClusterFlags;
use crate::manifests::{self, Document};
use crate::session::{ObjectName, Session};
use crate::terminal::{BAD, BOLD, GOOD, PLAIN, WAITING};
use crate::{policies, terminal};

/// How many objects of one kind a section shows. Storage is always shown in full.
const PER_KIND: usize = 20;

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    object: ObjectName,
    /// Plan as if the policies in this file or folder were applied; - is standard input
    #[arg(short = 'f', long = "filename", value_name = "POLICY")]
    files: Vec<PathBuf>,
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let (kind, name) = flags.object.split()?;
    let (places, previews): (Vec<String>, Vec<Arc<Object>>) = previews(&flags.files)?.into_iter().unzip();
    let session = Session::open(cluster).await?;
    let target = Target::new(&session, kind, name).await?;
    let answer = ask(&session, |cluster| {
        if let Some((place, fault)) = places
            .iter()
            .zip(&previews)
            .find_map(|(place, policy)| Some((place, faults(policy, cluster).pop()?)))
        {
            bail!("{place}: {}", fault.message);
        }
        match target.find(cluster)? {
            Some(object) => Ok(plan(&object, &previews, cluster)),
            None if why_gone(&target.name, &cluster.records_left_by(&target.name), cluster).is_some() => {
                bail!(
                    "{} is gone, and its teardown is not done; see: unmoor why {}",
                    target.name,
                    target.name.arguments()
                )
            }
            None => Err(target.missing()),
        }
    });
    let mut answer = answer.await.transpose()?;
    answer.gaps.append(&mut answer.body.unforeseen);
    answer.complete = answer.gaps.is_empty();
    match flags.output {
        Some(Format::Json) => terminal::json(&answer, true),
        Some(Format::Dot) => draw(&answer),
        None => {
            print(&answer);
            Ok(())
        }
    }
}

/// As with `kubectl apply`, the last policy of a name stands. Each comes with its place in the files.
fn previews(files: &[PathBuf]) -> Result<Vec<(String, Arc<Object>)>> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let objects = manifests::read_all(files)?;
    let by_name: BTreeMap<_, _> =
        policies::among(&objects)?.into_iter().map(|policy| (policy.name, policy.document)).collect();
    let object = |(name, document): (&str, &Document)| {
        let json =
            json!({"apiVersion": API_VERSION, "metadata": {"name": name}, "spec": document.object["spec"]});
        (document.place(), Arc::new(Object::new(&POLICY, json, &Fields::default(), Some(POLICY_SPEC.read))))
    };
    Ok(by_name.into_iter().map(object).collect())
}

fn route(removal: &Removal) -> String {
    removal.route.describe(&removal.with.as_ref().map(ToString::to_string).unwrap_or_default())
}

fn wait(wait: &Wait, home: &str) -> String {
    let held = (wait.holds != wait.object).then(|| format!(" (holds {})", wait.holds.seen_from(home)));
    format!("{}{}{}", wait.message, if wait.guess { " (a guess)" } else { "" }, held.unwrap_or_default())
}

fn totals(answer: &Answer<Plan>) -> String {
    let plan = &answer.body;
    format!(
        "Storage destroyed: {}. Kept: {}.",
        answer.size(plan.destroyed_bytes),
        readable_size(plan.kept_bytes)
    )
}

fn print(answer: &Answer<Plan>) {
    let (plan, home) = (&answer.body, answer.body.object.home());
    let sized = |text: String, what: &str, bytes: u64| {
        if bytes == 0 { text } else { format!("{text}; {what}{}", readable_size(bytes)) }
    };
    if plan.refused {
        terminal::line(BAD, &format!("A delete of {} would be refused. Once that is lifted:", plan.object));
    }
    section(
        "Removes",
        home,
        plan.removes.iter().map(|removal| (&removal.object, sized(route(removal), "erases ", removal.bytes))),
    );
    section(
        "Keeps",
        home,
        plan.keeps.iter().map(|kept| (&kept.object, sized(kept.message.clone(), "", kept.bytes))),
    );
    section("Waits for", home, plan.waits.iter().map(|found| (&found.object, wait(found, home))));
    // The warning about a doubt has the setting already.
    let sure = plan.removes.iter().filter(|removal| removal.route.doubt().is_none());
    for setting in BTreeSet::from_iter(sure.filter_map(|removal| removal.keep_by.as_ref())) {
        paragraph("To keep a claim from its operator", setting);
    }
    answer.print_gaps();
    plan.warnings.iter().for_each(|warning| paragraph("Warning", warning));
    let style = match plan.destroyed_bytes {
        0 if answer.complete && plan.warnings.is_empty() => GOOD,
        0 => WAITING,
        _ => BAD,
    };
    terminal::line(style, &totals(answer));
}

fn section<'a>(title: &str, home: &str, entries: impl ExactSizeIterator<Item = (&'a Reference, String)>) {
    if entries.len() == 0 {
        return;
    }
    terminal::line(BOLD, &format!("{title} ({}):", entries.len()));
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    let is_shown = |(object, _): &(&'a Reference, String)| {
        let is_storage =
            [&kinds::CLAIM, &kinds::VOLUME, &LOCAL_VOLUME].iter().any(|kind| kind.name() == object.kind)
                || object.kind == "VolumeSnapshotContent";
        let count = counts.entry(&object.kind).or_default();
        *count += usize::from(!is_storage);
        *count <= PER_KIND
    };
    let shown: Vec<(String, String)> = entries
        .filter(is_shown)
        .map(|(object, text)| (terminal::inert(&object.seen_from(home)), text))
        .collect();
    let width = shown.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
    shown.iter().for_each(|(name, text)| terminal::line(PLAIN, &format!("  {name:width$}  {text}")));
    for (kind, count) in counts.into_iter().filter(|(_, count)| *count > PER_KIND) {
        terminal::line(
            PLAIN,
            &format!("  and {} more of the kind {kind}; -o json has them all", count - PER_KIND),
        );
    }
    terminal::line(PLAIN, "");
}

fn draw(answer: &Answer<Plan>) -> Result<()> {
    let (plan, mut graph) = (&answer.body, Graph::default());
    for removal in &plan.removes {
        let erased = (removal.bytes > 0).then(|| format!("erases {}", readable_size(removal.bytes)));
        let number = graph.node(&removal.object, erased, ", color=red");
        if let Some(with) = &removal.with {
            let above = graph.node(with, [], "");
            graph.edge(above, number, &route(removal));
        }
    }
    for kept in &plan.keeps {
        graph.node(&kept.object, ["kept".to_owned(), kept.message.clone()], ", color=darkgreen");
    }
    for wait in &plan.waits {
        let (held, obstacle) = (
            graph.node(&wait.holds, [], ""),
            graph.node(&wait.object, [wait.message.clone()], ", style=dashed"),
        );
        if held != obstacle {
            graph.edge(held, obstacle, "waits for");
        }
    }
    graph.print(&answer.caption(&plan.warnings, totals(answer)))
}
