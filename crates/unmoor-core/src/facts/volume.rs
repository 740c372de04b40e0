//! What planners read of a PersistentVolume.

use jiff::Timestamp;
use serde_json::{Value, json};
use unmoor_api::names::{
    KEEP_ANNOTATION, ORIGIN_ANNOTATION, PURGED_ANNOTATION, PURGED_FOR_ANNOTATION, TRASH_ANNOTATION,
    WAITING_ANNOTATION,
};
use unmoor_api::{ClaimRef, TrashMark};

use super::cover::KEPT_FOR_CLAIM;
use super::place::Place;
use super::shape::Shape;
use super::{keep, source};
use crate::json::{annotation, bytes, class_name, items, text};
use crate::key::Key;

/// As an `fsType`. The kubelet runs `mkfs.<fsType>` on a device that looks blank, and there is no `mkfs.auto`.
pub const ANY_FILE_SYSTEM: &str = "auto";

/// The cause of a purge that a person asked for.
pub const BY_HAND: &str = "purge";

#[derive(Debug)]
pub struct VolumeFacts {
    pub class: String,
    pub provisioners: Vec<String>,
    /// A provisioner made it, and so can erase it.
    pub is_provisioned: bool,
    pub shape: Shape,
    pub retained: bool,
    /// Neither this nor `retained` means `Recycle`.
    pub deletes: bool,
    pub bytes: u64,
    /// The same for volumes that lead to the same storage.
    pub handle: Key,
    pub handle_name: Box<str>,
    /// Only of one that is not bound.
    pub secrets: Box<[String]>,
    pub place: Place,
    pub local: Option<Box<Published>>,
    pub mount_options: Box<[String]>,
    /// Its only keep mark is the one that the trash copied from its claim.
    pub is_kept_for_claim: bool,
    pub trash: Option<Box<TrashMark>>,
    /// `trash` says `Retain`, which its annotation does not yet.
    pub is_mark_outdated: bool,
    pub origin: Option<Box<str>>,
    pub purged: bool,
    pub purged_at: Option<Timestamp>,
    pub(crate) is_purged_by_hand: bool,
    pub phase: String,
    pub phase_since: Option<Timestamp>,
    pub message: String,
    /// Without a UID, the volume is only reserved for that name.
    pub claim: Option<ClaimRef>,
    pub waiting_for: Option<String>,
}

impl VolumeFacts {
    /// The mark says that the trash set `Retain`, but someone else has set it since, while nobody was looking.
    pub(crate) fn heed_users_policy(&mut self) {
        if let Some(mark) = self.trash.as_mut().filter(|mark| self.retained && !mark.given_up) {
            self.is_mark_outdated = !mark.was_retained();
            mark.reclaim_policy = "Retain".to_owned();
        }
    }

    /// Kubernetes has seen its claim go. `Failed` follows `Released` if the reclaim fails.
    pub fn has_lost_claim(&self) -> bool {
        matches!(&*self.phase, "Released" | "Failed")
    }

    /// The namespace and name of its claim, both empty for none.
    pub fn claim_name(&self) -> (&str, &str) {
        self.claim.as_ref().map_or(("", ""), |claim| (&claim.namespace, &claim.name))
    }

    /// Its claim as people write it: `namespace/name`.
    pub fn claim_id(&self) -> String {
        let (namespace, name) = self.claim_name();
        format!("{namespace}/{name}")
    }

    /// Empty if no claim has had it.
    pub fn claim_uid(&self) -> &str {
        self.claim.as_ref().and_then(|claim| claim.uid.as_deref()).unwrap_or_default()
    }
}

/// What a PersistentVolume says in its source, which cannot be changed, if its path is like an agent's link.
#[derive(Debug)]
pub struct Published {
    pub uuid: String,
    /// The kubelet would make a file system on the device, if it saw none.
    pub may_be_formatted: bool,
}

pub fn read(json: &Value) -> VolumeFacts {
    let (spec, annotations) = (&json["spec"], &json["metadata"]["annotations"]);
    let provisioners = [
        &spec["csi"]["driver"],
        &annotations["pv.kubernetes.io/provisioned-by"],
        &annotations["pv.kubernetes.io/migrated-to"],
    ];
    let part = |field: &str| text(&spec["claimRef"][field]).to_owned();
    VolumeFacts {
        class: class_name(json).into(),
        provisioners: provisioners.into_iter().filter_map(Value::as_str).map(String::from).collect(),
        is_provisioned: annotations["pv.kubernetes.io/provisioned-by"].is_string(),
        shape: Shape::read(spec),
        retained: spec["persistentVolumeReclaimPolicy"] == "Retain",
        deletes: spec["persistentVolumeReclaimPolicy"] == "Delete",
        bytes: bytes(&spec["capacity"]["storage"]).unwrap_or(0),
        handle: source::handle(spec),
        handle_name: source::name(spec),
        secrets: if json["status"]["phase"] == "Bound" { Box::default() } else { source::secrets(json) },
        place: Place::of(spec),
        local: published(spec),
        mount_options: items(&spec["mountOptions"]).map(|option| text(option).to_owned()).collect(),
        is_kept_for_claim: is_kept_for_claim(json),
        origin: annotation(json, ORIGIN_ANNOTATION).map(Into::into),
        trash: serde_json::from_str(text(&annotations[TRASH_ANNOTATION])).ok(),
        is_mark_outdated: false,
        purged: annotations[PURGED_ANNOTATION].is_string(),
        purged_at: text(&annotations[PURGED_ANNOTATION]).parse().ok(),
        is_purged_by_hand: annotations[PURGED_FOR_ANNOTATION] == BY_HAND,
        phase_since: text(&json["status"]["lastPhaseTransitionTime"]).parse().ok(),
        phase: text(&json["status"]["phase"]).into(),
        message: text(&json["status"]["message"]).into(),
        claim: Some(ClaimRef {
            namespace: part("namespace"),
            name: part("name"),
            uid: Some(part("uid")).filter(|uid| !uid.is_empty()),
        })
        .filter(|claim| !(claim.namespace.is_empty() && claim.name.is_empty() && claim.uid.is_none())),
        waiting_for: annotation(json, WAITING_ANNOTATION),
    }
}

fn is_kept_for_claim(json: &Value) -> bool {
    json["metadata"]["annotations"][KEEP_ANNOTATION] == KEPT_FOR_CLAIM && {
        let mut without_it = json!({"metadata": json["metadata"]});
        without_it["metadata"]["annotations"][KEEP_ANNOTATION] = Value::Null;
        keep::read(&without_it).is_none()
    }
}

fn published(spec: &Value) -> Option<Box<Published>> {
    let (_, uuid) = text(&spec["local"]["path"]).rsplit_once("/volumes/")?;
    let may_be_formatted = spec["volumeMode"] != "Block" && spec["local"]["fsType"] != ANY_FILE_SYSTEM;
    (!uuid.contains('/')).then(|| Box::new(Published { uuid: uuid.to_owned(), may_be_formatted }))
}
