//! Errors that name what failed.

use std::io;
use std::path::Path;

use unmoor_api::Reason;

pub fn reason_for(error: &io::Error) -> Reason {
    match error.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => Reason::NoRoom,
        io::ErrorKind::ResourceBusy => Reason::DeviceBusy,
        io::ErrorKind::InvalidData => Reason::DeviceRefused,
        _ => Reason::DeviceError,
    }
}

pub fn changed() -> io::Error {
    io::Error::new(io::ErrorKind::ResourceBusy, "the device has just changed")
}

/// Says what was being done to which path, and keeps the error's kind.
pub fn failed<'a, E: Into<io::Error>>(action: &'a str, path: &'a Path) -> impl FnOnce(E) -> io::Error + 'a {
    move |error| {
        let error = error.into();
        io::Error::new(error.kind(), format!("cannot {action} {}: {error}", path.display()))
    }
}

/// `None` for a file that does not exist.
pub fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}
