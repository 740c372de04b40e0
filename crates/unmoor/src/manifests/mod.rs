//! Reads and prints manifests as kubectl does.

mod count;
pub mod files;
pub mod schema;
mod templates;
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
use self::files::MAX_BYTES;
use self::yaml::MAX_VALUES;

/// One object, and where it is from.
pub struct Document {
    pub file: String,
    /// That of its document, which may be a list.
    pub line: u64,
    /// The chart's file that Helm has rendered it from.
    pub template: Option<String>,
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
    let files = files::at(path, false)?;
    Ok(files.iter().map(|file| read_file(file)).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

pub fn read_all(paths: &[PathBuf]) -> Result<Vec<Document>> {
    Ok(paths.iter().map(|path| read(path)).collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

pub fn read_file(path: &Path) -> Result<Vec<Document>> {
    let file = files::name(path);
    if files::is_input(path) {
        read_from(std::io::stdin(), &file)
    } else {
        read_from(File::open(path).context(file.clone())?, &file)
    }
}

/// `file` is the source's name in errors.
pub fn read_from(source: impl Read, file: &str) -> Result<Vec<Document>> {
    parse(source, file).with_context(|| file.to_owned())
}

fn parse(source: impl Read, file: &str) -> Result<Vec<Document>> {
    // Files that were joined each bring their byte order mark.
    let text = read_text(source, MAX_BYTES)?.replace("\n\u{feff}", "\n");
    // Several JSON objects in a row are not YAML.
    let counts = serde_json::Deserializer::from_str(&text).into_iter::<Count>();
    let documents = match counts.map(|count| Ok(count?.0)).sum() {
        Ok(0..=MAX_VALUES) => json_with_lines(&text)?,
        Ok(_) => bail!("has more than the limit of {MAX_VALUES} values"),
        Err::<_, serde_json::Error>(_) => {
            yaml::with_lines(&text).map_err(|error| anyhow!(templates::explain(&error, &text)))?
        }
    };
    let (mut sources, mut found) = (templates::sources(&text).peekable(), Vec::new());
    for (line, document) in documents {
        let template = std::iter::from_fn(|| sources.next_if(|(at, _)| *at < line))
            .last()
            .map(|(_, source)| source.to_owned());
        for object in unlist(document) {
            templates::check_rendered(&object, line, &text)?;
            if yaml::has_lost_text(&object) {
                bail!(
                    "the document at line {line} has a value like 12e4567, which reads as an endless number; put it in quotes"
                );
            }
            if !object["kind"].is_string() || !object["apiVersion"].is_string() {
                bail!("document {} has no apiVersion or no kind, at line {line}", found.len() + 1);
            }
            found.push(Document { file: file.to_owned(), line, template: template.clone(), object });
        }
    }
    Ok(found)
}

/// `limit` is in bytes, and a whole number of MiB.
pub fn read_text(source: impl Read, limit: u64) -> Result<String> {
    let mut bytes = Vec::new();
    source.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        bail!("larger than the limit of {} MiB", limit >> 20);
    }
    Ok(decode(&bytes)?.into_owned())
}

fn json_with_lines(text: &str) -> Result<Vec<(u64, Value)>> {
    let (mut values, mut documents) = (serde_json::Deserializer::from_str(text).into_iter(), Vec::new());
    let (mut line, mut counted) = (1, 0);
    loop {
        let start = text.len() - text[values.byte_offset()..].trim_start().len();
        let Some(value) = values.next() else { return Ok(documents) };
        (line, counted) = (line + text[counted..start].matches('\n').count() as u64, start);
        documents.push((line, value?));
    }
}

fn unlist(mut document: Value) -> Vec<Value> {
    let is_list = text(&document["kind"]).ends_with("List");
    let (version, kind) =
        (document["apiVersion"].clone(), text(&document["kind"]).trim_end_matches("List").to_owned());
    // The items of a list that the API server sends have no kind of their own.
    let typed = |mut item: Value| {
        if item.is_object() && item["kind"].is_null() && is_list && !kind.is_empty() {
            (item["apiVersion"], item["kind"]) = (version.clone(), kind.clone().into());
        }
        item
    };
    match document.get_mut("items").filter(|items| is_list || items.is_array()).map(Value::take) {
        Some(Value::Array(items)) => items.into_iter().map(typed).flat_map(unlist).collect(),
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

    fn parse(source: impl Read) -> Result<Vec<Value>> {
        Ok(super::parse(source, "")?.into_iter().map(|document| document.object).collect())
    }

    #[test]
    fn a_document_knows_its_line_and_its_template() {
        let places = |text: &str| {
            Vec::from_iter(
                read_from(text.as_bytes(), "").unwrap().into_iter().map(|it| (it.line, it.template)),
            )
        };
        let rendered = "---\r\n# Source: a/empty.yaml\r\n---\r\n# Source: a/b.yaml\r\napiVersion: v1\r\nkind: A\r\n---\r\n\r\napiVersion: v1\r\nkind: B";
        assert_eq!(places(rendered), [(5, Some("a/b.yaml".to_owned())), (9, None)]);
        let json = r#"{"apiVersion": "v1",
            "kind": "A"}"#;
        assert_eq!(places(&format!("\n{json}\n\n{json}")), [(2, None), (5, None)]);
    }

    #[test]
    fn a_template_is_named_by_its_line_and_what_only_looks_like_one_is_read() {
        let start = "apiVersion: v1\nkind: A\n";
        for (rest, line) in [
            ("metadata:\n  name: data-{{ .Release.Name }}", 4),
            ("metadata: {}\n{{- if .Values.on }}\nspec: {}\n{{- end }}", 4),
            ("spec:\n  note: '{{ x }}'\n  volumes:\n  - claimName: \"${claim}\"", 6),
        ] {
            let error = parse(format!("{start}{rest}").as_bytes()).unwrap_err().to_string();
            assert!(error.contains(&format!("line {line}")) && error.contains("render it first"), "{error}");
        }
        let alike =
            "metadata: {annotations: {a: '{{ $labels.job }}'}}\ndata: {storage: '{{ x }}', digest: 12e4567}";
        assert_eq!(parse(format!("{start}{alike}").as_bytes()).unwrap()[0]["data"]["storage"], "{{ x }}");
        let error =
            parse(format!("{start}metadata: {{labels: {{commit: 12e4567}}}}").as_bytes()).unwrap_err();
        assert!(error.to_string().contains("put it in quotes"), "{error}");
    }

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
            format!("{a}\n---\n\u{feff}apiVersion: v1\nkind: BList\nitems: [{{}}]").into_bytes(),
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
