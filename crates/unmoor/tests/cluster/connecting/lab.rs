//! An API server that tells who asked it, and a way to run either tool against it.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;
use unmoor_sandbox::Sandbox;

use super::servers::Servers;
use super::setup::Setup;
use crate::cluster::*;

/// Part of every password and made-up token.
pub const SECRET: &str = "s3cr3t";

/// Before OpenSSL 3.2, `x509 -req` without extensions makes an X.509 v1 certificate.
const CERTIFICATES: &str = "
    key='-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes'
    openssl req -x509 $key -keyout clients.key -subj /CN=clients -out clients.crt
    echo extendedKeyUsage=clientAuth > extensions
    openssl req -newkey rsa:2048 -nodes -keyout v1.key -subj /CN=v1 |
        openssl x509 -req -CA clients.crt -CAkey clients.key -set_serial 1 -out v1.crt
    openssl req -new $key -keyout v3.key -subj /CN=v3 |
        openssl x509 -req -CA clients.crt -CAkey clients.key -set_serial 2 -extfile extensions -out v3.crt";

/// Runs in a mount namespace of its own.
const AS_A_POD: &str = r#"
    mount -t tmpfs none /var/run
    mkdir -p /var/run/secrets/kubernetes.io
    cp -r account /var/run/secrets/kubernetes.io/serviceaccount
    exec "$@""#;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Kubectl,
    Unmoor,
}

#[derive(Debug)]
pub struct Run {
    pub reached: Option<String>,
    pub errors: String,
    pub plugin_runs: usize,
}

pub struct Lab {
    pub sandbox: Sandbox,
    pub servers: Servers,
    pub port: u16,
    pub alice: String,
    pub bob: String,
    /// The working folder of both tools. It holds the certificates, and each home.
    folder: TempDir,
}

impl Lab {
    pub async fn start() -> Option<Lab> {
        if !has_program("openssl", "version", "connecting beside kubectl") {
            return None;
        }
        let folder = tempfile::tempdir().unwrap();
        let dir = folder.path();
        succeeds(Command::new("sh").args(["-ec", CERTIFICATES]).current_dir(dir).output().unwrap());
        let rule = json!({"level": "Metadata", "verbs": ["get", "list"], "resources": [{"resources": ["configmaps"]}]});
        let policy = json!({"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "rules": [rule]});
        fs::write(dir.join("policy"), policy.to_string()).unwrap();
        let files =
            [("client-ca-file", "clients.crt"), ("audit-policy-file", "policy"), ("audit-log-path", "audit")];
        let api_server_flags =
            files.map(|(flag, file)| format!("--{flag}={}", dir.join(file).display())).into();
        let sandbox = Sandbox::start(Options { audit: false, api_server_flags, ..Options::default() });
        let sandbox = sandbox.await.unwrap();

        let everyone = json!({
            "roleRef": {"kind": "ClusterRole", "name": "cluster-admin"},
            "subjects": [{"kind": "Group", "name": "system:authenticated"}],
        });
        let binding = with(object("rbac.authorization.k8s.io/v1", "ClusterRoleBinding", "", "all"), everyone);
        sandbox.admin().create(&binding).await.unwrap();
        sandbox.admin().create(&namespace("shop")).await.unwrap();
        let ((alice, port), (bob, _)) = (account(&sandbox, "alice").await, account(&sandbox, "bob").await);

        fs::create_dir(dir.join("account")).unwrap();
        for copy in ["ca.crt", "account/ca.crt"] {
            fs::copy(sandbox.dir().join("ca.crt"), dir.join(copy)).unwrap();
        }
        fs::write(dir.join("account/token"), &bob).unwrap();
        fs::write(dir.join("account/namespace"), "shop").unwrap();
        let servers = Servers::start(sandbox.dir(), port, &bob).await;
        Some(Lab { sandbox, servers, port, alice, bob, folder })
    }

    pub fn read(&self, file: &str) -> String {
        fs::read_to_string(self.folder.path().join(file)).unwrap()
    }

    /// Leads to the sandbox as alice. The context `other` leads there as bob.
    pub fn setup(&self) -> Setup {
        let cluster = |name, port: u16| {
            let server = format!("https://127.0.0.1:{port}");
            json!({"name": name, "cluster": {"server": server, "certificate-authority": "../../ca.crt"}})
        };
        let kubeconfig = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "main",
            "clusters": [cluster("main", self.port), cluster("other", self.port), cluster("down", self.servers.refusing)],
            "users": [{"name": "main", "user": {"token": self.alice}}, {"name": "other", "user": {"token": self.bob}}],
            "contexts": [
                {"name": "main", "context": {"cluster": "main", "user": "main"}},
                {"name": "other", "context": {"cluster": "other", "user": "other", "namespace": "shop"}},
            ],
        });
        Setup { kubeconfig: Some(kubeconfig), ..Setup::default() }
    }

    pub fn home(&self, setup: &Setup) -> PathBuf {
        let home = tempfile::tempdir_in(&self.folder).unwrap().keep();
        fs::create_dir(home.join(".kube")).unwrap();
        let kubeconfig = setup.kubeconfig.iter().map(|content| (".kube/config".into(), content.to_string()));
        for (name, content) in kubeconfig.chain(setup.files.clone()) {
            fs::write(home.join(&name), content).unwrap();
            fs::set_permissions(home.join(name), fs::Permissions::from_mode(0o700)).unwrap();
        }
        self.servers.forget_spent_tokens();
        home
    }

    pub fn command(&self, tool: Tool, setup: &Setup, home: &Path) -> tokio::process::Command {
        let kubectl = self.sandbox.kubectl();
        let program = if tool == Tool::Kubectl { kubectl.as_std().get_program() } else { BINARY.as_ref() };
        let mut command =
            tokio::process::Command::new(if setup.is_in_pod { "unshare".as_ref() } else { program });
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", home);
        // In place of kubectl's default server.
        command.env("KUBERNETES_MASTER", format!("http://127.0.0.1:{}", self.servers.refusing));
        if setup.is_in_pod {
            command.args(["--mount", "--propagation=private", "sh", "-ec", AS_A_POD, "sh"]).arg(program);
            command
                .env("KUBERNETES_SERVICE_HOST", "127.0.0.1")
                .env("KUBERNETES_SERVICE_PORT", self.port.to_string());
        }
        let expand = |text: &String| text.replace('~', home.to_str().unwrap());
        command.envs(setup.variables.iter().map(|(name, value)| (name, expand(value))));
        command.args(setup.flags.iter().map(expand));
        command.current_dir(&self.folder).stdin(Stdio::null()).kill_on_drop(true);
        command
    }

    /// Has the tool read a ConfigMap that nothing else reads, and looks up in the audit log who did.
    pub async fn run(&self, tool: Tool, setup: &Setup, home: &Path) -> Run {
        let name = format!("probe-{}", fastrand::u64(..));
        for namespace in ["default", "shop"] {
            self.sandbox.admin().create(&object("v1", "ConfigMap", namespace, &name)).await.unwrap();
        }
        self.servers.take_way();
        let verb = if tool == Tool::Kubectl { "get" } else { "why" };
        let output = self.command(tool, setup, home).args([verb, "configmap", &name]).output().await.unwrap();
        if tool == Tool::Unmoor {
            let (printed, key) = (stdout(&output) + &stderr(&output), self.read("v3.key"));
            for secret in [SECRET, &self.alice, &self.bob, key.lines().nth(1).unwrap()] {
                assert!(!printed.contains(secret), "a credential was printed: {printed}");
            }
        }
        let reached = match output.status.success() {
            true => Some(self.reader_of(&name).await + self.servers.take_way()),
            false => None,
        };
        let plugin_runs = fs::read_to_string(home.join("runs")).unwrap_or_default().lines().count();
        Run { reached, errors: stderr(&output), plugin_runs }
    }

    async fn reader_of(&self, name: &str) -> String {
        let find = || async {
            let log = self.read("audit");
            let mut events =
                log.lines().filter(|line| line.contains(name)).flat_map(serde_json::from_str::<Value>);
            Ok(events.find(|event| event["stage"] == "ResponseComplete"))
        };
        let event = eventually("the read to be logged", find).await.unwrap();
        let mut words = vec![&event["user"]["username"]];
        let acted = &event["impersonatedUser"];
        words.extend([&acted["username"], &acted["uid"], &acted["extra"]["team"][0]]);
        words.extend(
            acted["groups"].as_array().into_iter().flatten().filter(|group| *group != "system:authenticated"),
        );
        let who: Vec<&str> = words.iter().filter_map(|word| word.as_str()?.rsplit(':').next()).collect();
        format!("{} in {}", who.join("/"), event["objectRef"]["namespace"].as_str().unwrap())
    }
}

/// The token of a new ServiceAccount, and the API server's port.
async fn account(sandbox: &Sandbox, name: &str) -> (String, u16) {
    sandbox.admin().create(&object("v1", "ServiceAccount", "default", name)).await.unwrap();
    let file = fs::read(sandbox.kubeconfig_for("default", name).await.unwrap()).unwrap();
    let file: Value = serde_json::from_slice(&file).unwrap();
    let (_, port) = file["clusters"][0]["cluster"]["server"].as_str().unwrap().rsplit_once(':').unwrap();
    (file["users"][0]["user"]["token"].as_str().unwrap().to_owned(), port.parse().unwrap())
}
