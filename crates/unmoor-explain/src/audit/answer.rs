//! The answer of `unmoor audit`, as its JSON has it.

use serde::Serialize;

use crate::reference::Reference;

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Audit {
    /// One for each outcome, the worst first.
    pub totals: Vec<Total>,
    /// The claims that have no owner. No total under `on_owner_delete` has them.
    pub ownerless: Sum,
    /// In the order of their groups.
    pub claims: Vec<Claim>,
    /// The one with most at risk first.
    pub groups: Vec<Group>,
}

/// What becomes of a claim's data. The worst comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Outcome {
    Destroyed,
    Unknown,
    /// The claim goes, and its volume is in the trash or set to `Retain`.
    Recoverable,
    /// The claim stays.
    LeftBehind,
    Refused,
}

impl Outcome {
    pub const ALL: [Outcome; 5] =
        [Outcome::Destroyed, Outcome::Unknown, Outcome::Recoverable, Outcome::LeftBehind, Outcome::Refused];
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Total {
    pub outcome: Outcome,
    pub on_owner_delete: Sum,
    pub on_namespace_delete: Sum,
}

#[derive(Debug, Default, Serialize)]
pub struct Sum {
    pub claims: usize,
    pub bytes: u64,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Claim {
    pub namespace: String,
    pub name: String,
    pub bytes: u64,
    pub owner: Option<Reference>,
    pub on_owner_delete: Outcome,
    pub on_namespace_delete: Outcome,
}

impl Claim {
    /// By either delete.
    pub fn has(&self, outcome: Outcome) -> bool {
        [self.on_owner_delete, self.on_namespace_delete].contains(&outcome)
    }

    pub fn is_ownerless(&self) -> bool {
        self.owner.is_none() && self.on_owner_delete == Outcome::LeftBehind
    }
}

/// The claims of one owner, or those of one namespace that have none.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Group {
    pub namespace: String,
    pub owner: Option<Reference>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub operator: Option<String>,
    pub asleep: bool,
    /// How many it has.
    pub claims: usize,
    pub bytes: u64,
    /// Why the outcomes are as they are.
    pub notes: Vec<String>,
    /// What `command` does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub advice: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub command: Option<String>,
}
