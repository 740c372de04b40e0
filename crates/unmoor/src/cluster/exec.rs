//! Runs a kubeconfig's exec plugin.

use std::io::IsTerminal;
use std::process::Stdio;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::{Cluster, ExecConfig, ExecInteractiveMode};
use serde_json::{Value, json};

use super::login::{Credential, bearer};
use super::text::given;
use super::{pem, target};

const V1: &str = "client.authentication.k8s.io/v1";
const V1_BETA: &str = "client.authentication.k8s.io/v1beta1";
const KIND: &str = "ExecCredential";
const EXTENSION: &str = "client.authentication.k8s.io/exec";

pub struct Plugin {
    program: String,
    config: ExecConfig,
    is_interactive: bool,
    request: Value,
}

impl Plugin {
    pub fn new(config: &ExecConfig, cluster: &Cluster) -> Result<Plugin> {
        let program = given(&config.command).context("the exec plugin has no command")?.to_owned();
        let version = given(&config.api_version).filter(|version| [V1, V1_BETA].contains(version));
        let version =
            version.with_context(|| format!("the exec plugin's apiVersion is not {V1} or v1beta1"))?;
        let has_terminal = std::io::stdin().is_terminal();
        let is_interactive = match config.interactive_mode {
            None if version == V1 => bail!("the exec plugin has no interactiveMode"),
            Some(ExecInteractiveMode::Always) if !has_terminal => {
                bail!("the exec plugin {program} needs a terminal, and standard input is none")
            }
            Some(ExecInteractiveMode::Never) => false,
            _ => has_terminal,
        };
        let mut request =
            json!({"apiVersion": version, "kind": KIND, "spec": {"interactive": is_interactive}});
        if config.provide_cluster_info {
            request["spec"]["cluster"] = describe(cluster)?;
        }
        Ok(Plugin { program, config: config.clone(), is_interactive, request })
    }

    /// Errors name only the program: its arguments, environment and output may hold credentials.
    pub async fn run(&self) -> Result<Credential> {
        let (program, config) = (&self.program, &self.config);
        let variables = config.env.iter().flatten();
        let child = tokio::process::Command::new(program)
            .args(config.args.iter().flatten())
            .envs(variables.filter_map(|pair| Some((pair.get("name")?, pair.get("value").map_or("", |v| v)))))
            .env("KUBERNETES_EXEC_INFO", self.request.to_string())
            .stdin(if self.is_interactive { Stdio::inherit() } else { Stdio::null() })
            .stdout(Stdio::piped())
            .stderr(Stdio::inherit())
            .spawn()
            .map_err(|error| anyhow!("cannot run the exec plugin {program}: {error}{}", self.hint()))?;
        let output = child.wait_with_output().await?;
        ensure!(output.status.success(), "the exec plugin {program} failed ({})", output.status);
        self.read(&output.stdout)
            .with_context(|| format!("the exec plugin {program} gave no usable credential"))
    }

    fn hint(&self) -> String {
        let on_one_line = |hint: &str| format!(". {}", hint.split_whitespace().collect::<Vec<_>>().join(" "));
        given(&self.config.install_hint).map(on_one_line).unwrap_or_default()
    }

    fn read(&self, output: &[u8]) -> Result<Credential> {
        let answer = serde_json::from_slice(output).ok().or_else(|| serde_saphyr::from_slice(output).ok());
        let answer: Value = answer.filter(Value::is_object).context("its output is not a JSON object")?;
        let version = &self.request["apiVersion"];
        ensure!(answer["kind"] == KIND && answer["apiVersion"] == *version, "it is no {KIND} of {version}");
        let field = |name: &str| answer["status"][name].as_str().filter(|text| !text.is_empty());
        let identity = match (field("clientCertificateData"), field("clientKeyData")) {
            (Some(certificate), Some(key)) => Some(pem::identity(certificate.as_bytes(), key.as_bytes())?),
            (None, None) if field("token").is_some() => None,
            _ => bail!("it needs a token, or a certificate with its key"),
        };
        let expires = field("expirationTimestamp").map(str::parse).transpose();
        Ok(Credential {
            header: field("token").map(bearer).transpose()?,
            identity,
            expires: expires.ok().context("its expirationTimestamp is not a time")?,
        })
    }
}

fn describe(cluster: &Cluster) -> Result<Value> {
    let extension = cluster.extensions.iter().flatten().find(|extension| extension.name == EXTENSION);
    let mut described = json!({
        "server": cluster.server,
        "tls-server-name": given(&cluster.tls_server_name),
        "insecure-skip-tls-verify": cluster.insecure_skip_tls_verify,
        "certificate-authority-data": target::authority(cluster)?.map(|pem| BASE64_STANDARD.encode(pem)),
        "proxy-url": given(&cluster.proxy_url),
        "config": extension.map(|extension| &extension.extension),
    });
    if let Some(fields) = described.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    Ok(described)
}
