//! `#DW` lines: the parser agrees with the API server's rules, loses nothing, and lets no path escape.

use std::collections::HashSet;
use std::sync::LazyLock;

use unmoor_api::WorkflowState;
use unmoor_core::{items, text};
use unmoor_jobs::{Directive, Rejection, conflict};

use super::{Pattern, Target, schema_of};

pub static TARGET: Target = Target {
    name: "directive",
    check,
    seeds: &[
        "#DW jobdw type=xfs capacity=10GiB name=a-b profile=fast\n#DW copy_in source=/in destination=$DW_JOB_a-b/x",
        "#DW persistentdw name=db requires=x\n#DW copy_out source=$DW_PERSISTENT_db destination=/out/a.b",
        "#DW create_persistent\ttype=lustre capacity=1048576TiB name=db pool=p",
        "#DW destroy_persistent name=db",
        "#DW container name=x",
    ],
    words: "#DW |jobdw|copy_in|copy_out|name=|type=|raw|ext4|gfs2|capacity=|KB|MiB|0|9|=| |\t|\r|\x0b|\x0c|\u{a0}|\n|/|..|/../|\0|$|$DW_JOB_|-|_|é",
    changes: 600,
};

/// Each rule is `a`, `!a` or `!a || (b && c)` over patterns: one of its alternatives must hold in all its terms.
type Rule = Vec<Vec<(bool, Pattern)>>;

static RULES: LazyLock<Vec<Rule>> = LazyLock::new(|| {
    let term = |term: &str| (!term.starts_with('!'), Pattern::new(term.split('\'').nth(1).unwrap()));
    let rule = |rule: &str| rule.split(" || ").map(|all| all.split(" && ").map(term).collect()).collect();
    let schema = schema_of("Workflow", "dwDirectives");
    items(&schema["items"]["x-kubernetes-validations"]).map(|it| rule(text(&it["rule"]))).collect()
});

fn is_admitted(line: &str) -> bool {
    let holds = |(wanted, pattern): &(bool, Pattern)| pattern.matches(line) == *wanted;
    RULES.iter().all(|rule| rule.iter().any(|terms| terms.iter().all(holds)))
}

fn check(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let parsed = Vec::from_iter(input.split('\n').map(check_line));
    let sound = (0..parsed.len()).filter(|index| conflict(&parsed, *index).is_none());
    let (mut variables, mut paths) = (HashSet::new(), HashSet::new());
    for (variable, path) in
        sound.filter_map(|index| parsed[index].as_ref().ok()?.variable("/run", "ns", "job"))
    {
        assert!(variable.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_'), "{variable}");
        assert!(
            path.starts_with("/run/mounts/ns/job/") && path.split('/').count() == 7 && !path.contains('.')
        );
        assert!(variables.insert(variable) && paths.insert(path), "two directives share a mount");
    }
}

fn check_line(line: &str) -> Result<Directive, Rejection> {
    let parsed = Directive::parse(line);
    match &parsed {
        Ok(directive) => {
            assert!(is_admitted(line), "the API server would refuse {line:?}");
            assert_eq!(Directive::parse(&written(directive)), parsed);
        }
        Err(Rejection::Syntax(why)) => {
            assert!(!is_admitted(line), "the API server would take {line:?}: {why}")
        }
        Err(Rejection::CannotBeMet(_)) => {}
    }
    if let Ok(Directive::Copy(_, places)) = &parsed {
        for path in places.iter().map(|place| format!("{}/", place.path)) {
            assert!(path.starts_with('/') && !path.contains("/../") && !path.contains('\0'), "{path:?}");
        }
    }
    parsed
}

fn written(directive: &Directive) -> String {
    match directive {
        Directive::Job(storage) | Directive::Create(storage) => {
            let command = if matches!(directive, Directive::Job(_)) { "jobdw" } else { "create_persistent" };
            let (unit, suffix) = if storage.bytes % 1024 == 0 { (1024, "KiB") } else { (1000, "KB") };
            let profile = storage.profile.as_ref().map_or(String::new(), |name| format!("profile={name}"));
            let sort = format!("{:?}", storage.storage_type).to_lowercase();
            format!(
                "#DW {command} {profile} name={} type={sort} capacity={}{suffix}",
                storage.name,
                storage.bytes / unit
            )
        }
        Directive::Use(name) => format!("#DW persistentdw name={name}"),
        Directive::Destroy(name) => format!("#DW destroy_persistent name={name}"),
        Directive::Copy(state, places) => {
            let [from, to] = places.each_ref().map(|place| {
                place.variable.as_ref().map_or(String::new(), |variable| format!("${variable}")) + &place.path
            });
            let way = if *state == WorkflowState::DataIn { "in" } else { "out" };
            format!("#DW copy_{way} destination={to} source={from}")
        }
    }
}
