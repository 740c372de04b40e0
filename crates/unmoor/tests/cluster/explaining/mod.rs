//! `why`, `plan`, `watch` and `orphans`. To record the snapshots anew, set `INSTA_UPDATE=always`.

mod habits;
mod hidden_causes;
mod managed;
mod orphans;
mod pending;
mod plans;
mod random_graphs;
mod snapshots;
pub mod stage;
mod stale_finalizers;
mod sweep;
mod teardowns;
mod why_others;
mod why_storage;
