//! The exit codes of the commands that serve as checks.

use std::fmt;

#[derive(Debug)]
pub struct Failed {
    pub code: u8,
    message: String,
}

impl Failed {
    /// The check has found what it was to look for.
    pub fn found(message: String) -> Failed {
        Failed { code: 4, message }
    }

    /// It has not, and could not look at everything.
    pub fn unknown(message: String) -> Failed {
        Failed { code: 5, message }
    }
}

impl fmt::Display for Failed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for Failed {}
