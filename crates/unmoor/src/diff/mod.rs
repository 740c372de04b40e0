//! `unmoor diff`

mod allow;
mod helm;
mod input;
mod markdown;
mod report;
mod selector;
mod text;

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use clap::ArgGroup;
use unmoor_core::{Fields, Kind, Look, Query, Store, View, kinds};
use unmoor_explain::diff::{Change, OldSet, Options, Pruning, diff};
use unmoor_explain::{Cluster, details};

use crate::cluster::ClusterFlags;
use crate::manifests::files;
use crate::session::Session;
use crate::terminal;
use allow::Allowed;
use report::{List, Report};
use selector::Selector;

#[derive(clap::Args)]
#[command(group(ArgGroup::new("new").required(true)), group(ArgGroup::new("old")))]
pub struct Flags {
    /// The new manifests: a file, a folder, or - for standard input
    #[arg(short = 'f', long = "filename", value_name = "NEW", group = "new")]
    files: Vec<PathBuf>,
    /// Read the folders within the folders of -f and --from too
    #[arg(short = 'R', long)]
    recursive: bool,
    /// Build the new manifests from this kustomization, with kubectl
    #[arg(short, long, value_name = "FOLDER", group = "new")]
    kustomize: Option<PathBuf>,
    /// There are no new manifests: all of the old set goes
    #[arg(long, group = "new", requires = "old", conflicts_with = "prune")]
    uninstall: bool,
    /// Prune what these old manifests have, and the new ones lack. A kustomization is built
    #[arg(long, value_name = "OLD", group = "old")]
    from: Vec<PathBuf>,
    /// The old set is this release's manifest, which takes the right to read Secrets
    #[arg(long, value_name = "NAME", group = "old")]
    helm_release: Option<String>,
    /// The old set is what this Argo CD Application manages
    #[arg(long, value_name = "NS/NAME", group = "old")]
    argo_app: Option<String>,
    /// The old set is this Flux Kustomization's inventory
    #[arg(long, value_name = "NS/NAME", group = "old")]
    flux_kustomization: Option<String>,
    /// Prune as `kubectl apply --prune` does, with -l or --all
    #[arg(long, group = "old", requires = "pruned")]
    prune: bool,
    /// With --prune: only objects with these labels are applied and pruned
    #[arg(short = 'l', long, group = "pruned", requires = "prune", value_parser = selector::parse)]
    selector: Option<Selector>,
    /// With --prune: whatever their labels
    #[arg(long, group = "pruned", requires = "prune")]
    all: bool,
    /// With --prune: these kinds, in place of kubectl's default ones
    #[arg(long, value_name = "GROUP/VERSION/KIND", requires = "prune", value_delimiter = ',')]
    prune_allowlist: Vec<String>,
    /// An object is deleted and made again if its edit is rejected, as with `kubectl apply --force`
    #[arg(long)]
    force: bool,
    /// Exit with 4 if one of these lists has an item
    #[arg(
        long,
        value_name = "LIST",
        value_delimiter = ',',
        ignore_case = true,
        default_value = "destroyed,recoverable,stranded"
    )]
    fail_on: Vec<List>,
    /// Accept what happens to this object. One that has no namespace is named alone
    #[arg(long, value_name = "NS/NAME", value_delimiter = ',')]
    allow: Vec<String>,
    /// A file with one such name on each line
    #[arg(long, value_name = "FILE")]
    allow_file: Vec<PathBuf>,
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Markdown,
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    if flags.files.iter().chain(&flags.from).filter(|path| files::is_input(path)).count() > 1 {
        bail!("standard input can be read only once; put one set of manifests in a file");
    }
    let allowed = Allowed::read(&flags.allow, &flags.allow_file)?;
    let new = match &flags.kustomize {
        Some(folder) => input::built(folder)?,
        None => input::new_set(&flags.files, flags.recursive)?,
    };
    let from = (!flags.from.is_empty()).then(|| input::old_set(&flags.from, flags.recursive)).transpose()?;
    let session = Session::open(cluster).await?;
    session.first_read(&kinds::NAMESPACE, "", &session.namespace).await?;
    let old = match from {
        Some(manifests) => OldSet::Manifests(manifests),
        None => in_cluster(&flags, &session).await?,
    };
    let prunes = !matches!(old, OldSet::None);
    let (namespace, is_namespace_given) = (session.namespace.clone(), cluster.namespace().is_some());
    let options = Options { namespace, is_namespace_given, force: flags.force, uninstall: flags.uninstall };
    let change = Change::new(new, old, options, &session.served_kinds).map_err(|cause| anyhow!(cause))?;
    let compare = |view: &View| diff(&change, &Cluster::new(view, &session.served_kinds, &session.kinds));
    let mut found = session.live.settle(&mut Store::keeping(details), compare).await;
    let unused = allowed.mark(&mut found);
    let report = Report::new(found, &flags.fail_on, prunes);
    match flags.output.unwrap_or(Format::Text) {
        Format::Text => text::print(&report),
        Format::Json => terminal::json(&report, true)?,
        Format::Markdown => terminal::raw(&markdown::render(&report))?,
    }
    // With nothing to accept, an entry that is left from an earlier change is not worth a line.
    if !unused.is_empty() && report.failing().next().is_some() {
        terminal::warning(&format!("nothing that is listed has the name {}", unused.join(" or ")));
    }
    report.check()
}

async fn in_cluster(flags: &Flags, session: &Session) -> Result<OldSet> {
    Ok(if let Some(name) = &flags.helm_release {
        OldSet::HelmRelease(helm::manifests(name, flags.uninstall, session).await?)
    } else if let Some(name) = &flags.argo_app {
        inventory("applications.argoproj.io", name, session).await?
    } else if let Some(name) = &flags.flux_kustomization {
        inventory("kustomizations.kustomize.toolkit.fluxcd.io", name, session).await?
    } else if flags.prune {
        let labels = flags.selector.clone().map(|selector| selector.0).unwrap_or_default();
        OldSet::Selected(Pruning { labels, kinds: pruned_kinds(&flags.prune_allowlist, session)? })
    } else {
        OldSet::None
    })
}

async fn inventory(resource: &str, id: &str, session: &Session) -> Result<OldSet> {
    let kind = &session.kind(resource)?.kind;
    let (namespace, name) =
        id.split_once('/').filter(|(namespace, _)| !namespace.is_empty()).unwrap_or((&session.namespace, id));
    let fields = Fields::of(&["spec", "status / resources", "status / inventory"]);
    let found = session.read(Query::named(kind, namespace, name, Look::Live).reading(&fields)).await?;
    let owner = found
        .first()
        .with_context(|| format!("there is no {} {name} in namespace {namespace}", kind.name()))?;
    Ok(OldSet::Inventory(owner.clone()))
}

fn pruned_kinds(allowlist: &[String], session: &Session) -> Result<Vec<Kind>> {
    const KUBECTLS: &str = "core/v1/ConfigMap core/v1/Endpoints core/v1/Namespace core/v1/PersistentVolumeClaim \
        core/v1/PersistentVolume core/v1/Pod core/v1/ReplicationController core/v1/Secret core/v1/Service batch/v1/Job \
        batch/v1/CronJob networking.k8s.io/v1/Ingress apps/v1/DaemonSet apps/v1/Deployment apps/v1/ReplicaSet apps/v1/StatefulSet";
    let kind = |word: &str| {
        let (version, name) = word.rsplit_once('/').filter(|(version, _)| version.contains('/'))?;
        Some(session.served_kinds.find(&Kind::new(version.trim_start_matches("core/"), name))?.kind.clone())
    };
    if allowlist.is_empty() {
        return Ok(KUBECTLS.split_whitespace().filter_map(kind).collect());
    }
    let unknown = |word| {
        format!(
            "--prune-allowlist: the cluster has no kind {word}; write one as core/v1/PersistentVolumeClaim"
        )
    };
    allowlist.iter().map(|word| kind(word).with_context(|| unknown(word))).collect()
}
