//! `unmoor why`

use anyhow::Result;
use unmoor_api::readable_duration;
use unmoor_explain::why::{Node, State, Why, why, why_gone};

use super::dot::Graph;
use super::{Format, Target, ask, paragraph, sweep, wording};
use crate::clock;
use crate::cluster::ClusterFlags;
use crate::session::{Session, split};
use crate::terminal::{self, BOLD, DIM, GOOD, PLAIN};

#[derive(clap::Args)]
pub struct Flags {
    /// The object, in any of kubectl's spellings. Without one, all that is stuck in the namespace
    #[arg(value_name = "KIND/NAME")]
    object: Option<String>,
    /// The name, if it is given apart from the kind
    #[arg(hide = true)]
    name: Option<String>,
    /// All that is stuck in the cluster, by root cause
    #[arg(short = 'A', long, conflicts_with = "object")]
    all_namespaces: bool,
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let Some(object) = &flags.object else {
        return sweep::run(&Session::open(cluster).await?, flags.all_namespaces, flags.output).await;
    };
    let (kind, name) = split(object, flags.name.as_deref())?;
    let session = Session::open(cluster).await?;
    let target = Target::new(&session, kind, name).await?;
    let answer = ask(&session, |cluster| match target.find(cluster)? {
        Some(object) => Ok(why(&object, cluster)),
        None => why_gone(&target.name, &cluster.records_left_by(&target.name), cluster)
            .ok_or_else(|| target.missing()),
    });
    let mut answer = answer.await.transpose()?;
    if !answer.complete {
        answer.body.allow_for_gaps();
    }
    let why = &answer.body;
    match flags.output {
        Some(Format::Json) => return terminal::json(&answer, true),
        Some(Format::Dot) => {
            let mut graph = Graph::default();
            graph.node(&why.tree.object, [headline(why)], ", style=bold");
            draw(&why.tree, &mut graph);
            return graph.print(&answer.caption(&why.warnings, format!("Next: {}", why.next)));
        }
        None => {}
    }
    for Row { branches, object, text } in rows(why) {
        terminal::spans(&[(DIM, &branches), (BOLD, &object), (PLAIN, &text)]);
    }
    terminal::line(PLAIN, "");
    answer.print_gaps();
    why.warnings.iter().for_each(|warning| paragraph("Warning", warning));
    why.last_resort.as_ref().inspect(|text| paragraph("Last resort", text));
    terminal::spans(&[(GOOD, "Next"), (PLAIN, ": "), (PLAIN, &why.next)]);
    Ok(())
}

pub struct Row {
    pub branches: String,
    /// Empty on the further lines of an object.
    pub object: String,
    pub text: String,
}

fn headline(why: &Why) -> String {
    let is_free = why.tree.causes.is_empty() && why.tree.waits_for.is_empty();
    match why.state {
        State::NotDeleted if why.is_pending() => "is not terminating yet".to_owned(),
        State::NotDeleted if is_free => {
            "is not being deleted, and nothing that can be seen would hold it".to_owned()
        }
        State::NotDeleted => "is not being deleted".to_owned(),
        State::Terminating => terminating(&why.tree).unwrap_or_default(),
        State::Reclaiming => "is waiting to be reclaimed".to_owned(),
        State::Gone => "is gone, and its teardown is not done".to_owned(),
    }
}

fn terminating(node: &Node) -> Option<String> {
    Some(format!("terminating for {}", readable_duration(clock::now().duration_since(node.deleted_at?))))
}

pub fn rows(why: &Why) -> Vec<Row> {
    let mut rows = Vec::new();
    add_rows(&why.tree, Some(headline(why)), ("", ""), why.tree.object.home(), &mut rows);
    rows
}

fn add_rows(
    node: &Node,
    headline: Option<String>,
    (first, rest): (&str, &str),
    home: &str,
    rows: &mut Vec<Row>,
) {
    let mut lines = headline.into_iter().chain(node.causes.iter().map(wording));
    let text = lines.next().or_else(|| terminating(node)).map(|text| format!("  {text}")).unwrap_or_default();
    rows.push(Row { branches: first.to_owned(), object: node.object.seen_from(home), text });
    rows.extend(lines.map(|text| Row { branches: rest.to_owned(), object: String::new(), text }));
    for (index, child) in node.waits_for.iter().enumerate() {
        let is_last = index + 1 == node.waits_for.len() && node.omitted == 0;
        let (branch, below) = if is_last { ("└─ ", "   ") } else { ("├─ ", "│  ") };
        add_rows(child, None, (&format!("{rest}{branch}"), &format!("{rest}{below}")), home, rows);
    }
    if node.omitted > 0 {
        rows.push(Row {
            branches: format!("{rest}└─ "),
            object: String::new(),
            text: format!("and {} more like these", node.omitted),
        });
    }
}

fn draw(node: &Node, graph: &mut Graph) -> usize {
    let more = (node.omitted > 0).then(|| format!("waits for {} more", node.omitted));
    let number = graph.node(&node.object, node.causes.iter().map(wording).chain(more), "");
    for child in &node.waits_for {
        let below = draw(child, graph);
        graph.edge(number, below, "waits for");
    }
    number
}
