//! The kinds that the operator can read, by its roles. It asks for no other, so no watch fails for ever.

use std::sync::Arc;

use serde_json::Value;
use unmoor_api::LabelOperator;
use unmoor_api::marks::is_custom_group;
use unmoor_api::names::{AGGREGATE_LABEL, GROUP, OPERATOR_NAME, POLICY_ROLE_PREFIX};
use unmoor_core::catalog::Catalog;
use unmoor_core::{
    Fields, Kind, Look, Object, Objects, Query, Scope, Seen, Unseen, View, custom_user_kinds, items, kinds,
    rule_allows, text, user_kinds,
};

use crate::policy::Policy;

pub struct Sight {
    /// Those on which `protect` or a verdict can count, apart from unmoor's own.
    pub guarded: Vec<Kind>,
    others: Vec<Kind>,
}

impl Sight {
    pub fn of(policies: &[Arc<Object>], view: &View) -> Sight {
        let roles = roles(view).unwrap_or_default();
        let definitions = view.all(&kinds::DEFINITION, Look::Cached).unwrap_or_default();
        let policies = || policies.iter().filter_map(|policy| policy.own::<Policy>());

        let programs = policies().filter_map(|policy| policy.program.as_ref().ok());
        let named = programs.flat_map(|program| program.access()).map(|(kind, _)| kind);
        let rules = Rules::of(roles.iter());
        let is_readable =
            |kind: &&Kind| kinds::plural(kind).is_some_and(|plural| rules.read(kind.group(), plural));
        let is_defined = |kind: &Kind| {
            is_custom_group(kind.group())
                && kind.group() != GROUP
                && definitions.iter().any(|definition| plural_and_group(definition).1 == kind.group())
        };
        let (mut guarded, others): (Vec<Kind>, Vec<Kind>) =
            named.chain(user_kinds().into_iter().filter(is_readable).cloned()).partition(is_defined);

        use kinds::{CLAIM, DEFINITION, NAMESPACE, STATEFUL_SET, VOLUME};
        guarded
            .extend([&CLAIM, &VOLUME, &NAMESPACE, &DEFINITION, &STATEFUL_SET].map(|kind| Kind::clone(kind)));
        guarded.extend(policies().map(|policy| policy.owner_kind.clone()));
        // The chart grants these, so admission takes them for watched.
        let catalog = Catalog::read(view, Look::Cached);
        let users = custom_user_kinds(&catalog, view, Look::Cached).unwrap_or_default();
        let is_granted = |resource: &str| {
            resource.split_once('.').is_some_and(|(plural, group)| rules.read(group, plural))
        };
        guarded.extend(
            users.iter().filter(|it| is_granted(&it.resource)).map(|it| as_served(it.kind.clone(), view)),
        );
        guarded.extend(granted_by_hand(&roles, &definitions, view));
        Sight { guarded, others }
    }

    pub fn reads(&self, kind: &Kind) -> bool {
        self.guarded.iter().chain(&self.others).any(|known| known.same_objects(kind))
    }
}

pub fn operator_reads(kind: &Kind, view: &View) -> Seen<bool> {
    let (roles, info) = (roles(view), view.describe(kind));
    Ok(Rules::of(roles?.iter()).read(kind.group(), &info?.plural))
}

/// The roles that add up to the operator's.
fn roles(view: &View) -> Seen<Objects> {
    let all = Query::new(&kinds::ROLE, Scope::All, Look::Cached).reading(&Fields::of(&["rules"]));
    view.list(&all.labelled(AGGREGATE_LABEL, LabelOperator::In, "true"))
}

/// Definitions are large, so their bodies are read only where someone has written a role of their own.
fn granted_by_hand(roles: &Objects, definitions: &Objects, view: &View) -> Vec<Kind> {
    let is_generated = |role: &Object| {
        [OPERATOR_NAME, POLICY_ROLE_PREFIX].iter().any(|prefix| role.name().starts_with(prefix))
    };
    let rules = Rules::of(roles.iter().filter(|role| !is_generated(role)));
    let granted = definitions.iter().filter(|definition| {
        let (plural, group) = plural_and_group(definition);
        group != GROUP && rules.read(group, plural)
    });
    let query = Query::new(&kinds::DEFINITION, Scope::names(granted.map(|found| found.name())), Look::Cached);
    let fields = Fields::of(&["spec / names / kind", "status / storedVersions"]);
    let kind = |definition: &Arc<Object>| {
        let (json, group) = (definition.value(), plural_and_group(definition).1);
        let version = items(&json["status"]["storedVersions"]).last()?.as_str()?;
        let stored = Kind::new(&format!("{group}/{version}"), text(&json["spec"]["names"]["kind"]));
        Some(as_served(stored, view))
    };
    view.list(&query.reading(&fields)).unwrap_or_default().iter().filter_map(kind).collect()
}

fn as_served(kind: Kind, view: &View) -> Kind {
    match view.read(&Query::new(&kind, Scope::Nothing, Look::Cached)) {
        Err(Unseen::NotServed { served_as: Some(version) }) => Kind::new(&version, kind.name()),
        _ => kind,
    }
}

fn plural_and_group(definition: &Object) -> (&str, &str) {
    definition.name().split_once('.').unwrap_or_default()
}

struct Rules(Vec<Value>);

impl Rules {
    fn of<'a>(roles: impl Iterator<Item = &'a Arc<Object>>) -> Rules {
        Rules(roles.flat_map(|role| Vec::from_iter(items(&role.value()["rules"]).cloned())).collect())
    }

    fn read(&self, group: &str, plural: &str) -> bool {
        ["list", "watch"]
            .into_iter()
            .all(|verb| self.0.iter().any(|rule| rule_allows(rule, group, plural, verb)))
    }
}
