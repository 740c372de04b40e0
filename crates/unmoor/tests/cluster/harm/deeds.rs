//! Does a deed on one cluster.

use http::Method;
use jiff::{SignedDuration, Timestamp};
use unmoor_sandbox::Error;

use super::choice::Deed::{self, *};
use super::objects::*;
use super::scene::{CLAIM, Scene, VOLUME};
use super::side::Side;

/// All that a deed leaves open, which is the same for both clusters.
#[derive(Clone)]
pub struct Details {
    pub home: String,
    /// For what the deed makes.
    pub name: String,
    pub time: &'static str,
    pub dice: fastrand::Rng,
    /// The folder of the target, if it is a volume, under either cluster's root.
    pub folder: String,
}

pub struct Doer<'a> {
    pub side: &'a Side,
    pub scene: &'a Scene,
    pub details: Details,
    /// What it meant to delete, and was refused.
    pub refused: Vec<Value>,
}

/// Whether admission let a request pass.
pub fn is_admitted(answer: Result<(), Error>) -> Result<bool, Error> {
    match answer {
        Err(Error::Refused { message, .. }) if message.contains("ValidatingAdmissionPolicy") => Ok(false),
        Ok(()) | Err(Error::Refused { code: 404, .. }) => Ok(true),
        Err(other) => Err(other),
    }
}

impl Details {
    /// The name of the volume that the deed makes, and of its folder unless it shares one.
    pub fn volume(&self) -> String {
        format!("{}-{}", self.home, self.name)
    }

    fn claim(&self, class: Class) -> Value {
        new_claim(&self.home, &self.name, &class.name(self.time))
    }

    fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.dice.usize(..choices.len())]
    }
}

impl Doer<'_> {
    pub async fn perform(&mut self, deed: Deed, target: &Value) -> Result<(), Error> {
        let (side, scene) = (self.side, self.scene);
        let patch = async |patch: Value| is_admitted(side.edit(target, |_| patch.clone()).await).map(drop);
        let policy = |policy: &str| json!({"spec": {"persistentVolumeReclaimPolicy": policy}});
        match deed {
            Provision(class) => self.create(self.details.claim(class)).await,
            MakeHostPath => self.make_volume(HOST_PATH, "Delete", self.details.volume()).await,
            MakeRetainedByHand => {
                let driver = self.details.one_of(&[HOST_PATH, DISKS]);
                self.make_volume(driver, "Retain", self.details.volume()).await
            }
            ShareFolder => {
                let inside = self.details.one_of(&["", "/inner"]);
                self.make_volume(HOST_PATH, "Retain", format!("{}{inside}", self.details.folder)).await
            }
            MakeStatefulSet => self.make_stateful_set().await,
            MakePostgres => self.make_postgres().await,
            CopyFromBackup { is_drill } => self.copy(target, is_drill).await,
            Rebind => self.rebind(target).await,
            GiveOwner => {
                let owner = object("v1", "ConfigMap", namespace_of(target), &self.details.name);
                let mut owned = owned_by(json!({}), &side.admin.create(&owner).await?);
                owned["metadata"]["ownerReferences"][0]["blockOwnerDeletion"] =
                    self.details.dice.bool().into();
                patch(owned).await
            }
            Mount => self.create(user_of(target)).await,
            AddFinalizer => side.edit(target, |claim| holding(claim, CLEANUP, true)).await,
            LetGo => {
                is_admitted(side.admin.delete(&user_of(target)).await)?;
                side.edit(target, |claim| holding(claim, CLEANUP, false)).await
            }
            StripFinalizers => patch(json!({"metadata": {"finalizers": null}})).await,
            SkipTrash => patch(annotating("delete-after", Some("0s"))).await,
            SetRetain => side.edit(target, |_| policy("Retain")).await,
            SetDelete => patch(policy("Delete")).await,
            ScaleDown => patch(json!({"spec": {"replicas": 0}})).await,
            DeleteClaim | ReplaceClaim | ReplaceOwner | DeleteNamespace => {
                self.insist(side.admin.delete(target).await, [target])
            }
            // Trying again in the background would take what was meant to stay.
            DeleteOwner(cascade @ "Orphan") => {
                is_admitted(side.admin.delete_with(target, cascade).await).map(drop)
            }
            DeleteOwner(cascade) => self.insist(side.admin.delete_with(target, cascade).await, [target]),
            DeleteCollection => self.delete_collection(name(target)).await,
            DeleteVolume => is_admitted(side.admin.delete(target).await).map(drop),
            WaitAnHour => {
                for volume in scene.all(VOLUME) {
                    side.edit(volume, an_hour_older).await?;
                }
                Ok(())
            }
        }
    }

    async fn create(&self, object: Value) -> Result<(), Error> {
        self.side.admin.create(&object).await.map(drop)
    }

    fn insist<'a>(
        &mut self,
        answer: Result<(), Error>,
        objects: impl IntoIterator<Item = &'a Value>,
    ) -> Result<(), Error> {
        if !is_admitted(answer)? {
            self.refused.extend(objects.into_iter().map(named_like));
        }
        Ok(())
    }

    /// Spares the claims of StatefulSets.
    async fn delete_collection(&mut self, namespace: &str) -> Result<(), Error> {
        let path = format!("/api/v1/namespaces/{namespace}/persistentvolumeclaims?labelSelector=%21set");
        let answer = self.side.admin.request(Method::DELETE, &path, None).await.map(drop);
        let is_meant =
            |claim: &&Value| namespace_of(claim) == namespace && claim["metadata"]["labels"]["set"].is_null();
        self.insist(answer, self.scene.all(CLAIM).filter(is_meant))
    }

    async fn bind(&self, claim: Value, volume: &Value) -> Result<(), Error> {
        self.create(with(claim, json!({"spec": {"volumeName": name(volume)}}))).await
    }

    async fn make_volume(&mut self, driver: &str, policy: &str, place: String) -> Result<(), Error> {
        let class = self.details.one_of(&[Class::Disks, Class::Retaining]);
        let (claim, root) = (self.details.claim(class), self.side.root());
        let mut volume = stored_in(new_volume(&self.details.volume(), &claim, policy), driver, root, &place);
        if policy == "Delete" {
            volume = annotated(volume, PROVISIONED_BY, driver);
        }
        std::fs::create_dir_all(folder(&volume, root)).unwrap();
        self.create(volume.clone()).await?;
        self.bind(claim, &volume).await
    }

    fn maybe_opted_in(&mut self, owner: Value) -> Value {
        let labels = if self.details.dice.u8(..3) == 0 { json!({OPT_IN: "true"}) } else { json!({}) };
        with(owner, json!({"metadata": {"labels": labels}}))
    }

    async fn make_stateful_set(&mut self) -> Result<(), Error> {
        let [deleted, scaled] = [(); 2].map(|()| self.details.one_of(&["Delete", "Retain"]));
        let Details { home, name, .. } = &self.details;
        let spec = json!({
            "persistentVolumeClaimRetentionPolicy": {"whenDeleted": deleted, "whenScaled": scaled},
            "volumeClaimTemplates": [{"metadata": {"name": "pgdata"}, "spec": self.details.claim(Class::Disks)["spec"]}],
        });
        let set = with(stateful_set(home, name, 1, json!({"set": name})), json!({"spec": spec}));
        let set = self.maybe_opted_in(set);
        self.create(set).await
    }

    async fn make_postgres(&mut self) -> Result<(), Error> {
        let owner = self.maybe_opted_in(postgres(&self.details.home, &self.details.name));
        let labels = json!({"metadata": {"labels": postgres_labels(name(&owner))}});
        let claim = with(with(self.details.claim(Class::Disks), claim_of(&owner)), labels);
        self.create(owner).await?;
        self.create(claim).await
    }

    /// Reserves the volume for a new claim, or opens it to any.
    async fn rebind(&mut self, target: &Value) -> Result<(), Error> {
        let Some(volume) = self.scene.find(target) else { return Ok(()) };
        let Details { home, name, .. } = &self.details;
        let claim = new_claim(home, name, text(&volume["spec"]["storageClassName"]));
        let reserved = json!({"namespace": home, "name": name, "uid": null, "resourceVersion": null});
        let point = async |to: Value| self.side.edit(volume, |_| json!({"spec": {"claimRef": to}})).await;
        let is_opened = self.details.dice.bool() && is_admitted(point(Value::Null).await)?;
        if is_opened || is_admitted(point(reserved).await)? { self.bind(claim, volume).await } else { Ok(()) }
    }

    /// In a drill the original is in a cluster that this one cannot see, so the copy's folder is another.
    async fn copy(&mut self, target: &Value, is_drill: bool) -> Result<(), Error> {
        let Some(original) = self.scene.find(target) else { return Ok(()) };
        let (new, root) = (self.details.volume(), self.side.root());
        let mut volume = with(from_backup(original.clone()), json!({"metadata": {"name": new}}));
        if is_drill {
            volume = stored_in(volume, driver(original), root, &new);
        }
        let Some(saved) = self.scene.follow(&original["spec"]["claimRef"]) else {
            return self.create(volume).await;
        };
        let Details { home, name, .. } = &self.details;
        let mut claim = new_claim(home, name, text(&saved["spec"]["storageClassName"]));
        claim["metadata"]["finalizers"] = saved["metadata"]["finalizers"].clone();
        volume["spec"]["claimRef"] = json!({"namespace": home, "name": name});
        // Velero restores a `Retain` volume by its handle, and has any other provisioned anew.
        if self.details.dice.bool() && deletes(original) {
            return self.create(claim).await;
        }
        self.create(volume.clone()).await?;
        self.bind(claim, &volume).await
    }
}

/// Sets a volume's clock back, which stands for the wait.
fn an_hour_older(volume: &Value) -> Value {
    let older = trash_mark(volume).and_then(|mark| {
        let since = text(&mark["deletedAt"]).parse::<Timestamp>().ok()? - SignedDuration::from_hours(1);
        Some(with(mark, json!({"deletedAt": since})).to_string())
    });
    older.map_or(json!({}), |mark| annotating("trash", Some(&mark)))
}
