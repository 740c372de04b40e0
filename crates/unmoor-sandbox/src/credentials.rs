//! The keys, tokens and kubeconfig files of one sandbox.

use std::fs;
use std::net::Ipv4Addr;
use std::path::Path;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use ring::rand::{SecureRandom, SystemRandom};
use serde_json::json;

use crate::Error;

pub(crate) const CA_CERTIFICATE: &str = "ca.crt";
pub(crate) const CERTIFICATE: &str = "kube-apiserver.crt";
pub(crate) const KEY: &str = "kube-apiserver.key";
pub(crate) const SIGNING_KEY: &str = "service-accounts.key";
pub(crate) const VERIFYING_KEY: &str = "service-accounts.pub";
pub(crate) const TOKENS: &str = "tokens.csv";
pub(crate) const CONTROLLERS_KUBECONFIG: &str = "controllers.kubeconfig";
pub(crate) const SCHEDULER_KUBECONFIG: &str = "scheduler.kubeconfig";
pub(crate) const KUBELET_KUBECONFIG: &str = "kubelet.kubeconfig";
/// Where pods look for the API server: the first address of the range for Services.
pub(crate) const IN_CLUSTER_ADDRESS: Ipv4Addr = Ipv4Addr::new(10, 96, 0, 1);

/// Each may do anything. Their names tell them apart in the audit log.
const COMPONENT_USERS: [(&str, &str); 3] = [
    (CONTROLLERS_KUBECONFIG, "system:kube-controller-manager"),
    (SCHEDULER_KUBECONFIG, "system:kube-scheduler"),
    (KUBELET_KUBECONFIG, "system:node:node-1"),
];

pub(crate) struct Credentials {
    ca_der: Vec<u8>,
    pub(crate) admin_token: String,
    /// By the name of the kubeconfig that is to hold each.
    pub(crate) component_tokens: Vec<(&'static str, String)>,
}

impl Credentials {
    /// Generates everything afresh, and writes the files named above into `dir`.
    pub(crate) fn create(dir: &Path) -> Result<Credentials, Error> {
        let (ca_der, keys) = generate_keys().map_err(|error| Error::Certificates(error.to_string()))?;
        let (admin_token, mut component_tokens) = (random_secret(), Vec::new());
        let mut tokens = format!("{admin_token},admin,admin,system:masters\n");
        for (kubeconfig, user) in COMPONENT_USERS {
            let token = random_secret();
            tokens += &format!("{token},{user},{user},system:masters\n");
            component_tokens.push((kubeconfig, token));
        }
        for (name, content) in keys.into_iter().chain([(TOKENS, tokens)]) {
            write(&dir.join(name), &content)?;
        }
        Ok(Credentials { ca_der, admin_token, component_tokens })
    }

    /// Built by hand, because loading a kubeconfig would pick up the user's proxy variables.
    pub(crate) fn admin_config(&self, server: &str) -> kube::Config {
        let mut config = kube::Config::new(server.parse().expect("a loopback address is a valid URL"));
        config.root_cert = Some(vec![self.ca_der.clone()]);
        config.auth_info.token = Some(self.admin_token.clone().into());
        config
    }
}

type PemFiles = [(&'static str, String); 5];

/// rcgen's default, P-384, is many times slower to sign and verify with, and each connection does both.
fn new_key() -> Result<KeyPair, rcgen::Error> {
    KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)
}

fn generate_keys() -> Result<(Vec<u8>, PemFiles), rcgen::Error> {
    let mut authority = CertificateParams::default();
    authority.distinguished_name.push(DnType::CommonName, "unmoor sandbox authority");
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    let authority = CertifiedIssuer::self_signed(authority, new_key()?)?;

    let key = new_key()?;
    let names = ["127.0.0.1", "localhost", &IN_CLUSTER_ADDRESS.to_string(), "kubernetes.default.svc"];
    let mut leaf = CertificateParams::new(names.map(str::to_owned))?;
    leaf.distinguished_name.push(DnType::CommonName, "unmoor sandbox");
    let certificate = leaf.signed_by(&key, &authority)?;

    let signing_key = new_key()?;
    let files = [
        (CA_CERTIFICATE, authority.pem()),
        (CERTIFICATE, certificate.pem()),
        (KEY, key.serialize_pem()),
        (SIGNING_KEY, signing_key.serialize_pem()),
        (VERIFYING_KEY, signing_key.public_key_pem()),
    ];
    Ok((authority.der().to_vec(), files))
}

/// Writes a kubeconfig that trusts the authority of the sandbox in `dir`.
pub(crate) fn write_kubeconfig(path: &Path, dir: &Path, server: &str, token: &str) -> Result<(), Error> {
    let authority = dir.join(CA_CERTIFICATE);
    let kubeconfig = json!({
        "apiVersion": "v1",
        "kind": "Config",
        "current-context": "sandbox",
        "clusters": [{
            "name": "sandbox",
            "cluster": {"server": server, "certificate-authority": authority.to_string_lossy()},
        }],
        "users": [{"name": "sandbox", "user": {"token": token}}],
        "contexts": [{"name": "sandbox", "context": {"cluster": "sandbox", "user": "sandbox"}}],
    });
    write(path, &format!("{kubeconfig:#}\n"))
}

pub(crate) fn random_secret() -> String {
    let mut bytes = [0; 16];
    SystemRandom::new().fill(&mut bytes).expect("the system has a source of randomness");
    format!("{:032x}", u128::from_be_bytes(bytes))
}

fn write(path: &Path, content: &str) -> Result<(), Error> {
    fs::write(path, content).map_err(Error::file("write", path))
}

pub(crate) fn current_user(path: &Path) -> Result<kube::config::AuthInfo, String> {
    let config = kube::config::Kubeconfig::read_from(path).map_err(|error| error.to_string())?;
    let current =
        config.contexts.into_iter().find(|named| Some(&named.name) == config.current_context.as_ref());
    let user =
        current.and_then(|named| named.context?.user).ok_or("it has no current context with a user")?;
    let named = config.auth_infos.into_iter().find(|named| named.name == user);
    named.and_then(|named| named.auth_info).ok_or(format!("it has no credentials for {user:?}"))
}
