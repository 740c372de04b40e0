//! Sizes: exact by long arithmetic, and the same after they are written.

use std::sync::LazyLock;

use unmoor_api::{Size, readable_size};

use super::{Pattern, Target};

pub static TARGET: Target = Target {
    name: "size",
    check,
    seeds: &[
        "10Gi",
        "1.5Ki",
        "+.5M",
        "1e3",
        "1E",
        "1500m",
        "5.",
        "7.999Ei",
        "9223372036854775807",
        "12E-2000000000",
        ".999999999999999999999Ei",
    ],
    words: "Ki|Mi|Gi|Ti|Pi|Ei|n|u|m|k|M|G|T|P|E|e|e-|e+|.|+|-|0|1|9|0000000000|9999999999",
    changes: 3000,
};

static QUANTITY: LazyLock<Pattern> = LazyLock::new(|| {
    Pattern::new(r"^[+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][-+]?[0-9]+)?$")
});

/// Multiplies as on paper, then moves the point and rounds up.
fn model(text: &str) -> Option<u64> {
    let (number, suffix) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let (doublings, exponent) = match suffix.as_bytes() {
        [] => (0, 0),
        [unit, b'i'] => (10 * (1 + "KMGTPE".find(*unit as char)?), 0),
        [unit] => (0, 3 * "num kMGTPE".find(*unit as char)? as i64 - 9),
        _ => (0, suffix[1..].parse::<i32>().ok()?.into()),
    };
    let mut lowest_first = Vec::from_iter(number.chars().rev().filter_map(|c| c.to_digit(10)));
    lowest_first.extend([0; 19]);
    for _ in 0..doublings {
        let mut carry = 0;
        lowest_first.iter_mut().for_each(|digit| (*digit, carry) = ((*digit * 2 + carry) % 10, *digit / 5));
    }
    let lowest = exponent - number.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i64);
    let (mut whole, mut has_fraction) = (0i64, false);
    for (place, digit) in (lowest..).zip(lowest_first).filter(|(_, digit)| *digit > 0) {
        match u32::try_from(place) {
            Ok(place) => whole = whole.checked_add(10i64.checked_pow(place)?.checked_mul(digit.into())?)?,
            Err(_) => has_fraction = true,
        }
    }
    whole.checked_add(has_fraction.into())?.try_into().ok()
}

fn check(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let bytes = Size::Text(text.to_string()).bytes();
    assert_eq!(bytes, QUANTITY.matches(&text).then(|| model(&text)).flatten(), "{text:?}");
    let Some(bytes) = bytes else { return };
    assert_eq!(Size::of(bytes).bytes(), Some(bytes));
    let shown = Size::Text(readable_size(bytes).replace([' ', 'B'], "")).bytes().unwrap_or(1 << 63);
    assert!(shown.abs_diff(bytes) <= bytes / 16, "{text} is shown as {}", readable_size(bytes));
}
