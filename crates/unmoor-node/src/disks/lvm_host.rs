//! The node's own LVM settings, as far as the agent's LVM would not follow them by itself: it is another build, and
//! runs under another host name and machine ID.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::SystemTime;

use ring::hmac;
use rustix::thread::{LinkNameSpaceType, move_into_link_name_space};
use unmoor_runtime::lock;

use super::block::Block;
use super::errors::{failed, if_present};
use super::store::make_private_folder;
use super::tools::Tools;

/// The agent may run where there is no udev, or where it cannot be heard. Hints depend on the filter, and are the node's.
const ALWAYS: &str = r#"activation{udev_sync=0 udev_rules=0 monitoring=0} devices{obtain_device_list_from_udev=0 hints="none"}"#;
const NODE_ROOT: &str = "/proc/1/root";
/// What LVM derives an `appmachineid` with.
const APPLICATION: u128 = 0xf644_0683_2c21_40e8_ac54_22d1_089a_ae03;
/// Those that every LVM with a devices file reads alike. Serial numbers and `t10.` IDs are not among them.
const OLD_ID_TYPES: [&str; 6] = ["mpath_uuid", "crypt_uuid", "lvmlv_uuid", "md_uuid", "loop_file", "devname"];
const OLD_WWIDS: [&str; 2] = ["naa.", "eui."];

pub struct LvmHost {
    folder: PathBuf,
    /// Stands in for `folder`, with a copy of the devices file. Any command may rewrite that, and an older
    /// LVM would drop what a newer one has put in the node's own.
    stand_in: PathBuf,
    known: Mutex<Known>,
}

#[derive(Default)]
struct Known {
    /// When the settings' files had last been changed.
    changed: Vec<Option<SystemTime>>,
    /// Only those that the files give, by their last name, as LVM prints them.
    settings: HashMap<String, String>,
}

pub struct Setup {
    config: String,
    folder: PathBuf,
}

impl Setup {
    pub fn command(&self, verb: &str) -> Command {
        let mut command = Command::new("lvm");
        command.args([verb, "--config", &self.config]);
        command.env("DM_DISABLE_UDEV", "1").env("LVM_SYSTEM_DIR", &self.folder);
        command
    }
}

impl LvmHost {
    pub fn new(run_dir: &Path) -> io::Result<LvmHost> {
        let folder = std::env::var_os("LVM_SYSTEM_DIR").map_or("/etc/lvm".into(), PathBuf::from);
        let [folder, stand_in] = [folder, run_dir.join("lvm")].map(std::path::absolute);
        Ok(LvmHost { folder: folder?, stand_in: stand_in?, known: Mutex::default() })
    }

    pub fn setup(&self, tools: &Tools, hidden: &[Block]) -> io::Result<Setup> {
        let mut known = lock(&self.known);
        let changed =
            ["lvm.conf", "lvmlocal.conf"].map(|name| fs::metadata(self.folder.join(name))?.modified());
        let changed = Vec::from(changed.map(Result::ok));
        if known.changed != changed {
            let has_any = changed.iter().any(Option::is_some);
            let printed =
                if has_any { tools.run(Command::new("lvm").arg("lvmconfig"))? } else { String::new() };
            let pairs = printed.lines().filter_map(|line| line.trim().split_once('='));
            known.settings = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
            known.changed = changed;
        }
        let setting = |name: &str| known.settings.get(name).map(|value| value.trim_matches('"'));
        let mut config = ALWAYS.to_owned();
        if let Some(id) = system_id(setting) {
            config += &format!(r#" global{{system_id_source="lvmlocal"}} local{{system_id="{id}"}}"#);
        }
        // RHEL builds LVM to use the file, and so says nothing in lvm.conf. Debian builds it not to.
        let file = self.folder.join("devices").join(setting("devicesfile").unwrap_or("system.devices"));
        let is_in_use = setting("use_devicesfile") != Some("0") && setting("devicesfile") != Some("");
        let listed = is_in_use.then(|| if_present(fs::read_to_string(&file)).map_err(failed("read", &file)));
        if let Some(listed) = listed.transpose()?.flatten() {
            // Each time, since a command that began on an earlier copy may have written that back.
            self.copy(&listed).map_err(failed("prepare", &self.stand_in))?;
            config += r#" devices{use_devicesfile=1 devicesfile="system.devices"}"#;
            return Ok(Setup { config, folder: self.stand_in.clone() });
        }
        let own = known.settings.get("global_filter").map(|list| list.trim_matches(['[', ']']).to_owned());
        let own = own.filter(|own| !own.is_empty());
        let mut names = Vec::from_iter(hidden.iter().map(Block::path));
        // A pattern of the node's that accepts any one name of a device lets it in.
        if own.is_some() {
            names.extend(aliases(Path::new("/dev"), &names, 2));
        }
        let patterns = Vec::from_iter(names.iter().map(|name| rejection(name)).chain(own));
        if !hidden.is_empty() {
            config += &format!(" devices{{global_filter=[{}]}}", patterns.join(","));
        }
        Ok(Setup { config, folder: self.folder.clone() })
    }

    fn copy(&self, listed: &str) -> io::Result<()> {
        let devices = self.stand_in.join("devices");
        make_private_folder(&devices)?;
        // So that the backups of metadata are the node's, unless its folder is read-only.
        for name in ["backup", "archive"] {
            let _ = make_private_folder(&self.folder.join(name));
        }
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            match std::os::unix::fs::symlink(entry.path(), self.stand_in.join(entry.file_name())) {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
                _ => {}
            }
        }
        fs::write(devices.join("next"), portable(listed))?;
        fs::rename(devices.join("next"), devices.join("system.devices"))
    }
}

/// The links to `devices` in a folder, and down to `depth` folders below it.
fn aliases(folder: &Path, devices: &[PathBuf], depth: usize) -> Vec<PathBuf> {
    let within = |entry: fs::DirEntry| match entry.file_type() {
        Ok(sort) if sort.is_dir() && depth > 0 => aliases(&entry.path(), devices, depth - 1),
        Ok(sort)
            if sort.is_symlink() && fs::canonicalize(entry.path()).is_ok_and(|to| devices.contains(&to)) =>
        {
            vec![entry.path()]
        }
        _ => Vec::new(),
    };
    fs::read_dir(folder).into_iter().flatten().flatten().flat_map(within).collect()
}

/// A tenant chooses the names under `by-label`, so any byte that could mean something stands as a dot.
fn rejection(name: &Path) -> String {
    let plain = |byte: &u8| {
        if byte.is_ascii_alphanumeric() || b"/_:-".contains(byte) { char::from(*byte) } else { '.' }
    };
    format!(r#""r|^{}$|""#, String::from_iter(name.as_os_str().as_encoded_bytes().iter().map(plain)))
}

/// A device with a newer sort of ID is listed by its name, which LVM checks against the PVID. Lines about the
/// machine are left out: in a pod they do not match, and LVM would then look at every device.
fn portable(listed: &str) -> String {
    let entry = |line: &str| {
        let field = |name: &str| line.split_whitespace().find_map(|word| word.strip_prefix(name));
        let is_old_wwid =
            field("IDNAME=").is_some_and(|id| OLD_WWIDS.iter().any(|start| id.starts_with(start)));
        match field("IDTYPE=") {
            Some(sort) if !(OLD_ID_TYPES.contains(&sort) || (sort == "sys_wwid" && is_old_wwid)) => {
                let (name, id) = (field("DEVNAME=")?, field("PVID=")?);
                Some(format!("IDTYPE=devname IDNAME={name} DEVNAME={name} PVID={id}\n"))
            }
            sort => (sort.is_some() || line.starts_with("VERSION=")).then(|| format!("{line}\n")),
        }
    };
    listed.lines().filter(|line| !line.starts_with('#')).filter_map(entry).collect()
}

/// `None` where LVM finds it by itself, or the node cannot be asked. A group that has one is then foreign, and unseen.
fn system_id<'a>(setting: impl Fn(&str) -> Option<&'a str>) -> Option<String> {
    let first_word = |path: &str| {
        let text = fs::read_to_string(format!("{NODE_ROOT}/{path}")).ok()?;
        text.lines()
            .filter_map(|line| line.split_whitespace().next())
            .find(|it| !it.starts_with('#'))
            .map(String::from)
    };
    let id = match setting("system_id_source")?.to_lowercase().as_str() {
        "uname" => node_name().filter(|name| !name.starts_with("localhost")).unwrap_or_default(),
        "machineid" | "machine-id" => first_word(&format!("{}/machine-id", setting("etc").unwrap_or("etc")))?,
        "appmachineid" => for_lvm(u128::from_str_radix(&first_word("etc/machine-id")?, 16).ok()?),
        "file" => first_word(setting("system_id_file")?)?,
        _ => return None,
    };
    // LVM drops the others too, and so none can end the quotes.
    Some(id.chars().filter(|c| c.is_ascii_alphanumeric() || "._-+".contains(*c)).collect())
        .filter(|id: &String| !id.is_empty())
}

fn node_name() -> Option<String> {
    let ask = || {
        let names = File::open("/proc/1/ns/uts").ok()?;
        move_into_link_name_space(names.as_fd(), Some(LinkNameSpaceType::HostNameAndNISDomainName)).ok()?;
        Some(rustix::system::uname().nodename().to_string_lossy().into_owned())
    };
    // Only that thread changes its namespace.
    std::thread::spawn(ask).join().ok()?
}

/// As systemd derives an application's ID from the machine's: a keyed hash, in the form of a random UUID.
fn for_lvm(machine: u128) -> String {
    let hash =
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &machine.to_be_bytes()), &APPLICATION.to_be_bytes());
    let mut id = hash.as_ref()[..16].to_vec();
    (id[6], id[8]) = (id[6] & 0x0f | 0x40, id[8] & 0x3f | 0x80);
    id.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_name_of_a_hidden_device_is_rejected_and_stays_text() {
        let folder = tempfile::tempdir().unwrap();
        let dev = folder.path().canonicalize().unwrap();
        fs::create_dir_all(dev.join("disk/by-label")).unwrap();
        for (device, link) in [("loop3", r#"disk/by-label/a|","a|"#), ("sda", "disk/by-label/root")] {
            fs::write(dev.join(device), "").unwrap();
            std::os::unix::fs::symlink(dev.join(device), dev.join(link)).unwrap();
        }
        let found = aliases(&dev, &[dev.join("loop3")], 2);
        let patterns = Vec::from_iter(found.iter().map(|name| rejection(name.strip_prefix(&dev).unwrap())));
        assert_eq!(patterns, [r#""r|^disk/by-label/a....a.$|""#]);
    }

    #[test]
    fn ids_that_an_older_lvm_reads_differently_give_way_to_names() {
        let entry = |sort: &str, id: &str| format!("IDTYPE={sort} IDNAME={id} DEVNAME=/dev/vdb PVID=p\n");
        for (sort, id) in [("sys_serial", "abc"), ("sys_wwid", "t10.ATA_QEMU"), ("nvme_uuid", "uuid.1")] {
            assert_eq!(portable(&entry(sort, id)), entry("devname", "/dev/vdb"));
        }
        assert_eq!(portable(&entry("sys_wwid", "naa.600")), entry("sys_wwid", "naa.600"));
    }
}
