//! The file of one ready policy: made from the catalogue, or written by hand.

use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use unmoor_api::names::{API_VERSION, DELETE_CLAIMS_LABEL, SCALED_DOWN_AFTER_ANNOTATION};
use unmoor_api::{BlockerRule, Selector, Stage};
use unmoor_core::catalog::Catalog;
use unmoor_core::{Kind, Object, ServedKinds, text};
use unmoor_teardown::POLICY;
use unmoor_teardown::operators::{Ready, ready_policies};

use crate::manifests::{self, yaml};
use crate::{rbac, terminal};

/// Each with its name and its operator's.
const BY_HAND: [(&str, &str, &str); 3] = [
    ("fusion-storage-client", "Managed Fusion", include_str!("../../policies/fusion-storage-client.yaml")),
    ("lustre-in-use", "Lustre", include_str!("../../policies/lustre-in-use.yaml")),
    ("rook-ceph", "Rook", include_str!("../../policies/rook-ceph.yaml")),
];
const STAGE: &str = "\n  - name: claims\n    delete:\n";
const STAGE_WITH_DELAY: &str = "
  - name: claims
    # The default, in which an owner that is deleted and created again takes its claims over.
    # delay: 10m
    delete:
";

pub struct File {
    pub name: String,
    pub operator: String,
    /// Each one's name, and the kind of its owners.
    pub policies: Vec<(String, Kind)>,
    content: Content,
}

enum Content {
    Made(Vec<Ready>, Catalog),
    Written(&'static str),
}

/// It leaves out `suspend` and `mode`, so that applying it again takes off no brake.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Spec<'a> {
    owner: &'a Selector,
    #[serde(skip_serializing_if = "Option::is_none")]
    delete_if: Option<&'a String>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    blockers: &'a [BlockerRule],
    afterwards: &'a [Stage],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Manifest<'a> {
    api_version: &'a str,
    kind: &'a str,
    metadata: Value,
    spec: Spec<'a>,
}

pub fn all(catalog: &Catalog, served_kinds: &ServedKinds) -> Vec<Result<File, String>> {
    let mut names = Vec::from_iter(
        catalog.entries().map(|(entry, _)| entry.name()).chain(BY_HAND.map(|(name, ..)| name)),
    );
    names.sort_unstable();
    names.dedup();
    names.into_iter().filter_map(|name| named(name, catalog, served_kinds).transpose()).collect()
}

pub fn named(name: &str, catalog: &Catalog, served_kinds: &ServedKinds) -> Result<Option<File>, String> {
    match catalog.entries().find(|(entry, _)| entry.name() == name) {
        Some((entry, _)) => made(entry, catalog, served_kinds),
        None => Ok(BY_HAND.into_iter().find(|(known, ..)| *known == name).map(written)),
    }
}

fn made(entry: &Arc<Object>, catalog: &Catalog, served_kinds: &ServedKinds) -> Result<Option<File>, String> {
    let mut ready = ready_policies(entry, served_kinds).map_err(|error| format!("{entry}: {error}"))?;
    // A policy for a kind that an installed operator lacks would never be ready.
    let is_served = |policy: &Ready| served_kinds.find(&policy.program.owner.kind).is_some();
    if ready.iter().any(is_served) {
        ready.retain(is_served);
    }
    let Some(first) = ready.first() else { return Ok(None) };
    Ok(Some(File {
        name: entry.name().to_owned(),
        operator: first.kind.operator().to_owned(),
        policies: ready.iter().map(|it| (it.name.clone(), it.program.owner.kind.clone())).collect(),
        content: Content::Made(ready, catalog.clone()),
    }))
}

fn written((name, operator, content): (&str, &str, &'static str)) -> File {
    let documents = yaml::documents(content).unwrap_or_default();
    let owner = |policy: &Value| {
        Kind::new(text(&policy["spec"]["owner"]["apiVersion"]), text(&policy["spec"]["owner"]["kind"]))
    };
    let policies = documents
        .iter()
        .filter(|it| it["kind"] == POLICY.name())
        .map(|it| (name.to_owned(), owner(it)))
        .collect();
    File {
        name: name.to_owned(),
        operator: operator.to_owned(),
        policies,
        content: Content::Written(content),
    }
}

impl File {
    pub fn is_opt_in(&self) -> bool {
        matches!(self.content, Content::Made(..))
    }

    pub fn text(&self) -> Result<String> {
        match &self.content {
            Content::Written(text) => Ok((*text).to_owned()),
            Content::Made(ready, catalog) => Ok(ready
                .iter()
                .map(|policy| with_role(policy, catalog))
                .collect::<Result<Vec<_>>>()?
                .join("---\n")),
        }
    }
}

fn with_role(ready: &Ready, catalog: &Catalog) -> Result<String> {
    let Ready { name, owner, rules, program, .. } = ready;
    let spec = Spec {
        owner,
        delete_if: rules.delete_if.as_ref(),
        blockers: &rules.blockers,
        afterwards: &rules.afterwards,
    };
    let manifest =
        Manifest { api_version: API_VERSION, kind: POLICY.name(), metadata: json!({"name": name}), spec };
    let policy = serde_saphyr::to_string(&manifest)?.replacen(STAGE, STAGE_WITH_DELAY, 1);
    let plural =
        |kind: Kind| rbac::known_plural(&kind, catalog).unwrap_or_else(|| rbac::guessed_plural(&kind));
    let access =
        program.access().into_iter().map(|(kind, needed)| (kind.group().to_owned(), plural(kind), needed));
    Ok(header(ready) + &policy + &manifests::render(&[rbac::policy_role(name, access.collect())])?)
}

fn header(Ready { kind, source, .. }: &Ready) -> String {
    let owner = kind.source();
    let resource = owner.resource.resource();
    let mut parts = vec![format!(
        "{}: removes the claims of a deleted {} that has opted in, 10 minutes after it has gone:\n  \
         kubectl label {resource} NAME {DELETE_CLAIMS_LABEL}=true",
        kind.operator(),
        owner.resource.kind,
    )];
    parts.extend(source.overrides.as_ref().map(|default| {
        format!("The label is the consent. It overrides a default that cannot be told from a user's choice:\n  {default}")
    }));
    parts.extend(source.kept_if.as_ref().map(|_| {
        "The label does not override what deleteIf tests, such as a keep that a user has set.".to_owned()
    }));
    parts.extend(
        owner
            .claims
            .iter()
            .filter_map(|group| Some(format!("A claim stays if it {}.", group.spared.as_ref()?))),
    );
    let deleted = owner.claims.iter().filter(|group| group.spared.is_none());
    let doubts = deleted.filter_map(|group| group.doubt.as_ref());
    parts.extend(doubts.map(|doubt| {
        format!("Check with `unmoor plan` that it takes only this owner's claims:\n  {doubt}.")
    }));
    parts.extend(owner.scale_down.as_ref().map(|_| {
        format!("To remove claims after a scale-down too:\n  kubectl annotate {resource} NAME {SCALED_DOWN_AFTER_ANNOTATION}=24h")
    }));
    parts.extend(source.note.clone());
    // An entry's text must not end its comment, by any of the characters that YAML takes for a line's end.
    let comment = |line: &str| {
        format!("# {}", terminal::inert(line).replace(['\u{2028}', '\u{2029}'], " ")).trim_end().to_owned()
            + "\n"
    };
    parts.join("\n\n").lines().map(comment).collect()
}
