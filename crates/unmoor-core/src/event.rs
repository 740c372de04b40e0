//! Events, which go out with the write that they describe.

use serde_json::{Value, json};
use unmoor_api::text::{escape, reorders};
use unmoor_api::{Finding, MicroTime};

use crate::object::Object;
use crate::view::View;

pub struct News {
    pub warning: bool,
    pub reason: String,
    pub note: String,
}

impl News {
    pub fn normal(reason: &str, note: String) -> News {
        News { warning: false, reason: reason.to_owned(), note }
    }

    pub fn trouble(reason: &str, note: String) -> News {
        News { warning: true, ..News::normal(reason, note) }
    }

    pub fn warning(finding: &Finding) -> News {
        News { warning: true, reason: finding.reason.clone(), note: finding.to_string() }
    }

    pub fn event(&self, regarding: &Object, action: &str, view: &View) -> Value {
        json!({
            "apiVersion": "events.k8s.io/v1",
            "kind": "Event",
            "metadata": {
                "generateName": "unmoor-",
                "namespace": if regarding.namespace().is_empty() { "default" } else { regarding.namespace() },
            },
            "regarding": {
                "apiVersion": regarding.kind.api_version(),
                "kind": regarding.kind.name(),
                "namespace": regarding.namespace(),
                "name": regarding.name(),
                "uid": regarding.uid,
            },
            "type": if self.warning { "Warning" } else { "Normal" },
            "reason": self.reason,
            "note": escape(&self.note, reorders),
            "action": action,
            "eventTime": MicroTime(view.inputs.now),
            "reportingController": "unmoor.dev/operator",
            "reportingInstance": "unmoor-operator",
        })
    }
}
