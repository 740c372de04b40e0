//! Where a node's cgroups go.

use std::fs;
use std::path::Path;

use crate::Error;

/// The folder that a cgroup called `name` would have in each mounted hierarchy.
pub(super) fn plan(name: &str) -> Result<Vec<String>, Error> {
    let read = |path| fs::read_to_string(path).map_err(Error::file("read", Path::new(path)));
    Ok(folders(&read("/proc/self/mountinfo")?, &read("/proc/self/cgroup")?, name))
}

fn folders(mountinfo: &str, memberships: &str, name: &str) -> Vec<String> {
    let folder = |line: &str| {
        let (mount, file_system) = line.split_once(" - ")?;
        let [_, _, _, root, point, ..] = mount.split(' ').collect::<Vec<_>>()[..] else { return None };
        let parent = match file_system.split(' ').collect::<Vec<_>>()[..] {
            // Below our own, so that our limits bind the node too.
            ["cgroup", _, options] => {
                let own = own_cgroup(memberships, options)?;
                Path::new(point).join(Path::new(own).strip_prefix(root).ok()?)
            }
            // Our own has processes, so a child of it could have no controllers.
            ["cgroup2", ..] => point.into(),
            _ => return None,
        };
        Some(parent.join(name).display().to_string())
    };
    mountinfo.lines().filter_map(folder).collect()
}

fn own_cgroup<'a>(memberships: &'a str, mount_options: &str) -> Option<&'a str> {
    memberships.lines().find_map(|line| {
        let (controllers, path) = line.split_once(':')?.1.split_once(':')?;
        mount_options.split(',').any(|option| Some(option) == controllers.split(',').next()).then_some(path)
    })
}
