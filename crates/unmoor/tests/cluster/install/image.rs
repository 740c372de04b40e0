//! The image's LVM, which only the guest's kernel can run.

use std::path::Path;

use unmoor_sandbox::{Guest, write_release_image};

use super::*;

const INSIDE: &str = "/run/image";

/// Unpacks the image's one layer into `folder`.
fn unpack(folder: &Path) {
    let archive = folder.join("image.tar");
    write_release_image(Path::new(BINARY), "localhost/unmoor:test", &archive).unwrap();
    let into = format!("--directory={}", folder.display());
    run("tar", &[&into, "-xf"], &archive);
    let manifest: Value =
        serde_json::from_slice(&std::fs::read(folder.join("manifest.json")).unwrap()).unwrap();
    run("tar", &[&into, "-xf"], &folder.join(manifest[0]["Layers"][0].as_str().unwrap()));
    for point in ["dev", "proc", "sys", "run", "var", "etc/lvm"] {
        std::fs::create_dir_all(folder.join(point)).unwrap();
    }
}

/// Emulation is slow, so this waits several times as long as other tests do.
async fn patiently(guest: &Guest, person: &Person, object: &Value, holds: impl Fn(&str) -> bool) {
    let seen = || async { person.admin.get(object).await.map(|found| json!(found).to_string()) };
    for _ in 0..4 {
        if eventually("", || async { Ok(holds(&seen().await?).then_some(())) }).await.is_ok() {
            return;
        }
    }
    panic!("{:?}\n{}", seen().await, guest.log("agent"));
}

#[tokio::test]
async fn the_image_makes_logical_volumes_that_show_no_claim_the_data_of_another() {
    if !Tier::Guest.available() || !Tier::Image.available() {
        return;
    }
    let cluster = Cluster::start(Options { eager_binder: true, ..Options::default() }).await;
    let (person, sandbox) = (cluster.person(), &cluster.sandbox);
    let folder = sandbox.dir().join("image");
    std::fs::create_dir(&folder).unwrap();
    unpack(&folder);
    let kubeconfig = sandbox.kubeconfig_for_node(HOME, "unmoor-agent", "guest").await.unwrap();
    let flat =
        kubectl(sandbox, &format!("config view --raw --flatten --kubeconfig {}", kubeconfig.display())).await;
    std::fs::write(folder.join("kubeconfig"), flat).unwrap();
    let guest = Guest::start(sandbox, &[64 << 20]).await.unwrap();
    let sh = async |script: String| guest.run(&["sh", "-ec", &script]).await.unwrap();
    let (disk, folder) = (guest.disk(0), folder.display());
    sh(format!(
        "vgcreate vg {}; mkdir {INSIDE}; mount --bind {folder} {INSIDE}
         for point in dev proc sys run var etc/lvm; do mount --rbind /$point {INSIDE}/$point; done",
        disk.display()
    ))
    .await;
    let agent = format!(
        "exec env -i PATH=/usr/bin $(which chroot) {INSIDE} unmoor agent --node-name guest --kubeconfig /kubeconfig"
    );
    guest.spawn("agent", &["sh", "-c", &agent]).unwrap();
    patiently(&guest, &person, &storage_node("guest"), |node| node.contains("AgentRunning")).await;

    for (name, group) in [("lvm", "vg"), ("elsewhere", "absent")] {
        person.create(local_class(name, json!({"source": "lvm", "vgName": group}))).await;
    }
    person.create(local_class("sparse", json!({}))).await;
    let ask = async |name: &str, class: &str| {
        let claim =
            with(class_claim("default", name, class, "16Mi"), json!({"spec": {"volumeMode": "Block"}}));
        person.create(annotated(claim, "volume.kubernetes.io/selected-node", "guest")).await
    };
    let bound = async |name: &str, class: &str| {
        let claim = ask(name, class).await;
        patiently(&guest, &person, &claim, |claim| claim.contains("Bound")).await;
        let volume = object("unmoor.dev/v1alpha1", "LocalVolume", "", &format!("pvc-{}", uid(&claim)));
        let volume = person.until(&volume, |_| true).await;
        (format!("$(realpath /run/unmoor/volumes/{})", uid(&volume)), claim, volume)
    };

    let (device, claim, volume) = bound("first", "lvm").await;
    sh(format!("echo secret | dd of={device} bs=1M seek=8 conv=fsync status=none")).await;
    person.delete(&claim).await;
    patiently(&guest, &person, &volume, |volume| volume == "null").await;
    let (device, ..) = bound("second", "lvm").await;
    assert_eq!(sh(format!("tr -d '\\0' <{device}")).await, "");

    // Whoever has a Block volume can write a volume group's label on it, and would then get others' data.
    let (device, ..) = bound("own", "sparse").await;
    sh(format!("vgcreate --physicalextentsize 1m absent {device}")).await;
    let small = json!({"lvmLogicalVolume": {"vgName": "absent", "size": "4Mi"}, "mode": "Block"});
    let theirs = person.create(local_volume("theirs", "guest", "elsewhere", small)).await;
    patiently(&guest, &person, &theirs, |volume| {
        volume.contains("no volume group absent") || volume.contains("Available")
    })
    .await;
    assert_eq!(sh("lvs --noheadings absent".to_owned()).await, "");
}
