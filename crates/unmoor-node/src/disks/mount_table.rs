//! Reads `/proc/PID/mountinfo`.

/// Where a device, given as `major:minor`, is first mounted.
pub fn mount_point(table: &[u8], device: &str) -> Option<String> {
    table.split(|byte| *byte == b'\n').find_map(|line| {
        let mut fields = line.split(|byte| *byte == b' ');
        (fields.nth(2)? == device.as_bytes()).then(|| fields.nth(1).map(unescaped))?
    })
}

/// The kernel writes white space and backslashes in octal.
fn unescaped(mut rest: &[u8]) -> String {
    let mut path = Vec::new();
    loop {
        let (byte, length) = match *rest {
            [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                ((high & 7) << 6 | (middle & 7) << 3 | low & 7, 4)
            }
            [byte, ..] => (byte, 1),
            [] => return String::from_utf8_lossy(&path).into_owned(),
        };
        path.push(byte);
        rest = &rest[length..];
    }
}
