//! Finds the word that was meant.

/// How alike a misspelt word must be to a real one, from 0 to 1.
pub const ALIKE: f64 = 0.8;

/// Two swapped letters leave little of a short name for Jaro-Winkler to find.
pub fn likeness(typed: &str, known: &str) -> f64 {
    let is_swap = strsim::osa_distance(typed, known) == 1 && strsim::levenshtein(typed, known) == 2;
    if is_swap { 1.0 } else { strsim::jaro_winkler(typed, known) }
}

/// Whether a word is so near to `known` that it cannot be another name.
pub fn is_slip(typed: &str, known: &str) -> bool {
    typed != known && strsim::osa_distance(&typed.to_lowercase(), &known.to_lowercase()) <= known.len() / 6
}

/// The end of an error's message. Empty if nothing is alike.
pub fn did_you_mean<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let scored = known.into_iter().map(|word| (likeness(&typed.to_lowercase(), &word.to_lowercase()), word));
    let best = scored.filter(|(score, _)| *score >= ALIKE).max_by(|a, b| a.0.total_cmp(&b.0));
    best.map(|(_, word)| format!("; did you mean `{word}`?")).unwrap_or_default()
}
