//! What a class says of the trash. One whose duration cannot be read is told so.

use std::sync::Arc;

use unmoor_api::names::{DELETE_AFTER_ANNOTATION, WAITING_ANNOTATION};
use unmoor_api::{Reason, parse_duration};
use unmoor_core::{
    Action, Look, News, Object, Plan, Planner, Seen, SubjectId, View, VolumeFacts, WatchSpec, finding,
    is_installed, kinds,
};

/// How many characters of a duration are repeated elsewhere. A readable one needs no more.
pub const SHOWN: usize = 40;

/// `None` if there is no such class.
pub fn named(name: &str, view: &View, look: Look) -> Seen<Option<Arc<Object>>> {
    if name.is_empty() { Ok(None) } else { view.get(&kinds::CLASS, "", name, look) }
}

/// The duration of a class that has a trash, readable or not.
pub fn trash_time(class: &Object) -> Option<&str> {
    class.class()?.delete_after.as_deref().filter(|text| !is_zero(text))
}

pub fn time_of(volume: &VolumeFacts, view: &View) -> Seen<Option<String>> {
    Ok(named(&volume.class, view, Look::Live)?.as_deref().and_then(trash_time).map(String::from))
}

pub fn is_zero(delete_after: &str) -> bool {
    parse_duration(delete_after).is_some_and(|span| span.is_zero())
}

pub static CLASS_PLANNER: Planner = Planner {
    name: "class",
    watches: &[WatchSpec::of(&kinds::CLASS)],
    affected: |changed, _| {
        let speaks =
            changed.class().is_some_and(|class| class.delete_after.is_some() || class.waiting_for.is_some());
        Vec::from_iter(speaks.then(|| SubjectId::of(changed)))
    },
    plan: |id, view, ()| plan(id.name(), view),
};

fn plan(name: &str, view: &View) -> Plan {
    let (true, Ok(found)) = (is_installed(view), view.get(&kinds::CLASS, "", name, Look::Cached)) else {
        return Plan::default();
    };
    let Some((object, class)) = found.as_ref().and_then(|object| Some((object, object.class()?))) else {
        return Plan::finished();
    };
    let complaint = class.delete_after.as_deref().and_then(complaint);
    let complaint = complaint.map(|cause| format!("{cause}; nothing of this class is purged until it is"));
    if complaint == class.waiting_for {
        return Plan::finished();
    }
    let action = Action::annotate(object, WAITING_ANNOTATION, complaint.as_deref());
    Plan::doing([match complaint {
        Some(message) => {
            let news = News::warning(&finding::about(Reason::InvalidClass, object, message));
            action.announcing(news.event(object, "Trash", view))
        }
        None => action,
    }])
}

pub fn complaint(delete_after: &str) -> Option<String> {
    let shown: String = delete_after.chars().take(SHOWN).collect();
    parse_duration(delete_after)
        .is_none()
        .then(|| format!("{DELETE_AFTER_ANNOTATION} is {shown:?}, which is not a duration such as 72h or 7d"))
}
