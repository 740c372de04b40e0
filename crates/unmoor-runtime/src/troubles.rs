//! What keeps a program from working, and what would mend it.

const TO_DEFINE: &str =
    "run: unmoor crds | kubectl apply --server-side -f - (with Helm: upgrade the release)";
const TO_GRANT: &str = "run: unmoor rbac | kubectl apply -f - (give it the operator's --features; with Helm: upgrade the release)";

pub struct Troubles {
    pub undefined: Vec<String>,
    /// Each entry is some verbs and their resource.
    pub denied: Vec<String>,
    pub other: Option<String>,
}

impl Troubles {
    /// `None` if there are none.
    pub fn message(self) -> Option<String> {
        let list = |all: Vec<String>, between: &str| (!all.is_empty()).then(|| all.join(between));
        let undefined =
            list(self.undefined, ", ").map(|kinds| format!("not installed: {kinds}; {TO_DEFINE}"));
        let denied = list(self.denied, ", nor ").map(|rights| format!("unmoor may not {rights}; {TO_GRANT}"));
        [undefined, denied, self.other]
            .into_iter()
            .flatten()
            .reduce(|all, next| format!("{all}; also, {next}"))
    }
}
