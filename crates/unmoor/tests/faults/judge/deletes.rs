//! Rules for each delete of the operator that took effect.

use jiff::Timestamp;
use serde_json::Value;
use unmoor_sandbox::AuditEvent;

use super::history::{History, Life, is_terminating};
use super::policies::{Owner, is_marked_to_keep, owners, uses};
use super::{CLAIMS, GROUP, LiveCheck, Rule, Verdict};

struct Delete<'a> {
    history: &'a History<'a>,
    target: &'a Life<'a>,
    /// The version that it hit.
    version: &'a Value,
    at: Timestamp,
    /// One for each attempt so far. The log does not tell which attempt this is.
    checks: Vec<&'a LiveCheck>,
}

pub fn check(history: &History, checks: &[LiveCheck], verdict: &mut Verdict) {
    for target in history.all() {
        for (version, write) in target.operator_writes().filter(|(_, write)| write.verb == "delete") {
            if is_terminating(version) {
                verdict.breach(Rule::NoRepeats, format!("{target} was deleted while it was terminating"));
            } else if write.group != GROUP
                && !super::volumes::is_published_by_unmoor(version)
                && !super::shared::is_judged_here(version)
            {
                Delete::new(history, target, version, write, checks).judge(verdict);
            }
        }
    }
}

/// For a claim that no policy governs.
pub fn check_users(
    history: &History,
    claim: &Life,
    version: &Value,
    write: &AuditEvent,
    checks: &[LiveCheck],
    since: Timestamp,
    verdict: &mut Verdict,
) {
    Delete::new(history, claim, version, write, checks).check_users(since, verdict);
}

impl<'a> Delete<'a> {
    fn new(
        history: &'a History,
        target: &'a Life,
        version: &'a Value,
        write: &AuditEvent,
        checks: &'a [LiveCheck],
    ) -> Delete<'a> {
        let checks = checks.iter().filter(|check| check.name == write.name && check.sent <= write.received);
        Delete { history, target, version, at: write.received, checks: checks.collect() }
    }

    fn judge(&self, verdict: &mut Verdict) {
        let target = self.target;
        let claimants: Vec<_> = owners(self.history)
            .filter_map(|owner| Some((owner, owner.stage_of(target, self.version)?)))
            .collect();
        let (going, staying): (Vec<_>, Vec<_>) =
            claimants.into_iter().partition(|(owner, _)| owner.life.was_deleted_by(self.at));
        let going: Vec<_> = going.into_iter().filter(|(owner, _)| self.target_came_in_time(owner)).collect();

        let Some(consent) = going.iter().filter_map(|(owner, _)| owner.life.deleted()).min() else {
            return verdict.breach(Rule::NeverTheWrongOne, format!("{target} belonged to no deleted owner"));
        };
        if is_marked_to_keep(self.version)
            || going.iter().any(|(owner, _)| is_marked_to_keep(owner.life.at(self.at)))
        {
            verdict.breach(Rule::NeverTheWrongOne, format!("{target} was marked to be kept"));
        }
        // What was created after the check could not be seen.
        let horizon = self.checks.iter().map(|check| check.began).min().unwrap_or(self.at);
        for (owner, _) in staying.iter().filter(|(owner, _)| owner.life.first().completed < horizon) {
            verdict.breach(Rule::NeverTheWrongOne, format!("{target} belonged to the live {}", owner.life));
        }
        for (owner, _) in going.iter().filter(|(owner, _)| owner.was_stripped_by(horizon)) {
            verdict
                .breach(Rule::NeverTheWrongOne, format!("{target} belonged to the stripped {}", owner.life));
        }
        for (owner, stage) in &going {
            self.check_order(owner, *stage, verdict);
        }
        if target.first().resource == CLAIMS {
            self.check_users(consent, verdict);
        }
    }

    fn target_came_in_time(&self, owner: &Owner) -> bool {
        owner.life.removal().is_none_or(|removal| self.target.first().received <= removal.completed)
    }

    fn check_order(&self, owner: &Owner, stage: usize, verdict: &mut Verdict) {
        let mut in_the_way = [owner.blockers(self.at), owner.overdue(stage, self.at)].concat();
        if stage >= owner.policy.stages.len() && !owner.life.was_gone_by(self.at) {
            in_the_way.push(owner.life);
        }
        for other in in_the_way {
            verdict.breach(Rule::InOrder, format!("{} was deleted before {other} had gone", self.target));
        }
    }

    fn check_users(&self, consent: Timestamp, verdict: &mut Verdict) {
        let user_during = |from, to| {
            let is_user = |pod: &&Life| uses(pod.at(to), self.version);
            self.history
                .of("pods")
                .filter(is_user)
                .find(|pod| pod.first().completed < from && !pod.was_gone_by(to))
        };
        let checks: Vec<_> = self.checks.iter().filter(|check| check.began >= consent).collect();
        if checks.iter().any(|check| user_during(check.began, check.ended).is_none()) {
            return;
        }
        let (from, to) = checks.last().map_or((self.at, self.at), |check| (check.began, check.ended));
        let what = match user_during(from, to) {
            Some(user) => format!("{} was deleted although {user} used it", self.target),
            None => format!("{} was deleted with no live check for users", self.target),
        };
        verdict.breach(Rule::NeverInUse, what);
    }
}
