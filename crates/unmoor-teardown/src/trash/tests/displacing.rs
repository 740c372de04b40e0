//! The claim that a command takes away.

use unmoor_api::names::{FILE_SYSTEM_LABEL, PROTECT_ANNOTATION};

use super::pair::Pair;
use super::*;

#[test]
fn no_command_takes_a_claim_whose_data_the_trash_cannot_hold() {
    let of_a_file_system = json!({"metadata": {"labels": {FILE_SYSTEM_LABEL: "lus"}}});
    for (pair, cause) in [
        (Pair::new(), ""),
        (Pair::new().policy("Retain"), ""),
        (Pair::new().temporary(), "takes no such claim"),
        (Pair::new().claim_has(of_a_file_system), "takes no such claim"),
        (Pair::new().policy("Recycle"), "cannot hold it"),
        (Pair::new().volume_deleted(), "cannot hold it"),
        (Pair::new().note_on_claim(PROTECT_ANNOTATION, "orders"), "may not be deleted"),
    ] {
        let obstacle = displace::obstacle(&pair.claim(), &pair.view()).unwrap();
        assert!(
            obstacle.as_ref().map_or(cause.is_empty(), |it| !cause.is_empty() && it.contains(cause)),
            "{obstacle:?}"
        );
    }
}

#[test]
fn a_volume_fits_a_claim_of_its_own_shape_that_asks_for_no_more_than_it_has() {
    let misfit = |asked: &str, mode: &str| {
        let spec = json!({"volumeMode": mode, "resources": {"requests": {"storage": asked}}});
        let pair = Pair::new()
            .claim_has(json!({"spec": spec}))
            .volume_has(json!({"spec": {"capacity": {"storage": "2Gi"}}}));
        displace::misfit(&pair.claim(), &pair.volume(), pair.volume().volume().unwrap())
    };
    assert_eq!([misfit("1Gi", "Filesystem"), misfit("2Gi", "Filesystem")], [None, None]);
    assert!(misfit("3Gi", "Filesystem").unwrap().contains("asks for"));
    assert!(misfit("2Gi", "Block").unwrap().contains("differ in volumeMode"));
}

#[test]
fn the_users_of_a_claim_and_its_volume_are_named_and_a_kind_that_cannot_be_read_is_an_error() {
    let causes = |pair: &Pair| {
        let (claim, view) = (pair.claim(), pair.view());
        let unused = displace::unused(&claim, &view).map(Result::err);
        [unused, users(&claim, &view), displace::attachments(&claim, &pair.volume(), &view)]
    };
    assert_eq!(causes(&Pair::new()), [Ok(None), Ok(None), Ok(None)]);

    let mut pair = Pair::new().mounted();
    let attachment = json!({"spec": {"nodeName": "a", "source": {"persistentVolumeName": "disk"}}});
    pair.0.patch(&kinds::ATTACHMENT, "/csi-1", attachment);
    for (cause, user) in causes(&pair).into_iter().zip(["Pod shop/db", "Pod shop/db", "csi-1"]) {
        assert!(cause.unwrap().unwrap().contains(user));
    }
    assert_eq!(pods_on("shop", "data", &pair.view()).unwrap()[0].name(), "db");

    pair.0.forbidden = Some(kinds::ATTACHMENT.clone());
    assert_eq!(causes(&pair).map(|cause| cause.is_err()), [true, false, true]);
}

#[test]
fn a_leaving_claim_is_deleted_only_under_the_cover_and_in_use_only_if_it_is_displaced() {
    for (pair, is_deleted) in [
        (Pair::new().leaving("displaced").mounted(), Ok(true)),
        (Pair::new().leaving("displaced").uncovered(), Ok(false)),
        (Pair::new().leaving("moved:shop/archive"), Ok(true)),
        (Pair::new().leaving("moved:shop/archive").mounted(), Err(())),
        (Pair::new().leaving("put:1h"), Ok(false)),
        (Pair::new(), Ok(false)),
    ] {
        let delete = delete_leaving(&pair.claim(), &pair.view()).unwrap();
        assert_eq!(delete.map(|delete| delete.is_some()).map_err(drop), is_deleted);
    }
}

#[test]
fn only_a_claim_that_stays_loses_the_mark_of_a_command() {
    let writes = |mut pair: Pair| pair.follow(|pair| unmark(("shop", "data"), &pair.view()).unwrap()).len();
    let displaced = || Pair::new().leaving("displaced");
    assert_eq!([displaced(), displaced().deleted(), Pair::new()].map(writes), [1, 0, 0]);
}
