//! Which volume a restore takes for each claim's name.

use jiff::Timestamp;
use unmoor_api::{RestoreOrder, TrashEntry, TrashState};

#[derive(Default)]
pub struct Wanted {
    /// `--volume`
    pub volumes: Vec<String>,
    pub since: Option<Timestamp>,
    pub replace: bool,
    pub is_namespace: bool,
}

#[derive(Debug, Default)]
pub struct Choice {
    /// Several of one name are for the person to choose from.
    pub taken: Vec<TrashEntry>,
    /// Each with the reason as its note.
    pub left: Vec<TrashEntry>,
}

impl Wanted {
    /// `entries` are sorted. `begun` are the restores whose claims exist, under their old names.
    pub fn choose(&self, entries: &[TrashEntry], begun: &[RestoreOrder]) -> Choice {
        let mut choice = Choice::default();
        for same in entries.chunk_by(|a, b| a.claim == b.claim) {
            let begun = begun.iter().find(|order| order.claim == same[0].claim);
            for (entry, cause) in same.iter().zip(self.causes(same, begun)) {
                match cause {
                    None => choice.taken.push(entry.clone()),
                    Some(note) => choice.left.push(TrashEntry { note: note.to_owned(), ..entry.clone() }),
                }
            }
        }
        choice
    }

    /// For each volume of one name, why it is left where it is.
    fn causes<'a>(&self, same: &'a [TrashEntry], begun: Option<&RestoreOrder>) -> Vec<Option<&'a str>> {
        let only = |is_it: &dyn Fn(&TrashEntry) -> bool, others: &'static str| {
            Vec::from_iter(same.iter().map(|entry| (!is_it(entry)).then_some(others)))
        };
        let is_named = |entry: &TrashEntry| self.volumes.contains(&entry.volume);
        if same.iter().any(is_named) {
            return only(&is_named, "another volume was chosen");
        }
        // Or a second run would swap the displaced volume back in.
        if let Some(order) = begun {
            return only(
                &|entry| entry.volume == order.volume,
                "its claim has been restored from another volume",
            );
        }
        let is_reserved = |entry: &TrashEntry| entry.state == TrashState::Restoring;
        if same.iter().any(is_reserved) {
            return only(&is_reserved, "a restore of another volume is under way");
        }
        let causes = Vec::from_iter(same.iter().map(|entry| match self.since {
            Some(since) if entry.deleted_at.is_none_or(|deleted| deleted.as_second() < since.as_second()) => {
                Some("it was deleted earlier")
            }
            _ if entry.state == TrashState::Held && !self.replace && self.is_namespace => {
                Some("its claim has yet to go, so it takes --replace")
            }
            _ => None,
        }));
        // One that was deleted earlier may be the real one, so it is still a choice beside a later one.
        let mut open = same.iter().zip(&causes).filter(|(_, cause)| cause.is_none());
        if self.is_namespace && self.since.is_none() && open.all(|(entry, _)| entry.left_out.is_some()) {
            return same
                .iter()
                .zip(causes)
                .map(|(entry, cause)| cause.or(entry.left_out.as_deref()))
                .collect();
        }
        causes
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn entry(claim: &str, volume: &str, state: &str, hour: u32, left_out: bool) -> TrashEntry {
        let entry = json!({
            "volume": volume, "volumeUID": volume, "namespace": "shop", "claim": claim, "storageClass": "", "bytes": 1,
            "state": state, "deletedAt": format!("2027-01-05T{hour:02}:00:00Z"), "leftOut": left_out.then_some("earlier"),
        });
        serde_json::from_value(entry).unwrap()
    }

    fn taken(wanted: &Wanted, entries: &[TrashEntry], begun: &[RestoreOrder]) -> Vec<String> {
        wanted.choose(entries, begun).taken.into_iter().map(|entry| entry.volume).collect()
    }

    #[test]
    fn a_namespace_leaves_out_what_went_before_it_unless_that_rivals_a_later_volume() {
        let entries = [
            entry("data", "real", "InTrash", 9, true),
            entry("data", "empty", "InTrash", 11, false),
            entry("logs", "logs", "InTrash", 11, false),
            entry("old", "old", "InTrash", 8, true),
        ];
        let whole = || Wanted { is_namespace: true, ..Wanted::default() };
        assert_eq!(taken(&whole(), &entries, &[]), ["real", "empty", "logs"]);
        let named = Wanted { volumes: vec!["real".into(), "old".into()], ..whole() };
        assert_eq!(taken(&named, &entries, &[]), ["real", "logs", "old"]);
        let since = Wanted { since: "2027-01-05T10:00:00Z".parse().ok(), ..whole() };
        assert_eq!(taken(&since, &entries, &[]), ["empty", "logs"]);
    }

    #[test]
    fn a_second_run_goes_on_with_the_same_volume_and_never_swaps_back() {
        let replace = Wanted { replace: true, ..Wanted::default() };
        let halfway = [entry("data", "old", "Restoring", 9, false), entry("data", "new", "Held", 10, true)];
        assert_eq!(taken(&replace, &halfway, &[]), ["old"]);
        let done = RestoreOrder { claim: "data".into(), volume: "old".into(), ..RestoreOrder::default() };
        assert_eq!(taken(&replace, &[entry("data", "new", "InTrash", 10, true)], &[done]), [""; 0]);
    }

    #[test]
    fn a_claim_that_has_yet_to_go_is_a_choice_and_a_namespace_takes_it_only_with_replace() {
        let entries = [entry("data", "old", "InTrash", 9, false), entry("data", "new", "Held", 10, false)];
        assert_eq!(taken(&Wanted::default(), &entries, &[]), ["old", "new"]);
        let whole = Wanted { is_namespace: true, ..Wanted::default() };
        assert_eq!(taken(&whole, &entries, &[]), ["old"]);
        assert_eq!(taken(&Wanted { replace: true, ..whole }, &entries, &[]), ["old", "new"]);
    }
}
