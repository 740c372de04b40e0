//! A running job, whose input is staged in and whose results have yet to be copied out.

use std::fs;
use std::os::unix::fs::chown;
use std::path::PathBuf;

use unmoor_sandbox::{Node, Process};

use super::lab::*;
use crate::cluster::*;

const NS: &str = "physics";

pub struct Jobs {
    /// The folder behind `/shared/site`.
    site: PathBuf,
    running: Value,
    /// The checksums of what the job has written.
    results: String,
    /// Waits to destroy the persistent storage that `running` uses.
    destroyer: Value,
    /// Cannot be unmounted while `straggler` lives.
    ended: Value,
    straggler: Process,
    /// Its Proposal has failed.
    refused: Value,
}

fn granted(source: Value) -> Value {
    with(source, json!({"namespaces": {NS: {"modes": ["ReadWriteMany", "ReadWriteOnce", "ReadOnlyMany"]}}}))
}

impl Lab {
    async fn walked(&self, name: &str, directives: &[&str], state: &str) -> Value {
        let job = with(workflow(NS, name, directives), json!({"spec": {"nodeName": Node::NAME}}));
        self.admin.walk(&self.create(job).await, state).await.unwrap()
    }

    /// Runs a script on the node, as the job's user and with the job's variables.
    fn run_job(&self, job: &Value, script: &str) -> String {
        let mut shell = self.node.command(&self.sandbox, "setpriv");
        shell.args(["--reuid=1000", "--regid=1000", "--clear-groups", "sh", "-ec", script]);
        for (name, value) in job["status"]["env"].as_object().unwrap() {
            shell.env(name, value.as_str().unwrap());
        }
        succeeds(shell.output().unwrap())
    }

    /// They come and go before there is a worker, which would try to mount them.
    async fn publish_remote_file_systems(&self) {
        let secret = json!({"namespace": NS, "name": "ceph"});
        let csi = json!({
            "driver": "cephfs.csi.ceph.com", "volumeHandle": "projects", "fsType": "ceph",
            "volumeAttributes": {"staticVolume": "true"},
            "controllerPublishSecretRef": secret, "nodeStageSecretRef": secret, "nodePublishSecretRef": secret,
        });
        for (name, source) in [
            (
                "kauai",
                json!({"lustre": {"name": "kauai", "mgsNids": "192.0.2.1@tcp"}, "mountOptions": ["flock"]}),
            ),
            ("home", json!({"nfs": {"server": "files.example", "path": "/home"}})),
            ("projects", json!({"csi": csi})),
        ] {
            let shared = self.create(file_system(name, granted(source))).await;
            self.until(&shared, |found| condition(&found["status"], "Ready")["status"] == "True").await;
            self.remove(&shared).await;
        }
    }
}

pub async fn begin(lab: &Lab) -> Jobs {
    lab.namespace(NS).await;
    lab.publish_remote_file_systems().await;
    let site = lab.scratch.path().join("site");
    let input = Vec::from_iter(std::iter::repeat_with(|| fastrand::u8(..)).take(1_000_000));
    fs::create_dir(&site).and_then(|()| fs::write(site.join("input"), input)).unwrap();
    chown(&site, Some(1000), Some(1000)).unwrap();
    lab.create(file_system("site", granted(json!({"hostPath": {"path": site}})))).await;
    let toleration = json!({"key": "storage", "operator": "Equal", "value": "only", "effect": "NoExecute", "tolerationSeconds": 30});
    let settings = json!({
        "nodeSelector": {"kubernetes.io/os": "linux"}, "tolerations": [toleration],
        "runDir": "/run/unmoor", "allowRoot": true, "logFormat": "json",
    });
    lab.create(with(data_mover(OLD_IMAGE), json!({"spec": settings}))).await;

    let creating = format!("create_persistent type=ext4 capacity=16MiB name=genomes profile={CLASS}");
    lab.remove(&lab.walked("create", &[&creating], "Teardown").await).await;
    let directives = [
        "jobdw type=ext4 capacity=16MiB name=scratch",
        "persistentdw name=genomes",
        "copy_in source=/shared/site/input destination=$DW_JOB_scratch/",
        "copy_out source=$DW_JOB_scratch/output destination=/shared/site/results/",
        "copy_out source=$DW_PERSISTENT_genomes/index destination=/shared/site/results/",
    ];
    let running = lab.walked("job", &directives, "PreRun").await;
    let script = r#"cd "$DW_PERSISTENT_genomes"; head -c 1000000 /dev/urandom >index; sha256sum index
        cd "$DW_JOB_scratch"; sort input >output; sha256sum output"#;
    let results = lab.run_job(&running, script);

    let destroyer = lab.walked("destroy", &["destroy_persistent name=genomes"], "DataOut").await;
    lab.patch(&destroyer, desiring("Teardown")).await;
    lab.blocked(&destroyer, "InUse", "job").await;
    let ended = lab.walked("ended", &["jobdw type=ext4 capacity=16MiB name=tmp"], "PreRun").await;
    let mut sleep = lab.node.command(&lab.sandbox, "sh");
    sleep.args([
        "-ec",
        r#"cd "$0"; echo here; exec sleep 3600"#,
        ended["status"]["env"]["DW_JOB_tmp"].as_str().unwrap(),
    ]);
    let straggler = Process::spawn(sleep, &lab.scratch.path().join("straggler.log")).unwrap();
    eventually("the straggler", || async { Ok(straggler.log().contains("here").then_some(())) })
        .await
        .unwrap();
    lab.patch(&ended, desiring("PostRun")).await;
    lab.blocked(&ended, "DeviceBusy", "").await;
    let refused = lab.create(workflow(NS, "refused", &["persistentdw name=absent"])).await;
    lab.until(&refused, |found| found["status"]["status"] == "Error").await;
    let cancelled = with(
        movement(NS, "cancelled", "/shared/site/input", "/shared/site/a"),
        json!({"spec": {"cancel": true}}),
    );
    let cancelled = lab.create(cancelled).await;
    lab.until(&cancelled, |found| found["status"]["state"] == "Finished").await;
    Jobs { site, running, results, destroyer, ended, straggler, refused }
}

impl Jobs {
    pub async fn finish(self, lab: &Lab) {
        let job = lab.now(&self.running).await;
        assert_eq!(job["status"]["ready"], true, "{}", job["status"]);
        for (name, path) in self.running["status"]["env"].as_object().unwrap() {
            assert_eq!(job["status"]["env"][name], *path, "a running job keeps its paths");
        }
        let input = lab.run_job(&job, r#"sha256sum <"$DW_JOB_scratch/input""#);
        assert_eq!(input[..64], run("sha256sum", &[], &self.site.join("input"))[..64]);
        assert!(!self.site.join("results").exists());
        lab.blocked(&self.destroyer, "InUse", "job").await;

        lab.admin.walk(&job, "Teardown").await.unwrap();
        let mut sums = std::process::Command::new("sha256sum");
        sums.args(["index", "output"]).current_dir(self.site.join("results"));
        assert_eq!(succeeds(sums.output().unwrap()), self.results);
        lab.admin.reach(&self.destroyer, "Teardown").await.unwrap();
        lab.gone(&persistent_storage(NS, "genomes")).await;

        lab.blocked(&self.ended, "DeviceBusy", "").await;
        drop(self.straggler);
        lab.admin.walk(&self.ended, "Teardown").await.unwrap();

        let (cancelled, site) = (movement(NS, "cancelled", "", ""), file_system("site", json!({})));
        for object in [&job, &self.destroyer, &self.ended, &self.refused, &cancelled, &site, &data_mover("")]
        {
            lab.remove(object).await;
        }
    }
}
