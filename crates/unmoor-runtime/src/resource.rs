//! Reads one resource: its paths, and its objects.

use kube::client::Body;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Deserialize;
use serde_json::value::RawValue;
use unmoor_api::Home;
use unmoor_plan::{Fields, Kind, KindInfo, Object, Share, Unseen};

use crate::api::{JSON, parse};
use crate::{Api, Error, Lane};

const PAGE: usize = 500;
const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const METADATA_LIST: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

#[derive(Clone)]
pub struct Resource {
    pub kind: Kind,
    pub info: KindInfo,
}

#[derive(Deserialize)]
struct Page<'a> {
    metadata: PageMetadata,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PageMetadata {
    resource_version: String,
    r#continue: String,
}

/// Which objects of a resource a list or a watch asks for.
#[derive(Default)]
pub struct Filter<'a> {
    pub namespace: Option<&'a str>,
    pub labels: String,
    pub fields: String,
}

impl<'a> Filter<'a> {
    pub fn of(Share { at_home, label, field }: Share, home: &'a Home) -> Filter<'a> {
        let fields = field.map(|(field, value)| format!("{field}={value}")).unwrap_or_default();
        Filter {
            namespace: at_home.then(|| home.name()),
            labels: label.unwrap_or_default().to_owned(),
            fields,
        }
    }

    fn parameters(&self) -> String {
        let given = [("label", &self.labels), ("field", &self.fields)]
            .into_iter()
            .filter(|(_, text)| !text.is_empty());
        given.flat_map(|(sort, text)| ["&".to_owned(), format!("{sort}Selector={}", encode(text))]).collect()
    }
}

/// Keeps users' text from adding to a path or a query.
pub fn encode(text: &str) -> impl std::fmt::Display {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_');
    utf8_percent_encode(text, RESERVED)
}

pub fn group_path(api_version: &str) -> String {
    match api_version.split_once('/') {
        Some((group, version)) => format!("/apis/{}/{}", encode(group), encode(version)),
        None => format!("/api/{}", encode(api_version)),
    }
}

/// No object has a name that is not a path segment.
fn can_exist(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%'])
}

impl Resource {
    pub fn collection(&self, namespace: Option<&str>) -> String {
        let within = namespace
            .filter(|_| self.info.namespaced)
            .map(|namespace| format!("/namespaces/{}", encode(namespace)));
        format!(
            "{}{}/{}",
            group_path(self.kind.api_version()),
            within.unwrap_or_default(),
            encode(&self.info.plural)
        )
    }

    pub fn path(&self, namespace: &str, name: &str) -> String {
        format!("{}/{}", self.collection(Some(namespace)), encode(name))
    }

    pub fn unseen(&self, verb: &'static str, error: &Error) -> Unseen {
        match error.code() {
            Some(403) => Unseen::Forbidden { verb, resource: self.info.resource(&self.kind) },
            _ => Unseen::Failed(error.to_string()),
        }
    }

    pub async fn get(
        &self,
        api: &Api,
        namespace: &str,
        name: &str,
        fields: &Fields,
    ) -> Result<Option<Object>, Error> {
        if !can_exist(name) || (self.info.namespaced && !can_exist(namespace)) {
            return Ok(None);
        }
        match api.read(&self.path(namespace, name), self.accept(fields, METADATA), Lane::Normal).await {
            Ok(body) => Ok(Some(self.object(utf8(&body)?, fields)?)),
            Err(Error::Status { code: 404, names_object: true, .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// Hands over the objects page by page, and returns the list's resourceVersion. It never passes
    /// `resourceVersion=0`, which may go back in time.
    pub async fn list(
        &self,
        api: &Api,
        filter: &Filter<'_>,
        fields: &Fields,
        mut take: impl FnMut(Vec<Object>),
    ) -> Result<String, Error> {
        if filter.namespace.is_some_and(|namespace| !can_exist(namespace)) {
            return Ok(String::new());
        }
        let first = format!("{}?limit={PAGE}{}", self.collection(filter.namespace), filter.parameters());
        let mut path = first.clone();
        loop {
            let body = api.read(&path, self.accept(fields, METADATA_LIST), Lane::Normal).await?;
            let Page { metadata, items } = parse(&body)?;
            take(
                items
                    .into_iter()
                    .flatten()
                    .map(|item| self.object(item.get(), fields))
                    .collect::<Result<_, _>>()?,
            );
            if metadata.r#continue.is_empty() {
                return Ok(metadata.resource_version);
            }
            path = format!("{first}&continue={}", encode(&metadata.r#continue));
        }
    }

    pub async fn watch(
        &self,
        api: &Api,
        filter: &Filter<'_>,
        version: &str,
        seconds: u64,
        fields: &Fields,
    ) -> Result<Body, Error> {
        let query = format!(
            "watch=true&allowWatchBookmarks=true&timeoutSeconds={seconds}&resourceVersion={}",
            encode(version)
        );
        api.stream(
            &format!("{}?{query}{}", self.collection(filter.namespace), filter.parameters()),
            self.accept(fields, METADATA),
        )
        .await
    }

    /// One object that is nested too deeply to parse must not hide its whole kind, so such an object
    /// is read with its depths cut off.
    pub fn object(&self, json: &str, fields: &Fields) -> Result<Object, Error> {
        let value = parse(json.as_bytes()).or_else(|_| shallow(json, 0))?;
        Ok(Object::new(&self.kind, value, fields))
    }

    fn accept(&self, fields: &Fields, metadata: &'static str) -> &'static str {
        if Object::needs_body(&self.kind, fields) { JSON } else { metadata }
    }
}

fn utf8(bytes: &[u8]) -> Result<&str, Error> {
    std::str::from_utf8(bytes).map_err(|error| Error::Unreadable(error.to_string()))
}

/// Parses the upper levels of a value. What lies deeper, or is no valid number or text, becomes null.
fn shallow(json: &str, depth: usize) -> Result<serde_json::Value, Error> {
    const LEVELS: usize = 32;
    let inner = |raw: &RawValue| {
        if depth < LEVELS { shallow(raw.get(), depth + 1) } else { Ok(serde_json::Value::Null) }
    };
    match json.trim_start().bytes().next() {
        Some(b'{') => {
            let fields: std::collections::BTreeMap<String, &RawValue> = parse(json.as_bytes())?;
            fields.into_iter().map(|(key, raw)| Ok((key, inner(raw)?))).collect()
        }
        Some(b'[') => parse::<Vec<&RawValue>>(json.as_bytes())?.into_iter().map(inner).collect(),
        _ if depth == 0 => parse(json.as_bytes()),
        _ => Ok(parse(json.as_bytes()).unwrap_or_default()),
    }
}
