//! The clock of a volume in the trash, and its end.

use unmoor_api::names::WAITING_ANNOTATION;
use unmoor_api::{Reason, TrashMark, parse_duration};
use unmoor_core::{Action, Look, News, Plan, Seen, View};

use super::{Purge, Sharer, Trashed, class, mark, overlap, purge, sharers};

impl Trashed<'_> {
    /// Why its time is up, by a mark that is current.
    fn end(&self, view: &View) -> Seen<Option<Purge>> {
        let cause = match self.expires() {
            Some(expires) if expires <= view.inputs.now => Purge::Expiry,
            Some(_) if self.is_over_limit(view)? => Purge::Limit,
            _ => return Ok(None),
        };
        Ok((self.reprieve(view)?.is_none() && self.current_mark(view)? == *self.mark).then_some(cause))
    }

    /// The write that starts the clock, with word of it on the volume and in its claim's namespace.
    fn announced(&self, write: Action, mark: &TrashMark, view: &View) -> Seen<Action> {
        let (started, (namespace, claim)) = (Trashed { mark, ..*self }, self.volume.claim_name());
        let until = match (started.reprieve(view)?, started.expires()) {
            (None, Some(expires)) => format!("until {expires:.0}"),
            (cause, _) => format!("with no expiry, since {}", overlap::unnamed(&cause.unwrap_or_default())),
        };
        let news = |note: String| News::normal(Reason::InTrash.as_str(), note);
        let of_volume =
            news(format!("it holds the data of claim {namespace}/{claim} {until}; see: unmoor trash"));
        let of_claim = news(format!(
            "its data is in the trash {until}. To bring it back: unmoor restore pvc/{claim} -n {namespace} --volume {}",
            self.object.name()
        ));
        Ok(purge::tell_namespace(write, &of_claim, self.object, view).announcing(of_volume.event(
            self.object,
            "Trash",
            view,
        )))
    }

    pub(super) fn plan(&self, view: &View) -> Plan {
        let waiting = |cause: Option<String>| {
            let action = Action::annotate(self.object, WAITING_ANNOTATION, cause.as_deref());
            Plan::doing((cause != self.volume.waiting_for).then_some(action))
        };
        let next = || -> Seen<Plan> {
            let mark = self.current_mark(view)?;
            if mark != *self.mark {
                let write = mark::set(self.object, &mark);
                let starts_clock = self.mark.deleted_at.is_none();
                return Ok(Plan::doing([if starts_clock {
                    self.announced(write, &mark, view)?
                } else {
                    write
                }]));
            }
            if let Some(purge) = self.end(view)? {
                return Ok(match purge.of(self.object, &|other| Ok(other.end(view)?.is_some()), view)? {
                    Ok(purge) => Plan::doing([purge]),
                    Err(obstacle) => waiting(Some(obstacle)),
                });
            }
            Ok(match self.reprieve(view)? {
                None => Plan {
                    wake_at: self.expires().into_iter().chain(self.comes_of_age(view)?).min(),
                    ..waiting(None)
                },
                reprieve => waiting(reprieve),
            })
        };
        next().unwrap_or_else(|unknown| waiting(Some(unknown.to_string())))
    }

    /// Starts the clock. A class can lengthen the wait, and never shorten it.
    fn current_mark(&self, view: &View) -> Seen<TrashMark> {
        let mut mark = self.mark.clone();
        mark.deleted_at.get_or_insert(view.inputs.now);
        let given = class::time_of(self.volume, view)?;
        let span = |text: &Option<String>| text.as_deref().and_then(parse_duration);
        if span(&given) > span(&mark.delete_after) {
            mark.delete_after = given;
        }
        if mark.no_expiry.is_none() {
            // Such a volume's data stays when its object is deleted, after which nothing would tell.
            let keeps_data = |other: &Sharer| {
                other.object.volume().is_some_and(|volume| volume.retained && volume.trash.is_none())
            };
            let tenant = sharers(self.object, view, Look::Cached)?.into_iter().find(keeps_data);
            mark.no_expiry = tenant.map(|other| other.as_tenant());
        }
        Ok(mark)
    }
}
