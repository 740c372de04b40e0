//! The life of each object, rebuilt from the audit log.

use std::collections::BTreeMap;
use std::fmt;

use jiff::Timestamp;
use serde_json::Value;
use unmoor_sandbox::AuditEvent;

use crate::{is_unmoor, items, text};

pub struct History<'a>(Vec<Life<'a>>);

/// The writes that took effect on one UID, in the order in which they did.
pub struct Life<'a> {
    pub uid: &'a str,
    pub writes: Vec<&'a AuditEvent>,
    /// Writes that a dying API server never answered.
    doubtful: Vec<&'a AuditEvent>,
}

impl<'a> History<'a> {
    pub fn replay(log: &'a [AuditEvent]) -> History<'a> {
        let mut by_uid = BTreeMap::<_, Vec<_>>::new();
        for event in log.iter().filter(|event| succeeded(event) && event.resource != "events") {
            let uid = event.response["metadata"].get("uid").unwrap_or(&event.response["details"]["uid"]);
            by_uid.entry(text(uid)).or_default().push(event);
        }
        let life = |(uid, mut writes): (_, Vec<&'a AuditEvent>)| {
            // Writes do not always commit in their order of arrival.
            let version = |write: &AuditEvent| {
                text(&write.response["metadata"]["resourceVersion"]).parse::<u128>().ok()
            };
            writes.sort_by_key(|write| (removes(write), version(write)));
            let is_doubtful = |event: &&AuditEvent| event.code == 0 && same_name(event, writes[0]);
            Life { uid, doubtful: log.iter().filter(is_doubtful).collect(), writes }
        };
        History(by_uid.into_iter().map(life).collect())
    }

    pub fn all(&self) -> &[Life<'a>] {
        &self.0
    }

    pub fn of(&self, resource: &str) -> impl Iterator<Item = &Life<'a>> {
        self.0.iter().filter(move |life| life.first().resource == resource)
    }

    pub fn records_of(&self, owner: &Life) -> impl Iterator<Item = &Life<'a>> {
        self.of("teardowns").filter(|record| record.first().response["spec"]["owner"]["uid"] == owner.uid)
    }
}

impl<'a> Life<'a> {
    pub fn first(&self) -> &'a AuditEvent {
        self.writes[0]
    }

    /// The object as of a moment, or as it was last seen if it had gone by then.
    pub fn at(&self, moment: Timestamp) -> &'a Value {
        let known = self.writes.iter().rfind(|write| write.received <= moment && !removes(write));
        &known.unwrap_or(&self.first()).response
    }

    /// Each write by the operator, with the last version that the log has before it.
    pub fn operator_writes(&self) -> impl Iterator<Item = (&'a Value, &'a AuditEvent)> {
        let pairs = self.writes.windows(2).map(|pair| (&pair[0].response, pair[1]));
        pairs.filter(|(_, write)| is_unmoor(write))
    }

    /// Whether the write found a version after `logged`, which someone else's unanswered write may have made.
    pub fn follows_a_strangers_doubtful_write(&self, logged: &Value, write: &AuditEvent) -> bool {
        let since = self.writes.iter().find(|it| it.response == *logged).unwrap_or(&write).received;
        precondition(write, "resourceVersion") != Some(&logged["metadata"]["resourceVersion"])
            && self.doubtful.iter().any(|it| !is_unmoor(it) && (since..write.received).contains(&it.received))
    }

    /// The earliest moment at which it may have been deleted.
    pub fn deleted(&self) -> Option<Timestamp> {
        let deletes = self.writes.iter().chain(&self.doubtful).filter(|write| write.verb == "delete");
        deletes.map(|delete| delete.received).min()
    }

    pub fn was_deleted_by(&self, moment: Timestamp) -> bool {
        self.deleted().is_some_and(|deleted| deleted <= moment)
    }

    /// The write that removed it, or may have.
    pub fn removal(&self) -> Option<&'a AuditEvent> {
        let last = self.writes[self.writes.len() - 1];
        let may_remove =
            |write: &&AuditEvent| write.received > last.received && self.was_deleted_by(write.received);
        self.writes.iter().copied().find(|write| removes(write)).or(self
            .doubtful
            .iter()
            .copied()
            .find(may_remove))
    }

    pub fn was_gone_by(&self, moment: Timestamp) -> bool {
        self.removal().is_some_and(|removal| removal.received <= moment)
    }

    /// Whether it was created before `from`, and was still there at `to`.
    pub fn lasted(&self, from: Timestamp, to: Timestamp) -> bool {
        self.first().received < from && !self.was_gone_by(to)
    }

    pub fn has_doubtful_writes(&self) -> bool {
        !self.doubtful.is_empty()
    }
}

impl fmt::Display for Life<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.first().resource, self.first().name)
    }
}

pub fn succeeded(event: &AuditEvent) -> bool {
    (200..300).contains(&event.code)
}

pub fn same_name(a: &AuditEvent, b: &AuditEvent) -> bool {
    (&a.group, &a.resource, &a.namespace, &a.name) == (&b.group, &b.resource, &b.namespace, &b.name)
}

/// What a merge patch or a JSON patch says of a field of the metadata.
pub fn patched<'a>(patch: &'a Value, field: &str) -> Option<&'a Value> {
    let path = format!("/metadata/{field}");
    let operation = items(patch).iter().find(|operation| text(&operation["path"]).starts_with(&path));
    operation.map(|operation| &operation["value"]).or(patch["metadata"].get(field))
}

pub fn precondition<'a>(write: &'a AuditEvent, field: &str) -> Option<&'a Value> {
    match write.verb.starts_with("delete") {
        true => write.request["preconditions"].get(field),
        false => patched(&write.request, field),
    }
}

pub fn finalizers(object: &Value) -> Vec<&str> {
    items(&object["metadata"]["finalizers"]).iter().map(text).collect()
}

pub fn is_terminating(object: &Value) -> bool {
    !object["metadata"]["deletionTimestamp"].is_null()
}

fn removes(write: &AuditEvent) -> bool {
    let object = &write.response;
    let has_grace = object["metadata"]["deletionGracePeriodSeconds"].as_i64() > Some(0);
    (write.verb == "delete" || is_terminating(object)) && finalizers(object).is_empty() && !has_grace
}
