//! With a real kubelet and real pods.

use std::fs::File;
use std::os::unix::fs::OpenOptionsExt;

use rustix::fs::OFlags;
use unmoor_sandbox::{Node, Signal};

use super::site::*;

async fn printed(site: &Site, pod: &Value, text: &str) {
    let node = site.cluster.node.as_ref().unwrap();
    let has_printed =
        || async { Ok(node.logs(&site.name, name(pod)).is_ok_and(|log| log.contains(text)).then_some(())) };
    eventually(&format!("{} to print {text}", name(pod)), has_printed).await.unwrap();
}

async fn survives_its_pod_and_waits_for_the_next(site: &Site) {
    let claim = site.create(class_claim(&site.name, "data", &site.name, "32Mi")).await;
    let writer = site.create(script_pod(Node::IMAGE, "writer", &claim, "echo precious >/data/file")).await;
    site.phase(&writer, "Succeeded").await;
    site.remove(&writer).await;
    let reader = site.create(script_pod(Node::IMAGE, "reader", &claim, "cat /data/file; sleep 600")).await;
    printed(site, &reader, "precious").await;

    let volume = object("unmoor.dev/v1alpha1", "LocalVolume", "", &format!("pvc-{}", uid(&claim)));
    site.delete(&volume).await;
    let waiting = site.blocked(&volume, "InUse", "reader").await;
    assert_eq!(entries(&waiting["status"]["blockers"]), ["InUse data", "InUse reader"]);
    site.delete(&claim).await;
    site.delete(&reader).await;
    site.gone(&volume).await;
}

async fn grows_under_its_pod(site: &Site) {
    site.create(driver_class("growing", json!({"fsType": "xfs"}))).await;
    let claim = site.create(class_claim(&site.name, "growing", "growing", "300Mi")).await;
    let script = "set -e; cd /data; head -c 20000000 /dev/urandom >old; sha256sum old >/tmp-sum
        fill() { dd if=/dev/zero of=new bs=1M count=320 conv=fsync; }
        if fill; then exit 1; fi; rm new; echo was-full
        until [ $(df -m . | awk 'END {print $(NF-2)}') -gt 340 ]; do sleep 0.2; done
        fill; sha256sum -c /tmp-sum; sleep 600";
    let user = site.create(script_pod(Node::IMAGE, "grower", &claim, script)).await;
    printed(site, &user, "was-full").await;
    site.patch(&claim, asking_for("500Mi")).await;
    printed(site, &user, "old: OK").await;
    site.until(&claim, |claim| claim["status"]["capacity"]["storage"] == "500Mi").await;
    site.remove(&user).await;
    site.remove(&claim).await;
    site.gone(&object("unmoor.dev/v1alpha1", "LocalVolume", "", &format!("pvc-{}", uid(&claim)))).await;
}

async fn comes_back_from_the_trash(site: &Site) {
    let node = site.cluster.node.as_ref().unwrap();
    site.create(with(local_class("trash", json!({})), annotating("delete-after", Some("1h")))).await;
    let shop = site.create(namespace("shop")).await;
    let account = object("v1", "ServiceAccount", "shop", "default");
    let claim = site.create(class_claim("shop", "data", "trash", "32Mi")).await;
    let volume = object("v1", "PersistentVolume", "", &format!("pvc-{}", uid(&claim)));
    let run = async |name: &str, script: &str| {
        site.until(&account, |_| true).await;
        site.phase(&site.create(script_pod(Node::IMAGE, name, &claim, script)).await, "Succeeded").await;
        node.logs("shop", name).unwrap()
    };
    let written = run("writer", "head -c 1000000 /dev/urandom >/data/file; sha256sum /data/file").await;
    assert_says(&written, "/data/file");
    site.cover(&claim, true).await;
    site.remove(&shop).await;
    site.phase(&volume, "Released").await;

    succeeds(site.cluster.unmoor("restore namespace/shop --yes").await);
    assert_eq!(run("reader", "sha256sum /data/file").await, written);

    site.remove(&namespace("shop")).await;
    site.phase(&volume, "Released").await;
    succeeds(site.cluster.unmoor("trash purge namespace/shop --yes").await);
    site.gone(&object("unmoor.dev/v1alpha1", "LocalVolume", "", name(&volume))).await;
}

async fn one_replica_gets_its_bytes_back(site: &Site) {
    let (ns, node) = ("bank", site.cluster.node.as_ref().unwrap());
    site.create(with(local_class(ns, json!({})), annotating("delete-after", Some("1h")))).await;
    site.create(namespace(ns)).await;
    site.until(&object("v1", "ServiceAccount", ns, "default"), |_| true).await;
    let team = site.cluster.sandbox.kubeconfig_for_team(ns, &[ns]).await.unwrap();
    site.create(database(ns, ns, 3, "32Mi", summing_pods(Node::IMAGE))).await;
    // A running pod of this name other than `earlier`, and the checksum that it has printed.
    let running = async |pod_name: &str, earlier: &Value| {
        let is_new = |it: &Value| {
            it["status"]["phase"] == "Running" && it["metadata"]["uid"] != earlier["metadata"]["uid"]
        };
        let found = site.until(&pod(ns, pod_name, &[]), is_new).await;
        let sum = || {
            Some(
                node.logs(ns, pod_name)
                    .ok()?
                    .split_once(uid(&found))?
                    .1
                    .split_once("/data/file")?
                    .0
                    .to_owned(),
            )
        };
        let sum = eventually("its checksum", || async { Ok(sum()) }).await.unwrap();
        (found, sum)
    };
    let (first, precious) = running("db-1", &Value::Null).await;
    let others = [running("db-0", &Value::Null).await.0, running("db-2", &Value::Null).await.0];
    let data = claim(ns, "data-db-1", json!({}));
    let volume = site.cover(&data, true).await["spec"]["volumeName"].clone();

    site.delete(&data).await;
    site.delete(&first).await;
    let (second, empty) = running("db-1", &first).await;
    assert_ne!(empty, precious);
    succeeds(site.cluster.unmoor("restore pvc/data-db-1 -n bank --replace --yes").await);
    let (third, sum) = running("db-1", &second).await;
    assert_eq!(sum, precious);

    // This time it is still terminating under its pod, and the team helps itself.
    site.delete(&site.cover(&data, true).await).await;
    let again =
        format!("restore pvc/data-db-1 -n bank --replace --yes --volume {}", volume.as_str().unwrap());
    succeeds(site.cluster.unmoor_as(&team, &again).await);
    assert_eq!(running("db-1", &third).await.1, precious);
    for before in &others {
        let now = site.now(before).await;
        assert_eq!(
            (uid(&now), &now["status"]["containerStatuses"][0]["restartCount"]),
            (uid(before), &json!(0))
        );
    }

    site.remove(&namespace(ns)).await;
    let volumes = site.admin.list(&object("v1", "PersistentVolume", "", ""), "").await.unwrap();
    let volumes = Vec::from_iter(volumes.iter().filter(|it| it["spec"]["storageClassName"] == ns));
    assert_eq!(volumes.len(), 4, "no volume was provisioned in vain");
    for volume in volumes {
        site.phase(volume, "Released").await;
        succeeds(site.cluster.unmoor(&format!("trash purge pv/{} --yes", name(volume))).await);
        site.gone(&object("unmoor.dev/v1alpha1", "LocalVolume", "", name(volume))).await;
    }
}

async fn outlasts_a_force_deleted_pod(site: &Site, mode: &str) {
    let name = mode.to_lowercase();
    let class = site.create(local_class(&name, json!({}))).await;
    let volume = site
        .available(&name, small(json!({"mode": mode, "storageClassName": class["metadata"]["name"]})))
        .await;
    let claim = site.bound(&name, &volume).await;
    // It ignores SIGTERM, and so keeps the device for the whole of its grace period.
    let script = "trap '' TERM; exec 3</data; echo holding; while [ ! -e /signals/stop ]; do sleep 0.1; done";
    let signals = site.home.scratch.path().join(&name);
    let mut user = script_pod(Node::IMAGE, &name, &claim, script);
    user["spec"]["terminationGracePeriodSeconds"] = json!(600);
    user["spec"]["volumes"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "s", "hostPath": {"path": signals, "type": "DirectoryOrCreate"}}));
    let mounts = &mut user["spec"]["containers"][0]["volumeMounts"];
    *mounts = mounts
        .as_array()
        .into_iter()
        .flatten()
        .cloned()
        .chain([json!({"name": "s", "mountPath": "/signals"})])
        .collect();
    let user = site.create(user).await;
    printed(site, &user, "holding").await;

    // The kubelet learns of a graceful delete first, and from then on lets the container take its time.
    site.delete(&user).await;
    site.delete(&volume).await;
    site.delete(&claim).await;
    site.blocked(&volume, "InUse", "finished terminating").await;
    let force = ["delete", "pod", &name, "-n", &site.name, "--force", "--grace-period=0"];
    assert!(site.cluster.sandbox.kubectl().args(force).output().await.unwrap().status.success());
    site.blocked(&volume, "DeviceBusy", "when the kernel says that it is free").await;
    assert!(site.home.file(uid(&volume)).exists() && site.home.link(uid(&volume)).exists());
    std::fs::write(signals.join("stop"), "").unwrap();
    site.gone(&volume).await;
}

/// The agent is stopped, so only the PersistentVolume stands between the kubelet and mkfs.
async fn is_never_formatted(site: &mut Site, as_0_1_0_made_it: bool) {
    let name = format!("damaged-{as_0_1_0_made_it}");
    let volume = site.available(&name, small(json!({}))).await;
    if as_0_1_0_made_it {
        site.cluster.operator.signal(Signal::Stop);
        let old = with(
            from_backup(site.now(&published(&volume)).await),
            json!({"spec": {"local": {"fsType": "ext4"}}}),
        );
        site.lose(&published(&volume)).await;
        site.create(old).await;
        site.cluster.operator.signal(Signal::Cont);
        site.until(&published(&volume), |found| found["spec"]["mountOptions"].is_array()).await;
    }
    let claim = site.bound(&name, &volume).await;
    let writer = site.create(script_pod(Node::IMAGE, "writer", &claim, "echo precious >/data/file")).await;
    site.remove(&site.phase(&writer, "Succeeded").await).await;
    let device = std::fs::canonicalize(site.home.link(uid(&volume))).unwrap();
    let open_exclusively =
        || File::options().read(true).custom_flags(OFlags::EXCL.bits() as i32).open(&device);
    eventually("the unmount", || async { Ok(open_exclusively().ok().map(drop)) }).await.unwrap();

    site.stop_agent(Signal::Term).await;
    let sound = std::fs::read(&device).unwrap()[..4096].to_vec();
    write_at(&device, 0, &[0; 4096]);
    let reader = site.create(script_pod(Node::IMAGE, "reader", &claim, "cat /data/file")).await;
    let has_tried = || async {
        let events = site.admin.list(&object("v1", "Event", &site.name, ""), "").await?;
        let is_it = |event: &&Value| event["involvedObject"]["uid"] == uid(&reader);
        Ok(events
            .iter()
            .filter(is_it)
            .any(|it| it["reason"] == "FailedMount" || it["reason"] == "Started")
            .then_some(()))
    };
    eventually("the kubelet to try", has_tried).await.unwrap();
    assert_eq!(probe("TYPE", &device), "");
    write_at(&device, 0, &sound);
    printed(site, &reader, "precious").await;
    site.start_agent();
    for object in [&reader, &claim, &volume] {
        site.remove(object).await;
    }
}

#[tokio::test]
async fn real_pods_keep_their_data_and_their_device() {
    if !Tier::Node.available() {
        return;
    }
    let mut site = Site::on(Cluster::start(Options { node: true, ..Options::default() }).await).await;
    site.start_agent();
    tokio::join!(
        survives_its_pod_and_waits_for_the_next(&site),
        comes_back_from_the_trash(&site),
        one_replica_gets_its_bytes_back(&site),
        grows_under_its_pod(&site),
        outlasts_a_force_deleted_pod(&site, "Filesystem"),
        outlasts_a_force_deleted_pod(&site, "Block"),
    );
    for as_0_1_0_made_it in [false, true] {
        is_never_formatted(&mut site, as_0_1_0_made_it).await;
    }
    assert_eq!(site.home.traces(), [""; 0]);
}

#[tokio::test]
async fn the_demo_plays_its_node_stories() {
    if Tier::Node.available() {
        let output = tokio::process::Command::new(BINARY).args(["demo", "--node"]).output().await.unwrap();
        assert!(output.status.success(), "{}{}", stdout(&output), stderr(&output));
        assert_says(stdout(&output), "the results are on the shared file system");
    }
}
