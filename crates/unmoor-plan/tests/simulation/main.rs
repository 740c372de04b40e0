//! Runs the planners against a model of Kubernetes, under random user actions and faults.
//!
//! `UNMOOR_SCHEDULES=N` sets how many schedules run, and `UNMOOR_FIRST_SEED` from which seed on. `UNMOOR_SEED=n`
//! replays one, with a trace.

mod cluster;
mod conformance;
mod coverage;
mod engine;
mod everything;
mod judge;
mod names;
mod policies;
mod programs;
mod search;

use std::num::NonZero;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::{env, panic, thread};

use cluster::Server;
use coverage::Coverage;

const FAILURES_SHOWN: usize = 10;
/// The schedules of all planners that a long run has found wrong. A change to the model can give a seed another
/// course, so each fault of unmoor also has a test beside its planner.
const ONCE_FAILED: &[u64] = &[
    225864, 231997, 247293, 248542, 260701, 267723, 355194, 372088, 382830, 409798, 412757, 437754, 490578,
    510336, 522171, 540562, 549817, 553147, 557746, 562548, 580833, 616539, 637214, 670060, 716165, 718398,
    730297, 730986, 739721, 786297, 790610, 800693, 817973, 852640, 854742, 864067, 870025, 895090, 921906,
    1017692, 1052410, 1057427, 1070839, 1073133, 1084282, 1084503, 1096810, 1115225, 1125810, 1157174,
    1188691, 1193327, 1196170,
];

fn setting(name: &str) -> Option<u64> {
    env::var(name).ok().map(|text| text.parse().unwrap_or_else(|_| panic!("{name} must be a number")))
}

/// Plays `sample` schedules unless told otherwise. They must get to all that is `expected`.
fn play(run: fn(u64, bool) -> Server, sample: u64, expected: &[&'static str]) {
    if let Some(seed) = setting("UNMOOR_SEED") {
        run(seed, true);
        return;
    }
    let (first, schedules) =
        (setting("UNMOOR_FIRST_SEED").unwrap_or(0), setting("UNMOOR_SCHEDULES").unwrap_or(sample));
    let (next, failed, coverage) =
        (AtomicU64::new(first), Mutex::new(Vec::new()), Mutex::new(Coverage::default()));
    let work = || {
        while let seed = next.fetch_add(1, Relaxed)
            && seed < first + schedules
            && failed.lock().unwrap().len() < FAILURES_SHOWN
        {
            match panic::catch_unwind(|| run(seed, false)) {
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
    if schedules >= sample {
        assert_eq!(coverage.missing(expected), [""; 0], "no schedule got this far");
    }
}

#[test]
fn policies_keep_the_promises_in_every_schedule() {
    play(policies::run, 3_000, policies::EXPECTED);
}

#[test]
fn all_planners_together_keep_the_promises_in_every_schedule() {
    play(everything::run, 2_000, everything::EXPECTED);
}

#[test]
fn the_schedules_that_once_failed_pass() {
    for seed in ONCE_FAILED {
        println!("UNMOOR_SEED={seed}");
        everything::run(*seed, false);
    }
}

#[test]
fn a_seed_replays_exactly() {
    for run in [policies::run, everything::run] {
        let history = |seed: u64| {
            Vec::from_iter(run(seed, false).log.iter().map(|change| change.object.json.to_string()))
        };
        for seed in 0..20 {
            assert!(history(seed) == history(seed), "seed {seed} took two courses");
        }
    }
}
