//! Finds the four programs, and installs them into the user's cache if need be.

mod conda;
mod download;
#[cfg(test)]
mod tests;

use std::env;
use std::fs::{self, File, TryLockError};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use self::download::Releases;
use crate::Error;

const DEFAULT_VERSION: &str = "1.34.3";
const ETCD: &str = "etcd";
const API_SERVER: &str = "kube-apiserver";
const CONTROLLER_MANAGER: &str = "kube-controller-manager";
const KUBECTL: &str = "kubectl";
const PROGRAMS: [&str; 4] = [ETCD, API_SERVER, CONTROLLER_MANAGER, KUBECTL];

#[derive(Clone, Debug)]
pub(crate) struct Binaries {
    pub(crate) etcd: PathBuf,
    pub(crate) api_server: PathBuf,
    pub(crate) controller_manager: PathBuf,
    pub(crate) kubectl: PathBuf,
}

pub(crate) struct Locator {
    assets: Option<PathBuf>,
    path: Vec<PathBuf>,
    cache: Option<PathBuf>,
    /// If set, a server of any other version is passed over.
    requested_version: Option<String>,
    releases: Releases,
    progress: fn(&str),
}

impl Locator {
    pub(crate) fn from_env(progress: Option<fn(&str)>) -> Result<Locator, Error> {
        let variable = |name| env::var_os(name).filter(|value| !value.is_empty());
        let cache_home = variable("XDG_CACHE_HOME").map(PathBuf::from).filter(|dir| dir.is_absolute());
        let cache_home = cache_home.or_else(|| Some(env::home_dir()?.join(".cache")));
        let version = variable("UNMOOR_KUBERNETES_VERSION");
        Ok(Locator {
            assets: variable("KUBEBUILDER_ASSETS").map(PathBuf::from),
            path: variable("PATH").iter().flat_map(env::split_paths).collect(),
            cache: cache_home.map(|dir| dir.join("unmoor")),
            requested_version: version.map(|text| parse_version(&text.to_string_lossy())).transpose()?,
            releases: Releases::official(),
            progress: progress.unwrap_or(|_| {}),
        })
    }

    pub(crate) async fn find_or_install(&self) -> Result<Binaries, Error> {
        if let Ok(binaries) = self.find().await {
            return Ok(binaries);
        }
        let cache = self.cache.as_deref().ok_or(Error::NoCache)?;
        fs::create_dir_all(cache).map_err(Error::file("create", cache))?;
        let _lock = self.lock(&cache.join("install.lock")).await?;
        // Whoever held the lock before us may have done the work.
        let missing = match self.find().await {
            Ok(binaries) => return Ok(binaries),
            Err(missing) => missing,
        };
        let staging = cache.join("staging");
        let installed = self.install(cache, &staging).await;
        let _ = fs::remove_dir_all(&staging);
        installed.map_err(|attempts| Error::Install { missing, attempts })?;
        let attempts = format!("They were installed in {}, but cannot be run.", cache.display());
        self.find().await.map_err(|missing| Error::Install { missing, attempts })
    }

    fn version(&self) -> &str {
        self.requested_version.as_deref().unwrap_or(DEFAULT_VERSION)
    }

    fn prefix_in(&self, cache: &Path) -> PathBuf {
        cache.join(format!("kubernetes-{}", self.version()))
    }

    /// Fails with the names of those that are missing.
    async fn find(&self) -> Result<Binaries, String> {
        let (mut found, mut missing) = (Vec::new(), Vec::new());
        for program in PROGRAMS {
            match self.find_one(program).await {
                Some(path) => found.push(path),
                None => missing.push(program),
            }
        }
        let [etcd, api_server, controller_manager, kubectl] =
            found.try_into().map_err(|_| missing.join(", "))?;
        Ok(Binaries { etcd, api_server, controller_manager, kubectl })
    }

    /// Each is looked up by itself, because envtest's asset folders have no controller manager.
    async fn find_one(&self, program: &str) -> Option<PathBuf> {
        for dir in self.assets.iter().chain(&self.path) {
            if let Some(path) = executable(dir, program)
                && self.has_requested_version(program, &path).await
            {
                return Some(path);
            }
        }
        executable(&self.prefix_in(self.cache.as_ref()?).join("bin"), program)
    }

    async fn has_requested_version(&self, program: &str, path: &Path) -> bool {
        let (Some(version), API_SERVER | CONTROLLER_MANAGER) = (&self.requested_version, program) else {
            return true;
        };
        let output = tokio::process::Command::new(path).arg("--version").output().await;
        output.is_ok_and(|output| output.stdout.trim_ascii().ends_with(format!(" v{version}").as_bytes()))
    }

    async fn lock(&self, path: &Path) -> Result<File, Error> {
        let file = File::create(path).map_err(Error::file("create", path))?;
        let mut announced = false;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::Error(error)) => return Err(Error::file("lock", path)(error)),
                Err(TryLockError::WouldBlock) if announced => {}
                Err(TryLockError::WouldBlock) => {
                    (self.progress)("Waiting for another process to install Kubernetes");
                    announced = true;
                }
            }
            tokio::time::sleep(Duration::from_millis(100)).await;
        }
    }

    /// Tries each source in turn, and fails with what went wrong with each.
    async fn install(&self, cache: &Path, staging: &Path) -> Result<(), String> {
        let (version, target) = (self.version(), self.prefix_in(cache));
        let mut attempts = Vec::new();
        for tool in conda::TOOLS {
            let Some(path) = self.path.iter().find_map(|dir| executable(dir, tool)) else { continue };
            (self.progress)(&format!(
                "Installing Kubernetes {version} into {} with {tool}",
                target.display()
            ));
            match stage(staging, conda::install(&path, version, staging), &target).await {
                Ok(()) => return Ok(()),
                Err(error) => attempts.push(format!("With {tool}: {error}")),
            }
        }
        if attempts.is_empty() {
            attempts.push(format!("None of {} is on PATH.", conda::TOOLS.join(", ")));
        }
        (self.progress)(&format!("Downloading Kubernetes {version} into {}", target.display()));
        stage(staging, self.releases.download(version, staging), &target).await.map_err(|error| {
            attempts.push(format!("From the official releases: {error}"));
            attempts.join("\n")
        })
    }
}

/// Runs `build` in an empty `staging`, then moves the prefix that it made to `target` in one step, so
/// that an interrupted installation is never found.
async fn stage(
    staging: &Path,
    build: impl Future<Output = Result<PathBuf, Error>>,
    target: &Path,
) -> Result<(), Error> {
    let _ = fs::remove_dir_all(staging);
    fs::create_dir(staging).map_err(Error::file("create", staging))?;
    let prefix = build.await?;
    for program in PROGRAMS {
        let path = prefix.join("bin").join(program);
        fs::metadata(&path).map_err(Error::file("find", &path))?;
    }
    // Anything already there has lost one of its programs.
    let _ = fs::remove_dir_all(target);
    fs::rename(&prefix, target).map_err(Error::file("create", target))
}

/// The path is made absolute, because the components run in another folder.
fn executable(dir: &Path, program: &str) -> Option<PathBuf> {
    let path = std::path::absolute(dir.join(program)).ok()?;
    let metadata = fs::metadata(&path).ok()?;
    (metadata.is_file() && metadata.permissions().mode() & 0o111 != 0).then_some(path)
}

fn parse_version(text: &str) -> Result<String, Error> {
    let version = text.strip_prefix('v').unwrap_or(text);
    let is_number = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if version.split('.').count() == 3 && version.split('.').all(is_number) {
        Ok(version.to_owned())
    } else {
        Err(Error::Version(text.to_owned()))
    }
}
