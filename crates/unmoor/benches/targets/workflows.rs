//! Workflows that have nothing to do, which leaves only the cost of the states themselves.

use std::collections::HashMap;
use std::time::Instant;

use anyhow::{Context, Result};
use futures::{AsyncBufReadExt, StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use unmoor_sandbox::objects::{WORKFLOW_STATES, desiring, workflow};

use crate::rig::{PARALLEL, Rig, ZALANDO, figure, percentile, target};

const PATH: &str = "/apis/unmoor.dev/v1alpha1/workflows";
const MANY: usize = 1000;

/// Walks workflows through every state and deletes them. Returns each state's milliseconds from the request.
async fn drive(rig: &Rig, names: &[String]) -> Result<Vec<f64>> {
    let list = rig.admin.request(http::Method::GET, PATH, None).await?;
    let version = list["metadata"]["resourceVersion"].as_str().unwrap_or_default();
    let watch = http::Request::get(format!("{PATH}?watch=true&resourceVersion={version}")).body(Vec::new())?;
    let client = rig.sandbox.client();
    let mut events = std::pin::pin!(client.request_stream(watch).await?.lines());
    let (orders, mut queue) = tokio::sync::mpsc::unbounded_channel::<(String, usize)>();
    let asked = std::sync::Mutex::new(HashMap::new());
    names.iter().try_for_each(|name| orders.send((name.clone(), 0)))?;
    let send = async |(name, step): (String, usize)| {
        let job = workflow("bench", &name, &[]);
        asked.lock().ok().context("poisoned")?.insert(name, Instant::now());
        match WORKFLOW_STATES.get(step) {
            Some(_) if step == 0 => rig.admin.create(&job).await.map(drop)?,
            Some(state) => rig.admin.patch(&job, desiring(state)).await.map(drop)?,
            None => rig.admin.delete(&job).await?,
        }
        anyhow::Ok(())
    };
    let sending = stream::poll_fn(move |context| queue.poll_recv(context))
        .map(send)
        .buffer_unordered(PARALLEL)
        .try_collect::<()>();
    let watching = async {
        let (orders, mut millis) = (orders, Vec::new());
        while millis.len() < names.len() * WORKFLOW_STATES.len() {
            let event: Value = serde_json::from_str(&events.next().await.context("the watch ended")??)?;
            let (found, name) =
                (&event["object"], event["object"]["metadata"]["name"].as_str().unwrap_or_default());
            if event["type"] == "MODIFIED"
                && found["status"]["ready"] == true
                && found["status"]["state"] == found["spec"]["desiredState"]
            {
                millis.push(asked.lock().ok().context("poisoned")?[name].elapsed().as_secs_f64() * 1000.0);
                let step = WORKFLOW_STATES
                    .iter()
                    .position(|state| found["status"]["state"] == *state)
                    .context("no state")?;
                orders.send((name.to_owned(), step + 1))?;
            }
        }
        Ok(millis)
    };
    Ok(tokio::try_join!(sending, watching)?.1)
}

/// A create, 15 patches and a delete of the same objects, with no operator running.
async fn raw(rig: &Rig, names: &[String]) -> Result<()> {
    let write = async |name: &String| {
        let job = rig.admin.create(&workflow("bench", name, &[])).await?;
        for step in 0..15 {
            rig.admin.patch(&job, json!({"metadata": {"annotations": {"step": step.to_string()}}})).await?;
        }
        rig.admin.delete(&job).await
    };
    Ok(stream::iter(names).map(write).buffer_unordered(PARALLEL).try_collect().await?)
}

pub async fn run() -> Result<()> {
    let rig = Rig::unaudited(&[ZALANDO]).await?;
    let names: Vec<String> = (0..MANY).map(|number| format!("job{number}")).collect();
    let started = Instant::now();
    raw(&rig, &names).await?;
    let floor = started.elapsed().as_secs_f64();

    let _operator = rig.operator(&[])?;
    drive(&rig, &["first".to_owned()]).await?;
    let mut millis = Vec::new();
    for name in names.chunks(1).take(100) {
        millis.extend(drive(&rig, name).await?);
    }
    figure(
        "from the request for a state to ready, median of 700",
        format!("{:.1} ms", percentile(&millis, 50)),
    );
    target("p99", percentile(&millis, 99), 50.0, " ms");

    let started = Instant::now();
    drive(&rig, &names).await?;
    let took = started.elapsed().as_secs_f64();
    figure("1,000 at once", format!("{took:.1} s; 17 raw writes for each {floor:.1} s"));
    target("over those", took / floor, 1.5, "");
    Ok(())
}
