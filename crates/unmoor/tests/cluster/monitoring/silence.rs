//! Watches that die without a word.

use unmoor_sandbox::Signal;
use unmoor_sandbox::proxy::{Fault, Proxy, Target, When};

use super::*;

/// A list of one only checks the store's version.
fn lists(proxy: &Proxy, resource: &str) -> usize {
    proxy.count(|it| it.is_list() && it.resource == resource && it.parameter("limit") != Some("1"))
}

/// One test, since each part has to wait for a watch's whole life.
#[tokio::test]
async fn a_dead_watch_is_replaced_without_a_list_and_one_that_stays_dead_is_reported() {
    let bin = Bin::on(own_cluster().await, None, "Delete").await;
    let Cluster { sandbox, installation, .. } = &*bin.cluster;
    bin.cluster.operator.signal(Signal::Term);
    bin.cluster.operator.wait().await;
    let leader_proxy = Proxy::start(sandbox, installation.kubeconfig()).await.unwrap();
    let leader = Daemon::start(sandbox, leader_proxy.kubeconfig(), "operator").await;
    leader.answers(&["200 OK", "running"]).await;
    let mut proxies = Vec::new();
    let through = async |own: &Path| {
        proxies.push(Proxy::start(sandbox, own).await.unwrap());
        proxies.last().unwrap().kubeconfig().to_owned()
    };
    let [agent, worker] = on_a_node(sandbox, through).await;
    let listed = || {
        let of_leader = ["storageclasses", "workflows"].map(|resource| lists(&leader_proxy, resource));
        (of_leader, lists(&proxies[1], "datamovements"))
    };
    let before = listed();

    // The operator loses one stream, again and again. The others lose every connection, the idle ones too.
    let hold = leader_proxy.watches("storageclasses").hold();
    proxies.iter().for_each(Proxy::black_hole);
    // And another of its watches meets only errors, while lists work.

    let of_movers = || Target::watch("datamovers");
    let errors = [(); 30].map(|()| leader_proxy.inject(of_movers(), When::Before, Fault::InternalError));
    let class =
        bin.create(with(local_class("late", json!({})), annotating("delete-after", Some("1h")))).await;
    for daemon in [&agent, &worker] {
        let count =
            |message: &str| daemon.lines().iter().filter(|it| it.to_string().contains(message)).count();
        let has_healed = || async {
            let dead = value(&scrape(daemon).await, "dead_watches_total").unwrap() as usize;
            Ok((dead > 0 && [count("has fallen silent"), count("works again")] == [dead; 2]).then_some(()))
        };
        eventually("each watch to work at its first replacement", has_healed).await.unwrap();
    }

    let silence = "its watches of DataMover, StorageClass stay silent";
    leader.answers(&["503", silence]).await;
    exports(&leader, &[("ready", 0)]).await;
    let lease = object("coordination.k8s.io/v1", "Lease", "unmoor-system", "unmoor-operator");
    bin.marked(&lease, "waiting-for").await;
    let status = bin.unmoor("status").await;
    assert_says(stdout(&status), silence);
    assert_says(stderr(&status), "OperatorTrouble");

    // A hold outlasts the watch that it began with, and nothing is lost in between.
    hold.caught(|event| event.name == "late").await;
    assert!(bin.now(&class).await["metadata"]["annotations"]["unmoor.dev/cover"].is_null());
    hold.release();
    drop(errors);
    bin.marked(&class, "cover").await;
    leader.answers(&["200 OK", "running"]).await;
    bin.unmarked(&lease, "waiting-for").await;

    // A kind that is only quiet has had its watch renewed meanwhile.
    assert!(leader_proxy.count(|it| it.is_watch && it.resource == "workflows") > 1);
    assert_eq!(listed(), before);
}
