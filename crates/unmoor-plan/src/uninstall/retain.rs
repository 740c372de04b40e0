//! The volumes that only unmoor keeps from being erased, and that are set to `Retain` before it goes.

use std::sync::Arc;

use unmoor_core::lineage::{self, Fate};
use unmoor_core::{Action, Look, Object, Seen, View, kinds};
use unmoor_teardown::protection;
use unmoor_teardown::trash::{self, Need};

pub struct AtRisk {
    pub volume: Arc<Object>,
    pub cause: &'static str,
}

/// Those that are not `Retain` yet.
pub fn find(view: &View) -> Seen<Vec<AtRisk>> {
    let lists = [&kinds::CLAIM, &kinds::VOLUME, &kinds::CLASS, &kinds::NAMESPACE]
        .map(|kind| view.all(kind, Look::Live));
    let lists = lists.into_iter().collect::<Seen<Vec<_>>>()?;
    let at_risk = |claim: &Arc<Object>| -> Seen<Option<AtRisk>> {
        let erasable = |volume: &Arc<Object>| volume.volume().is_some_and(|facts| !facts.retained);
        let Some(volume) = view.volume_of(claim, Look::Live)?.filter(erasable) else { return Ok(None) };
        Ok(cause(claim, &volume, view)?.map(|cause| AtRisk { volume, cause }))
    };
    let found: Vec<_> = lists[0].iter().filter_map(|claim| at_risk(claim).transpose()).collect();
    found.into_iter().collect()
}

pub fn writes(view: &View) -> Seen<Vec<Action>> {
    Ok(find(view)?.iter().map(|found| trash::set_retain(&found.volume)).collect())
}

/// Whether a marked volume gets `Delete` back, as it would from the operator.
pub fn gets_delete_back(object: &Object, view: &View) -> Seen<bool> {
    let Some(volume) = object.volume().filter(|volume| volume.phase == "Bound") else { return Ok(false) };
    let Some(claim) = view.claim_of(volume, Look::Live)? else { return Ok(false) };
    Ok(trash::gets_delete_back(object, &claim, view)? && cause(&claim, object, view)?.is_none())
}

/// A tool that was refused a delete tries again, and nothing in the cluster shows that. So whatever is protected
/// counts as held back.
fn cause(claim: &Object, volume: &Object, view: &View) -> Seen<Option<&'static str>> {
    if claim.claim().is_none_or(|claim| claim.is_temporary) {
        return Ok(None);
    }
    let need = Need::of(claim, view, Look::Live)?;
    if need.is_kept {
        return Ok(Some("it is marked to be kept"));
    }
    if volume.marks().protect.is_some() || is_guarded(claim, view, &mut { lineage::MAX_ANCESTORS })? {
        return Ok(Some("a delete of its claim is refused only while unmoor is there"));
    }
    Ok(match lineage::fate(claim, view)? {
        Fate::Goes => (!need.is_waived()).then_some("its claim is being deleted"),
        Fate::Unknown => Some("an owner of its claim cannot be read, and may be protected or on its way out"),
        Fate::Stays => None,
    })
}

/// Whether admission refuses to delete an object, or an owner that would take it along.
fn is_guarded(object: &Object, view: &View, lookups_left: &mut usize) -> Seen<bool> {
    if protection::refusal(object, view, Look::Live)?.is_some() {
        return Ok(true);
    }
    for parent in &object.parents {
        let Some(left) = lookups_left.checked_sub(1) else { break };
        *lookups_left = left;
        if let Ok(Some(found)) = lineage::resolve(parent, object, view, Look::Live)
            && is_guarded(&found, view, lookups_left)?
        {
            return Ok(true);
        }
    }
    Ok(false)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use unmoor_core::testing::TestCluster;

    #[test]
    fn skipping_the_trash_does_not_overrule_an_owner_that_cannot_be_read() {
        let is_retained = |terminating: bool, forbidden| {
            let claim = json!({
                "metadata": {
                    "namespace": "shop", "name": "data", "uid": "claim",
                    "annotations": {"unmoor.dev/delete-after": "0s"},
                    "deletionTimestamp": terminating.then_some("2027-01-05T12:00:00Z"),
                    "ownerReferences": [{"apiVersion": "apps/v1", "kind": "StatefulSet", "name": "db", "uid": "db"}],
                },
                "spec": {"volumeName": "disk"},
                "status": {"phase": "Bound"},
            });
            let volume = json!({
                "metadata": {"name": "disk", "uid": "disk"},
                "spec": {"persistentVolumeReclaimPolicy": "Delete", "claimRef": {"uid": "claim"}},
            });
            let namespace = json!({"metadata": {"name": "shop"}});
            let objects =
                vec![(&*kinds::CLAIM, claim), (&*kinds::VOLUME, volume), (&*kinds::NAMESPACE, namespace)];
            !writes(&TestCluster::of(&Default::default(), objects, forbidden).view()).unwrap().is_empty()
        };
        assert!(is_retained(false, Some(&*kinds::STATEFUL_SET)), "that owner may be protected");
        assert!(!is_retained(false, None), "its owner has gone");
        assert!(!is_retained(true, Some(&*kinds::STATEFUL_SET)), "its own delete was accepted");
    }
}
