//! What can be known of a policy only by asking the cluster.

use unmoor_api::{Finding, KnownKind, Reason};
use unmoor_core::{Look, Object, Seen, View, finding};

use super::{Policy, Program};
use crate::selector::{Namespaces, Selector};

impl Policy {
    /// Like [`Policy::check`], but `None` for a policy that is at fault itself, and so governs nothing new.
    pub fn in_force(&self, policy: &Object, view: &View) -> Seen<Option<(&Program, Vec<KnownKind>)>> {
        self.check(policy, view).map(Some).or_else(|problems| {
            let at_fault =
                |problem: &Finding| problem.is(Reason::InvalidPolicy) || problem.is(Reason::UnknownKind);
            let passing = (!problems.iter().any(at_fault)).then(|| problems.into_iter().next()).flatten();
            passing.map_or(Ok(None), |problem| Err(Box::new(problem)))
        })
    }

    /// The compiled policy and the kinds of its selectors, or why it cannot be used.
    pub fn check(&self, policy: &Object, view: &View) -> Result<(&Program, Vec<KnownKind>), Vec<Finding>> {
        let invalid = |message: &str| finding::about(Reason::InvalidPolicy, policy, message);
        let program = self.program.as_ref().map_err(|error| vec![invalid(error)])?;
        let (mut kinds, mut problems) = (Vec::new(), Vec::new());
        for selector in [&program.owner].into_iter().chain(program.selectors()) {
            match describe(selector, view) {
                Ok(kind) => kinds.push(kind),
                Err(mut problem) => {
                    problem.message = format!("{}: {}", selector.path, problem.message);
                    problems.push(*problem);
                }
            }
        }
        if let (true, Some((owner, selected))) = (problems.is_empty(), kinds.split_first()) {
            let deletes = |selector: &Selector| program.delete_selectors().any(|s| std::ptr::eq(s, selector));
            let scoped = [(&program.owner, owner)].into_iter().chain(program.selectors().zip(selected));
            for (selector, kind) in scoped {
                let confined = deletes(selector) && !program.allow_outside_namespace;
                if let Some(mistake) = scope_mistake(selector, kind, owner, confined) {
                    problems.push(invalid(&format!("{}: {mistake}", selector.path)));
                }
            }
        }
        kinds.sort_by(|a, b| (&a.api_version, &a.kind).cmp(&(&b.api_version, &b.kind)));
        kinds.dedup();
        if problems.is_empty() { Ok((program, kinds)) } else { Err(problems) }
    }
}

fn describe(selector: &Selector, view: &View) -> Seen<KnownKind> {
    let kind = &selector.kind;
    let info = view.describe(kind)?;
    // The group of a custom resource always has a dot.
    let definition =
        if kind.group().contains('.') { view.definition(&info.resource(kind), Look::Cached)? } else { None };
    Ok(KnownKind {
        api_version: kind.api_version().to_owned(),
        kind: kind.name().to_owned(),
        namespaced: info.namespaced,
        definition: definition.map(|definition| definition.name().to_owned()),
    })
}

fn scope_mistake(selector: &Selector, kind: &KnownKind, owner: &KnownKind, confined: bool) -> Option<String> {
    let name = &kind.kind;
    match (&selector.namespaces, kind.namespaced, owner.namespaced) {
        (Namespaces::Named(_) | Namespaces::Labelled(_), false, _) => {
            Some(format!("{name} is cluster-scoped; remove namespace and namespaceSelector"))
        }
        (Namespaces::Owners, true, false) => Some(format!(
            "the owner has no namespace, so say where to look for {name}: \
             namespace, namespaceSelector or allNamespaces: true"
        )),
        (Namespaces::Labelled(_) | Namespaces::All, _, true) | (_, false, true) if confined => Some(format!(
            "this deletes {name} outside the owner's namespace; that needs allowOutsideNamespace: true"
        )),
        _ => None,
    }
}
