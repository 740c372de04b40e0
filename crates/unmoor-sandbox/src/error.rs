use std::io;
use std::path::Path;

/// Why the sandbox could not do what was asked. Each message includes its cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{action} was answered with {code}: {message}")]
    Refused { action: String, code: u16, message: String },
    #[error("the command {name} failed: {message}")]
    Command { name: String, message: String },
    #[error("waited in vain for {0}")]
    Never(String),
    #[error("cannot {action}: {cause}")]
    Io { action: String, cause: io::Error },
    #[error("cannot {action}: {cause}")]
    Api { action: String, cause: Box<kube::Error> },
    #[error("cannot create the sandbox's certificates: {0}")]
    Certificates(String),
    #[error("cannot use the kubeconfig {path}: {reason}")]
    Kubeconfig { path: String, reason: String },
    #[error("UNMOOR_KUBERNETES_VERSION must look like 1.34.3, not {0:?}")]
    Version(String),
    #[error("there is no cache folder to install into: set XDG_CACHE_HOME or HOME")]
    NoCache,
    #[error(
        "cannot install {missing}; put them on PATH or in the folder that KUBEBUILDER_ASSETS names.\n{attempts}"
    )]
    Install { missing: String, attempts: String },
    #[error("cannot download {url}: {reason}")]
    Download { url: String, reason: String },
    #[error("{url} has the SHA-256 checksum {actual}, but {published} was published")]
    Checksum { url: String, published: String, actual: String },
    #[error("{program} exited with code {code}. The end of its log:\n{log}")]
    Exited { program: String, code: i32, log: String },
    #[error("gave up after {seconds} s of waiting for {what}. The end of the log of {program}:\n{log}")]
    Timeout { what: String, seconds: u64, program: String, log: String },
    #[error("cannot read the audit log: {0}")]
    Audit(String),
    #[error("the watch {0} did not resume from the snapshot; another list may have been given it")]
    Rewind(String),
}

impl Error {
    /// For `map_err`: "cannot `verb` `path`".
    pub(crate) fn file(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Error + use<> {
        Error::io(format!("{verb} {}", path.display()))
    }

    pub(crate) fn io(action: String) -> impl FnOnce(io::Error) -> Error {
        move |cause| Error::Io { action, cause }
    }

    pub(crate) fn api(action: String) -> impl FnOnce(kube::Error) -> Error {
        move |cause| Error::Api { action, cause: Box::new(cause) }
    }
}
