//! One owner kind of one entry, as it is written and compiled.

use std::sync::Arc;

use serde_json::{Value, json};
use unmoor_api::{self as api, CatalogEntrySpec, CatalogOwner, ClaimGroup, LabelOperator};
use unmoor_core::catalog::{self, Catalog};
use unmoor_core::{Fields, Key, Kind, Object, View, kinds};

use crate::expression::Expression;
use crate::selector::Selector;

/// Stands for an owner's name, to see where a label has that. No label value has this character.
const PROBE: &str = "\u{1}";

/// It is compiled only when it is needed, since few of a catalogue's operators are installed.
#[derive(Clone)]
pub struct OwnerKind {
    pub entry: Arc<Object>,
    index: usize,
}

pub struct Known {
    pub kind: OwnerKind,
    pub(super) claims: Vec<Selector>,
    pub(super) also_deletes: Vec<Selector>,
    pub(super) deletes_if: Option<Arc<Expression>>,
    pub(super) disowns_if: Option<Arc<Expression>>,
    pub(super) asleep_if: Option<Arc<Expression>>,
    pub(super) kept_when_scaled: Option<Arc<Expression>>,
    pub(super) elsewhere_if: Option<Arc<Expression>>,
    pub(super) kept_from_policy: Option<Arc<Expression>>,
    pub(super) kept_by_setting: Option<Arc<Expression>>,
    pub(super) replicas: Option<Arc<Expression>>,
    pub(super) member: Option<Arc<Expression>>,
    pub(super) deletes_when_scaled: Option<Arc<Expression>>,
    /// Without those that only a comparison of two versions reads, since that has the whole owner.
    pub owner_fields: Fields,
    pub claim_fields: Fields,
}

impl OwnerKind {
    /// Each kind once.
    pub fn all(catalog: &Catalog) -> Vec<OwnerKind> {
        let mut all: Vec<OwnerKind> = Vec::new();
        for kind in catalog.entries().flat_map(|(entry, _)| OwnerKind::of(entry)) {
            let newest = catalog::newest(&kind.source().resource);
            all.extend(all.iter().all(|known| !known.names(&newest)).then_some(kind));
        }
        all
    }

    pub fn of(entry: &Arc<Object>) -> impl Iterator<Item = OwnerKind> {
        let count = entry.own::<CatalogEntrySpec>().map_or(0, |spec| spec.owners.len());
        (0..count).map(|index| OwnerKind { entry: entry.clone(), index })
    }

    pub fn spec(&self) -> &CatalogEntrySpec {
        self.entry.own().expect("kinds are taken from readable entries only")
    }

    pub fn source(&self) -> &CatalogOwner {
        &self.spec().owners[self.index]
    }

    pub fn operator(&self) -> &str {
        self.spec().operator.as_deref().unwrap_or(self.entry.name())
    }

    pub fn names(&self, kind: &Kind) -> bool {
        catalog::names(&self.source().resource, kind)
    }

    /// Whether the parts without expressions let the claim be one of this kind's.
    pub fn could_have(&self, claim: &Object) -> bool {
        self.source().claims.iter().any(|group| could_match(group, claim))
    }

    /// Like [`OwnerKind::could_have`], by at least one label.
    pub fn labels_fit(&self, claim: &Object) -> bool {
        let has_labels =
            |group: &&ClaimGroup| !group.match_labels.is_empty() || !group.match_expressions.is_empty();
        self.source().claims.iter().filter(has_labels).any(|group| could_match(group, claim))
    }

    /// Errors begin with the path of the field.
    pub fn compile(&self) -> Result<Arc<Known>, String> {
        // What an entry remembers must not hold the entry, or neither would ever be freed.
        let copy = || {
            let manifest = json!({"metadata": {"name": self.entry.name()}, "spec": self.spec()});
            OwnerKind { entry: catalog::entry(manifest), index: self.index }
        };
        let key = Key::of("owner kind").and(&self.index.to_string());
        Result::clone(&self.entry.remember(key, || Known::compile(copy()).map(Arc::new)))
    }
}

fn could_match(group: &ClaimGroup, claim: &Object) -> bool {
    let has = |key: &str, values: &[String]| {
        claim.label(key).is_some_and(|value| values.iter().any(|it| it == value || it.contains("${")))
    };
    group.match_labels.iter().all(|(key, value)| has(key, std::slice::from_ref(value)))
        && group.match_expressions.iter().all(|it| match it.operator {
            LabelOperator::In => has(&it.key, &it.values),
            LabelOperator::Exists => claim.label(&it.key).is_some(),
            LabelOperator::NotIn | LabelOperator::DoesNotExist => true,
        })
}

pub(super) fn selector_of(group: &ClaimGroup) -> api::Selector {
    api::Selector {
        api_version: kinds::CLAIM.api_version().to_owned(),
        kind: kinds::CLAIM.name().to_owned(),
        match_labels: group.match_labels.clone(),
        match_expressions: group.match_expressions.clone(),
        condition: group.condition.clone(),
        ..api::Selector::default()
    }
}

/// Mistakes by which a ready policy would take claims that are not its owner's, or that are to be spared.
fn check_groups(groups: &[ClaimGroup], selectors: &[Selector]) -> Result<(), String> {
    for (index, (group, Selector { path, owner_fields, .. })) in groups.iter().zip(selectors).enumerate() {
        if owner_fields.paths().next().is_none() {
            return Err(format!(
                "{path}: reads nothing of the owner, so every owner would have the same claims"
            ));
        }
        let covers = |earlier: &ClaimGroup| {
            earlier.spared.is_none()
                && earlier.condition.is_none()
                && earlier.match_labels.iter().all(|(key, value)| group.match_labels.get(key) == Some(value))
                && earlier.match_expressions.iter().all(|it| group.match_expressions.contains(it))
        };
        let is_unsafe = match group.spared {
            Some(_) => groups[..index].iter().any(covers),
            None => groups[..index].iter().any(|earlier| earlier.spared.is_some()),
        };
        if is_unsafe {
            return Err(format!(
                "{path}: put the spared claims last, and give the groups before them a condition that they do not meet"
            ));
        }
    }
    Ok(())
}

impl Known {
    fn compile(kind: OwnerKind) -> Result<Known, String> {
        let (source, path) = (kind.source(), format!("spec.owners[{}]", kind.index));
        let selectors = |field: &str, sources: Vec<api::Selector>| -> Result<Vec<Selector>, String> {
            sources
                .iter()
                .enumerate()
                .map(|(i, it)| Selector::compile(it, format!("{path}.{field}[{i}]")))
                .collect()
        };
        let condition = |field: &str, text: Option<&String>| {
            text.map(|text| Expression::compile(text))
                .transpose()
                .map_err(|error| format!("{path}.{field}: {error}"))
        };
        let claims = selectors("claims", source.claims.iter().map(selector_of).collect())?;
        check_groups(&source.claims, &claims)?;
        let also_deletes = selectors("onDelete.alsoDeletes", source.on_delete.also_deletes.clone())?;
        let conditions = [
            condition("onDelete.deletesIf", source.on_delete.deletes_if.as_ref())?,
            condition("onDelete.disownsIf", source.on_delete.disowns_if.as_ref())?,
            condition("asleepIf", source.asleep_if.as_ref())?,
            condition("scaleDown.keptIf", source.scale_down.as_ref().and_then(|it| it.kept_if.as_ref()))?,
            condition("onDelete.elsewhereIf", source.on_delete.elsewhere_if.as_ref())?,
            condition("policy.keptIf", source.policy.as_ref().and_then(|it| it.kept_if.as_ref()))?,
        ];
        let scaled = source.on_scale_down.as_ref();
        let compared = [
            condition("onDelete.keptIf", source.on_delete.kept_if.as_ref())?,
            condition("onScaleDown.replicas", scaled.map(|it| &it.replicas))?,
            condition("onScaleDown.member", scaled.and_then(|it| it.member.as_ref()))?,
            condition("onScaleDown.deletesIf", scaled.and_then(|it| it.deletes_if.as_ref()))?,
        ];
        if source.retain_patch.as_ref().is_some_and(|patch| serde_json::from_str::<Value>(patch).is_err()) {
            return Err(format!("{path}.retainPatch: is not JSON"));
        }
        let reads = claims.iter().map(|it| (&it.owner_fields, &it.object_fields));
        let reads = reads.chain(conditions.iter().flatten().map(|it| (&it.owner_fields, &it.object_fields)));
        let of_others = also_deletes.iter().fold(Fields::default(), |all, it| all.union(&it.owner_fields));
        let noted = source.unused_since_annotation.iter();
        let noted =
            Fields::new(noted.map(|key| vec!["metadata".to_owned(), "annotations".to_owned(), key.clone()]));
        let (owner_fields, claim_fields) =
            reads.fold((of_others, noted), |all, (owner, claim)| (all.0.union(owner), all.1.union(claim)));
        let claim_fields =
            compared.iter().flatten().fold(claim_fields, |all, it| all.union(&it.object_fields));
        let [kept_by_setting, replicas, member, deletes_when_scaled] = compared;
        let [deletes_if, disowns_if, asleep_if, kept_when_scaled, elsewhere_if, kept_from_policy] =
            conditions;
        Ok(Known {
            kind,
            claims,
            also_deletes,
            deletes_if,
            disowns_if,
            asleep_if,
            kept_when_scaled,
            elsewhere_if,
            kept_from_policy,
            kept_by_setting,
            replicas,
            member,
            deletes_when_scaled,
            owner_fields,
            claim_fields,
        })
    }

    /// The name of the owner that a claim's labels point to, whether or not there is one, and the group that it is in.
    pub fn maker_of(&self, claim: &Object, view: &View) -> Option<(String, &ClaimGroup)> {
        let named =
            |name: &str| json!({"metadata": {"name": name, "namespace": claim.namespace(), "labels": {}}});
        let groups = self.claims.iter().zip(&self.kind.source().claims);
        groups.filter(|(_, group)| could_match(group, claim)).find_map(|(selector, group)| {
            let probed = selector.bind(&named(PROBE), claim.namespace());
            let values =
                probed.labels.iter().flat_map(|it| it.values.iter().map(move |value| (&it.key, value)));
            let mut names = values.filter_map(|(key, value)| {
                let (before, after) = value.split_once(PROBE)?;
                claim.label(key)?.strip_prefix(before)?.strip_suffix(after)
            });
            let fits = |name: &&str| {
                selector.matches(&selector.bind(&named(name), claim.namespace()), claim, view) == Ok(true)
            };
            Some((names.find(fits)?.to_owned(), group))
        })
    }
}
