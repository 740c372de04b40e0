//! One target for each parser.

mod catalogue;
mod directive;
mod duration;
mod marks;
mod mounts;
mod size;
mod template;

use std::path::Path;

use regex_automata::nfa::thompson::pikevm::PikeVM;
use serde_json::Value;

pub static ALL: [&Target; 7] = [
    &directive::TARGET,
    &duration::TARGET,
    &size::TARGET,
    &template::TARGET,
    &marks::TARGET,
    &catalogue::TARGET,
    &mounts::TARGET,
];

pub struct Target {
    pub name: &'static str,
    /// Panics if something does not hold.
    pub check: fn(&[u8]),
    pub seeds: &'static [&'static str],
    /// What is worth inserting, with `|` in between.
    words: &'static str,
    /// How many changed seeds an ordinary test tries.
    #[cfg_attr(feature = "libfuzzer", expect(dead_code))]
    pub changes: usize,
}

impl Target {
    pub fn of(folder: &Path) -> Option<&'static Target> {
        ALL.into_iter().find(|target| folder.ends_with(target.name))
    }

    pub fn words(&self) -> impl Iterator<Item = &'static str> {
        self.words.split('|')
    }
}

/// A regular expression as the API server reads it. In Go, `\s` is ASCII only.
struct Pattern(PikeVM);

impl Pattern {
    fn new(source: &str) -> Pattern {
        Pattern(PikeVM::new(&source.replace(r"\s", r"[\t\n\f\r ]").replace(r"\S", r"[^\t\n\f\r ]")).unwrap())
    }

    fn matches(&self, text: &str) -> bool {
        self.0.is_match(&mut self.0.create_cache(), text)
    }
}

/// The schema of the first field with this name, at any depth of a kind's definition.
fn schema_of(kind: &str, field: &str) -> Value {
    fn search(value: &Value, field: &str) -> Option<Value> {
        let mut inner =
            value.as_object().into_iter().flat_map(|all| all.values()).chain(unmoor_core::items(value));
        value["properties"].get(field).cloned().or_else(|| inner.find_map(|it| search(it, field)))
    }
    let definition = unmoor_api::definitions().into_iter().find(|it| it["spec"]["names"]["kind"] == kind);
    search(&definition.unwrap(), field).unwrap()
}
