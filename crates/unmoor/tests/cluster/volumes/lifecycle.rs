//! From apply to gone.

use std::fs::{self, File};

use unmoor_sandbox::{Process, Signal};

use super::site::*;

#[tokio::test]
async fn a_metalk8s_manifest_gives_a_file_system_and_its_persistent_volume() {
    let Some(site) = Site::new().await else { return };
    for (fs_type, options) in [("ext4", r#"["-m", "0", "-L", "a b;$(c)"]"#), ("xfs", r#"["-L", "a b;$(c)"]"#)]
    {
        let class = format!("{}-{fs_type}", site.name);
        let parameters = json!({"fsType": fs_type, "mkfsOptions": options});
        let more = json!({"provisioner": "kubernetes.io/no-provisioner", "mountOptions": ["rw", "discard"]});
        let class_object = site.create(with(local_class(&class, parameters), more)).await;
        let template = json!({
            "metadata": {"name": "ignored", "labels": {"app": "prometheus"}},
            "spec": {"accessModes": ["ReadWriteMany"], "persistentVolumeReclaimPolicy": "Delete"},
        });
        let volume = site
            .available(
                fs_type,
                with(sparse("320Mi"), json!({"storageClassName": class, "template": template})),
            )
            .await;

        let link = site.home.link(uid(&volume));
        assert_eq!(
            ["TYPE", "UUID", "LABEL"].map(|tag| probe(tag, &link)),
            [fs_type, uid(&volume), "a b;$(c)"]
        );
        assert_eq!(
            fs::read_link(&link).unwrap().file_name().unwrap(),
            volume["status"]["deviceName"].as_str().unwrap()
        );
        assert_eq!(condition(&volume["status"], "Ready")["status"], "True");
        let found = site.phase(&published(&volume), "Available").await;
        assert_eq!(found["metadata"]["labels"]["app"], "prometheus");
        let on_node = json!({"key": "kubernetes.io/hostname", "operator": "In", "values": [site.name]});
        assert_eq!(
            found["spec"],
            json!({
                "capacity": {"storage": "320Mi"},
                "accessModes": ["ReadWriteOnce"],
                "volumeMode": "Filesystem",
                "storageClassName": class,
                "mountOptions": ["rw", "discard"],
                "persistentVolumeReclaimPolicy": "Retain",
                "local": {"path": link, "fsType": "auto"},
                "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [on_node]}]}},
            })
        );

        site.remove(&class_object).await;
        site.delete(&volume).await;
        site.assert_nothing_is_left_of(&volume).await;
    }
}

#[tokio::test]
async fn block_mode_gives_the_bare_device() {
    let Some(site) = Site::new().await else { return };
    let volume =
        site.available("block", json!({"mode": "Block", "sparseLoopDevice": {"size": 1_000_000}})).await;
    assert_eq!(fs::read(site.home.link(uid(&volume))).unwrap(), vec![0; 1_003_520]);
    assert_eq!(site.admin.get(&published(&volume)).await.unwrap().unwrap()["spec"]["volumeMode"], "Block");
    site.delete(&volume).await;
    site.assert_nothing_is_left_of(&volume).await;
}

#[tokio::test]
async fn a_persistent_volume_that_is_deleted_alone_is_held_and_says_why() {
    let Some(site) = Site::new().await else { return };
    let volume = site.available("v", small(json!({}))).await;
    site.delete(&published(&volume)).await;
    let waits = |found: &Value| found["metadata"]["annotations"]["unmoor.dev/waiting-for"].clone();
    let held = site.until(&published(&volume), |found| waits(found).is_string()).await;
    assert_says(waits(&held), &format!("kubectl delete localvolume/{}", name(&volume)));
    assert_eq!(site.admin.get(&volume).await.unwrap().unwrap()["status"]["phase"], "Available");
    site.delete(&volume).await;
    site.assert_nothing_is_left_of(&volume).await;
}

#[tokio::test]
async fn a_volume_in_use_waits_and_names_the_claim_and_the_pod() {
    let Some(site) = Site::new().await else { return };
    let volume = site.available("v", small(json!({}))).await;
    let claim = site.bound("data", &volume).await;
    let user = site
        .create(with(pod(&site.name, "db-0", &["data"]), json!({"spec": {"schedulerName": "none"}})))
        .await;
    site.delete(&volume).await;
    let waiting = site.blocked(&volume, "InUse", "db-0").await;
    assert_eq!(entries(&waiting["status"]["blockers"]), ["InUse data", "InUse db-0"]);
    let table =
        site.cluster.sandbox.kubectl().args(["get", "localvolume", name(&volume)]).output().await.unwrap();
    assert_says(
        stdout(&table),
        &format!("PersistentVolumeClaim {}/data: is bound to this volume", site.name),
    );
    assert!(
        site.admin.get(&published(&volume)).await.unwrap().unwrap()["metadata"]["deletionTimestamp"]
            .is_null()
    );
    assert_eq!(site.home.traces().len(), 4);

    site.remove(&user).await;
    site.delete(&claim).await;
    site.assert_nothing_is_left_of(&volume).await;
}

#[tokio::test]
async fn a_device_is_released_only_once_the_kernel_says_that_it_is_free() {
    let Some(site) = Site::new().await else { return };
    for (mode, script, says) in [
        ("Filesystem", r#"mount "$0" /mnt && touch "$1" && exec sleep 600"#, "mounted at /mnt for process"),
        ("Block", r#"exec 3<"$0" && touch "$1" && exec sleep 600"#, "open in process"),
    ] {
        let volume = site.available("v", small(json!({"mode": mode}))).await;
        let (link, ready) = (site.home.link(uid(&volume)), site.home.scratch.path().join(mode));
        let mut command = site.command("unshare");
        command.args(["--mount", "sh", "-c", script]).args([&link, &ready]);
        let holder = Process::spawn(command, &ready.with_extension("log")).unwrap();
        eventually("the device to be in use", || async { Ok(ready.exists().then_some(())) }).await.unwrap();

        site.delete(&volume).await;
        let waiting = site.blocked(&volume, "DeviceBusy", &format!("{says} {}", holder.pid())).await;
        assert_eq!(waiting["status"]["phase"], "Terminating");
        assert_eq!(site.home.traces().len(), 4);
        holder.signal(Signal::Kill);
        site.assert_nothing_is_left_of(&volume).await;
    }
}

#[tokio::test]
async fn a_starting_agent_reattaches_its_volumes_and_drops_links_that_lead_elsewhere() {
    let Some(mut site) = Site::new().await else { return };
    let volumes = [site.available("a", small(json!({}))).await, site.available("b", small(json!({}))).await];
    assert_eq!(site.stop_agent(Signal::Term).await, 0);
    let links = volumes.each_ref().map(|volume| site.home.link(uid(volume)));
    run("losetup", &["--detach"], &links[0]);
    for link in [&links[0], &site.home.link("stale")] {
        let _ = fs::remove_file(link);
        std::os::unix::fs::symlink(fs::read_link(&links[1]).unwrap(), link).unwrap();
    }

    // It needs no API server for this.
    let proxy =
        unmoor_sandbox::proxy::Proxy::start(&site.cluster.sandbox, &site.home.kubeconfig).await.unwrap();
    let nowhere = site.home.scratch.path().join("kubeconfig");
    fs::copy(proxy.kubeconfig(), &nowhere).unwrap();
    drop(proxy);
    site.start_agent_as(&nowhere);
    let are_right = || links.iter().zip(&volumes).all(|(link, volume)| probe("UUID", link) == uid(volume));
    eventually("the links to be right", || async { Ok(are_right().then_some(())) }).await.unwrap();
    let is_dropped = || async { Ok(File::open(site.home.link("stale")).err()) };
    eventually("the stale link to go", is_dropped).await.unwrap();
}

#[tokio::test]
async fn a_second_agent_waits_for_the_first() {
    let Some(mut site) = Site::new().await else { return };
    let volume = site.available("v", small(json!({}))).await;
    let first = site.agent.take();
    site.start_agent();
    let waits = || async {
        Ok(site.agent.as_ref().unwrap().log_tail().contains("waiting for another agent").then_some(()))
    };
    eventually("the second agent to wait", waits).await.unwrap();
    drop(first);
    site.delete(&volume).await;
    site.assert_nothing_is_left_of(&volume).await;
}
