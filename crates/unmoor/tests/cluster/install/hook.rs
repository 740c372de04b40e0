//! The chart's pre-delete hook, with real Helm. No kubelet runs, so the test runs the Job's command under
//! the Job's account.

use super::*;

const NAME: &str = "unmoor-uninstall";
const TEMPLATE: &str = "template unmoor charts/unmoor --kube-version=1.33.0";
/// As Argo CD renders it.
const KNOWING_KINDS: &str = "--api-versions=batch/v1/Job";

fn job() -> Value {
    object("batch/v1", "Job", HOME, NAME)
}

async fn start() -> Sandbox {
    let crds = vec![definition("argoproj.io/v1alpha1", "Application", "applications", "Namespaced")];
    let sandbox = Sandbox::start(Options { crds, ..Options::default() }).await.unwrap();
    sandbox.admin().create(&namespace(HOME)).await.unwrap();
    sandbox
}

async fn apply_template(sandbox: &Sandbox, flags: &str) {
    sandbox.apply(&succeeds(helm(sandbox, &format!("{TEMPLATE} {flags}")).await)).await.unwrap();
}

/// Waits for the Job's pod, runs it, and ends it as a kubelet would.
async fn run_job(sandbox: &Sandbox) -> Output {
    let admin = sandbox.admin();
    let found = admin.until(&job(), "the hook", |_| true).await.unwrap();
    let labels = format!("batch.kubernetes.io/controller-uid={}", uid(&found));
    let its_pod = || async { Ok(admin.list(&pod(HOME, "", &[]), &labels).await?.pop()) };
    let started = eventually("the hook's pod", its_pod).await.unwrap();
    admin.until_operator_may("list", "unmoor.dev", "teardowns", true).await.unwrap();

    let arguments = started["spec"]["containers"][0]["args"].as_array().unwrap();
    let mut command = tokio::process::Command::from(sandbox.command(BINARY));
    command.env("KUBECONFIG", sandbox.kubeconfig_for(HOME, NAME).await.unwrap());
    let output = command.args(arguments.iter().filter_map(Value::as_str)).output().await.unwrap();
    let phase = if output.status.success() { "Succeeded" } else { "Failed" };
    admin.set_status(&pod(HOME, name(&started), &[]), json!({"phase": phase})).await.unwrap();
    output
}

/// Returns what Helm and the Job said.
async fn helm_uninstall(sandbox: &Sandbox) -> (Output, Output) {
    tokio::join!(helm(sandbox, "uninstall unmoor --timeout=2m"), run_job(sandbox))
}

async fn is_installed(sandbox: &Sandbox) -> bool {
    let definitions = kubectl(sandbox, "get crds -o json").await;
    assert!(!definitions.contains("\"unmoor.dev/uninstalling\""));
    definitions.contains("teardownpolicies.unmoor.dev")
}

async fn assert_declines(sandbox: &Sandbox, why: &str) {
    assert_says(succeeds(run_job(sandbox).await), why);
    sandbox.admin().until_gone(&job()).await.unwrap();
    assert!(!kubectl(sandbox, "get clusterrolebindings,rolebindings -A -o name").await.contains(NAME));
    assert!(is_installed(sandbox).await);
}

#[tokio::test]
async fn applying_the_rendered_chart_removes_nothing_and_leaves_no_rights() {
    let sandbox = start().await;
    apply_template(&sandbox, "").await;
    let all = kubectl(&sandbox, "get jobs,sa,clusterroles,clusterrolebindings,rolebindings -A -o name").await;
    assert!(all.contains("unmoor-operator") && !all.contains(NAME), "{all}");

    // The second apply changes the Job, which Kubernetes would refuse if the first had stayed.
    for tag in ["a", "b"] {
        apply_template(&sandbox, &format!("{KNOWING_KINDS} --set image.tag={tag}")).await;
        assert_declines(&sandbox, "applied by neither Helm nor Argo CD").await;
    }
}

#[tokio::test]
async fn the_hook_acts_only_while_the_latest_revision_is_uninstalling() {
    let sandbox = start().await;
    succeeds(helm(&sandbox, INSTALL).await);
    succeeds(helm(&sandbox, "upgrade unmoor charts/unmoor --set operator.replicas=1").await);
    succeeds(helm(&sandbox, "rollback unmoor 1").await);
    // As an uninstall that was refused and rolled back leaves it.
    kubectl(
        &sandbox,
        &format!("label -n {HOME} --overwrite secret/sh.helm.release.v1.unmoor.v1 status=uninstalling"),
    )
    .await;
    sandbox.apply(&succeeds(helm(&sandbox, "get hooks unmoor").await)).await.unwrap();
    let may_read = format!("auth can-i list secrets -n {HOME} --as=system:serviceaccount:{HOME}:{NAME}");
    assert_eq!(stdout(&sandbox.kubectl().args(may_read.split(' ')).output().await.unwrap()), "no\n");
    assert_declines(&sandbox, "the release unmoor is deployed, not uninstalling").await;

    let (helm, hook) = helm_uninstall(&sandbox).await;
    assert_says(succeeds(hook), "unmoor is uninstalled");
    succeeds(helm);
    assert!(!is_installed(&sandbox).await);
}

#[tokio::test]
async fn a_release_is_found_in_config_maps_and_when_its_install_is_rolled_back() {
    let sandbox = start().await;
    let mut helm = sandbox.helm().await.unwrap();
    helm.current_dir(ROOT).env("HELM_NAMESPACE", HOME).env("HELM_DRIVER", "configmap");
    // The API server refuses a Deployment with such an annotation.
    helm.args(INSTALL.split(' ')).args(["--atomic", "--set-string=operator.podAnnotations.a/b/c=d"]);
    let (helm, hook) = tokio::join!(helm.output(), run_job(&sandbox));
    assert_says(succeeds(hook), "unmoor is uninstalled");
    assert_says(failed(helm.unwrap()), "has been uninstalled");
}

#[tokio::test]
async fn under_argo_cd_the_hook_acts_only_once_it_sees_its_application_deleted() {
    let sandbox = start().await;
    let person = Person { admin: sandbox.admin() };
    let create_hook = async |application: &str| {
        kubectl(&sandbox, &format!("delete --ignore-not-found -n {HOME} job/{NAME}")).await;
        apply_template(&sandbox, KNOWING_KINDS).await;
        let id = format!("{application}:batch/Job:{HOME}/{NAME}");
        person.patch(&job(), annotated(json!({}), "argocd.argoproj.io/tracking-id", &id)).await;
    };
    let held = json!({"metadata": {"finalizers": ["pre-delete-finalizer.argocd.argoproj.io"]}});
    let application =
        person.create(with(object("argoproj.io/v1alpha1", "Application", "default", "storage"), held)).await;
    create_hook("default_storage").await;
    assert_declines(&sandbox, "the Argo CD Application default_storage is not being deleted").await;

    person.delete(&application).await;
    create_hook("remote").await;
    fails(run_job(&sandbox).await, "the Argo CD Application remote is not in this cluster");
    assert!(is_installed(&sandbox).await);
    let refusals = "get events -o json --field-selector reason=UninstallRefused -n";
    assert_says(kubectl(&sandbox, &format!("{refusals} {HOME}")).await, "remote is not in this cluster");

    let mounts = json!({"publish": false, "mounts": [{"id": "a", "name": "a", "userID": 1, "groupID": 1}]});
    let in_use = person.create(local_volume("scratch", "node", "local", with(sparse("32Mi"), mounts))).await;
    create_hook("storage").await;
    fails(run_job(&sandbox).await, "is mounted for a job");
    let on_application =
        format!("{refusals} default --field-selector involvedObject.uid={}", uid(&application));
    assert_says(kubectl(&sandbox, &on_application).await, "LocalVolume scratch");
    person.remove(&in_use).await;

    create_hook("storage").await;
    assert_says(succeeds(run_job(&sandbox).await), "unmoor is uninstalled");
    assert!(!is_installed(&sandbox).await);

    // Argo CD tries a failed hook again, and makes a missing one again, until one has succeeded.
    create_hook("remote").await;
    unmoor(&sandbox, "uninstall --yes").await;
    assert_says(succeeds(run_job(&sandbox).await), "uninstalled already");
    person.now(&job()).await;
}
