//! Whole jobs on the node tier, driven by the example script.

use std::fs;
use std::os::unix::fs::{PermissionsExt, chown};
use std::path::Path;
use std::process::Output;

use unmoor_sandbox::write_image;

use super::*;

const IMAGE: &str = "localhost/unmoor:test";
const DRIVER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/run-job.sh");

async fn submit(site: &Site, name: &str, script: &str) -> Output {
    let file = site.home.scratch.path().join(name);
    fs::write(&file, script).unwrap();
    let kubectl = site.cluster.sandbox.kubectl();
    let tools = Path::new(kubectl.as_std().get_program()).parent().unwrap().display();
    let mut driver = tokio::process::Command::from(site.command(DRIVER));
    driver
        .env("PATH", format!("{tools}:/usr/bin:/bin"))
        .envs([("NAMESPACE", &*site.name), ("JOB_USER", "1000:1000")]);
    let running = driver.arg(name).arg(file).kill_on_drop(true).output();
    let output = tokio::time::timeout(std::time::Duration::from_secs(120), running).await;
    let job = site.admin.get(&workflow(&site.name, name, &[])).await;
    output.unwrap_or_else(|_| panic!("{name} hangs: {job:?}")).unwrap()
}

async fn run_job(site: &Site, name: &str, script: &str) -> String {
    let output = submit(site, name, script).await;
    assert!(output.status.success(), "{name}: {}{}", stdout(&output), stderr(&output));
    stdout(&output)
}

#[tokio::test]
async fn four_jobs_create_fill_read_and_destroy_persistent_storage() {
    if !Tier::Node.available() {
        return;
    }
    let mut site = Site::on(Cluster::start(Options { node: true, ..Options::default() }).await).await;
    site.start_agent();
    let folder = site.home.scratch.path();
    let [shared, image] = ["shared", "image.tar"].map(|name| folder.join(name));
    fs::create_dir_all(shared.join("locked")).and_then(|()| fs::write(shared.join("input"), "in")).unwrap();
    fs::set_permissions(folder, fs::Permissions::from_mode(0o711))
        .and_then(|()| chown(&shared, Some(1000), None))
        .unwrap();
    write_image(Path::new(BINARY), IMAGE, &image).unwrap();
    site.cluster.node.as_ref().unwrap().import(&image).unwrap();
    site.create(file_system(
        "home",
        json!({"hostPath": {"path": shared}, "namespaces": {&site.name: {"modes": ["ReadWriteMany"]}}}),
    ))
    .await;
    site.create(with(data_mover(IMAGE), json!({"spec": {"runDir": site.home.run_dir}}))).await;
    site.until(&storage_node(&site.home.node), |node| node["status"]["sparseSize"].is_string()).await;

    run_job(&site, "create", "#DW create_persistent type=xfs capacity=1GB name=my-db\n").await;
    let filling = r#"#DW persistentdw	name=my-db
#DW jobdw type=ext4 capacity=20MB name=tmp
#DW copy_in source=/shared/home/input destination=$DW_PERSISTENT_my-db/
#DW copy_out source=$DW_PERSISTENT_my_db/output destination=/shared/home/results/
#DW copy_out source=$DW_JOB_tmp destination=/shared/home/all-of-tmp
echo "$(cat "$DW_PERSISTENT_my_db/input") and out by $(id -u)" | tee "$DW_JOB_tmp/log" >"$DW_PERSISTENT_my_db/output"
"#;
    run_job(&site, "fill", filling).await;
    for copy in ["results/output", "all-of-tmp/log"] {
        assert_eq!(fs::read_to_string(shared.join(copy)).unwrap(), "in and out by 1000\n");
    }
    assert_says(
        run_job(&site, "read", "#DW persistentdw name=my-db\ncat $DW_PERSISTENT_my_db/output\n").await,
        "in and out by 1000",
    );
    run_job(&site, "destroy", "#DW destroy_persistent name=my-db\n").await;

    let failing = "#DW jobdw type=ext4 capacity=20MB name=tmp\n\
        #DW copy_out source=$DW_JOB_tmp/a destination=/shared/home/locked/\necho kept >$DW_JOB_tmp/a\n";
    assert_says(stderr(&submit(&site, "failing", failing).await), "Permission denied");
    let job = workflow(&site.name, "failing", &[]);
    site.error(&job, "ended as Failed").await;
    chown(shared.join("locked"), Some(1000), None).unwrap();
    site.remove(&site.admin.list(&movement(&site.name, "", "", ""), "").await.unwrap()[0]).await;
    site.admin.walk(&job, "Teardown").await.unwrap();
    assert_eq!(fs::read_to_string(shared.join("locked/a")).unwrap(), "kept\n");
    site.remove(&job).await;

    site.assert_node_is_empty().await;
    for kind in [job, movement(&site.name, "", "", ""), persistent_storage(&site.name, "")] {
        assert_eq!(site.admin.list(&kind, "").await.unwrap(), [Value::Null; 0]);
    }
}
