use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use unmoor_sandbox::{Options, Process, Sandbox, Signal};

use crate::support::{create, eventually, exists, namespace, shared};

const REPORT: &str = "UNMOOR_SANDBOX_TEST_REPORT";

/// The parent that the next test kills. It starts a sandbox, reports its folder, and waits.
async fn be_the_parent(report: &Path) {
    let sandbox = Sandbox::start(Options::default()).await.unwrap();
    assert!(sandbox.kubectl().args(["get", "namespaces"]).status().await.unwrap().success());
    let mut command = Command::new("/bin/sh");
    command.args(["-c", "sleep 600 & wait"]);
    let _child = Process::spawn(command, &sandbox.dir().join("child.log")).unwrap();
    // A stopped process is the hardest to be rid of.
    sandbox.pause_controllers();
    std::os::unix::fs::symlink(sandbox.dir(), report).unwrap();
    std::future::pending().await
}

/// The pid and the parent's pid of every process that is not a zombie.
pub fn living_processes() -> Vec<(u32, u32)> {
    let output =
        Command::new("ps").args(["-A", "-o", "pid=", "-o", "ppid=", "-o", "stat="]).output().unwrap();
    let parse = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [pid, parent, state] if !state.starts_with('Z') => Some((pid.parse().ok()?, parent.parse().ok()?)),
        _ => None,
    };
    String::from_utf8_lossy(&output.stdout).lines().filter_map(parse).collect()
}

pub fn descendants(ancestor: u32, processes: &[(u32, u32)]) -> Vec<u32> {
    let children = processes.iter().filter(|(_, parent)| *parent == ancestor);
    children.flat_map(|&(pid, _)| descendants(pid, processes).into_iter().chain([pid])).collect()
}

#[tokio::test]
async fn a_killed_parent_leaves_nothing_and_the_users_settings_are_ignored() {
    if let Some(report) = env::var_os(REPORT) {
        return be_the_parent(Path::new(&report)).await;
    }
    // This also installs the programs, which the parent could not do through its dead proxy.
    shared().await;
    let cache = env::var_os("XDG_CACHE_HOME").map_or(env::home_dir().unwrap().join(".cache"), PathBuf::from);
    let home = tempfile::tempdir().unwrap();
    let (kubeconfig, report) = (home.path().join("kubeconfig"), home.path().join("report"));
    fs::write(&kubeconfig, "{ whoever reads this fails").unwrap();
    let silent_proxy = std::net::TcpListener::bind("127.0.0.1:0").unwrap();

    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["a_killed_parent_leaves_nothing", "--nocapture"]).env(REPORT, &report);
    command.env("HOME", home.path()).env("XDG_CACHE_HOME", cache).env("KUBECONFIG", &kubeconfig);
    command.env("HTTPS_PROXY", format!("http://{}", silent_proxy.local_addr().unwrap()));
    command.env("ETCD_NAME", "conflicts-with-a-flag");
    let parent = Process::spawn(command, &home.path().join("parent.log")).unwrap();
    eventually("the parent's sandbox", async || report.exists() || parent.has_exited()).await;
    assert!(!parent.has_exited(), "{}", parent.log_tail());
    let dir = fs::read_link(&report).unwrap();
    let family = descendants(parent.pid(), &living_processes());
    assert!(family.len() >= 9, "four children and five watchdogs: {family:?}");

    parent.signal(Signal::Kill);
    let all_gone = async || !living_processes().iter().any(|(pid, _)| family.contains(pid));
    eventually("every descendant to exit", all_gone).await;
    assert!(!dir.exists());
    assert_eq!(fs::read_to_string(kubeconfig).unwrap(), "{ whoever reads this fails");
    assert!(!home.path().join(".kube").exists());
}

#[tokio::test]
async fn a_second_sandbox_is_separate_and_goes_when_dropped() {
    let options = Options { audit: false, throttled: true, ..Options::default() };
    let (first, second) = tokio::join!(shared(), tokio::spawn(Sandbox::start(options)));
    let second = second.unwrap().unwrap();
    create(&namespace(first, "twins").await, "only-in-first").await.unwrap();
    assert!(!exists(&namespace(&second, "twins").await, "only-in-first").await);
    assert!(second.audit().await.unwrap_err().to_string().contains("audit: false"));

    let (dir, api_server) = (second.dir().to_owned(), second.api_server_pid());
    drop(second);
    assert!(!dir.exists());
    assert!(living_processes().iter().all(|(pid, _)| *pid != api_server));
}
