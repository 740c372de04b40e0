//! What the catalogue adds: whose a claim is, and what its operator does while it holds an owner.

use std::sync::Arc;

use unmoor_core::{Look, Object, has_shrunk_past, kinds};

use super::answer::{Node, Reason};
use super::trace::{Role, Tracer};
use crate::operators::Belonging;
use crate::reference::Reference;

impl Tracer<'_> {
    /// For a finalizer that the owner's entry describes. Returns whether it waits for a claim.
    pub(super) fn operator_cleanup(&mut self, node: &mut Node, object: &Object, finalizer: &str) -> bool {
        let operators = &self.cluster.operators;
        let Some(operated) = operators.operated(object).filter(|_| operators.describes(object, finalizer))
        else {
            return false;
        };
        let members = operated.claims(self.cluster.view, Look::Live).unwrap_or_default();
        let deleted =
            members.iter().filter_map(|member| Some((&member.claim, operated.deletes(member)?.doubt)));
        let (claims, doubts): (Vec<&Arc<Object>>, Vec<Option<String>>) = deleted.unzip();
        let doubt = doubts.into_iter().flatten().next();
        let count = format!("{} of its claims", claims.len());
        let does = match (&doubt, claims.len()) {
            (_, 0) => "has no claim of it to delete".to_owned(),
            (Some(doubt), _) => format!("may delete {count} first: {doubt}"),
            (None, _) => format!("deletes {count} first"),
        };
        let keep = operated.keep_by().filter(|_| claims.iter().any(|claim| !claim.terminating));
        let keep = keep.map(|setting| format!("; to keep them, {setting}")).unwrap_or_default();
        node.note(Reason::Catalog, format!("{} {does}{keep}", operated.operator()));
        let stuck =
            Vec::from_iter(claims.into_iter().filter(|claim| claim.terminating || self.is_refused(claim)));
        self.follow(node, stuck.iter().map(|claim| (*claim, None)), Role::Doomed);
        object.terminating && !stuck.is_empty()
    }

    /// For the claim that is asked about.
    pub(super) fn tell_whose(&self, node: &mut Node, claim: &Object) {
        if let Some(Belonging { operated, .. }) = self.cluster.operators.owners_of(claim).found.first() {
            let asleep = if operated.is_asleep() == Ok(true) { ", which is asleep" } else { "" };
            let owner = Reference::of(&operated.owner);
            node.note(Reason::Catalog, format!("belongs to {owner} ({}){asleep}", operated.operator()));
            let is_passed = || {
                self.cluster
                    .visible(&kinds::STATEFUL_SET, claim.namespace())
                    .iter()
                    .any(|set| has_shrunk_past(set, claim))
            };
            if operated.owner.marks().scaled_down_after.is_some()
                && claim.marks().scaled_down.is_none()
                && is_passed()
            {
                let message = "is left from a scale-down, and has no clock: that takes unmoor's operator, with the right to read its owner";
                node.note(Reason::ScaledDown, message);
            }
        }
        let clock = claim
            .marks()
            .scaled_down
            .as_ref()
            .filter(|clock| *clock.claim_uid == *claim.uid && !claim.terminating);
        if let Some(clock) = clock {
            let goes = clock.goes_at.map(|due| format!("is deleted at {due:.0}"));
            let stays = clock.stays.as_ref().map(|why| format!("stays for now: {why}"));
            node.note(
                Reason::ScaledDown,
                format!("is left from a scale-down, and {}", goes.or(stays).unwrap_or_default()),
            );
        }
    }
}
