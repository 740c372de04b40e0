//! The README and the pages in `docs/`, held against the product.

mod commands;
mod examples;
mod health;
mod links;
mod reasons;
mod reference;
mod walkthrough;

use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag};

pub fn repository() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

struct Page {
    /// From the top of the repository.
    path: PathBuf,
    text: String,
}

/// A fenced block of code.
struct Block {
    /// The page and the line.
    at: String,
    /// The words after the opening fence.
    info: String,
    code: String,
}

impl Page {
    fn read(path: impl Into<PathBuf>) -> Page {
        let path = path.into();
        Page { text: fs::read_to_string(repository().join(&path)).unwrap(), path }
    }

    fn all() -> Vec<Page> {
        let docs = repository().join("docs").read_dir().unwrap();
        let mut paths: Vec<PathBuf> =
            docs.map(|entry| Path::new("docs").join(entry.unwrap().file_name())).collect();
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "md"));
        paths.sort();
        ["README.md".into()].into_iter().chain(paths).map(Page::read).collect()
    }

    fn parser(&self) -> Parser<'_> {
        Parser::new_ext(&self.text, Options::ENABLE_TABLES)
    }

    fn at(&self, offset: usize) -> String {
        format!("{}:{}", self.path.display(), self.text[..offset].matches('\n').count() + 1)
    }

    fn blocks(&self, languages: &[&str]) -> Vec<Block> {
        let mut blocks = Vec::new();
        let mut events = self.parser().into_offset_iter();
        while let Some((event, range)) = events.next() {
            if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) = event
                && info.split(' ').next().is_some_and(|language| languages.contains(&language))
            {
                let code = events.by_ref().map_while(|(event, _)| match event {
                    Event::Text(text) => Some(text.into_string()),
                    _ => None,
                });
                blocks.push(Block {
                    at: self.at(range.start),
                    info: info.into_string(),
                    code: code.collect(),
                });
            }
        }
        blocks
    }
}

fn blocks(languages: &[&str]) -> Vec<Block> {
    Page::all().iter().flat_map(|page| page.blocks(languages)).collect()
}

#[track_caller]
fn assert_none(problems: &[String]) {
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}
