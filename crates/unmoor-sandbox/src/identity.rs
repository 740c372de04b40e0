//! Credentials of ServiceAccounts.

use std::path::PathBuf;

use http::Method;
use k8s_openapi::api::core::v1::ServiceAccount;
use kube::Api;
use serde_json::{Value, json};

use crate::admin::text;
use crate::credentials::write_kubeconfig;
use crate::objects::{object, with};
use crate::{Error, Sandbox, eventually};

const TOKEN_SECONDS: u64 = 365 * 24 * 60 * 60;

impl Sandbox {
    /// A kubeconfig for a ServiceAccount that exists. Its token is good for a year.
    pub async fn kubeconfig_for(&self, namespace: &str, service_account: &str) -> Result<PathBuf, Error> {
        self.kubeconfig_with(&self.token(namespace, service_account, Value::Null).await?)
    }

    /// A kubeconfig for someone who has Kubernetes' `edit` role in these namespaces, and nothing else.
    pub async fn kubeconfig_for_team(&self, name: &str, namespaces: &[&str]) -> Result<PathBuf, Error> {
        let (admin, rbac) = (self.admin(), "rbac.authorization.k8s.io");
        admin.create(&object("v1", "ServiceAccount", "default", name)).await?;
        let kubeconfig = self.kubeconfig_for("default", name).await?;
        let team = self.acting_as(&kubeconfig)?;
        for namespace in namespaces {
            let grant = json!({
                "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": "edit"},
                "subjects": [{"kind": "ServiceAccount", "namespace": "default", "name": name}],
            });
            admin.create(&with(object(&format!("{rbac}/v1"), "RoleBinding", namespace, name), grant)).await?;
            let requests = object("unmoor.dev/v1alpha1", "TrashRequest", namespace, "");
            eventually("the team's rights", || async { Ok(team.list(&requests, "").await.ok()) }).await?;
        }
        Ok(kubeconfig)
    }

    /// Like [`Sandbox::kubeconfig_for`], with a token from [`Sandbox::token_for_node`].
    pub async fn kubeconfig_for_node(
        &self,
        namespace: &str,
        service_account: &str,
        node: &str,
    ) -> Result<PathBuf, Error> {
        self.kubeconfig_with(&self.token_for_node(namespace, service_account, node).await?)
    }

    /// A token that carries the node's name, as that of a pod on the node would. It stops working once
    /// the Node is deleted. If there is no such Node, one is created that has room for pods.
    pub async fn token_for_node(
        &self,
        namespace: &str,
        service_account: &str,
        node: &str,
    ) -> Result<String, Error> {
        let room = json!({"cpu": "64", "memory": "256Gi", "pods": "1000"});
        let object = json!({
            "metadata": {"name": node, "labels": {"kubernetes.io/hostname": node}},
            "status": {"capacity": room, "allocatable": room},
        });
        match self.admin().request(Method::POST, "/api/v1/nodes", Some(&object)).await {
            Ok(_) | Err(Error::Refused { code: 409, .. }) => {}
            Err(error) => return Err(error),
        }
        self.token(namespace, service_account, json!({"apiVersion": "v1", "kind": "Node", "name": node}))
            .await
    }

    async fn token(&self, namespace: &str, service_account: &str, bound_to: Value) -> Result<String, Error> {
        let accounts = Api::<ServiceAccount>::namespaced(self.client(), namespace);
        let request = json!({"spec": {"expirationSeconds": TOKEN_SECONDS, "boundObjectRef": bound_to}});
        let response: Value = accounts
            .create_subresource("token", service_account, &Default::default(), &request)
            .await
            .map_err(Error::api(format!("get a token for {namespace}/{service_account}")))?;
        Ok(text(&response["status"]["token"]).to_owned())
    }

    fn kubeconfig_with(&self, token: &str) -> Result<PathBuf, Error> {
        let path = self.new_kubeconfig_path();
        write_kubeconfig(&path, self.dir(), &self.components().api_server_url(), token)?;
        Ok(path)
    }
}
