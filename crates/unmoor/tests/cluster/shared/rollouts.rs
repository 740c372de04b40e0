//! A deletion that has to wait for a DaemonSet. Kubernetes makes its pods, and no kubelet runs them.

use super::*;

#[tokio::test]
async fn a_deletion_finishes_with_any_number_of_workers_and_names_what_holds_up_the_rollout() {
    let cluster = Cluster::start(Options::default()).await;
    let person = cluster.person();
    let mover = person.create(data_mover("none")).await;
    let share = async |name: &str| {
        let shared = person.create(nfs(name, writable("default"))).await;
        person.until(&shared, |found| is_ready(found) && found["status"]["claims"][1].is_object()).await
    };
    let assert_gone = async |shared: &Value| {
        person.gone(shared).await;
        person
            .assert_are(
                &[pair(shared, HOME, "readwritemany"), pair(shared, "default", "readwritemany")].concat(),
                false,
            )
            .await;
    };

    let with_zero_workers = share("zero").await;
    person.blocked(&mover, "NoWorker", "has no node to run on").await;
    person.delete(&with_zero_workers).await;
    assert_gone(&with_zero_workers).await;

    person.create(object("v1", "Node", "", "node")).await;
    let [first, second, stuck] = [share("a").await, share("b").await, share("c").await];
    person.worker(&[&first, &second, &stuck]).await;
    person.blocked(&mover, "Rollout", "is not ready: Pending").await;
    tokio::join!(person.delete(&first), person.delete(&second));
    tokio::join!(assert_gone(&first), assert_gone(&second));

    let old = person.worker(&[&stuck]).await;
    person.patch(&old, slow_to_go(json!({}))).await;
    cluster.sandbox.pause_controllers();
    person.delete(&stuck).await;
    person.blocked(&stuck, "Rollout", "kube-controller-manager has yet to act").await;
    cluster.sandbox.resume_controllers();
    let waiting = person.blocked(&stuck, "Rollout", "example.com/cleanup").await;
    assert_eq!(waiting["status"]["blockers"][0]["name"], name(&old));
    person
        .assert_are(
            &[pair(&stuck, HOME, "readwritemany"), pair(&stuck, "default", "readwritemany")].concat(),
            true,
        )
        .await;

    person.remove(&mover).await;
    person.gone(&object("apps/v1", "DaemonSet", HOME, "unmoor-mover-default")).await;
    person.assert_are(&pair(&stuck, HOME, "readwritemany"), true).await;
    person.patch(&old, json!({"metadata": {"finalizers": null}})).await;
    assert_gone(&stuck).await;
}
