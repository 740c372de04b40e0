//! A node's agent, with files for volumes. The real `next_step` chooses each step, and a crash can follow any.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use unmoor_api::{MountReport, MountRequest, Reason};
use unmoor_core::{Subject, SubjectId};
use unmoor_volume::agent::*;

use super::Host;
use crate::cluster::{Actor, Mount, Server};
use crate::judge::{self, Eraser};

const ROOM: u64 = 1 << 40;

#[derive(Clone, Debug, Default)]
pub struct NodeAgent {
    pub node: String,
    /// By the LocalVolume's name, each with how often it has failed.
    attempts: BTreeMap<String, (Arc<Attempt>, u32)>,
    /// By UUID. Only one job at a time works on each.
    turns: BTreeMap<String, Progress>,
}

#[derive(Clone, Debug)]
struct Progress {
    name: String,
    formatted: bool,
    stuck: Vec<MountReport>,
    objection: Option<String>,
}

impl Host for NodeAgent {
    type Node = Agent;
    const ACTOR: Actor = Actor::Agent;

    fn state(&self, id: &SubjectId, server: &Server) -> AgentState {
        let own = server.disks.records.iter().filter(|((node, _), _)| *node == self.node);
        let inventory = Inventory {
            node: self.node.clone(),
            folders: Folders { state: "/var/lib/unmoor".to_owned(), run: "/run/unmoor".to_owned() },
            records: own
                .map(|((_, uuid), text)| (uuid.clone(), serde_json::from_str(text).unwrap()))
                .collect(),
            room: Room { sparse: Pool { free: ROOM, size: ROOM }, ..Room::default() },
            ..Inventory::default()
        };
        AgentState {
            inventory: Arc::new(inventory),
            attempt: self.attempts.get(id.name()).map(|(it, _)| it.clone()),
        }
    }

    fn work(&mut self, job: &Job, since: usize, server: &mut Server) -> bool {
        let Some(mut turn) = self.turns.remove(&job.uuid) else { return self.begin(job, since, server) };
        let step =
            (turn.name == job.name).then(|| next_step(job, &self.observe(job, turn.formatted, server)));
        match step {
            Some(Next::End(ending)) => return self.end(job, ending, turn.stuck, server),
            Some(Next::Take(step)) => {
                turn.formatted = matches!(step, DiskStep::Format(_));
                self.take(&step, job, &turn, server);
            }
            None => {}
        }
        self.turns.insert(job.uuid.clone(), turn);
        false
    }

    fn resident(&self) -> Option<Subject> {
        Some(INVENTORY_PLANNER.subject(SubjectId::named("")))
    }

    fn forget(&mut self, id: &SubjectId) {
        self.attempts.remove(id.name());
    }

    fn hurry(&mut self) -> Vec<Subject> {
        let failed = self.attempts.iter_mut().filter(|(_, (_, failures))| *failures > 0);
        let hurry = |(name, (attempt, failures)): (&String, &mut (Arc<Attempt>, u32))| {
            (Arc::make_mut(attempt).retry_at, *failures) = (Timestamp::MIN, 1);
            DEVICE_PLANNER.subject(SubjectId::named(name))
        };
        failed.map(hurry).collect()
    }

    fn crash(&mut self, _: &mut Server) {
        *self = NodeAgent::on(&self.node);
    }
}

impl NodeAgent {
    pub fn on(node: &str) -> NodeAgent {
        NodeAgent { node: node.to_owned(), ..NodeAgent::default() }
    }

    fn record(&self, job: &Job, server: &Server) -> Option<DiskRecord> {
        serde_json::from_str(server.disks.records.get(&(self.node.clone(), job.uuid.clone()))?).ok()
    }

    /// Takes away the mounts that are no longer wanted, unless a job or a copy has them open.
    fn begin(&mut self, job: &Job, since: usize, server: &mut Server) -> bool {
        let is_holder = self
            .record(job, server)
            .map_or(matches!(job.goal, DiskGoal::Share(_)), |it| it.holder == job.uid);
        let (mut stuck, Server { disks, ledger, .. }) = (Vec::new(), &mut *server);
        disks.mounts.retain(|mount| {
            let is_wanted =
                !is_holder || mount.through != job.uuid || job.mounts.iter().any(|it| it.id == mount.user);
            let is_copied =
                mount.user.ends_with("-copy") && disks.copies.values().flatten().any(|it| *it == mount.place);
            let is_busy = !is_wanted && (ledger.running.contains(&mount.user) || is_copied);
            let problem = "a process holds it".to_owned();
            stuck.extend(is_busy.then(|| MountReport {
                id: mount.user.clone(),
                path: String::new(),
                problem,
            }));
            is_wanted || is_busy
        });
        if job.goal.is_release() && !stuck.is_empty() {
            return self.end(
                job,
                Ending::Stopped(Trouble::new(Reason::DeviceBusy, "a process holds it")),
                stuck,
                server,
            );
        }
        let objection = judge::against_release(server, since, &job.uid).filter(|_| job.goal.is_release());
        self.turns.insert(
            job.uuid.clone(),
            Progress { name: job.name.clone(), formatted: false, stuck, objection },
        );
        false
    }

    fn observe(&self, job: &Job, formatted: bool, server: &Server) -> Observed {
        let record =
            self.record(job, server).filter(|record| !job.goal.is_release() || record.holder == job.uid);
        let has_file = matches!(job.goal, DiskGoal::Provide(_)) || record.is_some();
        let (disk, name) =
            (server.disks.places.get(&job.uuid).filter(|_| has_file), format!("loop-{}", job.uuid));
        let storage = match disk {
            None => Storage::Absent { available: ROOM, unpromised: ROOM },
            Some(disk) if !disk.attached => Storage::Detached { bytes: disk.bytes },
            Some(disk) => Storage::Attached(Device {
                name: name.clone(),
                bytes: disk.bytes,
                signature: disk
                    .formatted
                    .then(|| Signature { kind: "ext4".to_owned(), uuid: job.uuid.clone() }),
                user: server
                    .disks
                    .mounts
                    .iter()
                    .find(|mount| mount.place == job.uuid)
                    .map(|_| "mounted".to_owned()),
                made_here: true,
                ..Device::default()
            }),
        };
        let link = disk.filter(|disk| disk.linked).map(|_| name);
        Observed { record, storage, link_path: format!("/run/unmoor/volumes/{}", job.uuid), link, formatted }
    }

    fn take(&self, step: &DiskStep, job: &Job, turn: &Progress, server: &mut Server) {
        server.trace(format_args!("     the agent of {}: {} {}", self.node, step.name(), job.uuid));
        let (key, place) = ((self.node.clone(), job.uuid.clone()), &job.uuid);
        match step {
            DiskStep::Claim(record)
            | DiskStep::Identify(record)
            | DiskStep::Seal(record)
            | DiskStep::Keep(record) => {
                if matches!(step, DiskStep::Claim(record) if record.prepared) {
                    server.coverage.note("adopted");
                }
                return drop(server.disks.records.insert(key, serde_json::to_string(record).unwrap()));
            }
            DiskStep::Forget => return drop(server.disks.records.remove(&key)),
            DiskStep::Remove => {
                let has_data = server.ledger.stakes.get(place).is_some_and(|stake| stake.has_data);
                if let Some(why) = turn.objection.as_ref().filter(|_| has_data) {
                    server.ledger.condemn(format!("Never the wrong one: {place} was erased, although {why}"));
                }
                return server.erase(place, Eraser::Release(&job.uid));
            }
            DiskStep::Format(_) => judge::witness_erasure(server, place, Eraser::Format),
            _ => {}
        }
        let bytes = self.record(job, server).map_or(0, |record| record.bytes);
        let disk = server.disks.places.entry(place.clone()).or_default();
        match step {
            DiskStep::Create => disk.bytes = bytes,
            DiskStep::Attach | DiskStep::Detach => disk.attached = *step == DiskStep::Attach,
            DiskStep::Link | DiskStep::Unlink => disk.linked = *step == DiskStep::Link,
            DiskStep::Format(_) => disk.formatted = true,
            _ => panic!("no file needs the step {}", step.name()),
        }
    }

    fn end(&mut self, job: &Job, ending: Ending, mut mounts: Vec<MountReport>, server: &mut Server) -> bool {
        if let Ending::Ready(_) = ending {
            mounts.extend(job.mounts.iter().map(|wanted| mount(job, wanted, server)));
        }
        let has_failed =
            matches!(ending, Ending::Stopped(_)) || mounts.iter().any(|it| !it.problem.is_empty());
        let earlier = self
            .attempts
            .get(&job.name)
            .filter(|(earlier, _)| earlier.job == *job)
            .map_or(0, |(_, count)| *count);
        let failures = if has_failed { earlier + 1 } else { 0 };
        let retry_at = server.now + SignedDuration::from_secs((1 << failures.min(16)) - 1);
        self.attempts.insert(
            job.name.clone(),
            (Arc::new(Attempt { job: job.clone(), ending, mounts, retry_at }), failures),
        );
        true
    }
}

fn mount(job: &Job, wanted: &MountRequest, server: &mut Server) -> MountReport {
    let place = match &job.goal {
        DiskGoal::Share(Some(folder)) => folder.path.split('/').next().unwrap_or_default(),
        _ => &job.uuid,
    };
    let path =
        format!("/run/unmoor/mounts/{}/{}", wanted.folder.as_deref().unwrap_or(&wanted.id), wanted.name);
    let mut report =
        MountReport { id: wanted.id.clone(), path, problem: "the folder is not there".to_owned() };
    if server.disks.places.contains_key(place) {
        let (user, name) = (wanted.id.clone(), wanted.name.clone());
        server.disks.mounts.insert(Mount { place: place.to_owned(), user, through: job.uuid.clone(), name });
        report.problem.clear();
    }
    report
}
