//! Runs the planners against a model of Kubernetes, under random user actions and faults.
//!
//! `UNMOOR_SCHEDULES=N` sets how many schedules run. `UNMOOR_SEED=n` replays one, with a trace.

mod cluster;
mod coverage;
mod decisions;
mod manifests;
mod operator;
mod oracle;
mod people;
mod schedule;

use std::num::NonZero;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{env, panic, thread};

use coverage::Coverage;

const SCHEDULES: u64 = 10_000;
const FAILURES_SHOWN: usize = 10;

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

#[test]
fn the_five_promises_hold_in_every_schedule() {
    if let Some(seed) = setting("UNMOOR_SEED") {
        schedule::run(seed, true);
        return;
    }
    let schedules = setting("UNMOOR_SCHEDULES").unwrap_or(SCHEDULES);
    let (next, failed, coverage) =
        (AtomicU64::new(0), Mutex::new(Vec::new()), Mutex::new(Coverage::default()));
    let work = || {
        while let seed = next.fetch_add(1, Relaxed)
            && seed < schedules
            && failed.lock().unwrap().len() < FAILURES_SHOWN
        {
            match panic::catch_unwind(|| schedule::run(seed, false)) {
                Ok(server) => coverage.lock().unwrap().add(&server.coverage),
                Err(cause) => {
                    let cause = cause.downcast_ref::<String>().map_or("panicked", String::as_str);
                    failed.lock().unwrap().push(format!("UNMOOR_SEED={seed}: {cause}"));
                }
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, NonZero::get) {
            scope.spawn(work);
        }
    });
    let (failed, coverage) = (failed.into_inner().unwrap(), coverage.into_inner().unwrap());
    assert!(failed.is_empty(), "set the variable to replay a schedule:\n{}", failed.join("\n"));
    println!("{coverage}");
    if schedules >= SCHEDULES {
        assert_eq!(coverage.missing(), [""; 0], "no schedule got this far");
    }
}

#[test]
fn a_seed_replays_exactly() {
    let history = |seed: u64| -> Vec<String> {
        schedule::run(seed, false).log.iter().map(|change| change.object.json.to_string()).collect()
    };
    for seed in 0..10 {
        assert!(history(seed) == history(seed), "seed {seed} took two courses");
    }
}
