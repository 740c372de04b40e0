//! The chart, the image, and what each feature needs.

mod chart;
mod features;
mod hook;
mod image;
mod lifecycle;
mod readiness;
mod scraping;

use std::process::Output;

use unmoor_sandbox::{Process, Sandbox};

use crate::cluster::*;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const HOME: &str = "unmoor-system";
const INSTALL: &str = "install unmoor charts/unmoor --create-namespace";
const EVERYTHING: &str = "--set agent.enabled=true,movers.enabled=true,workflows.enabled=true";

/// Runs in the repository, and in unmoor's namespace unless `words` names another.
async fn helm(sandbox: &Sandbox, words: &str) -> Output {
    let mut helm = sandbox.helm().await.unwrap();
    helm.current_dir(ROOT).env("HELM_NAMESPACE", HOME).args(words.split_whitespace()).output().await.unwrap()
}

async fn kubectl(sandbox: &Sandbox, words: &str) -> String {
    succeeds(sandbox.kubectl().current_dir(ROOT).args(words.split_whitespace()).output().await.unwrap())
}

async fn unmoor(sandbox: &Sandbox, words: &str) -> String {
    let mut unmoor = tokio::process::Command::from(sandbox.command(BINARY));
    succeeds(unmoor.args(words.split_whitespace()).output().await.unwrap())
}

#[track_caller]
fn failed(output: Output) -> String {
    assert!(!output.status.success(), "{}", stdout(&output));
    stderr(&output)
}

/// The operator, an agent or a worker, under its own account, with JSON logs and health checks.
pub struct Daemon {
    process: Process,
    log: std::path::PathBuf,
    address: String,
}

impl Daemon {
    pub async fn operator(sandbox: &Sandbox, flags: &str) -> Daemon {
        let kubeconfig = sandbox.kubeconfig_for(HOME, "unmoor-operator").await.unwrap();
        Daemon::start(sandbox, &kubeconfig, &format!("operator {flags}")).await
    }

    pub async fn start(sandbox: &Sandbox, kubeconfig: &std::path::Path, words: &str) -> Daemon {
        let (mut command, log) = (sandbox.command(BINARY), kubeconfig.with_extension("log"));
        command.env("KUBECONFIG", kubeconfig).args(words.split_whitespace());
        command.args(["--listen=127.0.0.1:0", "--log-format=json"]);
        let mut daemon =
            Daemon { process: Process::spawn(command, &log).unwrap(), log, address: String::new() };
        let address = |line: Value| Some(line["message"].as_str()?.strip_prefix("listening on ")?.to_owned());
        let listening =
            eventually("a port", || async { Ok(daemon.lines().into_iter().find_map(address)) }).await;
        daemon.address = listening.unwrap();
        daemon
    }

    pub fn lines(&self) -> Vec<Value> {
        let text = std::fs::read_to_string(&self.log).unwrap();
        let whole = text.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole.map(|line| serde_json::from_str(line).expect(line)).collect()
    }

    pub async fn get(&self, path: &str) -> String {
        use tokio::io::{AsyncReadExt, AsyncWriteExt};
        let (mut connection, mut answer) =
            (tokio::net::TcpStream::connect(&self.address).await.unwrap(), String::new());
        connection.write_all(format!("GET {path} HTTP/1.0\r\n\r\n").as_bytes()).await.unwrap();
        connection.read_to_string(&mut answer).await.unwrap();
        answer
    }

    /// Waits until `/readyz` says all of this.
    pub async fn answers(&self, parts: &[&str]) -> String {
        let check = || async {
            Ok(Some(self.get("/readyz").await)
                .filter(|answer| parts.iter().all(|part| answer.contains(part))))
        };
        let answer = eventually(&format!("{parts:?}"), check).await;
        answer.unwrap_or_else(|error| panic!("{error}\n{}", self.process.log_tail()))
    }
}
