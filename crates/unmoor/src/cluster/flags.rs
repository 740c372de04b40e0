//! kubectl's flags for choosing a cluster and a user.

use std::path::PathBuf;
use std::time::Duration;

use jiff::SignedDuration;

// The values are strings, since clap refuses an empty path, and scripts pass `--kubeconfig=""`.
#[derive(clap::Args)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterFlags {
    /// The kubeconfig file [default: $KUBECONFIG, ~/.kube/config, or the pod's own account]
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) kubeconfig: Option<String>,
    /// The kubeconfig context
    #[arg(long, global = true, value_name = "NAME")]
    pub(super) context: Option<String>,
    /// The namespace of the object named
    #[arg(short, long, global = true)]
    pub(super) namespace: Option<String>,
    /// The kubeconfig cluster, instead of the context's
    #[arg(long, global = true, value_name = "NAME")]
    pub(super) cluster: Option<String>,
    /// The kubeconfig user, instead of the context's
    #[arg(long, global = true, value_name = "NAME")]
    pub(super) user: Option<String>,
    /// The address of the API server
    #[arg(short, long, global = true, value_name = "URL")]
    pub(super) server: Option<String>,
    /// The authority that signed the server's certificate
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) certificate_authority: Option<String>,
    /// The name to expect in the server's certificate
    #[arg(long, global = true, value_name = "NAME")]
    pub(super) tls_server_name: Option<String>,
    /// Do not check the server's certificate
    #[arg(long, global = true, value_name = "BOOL", hide_possible_values = true)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub(super) insecure_skip_tls_verify: Option<bool>,
    /// A bearer token to log in with
    #[arg(long, global = true, allow_hyphen_values = true)]
    pub(super) token: Option<String>,
    /// A certificate to log in with
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) client_certificate: Option<String>,
    /// The key of that certificate
    #[arg(long, global = true, value_name = "FILE")]
    pub(super) client_key: Option<String>,
    /// The name for basic authentication
    #[arg(long, global = true, value_name = "NAME")]
    pub(super) username: Option<String>,
    /// The password for basic authentication
    #[arg(long, global = true, allow_hyphen_values = true)]
    pub(super) password: Option<String>,
    /// The user to act as
    #[arg(long = "as", global = true, value_name = "USER")]
    pub(super) impersonate: Option<String>,
    /// A group to act as, with --as. It can be repeated
    #[arg(long = "as-group", global = true, value_name = "GROUP")]
    pub(super) groups: Vec<String>,
    /// The UID to act as, with --as
    #[arg(long, global = true, value_name = "UID")]
    pub(super) as_uid: Option<String>,
    /// An extra field of the user to act as, with --as. It can be repeated
    #[arg(long, global = true, value_name = "KEY=VALUE", value_parser = pair)]
    pub(super) as_user_extra: Vec<(String, String)>,
    /// Give up on one request after this long, such as 5s [default and most: 65s]
    #[arg(long, global = true, value_name = "DURATION", value_parser = timeout)]
    pub(super) request_timeout: Option<Duration>,
    /// Catalogue entries to add, or to use in place of those of the same names. It can be repeated
    #[arg(long, global = true, value_name = "DIR")]
    pub catalog: Vec<PathBuf>,
    #[command(flatten)]
    pub home: crate::home::HomeFlag,
    // unmoor keeps no cache and asks for no compression, so these two have nothing to change.
    #[arg(long, global = true, hide = true)]
    cache_dir: Option<String>,
    #[arg(long, global = true, hide = true, num_args = 0..=1, require_equals = true)]
    disable_compression: Option<Option<bool>>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

/// A bare number counts seconds.
fn timeout(text: &str) -> Result<Duration, &'static str> {
    let with_unit = || text.parse::<SignedDuration>().ok()?.try_into().ok();
    text.parse()
        .map(Duration::from_secs)
        .ok()
        .or_else(with_unit)
        .ok_or("expected a duration such as 5s or 1m")
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, CommandFactory};

    use super::*;

    /// clap would silently hand a global flag's value to a subcommand's field of the same name.
    #[test]
    fn no_subcommand_has_a_flag_of_the_same_name() {
        let (global, root) = (ClusterFlags::augment_args(Command::new("")), crate::Cli::command());
        let mut commands: Vec<&Command> = root.get_subcommands().collect();
        while let Some(command) = commands.pop() {
            commands.extend(command.get_subcommands());
            for own in command.get_arguments() {
                assert!(
                    global.get_arguments().all(|flag| flag.get_id() != own.get_id()),
                    "{command}: {own:?}"
                );
            }
        }
        crate::Cli::command().debug_assert();
    }

    #[test]
    fn a_timeout_is_written_as_for_kubectl() {
        for (text, millis) in [("0", 0), ("7", 7000), ("250ms", 250), ("1.5s", 1500), ("1m30s", 90_000)] {
            assert_eq!(timeout(text), Ok(Duration::from_millis(millis)), "{text}");
        }
        assert!(timeout("soon").is_err() && timeout("-1s").is_err());
    }
}
