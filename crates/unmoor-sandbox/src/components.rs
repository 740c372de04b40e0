//! How etcd, the API server and the controller manager are started.

use std::fs;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::binaries::Binaries;
use crate::credentials::{CA_CERTIFICATE, CERTIFICATE, KEY, SIGNING_KEY, TOKENS, VERIFYING_KEY};
use crate::{Error, Process, audit};

pub(crate) const CONTROLLERS_KUBECONFIG: &str = "controllers.kubeconfig";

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

#[derive(Clone, Copy)]
pub(crate) struct Ports {
    pub(crate) etcd: u16,
    etcd_peer: u16,
    api_server: u16,
}

impl Ports {
    /// Ports that were free a moment ago. They lie below the ephemeral range, so that no outgoing
    /// connection can take the API server's while it restarts.
    pub(crate) fn pick() -> Result<Ports, Error> {
        let free: Vec<_> = std::iter::repeat_with(|| fastrand::u16(10_000..32_000))
            .take(1000)
            .filter_map(|port| Some((port, TcpListener::bind((Ipv4Addr::LOCALHOST, port)).ok()?)))
            .take(3)
            .collect();
        match free[..] {
            [(etcd, _), (etcd_peer, _), (api_server, _)] => Ok(Ports { etcd, etcd_peer, api_server }),
            _ => Err(Error::io("find free loopback ports".into())(std::io::ErrorKind::AddrInUse.into())),
        }
    }
}

/// The components run inside `dir`, so their flags name its files by relative paths.
pub(crate) struct Components {
    pub(crate) binaries: Binaries,
    pub(crate) dir: PathBuf,
    pub(crate) ports: Ports,
    pub(crate) audit: bool,
    pub(crate) throttled: bool,
}

impl Components {
    pub(crate) fn api_server_url(&self) -> String {
        url(self.ports.api_server)
    }

    /// Client certificates keep out other local users, and any API server that lost a race for a port.
    pub(crate) fn start_etcd(&self) -> Result<Process, Error> {
        let (client, peer) = (url(self.ports.etcd), url(self.ports.etcd_peer));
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
        for side in ["", "peer-"] {
            command.args([
                format!("--{side}client-cert-auth"),
                format!("--{side}trusted-ca-file={CA_CERTIFICATE}"),
                format!("--{side}cert-file={CERTIFICATE}"),
                format!("--{side}key-file={KEY}"),
            ]);
        }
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
            // It would refuse pods until a new namespace has its default ServiceAccount.
            "--disable-admission-plugins=ServiceAccount",
            "--enable-priority-and-fairness=false",
            "--profiling=false",
            // It needs a newer etcd than conda-forge's. With it, every watch from version "0" fails.
            "--feature-gates=WatchList=false",
        ]);
        command.args([
            format!("--secure-port={}", self.ports.api_server),
            format!("--tls-cert-file={CERTIFICATE}"),
            format!("--tls-private-key-file={KEY}"),
            format!("--token-auth-file={TOKENS}"),
            format!("--service-account-signing-key-file={SIGNING_KEY}"),
            format!("--service-account-key-file={VERIFYING_KEY}"),
            format!("--etcd-servers={}", url(self.ports.etcd)),
            format!("--etcd-cafile={CA_CERTIFICATE}"),
            format!("--etcd-certfile={CERTIFICATE}"),
            format!("--etcd-keyfile={KEY}"),
        ]);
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
        command.args(["--leader-elect=false", "--secure-port=0", "--flex-volume-plugin-dir=flex"]);
        if !self.throttled {
            command.args(["--kube-api-qps=5000", "--kube-api-burst=5000"]);
        }
        Process::spawn(command, &self.dir.join("kube-controller-manager.log"))
    }

    /// Inherits no `KUBECONFIG`, `ETCD_*` or proxy variable.
    fn command(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.dir).env_clear().env("HOME", &self.dir);
        command.envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command
    }
}

fn url(port: u16) -> String {
    format!("https://127.0.0.1:{port}")
}
