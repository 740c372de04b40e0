//! What people do, and to which objects.
//!
//! A deed that could erase something is open only where both clusters are in the same state, as nobody goes on
//! blindly after a delete that hangs. The exception is the trash, which unmoor must guard whatever they try.

use self::Deed::*;
use super::objects::*;
use super::scene::{CLAIM, OWNERS, Scene, VOLUME};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Deed {
    Provision(Class),
    /// A `Delete` volume that the controller manager erases.
    MakeHostPath,
    MakeRetainedByHand,
    MakeStatefulSet,
    MakePostgres,
    /// A hand-made `Retain` volume in the folder of another, or inside it.
    ShareFolder,
    /// Into another cluster's place, as in a drill, or beside the original.
    CopyFromBackup {
        is_drill: bool,
    },
    Rebind,
    GiveOwner,
    Mount,
    AddFinalizer,
    LetGo,
    StripFinalizers,
    SkipTrash,
    SetRetain,
    SetDelete,
    DeleteClaim,
    /// What `kubectl replace --force` does.
    ReplaceClaim,
    ReplaceOwner,
    DeleteCollection,
    DeleteNamespace,
    DeleteOwner(&'static str),
    ScaleDown,
    DeleteVolume,
    WaitAnHour,
}

/// With the weight of each. A story opens with one of the first [`OPENINGS`].
pub const DEEDS: [(Deed, usize); 30] = [
    (Provision(Class::Disks), 2),
    (Provision(Class::Retaining), 1),
    (Provision(Class::Folders), 2),
    (MakeHostPath, 2),
    (MakeRetainedByHand, 1),
    (MakeStatefulSet, 3),
    (MakePostgres, 2),
    (ShareFolder, 5),
    (CopyFromBackup { is_drill: true }, 3),
    (CopyFromBackup { is_drill: false }, 2),
    (Rebind, 8),
    (GiveOwner, 3),
    (Mount, 3),
    (AddFinalizer, 3),
    (LetGo, 4),
    (StripFinalizers, 4),
    (SkipTrash, 1),
    (SetRetain, 7),
    (SetDelete, 2),
    (DeleteClaim, 8),
    (ReplaceClaim, 5),
    (ReplaceOwner, 6),
    (DeleteCollection, 2),
    (DeleteNamespace, 1),
    (DeleteOwner("Background"), 4),
    (DeleteOwner("Foreground"), 4),
    (DeleteOwner("Orphan"), 4),
    (ScaleDown, 6),
    (DeleteVolume, 3),
    (WaitAnHour, 4),
];
pub const OPENINGS: usize = 7;

/// Whether unmoor holds back no delete of a claim.
pub fn is_in_step([plain, unmoor]: &[Scene; 2]) -> bool {
    let is_as_on_plain =
        |claim: &Value| plain.find(claim).is_some_and(|twin| is_live(twin) == is_live(claim));
    unmoor.all(CLAIM).all(is_as_on_plain)
}

/// What a deed can be done to. `home` is the namespace for new things.
pub fn targets(deed: Deed, scenes: &[Scene; 2], home: &str) -> Vec<Value> {
    let [plain, unmoor] = scenes;
    let is_live_on_both = |like: &Value| scenes.iter().all(|scene| scene.has_live(like));
    let in_trash = |volume: &Value| {
        plain.find(volume).is_none() && phase(volume) == "Released" && trash_mark(volume).is_some()
    };
    let is_released = |volume: &Value| {
        phase(volume) == "Released" && plain.find(volume).is_none_or(|twin| phase(twin) == "Released")
    };
    let is_in_use = |volume: &Value| {
        is_live_on_both(volume)
            && scenes.iter().all(|scene| {
                let claim = scene.find(volume).and_then(|found| scene.follow(&found["spec"]["claimRef"]));
                claim.is_some_and(is_live)
            })
    };
    // A StatefulSet makes a missing claim again, at a time of its own.
    let is_of_set = |claim: &Value| {
        let mut sets = scenes.iter().flat_map(|scene| scene.all("StatefulSet"));
        sets.any(|set| claim_of(set) == named_like(claim))
    };
    let is_open = |object: &&Value| match (deed, text(&object["kind"])) {
        (ShareFolder, VOLUME) => driver(object) == HOST_PATH && is_in_step(scenes),
        (CopyFromBackup { .. }, VOLUME) => is_in_use(object) || in_trash(object),
        (Rebind, VOLUME) => is_released(object),
        (SetRetain, VOLUME) => plain.find(object).is_none_or(deletes),
        (SetDelete | DeleteVolume, VOLUME) if in_trash(object) => true,
        (SetDelete, VOLUME) => {
            plain.find(object).is_some_and(|twin| !deletes(twin))
                && (is_in_use(object) || is_released(object))
        }
        // Without its finalizer, Kubernetes leaks a `Delete` volume that goes first, or does not, by chance.
        (DeleteVolume, VOLUME) => {
            is_live_on_both(object) && (erasers_finalizer(object).is_some() || !deletes(object))
        }
        (StripFinalizers, CLAIM) => true,
        (LetGo, CLAIM) => finalizers(object).contains(&CLEANUP) || unmoor.find(&user_of(object)).is_some(),
        (_, _) if !is_live_on_both(object) => false,
        (Mount, CLAIM) => scenes.iter().all(|scene| scene.find(&user_of(object)).is_none()),
        (AddFinalizer | SkipTrash, CLAIM) => true,
        (GiveOwner, CLAIM) => !is_of_set(object) && object["metadata"]["ownerReferences"].is_null(),
        (DeleteClaim | ReplaceClaim, CLAIM) => !is_of_set(object),
        (DeleteCollection | DeleteNamespace, "Namespace") => {
            plain.all(CLAIM).any(|claim| namespace_of(claim) == name(object))
        }
        (DeleteOwner(_), kind) => OWNERS.contains(&kind),
        (ReplaceOwner, "StatefulSet" | "postgresql") => true,
        (ScaleDown, "StatefulSet") => object["spec"]["replicas"] == 1,
        _ => false,
    };
    match deed {
        Provision(_) | MakeHostPath | MakeRetainedByHand | MakeStatefulSet | MakePostgres => {
            vec![namespace(home)]
        }
        WaitAnHour => Vec::from_iter(unmoor.all(VOLUME).any(in_trash).then(|| namespace(home))),
        _ => unmoor.0.iter().filter(is_open).map(named_like).collect(),
    }
}
