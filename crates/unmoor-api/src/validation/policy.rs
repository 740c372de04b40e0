use serde_json::{Value, json};

use super::{field, rule, short_name};

/// Adds the rules to a TeardownPolicy's OpenAPI schema.
pub(crate) fn constrain_policy(root: &mut Value) {
    short_name(root, 63);
    let spec = field(root, "spec");
    rule(
        spec,
        &format!("{} || {} || {}", filled("blockers"), filled("stages"), filled("afterwards")),
        "give at least one of blockers, stages and afterwards",
    );
    rule(
        spec,
        "!has(self.stages) || !has(self.afterwards) || \
         self.stages.all(s, !self.afterwards.exists(a, a.name == s.name))",
        "a name in stages is used again in afterwards",
    );
    selector(field(spec, "owner"));
    blocker(named_items(field(spec, "blockers")));
    for list in ["stages", "afterwards"] {
        let delete = &mut field(named_items(field(spec, list)), "delete")["items"];
        selector(delete);
        rule(
            delete,
            &format!(
                "has(self.name) || has(self.where) || {} || {} || (has(self.all) && self.all)",
                filled("matchLabels"),
                filled("matchExpressions")
            ),
            "this would delete every object of its kind: narrow it by name, matchLabels, \
             matchExpressions or where, or set all: true",
        );
    }
}

fn blocker(schema: &mut Value) {
    rule(
        schema,
        "[has(self.objects), has(self.usersOf), has(self.volumesOf)].exists_one(given, given)",
        "give exactly one of objects, usersOf and volumesOf",
    );
    selector(field(schema, "objects"));
    let users_of = field(schema, "usersOf");
    selector(users_of);
    rule(
        users_of,
        "self.apiVersion == 'v1' && self.kind == 'PersistentVolumeClaim'",
        "usersOf selects claims: use apiVersion v1 and kind PersistentVolumeClaim",
    );
    rule(
        field(schema, "volumesOf"),
        &format!("{} || {}", filled("storageClasses"), filled("provisioners")),
        "give storageClasses or provisioners",
    );
}

fn selector(schema: &mut Value) {
    rule(
        schema,
        "(has(self.__namespace__) ? 1 : 0) + (has(self.namespaceSelector) ? 1 : 0) + \
         (has(self.allNamespaces) && self.allNamespaces ? 1 : 0) <= 1",
        "give at most one of namespace, namespaceSelector and allNamespaces",
    );
    labels(schema);
    labels(field(schema, "namespaceSelector"));
}

fn labels(schema: &mut Value) {
    let match_labels = field(schema, "matchLabels");
    match_labels["maxProperties"] = json!(16);
    match_labels["additionalProperties"]["maxLength"] = json!(1024);
    rule(
        &mut field(schema, "matchExpressions")["items"],
        &format!("(self.operator in ['In', 'NotIn']) == {}", filled("values")),
        "values must be given for In and NotIn, and left out for Exists and DoesNotExist",
    );
}

fn filled(name: &str) -> String {
    format!("(has(self.{name}) && size(self.{name}) > 0)")
}

/// Makes the API server refuse two items of one name.
fn named_items(list: &mut Value) -> &mut Value {
    list["x-kubernetes-list-type"] = json!("map");
    list["x-kubernetes-list-map-keys"] = json!(["name"]);
    &mut list["items"]
}
