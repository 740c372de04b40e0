//! Lets tests hold the agent before each step. A release build has none of this.

/// Names the step on the socket in `UNMOOR_GATE`, and waits for the listener to hang up.
#[cfg(debug_assertions)]
pub fn pass(step: &str, volume: &str) {
    use std::io::{Read, Write};

    if let Some(Ok(mut gate)) = std::env::var_os("UNMOOR_GATE").map(std::os::unix::net::UnixStream::connect) {
        let _ = gate.write_all(format!("{step} {volume}\n").as_bytes()).and_then(|()| gate.read(&mut [0]));
    }
}

#[cfg(not(debug_assertions))]
pub fn pass(_: &str, _: &str) {}
