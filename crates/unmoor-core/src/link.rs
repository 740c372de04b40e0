//! The relations that objects can be looked up by.

use crate::key::Key;

pub enum Link<'a> {
    UsesClaim(&'a str),
    UsesClaimStem(&'a str),
    Attaches(&'a str),
    BoundTo {
        claim_uid: &'a str,
    },
    /// A volume with this `Volume::handle`.
    Handle(Key),
    /// A volume in this folder, or of a claim with this name. See `Place`.
    Near(Key),
    /// A volume with the trash's mark, whose claim was in this namespace.
    TrashOf(&'a str),
    /// An object with `Object::marks`.
    Marked,
    /// A volume whose path is the agent's link to the data with this UUID.
    LeadsTo(&'a str),
    /// A relation that one of unmoor's own kinds has, by its name, and to what.
    Own(&'static str, &'a str),
}

impl Link<'_> {
    pub fn key(self) -> Key {
        match self {
            Link::UsesClaim(name) => Key::of("claim").and(name),
            Link::UsesClaimStem(stem) => Key::of("stem").and(stem),
            Link::Attaches(volume) => Key::of("attaches").and(volume),
            Link::BoundTo { claim_uid } => Key::of("bound").and(claim_uid),
            Link::Handle(handle) => handle.and("handle"),
            Link::Near(place) => place.and("near"),
            Link::TrashOf(namespace) => Key::of("trash of").and(namespace),
            Link::Marked => Key::of("marked"),
            Link::LeadsTo(uuid) => Key::of("leads to").and(uuid),
            Link::Own(relation, to) => Key::of("own").and(relation).and(to),
        }
    }
}
