//! A record's identity, and the lookups that go by what it has stored.

use jiff::Timestamp;
use unmoor_api::names::TEARDOWN_LABEL;
use unmoor_api::{
    Finding, Finished, KnownKind, LabelOperator, MicroTime, Outcome, Reason, TeardownSpec, readable_duration,
};
use unmoor_core::{Action, Key, Kind, Look, Object, Objects, Owner, Query, Scope, Seen, View, finding};

use super::facts::{AsRecord, SLICE};
use super::presence;
use super::presence::Presence;
use crate::policy::Program;
use crate::selector::{Bound, Selector};

pub struct Record<'a> {
    pub name: &'a str,
    pub spec: &'a TeardownSpec,
    pub program: &'a Program,
    pub view: &'a View<'a>,
}

/// The same for every operator, and short enough for a label.
pub fn name(policy: &str, owner: &Owner) -> String {
    let readable = format!("{policy}-{}", owner.name).to_ascii_lowercase();
    let readable: String =
        readable.chars().take(46).map(|c| if c.is_ascii_alphanumeric() { c } else { '-' }).collect();
    format!("{}-{}", readable.trim_end_matches('-'), Key::of(policy).and(&owner.uid))
}

pub fn is_restored(record: &Object) -> bool {
    record.record().and_then(|spec| spec.uid.as_deref()).is_some_and(|uid| *uid != *record.uid)
}

pub fn finish(record: &Object, spec: &TeardownSpec, outcome: Outcome, now: Timestamp) -> Action {
    Action::set_spec(
        record,
        &TeardownSpec { finished: Some(Finished { outcome, at: MicroTime(now) }), ..spec.clone() },
    )
}

pub fn slices(record: &str, view: &View, look: Look) -> Seen<Objects> {
    view.list(&Query::new(&SLICE, Scope::All, look).labelled(TEARDOWN_LABEL, LabelOperator::In, record))
}

impl Record<'_> {
    pub fn owner(&self) -> Owner {
        Owner::from(&self.spec.owner)
    }

    pub fn about_owner(&self, reason: Reason, message: String) -> Finding {
        let owner = self.owner();
        finding::named(reason, &owner.kind, &owner.namespace, &owner.name, message)
    }

    pub fn presence(&self) -> Seen<Presence> {
        presence::of_record(self.spec, &self.program.watched_owner_fields, self.view)
    }

    fn known(&self, kind: &Kind) -> Option<&KnownKind> {
        self.spec
            .kinds
            .iter()
            .find(|known| known.kind == kind.name() && known.api_version == kind.api_version())
    }

    pub fn namespaced(&self, kind: &Kind) -> bool {
        self.known(kind).is_none_or(|known| known.namespaced)
    }

    pub fn list(&self, query: &Query) -> Seen<Objects> {
        self.view
            .list_defined_by(query, self.known(&query.kind).and_then(|known| known.definition.as_deref()))
    }

    /// Fills in the owner's fields as the record has them now.
    pub fn bind(&self, selector: &Selector) -> Seen<Bound> {
        let bound = selector.bind(&self.spec.owner_fields.value(), &self.spec.owner.namespace);
        match bound.failure {
            Some(failure) => Err(Box::new(self.about_owner(Reason::ExpressionFailed, failure))),
            None => Ok(bound),
        }
    }

    /// Whether a slice's selector is `selector`, or was repaired into it.
    pub fn is_selector(&self, id: &str, selector: &Selector) -> bool {
        let wanted = selector.id.to_string();
        id == wanted || self.spec.repairs.iter().any(|repair| repair.from == id && repair.to == wanted)
    }

    /// The time before which a stage deletes nothing. `None` while its clock has not started.
    pub fn deadline(&self, step: usize) -> Option<Timestamp> {
        let start =
            if step < self.program.held_stages { &self.spec.started_at } else { &self.spec.owner_gone_at };
        start.as_ref()?.0.saturating_add(self.program.stages.get(step)?.delay).ok()
    }

    /// The wait for a stage's delay, unless that is over.
    pub fn delay(&self, step: usize) -> Option<Finding> {
        let stage = &self.program.stages[step];
        let wait = match self.deadline(step) {
            Some(deadline) if deadline > self.view.inputs.now => format!("is delayed until {deadline:.0}"),
            None if !stage.delay.is_zero() => format!("has a delay of {}", readable_duration(stage.delay)),
            _ => return None,
        };
        Some(self.about_owner(Reason::Delayed, format!("stage {} {wait}", stage.name)))
    }
}

/// Clusters store these values. Another name would make a second record, and another selector id
/// would make a record forget all that it holds.
#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_records_name_never_changes() {
        let (namespace, uid) = ("shop".into(), "41445a43-aec0-4acd-9b98-de3f8bd17368".into());
        let owner = Owner { kind: Kind::new("a.io/v1", "A"), namespace, name: "Db:main".into(), uid };
        assert_eq!(name("zalando-postgres", &owner), "zalando-postgres-db-main-5f74d03cd39e1a72");
        assert_eq!(name(&"p".repeat(63), &owner).len(), 63);
    }

    #[test]
    fn a_selectors_id_never_changes() {
        let source = serde_json::from_value(serde_json::json!({
            "apiVersion": "v1",
            "kind": "PersistentVolumeClaim",
            "matchLabels": {"cluster-name": "${owner.metadata.name}"},
            "where": "true",
        }));
        assert_eq!(
            Selector::compile(&source.unwrap(), String::new()).unwrap().id.to_string(),
            "6342bcdceb902a8c"
        );
    }
}
