//! The file beside a job's output that tells its user what went wrong.
//!
//! A scheduler's hooks cannot write as the user, so a worker does. Where none can, the note waits on the storage
//! that was kept, for a sweep that runs as root.

use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};
use serde_json::json;
use unmoor_api::names::{API_VERSION, NOTE_ANNOTATION};
use unmoor_api::{DataMovementSpec, Endpoint, MovementResult};
use unmoor_core::{Action, Look, Object, Query, Scope, View};
use unmoor_jobs::{MOVEMENT, Movement, PERSISTENT, PersistentStorage};

use super::desk::{Desk, Found};
use crate::session::Session;
use crate::terminal;

const PATIENCE: Option<Duration> = Some(Duration::from_secs(15));
const LONGEST: usize = 16_000;

#[derive(Serialize, Deserialize)]
struct Note {
    file: String,
    text: String,
    group: u32,
}

/// Returns why the file is not there yet, if it is not.
pub async fn leave(desk: &Desk<'_>, workflow: &Found, lines: &[String]) -> Option<String> {
    let facts = workflow.facts();
    let file = facts.note.clone()?;
    let lines = Vec::from_iter(lines.iter().map(|line| terminal::inert(line)));
    let mut text = format!("The storage of {} needs your attention.\n\n{}", desk.name, lines.join("\n\n"));
    text.truncate(text.floor_char_boundary(LONGEST));
    let note = Note { file, text: text + "\n", group: facts.spec.group_id as u32 };
    let error = by_a_worker(desk, workflow, &note).await.err()?;
    let _ = desk.insist(PATIENCE, async || put_by(desk, workflow, &note).await).await;
    Some(format!("No worker could write {}: {error:#}", note.file))
}

async fn by_a_worker(desk: &Desk<'_>, workflow: &Found, note: &Note) -> Result<()> {
    let (object, job) = (&workflow.0, &workflow.facts().spec);
    let (name, file) =
        (format!("note-{}", object.uid), Endpoint { volume_ref: None, path: note.file.clone() });
    let spec = DataMovementSpec {
        source: file.clone(),
        destination: file,
        user_id: job.user_id,
        group_id: job.group_id,
        supplementary_group_ids: job.supplementary_group_ids.clone(),
        text: Some(note.text.clone()),
        ..DataMovementSpec::default()
    };
    let owner = json!({"apiVersion": API_VERSION, "kind": object.kind.name(), "name": object.name(), "uid": object.uid});
    let metadata = json!({"namespace": object.namespace(), "name": name, "ownerReferences": [owner]});
    let find = |view: &View| view.get(&MOVEMENT, object.namespace(), &name, Look::Live);
    let create = Action::create_from(&MOVEMENT, json!({"metadata": metadata, "spec": spec}));
    let write = async || {
        desk.session.write(|view| Ok(find(view)?.is_none().then(|| create.clone()))).await?;
        let found = desk.session.ask(find).await?;
        let status = found.as_ref().and_then(|found| found.own::<Movement>()).map(|it| it.status.clone());
        let status = status.unwrap_or_default();
        Ok((
            status.status.ok_or_else(|| anyhow!("waits for a worker to write {}", note.file))?,
            status.message,
        ))
    };
    let ended = desk.insist(PATIENCE, write).await;
    let delete = async || {
        let is_sent =
            desk.session.write(|view| Ok(find(view)?.and_then(|found| Action::discard(&found)))).await?;
        is_sent.then_some(()).ok_or_else(|| anyhow!("waits for DataMovement {name} to go"))
    };
    let _ = desk.insist(PATIENCE, delete).await;
    let (result, message) = ended?;
    ensure!(result == MovementResult::Success, message);
    Ok(())
}

async fn put_by(desk: &Desk<'_>, workflow: &Found, note: &Note) -> Result<()> {
    let (own, text) = (format!("job-{}-", workflow.0.uid), json!(note).to_string());
    let annotate = |view: &View| {
        let all =
            view.list(&Query::new(&PERSISTENT, Scope::All, Look::Live).within(workflow.0.namespace()))?;
        let is_kept =
            |it: &PersistentStorage| it.spec.results_of.is_some() && it.spec.volume_name.starts_with(&own);
        let kept = all.iter().find(|found| found.own().is_some_and(is_kept));
        Ok(kept.map(|kept| Action::annotate(kept, NOTE_ANNOTATION, text.as_str())))
    };
    ensure!(desk.session.write(annotate).await?, "the kept storage has changed meanwhile");
    Ok(())
}

/// Writes the notes that no worker could, each as its user.
pub async fn deliver_the_rest(session: &Session, namespace: &str) -> Result<()> {
    let all = session.read(Query::new(&PERSISTENT, Scope::All, Look::Live).within(namespace)).await?;
    for (object, facts) in all.iter().filter_map(|object| Some((object, object.own::<PersistentStorage>()?)))
    {
        let Some(note) = facts.note.as_deref().and_then(|note| serde_json::from_str::<Note>(note).ok())
        else {
            continue;
        };
        if let Err(error) = write_as(facts.spec.user_id.try_into()?, &note) {
            terminal::warning(&format!("cannot write {} for {object}: {error:#}", note.file));
            continue;
        }
        let clear = |found: &Object| Action::annotate(found, NOTE_ANNOTATION, None);
        session
            .write(|view| {
                Ok(view.get(&PERSISTENT, namespace, object.name(), Look::Live)?.as_deref().map(clear))
            })
            .await?;
    }
    Ok(())
}

fn write_as(user: u32, note: &Note) -> Result<()> {
    ensure!(user != 0 && note.group != 0, "no note is written as root");
    let mut command = Command::new(std::env::current_exe()?);
    command
        .args(["errand", "write", "--", "/", &note.file])
        .uid(user)
        .gid(note.group)
        .env_clear()
        .current_dir("/");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    child
        .stdin
        .take()
        .map(|mut input| std::io::Write::write_all(&mut input, note.text.as_bytes()))
        .transpose()?;
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(())
}
