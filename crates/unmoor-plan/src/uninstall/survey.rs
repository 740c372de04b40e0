//! What an uninstall would do, leave and set off, and what forbids it.

use std::sync::Arc;

use unmoor_api::names::{DEVICE_FINALIZER, FILE_SYSTEM_LABEL};
use unmoor_api::{Finding, Reason, readable_size};
use unmoor_core::lineage::{self, Fate};
use unmoor_core::{
    Look, Object, Seen, View, claim_holding, finding, is_installed, is_ours, kinds, trash_mark,
};
use unmoor_jobs::{MOVEMENT, Movement};
use unmoor_teardown::AsRecord;
use unmoor_volume::{LOCAL_VOLUME, StorageNode, Volume};

use super::{Uninstall, marks, policy_roles, retain};

#[derive(Debug, Default)]
pub struct Survey {
    /// Storage in use that would be stranded.
    pub refusals: Vec<Finding>,
    pub changes: Vec<String>,
    /// Data that stays, and where.
    pub kept: Vec<String>,
    pub warnings: Vec<String>,
}

impl Uninstall {
    pub fn survey(&self, view: &View) -> Seen<Survey> {
        let mut survey = Survey { refusals: self.refusals(view)?, ..Survey::default() };
        let (mut restored, mut protected) = (0, 0);
        let lists: Vec<_> = self.kinds.iter().map(|kind| marks::with_marks(kind, view)).collect();
        for object in lists.into_iter().collect::<Seen<Vec<_>>>()?.iter().flat_map(|all| all.iter()) {
            protected += usize::from(object.protection().is_some());
            restored += usize::from(survey.note_cover(object, view)?);
            survey.note_leftovers(object, view);
            survey.note_pending(object, view)?;
        }
        // An earlier run may have taken the trash's marks off already.
        if !is_installed(view) {
            let is_kept = |object: &&Arc<Object>| {
                !trash_mark::covers(object)
                    && object.volume().is_some_and(|it| it.retained && it.phase == "Released")
            };
            let volumes = view.all(&kinds::VOLUME, Look::Live)?;
            let stays =
                |object| format!("{}, which is gone: it stays Retain, and never expires", describe(object));
            survey.kept.extend(volumes.iter().filter(is_kept).map(|object| stays(object)));
        }
        let at_risk = retain::find(view)?;
        for retain::AtRisk { volume, cause } in &at_risk {
            survey.kept.push(format!("{}: it is set to Retain, since {cause}", describe(volume)));
        }
        let installed = self.installed(view)?;
        let [definitions, drivers] = [&kinds::DEFINITION, &kinds::DRIVER]
            .map(|kind| installed.iter().filter(|found| found.kind == **kind).count());
        for (count, change) in [
            (view.all(&LOCAL_VOLUME, Look::Live)?.len(), "LocalVolumes to release, keeping their data"),
            (at_risk.len(), "volumes to set to Retain"),
            (marks::sweep(&self.kinds, view)?.len(), "objects to take unmoor's finalizers and marks off"),
            (restored, "bound volumes to give their reclaim policy Delete back"),
            (policy_roles(view)?.len(), "roles of policies to delete"),
            (installed.len() - definitions - drivers, "admission policies and bindings to delete"),
            (drivers, "CSIDrivers to delete"),
            (definitions, "definitions to delete, with their objects"),
        ] {
            survey.changes.extend((count > 0).then(|| format!("{change}: {count}")));
        }
        let lifted = format!("unmoor.dev/protect stops protecting; objects that have it: {protected}");
        survey.warnings.extend((protected > 0).then_some(lifted));
        survey.warnings.extend(self.unlisted.first().map(|kind| {
            format!(
                "kinds that could not be listed: {}, such as {kind}. A policy that is gone may have left a \
                 finalizer there; `unmoor uninstall`, run by a cluster admin at any time, removes it",
                self.unlisted.len()
            )
        }));
        Ok(survey)
    }

    /// A local volume needs its agent after each reboot, and a copy needs its worker.
    pub fn refusals(&self, view: &View) -> Seen<Vec<Finding>> {
        let mut refusals = Vec::new();
        let (locals, volumes) = (view.all(&LOCAL_VOLUME, Look::Live)?, view.all(&kinds::VOLUME, Look::Live)?);
        for local in locals.iter().filter_map(|object| Volume::of(object)) {
            let name = local.object.name();
            let published = volumes.iter().find(|found| found.name() == name && local.is_behind(found));
            let message = format!(
                "is bound to LocalVolume {name}, which needs unmoor's agent. Move its data, or keep it on the node \
                 with `kubectl annotate localvolume/{name} unmoor.dev/keep=true`, and delete the claim"
            );
            let claim = published.map(|published| claim_holding(published, view)).transpose()?.flatten();
            refusals.extend(claim.map(|claim| finding::about(Reason::InUse, &claim, message)));
            if !local.spec.mounts.is_empty() {
                refusals.push(finding::about(
                    Reason::InUse,
                    local.object,
                    "is mounted for a job; end its workflow",
                ));
            }
        }
        let movements = view.all(&MOVEMENT, Look::Live)?;
        let copying = movements
            .iter()
            .filter(|found| found.own::<Movement>().is_some_and(|facts| facts.holds().is_some()));
        refusals
            .extend(copying.map(|found| {
                finding::about(Reason::Copying, found, "is copying; wait for it, or delete it")
            }));
        Ok(refusals)
    }
}

fn describe(object: &Object) -> String {
    let holds = object
        .volume()
        .map(|volume| format!(", {} of claim {}", readable_size(volume.bytes), volume.claim_id()));
    format!("{object}{}", holds.unwrap_or_default())
}

impl Survey {
    /// Returns whether this is a volume that gets `Delete` back.
    fn note_cover(&mut self, object: &Object, view: &View) -> Seen<bool> {
        if !trash_mark::covers(object) {
            return Ok(false);
        }
        let gets_delete_back = retain::gets_delete_back(object, view)?;
        let stays = format!("{}, in the trash: it stays Retain, and never expires", describe(object));
        self.kept.extend((!gets_delete_back).then_some(stays));
        Ok(gets_delete_back)
    }

    fn note_leftovers(&mut self, object: &Object, view: &View) {
        let held = Volume::of(object).filter(|_| object.has_finalizer(DEVICE_FINALIZER));
        let held = held.map(|volume| (volume.spec.node_name.as_str(), volume.leftover()));
        let listed = object
            .own::<StorageNode>()
            .into_iter()
            .flat_map(|node| node.status.kept.iter().chain(&node.spec.abandoned));
        for (node, left) in held.into_iter().chain(listed.map(|left| (object.name(), left.clone()))) {
            self.kept.push(format!(
                "the data of LocalVolume {}, on node {node}: {}; adopt it as {}",
                left.name, left.location, left.uuid
            ));
        }
        if object.claim().is_some()
            && object.label(FILE_SYSTEM_LABEL).is_some()
            && object.namespace() != view.home()
        {
            self.kept.push(format!("{object} and its volume, which go on working without unmoor"));
        }
    }

    fn note_pending(&mut self, object: &Object, view: &View) -> Seen<()> {
        let is_held = object.terminating && object.finalizers.iter().any(|name| is_ours(name));
        let warning =
            match object.record().filter(|spec| spec.started_at.is_some() && spec.finished.is_none()) {
                Some(_) => "ends here, and what it has not deleted stays",
                None if is_held && object.kind != *kinds::ROLE => {
                    "is being deleted, and goes with its dependents once it is let go"
                }
                None if object.refusal().is_some() => match lineage::fate(object, view)? {
                    Fate::Goes => {
                        "has a delete pending, which Kubernetes carries out once it is no longer refused"
                    }
                    Fate::Unknown => "may have a delete pending, through an owner that cannot be read",
                    Fate::Stays => return Ok(()),
                },
                None => return Ok(()),
            };
        self.warnings.push(format!("{object} {warning}"));
        Ok(())
    }
}
