//! Hands a volume with no claim to its provisioner, if that costs nobody else their data.

use std::sync::Arc;

use serde_json::json;
use unmoor_api::names::PURGED_ANNOTATION;
use unmoor_api::{Reason, readable_size};
use unmoor_core::{
    Action, BY_HAND, Fields, Look, News, Object, Seen, Unused, Users, View, kinds, trash_mark,
};

use super::{Sharer, Trashed, mark, origin, sharers};

#[derive(Clone, Copy, PartialEq)]
pub enum Purge {
    Expiry,
    Limit,
    ByHand,
    /// A person has named this very volume, which may be `Retain` or kept.
    ByName,
}

impl Purge {
    /// The write, or what is in the way of it. `goes_too` tells which other volumes in the trash are being purged,
    /// so that two with one folder do not wait for each other.
    pub fn of(
        self,
        object: &Object,
        goes_too: &dyn Fn(&Trashed) -> Seen<bool>,
        view: &View,
    ) -> Seen<Result<Action, String>> {
        let (unused, volume) = match (self.release(object, view)?, object.volume()) {
            (Ok(unused), Some(volume)) => (unused, volume),
            (unused, _) => return Ok(Err(unused.err().unwrap_or_default())),
        };
        for Sharer { object: other, overlap } in sharers(object, view, Look::Live)? {
            let is_given_up = match (Trashed::of(&other), other.volume()) {
                (Some(trashed), _) => goes_too(&trashed)? && Purge::ByHand.release(&other, view)?.is_ok(),
                (None, volume) => {
                    volume.is_some_and(|volume| volume.deletes && volume.has_lost_claim())
                        && unused_or_user(&other, view)?.is_ok()
                }
            };
            if !is_given_up {
                return Ok(Err(format!("{other} {overlap}, until that is deleted")));
            }
        }
        let (cause, reason) = match self {
            Purge::Expiry => ("expiry", "its time was up"),
            Purge::Limit => ("limit", "its namespace's trash was over its class's limit"),
            Purge::ByHand | Purge::ByName => (BY_HAND, "someone purged it"),
        };
        let note = format!(
            "the data of claim {} leaves the trash for its provisioner to erase, since {reason}: volume {}, {}",
            volume.claim_id(),
            object.name(),
            readable_size(volume.bytes)
        );
        let write = mark::purge(unused, cause)
            .and_annotate(PURGED_ANNOTATION, format!("{:.0}", view.inputs.now).as_str());
        let of_volume = News::normal("Purged", format!("{note}, handle {}", volume.handle_name));
        let write = write.announcing(of_volume.event(object, "Trash", view));
        Ok(Ok(tell_namespace(write, &News::normal("Purged", note), object, view)))
    }

    /// The error is what keeps this very volume.
    fn release<'a>(self, object: &'a Object, view: &View) -> Seen<Result<Unused<'a>, String>> {
        let Some(volume) =
            object.volume().filter(|it| it.retained && it.phase == "Released" && !object.terminating)
        else {
            return Ok(Err("it is not a Released volume that is set to Retain".to_owned()));
        };
        let kept =
            Trashed::of(object).map_or(Some("its reclaim policy is Retain".to_owned()), |it| it.keep_mark());
        let obstacle = match kept {
            Some(_) if self == Purge::ByName => origin::why_not_erasable(object),
            Some(cause) if self == Purge::ByHand => Some(format!(
                "{cause}. To erase it all the same, name it: unmoor trash purge pv/{}",
                object.name()
            )),
            // Its claim was deleted by a command, and not by someone who meant the data to go.
            None if trash_mark::own_mark(object).is_some_and(|mark| mark.on_purpose) => origin::doubt(object),
            kept => kept,
        };
        if let Some(cause) = obstacle.or(object.refusal()) {
            return Ok(Err(cause));
        }
        // Only the trash notes where a restore is making its claim.
        let mut claims =
            if self == Purge::ByName { view.all(&kinds::CLAIM, Look::Live)?.to_vec() } else { Vec::new() };
        let restoring_as =
            trash_mark::own_mark(object).and_then(|mark| mark.restoring_as.as_deref()?.split_once('/'));
        for (namespace, name) in [volume.claim_name()].into_iter().chain(restoring_as) {
            claims.extend(view.get(&kinds::CLAIM, namespace, name, Look::Live)?);
        }
        let names_it = |claim: &&Arc<Object>| {
            *claim.uid == *volume.claim_uid() || claim.bound_volume() == Some(object.name())
        };
        match claims.iter().find(names_it) {
            Some(claim) => Ok(Err(format!("{claim} names it, until that is restored or deleted"))),
            None => unused_or_user(object, view),
        }
    }
}

/// Adds an Event about a volume's claim, which is gone. A later namespace of the same name is told nothing.
pub(super) fn tell_namespace(write: Action, news: &News, object: &Object, view: &View) -> Action {
    let (Some(volume), Some(mark)) = (object.volume(), trash_mark::own_mark(object)) else { return write };
    let (namespace, name) = volume.claim_name();
    let is_the_same = |found: Arc<Object>| {
        !found.terminating && mark.namespace_uid.as_ref().is_none_or(|uid| **uid == *found.uid)
    };
    // An Event is not worth holding a write up for.
    if !view
        .get(&kinds::NAMESPACE, "", namespace, Look::Cached)
        .is_ok_and(|found| found.is_some_and(is_the_same))
    {
        return write;
    }
    let claim = json!({"metadata": {"namespace": namespace, "name": name, "uid": volume.claim_uid()}});
    write.announcing(news.event(&Object::new(&kinds::CLAIM, claim, &Fields::default(), None), "Trash", view))
}

fn unused_or_user<'a>(volume: &'a Object, view: &View) -> Seen<Result<Unused<'a>, String>> {
    match Users::check_one(volume, view) {
        Err(user) if user.is(Reason::InUse) => Ok(Err(user.to_string())),
        checked => checked.map(Ok),
    }
}
