//! A Slurm cluster with unmoor, as its users and its admin see it.

use std::path::Path;
use std::process::Output;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

pub use unmoor_sandbox::Slurm;

pub use crate::cluster::*;

const PLUGIN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../slurm");
/// Slurm looks at time limits twice a minute, and waits a minute after a restart.
const DEADLINE: Duration = Duration::from_secs(150);
pub const LOCAL: &str = "#DW jobdw type=ext4 capacity=16MiB name=scratch";
pub const SHARED: &str = "#DW jobdw type=lustre capacity=1GiB name=common profile=scratch";
pub const COPY_OUT: &str = "#DW copy_out source=$DW_JOB_scratch/result destination=/home/alice/out-%j";
/// Writes a result on each node, and waits until the file `go-ID` exists.
pub const WAITING: &str = r#"srun sh -c 'hostname >$DW_JOB_scratch/result'; touch started-$SLURM_JOB_ID
until [ -e go-$SLURM_JOB_ID ]; do sleep 0.2; done"#;

pub struct Farm {
    pub slurm: Slurm,
    pub person: Person,
    pub cluster: Arc<Cluster>,
}

impl Farm {
    pub async fn start(settings: Value) -> Option<Farm> {
        Tier::Slurm.available().then_some(())?;
        let cluster = Cluster::start(Options::default()).await;
        let slurm =
            Slurm::start(&cluster.sandbox, Path::new(BINARY), Path::new(PLUGIN), settings).await.unwrap();
        Some(Farm { slurm, person: cluster.person(), cluster })
    }

    pub async fn root(&self, line: &str) -> String {
        self.on("head", line).await
    }

    pub async fn on(&self, host: &str, line: &str) -> String {
        succeeds(self.slurm.run(host, line).await.unwrap())
    }

    pub async fn as_user(&self, user: &str, line: &str) -> Output {
        let line = format!("cd /home/{user}; setpriv --reuid {user} --regid {user} --init-groups {line}");
        self.slurm.run("head", &line).await.unwrap()
    }

    pub async fn sbatch(&self, user: &str, options: &str, lines: &[&str]) -> Output {
        static SCRIPTS: AtomicU32 = AtomicU32::new(0);
        let name = format!("{user}/script-{}", SCRIPTS.fetch_add(1, Ordering::Relaxed));
        std::fs::write(
            self.slurm.folder().join("home").join(&name),
            format!("#!/bin/sh\n{}\n", lines.join("\n")),
        )
        .unwrap();
        self.as_user(user, &format!("sbatch --parsable {options} /home/{name}")).await
    }

    /// Returns the ID of alice's new job.
    pub async fn submit(&self, options: &str, lines: &[&str]) -> String {
        succeeds(self.sbatch("alice", options, lines).await).trim().to_owned()
    }

    /// Runs a job of alice's to its end, and returns its output.
    pub async fn run(&self, options: &str, lines: &[&str]) -> String {
        let id = self.submit(options, lines).await;
        assert_says(self.ended(&id, "COMPLETED").await, "ExitCode=0:0");
        self.read(&format!("alice/slurm-{id}.out"))
    }

    /// A file under `/home`.
    pub fn read(&self, path: &str) -> String {
        std::fs::read_to_string(self.slurm.folder().join("home").join(path))
            .unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Waits until a command prints all of these, and returns what it printed.
    pub async fn until_prints(&self, line: &str, wanted: &[&str]) -> String {
        let began = Instant::now();
        loop {
            let shown = stdout(&self.slurm.run("head", line).await.unwrap());
            if wanted.iter().all(|text| shown.contains(text)) {
                return shown;
            }
            assert!(
                began.elapsed() < DEADLINE,
                "{line} never printed {wanted:?}:\n{shown}\n{}",
                self.root("squeue --states=all --format='%i %T %e %Q %r'; unmoor job list").await
            );
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }

    pub async fn shows(&self, id: &str, wanted: &[&str]) -> String {
        self.until_prints(&format!("scontrol show job {id}"), wanted).await
    }

    /// Once Slurm is done with the job, and its workflow is gone.
    pub async fn ended(&self, id: &str, state: &str) -> String {
        self.shows(id, &[&format!("JobState={state} ")]).await;
        let (job, killed) = (self.workflow(id), format!("teardown for JobId={id} terminated by slurmctld"));
        let is_gone = || async {
            // Slurm 22.05 now and then kills that hook before it has begun. At a site the sweep then does this.
            if std::fs::read_to_string(self.slurm.folder().join("slurmctld-head.log"))
                .unwrap()
                .contains(&killed)
            {
                self.root(&format!("unmoor job end {id}")).await;
            }
            Ok(self.person.admin.get(&job).await?.is_none().then_some(()))
        };
        eventually(&format!("the workflow of job {id} to go"), is_gone).await.unwrap();
        self.shows(id, &[&format!("JobState={state} ")]).await
    }

    pub async fn started(&self, id: &str) {
        self.until_prints("ls /home/alice", &[&format!("started-{id}\n")]).await;
    }

    pub fn workflow(&self, id: &str) -> Value {
        workflow(Slurm::NAMESPACE, &format!("job-{id}"), &[])
    }

    /// The name of the storage in which a job's results were kept, as its user reads it.
    pub fn kept(&self, note: &str) -> String {
        let after =
            note.split("persistentdw name=").nth(1).unwrap_or_else(|| panic!("nothing was kept: {note}"));
        after.split('`').next().unwrap().to_owned()
    }

    pub async fn destroy(&self, name: &str) {
        self.run("", &[&format!("#DW destroy_persistent name={name}"), "true"]).await;
    }

    /// No job, object, mount, device, file or folder.
    pub async fn assert_nothing_is_left(&self) {
        self.until_prints("echo jobs: $(squeue --noheader).", &["jobs: ."]).await;
        for (kind, namespace) in [
            ("Workflow", Slurm::NAMESPACE),
            ("PersistentStorage", Slurm::NAMESPACE),
            ("DataMovement", Slurm::NAMESPACE),
            ("DataMovement", "unmoor-system"),
            ("LocalVolume", ""),
        ] {
            let all = self
                .person
                .admin
                .list(&object("unmoor.dev/v1alpha1", kind, namespace, ""), "")
                .await
                .unwrap();
            assert_eq!(all, [Value::Null; 0]);
        }
        for home in &self.slurm.agents {
            assert_eq!(home.traces(), [""; 0]);
            let line = "grep /run/unmoor/ /proc/self/mounts; find /run/unmoor/mounts /run/unmoor/volumes -mindepth 1; find /srv -path '*scratch/*'";
            assert_eq!(self.on(&home.node, line).await, "");
        }
    }
}

impl Drop for Farm {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("{}the operator's log ends:\n{}", self.slurm.logs(), self.cluster.operator.log_tail());
        }
    }
}
