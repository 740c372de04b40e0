//! Runs the real operator against a real API server under faults, and judges each run from the audit log.
//!
//! | Variable | Effect |
//! |---|---|
//! | none | a sample of the runs, with every class of fault in it |
//! | `UNMOOR_FAULT_SEED=7` | another sample |
//! | `UNMOOR_FAULTS=full` | every run; [`full`] has the variables that take it in pieces |
//! | `UNMOOR_FAULTS=zalando/crash,lustre/410` | the runs whose names contain one of these |
//!
//! To add a scenario, see [`scenarios`]. A new policy also needs an entry in [`judge::policies`].

#![cfg(target_os = "linux")]

mod crew;
mod disk;
mod end_state;
mod fault;
mod full;
mod journal;
mod judge;
mod operator;
mod policy_scenarios;
mod report;
mod restraint;
mod rig;
mod run;
mod saboteur;
mod scenarios;
mod selection;
mod shared_scenarios;
mod spread_scenarios;
mod suite;
mod trash;
mod user;
mod volume_scenarios;
mod workflow_scenarios;

fn text(value: &serde_json::Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn is_unmoor(event: &unmoor_sandbox::AuditEvent) -> bool {
    [unmoor_sandbox::OPERATOR_USER, unmoor_sandbox::AGENT_USER].contains(&event.user.as_str())
}

fn items(value: &serde_json::Value) -> &[serde_json::Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
