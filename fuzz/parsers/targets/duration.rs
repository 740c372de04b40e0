//! Durations: the same as a plain model reads, all that the schema admits, and never printed too long.

use std::sync::LazyLock;

use unmoor_api::{parse_duration, precise_duration, readable_duration};
use unmoor_core::text;

use super::{Pattern, Target, schema_of};

pub static TARGET: Target = Target {
    name: "duration",
    check,
    seeds: &["7d", "1h30m", "1d1h30m5s250ms", "0s", "99999d99999d", "9223372036854775807ms", "106751991167d"],
    words: "ms|s|m|h|d|0|1|59|99999|9223372036854775807|-|+|.| |٣",
    changes: 3000,
};

static ADMITTED: LazyLock<Pattern> =
    LazyLock::new(|| Pattern::new(text(&schema_of("TeardownPolicy", "delay")["pattern"])));

/// In milliseconds, a character at a time.
fn model(text: &str) -> Option<i128> {
    let (mut sum, mut number) = (None, None);
    for c in text.replace('µ', "?").replace("ms", "µ").chars() {
        if let Some(digit) = c.to_digit(10) {
            number = Some((number.unwrap_or(0) * 10 + i128::from(digit)).min(1 << 64));
        } else {
            let unit = "µsmhd".chars().position(|unit| unit == c)?;
            sum = Some(
                sum.unwrap_or(0) + number.take()? * [1, 1000, 60, 60, 24][..=unit].iter().product::<i128>(),
            );
        }
    }
    sum.filter(|sum| number.is_none() && *sum <= i64::MAX.into())
}

fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let parsed = parse_duration(&text);
    assert_eq!(parsed.map(|span| span.as_millis()), model(&text), "{text:?}");
    assert!(parsed.is_some() || !ADMITTED.matches(&text), "the API server would take {text:?}");
    let Some(span) = parsed else { return };
    for (printed, least) in [(readable_duration(span), 66), (precise_duration(span), 95)] {
        let again = parse_duration(&printed).unwrap().as_secs();
        assert!(
            (span.as_secs() * least / 100..=span.as_secs()).contains(&again),
            "{text} is shown as {printed}"
        );
    }
}
