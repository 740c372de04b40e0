//! Seeded trees with every kind of entry and awkward names.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::fs::{FileExt, lchown};

use fastrand::Rng;
use rustix::fs::{AtFlags, CWD, FileType, Mode, Timespec, Timestamps, XattrFlags};

use crate::support::*;

pub fn grow(top: &Path, seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    fs::create_dir(top).unwrap();
    let (mut directories, mut files) = (vec![top.to_owned()], Vec::<PathBuf>::new());
    for number in 0..150 {
        let path = rng.choice(&directories).unwrap().join(name(rng, number));
        let node = |kind, device| rustix::fs::mknodat(CWD, &path, kind, Mode::RUSR, device).unwrap();
        match rng.u8(..20) {
            0..4 => {
                fs::create_dir(&path).unwrap();
                directories.push(path);
                continue;
            }
            4..7 if !files.is_empty() => fs::hard_link(rng.choice(&files).unwrap(), &path).unwrap(),
            7 => symlink(rng.choice(&directories).unwrap(), &path).unwrap(),
            8 => symlink(Path::new("..").join(name(rng, 0)), &path).unwrap(),
            9 => node(if rng.bool() { FileType::Fifo } else { FileType::Socket }, 0),
            10 => sparse(rng, &path),
            // Numbers that are set aside for experiments. Nothing opens it.
            11 if is_root() => node(FileType::CharacterDevice, rustix::fs::makedev(60, rng.u32(..9))),
            _ => {
                let length = rng.choice([0, 1, 511, 4096, 4097, 70_000]).unwrap();
                fs::write(&path, bytes(rng, length)).unwrap();
            }
        }
        files.push(path);
    }
    for path in files.iter().chain(directories.iter().rev()) {
        decorate(rng, path);
    }
}

fn name(rng: &mut Rng, number: usize) -> OsString {
    let parts: [&[u8]; 9] = [b"a", b" ", b"\n", b"\xff\xfe", b"-", b"..", "é".as_bytes(), b"\x1b[2J", b"\\*"];
    let mut name: Vec<u8> = (0..rng.u8(1..4)).flat_map(|_| rng.choice(parts).unwrap()).copied().collect();
    name.extend(format!("{number} ").bytes());
    if rng.u8(..30) == 0 {
        name.resize(255, b'x');
    }
    OsString::from_vec(name)
}

fn bytes(rng: &mut Rng, length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    rng.fill(&mut bytes);
    bytes
}

fn sparse(rng: &mut Rng, path: &Path) {
    const LENGTH: u64 = 1 << 20;
    let file = fs::File::create(path).unwrap();
    file.set_len(LENGTH).unwrap();
    for _ in 0..rng.u8(..4) {
        let offset = rng.choice([0, 123_456, 700_001, LENGTH]).unwrap();
        file.write_all_at(&bytes(rng, 5000), offset).unwrap();
    }
}

fn decorate(rng: &mut Rng, path: &Path) {
    let stat = path.symlink_metadata().unwrap();
    if is_root() && rng.bool() {
        lchown(path, Some(rng.u32(..3)), Some(rng.u32(..3))).unwrap();
    }
    // Each is refused for some kind of entry, user or file system.
    for (name, value) in [
        ("user.note", bytes(rng, 300)),
        ("user.empty", Vec::new()),
        ("trusted.note", bytes(rng, 9)),
        ("system.posix_acl_access", acl(rng.u32(1..9))),
        ("system.posix_acl_default", acl(rng.u32(1..9))),
    ] {
        if rng.u8(..4) == 0 {
            let _ = rustix::fs::lsetxattr(path, name, &value, XattrFlags::empty());
        }
    }
    if !stat.is_symlink() {
        let readable = if stat.is_dir() { 0o500 } else { 0o400 };
        rustix::fs::chmod(path, Mode::from_raw_mode(rng.u32(..=0o7777) | readable)).unwrap();
    }
    let mut time = || Timespec { tv_sec: rng.i64(-1000..2_000_000_000), tv_nsec: rng.i64(0..1_000_000_000) };
    let times = Timestamps { last_access: time(), last_modification: time() };
    rustix::fs::utimensat(CWD, path, &times, AtFlags::SYMLINK_NOFOLLOW).unwrap();
}

/// The kernel's form of an ACL that lets one more user in.
pub fn acl(user: u32) -> Vec<u8> {
    let entries: [(u16, u16, u32); 5] = [(1, 7, !0), (2, 7, user), (4, 5, !0), (0x10, 7, !0), (0x20, 0, !0)];
    let entry = |(tag, rights, id): (u16, u16, u32)| {
        [&tag.to_le_bytes()[..], &rights.to_le_bytes(), &id.to_le_bytes()].concat()
    };
    2u32.to_le_bytes().into_iter().chain(entries.into_iter().flat_map(entry)).collect()
}
