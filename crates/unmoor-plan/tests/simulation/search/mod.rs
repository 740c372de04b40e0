//! Searches small worlds completely, with the real planners: every order of every write.
//!
//! `UNMOOR_SEARCH_FAULTS=N` allows N faults in each, such as a watch that stands still.

mod moment;
mod plans;
mod worlds;

use std::sync::{Arc, Mutex};

use foldhash::HashMap;
use stateright::{Checker, Model, Property};

use moment::{Moment, Step};
use plans::Plans;
use worlds::World;

struct Search {
    world: World,
    start: Moment,
    plans: Plans,
    /// Between the keys of moments. Faults are left out, since they do not go on for ever.
    edges: Arc<Mutex<Vec<(u64, u64)>>>,
}

impl Model for Search {
    type State = Moment;
    type Action = Step;

    fn init_states(&self) -> Vec<Moment> {
        vec![self.start.clone()]
    }

    fn actions(&self, moment: &Moment, steps: &mut Vec<Step>) {
        steps.extend(moment.steps(&self.world, &self.plans));
        let progress = steps.iter().filter(|step| !step.is_fault && !moment.has_a_stale_watch());
        self.edges.lock().unwrap().extend(progress.map(|step| (moment.key, step.next.key)));
    }

    fn next_state(&self, _: &Moment, step: Step) -> Option<Moment> {
        Some(step.next)
    }

    fn properties(&self) -> Vec<Property<Search>> {
        vec![Property::always(PROMISES, |_, moment: &Moment| moment.server.ledger.broken.is_none())]
    }
}

const PROMISES: &str = "the promises";

/// With no circle every course comes to an end, however unfair, and each end has been judged.
fn on_circles(edges: &[(u64, u64)]) -> usize {
    let (mut next, mut incoming) = (HashMap::<u64, Vec<u64>>::default(), HashMap::<u64, usize>::default());
    for (from, to) in edges {
        next.entry(*from).or_default().push(*to);
        incoming.entry(*from).or_default();
        *incoming.entry(*to).or_default() += 1;
    }
    let mut free = Vec::from_iter(incoming.iter().filter(|(_, count)| **count == 0).map(|(key, _)| *key));
    while let Some(key) = free.pop() {
        incoming.remove(&key);
        for to in next.remove(&key).unwrap_or_default() {
            incoming.entry(to).and_modify(|count| *count -= 1);
            free.extend((incoming[&to] == 0).then_some(to));
        }
    }
    incoming.len()
}

fn search(world: World) {
    let faults = crate::setting("UNMOOR_SEARCH_FAULTS").map_or(world.faults, |count| count as u8);
    let (plans, edges, outcomes) = (Plans::default(), Arc::default(), world.outcomes);
    let usual = world.faults;
    let start = Moment::start(&world, &plans, faults);
    let checker = Search { world, start, plans, edges: Arc::clone(&edges) }.checker().spawn_bfs().join();
    if let Some(path) = checker.discovery(PROMISES) {
        let broken = path.last_state().server.ledger.broken.clone().unwrap_or_default();
        let steps = Vec::from_iter(path.into_actions().into_iter().map(|step| step.label));
        panic!("{broken}, after:\n{}", steps.join("\n"));
    }
    assert_eq!(
        on_circles(&edges.lock().unwrap()),
        0,
        "Always finishes: so many states lie on a circle or behind one"
    );
    let ends = checker.model().world.ends.lock().unwrap();
    assert!(faults < usual || ends.len() == outcomes.len(), "it never ends in another way than {ends:?}");
    println!(
        "{} states, with up to {faults} faults and {} steps",
        checker.unique_state_count(),
        checker.max_depth()
    );
}

#[test]
fn restore_against_purge() {
    search(worlds::restore_against_purge());
}

#[test]
fn restore_against_a_second_delete() {
    search(worlds::restore_against_a_second_delete());
}

#[test]
fn delete_against_re_create() {
    search(worlds::delete_against_re_create());
}

#[test]
fn two_owners_of_one_claim() {
    search(worlds::two_owners_of_one_claim());
}

#[test]
fn an_owners_release_against_a_new_user() {
    search(worlds::an_owners_release_against_a_new_user());
}

#[test]
fn release_against_adoption() {
    search(worlds::release_against_adoption());
}

#[test]
fn a_circle_is_found() {
    assert_eq!(on_circles(&[(1, 2), (1, 3), (2, 3), (2, 3)]), 0);
    assert_eq!(on_circles(&[(1, 2), (2, 3), (3, 2)]), 2);
}
