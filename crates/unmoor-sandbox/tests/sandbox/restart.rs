use futures::StreamExt;
use k8s_openapi::api::core::v1::ServiceAccount;
use kube::api::{Api, WatchEvent};
use unmoor_sandbox::{Options, Sandbox};

use crate::support::{Proxied, code, create, eventually, exists, soon};

#[tokio::test]
async fn data_audit_log_proxy_and_paused_controllers_survive_a_restart_of_the_api_server() {
    let sandbox = Sandbox::start(Options::default()).await.unwrap();
    sandbox.pause_controllers();
    let Proxied { proxy: _proxy, proxied, .. } = Proxied::new(&sandbox, "restart").await;
    create(&proxied, "before").await.unwrap();
    let mut events = proxied.watch(&Default::default(), "0").await.unwrap().boxed();
    assert!(matches!(soon("an event", events.next()).await, Some(Ok(WatchEvent::Added(_)))));
    let old_pid = sandbox.api_server_pid();

    let while_down = async {
        let lost = events.filter(|event| std::future::ready(event.is_err()));
        soon("the watch to break", std::pin::pin!(lost).next()).await;
        assert_eq!(code(proxied.get("before").await.unwrap_err()), None);
    };
    let (restarted, ()) = tokio::join!(sandbox.restart_api_server(), while_down);
    restarted.unwrap();
    assert_ne!(sandbox.api_server_pid(), old_pid);
    assert!(exists(&proxied, "before").await);
    create(&proxied, "after").await.unwrap();
    let events = sandbox.audit().await.unwrap().into_iter().filter(|event| event.resource == "configmaps");
    assert_eq!(events.map(|event| event.name).collect::<Vec<_>>(), ["before", "after"]);

    let accounts = Api::<ServiceAccount>::namespaced(sandbox.client(), "restart");
    let has_account = async || accounts.get_opt("default").await.unwrap().is_some();
    assert!(!has_account().await);
    sandbox.resume_controllers();
    eventually("the controllers to catch up", has_account).await;
}
