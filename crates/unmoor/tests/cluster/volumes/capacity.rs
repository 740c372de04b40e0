//! The real scheduler, which is told each node's room.

use unmoor_sandbox::Signal;

use super::site::*;

async fn offers(site: &Site, class: &Value, holds: impl Fn(&[&str]) -> bool) {
    let kind = object("storage.k8s.io/v1", "CSIStorageCapacity", "unmoor-system", "");
    let check = || async {
        let mut all = site.admin.list(&kind, "").await?;
        all.retain(|it| {
            it["storageClassName"] == name(class)
                && it["nodeTopology"]["matchLabels"]["kubernetes.io/hostname"] == site.name
        });
        Ok(holds(&Vec::from_iter(all.iter().map(|it| it["capacity"].as_str().unwrap()))).then_some(()))
    };
    eventually("the node's offer", check).await.unwrap();
}

#[tokio::test]
async fn pods_land_on_the_node_that_has_room_at_the_first_try() {
    let (Some(mut full), Some(mut roomy)) = (Site::without_agent().await, Site::without_agent().await) else {
        return;
    };
    full.home.scratch.mount_tmpfs("state", 8 << 20).unwrap();
    full.start_agent();
    roomy.start_agent();
    let class = full.create(driver_class(&format!("{}-placed", full.name), json!({}))).await;
    for site in [&full, &roomy] {
        offers(site, &class, |room| room.len() == 1 && room != ["0"]).await;
    }
    // Left to itself, the scheduler would take the full node each time.
    let on = |names: &[&String]| json!({"matchExpressions": [{"key": "kubernetes.io/hostname", "operator": "In", "values": names}]});
    let affinity = json!({"nodeAffinity": {
        "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [on(&[&full.name, &roomy.name])]},
        "preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 100, "preference": on(&[&full.name])}],
    }});
    for number in 0..20 {
        let data = format!("data-{number}");
        full.create(class_claim(&full.name, &data, name(&class), "16Mi")).await;
        let user = full
            .create(with(pod(&full.name, &data, &[&data]), json!({"spec": {"affinity": affinity}})))
            .await;
        let placed = full.until(&user, |user| user["spec"]["nodeName"].is_string()).await;
        assert_eq!(placed["spec"]["nodeName"], roomy.name);
    }
    let events = full.admin.list(&object("v1", "Event", &full.name, ""), "").await.unwrap();
    // The scheduler may see a pod before its claim.
    let is_early = |event: &Value| {
        let (message, data) = (event["message"].as_str().unwrap(), &event["involvedObject"]["name"]);
        message.contains("could not find v1.PersistentVolumeClaim")
            || message.contains(&format!("persistentvolumeclaim {data} not found"))
    };
    assert_eq!(events.iter().find(|event| event["type"] == "Warning" && !is_early(event)), None);
    let audit = full.cluster.sandbox.audit().await.unwrap();
    let volumes = full.admin.list(&object("unmoor.dev/v1alpha1", "LocalVolume", "", ""), "").await.unwrap();
    for volume in volumes.iter().filter(|volume| volume["spec"]["storageClassName"] == name(&class)) {
        assert!(!audit.iter().any(|write| write.name == name(volume) && write.verb == "delete"));
    }

    roomy.stop_agent(Signal::Term).await;
    offers(&roomy, &class, |room| room == ["0"]).await;
    full.remove(&class).await;
    offers(&full, &class, |room| room.is_empty()).await;
}

#[tokio::test]
async fn a_class_that_no_node_can_serve_says_why_on_its_claims() {
    let Some(site) = Site::new().await else { return };
    for (word, parameters, says) in [
        ("invalid", json!({"source": "tape"}), "must have the parameter source"),
        ("mistyped", json!({"source": "lvm", "vgName": "nowhere"}), "nowhere"),
    ] {
        let class = site.create(driver_class(&format!("{}-{word}", site.name), parameters)).await;
        let claim = site.create(class_claim(&site.name, word, name(&class), "16Mi")).await;
        let on_its_node = json!({"spec": {"nodeSelector": {"kubernetes.io/hostname": site.name}}});
        let user = site.create(with(pod(&site.name, word, &[word]), on_its_node)).await;
        site.until(&claim, |claim| {
            claim["metadata"]["annotations"]["unmoor.dev/waiting-for"].to_string().contains(says)
        })
        .await;
        for object in [&user, &claim, &class] {
            site.remove(object).await;
        }
    }
}
