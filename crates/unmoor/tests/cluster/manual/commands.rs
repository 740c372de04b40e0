//! The command lines of `unmoor` in shell blocks.

use std::process::{Command, Stdio};

use super::{assert_none, blocks};
use crate::world::*;

const SPELLINGS: [&[&str]; 4] =
    [&["unmoor"], &["kubectl", "unmoor"], &["kubectl-unmoor"], &["cargo", "run", "--"]];

/// The arguments of each call in a script.
fn calls(script: &str) -> Vec<Vec<String>> {
    let script = script.replace("\\\n", " ").replace("$(", "$( ; ").replace([')', ';'], " ; ");
    let mut calls = Vec::new();
    for words in script.lines().filter_map(shlex::split) {
        for command in words.split(|word| ["|", "||", "&&", "&", ";"].contains(&word.as_str())) {
            let command = command.iter().map(String::as_str);
            let command: Vec<&str> = command
                .skip_while(|word| ["$", "sudo"].contains(word) || word.contains('='))
                .take_while(|word| !word.trim_start_matches('2').starts_with(['<', '>']))
                .collect();
            let arguments = SPELLINGS.iter().find_map(|spelling| command.strip_prefix(*spelling));
            calls.extend(arguments.map(|arguments| arguments.iter().map(|word| word.to_string()).collect()));
        }
    }
    calls
}

/// clap checks each argument as it comes to it, and a `--help` at the end keeps the command from running.
fn mistake(arguments: &[String]) -> Option<String> {
    let flags = arguments.iter().take_while(|word| *word != "--");
    let mut command = Command::new(BINARY);
    let output = command
        .args(flags)
        .arg("--help")
        .env("KUBECONFIG", "/dev/null")
        .stdin(Stdio::null())
        .output()
        .unwrap();
    let error = stderr(&output).lines().next().unwrap_or_default().to_owned();
    let is_a_variable = error.contains("invalid value") && error.contains('$');
    (!output.status.success() && !is_a_variable).then_some(error)
}

#[test]
fn every_command_and_flag_exists() {
    let (mut problems, mut checked) = (Vec::new(), 0);
    for block in blocks(&["sh", "bash", "shell", "console"]) {
        // The other lines of a session are output.
        let typed = block.code.lines().filter(|line| block.info != "console" || line.starts_with("$ "));
        for call in calls(&typed.collect::<Vec<_>>().join("\n")) {
            checked += 1;
            problems.extend(
                mistake(&call).map(|error| format!("{}: unmoor {}: {error}", block.at, call.join(" "))),
            );
        }
    }
    assert_none(&problems);
    assert!(checked >= 5, "only {checked} were found");
}

#[test]
fn a_wrong_command_or_flag_is_found_wherever_the_call_stands() {
    let script = "unmoor rbac -f 'a b.yaml' | kubectl apply --wrong  # unmoor wrong\n\
        A=1 kubectl unmoor wrong\n\
        cat x && unmoor abandon pvc/a -n shop \\\n --wrong >log\n\
        all=$(unmoor crds -w)\n\
        kubectl get unmoor --wrong";
    let mistakes: Vec<_> = calls(script).iter().map(|call| mistake(call)).collect();
    assert_eq!((mistakes.len(), &mistakes[0]), (4, &None));
    for (mistake, word) in mistakes[1..].iter().zip(["'wrong'", "'--wrong'", "'-w'"]) {
        assert_says(mistake.as_ref().unwrap(), word);
    }
}
