//! Logical volumes, real disks and a reboot, in the guest.

use unmoor_sandbox::{Admin, Guest};

use super::site::*;

const NODE: &str = "guest";

struct Machine {
    admin: Admin,
    guest: Guest,
    kubeconfig: String,
}

impl Machine {
    async fn start(cluster: &Cluster, disks: &[u64]) -> Machine {
        let kubeconfig =
            cluster.sandbox.kubeconfig_for_node("unmoor-system", "unmoor-agent", NODE).await.unwrap();
        Machine {
            admin: cluster.sandbox.admin(),
            guest: Guest::start(&cluster.sandbox, disks).await.unwrap(),
            kubeconfig: format!("KUBECONFIG={}", kubeconfig.display()),
        }
    }

    /// As in a pod, it has a host name and a machine ID of its own.
    fn start_agent(&self) {
        let apart = r#"echo pod >/proc/sys/kernel/hostname; touch /etc/machine-id
            mount --bind /dev/null /etc/machine-id; exec "$@""#;
        let pod = ["unshare", "--uts", "--mount", "--propagation=slave", "sh", "-ec", apart, "pod"];
        let agent = ["env", "-u", "DM_DISABLE_UDEV", &self.kubeconfig, BINARY, "agent", "--node-name", NODE];
        self.guest.spawn("agent", &[&pod[..], &agent].concat()).unwrap();
    }

    async fn claim(&self, name: &str, class: &str, size: &str, mode: &str) -> (Value, String) {
        let claim = with(class_claim("default", name, class, size), json!({"spec": {"volumeMode": mode}}));
        let claim =
            self.admin.create(&annotated(claim, "volume.kubernetes.io/selected-node", NODE)).await.unwrap();
        self.says(&claim, "Bound").await;
        let volume = object("unmoor.dev/v1alpha1", "LocalVolume", "", &format!("pvc-{}", uid(&claim)));
        (claim, link(&self.available(&volume).await))
    }

    async fn sh(&self, script: &str) -> String {
        self.guest.run(&["sh", "-ec", script]).await.unwrap().trim().to_owned()
    }

    async fn create(&self, name: &str, spec: Value) -> Value {
        self.admin.create(&local_volume(name, NODE, "local", spec)).await.unwrap()
    }

    /// Emulation is slow, so this waits several times as long as other tests do.
    async fn until(&self, object: &Value, holds: impl Fn(Option<&Value>) -> bool) -> Value {
        for _ in 0..4 {
            let check =
                || async { Ok(Some(self.admin.get(object).await?).filter(|found| holds(found.as_ref()))) };
            if let Ok(found) = eventually("", check).await {
                return found.unwrap_or_default();
            }
        }
        let (last, log) =
            (self.admin.get(object).await.unwrap().unwrap_or_default(), self.guest.log("agent"));
        let newest_first = Vec::from_iter(log.lines().rev()).join("\n");
        panic!("{} stays at {}\n{newest_first}", object["metadata"]["name"], last["status"]);
    }

    async fn says(&self, object: &Value, text: &str) -> Value {
        self.until(object, |found| found.is_some_and(|found| found["status"].to_string().contains(text)))
            .await
    }

    async fn available(&self, volume: &Value) -> Value {
        self.says(volume, r#""phase":"Available""#).await
    }

    async fn remove(&self, volumes: &[&Value]) {
        for volume in volumes {
            self.admin.delete(volume).await.unwrap();
        }
        for volume in volumes {
            self.until(volume, |found| found.is_none()).await;
        }
    }

    async fn write(&self, volume: &Value, text: &str) {
        self.sh(&format!("echo {text} | dd of={} bs=1M seek=12 conv=fsync status=none", link(volume))).await;
    }

    async fn read(&self, device: &str) -> String {
        self.sh(&format!("dd if={device} bs=1M skip=12 count=1 status=none | head -c 512 | tr -d '\\0'"))
            .await
    }
}

fn link(volume: &Value) -> String {
    format!("/run/unmoor/volumes/{}", uid(volume))
}

fn logical(group: &str, size: &str, more: Value) -> Value {
    with(json!({"lvmLogicalVolume": {"vgName": group, "size": size}}), more)
}

#[tokio::test]
async fn logical_volumes_and_disks_keep_their_identity_across_a_reboot() {
    if !Tier::Guest.available() {
        return;
    }
    let cluster = Cluster::start(Options::default()).await;
    let mut machine = Machine::start(&cluster, &[32 << 20, 32 << 20, 256 << 20]).await;
    let [first, second, physical] = [0, 1, 2].map(|disk| machine.guest.disk(disk));
    machine.sh(&format!("vgcreate vg {}; lvcreate -n foreign -L 16m vg", physical.display())).await;
    machine.admin.create(&local_class("local", json!({}))).await.unwrap();
    machine.admin.create(&local_class("lvm", json!({"source": "lvm", "vgName": "vg"}))).await.unwrap();
    machine.start_agent();

    let wipe = json!({"reclaimPolicy": "Wipe", "mode": "Block"});
    let kept = machine.create("kept", logical("vg", "30Mi", json!({}))).await;
    let wiped = machine.create("wiped", logical("vg", "16Mi", wipe.clone())).await;
    let disks = [
        machine.create("a", raw(&first, wipe.clone())).await,
        machine.create("b", raw(&second, json!({}))).await,
    ];
    let file = machine.create("file", small(json!({}))).await;
    let all = [&kept, &wiped, &disks[0], &disks[1], &file];
    for volume in all {
        machine.available(volume).await;
        machine.write(volume, name(volume)).await;
    }
    assert_eq!(machine.available(&kept).await["status"]["capacity"], "32Mi");

    let refused = [
        (machine.create("foreign", logical("vg", "16Mi", wipe.clone())).await, "unmoor did not make it"),
        (machine.create("member", raw(&physical, wipe.clone())).await, "LVM2_member"),
        (
            machine.create("alias", raw("/dev/vg/wiped".as_ref(), wipe.clone())).await,
            "holds the data of LocalVolume wiped",
        ),
        (machine.create("large", logical("vg", "1Gi", json!({}))).await, "NoRoom"),
        (machine.create("lost", logical("none", "16Mi", json!({}))).await, "no volume group none"),
    ];
    machine.sh("echo theirs | dd of=/dev/vg/foreign bs=1M seek=12 conv=fsync status=none").await;
    for (volume, says) in &refused {
        machine.says(volume, says).await;
    }
    machine.remove(&refused.each_ref().map(|(volume, _)| volume)).await;
    assert_eq!(machine.read("/dev/vg/foreign").await, "theirs");

    machine.guest.reboot_with_disks_swapped().await.unwrap();
    let renamed = machine.guest.disk(0);
    assert_ne!(renamed, first);
    machine.start_agent();
    machine.says(&disks[0], &format!(r#""deviceName":{:?}"#, renamed.file_name().unwrap())).await;
    for volume in all {
        assert_eq!(machine.read(&link(volume)).await, name(volume));
    }

    machine.sh("modprobe dm_snapshot; lvcreate --snapshot -n backup -L 4m vg/wiped").await;
    machine.admin.delete(&wiped).await.unwrap();
    machine.says(&wiped, "vg/backup is a snapshot of it").await;
    machine.sh("lvremove -y vg/backup").await;
    machine.until(&wiped, |found| found.is_none()).await;
    machine.remove(&[&kept, &disks[0], &disks[1], &file]).await;
    assert_eq!(machine.read(renamed.to_str().unwrap()).await, "");
    assert_eq!(machine.read(machine.guest.disk(1).to_str().unwrap()).await, "b");
    assert_eq!(
        machine.sh("lvs --noheadings -o lv_name | xargs; ls /run/unmoor/volumes").await,
        "foreign kept"
    );
    // A new logical volume takes the extents that have just been freed.
    machine.sh("lvcreate -n again -L 16m vg").await;
    assert_eq!(machine.read("/dev/vg/again").await, "");
    machine.sh("lvremove -y vg/again").await;
    machine.says(&storage_node(NODE), "logical volume vg/kept").await;

    let adopting =
        logical("vg", "30Mi", with(adopting(uid(&kept), "none"), json!({"reclaimPolicy": "Delete"})));
    let adopted = machine.create("adopted", adopting).await;
    let selected = json!({"metadata": {"annotations": {"volume.kubernetes.io/selected-node": NODE}}});
    let claim =
        machine.admin.create(&with(class_claim("default", "data", "lvm", "16Mi"), selected)).await.unwrap();
    machine.available(&adopted).await;
    assert_eq!(machine.read(&link(&kept)).await, "kept");
    machine.says(&claim, "Bound").await;
    machine.remove(&[&adopted, &claim]).await;
    machine
        .until(&object("unmoor.dev/v1alpha1", "LocalVolume", "", &format!("pvc-{}", uid(&claim))), |found| {
            found.is_none()
        })
        .await;
    assert_eq!(machine.sh("lvs --noheadings -o lv_name").await, "foreign");

    // These extents held what was discarded without a wipe.
    let next = machine.create("next", logical("vg", "32Mi", json!({"mode": "Block"}))).await;
    machine.available(&next).await;
    assert_eq!(machine.sh(&format!("tr -d '\\0' <{} | wc -c", link(&next))).await, "0");
}

#[tokio::test]
async fn ext4_and_xfs_grow_while_they_are_mounted() {
    if !Tier::Guest.available() {
        return;
    }
    let cluster = Cluster::start(Options { eager_binder: true, ..Options::default() }).await;
    let machine = Machine::start(&cluster, &[640 << 20]).await;
    machine.sh(&format!("vgcreate vg {}", machine.guest.disk(0).display())).await;
    machine.start_agent();
    machine.says(&storage_node(NODE), "AgentRunning").await;
    let in_group = |fs_type: &str| json!({"source": "lvm", "vgName": "vg", "fsType": fs_type});
    for (class, parameters, size) in
        [("file", json!({}), 16), ("ext4", in_group("ext4"), 16), ("xfs", in_group("xfs"), 300)]
    {
        machine.admin.create(&driver_class(class, parameters)).await.unwrap();
        let (claim, device) = machine.claim(class, class, &format!("{size}Mi"), "Filesystem").await;
        machine
            .sh(&format!("mkdir /mnt/{class}; mount {device} /mnt/{class}; echo precious >/mnt/{class}/old"))
            .await;
        let grown = format!("{}Mi", size + 100);
        machine.admin.patch(&claim, asking_for(&grown)).await.unwrap();
        machine
            .until(&claim, |found| found.is_some_and(|it| it["status"]["capacity"]["storage"] == grown))
            .await;
        let past_the_end = format!("fallocate -l {}M /mnt/{class}/new; cat /mnt/{class}/old", size + 1);
        assert_eq!(machine.sh(&past_the_end).await, "precious");
        if class == "ext4" {
            machine.admin.patch(&claim, asking_for("1Gi")).await.unwrap();
            machine.says(&claim, "room for it to grow to").await;
            machine.admin.patch(&claim, asking_for("120Mi")).await.unwrap();
            machine.says(&claim, r#""capacity":{"storage":"120Mi"}"#).await;
            machine.sh(&format!("umount /mnt/ext4; e2fsck -fn {device}")).await;
        }
    }
    let (claim, _) = machine.claim("block", "ext4", "4Mi", "Block").await;
    machine.admin.patch(&claim, asking_for("8Mi")).await.unwrap();
    machine.says(&claim, "could read what the new extents held").await;
}

#[tokio::test]
async fn lvm_sees_what_the_node_sees_and_nothing_that_a_tenant_wrote() {
    if !Tier::Guest.available() {
        return;
    }
    let cluster = Cluster::start(Options { eager_binder: true, ..Options::default() }).await;
    let machine = Machine::start(&cluster, &[32 << 20; 3]).await;
    let [own, other, foreign] = [0, 1, 2].map(|disk| machine.guest.disk(disk).display().to_string());
    let configure =
        |source: &str| format!(r#"echo 'global {{ system_id_source = "{source}" }}' >/etc/lvm/lvm.conf"#);
    let groups = async |expected: &str| {
        // Any work has the agent look again at once.
        let nudge = machine.create("nudge", sparse("1Mi")).await;
        let names = |node: &Value| {
            let all = node["status"]["volumeGroups"].as_array().cloned().unwrap_or_default();
            Vec::from_iter(all.iter().map(|group| group["name"].as_str().unwrap())).join(" ")
        };
        machine.until(&storage_node(NODE), |node| node.is_some_and(|node| names(node) == expected)).await;
        machine.remove(&[&nudge]).await;
    };
    machine.admin.create(&local_class("local", json!({}))).await.unwrap();
    let by_machine =
        format!("echo 0123456789abcdef0123456789abcdef >/etc/machine-id; {}", configure("appmachineid"));
    machine
        .sh(&format!(
            "{}; vgcreate by-name {other}; {by_machine}; vgcreate vg {own}; vgcreate lun {foreign}",
            configure("uname")
        ))
        .await;
    machine.start_agent();
    groups("lun vg").await;

    // Two groups of one name would stop every command on either.
    let (_, tenants) = machine.claim("tenant", "local", "16Mi", "Block").await;
    machine.sh(&format!("device=$(realpath {tenants}); vgcreate --devices $device vg $device")).await;
    machine.available(&machine.create("made", logical("vg", "4Mi", json!({"mode": "Block"}))).await).await;

    // As RHEL 9 has it: the file is there, and lvm.conf does not mention it. A newer LVM has other sorts of ID.
    let listed = machine
        .sh(&format!(
            "mkdir -p /etc/lvm/devices; cd /etc/lvm/devices; echo VERSION=1.1.1 >system.devices
             for disk in {own} {other}; do
               id=$(blkid -p -o value -s UUID $disk | tr -d -)
               echo IDTYPE=nvme_uuid IDNAME=uuid.$id DEVNAME=$disk PVID=$id
             done >>system.devices; cat system.devices"
        ))
        .await;
    groups("vg").await;
    machine.available(&machine.create("listed", logical("vg", "4Mi", json!({"mode": "Block"}))).await).await;
    machine.sh(&configure("uname")).await;
    // As a slow command would, which had read the copy before the node's file changed.
    machine.sh("cd /run/unmoor/lvm/devices; head -n 2 system.devices >old; mv old system.devices").await;
    // LVM goes on listing a foreign group while it has active volumes.
    groups("by-name vg").await;
    assert_eq!(machine.sh("cat /etc/lvm/devices/*").await, listed);
}
