//! The time by the cluster's clock, which made the timestamps that a command compares it with.

use std::sync::OnceLock;

use jiff::Timestamp;
use unmoor_runtime::Api;

static CLUSTER: OnceLock<Api> = OnceLock::new();

pub fn follow(api: &Api) {
    CLUSTER.get_or_init(|| api.clone());
}

pub fn now() -> Timestamp {
    CLUSTER.get().map_or_else(Timestamp::now, Api::now)
}
