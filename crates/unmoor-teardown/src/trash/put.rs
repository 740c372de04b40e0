//! Sends a volume that nothing uses to the trash, in any class.

use std::sync::Arc;

use unmoor_api::{Leaving, TrashMark, parse_duration};
use unmoor_core::{Action, Look, Object, Seen, View, VolumeFacts, kinds, trash_mark};

use super::{Trashed, displace, mark, origin, overlap, parting};

pub struct Put {
    /// As it was when the person agreed.
    pub volume: Arc<Object>,
    pub time: String,
    /// The person named the volume itself, and not its claim.
    pub is_named: bool,
}

#[derive(Clone)]
pub enum PutProgress {
    Write(Action),
    Wait,
    Done,
    Refused(String),
}

impl Put {
    pub fn next(&self, view: &View) -> Seen<PutProgress> {
        let found = view.get(&kinds::VOLUME, "", self.volume.name(), Look::Live)?;
        let had = self.volume.volume().map(VolumeFacts::claim_uid);
        let found = found.as_deref().filter(|found| found.uid == self.volume.uid);
        let Some((object, volume)) =
            found.and_then(|it| Some((it, it.volume().filter(|it| Some(it.claim_uid()) == had)?)))
        else {
            return Ok(PutProgress::Refused(format!("{} is gone, or has another claim now", self.volume)));
        };
        let claim = view.claim_of(volume, Look::Live)?;
        if let Some(cause) = self.obstacle(object, volume, claim.as_deref()) {
            return Ok(PutProgress::Refused(cause));
        }
        if let Some(claim) = claim {
            return self.with_claim(&claim, view);
        }
        let put = |mark: TrashMark| {
            let (delete_after, reclaim_policy) = (Some(self.time.clone()), "Delete".to_owned());
            let anew = TrashMark { delete_after, reclaim_policy, deleted_at: None, no_expiry: None, ..mark };
            PutProgress::Write(mark::set(object, &anew))
        };
        Ok(match Trashed::of(object) {
            Some(trashed) if self.changes(&trashed, view) => match &trashed.mark.no_expiry {
                Some(cause) if overlap::tells_of_tenant(cause) => PutProgress::Refused(format!(
                    "{object} never expires, since {cause}. Only a purge overrules that"
                )),
                _ => put(trashed.mark.clone()),
            },
            Some(_) => PutProgress::Done,
            None if volume.phase == "Bound" => PutProgress::Wait,
            None if volume.phase == "Released" && volume.retained && !object.terminating => {
                put(TrashMark { given_up: true, on_purpose: true, ..mark::users_own(object, volume) })
            }
            None => PutProgress::Refused(format!(
                "{object} has no claim, and is not a Released volume that is set to Retain"
            )),
        })
    }

    /// Whether a volume that was in the trash already gets an expiry, or a later one.
    fn changes(&self, trashed: &Trashed, view: &View) -> bool {
        let mark = trashed.mark;
        let left = match trashed.expires() {
            Some(expires) => Some(expires.duration_since(view.inputs.now)),
            None => mark.delete_after.as_deref().and_then(parse_duration),
        };
        let is_as_confirmed = self.is_named && Some(mark) == trash_mark::own_mark(&self.volume);
        is_as_confirmed && (mark.no_expiry.is_some() || left < parse_duration(&self.time))
    }

    /// Whether the volume and its claim allow it, whoever may use them.
    pub fn takes(&self, claim: &Object) -> bool {
        let volume = self.volume.volume().filter(|volume| volume.deletes && !self.volume.terminating);
        volume.is_some_and(|volume| self.obstacle(&self.volume, volume, Some(claim)).is_none())
    }

    fn obstacle(&self, object: &Object, volume: &VolumeFacts, claim: Option<&Object>) -> Option<String> {
        let kept = claim.into_iter().chain([object]).find_map(|it| {
            let cause = it.keep_mark().map(|mark| format!("it is {mark}")).or(it
                .marks()
                .protect
                .as_ref()
                .map(|why| format!("it is protected: {why}")))?;
            Some(format!("{it} stays while {cause}"))
        });
        let is_held = trash_mark::in_force(object)
            .is_some_and(|mark| claim.is_some() || mark.claim.uid == volume.claim_uid());
        let unnamed = (volume.retained && !is_held && !self.is_named).then(|| {
            format!(
                "{object} is set to Retain. To give it up all the same, name it: unmoor trash put pv/{} --for {}",
                object.name(),
                self.time
            )
        });
        kept.or_else(|| Some(format!("{object} cannot be erased: {}", origin::why_not_erasable(object)?)))
            .or(unnamed)
    }

    fn with_claim(&self, claim: &Object, view: &View) -> Seen<PutProgress> {
        let (obstacle, unused) = (displace::obstacle(claim, view), displace::unused(claim, view));
        let unused = match obstacle?.map_or(unused?, Err) {
            Ok(unused) => unused,
            Err(cause) => return Ok(PutProgress::Refused(cause)),
        };
        let write = parting::send_away(claim, &Leaving::PutFor(self.time.clone()), view)?;
        Ok(write.or_else(|| Action::delete(unused)).map_or(PutProgress::Wait, PutProgress::Write))
    }
}
