//! Says what was being done when a call failed.

use std::io;

use crate::error::Cause;

pub trait Attempt<T> {
    /// Names the step that failed: "cannot `action`".
    fn to(self, action: &'static str) -> Result<T, Cause>;
}

impl<T, E: Into<io::Error>> Attempt<T> for Result<T, E> {
    fn to(self, action: &'static str) -> Result<T, Cause> {
        self.map_err(|error| Cause::Io { action, error: error.into() })
    }
}

pub fn refusal(action: &'static str, why: &str) -> Cause {
    Cause::Io { action, error: io::Error::other(why) }
}
