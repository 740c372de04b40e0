//! The marks that admission policies act on, read as they read them.

use serde_json::Value;
use unmoor_api::marks::{is_custom_group, is_on, switched_on, values};
use unmoor_api::names::{
    BLOCKED_ANNOTATION, DELETE_PENDING_ANNOTATION, FILE_SYSTEM_LABEL, GROUP, ORDERED_ANNOTATION,
    PROTECT_ANNOTATION, RESTORED_ANNOTATION, UNINSTALLING_ANNOTATION,
};

use super::storage::annotation;
use super::{Facts, Object, kinds};

#[derive(Debug, Default, PartialEq)]
pub struct Marks {
    /// The reason. A temporary claim has none, whatever it says.
    pub protect: Option<String>,
    pub blocked: Option<String>,
    pub ordered: Option<String>,
    pub delete_pending: Option<String>,
    pub uninstalling: bool,
    /// It has `protect`, be it `false`.
    says_protect: bool,
    protect_annotated: bool,
    /// A claim that a restore has yet to bind, and may have to take back.
    restoring: bool,
}

static NONE: Marks = Marks {
    protect: None,
    blocked: None,
    ordered: None,
    delete_pending: None,
    uninstalling: false,
    says_protect: false,
    protect_annotated: false,
    restoring: false,
};

impl Marks {
    pub(super) fn read(json: &Value, facts: &Facts) -> Option<Box<Marks>> {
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
            uninstalling: annotation(json, UNINSTALLING_ANNOTATION).is_some(),
            says_protect: values(json, PROTECT_ANNOTATION).next().is_some(),
            protect_annotated: annotation(json, PROTECT_ANNOTATION).is_some_and(|value| is_on(&value)),
            restoring,
        };
        (marks != NONE).then(|| Box::new(marks))
    }
}

impl Object {
    pub fn marks(&self) -> &Marks {
        self.marks.as_deref().unwrap_or(&NONE)
    }

    /// Whether admission heeds all of this object's marks. On any other they may be a controller's copy.
    pub fn heeds_marks(&self) -> bool {
        let always = [&kinds::CLAIM, &kinds::VOLUME, &kinds::NAMESPACE, &kinds::DEFINITION];
        let is_exempt = self.marks().restoring || self.claim().is_some_and(|claim| claim.is_temporary);
        !is_exempt
            && (self.kind.group() == GROUP
                || always.into_iter().any(|kind| kind.same_objects(&self.kind))
                || self.finalizers.iter().any(|name| is_ours(name)))
    }

    /// The reason of its own `protect`, if that counts on such an object.
    pub fn protection(&self) -> Option<&str> {
        let is_standalone = || {
            (self.kind.same_objects(&kinds::STATEFUL_SET) || is_custom_group(self.kind.group()))
                && !self.parents.iter().any(|parent| parent.controller)
        };
        self.marks().protect.as_deref().filter(|_| self.heeds_marks() || is_standalone())
    }

    /// The kubectl verbs that take its own `protect` off.
    pub fn protection_verbs(&self) -> impl Iterator<Item = &'static str> {
        let is_labelled = self.label(PROTECT_ANNOTATION).is_some_and(is_on);
        self.marks().protect_annotated.then_some("annotate").into_iter().chain(is_labelled.then_some("label"))
    }

    /// Whether `protect` on its Namespace would hold for it.
    pub fn inherits_protection(&self) -> bool {
        self.claim().is_some_and(|claim| claim.is_bound && !claim.is_temporary)
            && !self.terminating
            && !self.marks().says_protect
            && self.label(FILE_SYSTEM_LABEL).is_none()
    }

    /// Why its own marks would refuse a DELETE. [`crate::protection::refusal`] asks its Namespace too.
    pub fn refusal(&self) -> Option<String> {
        let marks = self.marks.as_ref().filter(|_| !self.terminating)?;
        let protected = self.protection().map(|reason| format!("it is protected: {reason}"));
        protected.or_else(|| marks.blocked.clone().filter(|_| self.heeds_marks()))
    }
}

/// Whether a finalizer, a label or an annotation is unmoor's.
pub fn is_ours(name: &str) -> bool {
    name.split_once('/').is_some_and(|(domain, _)| domain == GROUP)
}
