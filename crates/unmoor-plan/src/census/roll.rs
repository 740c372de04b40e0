//! Which objects are as they should be.

use serde::Serialize;
use unmoor_core::{Kind, Look, Object, Objects, View};
use unmoor_jobs::Mover;
use unmoor_teardown::Policy;

/// Names, by whether they are as they should be.
#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Roll {
    pub up: Vec<String>,
    pub down: Vec<String>,
}

impl<Name: ToString> FromIterator<(Name, bool)> for Roll {
    fn from_iter<I: IntoIterator<Item = (Name, bool)>>(answers: I) -> Roll {
        let mut roll = Roll::default();
        for (name, is_up) in answers {
            if is_up { &mut roll.up } else { &mut roll.down }.push(name.to_string());
        }
        roll
    }
}

pub fn all(kind: &Kind, view: &View) -> Option<Objects> {
    view.all(kind, Look::Cached).ok()
}

/// For policies and DataMovers. A status of an earlier generation does not count.
pub fn readiness(objects: &Objects) -> Roll {
    let is_ready = |object: &Object| {
        let of_mover = || object.own::<Mover>().map(|mover| &*mover.status.conditions);
        let conditions = object
            .own::<Policy>()
            .map(|policy| &*policy.status.conditions)
            .or_else(of_mover)
            .unwrap_or_default();
        conditions.iter().any(|found| {
            found.type_ == "Ready"
                && found.status == "True"
                && found.observed_generation == Some(object.generation)
        })
    };
    objects.iter().map(|object| (object.name(), is_ready(object))).collect()
}
