//! Warning Events, in which most controllers tell of their failures and nowhere else.

use foldhash::HashMap;
use jiff::Timestamp;
use unmoor_core::{Kind, Object, text};

use crate::Cluster;
use crate::details::{deleted_at, time};

#[derive(Clone)]
pub struct Warning {
    pub message: String,
    pub is_ours: bool,
    uid: String,
    at: Option<Timestamp>,
}

/// By namespace, and then by the kind and name of what they are about.
#[derive(Default)]
pub struct Warnings(HashMap<String, HashMap<[String; 2], Vec<Warning>>>);

impl Warnings {
    /// Of an object that is being deleted, only those since then count.
    pub fn last(&mut self, object: &Object, cluster: &Cluster) -> Option<Warning> {
        let namespace = if object.namespace().is_empty() { "default" } else { object.namespace() };
        let known = self.0.entry(namespace.to_owned()).or_insert_with(|| read(namespace, cluster));
        let named = known.get(&[object.kind.name(), object.name()].map(String::from))?;
        let since = deleted_at(object);
        let its = named.iter().filter(|event| ["", &object.uid].contains(&&*event.uid));
        its.filter(|event| event.at.is_none() || event.at >= since).max_by_key(|event| event.at).cloned()
    }
}

fn read(namespace: &str, cluster: &Cluster) -> HashMap<[String; 2], Vec<Warning>> {
    let mut by_object: HashMap<_, Vec<Warning>> = HashMap::default();
    let events = cluster.visible(&Kind::new("v1", "Event"), namespace);
    for event in events.iter().map(|event| event.value()).filter(|event| event["type"] == "Warning") {
        let about = &event["involvedObject"];
        let times = [&event["lastTimestamp"], &event["eventTime"], &event["series"]["lastObservedTime"]];
        by_object.entry(["kind", "name"].map(|field| text(&about[field]).to_owned())).or_default().push(
            Warning {
                message: text(&event["message"]).to_owned(),
                is_ours: text(&event["reportingComponent"]).contains("unmoor"),
                uid: text(&about["uid"]).to_owned(),
                at: times.into_iter().filter_map(time).max(),
            },
        );
    }
    by_object
}
