//! Tells a class that its marks cannot be read, or that it has lost its trash.

use jiff::SignedDuration;
use unmoor_api::Reason;
use unmoor_api::names::{
    COVER_ANNOTATION, TRASH_LIMIT_ANNOTATION, TRASH_REMOVED_ANNOTATION, WAITING_ANNOTATION,
};
use unmoor_core::{
    Action, Cache, Class, Look, News, Object, Plan, Planner, Seen, SubjectId, View, WatchSpec, finding,
    is_installed, kinds,
};

use super::class::{SHOWN, complaint, tells_of_loss, trash_time};
use super::limit;

/// How long a class says that it has lost its trash, and so how long the alert lasts.
const TOLD_FOR: SignedDuration = SignedDuration::from_hours(24);

pub static CLASS_PLANNER: Planner = Planner {
    name: "class",
    watches: &[WatchSpec::of(&kinds::CLASS)],
    affected,
    plan: |id, view, ()| plan(id.name(), view).unwrap_or_default(),
};

fn affected(changed: &Object, cache: &dyn Cache) -> Vec<SubjectId> {
    let of_claim = || {
        let class = cache.table(&kinds::CLASS)?.get("", &changed.claim()?.class)?;
        tells_of_loss(changed, class).then_some(&**class)
    };
    Vec::from_iter(changed.class().map(|_| changed).or_else(of_claim).map(SubjectId::of))
}

fn plan(name: &str, view: &View) -> Seen<Plan> {
    let found = view.get(&kinds::CLASS, "", name, Look::Cached)?;
    let Some((object, class)) = found.as_ref().and_then(|object| Some((object, object.class()?))) else {
        return Ok(Plan::finished());
    };
    let plan = match complain(object, class, view) {
        Some(write) => Plan::doing([write]),
        None => remember(object, class, view)?,
    };
    Ok(if plan.actions.is_empty() || is_installed(view) { plan } else { Plan::default() })
}

fn complain(object: &Object, class: &Class, view: &View) -> Option<Action> {
    let of_time = class.delete_after.as_deref().and_then(complaint);
    let of_limit = class.trash_limit.as_ref().filter(|_| limit::of(object).is_none()).map(|text| {
        let shown: String = text.chars().take(SHOWN).collect();
        format!("{TRASH_LIMIT_ANNOTATION} is {shown:?}, which is not a size such as 500Gi; it limits nothing until it is")
    });
    let said =
        of_time.map(|cause| format!("{cause}; nothing of this class is purged until it is")).or(of_limit);
    let write =
        (said != class.waiting_for).then(|| Action::annotate(object, WAITING_ANNOTATION, said.as_deref()))?;
    let news = said.map(|message| News::warning(&finding::about(Reason::InvalidClass, object, message)));
    Some(news.into_iter().fold(write, |write, news| write.announcing(news.event(object, "Trash", view))))
}

/// A class that is made anew has none of our annotations, so its claims are asked too.
fn remember(object: &Object, class: &Class, view: &View) -> Seen<Plan> {
    let note = |time: Option<&str>, removed: Option<&str>| {
        Action::annotate(object, COVER_ANNOTATION, time).and_annotate(TRASH_REMOVED_ANNOTATION, removed)
    };
    let finally = |write: Option<Action>| Plan { forget: true, ..Plan::doing(write) };
    if let Some(time) = trash_time(object).map(|time| String::from_iter(time.chars().take(SHOWN))) {
        let is_stale = class.noted_time.as_ref() != Some(&time) || class.trash_removed.is_some();
        return Ok(finally(is_stale.then(|| note(Some(&time), None))));
    }
    match class
        .trash_removed
        .and_then(|removed| removed.checked_add(TOLD_FOR).ok())
        .filter(|_| class.noted_time.is_none())
    {
        Some(until) if until > view.inputs.now => {
            return Ok(Plan { wake_at: Some(until), ..Plan::default() });
        }
        Some(_) => return Ok(finally(Some(note(None, None)))),
        None => {}
    }
    let had_trash = class.noted_time.is_some()
        || view.all(&kinds::CLAIM, Look::Cached)?.iter().any(|claim| tells_of_loss(claim, object));
    let message =
        "the trash was taken off this class, so deleting one of its claims now erases the data at once";
    let news = News::trouble("TrashRemoved", message.to_owned());
    let now = format!("{:.0}", view.inputs.now);
    Ok(finally(had_trash.then(|| note(None, Some(&now)).announcing(news.event(object, "Trash", view)))))
}
