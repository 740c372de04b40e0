//! What storage costs a job: on many nodes, and under Slurm.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use unmoor_sandbox::objects::{desiring, local_volume, storage_node, with, workflow};
use unmoor_sandbox::{AgentHome, Slurm, Tier};

use crate::rig::{PARALLEL, Rig, ZALANDO, figure, percentile, target};

const UNMOOR: &str = env!("CARGO_BIN_EXE_unmoor");
const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../slurm");
const VOLUMES: &str = "/apis/unmoor.dev/v1alpha1/localvolumes";
const WORKFLOWS: &str = "/apis/unmoor.dev/v1alpha1/workflows";
const NODES: usize = 32;
const ROUNDS: usize = 7;

pub async fn many_nodes() -> Result<()> {
    if !Tier::Devices.available() {
        return Ok(());
    }
    let rig = Rig::unaudited(&[ZALANDO]).await?;
    let (operator, mut agents) = (rig.operator(&[])?, Vec::new());
    let nodes = Vec::from_iter((0..NODES).map(|number| format!("node-{number}")));
    for node in &nodes {
        let home = AgentHome::new(&rig.sandbox, node).await?;
        let agent = home.start(rig.sandbox.command(UNMOOR), &home.kubeconfig)?;
        rig.admin
            .until(&storage_node(node), "an agent", |it| it["status"]["conditions"][0]["status"] == "True")
            .await?;
        agents.push((agent, home));
    }
    let mut seconds = [const { Vec::new() }; 4];
    for round in 0..ROUNDS {
        rig.until_idle(&operator).await?;
        let spec = json!({"publish": false, "storageClassName": null, "fsType": "ext4", "sparseLoopDevice": {"size": "16Mi", "allocated": true}});
        let volumes = Vec::from_iter(
            nodes.iter().map(|node| local_volume(&format!("{node}-{round}"), node, "", spec.clone())),
        );
        let is_available = |event: &Value| event["object"]["status"]["phase"] == "Available";
        let create = async { rig.create_all(volumes.clone()).await.map(drop) };
        let made = rig.time_events(VOLUMES, NODES, is_available, create).await?;
        rig.until_idle(&operator).await?;
        let deletes =
            stream::iter(&volumes).map(|volume| rig.admin.delete(volume)).buffer_unordered(PARALLEL);
        let delete = async { Ok(deletes.try_collect::<()>().await?) };
        let removed = rig.time_events(VOLUMES, NODES, |event| event["type"] == "DELETED", delete).await?;

        let job =
            workflow("bench", &format!("job-{round}"), &["jobdw type=ext4 capacity=16MiB name=scratch"]);
        let job = rig.admin.create(&with(job, json!({"spec": {"nodeNames": nodes}}))).await?;
        rig.admin.reach(&job, "Proposal").await?;
        let reach = async |state: &str| {
            rig.until_idle(&operator).await?;
            let is_there = |event: &Value| {
                event["object"]["status"]["state"] == state && event["object"]["status"]["ready"] == true
            };
            rig.time_events(WORKFLOWS, 1, is_there, async {
                Ok(rig.admin.patch(&job, desiring(state)).await.map(drop)?)
            })
            .await
        };
        let took = [made, removed, reach("Setup").await?, reach("Teardown").await?];
        seconds.iter_mut().zip(took).for_each(|(all, took)| all.push(took.as_secs_f64()));
        rig.admin.delete(&job).await?;
    }
    let [made, removed, setup, teardown] = seconds.map(|all| percentile(&all, 50));
    figure("32 separate volumes", format!("made in {made:.2} s, removed in {removed:.2} s"));
    figure("one workflow on 32 nodes", format!("Setup {setup:.2} s, Teardown {teardown:.2} s"));
    target("Setup over making", setup / made, 1.5, "");
    target("Teardown over removing", teardown / removed, 1.5, "");
    Ok(())
}

/// From the moment at which `paths` has written its file, to the job's first command.
pub async fn slurm_start() -> Result<()> {
    if !Tier::Slurm.available() {
        return Ok(());
    }
    let rig = Rig::unaudited(&[ZALANDO]).await?;
    let _operator = rig.operator(&[])?;
    let slurm = Slurm::start(&rig.sandbox, Path::new(UNMOOR), Path::new(PLUGIN), json!({})).await?;
    let shell = async |line: String| {
        let output = slurm.run("head", &line).await?;
        ensure!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        Ok(String::from_utf8(output.stdout)?.trim().to_owned())
    };
    for storage in ["type=xfs capacity=300MiB", "type=lustre capacity=1GiB profile=scratch"] {
        let mut seconds = Vec::new();
        for _ in 0..ROUNDS {
            let script = format!("#!/bin/sh\n#DW jobdw name=ab {storage}\ndate +%s.%N\nsleep 300");
            let id = shell(format!(
                "cd ~alice; echo '{script}' | runuser -u alice -- sbatch --parsable --nodes=2"
            ))
            .await?;
            let submitted = Instant::now();
            // A look costs several processes, which would take from what is measured.
            while std::fs::metadata(slurm.folder().join(format!("home/alice/slurm-{id}.out")))
                .map_or(0, |it| it.len())
                == 0
            {
                ensure!(submitted.elapsed().as_secs() < 60, "job {id} never started");
                tokio::time::sleep(std::time::Duration::from_millis(20)).await;
            }
            let times = shell(format!(
                "cat ~alice/slurm-{id}.out; stat -c %.9Y /run/site/state/*/job.{id}/path*; scancel {id}"
            ))
            .await?;
            let (started, allocated) = times.split_once('\n').context("no file of paths")?;
            seconds.push(started.parse::<f64>()? - allocated.parse::<f64>()?);
            slurm.until("[ -z \"$(squeue --noheader)\" ]").await?;
        }
        target(
            &format!("from paths to the start on two nodes, {storage}"),
            percentile(&seconds, 50),
            1.0,
            " s",
        );
    }
    Ok(())
}
