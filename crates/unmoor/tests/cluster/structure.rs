//! The crates depend on each other as docs/architecture.md draws them, and no modules import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{Item, UseTree, Visibility};

/// Each may also use what those use.
const MAY_USE: [(&str, &[&str]); 12] = [
    ("api", &[]),
    ("core", &["api"]),
    ("teardown", &["core"]),
    ("volume", &["core"]),
    ("jobs", &["volume"]),
    ("plan", &["teardown", "jobs"]),
    ("explain", &["plan"]),
    ("runtime", &["core"]),
    ("operator", &["runtime", "plan"]),
    ("node", &["runtime", "jobs"]),
    ("copy", &[]),
    ("sandbox", &[]),
];
/// So many of those, from the top, do no I/O.
const PURE: usize = 7;

type Segments = Vec<String>;

#[derive(Default)]
struct Module {
    /// By the name that each gives.
    imports: BTreeMap<String, Segments>,
    /// Every path that it uses. To pass a name on with `pub use` is not to use it.
    paths: Vec<Segments>,
}

/// By their paths below the root.
#[derive(Default)]
struct Crate(BTreeMap<Segments, Module>);

impl Crate {
    fn read(folder: &Path) -> Crate {
        let mut found = Crate::default();
        let root = ["lib.rs", "main.rs"]
            .map(|name| folder.join("src").join(name))
            .into_iter()
            .find(|file| file.exists());
        found.add_file(Vec::new(), &root.unwrap());
        found
    }

    fn add_file(&mut self, path: Segments, file: &Path) {
        let is_folder = ["lib.rs", "main.rs", "mod.rs"].iter().any(|name| file.ends_with(name));
        let folder = if is_folder { file.with_file_name("") } else { file.with_extension("") };
        self.add(path, &fs::read_to_string(file).unwrap(), &folder);
    }

    fn add(&mut self, path: Segments, source: &str, folder: &Path) {
        let mut module = Module::default();
        for item in syn::parse_file(source).unwrap().items {
            match &item {
                _ if item.to_token_stream().to_string().starts_with("# [cfg (test)]") => {}
                Item::Use(import) => {
                    for (name, path) in flatten(&import.tree, Vec::new()) {
                        module
                            .paths
                            .extend(matches!(import.vis, Visibility::Inherited).then(|| path.clone()));
                        module.imports.insert(name, path);
                    }
                }
                Item::Mod(child) if child.content.is_none() => {
                    let name = child.ident.to_string();
                    let files = [folder.join(format!("{name}.rs")), folder.join(&name).join("mod.rs")];
                    self.add_file(
                        [&path[..], &[name]].concat(),
                        files.iter().find(|file| file.exists()).unwrap(),
                    );
                }
                _ => paths_in(item.to_token_stream(), &mut module.paths),
            }
        }
        self.0.insert(path, module);
    }

    /// The module that a path leads to, and whether it names something in that. `None` if it leaves the crate.
    fn resolve(&self, from: &[String], path: &[String]) -> Option<(Segments, bool)> {
        let mut at = from.to_vec();
        for (index, segment) in path.iter().enumerate() {
            let child = [&at[..], std::slice::from_ref(segment)].concat();
            match segment.as_str() {
                "crate" => at.clear(),
                "super" => drop(at.pop()),
                "self" => {}
                _ if self.0.contains_key(&child) => at = child,
                _ => match self.0[&at].imports.get(segment).filter(|import| import[0] != *segment) {
                    Some(import) => match self.resolve(&at, import)? {
                        (module, false) => at = module,
                        item => return Some(item),
                    },
                    None => return (index > 0).then_some((at, true)),
                },
            }
        }
        Some((at, false))
    }

    /// The modules that lie on a circle, or between two.
    fn circles(&self) -> Vec<String> {
        let used = |(from, module): (&Segments, &Module)| {
            let items = module
                .paths
                .iter()
                .filter_map(|path| self.resolve(from, path))
                .filter(|(_, is_item)| *is_item);
            (from.clone(), items.map(|(to, _)| to).filter(|to| to != from).collect())
        };
        let mut left: BTreeMap<Segments, BTreeSet<Segments>> = self.0.iter().map(used).collect();
        loop {
            let before = left.clone();
            left.retain(|module, uses| {
                uses.iter().any(|to| before.contains_key(to))
                    && before.values().any(|uses| uses.contains(module))
            });
            if left.len() == before.len() {
                return left.keys().map(|path| path.join("::")).collect();
            }
        }
    }
}

fn flatten(tree: &UseTree, before: Segments) -> Vec<(String, Segments)> {
    let and = |name: &dyn ToString| [&before[..], &[name.to_string()]].concat();
    match tree {
        UseTree::Path(path) => flatten(&path.tree, and(&path.ident)),
        UseTree::Group(group) => group.items.iter().flat_map(|tree| flatten(tree, before.clone())).collect(),
        UseTree::Name(name) if name.ident == "self" => vec![(before[before.len() - 1].clone(), before)],
        UseTree::Name(name) => vec![(name.ident.to_string(), and(&name.ident))],
        UseTree::Rename(renamed) => vec![(renamed.rename.to_string(), and(&renamed.ident))],
        UseTree::Glob(_) => vec![("*".to_owned(), and(&"*"))],
    }
}

/// By tokens, so that those in macros are found too.
fn paths_in(tokens: TokenStream, found: &mut Vec<Segments>) {
    let (mut path, mut colons) = (Segments::new(), 0);
    for token in tokens {
        match token {
            TokenTree::Punct(mark) if mark.as_char() == ':' => {
                colons += 1;
                continue;
            }
            TokenTree::Ident(name) if colons == 2 => path.push(name.to_string()),
            other => {
                found.extend(Some(std::mem::take(&mut path)).filter(|path| path.len() > 1));
                match other {
                    TokenTree::Ident(name) => path.push(name.to_string()),
                    TokenTree::Group(group) => paths_in(group.stream(), found),
                    _ => {}
                }
            }
        }
        colons = 0;
    }
    found.extend(Some(path).filter(|path| path.len() > 1));
}

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(format!("unmoor-{name}"))
}

fn all_folders() -> Vec<PathBuf> {
    fs::read_dir(folder("").parent().unwrap()).unwrap().map(|entry| entry.unwrap().path()).collect()
}

fn dependencies(name: &str) -> Vec<String> {
    let manifest = fs::read_to_string(folder(name).join("Cargo.toml")).unwrap();
    let tables =
        manifest.split("\n[").filter(|table| table.contains("dependencies]") && !table.starts_with("dev-"));
    let lines = tables.flat_map(|table| table.lines().skip(1));
    lines.filter_map(|line| Some(line.split_once(['.', ' '])?.0.to_owned())).collect()
}

fn may_use(user: &str, used: &str) -> bool {
    let (_, direct) = MAY_USE.iter().find(|(name, _)| *name == user).unwrap();
    direct.iter().any(|next| *next == used || may_use(next, used))
}

#[test]
fn each_crate_uses_only_those_below_it() {
    assert_eq!(all_folders().len(), MAY_USE.len() + 1, "every crate but the binary has its line");
    for (name, _) in MAY_USE {
        for used in dependencies(name).iter().filter_map(|used| used.strip_prefix("unmoor-")) {
            assert!(may_use(name, used), "{name} may not use {used}");
        }
    }
}

#[test]
fn the_planners_do_no_io_and_read_no_clock() {
    for (name, _) in &MAY_USE[..PURE] {
        let banned = ["tokio", "rustix", "hyper", "http", "tracing"];
        assert_eq!(dependencies(name).iter().find(|used| banned.contains(&used.as_str())), None, "in {name}");
        for (module, path) in Crate::read(&folder(name))
            .0
            .iter()
            .flat_map(|(at, it)| it.paths.iter().map(move |path| (at, path.join("::"))))
        {
            let is_io = ["std::fs", "std::io", "std::net", "std::process", "std::env"]
                .iter()
                .any(|start| path.starts_with(start));
            assert!(!is_io && !path.ends_with("::now"), "{name} uses {path} in {module:?}");
        }
    }
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    for folder in all_folders() {
        assert_eq!(Crate::read(&folder).circles(), [""; 0], "in {}", folder.display());
    }
}

#[test]
fn a_circle_is_found_also_through_a_name_that_is_passed_on_and_inside_a_macro() {
    let folder = tempfile::tempdir().unwrap();
    let circles = |second: &str| {
        for (name, source) in [("a.rs", "use crate::B; pub struct A;"), ("b.rs", second)] {
            fs::write(folder.path().join(name), source).unwrap();
        }
        let mut found = Crate::default();
        found.add(Vec::new(), "mod a; mod b; pub use b::B;", folder.path());
        found.circles()
    };
    assert_eq!(circles("use super::a; pub struct B; fn f() { vec![a::A]; }"), ["a", "b"]);
    assert_eq!(circles("pub struct B; #[cfg(test)] mod tests { use crate::a::A; }"), [""; 0]);
}
