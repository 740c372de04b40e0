//! `${CEL}` in labels and names: an expression means the same inside a template, and `*` matches as a plain model does.
//!
//! An input is a source, and after a NUL a candidate for it.

use serde_json::{Value, json};

use super::Target;
use crate::expression::{Expression, Template};

pub static TARGET: Target = Target {
    name: "template",
    check,
    seeds: &[
        "data-${owner.metadata.name}-*\0data-db-0",
        "*.rbd.*.com\0a.rbd.csi.com",
        "a*a*a\0aaa",
        "'a' // it's {\n + 'b'",
        r"r'a\' + '''it's}'''",
        "${owner.metadata.name // it's short}-0",
        "${owner.spec.star}${ {'k}': 7}['k}'] }",
        r#"owner.metadata.name + '\'}' + "{""#,
        "owner.spec.list.map(n, string(n * 2)).join('-').substring(1)",
        "owner.?spec.?none.orValue('x').matches('^x+$') ? 'a' : 'b'",
    ],
    words: "${|}|{|*|a|'|\"|'''|\"\"\"|r'|R\"|b'|\\|//|\n|\0| + |owner|object|.spec|[|]|(|)|é",
    changes: 300,
};

fn check(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let (source, candidate) = input.split_once('\0').unwrap_or((&input, ""));
    let owner = json!({"metadata": {"name": "db"}, "spec": {"star": "*${1}", "list": [1, 2]}});

    // The line break ends any comment.
    let inner = format!("{source}\n");
    if let Some(alone) =
        Expression::compile(&inner).ok().filter(|it| it.object_fields.paths().next().is_none())
    {
        let within = Template::compile(&format!("<${{{inner}}}>")).unwrap();
        assert_eq!(within.owner_fields(), alone.owner_fields);
        // A macro walks a map in any order, so two runs need not give the same text.
        let [within, alone] =
            [within.render(&owner), alone.text(&Value::Null, &owner).map(|it| format!("<{it}>"))];
        assert!(within.ok() == alone.ok() || source.contains('('), "{source:?}");
    }

    let Ok(template) = Template::compile(source) else { return assert!(source.contains("${")) };
    assert_eq!(template.literal(), (!source.contains("${")).then_some(source));
    let (Ok(text), Ok(fits)) = (template.render(&owner), template.glob(&owner)) else { return };
    if template.literal().is_some() {
        assert_eq!((&*text, fits(candidate)), (source, model(source, candidate)), "{candidate:?}");
    } else if !source.contains(['*', '(']) {
        assert_eq!(
            (fits(&text), fits(candidate)),
            (true, candidate == text),
            "only a written star is a wildcard"
        );
    }
}

/// `fits[n]` is whether the pattern so far matches the first `n` bytes.
fn model(pattern: &str, candidate: &str) -> bool {
    let mut fits = Vec::from_iter((0..=candidate.len()).map(|length| length == 0));
    for byte in pattern.bytes() {
        let mut next = vec![byte == b'*' && fits[0]];
        for (index, other) in candidate.bytes().enumerate() {
            next.push(if byte == b'*' {
                next[index] || fits[index + 1]
            } else {
                fits[index] && byte == other
            });
        }
        fits = next;
    }
    fits[candidate.len()]
}
