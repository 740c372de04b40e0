//! One owner of a catalogued kind, and what its operator would do.

use std::sync::Arc;

use serde_json::Value;
use unmoor_api::{ClaimGroup, ClaimsFate, Reason};
use unmoor_core::{Look, Object, Query, Seen, View, catalog, finding};

use super::known::Known;
use crate::expression::Expression;

#[derive(Clone)]
pub struct Operated {
    pub known: Arc<Known>,
    /// With the fields that its entry reads.
    pub owner: Arc<Object>,
}

/// One of an owner's claims.
#[derive(Clone)]
pub struct Member {
    pub claim: Arc<Object>,
    /// `None` if an expression failed on it, so that it may or may not be the owner's.
    group: Option<usize>,
}

/// The operator has a claim deleted with its owner.
pub struct Deletion {
    /// Why that is only the worse of two cases.
    pub doubt: Option<String>,
}

impl Operated {
    pub fn operator(&self) -> &str {
        self.known.kind.operator()
    }

    pub fn claims(&self, view: &View, look: Look) -> Seen<Vec<Member>> {
        let mut members: Vec<Member> = Vec::new();
        let bound = Vec::from_iter(
            self.known.claims.iter().map(|selector| (selector, selector.bind_to(&self.owner))),
        );
        let lists = bound.iter().map(|(selector, bound)| {
            view.list(&selector.candidates(bound, true, look).reading(&self.known.claim_fields))
        });
        for (index, list) in Vec::from_iter(lists).into_iter().enumerate() {
            let (selector, bound) = &bound[index];
            for claim in list?.iter() {
                let matches = selector.matches(bound, claim, view);
                if matches != Ok(false) {
                    members.push(Member { claim: claim.clone(), group: matches.ok().map(|_| index) });
                }
            }
        }
        members.sort_by(|a, b| a.claim.id().cmp(b.claim.id()));
        members.dedup_by(|later, first| later.claim.uid == first.claim.uid);
        Ok(members)
    }

    /// `None` if it is not sure that the claim is this owner's.
    pub fn group_of(&self, member: &Member) -> Option<&ClaimGroup> {
        self.known.kind.source().claims.get(member.group?)
    }

    /// Why the entry may not hold for this owner.
    pub fn version_doubt(&self) -> Option<String> {
        let (kind, served) = (&self.known.kind, &self.owner.kind);
        (!catalog::knows_version(&kind.source().resource, served)).then(|| {
            format!("the catalogue's entry {} does not know {}", kind.entry.name(), served.api_version())
        })
    }

    /// `None` if the operator leaves the claim to Kubernetes.
    pub fn deletes(&self, member: &Member) -> Option<Deletion> {
        if let Some(doubt) = self.version_doubt() {
            return Some(Deletion { doubt: Some(doubt) });
        }
        let on_delete = &self.known.kind.source().on_delete;
        let by_default = on_delete.by_default == ClaimsFate::Deleted;
        let doubt = match self.holds(&self.known.deletes_if, &member.claim).unwrap_or(Ok(by_default)) {
            Ok(false) => return None,
            Ok(true) if member.group.is_some() => on_delete.doubt.clone(),
            Ok(true) => Some(self.failure("an expression for its claims failed")),
            Err(error) => Some(self.failure(&error)),
        };
        Some(Deletion { doubt })
    }

    /// Whether the operator takes the owner's reference off the claim, so that it stays.
    pub fn disowns(&self, member: &Member) -> bool {
        self.version_doubt().is_none() && self.holds(&self.known.disowns_if, &member.claim) == Some(Ok(true))
    }

    /// The operator's setting that keeps the claims.
    pub fn keep_by(&self) -> Option<&String> {
        self.known.kind.source().on_delete.keep_by.as_ref()
    }

    pub fn is_asleep(&self) -> Seen<bool> {
        self.required(&self.known.asleep_if, &self.owner)
    }

    /// Whether its delete may reach another Kubernetes cluster.
    pub fn reaches_elsewhere(&self) -> bool {
        self.required(&self.known.elsewhere_if, &self.owner) != Ok(false)
    }

    /// Whether its ready policy would delete its claims, if it had the label.
    pub fn could_opt_in(&self) -> bool {
        self.known.kind.source().policy.is_some()
            && self.required(&self.known.kept_from_policy, &self.owner) == Ok(false)
    }

    /// Whether a claim is in one of its groups that are not spared.
    pub(crate) fn has(&self, claim: &Object, view: &View) -> bool {
        let mut groups = self.known.claims.iter().zip(&self.known.kind.source().claims);
        groups.any(|(selector, group)| {
            group.spared.is_none()
                && selector.matches(&selector.bind_to(&self.owner), claim, view) == Ok(true)
        })
    }

    /// Why a claim that matches may not be this owner's.
    pub fn doubt_about(&self, member: &Member) -> Option<String> {
        let doubt = self.group_of(member)?.doubt.as_ref()?;
        Some(format!("a claim with the labels of {} may be something else's: {doubt}", self.operator()))
    }

    pub fn keeps_when_scaled(&self, member: &Member) -> Seen<bool> {
        self.required(&self.known.kept_when_scaled, &member.claim)
    }

    /// The other owners that the operator deletes with this one.
    pub fn also_deletes(&self, view: &View) -> Vec<Arc<Object>> {
        let mut found = Vec::new();
        for selector in &self.known.also_deletes {
            let bound = selector.bind_to(&self.owner);
            let everywhere = selector.candidates(&bound, true, Look::Live);
            // Whoever may not look everywhere is still shown those beside the owner.
            let nearby =
                || view.list_as_served(&Query::clone(&everywhere).within(self.owner.namespace()), None);
            let candidates = view.list_as_served(&everywhere, None).or_else(|_| nearby()).unwrap_or_default();
            found.extend(
                candidates.iter().filter(|it| selector.matches(&bound, it, view) != Ok(false)).cloned(),
            );
        }
        found
    }

    pub(super) fn holds(
        &self,
        condition: &Option<Arc<Expression>>,
        object: &Object,
    ) -> Option<Result<bool, String>> {
        let condition = condition.as_ref()?;
        let [object, owner] = self.inputs(condition, object);
        Some(condition.holds(&object, &owner))
    }

    /// Only what is read is handed over, since that is converted for each claim.
    pub(super) fn inputs(&self, expression: &Expression, object: &Object) -> [Value; 2] {
        [(&expression.object_fields, object), (&expression.owner_fields, &self.owner)].map(|(fields, it)| {
            fields.paths().next().map(|_| fields.project(&it.value())).unwrap_or_default()
        })
    }

    fn required(&self, condition: &Option<Arc<Expression>>, object: &Object) -> Seen<bool> {
        let failed = |error: String| {
            Box::new(finding::about(Reason::ExpressionFailed, &self.owner, self.failure(&error)))
        };
        self.holds(condition, object).unwrap_or(Ok(false)).map_err(failed)
    }

    pub(super) fn failure(&self, error: &str) -> String {
        format!("in the catalogue's entry {}, {error}", self.known.kind.entry.name())
    }
}
