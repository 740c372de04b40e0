//! A model of the operator's runtime around the real planners.

mod index;
mod task;

use std::sync::LazyLock;

use fastrand::Rng;
use jiff::Timestamp;
use unmoor_core::{Action, Fields, Key, Kind, Registry, Triggers, kinds};
use unmoor_plan::Features;
use unmoor_plan::registry;
use unmoor_teardown::{POLICY, SLICE, TEARDOWN};

use crate::cluster::Server;
use index::{Changes, Index};
use task::Task;

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| registry(Features::ALL));
static TRIGGERS: LazyLock<Triggers> = LazyLock::new(|| REGISTRY.triggers());

/// How often things go wrong, in percent.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    pub failed_read: u8,
    pub failed_write: u8,
    pub relist: u8,
}

pub enum Move {
    Hear(String),
    Run(usize),
}

pub struct Operator {
    index: Index,
    tasks: Vec<Task>,
}

impl Operator {
    pub fn start() -> Operator {
        let mut index = Index::default();
        roots().into_iter().for_each(|kind| index.want(kind, &Fields::default()));
        Operator { index, tasks: Vec::new() }
    }

    pub fn watches_behind(&self, server: &Server) -> impl Iterator<Item = Move> {
        let behind = self.index.watches.iter().filter(|(_, watch)| !watch.stalled && watch.is_behind(server));
        behind.map(|(kind, _)| Move::Hear(kind.clone()))
    }

    pub fn tasks_ready(&self, now: Timestamp) -> impl Iterator<Item = Move> {
        (0..self.tasks.len()).filter(move |number| self.tasks[*number].is_ready(now)).map(Move::Run)
    }

    pub fn next_timer(&self) -> Option<Timestamp> {
        self.tasks.iter().filter(|task| !task.paused).filter_map(|task| task.timer).min()
    }

    /// The write that this move would send.
    pub fn about_to_send(&self, next: &Move) -> Option<&Action> {
        if let Move::Run(number) = next { self.tasks[*number].about_to_send() } else { None }
    }

    pub fn make(&mut self, next: &Move, server: &mut Server, faults: Faults, rng: &mut Rng) {
        match next {
            Move::Hear(kind) => self.hear(kind, server, rng.u8(..100) < faults.relist),
            Move::Run(number) => {
                let task = &mut self.tasks[*number];
                let planned = task.is_idle();
                task.step(&mut self.index, server, faults, rng);
                if task.retired {
                    self.tasks.remove(*number);
                }
                if planned {
                    self.drop_unwanted_watches();
                }
            }
        }
    }

    pub fn stall(&mut self, kind: &str) {
        self.index.watches.get_mut(kind).into_iter().for_each(|watch| watch.stalled = true);
    }

    pub fn pause(&mut self, next: &Move) {
        if let Move::Run(number) = next {
            self.tasks[*number].paused = true;
        }
    }

    pub fn resume(&mut self) {
        self.index.watches.values_mut().for_each(|watch| watch.stalled = false);
        self.tasks.iter_mut().for_each(|task| task.paused = false);
    }

    /// Lists a kind from a replica of the API server that is behind.
    pub fn rewind(&mut self, kind: &str, server: &mut Server, revision: usize) {
        let Some(watch) = self.index.watches.get_mut(kind) else { return };
        server.trace(format_args!("     the {kind} watch goes back to {revision}"));
        server.coverage.note("rewind");
        let (key, changes) = (watch.kind.key(), watch.list(server, revision, 0));
        self.tasks.iter_mut().for_each(Task::excuse_repeats);
        self.announce(key, changes);
    }

    fn hear(&mut self, kind: &str, server: &mut Server, relist: bool) {
        let watch = self.index.watches.get_mut(kind).expect("only a watch can be behind");
        if relist {
            server.coverage.note("relist");
        }
        let changes = (!relist).then(|| watch.follow(server)).flatten().unwrap_or_else(|| {
            self.index.lists += 1;
            watch.list(server, server.revision(), self.index.lists)
        });
        let key = watch.kind.key();
        self.announce(key, changes);
    }

    fn announce(&mut self, kind: Key, Changes { versions, departed, whole_kind }: Changes) {
        let mut keys = Vec::from_iter(whole_kind.then_some(kind));
        for object in versions.iter().chain(&departed) {
            keys.extend(object.keys());
            for subject in TRIGGERS.affected(object, &self.index) {
                match self.tasks.iter_mut().find(|task| task.subject == subject) {
                    Some(task) => task.woken = true,
                    None => self.tasks.push(Task::new(subject)),
                }
            }
        }
        for task in &mut self.tasks {
            task.woken |= keys.iter().any(|key| task.listens_to(*key));
            if let Some(object) =
                departed.as_ref().filter(|object| TRIGGERS.owned_by(object).any(|it| it == task.subject))
            {
                task.last_seen = Some(object.clone());
            }
        }
    }

    fn drop_unwanted_watches(&mut self) {
        self.index.watches.retain(|_, watch| {
            self.tasks.iter().any(|task| task.listens_to(watch.kind.key())) || roots().contains(&&watch.kind)
        });
    }
}

/// The model has policies, and neither volumes nor workflows.
fn roots() -> [&'static Kind; 5] {
    [&POLICY, &TEARDOWN, &SLICE, &kinds::DEFINITION, &kinds::ROLE]
}
