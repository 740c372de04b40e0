use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;

use tempfile::TempDir;

use super::*;

const KUBERNETES_DIR: &str = "site/v1.34.3/bin/linux/amd64";
const ETCD_ARCHIVE: &str = "etcd-v3.6.5-linux-amd64.tar.gz";

/// A machine with nothing installed, whose releases come from its folder `site` over loopback.
struct Machine {
    root: TempDir,
    locator: Locator,
}

impl Machine {
    fn new() -> Machine {
        let root = tempfile::tempdir().unwrap();
        let url = serve(root.path().join("site"));
        let locator = Locator {
            assets: Some(root.path().join("assets")),
            path: vec![root.path().join("path")],
            cache: Some(root.path().join("cache")),
            requested_version: None,
            releases: Releases {
                kubernetes: url.clone(),
                etcd: url.clone(),
                helm: url,
                architecture: Some("amd64"),
            },
            progress: |_| {},
        };
        Machine { root, locator }
    }

    fn at(&self, path: &str) -> PathBuf {
        self.root.path().join(path)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.at(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// `install` writes the copy: a file that we had open could be busy in another test's fork.
    fn script(&self, path: &str, body: &str) -> PathBuf {
        let source = self.write(&format!("{path}.source"), format!("#!/bin/sh\n{body}\n"));
        let status = std::process::Command::new("install").arg(source).arg(self.at(path)).status();
        assert!(status.unwrap().success());
        self.at(path)
    }

    fn publish_releases(&self) {
        for program in [API_SERVER, CONTROLLER_MANAGER, KUBECTL, KUBELET] {
            let file = self.write(&format!("{KUBERNETES_DIR}/{program}"), program);
            self.write(&format!("{KUBERNETES_DIR}/{program}.sha256"), download::sha256(&file).unwrap());
        }
        let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
        for program in ["etcdctl", ETCD, HELM] {
            archive
                .append_path_with_name(self.write(program, program), format!("release/{program}"))
                .unwrap();
        }
        let bytes = archive.into_inner().unwrap().finish().unwrap();
        let helm = format!("helm-v{HELM_VERSION}-linux-amd64.tar.gz");
        let checksum = download::sha256(&self.write(&format!("site/{helm}"), &bytes)).unwrap();
        self.write(&format!("site/{helm}.sha256sum"), format!("{checksum}  {helm}\n"));
        let checksum = download::sha256(&self.write(&format!("site/v3.6.5/{ETCD_ARCHIVE}"), bytes)).unwrap();
        let sums = format!("{}  another.zip\n{checksum}  {ETCD_ARCHIVE}\n", "0".repeat(64));
        self.write("site/v3.6.5/SHA256SUMS", sums);
    }
}

fn serve(site: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = head[0].split(' ').nth(1).unwrap().trim_start_matches('/');
            let (status, body) = fs::read(site.join(path)).map_or((404, Vec::new()), |body| (200, body));
            write!(stream, "HTTP/1.0 {status} -\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    url
}

#[tokio::test]
async fn each_program_comes_from_the_assets_then_the_path_then_the_cache() {
    let machine = Machine::new();
    for program in PROGRAMS {
        machine.script(&format!("cache/kubernetes-1.34.3/bin/{program}"), "");
    }
    machine.script("path/kube-apiserver", "");
    machine.write("assets/kubectl", "not executable");
    let api_server = machine.script("assets/kube-apiserver", "");
    let kubectl = machine.script("path/kubectl", "");

    let found = machine.locator.find_or_install().await.unwrap();
    assert_eq!((found.api_server, found.kubectl), (api_server, kubectl));
    assert_eq!(found.etcd, machine.at("cache/kubernetes-1.34.3/bin/etcd"));
}

#[tokio::test]
async fn a_requested_version_passes_over_other_servers() {
    let mut machine = Machine::new();
    machine.locator.requested_version = Some("1.33.4".into());
    machine.script("assets/kube-apiserver", "echo Kubernetes v1.34.3");
    let wanted = machine.script("path/kube-apiserver", "echo Kubernetes v1.33.4");
    assert_eq!(machine.locator.find_one(API_SERVER).await, Some(wanted));
}

#[test]
fn a_version_is_three_numbers() {
    assert_eq!(parse_version("v1.33.4").unwrap(), "1.33.4");
    for bad in ["1.33", "latest", "1..4", "../1.2"] {
        assert!(matches!(parse_version(bad), Err(Error::Version(_))), "{bad}");
    }
}

#[tokio::test]
async fn concurrent_starts_install_once_with_the_first_tool_that_works() {
    let machine = Machine::new();
    let calls = machine.at("calls");
    machine.script("path/micromamba", "exit 1");
    let install = format!(
        r#"echo "$@" >>'{}'; mkdir -p "$5/bin"; for p in {}; do cp "$0" "$5/bin/$p"; done"#,
        calls.display(),
        PROGRAMS.join(" ")
    );
    machine.script("path/conda", &install);

    let (first, second) = tokio::join!(machine.locator.find_or_install(), machine.locator.find_or_install());
    assert_eq!(first.unwrap().etcd, second.unwrap().etcd);
    let calls = fs::read_to_string(calls).unwrap();
    assert_eq!(calls.lines().count(), 1);
    assert!(calls.contains("--channel conda-forge etcd kubernetes-server==1.34.3"), "{calls}");
}

#[tokio::test]
async fn without_a_package_manager_the_releases_are_downloaded() {
    let machine = Machine::new();
    machine.publish_releases();
    let found = machine.locator.find_or_install().await.unwrap();
    let paths = [found.etcd, found.api_server, found.controller_manager, found.kubectl];
    assert_eq!(paths.map(|path| fs::read_to_string(path).unwrap()), PROGRAMS);
    assert_eq!(machine.locator.find_one(KUBELET).await, None);
    for extra in [KUBELET, HELM] {
        let found = machine.locator.find_or_install_extra(extra).await.unwrap();
        assert_eq!(fs::read_to_string(found).unwrap(), extra);
    }
}

#[tokio::test]
async fn a_wrong_checksum_installs_nothing() {
    for altered in [format!("{KUBERNETES_DIR}/kubectl"), format!("site/v3.6.5/{ETCD_ARCHIVE}")] {
        let machine = Machine::new();
        machine.publish_releases();
        machine.write(&altered, "altered");
        let error = machine.locator.find_or_install().await.unwrap_err().to_string();
        assert!(error.contains(&format!("{} has the SHA-256", &altered["site".len()..])), "{error}");
        let cache: Vec<_> = fs::read_dir(machine.at("cache")).unwrap().flatten().collect();
        assert!(cache.iter().all(|entry| entry.file_name() == "install.lock"), "{cache:?}");
    }
}

#[tokio::test]
async fn failure_names_what_is_missing_and_every_attempt() {
    let machine = Machine::new();
    machine.script("path/kubectl", "");
    machine.script("path/mamba", "echo nothing provides it; exit 1");
    let error = machine.locator.find_or_install().await.unwrap_err().to_string();
    for part in ["install etcd, kube-apiserver, kube-controller-manager;", "nothing provides it", "404"] {
        assert!(error.contains(part), "{error}");
    }
}
