//! Hands one target to libFuzzer. `UNMOOR_FUZZ` is a folder with that target's name.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::targets::Target;

static TARGET: LazyLock<&Target> = LazyLock::new(|| {
    let folder = PathBuf::from(std::env::var_os("UNMOOR_FUZZ").expect("start this with fuzz/run"));
    let target = Target::of(&folder).expect("there is no such target");
    for (number, seed) in target.seeds.iter().enumerate() {
        fs::write(folder.join(format!("corpus/seed-{number}")), seed).unwrap();
    }
    let quoted =
        |word: &str| format!("\"{}\"\n", String::from_iter(word.bytes().map(|it| format!("\\x{it:02x}"))));
    fs::write(folder.join("words"), String::from_iter(target.words().map(quoted))).unwrap();
    target
});

libfuzzer_sys::fuzz_target!(init: { LazyLock::force(&TARGET); }, |input: &[u8]| (TARGET.check)(input));
