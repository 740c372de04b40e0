//! Each safeguard, how to cut it out, and the test that then fails.

pub struct Safeguard {
    pub name: &'static str,
    /// Under `crates`.
    pub file: &'static str,
    pub code: &'static str,
    pub without: &'static str,
    pub caught_by: Check,
}

#[derive(Clone, Copy, Debug)]
pub enum Check {
    /// With its crate.
    Unit(&'static str, &'static str),
    Simulation(&'static str),
    Cluster(&'static str),
}

const POLICIES: Check = Check::Simulation("policies_keep_the_promises_in_every_schedule");
const TOGETHER: Check = Check::Simulation("all_planners_together_keep_the_promises_in_every_schedule");
const PRECONDITIONS: &str = r#"json!({"uid": self.target.uid, "resourceVersion": self.target.version})"#;

pub const SAFEGUARDS: &[Safeguard] = &[
    // A write names the UID that was judged.
    Safeguard {
        name: "uid",
        file: "unmoor-core/src/action.rs",
        code: PRECONDITIONS,
        without: r#"json!({"resourceVersion": self.target.version})"#,
        caught_by: POLICIES,
    },
    // And the version.
    Safeguard {
        name: "version",
        file: "unmoor-core/src/action.rs",
        code: PRECONDITIONS,
        without: r#"json!({"uid": self.target.uid})"#,
        caught_by: TOGETHER,
    },
    // A plan is confirmed on live reads.
    Safeguard {
        name: "live",
        file: "unmoor-core/src/confirm.rs",
        code: "extract_if(|query, _| query.look",
        without: "extract_if(|query, _| false && query.look",
        caught_by: POLICIES,
    },
    // A subject waits until its watch shows its own writes.
    Safeguard {
        name: "own-write",
        file: "unmoor-core/src/written.rs",
        code: "moved_on &&",
        without: "true || moved_on &&",
        caught_by: POLICIES,
    },
    // Nothing is deleted that has a user.
    Safeguard {
        name: "users",
        file: "unmoor-core/src/users/unused.rs",
        code: "filter(|user| !is_excused(user))",
        without: "filter(|user| false && !is_excused(user))",
        caught_by: TOGETHER,
    },
    // An owner is released only after a last look for what is not recorded.
    Safeguard {
        name: "sweep",
        file: "unmoor-teardown/src/owner/running.rs",
        code: "blockers = self.last_sweep(",
        without: "let _ = self.last_sweep(",
        caught_by: POLICIES,
    },
    // A teardown whose policy has changed still spares the living owners that its own rules match.
    Safeguard {
        name: "own-rules",
        file: "unmoor-teardown/src/owner/sharing/owners.rs",
        code: "if !ours.is_some_and(",
        without: "if false && !ours.is_some_and(",
        caught_by: POLICIES,
    },
    // A policy is held before it has a record.
    Safeguard {
        name: "policy-first",
        file: "unmoor-teardown/src/owner/opening.rs",
        code: "if !object.has_finalizer(POLICY_FINALIZER) {",
        without: "if false && !object.has_finalizer(POLICY_FINALIZER) {",
        caught_by: POLICIES,
    },
    // Slices come before their record.
    Safeguard {
        name: "slices-first",
        file: "unmoor-teardown/src/owner/opening.rs",
        code: "if surveys.slices.is_empty() {",
        without: "if false {",
        caught_by: Check::Simulation("an_owner_is_held_only_after_its_slices_and_its_record_are_stored"),
    },
    // A record comes before its owner's finalizer.
    Safeguard {
        name: "record-first",
        file: "unmoor-teardown/src/owner/opening.rs",
        code: "let unprotected =",
        without: "actions.extend(Action::set_finalizer(&found, TEARDOWN_FINALIZER, true)); let unprotected =",
        caught_by: POLICIES,
    },
    // A change of consent, and the owner's end, are stored before any further delete.
    Safeguard {
        name: "consent-first",
        file: "unmoor-teardown/src/owner/running.rs",
        code: "if next != *spec {",
        without: "if next != *spec && spec.opened_stages > 0 {",
        caught_by: POLICIES,
    },
    // A release is stored before the owner's finalizer goes.
    Safeguard {
        name: "release-first",
        file: "unmoor-teardown/src/owner/release.rs",
        code: "if is_due && outdated.is_empty() {",
        without: "if is_due {",
        caught_by: POLICIES,
    },
    // An owner is marked before its release is taken back.
    Safeguard {
        name: "put-off-first",
        file: "unmoor-teardown/src/owner/release.rs",
        code: "to_void.map(",
        without: "to_void.filter(|_| false).map(",
        caught_by: Check::Simulation("a_release_is_taken_back_after_its_owner_is_marked"),
    },
    // A receipt comes after the release.
    Safeguard {
        name: "receipt-last",
        file: "unmoor-teardown/src/owner/planner.rs",
        code: "!(report.outcome.is_some() && releasing)",
        without: "true || !(report.outcome.is_some() && releasing)",
        caught_by: POLICIES,
    },
    // A volume is safe in the trash before its claim goes.
    Safeguard {
        name: "retain-first",
        file: "unmoor-teardown/src/trash/parting.rs",
        code: "doing(secure(&volume, claim, &need, no_expiry, view)?.unwrap_or_else(|| let_go(claim)))",
        without: "Ok(Plan::doing(secure(&volume, claim, &need, no_expiry, view)?.into_iter().chain([let_go(claim)])))",
        caught_by: TOGETHER,
    },
    // A restored claim is covered before its volume gets `Delete` back.
    Safeguard {
        name: "cover-first",
        file: "unmoor-teardown/src/trash/rebound.rs",
        code: "claim.has_finalizer(TRASH_FINALIZER) && is_bound(",
        without: "is_bound(",
        caught_by: Check::Unit("unmoor-teardown", "a_restored_volume_gets_delete_only"),
    },
    // And it is bound by then.
    Safeguard {
        name: "bound-first",
        file: "unmoor-teardown/src/trash/rebound.rs",
        code: "&& is_bound(object, claim))",
        without: "&& (true || is_bound(object, claim)))",
        caught_by: Check::Unit("unmoor-teardown", "a_restored_volume_gets_delete_only"),
    },
    // A replace reserves its volume before the claim in the way goes.
    Safeguard {
        name: "reserve-first",
        file: "unmoor-teardown/src/trash/restore.rs",
        code: "(_, None) => Ok(Progress::Write(self.reserve(namespace)?)),",
        without: "(Some(claim), None) if in_the_way.is_some() => self.send_away(claim, &Leaving::Displaced), (_, None) => Ok(Progress::Write(self.reserve(namespace)?)),",
        caught_by: Check::Unit("unmoor-teardown", "a_replace_reserves_its_volume_before"),
    },
    // A claim that a command sends away is marked before it is deleted.
    Safeguard {
        name: "leaving-first",
        file: "unmoor-teardown/src/trash/restore.rs",
        code: "Some(write) => Progress::Write(write),\n            None if claim.terminating",
        without: "Some(write) if claim.terminating || claim.cover().leaving.is_some() => Progress::Write(write), _ if claim.terminating => Progress::Step(RestoreStep::Release { uid }), Some(_) | None if true => Progress::Write(Action::delete(unmoor_core::Unused::excepted(claim, unmoor_core::Exception::Leaving)).unwrap()), Some(_) => unreachable!(), None if claim.terminating",
        caught_by: TOGETHER,
    },
    // An agent holds a volume before it touches a disk.
    Safeguard {
        name: "device-first",
        file: "unmoor-volume/src/agent/device.rs",
        code: "if !object.has_finalizer(DEVICE_FINALIZER) {",
        without: "if !object.has_finalizer(DEVICE_FINALIZER) && volume.device().is_some() {",
        caught_by: TOGETHER,
    },
    // Data is marked before a PersistentVolume leads to it.
    Safeguard {
        name: "data-first",
        file: "unmoor-volume/src/volume/publish.rs",
        code: "None if marks.is_none() =>",
        without: "None =>",
        caught_by: Check::Unit("unmoor-volume", "a_volume_is_marked_before_anything_leads_to_it"),
    },
    // The PersistentVolume goes before the order to release.
    Safeguard {
        name: "unpublish-first",
        file: "unmoor-volume/src/volume/release.rs",
        code: "[ReleaseStep::Unpublish, ReleaseStep::ReleaseDevice]",
        without: "[ReleaseStep::ReleaseDevice, ReleaseStep::Unpublish]",
        caught_by: TOGETHER,
    },
    // An agent releases nothing without that order.
    Safeguard {
        name: "order-first",
        file: "unmoor-volume/src/agent/device.rs",
        code: "volume.order().is_some() && !seeking",
        without: "!seeking",
        caught_by: TOGETHER,
    },
    // Nor a device that the kernel says is in use.
    Safeguard {
        name: "kernel-user",
        file: "unmoor-volume/src/agent/release.rs",
        code: "seen.device().filter(|_| !is_foreign)",
        without: "seen.device().filter(|_| false)",
        caught_by: TOGETHER,
    },
    // Persistent storage is held before anything is made for it.
    Safeguard {
        name: "storage-first",
        file: "unmoor-jobs/src/workflow/persistent.rs",
        code: "(Some(hold), _) => Work::doing([hold]),",
        without: "(Some(hold), _) if spec.state != PersistentState::Creating => Work::doing([hold]),",
        caught_by: TOGETHER,
    },
    // Storage knows of its folder before the movement that made it can go.
    Safeguard {
        name: "begun-first",
        file: "unmoor-jobs/src/movement/planner.rs",
        code: "note.or(release)",
        without: "note.and(None).or(release)",
        caught_by: Check::Simulation("a_folder_is_removed_although_the_movement_that_made_it_was_deleted"),
    },
    // No node has a folder mounted when it is removed.
    Safeguard {
        name: "unmount-first",
        file: "unmoor-jobs/src/workflow/persistent.rs",
        code: ".into_iter().chain(mounts).collect()",
        without: ".into_iter().chain(mounts.take(0)).collect()",
        caught_by: Check::Unit("unmoor-jobs", "a_folder_is_not_removed_while"),
    },
    // That a job has run is stored before its Teardown begins.
    Safeguard {
        name: "unsaved-first",
        file: "unmoor-jobs/src/workflow/planner.rs",
        code: ".or_else(|| results::note_unsaved(&job))",
        without: ".or_else(|| results::note_unsaved(&job).and(None))",
        caught_by: TOGETHER,
    },
    // A job's copies end and its mounts go before its storage does.
    Safeguard {
        name: "copies-first",
        file: "unmoor-jobs/src/workflow/teardown.rs",
        code: "[TeardownStep::Movements, TeardownStep::Mounts, TeardownStep::Storage, TeardownStep::Receipts]",
        without: "[TeardownStep::Storage, TeardownStep::Movements, TeardownStep::Mounts, TeardownStep::Receipts]",
        caught_by: TOGETHER,
    },
    // The order to release is taken back when a claim gets the data.
    Safeguard {
        name: "order-back",
        file: "unmoor-volume/src/volume/release.rs",
        code: "Ok(is_open",
        without: "Ok(false && is_open",
        caught_by: Check::Simulation(
            "a_volume_that_arrives_after_the_order_to_release_keeps_its_data_for_its_claim",
        ),
    },
    // A volume goes to no other claim while the pods of a replaced one mount it.
    Safeguard {
        name: "lingering",
        file: "unmoor-teardown/src/trash/restore.rs",
        code: "found.filter(|claim| claim.terminating &&",
        without: "found.filter(|claim| false &&",
        caught_by: Check::Simulation(
            "a_replace_that_was_cut_short_lets_no_other_claim_have_the_volume_under_its_pod",
        ),
    },
    // The index answers for the API server only once it shows the barrier.
    Safeguard {
        name: "barrier",
        file: "unmoor-runtime/src/index/barrier.rs",
        code: "while !is_it(shown.recv().await.ok()?) {}",
        without: "let _ = (is_it, &mut shown);",
        caught_by: Check::Cluster("cost::slices_are_listed_when_the_barrier_is_refused_or_its_watch_is_late"),
    },
];
