//! The steps that the causes suggest, of which the safest is given.

/// From the safest to the least safe. Waiting comes last, since it clears nothing that needs a hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Advice {
    /// Repairs something, and removes nothing.
    Mend,
    /// The same, on the strength of a guess.
    Start,
    /// Removes something that has done its work.
    Tidy,
    /// Reads logs or a status.
    Inspect,
    /// Takes a person's judgement of what is still needed.
    Decide,
    Wait,
}

#[derive(Default)]
pub struct Suggestions {
    steps: Vec<(Advice, String)>,
    pub warnings: Vec<String>,
    last_resort: Option<String>,
}

impl Suggestions {
    pub fn suggest(&mut self, step: Advice, text: impl Into<String>) {
        self.steps.push((step, text.into()));
    }

    pub fn warn(&mut self, text: String) {
        if !self.warnings.contains(&text) {
            self.warnings.push(text);
        }
    }

    pub fn resort_to(&mut self, text: String) {
        self.last_resort.get_or_insert(text);
    }

    pub fn next(&self) -> &str {
        let safest = self.steps.iter().min_by_key(|(step, _)| *step);
        safest.map_or("wait; nothing that can be seen is in the way", |(_, text)| text)
    }

    pub fn only_waits(&self) -> bool {
        self.steps.iter().all(|(step, _)| *step == Advice::Wait)
    }

    pub fn last_resort(&self) -> Option<&String> {
        self.last_resort.as_ref()
    }
}
