//! Finds the programs of Kubernetes, and installs them into the user's cache if need be.

mod conda;
mod download;
mod programs;
#[cfg(test)]
mod tests;

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::{env, fs};

use self::download::Releases;
use crate::{Error, cache};
use programs::{API_SERVER, CONTROLLER_MANAGER, ETCD, HELM_VERSION, KUBECTL};

pub(crate) use programs::{HELM, KUBELET, SCHEDULER};

const DEFAULT_VERSION: &str = "1.34.3";

/// Those that every sandbox needs.
const PROGRAMS: [&str; 4] = [ETCD, API_SERVER, CONTROLLER_MANAGER, KUBECTL];

#[derive(Clone, Debug)]
pub(crate) struct Binaries {
    pub(crate) etcd: PathBuf,
    pub(crate) api_server: PathBuf,
    pub(crate) controller_manager: PathBuf,
    pub(crate) kubectl: PathBuf,
    /// These two are looked up only for a sandbox that runs them.
    pub(crate) scheduler: Option<PathBuf>,
    pub(crate) kubelet: Option<PathBuf>,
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
        let version = variable("UNMOOR_KUBERNETES_VERSION");
        Ok(Locator {
            assets: variable("KUBEBUILDER_ASSETS").map(PathBuf::from),
            path: variable("PATH").iter().flat_map(env::split_paths).collect(),
            cache: cache::dir(),
            requested_version: version.map(|text| parse_version(&text.to_string_lossy())).transpose()?,
            releases: Releases::official(),
            progress: progress.unwrap_or(|_| {}),
        })
    }

    pub(crate) async fn find_or_install(&self) -> Result<Binaries, Error> {
        self.install_unless(|| self.find(), &PROGRAMS, |cache| self.prefix_in(cache)).await
    }

    /// For [`SCHEDULER`], [`KUBELET`] and [`HELM`].
    pub(crate) async fn find_or_install_extra(&self, program: &str) -> Result<PathBuf, Error> {
        let find = || async { self.find_one(program).await.ok_or_else(|| program.to_owned()) };
        self.install_unless(find, &[program], |cache| self.extra_prefix_in(cache, program)).await
    }

    async fn install_unless<T, Found: Future<Output = Result<T, String>>>(
        &self,
        find: impl Fn() -> Found,
        programs: &[&str],
        target: impl Fn(&Path) -> PathBuf,
    ) -> Result<T, Error> {
        if let Ok(found) = find().await {
            return Ok(found);
        }
        let cache = self.cache.as_deref().ok_or(Error::NoCache)?;
        let waiting = || (self.progress)("Waiting for another process to install Kubernetes");
        let _lock = cache::lock(cache, "install.lock", waiting).await?;
        // Whoever held the lock before us may have done the work.
        let missing = match find().await {
            Ok(found) => return Ok(found),
            Err(missing) => missing,
        };
        let staging = cache.join("staging");
        let installed = self.install(programs, &staging, &target(cache)).await;
        let _ = fs::remove_dir_all(&staging);
        installed.map_err(|attempts| Error::Install { missing, attempts })?;
        let attempts = format!("They were installed in {}, but cannot be run.", cache.display());
        find().await.map_err(|missing| Error::Install { missing, attempts })
    }

    fn version(&self) -> &str {
        self.requested_version.as_deref().unwrap_or(DEFAULT_VERSION)
    }

    fn prefix_in(&self, cache: &Path) -> PathBuf {
        cache.join(format!("kubernetes-{}", self.version()))
    }

    /// Apart from the other programs, which may be running.
    fn extra_prefix_in(&self, cache: &Path, program: &str) -> PathBuf {
        cache.join(format!("{program}-{}", if program == HELM { HELM_VERSION } else { self.version() }))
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
        Ok(Binaries { etcd, api_server, controller_manager, kubectl, scheduler: None, kubelet: None })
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
        let cache = self.cache.as_ref()?;
        let prefixes = [self.prefix_in(cache), self.extra_prefix_in(cache, program)];
        prefixes.iter().find_map(|prefix| executable(&prefix.join("bin"), program))
    }

    async fn has_requested_version(&self, program: &str, path: &Path) -> bool {
        let (Some(version), API_SERVER | CONTROLLER_MANAGER | SCHEDULER | KUBELET) =
            (&self.requested_version, program)
        else {
            return true;
        };
        let output = tokio::process::Command::new(path).arg("--version").output().await;
        output.is_ok_and(|output| output.stdout.trim_ascii().ends_with(format!(" v{version}").as_bytes()))
    }

    /// Tries each source in turn, and fails with what went wrong with each.
    async fn install(&self, programs: &[&str], staging: &Path, target: &Path) -> Result<(), String> {
        let version = self.version();
        let (what, packages) = match programs {
            [HELM] => (format!("Helm {HELM_VERSION}"), vec![format!("kubernetes-helm=={HELM_VERSION}")]),
            _ => (format!("Kubernetes {version}"), conda::kubernetes(version)),
        };
        let mut attempts = Vec::new();
        for tool in conda::TOOLS {
            let Some(path) = self.path.iter().find_map(|dir| executable(dir, tool)) else { continue };
            (self.progress)(&format!("Installing {what} into {} with {tool}", target.display()));
            match stage(staging, conda::install(&path, &packages, staging), programs, target).await {
                Ok(()) => return Ok(()),
                Err(error) => attempts.push(format!("With {tool}: {error}")),
            }
        }
        if attempts.is_empty() {
            attempts.push(format!("None of {} is on PATH.", conda::TOOLS.join(", ")));
        }
        (self.progress)(&format!("Downloading {what} into {}", target.display()));
        stage(staging, self.releases.download(version, programs, staging), programs, target).await.map_err(
            |error| {
                attempts.push(format!("From the official releases: {error}"));
                attempts.join("\n")
            },
        )
    }
}

/// Runs `build` in an empty `staging`, then moves the prefix that it made to `target` in one step, so
/// that an interrupted installation is never found.
async fn stage(
    staging: &Path,
    build: impl Future<Output = Result<PathBuf, Error>>,
    programs: &[&str],
    target: &Path,
) -> Result<(), Error> {
    let _ = fs::remove_dir_all(staging);
    fs::create_dir(staging).map_err(Error::file("create", staging))?;
    let prefix = build.await?;
    for program in programs {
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
