//! Hands the flags of `test --full` to the fault suite.

use std::process::Command;

/// A piece of the suite runs no other test, since each piece would repeat them.
pub fn all_of_them<'a>(tests: &'a mut Command, flags: &[&str]) -> Result<&'a mut Command, String> {
    tests.env("UNMOOR_FAULTS", "full");
    if !flags.is_empty() {
        tests.args(["--test", "faults", "suite::"]);
    }
    let mut words = flags.iter().copied();
    while let Some(flag) = words.next() {
        match flag {
            "--shard" => {
                tests.env("UNMOOR_FAULT_SHARD", words.next().ok_or("--shard takes a part, such as 2/8")?)
            }
            "--resume" if flags.contains(&"--any-build") => tests.env("UNMOOR_FAULT_RESUME", "any-build"),
            "--resume" => tests.env("UNMOOR_FAULT_RESUME", "this-build"),
            "--any-build" if flags.contains(&"--resume") => continue,
            _ => {
                return Err(format!(
                    "test --full takes --shard 2/8 and --resume [--any-build], and not {flag}"
                ));
            }
        };
    }
    Ok(tests)
}
