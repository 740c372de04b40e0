//! What people do to local volumes and their nodes.

use unmoor_api::names::{KEEP_ANNOTATION, PROTECT_ANNOTATION, agent_lease};

use super::site::{self, LOCAL_CLASSES};
use super::{Deed, Person};
use crate::cluster::Stored;
use crate::names::*;
use crate::programs::{NodeAgent, Program};

pub const OF_VOLUMES: &[Deed] = &[
    (6, |person| person.create_volume()),
    (8, |person| person.delete_any(&[LOCAL_VOLUME])),
    (3, |person| person.any(&[LOCAL_VOLUME]).map(|volume| person.tamper_with_volume(&volume))),
    (6, |person| person.adopt()),
    (2, |person| person.force_pod_out()),
    (2, |person| person.any(&[NODE]).map(|node| person.switch_agent(&node.name))),
];

impl Person<'_> {
    pub fn create_volume(&mut self) -> Option<()> {
        let (node, name, policy) =
            (self.any(&[NODE])?, self.pick(&["disk-1", "disk-2"]), self.pick(&["Delete", "Retain"]));
        self.create(site::local_volume(name, &node.name, policy))?;
        self.create(claim("files", LOCAL_CLASSES[2]))
    }

    pub fn tamper_with_volume(&mut self, volume: &Stored) {
        match self.0.world.rng.u8(..5) {
            0 => self.toggle(volume, KEEP_ANNOTATION, "true"),
            1 => self.toggle(volume, PROTECT_ANNOTATION, "audit"),
            2 => self.toggle_hold(volume),
            3 => {
                let policy = if volume.spec()["reclaimPolicy"] == "Retain" { "Delete" } else { "Retain" };
                self.server().edit(volume, |json| json["spec"]["reclaimPolicy"] = policy.into());
            }
            _ => self.server().discard(volume),
        }
    }

    /// Any data will do, also some that is in use or on its way out.
    fn adopt(&mut self) -> Option<()> {
        let records = Vec::from_iter(self.server().disks.records.keys().cloned());
        let ((node, uuid), name) = (self.0.world.rng.choice(records)?, self.pick(&["disk-1", "adopter"]));
        let adopter = site::adopter(self.server(), name, &node, &uuid);
        self.create(adopter)?;
        self.create(claim("heir", LOCAL_CLASSES[2]))
    }

    /// Its process goes on, and only the kernel knows. For other volumes that is a stated limit.
    fn force_pod_out(&mut self) -> Option<()> {
        let disks = self.server().disks.clone();
        let is_local = |place: &String| disks.records.keys().any(|(_, uuid)| uuid == place);
        let pod = self.such_that(&[POD], |pod| {
            disks.mounts.iter().any(|it| it.user == pod.uid && is_local(&it.place))
        })?;
        self.server().remove(&pod);
        Some(())
    }

    /// Stops it, or starts it.
    pub fn switch_agent(&mut self, node: &str) {
        let name = format!("the agent of {node}");
        let is_running = self.0.processes.iter().any(|(other, _)| *other == name);
        match is_running {
            true => self.0.stop(|other| other == name),
            false => {
                self.0.start(&name, Program::start(NodeAgent::on(node), unmoor_volume::agent::registry(node)))
            }
        }
        let lease = self.server().state.get(LEASE, &agent_lease(node)).expect("each node has one").clone();
        self.server().edit(&lease, |json| {
            json["spec"]["leaseDurationSeconds"] = if is_running { 1 } else { 1 << 30 }.into()
        });
    }
}
