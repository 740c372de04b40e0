//! The node's disks: observe, let the planner choose a step, take it, and observe again.

mod allocation;
mod block;
mod errors;
mod format;
mod gate;
mod growth;
mod ioctl;
mod links;
mod lvm;
mod lvm_host;
mod mount_points;
mod mount_table;
mod mounts;
mod observe;
mod scanners;
mod step;
mod store;
mod survey;
mod tools;
mod users;
mod wipe;
mod workbench;

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use unmoor_api::{MountReport, Reason};
use unmoor_runtime::lock;
use unmoor_volume::agent::{
    DiskGoal, DiskStep, Ending, Inventory, Job, Next, Provide, Source, Trouble, next_step,
};

use errors::reason_for;
use links::Links;
use lvm_host::LvmHost;
use store::Store;
use tools::Tools;
use workbench::Workbench;

pub use mount_points::is_mount_point;

/// No job needs half as many. Something else is undoing the steps.
const MOST_STEPS: usize = 32;

/// The keys of the turns in which room or a device is taken. No UUID looks like one.
const FILES: &str = "/files";
const RAW_DEVICES: &str = "/raw";
const GROUPS: &str = "/groups";
const MOUNT_POINTS: &str = "/mount-points";

pub struct Disks {
    store: Store,
    links: Links,
    mounts: PathBuf,
    tools: Tools,
    lvm_host: LvmHost,
    workbench: Workbench,
    taken: Mutex<HashSet<String>>,
    given_back: Condvar,
}

/// The sole right to work on whatever a key names.
struct Turn<'a>(&'a Disks, String);

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        lock(&self.0.taken).remove(&self.1);
        self.0.given_back.notify_all();
    }
}

impl Disks {
    /// Waits for any earlier agent on this state folder, and for the tools that it started.
    pub fn open(node: &str, state_dir: &Path, run_dir: &Path) -> io::Result<Disks> {
        let tools = Tools::after_any_other_agent(state_dir)?;
        let (store, links) = (Store::open(node, state_dir, run_dir)?, Links::open(run_dir)?);
        Ok(Disks {
            mounts: store::open_mounts_folder(run_dir)?,
            lvm_host: LvmHost::new(run_dir)?,
            workbench: Workbench::open(run_dir)?,
            store,
            links,
            tools,
            taken: Mutex::default(),
            given_back: Condvar::new(),
        })
    }

    pub fn inventory(&self) -> Arc<Inventory> {
        self.store.inventory()
    }

    pub fn note_trouble(&self, trouble: Option<String>) {
        self.store.change(|inventory| inventory.trouble = trouble);
    }

    /// Returns when the job has ended, or has done a slice of a wipe.
    pub fn perform(&self, job: &Job) -> (Ending, Vec<MountReport>) {
        let _turn = self.turn(&job.uuid);
        // A volume that only claims to have this data must not take its holder's mounts away.
        let is_holder = self
            .store
            .get(&job.uuid)
            .map_or(matches!(job.goal, DiskGoal::Share(_)), |it| it.holder == job.uid);
        let mut mounts = match is_holder.then(|| self.unmount_others(job)).transpose() {
            Ok(stuck) => stuck.unwrap_or_default(),
            Err(error) => {
                return (Ending::Stopped(Trouble::new(Reason::DeviceError, error.to_string())), Vec::new());
            }
        };
        // A raw volume's mount has a node of its device, which would lead to whatever gets that number next.
        if let Some(stuck) = mounts.first().filter(|_| job.goal.is_release()) {
            return (Ending::Stopped(Trouble::new(Reason::DeviceBusy, stuck.problem.clone())), mounts);
        }
        let mut ending = self.work_on_device(job);
        if let Ending::Ready(device) = &mut ending {
            device.growth = job.grow_to.map(|wanted| self.grow(job, wanted, device));
            mounts.extend(self.mount_wanted(job, device));
        }
        (ending, mounts)
    }

    fn work_on_device(&self, job: &Job) -> Ending {
        self.take_steps(job).unwrap_or_else(|error| {
            let reason = reason_for(&error);
            let is_release =
                matches!(job.goal, DiskGoal::Release(policy) if policy != unmoor_api::ReclaimPolicy::Retain);
            let way_out = if is_release && reason == Reason::DeviceError {
                "; to leave the data, set reclaimPolicy: Retain"
            } else {
                ""
            };
            Ending::Stopped(Trouble::new(reason, format!("{error}{way_out}")))
        })
    }

    fn take_steps(&self, job: &Job) -> io::Result<Ending> {
        let mut last = None;
        for _ in 0..MOST_STEPS {
            // Two volumes must not both see one device, or the same room, as free.
            let _claiming = match &job.goal {
                DiskGoal::Provide(Provide { source, .. }) if self.store.get(&job.uuid).is_none() => {
                    Some(self.turn(match source {
                        Source::File { .. } => FILES,
                        Source::Raw { .. } => RAW_DEVICES,
                        Source::Logical { .. } => GROUPS,
                    }))
                }
                _ => None,
            };
            let seen = self.observe(job, matches!(last, Some(DiskStep::Format(_))))?;
            let step = match next_step(job, &seen) {
                Next::End(ending) => return Ok(ending),
                Next::Take(step) => step,
            };
            match &step {
                // The kernel detaches a loop device at its last close, which may be anyone's.
                DiskStep::Detach if last.as_ref() == Some(&step) => {
                    let name = seen.device().map(|device| device.name.as_str()).unwrap_or_default();
                    return Err(io::Error::new(
                        io::ErrorKind::ResourceBusy,
                        format!("{name} is still open somewhere"),
                    ));
                }
                _ if last.as_ref() == Some(&step) => break,
                _ => gate::pass(step.name(), &job.name),
            }
            if !matches!(step, DiskStep::Wipe { from: 1.., .. } | DiskStep::CheckZeros { .. }) {
                tracing::info!(
                    volume = job.name,
                    uuid = job.uuid,
                    device = seen.device().map(|d| &d.name),
                    "{}",
                    step.name()
                );
            }
            self.take(&step, job, &seen)?;
            if let (DiskStep::Wipe { total, .. } | DiskStep::CheckZeros { total, .. }, Some(record)) =
                (&step, self.store.get(&job.uuid))
                && let Some(done) = record.wiped.filter(|done| done < total)
            {
                return Ok(Ending::Wiping { done, total: *total });
            }
            last = Some(step);
        }
        Err(io::Error::other(format!("the step {} has no effect", last.as_ref().map_or("", DiskStep::name))))
    }

    fn turn(&self, key: &str) -> Turn<'_> {
        let waiting = self.given_back.wait_while(lock(&self.taken), |taken| taken.contains(key));
        waiting.unwrap_or_else(PoisonError::into_inner).insert(key.to_owned());
        Turn(self, key.to_owned())
    }

    fn try_turn(&self, key: &str) -> Option<Turn<'_>> {
        let is_free = lock(&self.taken).insert(key.to_owned());
        is_free.then(|| Turn(self, key.to_owned()))
    }
}
