//! The label selector of a list that several queries share.

use std::collections::BTreeSet;

use unmoor_api::LabelOperator;
use unmoor_core::{Query, Requirement, is_label_key, is_label_value};

/// The narrowest selector that lets every query's answer through. What cannot be said in one is
/// checked on our side, like everything else.
pub fn label_selector(queries: &[&Query]) -> String {
    let Some(first) = queries.first() else { return String::new() };
    let clause = |Requirement { key, operator, values }: &Requirement| {
        let mut all: BTreeSet<&str> = values.iter().map(String::as_str).collect();
        for query in queries {
            let twin = query.labels.iter().find(|other| other.key == *key && other.operator == *operator)?;
            if *operator != LabelOperator::In && twin.values != *values {
                return None;
            }
            all.extend(twin.values.iter().map(String::as_str));
        }
        let (prefix, name) = key.split_once('/').unwrap_or(("", key));
        let mut words = prefix.split('.').chain([name]).chain(all.iter().copied());
        if !is_label_key(key)
            || !all.iter().all(|value| !value.is_empty() && is_label_value(value))
            || words.any(|word| matches!(word, "in" | "notin"))
        {
            return None;
        }
        let list = Vec::from_iter(all).join(",");
        Some(match operator {
            LabelOperator::In => format!("{key} in ({list})"),
            LabelOperator::NotIn => format!("{key} notin ({list})"),
            LabelOperator::Exists => key.clone(),
            LabelOperator::DoesNotExist => format!("!{key}"),
        })
    };
    first.labels.iter().filter_map(clause).collect::<Vec<_>>().join(",")
}

#[cfg(test)]
mod tests {
    use unmoor_core::{Look, Scope, kinds};

    use super::*;

    fn labelled(labels: &[(&str, LabelOperator, &str)]) -> Query {
        let all = Query::new(&kinds::CLAIM, Scope::All, Look::Live);
        labels.iter().fold(all, |query, (key, operator, value)| query.labelled(key, *operator, value))
    }

    #[test]
    fn a_shared_selector_lets_every_answer_through() {
        use LabelOperator::{In, NotIn};
        let a = labelled(&[
            ("app", In, "pg"),
            ("a.io/cluster", In, "a"),
            ("tier", In, "x"),
            ("skip", NotIn, "a"),
        ]);
        let b = labelled(&[("app", In, "pg"), ("a.io/cluster", In, "b"), ("skip", NotIn, "b")]);
        assert_eq!(label_selector(&[&a]), "app in (pg),a.io/cluster in (a),tier in (x),skip notin (a)");
        assert_eq!(label_selector(&[&a, &b]), "app in (pg),a.io/cluster in (a,b)");
        assert_eq!(label_selector(&[&a, &labelled(&[])]), "");
    }

    #[test]
    fn a_value_cannot_add_to_the_selector() {
        for value in ["a),other notin (b", "a b", "", &"x".repeat(64)] {
            assert_eq!(label_selector(&[&labelled(&[("app", LabelOperator::In, value)])]), "");
        }
    }
}
