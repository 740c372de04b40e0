//! What users do. To add a scenario, write a function of a [`User`] and list it in [`ALL`]: its fault
//! points are found from its clean run. It needs no assertions, but must end the same way at any pace.

use anyhow::Result;
use futures::future::LocalBoxFuture;

use crate::user::User;
use crate::{
    policy_scenarios, shared_scenarios, spread_scenarios, trash, volume_scenarios, workflow_scenarios,
};

pub struct Scenario {
    pub name: &'static str,
    pub group: Group,
    pub play: fn(&mut User) -> LocalBoxFuture<'_, Result<()>>,
    pub cast: Cast,
    pub faults: Faults,
    /// Faults that are in every sample, because a safeguard is all that gets the operator through them.
    pub always: &'static [&'static str],
}

/// A column of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Policies,
    Volumes,
    FileSystems,
    Workflows,
    Trash,
}

/// Who runs. The faults hit the one that is named first.
#[derive(Clone, Copy, PartialEq)]
pub enum Cast {
    Operator,
    OperatorBesideAgent,
    AgentBesideOperator,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Faults {
    Usual,
    /// From this act on, for a scenario that begins as another does.
    UsualAfter(usize),
    /// For a scenario that uses a name twice.
    UsualAndRewinds,
    /// For a scenario whose writes another has too.
    OnlyLags,
    /// Lags and rewinds.
    OnlyStaleViews,
    /// Meddling changes how a scenario ends, so only one that waits for nothing but `Done` can take it.
    OnlyMeddling,
}

pub const ALL: &[Scenario] = &[
    Scenario {
        name: "zalando",
        group: Group::Policies,
        play: |user| Box::pin(policy_scenarios::zalando(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &[
            // The live confirmation finds the pod.
            "held-watch/pods@1",
            // The last sweep finds the latecomer.
            "held-watch/persistentvolumeclaims@1",
            "dropped-events/persistentvolumeclaims@1",
            // The operator waits for its own writes.
            "held-watch/teardowns@0",
            "held-watch/teardowns@1",
            "held-watch/teardownslices@0",
        ],
    },
    Scenario {
        name: "fusion",
        group: Group::Policies,
        play: |user| Box::pin(policy_scenarios::fusion(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &["held-watch/persistentvolumes@1", "held-watch/storageclassclaims@1"],
    },
    Scenario {
        name: "lustre",
        group: Group::Policies,
        play: |user| Box::pin(policy_scenarios::lustre(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &["held-watch/pods@1"],
    },
    Scenario {
        name: "shared",
        group: Group::Policies,
        play: |user| Box::pin(policy_scenarios::shared(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "successor",
        group: Group::Policies,
        play: |user| Box::pin(policy_scenarios::successor(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAndRewinds,
        always: &["held-watch/postgresqls@2"],
    },
    Scenario {
        name: "recreated",
        group: Group::Policies,
        play: |user| Box::pin(policy_scenarios::recreated(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAndRewinds,
        always: &["rewound-watch/all@2"],
    },
    Scenario {
        name: "latecomer",
        group: Group::Policies,
        play: |user| Box::pin(policy_scenarios::latecomer(user)),
        cast: Cast::Operator,
        faults: Faults::OnlyLags,
        always: &["held-watch/persistentvolumeclaims@1"],
    },
    Scenario {
        name: "stripped",
        group: Group::Policies,
        play: |user| Box::pin(policy_scenarios::stripped(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAfter(2),
        // The live confirmation finds the owner gone.
        always: &["held-watch/tenants@2"],
    },
    Scenario {
        name: "one-claim",
        group: Group::Policies,
        play: |user| Box::pin(policy_scenarios::one_claim(user)),
        cast: Cast::Operator,
        faults: Faults::OnlyMeddling,
        // The preconditions of the DELETE.
        always: &["relabelled-in-flight", "replaced-in-flight"],
    },
    Scenario {
        name: "volume",
        group: Group::Volumes,
        play: |user| Box::pin(volume_scenarios::in_use(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "device",
        group: Group::Volumes,
        play: |user| Box::pin(volume_scenarios::in_use(user)),
        cast: Cast::AgentBesideOperator,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "provisioned",
        group: Group::Volumes,
        play: |user| Box::pin(volume_scenarios::provisioned(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "renewed-volume",
        group: Group::Volumes,
        play: |user| Box::pin(volume_scenarios::renewed(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::OnlyStaleViews,
        always: &[],
    },
    Scenario {
        name: "renewed-device",
        group: Group::Volumes,
        play: |user| Box::pin(volume_scenarios::renewed(user)),
        cast: Cast::AgentBesideOperator,
        faults: Faults::OnlyStaleViews,
        always: &["rewound-watch/all@1", "held-watch/storagenodes@0"],
    },
    Scenario {
        name: "trash",
        group: Group::Trash,
        play: |user| Box::pin(trash::race::restore_races_expiry(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "cover",
        group: Group::Trash,
        play: |user| Box::pin(trash::steps::cover(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &["held-watch/persistentvolumes@2"],
    },
    Scenario {
        name: "restore",
        group: Group::Trash,
        play: |user| Box::pin(trash::steps::restored(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAfter(2),
        always: &[],
    },
    Scenario {
        name: "replace",
        group: Group::Trash,
        play: |user| Box::pin(trash::steps::replaced_by_a_team(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAfter(3),
        always: &[],
    },
    Scenario {
        name: "purge",
        group: Group::Trash,
        play: |user| Box::pin(trash::steps::purge(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAfter(1),
        always: &["held-watch/persistentvolumes@1"],
    },
    Scenario {
        name: "migration",
        group: Group::Trash,
        play: |user| Box::pin(trash::migration::of_bound_volumes(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "old-trash",
        group: Group::Trash,
        play: |user| Box::pin(trash::migration::of_the_trash(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "file-system",
        group: Group::FileSystems,
        play: |user| Box::pin(shared_scenarios::file_system(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &["held-watch/pods@1"],
    },
    Scenario {
        name: "created",
        group: Group::Workflows,
        play: |user| Box::pin(workflow_scenarios::created(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::Usual,
        always: &["held-watch/persistentstorages@2"],
    },
    Scenario {
        name: "destroyed",
        group: Group::Workflows,
        play: |user| Box::pin(workflow_scenarios::destroyed(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::UsualAfter(3),
        always: &["held-watch/persistentstorages@7", "held-watch/persistentstorages@8"],
    },
    Scenario {
        name: "unsaved",
        group: Group::Workflows,
        play: |user| Box::pin(workflow_scenarios::unsaved(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::UsualAfter(6),
        always: &[],
    },
    Scenario {
        name: "two-nodes",
        group: Group::Workflows,
        play: |user| Box::pin(spread_scenarios::two_nodes(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::UsualAfter(2),
        always: &[],
    },
    Scenario {
        name: "shared-scratch",
        group: Group::Workflows,
        play: |user| Box::pin(spread_scenarios::shared_scratch(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::UsualAfter(3),
        always: &[],
    },
    Scenario {
        name: "reserved",
        group: Group::Volumes,
        play: |user| Box::pin(volume_scenarios::reserved(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::UsualAfter(2),
        always: &[],
    },
    Scenario {
        name: "spare",
        group: Group::FileSystems,
        play: |user| Box::pin(shared_scenarios::spare(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAfter(3),
        always: &[],
    },
];
