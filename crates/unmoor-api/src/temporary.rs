//! Claims that a controller makes and removes for its own ends. They are never covered or protected: they
//! hold nothing to keep, their marks are copies, and their controllers wait for them to go.
//!
//! Admission sees only the claim, so both forms of the test go by its name and its controller.

use serde_json::Value;

/// Populators and CDI name a claim by one of these and the UID of the claim that it is for.
const PRIME_PREFIXES: [&str; 3] = ["prime", "tmp-pvc", "tmp-source-pvc"];

pub fn is_temporary(claim: &Value) -> bool {
    let name = claim["metadata"]["name"].as_str().unwrap_or_default();
    let is_uid = |text: &str| {
        text.len() == 36 && text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-'))
    };
    let is_prime =
        |prefix: &&str| name.strip_prefix(prefix).and_then(|rest| rest.strip_prefix('-')).is_some_and(is_uid);
    let owners = claim["metadata"]["ownerReferences"].as_array().into_iter().flatten();
    let made_it = |owner: &Value| {
        let [version, kind, owner] =
            ["apiVersion", "kind", "name"].map(|field| owner[field].as_str().unwrap_or_default());
        match kind {
            "Pod" => version == "v1" && (is_ephemeral(name, owner) || name.ends_with("-scratch")),
            "DataUpload" | "DataDownload" => version.starts_with("velero.io/"),
            _ => false,
        }
    };
    PRIME_PREFIXES.iter().any(is_prime) || owners.filter(|owner| owner["controller"] == true).any(made_it)
}

/// `whenScaled: Delete` gives a claim to its pod too, but names it `<template>-<pod>`.
fn is_ephemeral(claim: &str, pod: &str) -> bool {
    let has_ordinal =
        claim.rsplit('-').next().is_some_and(|end| end.bytes().all(|byte| byte.is_ascii_digit()));
    claim.starts_with(&format!("{pod}-")) && !(has_ordinal && claim.ends_with(&format!("-{pod}")))
}

/// [`is_temporary`] as CEL, for the claim in the variable `claim`.
pub(crate) fn cel(claim: &str) -> String {
    let (name, owners) = (format!("{claim}.metadata.name"), format!("{claim}.metadata.ownerReferences"));
    format!(
        "({name}.matches('^({prefixes})-[0-9a-f-]{{36}}$') || (has({owners}) && {owners}.exists(owner, \
         has(owner.controller) && owner.controller && (owner.kind == 'Pod' \
         ? owner.apiVersion == 'v1' && ({name}.endsWith('-scratch') || ({name}.startsWith(owner.name + '-') && \
         !({name}.matches('-[0-9]+$') && {name}.endsWith('-' + owner.name)))) \
         : owner.kind in ['DataUpload', 'DataDownload'] && owner.apiVersion.startsWith('velero.io/')))))",
        prefixes = PRIME_PREFIXES.join("|")
    )
}
