//! Reads and prints manifests as kubectl does.

mod count;
pub mod schema;
pub mod yaml;

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::Serialize;
use serde_json::Value;
use unmoor_core::text;

use self::count::Count;
use self::yaml::MAX_VALUES;

const MAX_BYTES: u64 = 16 << 20;

/// One object, and the file that it is from.
pub struct Document {
    pub file: String,
    pub object: Value,
}

impl Document {
    /// For the start of an error.
    pub fn place(&self) -> String {
        let object = [&self.object["kind"], &self.object["metadata"]["name"]].map(text).join(" ");
        format!("{}: {}", self.file, object.trim_end())
    }
}

/// The objects in a file, in a folder's files, or with `-` on standard input.
pub fn read(path: &Path) -> Result<Vec<Document>> {
    let is_input = path == Path::new("-");
    let file = if is_input { "standard input".to_owned() } else { path.display().to_string() };
    if ["http://", "https://"].iter().any(|scheme| file.starts_with(scheme)) {
        bail!("{file}: unmoor talks only to the cluster; download the file, or pipe it in with -f -");
    }
    if !is_input && path.is_dir() {
        return read_all(&manifests_in(path).context(file)?);
    }
    let objects =
        if is_input { parse(std::io::stdin()) } else { File::open(path).map_err(Into::into).and_then(parse) };
    let objects = objects.with_context(|| file.clone())?;
    Ok(objects.into_iter().map(|object| Document { file: file.clone(), object }).collect())
}

pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Document>> {
    Ok(paths.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

fn manifests_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files: Vec<PathBuf> = folder.read_dir()?.map(|entry| Ok(entry?.path())).collect::<Result<_>>()?;
    files.retain(|file| {
        file.is_file()
            && file
                .extension()
                .is_some_and(|ending| ["yaml", "yml", "json"].iter().any(|known| ending == *known))
    });
    files.sort();
    Ok(files)
}

fn parse(source: impl Read) -> Result<Vec<Value>> {
    let mut bytes = Vec::new();
    source.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > MAX_BYTES {
        bail!("larger than the limit of {} MiB", MAX_BYTES >> 20);
    }
    let text = decode(&bytes)?;
    // Several JSON objects in a row are not YAML.
    let json = || serde_json::Deserializer::from_str(&text);
    let documents: Vec<Value> = match json().into_iter::<Count>().map(|count| Ok(count?.0)).sum() {
        Ok(0..=MAX_VALUES) => json().into_iter().collect::<Result<_, _>>()?,
        Ok(_) => bail!("has more than the limit of {MAX_VALUES} values"),
        Err::<_, serde_json::Error>(_) => {
            yaml::documents(&text).map_err(|error| anyhow!(yaml::describe(&error)))?
        }
    };
    let objects: Vec<Value> = documents.into_iter().flat_map(unlist).collect();
    match objects.iter().position(|object| !object["kind"].is_string() || !object["apiVersion"].is_string()) {
        Some(index) => bail!("document {} has no apiVersion or no kind", index + 1),
        None => Ok(objects),
    }
}

fn unlist(mut document: Value) -> Vec<Value> {
    let is_list = text(&document["kind"]).ends_with("List");
    match document.get_mut("items").filter(|items| is_list || items.is_array()).map(Value::take) {
        Some(Value::Array(items)) => items.into_iter().flat_map(unlist).collect(),
        Some(_) => Vec::new(),
        None => Vec::from_iter(Some(document).filter(|document| !document.is_null())),
    }
}

/// A byte order mark tells UTF-16, which PowerShell writes when output is redirected.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    (!is_malformed).then_some(text).context("not UTF-8 or UTF-16 text; save it as UTF-8")
}

pub fn print(objects: &[Value]) -> Result<()> {
    crate::terminal::raw(&render(objects)?)
}

pub fn render(objects: &[impl Serialize]) -> Result<String> {
    let mut text = String::new();
    for object in objects {
        text += "---\n";
        text += &serde_saphyr::to_string(object)?;
    }
    Ok(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    const YAML: &str = "# two\n---\napiVersion: v1\nkind: A\n---\n---\napiVersion: v1\nkind: B\n";

    #[test]
    fn every_form_that_kubectl_reads_gives_the_same_objects() {
        let (a, b) = (r#"{"apiVersion":"v1","kind":"A"}"#, r#"{"apiVersion":"v1","kind":"B"}"#);
        let utf16: Vec<u8> = format!("\u{feff}{YAML}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for form in [
            YAML.into(),
            format!("\u{feff}{}", YAML.replace('\n', "\r\n")).into_bytes(),
            format!("{a}\n{b}").into_bytes(),
            format!(r#"{{"apiVersion":"v1","kind":"List","items":[{a},{b}]}}"#).into_bytes(),
            utf16,
        ] {
            let kinds: Vec<Value> =
                parse(&form[..]).unwrap().iter().map(|object| object["kind"].clone()).collect();
            assert_eq!(kinds, ["A", "B"]);
        }
    }

    #[test]
    fn what_charts_render_is_read_as_kubectl_reads_it() {
        let labels = "{<<: *more, app: a, app: b, 1: one}";
        let one = format!(
            "---\napiVersion: v1\nkind: A\nmore: &more {{tier: db}}\nlabels: {labels}\nmode: 0644\nflag: yes\n"
        );
        let objects = parse(one.repeat(20_000).as_bytes()).unwrap();
        let expected = serde_json::json!({
            "apiVersion": "v1", "kind": "A", "more": {"tier": "db"},
            "labels": {"tier": "db", "app": "b", "1": "one"}, "mode": 420, "flag": true,
        });
        assert_eq!((objects.len(), &objects[19_999]), (20_000, &expected));
        assert_eq!(parse(&b"{apiVersion: v1, kind: List, items: null}"[..]).unwrap(), [Value::Null; 0]);
    }

    #[test]
    fn no_message_speaks_of_the_parser() {
        let levels =
            (1..12).map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{},", level - 1).repeat(9)));
        for (source, says) in [
            (format!("l0: &l0 x\n{}", String::from_iter(levels)), "limit of 1000000 values"),
            (format!("a: {}{}", "[".repeat(500), "]".repeat(500)), "nested deeper than 100"),
            ("a: *nowhere".to_owned(), "line 1"),
            ("a: 1\nb: .inf".to_owned(), "line 2"),
            ("a: 1\nb: {{ .Values.b }}".to_owned(), "line 2"),
            ("a: 1\n\tb: 2".to_owned(), "found a tab"),
            ("a: 1\n<<: 2".to_owned(), "line 2"),
        ] {
            let error = parse(source.as_bytes()).unwrap_err().to_string();
            let is_plain = !error.contains(['\n', '_', '{'])
                && ["Options", "Policy", "serde", "budget"].iter().all(|word| !error.contains(word));
            assert!(error.contains(says) && is_plain, "{error}");
        }
    }

    #[test]
    fn bad_input_is_named() {
        let error = |source: &mut dyn Read| parse(source).unwrap_err().to_string();
        assert!(error(&mut &b"kind: A\n apiVersion: ["[..]).contains("line 2"));
        assert!(error(&mut &b"just words"[..]).contains("document 1 has no apiVersion"));
        assert!(error(&mut &b"kind: \xe9"[..]).contains("save it as UTF-8"));
        let many = format!(r#"{{"kind":"X","x":[{}1]}}"#, r#"{"a":1},"#.repeat(MAX_VALUES / 2));
        assert!(error(&mut many.as_bytes()).contains("limit of 1000000 values"));
        assert!(error(&mut std::io::repeat(b' ')).contains("limit of 16 MiB"));
    }
}
