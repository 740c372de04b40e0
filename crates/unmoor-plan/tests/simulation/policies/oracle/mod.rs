//! Checks the five promises from the API server's own history, with none of the planners' logic.
//!
//! What a write's preconditions cover must hold at the very moment. Anything else can change after the
//! last live check, so it counts against a write only if it held from the draft right up to the write.

pub mod at_rest;
mod deletes;
mod history;
mod record;
mod writes;

use unmoor_core::Action;

use crate::cluster::{Refusal, Server, State, api};
use crate::policies::manifests::*;
use crate::programs::Round;

/// Carries out one of the operator's writes, and panics if that broke a promise.
pub fn watch_over(server: &mut Server, round: &Round, action: &Action) -> api::Answer {
    let revision = server.revision();
    let answer = api::write(server, action);
    assert!(!matches!(answer, Err(Refusal::Invalid)), "{action:?} is invalid");
    let answer = answer?;
    let target = action.target();
    assert!(server.revision() > revision, "a write to {} changed nothing", target.name);
    let change = &server.log[revision];
    let hit = change.old.as_ref().map_or("", |old| &old.uid);
    assert!(hit == target.uid, "Never the wrong one: a write for {} hit {}", target.uid, change.object);
    let window = Window { server, round };
    let events = match (change.object.kind.as_str(), &change.old) {
        (CLAIM | CONFIG, Some(old)) if action.is_delete() => deletes::check(&window, old),
        (OWNER | POLICY | ROLE | RECORD | SLICE, _) => writes::check(&window, change, action),
        _ => panic!("Never the wrong one: {} is not the operator's to write", change.object),
    };
    events.into_iter().for_each(|event| server.coverage.note(event));
    Ok(answer)
}

/// The time from a draft up to the write that has just happened.
struct Window<'a> {
    server: &'a Server,
    round: &'a Round,
}

impl Window<'_> {
    /// The objections that held at every moment.
    fn throughout(&self, objections: impl Fn(&State) -> Vec<String>) -> Vec<String> {
        let (mut standing, mut after_the_write) = (None::<Vec<String>>, true);
        self.server.walk_back(self.round.since, |state| {
            if std::mem::take(&mut after_the_write) {
                return true;
            }
            let found = objections(state);
            let standing = standing.get_or_insert_with(|| found.clone());
            standing.retain(|objection| found.contains(objection));
            !standing.is_empty()
        });
        standing.unwrap_or_default()
    }

    fn forbid(&self, deed: std::fmt::Arguments, objections: impl Fn(&State) -> Vec<String>) {
        let standing = self.throughout(objections);
        assert!(standing.is_empty(), "{deed}, although {}", standing.join(", and "));
    }
}
