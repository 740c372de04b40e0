//! A cluster for the tests of planners.

use std::sync::Arc;

use serde_json::Value;

use crate::index::{Kind, Object, Query, Table};
use crate::snapshot::{KindInfo, Lookup, Objects, Snapshot, Unseen};

/// Objects by kind. One kind may be forbidden.
pub struct Cluster(pub Vec<(&'static Kind, Value)>, pub Option<&'static Kind>);

impl Snapshot for Cluster {
    fn read(&self, query: &Query) -> Lookup<Objects> {
        if self.1 == Some(&query.kind) {
            return Err(Unseen::Forbidden { verb: "list", resource: query.kind.name().to_owned() });
        }
        let mut table = Table::default();
        for (kind, json) in self.0.iter().filter(|(kind, _)| **kind == query.kind) {
            table.insert(Arc::new(Object::new(kind, json.clone(), &query.fields)));
        }
        Ok(table.find(query).into())
    }

    fn describe(&self, kind: &Kind) -> Lookup<KindInfo> {
        Ok(KindInfo { plural: kind.name().to_owned(), namespaced: false })
    }
}
