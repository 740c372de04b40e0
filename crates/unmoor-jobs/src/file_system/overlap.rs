//! Where file systems lie among paths.

use unmoor_api::names::FILE_SYSTEM_FINALIZER;
use unmoor_api::{Finding, Reason};
use unmoor_core::{Look, Object, Seen, View, finding};

use super::facts::{FILE_SYSTEM, FileSystem};

/// What follows `root` in `path`, if `path` is `root` or lies below it. `/lus/ab` is not in `/lus/a`.
pub fn within<'a>(path: &'a str, root: &str) -> Option<&'a str> {
    root.split('/').filter(|part| !part.is_empty()).try_fold(path, |rest, part| {
        rest.trim_start_matches('/')
            .strip_prefix(part)
            .filter(|rest| rest.is_empty() || rest.starts_with('/'))
    })
}

/// The file system that has the better right to this one's `mountRoot`, if there is one.
pub fn overlap(object: &Object, view: &View, look: Look) -> Seen<Option<Finding>> {
    let rank = |object: &Object| {
        (!object.has_finalizer(FILE_SYSTEM_FINALIZER), object.created, object.name().to_owned())
    };
    let Some(root) = object.own::<FileSystem>().map(|facts| &facts.spec.mount_root) else { return Ok(None) };
    let all = view.all(&FILE_SYSTEM, look)?;
    Ok(all.iter().filter(|other| other.uid != object.uid && rank(other) < rank(object)).find_map(|other| {
        let theirs = &other.own::<FileSystem>()?.spec.mount_root;
        within(root, theirs).or(within(theirs, root))?;
        Some(finding::about(
            Reason::Overlaps,
            other,
            format!("has the mountRoot {theirs}, which overlaps {root}; delete one of them"),
        ))
    }))
}

#[cfg(test)]
mod tests {
    use super::within;

    #[test]
    fn a_root_matches_whole_components_and_the_rest_keeps_its_ending() {
        for (path, rest) in [
            ("/lus/a", Some("")),
            ("/lus/a/", Some("/")),
            ("//lus//a/b/.", Some("/b/.")),
            ("/lus/ab", None),
            ("/lus", None),
            ("/x/lus/a", None),
        ] {
            assert_eq!(within(path, "/lus/a"), rest, "{path}");
        }
    }
}
