//! What a person would do with kubectl, on objects written as JSON.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::Method;
use kube::Client;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep};

use crate::Error;

const DEADLINE: Duration = Duration::from_secs(60);
const POLL: Duration = Duration::from_millis(20);

/// Each method finds its object by the `apiVersion`, `kind`, namespace and name of the value it is given.
#[derive(Clone)]
pub struct Admin {
    client: Client,
    plurals: Arc<Mutex<HashMap<String, String>>>,
}

impl Admin {
    pub(crate) fn new(client: Client) -> Admin {
        Admin { client, plurals: Arc::default() }
    }

    /// Creates an object, and then sets its `status` if it has one.
    pub async fn create(&self, object: &Value) -> Result<Value, Error> {
        let created = self.request(Method::POST, &self.collection(object).await?, Some(object)).await?;
        match object.get("status") {
            Some(status) => self.set_status(&created, status.clone()).await,
            None => Ok(created),
        }
    }

    pub async fn set_status(&self, object: &Value, status: Value) -> Result<Value, Error> {
        self.request(Method::PATCH, &(self.path(object).await? + "/status"), Some(&json!({"status": status})))
            .await
    }

    /// A JSON merge patch.
    pub async fn patch(&self, object: &Value, patch: Value) -> Result<Value, Error> {
        self.request(Method::PATCH, &self.path(object).await?, Some(&patch)).await
    }

    /// As a program of this name would, for the object's `managedFields`.
    pub async fn patch_as(&self, manager: &str, object: &Value, patch: Value) -> Result<Value, Error> {
        let path = format!("{}?fieldManager={manager}", self.path(object).await?);
        self.request(Method::PATCH, &path, Some(&patch)).await
    }

    /// Does not wait for the object to go.
    pub async fn delete(&self, object: &Value) -> Result<(), Error> {
        self.delete_with(object, "Background").await
    }

    pub async fn delete_with(&self, object: &Value, propagation: &str) -> Result<(), Error> {
        let options = json!({"propagationPolicy": propagation});
        self.request(Method::DELETE, &self.path(object).await?, Some(&options)).await.map(drop)
    }

    /// The object as it is now. If `object` has a UID, another of the same name does not count.
    pub async fn get(&self, object: &Value) -> Result<Option<Value>, Error> {
        let uid = &object["metadata"]["uid"];
        match self.request(Method::GET, &self.path(object).await?, None).await {
            Err(Error::Refused { code: 404, .. }) => Ok(None),
            found => Ok(Some(found?).filter(|found| uid.is_null() || found["metadata"]["uid"] == *uid)),
        }
    }

    /// The objects of the kind of `like`, in its namespace if it has one. `labels` may be empty.
    pub async fn list(&self, like: &Value, labels: &str) -> Result<Vec<Value>, Error> {
        let path = format!("{}?labelSelector={labels}", self.collection(like).await?);
        let mut items = serde_json::from_value::<Vec<Value>>(
            self.request(Method::GET, &path, None).await?["items"].take(),
        )
        .unwrap_or_default();
        for item in &mut items {
            (item["apiVersion"], item["kind"]) = (like["apiVersion"].clone(), like["kind"].clone());
        }
        Ok(items)
    }

    /// Waits until the object exists and `holds` is true of it.
    pub async fn until(
        &self,
        object: &Value,
        what: &str,
        holds: impl Fn(&Value) -> bool,
    ) -> Result<Value, Error> {
        let last = Mutex::new(String::from("no such object"));
        let check = || async {
            let found = self.get(object).await?;
            found
                .iter()
                .for_each(|found| *last.lock().expect("no panic holds it") = found["status"].to_string());
            Ok(found.filter(&holds))
        };
        eventually(what, check).await.map_err(|error| match error {
            Error::Never(what) => {
                Error::Never(format!("{what}; last seen: {}", last.lock().expect("no panic holds it")))
            }
            other => other,
        })
    }

    pub async fn until_gone(&self, object: &Value) -> Result<(), Error> {
        let what = format!("{} {} to go", text(&object["kind"]), text(&object["metadata"]["name"]));
        eventually(&what, || async { Ok(self.get(object).await?.is_none().then_some(())) }).await
    }

    /// Any request. A PATCH is a JSON merge patch.
    pub async fn request(&self, method: Method, path: &str, body: Option<&Value>) -> Result<Value, Error> {
        let action = || format!("{method} {path}");
        let content_type =
            if method == Method::PATCH { "application/merge-patch+json" } else { "application/json" };
        let request = http::Request::builder().method(&method).uri(path).header("content-type", content_type);
        let request = request.body(body.map(Value::to_string).unwrap_or_default().into_bytes().into());
        let request = request.map_err(kube::Error::HttpError).map_err(Error::api(action()))?;
        let response = self.client.send(request).await.map_err(Error::api(action()))?;
        let status = response.status();
        let body = response.into_body().collect_bytes().await.map_err(Error::api(action()))?;
        let answer: Value = serde_json::from_slice(&body).unwrap_or_default();
        if status.is_success() {
            return Ok(answer);
        }
        Err(Error::Refused {
            action: action(),
            code: status.as_u16(),
            message: text(&answer["message"]).to_owned(),
        })
    }

    pub async fn path(&self, object: &Value) -> Result<String, Error> {
        Ok(format!("{}/{}", self.collection(object).await?, text(&object["metadata"]["name"])))
    }

    /// Waits for a kind whose definition has only just been created.
    pub async fn collection(&self, object: &Value) -> Result<String, Error> {
        let api_version = text(&object["apiVersion"]);
        let group = format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" });
        let kind = format!("{api_version} {}", text(&object["kind"]));
        let known = self.plurals.lock().expect("no panic holds it").get(&kind).cloned();
        let discover = || async {
            let served = self.request(Method::GET, &group, None).await.unwrap_or_default();
            let mut resources = served["resources"].as_array().into_iter().flatten();
            let found = resources.find(|resource| {
                resource["kind"] == object["kind"] && !text(&resource["name"]).contains('/')
            });
            Ok(found.map(|resource| text(&resource["name"]).to_owned()))
        };
        let plural = match known {
            Some(plural) => plural,
            None => eventually(&format!("{kind} to be served"), discover).await?,
        };
        self.plurals.lock().expect("no panic holds it").insert(kind, plural.clone());
        let within =
            object["metadata"]["namespace"].as_str().map(|namespace| format!("/namespaces/{namespace}"));
        Ok(format!("{group}{}/{plural}", within.unwrap_or_default()))
    }
}

/// Asks `check` until it gives something, for up to a minute.
pub async fn eventually<T, Check>(what: &str, check: impl Fn() -> Check) -> Result<T, Error>
where
    Check: Future<Output = Result<Option<T>, Error>>,
{
    let started = Instant::now();
    while started.elapsed() < DEADLINE {
        if let Some(found) = check().await? {
            return Ok(found);
        }
        // At full speed, a long wait would keep the API server busy.
        sleep((started.elapsed() / 50).clamp(POLL, 10 * POLL)).await;
    }
    Err(Error::Never(what.to_owned()))
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
