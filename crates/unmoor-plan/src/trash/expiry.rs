//! A volume whose claim is gone: its clock, and its end.

use jiff::Timestamp;
use unmoor_api::names::{PURGED_ANNOTATION, WAITING_ANNOTATION};
use unmoor_api::{TrashMark, parse_duration};

use super::{class, class_of, delete_after, own_mark, write};
use crate::action::{Action, Plan};
use crate::event::News;
use crate::index::{Link, Look, Object, Query, Scope, VolumeFacts, kinds};
use crate::snapshot::{Seen, View};
use crate::users::{Users, in_use};

/// A volume that is released, retained, and bears its own mark.
pub struct Trashed<'a> {
    pub object: &'a Object,
    pub volume: &'a VolumeFacts,
    mark: &'a TrashMark,
}

impl<'a> Trashed<'a> {
    pub fn of(object: &'a Object) -> Option<Trashed<'a>> {
        let volume = object.volume().filter(|volume| volume.retained && volume.phase == "Released")?;
        Some(Trashed { object, volume, mark: own_mark(object).filter(|_| !object.terminating)? })
    }

    /// The clock counts only for the claim that it was started for.
    fn deleted_at(&self) -> Option<Timestamp> {
        self.mark.deleted_at.filter(|_| self.mark.claim.uid == self.volume.claim_uid)
    }

    /// `None` until the operator has started the clock, and if the class never had a readable duration.
    pub fn expires(&self) -> Option<Timestamp> {
        let span = parse_duration(self.mark.delete_after.as_deref()?)?;
        Some(self.deleted_at()?.saturating_add(span).unwrap_or(Timestamp::MAX))
    }

    /// Why the volume does not expire, whatever the time.
    pub fn reprieve(&self, view: &View) -> Seen<Option<String>> {
        if let Some(annotation) = self.object.keep {
            return Ok(Some(format!("it is annotated {annotation}")));
        }
        let given = delete_after(self.volume, view)?;
        let unknown = || "its class never had a duration that could be read".to_owned();
        Ok(match given {
            Some(given) => class::complaint(&given).map(|complaint| format!("on its class, {complaint}")),
            None => self.mark.delete_after.is_none().then(unknown),
        })
    }

    pub(super) fn plan(&self, view: &View) -> Plan {
        let waiting = |cause: Option<String>| {
            let action = Action::annotate(self.object, WAITING_ANNOTATION, cause.as_deref());
            Plan::doing((cause != self.volume.waiting_for).then_some(action))
        };
        let next = || -> Seen<Plan> {
            if self.has_lapsed(view)? {
                return Ok(Plan::doing([write(self.object, None, "Retain")]));
            }
            let mark = self.current_mark(view)?;
            if mark != *self.mark {
                return Ok(Plan::doing([write(self.object, Some(&mark), "Retain")]));
            }
            Ok(match (self.reprieve(view)?, self.expires()) {
                (None, Some(expires)) if expires <= view.inputs.now => match self.purge(view)? {
                    Ok(purge) => Plan::doing([purge]),
                    Err(obstacle) => waiting(Some(obstacle)),
                },
                (None, expires) => Plan { wake_at: expires, ..waiting(None) },
                (reprieve, _) => waiting(reprieve),
            })
        };
        next().unwrap_or_else(|unknown| waiting(Some(unknown.to_string())))
    }

    /// The class may have given up its trash while this volume was still bound, and so have meant it to stay.
    fn has_lapsed(&self, view: &View) -> Seen<bool> {
        if self.deleted_at().is_some() || !self.mark.was_retained() {
            return Ok(false);
        }
        let class = class_of(self.volume, view)?;
        Ok(class.as_ref().and_then(|class| class.class()).is_some_and(|class| class.delete_after.is_none()))
    }

    /// Starts the clock. A class can lengthen the wait, and never shorten it.
    fn current_mark(&self, view: &View) -> Seen<TrashMark> {
        let mut mark = self.mark.clone();
        mark.deleted_at = self.deleted_at().or(Some(view.inputs.now));
        mark.claim.uid.clone_from(&self.volume.claim_uid);
        let given = delete_after(self.volume, view)?;
        let span = |text: &Option<String>| text.as_deref().and_then(parse_duration);
        if span(&given) > span(&mark.delete_after) {
            mark.delete_after = given;
        }
        Ok(mark)
    }

    /// The write that hands the volume to its provisioner, or what is in the way of that.
    pub fn purge(&self, view: &View) -> Seen<Result<Action, String>> {
        if let Some(obstacle) = self.obstacle(view)? {
            return Ok(Err(obstacle));
        }
        let note =
            format!("the data of claim {} leaves the trash, for its provisioner to erase", self.volume.claim);
        Ok(Ok(write(self.object, None, "Delete")
            .and_annotate(PURGED_ANNOTATION, format!("{:.0}", view.inputs.now).as_str())
            .and_annotate(WAITING_ANNOTATION, None)
            .announcing(News::normal("Purged", note).event(self.object, "Trash", view))
            .reclaiming(self.volume.bytes)))
    }

    fn obstacle(&self, view: &View) -> Seen<Option<String>> {
        let Trashed { object, volume, .. } = *self;
        if let Some(cause) =
            object.keep.map(|annotation| format!("it is annotated {annotation}")).or(object.refusal())
        {
            return Ok(Some(cause));
        }
        let (namespace, name) = volume.claim_name();
        let claim = view.get(&kinds::CLAIM, namespace, name, Look::Live)?;
        if let Some(claim) =
            claim.filter(|c| *c.uid == volume.claim_uid || c.bound_volume() == Some(object.name()))
        {
            return Ok(Some(format!("{claim} names it, until that is restored or deleted")));
        }
        let same =
            view.list(&Query::new(&kinds::VOLUME, Scope::linked([Link::Handle(volume.handle)]), Look::Live))?;
        if let Some(other) = same.iter().find(|other| other.name() != object.name()) {
            return Ok(Some(format!("{other} has the same volume handle, until that is deleted")));
        }
        let mut users = Users::find(same.iter(), view, Look::Live);
        match users.unknown.pop() {
            Some(unknown) => Err(Box::new(unknown)),
            None => Ok(users.of(object).first().map(|user| in_use(user, object).to_string())),
        }
    }
}
