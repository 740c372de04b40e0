//! `unmoor trash put`.

use unmoor_api::names::{KEEP_ANNOTATION, PROTECT_ANNOTATION};

use super::pair::Pair;
use super::*;

fn for_a_day(pair: &Pair, is_named: bool) -> Put {
    Put { volume: pair.volume(), time: "1d".to_owned(), is_named }
}

fn said(put: &Put, pair: &Pair) -> String {
    match put.next(&pair.view()).unwrap() {
        PutProgress::Write(write) => format!("write {}", write.target().name),
        PutProgress::Wait => "wait".to_owned(),
        PutProgress::Done => "done".to_owned(),
        PutProgress::Refused(cause) => cause,
    }
}

fn follow(pair: &mut Pair, put: &Put) -> Vec<String> {
    pair.follow(
        |pair| if let Ok(PutProgress::Write(write)) = put.next(&pair.view()) { Some(write) } else { None },
    )
}

fn in_the_trash(changes: Value) -> Pair {
    Pair::new().marked(changes).released()
}

#[test]
fn a_claim_is_marked_and_deleted_and_goes_only_after_its_volume_is_safe() {
    let mut pair = Pair::new().finalizers(&[]);
    let put = for_a_day(&pair, false);
    assert_eq!(follow(&mut pair, &put), ["data", "data", "disk", "data"]);
    assert_eq!((said(&put, &pair), &pair.mark()["deleteAfter"]), ("wait".to_owned(), &json!("1d")));
    assert_eq!(said(&put, &pair.phase("Released")), "done");
}

#[test]
fn a_volume_that_was_replaced_or_has_another_claim_is_refused() {
    for change in [json!({"metadata": {"uid": "other"}}), json!({"spec": {"claimRef": {"uid": "other"}}})] {
        let put = for_a_day(&Pair::new(), true);
        assert!(said(&put, &Pair::new().volume_has(change)).ends_with("is gone, or has another claim now"));
    }
}

#[test]
fn what_is_kept_in_use_or_not_erasable_is_refused_and_so_is_a_retain_volume_that_was_not_named() {
    let retained = || Pair::new().policy("Retain");
    let by_hand = || Pair::new().note_on_volume("pv.kubernetes.io/provisioned-by", None);
    let of_another = || json!({"claim": {"uid": "earlier"}});
    let no_claim = "is not a Released volume that is set to Retain";
    for (pair, is_named, expected) in [
        (Pair::new().kept(), true, "stays while it is"),
        (Pair::new().note_on_volume(KEEP_ANNOTATION, "true"), true, "stays while it is"),
        (Pair::new().note_on_volume(PROTECT_ANNOTATION, "orders"), true, "it is protected: orders"),
        (by_hand(), true, "no provisioner made it"),
        (Pair::new().mounted(), true, "is in use"),
        (retained(), false, "name it"),
        (retained(), true, "write data"),
        (Pair::new().marked(of_another()), false, "write data"),
        (in_the_trash(of_another()), false, "name it"),
        (retained().released(), true, "write disk"),
        (retained().released().volume_deleted(), true, no_claim),
        (retained().released().phase("Failed"), true, no_claim),
        (Pair::new().released(), true, no_claim),
    ] {
        let said = said(&for_a_day(&pair, is_named), &pair);
        assert!(said.contains(expected), "{said}, and not {expected}");
    }
    let takes = |pair: Pair| for_a_day(&pair, true).takes(&pair.claim());
    assert_eq!(
        [Pair::new(), retained(), by_hand(), Pair::new().volume_deleted()].map(takes),
        [true, false, false, false]
    );
}

#[test]
fn a_released_retain_volume_is_marked_as_given_up() {
    let mut pair = Pair::new().policy("Retain").released();
    let put = for_a_day(&pair, true);
    assert_eq!(follow(&mut pair, &put), ["disk"]);
    let mark = pair.mark();
    assert_eq!([&mark["givenUp"], &mark["onPurpose"]], [true, true]);
    assert_eq!([&mark["reclaimPolicy"], &mark["deleteAfter"]], ["Delete", "1d"]);
}

#[test]
fn a_volume_in_the_trash_that_is_named_gets_an_expiry_or_a_later_one_and_never_an_earlier() {
    let yesterday = "2027-01-04T12:00:00Z";
    for (mark, is_named, is_changed) in [
        (json!({"deleteAfter": "47h", "deletedAt": yesterday}), true, true),
        (json!({"deleteAfter": "47h", "deletedAt": yesterday}), false, false),
        (json!({"deleteAfter": "48h", "deletedAt": yesterday}), true, false),
        (json!({"deleteAfter": "7d"}), true, false),
        (json!({"deleteAfter": "7d", "noExpiry": "its claim was protected"}), true, true),
    ] {
        let mut pair = in_the_trash(mark);
        let put = for_a_day(&pair, is_named);
        assert_eq!(follow(&mut pair, &put).len(), usize::from(is_changed));
        assert_eq!(said(&put, &pair), "done");
        let mark = pair.mark();
        assert_eq!(
            mark["deleteAfter"] == "1d" && mark["deletedAt"].is_null() && mark["noExpiry"].is_null(),
            is_changed
        );
    }
}

#[test]
fn a_mark_that_changed_after_the_person_agreed_or_that_tells_of_a_tenant_stays() {
    let put = for_a_day(&in_the_trash(json!({"deleteAfter": "1h"})), true);
    assert_eq!(said(&put, &in_the_trash(json!({"noExpiry": "its claim was protected"}))), "done");
    let shared = in_the_trash(json!({"noExpiry": "other, which is Retain, has its disk"}));
    assert!(said(&for_a_day(&shared, true), &shared).ends_with("Only a purge overrules that"));
}
