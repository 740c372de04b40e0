//! How much persistent and kept storage one user may have.

use unmoor_api::{PersistentState, PersistentStorageSpec, readable_size};
use unmoor_core::{Look, Query, Scope, Seen};

use super::facts::{PERSISTENT, PersistentStorage};
use super::job::Job;

/// What some storage counts for. A running job's shared scratch counts only once it is kept.
pub fn counted_bytes(spec: &PersistentStorageSpec) -> u64 {
    let each =
        spec.capacity.bytes().filter(|_| !spec.is_scratch() && spec.state != PersistentState::Destroying);
    each.unwrap_or_default().saturating_mul(1 + spec.more_parts.len() as u64)
}

/// Says so if the user would be over the limit with `more` bytes.
pub fn objection(job: &Job, more: u64) -> Seen<Option<String>> {
    let Some(limit) = job.spec.user_limit.as_ref().and_then(|limit| limit.bytes()) else { return Ok(None) };
    let all =
        job.view.list(&Query::new(&PERSISTENT, Scope::All, Look::Live).within(job.object.namespace()))?;
    let specs =
        all.iter().filter(|it| !it.terminating).filter_map(|it| Some(&it.own::<PersistentStorage>()?.spec));
    let own = specs.filter(|spec| spec.user_id == job.spec.user_id);
    let total = own.map(counted_bytes).fold(more, u64::saturating_add);
    Ok((total > limit).then(|| {
        format!(
            "user {} would have {} of persistent and kept storage, and may have {}; free some with destroy_persistent",
            job.spec.user_id,
            readable_size(total),
            readable_size(limit)
        )
    }))
}
