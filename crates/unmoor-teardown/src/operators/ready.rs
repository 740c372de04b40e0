//! The ready policies that an entry gives.

use std::sync::Arc;

use unmoor_api::names::DELETE_CLAIMS_LABEL;
use unmoor_api::{self as api, ReadyPolicy, Rules, Stage};
use unmoor_core::{Kind, Object, ServedKinds, catalog};

use super::known::{OwnerKind, selector_of};
use crate::policy::Program;

pub struct Ready {
    pub name: String,
    pub kind: OwnerKind,
    pub source: ReadyPolicy,
    pub owner: api::Selector,
    pub rules: Rules,
    pub program: Program,
}

/// One for each of the entry's kinds that has one, in a version that the cluster serves. Errors begin with the path of the field.
pub fn ready_policies(entry: &Arc<Object>, served: &ServedKinds) -> Result<Vec<Ready>, String> {
    let mut policies: Vec<Ready> = Vec::new();
    for (index, kind) in OwnerKind::of(entry).enumerate() {
        kind.compile()?;
        let Some(source) = kind.source().policy.clone() else { continue };
        let resource = &kind.source().resource;
        let newest = catalog::newest(resource);
        let version =
            catalog::as_served(resource, served).filter(|found| catalog::knows_version(resource, found));
        let version = version.unwrap_or(newest.clone());
        // The first keeps the entry's name, so that no policy is renamed when its entry gets another kind.
        let name = match policies.is_empty() {
            true => entry.name().to_owned(),
            false => format!("{}-{}", entry.name(), resource.kind.to_lowercase()),
        };
        let owner = api::Selector {
            api_version: version.api_version().to_owned(),
            kind: resource.kind.clone(),
            match_labels: [(DELETE_CLAIMS_LABEL.to_owned(), "true".to_owned())].into(),
            ..api::Selector::default()
        };
        let rules = rules(&kind, &source, &newest, &version);
        let invalid = |error: String| format!("spec.owners[{index}].policy: {error}");
        if rules.afterwards[0].delete.is_empty() {
            return Err(invalid("every claim is spared".to_owned()));
        }
        let program = Program::compile(&owner, &rules).map_err(invalid)?;
        policies.push(Ready { name, kind, source, owner, rules, program });
    }
    Ok(policies)
}

fn rules(kind: &OwnerKind, source: &ReadyPolicy, newest: &Kind, served: &Kind) -> Rules {
    let mut blockers = source.blockers.clone();
    let selectors = blockers.iter_mut().filter_map(|blocker| blocker.objects.as_mut());
    for selector in selectors.filter(|selector| selector.api_version == newest.api_version()) {
        selector.api_version = served.api_version().to_owned();
    }
    let delete =
        kind.source().claims.iter().filter(|group| group.spared.is_none()).map(selector_of).collect();
    Rules {
        // Not a selector's `where`: a change to the owner makes a record forget nothing.
        delete_if: source.kept_if.as_ref().map(|kept| format!("!({kept})")),
        blockers,
        // Not `stages`: the pods that use the claims go only after the owner has.
        afterwards: vec![Stage { name: "claims".to_owned(), delay: None, delete }],
        ..Rules::default()
    }
}
