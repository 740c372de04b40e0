//! A sandbox with unmoor and the scenarios' policies installed, which serves one run after another.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use unmoor_sandbox::objects::{definition, namespace, object, stand_ins};
use unmoor_sandbox::{Admin, Error, Installation, Options, Sandbox};

use crate::operator::Program;
use crate::{items, text};

pub const BINARY: &str = env!("CARGO_BIN_EXE_unmoor");
const TENANT_POLICY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faults/tenant-claims.yaml");
static POLICIES: std::sync::LazyLock<[String; 4]> = std::sync::LazyLock::new(|| {
    [
        include_str!("../../policies/zalando-postgres.yaml"),
        include_str!("../../policies/fusion-storage-client.yaml"),
        include_str!("../../policies/lustre-in-use.yaml"),
        include_str!("tenant-claims.yaml"),
    ]
    .map(unmoor_sandbox::objects::without_delay)
});

pub const HOME: &str = "shop";
pub const NODE: &str = "node-1";
pub const ELSEWHERE: &str = "physics";

pub struct Rig {
    pub admin: Admin,
    /// The kubeconfig of someone who may only edit [`HOME`].
    pub team: PathBuf,
    pub binary: PathBuf,
    pub installation: Installation,
    pub sandbox: Sandbox,
}

impl Rig {
    pub async fn start() -> Result<Rig> {
        Rig::with_binary(Path::new(BINARY)).await
    }

    pub async fn with_binary(binary: &Path) -> Result<Rig> {
        let mut crds = stand_ins();
        crds.push(definition("example.com/v1", "Tenant", "tenants", "Namespaced"));
        let sandbox = Sandbox::start(Options { crds, eager_binder: true, ..Options::default() }).await?;
        let installation = Installation::new(&sandbox, binary).await?;

        let mut rbac = tokio::process::Command::from(sandbox.command(binary));
        let role = rbac.args(["rbac", "-f", TENANT_POLICY]).output().await?;
        ensure!(role.status.success(), "unmoor rbac failed: {}", String::from_utf8_lossy(&role.stderr));
        sandbox.apply(&(POLICIES.join("\n---\n") + "\n---\n" + str::from_utf8(&role.stdout)?)).await?;

        for name in [HOME, ELSEWHERE] {
            sandbox.admin().create(&namespace(name)).await?;
        }
        let team = sandbox.kubeconfig_for_team("team", &[HOME]).await?;
        let rig = Rig { admin: sandbox.admin(), team, binary: binary.to_owned(), installation, sandbox };
        rig.admin.until_operator_may("patch", "example.com", "tenants", true).await?;
        rig.accept_policies().await?;
        Ok(rig)
    }

    /// Gets the policies' own writes out of the way, so that every run starts from the same state.
    async fn accept_policies(&self) -> Result<()> {
        let _operator = Program::Operator.start(self).await?;
        for policy in self.admin.list(&object("unmoor.dev/v1alpha1", "TeardownPolicy", "", ""), "").await? {
            self.admin.until_policy_ready(text(&policy["metadata"]["name"])).await?;
        }
        Ok(())
    }

    /// Removes objects whatever holds them. No operator may be running.
    pub async fn clear(&self, objects: &[Value]) -> Result<()> {
        let unless_gone = |result| match result {
            Err(Error::Refused { code: 404, .. }) => Ok(()),
            other => other,
        };
        for object in objects {
            let out_of_trash = match text(&object["kind"]) {
                _ if text(&object["spec"]["storageClassName"]) != crate::trash::CLASS => None,
                "PersistentVolume" => Some(
                    json!({"metadata": {"annotations": null}, "spec": {"persistentVolumeReclaimPolicy": "Retain"}}),
                ),
                _ => Some(json!({"metadata": {"annotations": {"unmoor.dev/delete-after": "0s"}}})),
            };
            if let Some(patch) = out_of_trash {
                unless_gone(self.admin.patch(object, patch).await.map(drop))?;
            }
            unless_gone(self.admin.delete(object).await)?;
            if !items(&object["metadata"]["finalizers"]).is_empty() {
                let release = json!({"metadata": {"finalizers": null}});
                unless_gone(self.admin.patch(object, release).await.map(drop))?;
            }
        }
        Ok(())
    }
}
