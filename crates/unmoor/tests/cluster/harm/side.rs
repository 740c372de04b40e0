//! One of the two clusters, with its storage.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use futures::future::try_join_all;
use tempfile::TempDir;
use tokio::sync::Mutex;
use tokio::time::{Instant, sleep_until};
use unmoor_sandbox::{Admin, Error, Installation, Process, Sandbox, Signal};

use super::objects::*;
use super::provisioner::Provisioner;
use super::scene::{Scene, VOLUME};

/// A reading lists the whole cluster, so more of them would only slow the controllers that it waits for.
const POLL: Duration = Duration::from_millis(250);

pub struct Side {
    pub admin: Admin,
    operator: RefCell<Option<Process>>,
    installation: Option<Installation>,
    provisioner: Provisioner,
    /// With the time at which its reading began.
    latest: Mutex<(Instant, HashMap<String, Scene>)>,
    /// The UIDs of the volumes that have ever shared a folder.
    shared: RefCell<HashSet<String>>,
    sandbox: Sandbox,
    storage: TempDir,
}

fn from_env(variable: &str, default: &str) -> PathBuf {
    std::env::var_os(variable).map_or(default.into(), PathBuf::from)
}

fn binary() -> PathBuf {
    from_env("UNMOOR_BINARY", BINARY)
}

impl Side {
    pub async fn plain() -> Result<Side> {
        let options = Options { crds: stand_ins(), eager_binder: true, audit: false, ..Options::default() };
        let sandbox = Sandbox::start(options).await?;
        let admin = sandbox.admin();
        for time in TIMES {
            for class in Class::ALL {
                admin.create(&class.manifest(time)).await?;
            }
        }
        Ok(Side {
            admin,
            operator: RefCell::default(),
            installation: None,
            provisioner: Provisioner::default(),
            latest: Mutex::new((Instant::now(), HashMap::new())),
            shared: RefCell::default(),
            sandbox,
            // Kubernetes erases a hostPath only under /tmp.
            storage: tempfile::tempdir_in("/tmp")?,
        })
    }

    /// With every ready policy.
    pub async fn with_unmoor() -> Result<Side> {
        let mut side = Side::plain().await?;
        side.installation = Some(Installation::new(&side.sandbox, &binary()).await?);
        let policies = from_env("UNMOOR_POLICIES", concat!(env!("CARGO_MANIFEST_DIR"), "/policies"));
        for file in std::fs::read_dir(policies)? {
            side.sandbox.apply(&std::fs::read_to_string(file?.path())?).await?;
        }
        side.run_operator(true).await?;
        for policy in ["statefulset-claims", "zalando-postgres"] {
            side.admin.until_policy_ready(policy).await?;
        }
        Ok(side)
    }

    pub async fn run_operator(&self, runs: bool) -> Result<()> {
        match (self.operator.take(), &self.installation) {
            (Some(operator), _) if !runs => {
                operator.signal(Signal::Kill);
                operator.wait().await;
            }
            (None, Some(unmoor)) if runs => {
                let operator = unmoor.operator(&self.sandbox, unmoor.kubeconfig(), &["--leader-elect=false"]);
                self.operator.replace(Some(operator?));
            }
            (as_it_is, _) => drop(self.operator.replace(as_it_is)),
        }
        Ok(())
    }

    pub fn has_unmoor(&self) -> bool {
        self.installation.is_some()
    }

    pub fn operator_is_down(&self) -> bool {
        self.has_unmoor() && self.operator.borrow().is_none()
    }

    pub fn root(&self) -> &Path {
        self.storage.path()
    }

    pub fn was_shared(&self, volume: &Value) -> bool {
        self.shared.borrow().contains(uid(volume))
    }

    /// A story's objects as of some time after the call. Stories that wait share one reading, which the
    /// provisioner then acts on.
    pub async fn look(&self, story: &str) -> Result<Scene, Error> {
        let asked = Instant::now();
        let mut latest = self.latest.lock().await;
        if latest.0 <= asked {
            sleep_until(latest.0 + POLL).await;
            *latest = (Instant::now(), Scene::read_all(&self.admin, self.has_unmoor()).await?);
            try_join_all(
                latest.1.values().map(|scene| self.provisioner.work(scene, &self.admin, self.root())),
            )
            .await?;
        }
        let scene = latest.1.get(story).cloned().unwrap_or_default();
        let shared = scene.all(VOLUME).filter(|volume| scene.is_shared(volume, self.root()));
        self.shared.borrow_mut().extend(shared.map(|volume| uid(volume).to_owned()));
        Ok(scene)
    }

    /// Patches an object as it is now, if it is there.
    pub async fn edit(&self, like: &Value, patch: impl Fn(&Value) -> Value) -> Result<(), Error> {
        while let Some(found) = self.admin.get(like).await? {
            let as_seen = json!({"metadata": {"resourceVersion": found["metadata"]["resourceVersion"]}});
            match self.admin.patch(&found, with(patch(&found), as_seen)).await {
                Err(Error::Refused { code: 404 | 409, .. }) => {}
                other => return other.map(drop),
            }
        }
        Ok(())
    }

    /// The entries of `unmoor trash`.
    pub async fn trash(&self) -> Result<Vec<Value>> {
        let mut command = tokio::process::Command::from(self.sandbox.command(binary()));
        let listing = succeeds(command.args(["trash", "-o", "json"]).output().await?);
        Ok(items(&serde_json::from_str::<Value>(&listing)?["volumes"]).to_vec())
    }
}
