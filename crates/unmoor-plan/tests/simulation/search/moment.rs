//! One state of a search, and all that can happen next.
//!
//! Every plan is made as by a program that has just started, so a crash can lie between any two writes. One fault is
//! a plan whose writes arrive however late, or never, as from a second operator.

use std::collections::BTreeMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use jiff::SignedDuration;
use unmoor_core::{Action, Question, SubjectId, View};
use unmoor_volume::agent::{DEVICE_PLANNER, INVENTORY_PLANNER, Job};

use super::plans::{Plans, Watched};
use super::worlds::{self, World};
use crate::cluster::{Actor, Server, State, api, controllers, digest};
use crate::judge::{self, at_rest};
use crate::names::{LOCAL_VOLUME, NODE};
use crate::programs::{Errand, Host, NodeAgent, describe, inputs};

/// Once all is at rest a day passes, this often: enough for a delay, then the trash, then a receipt.
const DAYS: u8 = 3;

#[derive(Clone)]
pub struct Moment {
    pub key: u64,
    pub server: Server,
    /// Each with the promise that it would break, by the digest of its request.
    in_flight: BTreeMap<u64, Arc<(Actor, Action, Option<String>)>>,
    /// How far each person has got, and the command that they wait for, with the writes that it has yet to send.
    people: Vec<(usize, Errand, Vec<Action>)>,
    agent: NodeAgent,
    jobs: Vec<Job>,
    stale: Option<(&'static str, State)>,
    faults: u8,
    days: u8,
}

#[derive(Clone, PartialEq)]
pub struct Step {
    pub label: String,
    pub is_fault: bool,
    pub next: Moment,
}

impl Hash for Moment {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key.hash(state);
    }
}

impl PartialEq for Moment {
    fn eq(&self, other: &Moment) -> bool {
        self.key == other.key
    }
}

impl Moment {
    pub fn start(world: &World, plans: &Plans, faults: u8) -> Moment {
        let (mut server, (in_flight, people, jobs, stale)) = (Server::new(false), Default::default());
        server.births = Some(BTreeMap::new());
        let mut moment = Moment {
            key: 0,
            server,
            in_flight,
            people,
            agent: NodeAgent::on("a"),
            jobs,
            stale,
            faults: 0,
            days: 0,
        };
        for stage in world.set_up {
            moment.server.actor = Actor::Person;
            stage(&mut moment.server);
            while let Some(step) = moment.of_programs(plans).pop() {
                moment = step.next;
            }
        }
        moment
            .step(String::new(), |next| {
                (next.people, next.faults) =
                    (vec![(0, Errand::Ended, Vec::new()); world.people.len()], faults)
            })
            .next
    }

    pub fn has_a_stale_watch(&self) -> bool {
        self.stale.is_some()
    }

    fn watched(&self) -> Watched<'_> {
        Watched { server: &self.server, stale: self.stale.as_ref() }
    }

    fn step(&self, label: String, change: impl FnOnce(&mut Moment)) -> Step {
        let mut next = self.clone();
        change(&mut next);
        let Moment { server, in_flight, people, agent, jobs, faults, days, .. } = &mut next;
        // A write for a version that has passed can only fail.
        let is_current = |action: &Action| {
            let target = action.target();
            target.uid.is_empty()
                || server.state.by_uid(&target.uid).is_some_and(|it| it.version() == target.version)
        };
        in_flight.retain(|_, flight| is_current(&flight.1));
        people.iter_mut().for_each(|(_, _, writes)| writes.retain(is_current));
        server.coverage = Default::default();
        let flights = Vec::from_iter(in_flight.iter().map(|(key, flight)| (key, flight.2.is_some())));
        let people = Vec::from_iter(people.iter().map(|(done, errand, writes)| (done, errand.key(), writes)));
        let on_node = server.state.all(NODE).next().map(|_| format!("{agent:?} {jobs:?}"));
        let rest =
            digest(&(&server.disks, &server.ledger, &server.births, flights, people, on_node, faults, days));
        next.key = digest(&(rest, next.watched().key()));
        Step { label, is_fault: false, next }
    }

    pub fn steps(&self, world: &World, plans: &Plans) -> Vec<Step> {
        if self.server.ledger.broken.is_some() {
            return Vec::new();
        }
        if let Some(report) = self.report(plans) {
            return vec![report];
        }
        let mut steps = self.of_programs(plans);
        steps.extend((0..self.people.len()).filter_map(|number| self.of_person(number, world)));
        steps.extend(
            self.stale
                .as_ref()
                .map(|_| self.step("the watch catches up".to_owned(), |next| next.stale = None)),
        );
        if steps.iter().all(|step| step.is_fault) {
            return Vec::from_iter(self.at_rest(world));
        }
        steps.extend(self.faults(world));
        steps
    }

    /// The operator's statuses only describe, and are written before anything else happens.
    fn report(&self, plans: &Plans) -> Option<Step> {
        let plans = plans.of_operator(&self.watched());
        let reports = plans.iter().filter(|plan| plan.actions().is_empty()).flat_map(|plan| plan.reports());
        reports.into_iter().find_map(|report| self.sending(Actor::Operator, report, None))
    }

    /// `None` if the write would fail or change nothing.
    fn sending(&self, actor: Actor, action: &Action, objection: Option<&String>) -> Option<Step> {
        let step = self.step(format!("{actor:?}: {}", describe(action)), |next| {
            next.server.actor = actor;
            if api::write(&mut next.server, action).is_ok() {
                objection.into_iter().for_each(|promise| next.server.ledger.condemn(promise.clone()));
            }
        });
        (step.next != *self).then_some(step)
    }

    /// Each write of a plan can be the next, or all can be held back.
    fn planning(&self, actor: Actor, actions: &[Action]) -> Vec<Step> {
        let objection = |action: &Action| judge::against(&self.server, actor, 0, action);
        let mut steps =
            Vec::from_iter(actions.iter().filter_map(|it| self.sending(actor, it, objection(it).as_ref())));
        let flights =
            actions.iter().map(|it| (digest(&it.bare()), Arc::new((actor, it.bare(), objection(it)))));
        let held = actions.first().and_then(|first| {
            self.fault(format!("{actor:?} plans for later: {}", describe(first)), |next| {
                next.in_flight.extend(flights)
            })
        });
        steps.extend(held);
        steps
    }

    fn fault(&self, label: String, change: impl FnOnce(&mut Moment)) -> Option<Step> {
        let faults = self.faults.checked_sub(1)?;
        let step = self.step(label, |next| {
            next.faults = faults;
            change(next)
        });
        Some(Step { is_fault: true, ..step })
    }

    fn of_programs(&self, plans: &Plans) -> Vec<Step> {
        let mut steps = Vec::from_iter(self.report(plans));
        steps.extend(
            plans
                .of_operator(&self.watched())
                .iter()
                .flat_map(|plan| self.planning(Actor::Operator, plan.actions())),
        );
        for (key, flight) in &self.in_flight {
            let rest = self.step(String::new(), |next| drop(next.in_flight.remove(key)));
            steps.extend(rest.next.sending(flight.0, &flight.1, flight.2.as_ref()));
        }
        for (object, chore) in controllers::pending(&self.server) {
            let label = format!("Kubernetes, for {object}: {chore:?}");
            steps.push(self.step(label, |next| controllers::perform(&mut next.server, &object, &chore)));
        }
        if self.server.state.all(NODE).next().is_some() {
            self.of_agent(&mut steps);
        }
        steps
    }

    fn of_agent(&self, steps: &mut Vec<Step>) {
        let volumes =
            self.server.state.all(LOCAL_VOLUME).filter(|it| self.jobs.iter().all(|job| job.name != it.name));
        for (planner, name) in
            volumes.map(|it| (&DEVICE_PLANNER, &*it.name)).chain([(&INVENTORY_PLANNER, "")])
        {
            let id = SubjectId::named(name);
            let state = self.agent.state(&id, &self.server);
            let (plan, work) =
                self.watched().plan(Question { planner, id, inputs: inputs(self.server.now), state });
            steps.extend(self.planning(Actor::Agent, plan.actions()));
            steps.extend(plan.reports().iter().filter_map(|report| self.sending(Actor::Agent, report, None)));
            steps.extend(
                work.map(|job| {
                    self.step(format!("the agent takes on {name}: {:?}", job.goal), |next| {
                        if !next.agent.work(&job, 0, &mut next.server) {
                            next.jobs.push(job);
                        }
                    })
                })
                .filter(|_| self.jobs.is_empty()),
            );
        }
        steps.extend(self.jobs.first().map(|job| {
            self.step(format!("the agent works on {}", job.name), |next| {
                if next.agent.work(job, 0, &mut next.server) {
                    next.jobs.clear();
                }
            })
        }));
    }

    fn of_person(&self, number: usize, world: &World) -> Option<Step> {
        let (done, errand, writes) = &self.people[number];
        if let Some(action) = writes.last() {
            return Some(self.step(format!("person {number}: {}", describe(action)), |next| {
                next.server.actor = Actor::Command(errand.intent());
                next.people[number].2.pop();
                if api::write(&mut next.server, action)
                    .is_err_and(|refusal| refusal == api::Refusal::Forbidden)
                {
                    (next.people[number].1, next.people[number].2) = (Errand::Ended, Vec::new());
                }
            }));
        }
        if let Errand::Ended = errand {
            let (label, deed) = world.people[number].get(*done)?;
            return Some(self.step(format!("person {number} {label}"), |next| {
                next.server.actor = Actor::Person;
                next.people[number] = (done + 1, deed(&mut next.server).unwrap_or(Errand::Ended), Vec::new());
            }));
        }
        // A command that decides three times without a write is waiting.
        let (inputs, mut errand) = (inputs(self.server.now), errand.clone());
        (0..3).find_map(|_| {
            let writes;
            (errand, writes) = errand.decide(&View::new(&self.server, &inputs)).expect("all can be read");
            let decided = (*done, errand.clone(), Vec::from_iter(writes.iter().map(Action::bare)));
            (!writes.is_empty() || matches!(errand, Errand::Ended)).then(|| {
                self.step(format!("the command of person {number} decides"), |next| {
                    next.people[number] = decided
                })
            })
        })
    }

    fn faults(&self, world: &World) -> Vec<Step> {
        let lose = |key: &u64| Step {
            is_fault: true,
            ..self.step("a write is lost".to_owned(), |next| drop(next.in_flight.remove(key)))
        };
        let mut steps = Vec::from_iter(self.in_flight.keys().map(lose));
        let mut fault = |label: String, change: &dyn Fn(&mut Moment)| steps.extend(self.fault(label, change));
        for kind in world.watches.iter().filter(|_| self.stale.is_none()) {
            fault(format!("the {kind} watch stands still"), &|next| {
                next.stale = Some((kind, self.server.state.clone()))
            });
        }
        for number in (0..self.people.len()).filter(|number| !matches!(self.people[*number].1, Errand::Ended))
        {
            fault(format!("the command of person {number} is killed"), &|next| {
                next.people[number] = (self.people[number].0, Errand::Ended, Vec::new())
            });
        }
        if !self.jobs.is_empty() {
            fault("the agent is killed".to_owned(), &|next| {
                (next.agent, next.jobs) = (NodeAgent::on("a"), Vec::new())
            });
        }
        steps
    }

    fn at_rest(&self, world: &World) -> Option<Step> {
        let checks: &[fn(&Server) -> Option<String>] =
            if self.days < DAYS { &[at_rest::silence] } else { &[at_rest::unfinished, at_rest::leak] };
        let fate = worlds::fate(&self.server);
        let surprise = (self.days == DAYS && !world.outcomes.contains(&fate))
            .then(|| format!("in the end the data is {fate}"));
        if let Some(promise) = checks.iter().find_map(|check| check(&self.server)).or(surprise) {
            return Some(self.step("all is at rest".to_owned(), |next| next.server.ledger.condemn(promise)));
        }
        if self.days == DAYS {
            world.ends.lock().unwrap().insert(fate);
            return None;
        }
        Some(self.step("a day passes".to_owned(), |next| {
            next.server.pass(SignedDuration::from_hours(25));
            (next.days, next.faults) = (self.days + 1, 0);
        }))
    }
}
