//! Why a request failed.

use serde_json::Value;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("{message}")]
    Status {
        code: u16,
        message: String,
        /// The answer is about one object, not about its whole resource.
        names_object: bool,
    },
    #[error("no answer from the API server: {0}")]
    Transport(String),
    #[error("the API server's answer cannot be read: {0}")]
    Unreadable(String),
}

impl Error {
    pub fn code(&self) -> Option<u16> {
        if let Error::Status { code, .. } = self { Some(*code) } else { None }
    }

    pub(crate) fn from_status(code: u16, status: &Value) -> Error {
        let message = status["message"]
            .as_str()
            .map_or_else(|| format!("the API server answered {code}"), String::from);
        Error::Status { code, message, names_object: status["details"]["name"].is_string() }
    }

    pub(crate) fn transport(error: &(dyn std::error::Error + 'static)) -> Error {
        let root = std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error);
        Error::Transport(root.to_string())
    }
}

pub(crate) fn parse<'a, T: serde::Deserialize<'a>>(bytes: &'a [u8]) -> Result<T, Error> {
    serde_json::from_slice(bytes).map_err(|error| Error::Unreadable(error.to_string()))
}
