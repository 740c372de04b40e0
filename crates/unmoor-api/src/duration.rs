use jiff::SignedDuration;

/// The forms that [`parse_duration`] reads, for schemas. The bounds rule out overflow.
pub(crate) const DURATION_PATTERN: &str = "^([0-9]{1,5}(ms|s|m|h|d)){1,4}$";

/// Reads a duration such as `10m`, `1h30m` or `7d`.
pub fn parse_duration(text: &str) -> Option<SignedDuration> {
    let mut rest = text;
    let mut millis: i64 = 0;
    loop {
        let (digits, tail) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
        let (unit, tail) = tail.split_at(tail.find(|c: char| c.is_ascii_digit()).unwrap_or(tail.len()));
        let scale = match unit {
            "ms" => 1,
            "s" => 1_000,
            "m" => 60_000,
            "h" => 3_600_000,
            "d" => 86_400_000,
            _ => return None,
        };
        millis = millis.checked_add(digits.parse::<i64>().ok()?.checked_mul(scale)?)?;
        if tail.is_empty() {
            return Some(SignedDuration::from_millis(millis));
        }
        rest = tail;
    }
}

/// A duration for people, in its largest unit that is reached twice: `90s`, `47h`, `3d`.
pub fn readable_duration(span: SignedDuration) -> String {
    let seconds = span.as_secs().max(0);
    let units = [(86_400, 'd'), (3_600, 'h'), (60, 'm')];
    let (scale, unit) = units.into_iter().find(|(scale, _)| seconds >= 2 * scale).unwrap_or((1, 's'));
    format!("{}{unit}", seconds / scale)
}

/// A duration that people compare or plan by, in up to two units: `45s`, `1h30m`, `2d23h`.
pub fn precise_duration(span: SignedDuration) -> String {
    let seconds = span.as_secs().max(0);
    let parts =
        [(seconds / 86_400, 'd'), (seconds / 3_600 % 24, 'h'), (seconds / 60 % 60, 'm'), (seconds % 60, 's')];
    let shown =
        parts.into_iter().skip_while(|(count, _)| *count == 0).take(2).filter(|(count, _)| *count > 0);
    shown.map(|(count, unit)| format!("{count}{unit}")).reduce(|a, b| a + &b).unwrap_or("0s".to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_add_up() {
        assert_eq!(parse_duration("1d1h30m5s250ms"), Some(SignedDuration::from_millis(91_805_250)));
    }

    #[test]
    fn a_readable_duration_is_rounded_down() {
        let readable = [-5, 119, 120, 172_799, 172_800].map(SignedDuration::from_secs).map(readable_duration);
        assert_eq!(readable, ["0s", "119s", "2m", "47h", "2d"]);
    }

    #[test]
    fn a_precise_duration_has_two_units() {
        let precise = [-5, 45, 5_400, 255_660, 259_205].map(SignedDuration::from_secs).map(precise_duration);
        assert_eq!(precise, ["0s", "45s", "1h30m", "2d23h", "3d"]);
    }

    #[test]
    fn other_forms_are_not_guessed_at() {
        for text in ["", "10", "m", "-1s", "1.5h", "1 h", "1w", "1h30", "99999999999999999999d"] {
            assert_eq!(parse_duration(text), None, "{text}");
        }
    }
}
