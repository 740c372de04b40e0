//! Finds an unpacked Debian kernel, or fetches one into the user's cache.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::tier::KERNEL_VARIABLE;
use crate::{Error, cache, tool};

/// Depends on the present kernel.
const METAPACKAGE: &str = "linux-image-amd64";

pub(super) struct Kernel {
    pub(super) root: PathBuf,
    version: String,
}

impl Kernel {
    pub(super) async fn find_or_fetch() -> Result<Kernel, Error> {
        if let Some(root) = env::var_os(KERNEL_VARIABLE) {
            return Kernel::open(Path::new(&root));
        }
        let cache = cache::dir().ok_or(Error::NoCache)?;
        let _lock = cache::lock(&cache, "guest-kernel.lock", || {}).await?;
        let (root, staging) = (cache.join("guest-kernel"), cache.join("guest-kernel-staging"));
        let open = move || {
            if !root.exists() {
                let fetched = fetch(&staging, &root);
                let _ = fs::remove_dir_all(&staging);
                fetched?;
            }
            Kernel::open(&root)
        };
        tokio::task::spawn_blocking(open).await.expect("it does not panic")
    }

    pub(super) fn image(&self) -> PathBuf {
        self.root.join(format!("boot/vmlinuz-{}", self.version))
    }

    /// The files of these modules and of all that they need, in an order in which they load.
    pub(super) fn module_files(&self, modules: &[&str]) -> Result<Vec<PathBuf>, Error> {
        let mut modprobe = tool::command("modprobe");
        modprobe.arg("--dirname").arg(&self.root).args(["--set-version", &self.version]);
        let steps =
            tool::output(modprobe.args(["--config=/dev/null", "--show-depends", "--all"]).args(modules))?;
        let mut files = Vec::new();
        for file in steps.lines().filter_map(|line| Some(PathBuf::from(line.strip_prefix("insmod ")?.trim())))
        {
            if !files.contains(&file) {
                files.push(file);
            }
        }
        Ok(files)
    }

    /// Adds the index of modules, which a package leaves to its installation.
    fn open(root: &Path) -> Result<Kernel, Error> {
        let failed = || Error::file("find a kernel in", root);
        let root = root.canonicalize().map_err(failed())?;
        let mut files = fs::read_dir(root.join("boot")).map_err(failed())?.flatten();
        let version =
            files.find_map(|file| Some(file.file_name().to_str()?.strip_prefix("vmlinuz-")?.to_owned()));
        let version = version.ok_or_else(|| failed()(io::ErrorKind::NotFound.into()))?;
        if !root.join("lib").exists() {
            // Newer packages count on a merged /usr.
            std::os::unix::fs::symlink("usr/lib", root.join("lib")).map_err(failed())?;
        }
        if !root.join(format!("lib/modules/{version}/modules.dep")).exists() {
            tool::output(tool::command("depmod").arg("--basedir").arg(&root).arg(&version))?;
        }
        Ok(Kernel { root, version })
    }
}

/// Installs nothing, and needs no root. `target` appears only when it is complete.
fn fetch(staging: &Path, target: &Path) -> Result<(), Error> {
    let _ = fs::remove_dir_all(staging);
    fs::create_dir(staging).map_err(Error::file("create", staging))?;
    let unknown = |reason: String| Error::Download {
        url: METAPACKAGE.into(),
        reason: format!("{reason}. Run `apt-get update`, or set {KERNEL_VARIABLE}"),
    };
    let depends = tool::output(tool::command("apt-cache").env("LC_ALL", "C").args(["depends", METAPACKAGE]));
    let depends = depends.map_err(|error| unknown(error.to_string()))?;
    let mut packages = depends.lines().filter_map(|line| line.trim().strip_prefix("Depends: "));
    let package = packages.find(|package| package.starts_with("linux-image-"));
    let package = package.ok_or_else(|| unknown("apt knows no kernel for it".into()))?;
    tool::output(tool::command("apt-get").current_dir(staging).args(["download", package]))
        .map_err(|error| unknown(error.to_string()))?;

    let archives: Vec<_> = fs::read_dir(staging).map_err(Error::file("read", staging))?.flatten().collect();
    let unpacked = staging.join("unpacked");
    for archive in archives {
        tool::output(tool::command("dpkg-deb").arg("-x").arg(archive.path()).arg(&unpacked))?;
    }
    Kernel::open(&unpacked)?;
    fs::rename(&unpacked, target).map_err(Error::file("create", target))
}
