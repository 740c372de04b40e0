//! A proxy between one process and the API server, which injects the faults that a test asks for.
//!
//! Start a [`Proxy`] for each process, and give the process [`Proxy::kubeconfig`]. The proxy forwards
//! each request once, with the upstream kubeconfig's credentials. While the API server is down, it drops
//! the connection. It runs on the async runtime that started it, so do not block that runtime.
//!
//! No wait here has a deadline: wrap it in a timeout, or race it against the end of the scenario.
//!
//! # Faults in one request
//!
//! [`Proxy::inject`] arms a [`Trap`] that fires once: on a [`Target`], [`When`] (before or after the API
//! server acts on it), with a [`Fault`]. Writes are numbered from 1 as they arrive, so a clean run's
//! [`Proxy::writes`] tells how many fault points there are. Leases, reviews and the barrier have no number,
//! and nor do Events after [`Proxy::skip_events`].
//!
//! ```no_run
//! use std::time::Duration;
//! use unmoor_sandbox::proxy::{Fault, Proxy, Target, When};
//! use unmoor_sandbox::{Error, Process, Sandbox, Signal};
//!
//! # async fn example(sandbox: &Sandbox) -> Result<(), Error> {
//! let proxy = Proxy::start(sandbox, &sandbox.kubeconfig_for("unmoor", "operator").await?).await?;
//!
//! // The second write commits, but the operator is told that it timed out.
//! let timeout = proxy.inject(Target::nth_write(2), When::After, Fault::GatewayTimeout);
//! // The first DELETE stops short of the API server.
//! let gate = proxy.inject(Target::write(|write| write.method == "DELETE"), When::Before, Fault::Hold);
//! // The ninth write commits, and no later one does.
//! let crash = proxy.inject(Target::nth_write(9), When::After, Fault::Crash);
//!
//! let mut command = sandbox.command("unmoor");
//! command.arg("operator").env("KUBECONFIG", proxy.kubeconfig());
//! let operator = Process::spawn(command, &sandbox.dir().join("operator.log"))?;
//!
//! let delete = gate.reached().await;
//! // Here, change the object `delete.name` behind the operator's back.
//! gate.release();
//!
//! crash.reached().await;
//! operator.signal(Signal::Kill);
//! proxy.quiet(Duration::ZERO).await; // Earlier writes may still have been in flight.
//! assert!(timeout.fired());
//! // A crashed proxy stays so. Start another for the next operator.
//! # Ok(()) }
//! ```
//!
//! # Faults in watches
//!
//! [`Proxy::watches`] picks the watches of one resource, and [`Proxy::all_watches`] all of them.
//!
//! | To make the client | Call |
//! |---|---|
//! | lag behind | [`Watches::hold`] or [`Watches::hold_with_lists`], then [`Hold::release`] |
//! | miss intermediate states | [`Watches::hold`], then [`Hold::release_latest`] |
//! | miss events and list again | [`Watches::hold`], then [`Hold::expire`] |
//! | list again | [`Watches::expire`] |
//! | hear nothing until it connects anew | [`Proxy::black_hole`] |
//! | go back in time | [`Watches::snapshot`], later [`Watches::rewind`], then [`Hold::release`] |
//!
//! An event reaches the proxy a moment after its write is answered. Await [`Hold::caught`] for the last
//! one before ending a hold, or it may slip past the fault. unmoor replaces a watch that is held for over
//! 20 s. The hold then catches the same events again, in the new watch.
//!
//! ```no_run
//! # async fn example(proxy: unmoor_sandbox::proxy::Proxy) -> Result<(), unmoor_sandbox::Error> {
//! let owners = proxy.watches("postgresqls");
//! let past = owners.snapshot().await?;
//!
//! let hold = owners.hold();
//! // Here, delete the owner `db` and create it again.
//! hold.caught(|event| event.kind == "ADDED" && event.name == "db").await;
//! hold.release_latest(); // The operator sees one event, with a new UID.
//!
//! let hold = owners.rewind(&past).await?; // Now it sees the old `db` again,
//! hold.release(); // and then all that has happened since.
//! # Ok(()) }
//! ```

mod answers;
mod fault;
mod ledger;
mod request;
mod server;
mod state;
mod streams;
mod trap;
mod upstream;
mod watches;

pub use trap::Trap;

use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;

pub use self::fault::{Fault, Target, When};
use self::ledger::Ledger;
pub use self::request::Request;
use self::server::Server;
pub use self::streams::WatchEvent;
use self::streams::{Scope, Streams};
use self::upstream::Upstream;
pub use self::watches::{Hold, Snapshot, Watches};
use crate::credentials::{random_secret, write_kubeconfig};
use crate::{Error, Sandbox};

/// Dropping it closes every connection, and forwards nothing that was still held.
pub struct Proxy {
    server: Arc<Server>,
    kubeconfig: PathBuf,
    port: u16,
}

impl Proxy {
    /// Forwards to the sandbox's API server as the current user of `upstream_kubeconfig`.
    pub async fn start(sandbox: &Sandbox, upstream_kubeconfig: &Path) -> Result<Proxy, Error> {
        let upstream = Upstream::connect(sandbox, upstream_kubeconfig)?;
        let failed = || Error::io("listen on a loopback port".into());
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed())?;
        let address = listener.local_addr().map_err(failed())?;

        // The secret is a path and not a token, because kubectl sends no token over plain HTTP.
        let secret_prefix = format!("/{}", random_secret());
        let kubeconfig = sandbox.new_kubeconfig_path();
        write_kubeconfig(&kubeconfig, sandbox.dir(), &format!("http://{address}{secret_prefix}"), "unused")?;

        let server = Arc::new(Server {
            secret_prefix,
            upstream,
            ledger: Ledger::default(),
            streams: Streams::default(),
            black_hole: Default::default(),
            skew: Default::default(),
        });
        tokio::spawn(server.clone().serve(listener));
        Ok(Proxy { server, kubeconfig, port: address.port() })
    }

    /// The kubeconfig that leads through this proxy.
    pub fn kubeconfig(&self) -> &Path {
        &self.kubeconfig
    }

    /// The loopback port that it listens on.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Gives later writes of Events no number.
    pub fn skip_events(&self) {
        self.server.ledger.skip_events();
    }

    /// Every request so far, in order of arrival.
    pub fn requests(&self) -> Vec<Request> {
        self.server.ledger.requests(|_| true)
    }

    /// How many requests so far match. `matches` must not call the proxy.
    pub fn count(&self, matches: impl Fn(&Request) -> bool) -> usize {
        self.server.ledger.count(matches)
    }

    /// The numbered writes so far, in order.
    pub fn writes(&self) -> Vec<Request> {
        self.server.ledger.requests(|request| request.number.is_some())
    }

    /// Arms a fault for the next request that `target` matches. A request springs only the oldest trap
    /// that matches it.
    pub fn inject(&self, target: Target, when: When, fault: Fault) -> Trap {
        Trap::arm(self.server.ledger.clone(), target, when, fault)
    }

    /// The watches of one resource, present and future: `"pods"`, or with a group `"jobs.batch"`.
    pub fn watches(&self, resource: &str) -> Watches {
        Watches::new(self.server.clone(), Scope::Resource(resource.to_owned()))
    }

    pub fn all_watches(&self) -> Watches {
        Watches::new(self.server.clone(), Scope::All)
    }

    /// Every connection that is open now, idle or not, stays open and carries nothing more. New ones work.
    pub fn black_hole(&self) {
        self.server.black_hole.notify_waiters();
    }

    /// From now on the `Date` of answers is so far ahead, as if the client's clock were behind. It can be set once.
    pub fn skew_clock(&self, ahead: jiff::SignedDuration) {
        self.server.skew.set(ahead).expect("the clock is not skewed yet");
    }

    /// Waits until no write is in flight, and no numbered one has come or gone for `span`. A write that
    /// is stopped by [`Fault::Hold`] or [`Fault::Crash`] is not in flight.
    pub async fn quiet(&self, span: Duration) {
        self.server.ledger.quiet(span).await;
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.ledger.stop();
    }
}
