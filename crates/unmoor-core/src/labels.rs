//! What Kubernetes takes as a label's key and value.

/// A chart's version with a `+` in it is not.
pub fn is_label_value(value: &str) -> bool {
    let is_inner = |c: char| "-_.".contains(c);
    value.len() <= 63
        && value.chars().all(|c| c.is_ascii_alphanumeric() || is_inner(c))
        && value.trim_matches(is_inner) == value
}

pub fn is_label_key(key: &str) -> bool {
    let is_name = |part: &str| !part.is_empty() && is_label_value(part);
    let is_host = |part: &str| is_name(part) && !part.contains(|c: char| c == '_' || c.is_uppercase());
    match key.split_once('/') {
        Some((domain, name)) => domain.len() <= 253 && domain.split('.').all(is_host) && is_name(name),
        None => is_name(key),
    }
}
