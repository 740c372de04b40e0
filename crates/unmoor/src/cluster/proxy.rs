//! Which proxy leads to a server, by Go's rules.
//!
//! kube and hyper each have a matcher, but both proxy loopback and read `NO_PROXY` differently from Go.

use std::net::IpAddr;

use anyhow::{Context, Result};
use http::Uri;
use ipnet::IpNet;
use percent_encoding::percent_decode_str;

#[derive(Clone)]
pub struct Proxy {
    /// Without the login, so it may be shown.
    pub url: Uri,
    pub login: Option<(String, String)>,
}

impl Proxy {
    /// A kubeconfig's `proxy-url` knows no exemptions.
    pub fn to(server: &Uri, proxy_url: Option<&str>) -> Result<Option<Proxy>> {
        let name = if server.scheme_str() == Some("https") { "HTTPS_PROXY" } else { "HTTP_PROXY" };
        let (source, address) = match (proxy_url, variable(name)) {
            (Some(address), _) => ("proxy-url", address.to_owned()),
            (None, Some(address)) if !is_exempt(server, &variable("NO_PROXY").unwrap_or_default()) => {
                (name, address)
            }
            _ => return Ok(None),
        };
        Proxy::parse(&address)
            .map(Some)
            .with_context(|| format!("{source} is not an http, https or socks5 URL"))
    }

    fn parse(address: &str) -> Option<Proxy> {
        let (scheme, rest) = address.split_once("://").unwrap_or(("http", address));
        let scheme = scheme.to_lowercase();
        let default_port = match &*scheme {
            "http" => 80,
            "https" => 443,
            "socks5" | "socks5h" => 1080,
            _ => return None,
        };
        let (login, host) = rest.rsplit_once('@').map_or((None, rest), |(login, host)| (Some(login), host));
        let url: Uri = format!("{scheme}://{host}").parse().ok()?;
        let decoded = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Some(Proxy {
            url: format!("{scheme}://{}:{}", url.host()?, url.port_u16().unwrap_or(default_port))
                .parse()
                .ok()?,
            login: login
                .map(|login| login.split_once(':').unwrap_or((login, "")))
                .map(|(name, password)| (decoded(name), decoded(password))),
        })
    }
}

fn variable(name: &str) -> Option<String> {
    [name, &name.to_lowercase()]
        .into_iter()
        .find_map(|name| std::env::var(name).ok().filter(|v| !v.is_empty()))
}

fn is_exempt(server: &Uri, no_proxy: &str) -> bool {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']).to_lowercase();
    let port = server.port_u16().unwrap_or(if server.scheme_str() == Some("https") { 443 } else { 80 });
    let address = host.parse::<IpAddr>().ok().map(|address| address.to_canonical());
    let covers = |entry: &str| {
        let entry = entry.trim();
        if let Ok(network) = entry.parse::<IpNet>() {
            return address.is_some_and(|address| network.contains(&address));
        }
        let has_port = entry.parse::<IpAddr>().is_err();
        // An entry with another port keeps it, and so matches nothing.
        let name = entry.strip_suffix(&format!(":{port}")).filter(|_| has_port).unwrap_or(entry);
        match (address, name.strip_prefix("*.").or(name.strip_prefix('.'))) {
            _ if entry == "*" => true,
            (Some(address), _) => name.trim_matches(['[', ']']).parse() == Ok(address),
            (None, Some(parent)) => host.ends_with(&format!(".{parent}")),
            (None, None) => !name.is_empty() && (host == name || host.ends_with(&format!(".{name}"))),
        }
    };
    host == "localhost"
        || address.is_some_and(|a| a.is_loopback())
        || no_proxy.to_lowercase().split(',').any(covers)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exemptions_are_those_of_go() {
        for (server, no_proxy, exempt) in [
            ("localhost:6443", "", true),
            ("127.8.0.1", "", true),
            ("[::1]:6443", "", true),
            ("api.example.com", ",", false),
            ("api.example.com", "other, Example.COM,", true),
            ("badexample.com", "example.com", false),
            ("api.example.com", "*.example.com", true),
            ("example.com", ".example.com", false),
            ("example.com", "example.com:443", true),
            ("example.com:6443", "example.com:443", false),
            ("192.0.2.1", "other,*", true),
            ("192.0.2.1", "192.0.2.0/24", true),
            ("192.0.2.1", "2.1", false),
            ("[2001:db8::1]:6443", "[2001:db8::1]:6443", true),
            ("[2001:db8::1]", "2001:db8::1:443", false),
        ] {
            let url = format!("https://{server}").parse().unwrap();
            assert_eq!(is_exempt(&url, no_proxy), exempt, "{server} with {no_proxy:?}");
        }
    }
}
