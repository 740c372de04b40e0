//! Asks and tells slurmctld.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

use super::command::run;
use super::failure::{self, Failure};
use crate::terminal;

/// Starts unmoor's part of a job's AdminComment, and a node's Reason.
const SIGNATURE: &str = "unmoor: ";
const AGENT_DOWN: &str = "unmoor: the storage agent is down";
/// The free text comes last.
const JOB_FORMAT: &str = "%A|%i|%T|%G|%D|%P|%N|%n|%x|%e|%r";
const ENDED: [&str; 10] = [
    "STAGE_OUT",
    "COMPLETED",
    "CANCELLED",
    "FAILED",
    "TIMEOUT",
    "NODE_FAIL",
    "PREEMPTED",
    "OUT_OF_MEMORY",
    "BOOT_FAIL",
    "DEADLINE",
];

pub struct Settings(BTreeMap<String, String>);

impl Settings {
    pub fn ask() -> Result<Settings> {
        let text = run("scontrol", &["show", "config"])?;
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        Ok(Settings(pairs.map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned())).collect()))
    }

    fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    /// The `wlmID` of this cluster's workflows.
    pub fn scheduler(&self) -> String {
        format!("slurm/{}", self.get("ClusterName"))
    }

    /// The ID of the user that hooks run as. Slurm prints `slurm(64030)`.
    pub fn slurm_user(&self) -> Result<u32> {
        let id = self.get("SlurmUser").strip_suffix(')').and_then(|it| it.rsplit_once('(')?.1.parse().ok());
        id.context("scontrol show config names no SlurmUser")
    }

    /// With `PrivateData=jobs`, the jobs of others would pass for forgotten.
    pub fn seeing_all_jobs(self) -> Result<Settings> {
        let user = rustix::process::getuid();
        let is_admin = user.is_root() || self.slurm_user()? == user.as_raw();
        ensure!(is_admin, "only root and the SlurmUser are sure to see every job");
        Ok(self)
    }
}

#[derive(Debug, PartialEq)]
pub struct Job {
    pub id: String,
    /// Names it alone. The last task of an array has the ID of the whole array.
    handle: String,
    pub state: String,
    pub group: u32,
    pub node_count: usize,
    partitions: String,
    nodes: String,
    required: String,
    excluded: String,
    ended: Option<i64>,
    reason: String,
}

fn parse(line: &str) -> Option<Job> {
    let fields = Vec::from_iter(line.splitn(11, '|').map(String::from));
    let [id, handle, state, group, count, partitions, nodes, required, excluded, ended, reason] =
        fields.try_into().ok()?;
    // A range such as 1-4 asks for at least its first number, and 2K stands for 2,048.
    let least = count.split('-').next().unwrap_or_default();
    let node_count = least.strip_suffix('K').map_or(least.parse(), |it| it.parse().map(|it: usize| it << 10));
    let (group, ended) = (group.parse().unwrap_or(u32::MAX), ended.parse().ok());
    Some(Job {
        id,
        handle,
        state,
        group,
        node_count: node_count.unwrap_or(1),
        partitions,
        nodes,
        required,
        excluded,
        ended,
        reason,
    })
}

fn jobs(selection: &[&str]) -> Result<Vec<Job>> {
    let arguments =
        [&["--noheader", "--all", "--array", "--states=all", "--format", JOB_FORMAT], selection].concat();
    Ok(run("squeue", &arguments)?.lines().filter_map(parse).collect())
}

pub fn all_jobs() -> Result<Vec<Job>> {
    jobs(&[])
}

pub fn job(id: &str) -> Result<Job> {
    jobs(&["--jobs", id])?
        .into_iter()
        .find(|job| job.id == id)
        .with_context(|| format!("Slurm has no job {id}"))
}

fn host_names(list: &str) -> Result<Vec<String>> {
    if ["", "(null)"].contains(&list) {
        return Ok(Vec::new());
    }
    Ok(run("scontrol", &["show", "hostnames", list])?.lines().map(String::from).collect())
}

impl Job {
    pub fn nodes(&self) -> Result<Vec<String>> {
        host_names(&self.nodes)
    }

    pub fn required_nodes(&self) -> Result<Vec<String>> {
        host_names(&self.required)
    }

    pub fn excluded_nodes(&self) -> Result<Vec<String>> {
        host_names(&self.excluded)
    }

    /// The nodes of its partitions.
    pub fn possible_nodes(&self) -> Result<Vec<String>> {
        let text = run("sinfo", &["--noheader", "--Node", "--format=%N", "--partition", &self.partitions])?;
        Ok(text.lines().map(|line| line.trim().to_owned()).collect())
    }

    pub fn exclude(&self, nodes: &[&String]) -> Result<()> {
        // Thousands of names do not fit in one argument, and their ranges do.
        let mut file = tempfile::NamedTempFile::new()?;
        nodes.iter().try_for_each(|node| writeln!(file, "{node}"))?;
        let list = run("scontrol", &["show", "hostlistsorted", &file.path().to_string_lossy()])?;
        self.update(&format!("ExcNodeList={}", list.trim()))
    }

    fn update(&self, setting: &str) -> Result<()> {
        run("scontrol", &["update", &format!("JobId={}", self.handle), setting]).map(drop)
    }

    /// Slurm may answer for a whole array, or for all parts of a heterogeneous job.
    fn field(&self, name: &str) -> Result<String> {
        let format = format!("JobID:|,{name}:");
        let text =
            run("squeue", &["--noheader", "--all", "--states=all", "--Format", &format, "--jobs", &self.id])?;
        let own = value_of(&self.id, &text).with_context(|| format!("Slurm has no job {}", self.id))?;
        let own = own.trim_end();
        Ok(if own == "(null)" { "" } else { own }.to_owned())
    }

    /// Replaces unmoor's part of the AdminComment. What the site has put there stays.
    pub fn comment(&self, text: &str) -> Result<()> {
        let now = self.field("admin_comment")?;
        let (theirs, ours) = (now.split(SIGNATURE).next().unwrap_or_default().trim_end(), one_line(text));
        let comment = if ours.is_empty() { theirs.to_owned() } else { format!("{theirs} {SIGNATURE}{ours}") };
        if comment.trim() == now { Ok(()) } else { self.update(&format!("AdminComment={}", comment.trim())) }
    }

    /// A file in the folder of the job's output.
    pub fn note_file(&self) -> Result<String> {
        let (folder, output) = (self.field("WorkDir")?, self.field("StdOut")?);
        let output = Path::new(&folder).join(output);
        let is_known = |it: &&Path| !it.to_string_lossy().contains('%') && !it.starts_with("/dev");
        let beside = output.parent().filter(|_| output != Path::new(&folder)).filter(is_known);
        Ok(beside
            .unwrap_or(Path::new(&folder))
            .join(format!("unmoor-{}.txt", self.handle))
            .to_string_lossy()
            .into())
    }

    pub fn cancel(&self) -> Result<()> {
        run("scancel", &[self.whole()]).map(drop)
    }

    /// The parts of a heterogeneous job are cancelled and requeued only together.
    fn whole(&self) -> &str {
        self.handle.split('+').next().unwrap_or_default()
    }

    /// A job that was requeued has given its nodes up.
    pub fn was_cancelled_running(&self) -> bool {
        self.state == "CANCELLED" && !self.nodes.is_empty()
    }

    pub fn has_been_over_for(&self, span: Duration) -> bool {
        let since = self.ended.map(|ended| jiff::Timestamp::now().as_second() - ended);
        ENDED.contains(&&*self.state) && since.is_some_and(|since| since >= span.as_secs() as i64)
    }

    /// A job that is requeued has no end time, while its state may still be that of its last run.
    pub fn will_run(&self) -> bool {
        let is_between_runs = ["COMPLETING", "STAGE_OUT"].contains(&&*self.state);
        self.state == "PENDING"
            || (is_between_runs && (self.ended.is_none() || self.reason.contains("pre_run error")))
    }

    /// Slurm never starts a job again by itself once a hook has failed, even one of its earlier run.
    pub fn awaits_release(&self) -> bool {
        let is_due = || match Failure::of(&self.reason) {
            Some(Failure::StageIn) => true,
            // Its reason hides a hold, which is ours to lift only if a failed stage-in has caused it.
            Some(Failure::Ending) => {
                self.field("PriorityLong").is_ok_and(|priority| priority != "0")
                    || self.field("system_comment").is_ok_and(|comment| {
                        failure::has_stage_in_just_failed(&comment, jiff::Zoned::now().datetime())
                    })
            }
            Some(Failure::TimeLimit) => false,
            None => self.reason.contains("pre_run error"),
        };
        self.will_run() && is_due()
    }

    /// It would meet the same limit again, so it stays held.
    pub fn has_run_out_of_stage_in_time(&self) -> bool {
        self.state == "PENDING" && Failure::of(&self.reason) == Some(Failure::TimeLimit)
    }

    pub fn release(&self, after: Duration) -> Result<()> {
        self.update(&format!("StartTime=now+{}", after.as_secs()))?;
        run("scontrol", &["release", &self.handle]).map(drop)
    }

    pub fn is_staging_in(&self) -> bool {
        self.state == "PENDING"
            && self.reason == "BurstBufferStageIn"
            && self.field("BurstBufferState").is_ok_and(|state| state == "staging-in")
    }

    /// Nothing but a cancel takes a job out of stage-in. Returns what was done.
    pub fn stage_in_again(&self) -> Result<&'static str> {
        let may_requeue = self.field("BatchFlag")? != "0" && self.field("Requeue")? != "0";
        let done = if may_requeue { "requeued" } else { "cancelled" };
        self.comment(&format!("{done}: Slurm has lost track of its stage-in"))?;
        self.cancel()?;
        may_requeue.then(|| run("scontrol", &["requeue", self.whole()])).transpose()?;
        Ok(done)
    }
}

/// A job's row `ID|VALUE`, whose value may have several lines.
fn value_of(id: &str, rows: &str) -> Option<String> {
    let starts_row = |line: &str| line.split_once('|').is_some_and(|(id, _)| id.parse::<u32>().is_ok());
    let mut lines = rows.lines();
    let first = lines.find_map(|line| line.strip_prefix(id)?.strip_prefix('|'))?;
    Some(Vec::from_iter([first].into_iter().chain(lines.take_while(|line| !starts_row(line)))).join("\n"))
}

/// A newline would break the rows of `squeue`.
pub fn one_line(text: &str) -> String {
    let line = terminal::inert(&Vec::from_iter(text.split_whitespace()).join(" "));
    line[..line.floor_char_boundary(1000)].to_owned()
}

/// A node that someone else has drained, or marked down, is left as it is.
pub fn set_health(node: &str, is_up: bool) -> Result<()> {
    let reasons = run("sinfo", &["--noheader", "--all", "--Node", "--format=%E", "--nodes", node])?;
    let change: &[&str] =
        match reasons.lines().next().with_context(|| format!("Slurm has no node {node}"))?.trim() {
            "none" if !is_up => &["State=DRAIN", &format!("Reason={AGENT_DOWN}")],
            AGENT_DOWN if is_up => &["State=UNDRAIN"],
            _ => return Ok(()),
        };
    run("scontrol", &[&["update", &format!("NodeName={node}")], change].concat()).map(drop)
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_value_has_all_of_its_own_lines_and_none_of_the_next_job() {
        assert_eq!(super::value_of("7", "70|other\n7|one\ntwo\n8|next\n").as_deref(), Some("one\ntwo"));
    }
}
