//! What proves who the user is, and where it comes from.

use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use http::HeaderValue;
use jiff::{SignedDuration, Timestamp};
use kube::config::AuthInfo;
use rustls::sign::CertifiedKey;
use secrecy::{ExposeSecret, SecretString};

use super::exec::Plugin;
use super::login::{Credential, basic, bearer};
use super::oidc::Oidc;
use super::pem;
use super::target::{Target, is_secure};
use super::text::given;

/// The kubelet replaces a pod's token well before it expires.
const TOKEN_FILE_LIFE: SignedDuration = SignedDuration::from_mins(1);

pub struct Source {
    /// What the kubeconfig and the flags hold themselves.
    fixed: Credential,
    renewal: Option<Renewal>,
}

enum Renewal {
    TokenFile(String),
    Plugin(Box<Plugin>),
    Oidc(Oidc),
}

impl Source {
    pub fn of(target: &Target) -> Result<Source> {
        // Like kubectl, send no credential in the clear.
        if !is_secure(&target.config) {
            return Ok(Source { fixed: Credential::default(), renewal: None });
        }
        let user = &target.user.value;
        ensure!(user.exec.is_none() || user.auth_provider.is_none(), "both exec and auth-provider are set");
        let fixed = Credential { header: header(user)?, identity: identity(user)?, expires: None };
        let token_file = user.token_file.clone().filter(|path| pem::names_a_file(path));
        let renewal = match (token_file, &user.auth_provider, &user.exec) {
            (Some(path), ..) => Some(Renewal::TokenFile(path)),
            _ if fixed.header.is_some() => None,
            (_, Some(provider), _) => Some(Renewal::Oidc(Oidc::new(provider, &target.user)?)),
            (.., Some(exec)) if fixed.identity.is_none() => {
                Some(Renewal::Plugin(Box::new(Plugin::new(exec, &target.cluster.value)?)))
            }
            _ => None,
        };
        Ok(Source { fixed, renewal })
    }

    pub async fn fetch(&mut self) -> Result<Credential> {
        match &mut self.renewal {
            None => {}
            Some(Renewal::Plugin(plugin)) => return plugin.run().await,
            Some(Renewal::Oidc(oidc)) => {
                let (token, expires) = oidc.id_token().await?;
                (self.fixed.header, self.fixed.expires) = (Some(bearer(&token)?), Some(expires));
            }
            Some(Renewal::TokenFile(path)) => {
                match std::fs::read_to_string(path) {
                    Ok(token) if !token.trim().is_empty() => self.fixed.header = Some(bearer(&token)?),
                    // The last token serves while the file is being replaced.
                    _ if self.fixed.header.is_some() => {}
                    Ok(_) => bail!("the tokenFile is empty"),
                    Err(error) => bail!("cannot read the tokenFile: {error}"),
                }
                self.fixed.expires = Some(Timestamp::now() + TOKEN_FILE_LIFE);
            }
        }
        Ok(self.fixed.clone())
    }
}

fn header(user: &AuthInfo) -> Result<Option<HeaderValue>> {
    match (exposed(&user.token), given(&user.username)) {
        (Some(_), Some(_)) => bail!("both a token and a username are set"),
        (Some(token), None) => bearer(token).map(Some),
        (None, Some(name)) => basic(name, exposed(&user.password).unwrap_or_default()).map(Some),
        (None, None) => Ok(None),
    }
}

fn identity(user: &AuthInfo) -> Result<Option<Arc<CertifiedKey>>> {
    let (file, data) = (given(&user.client_certificate), given(&user.client_certificate_data));
    let Some(certificate) = pem::load("client-certificate", file, data)? else { return Ok(None) };
    let key = pem::load("client-key", given(&user.client_key), exposed(&user.client_key_data))?;
    pem::identity(&certificate, &key.context("the client certificate has no client-key")?).map(Some)
}

fn exposed(secret: &Option<SecretString>) -> Option<&str> {
    secret.as_ref().map(ExposeSecret::expose_secret).filter(|text| !text.is_empty())
}
