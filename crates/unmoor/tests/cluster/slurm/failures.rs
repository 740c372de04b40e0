//! Copies that fail, nodes that are full, and nodes that die.

use super::farm::*;

#[tokio::test]
async fn results_that_were_not_copied_out_are_fetched_by_a_later_job() {
    let Some(farm) = &Farm::start(json!({"wait": "10s"})).await else { return };
    farm.root("mkdir /srv/locked; install -d -o alice /run/elsewhere").await;
    let fetched = async |storage: &str, name: &str, folder: &str| {
        let copy = format!("#DW copy_out source=$DW_JOB_{name}/result destination=/srv/locked/a");
        let work = format!("srun sh -c 'echo saved >$DW_JOB_{name}/result'");
        let id = farm.submit(&format!("--nodes=2 --output={folder}/%j.log"), &[storage, &copy, &work]).await;
        assert_says(farm.ended(&id, "COMPLETED").await, "Permission denied");
        // No worker mounts the second folder.
        if folder == "/run/elsewhere" {
            farm.root("unmoor job sweep").await;
        }
        let note = farm.root(&format!("find {folder}/unmoor-{id}.txt -user alice -exec cat {{}} +")).await;
        assert_says(&note, "Permission denied");
        let kept = farm.kept(&note);
        assert_says(farm.root("scontrol show bbstat alice").await, &kept);
        let copy = format!("#DW copy_out source=$DW_PERSISTENT_{kept}/result destination=/home/alice/{name}");
        farm.run("", &[&format!("#DW persistentdw name={kept}"), &copy, "true"]).await;
        farm.destroy(&kept).await;
    };
    let missing_input = async {
        let id = farm
            .submit("", &[LOCAL, "#DW copy_in source=/srv/none destination=$DW_JOB_scratch/", "touch ran"])
            .await;
        assert_says(farm.ended(&id, "CANCELLED").await, "No such file");
        assert_says(farm.read(&format!("alice/unmoor-{id}.txt")), "/srv/none");
    };
    let requeued = async {
        let copy = "#DW copy_out source=$DW_JOB_scratch/final destination=/home/alice/final";
        let id = farm.submit("", &[LOCAL, copy, WAITING, "echo done >$DW_JOB_scratch/final"]).await;
        farm.started(&id).await;
        farm.root(&format!("rm /home/alice/started-{id}; scontrol requeue {id}")).await;
        farm.started(&id).await;
        farm.root(&format!("touch /home/alice/go-{id}")).await;
        farm.ended(&id, "COMPLETED").await;
        assert_eq!(farm.read("alice/final"), "done\n");
        farm.destroy(&farm.kept(&farm.read(&format!("alice/unmoor-{id}.txt")))).await;
    };
    let heterogeneous = async {
        let id = farm
            .submit(
                "",
                &["#SBATCH -N1", "#SBATCH hetjob", "#DW jobdw type=xfs capacity=900TiB name=ab", "true"],
            )
            .await;
        assert_says(farm.ended(&id, "CANCELLED").await, "no StorageNode can hold");
        assert_says(farm.read(&format!("alice/unmoor-{id}+1.txt")), "no StorageNode can hold");
    };
    tokio::join!(
        requeued,
        heterogeneous,
        fetched(LOCAL, "scratch", "/home/alice"),
        fetched(SHARED, "common", "/run/elsewhere"),
        missing_input
    );
    for copy in ["scratch/node-1/result", "scratch/node-2/result", "common"] {
        assert_eq!(farm.read(&format!("alice/{copy}")), "saved\n");
    }
    assert!(!farm.root("ls /home/alice").await.contains("ran\n"));
    farm.assert_nothing_is_left().await;
}

#[tokio::test]
async fn a_full_node_requeues_the_job_and_a_dead_one_costs_only_its_part() {
    let Some(farm) = &Farm::start(json!({"wait": "5s"})).await else { return };
    let (person, health) = (&farm.person, "SLURMD_NODENAME=node-2 /etc/slurm/health-check.sh");
    // A sparse file is promised its room, and takes none.
    let node = person.until(&storage_node("node-2"), |node| node["status"]["sparseSize"].is_string()).await;
    person.create(local_class("local", json!({}))).await;
    let filler = person
        .create(local_volume(
            "filler",
            "node-2",
            "local",
            with(
                sparse("16Mi"),
                json!({"mode": "Block", "sparseLoopDevice": {"size": node["status"]["sparseFree"]}}),
            ),
        ))
        .await;
    person.phase(&filler, "Available").await;
    person.until(&node, |now| now["status"]["sparseFree"] != node["status"]["sparseFree"]).await;
    let id = farm
        .submit("--nodes=2", &["#DW jobdw type=ext4 capacity=64MiB name=scratch", COPY_OUT, WAITING])
        .await;
    farm.shows(&id, &["JobState=CONFIGURING", "StorageNode node-2: has no room for 64.0 MiB"]).await;
    assert_eq!(farm.slurm.agents[0].traces(), [""; 0]);
    farm.shows(&id, &["JobState=PENDING", "unmoor: requeued: after 5 s"]).await;
    person.remove(&filler).await;
    farm.started(&id).await;

    farm.on("node-2", health).await;
    farm.slurm.stop("node-2", "agent", "TERM").await.unwrap();
    let down = farm.slurm.run("node-2", "unmoor job health --wait 0s --drain node-2").await.unwrap();
    assert_eq!(down.status.code(), Some(4));
    assert_eq!(farm.root("sinfo -h -R -o '%N %E'").await, "node-2 unmoor: the storage agent is down\n");
    farm.root(&format!("touch /home/alice/go-{id}")).await;
    assert_says(farm.ended(&id, "COMPLETED").await, "node-2");
    assert_eq!(farm.read(&format!("alice/out-{id}/node-1/result")), "node-1\n");
    assert_eq!(farm.slurm.agents[0].traces(), [""; 0]);
    let note = farm.read(&format!("alice/unmoor-{id}.txt"));
    assert_says(&note, "the agent of node node-2 is down");

    farm.slurm.start_agent("node-2").await.unwrap();
    farm.on("node-2", health).await;
    let kept = farm.kept(&note);
    let reading = format!("cat $DW_PERSISTENT_{}/result", kept.replace('-', "_"));
    assert_eq!(farm.run("", &[&format!("#DW persistentdw name={kept}"), &reading]).await, "node-2\n");
    farm.destroy(&kept).await;
    farm.assert_nothing_is_left().await;
}

#[tokio::test]
async fn a_shared_folder_holds_its_file_system_is_never_removed_in_use_and_goes_with_its_namespace() {
    let Some(farm) = &Farm::start(json!({})).await else { return };
    let (person, shared) = (&farm.person, file_system("scratch", json!({})));
    let create =
        |name: &str| format!("#DW create_persistent type=lustre capacity=1GiB name={name} profile=scratch");
    for name in ["erased", "kept"] {
        farm.run("", &[&create(name), "true"]).await;
    }
    person.patch(&persistent_storage(Slurm::NAMESPACE, "kept"), annotating("keep", Some("true"))).await;
    let id = farm.submit("--nodelist=node-1", &[LOCAL, SHARED, "echo a >$DW_JOB_common/a", WAITING]).await;
    farm.started(&id).await;
    let path = format!("/run/unmoor/mounts/slurm/job-{id}/job/common");
    farm.on(
        "node-1",
        &format!("cd {path}; setsid sleep infinity >/dev/null 2>&1 & echo $! >/run/site/stray-node-1.pid"),
    )
    .await;

    person.delete(&shared).await;
    person.blocked(&shared, "InUse", "has a folder on this file system").await;
    person.delete(&namespace(Slurm::NAMESPACE)).await;
    person.blocked(&farm.workflow(&id), "DeviceBusy", "sleep").await;
    assert_eq!(farm.root("cat /srv/unmoor-scratch/*/common/a").await, "a\n");
    farm.slurm.stop("node-1", "stray", "KILL").await.unwrap();
    for gone in [farm.workflow(&id), persistent_storage(Slurm::NAMESPACE, "erased")] {
        person.gone(&gone).await;
    }
    farm.until_prints("cd /srv/unmoor-scratch; echo left: $(ls -d */* | cut -d/ -f2).", &["left: kept."])
        .await;
    assert_says(
        person.told(&person.now(&shared).await, "Retained").await,
        "has left its folder unmoor-scratch/job-",
    );
}

#[tokio::test]
async fn a_job_that_met_broken_settings_runs_once_they_are_mended_and_a_held_one_stays() {
    let Some(farm) = &Farm::start(json!({"wait": "1s"})).await else { return };
    let (id, held) =
        (farm.submit("--hold", &[LOCAL, "true"]).await, farm.submit("--hold", &[LOCAL, "true"]).await);
    farm.root(&format!(
        "cd /etc/unmoor; cp jobs.yaml good; echo 'wiat: 1s' >jobs.yaml; scontrol release {id}"
    ))
    .await;
    farm.until_prints(
        &format!("squeue -j {id} -o '%Q %r'"),
        &["0 burst_buffer/lua: ", "teardown: cannot use the settings"],
    )
    .await;
    farm.root("mv /etc/unmoor/good /etc/unmoor/jobs.yaml").await;
    farm.until_prints(&format!("unmoor job sweep; scontrol show job {id}"), &["JobState=COMPLETED "]).await;
    farm.ended(&id, "COMPLETED").await;
    farm.shows(&held, &["JobState=PENDING", "JobHeldUser"]).await;
    farm.root(&format!("scancel {held}")).await;
    farm.assert_nothing_is_left().await;
}
