//! Tells a class that its duration cannot be read.

use unmoor_api::names::{DELETE_AFTER_ANNOTATION, WAITING_ANNOTATION};
use unmoor_api::{Reason, parse_duration};

use crate::action::{Action, Plan};
use crate::event::News;
use crate::index::{Look, kinds};
use crate::snapshot::View;
use crate::{finding, uninstall};

pub fn plan(name: &str, view: &View) -> Plan {
    let (true, Ok(found)) = (uninstall::is_installed(view), view.get(&kinds::CLASS, "", name, Look::Cached))
    else {
        return Plan::default();
    };
    let Some((object, class)) = found.as_ref().and_then(|object| Some((object, object.class()?))) else {
        return Plan::finished();
    };
    let complaint = class.delete_after.as_deref().and_then(complaint);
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
    let shown: String = delete_after.chars().take(40).collect();
    parse_duration(delete_after).is_none().then(|| {
        format!(
            "{DELETE_AFTER_ANNOTATION} is {shown:?}, which is not a duration such as 72h or 7d; \
             nothing of this class is purged until it is"
        )
    })
}
