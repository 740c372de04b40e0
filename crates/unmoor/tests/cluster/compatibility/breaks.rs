//! Finds the changes to definitions that could refuse, prune or reinterpret what a cluster has.

use std::collections::BTreeSet;

use crate::world::Value;

/// Each as `definition path: what changed`.
pub fn between(old: &[Value], new: &[Value]) -> Vec<String> {
    let mut breaks = Breaks::default();
    for old in old {
        let name = crate::world::name(old);
        match new.iter().find(|new| new["metadata"]["name"] == name) {
            Some(new) => breaks.definition(name, &old["spec"], &new["spec"]),
            None => breaks.add(name, "was removed"),
        }
    }
    breaks.0
}

#[derive(Default)]
struct Breaks(Vec<String>);

impl Breaks {
    fn add(&mut self, at: &str, what: impl std::fmt::Display) {
        self.0.push(format!("{at}: {what}"));
    }

    fn definition(&mut self, at: &str, old: &Value, new: &Value) {
        for pointer in ["/scope", "/names/kind", "/names/singular"] {
            if old.pointer(pointer) != new.pointer(pointer) {
                self.add(at, format!("{} changed", &pointer[1..]));
            }
        }
        for list in ["categories", "shortNames"] {
            missing(&old["names"][list], &new["names"][list])
                .for_each(|name| self.add(at, format!("{list} lost {name}")));
        }
        for old in items(&old["versions"]).filter(|version| version["served"] == true) {
            let at = &format!("{at}/{}", old["name"].as_str().unwrap());
            let Some(new) =
                items(&new["versions"]).find(|new| new["name"] == old["name"] && new["served"] == true)
            else {
                self.add(at, "is no longer served");
                continue;
            };
            if old["subresources"]["status"] != new["subresources"]["status"] {
                self.add(at, "the status subresource changed");
            }
            for field in missing(&old["selectableFields"], &new["selectableFields"]) {
                self.add(at, format!("{} is no longer selectable", field["jsonPath"]));
            }
            self.schema(
                &format!("{at} "),
                &old["schema"]["openAPIV3Schema"],
                &new["schema"]["openAPIV3Schema"],
            );
        }
    }

    fn schema(&mut self, at: &str, old: &Value, new: &Value) {
        if new.is_null() {
            return self.add(at, "was removed");
        }
        let keywords: BTreeSet<&String> =
            [old, new].into_iter().filter_map(Value::as_object).flat_map(|map| map.keys()).collect();
        for keyword in keywords {
            let (was, is) = (&old[keyword], &new[keyword]);
            match keyword.as_str() {
                _ if was == is => {}
                "description" | "title" | "example" | "externalDocs" => {}
                "properties" => {
                    for (name, field) in was.as_object().into_iter().flatten() {
                        self.schema(&format!("{at}.{name}"), field, &is[name]);
                    }
                    // What was free-form may hold anything under a name that now has a type.
                    if old["x-kubernetes-preserve-unknown-fields"] == true {
                        let names = is.as_object().into_iter().flat_map(|fields| fields.keys());
                        names
                            .filter(|name| was[name].is_null())
                            .for_each(|name| self.add(at, format!("{name} was free-form")));
                    }
                }
                "items" | "additionalProperties" if was.is_object() => {
                    self.schema(&format!("{at}[]"), was, is)
                }
                "required" => {
                    missing(is, was).for_each(|name| self.add(at, format!("{name} is newly required")))
                }
                "x-kubernetes-validations" => {
                    let is_known = |rule: &Value| items(was).any(|old| takes_all_of(rule, old));
                    for rule in
                        items(is).filter(|rule| !is_known(rule) && !is_about_a_new_field(rule, old, new))
                    {
                        self.add(at, format!("has the new rule {}", rule["rule"]));
                    }
                }
                "enum" | "pattern" | "maximum" | "maxLength" | "maxItems" | "maxProperties" | "minimum"
                | "minLength" | "minItems" | "minProperties"
                    if is.is_null() => {}
                "enum" if was.is_array() => {
                    missing(was, is).for_each(|value| self.add(at, format!("enum lost {value}")))
                }
                "maximum" | "maxLength" | "maxItems" | "maxProperties"
                    if was.is_number() && is.as_f64() >= was.as_f64() => {}
                "minimum" | "minLength" | "minItems" | "minProperties"
                    if was.is_number() && is.as_f64() <= was.as_f64() => {}
                "nullable" | "x-kubernetes-preserve-unknown-fields" if *is == true => {}
                // Also every keyword that is not known to be harmless.
                _ => self.add(at, format!("{keyword} changed from {was} to {is}")),
            }
        }
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The items of `list` that `other` lacks.
fn missing<'a>(list: &'a Value, other: &'a Value) -> impl Iterator<Item = &'a Value> {
    items(list).filter(|item| !items(other).any(|known| known == *item))
}

/// Whether a rule holds for every object that lacks some field which the old schema did not have.
fn is_about_a_new_field(rule: &Value, old: &Value, new: &Value) -> bool {
    let (rule, fields) =
        (rule["rule"].as_str().unwrap(), new["properties"].as_object().into_iter().flatten());
    let mut added =
        fields.filter(|(name, field)| old["properties"][name].is_null() && field["default"].is_null());
    added.any(|(name, _)| {
        let (now, before) = (format!("self.{name}"), format!("oldSelf.{name}"));
        let is_guard =
            |field: &String| rule.starts_with(&format!("!has({field}) || ")) && !rule.contains('?');
        is_guard(&now)
            || is_guard(&before)
            || rule == format!("has({now}) == has({before}) && (!has({now}) || {now} == {before})")
    })
}

/// What the rules for directives have gained since 0.1.0, which refused these keys outright.
const NEW_KEYS: [&str; 4] = [
    r"|requires=\S+|pool=\S+",
    r"|requires=\S+",
    r"profile=\S+|",
    r"|\srequires=.*\srequires=|\spool=.*\spool=",
];

/// The same rule, or `(old) || more`. Only `?:` binds more loosely than that `||`.
fn takes_all_of(new: &Value, old: &Value) -> bool {
    let [new_rule, old_rule] = [new, old].map(|it| it["rule"].as_str().unwrap());
    let new_rule = &NEW_KEYS.iter().fold(new_rule.to_owned(), |rule, added| rule.replace(added, ""));
    let more = new_rule.strip_prefix(&format!("({old_rule}) || "));
    new["optionalOldSelf"] == old["optionalOldSelf"]
        && (new_rule == old_rule || more.is_some_and(|more| !more.contains('?')))
}
