//! Finds and reads kubeconfig files by kubectl's rules.

use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use kube::config::{AuthInfo, Cluster, Context, Kubeconfig};

use super::parse::parse;
use super::text::given;

const LONGEST_NAME_SHOWN: usize = 300;

/// They stay apart, so that an error can name the file that an entry came from. The first to have it wins.
pub struct Files {
    read: Vec<(PathBuf, Kubeconfig)>,
    /// What was looked for, for messages.
    sought: String,
    /// Whether `--kubeconfig` or `$KUBECONFIG` named them.
    pub were_named: bool,
}

impl Files {
    pub fn load(flag: Option<&str>) -> Result<Files> {
        let variable = env::var_os("KUBECONFIG").filter(|list| !list.is_empty());
        let (paths, may_be_missing): (Vec<PathBuf>, &[ErrorKind]) = match (flag, &variable) {
            (Some(file), _) => (vec![file.into()], &[]),
            (None, Some(list)) => (env::split_paths(list).collect(), &[ErrorKind::NotFound]),
            (None, None) => (
                env::home_dir().map(|home| home.join(".kube/config")).into_iter().collect(),
                &[ErrorKind::NotFound, ErrorKind::NotADirectory],
            ),
        };
        let sought = names(&paths);
        if sought.contains('\n') || sought.starts_with('{') {
            bail!("cannot use the kubeconfig: its content was given where a file's name belongs");
        }
        let mut read = Vec::new();
        for path in paths {
            match std::fs::read(&path) {
                Err(error) if may_be_missing.contains(&error.kind()) => {}
                bytes => {
                    let file = bytes.map_err(Into::into).and_then(|bytes| parse(&bytes, &path));
                    read.push((path.clone(), file.map_err(|error| error.context(blame(&path)))?));
                }
            }
        }
        Ok(Files { read, sought, were_named: flag.is_some() || variable.is_some() })
    }

    pub fn is_empty(&self) -> bool {
        self.read.is_empty()
    }

    /// The start of an error that no single file is at fault for.
    pub fn blame_all(&self) -> String {
        let found: Vec<PathBuf> = self.read.iter().map(|(path, _)| path.clone()).collect();
        blame(Path::new(&if found.is_empty() { self.sought.clone() } else { names(&found) }))
    }

    pub fn current_context(&self) -> Option<&str> {
        self.read.iter().find_map(|(_, file)| given(&file.current_context))
    }

    pub fn context(&self, name: &str) -> Option<Context> {
        let found = self.first(|file| Some(&file.contexts.iter().find(|entry| entry.name == name)?.context));
        found.map(|(context, _)| context)
    }

    pub fn cluster(&self, name: &str) -> Option<(Cluster, &Path)> {
        self.first(|file| Some(&file.clusters.iter().find(|entry| entry.name == name)?.cluster))
    }

    pub fn user(&self, name: &str) -> Option<(AuthInfo, &Path)> {
        self.first(|file| Some(&file.auth_infos.iter().find(|entry| entry.name == name)?.auth_info))
    }

    fn first<T: Clone + Default>(
        &self,
        entry: impl Fn(&Kubeconfig) -> Option<&Option<T>>,
    ) -> Option<(T, &Path)> {
        self.read.iter().find_map(|(path, file)| Some((entry(file)?.clone().unwrap_or_default(), &**path)))
    }
}

/// The start of an error about `file`. So long a name is likely a whole kubeconfig in base64.
pub fn blame(file: &Path) -> String {
    match file.as_os_str().len() {
        ..=LONGEST_NAME_SHOWN => format!("cannot use the kubeconfig {}", file.display()),
        length => format!("cannot use the kubeconfig with a name of {length} bytes"),
    }
}

fn names(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.to_string_lossy()).collect::<Vec<_>>().join(":")
}
