//! A provisioner of folders, which keeps to the rules of Kubernetes' external-provisioner.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::ErrorKind;
use std::path::Path;

use futures::future::try_join_all;
use unmoor_sandbox::{Admin, Error};

use super::objects::*;
use super::scene::{CLAIM, Scene, VOLUME};

#[derive(Default)]
pub struct Provisioner {
    /// Counted by the claim's name, so that a volume is called the same on both clusters.
    made: RefCell<HashMap<String, usize>>,
}

impl Provisioner {
    /// Like the real one, it acts on what it last saw, and does not look again before it erases.
    pub async fn work(&self, scene: &Scene, admin: &Admin, root: &Path) -> Result<(), Error> {
        let is_waiting = |claim: &&Value| {
            claim["spec"]["volumeName"].is_null() && is_live(claim) && scene.volume_of(claim).is_none()
        };
        try_join_all(scene.all(CLAIM).filter(is_waiting).map(|claim| self.provision(claim, admin, root)))
            .await?;
        let ours = scene.all(VOLUME).filter(|volume| driver(volume) != HOST_PATH);
        let tend = async |volume| match tend(volume, admin, root).await {
            Err(Error::Refused { code: 403 | 404 | 409, .. }) => Ok(()),
            other => other,
        };
        try_join_all(ours.map(tend)).await.map(drop)
    }

    async fn provision(&self, claim: &Value, admin: &Admin, root: &Path) -> Result<(), Error> {
        let class = object("storage.k8s.io/v1", "StorageClass", "", text(&claim["spec"]["storageClassName"]));
        let class = admin.get(&class).await?.expect("no story deletes a class");
        let (driver, stem) =
            (text(&class["provisioner"]), format!("{}-{}", namespace_of(claim), name(claim)));
        let number = *self.made.borrow_mut().entry(stem.clone()).and_modify(|made| *made += 1).or_default();
        let volume = new_volume(&format!("{stem}-{number}"), claim, text(&class["reclaimPolicy"]));
        let place = if driver == FOLDERS { stem } else { name(&volume).to_owned() };
        let volume = annotated(stored_in(volume, driver, root, &place), PROVISIONED_BY, driver);
        std::fs::create_dir_all(folder(&volume, root)).unwrap();
        let held = json!({"metadata": {"finalizers": [erasers_finalizer(&volume)]}});
        admin.create(&with(volume, held)).await.map(drop)
    }
}

async fn tend(volume: &Value, admin: &Admin, root: &Path) -> Result<(), Error> {
    let finalizer = erasers_finalizer(volume).expect("it is a CSI volume");
    let is_held = finalizers(volume).contains(&finalizer);
    let hold = async |volume: &Value, holds: bool| {
        let as_seen = json!({"metadata": {"resourceVersion": volume["metadata"]["resourceVersion"]}});
        admin.patch(volume, with(holding(volume, finalizer, holds), as_seen)).await.map(drop)
    };
    match (deletes(volume), phase(volume)) {
        (false, _) if is_held => hold(volume, false).await,
        (true, "Bound") if !is_held && is_live(volume) => hold(volume, true).await,
        // A deleted volume without the finalizer counts as erased already.
        (true, "Released") if is_held || is_live(volume) => {
            let erased = std::fs::remove_dir_all(folder(volume, root));
            assert!(erased.err().is_none_or(|error| error.kind() == ErrorKind::NotFound));
            admin.delete(volume).await?;
            match admin.get(volume).await? {
                Some(deleted) => hold(&deleted, false).await,
                None => Ok(()),
            }
        }
        _ => Ok(()),
    }
}
