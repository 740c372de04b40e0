//! What users do. To add a scenario, write a function of a [`User`] and list it in [`ALL`]: its fault
//! points are found from its clean run. It needs no assertions, but must end the same way at any pace.

use anyhow::Result;
use futures::future::LocalBoxFuture;
use serde_json::{Value, json};
use unmoor_sandbox::objects::{self, claim, object, pod, postgres, postgres_claim, volume, with};

use crate::rig::{ELSEWHERE, HOME};
use crate::user::User;
use crate::{shared_scenarios, spread_scenarios, text, trash, volume_scenarios, workflow_scenarios};

pub struct Scenario {
    pub name: &'static str,
    pub play: fn(&mut User) -> LocalBoxFuture<'_, Result<()>>,
    pub cast: Cast,
    pub faults: Faults,
    /// Faults that are in every sample, because a safeguard is all that gets the operator through them.
    pub always: &'static [&'static str],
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
        play: |user| Box::pin(zalando(user)),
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
        play: |user| Box::pin(fusion(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &["held-watch/persistentvolumes@1", "held-watch/storageclassclaims@1"],
    },
    Scenario {
        name: "lustre",
        play: |user| Box::pin(lustre(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &["held-watch/pods@1"],
    },
    Scenario {
        name: "shared",
        play: |user| Box::pin(shared(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "successor",
        play: |user| Box::pin(successor(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAndRewinds,
        always: &["held-watch/postgresqls@2"],
    },
    Scenario {
        name: "recreated",
        play: |user| Box::pin(recreated(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAndRewinds,
        always: &["rewound-watch/all@2"],
    },
    Scenario {
        name: "latecomer",
        play: |user| Box::pin(latecomer(user)),
        cast: Cast::Operator,
        faults: Faults::OnlyLags,
        always: &["held-watch/persistentvolumeclaims@1"],
    },
    Scenario {
        name: "stripped",
        play: |user| Box::pin(stripped(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAfter(2),
        // The live confirmation finds the owner gone.
        always: &["held-watch/tenants@2"],
    },
    Scenario {
        name: "one-claim",
        play: |user| Box::pin(one_claim(user)),
        cast: Cast::Operator,
        faults: Faults::OnlyMeddling,
        // The preconditions of the DELETE.
        always: &["relabelled-in-flight", "replaced-in-flight"],
    },
    Scenario {
        name: "volume",
        play: |user| Box::pin(volume_scenarios::in_use(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "device",
        play: |user| Box::pin(volume_scenarios::in_use(user)),
        cast: Cast::AgentBesideOperator,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "provisioned",
        play: |user| Box::pin(volume_scenarios::provisioned(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "renewed-volume",
        play: |user| Box::pin(volume_scenarios::renewed(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::OnlyStaleViews,
        always: &[],
    },
    Scenario {
        name: "renewed-device",
        play: |user| Box::pin(volume_scenarios::renewed(user)),
        cast: Cast::AgentBesideOperator,
        faults: Faults::OnlyStaleViews,
        always: &["rewound-watch/all@1", "held-watch/storagenodes@0"],
    },
    Scenario {
        name: "trash",
        play: |user| Box::pin(trash::race::restore_races_expiry(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "cover",
        play: |user| Box::pin(trash::steps::cover(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &["held-watch/persistentvolumes@2"],
    },
    Scenario {
        name: "restore",
        play: |user| Box::pin(trash::steps::restored(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAfter(2),
        always: &[],
    },
    Scenario {
        name: "replace",
        play: |user| Box::pin(trash::steps::replaced_by_a_team(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAfter(3),
        always: &[],
    },
    Scenario {
        name: "purge",
        play: |user| Box::pin(trash::steps::purge(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAfter(1),
        always: &["held-watch/persistentvolumes@1"],
    },
    Scenario {
        name: "migration",
        play: |user| Box::pin(trash::migration::of_bound_volumes(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "old-trash",
        play: |user| Box::pin(trash::migration::of_the_trash(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &[],
    },
    Scenario {
        name: "file-system",
        play: |user| Box::pin(shared_scenarios::file_system(user)),
        cast: Cast::Operator,
        faults: Faults::Usual,
        always: &["held-watch/pods@1"],
    },
    Scenario {
        name: "created",
        play: |user| Box::pin(workflow_scenarios::created(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::Usual,
        always: &["held-watch/persistentstorages@2"],
    },
    Scenario {
        name: "destroyed",
        play: |user| Box::pin(workflow_scenarios::destroyed(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::UsualAfter(3),
        always: &["held-watch/persistentstorages@7", "held-watch/persistentstorages@8"],
    },
    Scenario {
        name: "unsaved",
        play: |user| Box::pin(workflow_scenarios::unsaved(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::UsualAfter(6),
        always: &[],
    },
    Scenario {
        name: "two-nodes",
        play: |user| Box::pin(spread_scenarios::two_nodes(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::UsualAfter(2),
        always: &[],
    },
    Scenario {
        name: "shared-scratch",
        play: |user| Box::pin(spread_scenarios::shared_scratch(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::UsualAfter(3),
        always: &[],
    },
    Scenario {
        name: "reserved",
        play: |user| Box::pin(volume_scenarios::reserved(user)),
        cast: Cast::OperatorBesideAgent,
        faults: Faults::UsualAfter(2),
        always: &[],
    },
    Scenario {
        name: "spare",
        play: |user| Box::pin(shared_scenarios::spare(user)),
        cast: Cast::Operator,
        faults: Faults::UsualAfter(3),
        always: &[],
    },
];

async fn zalando(user: &mut User) -> Result<()> {
    let db = user.create(postgres(HOME, "db")).await?;
    let mounted = user.create(postgres_claim(HOME, "db", 0)).await?;
    let disk = user.bind(&mounted, volume("disk", "csi.example.com", "Delete", &mounted)).await?;
    let given_away = user.create(postgres_claim(HOME, "db", 1)).await?;
    user.create(postgres_claim(HOME, "db-reports", 0)).await?;
    user.until_tracking(&db, 2).await?;

    let backup = user.create(pod_using("backup", &mounted)).await?;
    user.patch(&given_away, json!({"metadata": {"labels": {"cluster-name": "db-reports"}}})).await?;
    let latecomer = user.create(postgres_claim(HOME, "db", 2)).await?;
    user.patch(&latecomer, json!({"metadata": {"labels": {"role": "replica"}}})).await?;
    user.delete(&db).await?;
    user.until_blocked(&db, &backup).await?;

    user.delete(&backup).await?;
    user.until_blocked(&db, &disk).await?;

    // As its provisioner would.
    user.delete(&disk).await?;
    user.until_done(&db).await
}

async fn fusion(user: &mut User) -> Result<()> {
    let cleanup = json!({"metadata": {"finalizers": ["example.com/cleanup"]}});
    let offering = user.create(objects::fusion_offering(HOME)).await?;
    let client = user.create(objects::fusion_client(HOME)).await?;
    user.create(objects::fusion_class_claim("block", &client)).await?;
    let neighbour = user.create(objects::fusion_client(ELSEWHERE)).await?;
    user.create(objects::fusion_class_claim("neighbours", &neighbour)).await?;
    user.until_tracking(&offering, 2).await?;

    let orders = claim(HOME, "orders", json!({}));
    let orders = user.create(volume("orders", "fusion.rbd.csi.ceph.com", "Retain", &orders)).await?;
    let files = user.create(with(objects::fusion_class_claim("files", &client), cleanup)).await?;
    user.delete(&offering).await?;
    user.until_blocked(&offering, &orders).await?;

    user.delete(&orders).await?;
    user.until_blocked(&offering, &files).await?;

    user.patch(&files, json!({"metadata": {"finalizers": null}})).await?;
    user.until_done(&offering).await
}

async fn lustre(user: &mut User) -> Result<()> {
    // Its own operator holds it too, and that finalizer must outlast ours.
    let held = json!({"metadata": {"finalizers": ["example.com/lustre"]}});
    let kauai = user.create(with(objects::lustre(HOME, "kauai"), held)).await?;
    let mount = user.create(objects::lustre_claim("kauai", ELSEWHERE)).await?;
    user.until_tracking(&kauai, 0).await?;

    let simulation = user.create(pod_using("simulation", &mount)).await?;
    user.delete(&kauai).await?;
    user.until_blocked(&kauai, &simulation).await?;

    user.delete(&simulation).await?;
    user.until_released(&kauai).await?;

    user.patch(&kauai, json!({"metadata": {"finalizers": null}})).await?;
    user.until_done(&kauai).await
}

/// A claim goes with the last of its two owners.
async fn shared(user: &mut User) -> Result<()> {
    let red = user.create(tenant("red")).await?;
    let blue = user.create(tenant("blue")).await?;
    user.create(tenant_claim("common", &["red", "blue"])).await?;
    user.until_tracking(&red, 1).await?;
    user.until_tracking(&blue, 1).await?;

    user.delete(&red).await?;
    user.until_done(&red).await?;

    user.delete(&blue).await?;
    user.until_done(&blue).await
}

/// An owner of the same name takes over a claim that was about to go.
async fn successor(user: &mut User) -> Result<()> {
    let old = user.create(postgres(HOME, "db")).await?;
    let data = user.create(postgres_claim(HOME, "db", 0)).await?;
    let server = user.create(pod_using("db-0", &data)).await?;
    user.until_tracking(&old, 1).await?;

    user.delete(&old).await?;
    user.until_gone(&old).await?;
    user.until_blocked(&old, &server).await?;

    let new = user.create(postgres(HOME, "db")).await?;
    user.delete(&server).await?;
    user.until_done(&old).await?;
    user.until_tracking(&new, 1).await
}

/// An owner and its claim go, and both names are used again.
async fn recreated(user: &mut User) -> Result<()> {
    let old = user.create(tenant("red")).await?;
    let data = user.create(tenant_claim("data", &["red"])).await?;
    let server = user.create(pod_using("server", &data)).await?;
    user.until_tracking(&old, 1).await?;

    user.delete(&old).await?;
    user.until_blocked(&old, &server).await?;

    user.delete(&server).await?;
    user.until_done(&old).await?;

    let new = user.create(tenant("red")).await?;
    user.create(tenant_claim("data", &["red"])).await?;
    user.until_tracking(&new, 1).await
}

/// A claim comes just before the delete, and the teardown has nothing else to wait for.
async fn latecomer(user: &mut User) -> Result<()> {
    let red = user.create(tenant("red")).await?;
    user.until_tracking(&red, 0).await?;

    user.create(tenant_claim("data", &["red"])).await?;
    user.delete(&red).await?;
    user.until_done(&red).await
}

/// Someone tires of waiting and strips the finalizer, just before the way clears.
async fn stripped(user: &mut User) -> Result<()> {
    let red = user.create(tenant("red")).await?;
    let data = user.create(tenant_claim("data", &["red"])).await?;
    let server = user.create(pod_using("server", &data)).await?;
    user.until_tracking(&red, 1).await?;

    user.delete(&red).await?;
    user.until_blocked(&red, &server).await?;

    user.patch(&red, json!({"metadata": {"finalizers": null}})).await?;
    user.delete(&server).await?;
    user.until_done(&red).await
}

async fn one_claim(user: &mut User) -> Result<()> {
    let db = user.create(postgres(HOME, "db")).await?;
    user.create(postgres_claim(HOME, "db", 0)).await?;
    user.until_tracking(&db, 1).await?;

    user.delete(&db).await?;
    user.until_done(&db).await
}

fn pod_using(name: &str, claim: &Value) -> Value {
    pod(text(&claim["metadata"]["namespace"]), name, &[text(&claim["metadata"]["name"])])
}

fn tenant(name: &str) -> Value {
    object("example.com/v1", "Tenant", HOME, name)
}

fn tenant_claim(name: &str, tenants: &[&str]) -> Value {
    let labels = tenants.iter().map(|tenant| (*tenant, "true")).chain([("application", "tenants")]);
    claim(HOME, name, labels.collect())
}
