//! A volume whose claim is gone: its clock, and its end.

use jiff::Timestamp;
use unmoor_api::names::{KEEP_ANNOTATION, WAITING_ANNOTATION};
use unmoor_api::{Reason, TrashMark, marks, parse_duration};
use unmoor_core::{Action, Look, News, Object, Plan, Seen, View, VolumeFacts, trash_mark};

use super::{Purge, Sharer, class, mark, purge, rebound, sharers};

/// A volume that the trash set to `Retain`, and that the claim in its mark has released.
pub struct Trashed<'a> {
    pub object: &'a Object,
    pub volume: &'a VolumeFacts,
    pub(super) mark: &'a TrashMark,
}

impl<'a> Trashed<'a> {
    pub fn of(object: &'a Object) -> Option<Trashed<'a>> {
        let volume = object.volume().filter(|volume| volume.phase == "Released" && !object.terminating)?;
        let is_its = |mark: &&TrashMark| mark.claim.uid == volume.claim_uid() && mark.restored_to.is_none();
        let is_own =
            |mark: &&TrashMark| mark.claim_deleted || !rebound::seems_a_copy(object, &mark.claim.uid, false);
        Some(Trashed { object, volume, mark: trash_mark::in_force(object).filter(is_its).filter(is_own)? })
    }

    /// `None` until the operator has started the clock, and if there never was a readable duration.
    pub fn expires(&self) -> Option<Timestamp> {
        let span = parse_duration(self.mark.delete_after.as_deref()?)?;
        Some(self.mark.deleted_at?.saturating_add(span).unwrap_or(Timestamp::MAX))
    }

    /// Why not even a person may purge it.
    pub(super) fn keep_mark(&self) -> Option<String> {
        // 0.1.0 saved a claim's labels, and did not copy its `keep` to the volume.
        let saved = self.mark.claim.labels.get(KEEP_ANNOTATION).filter(|_| !self.mark.claim_deleted);
        let of_claim = saved
            .filter(|value| marks::is_on(value))
            .map(|_| format!("its claim was marked {KEEP_ANNOTATION}"));
        self.object.keep_mark().map(|mark| format!("it is {mark}")).or(of_claim)
    }

    /// Why the volume does not expire, whatever the time.
    pub fn reprieve(&self, view: &View) -> Seen<Option<String>> {
        if let Some(cause) = self.mark.no_expiry.clone().or_else(|| self.keep_mark()) {
            return Ok(Some(cause));
        }
        let unknown = || "its class never had a duration that could be read".to_owned();
        Ok(match class::time_of(self.volume, view)? {
            Some(given) => class::complaint(&given).map(|complaint| format!("on its class, {complaint}")),
            None => self.mark.delete_after.is_none().then(unknown),
        })
    }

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
            (cause, _) => format!("with no expiry, since {}", cause.unwrap_or_default()),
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
            mark.no_expiry =
                tenant.map(|other| format!("{}, which is Retain, {}", other.object, other.overlap));
        }
        Ok(mark)
    }
}
