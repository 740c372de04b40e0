//! The real scheduler, which is told each node's room.

use unmoor_sandbox::{AuditEvent, OPERATOR_USER, Signal};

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
    let mut cursor = full.cluster.sandbox.audit_cursor().await.unwrap();
    for number in 0..20 {
        let data = format!("data-{number}");
        full.create(class_claim(&full.name, &data, name(&class), "16Mi")).await;
        let user = full
            .create(with(pod(&full.name, &data, &[&data]), json!({"spec": {"affinity": affinity}})))
            .await;
        let placed = full.until(&user, |user| user["spec"]["nodeName"].is_string()).await;
        assert_eq!(placed["spec"]["nodeName"], roomy.name);
    }
    // Kubernetes' own Warnings prove nothing: its controllers also warn of a stale cache or a conflict.
    let writes = full.cluster.sandbox.audit_since(&mut cursor).await.unwrap();
    let is_ours = |write: &&AuditEvent| write.user == OPERATOR_USER;
    let made =
        writes.iter().filter(is_ours).filter(|write| write.resource == "localvolumes" && write.code == 201);
    let made = made.map(|write| &write.request).filter(|it| it["spec"]["storageClassName"] == name(&class));
    assert_eq!(
        Vec::from_iter(made.clone().map(|volume| &volume["spec"]["nodeName"])),
        [&json!(roomy.name); 20]
    );
    let warns_or_hands_back = |write: &&AuditEvent| {
        write.namespace == full.name
            && (write.request["type"] == "Warning"
                || write.request.to_string().contains("volume.kubernetes.io/selected-node"))
    };
    assert_eq!(writes.iter().filter(is_ours).find(warns_or_hands_back), None);
    for volume in made {
        assert!(!writes.iter().any(|write| write.name == name(volume) && write.verb == "delete"));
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
