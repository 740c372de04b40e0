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
            return Err(syntax("#DW COMMAND key=value ..."));
        };
        let mut keys = Keys(BTreeMap::new());
        for word in words {
            let (key, value) = word
                .split_once('=')
                .filter(|(key, value)| !key.is_empty() && !value.is_empty())
                .ok_or_else(|| syntax("key=value"))?;
            if keys.0.insert(key, value).is_some() {
                return Err(syntax(&format!("{key} only once")));
            }
        }
        match command {
            "jobdw" => keys.storage().map(Directive::Job),
            "create_persistent" => keys.storage().map(Directive::Create),
            "persistentdw" => keys.only(["name"]).and_then(|[word]| name(word)).map(Directive::Use),
            "destroy_persistent" => keys.only(["name"]).and_then(|[word]| name(word)).map(Directive::Destroy),
            "copy_in" | "copy_out" => {
                let [source, destination] = keys.only(["source", "destination"])?;
                let state = if command == "copy_in" { WorkflowState::DataIn } else { WorkflowState::DataOut };
                Ok(Directive::Copy(state, [place(source)?, place(destination)?]))
            }
            "container" => Err(Rejection::CannotBeMet("the container directive is not supported".to_owned())),
            _ => Err(syntax("a known command")),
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

    /// The persistent storage that it creates, uses or destroys.
    pub fn persistent_name(&self) -> Option<&str> {
        match self {
            Directive::Create(Storage { name, .. }) | Directive::Use(name) | Directive::Destroy(name) => {
                Some(name)
            }
            Directive::Job(_) | Directive::Copy(..) => None,
        }
    }

    pub fn works_in(&self, state: WorkflowState) -> bool {
        use WorkflowState::*;
        match self {
            _ if state == Proposal || state == Teardown => true,
            Directive::Job(_) | Directive::Use(_) => [Setup, PreRun, PostRun].contains(&state),
            Directive::Create(_) => state == Setup,
            Directive::Destroy(_) => false,
            Directive::Copy(when, _) => state == *when,
        }
    }
}

struct Keys<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> Keys<'a> {
    fn only<const N: usize>(&self, wanted: [&str; N]) -> Result<[&'a str; N], Rejection> {
        let is_exact = self.0.len() == N && wanted.iter().all(|key| self.0.contains_key(key));
        is_exact
            .then(|| wanted.map(|key| self.0[key]))
            .ok_or_else(|| syntax(&format!("the keys {}", wanted.join(", "))))
    }

    fn storage(mut self) -> Result<Storage, Rejection> {
        let profile = self.0.remove("profile").map(String::from);
        let [storage_type, capacity, word] = self.only(["type", "capacity", "name"])?;
        let (name, bytes) = (name(word)?, capacity_in_bytes(capacity)?);
        let storage_type = match storage_type {
            "raw" => StorageType::Raw,
            "xfs" => StorageType::Xfs,
            "ext4" => StorageType::Ext4,
            "gfs2" | "lustre" => {
                return Err(Rejection::CannotBeMet(format!(
                    "type {storage_type} is not supported; use raw, xfs or ext4"
                )));
            }
            _ => return Err(syntax("type=raw, xfs or ext4")),
        };
        let bytes = bytes.filter(|bytes| (1..=MOST_BYTES).contains(bytes));
        let bytes = bytes.ok_or_else(|| {
            Rejection::CannotBeMet("expected a capacity above 0 and of at most 1 EiB".to_owned())
        })?;
        Ok(Storage { name, storage_type, bytes, profile })
    }
}

fn syntax(expected: &str) -> Rejection {
    Rejection::Syntax(format!("expected {expected}"))
}

fn name(word: &str) -> Result<String, Rejection> {
    let is_name = (2..=63).contains(&word.len())
        && word.starts_with(|c: char| c.is_ascii_lowercase())
        && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    is_name
        .then(|| word.to_owned())
        .ok_or_else(|| syntax("a name of 2 to 63 lower-case letters, digits and hyphens"))
}

/// `None` if it overflows.
fn capacity_in_bytes(word: &str) -> Result<Option<u64>, Rejection> {
    let (digits, unit) = word.split_at(word.find(|c: char| !c.is_ascii_digit()).unwrap_or(word.len()));
    let units = [(1000u64, ["KB", "MB", "GB", "TB"]), (1024, ["KiB", "MiB", "GiB", "TiB"])];
    let factor = units
        .iter()
        .find_map(|(base, names)| Some(base.pow(names.iter().position(|name| *name == unit)? as u32 + 1)));
    let factor =
        factor.filter(|_| !digits.is_empty()).ok_or_else(|| syntax("a capacity such as 10GiB or 500MB"))?;
    Ok(digits.parse::<u64>().ok().and_then(|number| number.checked_mul(factor)))
}

fn place(word: &str) -> Result<Place, Rejection> {
    let cannot = |why: &str| Err(Rejection::CannotBeMet(format!("the path {word:?} {why}")));
    let (start, path) = word.split_at(word.find('/').unwrap_or(word.len()));
    if path.split('/').any(|part| part == "..") || path.contains('\0') {
        return cannot("may have no .. and no NUL");
    }
    match start.strip_prefix('$') {
        Some(variable) if variable.starts_with("DW_JOB_") || variable.starts_with("DW_PERSISTENT_") => {
            Ok(Place {
                variable: Some(variable.replace('-', "_")),
                path: if path.is_empty() { "/" } else { path }.to_owned(),
            })
        }
        None if start.is_empty() => Ok(Place { variable: None, path: path.to_owned() }),
        _ => cannot("must start with /, $DW_JOB_<name> or $DW_PERSISTENT_<name>"),
    }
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
