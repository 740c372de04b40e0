//! Certificates and keys, as a kubeconfig holds or names them.

use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;

/// The content of `field` or of `field-data`. Errors leave the path out, as a key may have been put there.
pub fn load(field: &str, file: Option<&str>, data: Option<&str>) -> Result<Option<Vec<u8>>> {
    match (file.filter(|file| names_a_file(file)), data.filter(|data| !data.is_empty())) {
        (None, None) => Ok(None),
        (Some(_), Some(_)) => bail!("both {field} and {field}-data are set"),
        (Some(file), None) => {
            std::fs::read(file).map(Some).with_context(|| format!("cannot read the {field}"))
        }
        (None, Some(data)) => {
            let decoded = BASE64_STANDARD.decode(data.replace(['\r', '\n'], ""));
            decoded.map(Some).map_err(|_| anyhow!("{field}-data is not base64"))
        }
    }
}

/// kube turns an empty path into that of the kubeconfig's folder.
pub fn names_a_file(path: &str) -> bool {
    !path.is_empty() && !path.ends_with('/')
}

pub fn authorities(pem: &[u8]) -> Result<Vec<Vec<u8>>> {
    let found = certificates(pem).context("the certificate authority holds no PEM certificate")?;
    Ok(found.iter().map(|certificate| certificate.to_vec()).collect())
}

pub fn identity(certificate: &[u8], key: &[u8]) -> Result<Arc<CertifiedKey>> {
    let chain = certificates(certificate).context("the client certificate holds no PEM certificate")?;
    let key =
        PrivateKeyDer::from_pem_slice(key).ok().context("the client key holds no unencrypted PEM key")?;
    let key = rustls::crypto::ring::sign::any_supported_type(&key)
        .ok()
        .context("the client key is not RSA of 2048 to 4096 bits, P-256, P-384 or Ed25519")?;
    let identity = CertifiedKey::new(chain, key);
    // Any other error is rustls failing to parse the certificate, as with X.509 v1. The server is its judge.
    if identity.keys_match() == Err(rustls::InconsistentKeys::KeyMismatch.into()) {
        bail!("the client key does not belong to the client certificate");
    }
    Ok(Arc::new(identity))
}

fn certificates(pem: &[u8]) -> Option<Vec<CertificateDer<'static>>> {
    let found: Vec<_> = CertificateDer::pem_slice_iter(pem).map_while(Result::ok).collect();
    (!found.is_empty()).then_some(found)
}
