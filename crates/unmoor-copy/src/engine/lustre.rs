//! A file's striping. Lustre fixes it at the first open for writing, and silently ignores one that is set later.

use std::ffi::CStr;
use std::os::fd::OwnedFd;

use rustix::fs::OFlags;
use rustix::io::Errno;

use super::inode::{Extended, Inode};

/// No other file system has Lustre's namespace, so the tests use one that any has.
const PREFIX: &[u8] = if cfg!(test) { b"user.lustre." } else { b"lustre." };
/// Root is shown these too. They tie an inode to its own file system.
const INTERNAL: [&[u8]; 9] = [b"lov", b"lma", b"lmv", b"dmv", b"link", b"som", b"hsm", b"fid", b"version"];

const MAGIC: rustix::fs::FsWord = 0x0bd0_0bd0;

/// Lustre's `O_LOV_DELAY_CREATE`: the file has no layout until it is given one. Elsewhere these change nothing.
pub const WITHOUT_LAYOUT: OFlags = OFlags::NOCTTY.union(OFlags::ASYNC);

/// Takes Lustre's own attributes out of `all`, and returns the layout among them.
pub fn take_layout(all: &mut Vec<Extended>) -> Option<Extended> {
    // Every inode has `lma`, also one without a layout.
    let has_any = all.iter().any(|it| part(&it.name, PREFIX).is_some() || *it.name == *c"trusted.lma");
    let is_lustres = |attribute: &mut Extended| {
        let is_internal = part(&attribute.name, b"trusted.").is_some_and(|name| INTERNAL.contains(&name));
        part(&attribute.name, PREFIX).is_some() || (has_any && is_internal)
    };
    Vec::from_iter(all.extract_if(.., is_lustres))
        .into_iter()
        .find(|it| part(&it.name, PREFIX) == Some(b"lov"))
}

/// False if a Lustre refuses it, as one may that has fewer targets or other pools. Other file systems have no use for it.
pub fn set_layout(target: &OwnedFd, Extended { name, value }: &Extended) -> bool {
    let is_lustre = cfg!(test) || rustix::fs::fstatfs(target).is_ok_and(|found| found.f_type == MAGIC);
    !is_lustre || matches!(Inode::Open(target).set_extended(name, value), Ok(()) | Err(Errno::OPNOTSUPP))
}

fn part<'a>(name: &'a CStr, prefix: &[u8]) -> Option<&'a [u8]> {
    name.to_bytes().strip_prefix(prefix)
}

#[cfg(test)]
mod tests {
    use std::mem::MaybeUninit;
    use std::ops::ControlFlow;
    use std::path::Path;

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
    use rustix::fs::{XattrFlags, getxattr, setxattr};

    use super::{Extended, set_layout};
    use crate::{Request, copy};

    const LAYOUT: &str = "user.lustre.lov";

    fn attribute(path: &Path, name: &str) -> Option<String> {
        let mut value = [0; 64];
        getxattr(path, name, &mut value)
            .ok()
            .map(|length| String::from_utf8_lossy(&value[..length]).into_owned())
    }

    #[test]
    fn the_layout_is_set_before_the_first_byte_and_no_other_attribute_of_lustres_is_copied() {
        let folder = tempfile::tempdir().unwrap();
        let [source, target] = ["source", "target"].map(|name| folder.path().join(name));
        std::fs::create_dir(&source).and_then(|()| std::fs::create_dir(&target)).unwrap();
        std::fs::write(source.join("wide"), "data").unwrap();
        for (path, name, value) in
            [("wide", LAYOUT, "8 stripes"), ("wide", "user.lustre.lma", "its own"), ("", LAYOUT, "4 stripes")]
        {
            setxattr(source.join(path), name, value.as_bytes(), XattrFlags::empty()).unwrap();
        }
        let watch = inotify::init(CreateFlags::NONBLOCK).unwrap();
        inotify::add_watch(&watch, &target, WatchFlags::CREATE | WatchFlags::ATTRIB | WatchFlags::MODIFY)
            .unwrap();

        let request = Request { exact: true, ..Request::new(&source, &target) };
        assert_eq!(copy(&request, |_| ControlFlow::Continue(())).unwrap().attributes_not_kept, 0);

        let mut buffer = [MaybeUninit::uninit(); 4096];
        let mut events = inotify::Reader::new(&watch, &mut buffer);
        let calls =
            std::iter::from_fn(|| events.next().ok().map(|it| (it.file_name().is_some(), it.events())));
        let on_the_file: Vec<ReadFlags> =
            calls.filter(|(is_named, _)| *is_named).map(|(_, call)| call).take(3).collect();
        assert_eq!(on_the_file, [ReadFlags::CREATE, ReadFlags::ATTRIB, ReadFlags::MODIFY]);
        assert_eq!(attribute(&target.join("wide"), LAYOUT).unwrap(), "8 stripes");
        assert_eq!(attribute(&target.join("wide"), "user.lustre.lma"), None);
        assert_eq!(attribute(&target, LAYOUT).unwrap(), "4 stripes");
    }

    #[test]
    fn a_file_system_that_is_no_lustre_loses_no_layout() {
        let file = tempfile::tempfile().unwrap().into();
        assert!(set_layout(&file, &Extended { name: c"lustre.lov".into(), value: vec![1] }));
        assert!(!set_layout(&file, &Extended { name: c"user.lustre.lov".into(), value: vec![1; 1 << 20] }));
    }
}
