//! The claim that a restore, a move or `trash put` takes away, and the pods on it.

use std::sync::Arc;

use unmoor_api::names::{FILE_SYSTEM_LABEL, LEAVING_ANNOTATION, TRASH_FINALIZER};
use unmoor_api::{Finding, Leaving, Reason, readable_size};
use unmoor_core::{
    Action, Exception, Fields, Link, Look, Object, Query, Scope, Seen, Unused, Users, Uses, View,
    VolumeFacts, in_use, kinds,
};

use crate::protection;

/// Why a claim cannot be deleted in a way that keeps its data.
pub fn obstacle(claim: &Object, view: &View) -> Seen<Option<String>> {
    if claim.claim().is_none_or(|facts| facts.is_temporary) || claim.label(FILE_SYSTEM_LABEL).is_some() {
        return Ok(Some(format!(
            "{claim} is temporary or a shared file system's, and the trash takes no such claim"
        )));
    }
    let cannot_wait = |object: &Arc<Object>| {
        object.terminating || object.volume().is_some_and(|volume| !volume.retained && !volume.deletes)
    };
    if let Some(volume) = view.volume_of(claim, Look::Live)?.filter(cannot_wait) {
        return Ok(Some(format!(
            "{volume} of {claim} is being deleted or is set to Recycle, so the trash cannot hold it"
        )));
    }
    Ok(protection::refusal(claim, view, Look::Live)?
        .map(|cause| format!("{claim} may not be deleted: {cause}")))
}

/// Why Kubernetes would not give this volume to a claim like this one, which its controller may make again.
pub fn misfit(claim: &Object, object: &Object, volume: &VolumeFacts) -> Option<String> {
    let facts = claim.claim()?;
    let difference = match facts.shape.misfit(&volume.shape) {
        Some(field) => format!("{claim} and {object} differ in {field}"),
        None if facts.sizes.asked > volume.bytes => format!(
            "{claim} asks for {}, and {object} has {}",
            readable_size(facts.sizes.asked),
            readable_size(volume.bytes)
        ),
        None => return None,
    };
    Some(format!(
        "{difference}, so a claim that is made again would pass that volume over. Stop what makes the claim, delete it \
         and restore without --replace, or use --to"
    ))
}

/// The proof that a claim is unused, or all that uses it.
pub fn unused<'a>(claim: &'a Object, view: &View) -> Seen<Result<Unused<'a>, String>> {
    match Users::find([claim], view).check(claim) {
        Ok(unused) => Ok(Ok(unused)),
        Err(found) => named(claim, found.into_iter().map(|obstacle| obstacle.finding))
            .map(|users| Err(users.unwrap_or_default())),
    }
}

/// What uses a claim in its namespace. A move erases nothing, and its volume's attachments are checked with the volume.
pub fn users(claim: &Object, view: &View) -> Seen<Option<String>> {
    let uses = Uses::find([claim], view, Look::Live);
    let unknown = uses.unknown_nearby().cloned();
    named(claim, uses.of(claim).iter().map(|user| in_use(user, claim)).chain(unknown))
}

/// What has a claim's volume on a node.
pub fn attachments(claim: &Object, volume: &Object, view: &View) -> Seen<Option<String>> {
    let uses = Uses::find([volume], view, Look::Live);
    named(claim, uses.of(volume).iter().map(|user| in_use(user, volume)).chain(uses.unknown.clone()))
}

fn named(claim: &Object, found: impl Iterator<Item = Finding>) -> Seen<Option<String>> {
    let users = found.map(|it| if it.is(Reason::InUse) { Ok(it.to_string()) } else { Err(Box::new(it)) });
    let users = users.collect::<Seen<Vec<String>>>()?;
    Ok((!users.is_empty()).then(|| format!("{claim} is in use: {}", users.join("; "))))
}

/// The delete of a claim that is covered, and displaced or moved. Only one that is displaced may still be in use.
pub fn delete_leaving(claim: &Object, view: &View) -> Seen<Result<Option<Action>, String>> {
    let delete = Action::delete(Unused::excepted(claim, Exception::Leaving));
    Ok(match claim.cover().leaving.as_ref().filter(|_| claim.has_finalizer(TRASH_FINALIZER)) {
        Some(Leaving::Displaced) => Ok(delete),
        Some(Leaving::MovedTo(_)) => users(claim, view)?.map_or(Ok(delete), Err),
        _ => Ok(None),
    })
}

/// For a claim that stays after all, and whose later delete must not count as a command's.
pub fn unmark((namespace, name): (&str, &str), view: &View) -> Seen<Option<Action>> {
    let found = view.get(&kinds::CLAIM, namespace, name, Look::Live)?;
    let marked = found.filter(|claim| !claim.terminating && claim.cover().leaving.is_some());
    Ok(marked.map(|claim| Action::annotate(&claim, LEAVING_ANNOTATION, None)))
}

/// The pods that name a claim, with their nodes and deadlines.
pub fn pods_on(namespace: &str, claim: &str, view: &View) -> Seen<Vec<Arc<Object>>> {
    let using =
        Query::new(&kinds::POD, Scope::linked([Link::UsesClaim(claim)]), Look::Live).within(namespace);
    Ok(view.list(&using.reading(&Fields::of(&["spec / nodeName", "metadata / deletionTimestamp"])))?.to_vec())
}
