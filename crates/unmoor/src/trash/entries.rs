//! Chooses and shows entries of the trash.

use anyhow::{Result, bail};
use jiff::Timestamp;
use unmoor_api::{readable_duration, readable_size};
use unmoor_core::kinds;
use unmoor_teardown::trash::{self, Entry};

use crate::session::Session;
use crate::terminal;

pub fn time_left(entry: &Entry) -> String {
    entry
        .expires
        .map_or("-".to_owned(), |expires| readable_duration(expires.duration_since(Timestamp::now())))
}

pub fn show(entries: &[Entry]) {
    let row = |entry: &Entry| {
        let Entry { namespace, claim, volume, note, .. } = entry.clone();
        vec![
            namespace,
            claim,
            volume,
            readable_size(entry.bytes),
            format!("{:?}", entry.state),
            time_left(entry),
            note,
        ]
    };
    let heading =
        ["NAMESPACE", "CLAIM", "VOLUME", "SIZE", "STATE", "LEFT", "NOTE"].map(String::from).to_vec();
    terminal::table(&[heading].into_iter().chain(entries.iter().map(row)).collect::<Vec<_>>());
}

/// What a command was pointed at.
#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Claim,
    Volume,
    Namespace,
}

/// The volumes with no claim that `KIND/NAME` stands for.
pub async fn select(session: &Session, (word, name): (&str, &str)) -> Result<(Sort, Vec<Entry>)> {
    let sort = match &session.only_kind(word)?.kind {
        kind if *kind == *kinds::CLAIM => Sort::Claim,
        kind if *kind == *kinds::VOLUME => Sort::Volume,
        kind if *kind == *kinds::NAMESPACE => Sort::Namespace,
        kind => bail!("the trash holds no {}; name a pvc, a pv or a namespace", kind.name()),
    };
    let mut entries = session.ask(|view| trash::list(sort != Sort::Namespace, view)).await?;
    entries.retain(|entry| match sort {
        Sort::Claim => entry.namespace == session.namespace && entry.claim == name,
        Sort::Volume => entry.volume == name,
        Sort::Namespace => entry.namespace == name,
    });
    Ok((sort, entries))
}

/// Refuses if one claim's name stands for several volumes.
pub fn one_for_each_name(entries: &[Entry], how: &str) -> Result<()> {
    let same_name = entries.chunk_by(|a, b| (&a.namespace, &a.claim) == (&b.namespace, &b.claim));
    let choices: Vec<Entry> = same_name.filter(|same| same.len() > 1).flatten().cloned().collect();
    if !choices.is_empty() {
        show(&choices);
        bail!("nothing was changed: several volumes had the same claim name; choose with {how}");
    }
    Ok(())
}
