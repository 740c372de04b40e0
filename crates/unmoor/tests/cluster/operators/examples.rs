//! Owners and claims that are made from nothing but their entry.

use unmoor_api::{CatalogKind, ClaimGroup, LabelOperator};
use unmoor_core::Kind;
use unmoor_core::catalog::{self, Catalog};
use unmoor_teardown::Program;
use unmoor_teardown::operators::OwnerKind;

use crate::cluster::*;

pub fn owner_kinds() -> Vec<OwnerKind> {
    OwnerKind::all(&Catalog::with([]))
}

/// By its kind's name, with its group after a dot where that is needed.
pub fn owner_kind(name: &str) -> OwnerKind {
    let is_it = |kind: &OwnerKind| {
        let CatalogKind { kind, group, .. } = &kind.source().resource;
        name == kind || name == format!("{kind}.{group}")
    };
    owner_kinds().into_iter().find(is_it).unwrap_or_else(|| panic!("no entry has {name}"))
}

pub fn newest(kind: &OwnerKind) -> Kind {
    catalog::newest(&kind.source().resource)
}

/// A stand-in for each custom kind in the catalogue.
pub fn definitions() -> Vec<Value> {
    let catalog = Catalog::with([]);
    let custom = catalog.kinds().filter(|it| it.group.contains('.'));
    let defined =
        custom.map(|it| definition(catalog::newest(it).api_version(), &it.kind, &it.plural, "Namespaced"));
    defined.map(|it| annotated(it, "api-approved.kubernetes.io", "unapproved, a stand-in")).collect()
}

pub fn owner(kind: &OwnerKind, namespace: &str, name: &str) -> Value {
    let bare = object(newest(kind).api_version(), &kind.source().resource.kind, namespace, name);
    let given = kind.source().claims.iter().filter_map(|group| group.example.as_ref()?.owner.as_ref());
    given.fold(bare, |owner, more| {
        with(owner, serde_json::from_str(&more.value().to_string().replace("NAME", name)).unwrap())
    })
}

/// One for each of the entry's groups.
pub fn claims(kind: &OwnerKind, owner: &Value) -> Vec<Value> {
    let stem = format!("{}-{}", kind.source().resource.plural, kind.source().resource.group.replace('.', ""));
    let of_group = |(number, group): (usize, &ClaimGroup)| {
        let example = group.example.clone().unwrap_or_default();
        let claim_name =
            example.name.unwrap_or(format!("{stem}{number}-NAME-0")).replace("NAME", name(owner));
        let more =
            example.labels.iter().map(|(key, value)| (key.clone(), value.replace("NAME", name(owner))));
        claim(
            owner["metadata"]["namespace"].as_str().unwrap(),
            &claim_name,
            labels(group, owner).into_iter().chain(more).collect(),
        )
    };
    kind.source().claims.iter().enumerate().map(of_group).collect()
}

fn labels(group: &ClaimGroup, owner: &Value) -> Vec<(String, String)> {
    let selector = json!({"apiVersion": "v1", "kind": "Pod", "matchLabels": group.match_labels, "matchExpressions": group.match_expressions});
    let program = Program::compile(&serde_json::from_value(selector).unwrap(), &Default::default()).unwrap();
    let bound = program.owner.bind(&with(json!({"metadata": {"labels": {}}}), owner.clone()), "");
    assert_eq!(bound.failure, None);
    let value = |it: &unmoor_core::Requirement| match it.operator {
        LabelOperator::In => Some(it.values[0].clone()),
        LabelOperator::Exists => Some("any".to_owned()),
        LabelOperator::NotIn | LabelOperator::DoesNotExist => None,
    };
    bound.labels.iter().filter_map(|it| Some((it.key.clone(), value(it)?))).collect()
}
