//! A client that renews its credential when that expires or is refused, and its connections when one has fallen silent.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Context, Result};
use http::header::AUTHORIZATION;
use http::{Request, Response, StatusCode};
use jiff::Timestamp;
use kube::Client;
use kube::client::Body;
use tokio::sync::Mutex;
use tower::BoxError;
use unmoor_runtime::Epoch;

use super::credential::Source;
use super::login::Credential;
use super::target::Target;
use super::text::given;
use super::transport::Transport;

struct Keeper {
    source: Source,
    transport: Transport,
    login: Arc<Login>,
    client: Client,
    epoch: Epoch,
}

struct Login {
    credential: Credential,
    was_refused: AtomicBool,
}

/// Gets the first credential at once: a person may need longer to log in than a request may take.
pub async fn log_in(target: Target) -> Result<Client> {
    let Target { cluster, user, .. } = &target;
    let mut config = target.config.clone();
    config.auth_info.impersonate = user.value.impersonate.clone();
    config.auth_info.impersonate_uid = user.value.impersonate_uid.clone();
    config.auth_info.impersonate_groups = user.value.impersonate_groups.clone();
    config.auth_info.impersonate_user_extra = user.value.impersonate_user_extra.clone();
    let transport = Transport::new(config, given(&cluster.value.proxy_url)).context(cluster.blame.clone())?;

    let mut source = Source::of(&target).context(user.blame.clone())?;
    let credential = source.fetch().await.context(user.blame.clone())?;
    let client = transport.client(credential.identity.clone()).context(user.blame.clone())?;
    let login = Arc::new(Login { credential, was_refused: AtomicBool::new(false) });
    let keeper = Arc::new(Mutex::new(Keeper { source, transport, login, client, epoch: Epoch::default() }));
    Ok(Client::new(tower::service_fn(move |request| send(keeper.clone(), request)), ""))
}

async fn send(keeper: Arc<Mutex<Keeper>>, mut request: Request<Body>) -> Result<Response<Body>, BoxError> {
    let epoch = request.extensions().get().copied().unwrap_or_default();
    let (login, client) =
        current(keeper, epoch).await.map_err(|error| format!("cannot renew the credential: {error:#}"))?;
    if let Some(header) = &login.credential.header {
        request.headers_mut().insert(AUTHORIZATION, header.clone());
    }
    let response = client.send(request).await?;
    if response.status() == StatusCode::UNAUTHORIZED {
        login.was_refused.store(true, Relaxed);
    }
    Ok(response)
}

async fn current(keeper: Arc<Mutex<Keeper>>, epoch: Epoch) -> Result<(Arc<Login>, Client)> {
    let mut keeper = keeper.lock_owned().await;
    if epoch > keeper.epoch {
        (keeper.client, keeper.epoch) =
            (keeper.transport.client(keeper.login.credential.identity.clone())?, epoch);
    }
    let has_expired = keeper.login.credential.expires.is_some_and(|at| at <= Timestamp::now());
    if has_expired || keeper.login.was_refused.load(Relaxed) {
        // A task of its own, so that a request that times out does not lose a rotated refresh token.
        keeper = tokio::spawn(async move { keeper.renew().await.map(|()| keeper) }).await??;
    }
    Ok((keeper.login.clone(), keeper.client.clone()))
}

impl Keeper {
    async fn renew(&mut self) -> Result<()> {
        let credential = self.source.fetch().await?;
        let chain = |credential: &Credential| credential.identity.as_ref().map(|pair| pair.cert.clone());
        // A connection keeps the certificate that it was opened with.
        if chain(&credential) != chain(&self.login.credential) {
            self.client = self.transport.client(credential.identity.clone())?;
        }
        self.login = Arc::new(Login { credential, was_refused: AtomicBool::new(false) });
        Ok(())
    }
}
