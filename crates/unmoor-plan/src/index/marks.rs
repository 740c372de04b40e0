//! The annotations that admission policies act on.

use serde_json::Value;
use unmoor_api::names::{
    BLOCKED_ANNOTATION, GROUP, ORDERED_ANNOTATION, PROTECT_ANNOTATION, UNINSTALLING_ANNOTATION,
};

use super::storage::annotation;
use super::{Object, kinds};

#[derive(Debug, Default, PartialEq)]
pub struct Marks {
    pub protect: Option<String>,
    pub blocked: Option<String>,
    pub ordered: Option<String>,
    pub uninstalling: bool,
}

static NONE: Marks = Marks { protect: None, blocked: None, ordered: None, uninstalling: false };

impl Marks {
    pub(super) fn read(json: &Value) -> Option<Box<Marks>> {
        let marks = Marks {
            protect: annotation(json, PROTECT_ANNOTATION).filter(|reason| reason != "false"),
            blocked: annotation(json, BLOCKED_ANNOTATION),
            ordered: annotation(json, ORDERED_ANNOTATION),
            uninstalling: annotation(json, UNINSTALLING_ANNOTATION).is_some(),
        };
        (marks != NONE).then(|| Box::new(marks))
    }
}

impl Object {
    pub fn marks(&self) -> &Marks {
        self.marks.as_deref().unwrap_or(&NONE)
    }

    /// Whether admission heeds this object's marks. On any other they may be a controller's copy.
    pub fn heeds_marks(&self) -> bool {
        let always = [&kinds::CLAIM, &kinds::VOLUME, &kinds::NAMESPACE, &kinds::DEFINITION];
        self.kind.group() == GROUP
            || always.into_iter().any(|kind| kind.same_objects(&self.kind))
            || self.finalizers.iter().any(|name| is_ours(name))
    }

    /// Why a DELETE of this object would be refused.
    pub fn refusal(&self) -> Option<String> {
        let marks = self.marks.as_ref().filter(|_| !self.terminating && self.heeds_marks())?;
        marks.protect.as_ref().map(|reason| format!("it is protected: {reason}")).or(marks.blocked.clone())
    }
}

/// Whether a finalizer, a label or an annotation is unmoor's.
pub fn is_ours(name: &str) -> bool {
    name.split_once('/').is_some_and(|(domain, _)| domain == GROUP)
}
