//! What the agent and the worker export. No label holds the name of a volume or a movement.

use prometheus::{IntCounter, IntCounterVec, Opts, Result};
use unmoor_api::{MovementResult, Reason};
use unmoor_runtime::{Meters, Scrape};
use unmoor_volume::agent::{DiskRecord, Inventory};

const STATES: [&str; 4] = ["preparing", "ready", "releasing", "kept"];

/// `stopped` has the reason for each volume whose last job could not go on.
pub fn of_agent(scrape: &Scrape, inventory: &Inventory, stopped: &[Reason]) -> Result<()> {
    let records = || inventory.records.values();
    let by_state = |amount: fn(&DiskRecord) -> u64| {
        let counted = records().map(move |record| ([state(record)], amount(record)));
        STATES.map(|state| ([state], 0)).into_iter().chain(counted)
    };
    scrape.gauges("agent_volumes", "Volumes that this node has records of", ["state"], by_state(|_| 1))?;
    scrape.gauges("agent_volume_bytes", "Their capacity", ["state"], by_state(|record| record.bytes))?;
    let stopped = stopped.iter().map(|reason| ([reason.as_str()], 1));
    scrape.gauges("agent_stopped_volumes", "Volumes whose last step failed", ["reason"], stopped)?;
    let left = records().filter(|record| state(record) != "ready" && state(record) != "kept");
    let left = left.filter_map(|record| Some(record.bytes.saturating_sub(record.wiped?)));
    scrape.gauge("agent_unwiped_bytes", "What the wipes under way have yet to overwrite", left.sum())?;

    let groups = inventory.room.groups.iter().map(|(name, pool)| (["lvm", name.as_str()], pool));
    let (pools, labels) =
        (groups.chain([(["files", ""], &inventory.room.sparse)]), ["source", "volume_group"]);
    scrape.gauges(
        "agent_free_bytes",
        "Room for new volumes",
        labels,
        pools.clone().map(|(it, pool)| (it, pool.free)),
    )?;
    scrape.gauges(
        "agent_size_bytes",
        "All room, free or not",
        labels,
        pools.map(|(it, pool)| (it, pool.size)),
    )
}

fn state(record: &DiskRecord) -> &'static str {
    match record {
        DiskRecord { kept: Some(_), .. } => "kept",
        DiskRecord { releasing: true, .. } => "releasing",
        DiskRecord { prepared: true, .. } => "ready",
        _ => "preparing",
    }
}

pub struct CopyMeters {
    ended: IntCounterVec,
    pub bytes: IntCounter,
}

impl CopyMeters {
    pub fn new(meters: &Meters) -> CopyMeters {
        let ended = Opts::new("unmoor_worker_movements_total", "Movements whose process has ended");
        let copies = CopyMeters {
            ended: meters.add(IntCounterVec::new(ended, &["result"])),
            bytes: meters
                .add(IntCounter::new("unmoor_worker_copied_bytes_total", "The progress of all copies")),
        };
        // Prometheus cannot see the first rise of a series that did not exist before.
        for result in [MovementResult::Success, MovementResult::Failed, MovementResult::Cancelled] {
            copies.ended(result).reset();
        }
        copies
    }

    pub fn ended(&self, result: MovementResult) -> IntCounter {
        self.ended.with_label_values(&[format!("{result:?}")])
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use unmoor_runtime::Gauges;
    use unmoor_volume::agent::Pool;

    use super::*;

    #[test]
    fn each_record_counts_in_one_state_and_each_pool_has_its_room() {
        let record = |(number, mut record): (usize, Value)| {
            let common = json!({"uuid": "", "name": "", "holder": "", "place": {"kind": "file"}, "mode": "Block", "bytes": 100});
            record.as_object_mut().unwrap().extend(common.as_object().unwrap().clone());
            (number.to_string(), serde_json::from_value(record).unwrap())
        };
        let records = [
            json!({"prepared": false, "wiped": 90}),
            json!({"prepared": true}),
            json!({"prepared": true}),
            json!({"prepared": true, "releasing": true, "wiped": 30}),
            json!({"prepared": true, "releasing": true, "wiped": 1, "kept": "Retained"}),
        ];
        let mut inventory = Inventory {
            records: records.into_iter().enumerate().map(record).collect(),
            ..Inventory::default()
        };
        inventory.room.groups.insert("fast".to_owned(), Pool { free: 5, size: 9 });
        let gauges = Gauges::default();
        gauges.read_from(move |scrape| of_agent(scrape, &inventory, &[Reason::DeviceBusy; 2]));
        let scrape = gauges.scrape(&Meters::default(), true).unwrap();
        for line in [
            r#"volumes{state="preparing"} 1"#,
            r#"volumes{state="releasing"} 1"#,
            r#"volumes{state="kept"} 1"#,
            r#"volume_bytes{state="ready"} 200"#,
            r#"stopped_volumes{reason="DeviceBusy"} 2"#,
            "unwiped_bytes 80",
            r#"free_bytes{source="lvm",volume_group="fast"} 5"#,
            r#"size_bytes{source="lvm",volume_group="fast"} 9"#,
        ] {
            assert!(scrape.contains(&format!("\nunmoor_agent_{line}\n")), "{line} in {scrape}");
        }
    }
}
