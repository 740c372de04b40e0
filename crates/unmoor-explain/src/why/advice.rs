//! The steps that the causes suggest, of which the safest is given.

use jiff::SignedDuration;

/// A controller that is well has acted by then.
pub const PROMPT: SignedDuration = SignedDuration::from_secs(60);

pub const WAIT: &str = "wait; nothing that can be seen is in the way";

/// From the safest to the least safe. Logs and waiting come last, since they clear nothing that needs a hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Advice {
    /// Repairs something, and removes nothing.
    Mend,
    /// The same, on the strength of a guess.
    Start,
    /// Removes something that has done its work.
    Tidy,
    /// Takes a person's judgement of what is still needed.
    Decide,
    /// Mends what only an Event tells of.
    Heed,
    /// Leads to the removal of a finalizer that guards nothing.
    Strip,
    /// Reads logs or a status, since no cause was found.
    Inspect,
    Wait,
}

/// The best of what was suggested for one object and all that it waits for.
#[derive(Clone, Debug, Default)]
pub struct Steps {
    pub next: Option<(Advice, String)>,
    pub last_resort: Option<String>,
}

#[derive(Default)]
pub struct Suggestions {
    /// Each with the last resort that belongs to it.
    steps: Vec<(Advice, String, Option<String>)>,
    pub warnings: Vec<String>,
    last_resorts: Vec<String>,
}

impl Suggestions {
    pub fn suggest(&mut self, step: Advice, text: impl Into<String>) {
        self.steps.push((step, text.into(), None));
    }

    /// For a step that refers to its last resort.
    pub fn suggest_before(&mut self, step: Advice, text: String, resort: String) {
        self.steps.push((step, text, Some(resort.clone())));
        self.resort_to(resort);
    }

    pub fn warn(&mut self, text: String) {
        if !self.warnings.contains(&text) {
            self.warnings.push(text);
        }
    }

    pub fn resort_to(&mut self, text: String) {
        self.last_resorts.push(text);
    }

    /// For [`Suggestions::since`].
    pub fn mark(&self) -> (usize, usize) {
        (self.steps.len(), self.last_resorts.len())
    }

    pub fn since(&self, (steps, resorts): (usize, usize)) -> Steps {
        let safest = self.steps[steps..].iter().min_by_key(|(step, ..)| *step);
        let last_resort = safest.and_then(|(.., own)| own.as_ref()).or(self.last_resorts.get(resorts));
        Steps { next: safest.map(|(step, text, _)| (*step, text.clone())), last_resort: last_resort.cloned() }
    }

    pub fn only_waits(&self) -> bool {
        self.steps.iter().all(|(step, ..)| *step == Advice::Wait)
    }
}
