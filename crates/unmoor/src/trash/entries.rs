//! Names and shows entries of the trash.

use anyhow::{Result, bail};
use jiff::{SignedDuration, Timestamp};
use unmoor_api::{TrashEntry, parse_duration, precise_duration, readable_size};
use unmoor_core::kinds;

use crate::clock;
use crate::session::Session;
use crate::terminal;

pub fn show(entries: &[TrashEntry]) {
    let now = clock::now();
    let between = |from: Option<Timestamp>, to: Option<Timestamp>, suffix: &str| {
        from.zip(to).map_or("-".to_owned(), |(from, to)| precise_duration(to.duration_since(from)) + suffix)
    };
    let row = |entry: &TrashEntry| {
        let TrashEntry { namespace, claim, volume, note, .. } = entry.clone();
        vec![
            namespace,
            claim,
            volume,
            readable_size(entry.bytes),
            between(entry.deleted_at, Some(now), " ago"),
            between(entry.bound_at, entry.deleted_at, ""),
            format!("{:?}", entry.state),
            between(Some(now), entry.expires, ""),
            note,
        ]
    };
    let heading = ["NAMESPACE", "CLAIM", "VOLUME", "SIZE", "DELETED", "BOUND FOR", "STATE", "LEFT", "NOTE"];
    let heading = heading.map(String::from).to_vec();
    if !entries.is_empty() {
        terminal::table(&[heading].into_iter().chain(entries.iter().map(row)).collect::<Vec<_>>());
    }
}

/// The volumes of one name stand together, the oldest first.
pub fn sorted(mut entries: Vec<TrashEntry>) -> Vec<TrashEntry> {
    entries.sort_by_cached_key(|it| (it.namespace.clone(), it.claim.clone(), it.deleted_at, it.bound_at));
    entries
}

pub fn total_bytes<'a>(entries: impl IntoIterator<Item = &'a TrashEntry>) -> u64 {
    entries.into_iter().fold(0, |sum, entry| entry.bytes.saturating_add(sum))
}

/// What a command was pointed at.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Claim,
    Volume,
    Namespace,
}

impl Sort {
    pub fn of(word: &str, session: &Session) -> Result<Sort> {
        Ok(match &session.only_kind(word)?.kind {
            kind if *kind == *kinds::CLAIM => Sort::Claim,
            kind if *kind == *kinds::VOLUME => Sort::Volume,
            kind if *kind == *kinds::NAMESPACE => Sort::Namespace,
            kind => bail!("the trash holds no {}; name a pvc, a pv or a namespace", kind.name()),
        })
    }

    /// `namespace` is that of a claim.
    pub fn selects(self, namespace: &str, name: &str, entry: &TrashEntry) -> bool {
        match self {
            Sort::Claim => entry.namespace == namespace && entry.claim == name,
            Sort::Volume => entry.volume == name,
            Sort::Namespace => entry.namespace == name,
        }
    }
}

/// Refuses if one claim's name stands for several volumes.
pub fn one_for_each_name(entries: &[TrashEntry], how: &str) -> Result<()> {
    let same_name = entries.chunk_by(|a, b| (&a.namespace, &a.claim) == (&b.namespace, &b.claim));
    let choices: Vec<TrashEntry> = same_name.filter(|same| same.len() > 1).flatten().cloned().collect();
    if !choices.is_empty() {
        show(&choices);
        bail!("nothing was changed: several volumes had the same claim name; choose with {how}");
    }
    Ok(())
}

/// For `--to`.
pub fn place(text: &str) -> Result<(String, String), &'static str> {
    let is_name = |part: &str| crate::agent::node_name(part).is_ok();
    let parts = text.split_once('/').filter(|(namespace, name)| is_name(namespace) && is_name(name));
    parts
        .map(|(namespace, name)| (namespace.to_owned(), name.to_owned()))
        .ok_or("expected NAMESPACE/NAME, such as shop/data-old")
}

/// For `--since`. A duration counts back from the cluster's time, which is not known until it has answered.
#[derive(Clone, Copy)]
pub enum Moment {
    Ago(SignedDuration),
    At(Timestamp),
}

impl Moment {
    pub fn parse(text: &str) -> Result<Moment, &'static str> {
        let moment = parse_duration(text).map(Moment::Ago).or(text.parse().ok().map(Moment::At));
        moment.ok_or("expected a duration such as 30m, or a time such as 2027-01-05T10:00:00Z")
    }

    pub fn time(self) -> Timestamp {
        match self {
            Moment::Ago(span) => clock::now().saturating_sub(span).unwrap_or(Timestamp::MIN),
            Moment::At(time) => time,
        }
    }
}
