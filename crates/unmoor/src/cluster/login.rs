//! What a request is signed in with.

use std::sync::Arc;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use http::HeaderValue;
use jiff::Timestamp;
use rustls::sign::CertifiedKey;

#[derive(Clone, Default)]
pub struct Credential {
    pub header: Option<HeaderValue>,
    pub identity: Option<Arc<CertifiedKey>>,
    pub expires: Option<Timestamp>,
}

pub fn bearer(token: &str) -> Result<HeaderValue> {
    sensitive(format!("Bearer {}", token.trim()))
}

pub fn basic(name: &str, password: &str) -> Result<HeaderValue> {
    sensitive(format!("Basic {}", BASE64_STANDARD.encode(format!("{name}:{password}"))))
}

pub fn sensitive(text: String) -> Result<HeaderValue> {
    let mut value = HeaderValue::try_from(text).ok().context("the token holds a control character")?;
    value.set_sensitive(true);
    Ok(value)
}
