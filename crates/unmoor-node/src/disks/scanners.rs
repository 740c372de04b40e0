//! Waits for programs that open every device for a moment, to see what is on it.

use std::io;
use std::time::{Duration, Instant};

use unmoor_volume::agent::Observed;

const SCANNERS: [&str; 9] =
    ["(udev-worker)", "systemd-udevd", "blkid", "lsblk", "lvm", "lvs", "pvs", "pvscan", "vgs"];
/// A name proves nothing, so a scanner that stays for longer is a user like any other.
pub const LONGEST_SCAN: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(20);

/// Repeats the whole look, since what passes for a scanner may write a signature, as `lvm pvcreate` does.
pub fn wait_out(patience: Duration, mut look: impl FnMut() -> io::Result<Observed>) -> io::Result<Observed> {
    let started = Instant::now();
    loop {
        let seen = look()?;
        let user = seen.device().and_then(|device| device.user.as_deref());
        if !user.is_some_and(is_scanner) || started.elapsed() >= patience {
            return Ok(seen);
        }
        std::thread::sleep(POLL);
    }
}

fn is_scanner(user: &str) -> bool {
    user.starts_with("open in") && SCANNERS.iter().any(|name| user.ends_with(&format!(" ({name})")))
}

#[cfg(test)]
mod tests {
    use unmoor_volume::agent::{Device, Signature, Storage};

    use super::*;

    #[test]
    fn a_scanner_is_waited_for_and_neither_it_nor_what_it_writes_is_overlooked() {
        let [lvm, udev, database] = ["lvm", "(udev-worker)", "postgres"]
            .map(|name| Device { user: Some(format!("open in process 7 ({name})")), ..Device::default() });
        let signature = Some(Signature { kind: "LVM2_member".to_owned(), uuid: String::new() });
        let (free, labelled) = (Device::default(), Device { signature, ..Device::default() });
        for (patience, looks, expected) in [
            (Duration::MAX, vec![&lvm, &udev, &free], &free),
            (Duration::MAX, vec![&lvm, &labelled], &labelled),
            (Duration::MAX, vec![&lvm, &database, &free], &database),
            (Duration::MAX, vec![&database, &free], &database),
            (Duration::ZERO, vec![&lvm, &free], &lvm),
        ] {
            let mut looks = looks.into_iter().map(|device| Observed {
                record: None,
                storage: Storage::Attached(device.clone()),
                link_path: String::new(),
                link: None,
                formatted: false,
            });
            let seen = wait_out(patience, || Ok(looks.next().unwrap())).unwrap();
            let device = seen.device().unwrap();
            assert_eq!((&device.user, &device.signature), (&expected.user, &expected.signature));
        }
    }
}
