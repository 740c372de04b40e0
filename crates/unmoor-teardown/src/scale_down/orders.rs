//! Finds the claims that a StatefulSet has shrunk past, and whose annotation asks for them to go.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::SignedDuration;
use unmoor_api::names::{SCALED_DOWN_AFTER_ANNOTATION, STATEFUL_SET_POLICY};
use unmoor_api::{Mode, parse_duration};
use unmoor_core::catalog::Catalog;
use unmoor_core::{
    Facts, Kind, Link, Look, Object, Objects, Query, Scope, Seen, Unseen, View, has_shrunk_past, kinds, stem,
};

use crate::operators::{Member, Operated, OwnerKind};
use crate::policy::{self, POLICY, Policy};
use crate::protection::Sight;

pub struct Order {
    pub claim: Arc<Object>,
    pub set: Arc<Object>,
    /// What has the annotation.
    pub owner: Arc<Object>,
    /// How long the claim must be unused, or why it stays.
    pub after: Result<SignedDuration, String>,
}

pub struct Found {
    /// By their claims' UIDs.
    pub orders: BTreeMap<Box<str>, Order>,
    /// Nothing in the namespace has the annotation.
    pub is_idle: bool,
}

pub fn marked(kind: &Kind, namespace: &str, view: &View) -> Seen<Objects> {
    view.list(&Query::new(kind, Scope::linked([Link::Marked]), Look::Cached).within(namespace))
}

fn annotated(kind: &Kind, namespace: &str, view: &View) -> Seen<Vec<Arc<Object>>> {
    Ok(marked(kind, namespace, view)?
        .iter()
        .filter(|it| it.marks().scaled_down_after.is_some())
        .cloned()
        .collect())
}

/// Consent is read live. `None` if it has been taken back.
fn consenting(cached: &Object, query: Query, view: &View) -> Seen<Option<Arc<Object>>> {
    let consents =
        |it: &&Arc<Object>| it.uid == cached.uid && !it.terminating && it.marks().scaled_down_after.is_some();
    Ok(view.list(&query)?.iter().find(consents).cloned())
}

fn by_name(object: &Object) -> Query {
    Query::named(&object.kind, object.namespace(), object.name(), Look::Live)
}

pub fn find(namespace: &str, view: &View) -> Seen<Found> {
    let (policies, catalog) = (view.all(&POLICY, Look::Cached)?, Catalog::read(view, Look::Live));
    let catalogued = OwnerKind::all(&catalog);
    let sets = annotated(&kinds::STATEFUL_SET, namespace, view)?;
    let (mut orders, mut is_idle) = (Vec::new(), sets.is_empty());
    for set in &sets {
        orders.extend(of_set(set, &catalogued, view)?);
    }
    // The operator watches these kinds already, so no other entry costs a watch.
    let watched = Sight::of(&policies, view).guarded;
    for kind in
        catalogued.iter().filter(|it| it.source().scale_down.is_some() && !it.names(&kinds::STATEFUL_SET))
    {
        let is_readable = |served: &&Kind| {
            let probe = view.read(&Query::new(served, Scope::Nothing, Look::Cached));
            !matches!(probe, Err(Unseen::NotServed { .. } | Unseen::Forbidden { .. }))
        };
        let Some(served) = watched.iter().filter(|served| kind.names(served)).find(is_readable) else {
            continue;
        };
        for owner in annotated(served, namespace, view)? {
            is_idle = false;
            orders.extend(of_operated(&owner, kind, view)?);
        }
    }
    // An owner's order takes the place of the one for its StatefulSet, which may be a copy.
    let orders = orders.into_iter().map(|order| {
        let after = catalog.unknown.as_ref().map_or(order.after, |unknown| Err(unknown.to_string()));
        (order.claim.uid.clone(), Order { after, ..order })
    });
    Ok(Found { orders: orders.collect(), is_idle })
}

fn of_set(cached: &Object, catalogued: &[OwnerKind], view: &View) -> Seen<Vec<Order>> {
    let Facts::Mounts(mounts) = &cached.facts else { return Ok(Vec::new()) };
    let stems = Vec::from_iter(mounts.stems.iter().map(|stem| format!("{stem}-")));
    let near = Query::new(&kinds::CLAIM, Scope::prefixed(&stems), Look::Cached).within(cached.namespace());
    let mut claims = view.list(&near)?.to_vec();
    claims.retain(|claim| !claim.terminating && has_shrunk_past(cached, claim));
    if claims.is_empty() {
        return Ok(Vec::new());
    }
    let found = policy::named(STATEFUL_SET_POLICY, view)?.filter(|found| !found.terminating);
    let policy = found.as_ref().and_then(|found| found.own::<Policy>());
    let program = policy.and_then(|policy| policy.program.as_ref().ok());
    let query =
        by_name(cached).reading(&program.map(|it| it.watched_owner_fields.clone()).unwrap_or_default());
    let Some(set) = consenting(cached, query, view)? else { return Ok(Vec::new()) };
    let is_governed = |program: &&policy::Program| {
        program.owner.kind == set.kind
            && program.owner.governs(&set, view) == Ok(true)
            && crate::owner::unconfirmed(program, &set) == Ok(None)
    };
    let program = program.filter(is_governed);
    let operated = set
        .parents
        .iter()
        .find(|parent| parent.controller || catalogued.iter().any(|kind| kind.names(&parent.kind)));
    let hold = match (program, operated) {
        // Whether that is asleep cannot be told from its StatefulSet.
        (_, Some(parent)) => Some(format!(
            "{set} is run by {} {}, which must have the annotation",
            parent.kind.name(),
            parent.name
        )),
        (None, _) => Some(format!("the policy {STATEFUL_SET_POLICY} does not govern {set}")),
        (Some(_), None) => found.as_deref().and_then(brake),
    };
    let is_its = |claim: &Object| {
        program.is_none_or(|program| {
            let mut selectors = program.delete_selectors().filter(|selector| selector.kind == claim.kind);
            selectors.any(|selector| selector.matches(&selector.bind_to(&set), claim, view) == Ok(true))
        })
    };
    claims.retain(|claim| has_shrunk_past(&set, claim) && is_its(claim));
    Ok(claims.into_iter().map(|claim| order(claim, &set, &set, hold.clone())).collect())
}

fn of_operated(cached: &Arc<Object>, kind: &OwnerKind, view: &View) -> Seen<Vec<Order>> {
    // Commands name an entry that does not compile.
    let Ok(known) = kind.compile() else { return Ok(Vec::new()) };
    let Some(owner) = consenting(cached, by_name(cached).reading(&known.owner_fields), view)? else {
        return Ok(Vec::new());
    };
    let operated = Operated { known, owner };
    let members = operated.claims(view, Look::Cached)?;
    let stems = members.iter().filter_map(|member| stem(member.claim.name())).map(Link::UsesClaimStem);
    let sets = view.list(
        &Query::new(&kinds::STATEFUL_SET, Scope::linked(stems), Look::Live).within(cached.namespace()),
    )?;
    let policies = policy::governing(&cached.kind, view)?;
    let rules = || policies.iter().filter_map(|policy| Some((policy, &policy.own::<Policy>()?.spec.rules)));
    // A policy that is being tried out does not stop one that is in force.
    let is_enforced = rules().any(|(_, rules)| rules.mode == Mode::Enforce);
    let braked =
        rules().filter(|(_, rules)| rules.suspend || !is_enforced).find_map(|(policy, _)| brake(policy));
    let mut orders = Vec::new();
    for member in members.iter().filter(|member| !member.claim.terminating) {
        if let Some(set) = sets.iter().find(|set| !set.terminating && has_shrunk_past(set, &member.claim)) {
            let hold = hold(&operated, member, view).unwrap_or_else(|unknown| Some(unknown.to_string()));
            orders.push(order(member.claim.clone(), set, &operated.owner, hold.or(braked.clone())));
        }
    }
    Ok(orders)
}

fn hold(operated: &Operated, member: &Member, view: &View) -> Seen<Option<String>> {
    let owner = &operated.owner;
    let Some(group) = operated.group_of(member) else {
        return Ok(Some(format!("it cannot be told whether {owner} has it")));
    };
    let asleep = operated.is_asleep()?.then(|| format!("{owner} is asleep"));
    let kept =
        operated.keeps_when_scaled(member)?.then(|| format!("a setting of {} keeps it", operated.operator()));
    let siblings = Query::new(&owner.kind, Scope::All, Look::Live).within(owner.namespace());
    let has_it = |other: &&Arc<Object>| {
        other.uid != owner.uid
            && Operated { owner: Arc::clone(other), ..operated.clone() }.has(&member.claim, view)
    };
    let siblings = view.list(&siblings.reading(&operated.known.owner_fields))?;
    let shared = siblings.iter().find(has_it).map(|other| format!("it also belongs to {other}"));
    Ok(group
        .spared
        .as_ref()
        .map(|why| format!("it {why}"))
        .or(operated.version_doubt())
        .or(asleep)
        .or(kept)
        .or(shared))
}

fn brake(object: &Object) -> Option<String> {
    let rules = &object.own::<Policy>()?.spec.rules;
    let observes = (rules.mode == Mode::Observe).then(|| format!("{object} only observes"));
    rules.suspend.then(|| format!("{object} is suspended")).or(observes)
}

fn order(claim: Arc<Object>, set: &Arc<Object>, owner: &Arc<Object>, hold: Option<String>) -> Order {
    let kept = [owner, set].into_iter().find(|it| it.keeps_all());
    let kept = kept.and_then(|it| Some(format!("{it} is {}", it.keep_mark()?)));
    let strangers =
        claim.parents.iter().filter(|parent| *parent.uid != *owner.uid && *parent.uid != *set.uid);
    // Under `whenScaled: Delete` Kubernetes hands a claim to its pod.
    let other = strangers.filter(|parent| parent.kind != *kinds::POD).find(|parent| parent.controller);
    let other = other.map(|parent| format!("it is controlled by {} {}", parent.kind.name(), parent.name));
    let given = owner.marks().scaled_down_after.as_deref().and_then(parse_duration);
    let given = given
        .ok_or_else(|| format!("{SCALED_DOWN_AFTER_ANNOTATION} on {owner} is not a duration such as 24h"));
    let after = hold.or(kept).or(other).map_or(given, Err);
    Order { claim, set: set.clone(), owner: owner.clone(), after }
}
