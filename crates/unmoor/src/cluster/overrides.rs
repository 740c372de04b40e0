//! Lays the flags over a kubeconfig's cluster and user, as kubectl does.

use anyhow::{Result, ensure};
use kube::config::{AuthInfo, Cluster};

use super::ClusterFlags;
use super::text::given;

impl ClusterFlags {
    pub(super) fn override_cluster(&self, cluster: &mut Cluster) {
        // The kubeconfig's name for the certificate belongs to the kubeconfig's server.
        if replace(&mut cluster.server, &self.server) {
            cluster.tls_server_name = None;
        }
        replace(&mut cluster.tls_server_name, &self.tls_server_name);
        if self.decides_trust() {
            cluster.insecure_skip_tls_verify = self.insecure_skip_tls_verify;
            cluster.certificate_authority = self.certificate_authority.clone();
            cluster.certificate_authority_data = None;
        }
    }

    pub(super) fn decides_trust(&self) -> bool {
        self.insecure_skip_tls_verify == Some(true) || given(&self.certificate_authority).is_some()
    }

    pub(super) fn override_user(&self, user: &mut AuthInfo) -> Result<()> {
        if let Some(token) = given(&self.token) {
            (user.token, user.token_file) = (Some(token.into()), None);
        }
        if replace(&mut user.client_certificate, &self.client_certificate) {
            user.client_certificate_data = None;
        }
        if replace(&mut user.client_key, &self.client_key) {
            user.client_key_data = None;
        }
        replace(&mut user.username, &self.username);
        if let Some(password) = given(&self.password) {
            user.password = Some(password.into());
        }
        self.override_impersonation(user)
    }

    fn override_impersonation(&self, user: &mut AuthInfo) -> Result<()> {
        user.impersonate = given(&self.impersonate).or(given(&user.impersonate)).map(str::to_owned);
        user.impersonate_uid = given(&self.as_uid).or(given(&user.impersonate_uid)).map(str::to_owned);
        if !self.groups.is_empty() {
            user.impersonate_groups = Some(self.groups.clone());
        }
        let extra = user.impersonate_user_extra.get_or_insert_default();
        extra.retain(|key, _| self.as_user_extra.iter().all(|(given, _)| given != key));
        for (key, value) in &self.as_user_extra {
            extra.entry(key.clone()).or_default().push(value.clone());
        }
        let has_groups = user.impersonate_groups.as_ref().is_some_and(|groups| !groups.is_empty());
        ensure!(
            user.impersonate.is_some()
                || !(has_groups || user.impersonate_uid.is_some() || !extra.is_empty()),
            "a group, UID or extra field to act as needs a user to act as; add --as"
        );
        Ok(())
    }
}

/// Returns whether the flag was given.
fn replace(field: &mut Option<String>, flag: &Option<String>) -> bool {
    given(flag).map(|value| *field = Some(value.to_owned())).is_some()
}
