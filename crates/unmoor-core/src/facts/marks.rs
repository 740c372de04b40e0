//! The marks that admission policies act on, read as they read them.

use jiff::Timestamp;
use serde_json::Value;
use unmoor_api::ScaledDown;
use unmoor_api::marks::{is_on, switched_on, values};
use unmoor_api::names::{
    BLOCKED_ANNOTATION, DELETE_PENDING_ANNOTATION, ORDERED_ANNOTATION, PROTECT_ANNOTATION,
    PUT_OFF_ANNOTATION, RESTORED_ANNOTATION, SCALED_DOWN_AFTER_ANNOTATION, SCALED_DOWN_ANNOTATION,
    UNINSTALLING_ANNOTATION,
};

use super::Facts;
use crate::json::annotation;

#[derive(Debug, Default, PartialEq)]
pub struct Marks {
    /// The reason. A temporary claim has none, whatever it says.
    pub protect: Option<String>,
    pub blocked: Option<String>,
    pub ordered: Option<String>,
    pub delete_pending: Option<String>,
    pub put_off: Option<Timestamp>,
    pub uninstalling: bool,
    /// As its user wrote it.
    pub scaled_down_after: Option<String>,
    /// Of a claim. One that cannot be read is empty.
    pub scaled_down: Option<Box<ScaledDown>>,
    /// It has `protect`, be it `false`.
    pub(crate) says_protect: bool,
    pub(crate) protect_annotated: bool,
    /// A claim that a restore has yet to bind, and may have to take back.
    pub(crate) restoring: bool,
}

pub(crate) static NO_MARKS: Marks = Marks {
    protect: None,
    blocked: None,
    ordered: None,
    delete_pending: None,
    put_off: None,
    uninstalling: false,
    scaled_down_after: None,
    scaled_down: None,
    says_protect: false,
    protect_annotated: false,
    restoring: false,
};

impl Marks {
    pub(crate) fn read(json: &Value, facts: &Facts) -> Option<Box<Marks>> {
        let claim = if let Facts::Claim(claim) = facts { Some(claim) } else { None };
        let restoring = claim.is_some()
            && json["status"]["phase"] == "Pending"
            && annotation(json, RESTORED_ANNOTATION).is_some();
        let is_exempt = restoring || claim.is_some_and(|claim| claim.is_temporary);
        let marks = Marks {
            protect: switched_on(json, PROTECT_ANNOTATION).filter(|_| !is_exempt).map(String::from),
            blocked: annotation(json, BLOCKED_ANNOTATION),
            ordered: annotation(json, ORDERED_ANNOTATION),
            delete_pending: annotation(json, DELETE_PENDING_ANNOTATION),
            put_off: annotation(json, PUT_OFF_ANNOTATION).and_then(|time| time.parse().ok()),
            uninstalling: annotation(json, UNINSTALLING_ANNOTATION).is_some(),
            scaled_down_after: annotation(json, SCALED_DOWN_AFTER_ANNOTATION),
            scaled_down: claim
                .and_then(|_| annotation(json, SCALED_DOWN_ANNOTATION))
                .map(|text| serde_json::from_str(&text).unwrap_or_default()),
            says_protect: values(json, PROTECT_ANNOTATION).next().is_some(),
            protect_annotated: annotation(json, PROTECT_ANNOTATION).is_some_and(|value| is_on(&value)),
            restoring,
        };
        (marks != NO_MARKS).then(|| Box::new(marks))
    }
}
