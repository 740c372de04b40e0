//! Repeats why tests failed. Cargo says so in the middle of a long output, which CI systems cut.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

const LONGEST_LINE: usize = 900;
const LINES_OF_A_PANIC: usize = 5;

/// Runs the tests, and then prints the start of each panic's message again.
pub fn run_and_repeat(tests: &mut Command) -> Result<(), String> {
    let cannot = |error: std::io::Error| format!("cannot run the tests: {error}");
    let mut child = tests.stdout(Stdio::piped()).spawn().map_err(cannot)?;
    let output = BufReader::new(child.stdout.take().expect("it is piped"));
    let lines = output.split(b'\n').map_while(Result::ok);
    let lines = lines.map(|line| String::from_utf8_lossy(&line).into_owned());
    let repeated = panics(lines.inspect(|line| println!("{line}")));
    let passed = child.wait().map_err(cannot)?.success();
    repeated.iter().filter(|_| !passed).for_each(|line| eprintln!("{line}"));
    passed.then_some(()).ok_or_else(|| "the tests failed".to_owned())
}

fn panics(lines: impl Iterator<Item = String>) -> Vec<String> {
    let (mut found, mut wanted) = (Vec::new(), 0);
    for line in lines {
        if line.starts_with("thread '") && line.contains(" panicked at ") {
            wanted = LINES_OF_A_PANIC;
        } else if line.is_empty() || line.starts_with("note: ") {
            wanted = 0;
        }
        if wanted > 0 {
            wanted -= 1;
            found.push(line.chars().take(LONGEST_LINE).collect());
        }
    }
    found
}

#[test]
fn only_the_start_of_each_panic_is_repeated() {
    let output = "test a ... FAILED\n\nthread 'a' (7) panicked at a.rs:1:1:\nboom\nnote: run with\nits log\n\
                  thread 'b' (8) panicked at b.rs:2:2:\n1\n2\n3\n4\n5\n";
    let expected = [
        "thread 'a' (7) panicked at a.rs:1:1:",
        "boom",
        "thread 'b' (8) panicked at b.rs:2:2:",
        "1",
        "2",
        "3",
        "4",
    ];
    assert_eq!(panics(output.lines().map(String::from)), expected);
}
