//! Reads one resource: its paths, and its objects.

use kube::client::Body;
use serde::Deserialize;
use serde_json::value::RawValue;
use unmoor_api::Home;
use unmoor_core::{Fields, Kind, KindInfo, Object, Part, Reader, Triggers, Unseen};

use crate::api::JSON;
use crate::error::parse;
use crate::path::{encode, group_path};
use crate::{Api, Error, Lane};

const PAGE: usize = 500;
const METADATA: &str = "application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1,application/json";
const METADATA_LIST: &str =
    "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1,application/json";

#[derive(Clone)]
pub struct Resource {
    pub kind: Kind,
    pub info: KindInfo,
    pub read: Option<Reader>,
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
    /// What a program watches of a kind.
    pub fn of(kind: &Kind, triggers: &Triggers, home: &'a Home) -> Filter<'a> {
        let on_node = triggers.watch(kind).and_then(|watch| watch.node_field).zip(triggers.node.as_deref());
        Filter {
            namespace: (kind.part() == Some(Part::AtHome)).then(|| home.name()),
            labels: if let Some(Part::Labelled(label)) = kind.part() {
                label.to_owned()
            } else {
                String::new()
            },
            fields: on_node.map(|(field, node)| format!("{field}={node}")).unwrap_or_default(),
        }
    }

    fn parameters(&self) -> String {
        let given = [("label", &self.labels), ("field", &self.fields)]
            .into_iter()
            .filter(|(_, text)| !text.is_empty());
        given.flat_map(|(sort, text)| ["&".to_owned(), format!("{sort}Selector={}", encode(text))]).collect()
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

    /// Whether the store has reached a version. One that was restored from a backup may not have.
    pub async fn has_reached(
        &self,
        api: &Api,
        namespace: Option<&str>,
        version: &str,
    ) -> Result<bool, Error> {
        let body =
            api.read(&format!("{}?limit=1", self.collection(namespace)), METADATA_LIST, Lane::Urgent).await?;
        let number = |version: &str| version.parse::<u128>().ok();
        Ok(number(&parse::<Page>(&body)?.metadata.resource_version) >= number(version))
    }

    pub async fn watch(
        &self,
        api: &Api,
        filter: &Filter<'_>,
        version: &str,
        seconds: u64,
        fields: &Fields,
        lane: Lane,
    ) -> Result<Body, Error> {
        let query = format!(
            "watch=true&allowWatchBookmarks=true&timeoutSeconds={seconds}&resourceVersion={}",
            encode(version)
        );
        api.stream(
            &format!("{}?{query}{}", self.collection(filter.namespace), filter.parameters()),
            self.accept(fields, METADATA),
            lane,
        )
        .await
    }

    /// One object that is nested too deeply to parse must not hide its whole kind, so such an object
    /// is read with its depths cut off.
    pub fn object(&self, json: &str, fields: &Fields) -> Result<Object, Error> {
        let value = parse(json.as_bytes()).or_else(|_| shallow(json, 0))?;
        Ok(Object::new(&self.kind, value, fields, self.read))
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
