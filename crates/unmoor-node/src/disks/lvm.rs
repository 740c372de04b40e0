//! Volume groups and logical volumes.

use std::collections::BTreeMap;
use std::io;

use rustix::fs::makedev;
use serde_json::Value;
use unmoor_api::VolumeMode;
use unmoor_volume::agent::{Place, Pool};

use super::Disks;
use super::block::Block;
use super::lvm_host::Setup;
use super::tools::Tools;

pub struct Logical {
    pub group: String,
    pub name: String,
    pub identity: String,
    pub bytes: u64,
    /// `None` while it is inactive.
    pub block: Option<Block>,
    pub is_open: bool,
    /// The name of a volume whose origin this is.
    pub snapshot: Option<String>,
    tags: String,
}

impl Logical {
    pub fn was_made_for(&self, uuid: &str) -> bool {
        self.tags.split(',').any(|found| found == tag(uuid))
    }

    fn path(&self) -> String {
        format!("{}/{}", self.group, self.name)
    }
}

/// Given in the same commit that creates the volume, so a crash cannot leave one without it.
fn tag(uuid: &str) -> String {
    format!("unmoor.dev/data={uuid}")
}

/// Runs LVM as the node itself would, but blind to what tenants write.
pub struct Lvm<'a> {
    tools: &'a Tools,
    setup: Setup,
}

impl Disks {
    pub(super) fn lvm(&self) -> io::Result<Lvm<'_>> {
        Ok(Lvm { tools: &self.tools, setup: self.lvm_host.setup(&self.tools, &self.tenants_devices()?)? })
    }

    /// Each Block volume, and whatever lies in one, such as the loop device that the kubelet pins it with.
    fn tenants_devices(&self) -> io::Result<Vec<Block>> {
        let inventory = self.store.inventory();
        let mut theirs = Vec::new();
        for record in inventory.records.values().filter(|record| record.mode == VolumeMode::Block) {
            match (self.links.target(&record.uuid), &record.place) {
                (Some(linked), _) => theirs.push(linked),
                (None, Place::Raw { identity }) => theirs.extend(Block::find(identity).unwrap_or_default()),
                (None, _) => {}
            }
        }
        let all = if theirs.is_empty() { Vec::new() } else { Block::all()? };
        Ok(all.into_iter().filter(|block| block.lineage().iter().any(|it| theirs.contains(it))).collect())
    }
}

impl Lvm<'_> {
    pub fn volume_groups(&self) -> io::Result<BTreeMap<String, Pool>> {
        let read = |row: &Value| {
            let [free, size] = ["vg_free", "vg_size"].map(|column| number(row, column).unwrap_or_default());
            (text(row, "vg_name"), Pool { free, size })
        };
        Ok(self.report("vgs", "vg", "vg_name,vg_free,vg_size")?.iter().map(read).collect())
    }

    /// The devices that a volume group lies on.
    pub fn members(&self, group: &str) -> io::Result<Vec<Block>> {
        let rows = self.report("pvs", "pv", "vg_name,pv_major,pv_minor")?;
        let block =
            |row: &Value| Block::numbered(makedev(number(row, "pv_major")?, number(row, "pv_minor")?));
        Ok(rows.iter().filter(|row| row["vg_name"] == group).filter_map(block).collect())
    }

    pub fn logical_volumes(&self) -> io::Result<Vec<Logical>> {
        let columns =
            "vg_name,lv_name,lv_uuid,lv_size,lv_tags,lv_kernel_major,lv_kernel_minor,lv_device_open,origin";
        let rows = self.report("lvs", "lv", columns)?;
        let read = |row: &Value| {
            let kernel = number(row, "lv_kernel_major").zip(number(row, "lv_kernel_minor"));
            let is_snapshot =
                |other: &&Value| other["vg_name"] == row["vg_name"] && other["origin"] == row["lv_name"];
            Logical {
                snapshot: rows.iter().find(is_snapshot).map(|other| text(other, "lv_name")),
                group: text(row, "vg_name"),
                name: text(row, "lv_name"),
                identity: format!("lvm:{}", text(row, "lv_uuid").replace('-', "")),
                bytes: number(row, "lv_size").unwrap_or_default(),
                block: kernel.and_then(|(major, minor)| Block::numbered(makedev(major, minor))),
                is_open: row["lv_device_open"] == "open",
                tags: text(row, "lv_tags"),
            }
        };
        Ok(rows.iter().map(read).collect())
    }

    pub fn create_logical(&self, group: &str, name: &str, bytes: u64, uuid: &str) -> io::Result<()> {
        let options =
            [format!("--name={name}"), format!("--size={bytes}b"), format!("--addtag={}", tag(uuid))];
        self.tools
            .run(self.setup.command("lvcreate").args(options).args([
                "--yes",
                "--zero=y",
                "--wipesignatures=y",
                "--",
                group,
            ]))
            .map(drop)
    }

    pub fn activate(&self, volume: &Logical) -> io::Result<()> {
        self.tools.run(self.setup.command("lvchange").args(["--activate=y", "--", &volume.path()])).map(drop)
    }

    pub fn extend(&self, volume: &Logical, bytes: u64) -> io::Result<()> {
        let size = format!("--size={bytes}b");
        self.tools.run(self.setup.command("lvextend").args([&size, "--", &volume.path()])).map(drop)
    }

    /// Selected by its UUID, in case the name has passed to another. LVM refuses one that is open.
    pub fn remove_logical(&self, volume: &Logical) -> io::Result<()> {
        let selection = format!("lv_uuid={}", dashed(volume.identity.trim_start_matches("lvm:")));
        self.tools
            .run(self.setup.command("lvremove").args(["--yes", "--select", &selection, "--", &volume.path()]))
            .map(drop)
    }

    fn report(&self, verb: &str, section: &str, columns: &str) -> io::Result<Vec<Value>> {
        let printed = self.tools.run(self.setup.command(verb).args([
            "--reportformat=json",
            "--units=b",
            "--nosuffix",
            "--options",
            columns,
        ]))?;
        let report: Value = serde_json::from_str(&printed)?;
        let rows = report["report"][0][section].as_array().cloned();
        rows.ok_or_else(|| io::Error::other(format!("lvm {verb} printed no report")))
    }
}

fn text(row: &Value, column: &str) -> String {
    row[column].as_str().unwrap_or_default().to_owned()
}

fn number<T: std::str::FromStr>(row: &Value, column: &str) -> Option<T> {
    row[column].as_str()?.parse().ok()
}

/// As LVM prints a UUID: six characters, five groups of four, and six more.
fn dashed(uuid: &str) -> String {
    let with_dash = |(index, character): (usize, char)| {
        ((6..=26).contains(&index) && index % 4 == 2).then_some('-').into_iter().chain([character])
    };
    uuid.chars().enumerate().flat_map(with_dash).collect()
}
