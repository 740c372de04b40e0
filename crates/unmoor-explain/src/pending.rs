//! Deletes that have been asked for, and have yet to reach an object.

use std::sync::Arc;

use unmoor_api::LabelOperator;
use unmoor_api::names::{NAMESPACE_LABEL, TEARDOWN_LABEL};
use unmoor_core::{Facts, Look, Object, Parent, Query, Scope, kinds, lineage};
use unmoor_teardown::{AsRecord, SLICE, TEARDOWN, forecast_rest, recording};

use crate::Cluster;

pub struct Pending {
    pub cause: String,
    /// What to ask `why` about next.
    pub through: Option<Arc<Object>>,
}

/// Whether a Teardown has begun, and is yet to delete what it has on record.
pub fn is_at_work(record: &Object) -> bool {
    record
        .record()
        .is_some_and(|spec| spec.started_at.is_some() && spec.finished.is_none() && spec.keep.is_none())
}

impl Cluster<'_> {
    pub(crate) fn pending_delete(&self, object: &Object) -> Option<Pending> {
        let namespace = Some(object.namespace()).filter(|name| !name.is_empty());
        let namespace = namespace.and_then(|name| self.get(&kinds::NAMESPACE, "", name));
        let record = self.records_with(object).into_iter().flatten().find(|record| is_at_work(record));
        let (cause, through) = if let Some(namespace) = namespace.filter(|found| found.terminating) {
            ("its namespace is being deleted", Some(namespace))
        } else if let Some(record) = record.filter(|record| self.would_take(record, object)) {
            ("a teardown that has begun has it on record", Some(record))
        } else if self.is_collectable(object) && lineage::is_going(object, self.view) == Ok(true) {
            let owner = |parent| lineage::resolve(parent, object, self.view, Look::Live).ok()?;
            ("its owners are gone or going", object.parents.iter().find_map(owner))
        } else if let Some(owner) = self.deleting_owner(object) {
            ("its owner is being deleted, and its operator may delete it", Some(owner))
        } else {
            return None;
        };
        Some(Pending { cause: cause.to_owned(), through })
    }

    /// A claim's catalogued owner that is being deleted, and whose operator then deletes the claim.
    fn deleting_owner(&self, object: &Object) -> Option<Arc<Object>> {
        object.claim()?;
        let mut owners = self.operators.owners_of(object).found.into_iter();
        Some(
            owners
                .find(|it| it.operated.owner.terminating && it.operated.deletes(&it.member).is_some())?
                .operated
                .owner,
        )
    }

    /// The garbage collector skips an object that names an owner which it cannot look up.
    fn is_collectable(&self, object: &Object) -> bool {
        let can_look_up = |parent: &Parent| {
            self.served_kinds
                .find(&parent.kind)
                .is_some_and(|served| !served.info.namespaced || !object.namespace().is_empty())
        };
        !object.parents.is_empty() && object.parents.iter().all(can_look_up)
    }

    /// For an object on the record of a Teardown that is at work.
    fn would_take(&self, record: &Object, object: &Object) -> bool {
        let kept = || {
            let members = forecast_rest(record, self.view)?.members.into_iter();
            Some(
                members
                    .filter(|member| member.kept.is_some())
                    .map(|member| member.object.uid.clone())
                    .collect(),
            )
        };
        let mut known = self.kept_by_record.borrow_mut();
        known
            .entry(record.uid.clone())
            .or_insert_with(kept)
            .as_ref()
            .is_some_and(|kept| !kept.contains(&object.uid))
    }

    /// The claims that a pod names.
    pub(crate) fn claims_of(&self, pod: &Object) -> Vec<Arc<Object>> {
        let Facts::Mounts(mounts) = &pod.facts else { return Vec::new() };
        mounts.claims.iter().filter_map(|name| self.get(&kinds::CLAIM, pod.namespace(), name)).collect()
    }

    pub(crate) fn is_leaving(&self, object: &Object) -> bool {
        object.terminating || self.pending_delete(object).is_some()
    }

    /// The Teardowns that have an object on record. `None` if that cannot be told.
    pub(crate) fn records_with(&self, object: &Object) -> Option<Vec<Arc<Object>>> {
        let holding = Query::new(&SLICE, Scope::linked([recording(&object.uid)]), Look::Live);
        let slices =
            self.view.list(&holding.labelled(NAMESPACE_LABEL, LabelOperator::In, object.namespace())).ok()?;
        let mut records = Vec::new();
        for slice in slices.iter().filter_map(|slice| slice.slice()) {
            records.extend(self.view.get(&TEARDOWN, "", &slice.teardown, Look::Live).ok()?);
        }
        Some(records)
    }

    /// The claims on a Teardown's record that are still there, and that it will not keep.
    pub(crate) fn claims_left_to(&self, record: &Object) -> Vec<Arc<Object>> {
        let its = Query::new(&SLICE, Scope::All, Look::Live);
        let slices = self
            .view
            .list(&its.labelled(TEARDOWN_LABEL, LabelOperator::In, record.name()))
            .unwrap_or_default();
        let of_claims =
            slices.iter().filter_map(|slice| slice.slice()).filter(|slice| slice.kind == kinds::CLAIM.name());
        let entries = of_claims.flat_map(|slice| slice.objects.iter().map(|entry| (&slice.namespace, entry)));
        let claims = entries.filter_map(|(namespace, entry)| {
            self.get(&kinds::CLAIM, namespace, &entry.name).filter(|claim| *claim.uid == entry.uid)
        });
        claims.filter(|claim| self.would_take(record, claim)).collect()
    }
}
