//! When the operator must hold back its requests.

use anyhow::{Context, Result};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tokio::time::timeout;
use unmoor_sandbox::objects::{postgres, postgres_claim};
use unmoor_sandbox::proxy::{Fault, Request, Target, When};

use crate::operator::{Operator, PATIENCE, Program};
use crate::rig::{HOME, Rig};
use crate::text;

async fn rig_with_owner() -> Result<(Rig, Value)> {
    let rig = Rig::start().await?;
    let db = rig.admin.create(&postgres(HOME, "db")).await?;
    rig.admin.create(&postgres_claim(HOME, "db", 0)).await?;
    Ok((rig, db))
}

#[tokio::test(flavor = "multi_thread")]
async fn no_request_starts_until_retry_after_has_passed() -> Result<()> {
    let (rig, db) = rig_with_owner().await?;
    let proxy = Program::Operator.proxy(&rig).await?;
    let _trap =
        proxy.inject(Target::nth_write(1), When::Before, Fault::TooManyRequests { retry_after_seconds: 2 });
    // With one request at a time, none can have been on its way when the answer came.
    let operator = Operator::behind(proxy, &rig, &["--max-concurrent-requests=1"])?;
    rig.admin.until_tracking(&db, 1).await?;

    let requests = operator.proxy.requests();
    let refused =
        requests.iter().position(|request| request.status == Some(429)).context("no 429 was sent")?;
    let (answered, next) = (requests[refused].completed.context("it was answered")?, &requests[refused + 1]);
    let pause = next.received.duration_since(answered);
    assert!(pause >= SignedDuration::from_secs(2), "{} {} came after {pause:#}", next.method, next.uri);
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn requests_come_no_faster_than_the_limit() -> Result<()> {
    const PER_SECOND: i32 = 15;
    let (rig, db) = rig_with_owner().await?;
    let started = Timestamp::now();
    let operator = Operator::behind(
        Program::Operator.proxy(&rig).await?,
        &rig,
        &[&format!("--max-requests-per-second={PER_SECOND}")],
    )?;
    rig.admin.until_tracking(&db, 1).await?;

    let requests = operator.proxy.requests();
    assert!(requests.len() > 2 * PER_SECOND as usize, "{} requests are too few to tell", requests.len());
    for (earlier, request) in (0..).zip(&requests) {
        let elapsed = request.received.duration_since(started);
        let soonest = SignedDuration::from_secs(1) / PER_SECOND * earlier;
        assert!(elapsed >= soonest, "{earlier} requests were followed by another within {elapsed:#}");
    }
    Ok(())
}

#[tokio::test(flavor = "multi_thread")]
async fn nothing_more_is_written_for_an_owner_until_the_last_write_shows() -> Result<()> {
    let (rig, db) = rig_with_owner().await?;
    let operator = Operator::behind(Program::Operator.proxy(&rig).await?, &rig, &[])?;
    let record = rig.admin.until_tracking(&db, 1).await?;
    operator.until_silent().await?;

    let hold = operator.proxy.watches("teardowns").hold();
    rig.admin.create(&postgres_claim(HOME, "db", 1)).await?;
    let unseen =
        timeout(PATIENCE, hold.caught(|event| event.object["status"]["progress"]["total"] == 2)).await?;
    assert_eq!(unseen.name, record["metadata"]["name"]);
    let before = operator.proxy.writes().len();

    // Both changes call for a new plan. The witness follows the second on its watch, so once the
    // witness has a record, the operator has heard of it.
    rig.admin.create(&postgres_claim(HOME, "db", 2)).await?;
    rig.admin.patch(&db, json!({"metadata": {"labels": {"touched": "true"}}})).await?;
    let witness = rig.admin.create(&postgres(HOME, "witness")).await?;
    rig.admin.until_status(&witness, "the witness to have a record", |_| true).await?;
    operator.until_silent().await?;

    let is_for_db = |write: &&Request| {
        write.name.starts_with(&unseen.name) || write.body.to_string().contains(text(&db["metadata"]["uid"]))
    };
    let writes = operator.proxy.writes();
    let blind: Vec<_> = writes[before..].iter().filter(is_for_db).map(|write| &write.uri).collect();
    assert!(blind.is_empty(), "written from a view that lacks the last write: {blind:?}");

    hold.release();
    rig.admin.until_tracking(&db, 3).await?;
    Ok(())
}
