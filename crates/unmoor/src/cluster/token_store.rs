//! Keeps refreshed OIDC tokens in their kubeconfig. Many issuers take a refresh token only once, so
//! keeping the new one in memory would log kubectl out.

use std::collections::HashMap;
use std::fs;
use std::io::{ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use kube::config::Kubeconfig;

const LOCK_ATTEMPTS: usize = 40;
const LOCK_PAUSE: Duration = Duration::from_millis(50);

pub type Settings = HashMap<String, String>;

pub struct TokenStore {
    file: PathBuf,
    user: String,
    last_seen: Settings,
}

impl TokenStore {
    pub fn new(file: PathBuf, user: String, last_seen: Settings) -> TokenStore {
        TokenStore { file, user, last_seen }
    }

    /// The user's settings, if someone else has written new tokens for the same issuer.
    pub fn changed(&mut self) -> Option<Settings> {
        let stored = self.settings_in(&mut self.read().ok()?).ok()?.clone();
        (stored != self.last_seen).then(|| {
            self.last_seen = stored.clone();
            stored
        })
    }

    pub async fn save(&mut self, settings: &Settings) -> Result<()> {
        let saved = async {
            let _lock = Lock::take(&self.file).await?;
            let mut content = self.read()?;
            self.settings_in(&mut content)?.clone_from(settings);
            replace(&self.file, &serde_saphyr::to_string(&content).ok().context("it cannot be encoded")?)
        };
        saved.await.with_context(|| format!("cannot keep the new tokens in {}", self.file.display()))?;
        self.last_seen = settings.clone();
        Ok(())
    }

    /// Unlike `Kubeconfig::read_from`, it leaves relative paths as they are.
    fn read(&self) -> Result<Kubeconfig> {
        ensure!(self.file.is_file(), "it is not a regular file");
        Kubeconfig::from_yaml(&fs::read_to_string(&self.file)?).ok().context("it is no longer valid")
    }

    fn settings_in<'a>(&self, content: &'a mut Kubeconfig) -> Result<&'a mut Settings> {
        let entry = content.auth_infos.iter_mut().find(|entry| entry.name == self.user);
        let provider = entry.and_then(|entry| entry.auth_info.as_mut()?.auth_provider.as_mut());
        // The name may by now stand for a login to another cluster, whose token must not go to this one.
        let is_same = |settings: &&mut Settings| {
            ["idp-issuer-url", "client-id"].iter().all(|key| settings.get(*key) == self.last_seen.get(*key))
        };
        provider.map(|provider| &mut provider.config).filter(is_same).context("it no longer has this login")
    }
}

/// A crash leaves the old file or the new. Links to it, its owner and its mode stay.
fn replace(file: &Path, content: &str) -> Result<()> {
    let file = file.canonicalize()?;
    let old = fs::metadata(&file)?;
    ensure!(!old.permissions().readonly(), "it is read-only");
    let mut new = tempfile::NamedTempFile::new_in(file.parent().context("it has no folder")?)?;
    new.write_all(content.as_bytes())?;
    fchown(&new, Some(old.uid()), Some(old.gid()))?;
    new.as_file().set_permissions(old.permissions())?;
    new.as_file().sync_all()?;
    new.persist(&file)?;
    Ok(())
}

/// The file that kubectl creates beside a kubeconfig while it writes.
struct Lock(PathBuf);

impl Lock {
    async fn take(file: &Path) -> Result<Lock> {
        let path = file.with_added_extension("lock");
        for _ in 0..LOCK_ATTEMPTS {
            match fs::File::create_new(&path) {
                Ok(_) => return Ok(Lock(path)),
                Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                    tokio::time::sleep(LOCK_PAUSE).await
                }
                Err(error) => return Err(error.into()),
            }
        }
        bail!("{} is in the way", path.display())
    }
}

impl Drop for Lock {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}
