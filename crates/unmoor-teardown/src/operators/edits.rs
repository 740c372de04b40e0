//! What an operator does when its owner is edited. Both versions of the owner must be whole.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::Value;
use unmoor_core::Object;

use super::operated::{Member, Operated};

/// A claim whose member an edit takes away.
pub struct Dropped {
    pub claim: Arc<Object>,
    /// The size of its set, before and after.
    pub replicas: [i64; 2],
    /// `None` if that is up to its StatefulSet.
    pub is_deleted: Option<bool>,
    /// The operator may choose another member of the set.
    pub is_guess: bool,
}

fn last_number(name: &str) -> Option<i64> {
    name.rsplit('-').next()?.parse().ok()
}

/// Whether a number or a list anywhere in a value is smaller or gone, or an item has another name.
fn shrinks(before: &Value, after: &Value) -> bool {
    match before {
        Value::Number(number) => after.as_f64() < number.as_f64(),
        Value::Array(items) => items.iter().enumerate().any(|(index, item)| {
            after[index].is_null() || item["name"] != after[index]["name"] || shrinks(item, &after[index])
        }),
        Value::Object(fields) => fields.iter().any(|(key, field)| shrinks(field, &after[key])),
        _ => false,
    }
}

impl Operated {
    pub fn dropped_by(&self, edited: &Operated, members: &[Member]) -> Result<Vec<Dropped>, String> {
        let (Some(rule), Some(replicas)) = (&self.known.kind.source().on_scale_down, &self.known.replicas)
        else {
            return Ok(Vec::new());
        };
        let (mut dropped, mut sets) = (Vec::new(), BTreeMap::<_, BTreeMap<_, Vec<Dropped>>>::new());
        for member in members.iter().filter(|it| self.group_of(it).is_none_or(|group| group.spared.is_none()))
        {
            let (claim, failed) = (&member.claim, |error: String| self.failure(&error));
            let [before, after] = [self, edited].map(|version| {
                let [object, owner] = version.inputs(replicas, claim);
                replicas.number(&object, &owner).map_err(failed)
            });
            let (before, after) = (before?, after?);
            if after >= before {
                continue;
            }
            let is_deleted =
                edited.holds(&self.known.deletes_when_scaled, claim).transpose().map_err(failed)?;
            let found =
                Dropped { claim: claim.clone(), replicas: [before, after], is_deleted, is_guess: false };
            let Some(naming) = &self.known.member else {
                let ordinal = last_number(claim.name()).unwrap_or(0);
                dropped.extend((after..before).contains(&ordinal).then_some(found));
                continue;
            };
            let [object, owner] = self.inputs(naming, claim);
            let name = naming.text(&object, &owner).map_err(failed)?;
            let set = rule.set_label.as_ref().and_then(|key| claim.label(key));
            let place = Reverse((last_number(&name), name));
            sets.entry(set)
                .or_default()
                .entry(place)
                .or_default()
                .push(Dropped { is_guess: after > 0, ..found });
        }
        for set in sets.into_values() {
            let [before, after] = set.values().flatten().next().map_or([0, 0], |first| first.replicas);
            let surplus = if after > 0 { before.min(set.len() as i64) - after } else { i64::MAX };
            dropped.extend(set.into_values().take(usize::try_from(surplus).unwrap_or(0)).flatten());
        }
        Ok(dropped)
    }

    /// The part of the owner that an edit makes smaller, if the entry does not tell what that deletes.
    pub fn unforeseen_in(&self, edited: &Operated) -> Option<&str> {
        let path = self.known.kind.source().on_scale_down.as_ref()?.unforeseen_in.as_deref()?;
        let [before, after] = [self, edited].map(|it| it.owner.value());
        let [before, after] =
            [&before, &after].map(|json| path.split('.').fold(json, |part, key| &part[key]));
        shrinks(before, after).then_some(path)
    }

    /// When a claim would go after an edit, and not before it: `it is deleted`, or `it shrinks`.
    pub fn newly_deletes(&self, edited: &Operated, member: &Member) -> Option<&'static str> {
        let known = &self.known;
        let turns = |condition, to: bool| {
            self.holds(condition, &member.claim) == Some(Ok(!to))
                && edited.holds(condition, &member.claim) != Some(Ok(!to))
        };
        let with_owner = turns(&known.deletes_if, true)
            || turns(&known.disowns_if, false)
            || turns(&known.kept_by_setting, false);
        let scales_down = |it: &Operated| it.owner.marks().scaled_down_after.is_some();
        if with_owner || (edited.has_opted_in() && turns(&known.kept_from_policy, false)) {
            Some("it is deleted")
        } else {
            (turns(&known.deletes_when_scaled, true)
                || (scales_down(edited) && turns(&known.kept_when_scaled, false)))
            .then_some("it shrinks")
        }
    }

    fn has_opted_in(&self) -> bool {
        self.owner.label(unmoor_api::names::DELETE_CLAIMS_LABEL) == Some("true")
    }
}
