//! Courses that once broke a promise, each under seeds of its own. A schedule's seed leads elsewhere after any change.

use super::schedule::{People, installed};
use super::{Person, ending, jobs, site};
use crate::engine::BEYOND_RETRIES;
use crate::names::*;
use crate::programs::Errand;

fn tell(story: fn(&mut Person, &mut People) -> Option<()>) {
    let told = (0..30).filter_map(|seed| {
        let (mut engine, people) =
            (installed(seed, false), &mut People { deeds: Vec::new(), has_jobs: true });
        let person = &mut Person(&mut engine);
        site::add(person.server(), site::node("a").into_iter().chain(site::local_classes()));
        person.switch_agent("a");
        story(person, people)?;
        ending::calm(&mut engine, people);
        Some(())
    });
    assert!(told.count() > 0, "no seed got through the story");
}

fn with_a_shared_job(person: &mut Person, people: &mut People) -> Option<()> {
    site::add(person.server(), [site::file_system(), site::mover()]);
    person.0.settle(BEYOND_RETRIES, people);
    person.create(site::workflow("job", &[jobs::SHARED], &[]))
}

#[test]
fn a_refused_adoption_can_be_deleted_while_the_data_is_in_use() {
    tell(|person, people| {
        site::add(
            person.server(),
            [site::local_volume("disk", "a", "Delete"), claim("files", site::LOCAL_CLASSES[2])],
        );
        person.0.settle(BEYOND_RETRIES, people);
        let uuid = person.any(&[LOCAL_VOLUME])?.uid.clone();
        let adopter = site::adopter(person.server(), "adopter", "a", &uuid);
        let adopter = person.server().create(adopter).ok()?;
        person.0.settle(BEYOND_RETRIES, people);
        person.server().discard(&adopter);
        Some(())
    });
}

#[test]
fn a_volume_that_arrives_after_the_order_to_release_keeps_its_data_for_its_claim() {
    tell(|person, people| {
        person.create(site::local_volume("disk", "a", "Delete"))?;
        person.0.run_until(people, |server| server.state.get(VOLUME, "disk").is_some());
        let late = person.any(&[VOLUME])?.json.clone();
        person.switch_agent("a");
        person.delete_any(&[LOCAL_VOLUME])?;
        person.0.settle(BEYOND_RETRIES, people);
        site::add(person.server(), [late, claim("files", site::LOCAL_CLASSES[2])]);
        person.0.settle(BEYOND_RETRIES, people);
        Some(())
    });
}

#[test]
fn a_replace_that_was_cut_short_lets_no_other_claim_have_the_volume_under_its_pod() {
    tell(|person, people| {
        site::add(person.server(), [claim("data", site::CLASSES[1]), pod("p", "data")]);
        person.0.settle(BEYOND_RETRIES, people);
        person.delete_any(&[CLAIM])?;
        let volume = person.any(&[VOLUME])?;
        let replace = Errand::restore(person.server(), &volume, true);
        person.command(replace);
        person.0.run_until(people, |server| server.state.all(VOLUME).any(|it| it.claim_uid().is_empty()));
        person.0.stop(|name| name == "a command");
        let elsewhere = Errand::order(person.server(), &volume, (HOME, "again"), |order| order);
        person.command(elsewhere);
        person.0.settle(BEYOND_RETRIES, people);
        assert!(person.server().state.get(CLAIM, "again").is_none());
        Some(())
    });
}

#[test]
fn a_folder_is_removed_although_the_movement_that_made_it_was_deleted() {
    tell(|person, people| {
        with_a_shared_job(person, people)?;
        person.0.run_until(people, |server| !server.disks.places.is_empty());
        let (movement, workflow) = (person.any(&[MOVEMENT])?, person.any(&[WORKFLOW])?);
        person.server().discard(&movement);
        person.tear_down(&workflow, false);
        Some(())
    });
}

#[test]
fn a_deleted_file_system_gets_a_worker_back_for_the_folder_that_it_waits_for() {
    tell(|person, people| {
        with_a_shared_job(person, people)?;
        for kind in [MOVER, FILE_SYSTEM, WORKFLOW] {
            person.0.settle(BEYOND_RETRIES, people);
            person.delete_any(&[kind])?;
        }
        Some(())
    });
}

#[test]
fn a_retain_that_was_set_unseen_during_a_restore_stays() {
    tell(|person, people| {
        person.create(claim("data", site::CLASSES[0]))?;
        person.0.settle(BEYOND_RETRIES, people);
        person.delete_any(&[CLAIM])?;
        person.0.run_until(people, |server| server.state.all(VOLUME).any(|it| it.phase() == "Released"));
        let volume = person.any(&[VOLUME])?;
        let restore = Errand::restore(person.server(), &volume, false);
        person.command(restore);
        person.0.run_until(people, |server| server.state.all(VOLUME).any(|it| it.phase() == "Bound"));
        for policy in ["Delete", "Retain"] {
            person
                .server()
                .edit(&volume, |json| json["spec"]["persistentVolumeReclaimPolicy"] = policy.into());
        }
        person.0.settle(BEYOND_RETRIES, people);
        assert!(person.any(&[VOLUME])?.is_retained());
        Some(())
    });
}
