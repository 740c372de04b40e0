//! What becomes of the data behind a change's deletes, by the planner of `plan`.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use unmoor_core::{Look, Object, kinds, trash_mark};
use unmoor_teardown::trash::Need;
use unmoor_teardown::{POLICY, Policy};

use super::answer::{Diff, Item};
use super::claims::{holds_data, size};
use super::deletes::{Delete, Origin};
use super::managers;
use crate::admission::{self, COVER, Operation};
use crate::audit::remedy;
use crate::cluster::Cluster;
use crate::plan::cascade::Cascade;
use crate::plan::reclaim::local_behind;
use crate::plan::{IMMORTAL, Route, storage, unforeseen};
use crate::reference::{Reference, arguments, mention};
use crate::snapshots::is_snapshot;

/// What a change takes away, for those who ask what it leaves behind.
#[derive(Default)]
pub struct Gone {
    /// The UIDs of the claims.
    pub claims: HashSet<Box<str>>,
    /// All else that goes for good.
    pub others: Vec<(Arc<Object>, Rc<Origin>)>,
}

/// Asks admission about each object once. A refusal that cannot be seen only makes the answer worse than it is.
struct Refusals<'a> {
    cluster: &'a Cluster<'a>,
    known: RefCell<HashMap<Box<str>, Option<Refusal>>>,
}

#[derive(Clone)]
struct Refusal {
    message: String,
    way_out: String,
}

impl Refusals<'_> {
    fn of(&self, object: &Object) -> Option<Refusal> {
        let ask = || {
            if object.kind == *kinds::NAMESPACE && IMMORTAL.contains(&object.name()) {
                let message = "Kubernetes never deletes that namespace".to_owned();
                return Some(Refusal { message, way_out: "keep it in the manifests".to_owned() });
            }
            // A gate that is broken, or that waits for the trash's cover, lets the delete through later.
            let mut obstacles = admission::obstacles(object, Operation::Delete, self.cluster).into_iter();
            let lasting = obstacles.find(|it| it.is_certain && !it.is_broken && it.gate.name() != COVER)?;
            Some(Refusal {
                message: format!("{} {}", Reference::of(&lasting.gate), lasting.message),
                way_out: lasting.way_out,
            })
        };
        self.known.borrow_mut().entry(object.uid.clone()).or_insert_with(ask).clone()
    }

    /// A definition takes its objects unasked.
    fn by(&self, object: &Object, route: &Route) -> Option<Refusal> {
        let is_asked = !object.terminating && !matches!(route, Route::Definition | Route::ReclaimPolicy);
        is_asked.then(|| self.of(object))?
    }
}

struct Losses<'a> {
    cascade: Cascade<'a>,
    origins: HashMap<&'a str, &'a Rc<Origin>>,
    refusals: &'a Refusals<'a>,
}

/// `lenient` is the same cluster, for reads whose failure is no gap.
pub fn find<'a>(
    deletes: &[Delete],
    cluster: &'a Cluster<'a>,
    lenient: &'a Cluster<'a>,
    diff: &mut Diff,
) -> Gone {
    let refusals = Refusals { cluster: lenient, known: RefCell::default() };
    // A delete that is refused must not hide that another takes the same data.
    let (refused, sent): (Vec<&Delete>, Vec<&Delete>) =
        deletes.iter().partition(|it| refusals.of(&it.object).is_some());
    let is_refused = |object: &Object, route: &Route| refusals.by(object, route).is_some();
    let (mut gone, mut told) = (Gone::default(), HashSet::default());
    for (asked, cluster) in [(sent, cluster), (refused, lenient)] {
        let cascade = Cascade::of(
            asked.iter().map(|it| (&it.object, it.route.clone())),
            &is_refused,
            cluster.view,
            cluster,
        );
        let origins = asked.iter().rev().map(|it| (&*it.object.uid, &it.origin)).collect();
        let losses = Losses { cascade, origins, refusals: &refusals };
        for (index, doomed) in
            losses.cascade.doomed.iter().enumerate().filter(|(_, it)| told.insert(it.object.uid.clone()))
        {
            let (object, origin) = (&doomed.object, losses.origin(index));
            match losses.refusal(index) {
                Some(refusal) if holds_data(object) || doomed.with.is_none() => {
                    let item = losses.item(index, size(object), &format!("but {}", refusal.message));
                    diff.refused.push(item.advising(refusal.way_out));
                }
                Some(_) => {}
                None if losses.is_taken_over(index) => {}
                None if object.claim().is_some() => {
                    gone.claims.insert(object.uid.clone());
                    losses.of_claim(index, diff);
                }
                None => {
                    gone.others.extend((!origin.is_replaced).then(|| (object.clone(), origin.clone())));
                    losses.of_other(index, diff);
                }
            }
        }
        losses.doubts(diff);
    }
    gone
}

impl Losses<'_> {
    fn origin(&self, index: usize) -> &Rc<Origin> {
        let root = self.cascade.chain(index).last().unwrap_or(index);
        self.origins[&*self.cascade.doomed[root].object.uid]
    }

    /// Of its own delete, or of one that would lead to it.
    fn refusal(&self, index: usize) -> Option<Refusal> {
        let mut links = self.cascade.chain(index).map(|index| &self.cascade.doomed[index]);
        links.find_map(|link| self.refusals.by(&link.object, &link.route))
    }

    /// An owner that is made again within a policy's delay has its claims back.
    fn is_taken_over(&self, index: usize) -> bool {
        let is_delayed = |policy: &str, stage: &str| {
            let policy = self.cascade.cluster.get(&POLICY, "", policy)?;
            let program = policy.own::<Policy>()?.program.as_ref().ok()?;
            Some(
                program.stages[program.held_stages..]
                    .iter()
                    .any(|it| it.name == stage && it.delay.as_secs() >= 60),
            )
        };
        let first = self
            .cascade
            .chain(index)
            .map(|index| &self.cascade.doomed[index])
            .filter(|link| link.with.is_some())
            .last();
        self.origin(index).is_replaced
            && first.is_some_and(|link| matches!(&link.route, Route::Policy { policy, stage } if is_delayed(policy, stage) == Some(true)))
    }

    /// `end` is a last clause, or empty.
    fn item(&self, index: usize, bytes: u64, end: &str) -> Item {
        let (doomed, origin) = (&self.cascade.doomed[index], self.origin(index));
        let mut through = Vec::from_iter(
            self.cascade.chain(index).map(|index| Reference::of(&self.cascade.doomed[index].object)),
        );
        through.push(origin.object.clone());
        through.dedup();
        let route = doomed.with.map(|_| match &doomed.route {
            Route::Policy { policy, .. } => format!("the policy {policy} deletes this with {}", through[1]),
            route => {
                let doubt = route.doubt().map(|doubt| format!(", since {doubt}")).unwrap_or_default();
                format!(
                    "this {}{}{doubt}",
                    if doubt.is_empty() { "is " } else { "" },
                    route.describe(&through[1].to_string())
                )
            }
        });
        let clauses =
            [Some(origin.change.clone()), route, Some(end.to_owned()).filter(|end| !end.is_empty())];
        let cause = Vec::from_iter(clauses.into_iter().flatten()).join("; ");
        Item {
            through: through.into_iter().skip(1).rev().collect(),
            ..Item::new(&doomed.object, bytes, &origin.place, cause)
        }
    }

    fn erased(&self, object: &Object) -> u64 {
        let goes = self.cascade.find(object).is_some_and(|index| self.refusal(index).is_none());
        if goes { storage::erased_with(object, &self.cascade) } else { 0 }
    }

    fn of_claim(&self, index: usize, diff: &mut Diff) {
        let (doomed, cluster) = (&self.cascade.doomed[index], self.cascade.cluster);
        let claim = &doomed.object;
        if !holds_data(claim) {
            return;
        }
        let setting = self.cascade.keep_by(doomed).map(|setting| format!(", or first {setting}"));
        let advice = format!("{}{}", self.origin(index).advice, setting.unwrap_or_default());
        let volume = match cluster.view.volume_of(claim, Look::Live) {
            Ok(Some(volume)) => volume,
            Ok(None) => return,
            Err(_) => {
                let item =
                    self.item(index, size(claim), "its volume could not be read, and is taken to be erased");
                return diff.destroyed.push(item.advising(advice));
            }
        };
        let Some(facts) = volume.volume() else { return };
        let is_saved = cluster.is_saved(claim, &volume);
        // A volume's own delete may be refused, and Kubernetes then still reclaims it.
        let is_reclaimed = facts.deletes
            && !is_saved
            && self.cascade.find(&volume).is_some_and(|index| self.refusal(index).is_some());
        let is_erased = [Some(volume.clone()), local_behind(&volume, cluster)]
            .iter()
            .flatten()
            .any(|it| self.erased(it) > 0);
        if is_erased || is_reclaimed || (!facts.deletes && !facts.retained && !is_saved) {
            let operated = cluster.operators.owners_of(claim).found.into_iter().next().map(|it| it.operated);
            let remedy =
                match self.cascade.find(&volume).is_some_and(|it| self.cascade.doomed[it].with.is_none()) {
                    // No trash holds a volume that is itself deleted.
                    true => format!(". Or set {} to Retain, in an earlier change", Reference::of(&volume)),
                    false => remedy::against_loss(&[claim], operated.as_ref(), self.refusals.cluster)
                        .map(|(purpose, command)| {
                            format!(". Or, {}: {command}", purpose.replacen("To", "to", 1))
                        })
                        .unwrap_or_default(),
                };
            return diff.destroyed.push(self.item(index, facts.bytes, "").advising(advice + &remedy));
        }
        let item = if is_saved && (!facts.retained || trash_mark::covers(&volume)) {
            let span =
                Need::of(claim, cluster.view, Look::Live).ok().and_then(|need| need.span().map(String::from));
            let end = format!(
                "its volume goes to the trash{}",
                span.as_ref().map(|span| format!(" for {span}")).unwrap_or_default()
            );
            let item = self
                .item(index, facts.bytes, &end)
                .advising(format!("{advice}. To bring it back: unmoor restore {}", arguments(claim)));
            Item { recoverable_for: span, ..item }
        } else if self.cascade.takes(&volume) {
            self.item(index, facts.bytes, "its storage stays, with no volume that names it").advising(advice)
        } else {
            self.item(index, facts.bytes, &format!("its volume {} is retained", volume.name()))
                .advising(advice)
        };
        diff.recoverable.push(item);
    }

    /// Storage that is not listed under a claim: a snapshot, or a volume that has none.
    fn of_other(&self, index: usize, diff: &mut Diff) {
        let (doomed, cluster) = (&self.cascade.doomed[index], self.cascade.cluster);
        let chain = Vec::from_iter(self.cascade.chain(index).map(|index| &self.cascade.doomed[index]));
        let claim =
            chain.iter().find_map(|link| cluster.view.claim_of(link.object.volume()?, Look::Live).ok()?);
        let (bytes, advice) = (self.erased(&doomed.object), &self.origin(index).advice);
        match claim {
            Some(claim) if doomed.with.is_none() && !self.cascade.takes(&claim) => {
                let end = format!(
                    "it stays terminating while {} has it, and no trash can hold it after that",
                    mention(&claim)
                );
                diff.weakened.push(self.item(index, size(&doomed.object), &end).advising(advice));
            }
            None if bytes > 0 && !doomed.object.terminating => {
                let snapshot =
                    doomed.with.filter(|with| is_snapshot(&self.cascade.doomed[*with].object.kind));
                diff.destroyed.push(self.item(snapshot.unwrap_or(index), bytes, "").advising(advice));
            }
            _ => {}
        }
    }

    fn doubts(&self, diff: &mut Diff) {
        let doubts = unforeseen::doubts(&self.cascade).into_iter().flat_map(|(words, objects)| {
            objects.into_iter().filter_map(move |object| {
                Some((self.cascade.find(object), object, format!("{words} {}", mention(object))))
                    .filter(|it| !it.1.terminating)
            })
        });
        let doubts = doubts
            .filter_map(|(index, object, doubt)| Some((index.or_else(|| self.owner_of(object))?, doubt)));
        let unfound =
            self.cascade.leaving.iter().filter_map(|it| Some((it.index, it.unfound(self.cascade.cluster)?)));
        let unlisted = self.cascade.unlisted.iter().filter(|(index, _)| {
            managers::have_storage(&self.cascade.doomed[*index].object, self.cascade.cluster)
        });
        for (index, doubt) in doubts.chain(unfound).chain(unlisted.cloned()) {
            diff.unjudged.extend(self.refusal(index).is_none().then(|| self.item(index, 0, &doubt)));
        }
    }

    fn owner_of(&self, claim: &Object) -> Option<usize> {
        self.cascade
            .leaving
            .iter()
            .find(|leaving| leaving.member(claim).is_some())
            .map(|leaving| leaving.index)
    }
}
