//! `unmoor policies`

mod file;

use anyhow::{Result, anyhow, bail};
use serde::Serialize;
use unmoor_core::catalog::{Catalog, ENTRY};
use unmoor_core::{Kind, Look, Objects, Query, Scope, ServedKinds};
use unmoor_teardown::POLICY;

use crate::catalog::Given;
use crate::cluster::ClusterFlags;
use crate::session::{Json, Session};
use crate::spelling::did_you_mean;
use crate::terminal::{self, PLAIN};
use file::File;

#[derive(clap::Args)]
pub struct Flags {
    #[command(subcommand)]
    command: Option<Command>,
    /// Do not ask the cluster for its operators, their versions and its own catalogue entries
    #[arg(long, global = true)]
    offline: bool,
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Json>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print ready policies with their roles, for `kubectl apply -f -`
    Show {
        #[arg(required = true, value_name = "NAME")]
        names: Vec<String>,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Row<'a> {
    name: &'a str,
    operator: &'a str,
    owners: Vec<&'a str>,
    /// It governs only owners with the label.
    opt_in: bool,
    /// `None` where the cluster was not asked, or could not tell.
    installed: Option<bool>,
    applied: Option<bool>,
}

#[derive(Serialize)]
struct Listing<'a> {
    policies: Vec<Row<'a>>,
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let given = Given::read(&cluster.catalog)?;
    let session = match flags.offline {
        true => None,
        false => Session::with(&Given::read(&[])?, cluster).await.map_err(without_the_cluster).ok(),
    };
    let no_kinds = ServedKinds::default();
    let served_kinds = session.as_ref().map_or(&no_kinds, |session| &session.served_kinds);
    let stored = all(&ENTRY, session.as_ref()).await.unwrap_or_default();
    let catalog = Catalog::with(stored.iter().chain(&*given.checked_against(served_kinds)?));
    catalog.unknown.iter().for_each(|unknown| terminal::warning(&unknown.to_string()));
    match flags.command {
        Some(Command::Show { names }) => show(&names, &catalog, served_kinds),
        None => list(&catalog, served_kinds, session.as_ref(), flags.output).await,
    }
}

fn without_the_cluster(error: anyhow::Error) {
    terminal::warning(&format!("going on without the cluster, as with --offline: {error:#}"));
}

/// `None` if that cannot be told.
async fn all(kind: &Kind, session: Option<&Session>) -> Option<Objects> {
    let session = session?;
    if session.served_kinds.find(kind).is_none() {
        return Some(Objects::default());
    }
    let found = session.read(Query::new(kind, Scope::All, Look::Live)).await;
    found.map_err(|error| terminal::warning(&error.to_string())).ok()
}

fn show(names: &[String], catalog: &Catalog, served_kinds: &ServedKinds) -> Result<()> {
    let mut texts = Vec::new();
    for (index, name) in names.iter().enumerate().filter(|(index, name)| !names[..*index].contains(name)) {
        let Some(file) = file::named(name, catalog, served_kinds).map_err(|error| anyhow!(error))? else {
            let files = file::all(catalog, served_kinds).into_iter().flatten().collect::<Vec<File>>();
            match catalog.entries().any(|(entry, _)| entry.name() == name) {
                true => bail!(
                    "the catalogue's entry {name} has no ready policy; `unmoor policies` lists those that do"
                ),
                false => bail!(
                    "there is no ready policy `{name}`{}",
                    did_you_mean(name, files.iter().map(|file| &*file.name))
                ),
            }
        };
        texts.push(format!("{}{}", if index == 0 { "" } else { "---\n" }, file.text()?));
    }
    terminal::raw(&texts.concat())
}

async fn list(
    catalog: &Catalog,
    served_kinds: &ServedKinds,
    session: Option<&Session>,
    output: Option<Json>,
) -> Result<()> {
    let warn = |error: String| terminal::warning(&error);
    let files = Vec::from_iter(
        file::all(catalog, served_kinds).into_iter().filter_map(|file| file.map_err(warn).ok()),
    );
    let applied = all(&POLICY, session).await;
    let mut policies = Vec::from_iter(files.iter().map(|file| {
        Row {
            name: &file.name,
            operator: &file.operator,
            owners: file.policies.iter().map(|(_, owner)| owner.name()).collect(),
            opt_in: file.is_opt_in(),
            installed: session
                .map(|_| file.policies.iter().any(|(_, owner)| served_kinds.find(owner).is_some())),
            applied: (applied.as_ref())
                .map(|all| all.iter().any(|it| file.policies.iter().any(|(name, _)| name == it.name()))),
        }
    }));
    policies.sort_by_key(|row| (row.installed != Some(true), row.name));
    if output.is_some() {
        return terminal::json(&Listing { policies }, true);
    }
    let mark = |known: Option<bool>| known.map_or("?", |is_so| if is_so { "yes" } else { "-" }).to_owned();
    let heading =
        ["NAME", "INSTALLED", "APPLIED", "NEEDS LABEL", "OPERATOR", "OWNERS"].map(String::from).to_vec();
    let rows = policies.iter().map(|row| {
        let marks = [row.installed, row.applied, Some(row.opt_in)].map(mark);
        [&[row.name.to_owned()][..], &marks, &[row.operator.to_owned(), row.owners.join(", ")]].concat()
    });
    terminal::table(&Vec::from_iter([heading].into_iter().chain(rows)));
    terminal::line(PLAIN, "");
    terminal::line(PLAIN, "To apply one with its role: unmoor policies show NAME | kubectl apply -f -");
    Ok(())
}
