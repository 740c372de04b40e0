//! A conversion webhook that does not answer. Nobody can then read or delete the objects of its kind.

use std::sync::Arc;

use unmoor_core::{Kind, Object, Served, Unseen, kinds, text};

use crate::Cluster;
use crate::admission::outage;
use crate::reference::{arguments, mention};

pub struct DeadConversion {
    pub definition: Arc<Object>,
    pub message: String,
    pub way_out: String,
}

/// For a kind that could not be read.
pub fn dead_conversion(served: &Served, cause: &Unseen, cluster: &Cluster) -> Option<DeadConversion> {
    let Unseen::Failed(error) = cause else { return None };
    let name = served.info.resource(&served.kind);
    let definition =
        cluster.read(&kinds::DEFINITION, "", &name, &["spec / conversion / webhook / clientConfig"])??;
    let json = definition.value();
    let client = json.pointer("/spec/conversion/webhook/clientConfig")?;
    let fails = || error.contains("conversion webhook").then_some("fails");
    let state = outage(&client["service"], cluster).or_else(fails)?;
    let hook = match &client["service"] {
        service if service.is_object() => {
            format!("the Service {}/{}", text(&service["namespace"]), text(&service["name"]))
        }
        _ => text(&client["url"]).to_owned(),
    };
    Some(DeadConversion {
        message: format!(
            "has its objects converted by a webhook at {hook}, which {state}, so nobody can read or delete them"
        ),
        way_out: format!(
            r#"bring back the conversion webhook at {hook}. If that was uninstalled for good, do without it, which drops fields that differ between versions: kubectl patch {} --type=merge -p '{{"spec":{{"conversion":{{"strategy":"None","webhook":null}}}}}}'"#,
            arguments(&definition)
        ),
        definition,
    })
}

/// What to tell someone who asked about an object of a kind that could not be read.
pub fn conversion_advice(kind: &Kind, cause: &Unseen, cluster: &Cluster) -> Option<String> {
    let dead = dead_conversion(cluster.served_kinds.find(kind)?, cause, cluster)?;
    Some(format!("{} {}. Next: {}", mention(&dead.definition), dead.message, dead.way_out))
}
