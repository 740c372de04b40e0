//! The runtime that the operator, the agent and the worker share: watches, and a task for each subject.

use jiff::Timestamp;
use unmoor_core::{Action, Fields, Key, Kind, Registry, Subject, Triggers};

use super::index::{Changes, Index};
use super::task::Task;
use super::{Host, Move, Process, Round, World};
use crate::cluster::{Actor, Server};

pub struct Program<H: Host> {
    host: H,
    registry: Registry<H::Node>,
    triggers: Triggers,
    /// Drops a watch as soon as no plan reads it.
    is_thrifty: bool,
    index: Index,
    tasks: Vec<Task<H>>,
    /// No watch was behind at this revision, with this kind forbidden.
    caught_up: Option<(usize, Option<&'static str>)>,
}

impl<H: Host> Program<H> {
    pub fn start(host: H, registry: Registry<H::Node>) -> Program<H> {
        let (triggers, (index, tasks, caught_up)) = (registry.triggers(), Default::default());
        let mut program = Program { host, registry, triggers, is_thrifty: false, index, tasks, caught_up };
        program.boot();
        program
    }

    /// Watches any other kind only while a plan reads it.
    pub fn rooted_in(mut self, roots: &[&Kind]) -> Program<H> {
        self.triggers.watches.retain(|watch| roots.contains(&&**watch.kind));
        self.is_thrifty = true;
        self.boot();
        self
    }

    fn boot(&mut self) {
        (self.index, self.tasks, self.caught_up) = Default::default();
        for spec in &self.triggers.watches {
            self.index.want(spec.kind, &Fields::default()).on_node =
                spec.node_field.zip(self.triggers.node.clone());
        }
        self.wake(self.host.resident());
    }

    fn wake(&mut self, subjects: impl IntoIterator<Item = Subject>) {
        for subject in subjects {
            match self.tasks.iter_mut().find(|task| task.subject == subject) {
                Some(task) => task.woken = true,
                None => self.tasks.push(Task::new(self.registry.planner(subject.planner).unwrap(), subject)),
            }
        }
    }

    fn hear(&mut self, number: usize, World { server, rng, faults, .. }: &mut World) {
        let (watch, relist) = (&mut self.index.watches[number], rng.u8(..100) < faults.relist);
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
            self.wake(self.triggers.affected(object, &self.index));
        }
        let mourners = Vec::from_iter(departed.iter().flat_map(|object| self.triggers.owned_by(object)));
        for task in &mut self.tasks {
            task.woken = task.woken || keys.iter().any(|key| task.listens_to(*key));
            if mourners.contains(&task.subject) {
                task.last_seen.clone_from(&departed);
            }
        }
    }

    fn run(&mut self, number: usize, world: &mut World) {
        let task = &mut self.tasks[number];
        let (planned, worked) = (task.is_idle(), task.is_working());
        task.step(&mut self.index, &mut self.host, world);
        if task.retired {
            self.host.forget(&self.tasks.remove(number).subject.id);
        }
        if worked {
            self.wake(self.host.resident());
        }
        if planned {
            self.caught_up = None;
        }
        if planned && self.is_thrifty {
            self.index.watches.retain(|watch| {
                self.tasks.iter().any(|task| task.listens_to(watch.kind.key()))
                    || self.triggers.watch(&watch.kind).is_some()
            });
        }
    }
}

impl<H: Host> Process for Program<H> {
    fn actor(&self) -> Actor {
        H::ACTOR
    }

    fn watches_behind(&mut self, server: &Server, found: &mut dyn FnMut(Move)) {
        let now = Some((server.revision(), server.forbidden));
        if std::mem::replace(&mut self.caught_up, now) == now {
            return;
        }
        for (number, _) in
            self.index.watches.iter().enumerate().filter(|(_, it)| !it.stalled && it.is_behind(server))
        {
            self.caught_up = None;
            found(Move::Hear(number));
        }
    }

    fn tasks_ready(&self, server: &Server, found: &mut dyn FnMut(Move)) {
        let ready = (0..self.tasks.len()).filter(|number| self.tasks[*number].is_ready(server.now));
        ready.map(Move::Run).chain((0..self.host.running()).map(Move::Background)).for_each(found);
    }

    fn make(&mut self, next: Move, world: &mut World) {
        world.server.actor = H::ACTOR;
        match next {
            Move::Hear(number) => self.hear(number, world),
            Move::Run(number) => self.run(number, world),
            Move::Background(number) => {
                let subject = self.host.advance(number, &mut world.server);
                self.wake(subject);
            }
        }
    }

    fn about_to_send(&self, next: Move) -> Option<(&Action, &Round)> {
        if let Move::Run(number) = next { self.tasks[number].about_to_send() } else { None }
    }

    fn next_timer(&self) -> Option<Timestamp> {
        self.tasks.iter().filter(|task| !task.paused).filter_map(|task| task.timer).min()
    }

    fn stall(&mut self, kind: &str) {
        self.index.watches.iter_mut().for_each(|watch| watch.stalled |= watch.kind.name() == kind);
    }

    fn rewind(&mut self, kind: &str, server: &mut Server, revision: usize) {
        let Some(watch) = self.index.watches.iter_mut().find(|watch| watch.kind.name() == kind) else {
            return;
        };
        server.trace(format_args!("     the {kind} watch goes back to {revision}"));
        server.coverage.note("rewind");
        let (key, changes) = (watch.kind.key(), watch.list(server, revision, 0));
        self.caught_up = None;
        self.tasks.iter_mut().for_each(Task::excuse_repeats);
        self.announce(key, changes);
    }

    fn pause(&mut self, next: Move) {
        if let Move::Run(number) = next {
            self.tasks[number].paused = true;
        }
    }

    fn resume(&mut self) {
        self.index.watches.iter_mut().for_each(|watch| watch.stalled = false);
        self.tasks.iter_mut().for_each(Task::resume);
        self.caught_up = None;
        let hurried = self.host.hurry();
        self.wake(hurried);
    }

    fn crash(&mut self, server: &mut Server) {
        self.host.crash(server);
        self.boot();
    }
}
