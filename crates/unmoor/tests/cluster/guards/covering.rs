use super::bin::*;

/// The commands in a refusal or an answer: the one that keeps the data, and the one that skips the trash.
fn ways_out(said: &str) -> [String; 2] {
    let commands = said.split('`').filter(|piece| piece.starts_with("kubectl patch"));
    commands.map(String::from).collect::<Vec<_>>().try_into().unwrap_or_else(|_| panic!("{said}"))
}

fn stripping() -> Value {
    json!({"metadata": {"finalizers": null}})
}

fn labelling(name: &str, value: &str) -> Value {
    json!({"metadata": {"labels": {format!("unmoor.dev/{name}"): value}}})
}

#[tokio::test]
async fn without_an_operator_a_delete_waits_or_is_refused_and_each_printed_command_works() {
    let bin = Bin::on(own_cluster().await, Some("1h"), "Delete").await;
    let held = [bin.covered("held-a", "a").await, bin.covered("held-b", "b").await];
    let waiting = bin.covered("waiting", "c").await;
    bin.cluster.kill_operator().await;
    let new = [bin.disk("new-a", "d", "Delete").await, bin.disk("new-b", "e", "Delete").await];
    assert_eq!(bin.listed().await, ["new-a NotCovered", "new-b NotCovered"]);
    for (object, says) in
        [("pvc/new-a", "yet to cover it"), (&format!("pv/{}", name(&waiting.volume)), "Delete its claim")]
    {
        assert_says(stdout(&bin.unmoor(&format!("plan {object} -o json")).await), says);
    }

    for (way, (held, new)) in held.iter().zip(&new).enumerate() {
        bin.delete(&held.claim).await;
        let stripped = bin.admin.patch(&held.claim, stripping()).await.unwrap_err().to_string();
        assert_says(&stripped, "until its volume is in the trash");
        succeeds(bin.cluster.paste(&ways_out(&stripped)[way]).await);
        bin.gone(&held.claim).await;

        let refused = bin.admin.delete(&new.claim).await.unwrap_err().to_string();
        assert_says(&refused, "has yet to cover");
        succeeds(bin.cluster.paste(&ways_out(&refused)[way]).await);
        bin.remove(&new.claim).await;
    }
    for erased in [&held[1], &new[1]] {
        bin.assert_erased(erased).await;
    }

    bin.delete(&waiting.claim).await;
    bin.until(&waiting.claim, |found| found["metadata"]["finalizers"] == json!(["unmoor.dev/trash"])).await;
    let why: Value = serde_json::from_str(&stdout(&bin.unmoor("why pvc/waiting -o json").await)).unwrap();
    assert_says(&why["tree"], "operator has yet to put its volume in the trash");
    assert_eq!(why["warnings"], json!([]));
    assert_says(&ways_out(why["lastResort"].as_str().unwrap())[0], name(&waiting.volume));

    let _operator = bin.cluster.another_operator();
    bin.gone(&waiting.claim).await;
    bin.witness().await;
    for kept in [&held[0], &new[0], &waiting] {
        bin.assert_retained(kept).await;
    }
    assert_eq!(bin.listed().await, ["held-a Retained", "new-a Retained", "waiting InTrash"]);
}

#[tokio::test]
async fn a_claims_own_marks_count_in_any_class_and_keep_beats_them_all() {
    let plain = Bin::on(own_cluster().await, None, "Delete").await;
    let short = Bin::on(plain.cluster.clone(), Some("50ms"), "Delete").await;
    plain.cluster.kill_operator().await;
    let zero = || annotating("delete-after", Some("0s"));
    let mut staying = Vec::new();
    for (bin, name, marks, left) in [
        (&plain, "kept", annotating("keep", Some("audit hold, false, alarm")), "never expires"),
        (&plain, "labelled", labelling("keep", "true"), "never expires"),
        (&short, "both", with(zero(), annotating("keep", Some("true"))), "never expires"),
        (&plain, "timed", labelling("delete-after", "1h"), "59m"),
        (&short, "longer", annotating("delete-after", Some("1h")), "59m"),
        (&short, "torn", with(zero(), labelling("delete-after", "1h")), "59m"),
        (&short, "typo", annotating("delete-after", Some("1 week")), "not a duration"),
        (&short, "helm", annotated(json!({}), "helm.sh/resource-policy", "keep"), "never expires"),
    ] {
        let disk = bin.disk_in(name, name, name, "Delete", marks).await;
        assert_says(bin.admin.delete(&disk.claim).await.unwrap_err(), "has yet to cover");
        staying.push((bin, name, disk, left));
    }
    let skipping = short.disk_in("zero", "zero", "zero", "Delete", labelling("delete-after", "0m")).await;
    short.remove(&skipping.claim).await;
    short.assert_erased(&skipping).await;

    let _operator = plain.cluster.another_operator();
    for (bin, _, disk, _) in &staying {
        bin.cover(&disk.claim, true).await;
        bin.throw_away(disk).await;
    }
    plain.witness().await;
    for (bin, name, disk, left) in &staying {
        bin.assert_retained(disk).await;
        let listing = succeeds(bin.unmoor("trash").await);
        assert_says(listing.lines().find(|line| line.contains(&format!("-{name} "))).unwrap(), left);
    }
    fails(plain.unmoor("trash purge --yes pvc/kept").await, "unmoor.dev/keep");
}

#[tokio::test]
async fn a_claim_is_covered_for_as_long_as_it_or_its_volume_is_kept() {
    let bin = Bin::new(None).await;
    let (disk, recycled) =
        (bin.disk("data", "a", "Delete").await, bin.disk("recycled", "b", "Recycle").await);
    for marked in [&disk.claim, &disk.volume] {
        for keep in [Some("true"), None] {
            bin.patch(marked, annotating("keep", keep)).await;
            bin.cover(&disk.claim, keep.is_some()).await;
        }
    }
    bin.patch(&disk.volume, annotating("keep", Some("true"))).await;
    bin.patch(&recycled.claim, annotating("keep", Some("true"))).await;
    for disk in [&disk, &recycled] {
        bin.cover(&disk.claim, true).await;
    }
    let user = bin.create(with(pod(&bin.name, "user", &["data"]), json!({"spec": {"nodeName": "n"}}))).await;
    bin.delete(&disk.claim).await;
    let skipping = with(stripping(), annotating("delete-after", Some("0s")));
    assert_says(bin.admin.patch(&disk.claim, skipping).await.unwrap_err(), "unmoor.dev/keep from its volume");
    succeeds(bin.cluster.kubectl(&format!("delete pod {} -n {} --force", name(&user), bin.name)).await);
    let misplaced = bin.cluster.kubectl(&format!("label namespace {} unmoor.dev/keep=true", bin.name)).await;
    assert_says(stderr(&misplaced), "keeps no data here");

    bin.remove(&namespace(&bin.name)).await;
    for disk in [&disk, &recycled] {
        bin.phase(&disk.volume, "Released").await;
        bin.assert_retained(disk).await;
    }
}

#[tokio::test]
async fn the_cover_gives_way_to_a_finalizer_that_stays_and_keeps_the_data_for_good() {
    let bin = Bin::new(Some("50ms")).await;
    let disk = bin.disk_in("a", "data", "a", "Delete", slow_to_go(json!({}))).await;
    bin.cover(&disk.claim, true).await;
    bin.delete(&disk.claim).await;
    bin.marked(&disk.claim, "held-since").await;
    assert_says(
        bin.admin.patch(&disk.claim, stripping()).await.unwrap_err(),
        "until its volume is in the trash",
    );
    assert_says(stdout(&bin.unmoor("why pvc/data -o json").await), "waits for the other finalizers, until");
    assert_eq!(reclaim_policy(&bin.now(&disk.volume).await), "Delete");

    let long_ago = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(10);
    bin.patch(&disk.claim, annotating("held-since", Some(&long_ago.to_string()))).await;
    bin.cover(&disk.claim, false).await;
    bin.patch(&disk.claim, stripping()).await;
    bin.assert_stays(&disk, "example.com/cleanup held its claim").await;
}

#[tokio::test]
async fn temporary_claims_are_not_covered_and_one_that_a_scale_down_gives_to_its_pod_is() {
    let bin = Bin::on(own_cluster().await, Some("1h"), "Delete").await;
    // The collector would take claims whose owners do not exist.
    let controlled = |api_version: &str, kind: &str, name: &str| {
        let owner = with(object(api_version, kind, "", name), json!({"metadata": {"uid": "1"}}));
        owned_by(annotating("keep", Some("true")), &owner)
    };
    let uid = "0a6f3c52-6f0e-4c0b-9d0a-000000000011";
    let cases = [
        ("web-cache".to_owned(), controlled("v1", "Pod", "web"), false),
        ("app-app".to_owned(), controlled("v1", "Pod", "app"), false),
        ("disk-scratch".to_owned(), controlled("v1", "Pod", "importer-disk"), false),
        ("upload".to_owned(), controlled("velero.io/v2alpha1", "DataUpload", "upload"), false),
        ("download".to_owned(), controlled("velero.io/v2alpha1", "DataDownload", "download"), false),
        (format!("prime-{uid}"), json!({}), false),
        (format!("tmp-pvc-{uid}"), json!({}), false),
        ("prime-numbers".to_owned(), json!({}), true),
        ("data-db-0".to_owned(), controlled("v1", "Pod", "db-0"), true),
        ("db-1-db-1".to_owned(), controlled("v1", "Pod", "db-1"), true),
    ];
    bin.cluster.kill_operator().await;
    let mut disks = Vec::new();
    for (name, ..) in &cases {
        disks.push(bin.disk(name, name, "Delete").await);
    }
    bin.cluster.sandbox.pause_controllers();
    for ((name, fields, is_due), disk) in cases.iter().zip(&disks) {
        bin.patch(&disk.claim, fields.clone()).await;
        let tried = bin.cluster.kubectl(&format!("delete pvc/{name} -n {} --dry-run=server", bin.name)).await;
        assert_eq!(stderr(&tried).contains("has yet to cover"), *is_due, "{name}");
        assert_eq!(tried.status.success(), !is_due, "{name}: {}", stderr(&tried));
    }
    let _operator = bin.cluster.another_operator();
    for (_, disk) in cases.iter().zip(&disks).filter(|((_, _, is_due), _)| *is_due) {
        bin.cover(&disk.claim, true).await;
    }
    for ((name, _, is_due), disk) in cases.iter().zip(&disks) {
        assert_eq!(is_covered(&bin.now(&disk.claim).await), *is_due, "{name}");
    }
    bin.cluster.sandbox.resume_controllers();
    bin.assert_erased(&disks[0]).await;
    bin.gone(&disks[8].claim).await;
    bin.assert_retained(&disks[8]).await;
}

#[tokio::test]
async fn why_explains_the_cover_that_a_backup_brought_to_a_cluster_without_unmoor() {
    let sandbox = unmoor_sandbox::Sandbox::start(Options::default()).await.unwrap();
    let admin = sandbox.admin();
    let copy =
        with(claim("default", "data", json!({})), json!({"metadata": {"finalizers": ["unmoor.dev/trash"]}}));
    let copy = admin.create(&copy).await.unwrap();
    admin.create(&volume("disk", "example.com", "Delete", &copy)).await.unwrap();
    admin.until(&copy, "its binding", |found| found["status"]["phase"] == "Bound").await.unwrap();
    admin.delete(&copy).await.unwrap();

    let said = sandbox.command(BINARY).args(["why", "pvc/data", "-o", "json"]).output().unwrap();
    let why: Value = serde_json::from_slice(&said.stdout).unwrap();
    assert_says(&why["tree"], "unmoor is not installed here");
    assert_says(&ways_out(why["next"].as_str().unwrap())[0], "kubectl patch pv/disk");
}
