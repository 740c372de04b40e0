//! What people do to claims, their owners and the trash.

use serde_json::json;
use unmoor_api::RestoreOrder;
use unmoor_api::names::*;

use super::site::{self, CLASSES, LOCAL_CLASSES, OTHER};
use super::{Deed, Person};
use crate::cluster::{Stored, place_of, text};
use crate::judge::TRASH_TIME;
use crate::names::*;
use crate::programs::Errand;

pub const OF_CLAIMS: &[Deed] = &[
    (6, |person| person.create_claim()),
    (16, |person| person.delete_any(&[CLAIM])),
    (3, |person| person.create_pod()),
    (4, |person| person.delete_any(&[POD])),
    (8, |person| person.any(&[CLAIM, VOLUME]).map(|object| person.tamper_with_storage(&object))),
    (1, |person| {
        person.any(&[CLASS]).map(|class| person.toggle(&class, DELETE_AFTER_ANNOTATION, TRASH_TIME.0))
    }),
    (1, |person| person.toggle_namespace()),
    (16, |person| person.restore()),
    (3, |person| person.move_claim()),
    (5, |person| person.give_up(Errand::Purge, "Released")),
    (2, |person| person.give_up(Errand::Put, "Bound")),
    (1, |person| person.give_up(Errand::Put, "Released")),
];

pub const OF_OWNERS: &[Deed] = &[
    (10, |person| person.delete_any(&[OWNER, STATEFUL_SET])),
    (3, |person| {
        let name = person.pick(&["ann", "bob"]);
        person.create(site::database(name))
    }),
    (3, |person| {
        let class = person.class();
        person.create(site::stateful_set(class))
    }),
    (10, |person| {
        let (set, replicas) = (person.any(&[STATEFUL_SET])?, person.pick(&[0, 1, 1, 1, 2]));
        person.server().edit(&set, |json| json["spec"]["replicas"] = replicas.into());
        Some(())
    }),
    (2, |person| {
        person.any(&[OWNER, STATEFUL_SET]).map(|owner| person.toggle(&owner, PROTECT_ANNOTATION, "audit"))
    }),
];

fn is_own(claim: &Stored) -> bool {
    claim.label(FILE_SYSTEM_LABEL).is_none()
}

impl Person<'_> {
    pub fn class(&mut self) -> &'static str {
        let [safe, plain, lasting] = CLASSES;
        match self.server().state.get(CLASS, LOCAL_CLASSES[0]).is_some() && !self.one_in(4) {
            true => self.pick(&LOCAL_CLASSES),
            false => self.pick(&[safe, safe, safe, plain, lasting]),
        }
    }

    pub fn create_claim(&mut self) -> Option<()> {
        let (name, class) = (self.pick(&["data", "logs", "tables"]), self.class());
        self.create(if name == "tables" { site::database_claim(class) } else { claim(name, class) })
    }

    fn create_pod(&mut self) -> Option<()> {
        let (claim, name) =
            (self.such_that(&[CLAIM], |it| it.namespace() != SYSTEM)?, self.pick(&["p", "q"]));
        self.create(within(claim.namespace(), pod(name, &claim.name)))
    }

    pub fn tamper_with_storage(&mut self, object: &Stored) {
        let is_erased = place_of(object).is_some_and(|place| !self.server().disks.places.contains_key(place));
        match (&*object.kind, self.0.world.rng.u8(..9)) {
            (_, 0) => self.toggle_hold(object),
            (_, 1) => self.toggle(object, PROTECT_ANNOTATION, "audit"),
            (_, 2..4) if is_own(object) => self.toggle(object, KEEP_ANNOTATION, "true"),
            (CLAIM, 4) if is_own(object) => self.toggle(object, DELETE_AFTER_ANNOTATION, "0s"),
            (CLAIM, 5) if is_own(object) => self.toggle(object, DELETE_AFTER_ANNOTATION, TRASH_TIME.0),
            (CLAIM, 6) => self.server().set_finalizer(object, TRASH_FINALIZER, false),
            // Nothing shows that a provisioner has begun to erase, unless a purge asked for it.
            (VOLUME, _) if is_erased && object.annotation(PURGED_ANNOTATION).is_none() => {}
            (VOLUME, 4..7) => {
                let policy = if object.is_retained() { "Delete" } else { "Retain" };
                self.server()
                    .edit(object, |json| json["spec"]["persistentVolumeReclaimPolicy"] = policy.into());
            }
            (VOLUME, 7) => self.server().annotate(object, TRASH_ANNOTATION, None),
            _ => self.server().discard(object),
        }
    }

    fn toggle_namespace(&mut self) -> Option<()> {
        match self.server().state.get(NAMESPACE, HOME).cloned() {
            Some(home) if self.one_in(3) => self.toggle(&home, PROTECT_ANNOTATION, "production"),
            Some(home) => self.server().discard(&home),
            None => self.create(site::namespace(HOME))?,
        }
        Some(())
    }

    fn restore(&mut self) -> Option<()> {
        let state = self.server().state.clone();
        let has_lost_its_claim =
            |volume: &Stored| state.by_uid(volume.claim_uid()).is_none_or(|claim| claim.terminating);
        let volume = self.such_that(&[VOLUME], |it| {
            is_own(it) && it.spec()["claimRef"].is_object() && has_lost_its_claim(it)
        })?;
        let errand = match self.0.world.rng.u8(..5) {
            0 => Errand::order(
                self.server(),
                &volume,
                (text(&volume.spec()["claimRef"]["namespace"]), "again"),
                |order| order,
            ),
            way => Errand::restore(self.server(), &volume, way > 2),
        };
        self.as_admin_or_team(errand)
    }

    fn move_claim(&mut self) -> Option<()> {
        let (claim, namespace) = (self.such_that(&[CLAIM], is_own)?, self.pick(&[HOME, OTHER]));
        let volume = self.server().state.named_by(&claim)?.clone();
        let moving = |order| RestoreOrder { moves: Some(claim.id()), ..order };
        let errand = Errand::order(self.server(), &volume, (namespace, "moved"), moving);
        self.as_admin_or_team(errand)
    }

    fn as_admin_or_team(&mut self, mut errand: Errand) -> Option<()> {
        if let Errand::Restore(_, team, _) = &mut errand {
            *team = self.one_in(4).then(|| format!("request-{}", self.0.processes.len()));
        }
        self.command(errand)
    }

    fn give_up(
        &mut self,
        errand: fn(std::sync::Arc<unmoor_core::Object>, bool) -> Errand,
        phase: &str,
    ) -> Option<()> {
        let (volume, is_named) = (
            self.such_that(&[VOLUME], |it| is_own(it) && it.status()["phase"] == json!(phase))?,
            self.one_in(3),
        );
        self.command(errand(volume.object(), is_named))
    }
}
