//! Jobs that get their storage.

use super::farm::*;

#[tokio::test]
async fn jobs_get_their_storage_on_every_node_and_leave_nothing() {
    let Some(farm) = Farm::start(json!({"userLimit": "2Gi"})).await else { return };
    // Only her second group lets alice read it.
    farm.root("mkdir /srv/in && echo in >/srv/in/input && chgrp -R physics /srv/in && chmod -R o= /srv/in")
        .await;
    tokio::join!(
        two_nodes(&farm),
        shared(&farm),
        array(&farm),
        persistent(&farm),
        refused(&farm),
        interactive(&farm)
    );
    farm.assert_nothing_is_left().await;
}

async fn two_nodes(farm: &Farm) {
    let script = [
        "#DW\tjobdw name=scratch \\",
        "#DW   capacity=300MiB type=xfs requires=copy-offload ",
        "#DW jobdw type=raw capacity=4MiB name=disk pool=wlm_pool",
        "#DW copy_in source=/srv/in/input destination=$DW_JOB_scratch/ profile=default",
        "#DW copy_out source=$DW_JOB_scratch/results destination=/home/alice/$(touch${IFS}hacked)'-%j/",
        "cd $DW_JOB_scratch",
        r#"srun sh -ec 'mkdir results; echo $(cat $DW_JOB_scratch/input) $(hostname) >results/a; [ -b $DW_JOB_disk ]; echo a >$DW_JOB_disk'"#,
    ];
    let id = farm.submit("--nodes=2", &script).await;
    assert_says(farm.ended(&id, "COMPLETED").await, "ExitCode=0:0");
    for node in Slurm::NODES {
        assert_eq!(
            farm.read(&format!("alice/$(touch${{IFS}}hacked)'-{id}/{node}/results/a")),
            format!("in {node}\n")
        );
    }
    assert!(!farm.root("ls /home/alice").await.contains(&format!("unmoor-{id}")));
}

async fn shared(farm: &Farm) {
    let script = [
        SHARED,
        "#DW copy_in source=/srv/in/input destination=$DW_JOB_common/",
        "#DW copy_out source=$DW_JOB_common/all destination=/home/alice/all",
        "cd $DW_JOB_common; stat -c '%U %a' .; mountpoint .",
        "srun sh -c 'cat input >$(hostname)'; cat node-1 node-2 >all",
        "mkdir -p closed/deep ~alice/precious; touch ~alice/precious/a; ln -s ~alice/precious link; chmod 0 closed",
    ];
    let output = farm.run("--nodes=2", &script).await;
    assert_eq!(output, "alice 700\n. is a mountpoint\n");
    assert_eq!((farm.read("alice/all"), farm.read("alice/precious/a")), ("in\nin\n".into(), "".into()));
}

async fn array(farm: &Farm) {
    let copy = "#DW copy_out source=$DW_JOB_scratch/a destination=/home/alice/task-%A-%a";
    let id =
        farm.submit("--array=1-3", &[LOCAL, copy, "echo $SLURM_ARRAY_TASK_ID >>$DW_JOB_scratch/a"]).await;
    for task in 1..=3 {
        farm.shows(&format!("{id}_{task}"), &["JobState=COMPLETED "]).await;
        assert_eq!(farm.read(&format!("alice/task-{id}-{task}")), format!("{task}\n"));
    }
}

async fn interactive(farm: &Farm) {
    let output =
        farm.as_user("alice", &format!("srun --bb='{LOCAL}' sh -c 'stat -f -c %T $DW_JOB_scratch'")).await;
    assert_eq!(succeeds(output), "ext2/ext3\n");
}

async fn persistent(farm: &Farm) {
    const BOTH: [&str; 2] = ["#DW persistentdw name=db", "#DW persistentdw name=set"];
    tokio::join!(
        farm.run("--nodelist=node-2", &["#DW create_persistent type=ext4 capacity=16MiB name=db", "true"]),
        farm.run("", &["#DW create_persistent type=lustre capacity=1GiB name=set profile=scratch", "true"]),
    );
    farm.run("", &[BOTH[0], BOTH[1], "hostname | tee $DW_PERSISTENT_db/a >$DW_PERSISTENT_set/a"]).await;
    let cancelled = async |user: &str, options: &str, directive: &str, says: &str| {
        let id = succeeds(farm.sbatch(user, options, &[directive, "true"]).await).trim().to_owned();
        assert_says(farm.ended(&id, "CANCELLED").await, says);
        assert_says(farm.read(&format!("{user}/unmoor-{id}.txt")), says);
    };
    let (local, shared, ..) = tokio::join!(
        farm.run("", &[BOTH[0], "cat $DW_PERSISTENT_db/a"]),
        farm.run("--nodes=2", &[BOTH[1], "srun cat $DW_PERSISTENT_set/a"]),
        cancelled("bob", "", BOTH[0], "belongs to user 4001"),
        cancelled("bob", "", "#DW destroy_persistent name=set", "belongs to user 4001"),
        cancelled(
            "alice",
            "--nodes=2",
            BOTH[0],
            "2 of its partition's nodes to have the persistent storage db"
        ),
        cancelled(
            "alice",
            "",
            "#DW create_persistent type=lustre capacity=1GiB name=more profile=scratch",
            "may have 2.0 GiB"
        ),
        cancelled(
            "alice",
            "",
            "#DW jobdw type=xfs capacity=900TiB name=ab",
            "no StorageNode can hold 900.0 TiB"
        ),
    );
    assert_eq!((&*local, &*shared), ("node-2\n", "node-2\nnode-2\n"));
    let listed =
        async |user: &str| succeeds(farm.as_user(user, &format!("scontrol show bbstat {user}")).await);
    assert!(listed("alice").await.lines().any(|line| line.starts_with("db ") && line.contains("node-2")));
    assert!(!listed("bob").await.contains("db "));
    tokio::join!(farm.destroy("db"), farm.destroy("set"));
}

async fn refused(farm: &Farm) {
    for (lines, says) in [
        (["#SBATCH -N1", "#DW jobdw type=xfs capacity=lots name=ab"], "line 3: capacity=lots"),
        ([LOCAL, "#DW copy_in source=/srv/in destinaton=/a"], "line 3: copy_in has no key \"destinaton\""),
        (
            [LOCAL, "#DW copy_in source=/srv/in destination=$DW_JOB_other"],
            "line 3: the destination $DW_JOB_other needs",
        ),
        (["set -e", LOCAL], "line 3: a directive starts its line with #DW, and comes before"),
        (["#DW jobdw type=gfs2 capacity=1GB name=ab", "true"], "line 2: type gfs2 is not supported"),
    ] {
        fails(farm.sbatch("alice", "", &lines).await, says);
    }
}
