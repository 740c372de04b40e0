use std::collections::BTreeMap;

use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::is_default;
use crate::owner_fields::OwnerFields;
use crate::policy::BlockerRule;
use crate::selector::{KIND_PATTERN, LabelExpression, Selector};
use crate::validation::NAME_PATTERN;

const PATH_PATTERN: &str = r"^[^.\[\]]+([.][^.\[\]]+)*$";

#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "unmoor.dev",
    version = "v1alpha1",
    kind = "CatalogEntry",
    category = "unmoor",
    doc = "What one operator does with claims. It takes the place of a built-in entry of the same name.",
    printcolumn(name = "Operator", type_ = "string", json_path = ".spec.operator"),
    printcolumn(name = "Age", type_ = "date", json_path = ".metadata.creationTimestamp")
)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CatalogEntrySpec {
    /// The operator's name in messages. The default is the entry's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 63))]
    pub operator: Option<String>,
    /// The source and the version that these facts were read from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 1024))]
    pub read: Option<String>,
    /// Other entries whose owners rightly have the same claims, as when one operator builds on another.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 16), inner(length(max = 63)))]
    pub same_claims_as: Vec<String>,
    /// The kinds that have claims.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 16))]
    pub owners: Vec<CatalogOwner>,
    /// The kinds that use claims without a pod.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 16))]
    pub users: Vec<CatalogUser>,
    /// Kinds that never count as users, and are not searched, each as `PLURAL.GROUP`.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(
        length(max = 1024),
        inner(length(max = 317), regex(pattern = r"^[a-z0-9-]+([.][a-z0-9-]+)+$"))
    )]
    pub ignore: Vec<String>,
}

impl CatalogEntrySpec {
    /// The kinds of its owners and users, each with its path.
    pub fn kinds(&self) -> impl Iterator<Item = (String, &CatalogKind)> {
        let owners =
            self.owners.iter().enumerate().map(|(i, it)| (format!("spec.owners[{i}]"), &it.resource));
        owners.chain(self.users.iter().enumerate().map(|(i, it)| (format!("spec.users[{i}]"), &it.resource)))
    }
}

/// A kind of another project.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CatalogKind {
    /// Its API group.
    #[schemars(length(max = 253), regex(pattern = NAME_PATTERN))]
    pub group: String,
    /// The versions for which the entry holds, the newest first.
    #[schemars(length(min = 1, max = 16), inner(length(max = 63), regex(pattern = "^[a-z][-a-z0-9]*$")))]
    pub versions: Vec<String>,
    /// Its name.
    #[schemars(length(max = 63), regex(pattern = KIND_PATTERN))]
    pub kind: String,
    /// The name of its resource.
    #[schemars(length(max = 63), regex(pattern = "^[a-z][-a-z0-9]*$"))]
    pub plural: String,
}

impl CatalogKind {
    /// As kubectl writes it, and the name of its definition.
    pub fn resource(&self) -> String {
        format!("{}.{}", self.plural, self.group)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CatalogOwner {
    /// The owners' kind.
    pub resource: CatalogKind,
    /// Finds an owner's claims in its namespace. Of those that match a claim, the first counts.
    #[schemars(length(min = 1, max = 16))]
    pub claims: Vec<ClaimGroup>,
    /// What the operator does when an owner is deleted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub on_delete: OnDelete,
    /// What the operator does when an owner asks for fewer members. Only `diff` reads it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_scale_down: Option<OnScaleDown>,
    /// A CEL condition over `owner`: its pods are stopped on purpose.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub asleep_if: Option<String>,
    /// Given if its pods are a StatefulSet's, so that claims can go after a scale-down.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scale_down: Option<ScaleDown>,
    /// Given if it has a ready policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub policy: Option<ReadyPolicy>,
    /// For an operator that sets its volumes' reclaim policy: the merge patch of an owner that makes it `Retain`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub retain_patch: Option<String>,
    /// An annotation in which the operator notes on a claim when it stopped using it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 317))]
    pub unused_since_annotation: Option<String>,
}

/// Every given field must match. Label values take `${CEL}` over `owner`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ClaimGroup {
    /// Labels that the claim must have.
    #[serde(default, skip_serializing_if = "is_default")]
    pub match_labels: BTreeMap<String, String>,
    /// Conditions that its labels must meet.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 16))]
    pub match_expressions: Vec<LabelExpression>,
    /// A CEL condition over `object`, which is the claim, and `owner`.
    #[serde(default, rename = "where", skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub condition: Option<String>,
    /// Why unmoor never deletes these claims, to follow "it": `holds backups`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub spared: Option<String>,
    /// Why a claim that matches may still be something else's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub doubt: Option<String>,
    /// What the labels do not tell of a claim that matches. Only tests read it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub example: Option<ClaimExample>,
}

/// `NAME` stands for the owner's name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ClaimExample {
    /// The claim's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// More labels of the claim.
    #[serde(default, skip_serializing_if = "is_default")]
    pub labels: BTreeMap<String, String>,
    /// Fields of the owner.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<OwnerFields>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OnDelete {
    /// What becomes of the claims under the operator's defaults.
    #[serde(default, skip_serializing_if = "is_default")]
    pub by_default: ClaimsFate,
    /// A CEL condition over `owner` and `object`: the operator has this claim deleted. Unset, it holds if
    /// `byDefault` is Deleted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub deletes_if: Option<String>,
    /// The same for a claim whose ownerReference the operator takes off, so that it stays.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub disowns_if: Option<String>,
    /// The setting that keeps the claims, to follow "to keep it,".
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub keep_by: Option<String>,
    /// A CEL condition over `owner`: a setting keeps the data, and `deletesIf` does not read it. Only `diff` does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub kept_if: Option<String>,
    /// Why it cannot be told whether the operator deletes a claim for which `deletesIf` holds.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub doubt: Option<String>,
    /// The finalizers whose effect on storage this entry describes.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 16), inner(length(min = 1, max = 317)))]
    pub finalizers: Vec<String>,
    /// Other owners that the operator deletes with this one.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 16))]
    pub also_deletes: Vec<Selector>,
    /// A CEL condition over `owner`: the operator also deletes storage in another Kubernetes cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub elsewhere_if: Option<String>,
    /// The operator deletes nothing when the owner goes with its definition.
    #[serde(default, skip_serializing_if = "is_default")]
    pub except_with_definition: bool,
}

/// Its CEL is over `owner` and `object`, which is one of the owner's claims.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct OnScaleDown {
    /// CEL for the number of members that the owner asks for in the claim's set.
    #[schemars(length(min = 1, max = 1024))]
    pub replicas: String,
    /// CEL for the name of the claim's member, where the members are not numbered from 0. Those whose names end in
    /// the highest numbers are taken to go first. Unset, the number at the end of the claim's name is its ordinal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub member: Option<String>,
    /// With `member`: the label of a claim that names its set, if an owner has several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 317))]
    pub set_label: Option<String>,
    /// A CEL condition: the operator has the claim deleted once its member has gone. Unset, that is up to
    /// `whenScaled` in the claim's StatefulSet.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub deletes_if: Option<String>,
    /// The path of a part of the owner that `replicas` does not follow in full. A change that makes a number or a
    /// list in it smaller cannot be judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 1024), regex(pattern = PATH_PATTERN))]
    pub unforeseen_in: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum ClaimsFate {
    #[default]
    Stay,
    Owned,
    Deleted,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ScaleDown {
    /// A CEL condition over `owner` and `object`: a user has told the operator to keep this claim after a scale-down.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub kept_if: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ReadyPolicy {
    /// A CEL condition over `owner`: a user has told the operator to keep its claims, which the label does not override.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1000))]
    pub kept_if: Option<String>,
    /// The operator's default that keeps claims and cannot be told from a user's choice. The label overrides it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub overrides: Option<String>,
    /// More lines for the policy's header.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub note: Option<String>,
    /// The policy's blockers.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 16))]
    pub blockers: Vec<BlockerRule>,
}

/// Its objects use each `persistentVolumeClaim.claimName` outside their metadata and status, and what `fields` name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct CatalogUser {
    /// The users' kind.
    pub resource: CatalogKind,
    /// Other places where an object names claims.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 16))]
    pub fields: Vec<ClaimField>,
    /// Like a StatefulSet, an object uses `<template>-<name>-<ordinal>` for each of `spec.volumeClaimTemplates`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_ordinals: bool,
    /// Tells an object that has ended for good, and uses nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ended: Option<Ended>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ClaimField {
    /// Keys with dots between them. It leads through every item of a list, and `*` is any key.
    #[schemars(length(max = 1024), regex(pattern = PATH_PATTERN))]
    pub path: String,
    /// The path leads to a map, and the names stand under the keys that end so.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 1024))]
    pub key_suffix: Option<String>,
    /// The text starts with this, and the name follows up to a slash: `pvc://`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 63))]
    pub prefix: Option<String>,
    /// The path of the claim's namespace, if that can be another than the object's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 1024), regex(pattern = PATH_PATTERN))]
    pub namespace_path: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Ended {
    /// A field that is set once the object has ended.
    #[schemars(length(max = 1024), regex(pattern = PATH_PATTERN))]
    pub path: String,
    /// If given, it must be set to one of these.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(length(max = 16), inner(length(min = 1, max = 63)))]
    pub values: Vec<String>,
}
