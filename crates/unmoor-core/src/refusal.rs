//! Whether an object's marks make admission refuse its delete.

use unmoor_api::marks::{is_custom_group, is_on};
use unmoor_api::names::{FILE_SYSTEM_LABEL, GROUP, PROTECT_ANNOTATION};

use crate::facts::marks::{Marks, NO_MARKS};
use crate::kinds;
use crate::object::Object;

impl Object {
    pub fn marks(&self) -> &Marks {
        self.marks.as_deref().unwrap_or(&NO_MARKS)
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

    /// Why its own marks would refuse a DELETE. Its Namespace may protect it too.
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
