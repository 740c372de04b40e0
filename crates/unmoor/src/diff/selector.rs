//! Label selectors, as kubectl's `-l` takes them.

use unmoor_api::LabelOperator::{self, DoesNotExist, Exists, In, NotIn};
use unmoor_core::Requirement;

#[derive(Clone, Debug)]
pub struct Selector(pub Vec<Requirement>);

pub fn parse(text: &str) -> Result<Selector, String> {
    let mut is_within = false;
    let clauses = text.split(|c| {
        is_within = (is_within || c == '(') && c != ')';
        c == ',' && !is_within
    });
    let unreadable = |clause: &str| {
        format!("`{}` is not like `app=shop`, `app!=shop`, `app in (a,b)`, `app` or `!app`", clause.trim())
    };
    clauses
        .map(|clause| requirement(clause.trim()).ok_or_else(|| unreadable(clause)))
        .collect::<Result<_, _>>()
        .map(Selector)
}

fn requirement(clause: &str) -> Option<Requirement> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "-_./".contains(c);
    let made = |key: &str, operator: LabelOperator, values: Vec<&str>| {
        let values = Vec::from_iter(values.into_iter().map(|value| value.trim().to_owned()));
        let is_plain = !key.is_empty()
            && values.iter().map(String::as_str).chain([key]).all(|word| word.chars().all(is_word));
        is_plain.then(|| Requirement { key: key.to_owned(), operator, values })
    };
    if let Some(key) = clause.strip_prefix('!') {
        return made(key.trim(), DoesNotExist, Vec::new());
    }
    let (key, rest) = clause.split_at(clause.find(|c| !is_word(c)).unwrap_or(clause.len()));
    let signs = [("==", In), ("=", In), ("!=", NotIn), ("in", In), ("notin", NotIn)];
    match signs
        .into_iter()
        .find_map(|(sign, operator)| Some((sign, operator, rest.trim_start().strip_prefix(sign)?.trim())))
    {
        Some(("in" | "notin", operator, list)) => {
            made(key, operator, list.strip_prefix('(')?.strip_suffix(')')?.split(',').collect())
        }
        Some((_, operator, value)) => made(key, operator, vec![value]),
        None => made(key, Exists, Vec::new()).filter(|_| rest.is_empty()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_is_read_and_anything_else_is_named() {
        let Selector(all) = parse("a=1, b == 2,c!=,x.io/d in (1, 2),e notin(3),f,! g").unwrap();
        let brief = Vec::from_iter(
            all.iter().map(|it| format!("{} {:?} {}", it.key, it.operator, it.values.join("|"))),
        );
        assert_eq!(
            brief,
            ["a In 1", "b In 2", "c NotIn ", "x.io/d In 1|2", "e NotIn 3", "f Exists ", "g DoesNotExist "]
        );
        for wrong in ["", "a=1,", "a b", "a=b c", "a in 1", "a in (1", "=1", "a>1", "a=1;b=2"] {
            assert!(parse(wrong).is_err(), "{wrong}");
        }
    }
}
