//! Users and groups, as this machine knows them. `id` asks LDAP and the like too.

use std::process::Command;

/// As many as a workflow takes.
const MOST_GROUPS: usize = 1024;

fn ids(flag: &str, user: &str) -> Vec<u32> {
    let output = Command::new("id").args([flag, "--", user]).output().map(|output| output.stdout);
    String::from_utf8_lossy(&output.unwrap_or_default())
        .split_whitespace()
        .filter_map(|id| id.parse().ok())
        .collect()
}

/// None for a user who is not known here.
pub fn groups_of(user: u32) -> Vec<u32> {
    ids("-G", &user.to_string()).into_iter().take(MOST_GROUPS).collect()
}

pub fn named(user: &str) -> Option<u32> {
    user.parse().ok().or_else(|| ids("-u", user).pop())
}
