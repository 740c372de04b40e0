//! What a story has in a cluster.

use std::collections::HashMap;
use std::path::Path;

use unmoor_sandbox::{Admin, Error};

use super::objects::*;

/// Causes come before their effects, so that no change slips between two lists and looks finished.
const KINDS: [(&str, &str); 8] = [
    ("v1", "Namespace"),
    ("v1", "ConfigMap"),
    ("apps/v1", "StatefulSet"),
    ("acid.zalan.do/v1", "postgresql"),
    ("unmoor.dev/v1alpha1", "Teardown"),
    ("v1", "Pod"),
    ("v1", CLAIM),
    ("v1", VOLUME),
];
pub const CLAIM: &str = "PersistentVolumeClaim";
pub const VOLUME: &str = "PersistentVolume";
pub const OWNERS: [&str; 3] = ["ConfigMap", "StatefulSet", "postgresql"];

/// The objects of one story.
#[derive(Clone, Default)]
pub struct Scene(pub Vec<Value>);

impl Scene {
    /// Each story's, by its name.
    pub async fn read_all(admin: &Admin, has_unmoor: bool) -> Result<HashMap<String, Scene>, Error> {
        let mut scenes = HashMap::<_, Scene>::new();
        for (api_version, kind) in KINDS.into_iter().filter(|(_, kind)| has_unmoor || *kind != "Teardown") {
            for mut found in admin.list(&object(api_version, kind, "", ""), "").await? {
                found["metadata"]["managedFields"].take();
                let place = match kind {
                    "Teardown" => text(&found["spec"]["owner"]["namespace"]),
                    "Namespace" | VOLUME => name(&found),
                    _ => namespace_of(&found),
                };
                scenes.entry(story_of(place).to_owned()).or_default().0.push(found);
            }
        }
        Ok(scenes)
    }

    pub fn all<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Value> {
        self.0.iter().filter(move |object| object["kind"] == kind)
    }

    /// The object of the same kind and name.
    pub fn find(&self, like: &Value) -> Option<&Value> {
        self.0.iter().find(|object| {
            object["kind"] == like["kind"]
                && (namespace_of(object), name(object)) == (namespace_of(like), name(like))
        })
    }

    pub fn has_live(&self, like: &Value) -> bool {
        self.find(like).is_some_and(is_live)
    }

    /// What a reference with a UID points at.
    pub fn follow(&self, reference: &Value) -> Option<&Value> {
        self.0.iter().find(|object| object["metadata"]["uid"] == reference["uid"])
    }

    /// Whether another volume has the same folder, or one inside it or around it.
    pub fn is_shared(&self, volume: &Value, root: &Path) -> bool {
        let own = folder(volume, root);
        let others = self.all(VOLUME).filter(|other| uid(other) != uid(volume));
        others
            .map(|other| folder(other, root))
            .any(|theirs| theirs.starts_with(&own) || own.starts_with(theirs))
    }

    pub fn volume_of(&self, claim: &Value) -> Option<&Value> {
        self.all(VOLUME).find(|volume| volume["spec"]["claimRef"]["uid"] == claim["metadata"]["uid"])
    }
}
