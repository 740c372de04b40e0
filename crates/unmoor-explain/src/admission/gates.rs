//! The webhooks and policies that may stand in the way of a write.

use std::sync::Arc;

use serde_json::Value;
use unmoor_core::{Kind, Look, Object, View, kinds};

pub const GROUP: &str = "admissionregistration.k8s.io";

/// Each with its JSON, which is needed for every object that is checked.
pub struct Gates {
    pub(super) configurations: Vec<(Arc<Object>, Value)>,
    pub(super) policies: Vec<(Arc<Object>, Value)>,
    pub(super) bindings: Vec<(Arc<Object>, Value)>,
}

impl Gates {
    pub fn read(view: &View) -> Gates {
        let read = |kind: &Kind| -> Vec<_> {
            view.all(kind, Look::Live)
                .unwrap_or_default()
                .iter()
                .map(|object| (object.clone(), object.value()))
                .collect()
        };
        let webhooks = ["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];
        Gates {
            configurations: webhooks
                .iter()
                .flat_map(|name| read(&Kind::new(&format!("{GROUP}/v1"), name)))
                .collect(),
            policies: read(&kinds::ADMISSION_POLICY),
            bindings: read(&kinds::ADMISSION_BINDING),
        }
    }
}

pub const COVER: &str = "unmoor-cover";
pub const REFUSAL: &str = "unmoor-refuse-delete";
