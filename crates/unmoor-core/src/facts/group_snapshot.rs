//! Which claims a VolumeGroupSnapshot still needs.

use serde::Deserialize;
use serde_json::Value;
use unmoor_api::LabelOperator;

use crate::json::{items, text};
use crate::requirement::Requirement;

pub(crate) fn read(json: &Value) -> Option<Box<[Requirement]>> {
    let selector = &json["spec"]["source"]["selector"];
    // One without a selector stands for snapshots that exist already.
    if !selector.is_object() || json["status"]["readyToUse"] == true {
        return None;
    }
    let equal = selector["matchLabels"].as_object().into_iter().flatten().map(|(key, value)| Requirement {
        key: key.clone(),
        operator: LabelOperator::In,
        values: vec![text(value).to_owned()],
    });
    // An operator that is not known rules no claim out.
    let expressions = items(&selector["matchExpressions"]).filter_map(|expression| {
        Some(Requirement {
            key: text(&expression["key"]).to_owned(),
            operator: LabelOperator::deserialize(&expression["operator"]).ok()?,
            values: items(&expression["values"]).map(|value| text(value).to_owned()).collect(),
        })
    });
    Some(equal.chain(expressions).collect())
}
