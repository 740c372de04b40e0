//! A class's limit on what its trash holds for each namespace.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use unmoor_api::names::TRASH_LIMIT_ANNOTATION;
use unmoor_api::{Leaving, Size, readable_size};
use unmoor_core::{Link, Look, Object, Query, Scope, Seen, View, VolumeFacts, kinds, trash_mark};

use super::{Trashed, class};

/// So that there is time to notice an accident, whatever else is deleted.
const SPARED_FOR: SignedDuration = SignedDuration::from_hours(1);

/// `None` also for one that cannot be read.
pub fn of(class: &Object) -> Option<u64> {
    Size::Text(class.class()?.trash_limit.clone()?).bytes()
}

/// The volumes that the trash holds for one namespace and class, or is about to.
struct Shelf {
    limit: u64,
    volumes: Vec<Arc<Object>>,
}

impl Shelf {
    /// An earlier namespace of the same name has a shelf of its own.
    fn beside(volume: &VolumeFacts, namespace_uid: Option<&str>, view: &View) -> Seen<Option<Shelf>> {
        let Some(limit) = class::named(&volume.class, view, Look::Live)?.as_deref().and_then(of) else {
            return Ok(None);
        };
        let marked = Scope::linked([Link::TrashOf(volume.claim_name().0)]);
        let mut volumes = view.list(&Query::new(&kinds::VOLUME, marked, Look::Live))?.to_vec();
        volumes.retain(|other| other.volume().is_some_and(|other| other.class == volume.class));
        volumes.retain(|other| {
            let reserved = trash_mark::reservation(other).map(|reserved| &*reserved.namespace_uid);
            reserved.or(trash_mark::own_mark(other).and_then(|mark| mark.namespace_uid.as_deref()))
                == namespace_uid
        });
        Ok(Some(Shelf { limit, volumes }))
    }
}

impl Trashed<'_> {
    /// From when the limit may take it. Never one that is kept, or that a person gave up for a stated time.
    fn spared_until(&self) -> Option<Timestamp> {
        let expires = self.mark.no_expiry.is_none() && self.mark.delete_after.is_some();
        let deleted_at = self.mark.deleted_at.filter(|_| expires && !self.mark.given_up)?;
        deleted_at
            .checked_add(SPARED_FOR)
            .ok()
            .filter(|_| self.keep_mark().is_none() && self.object.refusal().is_none())
    }

    /// When to look again, if its class has a limit and it is still too young for that.
    pub(super) fn comes_of_age(&self, view: &View) -> Seen<Option<Timestamp>> {
        let has_limit = class::named(&self.volume.class, view, Look::Live)?.as_deref().and_then(of).is_some();
        Ok(self.spared_until().filter(|time| has_limit && *time > view.inputs.now))
    }

    /// Whether it is among the oldest that must go. One that is held up counts as gone, and costs no other its place.
    pub(super) fn is_over_limit(&self, view: &View) -> Seen<bool> {
        let Some(place) = self.spared_until().filter(|time| *time <= view.inputs.now) else {
            return Ok(false);
        };
        let Some(shelf) = Shelf::beside(self.volume, self.mark.namespace_uid.as_deref(), view)? else {
            return Ok(false);
        };
        let goes_first = |other: &Trashed| {
            other.spared_until().is_some_and(|time| (time, other.object.name()) < (place, self.object.name()))
        };
        let staying =
            shelf.volumes.iter().filter_map(|object| Trashed::of(object)).filter(|it| !goes_first(it));
        Ok(staying.fold(0, |sum, other| other.volume.bytes.saturating_add(sum)) > shelf.limit)
    }
}

pub struct Full {
    pub cause: String,
    /// When the limit may next take a volume.
    pub until: Option<Timestamp>,
}

/// Why a volume that would never expire cannot go to the trash now.
pub fn no_room(object: &Object, claim: &Object, view: &View) -> Seen<Option<Full>> {
    let Some(volume) = object.volume().filter(|volume| volume.deletes && !object.terminating) else {
        return Ok(None);
    };
    let home = view.get(&kinds::NAMESPACE, "", claim.namespace(), Look::Cached)?;
    let Some(Shelf { limit, volumes }) = Shelf::beside(volume, home.as_ref().map(|home| &*home.uid), view)?
    else {
        return Ok(None);
    };
    // A quota counts the claim that it moves to.
    if let Some(Leaving::MovedTo(target)) = &claim.cover().leaving
        && let Some((namespace, name)) = target.split_once('/')
        && let Some(target) = view.get(&kinds::CLAIM, namespace, name, Look::Live)?
        && target.uid != claim.uid
        && target.bound_volume() == Some(object.name())
    {
        return Ok(None);
    }
    let (mut bytes, mut ages) = (volume.bytes, Vec::new());
    for (other, facts) in volumes.iter().filter_map(|other| Some((other, other.volume()?))) {
        let spared_until = Trashed::of(other).and_then(|trashed| trashed.spared_until());
        match (trash_mark::in_force(other), trash_mark::reservation(other)) {
            // One volume leaves the trash for the one that comes.
            (_, Some(reserved))
                if reserved.claim == claim.id() && claim.cover().leaving == Some(Leaving::Displaced) =>
            {
                return Ok(None);
            }
            (Some(mark), None)
                if mark.restored_to.is_none() && spared_until.is_none_or(|time| time > view.inputs.now) =>
            {
                bytes = bytes.saturating_add(facts.bytes);
                ages.extend(spared_until);
            }
            _ => {}
        }
    }
    let cause = format!(
        "its volume would never expire, and would take this namespace's trash past the {} that class {} allows. It goes once \
         the trash has room, {TRASH_LIMIT_ANNOTATION} is raised, or it is no longer marked to be kept",
        readable_size(limit),
        volume.class
    );
    Ok((bytes > limit).then(|| Full { cause, until: ages.into_iter().min() }))
}
