//! `auth-provider: oidc`: an ID token that is refreshed at its issuer.

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use http::header::{AUTHORIZATION, CONTENT_TYPE};
use http::{Request, StatusCode, Uri};
use jiff::Timestamp;
use kube::Config;
use kube::config::{AuthInfo, AuthProviderConfig};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::login::basic;
use super::pem;
use super::target::Entry;
use super::token_store::{Settings, TokenStore};
use super::transport::Transport;
use crate::terminal;

const ID_TOKEN: &str = "id-token";
const REFRESH_TOKEN: &str = "refresh-token";
const ISSUER: &str = "idp-issuer-url";
const CLIENT_ID: &str = "client-id";
/// Allows for a clock that is behind the server's.
const EARLY_SECONDS: i64 = 10;
const ISSUER_TIMEOUT: Duration = Duration::from_secs(30);
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

pub struct Oidc {
    settings: Settings,
    store: TokenStore,
}

impl Oidc {
    pub fn new(provider: &AuthProviderConfig, user: &Entry<AuthInfo>) -> Result<Oidc> {
        let name = &provider.name;
        ensure!(name == "oidc", "kubectl and unmoor have no auth-provider {name:?}; use an exec plugin");
        let (file, settings) = (user.file.clone().unwrap_or_default(), provider.config.clone());
        let oidc = Oidc { store: TokenStore::new(file, user.name.clone(), settings.clone()), settings };
        oidc.required(ISSUER).and(oidc.required(CLIENT_ID))?;
        Ok(oidc)
    }

    /// With the time at which to ask again.
    pub async fn id_token(&mut self) -> Result<(String, Timestamp)> {
        // kubectl may have spent the refresh token since this process began.
        if let Some(settings) = self.store.changed() {
            self.settings = settings;
        }
        if self.setting(ID_TOKEN).is_none() || self.held()?.1 <= Timestamp::now() {
            let refreshed = tokio::time::timeout(ISSUER_TIMEOUT, self.refresh()).await;
            refreshed
                .unwrap_or_else(|_| Err(anyhow!("timed out")))
                .context("cannot refresh the OIDC token")?;
            if let Err(error) = self.store.save(&self.settings).await {
                terminal::warning(&format!("{error:#}; you may have to log in again"));
            }
        }
        self.held()
    }

    fn held(&self) -> Result<(String, Timestamp)> {
        let token = self.required(ID_TOKEN)?;
        Ok((token.to_owned(), expiry(token).context("the id-token is not a JWT with an expiry")?))
    }

    async fn refresh(&mut self) -> Result<()> {
        let grant =
            format!("grant_type=refresh_token&refresh_token={}", escape(self.required(REFRESH_TOKEN)?));
        let discovery =
            format!("{}/.well-known/openid-configuration", self.required(ISSUER)?.trim_end_matches('/'));
        let (status, metadata) = self.ask(Request::get(discovery), String::new()).await?;
        let endpoint = metadata["token_endpoint"].as_str();
        let endpoint = endpoint.with_context(|| format!("the issuer names no token endpoint ({status})"))?;

        let post = || Request::post(endpoint).header(CONTENT_TYPE, "application/x-www-form-urlencoded");
        let (id, secret) = (escape(self.required(CLIENT_ID)?), self.setting("client-secret").map(escape));
        let login = basic(&id, secret.as_deref().unwrap_or_default())?;
        let mut answer = self.ask(post().header(AUTHORIZATION, login), grant.clone()).await?;
        // Some issuers take the client's login only in the form.
        if !answer.0.is_success() && answer.1["error"] != "invalid_grant" {
            let secret = secret.map(|secret| format!("&client_secret={secret}")).unwrap_or_default();
            answer = self.ask(post(), format!("{grant}&client_id={id}{secret}")).await?;
        }
        let (status, tokens) = answer;
        // Only the standard's code is shown, since an issuer's description may quote the token.
        if tokens["error"] == "invalid_grant" {
            bail!("the issuer no longer takes the refresh-token; log in again");
        }
        ensure!(status.is_success(), "the issuer answered {status}");
        ensure!(tokens["id_token"].is_string(), "the issuer sent no ID token");
        for (setting, field) in [(ID_TOKEN, "id_token"), (REFRESH_TOKEN, "refresh_token")] {
            if let Some(token) = tokens[field].as_str().filter(|token| !token.is_empty()) {
                self.settings.insert(setting.to_owned(), token.to_owned());
            }
        }
        Ok(())
    }

    async fn ask(&self, request: http::request::Builder, body: String) -> Result<(StatusCode, Value)> {
        let request = request.body(body.into_bytes().into()).ok();
        let request: Request<_> = request.context("the issuer's URL is invalid")?;
        let mut origin = request.uri().clone().into_parts();
        origin.path_and_query = Some("/".parse()?);
        let origin = Uri::from_parts(origin).ok().filter(|origin| origin.host().is_some());
        let mut config = Config::new(origin.context("the issuer's URL has no host")?);
        let data = self.setting("idp-certificate-authority-data");
        let file = self.setting("idp-certificate-authority").filter(|_| data.is_none());
        let authority = pem::load("idp-certificate-authority", file, data)?;
        config.root_cert = authority.as_deref().map(pem::authorities).transpose()?;

        let silent = |error| anyhow!("no answer from the issuer: {}", anyhow::Error::new(error).root_cause());
        let response = Transport::new(config, None)?.client(None)?.send(request).await.map_err(silent)?;
        let status = response.status();
        let body = response.into_body().collect_bytes().await.map_err(silent)?;
        Ok((status, serde_json::from_slice(&body).unwrap_or_default()))
    }

    fn setting(&self, name: &str) -> Option<&str> {
        self.settings.get(name).map(String::as_str).filter(|value| !value.is_empty())
    }

    fn required(&self, name: &str) -> Result<&str> {
        self.setting(name).with_context(|| format!("the auth-provider has no {name}"))
    }
}

fn escape(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

fn expiry(token: &str) -> Option<Timestamp> {
    let claims = BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?;
    let seconds = serde_json::from_slice::<Value>(&claims).ok()?["exp"].as_f64()?;
    Timestamp::from_second((seconds as i64).saturating_sub(EARLY_SECONDS)).ok()
}
