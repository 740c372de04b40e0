//! The deletes that a change leads to, each with the line of the manifests that is behind it.

use std::rc::Rc;
use std::sync::Arc;

use unmoor_core::Object;

use super::answer::Place;
use crate::plan::Route;
use crate::reference::Reference;

pub struct Origin {
    /// What the manifests change.
    pub object: Reference,
    pub place: Place,
    /// A whole clause: `statefulset/db is no longer in the manifests`.
    pub change: String,
    /// How to change the manifests so that the data stays.
    pub advice: String,
    /// The object is made again at once.
    pub is_replaced: bool,
}

#[derive(Clone)]
pub struct Delete {
    pub object: Arc<Object>,
    pub route: Route,
    pub origin: Rc<Origin>,
}

impl Origin {
    pub fn new(object: &Object, place: &Place, change: &str, advice: impl Into<String>) -> Origin {
        let object = Reference::of(object);
        Origin {
            change: format!("{object} {change}"),
            object,
            place: place.clone(),
            advice: advice.into(),
            is_replaced: false,
        }
    }

    pub fn deletes(self, objects: impl IntoIterator<Item = Arc<Object>>) -> impl Iterator<Item = Delete> {
        let origin = Rc::new(self);
        objects.into_iter().map(move |object| Delete {
            object,
            route: Route::Request,
            origin: origin.clone(),
        })
    }
}
