//! A class's limit, and a class that loses its trash.

use super::bin::*;

/// As if its claim had gone this many minutes ago.
async fn age(bin: &Bin, disk: &Disk, minutes: i64) {
    let mut mark: Value =
        serde_json::from_str(annotation(&bin.now(&disk.volume).await, "trash").unwrap()).unwrap();
    mark["deletedAt"] = json!(jiff::Timestamp::now() - jiff::SignedDuration::from_mins(minutes));
    bin.patch(&disk.volume, annotating("trash", Some(&mark.to_string()))).await;
}

#[tokio::test]
async fn beyond_the_limit_the_oldest_go_first_and_what_is_kept_or_young_stays() {
    let bin = Bin::new(Some("72h")).await;
    let earlier = bin.covered("earlier", "earlier").await;
    bin.throw_away(&earlier).await;
    age(&bin, &earlier, 500).await;
    bin.remove(&namespace(&bin.name)).await;
    bin.create(namespace(&bin.name)).await;
    let mut disks = Vec::new();
    for (claim, minutes) in [("kept", 400), ("oldest", 300), ("older", 200), ("young", 50)] {
        let disk = bin.covered(claim, claim).await;
        bin.patch(&disk.claim, annotating("keep", (claim == "kept").then_some("true"))).await;
        bin.throw_away(&disk).await;
        age(&bin, &disk, minutes).await;
        disks.push(disk);
    }
    let [kept, oldest, older, young] = &disks[..] else { unreachable!() };
    bin.patch(&bin.class, annotating("trash-limit", Some("2GB"))).await;
    assert_says(bin.marked(&bin.class, "waiting-for").await, "not a size such as 500Gi");
    bin.witness().await;
    bin.assert_retained(oldest).await;

    bin.patch(&bin.class, annotating("trash-limit", Some("6Gi"))).await;
    bin.assert_erased(oldest).await;
    assert_says(&bin.cluster.erasures(name(&oldest.volume)).await[0], r#"cause="limit""#);
    bin.witness().await;
    bin.assert_retained(older).await;

    bin.patch(&bin.class, annotating("trash-limit", Some("2Gi"))).await;
    bin.assert_erased(older).await;
    bin.witness().await;
    for disk in [kept, young, &earlier] {
        bin.assert_retained(disk).await;
    }
}

#[tokio::test]
async fn past_the_limit_a_kept_claims_delete_waits_and_says_why() {
    let bin = Bin::new(Some("72h")).await;
    bin.patch(&bin.class, annotating("trash-limit", Some("3Gi"))).await;
    let [first, second, plain] =
        [bin.covered("first", "a").await, bin.covered("second", "b").await, bin.covered("plain", "c").await];
    for disk in [&first, &second] {
        bin.patch(&disk.claim, annotating("keep", Some("true"))).await;
    }
    bin.throw_away(&first).await;
    bin.delete(&second.claim).await;
    assert_says(bin.told(&second.claim, "TrashFull").await, "past the 3.0 GiB");
    let why = succeeds(bin.unmoor("why pvc/second").await).split_whitespace().collect::<Vec<_>>().join(" ");
    assert_says(why, "past the 3.0 GiB");
    bin.throw_away(&plain).await;
    assert_eq!(bin.listed().await, ["first InTrash", "plain InTrash", "second Held"]);

    bin.patch(&bin.class, annotating("trash-limit", Some("6Gi"))).await;
    bin.gone(&second.claim).await;
    bin.assert_stays(&second, "unmoor.dev/keep").await;
}

#[tokio::test]
async fn taking_the_trash_off_a_class_gives_a_warning_and_an_event_also_if_the_class_is_made_anew() {
    let bin = Bin::new(Some("1h")).await;
    bin.marked(&bin.class, "cover").await;
    let annotate = async |how: &str| {
        stderr(
            &bin.cluster
                .kubectl(&format!(
                    "annotate --overwrite storageclass/{} unmoor.dev/delete-after{how}",
                    bin.name
                ))
                .await,
        )
    };
    assert_eq!(annotate("=2h").await, "");
    for off in ["-", "=0s"] {
        assert_says(annotate(off).await, "this takes the trash off the class");
        bin.marked(&bin.class, "trash-removed").await;
        assert_eq!(annotate("=1h").await, "");
        bin.unmarked(&bin.class, "trash-removed").await;
    }
    assert_says(bin.told(&bin.class, "TrashRemoved").await, "erases the data at once");

    let disk = bin.covered("data", "data").await;
    bin.remove(&bin.class).await;
    let anew = bin.create(from_backup(bin.class.clone())).await;
    bin.told(&anew, "TrashRemoved").await;
    bin.cover(&disk.claim, false).await;
}
