//! What a claim asks for and has, and what its status says of a resize.

use serde_json::Value;

use crate::json::{bytes, items, text};

#[derive(Debug)]
pub struct Sizes {
    /// More than any volume can hold, if it cannot be read.
    pub asked: u64,
    pub capacity: u64,
    pub allocated: u64,
    /// As in `allocatedResourceStatuses`.
    pub state: Box<str>,
    /// Whole, since a patch must repeat those of other controllers.
    pub conditions: Box<[Value]>,
}

impl Sizes {
    pub(crate) fn read(claim: &Value) -> Sizes {
        let status = &claim["status"];
        Sizes {
            asked: bytes(&claim["spec"]["resources"]["requests"]["storage"]).unwrap_or(u64::MAX),
            capacity: bytes(&status["capacity"]["storage"]).unwrap_or_default(),
            allocated: bytes(&status["allocatedResources"]["storage"]).unwrap_or_default(),
            state: text(&status["allocatedResourceStatuses"]["storage"]).into(),
            conditions: items(&status["conditions"]).cloned().collect(),
        }
    }
}
