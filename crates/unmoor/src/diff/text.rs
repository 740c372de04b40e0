//! `diff` for a terminal.

use super::report::{List, Report, size};
use crate::terminal::{self, BAD, BOLD, GOOD, PLAIN, WAITING};

pub fn print(report: &Report) {
    let style = match report.lists().next() {
        Some((List::Destroyed, _)) => BAD,
        None | Some((List::Kept, _)) if report.gaps.is_empty() => GOOD,
        _ => WAITING,
    };
    terminal::line(style, &report.summary);
    for (list, items) in report.lists() {
        terminal::line(PLAIN, "");
        terminal::line(BOLD, &format!("{} ({}):", list.title(), items.len()));
        for item in items {
            let notes =
                [(item.bytes > 0).then(|| size(item.bytes)), item.allowed.then(|| "allowed".to_owned())];
            let notes = String::from_iter(notes.into_iter().flatten().map(|note| format!(", {note}")));
            terminal::line(PLAIN, &format!("  {}{notes}", item.object().seen_from("")));
            terminal::line(PLAIN, &format!("    {}: {}", item.place, item.cause));
            if let Some(advice) = item.advice.as_ref().filter(|_| !item.allowed) {
                terminal::spans(&[
                    (WAITING, &format!("    {}", list.purpose())),
                    (PLAIN, &format!(": {advice}")),
                ]);
            }
        }
    }
    let gaps = (!report.gaps.is_empty()).then(|| ("Incomplete", report.gaps.join("; ")));
    for (label, text) in
        gaps.into_iter().chain(report.allowance().map(|flag| ("If this is intended, add", flag)))
    {
        terminal::line(PLAIN, "");
        terminal::spans(&[(WAITING, label), (PLAIN, &format!(": {text}"))]);
    }
}
