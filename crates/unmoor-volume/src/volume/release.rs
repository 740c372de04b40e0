//! The deletion of a LocalVolume.

use std::sync::Arc;

use serde_json::json;
use unmoor_api::names::{DEVICE_FINALIZER, GROUP, RELEASE_ANNOTATION, VOLUME_FINALIZER};
use unmoor_api::{Finding, MountRequest, Reason, ReclaimPolicy, StorageNodeSpec};
use unmoor_core::sequence::{self, Position, Step, Work};
use unmoor_core::{
    Action, Exception, Look, Object, Query, Scope, Seen, Unused, Users, Uses, View, claim_holding, finding,
    in_use, kinds, trash_mark,
};

use super::facts::{LOCAL_VOLUME, STORAGE_NODE, StorageNode, on_node};
use super::local::{ReleaseOrder, order_reclaim};
use super::{Volume, node};

enum ReleaseStep {
    Unpublish,
    ReleaseDevice,
}

struct Release<'a> {
    step: ReleaseStep,
    volume: &'a Volume<'a>,
    view: &'a View<'a>,
}

pub fn work(volume: &Volume, view: &View) -> Work {
    if is_ordered_too_soon(volume, view).unwrap_or_default() {
        return Work::doing([Action::annotate(volume.object, RELEASE_ANNOTATION, None)]);
    }
    let steps =
        [ReleaseStep::Unpublish, ReleaseStep::ReleaseDevice].map(|step| Release { step, volume, view });
    match sequence::advance(&steps) {
        Some(Position { work, .. }) => Work { waiting_for: finding::distinct(work.waiting_for), ..work },
        None => Work::doing(Action::set_finalizer(volume.object, VOLUME_FINALIZER, false)),
    }
}

/// A PersistentVolume can arrive after the order, from a backup or as a late create, and give a claim the data.
fn is_ordered_too_soon(volume: &Volume, view: &View) -> Seen<bool> {
    let is_open = volume.order() == Some(ReleaseOrder::Reclaim)
        && volume.object.has_finalizer(DEVICE_FINALIZER)
        && !volume.is_abandoned();
    Ok(is_open
        && (!waits(volume, view)?.is_empty()
            || Users::check_data(volume.object, volume.uuids(), view)?.is_err()))
}

/// The PersistentVolume that goes with it.
pub fn published(volume: &Volume, view: &View) -> Seen<Option<Arc<Object>>> {
    Ok(view
        .get(&kinds::VOLUME, "", volume.object.name(), Look::Live)?
        .filter(|found| volume.is_behind(found)))
}

/// What would hold it if it were deleted now. A job's mounts are left out, since they go with its holder.
pub fn waits(volume: &Volume, view: &View) -> Seen<Vec<Finding>> {
    let Some(published) = published(volume, view)? else { return Ok(Vec::new()) };

    Ok(claim_holding(&published, view)?
        .map(|claim| bound(&claim))
        .into_iter()
        .chain(in_the_trash(&published))
        .collect())
}

fn bound(claim: &Object) -> Finding {
    let way_out = if claim.terminating { "it has finished terminating" } else { "it is deleted" };
    finding::about(Reason::InUse, claim, format!("is bound to this volume, until {way_out}"))
}

/// Or on its way out of it: Kubernetes would bind a restored claim even to a volume that is being deleted.
fn in_the_trash(published: &Object) -> Option<Finding> {
    let message = match (trash_mark::reservation(published), trash_mark::in_force(published)) {
        _ if published.terminating => return None,
        (Some(reserved), _) => format!("is being restored to the claim {}", reserved.claim),
        (None, Some(mark)) => format!(
            "is in the trash, until it {}is purged with: unmoor trash purge pv/{}",
            if mark.no_expiry.is_some() { "" } else { "expires or " },
            published.name()
        ),
        (None, None) => return None,
    };
    Some(finding::about(Reason::InTrash, published, message))
}

impl Step for Release<'_> {
    fn gate(&self) -> Vec<Finding> {
        match self.step {
            ReleaseStep::ReleaseDevice
                if !self.volume.spec.mounts.is_empty() && !self.volume.is_abandoned() =>
            {
                self.mounts()
            }
            ReleaseStep::Unpublish if !self.volume.is_abandoned() => {
                self.users().unwrap_or_else(|unknown| vec![*unknown])
            }
            _ => Vec::new(),
        }
    }

    fn work(&self, _: Look) -> Work {
        let work = match self.step {
            ReleaseStep::Unpublish => self.unpublish(),
            ReleaseStep::ReleaseDevice if !self.volume.object.has_finalizer(DEVICE_FINALIZER) => {
                Ok(Work::default())
            }
            ReleaseStep::ReleaseDevice if self.volume.is_abandoned() => self.leave_device(),
            ReleaseStep::ReleaseDevice => self.release_device(),
        };
        work.unwrap_or_else(Work::waiting)
    }
}

impl Release<'_> {
    /// The claim is the gate. Its users are looked up only to be named.
    fn users(&self) -> Seen<Vec<Finding>> {
        let Some(published) = published(self.volume, self.view)? else { return Ok(Vec::new()) };
        let Some(claim) = claim_holding(&published, self.view)? else { return Ok(Vec::new()) };

        let users = Uses::find([&claim], self.view, Look::Cached);
        let using = users.of(&claim).iter().map(|user| in_use(user, &claim));
        // Pods on a node that is gone never finish terminating.
        Ok([bound(&claim)]
            .into_iter()
            .chain(using)
            .chain(node::unreachable(self.volume, self.view))
            .collect())
    }

    fn mounts(&self) -> Vec<Finding> {
        let in_use = |mount: &MountRequest| {
            let message = format!(
                "has the mount {} for user {}, until it leaves spec.mounts at PostRun or Teardown",
                mount.id, mount.user_id
            );
            finding::about(Reason::InUse, self.volume.object, message)
        };
        self.volume.spec.mounts.iter().map(in_use).chain(node::unreachable(self.volume, self.view)).collect()
    }

    fn unpublish(&self) -> Seen<Work> {
        let Some(published) = published(self.volume, self.view)? else { return Ok(Work::default()) };
        match in_the_trash(&published) {
            Some(wait) if !self.volume.is_abandoned() => return Ok(Work::waiting(wait)),
            // Nothing of an abandoned volume is erased, and its PersistentVolume goes with its purge.
            Some(_) if trash_mark::covers(&published) => return Ok(Work::default()),
            _ => {}
        }
        let next = match published.terminating {
            true => Action::set_finalizer(&published, VOLUME_FINALIZER, false),
            false if self.volume.is_abandoned() => {
                Action::delete(Unused::excepted(&published, Exception::AbandonedVolume))
            }

            false if let Some(claim) = claim_holding(&published, self.view)? => {
                return Ok(Work::waiting(bound(&claim)));
            }
            false => Action::delete(Users::check_one(&published, self.view)?),
        };
        Ok(match next {
            Some(action) => Work::doing([action]),
            // Kubernetes holds it for as long as it is bound, and nothing will be erased.
            None if self.volume.is_abandoned() => Work::default(),
            None => Work::waiting(finding::terminating(&published)),
        })
    }

    fn release_device(&self) -> Seen<Work> {
        if self.volume.order().is_some() {
            return Ok(Work {
                actions: Vec::new(),
                waiting_for: node::wait_for_agent(self.volume, self.view),
            });
        }
        let keep = || Ok(Work::doing([self.volume.order_keep()]));
        if !self.view.definition_stands(self.volume.object)? {
            return keep();
        }
        // The agent goes by the reclaim policy as it stands later, so even Retain is no reason not to look.
        match Users::check_data(self.volume.object, self.volume.uuids(), self.view)? {
            Ok(unused) => Ok(Work::doing([order_reclaim(unused)])),
            _ if self.volume.reclaim_policy() == ReclaimPolicy::Retain => keep(),
            Err(_) if self.is_anothers()? => keep(),
            Err(waiting_for) => Ok(Work { actions: Vec::new(), waiting_for }),
        }
    }

    /// Whether another volume has the data that this one asked for. The claims on that are then no reason for it to stay.
    fn is_anothers(&self) -> Seen<bool> {
        let Volume { object, spec, .. } = self.volume;
        let near = Query::new(&LOCAL_VOLUME, Scope::linked([on_node(&spec.node_name)]), Look::Live);
        let has_it = |other: Volume| {
            other.object.uid != object.uid && other.device().is_some_and(|it| it.uuid == self.volume.uuid())
        };
        Ok(self.view.list(&near)?.iter().filter_map(|it| Volume::of(it)).any(has_it))
    }

    /// Records what is left, and then does the agent's part for it.
    fn leave_device(&self) -> Seen<Work> {
        let (name, leftover) = (&self.volume.spec.node_name, self.volume.leftover());
        let let_go = Work::doing(Action::set_finalizer(self.volume.object, DEVICE_FINALIZER, false));
        if self.volume.spec.shared_folder.is_some()
            || self
                .view
                .definition(&format!("storagenodes.{GROUP}"), Look::Live)?
                .is_none_or(|found| found.terminating)
        {
            return Ok(let_go);
        }
        let node = self.view.get(&STORAGE_NODE, "", name, Look::Live)?;
        let listed = node
            .as_ref()
            .and_then(|node| node.own::<StorageNode>())
            .map_or(&[][..], |node| &node.spec.abandoned);
        if listed.iter().any(|listed| listed.uuid == leftover.uuid) {
            return Ok(let_go);
        }
        let spec = StorageNodeSpec { abandoned: [listed, &[leftover]].concat() };
        Ok(Work::doing([match &node {
            Some(node) => Action::set_spec(node, &spec),
            None => Action::create(&STORAGE_NODE, name, json!({}), &spec),
        }]))
    }
}
