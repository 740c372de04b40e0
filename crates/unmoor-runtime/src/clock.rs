//! The API server's clock, as the `Date` of its answers shows it.

use std::sync::Mutex;

use jiff::fmt::rfc2822::DateTimeParser;
use jiff::{SignedDuration, Timestamp};

use crate::lock;

#[derive(Default)]
pub struct ServerClock {
    ahead: Mutex<SignedDuration>,
}

impl ServerClock {
    pub fn now(&self) -> Timestamp {
        let local = Timestamp::now();
        local.checked_add(*lock(&self.ahead)).unwrap_or(local)
    }

    /// `Date` has whole seconds, and was read at some moment between `sent` and `received`. The clock moves only as
    /// far as that proves it wrong, so a local clock that is right keeps its precision.
    pub fn note(&self, date: &[u8], sent: Timestamp, received: Timestamp) {
        let Ok(date) = DateTimeParser::new().parse_timestamp(date) else { return };
        let (least, most) =
            (date.duration_since(received), date.duration_since(sent) + SignedDuration::from_secs(1));
        let mut ahead = lock(&self.ahead);
        *ahead = (*ahead).max(least).min(most);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_clock_that_is_provably_wrong_is_corrected() {
        let ahead = |date: &str| {
            let (clock, at) =
                (ServerClock::default(), |time: &str| format!("2027-01-05T{time}Z").parse().unwrap());
            clock.note(date.as_bytes(), at("12:00:00.9"), at("12:00:01.1"));
            lock(&clock.ahead).as_millis()
        };
        let times = ["12:00:00", "12:00:01", "12:01:01", "11:59:00"];
        assert_eq!(times.map(|time| ahead(&format!("Tue, 05 Jan 2027 {time} GMT"))), [0, 0, 59_900, -59_900]);
        assert_eq!(ahead("soon"), 0);
    }
}
