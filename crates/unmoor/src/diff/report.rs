//! What every format of `diff` says, and its exit code.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use serde::Serialize;
use unmoor_api::{parse_duration, readable_size};
use unmoor_core::kinds;
use unmoor_explain::diff::{Diff, Item};

use super::allow;
use crate::check::Failed;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum List {
    Destroyed,
    Recoverable,
    Stranded,
    Refused,
    Weakened,
    #[value(skip)]
    Unjudged,
    #[value(skip)]
    Kept,
}

#[derive(Serialize)]
pub struct Report {
    pub summary: String,
    #[serde(flatten)]
    pub diff: Diff,
    complete: bool,
    pub gaps: Vec<String>,
    #[serde(skip)]
    fail_on: Vec<List>,
}

impl List {
    pub fn title(self) -> String {
        if self == List::Unjudged { "Could not be judged".to_owned() } else { format!("{self:?}") }
    }

    /// What an item's advice is for.
    pub fn purpose(self) -> &'static str {
        match self {
            List::Destroyed | List::Recoverable | List::Stranded => "To keep the data",
            List::Weakened => "To keep the safeguard",
            List::Refused | List::Unjudged | List::Kept => "What to do",
        }
    }
}

pub fn size(bytes: u64) -> String {
    readable_size(bytes).replace(".0 ", " ")
}

pub fn counted(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

fn total(items: &[Item]) -> String {
    size(items.iter().map(|item| item.bytes).fold(0, u64::saturating_add))
}

fn holders(items: &[Item]) -> String {
    let claims = items.iter().filter(|item| item.kind == kinds::CLAIM.name()).count();
    let parts =
        [(claims, "claim"), (items.len() - claims, if claims > 0 { "other object" } else { "object" })];
    Vec::from_iter(
        parts.into_iter().filter(|(number, _)| *number > 0).map(|(number, noun)| counted(number, noun)),
    )
    .join(" and ")
}

fn summary(diff: &Diff, prunes: bool) -> String {
    let Diff { destroyed, recoverable, stranded, refused, weakened, unjudged, kept, gaps, note } = diff;
    let times = BTreeSet::from_iter(recoverable.iter().map(|item| item.recoverable_for.as_deref()));
    let time = times.iter().flatten().min_by_key(|time| parse_duration(time));
    let time = time
        .map(|time| format!(" for {}{time}", if times.len() > 1 { "at least " } else { "" }))
        .unwrap_or_default();
    let is_whole = unjudged.is_empty() && gaps.is_empty();
    let allowed = [destroyed, recoverable, stranded, refused, weakened, unjudged]
        .into_iter()
        .flatten()
        .filter(|item| item.allowed)
        .count();
    let rest = [
        (recoverable.len(), format!("{} recoverable{time}", total(recoverable))),
        (stranded.len(), format!("strands {} in {}", total(stranded), holders(stranded))),
        (refused.len(), format!("refused for {}", counted(refused.len(), "object"))),
        (weakened.len(), format!("weakens {}", counted(weakened.len(), "safeguard"))),
        (kept.len(), format!("{} kept", counted(kept.len(), "object"))),
        (unjudged.len(), format!("{} could not be judged", counted(unjudged.len(), "object"))),
        (gaps.len(), "not everything could be read".to_owned()),
        (allowed, format!("{allowed} allowed")),
    ];
    let rest = Vec::from_iter(rest.into_iter().filter(|(number, _)| *number > 0).map(|(_, part)| part));
    let first = match () {
        () if !destroyed.is_empty() => format!("Destroys {} in {}", total(destroyed), holders(destroyed)),
        () if !is_whole => "May destroy data".to_owned(),
        () if !rest.is_empty() => "Destroys nothing".to_owned(),
        () if prunes => "No storage is affected".to_owned(),
        () => "No storage is affected, if nothing is pruned (see --from)".to_owned(),
    };
    [vec![first], rest, Vec::from_iter(note.clone())].concat().join("; ")
}

impl Report {
    /// Without an old set, nothing `prunes`.
    pub fn new(diff: Diff, fail_on: &[List], prunes: bool) -> Report {
        let complete = diff.gaps.is_empty() && diff.unjudged.is_empty();
        Report {
            summary: summary(&diff, prunes),
            complete,
            gaps: diff.gaps.clone(),
            diff,
            fail_on: fail_on.to_vec(),
        }
    }

    /// Those that have items, the worst first.
    pub fn lists(&self) -> impl Iterator<Item = (List, &[Item])> {
        let Diff { destroyed, recoverable, stranded, refused, weakened, unjudged, kept, .. } = &self.diff;
        let all = [
            (List::Destroyed, destroyed),
            (List::Recoverable, recoverable),
            (List::Stranded, stranded),
            (List::Unjudged, unjudged),
            (List::Refused, refused),
            (List::Weakened, weakened),
            (List::Kept, kept),
        ];
        all.into_iter().map(|(list, items)| (list, &items[..])).filter(|(_, items)| !items.is_empty())
    }

    /// The items for which the check fails.
    pub fn failing(&self) -> impl Iterator<Item = (List, &Item)> {
        let checked = self.lists().filter(|(list, _)| *list == List::Unjudged || self.fail_on.contains(list));
        checked
            .flat_map(|(list, items)| items.iter().filter(|item| !item.allowed).map(move |item| (list, item)))
    }

    /// The flag that accepts them.
    pub fn allowance(&self) -> Option<String> {
        // A shell reads nothing in a name that the flag takes.
        let names =
            BTreeSet::from_iter(self.failing().map(|(_, item)| item.id()).filter(|id| allow::is_name(id)));
        (!names.is_empty()).then(|| format!("--allow {}", Vec::from_iter(names).join(",")))
    }

    pub fn check(&self) -> Result<()> {
        let (unjudged, found): (Vec<_>, Vec<_>) =
            self.failing().partition(|(list, _)| *list == List::Unjudged);
        let mut lists = Vec::from_iter(found.iter().map(|(list, _)| list.title().to_lowercase()));
        lists.dedup();
        if !found.is_empty() {
            bail!(Failed::found(format!("objects that are {}: {}", lists.join(" or "), found.len())));
        }
        if !unjudged.is_empty() || !self.gaps.is_empty() {
            bail!(Failed::unknown("not all that this change touches could be judged".to_owned()));
        }
        Ok(())
    }
}
