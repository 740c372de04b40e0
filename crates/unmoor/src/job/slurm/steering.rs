//! Keeps a job off the nodes that could never have its storage.

use std::collections::BTreeSet;

pub struct Choice<'a> {
    /// The nodes of the job's partitions.
    pub possible: &'a [String],
    /// As its user asked.
    pub required: &'a [String],
    pub excluded: &'a [String],
    pub count: usize,
}

impl<'a> Choice<'a> {
    /// The job's new list of excluded nodes, if it needs one. `having` completes "nodes with …".
    pub fn exclusions(
        &self,
        is_able: impl Fn(&str) -> bool,
        having: &str,
    ) -> Result<Option<Vec<&'a String>>, String> {
        if let Some(node) = self.required.iter().find(|node| !is_able(node)) {
            return Err(format!("the job asks for node {node}, and needs nodes with {having}"));
        }
        let excluded = BTreeSet::from_iter(self.excluded);
        let open = self.possible.iter().filter(|node| !excluded.contains(node));
        let (able, unable): (BTreeSet<&String>, BTreeSet<&String>) = open.partition(|node| is_able(node));
        if able.len() < self.count {
            let (wanted, found) = (self.count, able.len());
            return Err(format!(
                "the job needs {wanted} of its partition's nodes to have {having}, and {found} could"
            ));
        }
        Ok((!unable.is_empty()).then(|| excluded.union(&unable).copied().collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_keeps_its_own_exclusions_and_ends_if_too_few_nodes_are_left() {
        let names = ["a", "b", "c", "d"].map(String::from);
        let choice = |required, count| Choice { possible: &names, required, excluded: &names[3..], count };
        let steer = |choice: Choice, able: &str| {
            let excluded = choice.exclusions(|node| able.contains(node), "room")?;
            Ok::<_, String>(excluded.map(|nodes| String::from_iter(nodes.into_iter().cloned())))
        };
        assert_eq!(steer(choice(&[], 2), "abc"), Ok(None));
        assert_eq!(steer(choice(&[], 1), "bd"), Ok(Some("acd".into())));
        assert!(steer(choice(&[], 2), "bd").unwrap_err().contains("and 1 could"));
        assert!(steer(choice(&names[..1], 1), "b").unwrap_err().contains("asks for node a"));
    }
}
