//! Hands a volume in the trash to its provisioner, if that costs nobody else their data.

use std::sync::Arc;

use unmoor_api::Reason;
use unmoor_api::names::PURGED_ANNOTATION;
use unmoor_core::{Action, Look, News, Object, Seen, Unused, Users, View, kinds};

use super::{Sharer, Trashed, mark, sharers};

impl Trashed<'_> {
    /// The write, or what is in the way of it. `goes_too` tells which other volumes in the trash are being purged,
    /// so that two with one folder do not wait for each other.
    pub fn purge(
        &self,
        goes_too: &dyn Fn(&Trashed) -> Seen<bool>,
        view: &View,
    ) -> Seen<Result<Action, String>> {
        let unused = match self.release(view)? {
            Ok(unused) => unused,
            Err(obstacle) => return Ok(Err(obstacle)),
        };
        for Sharer { object: other, overlap } in sharers(self.object, view, Look::Live)? {
            let is_given_up = match (Trashed::of(&other), other.volume()) {
                (Some(trashed), _) => goes_too(&trashed)? && trashed.release(view)?.is_ok(),
                (None, volume) => {
                    volume.is_some_and(|volume| {
                        volume.deletes && matches!(&*volume.phase, "Released" | "Failed")
                    }) && unused_or_user(&other, view)?.is_ok()
                }
            };
            if !is_given_up {
                return Ok(Err(format!("{other} {overlap}, until that is deleted")));
            }
        }
        let note = format!(
            "the data of claim {} leaves the trash, for its provisioner to erase",
            self.volume.claim_id()
        );
        Ok(Ok(mark::purge(unused, self.mark)
            .and_annotate(PURGED_ANNOTATION, format!("{:.0}", view.inputs.now).as_str())
            .announcing(News::normal("Purged", note).event(self.object, "Trash", view))))
    }

    /// The error is what keeps this very volume.
    fn release(&self, view: &View) -> Seen<Result<Unused<'_>, String>> {
        let Trashed { object, volume, .. } = *self;
        if let Some(cause) = self.keep_mark().or(object.refusal()) {
            return Ok(Err(cause));
        }
        let names_it = |claim: &Arc<Object>| {
            *claim.uid == *volume.claim_uid() || claim.bound_volume() == Some(object.name())
        };
        let restoring_as = self.mark.restoring_as.as_deref().and_then(|name| name.split_once('/'));
        for (namespace, name) in [volume.claim_name()].into_iter().chain(restoring_as) {
            if let Some(claim) = view.get(&kinds::CLAIM, namespace, name, Look::Live)?.filter(names_it) {
                return Ok(Err(format!("{claim} names it, until that is restored or deleted")));
            }
        }
        unused_or_user(object, view)
    }
}

fn unused_or_user<'a>(volume: &'a Object, view: &View) -> Seen<Result<Unused<'a>, String>> {
    match Users::check_one(volume, view) {
        Err(user) if user.is(Reason::InUse) => Ok(Err(user.to_string())),
        checked => checked.map(Ok),
    }
}
