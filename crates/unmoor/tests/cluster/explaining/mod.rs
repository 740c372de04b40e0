//! `why`, `plan`, `watch` and `orphans`. To record the snapshots anew, set `INSTA_UPDATE=always`.

mod habits;
mod orphans;
mod pending;
mod plans;
mod random_graphs;
mod stage;
mod teardowns;
mod why_others;
mod why_storage;
