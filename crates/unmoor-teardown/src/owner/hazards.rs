//! Where a policy's order and Kubernetes' own clash.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use unmoor_api::{Finding, Reason};
use unmoor_core::{Look, Object, Obstacle, Uses, finding, kinds, lineage};

use super::record::Record;
use super::survey::Surveys;

#[derive(Default)]
pub struct Hazards {
    /// What the garbage collector or a namespace's deletion may take out of turn, and then what may be
    /// left behind. Only the first few objects are named.
    pub warnings: Vec<Finding>,
    /// The first of all objects that a foreground delete of the owner would take out of turn.
    pub taken_by_foreground: Option<Arc<Object>>,
}

/// When each recorded object is due to go.
pub struct Schedule<'a> {
    record: &'a Record<'a>,
    surveys: &'a Surveys<'a>,
    steps: HashMap<&'a str, usize>,
    /// The owner's dependents stay until the owner has gone.
    dependents_wait: bool,
    owner_is_live: bool,
}

impl<'a> Schedule<'a> {
    pub fn new(record: &'a Record<'a>, surveys: &'a Surveys<'a>, owner: Option<&Object>) -> Schedule<'a> {
        let mut steps = HashMap::default();
        for (step, survey) in surveys.iter() {
            for member in survey.present.iter().filter(|member| member.object.keep.is_none()) {
                steps.entry(&*member.object.uid).or_insert(step);
            }
        }
        Schedule {
            record,
            surveys,
            steps,
            dependents_wait: owner.is_some_and(|owner| !owner.has_finalizer("foregroundDeletion")),
            owner_is_live: owner.is_some_and(|owner| !owner.terminating),
        }
    }

    /// The stage that is due to delete an object.
    pub fn step_of(&self, object: &Object) -> Option<usize> {
        self.steps.get(&*object.uid).copied()
    }

    /// Turns obstacles into findings, and marks those that cannot clear while they hold up `step`
    /// (`None`: every stage).
    pub fn explain(&self, obstacles: Vec<Obstacle>, step: Option<usize>) -> Vec<Finding> {
        // Following ownerReferences takes lookups, so only those that may be shown are followed.
        let mut followed = 0;
        let explain = |Obstacle { mut finding, object }| {
            let stays = |object: &Object| !object.terminating || *object.uid == self.record.spec.owner.uid;
            if let Some(object) = object.filter(|object| stays(object) && followed < finding::SHOWN) {
                followed += 1;
                if let Some(why) = self.deadlock(&object, step) {
                    finding.reason = Reason::WouldDeadlock.as_str().to_owned();
                    finding.message = format!("{}; {why}", finding.message);
                }
            }
            finding
        };
        obstacles.into_iter().map(explain).collect()
    }

    fn deadlock(&self, obstacle: &Arc<Object>, step: Option<usize>) -> Option<String> {
        let owner = &self.record.spec.owner.uid;
        if *obstacle.uid == *owner {
            let while_held = step.is_none_or(|step| step < self.record.program.held_stages);
            return while_held.then(|| "it is the owner, which this holds, so use afterwards".to_owned());
        }
        let line = lineage::ancestors(obstacle, owner, self.record.view).uids;
        let due = line
            .iter()
            .map(String::as_str)
            .chain([&*obstacle.uid])
            .filter_map(|uid| self.steps.get(uid))
            .min();
        match due {
            Some(due) if Some(*due) <= step => None,
            _ if line.contains(owner) && !self.dependents_wait => None,
            _ if line.contains(owner) => Some(match step {
                Some(_) => "it goes only after the owner has, so move this stage to afterwards".to_owned(),
                None => {
                    "it goes only after the owner has, so delete it first, or use afterwards and no blocker"
                        .to_owned()
                }
            }),
            Some(due) => {
                Some(format!("it goes only in the later stage {}", self.record.program.stages[*due].name))
            }
            None => None,
        }
    }

    /// The deadlocks that the stages would run into, seen while the owner is still alive.
    pub fn deadlocks(&self) -> Vec<Finding> {
        let mut found = Vec::new();
        for (step, survey) in self.surveys.iter().filter(|(step, _)| *step < self.record.program.held_stages)
        {
            let doomed = || {
                survey
                    .present
                    .iter()
                    .map(|member| &member.object)
                    .filter(|object| self.step_of(object).is_some())
            };
            let users = Uses::find(doomed(), self.record.view, Look::Cached);
            let obstacles =
                doomed().flat_map(|used| users.of(used).iter().map(|user| Obstacle::user(user, used)));
            found.extend(
                self.explain(obstacles.collect(), Some(step))
                    .into_iter()
                    .filter(|f| f.is(Reason::WouldDeadlock)),
            );
        }
        found
    }

    pub fn hazards(&self) -> Hazards {
        let Record { spec, program, view, .. } = self.record;
        let (mut warnings, mut namespaces, mut taken_by_foreground) = (Vec::new(), BTreeSet::new(), None);
        for (step, survey) in self.surveys.iter() {
            let has_to_wait =
                step > 0 || !program.blockers.is_empty() || !program.stages[step].delay.is_zero();
            for object in
                survey.present.iter().map(|member| &member.object).filter(|object| !object.terminating)
            {
                namespaces.insert(object.namespace());
                if object.keep.is_some() && step + 1 < program.stages.len() && warnings.len() < finding::SHOWN
                {
                    let message = "is kept, and the later stages run although it is still there";
                    warnings.push(finding::about(Reason::KeepAnnotation, object, message));
                }
                let is_full = warnings.len() >= finding::SHOWN;
                if object.parents.is_empty() || (is_full && taken_by_foreground.is_some()) {
                    continue;
                }
                let line = lineage::ancestors(object, &spec.owner.uid, view);
                let kept = object.keep.is_some() || spec.keep.is_some();
                let earlier = line
                    .uids
                    .iter()
                    .filter_map(|uid| self.steps.get(&**uid))
                    .find(|due| **due < step || kept);
                let message = match earlier {
                    Some(due) => format!(
                        "depends on an object of stage {}, and goes with it",
                        program.stages[*due].name
                    ),
                    None if !line.uids.contains(&spec.owner.uid) => {
                        warnings.extend(line.unknown.into_iter().filter(|_| !is_full));
                        continue;
                    }
                    None if kept => {
                        "depends on the owner, so any delete but an orphaning one takes it".to_owned()
                    }
                    None if has_to_wait || object.claim().is_some() => {
                        taken_by_foreground.get_or_insert_with(|| object.clone());
                        "depends on the owner, so a foreground delete takes it at once".to_owned()
                    }
                    None => continue,
                };
                let message = format!("{message}; remove its ownerReference");
                warnings
                    .extend((!is_full).then(|| finding::about(Reason::GarbageCollected, object, message)));
            }
        }
        for name in namespaces.into_iter().filter(|name| !name.is_empty()) {
            if let Ok(Some(namespace)) = view.get(&kinds::NAMESPACE, "", name, Look::Cached)
                && namespace.terminating
            {
                let message = "is being deleted, and takes what is in it whatever the order or keep";
                warnings.insert(0, finding::about(Reason::NamespaceDeleted, &namespace, message));
            }
        }
        if self.owner_is_live {
            warnings.extend(self.surveys.iter().filter_map(|(_, survey)| survey.no_match()));
        }
        Hazards { warnings: finding::distinct(warnings), taken_by_foreground }
    }
}
