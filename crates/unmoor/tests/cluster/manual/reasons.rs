//! `docs/reasons.md`

use std::collections::BTreeSet;

use unmoor_api::Reason;

use super::Page;

#[test]
fn every_reason_has_a_row_with_its_meaning_and_what_to_do() {
    let page = Page::read("docs/reasons.md");
    let mut listed = BTreeSet::new();
    for row in page.text.lines().filter(|line| line.starts_with("| `")) {
        let cells: Vec<&str> = row.trim_matches('|').split('|').map(str::trim).collect();
        assert!(cells.len() == 3 && !cells.contains(&""), "three cells are needed: {row}");
        listed.insert(cells[0].trim_matches('`'));
    }
    let all: BTreeSet<&str> = Reason::ALL.iter().map(|reason| reason.as_str()).collect();
    assert_eq!(&all - &listed, BTreeSet::new(), "missing from docs/reasons.md");
    assert_eq!(&listed - &all, BTreeSet::new(), "in docs/reasons.md, but no reason");
}
