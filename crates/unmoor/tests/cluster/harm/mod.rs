//! The rule itself: unmoor destroys only what would have been destroyed without it, or what someone marked
//! for that.
//!
//! Seeded stories are played on two clusters, one with unmoor and one without, and their files are compared.

mod choice;
mod deeds;
mod objects;
mod provisioner;
mod rest;
mod scene;
mod side;
mod story;
mod verdict;

use std::collections::BTreeSet;
use std::ops::Range;

use anyhow::{Result, ensure};
use futures::future::join_all;

use self::side::Side;
use self::story::Story;
use self::verdict::Verdict;

const STORIES: u64 = 32;
/// Whether the operator runs, and how many deeds a story has meanwhile.
const CHAPTERS: [(bool, Range<usize>); 5] =
    [(true, 2..6), (false, 0..4), (true, 1..5), (false, 0..3), (true, 1..4)];

#[tokio::test]
async fn no_data_that_survives_without_unmoor_is_lost_with_it() -> Result<()> {
    let chosen: Option<u64> = std::env::var("UNMOOR_FIRST_SEED").ok().map(|seed| seed.parse()).transpose()?;
    let (plain, unmoor) = tokio::try_join!(Side::plain(), Side::with_unmoor())?;
    let first = chosen.unwrap_or(0);
    let mut stories =
        Vec::from_iter((first..first + STORIES).map(|seed| Story::new(seed, [&plain, &unmoor])));

    for (operator_runs, deeds) in CHAPTERS {
        unmoor.run_operator(operator_runs).await?;
        join_all(stories.iter_mut().map(|story| story.go_on(deeds.clone()))).await;
    }
    join_all(stories.iter_mut().map(Story::end)).await;

    let verdict = Verdict::on(&stories, &unmoor).await?;
    println!("{verdict}");
    ensure!(verdict.failures.is_empty(), "replay a story by its seed in UNMOOR_FIRST_SEED");
    ensure!(verdict.survived > 0 && verdict.erased > 0 && verdict.listed > 0, "the stories show too little");
    let done = BTreeSet::from_iter(stories.iter().flat_map(|story| &story.done));
    let missed = Vec::from_iter(choice::DEEDS.iter().filter(|(deed, _)| !done.contains(deed)));
    ensure!(missed.is_empty() || chosen.is_some(), "no story has {missed:?}");
    Ok(())
}
