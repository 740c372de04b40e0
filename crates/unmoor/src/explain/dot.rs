//! Graphviz output.

use std::collections::HashMap;

use anyhow::Result;
use unmoor_explain::Reference;

use crate::terminal;

/// Nodes get numbers for names, so text from the cluster appears only inside labels.
#[derive(Default)]
pub struct Graph {
    numbers: HashMap<Reference, usize>,
    /// The lines of each node's label, and its attributes.
    nodes: Vec<(Vec<String>, &'static str)>,
    edges: Vec<String>,
}

impl Graph {
    /// Adds lines to a node's label. The attributes that it is first given stand.
    pub fn node(
        &mut self,
        object: &Reference,
        lines: impl IntoIterator<Item = String>,
        attributes: &'static str,
    ) -> usize {
        let number = *self.numbers.entry(object.clone()).or_insert(self.nodes.len());
        if number == self.nodes.len() {
            self.nodes.push((vec![object.seen_from("")], attributes));
        }
        self.nodes[number].0.extend(lines);
        number
    }

    /// A node that stands for no object.
    pub fn note(&mut self, lines: Vec<String>, attributes: &'static str) -> usize {
        self.nodes.push((lines, attributes));
        self.nodes.len() - 1
    }

    pub fn edge(&mut self, from: usize, to: usize, label: &str) {
        self.edges.push(format!("  n{from} -> n{to} [label={}];\n", quote([label])));
    }

    pub fn print(&self, caption: &[String]) -> Result<()> {
        let node = |(number, (lines, attributes)): (usize, &(Vec<String>, &str))| {
            format!("  n{number} [label={}{attributes}];\n", quote(lines.iter().map(String::as_str)))
        };
        terminal::raw(&format!(
            "digraph unmoor {{\n  label={};\n  node [shape=box];\n{}{}}}\n",
            quote(caption.iter().map(String::as_str)),
            self.nodes.iter().enumerate().map(node).collect::<String>(),
            self.edges.concat()
        ))
    }
}

fn quote<'a>(lines: impl IntoIterator<Item = &'a str>) -> String {
    let escape =
        |line: &str| terminal::inert(line).replace('\\', r"\\").replace('"', "\\\"").replace('&', "&amp;");
    format!("\"{}\"", lines.into_iter().map(escape).collect::<Vec<_>>().join(r"\n"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_cannot_leave_its_label() {
        assert_eq!(
            super::quote(["a\"]; b [x=\"", "\\", "\n&#27;\\N"]),
            r#""a\"]; b [x=\"\n\\\n\\n&amp;#27;\\N""#
        );
    }
}
