use serde_json::json;
use unmoor_sandbox::objects::{object, pod};
use unmoor_sandbox::proxy::Proxy;
use unmoor_sandbox::{Options, Sandbox};

#[tokio::test]
async fn a_node_bound_token_names_its_node_and_that_node_takes_pods() {
    let sandbox = Sandbox::start(Options { scheduler: true, ..Options::default() }).await.unwrap();
    sandbox.token_for_node("default", "default", "far").await.unwrap();
    let direct = sandbox.kubeconfig_for_node("default", "default", "far").await.unwrap();
    let proxy = Proxy::start(&sandbox, &direct).await.unwrap();
    for kubeconfig in [&direct, proxy.kubeconfig()] {
        let whoami = ["auth", "whoami", "-o", "json"];
        let output = sandbox.kubectl().env("KUBECONFIG", kubeconfig).args(whoami).output().await.unwrap();
        let review: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
        let extra = &review["status"]["userInfo"]["extra"];
        assert_eq!(extra["authentication.kubernetes.io/node-name"], json!(["far"]));
    }

    let admin = sandbox.admin();
    assert!(admin.get(&object("v1", "Node", "", "far")).await.unwrap().is_some());
    let pod = admin.create(&pod("default", "placed", &[])).await.unwrap();
    admin.until(&pod, "the pod to be scheduled", |pod| pod["spec"]["nodeName"] == "far").await.unwrap();
}
