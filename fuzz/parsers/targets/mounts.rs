//! Mount tables: any path that the kernel writes is read back, and never passes for another device's line.

use super::Target;
use crate::mount_table::mount_point;

pub static TARGET: Target = Target {
    name: "mounts",
    check,
    seeds: &[
        "36 35 7:3 / /mnt/a\\040b rw,noatime master:1 - ext4 /dev/loop3 rw\n",
        "/mnt/my disk",
        "/a\n1 2 7:4 / /forged rw",
        "/a\\040\\\\134\\777\\0\r",
    ],
    words: " |\n|\r|\t|\\|\\040|\\012|\\134|\\400|7:3|7:30|7:4|/|é",
    changes: 3000,
};

/// As the kernel's `seq_path_root` does.
fn escaped(path: &[u8]) -> Vec<u8> {
    let write =
        |byte: &u8| if b" \t\n\\".contains(byte) { format!("\\{byte:03o}").into() } else { vec![*byte] };
    path.iter().flat_map(write).collect()
}

fn check(input: &[u8]) {
    if mount_point(input, "7:3").is_some() {
        assert!(input.windows(5).any(|part| part == b" 7:3 "));
    }
    let line = |device: &str, point: &[u8]| {
        [b"36 35 ", device.as_bytes(), b" ", &escaped(input), b" ", &escaped(point), b" rw - ext4 7:4 rw\n"]
            .concat()
    };
    let table = [line("7:30", b"/other"), line("7:3", input), line("7:3", b"/later")].concat();
    assert_eq!(mount_point(&table, "7:3").as_deref(), Some(&*String::from_utf8_lossy(input)));
    assert_eq!(mount_point(&table, "7:4"), None);
}
