//! What a request means to Kubernetes.

use http::{Method, Uri};
use jiff::Timestamp;
use serde_json::Value;

/// One request to the proxy. Names that do not apply are empty.
#[derive(Clone, Debug)]
pub struct Request {
    /// Compares with a string, as in `request.method == "DELETE"`.
    pub method: Method,
    /// The path and query, as the API server gets them.
    pub uri: Uri,
    pub group: String,
    /// The plural name. Empty for discovery.
    pub resource: String,
    pub subresource: String,
    pub namespace: String,
    /// For a create, the name in its body.
    pub name: String,
    pub is_watch: bool,
    /// Null unless it is JSON.
    pub body: Value,
    /// Its place among the numbered writes, from 1.
    pub number: Option<usize>,
    /// What the API server answered, if the request got that far.
    pub upstream_status: Option<u16>,
    /// What the client was told. `None` while it waits, and if its connection was dropped.
    pub status: Option<u16>,
    /// How many objects a list was answered with.
    pub returned: usize,
    pub received: Timestamp,
    /// When it was answered or dropped. For a watch, when its stream began.
    pub completed: Option<Timestamp>,
}

impl Request {
    pub(super) fn parse(method: Method, uri: Uri, body: &[u8]) -> Request {
        let segments: Vec<_> = uri.path().split('/').filter(|segment| !segment.is_empty()).collect();
        let (group, rest) = match &segments[..] {
            ["api", _version, rest @ ..] => ("", rest),
            ["apis", group, _version, rest @ ..] => (*group, rest),
            _ => ("", &[][..]),
        };
        let (namespace, rest) = match rest {
            ["namespaces", _, "status" | "finalize"] => ("", rest),
            ["namespaces", namespace, inner @ ..] if !inner.is_empty() => (*namespace, inner),
            _ => ("", rest),
        };
        let part = |index: usize| rest.get(index).copied().unwrap_or_default().to_owned();
        let body: Value = serde_json::from_slice(body).unwrap_or_default();
        let name = rest.get(1).copied().or(body["metadata"]["name"].as_str()).unwrap_or_default();
        Request {
            group: group.to_owned(),
            resource: part(0),
            subresource: part(2),
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            is_watch: method == Method::GET && matches!(parameter(&uri, "watch"), Some("true" | "1")),
            number: None,
            upstream_status: None,
            status: None,
            returned: 0,
            received: Timestamp::now(),
            completed: None,
            method,
            uri,
            body,
        }
    }

    pub fn is_write(&self) -> bool {
        !self.method.is_safe() && self.parameter("dryRun").is_none()
    }

    /// A write by which the operator learns that its watch has caught up. It changes nothing that counts.
    pub fn is_barrier(&self) -> bool {
        self.is_write() && (self.resource.as_str(), self.name.as_str()) == ("teardownslices", "barrier")
    }

    pub fn is_list(&self) -> bool {
        self.method == Method::GET && !self.is_watch && !self.resource.is_empty() && self.name.is_empty()
    }

    /// A query parameter, still percent-encoded.
    pub fn parameter(&self, name: &str) -> Option<&str> {
        parameter(&self.uri, name)
    }
}

fn parameter<'a>(uri: &'a Uri, name: &str) -> Option<&'a str> {
    let mut pairs = uri.query()?.split('&').filter_map(|pair| pair.split_once('='));
    pairs.find(|(key, value)| *key == name && !value.is_empty()).map(|(_, value)| value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_gives_group_resource_namespace_name_and_subresource() {
        for (path, expected) in [
            ("/api/v1/pods?&watch=true", ["", "pods", "", "", ""]),
            ("/api/v1/namespaces/shop", ["", "namespaces", "", "shop", ""]),
            ("/api/v1/namespaces/shop/finalize", ["", "namespaces", "", "shop", "finalize"]),
            ("/api/v1/namespaces/shop/pods", ["", "pods", "shop", "", ""]),
            ("/apis/batch/v1/namespaces/shop/jobs/a/status", ["batch", "jobs", "shop", "a", "status"]),
            ("/apis/batch/v1", ["batch", "", "", "", ""]),
            ("/version", ["", "", "", "", ""]),
        ] {
            let r = Request::parse(Method::GET, path.parse().unwrap(), b"");
            assert_eq!([&r.group, &r.resource, &r.namespace, &r.name, &r.subresource], expected, "{path}");
            assert_eq!(r.is_watch, path.contains("watch"));
        }
    }
}
