//! Jobs that are cancelled or requeued, and a slurmctld that stops.

use super::farm::*;

const SCRIPT: [&str; 4] = [LOCAL, SHARED, COPY_OUT, WAITING];

fn assert_copied_out(farm: &Farm, id: &str) {
    for node in Slurm::NODES {
        assert_eq!(farm.read(&format!("alice/out-{id}/{node}/result")), format!("{node}\n"));
    }
}

async fn running(farm: &Farm, options: &str) -> String {
    let id = farm.submit(&format!("--nodes=2 {options}"), &SCRIPT).await;
    farm.started(&id).await;
    id
}

/// While the workers stand still, so does each job at its next copy.
async fn signal_workers(farm: &Farm, signal: &str) {
    farm.root(&format!("kill -s {signal} $(cat /run/site/worker-*.pid)")).await;
}

async fn until_copying_in(farm: &Farm, id: &str, state: &str) {
    let (job, is_it) = (farm.workflow(id), |found: &Value| {
        found["status"]["state"] == state && found["status"]["blockers"].to_string().contains("Copying")
    });
    farm.person.until(&job, is_it).await;
}

/// One job in each state that a hook waits in.
async fn held_in_each_state(farm: &Farm) -> [String; 4] {
    let staging_out = running(farm, "").await;
    signal_workers(farm, "STOP").await;
    farm.root(&format!("touch /home/alice/go-{staging_out} /srv/input")).await;
    until_copying_in(farm, &staging_out, "DataOut").await;
    // One at a time: in Slurm 22.05 a hook can inherit another's pipe, and then holds that one up while it runs.
    let held = async |state: &str, options: &str, lines: &[&str]| {
        let id = farm.submit(options, lines).await;
        until_copying_in(farm, &id, state).await;
        id
    };
    let setting_up = held("Setup", "", &[SHARED, "true"]).await;
    let staging_in =
        held("DataIn", "", &["#DW copy_in source=/srv/input destination=/home/alice/in-%j", "true"]).await;
    let copy = "#DW copy_in source=/srv/input destination=$DW_JOB_scratch/";
    let starting = held("PreRun", "--nodes=2", &[LOCAL, copy, "ls $DW_JOB_scratch/input"]).await;
    [setting_up, staging_in, starting, staging_out]
}

#[tokio::test]
async fn a_cancel_in_each_state_a_time_limit_and_a_requeue_leave_nothing() {
    let Some(farm) = &Farm::start(json!({})).await else { return };
    let cancel = async |options: &str, id: &str| {
        succeeds(farm.as_user("alice", &format!("scancel {options} {id}")).await)
    };
    let timed_out = running(farm, "--time=1").await;

    let [setting_up, staging_in, starting, staging_out] = held_in_each_state(farm).await;
    farm.shows(&starting, &["JobState=CONFIGURING", "AdminComment=unmoor: waits for DataMovement"]).await;
    farm.shows(&staging_in, &["JobState=PENDING", "AdminComment=unmoor: waits for DataMovement"]).await;
    assert_says(farm.root("scontrol show bbstat alice").await, "DataOut…");
    for id in [&setting_up, &staging_in, &starting, &staging_out] {
        farm.as_user("alice", &format!("scancel {id}")).await;
    }
    signal_workers(farm, "CONT").await;
    for id in [&setting_up, &staging_in, &starting] {
        farm.ended(id, "CANCELLED").await;
    }
    farm.ended(&staging_out, "COMPLETED").await;
    assert_copied_out(farm, &staging_out);

    let before_it_runs = async {
        let held = farm.submit("--hold", &SCRIPT).await;
        // It is staged, and cannot start beside the job that is running.
        let staged = farm.submit("--nodes=2 --exclusive", &[SHARED, "true"]).await;
        farm.shows(&staged, &["BurstBufferState=staged-in"]).await;
        for id in [held, staged] {
            cancel("", &id).await;
            farm.ended(&id, "CANCELLED").await;
        }
    };
    before_it_runs.await;
    let while_it_runs = async |options: &str| {
        let id = running(farm, "").await;
        cancel(options, &id).await;
        farm.ended(&id, "CANCELLED").await;
        id
    };
    let requeued = async {
        let id = running(farm, "").await;
        farm.root(&format!("rm /home/alice/started-{id}; scontrol requeue {id}")).await;
        farm.started(&id).await;
        assert_copied_out(farm, &id);
        farm.root(&format!("rm -r /home/alice/out-{id}; touch /home/alice/go-{id}")).await;
        assert_says(farm.ended(&id, "COMPLETED").await, "Restarts=1");
        id
    };
    let (cancelled, hurried, requeued, _) = tokio::join!(
        while_it_runs(""),
        while_it_runs("--hurry"),
        requeued,
        farm.ended(&timed_out, "TIMEOUT")
    );
    [&cancelled, &requeued, &timed_out].into_iter().for_each(|id| assert_copied_out(farm, id));
    assert!(!farm.root("ls /home/alice").await.contains(&format!("out-{hurried}\n")));
    farm.assert_nothing_is_left().await;
}

#[tokio::test]
async fn jobs_in_each_state_outlast_a_restart_of_slurmctld() {
    let Some(farm) = &Farm::start(json!({})).await else { return };
    let runs = running(farm, "").await;
    let [setting_up, staging_in, starting, staging_out] = held_in_each_state(farm).await;
    let sweep = r#"sed 's/{/{"prefix": "other", /' /etc/unmoor/jobs.yaml >/run/other; unmoor job --config /run/other sweep --grace 0s"#;
    assert_eq!(farm.root(sweep).await, "", "it sees no workflow of theirs, but their hooks are alive");
    farm.slurm.stop("head", "slurmctld", "TERM").await.unwrap();
    farm.slurm.start_slurmctld().await.unwrap();
    signal_workers(farm, "CONT").await;
    farm.root(&format!("touch /home/alice/go-{runs}")).await;
    for id in [&runs, &staging_out, &starting, &setting_up, &staging_in] {
        assert_says(farm.ended(id, "COMPLETED").await, "ExitCode=0:0");
    }
    [&runs, &staging_out].into_iter().for_each(|id| assert_copied_out(farm, id));
    farm.assert_nothing_is_left().await;
}

#[tokio::test]
async fn the_sweep_cleans_up_after_slurmctld_is_killed() {
    let Some(farm) = &Farm::start(json!({})).await else { return };
    let sweep = async || {
        farm.root("setpriv --reuid slurm --regid slurm --clear-groups unmoor job sweep --grace 0s").await
    };
    let runs = running(farm, "").await;
    let [setting_up, staging_in, starting, staging_out] = held_in_each_state(farm).await;
    farm.root(&format!("scontrol update job={runs} comment=all-are-saved")).await;
    farm.slurm.until("grep -q all-are-saved /run/site/state/job_state").await.unwrap();
    farm.slurm.stop("head", "slurmctld", "KILL").await.unwrap();
    // As in a crash of its machine, the hooks go too, and the plugin's own state was not saved.
    farm.root("pkill -KILL -u slurm; rm -f /run/site/state/burst_buffer_lua_state*").await;
    fails(farm.slurm.run("head", "timeout 60 unmoor job sweep").await.unwrap(), "scontrol failed");
    farm.slurm.start_slurmctld().await.unwrap();
    signal_workers(farm, "CONT").await;
    fails(farm.as_user("alice", "unmoor job sweep").await, "only root and the SlurmUser");
    assert!(!sweep().await.contains(&format!("job-{runs}:")));
    farm.until_prints("unmoor job sweep --grace 0s; ls /home/alice", &[&format!("out-{staging_out}\n")])
        .await;
    for id in [&starting, &setting_up, &staging_in] {
        farm.until_prints(
            &format!("unmoor job sweep --grace 0s; scontrol show job {id}"),
            &["JobState=COMPLETED "],
        )
        .await;
    }
    assert_copied_out(farm, &staging_out);

    farm.slurm.stop("head", "slurmctld", "KILL").await.unwrap();
    farm.root("pkill -KILL -u slurm; pkill -KILL -u alice; rm /run/site/state/job_state*; echo FirstJobId=100 >>/etc/slurm/slurm.conf").await;
    farm.slurm.start_slurmctld().await.unwrap();
    assert_says(
        farm.root("unmoor job sweep --dry-run").await,
        &format!("would end job-{runs}: its job is forgotten"),
    );
    assert_says(sweep().await, &format!("ended job-{runs}: its job is forgotten"));
    let kept = farm.kept(&farm.read(&format!("alice/unmoor-{runs}.txt")));
    let variable = format!("$DW_PERSISTENT_{}", kept.replace('-', "_"));
    let output = farm
        .run(
            "--nodes=2",
            &[&format!("#DW persistentdw name={kept}"), &format!("srun cat {variable}/result | sort")],
        )
        .await;
    assert_eq!(output, "node-1\nnode-2\n");
    farm.destroy(&kept).await;
    farm.assert_nothing_is_left().await;
}

#[tokio::test]
async fn jobs_outlast_a_cluster_that_is_away_and_a_cancel_meanwhile_erases_no_results() {
    let Some(farm) = &Farm::start(json!({"wait": "3s"})).await else { return };
    let requeued = running(farm, "").await;
    let starting = farm.submit("--nodes=2 --exclusive", &[LOCAL, "true"]).await;
    farm.shows(&starting, &["BurstBufferState=staged-in"]).await;
    farm.root("mv /etc/unmoor/kubeconfig /etc/unmoor/away").await;
    farm.root(&format!("scontrol requeue {requeued}")).await;
    farm.shows(&starting, &["JobState=PENDING", "cannot use the kubeconfig"]).await;
    farm.root(&format!("scancel {requeued}; mv /etc/unmoor/away /etc/unmoor/kubeconfig")).await;
    farm.ended(&starting, "COMPLETED").await;
    farm.until_prints(
        &format!("unmoor job sweep --grace 0s; unmoor job list | grep -c ^job-{requeued}"),
        &["0\n"],
    )
    .await;
    let files = farm.root("ls /home/alice").await;
    if files.contains(&format!("unmoor-{requeued}.txt")) {
        farm.destroy(&farm.kept(&farm.read(&format!("alice/unmoor-{requeued}.txt")))).await;
    } else {
        assert_copied_out(farm, &requeued);
    }
    farm.assert_nothing_is_left().await;
}

#[tokio::test]
async fn a_stage_in_that_slurm_ends_at_its_time_limit_stays_held_and_says_so() {
    let Some(farm) = &Farm::start(json!({"wait": "1s"})).await else { return };
    farm.root("echo StageInTimeout=3 >>/etc/slurm/burst_buffer.conf; touch /srv/input").await;
    farm.slurm.stop("head", "slurmctld", "TERM").await.unwrap();
    farm.slurm.start_slurmctld().await.unwrap();
    signal_workers(farm, "STOP").await;
    let id = farm.submit("", &["#DW copy_in source=/srv/input destination=/home/alice/in", "true"]).await;
    farm.until_prints(&format!("squeue -j {id} -o '%Q %r'"), &["0 burst_buffer/lua: "]).await;
    signal_workers(farm, "CONT").await;
    let sweep = format!("unmoor job sweep; scontrol show job {id}");
    farm.until_prints(&sweep, &["Priority=0 ", "took longer than Slurm allows"]).await;
    farm.root(&format!("scontrol release {id}")).await;
    farm.ended(&id, "COMPLETED").await;
    farm.assert_nothing_is_left().await;
}
