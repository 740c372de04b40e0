//! What must hold of each parser, for any input.
//!
//! `fuzz/run` builds this with libFuzzer. As an ordinary test it tries each target's seeds and seeded changes to
//! them, or else the files that it is given. An input that has failed becomes a seed.

#![cfg_attr(feature = "libfuzzer", no_main)]

mod targets;

// Parsers that their crates keep private. Without a test harness, their own tests are left unused.
#[allow(unused)]
#[path = "../../crates/unmoor/src/catalog.rs"]
mod catalog;
#[allow(unused)]
#[path = "../../crates/unmoor-teardown/src/expression/mod.rs"]
mod expression;
#[allow(unused)]
#[path = "../../crates/unmoor/src/manifests/mod.rs"]
mod manifests;
#[allow(unused)]
#[path = "../../crates/unmoor-node/src/disks/mount_table.rs"]
mod mount_table;
#[path = "../../crates/unmoor/src/spelling.rs"]
mod spelling;

/// `manifests` names it, and no target prints.
mod terminal {
    pub fn raw(_: &str) -> anyhow::Result<()> {
        Ok(())
    }
}

#[cfg(feature = "libfuzzer")]
mod guided;
#[cfg(not(feature = "libfuzzer"))]
mod replay;

#[cfg(not(feature = "libfuzzer"))]
fn main() {
    replay::run();
}
