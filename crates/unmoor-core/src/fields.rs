use std::sync::Arc;

use serde_json::{Map, Value};

/// The parts of an object that expressions read, as paths. The index keeps nothing else of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fields(Option<Arc<Vec<Vec<String>>>>);

impl Fields {
    pub fn new(paths: impl IntoIterator<Item = Vec<String>>) -> Fields {
        let mut paths: Vec<Vec<String>> = paths.into_iter().collect();
        paths.sort();
        paths.dedup_by(|longer, shorter| longer.starts_with(shorter));
        Fields((!paths.is_empty()).then(|| Arc::new(paths)))
    }

    /// Each path has spaces around the slashes between its parts, since keys have dots and bare slashes.
    /// The empty path is the whole object.
    pub fn of(paths: &[&str]) -> Fields {
        let parts =
            |path: &&str| path.split(" / ").filter(|part| !part.is_empty()).map(String::from).collect();
        Fields::new(paths.iter().map(parts))
    }

    pub fn paths(&self) -> impl Iterator<Item = &Vec<String>> {
        self.0.iter().flat_map(|paths| paths.iter())
    }

    pub fn union(&self, other: &Fields) -> Fields {
        if self.covers(other) {
            self.clone()
        } else {
            Fields::new(self.paths().chain(other.paths()).cloned())
        }
    }

    pub fn covers(&self, other: &Fields) -> bool {
        other.paths().all(|path| self.paths().any(|ours| path.starts_with(ours)))
    }

    /// Leaves out what every indexed object has anyway.
    pub fn beyond_identity(&self) -> Fields {
        let always_kept = |path: &[String]| match path {
            [top, ..] if top == "apiVersion" || top == "kind" => true,
            [top, field, ..] => {
                top == "metadata" && ["name", "namespace", "uid", "labels"].contains(&&**field)
            }
            _ => false,
        };
        if self.paths().any(|path| always_kept(path)) {
            Fields::new(self.paths().filter(|path| !always_kept(path)).cloned())
        } else {
            self.clone()
        }
    }

    pub fn only_metadata(&self) -> bool {
        self.paths().all(|path| path.first().is_some_and(|top| top == "metadata"))
    }

    /// Copies these fields out of `value`. An expression gives the same result, or the same error,
    /// on the copy.
    pub fn project(&self, value: &Value) -> Value {
        let mut copy = Value::Object(Map::new());
        for path in self.paths() {
            copy_path(value, &mut copy, path);
        }
        copy
    }
}

fn copy_path(from: &Value, to: &mut Value, path: &[String]) {
    match (from, path) {
        (Value::Object(fields), [next, rest @ ..]) => {
            if !to.is_object() {
                *to = Value::Object(Map::new());
            }
            if let Some(inner) = fields.get(next) {
                copy_path(inner, &mut to[next], rest);
            }
        }
        _ => *to = from.clone(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn fields(paths: &[&str]) -> Fields {
        Fields::new(paths.iter().map(|path| path.split('.').map(String::from).collect()))
    }

    #[test]
    fn a_projection_keeps_the_parents_of_a_missing_field() {
        let object = json!({"spec": {"a": {"b": 1, "c": 2}, "d": 3, "text": "x"}, "status": {}});
        let kept = fields(&["spec.a.b", "spec.gone.e", "spec.text.f"]).project(&object);
        assert_eq!(kept, json!({"spec": {"a": {"b": 1}, "text": "x"}}));
    }

    #[test]
    fn a_path_covers_what_lies_below_it() {
        assert!(fields(&["spec"]).covers(&fields(&["spec.a.b"])));
        assert!(!fields(&["spec.a.b"]).covers(&fields(&["spec"])));
    }
}
