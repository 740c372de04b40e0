//! A real slurmctld and two slurmd, with unmoor's plugin, agents and workers, in namespaces of their own.

use std::fs::{self, File, Permissions};
use std::net::Ipv4Addr;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Output, Stdio};

use serde_json::{Value, json};

use crate::admin::text;
use crate::credentials::CA_CERTIFICATE;
use crate::objects::{data_mover, file_system, namespace, object, with};
use crate::process::log_tail;
use crate::relay::Relay;
use crate::{AgentHome, Error, Sandbox, Scratch, eventually, scratch, tier, tool};

const SCRIPT: &str = include_str!("slurm.sh");
const SETTINGS: &str = include_str!("slurm.conf");
/// Each node's own, whatever else fills the machine's disk.
const ROOM: u64 = 1 << 30;
const HOME: &str = "unmoor-system";

/// Needs [`Tier::Slurm`](crate::Tier::Slurm), and a sandbox in which unmoor is running.
///
/// Its users are `alice` and `bob`. `/home` and `/srv` are the SharedFileSystems `home` and `scratch`. No kubelet
/// runs: each worker is started here for its pod. All ends when this is dropped, or this process dies.
pub struct Slurm {
    /// Runs `slurm.sh`.
    keeper: Child,
    /// Process 1 of the namespaces, by its ID outside them.
    init: u32,
    _relay: Relay,
    pub agents: Vec<AgentHome>,
    folder: Scratch,
}

impl Slurm {
    pub const NAMESPACE: &str = "slurm";
    pub const NODES: [&str; 2] = ["node-1", "node-2"];

    /// `plugin` is the project's `slurm` folder, and `settings` go into `jobs.yaml`.
    pub async fn start(
        sandbox: &Sandbox,
        binary: &Path,
        plugin: &Path,
        settings: Value,
    ) -> Result<Slurm, Error> {
        let (folder, mut agents) = (Scratch::new()?, Vec::new());
        for node in Slurm::NODES {
            let home = AgentHome::new(sandbox, node).await?;
            home.scratch.mount_tmpfs("state", ROOM)?;
            agents.push(home);
        }
        write_files(sandbox, folder.path(), plugin, settings).await?;
        let log =
            File::create(folder.path().join("start.log")).map_err(Error::file("create", folder.path()))?;
        let mut unshare = tool::command("unshare");
        unshare.args([
            "--mount",
            "--net",
            "--uts",
            "--pid",
            "--fork",
            "--kill-child",
            "--mount-proc",
            "bash",
            "-c",
            SCRIPT,
        ]);
        unshare
            .env_clear()
            .env("PATH", tier::SYSTEM_PATH)
            .env("BINARY", binary)
            .env("SCRATCH_PREFIX", scratch::PREFIX);
        unshare
            .envs(std::env::vars_os().filter(|(name, _)| name == "UNMOOR_SLURM_ROOT"))
            .current_dir(folder.path());
        let keeper = unshare
            .stdin(Stdio::piped())
            .stderr(log)
            .process_group(0)
            .spawn()
            .map_err(Error::io("run unshare".into()))?;
        let children = format!("/proc/{0}/task/{0}/children", keeper.id());
        let is_up = || async {
            Ok(fs::read_to_string(&children).ok().filter(|_| folder.path().join("is-up").exists()))
        };
        let never =
            |_| Error::Never(format!("Slurm's namespaces:\n{}", log_tail(&folder.path().join("start.log"))));
        let init = eventually("Slurm", is_up).await.map_err(never)?.trim().parse().unwrap_or_default();
        let (relay, port) = (Relay::start(), sandbox.components().port);
        relay.add(init, (Ipv4Addr::LOCALHOST, port), port)?;

        let slurm = Slurm { keeper, init, _relay: relay, agents, folder };
        slurm.start_slurmctld().await?;
        for node in Slurm::NODES {
            slurm.start_agent(node).await?;
            slurm.start_daemon(node, "slurmd", &format!("slurmd -D -N {node}")).await?;
        }
        slurm.start_workers(sandbox).await?;
        slurm.until("[ $(sinfo --noheader --states=idle --format=%D) = 2 ]").await?;
        Ok(slurm)
    }

    /// Holds `home`, `shared` (which is `/srv`) and the logs.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// Runs a shell's command line as root on `head`, or on a node.
    pub async fn run(&self, host: &str, line: &str) -> Result<Output, Error> {
        let mut command = tokio::process::Command::from(tool::command("nsenter"));
        command.arg(format!("--target={}", self.init)).args(["--mount", "--net", "--uts", "--pid", "--"]);
        if host != "head" {
            command.args([
                "nsenter",
                &format!("--mount=/run/namespaces/{host}/mnt"),
                &format!("--uts=/run/namespaces/{host}/uts"),
                "--",
            ]);
        }
        command.args(["sh", "-c", line]).env_clear().env("PATH", tier::SYSTEM_PATH).stdin(Stdio::null());
        command.kill_on_drop(true).output().await.map_err(Error::io(format!("run {line:?}")))
    }

    /// Waits until a command line succeeds on `head`.
    pub async fn until(&self, line: &str) -> Result<(), Error> {
        eventually(line, || async { Ok(self.run("head", line).await?.status.success().then_some(())) }).await
    }

    pub async fn start_slurmctld(&self) -> Result<(), Error> {
        self.start_daemon("head", "slurmctld", "slurmctld -D").await?;
        self.until("scontrol show partition").await
    }

    pub async fn start_agent(&self, node: &str) -> Result<(), Error> {
        let home = self
            .agents
            .iter()
            .find(|home| home.node == node)
            .ok_or(Error::Never(format!("a node {node}")))?;
        let (kubeconfig, state) = (home.kubeconfig.display(), home.state_dir.display());
        self.start_daemon(
            node,
            "agent",
            &format!("unmoor agent --kubeconfig {kubeconfig} --node-name {node} --state-dir {state}"),
        )
        .await?;
        self.run(node, "unmoor job health").await.map(drop)
    }

    async fn start_daemon(&self, host: &str, name: &str, line: &str) -> Result<(), Error> {
        let own = format!("/run/site/{name}-{host}");
        self.run(host, &format!("setsid {line} >>{own}.log 2>&1 & echo $! >{own}.pid")).await.map(drop)
    }

    /// Sends a signal to `slurmctld`, `slurmd`, `agent` or `worker`, and waits until it has gone.
    pub async fn stop(&self, host: &str, name: &str, signal: &str) -> Result<(), Error> {
        let pid = format!("$(cat /run/site/{name}-{host}.pid)");
        self.run("head", &format!("kill -s {signal} {pid}")).await?;
        self.until(&format!("[ ! -e /proc/{pid} ]")).await
    }

    async fn start_workers(&self, sandbox: &Sandbox) -> Result<(), Error> {
        let (admin, kubeconfig) = (sandbox.admin(), sandbox.kubeconfig_for(HOME, "unmoor-mover").await?);
        for (name, path) in [("home", "/home"), ("scratch", "/srv")] {
            let grants = json!({Slurm::NAMESPACE: {"modes": ["ReadWriteMany"]}});
            admin
                .create(&file_system(
                    name,
                    json!({"hostPath": {"path": path}, "mountRoot": path, "namespaces": grants}),
                ))
                .await?;
        }
        let mover = admin.create(&data_mover("none")).await?;
        for node in Slurm::NODES {
            let pod = eventually("a worker's pod", || admin.ready_worker(node, 2)).await?;
            let (kubeconfig, uid) = (kubeconfig.display(), text(&pod["metadata"]["uid"]));
            self.start_daemon(
                node,
                "worker",
                &format!("unmoor mover --kubeconfig {kubeconfig} --node-name {node} --pod-uid {uid}"),
            )
            .await?;
        }
        admin.until(&mover, "the workers", |found| found["status"]["readyWorkers"] == 2).await.map(drop)
    }

    /// The end of each log.
    pub fn logs(&self) -> String {
        let files = fs::read_dir(self.folder()).into_iter().flatten().flatten().map(|entry| entry.path());
        let logs = files.filter(|file| file.extension().is_some_and(|ending| ending == "log"));
        logs.map(|log| format!("{}:\n{}\n", log.display(), log_tail(&log))).collect()
    }
}

impl Drop for Slurm {
    fn drop(&mut self) {
        // This closes its input first.
        let _ = self.keeper.wait();
    }
}

/// The scheduler gets only the rights that the chart gives it.
async fn write_files(sandbox: &Sandbox, folder: &Path, plugin: &Path, settings: Value) -> Result<(), Error> {
    let (admin, rbac) = (sandbox.admin(), "rbac.authorization.k8s.io");
    admin.create(&namespace(Slurm::NAMESPACE)).await?;
    let grant = json!({
        "roleRef": {"apiGroup": rbac, "kind": "ClusterRole", "name": "unmoor-scheduler-jobs"},
        "subjects": [{"kind": "ServiceAccount", "namespace": HOME, "name": "unmoor-scheduler"}],
    });
    admin
        .create(&with(object(&format!("{rbac}/v1"), "RoleBinding", Slurm::NAMESPACE, "scheduler"), grant))
        .await?;
    let account = sandbox.kubeconfig_for(HOME, "unmoor-scheduler").await?;
    let settings =
        with(json!({"namespace": Slurm::NAMESPACE, "kubeconfig": "/etc/unmoor/kubeconfig"}), settings);
    let ([slurm, unmoor], authority) =
        (["etc/slurm", "etc/unmoor"].map(|name| folder.join(name)), sandbox.dir().join(CA_CERTIFICATE));
    let write = || {
        fs::set_permissions(folder, Permissions::from_mode(0o755))?;
        [&slurm, &unmoor].into_iter().try_for_each(fs::create_dir_all)?;
        for file in fs::read_dir(plugin)? {
            let file: PathBuf = file?.path();
            fs::copy(&file, slurm.join(file.file_name().unwrap_or_default()))?;
        }
        fs::write(slurm.join("slurm.conf"), SETTINGS)?;
        fs::write(unmoor.join("jobs.yaml"), settings.to_string())?;
        fs::write(unmoor.join("authority"), fs::read(&authority)?)?;
        fs::write(
            unmoor.join("kubeconfig"),
            fs::read_to_string(account)?.replace(&*authority.to_string_lossy(), "authority"),
        )
    };
    write().map_err(Error::file("fill", folder))
}
