//! Whatever kubectl connects with, unmoor does.

mod cases;
mod lab;
mod logins;
mod servers;
mod setup;

use self::lab::{Lab, Tool};
use self::setup::Expected;
use crate::cluster::*;

#[tokio::test]
async fn kubectl_and_unmoor_reach_the_same_server_as_the_same_user_or_both_fail() {
    let Some(lab) = Lab::start().await else { return };
    let (has_pods, mut problems) = (Tier::Devices.available(), Vec::new());
    for (name, setup, expected) in cases::all(&lab) {
        if setup.is_in_pod && !has_pods {
            continue;
        }
        for tool in [Tool::Kubectl, Tool::Unmoor] {
            let home = lab.home(&setup);
            let run = lab.run(tool, &setup, &home).await;
            let is_right = match (&expected, tool) {
                (Expected::Reaches(who), _) => run.reached.as_ref() == Some(who),
                (Expected::Fails(_), Tool::Kubectl) => run.reached.is_none(),
                (Expected::Fails(says), Tool::Unmoor) => {
                    let says = says.replace('~', home.to_str().unwrap());
                    run.reached.is_none()
                        && run.errors.contains(&says)
                        && run.errors.lines().count() == says.lines().count()
                }
            };
            if !is_right || (tool == Tool::Unmoor && run.plugin_runs != setup.plugin_runs) {
                problems.push(format!("{name}: {tool:?}: expected {expected:?}, got {run:?}"));
            }
        }
    }
    assert!(problems.is_empty(), "{}", problems.join("\n"));
}

/// In most of these kubectl goes on to another cluster: `localhost:8080`, or the pod's own.
#[tokio::test]
async fn a_kubeconfig_that_leads_nowhere_is_an_error() {
    let Some(lab) = Lab::start().await else { return };
    let (base, has_pods) = (lab.setup(), Tier::Devices.available());
    let content = base.clone().text();
    for (setup, says) in [
        (base.clone().without_file(), "~/.kube/config: there is no such file"),
        (base.clone().top(json!({"current-context": ""})), "~/.kube/config: it has no current context"),
        (base.clone().context(json!({"cluster": "gone"})), "~/.kube/config: it has no cluster \"gone\""),
        (base.clone().env("KUBECONFIG", &content), "its content was given where a file's name belongs"),
        (base.clone().in_pod().file(".kube/config", ""), "~/.kube/config: it has no current context"),
        (base.clone().in_pod().env("KUBECONFIG", "~/typo"), "~/typo: there is no such file"),
    ] {
        if has_pods || !setup.is_in_pod {
            let home = lab.home(&setup);
            let run = lab.run(Tool::Unmoor, &setup, &home).await;
            assert_says(&run.errors, &says.replace('~', home.to_str().unwrap()));
            assert_eq!((run.reached, run.errors.lines().count()), (None, 1));
        }
    }
}

#[test]
fn rbac_says_why_it_guesses_a_plural() {
    let policy = concat!(env!("CARGO_MANIFEST_DIR"), "/policies/lustre-in-use.yaml");
    let mut command = std::process::Command::new(BINARY);
    let output = command.args(["rbac", "-f", policy, "--kubeconfig=/dev/null/none"]).output().unwrap();
    assert_says(stderr(&output), "(cannot use the kubeconfig /dev/null/none: ");
    assert_says(succeeds(output), "lustrefilesystems");
}
