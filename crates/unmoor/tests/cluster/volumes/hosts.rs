//! Nodes and installations that differ from the agent's own build.

use std::path::PathBuf;

use unmoor_sandbox::Signal;

use super::site::*;

#[tokio::test]
async fn an_old_kernel_gets_a_file_system_without_the_features_that_it_lacks() {
    let Some(mut site) = Site::without_agent().await else { return };
    let mut on_old_kernel = site.command("setarch");
    on_old_kernel.args(["--uname-2.6", BINARY]);
    site.agent = Some(site.home.start(on_old_kernel, &site.home.kubeconfig).unwrap());
    let parameters = json!({"fsType": "xfs", "mkfsOptions": r#"["-m", "reflink=1"]"#});
    let class = site.create(local_class(&format!("{}-xfs", site.name), parameters)).await;
    let xfs = site.available("xfs", with(sparse("300Mi"), json!({"storageClassName": name(&class)}))).await;
    let features = run("xfs_db", &["-r", "-c", "version"], &site.home.link(uid(&xfs)));
    assert!(
        features.contains("REFLINK") && !features.contains("BIGTIME") && !features.contains("INOBTCNT"),
        "{features}"
    );
    let ext4 = site.available("ext4", small(json!({}))).await;
    let features = run("dumpe2fs", &["-h"], &site.home.link(uid(&ext4)));
    assert!(!features.contains("orphan_file") && !features.contains("metadata_csum_seed"), "{features}");
}

#[tokio::test]
async fn a_volume_is_available_only_if_the_kernel_mounts_it() {
    let Some(site) = Site::new().await else { return };
    let (disk, folder) = (site.disk("disk"), site.home.scratch.path().join("tried"));
    std::fs::create_dir(&folder).unwrap();
    // Which of these mount depends on how the kernel was built.
    for (number, options) in
        [["-b", "65536"], ["-O", "casefold"], ["-O", "project,quota"], ["-m", "0"]].iter().enumerate()
    {
        run("mkfs.ext4", &[&["-q", "-F"], &options[..]].concat(), &disk);
        let mounts =
            std::process::Command::new("mount").args([&disk, &folder]).output().unwrap().status.success();
        let class = format!("{}-{number}", site.name);
        site.create(local_class(&class, json!({"mkfsOptions": json!(options).to_string()}))).await;
        let volume = site.create(site.volume("v", small(json!({"storageClassName": class})))).await;
        if mounts {
            run("umount", &[], &folder);
            site.phase(&volume, "Available").await;
        } else {
            site.failed(&volume, "DeviceError", "does not mount the new ext4 file system").await;
        }
        site.delete(&volume).await;
        site.assert_nothing_is_left_of(&volume).await;
    }
}

#[tokio::test]
async fn an_agent_refuses_other_folders_while_that_would_lose_a_volume() {
    let Some(mut site) = Site::new().await else { return };
    let (volume, node) = (site.available("v", small(json!({}))).await, storage_node(&site.name));
    site.until(&node, |node| node["status"]["stateDir"].is_string()).await;
    site.stop_agent(Signal::Term).await;
    let (state, run, link) =
        (site.home.state_dir.clone(), site.home.run_dir.clone(), site.home.link(uid(&volume)));
    let other = |name: &str| -> PathBuf { state.with_file_name(name) };
    for (folders, says) in
        [((other("state2"), run.clone()), "stateDir"), ((state.clone(), other("run2")), "runDir")]
    {
        (site.home.state_dir, site.home.run_dir) = folders;
        site.start_agent();
        assert_eq!(site.agent.as_ref().unwrap().wait().await, 1);
        assert_says(site.agent.as_ref().unwrap().log_tail(), says);
        site.blocked(&volume, "AgentUnreachable", says).await;
        assert!(link.exists());
    }

    std::fs::rename(&state, other("moved")).unwrap();
    (site.home.state_dir, site.home.run_dir) = (other("moved"), run);
    site.start_agent();
    site.until(&node, |node| condition(&node["status"], "Ready")["status"] == "True").await;
    site.delete(&volume).await;
    site.assert_nothing_is_left_of(&volume).await;
}

#[tokio::test]
async fn an_agent_that_cannot_write_its_lease_says_why() {
    let Some(mut site) = Site::without_agent().await else { return };
    let mut astray = site.command(BINARY);
    astray.env("UNMOOR_NAMESPACE", "default");
    site.agent = Some(site.home.start(astray, &site.home.kubeconfig).unwrap());
    let volume = site.create(site.volume("v", small(json!({})))).await;
    let told = site.blocked(&volume, "AgentUnreachable", "cannot write the Lease default/unmoor-agent").await;
    assert_says(&told["status"]["blockers"], "forbidden");
    site.restart_agent().await;
    site.until(&storage_node(&site.name), |node| node["status"]["agentTrouble"].is_null()).await;
}
