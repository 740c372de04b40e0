//! A fault that has been armed.

use super::fault::{Fault, Target, When};
use super::ledger::{Ledger, TrapId};
use super::request::Request;

/// An armed fault. Dropping it disarms it, and lets a held request go on.
#[must_use = "dropping a trap disarms it"]
pub struct Trap {
    ledger: Ledger,
    id: TrapId,
}

impl Trap {
    pub(super) fn arm(ledger: Ledger, target: Target, when: When, fault: Fault) -> Trap {
        Trap { id: ledger.arm(target, when, fault), ledger }
    }

    /// Whether a request has got to the point of the fault. With [`When::After`], one that the API
    /// server never answered has not.
    pub fn fired(&self) -> bool {
        self.ledger.has_fired(self.id)
    }

    /// Waits until the fault fires, and returns the request that it hit.
    pub async fn reached(&self) -> Request {
        self.ledger.fired(self.id).await
    }

    /// Lets a request that [`Fault::Hold`] stopped go on. If none has come yet, none will be stopped.
    pub fn release(&self) {
        self.ledger.release(self.id);
    }
}

impl Drop for Trap {
    fn drop(&mut self) {
        self.release();
    }
}
