use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::Write;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::process::Command;

pub use std::fs;
pub use std::ops::ControlFlow::{Break, Continue};
pub use std::os::unix::fs::symlink;
pub use std::path::{Path, PathBuf};

use rustix::process::{Gid, Uid};
pub use unmoor_copy::{Error, Phase, Progress, Request};

/// Long enough to be copied in several chunks.
pub const LARGE: usize = 9 << 20;
const NOBODY: u32 = 65534;

/// A temporary directory. Paths are relative to it.
pub struct Scratch(PathBuf);

impl Scratch {
    /// In memory, so that syncing does not wait for whatever else writes to the disk.
    pub fn new() -> Scratch {
        Scratch::under("/dev/shm")
    }

    pub fn under(parent: impl AsRef<Path>) -> Scratch {
        let scratch = Scratch(tempfile::tempdir_in(parent).unwrap().keep());
        scratch.chmod("", 0o755);
        scratch
    }

    /// Each file holds its own path. A path that ends in a slash is a directory.
    pub fn with(paths: &[&str]) -> Scratch {
        let scratch = Scratch::new();
        for path in paths {
            match path.ends_with('/') {
                true => fs::create_dir_all(scratch.at(path)).unwrap(),
                false => scratch.write(path, path),
            }
        }
        scratch
    }

    pub fn at(&self, path: &str) -> PathBuf {
        self.0.join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.at(path).parent().unwrap()).unwrap();
        fs::write(self.at(path), contents).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.at(path)).unwrap()
    }

    pub fn chmod(&self, path: &str, mode: u32) {
        fs::set_permissions(self.at(path), fs::Permissions::from_mode(mode)).unwrap();
    }

    pub fn stat(&self, path: &str) -> fs::Metadata {
        self.at(path).symlink_metadata().unwrap()
    }

    pub fn request(&self, source: &str, destination: &str) -> Request {
        Request::new(self.at(source), self.at(destination))
    }

    pub fn copy(&self, source: &str, destination: &str) -> Result<Progress, Error> {
        copy(&self.request(source, destination))
    }

    /// Everything below a directory.
    pub fn list(&self, path: &str) -> Vec<String> {
        describe(&self.at(path)).into_keys().skip(1).map(|path| path.display().to_string()).collect()
    }

    #[track_caller]
    pub fn assert_failed(&self, result: Result<Progress, Error>, path: &str, reason: &str) {
        let error = result.unwrap_err();
        assert_eq!((&error.path, error.cause.reason()), (&self.at(path), reason), "{error}");
    }

    /// Root would pass every permission check, so it gives the files away and acts as their owner.
    pub fn unprivileged<T: Send>(&self, act: impl FnOnce() -> T + Send) -> T {
        if is_root() {
            run(Command::new("chown").arg("-hR").arg(format!("{NOBODY}:{NOBODY}")).arg(&self.0));
        }
        as_nobody(act)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = Command::new("chmod").args(["-R", "u+rwx"]).arg(&self.0).status();
        let _ = Command::new("rm").args(["-rf", "--one-file-system"]).arg(&self.0).status();
    }
}

/// Credentials belong to a thread, and pass to the threads that it starts.
pub fn as_nobody<T: Send>(act: impl FnOnce() -> T + Send) -> T {
    let demoted = || {
        if is_root() {
            rustix::thread::set_thread_groups(&[]).unwrap();
            rustix::thread::set_thread_gid(Gid::from_raw(NOBODY)).unwrap();
            rustix::thread::set_thread_uid(Uid::from_raw(NOBODY)).unwrap();
        }
        act()
    };
    std::thread::scope(|scope| scope.spawn(demoted).join().unwrap())
}

pub fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

/// Bypasses the capture of a passing test's output.
pub fn skip(why: &str) {
    let _ =
        writeln!(std::io::stderr(), "SKIPPED {}: {why}", std::thread::current().name().unwrap_or_default());
}

#[track_caller]
pub fn run(command: &mut Command) {
    assert!(command.status().unwrap().success(), "{command:?}");
}

pub fn copy(request: &Request) -> Result<Progress, Error> {
    unmoor_copy::copy(request, |_| Continue(()))
}

/// Holds the copy the first time that `gate` is true, and runs `act`.
pub fn copy_with_gate(
    request: &Request,
    gate: impl Fn(&Progress) -> bool + Send,
    act: impl FnOnce() + Send,
) -> Result<Progress, Error> {
    let mut act = Some(act);
    let pending = &mut act;
    let result = unmoor_copy::copy(request, move |progress| {
        if let Some(act) = pending.take_if(|_| gate(progress)) {
            act();
        }
        Continue(())
    });
    assert!(act.is_none(), "the copy never reached the gate: {result:?}");
    result
}

pub fn resuming(request: &Request) -> Request {
    Request { resume: true, exact: true, ..request.clone() }
}

/// All that a copy must keep of each entry of a tree.
pub fn describe(top: &Path) -> BTreeMap<PathBuf, String> {
    let (mut all, mut first_names, mut ahead) = (BTreeMap::new(), HashMap::new(), vec![PathBuf::new()]);
    while let Some(name) = ahead.pop() {
        let path: PathBuf = top.join(&name).components().collect();
        let stat = path.symlink_metadata().unwrap();
        let contents = if stat.is_dir() {
            ahead.extend(fs::read_dir(&path).unwrap().map(|entry| name.join(entry.unwrap().file_name())));
            ahead.sort();
            String::new()
        } else if stat.is_file() {
            let mut hasher = DefaultHasher::new();
            fs::read(&path).unwrap().hash(&mut hasher);
            let is_sparse = stat.blocks() * 512 + (256 << 10) < stat.len();
            format!("{} bytes {:x} sparse {is_sparse}", stat.len(), hasher.finish())
        } else {
            format!("{:?} device {}", fs::read_link(&path).ok(), stat.rdev())
        };
        let first_name = first_names.entry((stat.dev(), stat.ino())).or_insert(name.clone());
        let (mode, owner, time) = (stat.mode(), (stat.uid(), stat.gid()), (stat.mtime(), stat.mtime_nsec()));
        let extended = extended_attributes(&path);
        all.insert(
            name,
            format!("{mode:o} {owner:?} {time:?} {contents} {extended:?} inode of {first_name:?}"),
        );
    }
    all
}

fn extended_attributes(path: &Path) -> BTreeMap<String, Vec<u8>> {
    let (mut names, mut value) = ([0; 1024], [0; 1024]);
    let length = rustix::fs::llistxattr(path, &mut names).unwrap_or_default();
    let read = |name: &str| {
        let length = rustix::fs::lgetxattr(path, name, &mut value).unwrap();
        (name.to_owned(), value[..length].to_vec())
    };
    // SELinux labels tell where a file is.
    let names = str::from_utf8(&names[..length]).unwrap().split_terminator('\0');
    names.filter(|name| *name != "security.selinux").map(read).collect()
}

#[track_caller]
pub fn assert_same(expected: &Path, actual: &Path) {
    let (expected, actual) = (describe(expected), describe(actual));
    for name in expected.keys().chain(actual.keys()) {
        assert_eq!(actual.get(name), expected.get(name), "{name:?}");
    }
}
