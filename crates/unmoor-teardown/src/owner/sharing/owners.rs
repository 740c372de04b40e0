//! The say of owners that match an object, whether or not they have recorded it.

use std::sync::Arc;

use unmoor_api::Reason;
use unmoor_core::{Look, Object, Objects, Owner, Query, Scope, Seen, View, finding};

use super::{Poll, Say, belongs_to, find_selector, with_record};
use crate::owner::facts::TEARDOWN;
use crate::owner::presence;
use crate::owner::record::{self, Record};
use crate::policy;
use crate::policy::{Policy, Program};
use crate::selector::{Namespaces, Selector};

/// The rules by which owners are matched with objects.
#[derive(Clone, Copy)]
enum Rules<'a> {
    Of(&'a Object),
    /// The record's own, whose policy has since changed. `edited` is what is now in force for the same owners.
    Recorded {
        edited: Option<&'a Program>,
    },
}

impl Poll<'_> {
    pub(super) fn ask_owners(&mut self, objects: &[&Arc<Object>]) -> Seen<()> {
        let Record { spec, program, view, .. } = self.record;
        let mut ours = None;
        let policies = policy::deleting(&objects[0].kind, view)?;
        for policy in policies.iter().filter(|policy| !policy.terminating) {
            let Some(program) = policy.own::<Policy>().and_then(Policy::program_or_outline) else { continue };
            self.ask_by(Rules::Of(policy), policy.name(), program, objects);
            ours = ours.or((policy.name() == spec.policy.name).then_some(policy));
        }
        // A teardown goes on by the rules that it began with, so those must go on sparing other owners.
        if !ours.is_some_and(|it| *it.uid == spec.policy.uid && it.generation == spec.policy.generation) {
            let edited = (ours.and_then(|it| it.own::<Policy>()?.in_force(it, view).ok()?))
                .map(|(edited, _)| edited)
                .filter(|edited| edited.owner.kind.same_objects(&program.owner.kind));
            self.ask_by(Rules::Recorded { edited }, &spec.policy.name, program, objects);
        }
        Ok(())
    }

    fn ask_by(&mut self, rules: Rules, policy: &str, program: &Program, objects: &[&Arc<Object>]) {
        for selector in program.delete_selectors().filter(|it| it.kind.same_objects(&objects[0].kind)) {
            // A policy that cannot be looked into holds up only what it could match at all.
            let candidates = selector.could_match(objects);
            if !candidates.is_empty()
                && let Err(mut unknown) = self.ask_by_selector(rules, policy, program, selector, &candidates)
            {
                unknown.message =
                    format!("{} (policy {policy} may select the same objects)", unknown.message);
                candidates.iter().for_each(|object| self.note(object, Say::Wait((*unknown).clone())));
            }
        }
    }

    fn ask_by_selector(
        &mut self,
        rules: Rules,
        policy: &str,
        program: &Program,
        selector: &Selector,
        objects: &[&Object],
    ) -> Seen<()> {
        let Record { spec, view, .. } = self.record;
        let is_broken = match rules {
            Rules::Of(policy) => {
                policy.own::<Policy>().map(|it| it.in_force(policy, view)).transpose()?.flatten().is_none()
            }
            Rules::Recorded { .. } => false,
        };
        // With no such owners, or no namespace to look in, not even a mended expression would select anything.
        let needs_home =
            matches!(selector.namespaces, Namespaces::Owners) && !objects[0].namespace().is_empty();
        let served = view.as_served(&program.owner.kind);
        match view.describe(&served) {
            Err(unknown) if unknown.is(Reason::UnknownKind) => return Ok(()),
            Ok(owners) if needs_home && !owners.namespaced => return Ok(()),
            _ => {}
        }
        // Another version may keep a field elsewhere, so a selector that does not match there proves nothing.
        let may_misread =
            served != program.owner.kind && !selector.owner_fields.beyond_identity().only_metadata();
        let misread = |object: &Object| {
            let message = format!("{} reads a version of the owner that is no longer served", selector.path);
            Box::new(finding::about(Reason::ExpressionFailed, object, message))
        };
        let is_ours = policy == spec.policy.name;
        for owner in possible_owners(program, selector, objects[0].namespace(), view)?.iter() {
            if (is_ours || is_broken) && *owner.uid == spec.owner.uid {
                continue;
            }
            let bound = selector.bind_to(owner);
            let matched = objects.iter().map(|object| match selector.matches(&bound, object, view) {
                Ok(false) if may_misread => (object, Err(misread(object))),
                matches => (object, matches),
            });
            let mut matched: Vec<_> = matched.filter(|(_, matches)| *matches != Ok(false)).collect();
            // An owner that has not opted in has agreed to lose nothing, so what it surely matches is its own too.
            if !matched.is_empty() && program.owner.governs(owner, view) == Ok(false) {
                let has_a_say = may_hold(&program.owner.would_govern_with_label(owner, view));
                matched.retain(|(_, matches)| has_a_say && may_hold(matches));
            }
            if matched.is_empty() {
                continue;
            }
            // The list of owners wakes nobody, so one that has a say is read by name too.
            view.get(&owner.kind, owner.namespace(), owner.name(), Look::Cached)?;
            let say = self.say_of_owner(owner, policy, selector)?;
            for (object, matches) in matched {
                match matches {
                    Ok(_) if is_broken && !matches!(say, Say::Allow) => {
                        let message = format!(
                            "may have {object} too, but TeardownPolicy {policy} is not ready; mend or delete that"
                        );
                        self.note(object, Say::Wait(finding::about(Reason::Shared, owner, message)));
                    }
                    Ok(_) => self.note(object, say.clone()),
                    Err(unknown) if !unknown.is(Reason::ExpressionFailed) => {
                        self.note(object, Say::Wait(*unknown))
                    }
                    // Whatever the expression would have said, this owner does not object.
                    Err(_) if matches!(say, Say::Allow) => {}
                    Err(failure) => {
                        let failure = &failure.message;
                        let cause = match rules {
                            Rules::Of(_) => {
                                format!("under policy {policy} {failure}; mend that, or what it reads")
                            }
                            // An edit is how a failing expression is mended, if the new rules cover the object too.
                            Rules::Recorded { edited: Some(edited) } if self.is_ours_by(edited, object) => {
                                continue;
                            }
                            Rules::Recorded { .. } => format!(
                                "under the rules that this teardown began with {failure}; mend what that reads, \
                                 mark the object to be kept, or abandon the teardown"
                            ),
                        };
                        let message = format!("may have {object} too, but {cause}");
                        self.note(object, Say::Wait(finding::about(Reason::Shared, owner, message)));
                    }
                }
            }
        }
        Ok(())
    }

    /// Whether `program` surely selects `object` for this record's owner.
    fn is_ours_by(&self, program: &Program, object: &Object) -> bool {
        let Record { spec, view, .. } = self.record;
        let (kind, fields) = (&program.owner.kind, &program.watched_owner_fields);
        let Ok(found) = presence::find(&self.record.owner(), kind, fields, None, view) else { return false };
        let (owner, known) = match found.owner {
            Some(owner) => (owner.value(), fields),
            None => (spec.owner_fields.value(), &self.record.program.owner_fields),
        };
        // A field that was never stored would read as absent.
        let selectors = program.delete_selectors().filter(|it| known.covers(&it.owner_fields));
        selectors.filter(|it| it.kind.same_objects(&object.kind)).any(|selector| {
            selector.matches(&selector.bind(&owner, &spec.owner.namespace), object, view) == Ok(true)
        })
    }

    fn say_of_owner(&mut self, owner: &Object, policy: &str, selector: &Selector) -> Seen<Say> {
        let view = self.record.view;
        let mut say = if *owner.uid == self.record.spec.owner.uid { Say::Allow } else { belongs_to(owner) };
        if owner.terminating
            && let Some(other) =
                view.get(&TEARDOWN, "", &record::name(policy, &Owner::of(owner)), Look::Live)?
        {
            with_record(&other, view, |other| {
                let step = find_selector(other, &selector.id.to_string()).map(|(step, _)| step);
                say = self.say_of(other, step.unwrap_or(0))?;
                Ok(())
            })?;
        }
        Ok(say)
    }
}

/// An expression that fails is a no here, but not being able to look is not.
fn may_hold(matches: &Seen<bool>) -> bool {
    matches.as_ref().map_or_else(|unknown| !unknown.is(Reason::ExpressionFailed), |holds| *holds)
}

/// The owners whose `selector` could reach into `namespace`.
fn possible_owners(program: &Program, selector: &Selector, namespace: &str, view: &View) -> Seen<Objects> {
    let kind = &view.as_served(&program.owner.kind);
    // An owner wakes us through the slice that it is about to get.
    let everywhere = Query {
        quiet: true,
        ..Query::new(kind, Scope::All, Look::Live).reading(&program.watched_owner_fields)
    };
    let namespaced = view.describe(kind)?.namespaced;
    let stays_home = matches!(selector.namespaces, Namespaces::Owners) || !program.allow_outside_namespace;
    let query = if namespaced && stays_home { everywhere.within(namespace) } else { everywhere };
    view.list(&query)
}
