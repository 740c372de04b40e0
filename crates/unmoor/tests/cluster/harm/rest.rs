//! Whether every controller has done all that it will for a story.
//!
//! This only paces the stories. Whatever unmoor does meanwhile is judged by the files alone.

use jiff::{SignedDuration, Timestamp};

use super::objects::*;
use super::scene::{CLAIM, Scene, VOLUME};
use super::side::Side;

const PROTECTION: &str = "kubernetes.io/pvc-protection";
const COVER: &str = "unmoor.dev/trash";

/// An object that is about to change.
pub fn unrest<'a>(scene: &'a Scene, side: &Side) -> Option<&'a Value> {
    scene.0.iter().find(|object| {
        let is_at_work = match text(&object["kind"]) {
            CLAIM => claim_is_busy(object, scene, side),
            VOLUME => volume_is_busy(object, scene),
            "StatefulSet" => set_is_busy(object, scene),
            _ => false,
        };
        // Without the operator a delete may be refused or held, and so be under way for as long as it is down.
        is_at_work
            || (!side.operator_is_down() && is_going(object, scene))
            || (!side.operator_is_down() && side.has_unmoor() && awaits_unmoor(object, scene, side))
    })
}

fn owners(object: &Value) -> &[Value] {
    items(&object["metadata"]["ownerReferences"])
}

fn is_owned_by(object: &Value, owner: &Value) -> bool {
    owners(object).iter().any(|reference| reference["uid"] == uid(owner))
}

fn is_going(object: &Value, scene: &Scene) -> bool {
    match text(&object["kind"]) {
        "Namespace" | "Teardown" | VOLUME => false,
        _ if is_live(object) => {
            !scene.has_live(&namespace(namespace_of(object)))
                || owners(object).iter().any(|owner| !scene.follow(owner).is_some_and(is_live))
        }
        CLAIM => !is_held(object, scene),
        _ => {
            !finalizers(object).contains(&"foregroundDeletion")
                || !scene.all(CLAIM).any(|claim| is_owned_by(claim, object))
        }
    }
}

fn is_held(claim: &Value, scene: &Scene) -> bool {
    let holds = finalizers(claim);
    holds.contains(&CLEANUP) || (holds.contains(&PROTECTION) && scene.find(&user_of(claim)).is_some())
}

fn claim_is_busy(claim: &Value, scene: &Scene, side: &Side) -> bool {
    let is_protected = finalizers(claim).contains(&PROTECTION);
    if is_live(claim) {
        phase(claim) != "Bound" || !is_protected
    } else {
        side.operator_is_down() && is_protected && !is_held(claim, scene)
    }
}

fn volume_is_busy(volume: &Value, scene: &Scene) -> bool {
    let is_held = erasers_finalizer(volume).map(|finalizer| finalizers(volume).contains(&finalizer));
    is_held.is_some_and(|is_held| is_held != deletes(volume) && (is_held || is_live(volume)))
        || match scene.follow(&volume["spec"]["claimRef"]) {
            Some(_) => phase(volume) != "Bound",
            None => phase(volume) != "Released" || deletes(volume) || !is_live(volume),
        }
}

fn set_is_busy(set: &Value, scene: &Scene) -> bool {
    if !is_live(set) || !scene.has_live(&namespace(namespace_of(set))) {
        return false;
    }
    let pods = scene.all("Pod").filter(|pod| is_owned_by(pod, set)).count();
    let takes_claim = set["spec"]["persistentVolumeClaimRetentionPolicy"]["whenDeleted"] == "Delete";
    let has_claim = scene.find(&claim_of(set)).is_some_and(|claim| !takes_claim || is_owned_by(claim, set));
    set["spec"]["replicas"] != pods || (pods > 0 && !has_claim)
}

fn awaits_unmoor(object: &Value, scene: &Scene, side: &Side) -> bool {
    match text(&object["kind"]) {
        CLAIM => {
            let is_covered =
                finalizers(object).contains(&COVER) || annotation(object, "delete-after").is_some();
            is_live(object)
                && !is_covered
                && scene.volume_of(object).is_some_and(|volume| deletes(volume) && is_live(volume))
        }
        VOLUME => phase(object) == "Released" && is_due(object) && !is_held_up(object, scene, side),
        "Teardown" => {
            let status = &object["status"];
            scene.follow(&object["spec"]["owner"]).is_none()
                && status["phase"] != "Done"
                && items(&status["blockers"]).is_empty()
        }
        _ => false,
    }
}

/// Whether its clock has yet to start, or its time will be up without the story's doing.
fn is_due(volume: &Value) -> bool {
    let Some(mark) = trash_mark(volume).filter(|mark| mark["deleteAfter"].is_string()) else { return false };
    let Ok(since) = text(&mark["deletedAt"]).parse::<Timestamp>() else { return true };
    mark["deleteAfter"] == TIMES[0] || since.duration_until(Timestamp::now()) >= SignedDuration::from_hours(1)
}

/// unmoor's word is not enough, or it could pass by purging nothing. A volume that once shared its folder may stay
/// for good, since the other's data outlasts the other's object.
fn is_held_up(volume: &Value, scene: &Scene, side: &Side) -> bool {
    let stays = trash_mark(volume).is_some_and(|mark| mark["noExpiry"].is_string());
    annotation(volume, "waiting-for").is_some()
        && (scene.is_shared(volume, side.root()) || (stays && side.was_shared(volume)))
}
