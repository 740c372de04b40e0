//! What the agent must leave alone.

use std::fs;
use std::path::Path;
use std::process::Command;

use unmoor_sandbox::Error;

use super::site::*;

async fn assert_refused_untouched(site: &Site, device: &Path, says: &str) {
    let before = (fs::read(device).unwrap(), site.home.traces());
    for mode in ["Filesystem", "Block"] {
        let volume = site
            .create(site.volume("intruder", raw(device, json!({"mode": mode, "reclaimPolicy": "Wipe"}))))
            .await;
        let failed = site.failed(&volume, "DeviceRefused", says).await;
        assert_eq!(condition(&failed["status"], "Ready")["reason"], "CreationError");
        site.remove(&volume).await;
    }
    assert!(before == (fs::read(device).unwrap(), site.home.traces()));
}

#[tokio::test]
async fn a_device_with_anything_on_it_is_refused_untouched() {
    let Some(site) = Site::new().await else { return };
    let [formatted, swap, partitioned, opened] =
        ["formatted", "swap", "partitioned", "opened"].map(|name| site.disk(name));
    run("mkfs.ext4", &["-q"], &formatted);
    run("mkswap", &[], &swap);
    run(
        "sh",
        &["-c", r#"echo 'label: gpt' | sfdisk --quiet --no-reread --no-tell-kernel "$0""#],
        &partitioned,
    );
    assert_refused_untouched(&site, &formatted, "a signature (ext4").await;
    assert_refused_untouched(&site, &swap, "a signature (swap").await;
    assert_refused_untouched(&site, &partitioned, "gpt partition table").await;
    let _user = fs::File::open(&opened).unwrap();
    assert_refused_untouched(&site, &opened, &format!("open in process {}", std::process::id())).await;

    let folder = site.home.scratch.path().join("mounted");
    fs::create_dir(&folder).unwrap();
    run("mount", &["-o", "ro", formatted.to_str().unwrap()], &folder);
    assert_refused_untouched(&site, &formatted, "a signature (ext4").await;
    let adopting = raw(&formatted, json!({"adopt": {"uuid": probe("UUID", &formatted)}}));
    site.failed(&site.create(site.volume("adopting", adopting)).await, "DeviceRefused", "mounted at").await;
}

#[tokio::test]
async fn a_device_that_another_volume_has_is_refused_under_any_alias() {
    let Some(site) = Site::new().await else { return };
    let (disk, folder) = (site.disk("disk"), site.home.scratch.path());
    let on_disk = site.available("disk", raw(&disk, json!({"mode": "Block"}))).await;
    let on_file = site.available("file", small(json!({"mode": "Block"}))).await;
    std::os::unix::fs::symlink(&disk, folder.join("symlink")).unwrap();
    assert!(Command::new("cp").arg("-a").args([&disk, &folder.join("node")]).status().unwrap().success());
    fs::hard_link(folder.join("disk"), folder.join("hard-link")).unwrap();
    let attach = |file: &str| run("losetup", &["--find", "--show"], &folder.join(file)).into();
    for alias in
        [disk.clone(), folder.join("symlink"), folder.join("node"), attach("hard-link"), attach("node")]
    {
        assert_refused_untouched(&site, &alias, &format!("holds the data of LocalVolume {}", name(&on_disk)))
            .await;
    }
    assert_refused_untouched(&site, &site.home.link(uid(&on_file)), name(&on_file)).await;
}

#[tokio::test]
async fn of_several_volumes_that_race_for_one_device_one_gets_it() {
    let Some(mut site) = Site::without_agent().await else { return };
    let (disk, mut volumes) = (site.disk("disk"), Vec::new());
    for number in 0..6 {
        volumes
            .push(site.create(site.volume(&number.to_string(), raw(&disk, json!({"mode": "Block"})))).await);
    }
    site.start_agent();
    let mut winners = 0;
    for volume in &volumes {
        let ended =
            |found: &Value| found["status"]["phase"] == "Available" || found["status"]["phase"] == "Failed";
        winners += usize::from(site.until(volume, ended).await["status"]["phase"] == "Available");
    }
    assert_eq!(winners, 1);
}

#[tokio::test]
async fn a_device_that_someone_has_formatted_since_is_not_wiped() {
    let Some(site) = Site::new().await else { return };
    let disk = site.disk("disk");
    let volume = site.available("v", raw(&disk, json!({"reclaimPolicy": "Wipe"}))).await;
    run("mkfs.ext4", &["-q", "-F", "-L", "theirs"], &disk);
    site.delete(&volume).await;
    site.assert_nothing_is_left_of(&volume).await;
    assert_eq!(probe("LABEL", &disk), "theirs");
}

#[tokio::test]
async fn a_persistent_volume_of_the_same_name_is_left_alone() {
    let Some(site) = Site::new().await else { return };
    let manifest = site.volume("v", small(json!({})));
    let theirs = site
        .create(volume(name(&manifest), "example.com", "Retain", &claim(&site.name, "c", json!({}))))
        .await;
    let ours = site.create(manifest).await;
    site.failed(&ours, "NameTaken", "is not this volume's").await;
    site.remove(&ours).await;
    assert!(site.admin.get(&theirs).await.unwrap().unwrap()["metadata"]["deletionTimestamp"].is_null());
}

#[tokio::test]
async fn an_agent_can_change_only_its_own_part_of_its_own_nodes_objects() {
    let (Some(ours), Some(theirs)) = (Site::new().await, Site::new().await) else { return };
    let (own, other) =
        (ours.available("v", small(json!({}))).await, theirs.available("v", small(json!({}))).await);
    let sandbox = &ours.cluster.sandbox;
    let agent = sandbox.acting_as(&ours.home.kubeconfig).unwrap();
    let unbound =
        sandbox.acting_as(&sandbox.kubeconfig_for("unmoor-system", "unmoor-agent").await.unwrap()).unwrap();
    let lease = |node: &str| {
        object("coordination.k8s.io/v1", "Lease", "unmoor-system", &format!("unmoor-agent-{node}"))
    };
    let leader = ours
        .until(&object("coordination.k8s.io/v1", "Lease", "unmoor-system", "unmoor-operator"), |_| true)
        .await;
    let (status, metadata) = (json!({"deviceName": "sda"}), |fields: Value| json!({"metadata": fields}));
    let (elsewhere, too_much) = ("may change only the objects of that node", "may change only the status");
    for (answer, says) in [
        (agent.set_status(&other, status.clone()).await, elsewhere),
        (agent.patch(&other, metadata(json!({"finalizers": ["unmoor.dev/volume"]}))).await, elsewhere),
        (agent.set_status(&storage_node(&theirs.name), json!({"keptCount": 1})).await, elsewhere),
        (agent.create(&with(storage_node("invented"), json!({"spec": {}}))).await, elsewhere),
        (agent.create(&lease("invented")).await, elsewhere),
        (agent.request(http::Method::PUT, &agent.path(&leader).await.unwrap(), Some(&leader)).await, ""),
        (agent.patch(&own, json!({"spec": {"reclaimPolicy": "Wipe"}})).await, too_much),
        (agent.patch(&own, metadata(json!({"annotations": {"unmoor.dev/data": "other"}}))).await, too_much),
        (agent.patch(&own, metadata(json!({"finalizers": ["unmoor.dev/device"]}))).await, too_much),
        (agent.delete(&own).await.map(|()| Value::Null), "cannot delete"),
        (agent.patch(&published(&own), metadata(json!({"labels": {"a": "b"}}))).await, "cannot patch"),
        (unbound.set_status(&own, status.clone()).await, "needs a token that is bound"),
    ] {
        let Err(Error::Refused { message, .. }) = answer else {
            panic!("not refused with {says:?}: {answer:?}")
        };
        assert_says(message, says);
    }
    agent.set_status(&own, status).await.unwrap();
}
