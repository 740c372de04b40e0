//! The copy engine on a real NFS mount, in the guest.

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

#[tokio::test]
async fn copies_onto_within_and_from_nfs_are_identical() {
    if !Tier::Guest.available() {
        return;
    }
    let guest = Guest::start(&Cluster::shared().await.sandbox, &[]).await.unwrap();
    let printed = guest
        .run(&["sh", "-exc", &format!("exec 3>&1 1>&2\n{} >&3", SCRIPT.trim_end()), BINARY])
        .await
        .unwrap();
    assert_eq!(printed, "nfs\n");
}
