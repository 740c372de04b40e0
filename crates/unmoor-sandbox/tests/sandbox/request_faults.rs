use std::time::{Duration, Instant};

use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::{ConfigMap, Event};
use kube::Api;
use serde_json::json;
use tokio::task::JoinHandle;
use unmoor_sandbox::proxy::{Fault, Proxy, Target, When};

use crate::support::{
    Proxied, client_without_retries, code, create, eventually, exists, named, object, proxy_url, shared, soon,
};

fn create_in_background(maps: &Api<ConfigMap>, name: &str) -> JoinHandle<kube::Result<ConfigMap>> {
    let (maps, name) = (maps.clone(), name.to_owned());
    tokio::spawn(async move { create(&maps, &name).await })
}

#[tokio::test]
async fn the_proxy_acts_as_the_upstream_user_and_only_for_its_own_kubeconfig() {
    let sandbox = shared().await;
    let account = sandbox.kubeconfig_for("default", "default").await.unwrap();
    let proxy = Proxy::start(sandbox, &account).await.unwrap();
    let mut kubectl = sandbox.kubectl();
    kubectl.env("KUBECONFIG", proxy.kubeconfig()).args(["create", "configmap", "not-allowed"]);
    assert!(!kubectl.output().await.unwrap().status.success());
    let event = sandbox.audit().await.unwrap().into_iter().find(|event| event.code == 403).unwrap();
    assert_eq!(event.user, "system:serviceaccount:default:default");
    assert!(event.user_agent.starts_with("kubectl"), "{event:?}");

    let url = proxy_url(&proxy);
    let stranger = client_without_retries(url.rsplit_once('/').unwrap().0);
    assert_eq!(code(stranger.apiserver_version().await.unwrap_err()), Some(401));

    let error = Proxy::start(sandbox, &sandbox.dir().join("absent")).await.err().unwrap();
    assert!(error.to_string().contains("absent"), "{error}");
}

#[tokio::test]
async fn writes_are_numbered_but_for_leases_and_skipped_events() {
    let Proxied { proxy, client, proxied, .. } = Proxied::new(shared().await, "numbers").await;
    let events = Api::<Event>::namespaced(client.clone(), "numbers");
    let event =
        |name| object(json!({"metadata": {"name": name}, "involvedObject": {"namespace": "numbers"}}));
    create(&proxied, "a").await.unwrap();
    Api::<Lease>::namespaced(client, "numbers").create(&Default::default(), &named("lease")).await.unwrap();
    events.create(&Default::default(), &event("counted")).await.unwrap();
    proxy.skip_events();
    events.create(&Default::default(), &event("skipped")).await.unwrap();
    proxied.get("a").await.unwrap();
    proxied.delete("a", &Default::default()).await.unwrap();

    let numbers: Vec<_> = proxy.requests().iter().map(|request| request.number).collect();
    assert_eq!(numbers, [Some(1), None, Some(2), None, None, Some(3)]);
    let writes = proxy.writes();
    let writes: Vec<_> = writes.iter().map(|w| (w.method.as_str(), &*w.name, w.status.unwrap())).collect();
    assert_eq!(writes, [("POST", "a", 201), ("POST", "counted", 201), ("DELETE", "a", 200)]);
}

#[tokio::test]
async fn each_failure_hits_one_write_before_or_after_it_commits() {
    let Proxied { proxy, direct, proxied, .. } = Proxied::new(shared().await, "failures").await;
    for (fault, status) in [
        (Fault::NotFound, Some(404)),
        (Fault::Conflict, Some(409)),
        (Fault::TooManyRequests { retry_after_seconds: 1 }, Some(429)),
        (Fault::InternalError, Some(500)),
        (Fault::GatewayTimeout, Some(504)),
        (Fault::Disconnect, None),
    ] {
        for when in [When::Before, When::After] {
            let number = proxy.writes().len() + 2;
            let trap = proxy.inject(Target::nth_write(number), when, fault);
            create(&proxied, &format!("spared-{number}")).await.unwrap();
            assert!(!trap.fired());

            let name = format!("hit-{number}");
            assert_eq!(code(create(&proxied, &name).await.unwrap_err()), status);
            assert!(trap.fired());
            assert_eq!(exists(&direct, &name).await, when == When::After, "{fault:?} {when:?}");
            let logged = proxy.writes().pop().unwrap();
            assert_eq!(
                (logged.status, logged.upstream_status),
                (status, (when == When::After).then_some(201))
            );
        }
    }
}

#[tokio::test]
async fn too_many_requests_says_when_to_retry() {
    let Proxied { proxy, client, .. } = Proxied::new(shared().await, "retry-after").await;
    let fault = Fault::TooManyRequests { retry_after_seconds: 7 };
    let _trap = proxy.inject(Target::read(|_| true), When::Before, fault);
    let version = || client.send(http::Request::get("/version").body(Vec::new().into()).unwrap());
    assert_eq!(version().await.unwrap().headers()["retry-after"], "7");
    assert_eq!(version().await.unwrap().status(), 200);
}

#[tokio::test]
async fn a_held_write_waits_while_others_pass() {
    let Proxied { proxy, direct, proxied, .. } = Proxied::new(shared().await, "gates").await;
    for (when, name) in [(When::Before, "before"), (When::After, "after")] {
        let gate = proxy.inject(Target::write(move |write| write.name == name), when, Fault::Hold);
        let write = create_in_background(&proxied, name);
        assert_eq!(soon("the gate", gate.reached()).await.name, name);
        create(&proxied, &format!("passes-{name}")).await.unwrap();
        soon("quiet", proxy.quiet(Duration::ZERO)).await;
        assert_eq!(exists(&direct, name).await, when == When::After);
        assert!(!write.is_finished());

        gate.release();
        soon("quiet", proxy.quiet(Duration::ZERO)).await;
        assert!(proxy.writes().iter().all(|write| write.status == Some(201)));
        write.await.unwrap().unwrap();
    }
}

#[tokio::test]
async fn a_read_held_after_its_answer_is_stale_and_one_held_before_is_not() {
    let Proxied { proxy, direct, proxied, .. } = Proxied::new(shared().await, "reads").await;
    for (when, name) in [(When::Before, "before"), (When::After, "after")] {
        let gate = proxy.inject(Target::read(|read| read.is_list()), when, Fault::Hold);
        let meanwhile = async {
            gate.reached().await;
            create(&direct, name).await.unwrap();
            gate.release();
        };
        let all = Default::default();
        let (list, ()) = soon("the list", async { tokio::join!(proxied.list(&all), meanwhile) }).await;
        let listed = list.unwrap().iter().any(|map| map.metadata.name.as_deref() == Some(name));
        assert_eq!(listed, when == When::Before);
    }
}

#[tokio::test]
async fn no_write_gets_past_a_crash() {
    for (when, name) in [(When::Before, "crash-before"), (When::After, "crash-after")] {
        let Proxied { proxy, direct, proxied, .. } = Proxied::new(shared().await, name).await;
        let crash = proxy.inject(Target::nth_write(1), when, Fault::Crash);
        let last = create_in_background(&proxied, "last");
        soon("the crash", crash.reached()).await;
        drop(crash);
        let later = create_in_background(&proxied, "later");
        eventually("the later write to arrive", async || proxy.writes().len() == 2).await;
        soon("quiet", proxy.quiet(Duration::ZERO)).await;

        drop(proxy);
        for write in [last, later] {
            assert_eq!(code(soon("the connection to close", write).await.unwrap().unwrap_err()), None);
        }
        assert_eq!(exists(&direct, "last").await, when == When::After);
        assert!(!exists(&direct, "later").await);
    }
}

#[tokio::test]
async fn quiet_is_measured_from_the_last_write() {
    let Proxied { proxy, proxied, .. } = Proxied::new(shared().await, "quiet").await;
    let (started, span) = (Instant::now(), Duration::from_millis(300));
    create(&proxied, "a").await.unwrap();
    soon("quiet", proxy.quiet(span)).await;
    assert!(started.elapsed() >= span);
}
