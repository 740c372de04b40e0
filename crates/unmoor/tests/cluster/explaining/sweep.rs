//! `why` with no name.

use insta::assert_snapshot;

use super::stage::*;

#[tokio::test]
async fn what_is_stuck_is_grouped_by_its_root_cause() {
    let stage = Stage::alone("shop").await;
    assert_eq!(stage.says("why").await, "Stuck in namespace shop: 0. Root causes: 0.\n");
    stage.node("well", "True").await;
    stage.node("down", "Unknown").await;
    stage.create(namespace("other")).await;

    for (ns, name) in [("shop", "a"), ("shop", "b"), ("other", "c")] {
        stage
            .delete(&stage.create(held(object("v1", "ConfigMap", ns, name), &["example.com/books"])).await)
            .await;
    }
    for (name, node) in [("data", "down"), ("leaving", "well")] {
        let (claim, _) = stage.disk(name, "Delete", json!({})).await;
        let slow = json!({"spec": {"terminationGracePeriodSeconds": 3600}});
        stage.delete(&stage.create(with(stage.pod_on(node, name, &[name], "Running"), slow)).await).await;
        stage.delete(&claim).await;
    }
    assert_snapshot!("sweep", stage.says("why -A").await);
    let (all, own) = (stage.json("why -A").await, stage.json("why").await);
    assert_eq!([&all["stuck"], &own["stuck"]], [5, 4]);
    assert_eq!(names(&all["groups"][0], "holds"), ["c", "a", "b"]);
    assert_eq!((&all["groups"][1]["object"]["name"], &all["complete"]), (&json!("down"), &json!(true)));
    assert_says(stage.says("why -A -o dot").await, "waits for");
    assert_says(stderr(&stage.unmoor("why -A cm/a").await), "cannot be used with");

    for _ in 0..3 {
        let answer = stage.says("why -A").await;
        stage
            .follow(answer.split("\n\n").find(|group| group.contains("books")).unwrap(), "Last resort")
            .await;
    }
    assert_eq!(stage.json("why -A").await["stuck"], 2);
}
