//! Real Slurm jobs. Each test has a cluster of its own, and runs its jobs side by side.

mod endings;
mod failures;
mod farm;
mod running;
