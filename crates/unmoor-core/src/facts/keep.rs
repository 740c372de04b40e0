//! The ways of saying "keep this": unmoor's own, and those by which other tools leave an object alone.

use serde_json::Value;
use unmoor_api::marks::switched_on;
use unmoor_api::names::KEEP_ANNOTATION;

use crate::json::text;

/// Each key, with the options among its comma-separated ones that keep.
const THEIRS: [(&str, &[&str]); 8] = [
    ("helm.sh/resource-policy", &["keep"]),
    // A confirmation is given to Argo CD, for one delete of its own.
    ("argocd.argoproj.io/sync-options", &["Delete=false", "Prune=false", "Delete=confirm", "Prune=confirm"]),
    // Flux prunes nothing that has one of these three.
    ("kustomize.toolkit.fluxcd.io/prune", &["disabled"]),
    ("kustomize.toolkit.fluxcd.io/reconcile", &["disabled"]),
    ("kustomize.toolkit.fluxcd.io/ssa", &["Ignore"]),
    ("kapp.k14s.io/delete-strategy", &["orphan"]),
    // Tools that are built on cli-utils, such as kpt.
    ("cli-utils.sigs.k8s.io/on-remove", &["keep"]),
    ("client.lifecycle.config.k8s.io/deletion", &["detach"]),
];

const PARTS: [&str; 2] = ["annotations", "labels"];

/// Whether a label or an annotation is one by which an object can ask to be kept.
pub fn is_keep_key(key: &str) -> bool {
    key == KEEP_ANNOTATION || THEIRS.iter().any(|(theirs, _)| *theirs == key)
}

/// The key that asks for an object to be kept, and whether only as a label.
pub(crate) fn read(json: &Value) -> Option<(&'static str, bool)> {
    let meta = &json["metadata"];
    if let Some(value) = switched_on(json, KEEP_ANNOTATION) {
        return Some((KEEP_ANNOTATION, meta["annotations"][KEEP_ANNOTATION] != value));
    }
    THEIRS.into_iter().find_map(|(key, keeping)| {
        let keeps = |part: &&str| keeping.iter().any(|word| has_option(&meta[*part][key], word));
        PARTS.into_iter().find(keeps).map(|part| (key, part == "labels"))
    })
}

/// Each as its key, and the option that keeps.
pub fn other_tools_marks(json: &Value) -> impl Iterator<Item = (&'static str, &'static str)> {
    let all = THEIRS.into_iter().flat_map(|(key, keeping)| keeping.iter().map(move |word| (key, *word)));
    all.filter(|(key, word)| PARTS.iter().any(|part| has_option(&json["metadata"][part][key], word)))
}

fn has_option(options: &Value, word: &str) -> bool {
    text(options).split(',').any(|option| option.trim().eq_ignore_ascii_case(word))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{Fields, Object, kinds};

    fn mark(metadata: Value) -> Option<String> {
        Object::new(&kinds::CLAIM, json!({"metadata": metadata}), &Fields::default(), None).keep_mark()
    }

    #[test]
    fn a_mark_keeps_as_a_label_or_an_annotation_and_is_named_as_what_it_is() {
        let ours = ["true", "", "audit hold, false, alarm"].map(|value| (KEEP_ANNOTATION, value));
        let theirs = THEIRS.into_iter().flat_map(|(key, words)| words.iter().map(move |word| (key, *word)));
        for (key, value) in ours.into_iter().chain(theirs) {
            assert_eq!(mark(json!({"annotations": {key: value}})), Some(format!("annotated {key}")));
            let overruled = json!({"labels": {key: value.to_uppercase()}, "annotations": {key: "false"}});
            assert_eq!(mark(overruled), Some(format!("labelled {key}")));
        }
    }

    #[test]
    fn another_value_keeps_nothing() {
        for (key, value) in [
            (KEEP_ANNOTATION, " False "),
            ("kustomize.toolkit.fluxcd.io/prune", "enabled"),
            ("kustomize.toolkit.fluxcd.io/ssa", "Merge"),
            ("kapp.k14s.io/delete-strategy", ""),
            ("argocd.argoproj.io/sync-options", "PruneLast=true,Validate=false"),
        ] {
            assert_eq!(mark(json!({"annotations": {key: value}, "labels": {key: value}})), None, "{key}");
        }
    }
}
