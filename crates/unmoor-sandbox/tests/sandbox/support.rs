use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use k8s_openapi::api::core::v1::{ConfigMap, Namespace};
use kube::config::Kubeconfig;
use kube::{Api, Client};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::OnceCell;
use unmoor_sandbox::proxy::Proxy;
use unmoor_sandbox::{Options, Sandbox};

/// For tests that stay in a namespace of their own. Its watchdogs clean up when the tests exit.
pub async fn shared() -> &'static Sandbox {
    static SANDBOX: OnceCell<Sandbox> = OnceCell::const_new();
    let options = Options { crds: vec![widget_crd()], ..Options::default() };
    SANDBOX.get_or_init(|| async { Sandbox::start(options).await.unwrap() }).await
}

fn widget_crd() -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true,
                "schema": {"openAPIV3Schema": {"type": "object"}}}],
        },
    })
}

pub fn object<K: DeserializeOwned>(value: Value) -> K {
    serde_json::from_value(value).unwrap()
}

pub fn named<K: DeserializeOwned>(name: &str) -> K {
    object(json!({"metadata": {"name": name}}))
}

/// Creates a namespace, and returns its ConfigMaps as the admin sees them.
pub async fn namespace(sandbox: &Sandbox, name: &str) -> Api<ConfigMap> {
    Api::<Namespace>::all(sandbox.client()).create(&Default::default(), &named(name)).await.unwrap();
    Api::namespaced(sandbox.client(), name)
}

/// A proxy, and the ConfigMaps of a new namespace as seen directly and through it.
pub struct Proxied {
    pub proxy: Proxy,
    pub client: Client,
    pub direct: Api<ConfigMap>,
    pub proxied: Api<ConfigMap>,
}

impl Proxied {
    pub async fn new(sandbox: &Sandbox, name: &str) -> Proxied {
        let proxy = Proxy::start(sandbox, sandbox.kubeconfig()).await.unwrap();
        let client = client_without_retries(&proxy_url(&proxy));
        let proxied = Api::namespaced(client.clone(), name);
        Proxied { proxy, client, direct: namespace(sandbox, name).await, proxied }
    }
}

pub fn proxy_url(proxy: &Proxy) -> String {
    Kubeconfig::read_from(proxy.kubeconfig()).unwrap().clusters.remove(0).cluster.unwrap().server.unwrap()
}

pub fn client_without_retries(url: &str) -> Client {
    let mut config = kube::Config::new(url.parse().unwrap());
    (config.default_retry, config.root_cert) = (false, Some(Vec::new()));
    Client::try_from(config).unwrap()
}

/// The HTTP status of a failure, or `None` if the connection was lost.
pub fn code(error: kube::Error) -> Option<u16> {
    match error {
        kube::Error::Api(status) => Some(status.code),
        _ => None,
    }
}

pub async fn create(maps: &Api<ConfigMap>, name: &str) -> kube::Result<ConfigMap> {
    maps.create(&Default::default(), &named(name)).await
}

pub async fn exists(maps: &Api<ConfigMap>, name: &str) -> bool {
    maps.get_opt(name).await.unwrap().is_some()
}

pub async fn soon<T>(what: &str, future: impl Future<Output = T>) -> T {
    let result = tokio::time::timeout(Duration::from_secs(60), future).await;
    result.unwrap_or_else(|_| panic!("timed out waiting for {what}"))
}

pub async fn eventually(what: &str, condition: impl AsyncFn() -> bool) {
    soon(what, async {
        while !condition().await {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    })
    .await;
}

/// What a command that must succeed prints.
pub fn output(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// How many mounts and loop devices mention the folder's name.
pub fn attached_under(dir: &Path) -> usize {
    let devices = fs::read_dir("/sys/block").unwrap().flatten();
    let files = devices.map(|device| device.path().join("loop/backing_file"));
    let text: String =
        files.chain(["/proc/self/mounts".into()]).filter_map(|file| fs::read_to_string(file).ok()).collect();
    text.matches(dir.file_name().unwrap().to_str().unwrap()).count()
}
