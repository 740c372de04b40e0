//! Relative links, and the headings that they name.

use pulldown_cmark::{Event, Tag, TagEnd};

use super::{Page, assert_none, repository};

/// As GitHub makes them from headings.
fn anchors(page: &Page) -> Vec<String> {
    let mut anchors = Vec::new();
    let mut events = page.parser();
    while events.any(|event| matches!(event, Event::Start(Tag::Heading { .. }))) {
        let heading = events.by_ref().take_while(|event| !matches!(event, Event::End(TagEnd::Heading(_))));
        let words = heading.filter_map(|event| match event {
            Event::Text(text) | Event::Code(text) => Some(text.to_lowercase().replace(' ', "-")),
            _ => None,
        });
        anchors
            .push(words.collect::<String>().replace(|c: char| !c.is_alphanumeric() && !"-_".contains(c), ""));
    }
    anchors
}

fn broken_links(page: &Page) -> Vec<String> {
    let links = page.parser().into_offset_iter().filter_map(|(event, range)| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some((dest_url, range.start))
        }
        _ => None,
    });
    let leads_somewhere = |link: &str| {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let path = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
        repository().join(&path).exists()
            && (anchor.is_empty() || anchors(&Page::read(path)).contains(&anchor.to_owned()))
    };
    let broken = links.filter(|(link, _)| !link.contains(':') && !leads_somewhere(link));
    broken.map(|(link, offset)| format!("{}: {link} leads nowhere", page.at(offset))).collect()
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    assert_none(&Page::all().iter().flat_map(broken_links).collect::<Vec<_>>());
}

#[test]
fn a_missing_file_or_heading_is_found() {
    let text = "[a](../LICENSE) [b](policies.md#a-claims-users) [c](https://example.com/none.md)\n\
        [d](none.md) [e](policies.md#none)";
    assert_eq!(
        broken_links(&Page { path: "docs/new.md".into(), text: text.into() }),
        ["docs/new.md:2: none.md leads nowhere", "docs/new.md:2: policies.md#none leads nowhere"]
    );
}
