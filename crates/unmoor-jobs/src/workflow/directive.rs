//! One `#DW` line.

use std::collections::BTreeMap;

use unmoor_api::{StorageType, WorkflowState};

/// The most that a LocalVolume can be.
const MOST_BYTES: u64 = 1 << 60;

#[derive(Clone, Debug, PartialEq)]
pub enum Directive {
    Job(Storage),
    Create(Storage),
    Use(String),
    Destroy(String),
    /// In DataIn or in DataOut.
    Copy(WorkflowState, [Place; 2]),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Storage {
    pub name: String,
    pub storage_type: StorageType,
    pub bytes: u64,
    pub profile: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Place {
    /// The variable that the path starts with, as the job's environment spells it.
    pub variable: Option<String>,
    pub path: String,
}

/// Why a line was not accepted.
#[derive(Clone, Debug, PartialEq)]
pub enum Rejection {
    /// The API server refuses these too.
    Syntax(String),
    CannotBeMet(String),
}

impl Rejection {
    pub fn message(&self) -> &str {
        let (Rejection::Syntax(message) | Rejection::CannotBeMet(message)) = self;
        message
    }
}

impl Directive {
    pub fn parse(line: &str) -> Result<Directive, Rejection> {
        let mut words = line.split_ascii_whitespace();
        let (Some("#DW"), Some(command)) = (words.next(), words.next()) else {
            return Err(syntax("expected #DW COMMAND key=value ..."));
        };
        let keys =
            |required: &[&str], optional: &[&str]| Keys::read(command, words.clone(), required, optional);
        let storage = || keys(&["type", "capacity", "name"], &["profile", "requires", "pool"])?.storage();
        let named = || name(keys(&["name"], &["requires"])?.0["name"]);
        let copy = |state: WorkflowState| {
            let keys = keys(&["source", "destination"], &["profile"])?;
            Ok(Directive::Copy(state, [keys.place("source")?, keys.place("destination")?]))
        };
        match command {
            "jobdw" => storage().map(Directive::Job),
            "create_persistent" => storage().map(Directive::Create),
            "persistentdw" => named().map(Directive::Use),
            "destroy_persistent" => named().map(Directive::Destroy),
            "copy_in" => copy(WorkflowState::DataIn),
            "copy_out" => copy(WorkflowState::DataOut),
            "container" => Err(Rejection::CannotBeMet("the container directive is not supported".to_owned())),
            _ => Err(syntax(format!(
                "{command:?} is no command; expected jobdw, create_persistent, persistentdw, destroy_persistent, \
                 copy_in or copy_out"
            ))),
        }
    }

    /// The storage that it gives the job: its name, and the variable for its path.
    pub fn mounted(&self) -> Option<(&str, String)> {
        let (sort, name) = match self {
            Directive::Job(storage) => ("JOB", &storage.name),
            Directive::Use(name) => ("PERSISTENT", name),
            _ => return None,
        };
        Some((name, format!("DW_{sort}_{}", name.replace('-', "_"))))
    }

    /// The folder that its storage is mounted in, below the agent's mounts.
    pub(super) fn mount_folder(&self, namespace: &str, workflow: &str) -> String {
        format!(
            "{namespace}/{workflow}/{}",
            if matches!(self, Directive::Job(_)) { "job" } else { "persistent" }
        )
    }

    /// Its variable and the path in it, which is the same on every node.
    pub fn variable(&self, run_dir: &str, namespace: &str, workflow: &str) -> Option<(String, String)> {
        let ((name, variable), folder) = (self.mounted()?, self.mount_folder(namespace, workflow));
        Some((variable, format!("{}/mounts/{folder}/{name}", run_dir.trim_end_matches('/'))))
    }

    /// The storage that it makes on each node.
    pub fn local(&self) -> Option<&Storage> {
        match self {
            Directive::Job(storage) | Directive::Create(storage) if !storage.is_shared() => Some(storage),
            _ => None,
        }
    }

    /// The persistent storage that it creates, uses or destroys.
    pub fn persistent_name(&self) -> Option<&str> {
        match self {
            Directive::Create(Storage { name, .. }) | Directive::Use(name) | Directive::Destroy(name) => {
                Some(name)
            }
            Directive::Job(_) | Directive::Copy(..) => None,
        }
    }
}

impl Storage {
    pub fn is_shared(&self) -> bool {
        self.storage_type == StorageType::Lustre
    }
}

struct Keys<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> Keys<'a> {
    fn read(
        command: &str,
        words: impl Iterator<Item = &'a str>,
        required: &[&str],
        optional: &[&str],
    ) -> Result<Keys<'a>, Rejection> {
        let mut keys = BTreeMap::new();
        for word in words {
            let (key, value) =
                word.split_once('=').ok_or_else(|| syntax(format!("expected key=value, not {word:?}")))?;
            if !required.contains(&key) && !optional.contains(&key) {
                let known = [required, optional].concat().join(", ");
                return Err(syntax(format!("{command} has no key {key:?}; its keys are {known}")));
            } else if value.is_empty() {
                return Err(syntax(format!("{key}= has no value")));
            } else if keys.insert(key, value).is_some() {
                return Err(syntax(format!("{key}= is given twice")));
            }
        }
        match required.iter().find(|key| !keys.contains_key(*key)) {
            Some(key) => Err(syntax(format!("{command} needs {key}="))),
            None => Ok(Keys(keys)),
        }
    }

    fn storage(&self) -> Result<Storage, Rejection> {
        let [storage_type, capacity, word] = ["type", "capacity", "name"].map(|key| self.0[key]);
        let (name, bytes) = (name(word)?, capacity_in_bytes(capacity)?);
        let others = "raw, xfs, ext4 or lustre";
        let storage_type = match storage_type {
            "raw" => StorageType::Raw,
            "xfs" => StorageType::Xfs,
            "ext4" => StorageType::Ext4,
            "lustre" => StorageType::Lustre,
            "gfs2" => {
                return Err(Rejection::CannotBeMet(format!("type gfs2 is not supported; use {others}")));
            }
            _ => return Err(syntax(format!("type={storage_type}: expected {others}"))),
        };
        let bytes = bytes.filter(|bytes| (1..=MOST_BYTES).contains(bytes)).ok_or_else(|| {
            Rejection::CannotBeMet(format!(
                "capacity={capacity}: expected a capacity above 0 and of at most 1 EiB"
            ))
        })?;
        Ok(Storage {
            name,
            storage_type,
            bytes,
            profile: self.0.get("profile").map(|name| (*name).to_owned()),
        })
    }

    fn place(&self, key: &str) -> Result<Place, Rejection> {
        let word = self.0[key];
        let cannot = |why: &str| Err(Rejection::CannotBeMet(format!("the {key} {word:?} {why}")));
        let (start, path) = word.split_at(word.find('/').unwrap_or(word.len()));
        if path.split('/').any(|part| part == "..") || path.contains('\0') {
            return cannot("may have no .. and no NUL");
        }
        match start.strip_prefix('$') {
            Some(variable) if variable.starts_with("DW_JOB_") || variable.starts_with("DW_PERSISTENT_") => {
                let path = if path.is_empty() { "/" } else { path }.to_owned();
                Ok(Place { variable: Some(variable.replace('-', "_")), path })
            }
            None if start.is_empty() => Ok(Place { variable: None, path: path.to_owned() }),
            _ => cannot("must start with /, $DW_JOB_<name> or $DW_PERSISTENT_<name>"),
        }
    }
}

fn syntax(message: impl Into<String>) -> Rejection {
    Rejection::Syntax(message.into())
}

fn name(word: &str) -> Result<String, Rejection> {
    let is_name = (2..=63).contains(&word.len())
        && word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    let expected = "2 to 63 lower-case letters, digits and hyphens, with a letter first";
    is_name.then(|| word.to_owned()).ok_or_else(|| syntax(format!("name={word}: expected {expected}")))
}

/// `None` if it overflows.
fn capacity_in_bytes(word: &str) -> Result<Option<u64>, Rejection> {
    let (digits, unit) = word.split_at(word.find(|c: char| !c.is_ascii_digit()).unwrap_or(word.len()));
    let units = [(1000u64, ["KB", "MB", "GB", "TB"]), (1024, ["KiB", "MiB", "GiB", "TiB"])];
    let factor = units
        .iter()
        .find_map(|(base, names)| Some(base.pow(names.iter().position(|name| *name == unit)? as u32 + 1)));
    let factor = factor.filter(|_| !digits.is_empty());
    let factor =
        factor.ok_or_else(|| syntax(format!("capacity={word}: expected a size such as 10GiB or 500MB")))?;
    Ok(digits.parse::<u64>().ok().and_then(|number| number.checked_mul(factor)))
}

/// What stands against a directive among the others of its job. It needs no cluster.
pub fn conflict(directives: &[Result<Directive, Rejection>], index: usize) -> Option<String> {
    let directive = directives[index].as_ref().ok()?;
    let behind = |variable: &str| {
        let gives = |other: &Directive| other.mounted().is_some_and(|(_, own)| own == variable);
        directives.iter().position(|other| other.as_ref().is_ok_and(gives))
    };
    let to_place = |side: &str, place: &Place| {
        let variable = place.variable.as_ref()?;
        match behind(variable).map(|found| &directives[found]) {
            None => Some(format!("the {side} ${variable} needs a jobdw or persistentdw of that name")),
            Some(Ok(Directive::Job(Storage { storage_type: StorageType::Raw, .. }))) => {
                Some(is_raw(side, variable))
            }
            Some(_) => None,
        }
    };
    match (directive, directive.mounted()) {
        (_, Some((name, variable))) if behind(&variable) != Some(index) => {
            Some(format!("the name {name} is used twice"))
        }
        (Directive::Create(_) | Directive::Destroy(_), _) if directives.len() > 1 => {
            Some("it must be the only directive of its workflow".to_owned())
        }
        (Directive::Create(storage), _) if storage.name.ends_with('-') => {
            Some("a persistent name may not end in a hyphen".to_owned())
        }
        (Directive::Copy(state, [source, destination]), _) => {
            let is_scratch = |variable: &&String| {
                behind(variable).is_some_and(|found| matches!(directives[found], Ok(Directive::Job(_))))
            };
            let erased =
                destination.variable.as_ref().filter(|_| *state == WorkflowState::DataOut).filter(is_scratch);
            to_place("source", source).or_else(|| to_place("destination", destination)).or_else(|| {
                Some(format!(
                    "the destination ${} is erased with the job, so copy_out would save nothing",
                    erased?
                ))
            })
        }
        _ => None,
    }
}

pub fn is_raw(side: &str, variable: &str) -> String {
    format!("the {side} ${variable} is raw storage, which cannot be copied")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_order_and_spacing_of_a_line_gives_the_same_directive() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let (number, (unit, factor)) = (
                rng.u64(1..1 << 20),
                rng.choice([("KB", 1000), ("GiB", 1 << 30), ("TB", 10u64.pow(12))]).unwrap(),
            );
            let name: String = ['a']
                .into_iter()
                .chain(
                    (0..rng.usize(1..63)).map(|_| rng.choice("az09-".chars().collect::<Vec<_>>()).unwrap()),
                )
                .collect();
            let mut words = [
                format!("name={name}"),
                format!("capacity={number}{unit}"),
                "type=xfs".into(),
                "profile=a=b".into(),
            ];
            rng.shuffle(&mut words);
            let words = ["#DW", "jobdw"].into_iter().chain(words.iter().map(String::as_str));
            let line: String =
                words.flat_map(|word| [word, rng.choice([" ", "\t", "  \t", "\r"]).unwrap()]).collect();
            let storage = Storage {
                name,
                storage_type: StorageType::Xfs,
                bytes: number * factor,
                profile: Some("a=b".into()),
            };
            assert_eq!(Directive::parse(&line), Ok(Directive::Job(storage)), "{line:?}");
        }
    }

    #[test]
    fn no_damaged_line_panics_or_yields_a_path_that_escapes() {
        let pieces = ["/", "..", ".", "$DW_JOB_a-b", "$", "=", " ", "é", "\0", "source=", "9", "#DW"];
        let (mut rng, mut accepted) = (fastrand::Rng::with_seed(2), 0);
        for _ in 0..20_000 {
            let mut path = || (0..rng.usize(..5)).map(|_| rng.choice(pieces).unwrap()).collect::<String>();
            if let Ok(Directive::Copy(_, places)) =
                Directive::parse(&format!("#DW copy_in source={} destination=/{}", path(), path()))
            {
                accepted += 1;
                assert!(
                    places
                        .iter()
                        .all(|place| place.path.starts_with('/')
                            && !format!("{}/", place.path).contains("/../"))
                );
            }
        }
        assert!(accepted > 100);
    }

    #[test]
    fn sizes_that_overflow_cannot_be_met() {
        for capacity in ["0KB", "1048577TiB", "16777216TiB", "99999999999999999999999KB"] {
            let parsed = Directive::parse(&format!("#DW jobdw type=raw name=ab capacity={capacity}"));
            assert!(matches!(parsed, Err(Rejection::CannotBeMet(_))), "{capacity}");
        }
    }
}
