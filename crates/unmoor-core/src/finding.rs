//! Builds the entries and conditions of a status.

use jiff::Timestamp;
use unmoor_api::text::{escape, reorders};
use unmoor_api::{Condition, Finding, Reason, Time};

use crate::kind::Kind;
use crate::lookup::Unseen;
use crate::object::Object;

/// How many entries a list in a status shows.
pub const SHOWN: usize = 20;
/// Messages quote other programs, and a status must stay small enough to store.
const MESSAGE_BYTES: usize = 2048;

/// Makes a message fit for a status, which kubectl prints as it is.
pub fn shortened(mut message: String) -> String {
    if message.contains(reorders) {
        message = escape(&message, reorders);
    }
    if message.len() > MESSAGE_BYTES {
        message.truncate(message.floor_char_boundary(MESSAGE_BYTES));
        message.push('…');
    }
    message
}

pub fn named(reason: Reason, kind: &Kind, namespace: &str, name: &str, message: String) -> Finding {
    Finding {
        reason: reason.as_str().to_owned(),
        api_version: kind.api_version().to_owned(),
        kind: kind.name().to_owned(),
        namespace: namespace.to_owned(),
        name: name.to_owned(),
        message: shortened(message),
        since: None,
    }
}

pub fn about(reason: Reason, object: &Object, message: impl Into<String>) -> Finding {
    named(reason, &object.kind, object.namespace(), object.name(), message.into())
}

pub fn unseen(kind: &Kind, cause: &Unseen) -> Box<Finding> {
    let (reason, message) = match cause {
        Unseen::NotLoaded => (Reason::CouldNotLook, "not read yet".to_owned()),
        Unseen::Failed(error) => {
            (Reason::CouldNotLook, format!("could not be read, and is retried: {error}"))
        }
        Unseen::Forbidden { verb, resource } => (
            Reason::Forbidden,
            format!(
                "unmoor may not {verb} {resource}; grant it get, list and watch, \
                 as the roles from `unmoor rbac` and `unmoor rbac -f POLICY` do"
            ),
        ),
        Unseen::NotServed { served_as: Some(other) } => {
            (Reason::UnknownKind, format!("{kind} is not served; use apiVersion {other}"))
        }
        Unseen::NotServed { served_as: None } => (
            Reason::UnknownKind,
            format!("{kind} is not served; check the spelling, or install its CustomResourceDefinition"),
        ),
    };
    Box::new(named(reason, kind, "", "", message))
}

/// Says who holds a terminating object.
pub fn terminating(object: &Object) -> Finding {
    let message = if object.finalizers.is_empty() {
        "is being deleted; it goes when its grace period or its own cleanup ends".to_owned()
    } else {
        format!("is being deleted; it goes when its controllers remove {}", object.finalizers.join(", "))
    };
    about(Reason::Terminating, object, message)
}

/// Drops repeats, and keeps the order.
pub fn distinct(findings: Vec<Finding>) -> Vec<Finding> {
    let mut seen = foldhash::HashSet::default();
    let first: Vec<bool> =
        findings.iter().map(|finding| seen.insert((identity(finding), &finding.message))).collect();
    findings.into_iter().zip(first).filter_map(|(finding, first)| first.then_some(finding)).collect()
}

fn identity(finding: &Finding) -> [&str; 4] {
    [&finding.reason, &finding.kind, &finding.namespace, &finding.name]
}

/// The first `limit` entries, each with the time at which it was first reported.
pub fn dated(mut findings: Vec<Finding>, limit: usize, earlier: &[Finding], now: Timestamp) -> Vec<Finding> {
    findings.truncate(limit);
    for finding in &mut findings {
        let known = earlier.iter().find(|old| identity(old) == identity(finding));
        finding.since = known.and_then(|old| old.since.clone()).or(Some(whole_seconds(now)));
    }
    findings
}

/// The reason and message of a condition that sums up `findings`.
pub fn summary(findings: &[Finding]) -> Option<(&str, String)> {
    let (first, rest) = findings.split_first()?;
    let more = if rest.is_empty() { String::new() } else { format!(" (and {} more)", rest.len()) };
    Some((&first.reason, format!("{first}{more}")))
}

pub struct Conditions<'a> {
    pub earlier: &'a [Condition],
    pub generation: i64,
    pub now: Timestamp,
}

impl Conditions<'_> {
    pub fn make(&self, name: &str, holds: bool, (reason, message): (&str, String)) -> Condition {
        let status = if holds { "True" } else { "False" };
        let unchanged = self.earlier.iter().find(|old| old.type_ == name && old.status == status);
        Condition {
            type_: name.to_owned(),
            status: status.to_owned(),
            reason: reason.to_owned(),
            message,
            observed_generation: Some(self.generation),
            last_transition_time: unchanged
                .map_or(whole_seconds(self.now), |old| old.last_transition_time.clone()),
        }
    }
}

fn whole_seconds(time: Timestamp) -> Time {
    Time(Timestamp::from_second(time.as_second()).unwrap_or(time))
}

impl Unseen {
    pub fn explain(&self, kind: &Kind) -> String {
        unseen(kind, self).to_string()
    }
}
