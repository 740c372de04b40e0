//! Reads the API server's audit log.
//!
//! A client can see the effect of a write before the API server logs its completion, but never before
//! it logs its arrival. So a read takes the arrivals logged so far, and waits for their completions.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use crate::Error;

pub(crate) const FILE: &str = "audit.log";
pub(crate) const POLICY: &str = "\
apiVersion: audit.k8s.io/v1
kind: Policy
omitManagedFields: true
rules:
- {level: None, users: ['system:apiserver']}
- level: None
  resources:
  - {group: authentication.k8s.io}
  - {group: authorization.k8s.io}
  - {group: '', resources: [serviceaccounts/token]}
- {level: RequestResponse, verbs: [create, update, patch, delete, deletecollection]}
";

/// The API server ends every write within a minute.
const COMPLETION_TIMEOUT: Duration = Duration::from_secs(70);

/// One write, successful or not. Fields that do not apply are empty or null.
#[derive(Clone, Debug, PartialEq)]
pub struct AuditEvent {
    pub user: String,
    /// The controller manager's ends in the controller's name, such as `generic-garbage-collector`.
    pub user_agent: String,
    /// `create`, `update`, `patch`, `delete` or `deletecollection`.
    pub verb: String,
    pub group: String,
    pub resource: String,
    pub subresource: String,
    pub namespace: String,
    pub name: String,
    /// The HTTP status, or 0 if the API server was killed meanwhile: that write may have committed.
    pub code: u16,
    pub request: Value,
    pub response: Value,
    pub received: Timestamp,
    pub completed: Timestamp,
}

/// A position in the audit log. The default is its start.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct AuditCursor(u64);

#[derive(Clone)]
pub(crate) struct AuditLog {
    path: PathBuf,
    /// Writes that arrived before this point went to an API server that has since been killed.
    last_restart: AuditCursor,
}

impl AuditLog {
    pub(crate) fn new(dir: &Path) -> AuditLog {
        AuditLog { path: dir.join(FILE), last_restart: AuditCursor::default() }
    }

    /// Ends a line that the kill may have torn, so that the next API server starts on a new one.
    pub(crate) fn note_api_server_killed(&mut self) -> Result<(), Error> {
        let mut file = File::options().append(true).open(&self.path).map_err(unreadable)?;
        std::io::Write::write_all(&mut file, b"\n").map_err(unreadable)?;
        self.last_restart = self.end()?;
        Ok(())
    }

    pub(crate) fn end(&self) -> Result<AuditCursor, Error> {
        Ok(AuditCursor(fs::metadata(&self.path).map_err(unreadable)?.len()))
    }

    /// The writes whose arrival line starts in `from..to`, in that order. Blocks until they complete.
    pub(crate) fn read(&self, from: AuditCursor, to: AuditCursor) -> Result<Vec<AuditEvent>, Error> {
        let mut lines = Lines::open(&self.path, from)?;
        let mut events = Vec::new();
        let mut in_flight = HashMap::new();
        while lines.position < to || !in_flight.is_empty() {
            let start = lines.position;
            match serde_json::from_slice::<Entry>(&lines.next()?) {
                Ok(entry) if entry.stage != "RequestReceived" => {
                    if let Some(index) = in_flight.remove(&entry.id) {
                        events[index] = entry.into();
                    }
                }
                Ok(entry) if start < to => {
                    in_flight.insert(entry.id.clone(), events.len());
                    events.push(entry.into());
                }
                Ok(_) => {}
                // A cursor can point into a line that was being written, and a kill can tear one.
                Err(_) if start == from || start < self.last_restart => {}
                Err(error) => return Err(Error::Audit(format!("at byte {}: {error}", start.0))),
            }
            if lines.position == self.last_restart {
                in_flight.clear();
            }
        }
        // It is part of a read, and has no effect.
        events.retain(|event: &AuditEvent| {
            (event.resource.as_str(), event.name.as_str()) != ("teardownslices", "barrier")
        });
        Ok(events)
    }
}

/// Follows a growing file.
struct Lines {
    reader: BufReader<File>,
    position: AuditCursor,
    deadline: Instant,
}

impl Lines {
    fn open(path: &Path, position: AuditCursor) -> Result<Lines, Error> {
        let mut file = File::open(path).map_err(unreadable)?;
        file.seek(SeekFrom::Start(position.0)).map_err(unreadable)?;
        Ok(Lines { reader: BufReader::new(file), position, deadline: Instant::now() + COMPLETION_TIMEOUT })
    }

    fn next(&mut self) -> Result<Vec<u8>, Error> {
        let mut line = Vec::new();
        loop {
            self.reader.read_until(b'\n', &mut line).map_err(unreadable)?;
            if line.ends_with(b"\n") {
                self.position.0 += line.len() as u64;
                return Ok(line);
            }
            if Instant::now() > self.deadline {
                return Err(Error::Audit("a write arrived and never completed".into()));
            }
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

fn unreadable(error: std::io::Error) -> Error {
    Error::Audit(error.to_string())
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Entry {
    #[serde(rename = "auditID")]
    id: String,
    stage: String,
    verb: String,
    user: Value,
    user_agent: String,
    object_ref: Value,
    response_status: Value,
    request_object: Value,
    response_object: Value,
    request_received_timestamp: Timestamp,
    stage_timestamp: Timestamp,
}

impl From<Entry> for AuditEvent {
    fn from(entry: Entry) -> AuditEvent {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        // A name made from `generateName` appears only in the response.
        let name = entry.object_ref.get("name").unwrap_or(&entry.response_object["metadata"]["name"]);
        AuditEvent {
            user: text(&entry.user["username"]),
            user_agent: entry.user_agent,
            verb: entry.verb,
            group: text(&entry.object_ref["apiGroup"]),
            resource: text(&entry.object_ref["resource"]),
            subresource: text(&entry.object_ref["subresource"]),
            namespace: text(&entry.object_ref["namespace"]),
            name: text(name),
            code: u16::deserialize(&entry.response_status["code"]).unwrap_or(0),
            request: entry.request_object,
            response: entry.response_object,
            received: entry.request_received_timestamp,
            completed: entry.stage_timestamp,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn append(log: &AuditLog, text: &str) {
        let mut file = File::options().create(true).append(true).open(&log.path).unwrap();
        std::io::Write::write_all(&mut file, text.as_bytes()).unwrap();
    }

    fn arrive(log: &AuditLog, name: &str) {
        let entry = json!({"auditID": name, "stage": "RequestReceived", "objectRef": {"name": name}});
        append(log, &format!("{entry}\n"));
    }

    fn complete(log: &AuditLog, name: &str) {
        let entry = json!({"auditID": name, "stage": "ResponseComplete", "objectRef": {"name": name},
            "responseStatus": {"code": 200}});
        append(log, &format!("{entry}\n"));
    }

    fn outcomes(log: &AuditLog, from: AuditCursor, to: AuditCursor) -> Vec<String> {
        log.read(from, to).unwrap().iter().map(|event| format!("{} {}", event.name, event.code)).collect()
    }

    #[test]
    fn a_write_belongs_to_the_range_in_which_it_arrived() {
        let dir = tempfile::tempdir().unwrap();
        let log = AuditLog::new(dir.path());
        arrive(&log, "slow");
        arrive(&log, "fast");
        complete(&log, "fast");
        let cursor = log.end().unwrap();
        arrive(&log, "late");
        complete(&log, "slow");
        complete(&log, "late");
        assert_eq!(outcomes(&log, AuditCursor::default(), cursor), ["slow 200", "fast 200"]);
        assert_eq!(outcomes(&log, cursor, log.end().unwrap()), ["late 200"]);
    }

    #[test]
    fn a_write_cut_short_by_a_restart_has_code_zero() {
        let dir = tempfile::tempdir().unwrap();
        let mut log = AuditLog::new(dir.path());
        arrive(&log, "cut");
        append(&log, r#"{"auditID": "cut", "sta"#);
        log.note_api_server_killed().unwrap();
        arrive(&log, "next");
        complete(&log, "next");
        assert_eq!(outcomes(&log, AuditCursor::default(), log.end().unwrap()), ["cut 0", "next 200"]);
    }
}
