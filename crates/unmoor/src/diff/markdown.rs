//! `diff` as a comment on a pull request. Text from a file or a cluster is never read as Markdown or Mermaid.

use unmoor_explain::Reference;
use unmoor_explain::diff::Item;

use super::report::{Report, size};
use crate::terminal::inert;

/// GitHub takes 65,536 characters. The rest is for the graph.
const TABLE_BYTES: usize = 40_000;
const CELL_CHARS: usize = 1000;
const ROWS_PER_LIST: usize = 50;
const GRAPH_ITEMS: usize = 15;
const FLAG_BYTES: usize = 2000;

pub fn render(report: &Report) -> String {
    let mut page = format!("**{}**\n", prose(&report.summary));
    for (list, items) in report.lists() {
        page += &format!(
            "\n#### {}\n\n| Object | Size | File | Cause | {} |\n|---|---|---|---|---|\n",
            list.title(),
            list.purpose()
        );
        let mut shown = 0;
        while shown < items.len().min(ROWS_PER_LIST) && (shown == 0 || page.len() < TABLE_BYTES) {
            page += &row(&items[shown]);
            shown += 1;
        }
        if shown < items.len() {
            page += &format!("\nAnd {} more, which `-o json` lists.\n", items.len() - shown);
        }
    }
    if !report.diff.destroyed.is_empty() {
        page += &format!("\n```mermaid\n{}```\n", graph(&report.diff.destroyed));
    }
    if !report.gaps.is_empty() {
        page += &format!("\nIncomplete: {}\n", prose(&report.gaps.join("; ")));
    }
    if let Some(flag) = report.allowance().filter(|flag| flag.len() <= FLAG_BYTES) {
        page += &format!(
            "\nIf this is intended, add {}, or put those names in the file of `--allow-file`.\n",
            code(&flag)
        );
    }
    page
}

fn row(item: &Item) -> String {
    let object = code(&item.object().to_string())
        + &if item.namespace.is_empty() { String::new() } else { format!(" in {}", code(&item.namespace)) };
    let advice = match item.advice.as_deref().unwrap_or_default() {
        _ if item.allowed => "Allowed".to_owned(),
        advice => match [": kubectl ", ": unmoor "].iter().filter_map(|start| advice.find(start)).min() {
            Some(end) => format!("{}: {}", prose(&advice[..end]), code(&advice[end + 2..])),
            None => prose(advice),
        },
    };
    let bytes = if item.bytes > 0 { size(item.bytes) } else { String::new() };
    format!(
        "| {object} | {bytes} | {} | {} | {advice} |\n",
        code(&item.place.to_string()),
        prose(&item.cause)
    )
}

fn shortened(text: &str) -> String {
    let text = inert(text);
    if text.chars().count() > CELL_CHARS {
        text.chars().take(CELL_CHARS).chain(['…']).collect()
    } else {
        text
    }
}

/// Text that a code span cannot hold in a table is written as prose.
fn code(text: &str) -> String {
    let shown = shortened(text);
    if shown.contains(['`', '|', '\\', '<']) || shown.trim().is_empty() {
        prose(text)
    } else {
        format!("`{shown}`")
    }
}

/// A site makes links and mentions of text that is escaped too, so a word joiner breaks those.
fn prose(text: &str) -> String {
    let mut escaped = String::new();
    for c in shortened(text).chars() {
        match c {
            '@' | '#' | '!' => escaped += &format!("&#{};&#8288;", c as u32),
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '&' => escaped += "&amp;",
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '{' | '}' | '%' => {
                escaped += &format!("&#{};", c as u32)
            }
            _ => escaped.push(c),
        }
    }
    escaped.replace("://", ":&#8288;//").replace("www.", "www&#8288;.")
}

/// From each changed object to the data that goes with it.
fn graph(destroyed: &[Item]) -> String {
    let (mut nodes, mut lines): (Vec<Reference>, Vec<String>) = Default::default();
    for item in destroyed.iter().take(GRAPH_ITEMS) {
        let file = Reference {
            kind: String::new(),
            api_version: String::new(),
            namespace: String::new(),
            name: item.place.file.clone(),
        };
        let mut above: Option<usize> = None;
        for object in [file].into_iter().chain(item.through.iter().cloned()).chain([item.object()]) {
            let number = nodes.iter().position(|known| *known == object).unwrap_or_else(|| {
                let name =
                    label(&if object.kind.is_empty() { object.name.clone() } else { object.seen_from("") });
                let end = if object == item.object() {
                    format!(", {}\"]:::destroyed", size(item.bytes))
                } else {
                    "\"]".to_owned()
                };
                lines.push(format!("n{}[\"{name}{end}", nodes.len()));
                nodes.push(object);
                nodes.len() - 1
            });
            lines.extend(
                above
                    .replace(number)
                    .map(|above| format!("n{above} --> n{number}"))
                    .filter(|edge| !lines.contains(edge)),
            );
        }
    }
    lines.extend(
        (destroyed.len() > GRAPH_ITEMS)
            .then(|| format!("more[\"and {} more\"]:::destroyed", destroyed.len() - GRAPH_ITEMS)),
    );
    lines.push("classDef destroyed fill:#fdd,stroke:#c00,color:#000".to_owned());
    format!("flowchart LR\n{}", String::from_iter(lines.iter().map(|line| format!("  {line}\n"))))
}

/// Mermaid reads `#35;` as that character.
fn label(text: &str) -> String {
    let escape = |c: char| {
        if c.is_alphanumeric() || " -./".contains(c) { c.to_string() } else { format!("#{};", c as u32) }
    };
    inert(text).chars().take(120).map(escape).collect()
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag};
    use unmoor_explain::diff::{Diff, Place};

    use super::*;
    use crate::diff::report::List;

    const HOSTILE: &str =
        "a\"] --> x[`|\n```\n# <img src=x> [l](https://a.example) **b** @team #1 $x$ %%{init}%% \\";

    fn item(name: &str) -> Item {
        let [api_version, kind, namespace, name, cause] =
            ["v1", "PersistentVolumeClaim", "shop", name, name].map(String::from);
        let (place, advice) = (Place::named(name.clone()), Some(format!("{name}: kubectl {name}")));
        Item {
            api_version,
            kind,
            namespace,
            name,
            bytes: 1 << 30,
            cause,
            place,
            through: Vec::new(),
            recoverable_for: None,
            advice,
            allowed: false,
        }
    }

    fn page(destroyed: Vec<Item>) -> String {
        render(&Report::new(Diff { destroyed, ..Diff::default() }, &[List::Destroyed], true))
    }

    #[test]
    fn names_and_reasons_stay_text() {
        let tags = |page: &str| {
            let events = Parser::new_ext(page, Options::all())
                .filter(|event| !matches!(event, Event::Text(_) | Event::Code(_) | Event::End(_)));
            Vec::from_iter(
                events
                    .filter(|event| *event != Event::Start(Tag::Paragraph))
                    .map(|event| format!("{event:?}")),
            )
        };
        let hostile = page(vec![item(HOSTILE)]);
        assert_eq!(tags(&hostile), tags(&page(vec![item("data")])));
        let shown =
            String::from_iter(Parser::new_ext(&hostile, Options::ENABLE_TABLES).filter_map(|event| {
                if let Event::Text(text) = event { Some(text.to_string()) } else { None }
            }));
        assert!(
            shown.replace('\u{2060}', "").contains(&inert(HOSTILE))
                && !shown.contains("@team")
                && !shown.contains("https://"),
            "{shown}"
        );
        let graph = graph(&[item(HOSTILE)]);
        assert_eq!(
            (graph.lines().count(), graph.matches('"').count(), graph.matches("-->").count()),
            (5, 4, 1),
            "{graph}"
        );
        assert!(!graph.contains(['`', '<', '%']), "{graph}");
    }

    #[test]
    fn a_large_change_fits_in_a_comment() {
        let page = page((0..5000).map(|number| item(&format!("{}{number}", "a".repeat(240)))).collect());
        assert!(
            page.len() < 65_536 && page.contains("in 5000 claims") && page.contains("more, which"),
            "{}",
            page.len()
        );
    }
}
