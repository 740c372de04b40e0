//! What the API server and Proposal refuse.

use unmoor_jobs::{Directive, Rejection};

use super::*;

#[tokio::test]
async fn a_workflow_moves_one_state_at_a_time_and_only_when_ready() {
    let person = Cluster::shared().await.person();
    let refused = async |job: &Value, edit: Value, says: &str| {
        assert_says(person.admin.patch(job, edit).await.unwrap_err(), says)
    };
    let early = with(workflow("default", "early", &[]), desiring("Setup"));
    assert_says(person.admin.create(&early).await.unwrap_err(), "starts with desiredState Proposal");

    let failing = person.create(workflow("default", "failing", &["container name=a"])).await;
    person.until(&failing, |found| found["status"]["status"] == "Error").await;
    refused(&failing, desiring("Setup"), "only when the present state is ready").await;
    person.admin.reach(&failing, "Teardown").await.unwrap();
    refused(&failing, desiring("Proposal"), "never back").await;

    let job =
        person.create(with(workflow("default", "empty", &[]), json!({"spec": {"jobID": "fABC123"}}))).await;
    let found = person.admin.walk(&job, "Setup").await.unwrap();
    assert_eq!(
        found["status"]["env"],
        json!({"DW_WORKFLOW_NAME": "empty", "DW_WORKFLOW_NAMESPACE": "default"})
    );
    refused(&job, desiring("PreRun"), "one state on").await;
    refused(&job, desiring("Proposal"), "never back").await;
    refused(&job, json!({"spec": {"hurry": true}}), "only with desiredState Teardown").await;
    for (field, value) in
        [("userID", json!(1)), ("jobID", json!(2)), ("dwDirectives", json!(["#DW persistentdw name=ab"]))]
    {
        refused(&job, json!({"spec": {field: value}}), "cannot be changed").await;
    }
    assert_eq!(person.admin.walk(&job, "Teardown").await.unwrap()["status"]["status"], "Completed");
}

#[tokio::test]
async fn the_api_server_rejects_exactly_the_lines_whose_syntax_the_parser_does() {
    let admin = Cluster::shared().await.sandbox.admin();
    let path = admin.collection(&workflow("default", "", &[])).await.unwrap() + "?dryRun=All";
    let submit = async |lines: Vec<String>| {
        let job = with(workflow("default", "dry", &[]), json!({"spec": {"dwDirectives": lines}}));
        admin.request(http::Method::POST, &path, Some(&job)).await
    };
    let sound = [
        "#DW jobdw type=xfs capacity=10GiB name=ab profile=p",
        "#DW create_persistent name=a-1 capacity=1TB type=raw",
        "#DW persistentdw name=ab requires=copy-offload",
        "#DW jobdw pool=a requires=a,b type=lustre capacity=1MB name=ab",
        "#DW destroy_persistent name=ab",
        "#DW copy_out source=$DW_JOB_ab destination=/a=b profile=p",
    ];
    let damage = [
        "",
        "#dw",
        "name=ab",
        "name=A",
        "name=a",
        "type=zfs",
        "capacity=1G",
        "capacity=GB",
        "x=y",
        "pool=b",
        "requires=c",
        "profile=d",
        "name=",
        "jobdw",
        "source=/",
    ];
    let (mut rng, mut rejected) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..300 {
        let mut words: Vec<&str> = rng.choice(sound).unwrap().split(' ').collect();
        let (at, word) = (rng.usize(..words.len()), rng.choice(damage).unwrap());
        match rng.usize(..3) {
            0 => words[at] = word,
            1 => words.insert(at, word),
            _ => {}
        }
        let line = words.join(rng.choice([" ", "\t", "  "]).unwrap()) + rng.choice(["", "\r", " "]).unwrap();
        let answer = submit(vec![sound[0].to_owned(), line.clone()]).await;
        assert_eq!(
            answer.is_err(),
            matches!(Directive::parse(&line), Err(Rejection::Syntax(_))),
            "{line:?}: {answer:?}"
        );
        if let Err(refusal) = answer {
            rejected += 1;
            ["spec.dwDirectives[1]", "expected "].iter().for_each(|says| assert_says(&refusal, says));
        }
    }
    assert!((50..250).contains(&rejected));
    assert_says(submit(vec![sound[2].to_owned(); 101]).await.unwrap_err(), "at most 100 items");
}

#[tokio::test]
async fn a_directive_that_cannot_be_met_fails_proposal_and_allocates_nothing() {
    let Some(site) = Site::with_room().await else { return };
    let raw = "jobdw type=raw capacity=1MB name=raw";
    for (directives, says) in [
        (&["jobdw type=gfs2 capacity=1GB name=ab"][..], "type gfs2 is not supported"),
        (&[SCRATCH, "jobdw type=lustre capacity=1GB name=ab"], "directive 1 (\"#DW jobdw type=lustre"),
        (&["container name=ab profile=p"], "container directive is not supported"),
        (&["jobdw type=raw capacity=99999999999999999999TiB name=ab"], "at most 1 EiB"),
        (&["jobdw type=raw capacity=900000TiB name=ab"], "cannot hold 878.9 PiB"),
        (&["jobdw type=raw capacity=1MB name=ab profile=none"], "does not exist"),
        (&[SCRATCH, SCRATCH], "used twice"),
        (&[SCRATCH, "destroy_persistent name=ab"], "only directive"),
        (&["persistentdw name=nothing"], "no persistent storage nothing"),
        (
            &[SCRATCH, "copy_in source=/etc destination=$DW_JOB_my-scratch"],
            "mountRoot of no SharedFileSystem",
        ),
        (&[SCRATCH, "copy_in source=$DW_JOB_my_scratch/../x destination=/a"], "no .."),
        (&["copy_in source=$DW_JOB_other destination=/a"], "needs a jobdw"),
        (&["copy_in source=a destination=/a"], "must start with /"),
        (&[raw, "copy_out source=$DW_JOB_raw destination=/a"], "cannot be copied"),
        (
            &[SCRATCH, "copy_in source=$DW_JOB_my_scratch/a destination=$DW_JOB_my_scratch/b"],
            "need a DataMover",
        ),
    ] {
        let job = site.create(site.job("bad", directives)).await;
        site.error(&job, says).await;
        site.delete(&job).await;
        assert_eq!(site.admin.get(&job).await.unwrap(), None);
    }
    site.assert_node_is_empty().await;
}
