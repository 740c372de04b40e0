//! Reads a record against the state of the cluster. [`super::writes`] checks what records store.

use std::sync::Arc;

use serde_json::Value;
use unmoor_api::names::TEARDOWN_FINALIZER;

use super::history::owners_ever_in;
use crate::cluster::mounts;
use crate::cluster::{Server, State, Stored, items, text};
use crate::policies::manifests::*;

pub struct Stage<'a> {
    pub kind: &'a str,
    pub delayed: bool,
    pub afterwards: bool,
}

/// The stages of a policy's or a record's spec.
pub fn stages(spec: &Value) -> impl Iterator<Item = Stage<'_>> {
    ["stages", "afterwards"].into_iter().flat_map(|list| {
        items(&spec[list]).map(move |stage| Stage {
            kind: text(&stage["delete"][0]["kind"]),
            delayed: (stage["delay"].as_str())
                .map_or(list == "afterwards" && stage["delete"][0]["kind"] == CLAIM, |delay| delay != "0s"),
            afterwards: list == "afterwards",
        })
    })
}

pub fn governs(policy: &Stored, owner: &Stored) -> bool {
    selects(&policy.spec()["owner"], owner)
}

pub fn selects(selector: &Value, owner: &Stored) -> bool {
    selector["matchLabels"].is_null() || owner.meta()["labels"]["governed"] == "yes"
}

pub fn users<'a>(state: &'a State, claim: &'a Stored) -> impl Iterator<Item = String> {
    let would_mount =
        |set: &Stored| !set.terminating && claim.name.starts_with(&format!("data-{}-", set.name));
    let pods = state.all(POD).filter(|pod| mounts(pod, claim));
    let users = pods.chain(state.all(STATEFUL_SET).filter(move |set| would_mount(set)));
    users.map(move |user| format!("{user} uses {claim}"))
}

/// Why an object stays, whoever its owners are.
pub fn protection(state: &State, child: &Stored) -> Option<String> {
    let doomed_volume = state.volume_of(&child.uid).filter(|volume| !volume.is_retained());
    let controller =
        child.parent_uid().and_then(|uid| state.by_uid(uid)).filter(|parent| !parent.terminating);
    let annotated =
        [child].into_iter().chain(doomed_volume.map(|volume| &**volume)).find(|o| o.is_annotated_keep());
    let annotated = annotated.map(|object| format!("{object} is annotated keep"));
    annotated.or(controller.map(|controller| format!("{controller} controls it")))
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub stored: &'a Arc<Stored>,
    pub spec: &'a Value,
    pub state: &'a State,
}

impl<'a> Record<'a> {
    pub fn new(state: &'a State, stored: &'a Arc<Stored>) -> Record<'a> {
        Record { stored, spec: stored.spec(), state }
    }

    /// Leaves out copies from a backup.
    pub fn all(state: &'a State) -> impl Iterator<Item = Record<'a>> {
        state.all(RECORD).map(|stored| Record::new(state, stored)).filter(|record| !record.is_copy())
    }

    pub fn is_copy(self) -> bool {
        self.spec["uid"].as_str().is_some_and(|uid| uid != self.stored.uid)
    }

    pub fn owner_uid(self) -> &'a str {
        text(&self.spec["owner"]["uid"])
    }

    pub fn owner(self) -> Option<&'a Arc<Stored>> {
        self.state.by_uid(self.owner_uid())
    }

    pub fn has_live_owner(self) -> bool {
        self.owner().is_some_and(|owner| !owner.terminating)
    }

    pub fn group(self) -> &'a str {
        text(&self.spec["ownerFields"]["spec"]["group"])
    }

    pub fn has_begun(self) -> bool {
        self.spec["startedAt"].is_string()
    }

    /// [`super::writes`] checks that a record says so only when its owner may go.
    pub fn is_released(self) -> bool {
        self.spec["releasedAt"].is_string()
    }

    pub fn has_held_owner(self) -> bool {
        self.owner().is_some_and(|owner| owner.has_finalizer(TEARDOWN_FINALIZER))
    }

    /// Its owner is gone or going, and neither held nor released by the operator.
    pub fn was_stripped(self) -> bool {
        !self.has_live_owner() && !self.has_held_owner() && !self.is_released()
    }

    pub fn outcome(self) -> Option<&'a str> {
        self.spec["finished"]["outcome"].as_str()
    }

    pub fn keeps_all(self) -> bool {
        self.spec["keep"].is_string()
    }

    pub fn enforces(self) -> bool {
        self.spec["mode"] == "Enforce"
    }

    pub fn status(self) -> &'a Value {
        &self.stored.json["status"]
    }

    /// The groups under which an object has been recorded.
    pub fn entries(self, uid: &str) -> impl Iterator<Item = &'a str> {
        let slices = self.state.all(SLICE).map(|slice| slice.spec()).filter(move |slice| {
            slice["teardown"] == self.stored.name
                && stages(self.spec).any(|stage| slice["kind"] == stage.kind)
                && items(&slice["objects"]).any(|entry| entry["uid"] == uid)
        });
        slices.map(|slice| text(&slice["ownerFields"]["spec"]["group"]))
    }

    pub fn holds(self, child: &Stored) -> bool {
        self.entries(&child.uid).any(|group| child.terminating || group == child.group())
    }

    pub fn matching(self, kind: &'a str) -> impl Iterator<Item = &'a Arc<Stored>> {
        self.state
            .all(kind)
            .filter(move |object| object.namespace() == HOME && object.group() == self.group())
    }

    pub fn unrecorded(self) -> impl Iterator<Item = &'a Arc<Stored>> {
        stages(self.spec)
            .flat_map(move |stage| self.matching(stage.kind))
            .filter(move |child| !self.holds(child))
    }

    /// The volumes that have outlived recorded claims.
    pub fn released_volumes(self) -> impl Iterator<Item = &'a Arc<Stored>> {
        self.state.all(VOLUME).filter(move |volume| {
            let claim = text(&volume.spec()["claimRef"]["uid"]);
            self.state.by_uid(claim).is_none() && self.entries(claim).next().is_some()
        })
    }

    pub fn blockers(self) -> Vec<String> {
        let mut found = Vec::new();
        let policy = self.state.get(POLICY, text(&self.spec["policy"]["name"]));
        if policy.map_or(self.spec, |policy| policy.spec())["suspend"] == true {
            found.push(format!("{} is suspended", self.stored));
        }
        for blocker in items(&self.spec["blockers"]) {
            if blocker["objects"].is_object() {
                found.extend(self.matching(LOCK).map(|lock| format!("{lock} blocks {}", self.stored)));
            } else {
                found.extend(self.matching(CLAIM).flat_map(|claim| users(self.state, claim)));
            }
        }
        found
    }

    /// What keeps the stage that deletes `kind` from being done.
    pub fn left_to_do(self, kind: &'a str, server: &Server) -> Vec<String> {
        // Who is last to let go of a shared object is checked at rest.
        let may_be_shared = |child: &Stored| {
            owners_ever_in(server, child.group()).iter().any(|uid| *uid != self.owner_uid())
                || server.log.iter().any(|change| {
                    change.object.kind == POLICY && self.spec["policy"]["name"] != change.object.name
                })
        };
        let newcomers = self.unrecorded().filter(|child| child.kind == kind && self.owner().is_some());
        let recorded = self.state.all(kind).filter(|child| {
            self.holds(child)
                && (child.terminating || (protection(self.state, child).is_none() && !may_be_shared(child)))
        });
        let volumes = self.released_volumes().filter(|volume| kind == CLAIM && !volume.is_retained());
        newcomers.chain(recorded).chain(volumes).map(|object| format!("{object} is still there")).collect()
    }
}
