//! The proof that a delete, a purge and the order to reclaim each take.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::sync::Arc;

use foldhash::HashSet;
use unmoor_api::{Finding, Reason};

use super::uses::{Obstacle, Uses, claim_holding, has_shrunk_past};
use crate::link::Link;
use crate::lookup::Seen;
use crate::object::Object;
use crate::query::{Look, Query, Scope};
use crate::view::View;
use crate::{finding, kinds};

/// An object that nobody uses, by live reads.
///
/// ```
/// use unmoor_core::{Action, Object, Users, View};
/// fn delete(claim: &Object, view: &View) -> Option<Action> {
///     Action::delete(Users::find([claim], view).check(claim).ok()?)
/// }
/// ```
///
/// Nothing is deleted or purged without one:
///
/// ```compile_fail,E0308
/// fn delete(claim: &unmoor_core::Object) {
///     unmoor_core::Action::delete(claim);
/// }
/// ```
///
/// ```compile_fail,E0308
/// fn purge(volume: &unmoor_core::Object) {
///     unmoor_core::Action::purge(volume, "expiry");
/// }
/// ```
///
/// No exception allows a purge:
///
/// ```compile_fail,E0308
/// use unmoor_core::{Action, Exception, Object, Unused};
/// fn purge(volume: &Object) {
///     Action::purge(Unused::excepted(volume, Exception::AbandonedVolume), "expiry");
/// }
/// ```
///
/// Only this module makes one:
///
/// ```compile_fail,E0423
/// fn forge(claim: &unmoor_core::Object) -> unmoor_core::Unused<'_> {
///     unmoor_core::Unused(claim, std::marker::PhantomData)
/// }
/// ```
///
/// And the cache cannot give one:
///
/// ```compile_fail,E0599
/// use unmoor_core::{Look, Object, Uses, View};
/// fn from_cache(claim: &Object, view: &View) {
///     Uses::find([claim], view, Look::Cached).check(claim);
/// }
/// ```
pub struct Unused<'a, What = Object>(&'a Object, PhantomData<What>);

/// Of an [`Unused`]: it is about the data on a node that the object stands for.
pub enum Data {}

/// The only reasons to delete storage without asking who uses it. None of them erases anything.
#[derive(Clone, Copy)]
pub enum Exception {
    /// A person has given its node up. Pods there never finish, and its data stays.
    AbandonedVolume,
    /// A restore made this claim, and it was never bound.
    UnboundRestore,
    /// A restore displaces this claim, or a move renames it. The cover holds it until its volume is safe for good.
    Leaving,
    /// At an uninstall, unmoor's own workers go together with their claims, whose volumes are `Retain`.
    WorkersOwn,
}

impl<'a, What> Unused<'a, What> {
    pub fn object(&self) -> &'a Object {
        self.0
    }
}

impl<'a> Unused<'a> {
    /// Only claims and volumes have users. What else holds data has a finalizer, whose planner asks.
    pub fn by_kind(object: &'a Object) -> Option<Unused<'a>> {
        (object.claim().is_none() && object.volume().is_none()).then_some(Unused(object, PhantomData))
    }
}

impl<'a> Unused<'a, Exception> {
    pub fn excepted(object: &'a Object, _: Exception) -> Unused<'a, Exception> {
        Unused(object, PhantomData)
    }
}

/// Of an [`Unused`]: it allows the object's delete.
pub trait Deletable {}
impl Deletable for Object {}
impl Deletable for Exception {}

/// The users of some claims and volumes, read live.
pub struct Users<'v> {
    uses: Uses,
    /// By UID.
    asked_about: HashSet<&'v str>,
    view: &'v View<'v>,
}

impl<'v> Users<'v> {
    /// Makes one query for each kind and namespace, however many objects there are.
    pub fn find<O: Borrow<Object> + 'v>(
        objects: impl IntoIterator<Item = &'v O>,
        view: &'v View<'v>,
    ) -> Users<'v> {
        let objects: Vec<&Object> = objects.into_iter().map(Borrow::borrow).collect();
        let asked_about = objects.iter().map(|object| &*object.uid).collect();
        Users { uses: Uses::find(objects, view, Look::Live), asked_about, view }
    }

    /// A lookup that failed is in the way, like a user.
    pub fn check<'a>(&self, object: &'a Object) -> Result<Unused<'a>, Vec<Obstacle>> {
        self.check_but(object, |_| false)
    }

    /// Like [`Users::check`], but `set` is no user while it has shrunk past the claim.
    pub fn check_scaled_down<'a>(
        &self,
        claim: &'a Object,
        set: &Object,
    ) -> Result<Unused<'a>, Vec<Obstacle>> {
        self.check_but(claim, |user| {
            (&user.uid, user.generation) == (&set.uid, set.generation) && has_shrunk_past(user, claim)
        })
    }

    fn check_but<'a>(
        &self,
        object: &'a Object,
        is_excused: impl Fn(&Object) -> bool,
    ) -> Result<Unused<'a>, Vec<Obstacle>> {
        if let Some(unused) = Unused::by_kind(object) {
            return Ok(unused);
        }
        let users = self.uses.of(object).iter().filter(|user| !is_excused(user));
        let mut found = Vec::from_iter(users.map(|user| Obstacle::user(user, object)));
        found.extend(self.uses.unknown.iter().cloned().map(Obstacle::from));
        if !self.asked_about.contains(&*object.uid) {
            found.push(finding::about(Reason::CouldNotLook, object, "its users were not looked up").into());
        }
        let bound = |claim: Arc<Object>| {
            let message = format!("is bound to volume {}, until it is deleted", object.name());
            Obstacle { finding: finding::about(Reason::InUse, &claim, message), object: Some(claim) }
        };
        match object.volume().map_or(Ok(None), |volume| self.view.claim_of(volume, Look::Live)) {
            // Kubernetes leaves the UID of a claim that has bound elsewhere on the volume that it passed over.
            Ok(claim) => found.extend(
                claim.filter(|it| it.bound_volume().is_none_or(|name| name == object.name())).map(bound),
            ),
            Err(unknown) => found.push((*unknown).into()),
        }
        if found.is_empty() { Ok(Unused(object, PhantomData)) } else { Err(found) }
    }

    /// For one object. The error is the first thing in the way.
    pub fn check_one<'a>(object: &'a Object, view: &View) -> Seen<Unused<'a>> {
        Users::find([object], view).check(object).map_err(|mut found| Box::new(found.remove(0).finding))
    }

    /// For the data that `object` stands for, under its own UID or one of these UUIDs. The error has the claims that
    /// lead to it, through any PersistentVolume.
    pub fn check_data<'a, 'u>(
        object: &'a Object,
        uuids: impl Iterator<Item = &'u str>,
        view: &View,
    ) -> Seen<Result<Unused<'a, Data>, Vec<Finding>>> {
        let mut links = vec![Link::LeadsTo(&object.uid)];
        for uuid in uuids {
            links.push(Link::LeadsTo(uuid));
        }
        let leading = Query::new(&kinds::VOLUME, Scope::linked(links), Look::Live);
        let mut found = Vec::new();
        for volume in view.list(&leading)?.iter() {
            let message = format!("still has this data through {volume}, until it is deleted");
            found.extend(
                claim_holding(volume, view)?.map(|claim| finding::about(Reason::InUse, &claim, message)),
            );
        }
        Ok(if found.is_empty() { Ok(Unused(object, PhantomData)) } else { Err(found) })
    }
}
