//! The answers that the proxy makes up itself.

use bytes::Bytes;
use http::StatusCode;
use http::header::{CONTENT_TYPE, RETRY_AFTER};
use http_body_util::combinators::UnsyncBoxBody;
use http_body_util::{BodyExt, Full};
use serde_json::{Value, json};

/// As the result of a request or an item of its body, makes hyper drop the connection.
#[derive(Clone, Copy, Debug, thiserror::Error)]
#[error("the proxy dropped the connection")]
pub struct Disconnect;

pub type Response = http::Response<UnsyncBoxBody<Bytes, Disconnect>>;

/// The `Status` object that the API server gives for an error.
pub fn status(code: StatusCode, reason: &str, message: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Status", "metadata": {}, "status": "Failure",
        "code": code.as_u16(), "reason": reason, "message": message,
    })
}

pub fn failure(code: StatusCode, reason: &str, message: &str, retry_after: Option<u32>) -> Response {
    let mut body = status(code, reason, message);
    if let Some(seconds) = retry_after {
        body["details"] = json!({"retryAfterSeconds": seconds});
    }
    let mut response = json_response(body.to_string().into());
    *response.status_mut() = code;
    response.headers_mut().extend(retry_after.map(|seconds| (RETRY_AFTER, seconds.into())));
    response
}

pub fn json_response(body: Bytes) -> Response {
    let mut response = Response::new(whole(body));
    response.headers_mut().insert(CONTENT_TYPE, http::HeaderValue::from_static("application/json"));
    response
}

pub fn whole(body: Bytes) -> UnsyncBoxBody<Bytes, Disconnect> {
    Full::new(body).map_err(|never| match never {}).boxed_unsync()
}
