//! The running control plane.

use std::ffi::OsStr;
use std::fs::Permissions;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicU32, Ordering};

use k8s_openapi::api::core::v1::ServiceAccount;
use kube::{Api, Client};
use serde_json::Value;
use tempfile::TempDir;
use tokio::sync::RwLock;

use crate::audit::AuditLog;
use crate::binaries::{Binaries, KUBELET, Locator, SCHEDULER};
use crate::components::{Components, ETCD_SOCKET, free_port};
use crate::credentials::{Credentials, current_user, random_secret, write_kubeconfig};
use crate::process::wait_until;
use crate::watchdog::Watchdog;
use crate::{Admin, AuditCursor, AuditEvent, Error, Process, Signal, crds, frugal};

const PORT_RACE_RETRIES: usize = 4;

#[derive(Clone, Debug)]
pub struct Options {
    /// Keep the controller manager's default limit of 20 requests a second. Off by default.
    pub throttled: bool,
    /// Run API Priority and Fairness, which answers 429. Off by default.
    pub fairness: bool,
    /// Has the volume binder look again several times a second. When it loses a race with itself, it
    /// otherwise waits 15 s. Too costly with many claims.
    pub eager_binder: bool,
    /// Run the controller that counts what ResourceQuotas limit. Off by default.
    pub quotas: bool,
    /// Record writes for [`Sandbox::audit`]. On by default.
    pub audit: bool,
    /// Told of slow steps, such as installing Kubernetes.
    pub progress: Option<fn(&str)>,
    /// Served before the controller manager starts. The garbage collector takes up to 30 s to notice a
    /// CRD that is created later.
    pub crds: Vec<Value>,
    /// Run kube-scheduler too. Off by default.
    pub scheduler: bool,
    /// Prepare for a `Node`: run the scheduler, and give pods their ServiceAccount's token. A pod is then
    /// refused if its ServiceAccount does not exist. Off by default.
    pub node: bool,
    /// Further flags for the API server.
    pub api_server_flags: Vec<String>,
}

impl Default for Options {
    fn default() -> Options {
        Options {
            throttled: false,
            fairness: false,
            eager_binder: false,
            quotas: false,
            audit: true,
            progress: None,
            crds: Vec::new(),
            scheduler: false,
            node: false,
            api_server_flags: Vec::new(),
        }
    }
}

/// A control plane of its own. Dropping it kills its processes and removes its folder.
///
/// It belongs to no async runtime, so tests with a runtime each can share one.
pub struct Sandbox {
    // Fields drop in this order: the processes, their folder, and last the folder's watchdog.
    _scheduler: Option<Process>,
    controller_manager: Process,
    api_server: RwLock<ApiServer>,
    api_server_pid: AtomicU32,
    etcd: Process,
    components: Components,
    admin: kube::Config,
    kubeconfig: PathBuf,
    _dir: TempDir,
    _dir_watchdog: Watchdog,
}

/// A restart changes both, so they share a lock.
struct ApiServer {
    process: Process,
    audit: Option<AuditLog>,
}

impl Sandbox {
    /// Returns once the API server is ready and the controller manager is at work.
    pub async fn start(options: Options) -> Result<Sandbox, Error> {
        frugal::prefer_cheap_handshakes();
        let locator = Locator::from_env(options.progress)?;
        let mut binaries = locator.find_or_install().await?;
        if options.scheduler || options.node {
            binaries.scheduler = Some(locator.find_or_install_extra(SCHEDULER).await?);
        }
        if options.node {
            binaries.kubelet = Some(locator.find_or_install_extra(KUBELET).await?);
        }
        for _ in 0..PORT_RACE_RETRIES {
            match Sandbox::start_on(free_port()?, &binaries, &options).await {
                Err(error) if lost_port_race(&error) => {}
                result => return result,
            }
        }
        Sandbox::start_on(free_port()?, &binaries, &options).await
    }

    async fn start_on(port: u16, binaries: &Binaries, options: &Options) -> Result<Sandbox, Error> {
        let temp_dir = tempfile::Builder::new()
            .prefix("unmoor-sandbox-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir()
            .map_err(Error::io("create a temporary folder".into()))?;
        let dir = temp_dir.path();
        let dir_watchdog = Watchdog::removing(dir)?;
        let components = Components {
            binaries: binaries.clone(),
            dir: dir.to_owned(),
            port,
            audit: options.audit,
            eager_binder: options.eager_binder,
            quotas: options.quotas,
            throttled: options.throttled,
            fairness: options.fairness,
            api_server_flags: options.api_server_flags.clone(),
        };

        let credentials = Credentials::create(dir)?;
        let server = components.api_server_url();
        let kubeconfig = dir.join("kubeconfig");
        write_kubeconfig(&kubeconfig, dir, &server, &credentials.admin_token)?;
        for (file, token) in &credentials.component_tokens {
            write_kubeconfig(&dir.join(file), dir, &server, token)?;
        }
        let admin = credentials.admin_config(&server);
        let client = connect(admin.clone())?;

        // An API server that finds etcd's socket missing backs off for a whole second.
        let etcd = components.start_etcd()?;
        let listens = || async { dir.join(ETCD_SOCKET).exists() };
        wait_until("etcd to listen", &etcd, &[], listens).await?;

        let api_server = components.start_api_server()?;
        wait_for_api_server(&client, &api_server, &etcd).await?;
        crds::install(&client, &options.crds, &api_server).await?;

        let controller_manager = components.start_controller_manager()?;
        let scheduler = components.start_scheduler()?;
        let accounts = Api::<ServiceAccount>::default_namespaced(client);
        let at_work = || async { accounts.get_metadata("default").await.is_ok() };
        let needs: Vec<_> = [&etcd, &api_server].into_iter().chain(&scheduler).collect();
        wait_until("the default ServiceAccount", &controller_manager, &needs, at_work).await?;

        let audit = options.audit.then(|| AuditLog::new(dir));
        Ok(Sandbox {
            _scheduler: scheduler,
            controller_manager,
            api_server_pid: AtomicU32::new(api_server.pid()),
            api_server: RwLock::new(ApiServer { process: api_server, audit }),
            etcd,
            components,
            admin,
            kubeconfig,
            _dir: temp_dir,
            _dir_watchdog: dir_watchdog,
        })
    }

    /// A private scratch folder, which also holds the components' logs.
    pub fn dir(&self) -> &Path {
        &self.components.dir
    }

    /// The kubeconfig of the user `admin`, who may do anything.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// A new client for `admin`, which lives on the current async runtime.
    pub fn client(&self) -> Client {
        connect(self.admin_config()).expect("the same configuration made a client at start")
    }

    /// Like [`Sandbox::client`], for objects written as JSON.
    pub fn admin(&self) -> Admin {
        Admin::new(self.client())
    }

    /// Like [`Sandbox::admin`], with the credentials of another kubeconfig.
    pub fn acting_as(&self, kubeconfig: &Path) -> Result<Admin, Error> {
        self.client_as(kubeconfig).map(Admin::new)
    }

    /// Takes only the credentials from `kubeconfig`, so it cannot lead anywhere but the sandbox.
    pub(crate) fn client_as(&self, kubeconfig: &Path) -> Result<Client, Error> {
        let mut config = self.admin_config();
        config.auth_info = current_user(kubeconfig)
            .map_err(|reason| Error::Kubeconfig { path: kubeconfig.display().to_string(), reason })?;
        config.default_retry = false;
        connect(config)
    }

    /// `kubectl` as `admin`.
    pub fn kubectl(&self) -> tokio::process::Command {
        let mut command = tokio::process::Command::from(self.command(&self.components.binaries.kubectl));
        frugal::collect_garbage_rarely(command.kill_on_drop(true).as_std_mut());
        command
    }

    /// A command whose environment leads to this sandbox as `admin`, and never to the user's cluster
    /// or through the user's proxy. Set `KUBECONFIG` on it to act as someone else.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env("KUBECONFIG", &self.kubeconfig).env("KUBERC", "off");
        command.env("KUBECACHEDIR", self.dir().join("kubectl-cache"));
        for variable in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"] {
            command.env_remove(variable).env_remove(variable.to_lowercase());
        }
        for variable in ["KUBERNETES_SERVICE_HOST", "KUBERNETES_MASTER", "KUBE_RS_DEBUG_OVERRIDE_URL"] {
            command.env_remove(variable);
        }
        command
    }

    /// Every write that reached the API server before this call, in order of arrival, so a write that
    /// was made in reaction to another comes after it. Waits for those still in flight.
    pub async fn audit(&self) -> Result<Vec<AuditEvent>, Error> {
        self.audit_since(&mut AuditCursor::default()).await
    }

    /// Like [`Sandbox::audit`], but starts at `cursor` and moves it past what is returned.
    pub async fn audit_since(&self, cursor: &mut AuditCursor) -> Result<Vec<AuditEvent>, Error> {
        let api_server = self.api_server.read().await;
        let log = api_server.audit_log()?.clone();
        let (from, to) = (*cursor, log.end()?);
        let read = tokio::task::spawn_blocking(move || log.read(from, to));
        let events = read.await.map_err(|error| Error::Audit(error.to_string()))??;
        *cursor = to;
        Ok(events)
    }

    /// The present end of the audit log, found without reading it.
    pub async fn audit_cursor(&self) -> Result<AuditCursor, Error> {
        self.api_server.read().await.audit_log()?.end()
    }

    /// Kills the API server, starts it again on the same port, and waits until it is ready.
    pub async fn restart_api_server(&self) -> Result<(), Error> {
        let mut api_server = self.api_server.write().await;
        api_server.process.signal(Signal::Kill);
        api_server.process.wait().await;
        if let Some(log) = &mut api_server.audit {
            log.note_api_server_killed()?;
        }
        api_server.process = self.components.start_api_server()?;
        self.api_server_pid.store(api_server.process.pid(), Ordering::Relaxed);
        wait_for_api_server(&self.client(), &api_server.process, &self.etcd).await
    }

    pub fn api_server_pid(&self) -> u32 {
        self.api_server_pid.load(Ordering::Relaxed)
    }

    /// Freezes the controller manager: no garbage is collected and no claim is bound or released.
    pub fn pause_controllers(&self) {
        self.controller_manager.signal(Signal::Stop);
    }

    pub fn resume_controllers(&self) {
        self.controller_manager.signal(Signal::Cont);
    }

    pub(crate) fn components(&self) -> &Components {
        &self.components
    }

    pub(crate) fn admin_config(&self) -> kube::Config {
        self.admin.clone()
    }

    /// Never the same twice, since a running process may be reading an earlier file.
    pub(crate) fn new_kubeconfig_path(&self) -> PathBuf {
        self.dir().join(format!("{}.kubeconfig", random_secret()))
    }
}

impl ApiServer {
    fn audit_log(&self) -> Result<&AuditLog, Error> {
        self.audit.as_ref().ok_or_else(|| Error::Audit("the sandbox was started with `audit: false`".into()))
    }
}

fn lost_port_race(error: &Error) -> bool {
    matches!(error, Error::Exited { log, .. } if log.contains("address already in use"))
}

pub(crate) fn connect(config: kube::Config) -> Result<Client, Error> {
    frugal::client(&config).map_err(Error::api("create a client".into()))
}

async fn wait_for_api_server(client: &Client, api_server: &Process, etcd: &Process) -> Result<(), Error> {
    let ready = || async {
        let request = http::Request::get("/readyz").body(Vec::new().into()).expect("the request is constant");
        client.send(request).await.is_ok_and(|response| response.status().is_success())
    };
    wait_until("the API server to be ready", api_server, &[etcd], ready).await
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_lost_race_for_a_port_is_recognised() {
        let binaries = Locator::from_env(None).unwrap().find_or_install().await.unwrap();
        let winner = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        let port = winner.local_addr().unwrap().port();
        let error = Sandbox::start_on(port, &binaries, &Options::default()).await.err().unwrap();
        assert!(lost_port_race(&error), "{error}");
    }
}
