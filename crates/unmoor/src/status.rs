//! `unmoor status`

use anstyle::Style;
use anyhow::{Result, bail};
use jiff::SignedDuration;
use serde_json::json;
use unmoor_api::names::OPERATOR_NAME;
use unmoor_api::{Home, readable_duration, readable_size};
use unmoor_core::Store;
use unmoor_plan::census::{Amount, Blockers, Overview, Roll};
use unmoor_plan::uninstall;

use crate::check::Failed;
use crate::cluster::ClusterFlags;
use crate::session::{Json, Session};
use crate::terminal;
use crate::terminal::{DIM, PLAIN, WAITING};

/// These three keep the answer to one screen. JSON has the rest.
const NAMES: usize = 3;
const BLOCKERS: usize = 6;
const MESSAGE_CHARS: usize = 72;

#[derive(clap::Args)]
pub struct Flags {
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Json>,
}

/// What to say of one thing, or `None` if it could not be read.
type Said = Option<(Style, String)>;

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let mut store = Store::default();
    let session = Session::open(cluster).await?;
    let overview = session.live.settle(&mut store, |view| Overview::take(&session.kinds, view)).await;
    let unread: Vec<String> = store.gaps().iter().map(ToString::to_string).collect();
    let faults = faults(&overview);
    if flags.output.is_some() {
        let mut answer = json!(overview);
        (answer["complete"], answer["unread"]) = (json!(unread.is_empty()), json!(unread));
        answer["unhealthy"] = json!(faults);
        terminal::json(&answer, true)?;
    } else {
        if overview.installed {
            show(&overview, &session.home, unread.is_empty());
        } else {
            terminal::line(PLAIN, "unmoor is not installed in this cluster.");
        }
        if !unread.is_empty() {
            terminal::line(WAITING, &format!("This answer is incomplete: {}.", unread.join("; ")));
        }
    }
    if !faults.is_empty() {
        bail!(Failed::found(format!("unhealthy: {}", faults.join(", "))));
    } else if !unread.is_empty() {
        bail!(Failed::unknown("not all could be read, so unmoor may be unhealthy".to_owned()));
    }
    Ok(())
}

/// What is known to be wrong with unmoor itself. A blocker is not: to wait is its job.
fn faults(overview: &Overview) -> Vec<&'static str> {
    if !overview.installed {
        return vec!["NotInstalled"];
    }
    let any_down = |roll: &Option<Roll>| roll.as_ref().is_some_and(|roll| !roll.down.is_empty());
    let checks = [
        ("NoOperator", overview.operator.as_ref().is_some_and(|lease| lease.up.is_empty())),
        ("OperatorTrouble", overview.operator_trouble.is_some()),
        ("Uninstalling", overview.census.uninstalling == Some(true)),
        ("AgentDown", any_down(&overview.agents)),
        ("MoverNotReady", any_down(&overview.movers)),
        ("DefinitionMissing", any_down(&overview.definitions)),
        ("AdmissionPolicyMissing", any_down(&overview.admission_policies)),
        ("PolicyNotReady", any_down(&overview.census.policies)),
    ];
    checks.into_iter().filter_map(|(fault, applies)| applies.then_some(fault)).collect()
}

fn show(overview: &Overview, home: &Home, is_complete: bool) {
    let Overview { census, protected, .. } = overview;
    if census.uninstalling == Some(true) {
        terminal::line(
            WAITING,
            &format!("An uninstall is under way, and operators stand down. {}", uninstall::ways_out()),
        );
        terminal::line(PLAIN, "");
    }
    if let Some(trouble) = &overview.operator_trouble {
        terminal::line(WAITING, &format!("The operator cannot do its work: {trouble}"));
        terminal::line(PLAIN, "");
    }
    let teardowns = census.teardowns.map(|teardowns| {
        let phases = teardowns.by_phase().map(|(phase, count)| format!("{count} {phase}"));
        (if teardowns.blocked > 0 { WAITING } else { PLAIN }, phases.join(", "))
    });
    let none = || (PLAIN, if is_complete { "none" } else { "none in what could be read" }.to_owned());
    let blockers: u64 = census.blockers.iter().map(|group| group.count).sum();
    for (label, said) in [
        ("Operator", overview.operator.as_ref().map(|lease| operator(lease, home))),
        ("Agents", roll(&overview.agents, "up", "down")),
        ("Movers", roll(&overview.movers, "ready", "not ready")),
        ("Definitions", roll(&overview.definitions, "present", "missing")),
        ("Admission policies", roll(&overview.admission_policies, "present", "missing")),
        ("Teardown policies", roll(&census.policies, "ready", "not ready")),
        ("Teardowns", teardowns),
        ("Protected", Some(if protected.is_empty() { none() } else { (PLAIN, some_of(protected)) })),
        ("In the trash", amount(census.kept.trash)),
        ("Retained", amount(census.kept.retained)),
        ("Abandoned on nodes", amount(census.kept.abandoned)),
        ("Left on nodes", amount(census.kept.leftover)),
        ("Blockers", Some(if blockers == 0 { none() } else { (WAITING, blockers.to_string()) })),
    ] {
        let (style, text) = said.unwrap_or((WAITING, "unknown".to_owned()));
        terminal::line(style, &format!("{label:20} {text}"));
    }
    if !overview.deletes_pending.is_empty() {
        let names = some_of(&overview.deletes_pending);
        terminal::line(
            WAITING,
            &format!("{:20} {names}: lifting the protection lets it through", "Delete pending"),
        );
    }
    if blockers > 0 {
        terminal::line(PLAIN, "");
        show_oldest(&census.blockers);
    }
}

fn operator(lease: &Roll, home: &Home) -> (Style, String) {
    match lease.up.first() {
        Some(holder) => (PLAIN, format!("led by {holder}")),
        None => (WAITING, format!("none holds the Lease {home}/{OPERATOR_NAME}")),
    }
}

fn roll(roll: &Option<Roll>, good: &str, bad: &str) -> Said {
    let Roll { up, down } = roll.as_ref()?;
    Some(match (up.len(), down.len()) {
        (0, 0) => (PLAIN, "none".to_owned()),
        (count, 0) => (PLAIN, format!("{count} {good}")),
        (count, _) => (WAITING, format!("{count} {good}; {bad}: {}", some_of(down))),
    })
}

fn amount(amount: Option<Amount>) -> Said {
    let text = match amount? {
        Amount { volumes: 0, .. } => "none".to_owned(),
        Amount { volumes: 1, bytes } => format!("{} in 1 volume", readable_size(bytes)),
        Amount { volumes, bytes } => format!("{} in {volumes} volumes", readable_size(bytes)),
    };
    Some((PLAIN, text))
}

fn some_of(names: &[String]) -> String {
    match names.split_at(names.len().min(NAMES)) {
        (shown, []) => shown.join(", "),
        (shown, rest) => format!("{} and {} more", shown.join(", "), rest.len()),
    }
}

fn show_oldest(groups: &[Blockers]) {
    let row = |group: &Blockers| {
        let mut cause = group.oldest.to_string();
        if let Some((end, _)) = cause.char_indices().nth(MESSAGE_CHARS) {
            cause.replace_range(end.., "…");
        }
        let age = readable_duration(SignedDuration::from_secs(group.age_seconds as i64));
        vec![group.reason.to_owned(), group.count.to_string(), age, group.waiting.clone(), cause]
    };
    let heading = ["REASON", "COUNT", "OLDEST", "WAITING", "FOR"].map(String::from).to_vec();
    terminal::table(&[heading].into_iter().chain(groups.iter().take(BLOCKERS).map(row)).collect::<Vec<_>>());
    if groups.len() > BLOCKERS {
        terminal::line(DIM, &format!("and {} more, which -o json shows", groups.len() - BLOCKERS));
    }
}
