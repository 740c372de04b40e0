//! `unmoor audit`

use anyhow::{Result, bail};
use unmoor_api::readable_size;
use unmoor_core::{Gap, Look, Query, Scope, kinds};
use unmoor_explain::audit::{Audit, Claim, Group, Outcome, Sum, audit};

use super::{Answer, ask};
use crate::check::Failed;
use crate::cluster::ClusterFlags;
use crate::session::{Json, Session};
use crate::terminal::{self, BAD, BOLD, GOOD, PLAIN, WAITING};

#[derive(clap::Args)]
pub struct Flags {
    /// Every namespace
    #[arg(short = 'A', long)]
    all_namespaces: bool,
    /// Exit with 4 if any claim has one of these outcomes, and with 5 if that cannot be told
    #[arg(long, value_name = "OUTCOME", value_delimiter = ',', value_parser = outcome)]
    fail_on: Vec<Outcome>,
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Json>,
}

fn outcome(word: &str) -> Result<Outcome, String> {
    let names = Outcome::ALL.map(|outcome| format!("{outcome:?}"));
    let found = names.iter().position(|name| name.eq_ignore_ascii_case(word.trim()));
    found.map(|index| Outcome::ALL[index]).ok_or_else(|| format!("expected one of {}", names.join(", ")))
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let session = Session::open(cluster).await?;
    let namespace = if flags.all_namespaces { "" } else { &session.namespace };
    if session.first_read(&kinds::NAMESPACE, "", &session.namespace).await? && !namespace.is_empty() {
        bail!("there is no namespace/{namespace}");
    }
    let claims = Query::new(&kinds::CLAIM, Scope::All, Look::Live).within(namespace);
    // Both are asked for in one round of fetches.
    let mut answer =
        ask(&session, |cluster| (cluster.view.read(&claims).err(), audit(namespace, cluster))).await;
    if let Some(cause) = answer.body.0.take() {
        bail!("{}", Gap { kind: claims.kind, cause });
    }
    let answer = Answer { body: answer.body.1, complete: answer.complete, gaps: answer.gaps };
    match flags.output {
        Some(Json::Json) => terminal::json(&answer, true)?,
        None => print(&answer, namespace),
    }
    check(&answer, &flags.fail_on)
}

fn check(answer: &Answer<Audit>, fail_on: &[Outcome]) -> Result<()> {
    let count = |wanted: &[Outcome]| {
        let has = |claim: &&Claim| wanted.iter().any(|outcome| claim.has(*outcome));
        answer.body.claims.iter().filter(has).count()
    };
    let names = Vec::from_iter(fail_on.iter().map(|outcome| format!("{outcome:?}"))).join(" or ");
    match (count(fail_on), count(&[Outcome::Unknown])) {
        _ if fail_on.is_empty() => Ok(()),
        (0, 0) => Ok(()),
        (0, unknown) => {
            bail!(Failed::unknown(format!("claims that are Unknown, and may be {names}: {unknown}")))
        }
        (found, _) => bail!(Failed::found(format!("claims that are {names}: {found}"))),
    }
}

fn print(answer: &Answer<Audit>, namespace: &str) {
    let Audit { totals, ownerless, claims, groups } = &answer.body;
    let place =
        if namespace.is_empty() { "the cluster".to_owned() } else { format!("namespace {namespace}") };
    let bytes = claims.iter().map(|claim| claim.bytes).fold(0, u64::saturating_add);
    let has = |outcome| claims.iter().any(|claim| claim.has(outcome));
    let style = if has(Outcome::Destroyed) {
        BAD
    } else if has(Outcome::Unknown) {
        WAITING
    } else {
        GOOD
    };
    terminal::line(style, &format!("Claims in {place}: {}, with {}.", claims.len(), readable_size(bytes)));
    let cell = |Sum { claims, bytes }: &Sum| match claims {
        0 => "-".to_owned(),
        _ => format!("{claims}, with {}", readable_size(*bytes)),
    };
    let heading = ["DATA IS", "IF ITS OWNER IS DELETED", "IF ITS NAMESPACE IS"].map(String::from).to_vec();
    let rows = totals.iter().map(|it| {
        vec![format!("{:?}", it.outcome), cell(&it.on_owner_delete), cell(&it.on_namespace_delete)]
    });
    let without =
        (ownerless.claims > 0).then(|| vec!["(has no owner)".to_owned(), cell(ownerless), String::new()]);
    if !claims.is_empty() {
        terminal::line(PLAIN, "");
        terminal::table(&Vec::from_iter([heading].into_iter().chain(rows).chain(without)));
    }
    answer.print_gaps();
    let mut rest = &claims[..];
    for group in groups {
        let (its, others) = rest.split_at(group.claims);
        print_group(group, its, namespace);
        rest = others;
    }
}

fn print_group(group: &Group, claims: &[Claim], home: &str) {
    let is_ownerless = claims.iter().all(Claim::is_ownerless);
    let unnamed = if is_ownerless { "No owner" } else { "Owner unknown" };
    let owner = group.owner.as_ref().map_or(unnamed.to_owned(), ToString::to_string);
    let place = (group.namespace != home).then(|| format!(" in namespace {}", group.namespace));
    let operator = group
        .operator
        .as_ref()
        .map(|name| format!(" ({name}{})", if group.asleep { ", asleep" } else { "" }));
    terminal::line(PLAIN, "");
    terminal::line(BOLD, &format!("{owner}{}{}", place.unwrap_or_default(), operator.unwrap_or_default()));
    let width = claims.iter().map(|claim| claim.name.len()).max().unwrap_or(0);
    for Claim { name, bytes, on_owner_delete, on_namespace_delete, .. } in claims {
        let by_owner = (!is_ownerless).then(|| format!("owner: {:13}", format!("{on_owner_delete:?}")));
        let size = readable_size(*bytes);
        terminal::line(
            PLAIN,
            &format!(
                "  {name:width$}  {size:>10}  {}namespace: {on_namespace_delete:?}",
                by_owner.unwrap_or_default()
            ),
        );
    }
    group.notes.iter().for_each(|note| terminal::line(PLAIN, &format!("  Why: {note}")));
    if let Some((advice, command)) = group.advice.zip(group.command.as_ref()) {
        terminal::spans(&[(WAITING, &format!("  {advice}")), (PLAIN, &format!(": {command}"))]);
    }
}
