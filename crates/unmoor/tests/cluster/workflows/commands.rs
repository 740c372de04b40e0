//! `unmoor job`, as a scheduler other than Slurm calls it.

use std::fs;
use std::process::Output;

use super::*;

struct Scheduler(Site);

impl Scheduler {
    async fn new() -> Option<Scheduler> {
        let site = Site::with_room().await?;
        let settings =
            json!({"namespace": site.name, "runDir": site.home.run_dir, "nodeNames": {"CN1": site.name}});
        fs::write(site.home.scratch.path().join("settings"), settings.to_string()).unwrap();
        fs::write(site.home.scratch.path().join("script"), format!("#!/bin/sh\r\n#DW\t{SCRATCH}\r\n"))
            .unwrap();
        Some(Scheduler(site))
    }

    async fn call(&self, line: &str) -> Output {
        let mut unmoor = tokio::process::Command::from(self.0.cluster.sandbox.command(BINARY));
        unmoor
            .args(["job", "--config=settings"])
            .args(line.split(' '))
            .current_dir(self.0.home.scratch.path());
        unmoor.output().await.unwrap()
    }
}

#[tokio::test]
async fn each_step_can_be_repeated_and_called_late_and_the_path_is_known_from_the_start() {
    let Some(scheduler) = Scheduler::new().await else { return };
    let (site, call) = (&scheduler.0, async |line: &str| succeeds(scheduler.call(line).await));
    let (prepare, start) = ("prepare 7 script --uid 1000 --gid 1000", "start 7 --nodes CN1");
    let path = format!("{}/mounts/{}/job-7/job/my-scratch", site.home.run_dir.display(), site.name);
    assert_says(
        call("paths 7 script --server=https://127.0.0.1:1").await,
        &format!("DW_JOB_my_scratch={path}\n"),
    );
    let proposed = site.walked(site.job("job-7", &[SCRATCH]), "Proposal").await;
    assert_eq!(proposed["status"]["env"]["DW_JOB_my_scratch"], path);
    site.remove(&proposed).await;

    tokio::join!(call(prepare), call(prepare));
    tokio::join!(call(start), call(start), call(prepare));
    fs::write(format!("{path}/file"), "").unwrap();
    assert_eq!(scheduler.call("start 7 --nodes other").await.status.code(), Some(3));
    fails(scheduler.call("prepare 7 script --uid 1001 --gid 1000").await, "is another job's");
    fails(scheduler.call("--scheduler other end 7").await, "is a job of unmoor");
    for line in ["finish 7", start, prepare, "finish 7", "end 7", "end 7 --hurry", "finish 7"] {
        call(line).await;
    }
    assert_eq!(scheduler.call(start).await.status.code(), Some(3), "no job may run without its storage");
    site.assert_node_is_empty().await;
}

#[tokio::test]
async fn a_job_has_run_only_once_start_has_succeeded() {
    let Some(scheduler) = Scheduler::new().await else { return };
    let (site, call) = (&scheduler.0, async |line: &str| succeeds(scheduler.call(line).await));
    let finished = async || {
        call("finish 7").await;
        site.now(&site.job("job-7", &[])).await["status"]["state"].take()
    };
    call("prepare 7 script --uid 1000 --gid 1000").await;
    let file = site.home.scratch.path().join("settings");
    let settings = fs::read_to_string(&file).unwrap();
    fs::write(&file, with(settings.parse().unwrap(), json!({"runDir": "/elsewhere"})).to_string()).unwrap();
    fails(scheduler.call("start 7 --nodes CN1").await, "set runDir");
    assert_eq!(finished().await, "PreRun");
    fs::write(&file, settings).unwrap();
    call("start 7 --nodes CN1").await;
    assert_eq!(finished().await, "DataOut");
    call("end 7").await;
    site.assert_node_is_empty().await;
}

#[tokio::test]
async fn a_sweep_ends_only_its_own_schedulers_forgotten_jobs() {
    let Some(scheduler) = Scheduler::new().await else { return };
    let call = async |line: &str| succeeds(scheduler.call(line).await);
    for (name, id) in [("pbs", 1), ("pbs", 2), ("lsf", 3)] {
        call(&format!("--scheduler {name} prepare {id} script --uid 1000 --gid 1000")).await;
    }
    let of_a_longer_prefix = json!({"spec": {"wlmID": "pbs", "jobID": 4}});
    scheduler.0.create(with(scheduler.0.job("job-b-4", &[]), of_a_longer_prefix)).await;
    fs::write(scheduler.0.home.scratch.path().join("known"), "\u{feff}1\r\n").unwrap();
    assert_eq!(call("sweep --scheduler pbs --known known").await, "");
    assert_eq!(
        call("sweep --scheduler pbs --known known --grace 0s").await,
        "ended job-2: its job is forgotten\n"
    );
    let listed: Value = serde_json::from_str(&call("list -o json").await).unwrap();
    assert_eq!(
        Vec::from_iter(listed["jobs"].as_array().unwrap().iter().map(|job| &job["name"])),
        ["job-1", "job-3", "job-b-4"]
    );
}
