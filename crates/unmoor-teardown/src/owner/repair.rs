//! The only edits to a policy that a teardown takes once it has begun: repairs to what fails.

use std::sync::Arc;

use unmoor_api::{Finding, Reason, Repair, Rules, Stage, TeardownSpec};
use unmoor_core::{Look, Object};

use super::record::Record;
use super::survey::Surveys;
use super::{gate, presence};
use crate::policy::{Policy, Program};

pub fn can_mend(failure: &Finding) -> bool {
    [Reason::ExpressionFailed, Reason::UnknownKind, Reason::OutsideNamespace]
        .into_iter()
        .any(|reason| failure.is(reason))
}

/// The record with each failing selector and blocker replaced by the policy's, and the owner's fields
/// read again. `None` if that changes nothing.
pub fn repaired(record: &Record, surveys: &Surveys, policy: Option<&Arc<Object>>) -> Option<TeardownSpec> {
    let mut next = record.spec.clone();
    let checked = policy.and_then(|object| {
        Some((object.own::<Policy>()?, object.own::<Policy>()?.check(object, record.view).ok()?))
    });
    if let Some((policy, (program, kinds))) = checked {
        let found = gate::obstacles(record, Look::Live);
        for (rule, _) in next
            .rules
            .blockers
            .iter_mut()
            .zip(found)
            .filter(|(_, found)| found.iter().any(|o| can_mend(&o.finding)))
        {
            if let Some(mended) = policy.spec.rules.blockers.iter().find(|mended| mended.name == rule.name) {
                *rule = mended.clone();
            }
        }
        let Rules { stages, afterwards, .. } = &mut next.rules;
        let offered: Vec<&Stage> =
            policy.spec.rules.stages.iter().chain(&policy.spec.rules.afterwards).collect();
        for (stage, surveys) in stages.iter_mut().chain(afterwards).zip(&surveys.stages) {
            let Some(step) = offered.iter().position(|offered| offered.name == stage.name) else { continue };
            for (index, survey) in
                surveys.iter().enumerate().filter(|(_, survey)| survey.failures.iter().any(can_mend))
            {
                let fits = |mended: &&crate::selector::Selector| {
                    mended.id != survey.selector.id && mended.kind.same_objects(&survey.selector.kind)
                };
                let Some(mended) = program.stages[step].selectors.get(index).filter(fits) else { continue };
                stage.delete[index] = offered[step].delete[index].clone();
                let (from, to) = (survey.selector.id.to_string(), mended.id.to_string());
                next.repairs
                    .iter_mut()
                    .filter(|repair| repair.to == from)
                    .for_each(|repair| repair.to = to.clone());
                next.repairs.push(Repair { from, to });
            }
        }
        if next.rules != record.spec.rules {
            next.kinds.extend(kinds.into_iter().filter(|kind| !record.spec.kinds.contains(kind)));
        }
    }
    let program = Program::compile(&next.owner_selector, &next.rules).ok()?;
    match presence::of_record(&next, &program.watched_owner_fields, record.view).ok()?.owner {
        Some(owner) if presence::is_readable(&owner, &program) => {
            next.owner_fields = program.owner_fields.project(&owner.value()).into()
        }
        // A field that was never stored would read as absent.
        _ if !record.program.owner_fields.covers(&program.owner_fields) => return None,
        _ => {}
    }
    (next != *record.spec).then_some(next)
}
