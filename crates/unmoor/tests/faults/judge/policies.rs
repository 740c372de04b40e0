//! What the scenarios' policies mean, written without their selectors or expressions.

use jiff::Timestamp;
use serde_json::Value;

use super::history::{History, Life, finalizers};
use super::{CLAIMS, FINALIZER, VOLUMES};
use crate::{is_unmoor, items, text};

pub struct Policy {
    /// The plural of the owner's kind.
    pub owners: &'static str,
    blockers: &'static [Selector],
    pub stages: &'static [Selector],
    pub afterwards: &'static [Selector],
}

pub struct Selector {
    resource: &'static str,
    matches: fn(object: &Value, owner: &Value) -> bool,
}

const ALL: &[Policy] = &[
    Policy {
        owners: "postgresqls",
        blockers: &[],
        stages: &[],
        afterwards: &[Selector {
            resource: CLAIMS,
            matches: |claim, db| {
                namespace(claim) == namespace(db)
                    && label(claim, "application") == "spilo"
                    && label(claim, "cluster-name") == name(db)
            },
        }],
    },
    Policy {
        owners: "managedfusionofferings",
        blockers: &[Selector {
            resource: VOLUMES,
            matches: |volume, _| text(&volume["spec"]["csi"]["driver"]).ends_with(".csi.ceph.com"),
        }],
        stages: &[
            Selector {
                resource: "storageclassclaims",
                matches: |claim, offering| claim["spec"]["storageClient"]["namespace"] == namespace(offering),
            },
            Selector {
                resource: "storageclients",
                matches: |client, offering| {
                    namespace(client) == namespace(offering) && name(client) == "ocs-storageclient"
                },
            },
        ],
        afterwards: &[],
    },
    Policy {
        owners: "lustrefilesystems",
        blockers: &[Selector {
            resource: "pods",
            matches: |pod, lustre| {
                mounts(pod, &format!("{}-{}-readwritemany-pvc", name(lustre), namespace(pod)))
            },
        }],
        stages: &[],
        afterwards: &[],
    },
    Policy {
        owners: "tenants",
        blockers: &[],
        stages: &[Selector {
            resource: CLAIMS,
            matches: |claim, tenant| {
                namespace(claim) == namespace(tenant)
                    && label(claim, "application") == "tenants"
                    && !label(claim, name(tenant)).is_empty()
            },
        }],
        afterwards: &[],
    },
];

/// An object that a policy governs.
#[derive(Clone, Copy)]
pub struct Owner<'a> {
    pub life: &'a Life<'a>,
    pub policy: &'static Policy,
    history: &'a History<'a>,
}

pub fn owners<'a>(history: &'a History<'a>) -> impl Iterator<Item = Owner<'a>> {
    ALL.iter()
        .flat_map(move |policy| history.of(policy.owners).map(move |life| Owner { life, policy, history }))
}

impl<'a> Owner<'a> {
    /// The first stage that selects this version of an object. `afterwards` counts on from `stages`.
    pub fn stage_of(&self, life: &Life, version: &Value) -> Option<usize> {
        let mut stages = self.policy.stages.iter().chain(self.policy.afterwards);
        stages.position(|stage| self.selects(stage, life, version))
    }

    /// Whether someone else had taken unmoor's finalizer from it by `moment`, for good.
    pub fn was_stripped_by(&self, moment: Timestamp) -> bool {
        let writes = &self.life.writes;
        let last_held = writes.iter().rposition(|write| finalizers(&write.response).contains(&FINALIZER));
        last_held
            .and_then(|place| writes.get(place + 1))
            .is_some_and(|write| !is_unmoor(write) && write.completed <= moment)
    }

    /// The blockers that were there from before its deletion until `moment`.
    pub fn blockers(&self, moment: Timestamp) -> Vec<&'a Life<'a>> {
        let blocks = |life: &&Life| {
            life.lasted(self.life.deleted().unwrap_or(moment), moment)
                && self.policy.blockers.iter().any(|blocker| self.selects(blocker, life, life.at(moment)))
        };
        self.history.all().iter().filter(blocks).collect()
    }

    /// What its first `stages` stages selected before its deletion, and has not gone by `moment`.
    /// A claim has gone only once its volume has.
    pub fn leftovers(&self, stages: usize, moment: Timestamp) -> Vec<&'a Life<'a>> {
        let deleted = self.life.deleted().unwrap_or(moment);
        let mut leftovers = Vec::new();
        for life in self.history.all().iter().filter(|life| life.lasted(deleted, deleted)) {
            if self.stage_of(life, life.at(moment)).is_none_or(|stage| stage >= stages) {
                continue;
            }
            let is_its_volume = |volume: &&Life| volume.at(moment)["spec"]["claimRef"]["uid"] == life.uid;
            let mut parts = std::iter::once(life).chain(self.history.of(VOLUMES).filter(is_its_volume));
            leftovers.extend(parts.find(|part| !part.was_gone_by(moment)));
        }
        leftovers
    }

    /// Those of [`Owner::leftovers`] that it has no reason to keep.
    pub fn overdue(&self, stages: usize, moment: Timestamp) -> Vec<&'a Life<'a>> {
        let deleted = self.life.deleted().unwrap_or(moment);
        let may_stay = |life: &Life| {
            let object = life.at(moment);
            let shares = |other: Owner| {
                other.life.uid != self.life.uid
                    && other.life.lasted(moment, deleted)
                    && other.stage_of(life, object).is_some()
            };
            is_marked_to_keep(object)
                || self.was_stripped_by(moment)
                || is_marked_to_keep(self.life.at(deleted))
                || object["spec"]["persistentVolumeReclaimPolicy"] == "Retain"
                || owners(self.history).any(shares)
        };
        self.leftovers(stages, moment).into_iter().filter(|life| !may_stay(life)).collect()
    }

    fn selects(&self, selector: &Selector, life: &Life, version: &Value) -> bool {
        life.first().resource == selector.resource && (selector.matches)(version, &self.life.first().response)
    }
}

pub fn is_marked_to_keep(object: &Value) -> bool {
    object["metadata"]["annotations"]["unmoor.dev/keep"] == "true"
}

pub fn uses(pod: &Value, claim: &Value) -> bool {
    namespace(pod) == namespace(claim) && mounts(pod, name(claim))
}

fn mounts(pod: &Value, claim: &str) -> bool {
    items(&pod["spec"]["volumes"]).iter().any(|volume| volume["persistentVolumeClaim"]["claimName"] == claim)
}

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}

fn namespace(object: &Value) -> &str {
    text(&object["metadata"]["namespace"])
}

fn label<'a>(object: &'a Value, key: &str) -> &'a str {
    text(&object["metadata"]["labels"][key])
}
