//! The copy engine and a job's shared folder on a real NFS mount, in the guest.

use unmoor_sandbox::Guest;

use crate::cluster::*;

/// Stops at the first command that fails. `$0` is the binary.
const SCRIPT: &str = r#"
modprobe -a nfsd nfsv4
mkdir -p /mnt/nfs /var/lib/nfs/v4recovery /var/lib/nfs/rpc_pipefs
cd /var/lib/unmoor
mkdir -p export 'tree/sub dir'
touch /var/lib/nfs/etab /var/lib/nfs/rmtab
mount -t nfsd nfsd /proc/fs/nfsd
echo 10 >/proc/fs/nfsd/nfsv4gracetime
exportfs -i -o rw,fsid=0,no_root_squash,no_subtree_check,insecure 127.0.0.1:/var/lib/unmoor/export
rpc.mountd --no-nfs-version 2 --no-nfs-version 3 </dev/null >/dev/null 2>&1
rpc.nfsd --no-nfs-version 3 1
mount -t nfs4 -o vers=4.2 127.0.0.1:/ /mnt/nfs

head -c 3000000 /dev/urandom >tree/random
echo text >"tree/sub dir/$(printf 'new\nline \377')"
echo end | dd of=tree/holes bs=1M seek=20 status=none
ln tree/random tree/hard
ln -s random tree/soft
chown 1000:1001 tree/holes
chmod 640 tree/holes
touch -d 2001-02-03 tree/random tree

"$0" copy tree /mnt/nfs/there
"$0" copy /mnt/nfs/there /mnt/nfs/again
"$0" copy /mnt/nfs/again back
describe() { (cd "$1" && find . -printf '%p %y %m %U:%G %n %T@ %l\n' | sort); }
describe tree >/run/expected
for copy in export/there export/again back; do
  diff -r --no-dereference tree "$copy"
  describe "$copy" | diff -a /run/expected -
  test "$(stat -c %b "$copy/holes")" -lt 1000
done
stat -f -c %T /mnt/nfs
"#;

/// A user's folder is made where root is squashed.
const SQUASHED: &str = r#"
umount /mnt/nfs
cd /var/lib/unmoor
install -d -m 1777 export/unmoor-scratch
exportfs -i -o rw,fsid=0,root_squash,no_subtree_check,insecure 127.0.0.1:/var/lib/unmoor/export
mount -t nfs4 -o vers=4.2 127.0.0.1:/ /mnt/nfs
cp "$0" /run/binary
setpriv --reuid 1000 --regid 1000 --clear-groups /run/binary errand make /mnt/nfs unmoor-scratch/job/common
! ls /mnt/nfs/unmoor-scratch/job/common
"#;

#[tokio::test]
async fn copies_on_nfs_are_identical_and_a_shared_folder_is_mounted_though_root_is_squashed() {
    if !Tier::Guest.available() {
        return;
    }
    let cluster = Cluster::shared().await;
    let guest = Guest::start(&cluster.sandbox, &[]).await.unwrap();
    let printed = guest
        .run(&["sh", "-exc", &format!("exec 3>&1 1>&2\n{} >&3", SCRIPT.trim_end()), BINARY])
        .await
        .unwrap();
    assert_eq!(printed, "nfs\n");

    guest.run(&["sh", "-exc", SQUASHED, BINARY]).await.unwrap();
    let (person, node) = (cluster.person(), "squashed");
    let kubeconfig =
        cluster.sandbox.kubeconfig_for_node("unmoor-system", "unmoor-agent", node).await.unwrap();
    let kubeconfig = format!("KUBECONFIG={}", kubeconfig.display());
    guest.spawn("agent", &["env", &kubeconfig, BINARY, "agent", "--node-name", node]).unwrap();
    let job = person.create(workflow("default", node, &[])).await;
    let spec = json!({
        "holder": {"kind": "Workflow", "namespace": "default", "name": node, "uid": uid(&job)},
        "nodeName": node, "publish": false, "sharedFolder": {"root": "/mnt/nfs", "path": "job/common"},
        "mounts": [{"id": "job", "name": "common", "folder": "hpc/job/job", "userID": 1000, "groupID": 1000}],
    });
    let volume = object("unmoor.dev/v1alpha1", "LocalVolume", "", node);
    let volume = person.create(with(volume, json!({"spec": spec}))).await;
    let path = "/run/unmoor/mounts/hpc/job/job/common";
    let mounted = person.until(&volume, |now| now["status"].to_string().contains(path)).await;
    assert!(!mounted["status"].to_string().contains("problem"), "{mounted}");
    let write = format!(
        "setpriv --reuid 1000 --regid 1000 --clear-groups touch {path}/a; ls /var/lib/unmoor/export/unmoor-scratch/job/common"
    );
    assert_eq!(guest.run(&["sh", "-ec", &write]).await.unwrap(), "a\n");
    person.patch(&volume, json!({"spec": {"mounts": null}})).await;
    person.remove(&volume).await;
    assert_eq!(guest.run(&["find", "/run/unmoor/mounts", "-mindepth", "1"]).await.unwrap(), "");
}
