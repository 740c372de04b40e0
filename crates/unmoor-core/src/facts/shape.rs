//! What a claim and a volume must agree on, besides their size, for Kubernetes to bind them.

use serde_json::Value;

use crate::json::items;

const ACCESS_MODES: [&str; 4] = ["ReadWriteOnce", "ReadOnlyMany", "ReadWriteMany", "ReadWriteOncePod"];

#[derive(Debug)]
pub struct Shape {
    access: [bool; ACCESS_MODES.len()],
    is_block: bool,
    pub attributes_class: Option<Box<str>>,
}

impl Shape {
    pub(crate) fn read(spec: &Value) -> Shape {
        Shape {
            access: ACCESS_MODES.map(|mode| items(&spec["accessModes"]).any(|given| given == mode)),
            is_block: spec["volumeMode"] == "Block",
            attributes_class: spec["volumeAttributesClassName"]
                .as_str()
                .filter(|it| !it.is_empty())
                .map(Box::from),
        }
    }

    pub fn access_modes(&self) -> Vec<&'static str> {
        ACCESS_MODES.into_iter().zip(self.access).filter_map(|(mode, has)| has.then_some(mode)).collect()
    }

    pub fn volume_mode(&self) -> &'static str {
        if self.is_block { "Block" } else { "Filesystem" }
    }

    /// The field in which this claim asks for what `volume` does not have.
    pub fn misfit(&self, volume: &Shape) -> Option<&'static str> {
        let differences = [
            ("accessModes", self.access.iter().zip(volume.access).any(|(asks, has)| *asks && !has)),
            ("volumeMode", self.is_block != volume.is_block),
            ("volumeAttributesClassName", self.attributes_class != volume.attributes_class),
        ];
        differences.into_iter().find_map(|(field, differs)| differs.then_some(field))
    }
}
