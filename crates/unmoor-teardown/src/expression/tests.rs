use serde_json::json;

use super::*;

fn object() -> Value {
    json!({
        "metadata": {"name": "data-db-0", "labels": {"a/b": "c"}},
        "spec": {"replicas": 2, "modes": ["rw", "ro"], "numbers": (0..1000).collect::<Vec<_>>()},
    })
}

fn owner() -> Value {
    json!({"metadata": {"name": "db"}, "spec": {"empty": "", "star": "*", "nested": "${1}"}})
}

fn holds(source: &str) -> Result<bool, String> {
    let expression = Expression::compile(source)?;
    let whole = expression.holds(&object(), &owner());
    let (object, owner) =
        (expression.object_fields.project(&object()), expression.owner_fields.project(&owner()));
    assert_eq!(
        expression.holds(&object, &owner),
        whole,
        "the fields found for {source} are not all it reads"
    );
    whole
}

#[test]
fn the_usual_forms_work_on_only_the_fields_they_read() {
    for source in [
        "object.spec.replicas + 1 == 3",
        "object.metadata.name.startsWith('data-' + owner.metadata.name)",
        "object.metadata.name.matches('^data-[a-z]+-[0-9]+$')",
        "object.metadata.labels['a/b'] == 'c' && 'a/b' in object.metadata.labels",
        "!has(object.spec.missing) && has(object.spec.modes)",
        "object.?status.?phase.orValue('none') == 'none'",
        "object.metadata.labels[?'x'].orValue('') == ''",
        "object.spec.modes.map(m, m.upperAscii()).filter(m, m != 'RO') == ['RW']",
        "object.spec.modes.exists(owner, owner == 'ro') && owner.metadata.name == 'db'",
        "[owner].all(owner, owner.metadata.name == 'db')",
        "object.spec.modes.exists_one(m, m == 'rw') && object.spec.modes[1] == 'ro'",
        "object.spec.modes.join('-').replace('-', '+').split('+').size() == 2",
        "object.spec.numbers.map(n, n * 2).all(n, n % 2 == 0)",
        "type(object.spec.replicas) == int && (object.spec.nope == 1 || true)",
    ] {
        assert_eq!(holds(source), Ok(true), "{source}");
    }
}

#[test]
fn a_mistake_is_quoted_with_its_position() {
    for (source, expected) in [
        ("object.spec.kind = 'x'", "`object.spec.kind = 'x'` at line 1, column 18"),
        ("true &&\n  objet.spec.x", "at line 2, column 3: `objet` is not known"),
        ("object.metadata.name.beginsWith('a')", "there is no function `beginsWith`"),
        ("object.spec.missing == 1", "`object.spec.missing == 1` failed: No such key: missing"),
        ("object.spec.replicas", "must give a bool, not int"),
        ("Foo{a: 1}", "not supported"),
    ] {
        let error = holds(source).unwrap_err();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
fn costly_expressions_are_cut_off() {
    let doubling = format!("['aaaaaaaa']{}.size() > 0", ".map(s, s + s + s + s + s + s + s + s)".repeat(12));
    let nesting = format!("[1]{}.size() > 0", ".map(x, [x, x, x, x, x, x, x, x])".repeat(12));
    let replacing = format!("['aaaaaaaa']{}.size() > 0", ".map(s, s.replace('', s))".repeat(8));
    let looping =
        "object.spec.numbers.exists(a, object.spec.numbers.exists(b, object.spec.numbers.exists(c, false)))";
    let matching = "object.spec.numbers.exists(n, 'a'.matches('b'))";
    for source in [&doubling, &nesting, &replacing, looping, matching] {
        let error = holds(source).unwrap_err();
        assert!(error.contains("costs more than the limit"), "{error}");
    }
}

#[test]
fn long_or_deep_expressions_are_refused() {
    assert!(holds(&"1 + ".repeat(300)).unwrap_err().contains("at most 1024 characters"));
    for source in
        ["(".repeat(500) + "1" + &")".repeat(500), "[".repeat(1000), "1+".repeat(500) + "1", "-(".repeat(500)]
    {
        assert!(holds(&source).is_err());
    }
}

#[test]
fn random_tokens_never_panic() {
    let tokens: Vec<&str> =
        "object owner . spec ( ) [ ] { } ? : , + - / % 0 1 1u 9223372036854775807 'é' b'a' ! == && in has size map all x"
            .split(' ')
            .collect();
    let mut random = fastrand::Rng::with_seed(1);
    let sources = (0..1500)
        .map(|_| (0..random.usize(1..7)).map(|_| tokens[random.usize(..tokens.len())]).collect::<Vec<_>>());
    let compiled = sources.filter_map(|source| Expression::compile(&source.join(" ")).ok());
    assert!(
        compiled.map(|expression| expression.holds(&object(), &owner())).filter(Result::is_err).count() > 20
    );
}

#[test]
fn a_template_fills_in_text_once() {
    let render = |source: &str| Template::compile(source)?.render(&owner());
    assert_eq!(render("a-${owner.metadata.name}-${ {'k}': 7}['k}'] }"), Ok("a-db-7".to_owned()));
    assert_eq!(render("${owner.spec.nested}"), Ok("${1}".to_owned()));
    assert!(render("x-${owner.spec.empty}").unwrap_err().contains("gave an empty string"));
    assert!(render("ab${owner").unwrap_err().contains("column 3: `${` is never closed"));
    assert!(render("${object.metadata.name}").unwrap_err().contains("only `where` can"));
}

#[test]
fn only_a_star_that_the_author_wrote_is_a_wildcard() {
    let fits = |pattern: &str, text: &str| Template::compile(pattern).unwrap().glob(&owner()).unwrap()(text);
    assert!(fits("*.rbd.csi.ceph.com", "storage.rbd.csi.ceph.com"));
    assert!(fits("${owner.metadata.name}-*-x*", "db-1-x"));
    assert!(!fits("*.rbd.csi.ceph.com", "rbd.csi.ceph.com"));
    assert!(!fits("a*a", "a"));
    assert!(!fits("${owner.spec.star}", "anything"));
}

#[test]
fn a_pattern_means_the_same_on_ascii_and_on_other_text() {
    for (source, expected) in [
        (r"'data-db-0'.matches('^[\\w.-]{1,63}-db-\\d+$')", true),
        (r"'dätä-db-0'.matches('^[\\w.-]{1,63}-db-\\d+$')", true),
        (r"'abc'.matches('^\\pL+$')", true),
        (r"matches('a b', '^\\w+$')", false),
        ("'é'.matches('^.$')", true),
    ] {
        assert_eq!(holds(source), Ok(expected), "{source}");
    }
    assert!(holds("'a'.matches('(')").unwrap_err().contains("unclosed group"));
}

#[test]
fn an_everyday_pattern_is_little_work_on_300_names_and_a_huge_one_for_each_is_stopped() {
    let effort = |pattern: &str| {
        let expression = Expression::compile(&format!("object.metadata.name.matches({pattern})")).unwrap();
        let holds =
            |n: usize| expression.holds(&json!({"metadata": {"name": format!("data-db-{n}")}}), &Value::Null);
        effort::capped(|| (0..300).all(|n| holds(n) == Ok(true)))
    };
    assert_eq!(effort(r"r'^[\w.-]{1,63}-db-\d+$'"), Ok(true));
    assert!(effort(r"r'^[\pL.-]{0,63}' + object.metadata.name").is_err());
}

#[test]
fn a_name_is_narrowed_only_by_what_the_whole_expression_demands() {
    let prefixes = |source: &str| {
        let source = source.replace("NAME", "object.metadata.name");
        Expression::compile(&source).unwrap().name_prefixes(&owner()).map(|all| all.join(" "))
    };
    for (source, expected) in [
        ("NAME.startsWith('data-' + owner.metadata.name)", Some("data-db")),
        ("object.spec.x == 1 && 'a' == NAME", Some("a")),
        ("NAME == 'a' || (NAME.startsWith('b') && true)", Some("a b")),
        ("['a', 'b'].map(t, t + '-').exists(s, NAME.startsWith(s) && size(NAME) > 3)", Some("a- b-")),
        ("[].exists(s, NAME.startsWith(s))", Some("")),
        ("NAME.startsWith('a') || object.spec.x == 1", None),
        ("!NAME.startsWith('a')", None),
        ("[].all(s, NAME.startsWith(s))", None),
        ("NAME.startsWith(object.kind)", None),
        ("NAME.startsWith(owner.spec.missing)", None),
        ("[owner].exists(object, NAME.startsWith('d'))", None),
        ("has(NAME) == true", None),
        ("owner.metadata.name.startsWith('d')", None),
    ] {
        assert_eq!(prefixes(source).as_deref(), expected, "{source}");
    }
}
