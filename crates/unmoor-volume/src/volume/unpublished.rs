//! A volume for jobs, which has no PersistentVolume.

use unmoor_api::Reason;
use unmoor_core::sequence::Work;
use unmoor_core::{Action, Look, Seen, View, finding};

use super::holder::{holder_kind, is_held_by};
use super::{Volume, node, publish};

pub fn work(volume: &Volume, view: &View) -> Seen<Work> {
    if let Some(holder) = &volume.spec.holder {
        let kind = &holder_kind(holder);
        let found = view.get(kind, &holder.namespace, &holder.name, Look::Live)?;
        let is_held = found.is_some_and(|found| is_held_by(volume.object, &found));
        // Without the mark no job has had it: it was created too late. With it, it may be back from a backup.
        if !is_held && volume.facts.data.is_none() {
            return Ok(Work::doing(Action::discard(volume.object)));
        } else if !is_held {
            let message = "is gone and has left this volume; empty its spec.mounts, and delete it".to_owned();
            return Ok(Work::waiting(finding::named(
                Reason::HolderGone,
                kind,
                &holder.namespace,
                &holder.name,
                message,
            )));
        }
    }
    let marks = volume.device().and_then(|device| publish::hold(volume, device, None));
    Ok(Work { actions: marks.into_iter().collect(), waiting_for: node::wait_for_agent(volume, view) })
}
