//! Decides which server to ask, and as whom.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use http::Uri;
use kube::Config;
use kube::config::{AuthInfo, Cluster, InClusterError};

use super::files::{Files, blame};
use super::text::given;
use super::{ClusterFlags, pem};

pub struct Target {
    /// Says where the server is and how to trust it. It holds no user.
    pub config: Config,
    pub cluster: Entry<Cluster>,
    pub user: Entry<AuthInfo>,
}

/// A cluster or a user, with the flags laid over it.
pub struct Entry<T> {
    pub value: T,
    pub name: String,
    pub file: Option<PathBuf>,
    /// How an error about it starts.
    pub blame: String,
}

impl<T: Default> Entry<T> {
    fn new(name: &str, found: Option<(T, &Path)>, otherwise: &str) -> Entry<T> {
        let (value, file) = found.unzip();
        Entry {
            value: value.unwrap_or_default(),
            name: name.to_owned(),
            file: file.map(Path::to_owned),
            blame: file.map_or_else(|| otherwise.to_owned(), blame),
        }
    }
}

impl Target {
    pub fn choose(flags: &ClusterFlags) -> Result<Target> {
        let files = Files::load(given(&flags.kubeconfig))?;
        let names_a_choice = [&flags.context, &flags.cluster, &flags.user, &flags.server]
            .into_iter()
            .any(|f| given(f).is_some());
        // What was asked for and is broken or missing must not lead to some other cluster.
        let may_use_pod = files.is_empty() && !files.were_named && !names_a_choice;
        let mut target = if may_use_pod && env::var_os("KUBERNETES_SERVICE_HOST").is_some() {
            Target::of_pod(flags)?
        } else {
            Target::of_files(&files, flags)?
        };
        flags.override_user(&mut target.user.value).context(target.user.blame.clone())?;
        Ok(target)
    }

    fn of_pod(flags: &ClusterFlags) -> Result<Target> {
        let blame = "there is no kubeconfig, and the pod's own account cannot be used";
        let mut config = pod().map_err(|error| anyhow!("{blame}: {error}"))?;
        let (mut cluster, mut user) = (Entry::<Cluster>::new("", None, blame), Entry::new("", None, blame));
        user.value = std::mem::take(&mut config.auth_info);
        flags.override_cluster(&mut cluster.value);
        config.tls_server_name = cluster.value.tls_server_name.clone();
        if flags.decides_trust() {
            trust(&mut config, &cluster.value).context(blame)?;
        }
        Ok(Target { config, cluster, user })
    }

    fn of_files(files: &Files, flags: &ClusterFlags) -> Result<Target> {
        let all = files.blame_all();
        let context_name = given(&flags.context).or(files.current_context());
        let context = match context_name {
            Some(name) => {
                files.context(name).with_context(|| format!("{all}: it has no context {name:?}"))?
            }
            None => Default::default(),
        };
        let cluster_name = given(&flags.cluster).unwrap_or(&context.cluster);
        let user_name = given(&flags.user).or(given(&context.user)).unwrap_or_default();
        let otherwise = if files.is_empty() { "cannot connect with these flags" } else { &all };
        let mut cluster = Entry::new(cluster_name, files.cluster(cluster_name), otherwise);
        let user = Entry::new(user_name, files.user(user_name), otherwise);

        let has_server = given(&flags.server).is_some();
        if cluster.file.is_none() && (!has_server || given(&flags.cluster).is_some()) {
            ensure!(!files.is_empty(), "{all}: there is no such file");
            ensure!(context_name.is_some() || !cluster_name.is_empty(), "{all}: it has no current context");
            bail!("{all}: it has no cluster {cluster_name:?}");
        }
        ensure!(user.file.is_some() || given(&flags.user).is_none(), "{all}: it has no user {user_name:?}");

        flags.override_cluster(&mut cluster.value);
        let mut config = server(&cluster.value).context(cluster.blame.clone())?;
        if let Some(namespace) = given(&context.namespace) {
            config.default_namespace = namespace.to_owned();
        } else if let Ok(pod) = pod() {
            // kubectl does so even when the kubeconfig leads to another cluster.
            config.default_namespace = pod.default_namespace;
        }
        Ok(Target { config, cluster, user })
    }
}

fn pod() -> Result<Config, InClusterError> {
    let mut config = Config::incluster()?;
    if let Some(namespace) = given(&env::var("POD_NAMESPACE").ok()) {
        config.default_namespace = namespace.to_owned();
    }
    Ok(config)
}

fn server(cluster: &Cluster) -> Result<Config> {
    let address = given(&cluster.server).context("the cluster has no server")?;
    let mut config = Config::new(url(address).context("the server is not an http or https URL")?);
    config.tls_server_name = given(&cluster.tls_server_name).map(str::to_owned);
    if is_secure(&config) {
        trust(&mut config, cluster)?;
    }
    Ok(config)
}

/// Leaves out a name and password, since messages show the URL.
fn url(address: &str) -> Option<Uri> {
    let (scheme, rest) = address.split_once("://").unwrap_or(("http", address));
    let url: Uri = format!("{scheme}://{rest}").parse().ok()?;
    // A password with a slash in it ends the host early.
    (!url.path().contains('@')).then_some(())?;
    let host = url.authority()?.as_str().rsplit('@').next()?;
    let scheme = url.scheme_str().filter(|scheme| matches!(*scheme, "http" | "https"))?;
    format!("{scheme}://{host}{}", url.path()).parse().ok()
}

pub fn is_secure(config: &Config) -> bool {
    config.cluster_url.scheme_str() == Some("https")
}

pub fn authority(cluster: &Cluster) -> Result<Option<Vec<u8>>> {
    let (file, data) = (&cluster.certificate_authority, &cluster.certificate_authority_data);
    pem::load("certificate-authority", file.as_deref(), data.as_deref())
}

fn trust(config: &mut Config, cluster: &Cluster) -> Result<()> {
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    config.root_cert = authority(cluster)?.as_deref().map(pem::authorities).transpose()?;
    config.root_cert_file = None;
    ensure!(
        !config.accept_invalid_certs || config.root_cert.is_none(),
        "both a certificate authority and insecure-skip-tls-verify are set"
    );
    Ok(())
}
