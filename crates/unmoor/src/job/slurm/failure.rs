//! Reads what Slurm says of a hook that has failed.

use jiff::SignedDuration;
use jiff::civil::DateTime;

/// An older failure may have been released since, and the hold would then be someone's own.
const JUST_NOW: SignedDuration = SignedDuration::from_mins(10);

#[derive(Debug, PartialEq)]
pub enum Failure {
    StageIn,
    /// Slurm has killed a stage-in that took too long.
    TimeLimit,
    Ending,
}

impl Failure {
    /// Takes a job's Reason, or a line of its SystemComment.
    pub fn of(text: &str) -> Option<Failure> {
        let (hook, message) = text.split_once("burst_buffer/lua: ")?.1.split_once(':')?;
        // Slurm 22.05 names its limit. 24.11 gives no message, and unmoor never fails without one.
        let was_killed = message.starts_with(" Timeout @ ") || ["", "(null)"].contains(&message.trim());
        match hook.trim_start_matches("slurm_bb_") {
            "setup" | "data_in" if was_killed => Some(Failure::TimeLimit),
            "setup" | "data_in" => Some(Failure::StageIn),
            "post_run" | "data_out" | "teardown" => Some(Failure::Ending),
            _ => None,
        }
    }
}

/// A SystemComment gains a line for each failure, which begins with the local time.
pub fn has_stage_in_just_failed(comment: &str, now: DateTime) -> bool {
    let last = comment.lines().rfind(|line| Failure::of(line) != Some(Failure::Ending)).unwrap_or_default();
    let time = last.get(..17).and_then(|time| DateTime::strptime("%m/%d/%y %H:%M:%S", time).ok());
    Failure::of(last) == Some(Failure::StageIn)
        && time.is_some_and(|time| now.duration_since(time).abs() < JUST_NOW)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_fresh_failure_of_unmoors_own_explains_a_hold() {
        let (old, fresh) = ("01/02/27 09:00:00 burst_buffer/lua:", "01/02/27 11:59:00 burst_buffer/lua:");
        for (comment, explains) in [
            (format!("{fresh} setup: no settings"), true),
            (format!("{old} pre_run: no room\n{fresh} slurm_bb_data_in: no answer"), true),
            (format!("{fresh} setup: no settings\n{fresh} teardown: no settings"), true),
            (format!("{old} setup: no settings"), false),
            (format!("{old} setup: no settings\n{fresh} teardown: no answer"), false),
            (format!("{fresh} setup: no settings\n{fresh} pre_run: no room"), false),
            (format!("{fresh} data_in: "), false),
            (format!("{fresh} data_in: (null)"), false),
            (format!("{fresh} data_in: Timeout @ 3000 msec"), false),
            (String::new(), false),
        ] {
            let now = jiff::civil::datetime(2027, 1, 2, 12, 0, 0, 0);
            assert_eq!(has_stage_in_just_failed(&comment, now), explains, "{comment}");
        }
    }
}
