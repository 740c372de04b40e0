//! The story of a batch job.

use std::fs;
use std::os::unix::fs::{PermissionsExt, chown};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use unmoor_sandbox::objects::{WORKFLOW_STATES, data_mover, file_system, with, workflow};
use unmoor_sandbox::{Sandbox, write_image};

use super::narrator::Narrator;
use super::volume::Machine;

const IMAGE: &str = "localhost/unmoor:demo";
const DIRECTIVES: [&str; 3] = [
    "jobdw type=xfs capacity=1GiB name=scratch",
    "copy_in source=/shared/home/input destination=$DW_JOB_scratch/",
    "copy_out source=$DW_JOB_scratch/output destination=/shared/home/",
];

pub async fn story(narrator: &Narrator, machine: &Machine, sandbox: &Sandbox, binary: &Path) -> Result<()> {
    let (admin, folder) = (&narrator.admin, machine.home.scratch.path());
    narrator.story("5. A batch job gets scratch storage and its input, and only its results are left");
    let [shared, image] = ["shared", "image.tar"].map(|name| folder.join(name));
    fs::set_permissions(folder, fs::Permissions::from_mode(0o711))?;
    fs::create_dir(&shared).and_then(|()| fs::write(shared.join("input"), "hello\n"))?;
    chown(&shared, Some(1000), Some(1000))?;
    write_image(binary, IMAGE, &image).and_then(|()| machine.node.import(&image))?;
    admin
        .create(&file_system(
            "home",
            json!({"hostPath": {"path": shared}, "namespaces": {"lab": {"modes": ["ReadWriteMany"]}}}),
        ))
        .await?;
    admin.create(&with(data_mover(IMAGE), json!({"spec": {"runDir": machine.home.run_dir}}))).await?;

    DIRECTIVES.iter().for_each(|directive| narrator.say(&format!("#DW {directive}")));
    let job = admin.create(&workflow("lab", "job", &DIRECTIVES)).await?;
    for state in WORKFLOW_STATES {
        let found = admin.reach(&job, state).await?;
        narrator.say(&format!("  {state} is ready"));
        if state == "PreRun" {
            let scratch =
                found["status"]["env"]["DW_JOB_scratch"].as_str().context("the job was given no path")?;
            let mut run = machine.node.command(sandbox, "setpriv");
            run.args([
                "--reuid=1000",
                "--regid=1000",
                "--clear-groups",
                "sh",
                "-c",
                r#"tr a-z A-Z <"$0/input" >"$0/output""#,
                scratch,
            ]);
            ensure!(run.status()?.success(), "the job failed");
            narrator.passed("the job, as user 1000, reads its input and writes its output");
        }
    }
    ensure!(fs::read(shared.join("output"))? == b"HELLO\n", "the results are wrong");
    narrator.passed("the results are on the shared file system");
    machine.check_empty(narrator)
}
