//! Who uses a claim or a volume.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use unmoor_api::marks::is_custom_group;
use unmoor_api::{ClaimRef, Finding, Reason};

use super::custom::{self, CustomKind};
use crate::catalog::{self, Catalog};
use crate::facts::Facts;
use crate::kind::Kind;
use crate::link::Link;
use crate::lookup::Seen;
use crate::object::Object;
use crate::query::{Look, Query, Scope};
use crate::view::View;
use crate::{finding, kinds};

/// Kubernetes' own namespaced kinds whose objects can use a claim.
pub fn user_kinds() -> [&'static Kind; 11] {
    use kinds::*;
    [
        &POD,
        &STATEFUL_SET,
        &DEPLOYMENT,
        &REPLICA_SET,
        &DAEMON_SET,
        &JOB,
        &CRON_JOB,
        &REPLICATION_CONTROLLER,
        &SNAPSHOT,
        &GROUP_SNAPSHOT,
        &CLAIM,
    ]
}

/// Who was seen to use some storage. It is for naming them, and proves nothing.
#[derive(Default)]
pub struct Uses {
    by_uid: HashMap<Box<str>, Vec<Arc<Object>>>,
    /// Kinds that could not be looked at. While there is one, any of the storage may be in use.
    pub unknown: Vec<Finding>,
    /// Objects that name a claim of their namespace by an expression.
    pub vague: Vec<Arc<Object>>,
    /// Kinds that a namespace's own users cannot be expected to read.
    distant: Vec<Kind>,
}

/// The claims of one namespace.
struct Wanted<'a> {
    namespace: &'a str,
    by_name: HashMap<&'a str, Vec<&'a Object>>,
    by_stem: HashMap<&'a str, Vec<&'a Object>>,
}

impl<'a> Wanted<'a> {
    fn new(namespace: &'a str, claims: &[&'a Object]) -> Wanted<'a> {
        let by_name = claims.iter().map(|claim| (claim.name(), vec![*claim])).collect();
        let mut by_stem: HashMap<&str, Vec<&Object>> = HashMap::default();
        for claim in claims {
            if let Some(stem) = stem(claim.name()) {
                by_stem.entry(stem).or_default().push(claim);
            }
        }
        Wanted { namespace, by_name, by_stem }
    }
}

impl Uses {
    /// Looks up the users of the claims and volumes among `objects`, with one query for each kind and
    /// namespace.
    pub fn find<'a, O: Borrow<Object> + 'a>(
        objects: impl IntoIterator<Item = &'a O>,
        view: &View,
        look: Look,
    ) -> Uses {
        let mut by_namespace: BTreeMap<&str, Vec<&Object>> = BTreeMap::new();
        let mut by_volume: BTreeMap<&str, Vec<&Object>> = BTreeMap::new();
        for object in objects.into_iter().map(Borrow::borrow) {
            if object.claim().is_some() {
                by_namespace.entry(object.namespace()).or_default().push(object);
            }
            if let Some(volume) = object.bound_volume().or(object.volume().map(|_| object.name())) {
                by_volume.entry(volume).or_default().push(object);
            }
        }
        let mut users = Uses::default();
        let wanted =
            Vec::from_iter(by_namespace.iter().map(|(namespace, claims)| Wanted::new(namespace, claims)));
        wanted.iter().for_each(|wanted| users.add_claim_users(wanted, view, look));
        if !wanted.is_empty() {
            let mut catalog = Catalog::read(view, look);
            users.unknown.extend(catalog.unknown.take());
            let installed =
                custom::installed(&catalog, view, look).map_err(|unknown| users.unknown.push(*unknown));
            installed.iter().flatten().for_each(|custom| users.add_custom_users(custom, &wanted, view, look));
        }
        let attached = Scope::linked(by_volume.keys().map(|volume| Link::Attaches(volume)));
        for attachment in users.list(view, &Query::new(&kinds::ATTACHMENT, attached, look)) {
            if let Facts::Attachment { volume, .. } = &attachment.facts {
                users.add(by_volume.get(&**volume), &attachment);
            }
        }
        users
    }

    /// For a command: lists each kind of user once for the whole cluster, which then answers for every namespace.
    pub fn read_everywhere(view: &View) {
        user_kinds().into_iter().for_each(|kind| drop(view.all(kind, Look::Live)));
        let catalog = Catalog::read(view, Look::Live);
        let installed = custom::installed(&catalog, view, Look::Live).unwrap_or_default();
        installed.iter().for_each(|custom| drop(custom.users("", view, Look::Live)));
    }

    /// Without the kinds that are forbidden and lie beyond a namespace, or that the catalogue does not name. Enough
    /// for what erases nothing.
    pub fn unknown_nearby(&self) -> impl Iterator<Item = &Finding> {
        let distant = || self.distant.iter().chain([&*kinds::ATTACHMENT, &*catalog::ENTRY]);
        self.unknown.iter().filter(move |unknown| {
            let is_it =
                |kind: &Kind| kind.name() == unknown.kind && kind.api_version() == unknown.api_version;
            !(unknown.is(Reason::Forbidden) && distant().any(is_it))
        })
    }

    pub fn of(&self, object: &Object) -> &[Arc<Object>] {
        self.by_uid.get(&object.uid).map_or(&[], Vec::as_slice)
    }

    fn add_custom_users(&mut self, custom: &CustomKind, wanted: &[Wanted], view: &View, look: Look) {
        if custom.reaches_out() || !custom.is_catalogued() {
            self.distant.push(custom.kind.clone());
        }
        let within = |namespace: &str| {
            wanted.binary_search_by_key(&namespace, |it| it.namespace).ok().map(|index| &wanted[index])
        };
        for Wanted { namespace, .. } in &wanted[..if custom.reaches_out() { 1 } else { wanted.len() }] {
            let users = match custom.users(namespace, view, look) {
                Ok(users) => users,
                Err(unknown) if self.unknown.contains(&unknown) => continue,
                Err(unknown) => {
                    self.unknown.push(*unknown);
                    continue;
                }
            };
            for (user, named) in users {
                for (namespace, name) in &named.claims {
                    self.add(within(namespace).and_then(|it| it.by_name.get(name.as_str())), &user);
                }
                for stem in &named.stems {
                    self.add(within(user.namespace()).and_then(|it| it.by_stem.get(stem.as_str())), &user);
                }
                if let Some(wanted) = within(user.namespace()).filter(|_| !named.patterns.is_empty()) {
                    let fits = |name: &str| {
                        named
                            .patterns
                            .iter()
                            .any(|(start, end)| name.starts_with(start) && name.ends_with(end))
                    };
                    wanted
                        .by_name
                        .iter()
                        .filter(|(name, _)| fits(name))
                        .for_each(|(_, claim)| self.add(Some(claim), &user));
                }
                self.vague.extend(named.is_vague.then_some(user));
            }
        }
    }

    fn add_claim_users(&mut self, Wanted { namespace, by_name, by_stem }: &Wanted, view: &View, look: Look) {
        let stems = by_stem.keys().map(|stem| Link::UsesClaimStem(stem));
        let linked = Scope::linked(by_name.keys().map(|name| Link::UsesClaim(name)).chain(stems));
        for kind in user_kinds() {
            let by_labels = *kind == *kinds::GROUP_SNAPSHOT;
            let starts_pods =
                !by_labels && ![&*kinds::POD, &*kinds::SNAPSHOT, &*kinds::CLAIM].contains(&kind);
            let scope = if by_labels { Scope::All } else { linked.clone() };
            for user in self.list(view, &Query::new(kind, scope, look).within(namespace)) {
                match &user.facts {
                    _ if starts_pods && user.terminating => {}
                    Facts::Claim(clone) => {
                        self.add(clone.cloning.as_deref().and_then(|name| by_name.get(name)), &user)
                    }
                    Facts::Mounts(mounts) => {
                        mounts.claims.iter().for_each(|name| self.add(by_name.get(name.as_str()), &user));
                        mounts.stems.iter().for_each(|stem| self.add(by_stem.get(stem.as_str()), &user));
                    }
                    Facts::SelectsClaims(labels) => {
                        let is_selected = |claim: &&Object| labels.iter().all(|label| label.holds(claim));
                        self.add(
                            Some(&by_name.values().flatten().copied().filter(is_selected).collect()),
                            &user,
                        );
                    }
                    _ => {}
                }
            }
        }
    }

    fn list(&mut self, view: &View, query: &Query) -> Vec<Arc<Object>> {
        view.list(query).map_err(|unknown| self.unknown.push(*unknown)).unwrap_or_default().to_vec()
    }

    fn add(&mut self, used: Option<&Vec<&Object>>, user: &Arc<Object>) {
        for object in used.into_iter().flatten() {
            self.by_uid.entry(object.uid.clone()).or_default().push(user.clone());
        }
    }
}

/// `pgdata-db` for `pgdata-db-12`.
pub fn stem(claim: &str) -> Option<&str> {
    let (stem, ordinal) = claim.rsplit_once('-')?;
    ordinal.parse::<u32>().is_ok_and(|number| number.to_string() == ordinal).then_some(stem)
}

/// Whether `user` is a StatefulSet that has pods, and would mount `claim` only if it grew. One that is scaled to zero only rests.
pub fn has_shrunk_past(user: &Object, claim: &Object) -> bool {
    ordinal_in(user, claim).is_some_and(|(ordinal, pods)| !pods.is_empty() && ordinal >= pods.end)
}

/// The ordinal of a claim that `user` names only by a template, and the ordinals of its pods.
pub fn ordinal_in(user: &Object, claim: &Object) -> Option<(i64, Range<i64>)> {
    let Facts::Mounts(mounts) = &user.facts else { return None };
    let stem = stem(claim.name()).filter(|stem| mounts.stems.iter().any(|known| known == stem))?;
    let pods = mounts.ordinals.clone().filter(|_| mounts.claims.iter().all(|name| name != claim.name()))?;
    Some((claim.name()[stem.len() + 1..].parse().ok()?, pods))
}

/// Names `user`, says how it uses `used`, and what would end that.
pub fn in_use(user: &Object, used: &Object) -> Finding {
    let storage = match (used.claim(), user.namespace() == used.namespace()) {
        (Some(_), true) => format!("claim {}", used.name()),
        (Some(_), false) => format!("claim {}/{}", used.namespace(), used.name()),
        (None, _) => format!("volume {}", used.name()),
    };
    let message = match (&user.facts, user.kind.name()) {
        (Facts::Attachment { node, .. }, _) => {
            format!("attaches {storage} to node {node}, until it is detached")
        }
        (Facts::Claim(_), _) => format!("is being cloned from {storage}, until it is bound or deleted"),
        (_, "VolumeSnapshot" | "VolumeGroupSnapshot") => {
            format!("is being taken from {storage}, until it is ready or deleted")
        }
        _ if is_custom_group(user.kind.group()) => {
            format!("names {storage}, or may, until it is deleted or changed")
        }
        (_, "Pod") if user.terminating => format!("mounts {storage}, until it has finished terminating"),
        (Facts::Mounts(pod), "Pod") if pod.finished => {
            format!("has finished but still names {storage}, until it is deleted")
        }
        (_, "Pod") => format!("mounts {storage}, until it is deleted"),
        _ => format!("would mount {storage} again, until it is deleted or changed"),
    };
    finding::about(Reason::InUse, user, message)
}

/// Something to wait for.
#[derive(Clone)]
pub struct Obstacle {
    pub finding: Finding,
    /// The object that has to go, if one has to.
    pub object: Option<Arc<Object>>,
}

impl Obstacle {
    pub fn user(user: &Arc<Object>, used: &Object) -> Obstacle {
        Obstacle { finding: in_use(user, used), object: Some(user.clone()) }
    }
}

impl From<Finding> for Obstacle {
    fn from(finding: Finding) -> Obstacle {
        Obstacle { finding, object: None }
    }
}

/// The claim that has a PersistentVolume, or is about to.
pub fn claim_holding(published: &Object, view: &View) -> Seen<Option<Arc<Object>>> {
    let Some(volume) = published.volume() else { return Ok(None) };
    let Some(ClaimRef { namespace, name, .. }) = volume.claim.as_ref().filter(|claim| !claim.name.is_empty())
    else {
        return Ok(None);
    };
    let has_it = |claim: &Arc<Object>| match claim.bound_volume() {
        Some(bound) => bound == published.name(),
        None => volume.claim_uid().is_empty() || *volume.claim_uid() == *claim.uid,
    };
    Ok(view.get(&kinds::CLAIM, namespace, name, Look::Live)?.filter(has_it))
}
