//! Commands that are cut short, or run again.

use unmoor_sandbox::proxy::{Fault, Proxy, Request, Target, When};

use super::bin::*;

/// Kills a command once the API server has taken this write.
pub async fn cut_short(bin: &Bin, line: &str, method: &'static str, resource: &'static str) {
    let sandbox = &bin.cluster.sandbox;
    let proxy = Proxy::start(sandbox, sandbox.kubeconfig()).await.unwrap();
    let is_it = move |it: &Request| it.method == method && it.resource == resource;
    let trap = proxy.inject(Target::write(is_it), When::After, Fault::Hold);
    let mut unmoor = tokio::process::Command::from(sandbox.command(BINARY));
    let mut child = unmoor.env("KUBECONFIG", proxy.kubeconfig()).args(line.split(' ')).spawn().unwrap();
    trap.reached().await;
    child.kill().await.unwrap();
}

#[tokio::test]
async fn a_claim_that_a_restore_has_made_under_another_name_holds_the_purge() {
    let bin = Bin::new(Some("1h")).await;
    let (ns, disk) = (&bin.name, bin.covered("data", "data").await);
    bin.throw_away(&disk).await;
    let restore = format!("restore pvc/data -n {ns} --to {ns}-audit/copy");
    cut_short(&bin, &restore, "POST", "persistentvolumeclaims").await;
    fails(bin.unmoor("trash purge pvc/data --yes").await, &format!("{ns}-audit/copy names it"));
    bin.assert_retained(&disk).await;
    for _ in 0..2 {
        assert_says(succeeds(bin.cluster.unmoor(&restore).await), "is bound to");
    }
    fails(bin.cluster.unmoor(&restore.replace("pvc/data", "pvc/typo")).await, "the trash holds no claim");
}

#[tokio::test]
async fn a_restore_that_is_run_again_succeeds_once_every_claim_is_bound() {
    let bin = Bin::new(Some("1h")).await;
    let (ns, disk) = (&bin.name, bin.covered("data", "data").await);
    bin.throw_away(&disk).await;
    let (whole, volume) = (format!("restore namespace/{ns} --yes"), name(&disk.volume));
    cut_short(&bin, &whole, "PATCH", "persistentvolumes").await;
    for line in [
        &whole,
        &whole,
        "restore pvc/data",
        &format!("restore pv/{volume}"),
        &format!("restore pvc/data --volume {volume}"),
    ] {
        assert_says(succeeds(bin.unmoor(line).await), "is bound to");
        assert_eq!(bin.now(&from_backup(disk.claim.clone())).await["status"]["phase"], "Bound");
    }
    fails(bin.unmoor("restore pvc/other").await, "the trash holds no claim");
}

#[tokio::test]
async fn an_uninstall_that_is_run_again_still_lists_the_trash() {
    let bin = Bin::on(own_cluster().await, Some("1h"), "Delete").await;
    let disk = bin.covered("data", "data").await;
    bin.throw_away(&disk).await;
    cut_short(&bin, "uninstall --yes", "DELETE", "customresourcedefinitions").await;
    assert_says(succeeds(bin.cluster.unmoor("uninstall --yes").await), name(&disk.volume));
    bin.assert_retained(&disk).await;
}
