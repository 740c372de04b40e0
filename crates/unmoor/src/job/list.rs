//! `unmoor job list`

use anyhow::Result;
use serde_json::json;
use unmoor_api::{Size, readable_size};
use unmoor_core::{Kind, Look, Query, Scope};
use unmoor_jobs::{PERSISTENT, PersistentStorage, WORKFLOW, Workflow, counted_bytes};

use super::config::Config;
use crate::session::{Json, Session};
use crate::terminal::{self, PLAIN};

pub async fn run(session: &Session, config: &Config, user: Option<u32>, output: Option<Json>) -> Result<()> {
    let all = async |kind: &Kind| {
        session.read(Query::new(kind, Scope::All, Look::Live).within(&config.namespace)).await
    };
    let (storages, workflows) = (all(&PERSISTENT).await?, all(&WORKFLOW).await?);
    let is_wanted = |id: i64| user.is_none_or(|user| i64::from(user) == id);
    let storages = storages.iter().filter_map(|it| Some((it.name(), it.own::<PersistentStorage>()?)));
    let storages =
        Vec::from_iter(storages.filter(|(_, it)| is_wanted(it.spec.user_id) && !it.spec.is_scratch()));
    let jobs = workflows.iter().filter_map(|it| Some((it.name(), it.own::<Workflow>()?)));
    let jobs = Vec::from_iter(jobs.filter(|(_, it)| is_wanted(it.spec.user_id)));
    if output.is_some() {
        let storage =
            storages.iter().map(|(name, it)| json!({"name": name, "spec": it.spec, "status": it.status}));
        let jobs = jobs.iter().map(|(name, it)| json!({"name": name, "spec": it.spec, "status": it.status}));
        return terminal::json(
            &json!({"storage": Vec::from_iter(storage), "jobs": Vec::from_iter(jobs)}),
            true,
        );
    }
    let size = |size: &Size| readable_size(size.bytes().unwrap_or_default());
    let storage_row = |(name, PersistentStorage { spec, status, .. }): &(&str, &PersistentStorage)| {
        let nodes = Vec::from_iter(spec.parts().into_iter().map(|part| part.node_name)).join(",");
        let nodes = if nodes.is_empty() { "all".to_owned() } else { nodes };
        let kind = format!("{:?}", spec.storage_type).to_lowercase();
        let message = status.conditions.first().map(|ready| ready.message.clone()).unwrap_or_default();
        vec![(*name).to_owned(), spec.user_id.to_string(), kind, size(&spec.capacity), nodes, message]
    };
    table(
        &["STORAGE", "USER", "TYPE", "SIZE", "NODES", "MESSAGE"],
        storages.iter().map(storage_row).collect(),
    );
    let total = storages.iter().map(|(_, it)| counted_bytes(&it.spec)).fold(0, u64::saturating_add);
    let limit = config.user_limit.as_ref().map(|limit| format!(" Each user may have {}.", size(limit)));
    terminal::line(
        PLAIN,
        &format!("Persistent and kept storage: {}.{}", readable_size(total), limit.unwrap_or_default()),
    );
    let job_row = |(name, Workflow { spec, status, .. }): &(&str, &Workflow)| {
        let state = format!("{:?}{}", spec.desired_state, if status.ready { "" } else { "…" });
        vec![(*name).to_owned(), spec.user_id.to_string(), state, status.message.clone()]
    };
    table(&["JOB", "USER", "STATE", "MESSAGE"], jobs.iter().map(job_row).collect());
    Ok(())
}

fn table(heading: &[&str], mut rows: Vec<Vec<String>>) {
    if !rows.is_empty() {
        rows.insert(0, heading.iter().map(ToString::to_string).collect());
        terminal::table(&rows);
    }
}
