//! Gives a volume to a new claim: after its own has gone, in place of another, or as a move.
//!
//! ```text
//! restore  create the claim ─▶ give the volume to its UID
//! move     create the claim ─▶ the old one leaves through the trash ─▶ give the volume to the new one's UID
//! replace  reserve the volume for the name ─▶ the claim in the way leaves through the trash ─▶ anyone creates the claim
//! ```
//!
//! Each step is derived from what exists, so a run that was cut short goes on where it was. The writes here take
//! rights on volumes, and a command or the operator sends them. Creating and deleting claims and pods is left to the
//! person who asked.

use std::sync::Arc;

use serde_json::json;
use unmoor_api::names::TRASH_ANNOTATION;
use unmoor_api::{Leaving, Reservation, RestoreOrder, RestoreStep, TrashMark};
use unmoor_core::{Action, Look, Object, Seen, View, VolumeFacts, kinds, trash_mark};

use super::{Need, Trashed, displace, mark, origin, parting, rebound, reservation, successor};

pub struct Restore<'a> {
    pub order: &'a RestoreOrder,
    /// Skips the steps that only prepare for the new claim, so that this can be tried.
    pub is_dry_run: bool,
    /// Whoever asks may have no right in the new claim's namespace, and must learn nothing of it.
    pub is_abroad: bool,
}

pub enum Progress {
    Write(Action),
    Step(RestoreStep),
}

/// A restore with the volume and the claim of the new name, as they are now.
struct Stand<'a> {
    restore: &'a Restore<'a>,
    order: &'a RestoreOrder,
    object: &'a Object,
    volume: &'a VolumeFacts,
    claim: Option<&'a Object>,
    view: &'a View<'a>,
}

fn refuse(cause: String) -> Seen<Progress> {
    Ok(Progress::Step(RestoreStep::Refused { cause }))
}

fn write_or_wait(write: Option<Action>) -> Seen<Progress> {
    Ok(write.map_or(Progress::Step(RestoreStep::Wait), Progress::Write))
}

impl Restore<'_> {
    pub fn next(&self, view: &View) -> Seen<Progress> {
        let order = self.order;
        let claim = view.get(&kinds::CLAIM, &order.namespace, &order.claim, Look::Live);
        let found = view.get(&kinds::VOLUME, "", &order.volume, Look::Live)?;
        let found = found.filter(|found| order.volume_uid.as_ref().is_none_or(|uid| **uid == *found.uid));
        let Some((object, volume)) = found.as_ref().and_then(|object| Some((object, object.volume()?)))
        else {
            return refuse(format!("PersistentVolume {} is gone", order.volume));
        };
        let claim = claim?.filter(|claim| !self.is_abroad || successor::is_restored_from(claim, object));
        Stand { restore: self, order, object, volume, claim: claim.as_deref(), view }.next()
    }
}

impl Stand<'_> {
    fn next(&self) -> Seen<Progress> {
        let Stand { order, object, volume, view, .. } = *self;
        if let Some(claim) =
            self.claim.filter(|claim| *claim.uid == *volume.claim_uid() && !claim.terminating)
        {
            return self.finish(claim);
        }
        let holder = view.claim_of(volume, Look::Live)?;
        if parting::may_be_outdated(volume, holder.as_deref()) {
            return write_or_wait(None);
        }
        // The claim may have been read first, and have gone since.
        if let Some(cause) = self.loss(holder.is_some() && !volume.has_lost_claim()) {
            return refuse(cause);
        }
        let namespace = match self.namespace()? {
            Ok(namespace) => namespace,
            Err(progress) => return Ok(progress),
        };
        let holder = holder.map_or_else(|| self.lingering_claim(), |holder| Ok(Some(holder)))?;
        match (holder, namespace.filter(|_| order.replace)) {
            (Some(source), _) if order.moves.as_deref() == Some(source.id()) => self.move_from(&source),
            (Some(own), Some(namespace)) if own.id() == self.id() => self.take_over(&own, &namespace),
            (Some(own), _) if own.terminating => refuse(format!(
                "{own} is deleted, but still has {object}. To restart its pods and bring it back: unmoor restore pvc/{} -n {} --replace",
                own.name(),
                own.namespace()
            )),
            (Some(other), _) => refuse(format!("{object} belongs to {other}")),
            // Kubernetes has yet to see that its claim is gone, or that it is reserved.
            (None, _) if volume.phase == "Bound" => write_or_wait(None),
            (None, Some(namespace)) if self.own_claim().is_none() => self.replace(&namespace),
            (None, _) => self.bind(),
        }
    }

    /// A replace that was cut short has taken the volume from a deleted claim, whose pods still have it mounted. Only
    /// a claim of the same name has to wait for them, so no other may get it.
    fn lingering_claim(&self) -> Seen<Option<Arc<Object>>> {
        if reservation::open(self.object).is_none_or(|reserved| reserved.claim == self.id()) {
            return Ok(None);
        }
        let (namespace, name) = self.volume.claim_name();
        let found = self.view.get(&kinds::CLAIM, namespace, name, Look::Live)?;
        Ok(found.filter(|claim| claim.terminating && claim.bound_volume() == Some(self.object.name())))
    }

    fn id(&self) -> String {
        format!("{}/{}", self.order.namespace, self.order.claim)
    }

    /// The claim of the new name, if it asks for this volume.
    fn own_claim(&self) -> Option<&Object> {
        self.claim.filter(|claim| !claim.terminating && claim.bound_volume() == Some(self.object.name()))
    }

    /// None for a volume that was bound or reserved by hand since it was marked, and so is its user's.
    fn mark(&self) -> Option<&TrashMark> {
        let reserved = reservation::open(self.object).and(trash_mark::own_mark(self.object));
        reserved.or_else(|| Some(Trashed::of(self.object)?.mark))
    }

    fn finish(&self, claim: &Object) -> Seen<Progress> {
        if claim.bound_volume().is_some_and(|name| name != self.object.name()) {
            return refuse(format!("{claim} has got another volume meanwhile; run the command again"));
        }
        if !claim.claim().is_some_and(|claim| claim.is_bound) {
            return write_or_wait(successor::nudge(claim, self.object, self.view));
        }
        // The operator would do the same a moment later, and so undo a patch to `Retain` that follows the restore.
        Ok(match rebound::with_claim(self.object, claim, self.view)? {
            Some(write) => Progress::Write(write),
            None => {
                Progress::Step(RestoreStep::Done { awaits_cover: rebound::awaits_policy(self.object, claim) })
            }
        })
    }

    /// Why no claim can have the volume any more.
    fn loss(&self, has_claim: bool) -> Option<String> {
        let Stand { object, volume, .. } = *self;
        let is_erased = volume.deletes
            && (volume.purged
                || object.has_finalizer(mark::PROVISIONER_FINALIZER)
                || volume.provisioners.is_empty());
        if has_claim {
            None
        } else if object.terminating && !is_erased {
            Some(format!(
                "{object} is being deleted, which cannot be undone, and Kubernetes binds no claim to it. Nothing erases its data. \
         Save its manifest with `kubectl get pv/{0} -o yaml`, see what holds it with `unmoor why pv/{0}`, and once it has gone \
         create it again from that manifest, set to Retain and without its finalizers and its claimRef's uid",
                object.name()
            ))
        } else {
            (volume.purged || !volume.retained)
                .then(|| format!("{object} has been purged, and its data is being erased"))
        }
    }

    /// The new claim's Namespace, unless that may not be looked at. The error is what comes before it can be used.
    fn namespace(&self) -> Seen<Result<Option<Arc<Object>>, Progress>> {
        let name = &self.order.namespace;
        if self.restore.is_abroad {
            return Ok(Ok(None));
        }
        Ok(match self.view.get(&kinds::NAMESPACE, "", name, Look::Live)? {
            Some(found) if found.terminating => {
                Err(refuse(format!("{found} is still being deleted; wait for that, or use --to"))?)
            }
            None if self.order.moves.is_some() => Err(refuse(format!("there is no namespace {name}"))?),
            None => {
                let saved = self.volume.trash.as_ref().filter(|_| self.volume.claim_name().0 == name);
                let metadata = json!({"name": name, "labels": saved.map(|mark| &mark.namespace_labels)});
                Err(Progress::Write(Action::create_from(&kinds::NAMESPACE, json!({"metadata": metadata}))))
            }
            found => Ok(found),
        })
    }

    fn create(&self, source: Option<&Object>) -> Seen<Progress> {
        let claim = successor::manifest(self.order, self.object, self.volume, source, self.claim);
        Ok(Progress::Step(RestoreStep::Create { claim }))
    }

    fn name_is_taken(&self, claim: &Object) -> Seen<Progress> {
        let is_old_name = self.order.moves.is_none() && self.volume.claim_id() == claim.id();
        refuse(match is_old_name {
            true => format!(
                "{claim} exists; swap the volume in with --replace, or give another name with --to NAMESPACE/NAME"
            ),
            false => format!("{claim} exists; give another name"),
        })
    }

    /// The claim is created first, and the volume is then given to its UID, so no other claim ever has a chance.
    fn bind(&self) -> Seen<Progress> {
        let Stand { order, object, volume, .. } = *self;
        let mark = self.mark();
        let Some(claim) = self.own_claim() else {
            // A claim holds a purge, which must know where to look for it.
            let restoring_as = Some(self.id()).filter(|name| *name != volume.claim_id());
            return match (self.claim, mark.filter(|mark| mark.restoring_as != restoring_as)) {
                (Some(claim), _) => self.name_is_taken(claim),
                (None, Some(mark)) if !self.restore.is_dry_run => {
                    Ok(Progress::Write(mark::set(object, &TrashMark { restoring_as, ..mark.clone() })))
                }
                (None, _) => self.create(None),
            };
        };
        if reservation::open(object).is_some() && !successor::is_restored_from(claim, object) {
            return write_or_wait(successor::adopt(object, claim));
        }
        let name = json!({"spec": {"claimRef": {"namespace": order.namespace, "name": order.claim}}});
        let give = origin::noted(Action::patch(object, name), object).and_set_claim_uid(Some(&claim.uid));
        Ok(Progress::Write(match mark.map(|mark| json!(successor::given_to(claim, mark)).to_string()) {
            Some(mark) => give.and_annotate(TRASH_ANNOTATION, mark.as_str()),
            None => give,
        }))
    }

    /// The new claim comes first, so that a quota refuses the move before anything has changed.
    fn move_from(&self, source: &Object) -> Seen<Progress> {
        let attached =
            if source.terminating { None } else { displace::attachments(source, self.object, self.view)? };
        if let Some(cause) = displace::obstacle(source, self.view)?.or(attached) {
            return refuse(cause);
        }
        match (self.own_claim(), self.claim) {
            (Some(_), _) => self.send_away(source, &Leaving::MovedTo(self.id())),
            (None, Some(claim)) => self.name_is_taken(claim),
            (None, None) => self.create(Some(source)),
        }
    }

    fn send_away(&self, claim: &Object, why: &Leaving) -> Seen<Progress> {
        let uid = claim.uid.to_string();
        Ok(match parting::send_away(claim, why, self.view)? {
            Some(write) => Progress::Write(write),
            None if claim.terminating => Progress::Step(RestoreStep::Release { uid }),
            None => Progress::Step(RestoreStep::Delete { uid }),
        })
    }

    fn reservation(&self, namespace: &Object) -> Reservation {
        Reservation {
            claim: self.id(),
            namespace_uid: namespace.uid.to_string(),
            since: self.view.inputs.now,
            displaces: self.claim.map(|claim| claim.uid.to_string()),
            bytes: self.claim.and_then(Object::claim).map(|claim| claim.sizes.asked),
        }
    }

    /// The volume's own claim is deleted, and its pods hold it. It loses the volume now, since the next claim may come
    /// the moment that it goes. Kubernetes calls it Lost, and leaves its pods alone.
    fn take_over(&self, own: &Object, namespace: &Object) -> Seen<Progress> {
        let Stand { object, view, .. } = *self;
        if let Some(cause) = displace::obstacle(own, view)? {
            return refuse(cause);
        }
        if self.restore.is_dry_run {
            return self.create(Some(own));
        }
        // That has the claim's labels and annotations kept.
        if own.cover().saved.is_none() {
            return self.send_away(own, &Leaving::Displaced);
        }
        if let Some(write) = reservation::end_rival(object, own.id(), view)? {
            return Ok(Progress::Write(write));
        }
        let mark = parting::mark_for(object, own, &Need::of(own, view, Look::Live)?, view)?;
        let write = parting::take_from(own, object, &mark);
        Ok(Progress::Write(reservation::make(
            write,
            object,
            TrashMark { on_purpose: false, ..mark },
            self.reservation(namespace),
        )))
    }

    fn replace(&self, namespace: &Object) -> Seen<Progress> {
        let Stand { order, object, volume, view, .. } = *self;
        if volume.claim_id() != self.id() {
            return refuse(format!("{object} had the claim {}, and replaces no other", volume.claim_id()));
        }
        // One that has no volume yet takes the reserved one.
        let in_the_way = self.claim.filter(|claim| claim.terminating || claim.bound_volume().is_some());
        if let Some(claim) = in_the_way.filter(|claim| order.displaces.as_deref() != Some(&claim.uid)) {
            return refuse(format!(
                "{claim} has been made again meanwhile, with another volume; run the command again"
            ));
        }
        let obstacle = in_the_way.map_or(Ok(None), |claim| displace::obstacle(claim, view))?;
        let had_it = |claim: &&Object| claim.bound_volume() == Some(object.name());
        let misfit = self
            .claim
            .filter(|claim| !had_it(claim))
            .and_then(|claim| displace::misfit(claim, object, volume));
        if let Some(cause) = obstacle.or(misfit) {
            return refuse(cause);
        }
        let is_current = |reserved: &&Reservation| {
            *reserved.namespace_uid == *namespace.uid
                && in_the_way.is_none_or(|claim| reserved.displaces.as_deref() == Some(&claim.uid))
        };
        match (self.claim, reservation::open(object).filter(is_current)) {
            _ if self.restore.is_dry_run && self.claim.is_some() == in_the_way.is_some() => self.create(None),
            (_, None) => Ok(Progress::Write(self.reserve(namespace)?)),
            // By this Kubernetes shows that it knows of the reservation.
            _ if volume.phase != "Available" => write_or_wait(None),
            (None, _) => self.create(None),
            (Some(claim), _) if in_the_way.is_some() => self.send_away(claim, &Leaving::Displaced),
            (Some(claim), _) => write_or_wait(successor::nudge(claim, object, view)),
        }
    }

    fn reserve(&self, namespace: &Object) -> Seen<Action> {
        let object = self.object;
        let mark = self.mark().cloned().unwrap_or_else(|| mark::users_own(object, self.volume));
        let reserve =
            || reservation::make(mark::set_retain(object), object, mark, self.reservation(namespace));
        Ok(reservation::end_rival(object, &self.id(), self.view)?.unwrap_or_else(reserve))
    }
}
