use std::fmt;

/// A hash that stands for "objects with this name", "with this label" and so on, in the index and
/// in subscriptions. A collision costs one needless look, because results are always checked.
///
/// Names of records and slices contain keys too, so the function (FNV-1a) must never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key(u64);

impl Key {
    pub fn of(text: &str) -> Key {
        Key(0xcbf2_9ce4_8422_2325).and(text)
    }

    pub fn and(self, text: &str) -> Key {
        // 0xff ends each part: it never occurs in UTF-8.
        let bytes = text.bytes().chain([0xff]);
        Key(bytes.fold(self.0, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3)))
    }

    /// This key within one namespace, or across all of them.
    pub fn within(self, namespace: Option<&str>) -> Key {
        self.and(namespace.unwrap_or("*"))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:016x}", self.0)
    }
}
