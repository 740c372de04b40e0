//! Everything that goes with an object. Each route can open another, so all are tried until none adds more.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use unmoor_api::Finding;
use unmoor_core::{Look, Object, Parent, Served, Unseen, View, kinds, lineage};
use unmoor_teardown::{AsRecord, Forecast, forecast};

use super::Route;
use super::operators::Leaving;
use super::overlay::Overlay;
use super::reclaim::reclaimed_with;
use crate::cluster::Found;
use crate::{Cluster, Reference, managed, snapshots};

pub struct Doomed {
    pub object: Arc<Object>,
    pub route: Route,
    /// The index of what takes it along.
    pub with: Option<usize>,
}

/// Objects by the UIDs of their owners.
type Dependents = HashMap<String, Vec<Arc<Object>>>;

/// Whether an object's delete by this route is refused.
type IsRefused<'a> = &'a dyn Fn(&Object, &Route) -> bool;

pub struct Cascade<'a> {
    pub cluster: &'a Cluster<'a>,
    pub doomed: Vec<Doomed>,
    /// Each with the index of its owner.
    pub forecasts: Vec<(usize, Forecast)>,
    /// The catalogued owners among the doomed.
    pub leaving: Vec<Leaving>,
    /// Dependents that an owner's deletion did not take, and why.
    pub spared: Vec<(Arc<Object>, String)>,
    /// Objects that may take more along than they show, each as its index and why.
    pub unlisted: Vec<(usize, String)>,
    /// Kinds that a namespace's or a definition's deletion could not read, each with the index of that.
    pub unread: Vec<(usize, &'a Served, Unseen)>,
    by_uid: HashMap<Box<str>, usize>,
    /// By namespace. The empty one stands for the whole cluster.
    dependents: HashMap<String, Dependents>,
    is_refused: IsRefused<'a>,
    refused: Vec<Doomed>,
}

impl<'a> Cascade<'a> {
    pub fn from(object: &Arc<Object>, now: &View, cluster: &'a Cluster<'a>) -> Cascade<'a> {
        Cascade::of([(object, Route::Request)], &|_, _| false, now, cluster)
    }

    /// For deletes that are asked for together. Each object keeps one route, so those that are refused are tried last.
    pub fn of<'o>(
        asked: impl IntoIterator<Item = (&'o Arc<Object>, Route)>,
        is_refused: IsRefused<'a>,
        now: &View,
        cluster: &'a Cluster<'a>,
    ) -> Cascade<'a> {
        let (doomed, forecasts, leaving, spared, unlisted, unread, by_uid, dependents) = Default::default();
        let mut cascade = Cascade {
            cluster,
            doomed,
            forecasts,
            leaving,
            spared,
            unlisted,
            unread,
            by_uid,
            dependents,
            is_refused,
            refused: Vec::new(),
        };
        asked.into_iter().for_each(|(object, route)| cascade.doom(object, route, None));
        let mut next = 0;
        while next < cascade.doomed.len() || cascade.take_up_refused() {
            while next < cascade.doomed.len() {
                cascade.spread(next);
                next += 1;
            }
            cascade.run_teardowns(now);
            cascade.take_the_worse_case();
        }
        cascade
    }

    pub fn find(&self, object: &Object) -> Option<usize> {
        self.by_uid.get(&object.uid).copied()
    }

    pub fn takes(&self, object: &Object) -> bool {
        self.by_uid.contains_key(&object.uid)
    }

    /// The indexes of what takes an object along, from the object itself up to the request.
    pub fn chain(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |index| self.doomed[*index].with)
    }

    pub fn claims(&self) -> impl Iterator<Item = &Arc<Object>> {
        self.doomed.iter().map(|doomed| &doomed.object).filter(|object| object.claim().is_some())
    }

    /// The operator's setting that would keep a claim. None helps against a policy or a namespace's deletion.
    pub fn keep_by(&self, doomed: &Doomed) -> Option<&String> {
        doomed
            .object
            .claim()
            .filter(|_| matches!(doomed.route, Route::Operator { .. } | Route::OwnerReference))?;
        let above = |index: usize| self.leaving.binary_search_by_key(&index, |leaving| leaving.index).ok();
        let mut owners = self.chain(doomed.with?).filter_map(above).map(|place| &self.leaving[place]);
        owners.find(|leaving| leaving.member(&doomed.object).is_some())?.operated.keep_by()
    }

    /// The claims that a policy has on record, and so is meant to decide on.
    fn governed(&self) -> HashSet<&str> {
        self.forecasts
            .iter()
            .flat_map(|(_, forecast)| &forecast.members)
            .map(|member| &*member.object.uid)
            .collect()
    }

    /// The claims that go without unmoor waiting for their users.
    pub fn unguarded_claims(&self) -> impl Iterator<Item = &Arc<Object>> {
        let unguarded =
            self.doomed.iter().filter(|doomed| !matches!(doomed.route, Route::Policy { .. } | Route::Unmoor));
        unguarded.map(|doomed| &doomed.object).filter(|object| object.claim().is_some())
    }

    fn doom(&mut self, object: &Arc<Object>, route: Route, with: Option<usize>) {
        let doomed = Doomed { object: object.clone(), route, with };
        match !self.takes(object) && (self.is_refused)(object, &doomed.route) {
            true => self.refused.push(doomed),
            false => self.add(doomed),
        }
    }

    fn add(&mut self, doomed: Doomed) {
        if !self.takes(&doomed.object) {
            self.by_uid.insert(doomed.object.uid.clone(), self.doomed.len());
            self.doomed.push(doomed);
        }
    }

    /// Returns whether that added any object.
    fn take_up_refused(&mut self) -> bool {
        let known = self.doomed.len();
        std::mem::take(&mut self.refused).into_iter().for_each(|doomed| self.add(doomed));
        self.doomed.len() > known
    }

    fn spread(&mut self, index: usize) {
        let (object, cluster) = (self.doomed[index].object.clone(), self.cluster);
        let (route, along) = match &object.kind {
            kind if *kind == *kinds::NAMESPACE => {
                (Route::Namespace, self.readable(cluster.everything(object.name()), index))
            }
            kind if *kind == *kinds::DEFINITION => {
                (Route::Definition, self.readable(cluster.defined_by(&object), index))
            }
            kind if *kind == *kinds::CLAIM || *kind == *kinds::VOLUME => {
                match reclaimed_with(&object, cluster) {
                    Some(reclaimed) => (Route::ReclaimPolicy, vec![reclaimed]),
                    None => (
                        Route::Pending,
                        Vec::from_iter(cluster.volume_of(&object).filter(|volume| volume.terminating)),
                    ),
                }
            }
            kind if snapshots::is_snapshot(kind) => {
                let member = Route::Managed { tool: "the snapshot controller", confirm: false };
                cluster
                    .members_of(&object)
                    .iter()
                    .flatten()
                    .for_each(|found| self.doom(found, member.clone(), Some(index)));
                let content = cluster.content_of(&object).flatten();
                (
                    Route::ReclaimPolicy,
                    Vec::from_iter(content.filter(|content| snapshots::is_erased(content))),
                )
            }
            kind if *kind == *kinds::POD => (Route::Pending, self.held_up_by(&object)),
            _ => (Route::Unmoor, cluster.taken_with(&object)),
        };
        along.iter().for_each(|other| self.doom(other, route.clone(), Some(index)));

        if let Some(managed::Managed { tool, takes, spares, unknown }) = managed::managed(&object, cluster) {
            takes.into_iter().for_each(|(member, confirm)| {
                self.doom(&member, Route::Managed { tool, confirm }, Some(index))
            });
            self.spared.extend(spares);
            self.unlisted.extend(unknown.map(|doubt| (index, doubt)));
        }
        let leaving = Leaving::of(&object, index, &self.doomed[index].route, cluster);
        let Doomed { route, with, .. } = &self.doomed[index];
        let is_let_go = *route == Route::Orphaning
            || (matches!(route, Route::Managed { .. })
                && with.is_some_and(|with| managed::orphans_dependents(&self.doomed[with].object, cluster)));
        // Only a search of the whole cluster would find what a volume owns.
        let is_end = cluster.sieve.is_some() && *route == Route::ReclaimPolicy;

        // kubectl's delete takes this finalizer off, and the garbage collector's heeds it.
        let orphans = object.has_finalizer("orphan")
            && (object.terminating || self.doomed[index].route == Route::OwnerReference);
        for dependent in if is_end { Vec::new() } else { self.dependents_of(&object) } {
            let other_owner =
                || dependent.parents.iter().find_map(|parent| self.keeps_alive(parent, &dependent));
            let orphaned = orphans
                .then_some("its owner has the finalizer orphan")
                .or(is_let_go.then_some("its owner is deleted without its dependents"));
            let disowned = || leaving.as_ref()?.spares(&dependent);
            match orphaned.map(String::from).or_else(disowned).or_else(other_owner) {
                Some(why) => self.spared.push((dependent, why)),
                None => self.doom(&dependent, Route::OwnerReference, Some(index)),
            }
        }
        if let Some(leaving) = leaving {
            let sure = leaving.claims_deleted().filter(|(_, route)| route.doubt().is_none());
            let sure =
                sure.map(|(claim, route)| (claim.clone(), route)).chain(leaving.owners_deleted(cluster));
            sure.for_each(|(other, route)| self.doom(&other, route, Some(index)));
            self.leaving.push(leaving);
        }
    }

    /// Dooms the claims that an operator may delete, where no policy decides on them.
    fn take_the_worse_case(&mut self) {
        let (governed, mut doubtful) = (self.governed(), Vec::new());
        for leaving in &self.leaving {
            let ungoverned = leaving.claims_deleted().filter(|(claim, _)| !governed.contains(&*claim.uid));
            doubtful.extend(ungoverned.map(|(claim, route)| (claim.clone(), route, leaving.index)));
        }
        doubtful.into_iter().for_each(|(claim, route, with)| self.doom(&claim, route, Some(with)));
    }

    fn readable(&mut self, found: Found<'a>, index: usize) -> Vec<Arc<Object>> {
        self.unread.extend(found.unread.into_iter().map(|(served, cause)| (index, served, cause)));
        found.objects
    }

    /// The claims whose delete waits for a pod, but for those whose teardown is part of this plan.
    fn held_up_by(&self, pod: &Object) -> Vec<Arc<Object>> {
        let is_pod = |blocker: &Finding| Reference::named_by(blocker) == Reference::of(pod);
        let waits_for_pod = |record: Arc<Object>| {
            record.record().is_some_and(|spec| !self.by_uid.contains_key(&*spec.owner.uid))
                && record.record_status().is_some_and(|status| status.blockers.iter().any(is_pod))
        };
        let is_pending = |claim: &Object| {
            self.cluster.pending_delete(claim).and_then(|it| it.through).is_some_and(waits_for_pod)
        };
        let mut claims = self.cluster.claims_of(pod);
        claims.retain(|claim| !self.takes(claim) && (claim.terminating || is_pending(claim)));
        claims
    }

    fn dependents_of(&mut self, owner: &Object) -> Vec<Arc<Object>> {
        let scope = if self.dependents.contains_key("") { "" } else { owner.namespace() };
        let index = self.dependents.entry(scope.to_owned()).or_insert_with(|| {
            let mut index = Dependents::default();
            for object in self.cluster.possible_dependents(scope).objects {
                object
                    .parents
                    .iter()
                    .for_each(|parent| index.entry(parent.uid.clone()).or_default().push(object.clone()));
            }
            index
        });
        let reaches =
            |child: &&Arc<Object>| owner.namespace().is_empty() || child.namespace() == owner.namespace();
        index.get(&*owner.uid).into_iter().flatten().filter(reaches).cloned().collect()
    }

    /// Why the garbage collector leaves a dependent to this owner, if it does.
    fn keeps_alive(&self, parent: &Parent, child: &Object) -> Option<String> {
        let it = format!("{}/{}", parent.kind.name().to_lowercase(), parent.name);
        match self.cluster.served_kinds.find(&parent.kind) {
            Some(served) if served.info.namespaced && child.namespace().is_empty() => {
                Some(format!("it names the namespaced owner {it}, so the garbage collector skips it"))
            }
            _ if self.by_uid.contains_key(&*parent.uid) => None,
            None => Some(format!(
                "its owner {it} is of a kind that is not served, so the garbage collector skips it"
            )),
            // An owner that cannot be read is a gap in the answer. The dependent may go, so it is shown as going.
            Some(_) => {
                let found = lineage::resolve(parent, child, self.cluster.view, Look::Live).ok()??;
                (!found.terminating).then(|| format!("{it} owns it too"))
            }
        }
    }

    fn run_teardowns(&mut self, now: &View) {
        let goes = |uid: &str| self.by_uid.contains_key(uid);
        let after = Overlay::without(now.snapshot(), &goes);
        let later = View::new(&after, now.inputs);
        let of_owner = |(index, owner): (usize, &Doomed)| {
            forecast(&owner.object, now, &later).into_iter().map(move |found| (index, found))
        };
        let forecasts: Vec<(usize, Forecast)> = self.doomed.iter().enumerate().flat_map(of_owner).collect();
        for (owner, forecast) in &forecasts {
            for member in forecast.members.iter().filter(|member| member.kept.is_none()) {
                let route = Route::Policy { policy: forecast.policy.clone(), stage: member.stage.clone() };
                self.doom(&member.object, route, Some(*owner));
            }
        }
        self.forecasts = forecasts;
    }
}
