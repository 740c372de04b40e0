//! Faults in a single request.

use super::Request;

/// Which request a fault hits. A predicate must not call the proxy.
pub struct Target(Box<dyn Fn(&Request) -> bool + Send + Sync>);

impl Target {
    /// The write with this number, counted from 1 since the proxy started.
    pub fn nth_write(number: usize) -> Target {
        Target::write(move |write| write.number == Some(number))
    }

    /// The next write that matches, numbered or not.
    pub fn write(matches: impl Fn(&Request) -> bool + Send + Sync + 'static) -> Target {
        Target(Box::new(move |request| request.is_write() && matches(request)))
    }

    /// The next get or list that matches. Never a watch.
    pub fn read(matches: impl Fn(&Request) -> bool + Send + Sync + 'static) -> Target {
        Target(Box::new(move |request| !request.is_write() && !request.is_watch && matches(request)))
    }

    /// The next request for a watch of this resource.
    pub fn watch(resource: &'static str) -> Target {
        Target(Box::new(move |request| request.is_watch && request.resource == resource))
    }

    pub(super) fn matches(&self, request: &Request) -> bool {
        self.0(request)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// The API server has not seen the request.
    Before,
    /// The API server has answered, so a valid write has committed, but the client has not heard.
    After,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// Answer 404, as for a resource that is not served.
    NotFound,
    /// Answer 409.
    Conflict,
    /// Answer 429, with a `Retry-After` header.
    TooManyRequests { retry_after_seconds: u32 },
    /// Answer 500.
    InternalError,
    /// Answer 504.
    GatewayTimeout,
    /// Close the connection without an answer.
    Disconnect,
    /// Stop the request until its [`Trap`] is released or dropped, while others pass. It then goes on
    /// even if its client has died, as one delayed in the network would.
    Hold,
    /// Stop the request for good, and with it every write that arrives later, Leases included. To the
    /// cluster the client is dead from this point, however long the test takes to kill it.
    Crash,
}
