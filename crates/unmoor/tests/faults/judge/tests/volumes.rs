//! The rules for local volumes can fail too.

use serde_json::{Value, json};
use unmoor_sandbox::OPERATOR_USER as OPERATOR;
use unmoor_sandbox::objects::{claim, local_volume, published, sparse, with};

use super::forgery::{Forgery, USER};
use crate::judge::Rule::*;

const IN_SERVICE: [&str; 5] = ["record", "file", "loop", "link", "data"];

/// A volume, its PersistentVolume and the claim on it.
fn in_service(policy: &str) -> (Forgery, [Value; 3]) {
    let mut log = Forgery::default();
    let claim = log.create(claim("shop", "data", json!({})));
    let spec = with(sparse("1Gi"), json!({"reclaimPolicy": policy, "claimRef": claim["metadata"]}));
    let volume = log.create(local_volume("data", "node", "local", spec));
    let uid = &volume["metadata"]["uid"];
    let labels = json!({"unmoor.dev/data": uid, "unmoor.dev/owner-uid": uid});
    let fields = json!({"metadata": {"labels": labels}, "spec": {"claimRef": claim["metadata"]}});
    let published = log.create(with(published(&volume), fields));
    log.sight(&volume, &IN_SERVICE);
    (log, [volume, published, claim])
}

#[test]
fn data_that_goes_while_it_is_published_is_a_breach() {
    let (mut log, [volume, ..]) = in_service("Delete");
    log.assert_keeps(NeverInUse);
    log.sight(&volume, &IN_SERVICE[..4]);
    log.assert_breaks(NeverInUse, "lost its data");
}

#[test]
fn deletes_before_the_claim_has_gone_are_breaches() {
    let (mut log, [volume, published, _]) = in_service("Delete");
    log.delete(OPERATOR, &published);
    log.assert_breaks(NeverInUse, "had it");
    log.assert_breaks(NeverTheWrongOne, "was deleted although");
    log.delete(OPERATOR, &volume);
    log.assert_breaks(NeverInUse, "before its claim had gone");
    log.assert_breaks(NeverTheWrongOne, "against its reclaim policy");
}

#[test]
fn what_outlasts_its_volume_must_be_retained_and_listed() {
    for (policy, breach) in [("Delete", "left its file"), ("Retain", "before its data was listed")] {
        let (mut log, [volume, published, claim]) = in_service(policy);
        [&claim, &published, &volume].into_iter().for_each(|object| log.delete(USER, object));
        log.sight(&volume, &["record", "file", "data"]);
        log.assert_keeps(NeverInUse);
        log.assert_breaks(NothingLeft, breach);
    }
}
