//! Claims on a class of unmoor's, with the real scheduler.

use unmoor_sandbox::Signal;

use super::site::*;

/// A claim, and a pod for it that may run on the nodes of these sites.
async fn ask(sites: &[&Site], name: &str, size: &str) -> (Value, Value) {
    let site = sites[0];
    let on = |sites: &[&Site]| {
        let names: Vec<&String> = sites.iter().map(|site| &site.name).collect();
        json!({"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": names}]})
    };
    let affinity = json!({"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [on(sites)]}}});
    for site in sites {
        site.until(&storage_node(&site.name), |node| condition(&node["status"], "Ready")["status"] == "True")
            .await;
    }
    let claim = site.create(class_claim(&site.name, name, &site.name, size)).await;
    let spec = json!({"spec": {"affinity": affinity, "terminationGracePeriodSeconds": 0}});
    (claim, site.create(with(pod(&site.name, name, &[name]), spec)).await)
}

fn volume_of(claim: &Value) -> Value {
    object("unmoor.dev/v1alpha1", "LocalVolume", "", &format!("pvc-{}", uid(claim)))
}

async fn waiting_for(site: &Site, claim: &Value, says: &str) {
    site.until(claim, |claim| {
        claim["metadata"]["annotations"]["unmoor.dev/waiting-for"].to_string().contains(says)
    })
    .await;
}

#[tokio::test]
async fn a_claim_gets_a_volume_that_follows_the_reclaim_policy_at_its_release() {
    let Some(site) = Site::new().await else { return };
    for retain in [false, true] {
        let (claim, user) = ask(&[&site], "data", "20M").await;
        site.phase(&claim, "Bound").await;
        site.until(&user, |user| user["spec"]["nodeName"] == site.name).await;
        let volume = site.phase(&volume_of(&claim), "Available").await;
        let policy = |policy: &str| json!({"spec": {"persistentVolumeReclaimPolicy": policy}});
        if retain {
            site.patch(&published(&volume), policy("Retain")).await;
        }
        site.remove(&user).await;
        site.remove(&claim).await;
        if retain {
            site.phase(&published(&volume), "Released").await;
            // The operator has acted on a later change, and so has seen the release.
            site.patch(&published(&volume), json!({"metadata": {"finalizers": null}})).await;
            site.until(&published(&volume), |found| {
                found["metadata"]["finalizers"].to_string().contains("unmoor")
            })
            .await;
            assert_eq!(site.home.traces().len(), 4);
            site.patch(&published(&volume), policy("Delete")).await;
        }
        site.assert_nothing_is_left_of(&volume).await;
    }
}

#[tokio::test]
async fn a_volume_in_the_trash_waits_to_be_purged_unless_it_is_abandoned() {
    for is_abandoned in [false, true] {
        let Some(mut site) = Site::new().await else { return };
        site.patch(&local_class(&site.name, json!({})), annotating("delete-after", Some("1h"))).await;
        let (claim, user) = ask(&[&site], "data", "20M").await;
        site.phase(&claim, "Bound").await;
        let volume = site.phase(&volume_of(&claim), "Available").await;
        site.cover(&claim, true).await;
        site.remove(&user).await;
        site.remove(&claim).await;
        site.phase(&published(&volume), "Released").await;
        site.delete(&volume).await;
        site.blocked(&volume, "InTrash", "unmoor trash purge").await;

        if is_abandoned {
            site.stop_agent(Signal::Term).await;
            succeeds(site.unmoor(&["abandon", "localvolume", name(&volume), "--yes"]).await);
        }
        succeeds(site.unmoor(&["trash", "purge", "pv", name(&volume), "--yes"]).await);
        site.gone(&volume).await;
        site.gone(&published(&volume)).await;
        assert_eq!(site.home.file(uid(&volume)).exists(), is_abandoned);
    }
}

#[tokio::test]
async fn a_node_without_room_hands_the_claim_back() {
    let (Some(mut small), Some(mut large)) = (Site::without_agent().await, Site::without_agent().await)
    else {
        return;
    };
    small.home.scratch.mount_tmpfs("state", 64 << 20).unwrap();
    small.start_agent();
    large.start_agent();
    let (first, _) = ask(&[&small], "first", "40Mi").await;
    small.phase(&first, "Bound").await;

    // The first file is still nearly empty, but its room is promised.
    let node = object("v1", "Node", "", &large.name);
    large.patch(&node, json!({"spec": {"unschedulable": true}})).await;
    let (second, user) = ask(&[&small, &large], "second", "40Mi").await;
    waiting_for(&small, &second, "there is room for").await;
    large.patch(&node, json!({"spec": {"unschedulable": false}})).await;
    small.until(&user, |user| user["spec"]["nodeName"] == large.name).await;
    small.until(&second, |claim| claim["metadata"]["annotations"]["unmoor.dev/waiting-for"].is_null()).await;
    assert_eq!([small.home.traces().len(), large.home.traces().len()], [4, 4]);
}

#[tokio::test]
async fn a_claim_that_goes_while_its_volume_is_being_made_leaves_nothing() {
    let Some(site) = Site::new().await else { return };
    let gate = site.gate();
    let (claim, user) = ask(&[&site], "data", "20Mi").await;
    let held = gate.hold("format").await;
    site.remove(&user).await;
    site.remove(&claim).await;
    drop((gate, held));
    site.assert_nothing_is_left_of(&volume_of(&claim)).await;
}

#[tokio::test]
async fn a_claim_that_cannot_be_met_says_why() {
    let Some(site) = Site::new().await else { return };
    let selected = json!({"metadata": {"annotations": {"volume.kubernetes.io/selected-node": site.name}}});
    let elsewhere = json!({"metadata": {"annotations": {"volume.kubernetes.io/selected-node": "no-agent"}}});
    for (number, (class, more, says)) in [
        (json!({"volumeBindingMode": "Immediate"}), json!({}), "WaitForFirstConsumer"),
        (json!({"parameters": {"source": "lvm"}}), selected.clone(), "source: lvm with vgName"),
        (json!({"parameters": {"source": "lvm", "vgName": "-x"}}), selected.clone(), "vgName"),
        (json!({"parameters": {"fsType": "zfs"}}), selected.clone(), "neither ext4 nor xfs"),
        (
            json!({}),
            with(selected.clone(), json!({"spec": {"accessModes": ["ReadWriteMany"]}})),
            "asks for ReadWriteMany",
        ),
        (
            json!({}),
            with(selected.clone(), json!({"spec": {"selector": {"matchLabels": {"a": "b"}}}})),
            "spec.selector",
        ),
        (json!({}), elsewhere, "no agent is known"),
    ]
    .into_iter()
    .enumerate()
    {
        site.until(&storage_node(&site.name), |_| true).await;
        let name = format!("{}-{number}", site.name);
        site.create(with(local_class(&name, json!({})), class)).await;
        waiting_for(
            &site,
            &site.create(with(class_claim(&site.name, &name, &name, "20Mi"), more)).await,
            says,
        )
        .await;
    }
}
