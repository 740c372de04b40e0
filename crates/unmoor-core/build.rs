//! Lists the files of the catalogue, so that adding one needs no Rust.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=catalog");
    let mut files: Vec<PathBuf> =
        fs::read_dir("catalog")?.map(|entry| Ok(entry?.path())).collect::<io::Result<_>>()?;
    files.retain(|file| file.extension().is_some_and(|ending| ending == "yaml"));
    files.sort();
    let include =
        |file: &PathBuf| format!(r#"include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", {file:?})),"#);
    let list = format!("&[{}]", String::from_iter(files.iter().map(include)));
    fs::write(Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("catalog.rs"), list)
}
