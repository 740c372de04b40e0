//! `unmoor restore`

use std::sync::Arc;

use anyhow::{Result, bail};
use unmoor_api::{RestoreOrder, RestoreStep, TrashEntry, TrashState, readable_size};
use unmoor_core::{Look, Object, Query, Scope, kinds};
use unmoor_teardown::trash;

use super::choice::{Choice, Wanted};
use super::desk::{Desk, check_version};
use super::drive::Driver;
use super::entries::{Moment, Sort, one_for_each_name, place, show, sorted};
use super::pods::Consent;
use super::preview::{Displaced, warn_of_secrets};
use crate::cluster::ClusterFlags;
use crate::session::{ObjectName, Session};
use crate::terminal;
use crate::terminal::{DIM, GOOD, PLAIN};

#[derive(clap::Args)]
pub struct Flags {
    #[command(flatten)]
    object: ObjectName,
    /// Take the place of a claim that was made again or is still terminating, and restart its pods
    #[arg(long, conflicts_with = "to")]
    replace: bool,
    /// Bring the claim back under this name. The namespace is created if need be
    #[arg(long, value_name = "NAMESPACE/NAME", value_parser = place)]
    to: Option<(String, String)>,
    /// The volume to take, where a name has several. It can be repeated
    #[arg(long, value_name = "NAME")]
    volume: Vec<String>,
    /// Only what was deleted within this long, such as 30m, or after this time
    #[arg(long, value_name = "WHEN", value_parser = Moment::parse)]
    since: Option<Moment>,
    /// Show what would be done, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before restoring a namespace or replacing a claim
    #[arg(short, long)]
    yes: bool,
}

/// One run of the command, once it knows where to look.
struct Task<'a> {
    flags: &'a Flags,
    sort: Sort,
    name: &'a str,
    /// That of the old claims.
    namespace: String,
    driver: Driver<'a>,
}

pub async fn run(flags: Flags, cluster: &ClusterFlags) -> Result<()> {
    let (word, name) = flags.object.split()?;
    let session = Session::open(cluster).await?;
    let sort = Sort::of(word, &session)?;
    if sort == Sort::Namespace && flags.to.is_some() {
        bail!("--to names one claim; use it with pvc/NAME");
    }
    if flags.replace {
        check_version(&session)?;
    }
    let mut namespace = if sort == Sort::Namespace { name } else { &session.namespace }.to_owned();
    let desk = Desk::open(&session, "patch", &namespace).await?;
    if sort == Sort::Volume && desk.through.is_none() {
        let found = session.get(&kinds::VOLUME, "", name).await?;
        let claimed_in = found.as_ref().and_then(|found| found.volume()).map(|volume| volume.claim_name().0);
        namespace = claimed_in.filter(|it| !it.is_empty()).map_or(namespace, String::from);
    }
    let mut task =
        Task { flags: &flags, sort, name, namespace, driver: Driver { desk, consent: Consent::Any } };
    let (choice, begun) = task.choose(word).await?;
    let mut orders = task.orders(&choice.taken).await?;
    let mut refusals = Vec::new();
    for step in task.driver.check(&orders).await? {
        refusals.extend(if let RestoreStep::Refused { cause } = step { Some(cause) } else { None });
    }
    if !refusals.is_empty() {
        show(&choice.taken);
        refusals.iter().skip(1).for_each(|refusal| terminal::warning(refusal));
        bail!("nothing was changed: {}", refusals[0]);
    }
    if !task.agree(&choice, &orders).await? {
        return Ok(());
    }
    orders.extend(begun);
    task.report(&orders, &choice.taken).await
}

impl Task<'_> {
    fn session(&self) -> &Session {
        self.driver.desk.session
    }

    /// Also returns the restores that have got so far that their volumes have left the trash.
    async fn choose(&self, word: &str) -> Result<(Choice, Vec<RestoreOrder>)> {
        let Task { flags, sort, name, namespace, .. } = self;
        // The claims come last, so that a volume that is leaving the trash is seen on one side or the other.
        let mut entries =
            self.driver.desk.restorable(namespace, Some(*name).filter(|_| *sort != Sort::Namespace)).await?;
        entries.retain(|entry| sort.selects(namespace, name, entry));
        let (purged, entries): (Vec<TrashEntry>, Vec<TrashEntry>) =
            sorted(entries).into_iter().partition(|entry| entry.state == TrashState::Purged);
        let mut begun = self.begun().await?;
        let is_known = |name: &&String| {
            entries.iter().any(|entry| entry.volume == **name)
                || begun.iter().any(|order| order.volume == **name)
        };
        if let Some(stranger) = flags
            .volume
            .iter()
            .find(|name| !is_known(name))
            .filter(|_| !entries.is_empty() || !begun.is_empty())
        {
            show(&entries);
            bail!("nothing was changed: volume {stranger} is not among these");
        }
        let old_name = entries.first().filter(|_| flags.to.is_some()).map(|entry| &entry.claim);
        let by_old_name =
            Vec::from_iter(begun.iter().map(|order| RestoreOrder {
                claim: old_name.unwrap_or(&order.claim).clone(),
                ..order.clone()
            }));
        let volumes =
            flags.volume.iter().cloned().chain((*sort == Sort::Volume).then(|| name.to_string())).collect();
        let wanted = Wanted {
            volumes,
            since: flags.since.map(Moment::time),
            replace: flags.replace,
            is_namespace: *sort == Sort::Namespace,
        };
        let choice = wanted.choose(&entries, &by_old_name);
        one_for_each_name(&choice.taken, "--volume NAME")?;
        begun.retain(|order| {
            choice.taken.iter().all(|entry| flags.to.is_none() && entry.claim != order.claim)
        });

        let lost = |entry: &TrashEntry| {
            let TrashEntry { volume, namespace, claim, .. } = entry;
            format!(
                "PersistentVolume {volume} of claim {namespace}/{claim} has been purged, and its data is being erased"
            )
        };
        if choice.taken.is_empty() && begun.is_empty() {
            show(&choice.left);
            match (&choice.left[..], purged.first()) {
                ([_, ..], _) => bail!(
                    "nothing was changed: all of these were left out; take one with --volume NAME, or several with --since"
                ),
                ([], Some(first)) => bail!(lost(first)),
                ([], None) if *sort == Sort::Claim => {
                    bail!("the trash holds no claim {namespace}/{name}; see: unmoor trash")
                }
                ([], None) => bail!("the trash holds nothing of {word}/{name}; see: unmoor trash"),
            }
        }
        if *sort == Sort::Namespace || !choice.taken.is_empty() {
            purged.iter().for_each(|entry| terminal::warning(&lost(entry)));
        }
        Ok((choice, begun))
    }

    /// What an earlier run of the same command has made a claim for, so that this one ends as that would have.
    async fn begun(&self) -> Result<Vec<RestoreOrder>> {
        let named = |namespace: &str, name: &str| Query::named(&kinds::CLAIM, namespace, name, Look::Live);
        let query = match (&self.flags.to, self.sort) {
            (Some((namespace, name)), _) => named(namespace, name),
            (None, Sort::Claim) => named(&self.namespace, self.name),
            (None, _) => Query::new(&kinds::CLAIM, Scope::All, Look::Live).within(&self.namespace),
        };
        let old_id = format!("{}/{}", self.namespace, self.name);
        let came_from_it = |claim: &&Arc<Object>| match (self.sort, &claim.cover().moved_from) {
            (Sort::Volume, _) => true,
            (Sort::Claim, from) => from.as_deref().unwrap_or(claim.id()) == old_id,
            (Sort::Namespace, from) => from.is_none(),
        };
        let mut begun = trash::begun(self.session().read(query).await?.iter().filter(came_from_it));
        begun.retain(|order| self.sort != Sort::Volume || order.volume == self.name);
        // A copy of a restored claim has its annotation, and another volume.
        let mut steps = self.driver.check(&begun).await?.into_iter();
        begun.retain(|_| !matches!(steps.next(), Some(RestoreStep::Refused { .. })));
        Ok(begun)
    }

    async fn orders(&self, entries: &[TrashEntry]) -> Result<Vec<RestoreOrder>> {
        let names = Scope::names(entries.iter().filter(|_| self.flags.replace).map(|entry| &*entry.claim));
        let in_the_way = Query::new(&kinds::CLAIM, names, Look::Live).within(&self.namespace);
        let in_the_way = self.session().ask(|view| view.list(&in_the_way)).await?;
        let order = |entry: &TrashEntry| {
            let (namespace, claim) =
                self.flags.to.clone().unwrap_or_else(|| (entry.namespace.clone(), entry.claim.clone()));
            let is_other = |found: &&Arc<Object>| {
                found.name() == claim && (found.terminating || found.bound_volume() != Some(&entry.volume))
            };
            RestoreOrder {
                volume: entry.volume.clone(),
                volume_uid: Some(entry.volume_uid.clone()),
                replace: self.flags.replace,
                displaces: in_the_way.iter().find(is_other).map(|found| found.uid.to_string()),
                moves: None,
                namespace,
                claim,
            }
        };
        Ok(entries.iter().map(order).collect())
    }

    /// Says what is about to happen, and asks. Returns whether to go on.
    async fn agree(&mut self, Choice { taken, left }: &Choice, orders: &[RestoreOrder]) -> Result<bool> {
        let (flags, displaced) = (self.flags, Displaced::find(self.session(), orders).await?);
        let asks = !taken.is_empty() && (self.sort == Sort::Namespace || !displaced.is_empty());
        if asks || flags.dry_run {
            show(taken);
        }
        for TrashEntry { claim, volume, note, .. } in
            left.iter().filter(|_| self.sort == Sort::Namespace || flags.volume.is_empty())
        {
            terminal::line(DIM, &format!("left out: {claim}, since {note}. To take it: --volume {volume}"));
        }
        displaced.show();
        warn_of_secrets(self.session(), taken).await;
        if flags.dry_run {
            terminal::line(
                PLAIN,
                &format!("Claims to restore: {}. Nothing was changed, since this is a dry run.", taken.len()),
            );
        } else if asks && !flags.yes {
            terminal::confirm("Go ahead?")?;
            self.driver.consent = Consent::for_these(&displaced.pods);
        }
        Ok(!flags.dry_run)
    }

    async fn report(&self, orders: &[RestoreOrder], entries: &[TrashEntry]) -> Result<()> {
        let mut failures = Vec::new();
        for (order, outcome) in orders.iter().zip(self.driver.carry_out(orders).await) {
            let RestoreOrder { volume, namespace, claim, .. } = order;
            let size =
                entries.iter().find(|entry| entry.volume == *volume).map(|entry| readable_size(entry.bytes));
            let when = size.map_or("already".to_owned(), |size| format!("again, with {size}"));
            match outcome {
                Ok(()) => terminal::line(
                    GOOD,
                    &format!("claim {namespace}/{claim} is bound to PersistentVolume {volume} {when}"),
                ),
                Err(cause) => failures
                    .push(terminal::inert(&format!("claim {namespace}/{claim} is not restored: {cause:#}"))),
            }
        }
        if failures.is_empty() { Ok(()) } else { bail!(failures.join("\n")) }
    }
}
