//! How etcd, the API server, the controller manager and the scheduler are started.

use std::fs;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::process::Command;

use tokio::net::TcpSocket;

use crate::binaries::Binaries;
use crate::credentials::{
    CA_CERTIFICATE, CERTIFICATE, CONTROLLERS_KUBECONFIG, KEY, SCHEDULER_KUBECONFIG, SIGNING_KEY, TOKENS,
    VERIFYING_KEY,
};
use crate::{Error, Process, audit, frugal};

/// A file name. etcd 3.4 wants even that to look like a host and a port.
pub(crate) const ETCD_SOCKET: &str = "etcd.sock:0";

/// Those that take part in creating, binding and deleting storage and its users. The ones that watch
/// nodes are left out: with no kubelet they would only evict the pods that a test has made.
const CONTROLLERS: &[&str] = &[
    "clusterrole-aggregation",
    "cronjob",
    "daemonset",
    "deployment",
    "ephemeral-volume",
    "garbagecollector",
    "job",
    "namespace",
    "persistentvolume-binder",
    "pv-protection",
    "pvc-protection",
    "replicaset",
    "replicationcontroller",
    "serviceaccount",
    "statefulset",
    "ttl-after-finished",
];

/// A port that was free a moment ago. It lies below the ephemeral range, so that no outgoing connection
/// can take it while the API server restarts.
pub(crate) fn free_port() -> Result<u16, Error> {
    let mut candidates = std::iter::repeat_with(|| fastrand::u16(10_000..32_000)).take(1000);
    let free = candidates.find(|&port| probe(port).is_ok());
    free.ok_or_else(|| Error::io("find a free loopback port".into())(std::io::ErrorKind::AddrInUse.into()))
}

/// Binds without listening. A child that another thread forks meanwhile keeps the socket until it execs,
/// and a listener would keep the port's real user out for that long.
fn probe(port: u16) -> std::io::Result<TcpSocket> {
    let socket = TcpSocket::new_v4()?;
    socket.set_reuseaddr(true)?;
    socket.bind((Ipv4Addr::LOCALHOST, port).into())?;
    Ok(socket)
}

/// The components run inside `dir`, so their flags name its files by relative paths.
pub(crate) struct Components {
    pub(crate) binaries: Binaries,
    pub(crate) dir: PathBuf,
    pub(crate) port: u16,
    pub(crate) audit: bool,
    pub(crate) throttled: bool,
    pub(crate) fairness: bool,
    pub(crate) eager_binder: bool,
    pub(crate) quotas: bool,
    pub(crate) api_server_flags: Vec<String>,
}

impl Components {
    pub(crate) fn api_server_url(&self) -> String {
        format!("https://127.0.0.1:{}", self.port)
    }

    /// Sockets in the private folder keep other local users out, and start faster than mutual TLS.
    pub(crate) fn start_etcd(&self) -> Result<Process, Error> {
        let (client, peer) = (format!("unix://{ETCD_SOCKET}"), "unix://etcd-peer.sock:0");
        let mut command = self.command(&self.binaries.etcd);
        command.args(["--name=sandbox", "--data-dir=etcd", "--unsafe-no-fsync", "--logger=zap"]);
        // A lone member still sits out part of an election timeout before it serves.
        command.args(["--log-level=warn", "--heartbeat-interval=20", "--election-timeout=200"]);
        command.args([
            format!("--listen-client-urls={client}"),
            format!("--advertise-client-urls={client}"),
            format!("--listen-peer-urls={peer}"),
            format!("--initial-advertise-peer-urls={peer}"),
            format!("--initial-cluster=sandbox={peer}"),
        ]);
        Process::spawn(command, &self.dir.join("etcd.log"))
    }

    pub(crate) fn start_api_server(&self) -> Result<Process, Error> {
        let mut command = self.command(&self.binaries.api_server);
        command.args([
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            // The Endpoints of the `kubernetes` Service may not hold a loopback address.
            "--endpoint-reconciler-type=none",
            "--service-cluster-ip-range=10.96.0.0/16",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--authorization-mode=RBAC",
            "--anonymous-auth=false",
            "--allow-privileged",
            // No node has such an address, so `kubectl logs` and `exec` fail without dialling anything.
            "--kubelet-preferred-address-types=ExternalDNS",
            "--profiling=false",
            // It needs a newer etcd than conda-forge's. With it, every watch from version "0" fails.
            "--feature-gates=WatchList=false",
        ]);
        command.args([
            format!("--enable-priority-and-fairness={}", self.fairness),
            format!("--secure-port={}", self.port),
            format!("--tls-cert-file={CERTIFICATE}"),
            format!("--tls-private-key-file={KEY}"),
            format!("--token-auth-file={TOKENS}"),
            format!("--service-account-signing-key-file={SIGNING_KEY}"),
            format!("--service-account-key-file={VERIFYING_KEY}"),
            format!("--etcd-servers=unix://{ETCD_SOCKET}"),
        ]);
        command.args(&self.api_server_flags);
        // No controller runs that would take the first taint off a new node.
        command.arg("--disable-admission-plugins=TaintNodesByCondition");
        if !self.runs_pods() {
            // It would refuse pods until a new namespace has its default ServiceAccount.
            command.arg("--disable-admission-plugins=ServiceAccount");
        }
        if self.audit {
            let policy = self.dir.join("audit-policy.yaml");
            fs::write(&policy, audit::POLICY).map_err(Error::file("write", &policy))?;
            command.arg("--audit-policy-file").arg(policy);
            command.args(["--audit-log-path", audit::FILE, "--audit-log-mode=blocking"]);
            // In megabytes. Rotation cannot be turned off, only put out of reach.
            command.arg("--audit-log-maxsize=1000000");
        }
        Process::spawn(command, &self.dir.join("kube-apiserver.log"))
    }

    pub(crate) fn start_controller_manager(&self) -> Result<Process, Error> {
        let mut command = self.command(&self.binaries.controller_manager);
        command.args(["--kubeconfig", CONTROLLERS_KUBECONFIG, "--controllers", &CONTROLLERS.join(",")]);
        if self.runs_pods() {
            command.args(["--controllers=root-ca-cert-publisher", "--root-ca-file", CA_CERTIFICATE]);
        }
        command.args(["--leader-elect=false", "--secure-port=0", "--flex-volume-plugin-dir=flex"]);
        if self.quotas {
            command.arg("--controllers=resourcequota");
        }
        if self.eager_binder {
            command.arg("--pvclaimbinder-sync-period=300ms");
        }
        if !self.throttled {
            command.args(["--kube-api-qps=5000", "--kube-api-burst=5000"]);
        }
        Process::spawn(command, &self.dir.join("kube-controller-manager.log"))
    }

    /// Starts nothing unless the options asked for a scheduler.
    pub(crate) fn start_scheduler(&self) -> Result<Option<Process>, Error> {
        let Some(scheduler) = &self.binaries.scheduler else { return Ok(None) };
        let mut command = self.command(scheduler);
        command.args(["--kubeconfig", SCHEDULER_KUBECONFIG, "--leader-elect=false", "--secure-port=0"]);
        Process::spawn(command, &self.dir.join("kube-scheduler.log")).map(Some)
    }

    fn runs_pods(&self) -> bool {
        self.binaries.kubelet.is_some()
    }

    /// Inherits no `KUBECONFIG`, `ETCD_*` or proxy variable.
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.dir).env_clear().env("HOME", &self.dir);
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        frugal::collect_garbage_rarely(&mut command);
        command
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_probe_sees_a_listener_and_keeps_none_out() {
        let port = free_port().unwrap();
        let _inherited = probe(port).unwrap();
        let _listener = std::net::TcpListener::bind((Ipv4Addr::LOCALHOST, port)).unwrap();
        assert_eq!(probe(port).unwrap_err().kind(), std::io::ErrorKind::AddrInUse);
    }
}
