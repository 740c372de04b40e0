use std::net::TcpListener;
use std::time::{SystemTime, UNIX_EPOCH};

use unmoor_sandbox::{Guest, Tier};

use crate::support::{eventually, shared};

async fn shell(guest: &Guest, script: &str) -> String {
    guest.run(&["sh", "-ec", script]).await.unwrap()
}

#[tokio::test]
async fn a_guest_reaches_only_the_api_server_and_keeps_lvm_across_a_power_cut() {
    if !Tier::Guest.available() {
        return;
    }
    let sandbox = shared().await;
    let mut guest = Guest::start(sandbox, &[64 << 20, 32 << 20]).await.unwrap();
    assert_eq!(guest.run(&["printf", "%s|", "it's $HOME", ""]).await.unwrap(), "it's $HOME||");
    let error = guest.run(&["touch", &format!("{}/new", sandbox.dir().display())]).await.unwrap_err();
    assert!(error.to_string().contains("Read-only file system"), "{error}");
    let now = || SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_secs();
    let (before, clock, after) = (now(), shell(&guest, "date +%s").await, now());
    assert!((before - 2..=after + 2).contains(&clock.trim().parse().unwrap()), "{before} {clock}");

    // The kubeconfig is newer than the boot.
    let kubeconfig = sandbox.kubeconfig_for("default", "default").await.unwrap();
    let kubectl = sandbox.kubectl().as_std().get_program().to_str().unwrap().to_owned();
    let ask = [&*kubectl, "--kubeconfig", kubeconfig.to_str().unwrap(), "get", "--raw", "/readyz"];
    assert_eq!(guest.run(&ask).await.unwrap(), "ok");
    // An unrestricted guest finds the host's loopback at this address.
    let bystander = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = bystander.local_addr().unwrap().port().to_string();
    guest.run(&["busybox", "nc", "-w", "1", "10.0.2.2", &port]).await.unwrap_err();

    shell(&guest, "modprobe -a xfs nfsv4 nfsd; losetup --find").await;
    let (first, state) = (guest.disk(0), Guest::STATE);
    let fill = format!(
        "vgcreate group {}; lvcreate -L 16m -n data group; mkfs.ext4 -q /dev/group/data
        mount /dev/group/data /mnt; echo on lvm >/mnt/file; echo in state >{state}/file; touch /run/file; sync",
        first.display()
    );
    shell(&guest, &fill).await;
    guest.spawn("daemon", &["sh", "-c", "echo started >&2; exec sleep 600"]).unwrap();
    eventually("the daemon's log", async || guest.log("daemon") == "started\n").await;

    guest.reboot_with_disks_swapped().await.unwrap();
    assert_eq!(guest.disk(1), first);
    let serial = format!("cat /sys/block/{}/serial", guest.disk(0).file_name().unwrap().display());
    assert_eq!(shell(&guest, &serial).await, Guest::serial(0));
    let read = format!(
        "test ! -e /run/file; vgchange -ay group >&2; mount /dev/group/data /mnt; cat /mnt/file {state}/file"
    );
    assert_eq!(shell(&guest, &read).await, "on lvm\nin state\n");
}
