//! Which file systems a movement's paths lie on, and whether its namespace may have them.

use unmoor_api::names::FILE_SYSTEM_FINALIZER;
use unmoor_api::{AccessMode, DataMovementSpec, Mount, Route};

use super::file_system::overlap;
use crate::index::{Look, Query, Scope, kinds};
use crate::snapshot::{Seen, View};

/// What follows `root` in `path`, if `path` is `root` or lies below it. `/lus/ab` is not in `/lus/a`.
pub fn within<'a>(path: &'a str, root: &str) -> Option<&'a str> {
    root.split('/').filter(|part| !part.is_empty()).try_fold(path, |rest, part| {
        rest.trim_start_matches('/')
            .strip_prefix(part)
            .filter(|rest| rest.is_empty() || rest.starts_with('/'))
    })
}

/// The inner error says why the movement is not allowed.
pub fn find(namespace: &str, spec: &DataMovementSpec, view: &View) -> Seen<Result<Route, String>> {
    let source = mount("source", &spec.source.path, namespace, view)?;
    let destination = mount("destination", &spec.destination.path, namespace, view)?;
    Ok(source.and_then(|source| Ok(Route { source, destination: destination? })))
}

fn mount(side: &str, path: &str, namespace: &str, view: &View) -> Seen<Result<Mount, String>> {
    if path.split('/').any(|part| part == "..") {
        return Ok(Err(format!("the {side} {path:?} has .. in it")));
    }
    for object in view.list(&Query::new(&kinds::FILE_SYSTEM, Scope::All, Look::Live))?.iter() {
        let Some(spec) = object.file_system().map(|facts| &facts.spec) else { continue };
        let is_rejected = object.terminating && !object.has_finalizer(FILE_SYSTEM_FINALIZER);
        if within(path, &spec.mount_root).is_none()
            || is_rejected
            || overlap(object, view, Look::Live)?.is_some()
        {
            continue;
        }
        let modes = spec.namespaces.get(namespace).map_or(&[][..], |grant| &grant.modes);
        let refuse = |why: &str| Err(format!("the {side} {path:?} is on {object}, which {why}"));
        return Ok(if modes.is_empty() {
            refuse(&format!("is not granted to namespace {namespace}"))
        } else if side == "destination" && modes.iter().all(|mode| *mode == AccessMode::ReadOnlyMany) {
            refuse(&format!("namespace {namespace} may only read"))
        } else if object.terminating {
            refuse("is being deleted")
        } else {
            Ok(Mount {
                file_system: object.name().to_owned(),
                uid: object.uid.to_string(),
                root: spec.mount_root.clone(),
            })
        });
    }
    Ok(Err(format!("the {side} {path:?} is under the mountRoot of no SharedFileSystem")))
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
