//! Models of unmoor's processes, around the real planners.

mod agent;
mod command;
mod errand;
mod index;
mod program;
mod task;
mod worker;

use std::sync::{Arc, LazyLock};

use fastrand::Rng;
use jiff::Timestamp;
use unmoor_core::{Action, Inputs, Kind, Node, Registry, Subject, SubjectId};
use unmoor_plan::{Features, registry};

use crate::cluster::api::Answer;
use crate::cluster::{Actor, Server};
pub use agent::NodeAgent;
pub use command::Command;
pub use errand::Errand;
pub use program::Program;
pub use task::describe;
pub use worker::Copies;

pub static REGISTRY: LazyLock<Registry> = LazyLock::new(|| registry(Features::ALL));

pub fn inputs(now: Timestamp) -> Inputs {
    static SERVED: LazyLock<Arc<[Kind]>> =
        LazyLock::new(|| REGISTRY.kinds().served().map(|spec| Kind::clone(spec.kind)).collect());
    Inputs { now, served: SERVED.clone(), ..Inputs::default() }
}

/// How often things go wrong, in percent.
#[derive(Clone, Copy, Default)]
pub struct Faults {
    pub failed_read: u8,
    pub failed_write: u8,
    pub relist: u8,
}

/// The plan that a write comes from.
#[derive(Clone, Default)]
pub struct Round {
    pub owner_uid: String,
    /// The revision at which it was drafted.
    pub since: usize,
    /// A watch had shown the owner's final version.
    pub saw_owner_go: bool,
}

/// All that a process can touch.
pub struct World {
    pub server: Server,
    pub rng: Rng,
    pub faults: Faults,
    /// Carries a write out, and judges it.
    pub send: fn(&mut Server, &Round, &Action) -> Answer,
}

#[derive(Clone, Copy)]
pub enum Move {
    Hear(usize),
    Run(usize),
    /// One step of what runs beside the planners.
    Background(usize),
}

pub trait Process {
    fn actor(&self) -> Actor;
    fn watches_behind(&mut self, _: &Server, _: &mut dyn FnMut(Move)) {}
    fn tasks_ready(&self, server: &Server, found: &mut dyn FnMut(Move));
    fn make(&mut self, next: Move, world: &mut World);
    /// The write that this move would send.
    fn about_to_send(&self, next: Move) -> Option<(&Action, &Round)>;
    fn next_timer(&self) -> Option<Timestamp> {
        None
    }
    fn stall(&mut self, _kind: &str) {}
    /// Lists a kind from a replica of the API server that is behind.
    fn rewind(&mut self, _kind: &str, _: &mut Server, _revision: usize) {}
    fn pause(&mut self, next: Move);
    /// Ends stalls, pauses and back-offs.
    fn resume(&mut self);
    /// Loses all that it has in memory.
    fn crash(&mut self, server: &mut Server);
}

type State<H> = <<H as Host>::Node as Node>::State;
type Work<H> = <<H as Host>::Node as Node>::Work;

/// What a program has besides its planners.
pub trait Host {
    type Node: Node;
    const ACTOR: Actor;
    fn state(&self, id: &SubjectId, server: &Server) -> State<Self>;
    /// Takes one step of the work, and returns whether that was the last.
    fn work(&mut self, work: &Work<Self>, since: usize, server: &mut Server) -> bool;
    /// A subject that is planned at the start, and after any work.
    fn resident(&self) -> Option<Subject> {
        None
    }
    fn running(&self) -> usize {
        0
    }
    /// Returns the subject that must hear of it.
    fn advance(&mut self, _number: usize, _: &mut Server) -> Option<Subject> {
        None
    }
    fn forget(&mut self, _: &SubjectId) {}
    /// Returns the subjects whose back-off has ended.
    fn hurry(&mut self) -> Vec<Subject> {
        Vec::new()
    }
    fn crash(&mut self, _: &mut Server) {}
}

pub struct Operator;

impl Host for Operator {
    type Node = ();
    const ACTOR: Actor = Actor::Operator;

    fn state(&self, _: &SubjectId, _: &Server) {}

    fn work(&mut self, work: &Work<Self>, _: usize, _: &mut Server) -> bool {
        match *work {}
    }
}
