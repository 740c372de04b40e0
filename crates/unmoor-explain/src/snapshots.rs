//! Snapshots and their contents, single or of a group, as the snapshot controller links them.
//!
//! An outer `None` means that something could not be read.

use std::sync::Arc;

use unmoor_core::{Kind, Look, Object, kinds, text};

use crate::Cluster;
use crate::details::bytes;
use crate::reference::mention;

/// The names that single snapshots and group snapshots each have for the same things.
pub struct Family {
    group: &'static str,
    snapshot: &'static str,
    content: &'static str,
    bound_name: &'static str,
    /// With the snapshot's UID, the name of a content that was made for it.
    made_name: &'static str,
    reference: &'static str,
    /// An annotation's key, before `created` or `deleted`.
    pub being: &'static str,
}

const SINGLE: Family = Family {
    group: "snapshot.storage.k8s.io",
    snapshot: "VolumeSnapshot",
    content: "VolumeSnapshotContent",
    bound_name: "boundVolumeSnapshotContentName",
    made_name: "snapcontent-",
    reference: "volumeSnapshotRef",
    being: "snapshot.storage.kubernetes.io/volumesnapshot-being-",
};

const OF_GROUP: Family = Family {
    group: "groupsnapshot.storage.k8s.io",
    snapshot: "VolumeGroupSnapshot",
    content: "VolumeGroupSnapshotContent",
    bound_name: "boundVolumeGroupSnapshotContentName",
    made_name: "groupsnapcontent-",
    reference: "volumeGroupSnapshotRef",
    being: "groupsnapshot.storage.kubernetes.io/volumegroupsnapshot-being-",
};

pub fn family(kind: &Kind) -> Option<&'static Family> {
    [&SINGLE, &OF_GROUP].into_iter().find(|family| family.group == kind.group())
}

pub fn is_snapshot(kind: &Kind) -> bool {
    family(kind).is_some_and(|family| family.snapshot == kind.name())
}

pub fn is_content(kind: &Kind) -> bool {
    family(kind).is_some_and(|family| family.content == kind.name())
}

pub fn is_group_content(kind: &Kind) -> bool {
    is_content(kind) && kind.name() == OF_GROUP.content
}

pub fn is_erased(content: &Object) -> bool {
    content.value()["spec"]["deletionPolicy"] == "Delete"
}

/// The UID of the snapshot that a content is bound to. Empty if it has had none.
pub fn bound_uid(content: &Object) -> String {
    family(&content.kind)
        .map(|family| text(&content.value()["spec"][family.reference]["uid"]).to_owned())
        .unwrap_or_default()
}

impl Cluster<'_> {
    /// Where a kind is not served, it has no objects.
    fn of_family(
        &self,
        family: &Family,
        kind: &str,
        namespace: &str,
        name: &str,
    ) -> Option<Option<Arc<Object>>> {
        match self.served(family.group, kind).filter(|_| !name.is_empty()) {
            Some(kind) => self.view.get(kind, namespace, name, Look::Live).ok(),
            None => {
                self.served_kinds.stale.iter().all(|silent| !silent.starts_with(family.group)).then_some(None)
            }
        }
    }

    pub(crate) fn content_of(&self, snapshot: &Object) -> Option<Option<Arc<Object>>> {
        let (family, json) = (family(&snapshot.kind)?, snapshot.value());
        let made = format!("{}{}", family.made_name, snapshot.uid);
        let content = self.of_family(
            family,
            family.content,
            "",
            json["status"][family.bound_name].as_str().unwrap_or(&made),
        )?;
        Some(content.filter(|content| ["", &snapshot.uid].contains(&&*bound_uid(content))))
    }

    pub(crate) fn snapshot_of(&self, content: &Object) -> Option<Option<Arc<Object>>> {
        let family = family(&content.kind)?;
        let named = &content.value()["spec"][family.reference];
        let snapshot =
            self.of_family(family, family.snapshot, text(&named["namespace"]), text(&named["name"]))?;
        Some(snapshot.filter(|snapshot| ["", &snapshot.uid].contains(&text(&named["uid"]))))
    }

    pub(crate) fn group_of(&self, snapshot: &Object) -> Option<Option<Arc<Object>>> {
        let json = snapshot.value();
        self.of_family(
            &OF_GROUP,
            OF_GROUP.snapshot,
            snapshot.namespace(),
            text(&json["status"]["volumeGroupSnapshotName"]),
        )
    }

    /// None for a single snapshot.
    pub(crate) fn members_of(&self, group: &Object) -> Option<Vec<Arc<Object>>> {
        if group.kind.name() != OF_GROUP.snapshot {
            return Some(Vec::new());
        }
        let mut members = self.list(&kinds::SNAPSHOT, group.namespace())?.to_vec();
        members.retain(|member| member.value()["status"]["volumeGroupSnapshotName"] == group.name());
        Some(members)
    }

    /// The Pending claims that are to be filled from a snapshot, or from a member of a group.
    pub(crate) fn restores_from(&self, snapshot: &Object) -> Option<Vec<Arc<Object>>> {
        let members = self.members_of(snapshot)?;
        let own = (snapshot.kind.name() == SINGLE.snapshot).then(|| snapshot.name());
        let names = Vec::from_iter(members.iter().map(|member| member.name()).chain(own));
        let mut claims = self.list(&kinds::CLAIM, snapshot.namespace())?.to_vec();
        claims.retain(|claim| claim.claim().is_some_and(|facts| !facts.is_bound && !facts.is_lost));
        claims.retain(|claim| {
            let spec = &claim.value()["spec"];
            [&spec["dataSource"], &spec["dataSourceRef"]].iter().any(|source| {
                source["kind"] == SINGLE.snapshot
                    && source["apiGroup"] == SINGLE.group
                    && names.contains(&text(&source["name"]))
                    && source["namespace"].as_str().is_none_or(|other| other == snapshot.namespace())
            })
        });
        Some(claims)
    }

    /// The warning for a content that is erased, if another one names the same snapshot.
    pub(crate) fn shared_snapshot(&self, content: &Object) -> Option<String> {
        let stored = |content: &Object| {
            let json = content.value();
            let handle = json["status"]["snapshotHandle"]
                .as_str()
                .or(json["spec"]["source"]["snapshotHandle"].as_str())?;
            Some([text(&json["spec"]["driver"]), handle].map(String::from))
        };
        let (own, all) = (stored(content)?, self.visible(&content.kind, ""));
        let other =
            all.iter().find(|other| other.uid != content.uid && stored(other).as_ref() == Some(&own))?;
        Some(format!("{} names the same snapshot as {}, and loses it too", mention(other), mention(content)))
    }

    /// The size of the volume that a content would restore. A group's members each have their own.
    pub(crate) fn content_size(&self, content: &Object) -> Option<u64> {
        let size =
            |object: &Object| Some(bytes(&object.value()["status"]["restoreSize"])).filter(|size| *size > 0);
        match content.kind.name() == SINGLE.content {
            true => size(content).or_else(|| size(&*self.snapshot_of(content)??)),
            false => Some(0),
        }
    }
}
