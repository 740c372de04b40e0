use std::sync::Arc;

use serde_json::Value;
use unmoor_core::Fields;

use super::Expression;

/// A string with `${CEL}` in it. What an expression gives is text, and is never expanded again.
#[derive(Debug)]
pub struct Template(Vec<Part>);

#[derive(Debug)]
enum Part {
    Text(String),
    Expression(Arc<Expression>),
}

impl Template {
    pub fn compile(source: &str) -> Result<Template, String> {
        let (mut parts, mut rest) = (Vec::new(), source);
        while let Some((text, opened)) = rest.split_once("${") {
            let end = closing_brace(opened).ok_or_else(|| {
                let column = source[..source.len() - opened.len()].chars().count() - 1;
                format!("`{source}` at line 1, column {column}: `${{` is never closed")
            })?;
            let expression = Expression::compile(&opened[..end])?;
            if expression.object_fields.paths().next().is_some() {
                return Err(format!("`{source}` reads `object`, which only `where` can; use `owner`"));
            }
            parts.extend([Part::Text(text.to_owned()), Part::Expression(expression)]);
            rest = &opened[end + 1..];
        }
        parts.push(Part::Text(rest.to_owned()));
        Ok(Template(parts))
    }

    /// The text, if there is no expression in it.
    pub fn literal(&self) -> Option<&str> {
        if let [Part::Text(text)] = &self.0[..] { Some(text) } else { None }
    }

    pub fn owner_fields(&self) -> Fields {
        self.0.iter().fold(Fields::default(), |fields, part| match part {
            Part::Text(_) => fields,
            Part::Expression(expression) => fields.union(&expression.owner_fields),
        })
    }

    pub fn render(&self, owner: &Value) -> Result<String, String> {
        let parts = self.0.iter().map(|part| match part {
            Part::Text(text) => Ok(text.clone()),
            Part::Expression(expression) => expression.text(&Value::Null, owner),
        });
        parts.collect()
    }

    /// Whether `candidate` fits, where `*` stands for any text. A `*` that an expression gives is
    /// only a star.
    pub fn glob(&self, owner: &Value) -> Result<impl Fn(&str) -> bool + use<>, String> {
        let mut pieces = Vec::new();
        let mut piece = String::new();
        for part in &self.0 {
            match part {
                Part::Expression(expression) => piece += &expression.text(&Value::Null, owner)?,
                Part::Text(text) => text.chars().for_each(|c| match c {
                    '*' => pieces.push(std::mem::take(&mut piece)),
                    _ => piece.push(c),
                }),
            }
        }
        Ok(move |candidate: &str| {
            let Some((first, middle)) = pieces.split_first() else { return candidate == piece };
            let inner = candidate.strip_prefix(first).and_then(|rest| rest.strip_suffix(&piece));
            let after =
                |rest| middle.iter().try_fold(rest, |rest: &str, next| Some(rest.split_once(next)?.1));
            inner.and_then(after).is_some()
        })
    }
}

/// Skips braces that are nested, or inside a string literal. A comment on the last line ends at the brace.
fn closing_brace(text: &str) -> Option<usize> {
    let (mut depth, mut offset) = (0, 0);
    loop {
        let rest = &text.as_bytes()[offset..];
        offset += match rest {
            [] => return None,
            [b'}', ..] if depth == 0 => return Some(offset),
            [brace @ (b'{' | b'}'), ..] => {
                depth += if *brace == b'{' { 1 } else { -1 };
                1
            }
            [b'/', b'/', ..] => text[offset..].find('\n').or_else(|| text[offset..].find('}'))?,
            [b'r' | b'R', b'"' | b'\'', ..] => 1 + quoted_length(&rest[1..], true)?,
            [b'r' | b'R', b'b' | b'B', b'"' | b'\'', ..] => 2 + quoted_length(&rest[2..], true)?,
            [b'"' | b'\'' | b'`', ..] => quoted_length(rest, false)?,
            _ => 1,
        };
    }
}

/// With its quotes, of which there are one or three at each end.
fn quoted_length(text: &[u8], is_raw: bool) -> Option<usize> {
    let quotes = &text[..if text.starts_with(&[text[0]; 3]) { 3 } else { 1 }];
    let mut length = quotes.len();
    while !text.get(length..)?.starts_with(quotes) {
        length += if *text.get(length)? == b'\\' && !is_raw { 2 } else { 1 };
    }
    Some(length + quotes.len())
}
