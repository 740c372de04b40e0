//! What can go wrong in a run.
//!
//! Writes are numbered from 1 as the first operator sends them. Acts are numbered from 0: see
//! [`crate::user`].

use serde::{Deserialize, Serialize};
use unmoor_sandbox::proxy::{self, When};

pub const FAILURES: [(&str, proxy::Fault); 5] = [
    ("409", proxy::Fault::Conflict),
    ("429", proxy::Fault::TooManyRequests { retry_after_seconds: 0 }),
    ("500", proxy::Fault::InternalError),
    ("504", proxy::Fault::GatewayTimeout),
    ("disconnect", proxy::Fault::Disconnect),
];

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Fault {
    None,
    /// The operator is killed once this write has committed, and another starts.
    Crash {
        write: usize,
    },
    Fail {
        write: usize,
        #[serde(with = "StoredWhen")]
        when: When,
        /// A name in [`FAILURES`].
        failure: String,
    },
    /// From the start of an act, for as long as the scenario gets on without them, events are held.
    Lag {
        resource: String,
        act: usize,
        ending: Ending,
    },
    /// After the last act, the operator is shown what there was at the start of this one.
    Rewind {
        resources: Vec<String>,
        act: usize,
    },
    /// Two operators run side by side throughout.
    Rival,
    /// The operator freezes with this write on its way, and another takes over. The write lands later.
    Pause {
        write: usize,
        until: Resume,
    },
    /// The API server is killed just after the user's steps of this act.
    Restart {
        act: usize,
    },
    /// The user changes a claim while the operator's DELETE of it is on its way.
    Meddle(Meddling),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "When")]
enum StoredWhen {
    Before,
    After,
}

/// What becomes of held events.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    Delivered,
    OnlyLatest,
    Expired,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Resume {
    NextAct,
    AtTheEnd,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Meddling {
    Relabel,
    Replace,
}

impl Fault {
    pub fn class(&self) -> String {
        let class = match self {
            Fault::None => "clean",
            Fault::Crash { .. } => "crash",
            Fault::Fail { when: When::Before, failure, .. } => return format!("{failure}-before"),
            Fault::Fail { when: When::After, failure, .. } => return format!("{failure}-after"),
            Fault::Lag { ending: Ending::Delivered, .. } => "held-watch",
            Fault::Lag { ending: Ending::OnlyLatest, .. } => "dropped-events",
            Fault::Lag { ending: Ending::Expired, .. } => "410-gone",
            Fault::Rewind { .. } => "rewound-watch",
            Fault::Rival => "two-operators",
            Fault::Pause { until: Resume::NextAct, .. } => "paused-briefly",
            Fault::Pause { until: Resume::AtTheEnd, .. } => "paused-to-the-end",
            Fault::Restart { .. } => "api-restart",
            Fault::Meddle(Meddling::Relabel) => "relabelled-in-flight",
            Fault::Meddle(Meddling::Replace) => "replaced-in-flight",
        };
        class.to_owned()
    }

    pub fn name(&self) -> String {
        let class = self.class();
        match self {
            Fault::None | Fault::Rival | Fault::Meddle(_) => class,
            Fault::Crash { write } | Fault::Fail { write, .. } | Fault::Pause { write, .. } => {
                format!("{class}/{write:02}")
            }
            Fault::Lag { resource, act, .. } => format!("{class}/{resource}@{act}"),
            Fault::Rewind { resources, act } => match &resources[..] {
                [resource] => format!("{class}/{resource}@{act}"),
                _ => format!("{class}/all@{act}"),
            },
            Fault::Restart { act } => format!("{class}/@{act}"),
        }
    }

    /// Whether one operator hears every answer and never goes back in time, and so has no excuse for
    /// repeating a write.
    pub fn leaves_memory_intact(&self) -> bool {
        matches!(self, Fault::None | Fault::Lag { ending: Ending::Delivered, .. })
    }
}
