//! The last release is installed by its own chart, and left in the midst of its work. This build takes over by
//! the steps of the changelog, and must finish all of it with the same bytes.

mod capture;
mod guards;
mod jobs;
mod lab;
mod machine;
mod teardowns;
mod volumes;

use self::lab::Lab;

#[tokio::test]
#[ignore = "`cargo xtask upgrade` builds the release that it needs"]
async fn this_build_finishes_what_the_last_release_began() {
    let lab = Lab::with_the_last_release().await;
    println!("The last release is installed.");
    let (teardowns, guards, volumes, jobs) =
        tokio::join!(teardowns::begin(&lab), guards::begin(&lab), volumes::begin(&lab), jobs::begin(&lab));
    let machine = machine::begin(&lab).await;
    println!("Its work is under way.");
    capture::unless_it_is_stored(&lab, machine.records().await).await;

    guards.before_the_upgrade(&lab).await;
    lab.upgrade().await;
    println!("This build has taken over.");
    tokio::join!(teardowns.finish(&lab), guards.finish(&lab), volumes.finish(&lab), jobs.finish(&lab));
    machine.finish(&lab).await;
    println!("All of it has finished with the same bytes.");
    lab.assert_nothing_is_left().await;
}
