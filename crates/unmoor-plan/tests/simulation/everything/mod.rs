//! Every planner together, judged by what becomes of the bytes.

mod claims;
mod ending;
mod jobs;
mod schedule;
pub mod site;
mod stories;
mod volumes;

use std::sync::Arc;

use crate::cluster::{Actor, Server, Stored};
use crate::engine::Engine;
use crate::programs::{Command, Errand};
pub use schedule::run;

/// What some schedule must get to.
pub const EXPECTED: &[&str] = &[
    "adopted",
    "crash",
    "dispute",
    "late create",
    "late write",
    "refused",
    "rewind",
    "Purge wrote",
    "PurgeByName wrote",
    "Put wrote",
    "Restore wrote",
    "Command(Restore) deleted a PersistentVolumeClaim",
    "Command(Restore) deleted a Pod",
    "Command(Restore) deleted a TrashRequest",
    "Operator deleted a DataMovement",
    "Operator deleted a LocalVolume",
    "Operator deleted a PersistentStorage",
    "Operator deleted a PersistentVolume",
    "Operator deleted a PersistentVolumeClaim",
    "erased a claim's volume",
    "erased a job's folder",
    "erased a job's scratch",
    "erased a local volume",
    "erased a provisioned local volume",
    "erased an expired volume",
    "erased persistent storage",
    "kept results",
    "scaled down",
];

/// One thing that a person may do, with its weight.
type Deed = (u32, fn(&mut Person) -> Option<()>);

struct Person<'a>(&'a mut Engine);

impl Person<'_> {
    fn server(&mut self) -> &mut Server {
        self.0.world.server.actor = Actor::Person;
        &mut self.0.world.server
    }

    fn one_in(&mut self, times: u8) -> bool {
        self.0.world.rng.u8(..times) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.world.rng.usize(..choices.len())]
    }

    fn any(&mut self, kinds: &[&str]) -> Option<Arc<Stored>> {
        self.such_that(kinds, |_| true)
    }

    fn such_that(&mut self, kinds: &[&str], fits: impl Fn(&Stored) -> bool) -> Option<Arc<Stored>> {
        let all = Vec::from_iter(
            kinds.iter().flat_map(|kind| self.0.world.server.state.all(kind)).filter(|it| fits(it)),
        );
        self.0.world.rng.choice(all).cloned()
    }

    fn create(&mut self, object: serde_json::Value) -> Option<()> {
        self.server().create(object).ok().map(drop)
    }

    fn delete_any(&mut self, kinds: &[&str]) -> Option<()> {
        let object = self.such_that(kinds, |it| it.namespace() != crate::names::SYSTEM)?;
        self.server().discard(&object);
        Some(())
    }

    fn toggle(&mut self, object: &Stored, key: &str, value: &str) {
        self.server().annotate(object, key, object.annotation(key).is_none().then_some(value));
    }

    fn toggle_hold(&mut self, object: &Stored) {
        let name = crate::names::FOREIGN_FINALIZER;
        self.server().set_finalizer(object, name, !object.has_finalizer(name));
    }

    fn command(&mut self, errand: Errand) -> Option<()> {
        let what = match &errand {
            Errand::Put(volume, _) | Errand::Purge(volume, _) => format!("{:?} {volume}", errand.intent()),
            other => format!("{other:?}"),
        };
        self.server().trace(format_args!("     a command starts: {what}"));
        self.0.start("a command", Command::new(errand));
        Some(())
    }
}
