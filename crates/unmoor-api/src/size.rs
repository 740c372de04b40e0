//! Sizes in Kubernetes' notation, as exact numbers of bytes.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

const BINARY: [&str; 6] = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// A quantity as its user wrote it: `10Gi`, `"1e9"` or `4096`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Size {
    Number(i64),
    Text(String),
}

impl Size {
    /// In the largest unit that is exact.
    pub fn of(bytes: u64) -> Size {
        let powers = (bytes.trailing_zeros() as usize / 10).min(BINARY.len());
        Size::Text(match powers.checked_sub(1).filter(|_| bytes > 0) {
            Some(unit) => format!("{}{}", bytes >> (10 * powers), BINARY[unit]),
            None => bytes.to_string(),
        })
    }

    /// Rounded up. `None` if it is negative, no quantity, or beyond what a file offset can hold.
    pub fn bytes(&self) -> Option<u64> {
        let bytes = match self {
            Size::Number(number) => *number,
            Size::Text(text) => parse(text)?.try_into().ok()?,
        };
        bytes.try_into().ok()
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Size::Number(number) => number.fmt(formatter),
            Size::Text(text) => text.fmt(formatter),
        }
    }
}

fn parse(text: &str) -> Option<u128> {
    let text = text.strip_prefix('+').unwrap_or(text);
    let (number, suffix) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = whole.chars().chain(fraction.chars()).map(|c| c.to_digit(10).map(u128::from));
    let digits = digits.collect::<Option<Vec<_>>>().filter(|digits| !digits.is_empty())?;
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].iter().position(|unit| *unit == suffix);
    let (factor, exponent): (u128, i32) = match (BINARY.iter().position(|unit| *unit == suffix), decimal) {
        (Some(unit), _) => (1 << (10 * (unit + 1)), 0),
        (None, Some(unit)) => (1, 3 * (unit as i32 - 3)),
        (None, None) => (1, suffix.strip_prefix(['e', 'E'])?.parse().ok()?),
    };
    let point = usize::try_from(whole.len() as i64 + i64::from(exponent)).unwrap_or(0);
    let (before, after) = digits.split_at(point.min(digits.len()));
    let units = before.iter().try_fold(0u128, |sum, digit| sum.checked_mul(10)?.checked_add(*digit))?;
    let zeros = if units == 0 { 0 } else { (point - before.len()).try_into().ok()? };
    // A digit at a time, so that no fraction is too long.
    let rest = after.iter().rev().fold(0, |carry, digit| u128::div_ceil(digit * factor + carry, 10));
    units.checked_mul(10u128.checked_pow(zeros)?)?.checked_mul(factor)?.checked_add(rest)
}

/// A number of bytes for people: `1.5 GiB`.
pub fn readable_size(bytes: u64) -> String {
    match (bytes.max(1).ilog2() as usize / 10).checked_sub(1) {
        Some(unit) => format!("{:.1} {}B", bytes as f64 / (1u64 << (10 * (unit + 1))) as f64, BINARY[unit]),
        None => format!("{bytes} B"),
    }
}

impl JsonSchema for Size {
    fn schema_name() -> Cow<'static, str> {
        "Size".into()
    }

    fn inline_schema() -> bool {
        true
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        // The pattern comes first, since the API server would spend minutes on `1e999999999`.
        let rule = "type(self) == int ? self > 0 && self <= 1152921504606846976 : \
            self.matches('^[+]?[0-9]*[.]?[0-9]+([KMGTPE]i|[kMGTPE]|[eE][+]?[0-9]{1,2})?$') && \
            quantity(self).isGreaterThan(quantity('0')) && !quantity(self).isGreaterThan(quantity('1Ei'))";
        json_schema!({
            "x-kubernetes-int-or-string": true,
            "maxLength": 24,
            "x-kubernetes-validations": [{"rule": rule, "message": "must be a positive size of at most 1Ei, such as 10Gi"}],
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_are_exact() {
        for (text, bytes) in [
            ("10Gi", Some(10 << 30)),
            ("1.5Ki", Some(1536)),
            ("+.5M", Some(500_000)),
            ("1e3", Some(1000)),
            ("1E", Some(10u64.pow(18))),
            ("1500m", Some(2)),
            ("9007199254740993", Some((1 << 53) + 1)),
            (".999999999999999999999Ei", Some(1 << 60)),
            ("12E-50", Some(1)),
            ("0e99", Some(0)),
            ("8Ei", None),
            ("1e999999999", None),
            ("-1", None),
            ("1GB", None),
            ("1.2.3", None),
            ("", None),
        ] {
            assert_eq!(Size::Text(text.into()).bytes(), bytes, "{text}");
        }
    }

    #[test]
    fn a_size_is_written_in_its_largest_exact_unit() {
        for (bytes, text) in [(0, "0"), (1000, "1000"), (1536 << 20, "1536Mi"), (1 << 40, "1Ti")] {
            assert_eq!(Size::of(bytes), Size::Text(text.into()));
        }
        assert_eq!([0, 1536 << 20, u64::MAX].map(readable_size), ["0 B", "1.5 GiB", "16.0 EiB"]);
    }
}
