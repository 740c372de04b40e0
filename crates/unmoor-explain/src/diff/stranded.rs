//! The claims that stay, and that their application no longer has.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::Value;
use unmoor_core::{Facts, Link, Look, Object, Query, Scope, kinds, stem, text};

use super::answer::{Diff, Item};
use super::change::{Change, Entry};
use super::claims::{holds_data, made_for, mounted_by, names_in, of_ordinals, size};
use super::deletes::Origin;
use super::losses::Gone;
use super::manifest::is_workload;
use super::removals::{self, Successors};
use super::survey::{Edit, Survey};
use crate::cluster::Cluster;
use crate::reference::Reference;

/// What has claims once the change is made.
struct Afterwards<'a> {
    /// Each as its namespace and name.
    mounted: HashSet<(&'a str, &'a str)>,
    /// The lowest ordinal of each StatefulSet's stem.
    stems: HashMap<(&'a str, &'a str), i64>,
    /// The UIDs of the claims of operators' new owners.
    adopted: HashSet<Box<str>>,
    /// The claims that the change creates from a snapshot or another claim.
    copies: HashSet<(&'a str, &'a str)>,
    /// The UIDs of the workloads that no longer speak for their claims.
    changed: HashSet<&'a str>,
    lenient: &'a Cluster<'a>,
}

impl<'a> Afterwards<'a> {
    fn new(
        change: &'a Change,
        survey: &'a Survey,
        gone: &'a Gone,
        lenient: &'a Cluster<'a>,
    ) -> Afterwards<'a> {
        let (mut mounted, mut stems) = (HashSet::default(), HashMap::default());
        for workload in
            change.entries.iter().filter(|entry| is_workload(&entry.kind)).filter_map(Entry::declared)
        {
            let Facts::Mounts(mounts) = &workload.facts else { continue };
            mounted.extend(mounts.claims.iter().map(|name| (workload.namespace(), &**name)));
            let first = mounts.ordinals.as_ref().map_or(0, |pods| pods.start);
            stems.extend(mounts.stems.iter().map(|stem| ((workload.namespace(), &**stem), first)));
        }
        let created = || survey.created.iter().filter_map(|entry| entry.declared());
        let owners = created().filter_map(|object| lenient.operators.as_given(object));
        let adopted = owners.flat_map(|owner| owner.claims(lenient.view, Look::Live).unwrap_or_default());
        let is_copy = |object: &&Arc<Object>| {
            object.claim().is_some()
                && ["dataSource", "dataSourceRef"].iter().any(|it| object.value()["spec"][it].is_object())
        };
        let changed = survey.edits.iter().map(|it| &it.live).chain(survey.removals.iter().map(|it| &it.live));
        Afterwards {
            mounted,
            stems,
            adopted: adopted.map(|member| member.claim.uid.clone()).collect(),
            copies: created().filter(is_copy).map(|claim| (claim.namespace(), claim.name())).collect(),
            changed: changed
                .chain(gone.others.iter().map(|(object, _)| object))
                .map(|object| &*object.uid)
                .collect(),
            lenient,
        }
    }

    fn uses(&self, claim: &Object) -> bool {
        let (namespace, name) = (claim.namespace(), claim.name());
        let by_ordinal = || {
            Some(
                name.rsplit('-').next()?.parse::<i64>().ok()?
                    >= *self.stems.get(&(namespace, stem(name)?))?,
            )
        };
        let by_others = || {
            [&kinds::DEPLOYMENT, &kinds::STATEFUL_SET, &kinds::DAEMON_SET].iter().any(|kind| {
                let users =
                    Query::new(kind, Scope::linked([Link::UsesClaim(name)]), Look::Live).within(namespace);
                self.lenient
                    .view
                    .list(&users)
                    .unwrap_or_default()
                    .iter()
                    .any(|user| !self.changed.contains(&*user.uid))
            })
        };
        self.mounted.contains(&(namespace, name))
            || by_ordinal() == Some(true)
            || self.adopted.contains(&claim.uid)
            || by_others()
    }

    /// Whether a workload gets a claim that it did not have, and that is empty.
    fn starts_empty(&self, before: &Object, after: &Object) -> bool {
        let makes_claims = matches!(&after.facts, Facts::Mounts(mounts) if !mounts.stems.is_empty());
        let has_data = |name: &str| {
            self.copies.contains(&(after.namespace(), name))
                || self
                    .lenient
                    .get(&kinds::CLAIM, after.namespace(), name)
                    .is_some_and(|claim| holds_data(&claim))
        };
        makes_claims || !gained(before, after).all(has_data)
    }
}

fn gained<'a>(before: &'a Object, after: &'a Object) -> impl Iterator<Item = &'a str> {
    names_in(after).iter().filter(|name| !names_in(before).contains(name)).map(String::as_str)
}

/// The path and the name of each claim template in an operator's owner.
fn templates_in(value: &Value, path: &str, is_template: bool) -> BTreeSet<(String, String)> {
    match value {
        Value::Array(all) => all.iter().flat_map(|item| templates_in(item, path, is_template)).collect(),
        Value::Object(_) if is_template => {
            [(path.to_owned(), value["metadata"]["name"].as_str().unwrap_or(text(&value["name"])).to_owned())]
                .into()
        }
        Value::Object(fields) => {
            let within = |(key, field): (&String, &Value)| {
                templates_in(field, &format!("{path}.{key}"), key.starts_with("volumeClaimTemplate"))
            };
            fields.iter().flat_map(within).collect()
        }
        _ => BTreeSet::new(),
    }
}

pub fn find<'a>(
    change: &'a Change,
    survey: &'a Survey,
    gone: &'a Gone,
    [cluster, lenient]: [&'a Cluster<'a>; 2],
    diff: &mut Diff,
) {
    let (afterwards, successors) =
        (Afterwards::new(change, survey, gone, lenient), Successors::among(&survey.created));
    let mut told = gone.claims.clone();
    let mut strand = |claims: Vec<Arc<Object>>, origin: &Origin, end: &str| {
        for claim in claims.iter().filter(|claim| !afterwards.uses(claim) && told.insert(claim.uid.clone())) {
            let item = Item::new(claim, size(claim), &origin.place, format!("{}; {end}", origin.change));
            let through =
                Vec::from_iter(Some(origin.object.clone()).filter(|object| *object != Reference::of(claim)));
            diff.stranded.push(Item { through, ..item }.advising(&origin.advice));
        }
    };
    for edit in survey.edits.iter().filter(|edit| is_workload(&edit.live.kind)) {
        let Edit { live, after, entry, .. } = edit;
        let stems = |set: &Object| {
            if let Facts::Mounts(it) = &set.facts {
                Some((it.stems.clone(), it.ordinals.clone()?.start))
            } else {
                None
            }
        };
        if stems(live) != stems(after) {
            let origin = Origin::new(
                live,
                entry.place(),
                "names its claims otherwise",
                "keep the names of its claim templates, and its first ordinal",
            );
            strand(of_ordinals(live, cluster), &origin, "its pods start without this data");
        }
        // One that moves to a claim which has data has lost nothing.
        let loses_some = names_in(live).iter().any(|name| !names_in(after).contains(name));
        if loses_some && (afterwards.starts_empty(live, after) || gained(live, after).next().is_none()) {
            let origin = Origin::new(
                live,
                entry.place(),
                "no longer mounts the claim",
                "keep the claimName, or give the new claim this one as its dataSource",
            );
            strand(mounted_by(live, cluster), &origin, "its pods start without this data");
        }
    }
    for edit in survey.edits.iter().filter(|edit| cluster.operators.has_entry(&edit.live.kind)) {
        let [before, after] =
            [&edit.live, &edit.after].map(|owner| templates_in(&owner.value()["spec"], "spec", false));
        for (path, name) in before.difference(&after) {
            let origin = Origin::new(
                &edit.live,
                edit.entry.place(),
                &format!("loses a claim template in {path}"),
                "keep that template and its name",
            );
            let mut claims = made_for(&edit.live, lenient);
            // Claims are named after their template, and nothing tells those of one without a name from the others'.
            claims.retain(|claim| {
                if name.is_empty() {
                    before.len() == 1
                } else {
                    claim.name().starts_with(&format!("{name}-"))
                }
            });
            strand(claims, &origin, "its pods start without this data");
        }
    }
    for removal in &survey.removals {
        let Some(successor) = successors.of(&removal.live).and_then(Entry::declared) else { continue };
        let is_clone = afterwards.copies.contains(&(successor.namespace(), successor.name()));
        let mut claims = if is_clone { Vec::new() } else { made_for(&removal.live, cluster) };
        if afterwards.starts_empty(&removal.live, successor) {
            claims.extend(mounted_by(&removal.live, cluster));
        }
        if !claims.is_empty() {
            strand(
                claims,
                &removals::origin(removal, &successors, change, lenient),
                "the new one starts on an empty volume",
            );
        }
    }
    for (object, origin) in &gone.others {
        strand(made_for(object, cluster), origin, "this claim stays behind, and nothing uses it");
    }
}
