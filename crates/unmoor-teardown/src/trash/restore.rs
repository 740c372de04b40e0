//! Binds a new claim to a volume whose claim is gone.
//!
//! The claim is created first, and the volume is then given to its UID, so no other claim ever has a chance.

use std::sync::Arc;

use serde_json::{Value, json};
use unmoor_api::names::{RESTORED_ANNOTATION, TRASH_ANNOTATION};
use unmoor_api::{Size, TrashMark};
use unmoor_core::{
    Action, Exception, Fields, Kind, Look, Object, Query, Scope, Seen, Unused, View, VolumeFacts, kinds, text,
};

use super::mark::SAFEGUARDS;
use super::{Trashed, mark, rebound};

pub struct Restore {
    /// As it was when it was chosen.
    pub volume: Arc<Object>,
    pub namespace: String,
    pub name: String,
}

pub enum Progress {
    Write(Action),
    /// Kubernetes has yet to bind the claim.
    Binding,
    Bound {
        /// The volume is `Retain` only until an operator has covered the claim.
        awaits_cover: bool,
    },
    /// With the delete of a claim that this restore made in vain.
    Refused(String, Option<Action>),
}

impl Restore {
    /// The next step. It is derived from what exists, so a restore that was cut short goes on where it was.
    pub fn next(&self, view: &View) -> Seen<Progress> {
        let read = |kind: &Kind, namespace: &str, name: &str, fields: &[&str]| -> Seen<Option<Arc<Object>>> {
            let query = Query::named(kind, namespace, name, Look::Live).reading(&Fields::of(fields));
            Ok(view.list(&query)?.first().cloned())
        };
        let claim = read(&kinds::CLAIM, &self.namespace, &self.name, &["metadata / annotations"]);
        let found = read(&kinds::VOLUME, "", self.volume.name(), &["spec"])?
            .filter(|found| found.uid == self.volume.uid);
        let claim = claim?;
        let refuse = |cause: String| {
            let in_vain =
                claim.as_ref().filter(|claim| self.made(claim) && claim.claim().is_some_and(|c| !c.is_bound));
            Ok(Progress::Refused(
                cause,
                in_vain.and_then(|claim| Action::delete(Unused::excepted(claim, Exception::UnboundRestore))),
            ))
        };
        let Some((object, volume)) = found.as_ref().and_then(|object| Some((object, object.volume()?)))
        else {
            return refuse(format!("{} is gone", self.volume));
        };
        if let Some(claim) =
            claim.as_ref().filter(|claim| *claim.uid == *volume.claim_uid() && !claim.terminating)
        {
            // The operator would do the same a moment later, and so undo a patch to `Retain` that follows the restore.
            return Ok(match self.nudge(claim, object) {
                Progress::Bound { .. } if let Some(write) = rebound::with_claim(object, claim, view)? => {
                    Progress::Write(write)
                }
                progress => progress,
            });
        }
        let is_erased = volume.deletes
            && (volume.purged
                || object.has_finalizer(mark::PROVISIONER_FINALIZER)
                || volume.provisioners.is_empty());
        if object.terminating && !is_erased {
            return refuse(format!(
                "{object} is being deleted, which cannot be undone, and Kubernetes binds no claim to it. Nothing erases its data. \
         Save its manifest with `kubectl get pv/{0} -o yaml`, see what holds it with `unmoor why pv/{0}`, and once it has gone \
         create it again from that manifest, set to Retain and without its finalizers and its claimRef's uid",
                object.name()
            ));
        }
        if volume.purged || !volume.retained {
            return refuse(format!("{object} has been purged, and its data is being erased"));
        }
        if let Some(other) = view.claim_of(volume, Look::Live)? {
            return refuse(format!("{object} belongs to {other}"));
        }
        let namespace = view.get(&kinds::NAMESPACE, "", &self.namespace, Look::Live)?;
        Ok(Progress::Write(match (&claim, namespace) {
            (_, Some(namespace)) if namespace.terminating => {
                return refuse(format!("{namespace} is still being deleted; wait for that, or use --to"));
            }
            (_, None) => Action::create_from(&kinds::NAMESPACE, self.namespace_manifest(volume)),
            (None, Some(_)) if let Some(note) = self.note_new_name(object, volume) => note,
            (None, Some(_)) => Action::create_from(&kinds::CLAIM, self.claim_manifest(object, volume)),
            (Some(claim), _) if claim.terminating || claim.bound_volume() != Some(object.name()) => {
                return refuse(format!(
                    "{claim} exists; delete it, or give another name with --to NAMESPACE/NAME"
                ));
            }
            (Some(claim), _) => {
                let reference = json!({"namespace": self.namespace, "name": self.name, "uid": claim.uid, "resourceVersion": null});
                let give = Action::patch(object, json!({"spec": {"claimRef": reference}}));
                // A volume that was bound by hand since it was marked is its user's.
                match Trashed::of(object) {
                    Some(Trashed { mark, .. }) => {
                        let mark = TrashMark {
                            restored_to: Some(claim.uid.to_string()),
                            restoring_as: None,
                            ..mark.clone()
                        };
                        give.and_annotate(TRASH_ANNOTATION, json!(mark).to_string().as_str())
                    }
                    None => give,
                }
            }
        }))
    }

    /// A claim holds a purge, which must know where to look for it.
    fn note_new_name(&self, object: &Object, volume: &VolumeFacts) -> Option<Action> {
        let Trashed { mark, .. } = Trashed::of(object)?;
        let restoring_as =
            Some(format!("{}/{}", self.namespace, self.name)).filter(|name| *name != volume.claim_id());
        (restoring_as != mark.restoring_as)
            .then(|| mark::set(object, &TrashMark { restoring_as, ..mark.clone() }))
    }

    /// The restores that have made these claims, whether or not they have come to their end.
    pub fn behind(claims: &[Arc<Object>], view: &View) -> Seen<Vec<Restore>> {
        let restored =
            || claims.iter().filter(|claim| !claim.terminating && claim.cover().restored_from.is_some());
        let names = Scope::names(restored().filter_map(|claim| claim.bound_volume()));
        let volumes = view.list(&Query::new(&kinds::VOLUME, names, Look::Live))?;
        let restore = |claim: &Arc<Object>| {
            let from = claim.cover().restored_from.as_ref()?;
            let volume = volumes.iter().find(|volume| from.starts_with(&*volume.uid))?.clone();
            Some(Restore { volume, namespace: claim.namespace().to_owned(), name: claim.name().to_owned() })
        };
        Ok(restored().filter_map(restore).collect())
    }

    fn made(&self, claim: &Object) -> bool {
        text(&claim.value()["metadata"]["annotations"][RESTORED_ANNOTATION]).starts_with(&*self.volume.uid)
    }

    /// Kubernetes looks at a claim again when it changes, and otherwise only every 15 s.
    fn nudge(&self, claim: &Object, volume: &Object) -> Progress {
        let seen = format!("{}:{}", volume.uid, volume.version);
        if claim.claim().is_some_and(|claim| claim.is_bound) {
            Progress::Bound { awaits_cover: rebound::awaits_policy(volume, claim) }
        } else if claim.value()["metadata"]["annotations"][RESTORED_ANNOTATION] == seen {
            Progress::Binding
        } else {
            Progress::Write(Action::annotate(claim, RESTORED_ANNOTATION, seen.as_str()))
        }
    }

    fn namespace_manifest(&self, volume: &VolumeFacts) -> Value {
        let saved = volume.trash.as_ref().filter(|_| volume.claim_name().0 == self.namespace);
        json!({"metadata": {"name": self.namespace, "labels": saved.map(|mark| &mark.namespace_labels)}})
    }

    fn claim_manifest(&self, object: &Object, volume: &VolumeFacts) -> Value {
        let TrashMark { claim: saved, .. } = volume.trash.as_deref().cloned().unwrap_or_default();
        let spec = &object.value()["spec"];
        let asked = Size::Text(saved.storage);
        let fits = asked.bytes().is_some_and(|bytes| bytes <= volume.bytes);
        let (mut labels, mut annotations) = (saved.labels, saved.annotations);
        // By anything else a tool or an operator might take it for its own.
        if volume.claim_name() != (&self.namespace, &self.name) {
            for entries in [&mut labels, &mut annotations] {
                entries.retain(|key, _| SAFEGUARDS.contains(&key.as_str()));
            }
        }
        annotations.insert(RESTORED_ANNOTATION.to_owned(), object.uid.to_string());
        json!({
            "metadata": {"namespace": self.namespace, "name": self.name, "labels": labels, "annotations": annotations},
            "spec": {
                "volumeName": object.name(),
                "storageClassName": volume.class,
                "volumeMode": spec["volumeMode"],
                "volumeAttributesClassName": spec["volumeAttributesClassName"],
                "accessModes": if saved.access_modes.is_empty() { spec["accessModes"].clone() } else { json!(saved.access_modes) },
                "resources": {"requests": {"storage": if fits { json!(asked) } else { spec["capacity"]["storage"].clone() }}},
            },
        })
    }
}
