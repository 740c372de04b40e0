//! Runs the targets without libFuzzer, on the same inputs each time.

use std::panic::catch_unwind;
use std::path::Path;

use fastrand::Rng;

use crate::targets::{ALL, Target};

/// Takes the filters of `cargo test`, and files in the folders that `fuzz/run` makes.
pub fn run() {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    for file in arguments.iter().map(Path::new).filter(|path| path.is_file()) {
        let target = file.ancestors().find_map(Target::of).expect("its folder has the name of no target");
        (target.check)(&std::fs::read(file).unwrap());
    }
    let is_chosen =
        |target: &&&Target| arguments.is_empty() || arguments.iter().any(|word| target.name.contains(word));
    let mut failed = 0;
    for target in ALL.iter().filter(is_chosen) {
        let (mut rng, words) = (Rng::with_seed(1), Vec::from_iter(target.words()));
        let changed = (0..target.changes).map(|_| changed_seed(target, &words, &mut rng));
        let mut inputs = target.seeds.iter().map(|seed| seed.as_bytes().to_vec()).chain(changed);
        let failure = inputs.find(|input| catch_unwind(|| (target.check)(input)).is_err());
        let verdict = failure
            .as_ref()
            .map_or("ok".to_owned(), |input| format!("FAILED on \"{}\"", input.escape_ascii()));
        println!("test {} ... {verdict}", target.name);
        failed += usize::from(failure.is_some());
    }
    assert_eq!(failed, 0, "some targets failed");
}

/// Puts words in the place of a few short stretches.
fn changed_seed(target: &Target, words: &[&str], rng: &mut Rng) -> Vec<u8> {
    let mut input = rng.choice(target.seeds).unwrap().as_bytes().to_vec();
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=input.len());
        let end = input.len().min(start + rng.usize(..4));
        input.splice(
            start..end,
            rng.choice(words).unwrap().bytes().take(if rng.u8(..4) == 0 { 0 } else { 99 }),
        );
    }
    input
}
