//! Answers of the API server on which the executor relies.

use super::*;

/// The executor tells by this a release from a patch that a webhook has undone.
#[tokio::test]
async fn the_removal_of_the_last_finalizer_is_answered_with_the_old_version_and_no_finalizers() {
    let world = World::new().await;
    for object in [with_role(&world.ns, "db", "none"), object("v1", "ConfigMap", &world.ns, "settings")] {
        let object = world.create(slow_to_go(object)).await;
        world.delete(&object).await;
        let before = world.admin.get(&object).await.unwrap().unwrap();
        let answer = world.patch(&object, json!({"metadata": {"finalizers": []}})).await["metadata"].take();
        assert_eq!(answer["resourceVersion"], before["metadata"]["resourceVersion"]);
        assert!(answer["deletionTimestamp"].is_string(), "{answer}");
        assert!(answer["finalizers"].as_array().is_none_or(Vec::is_empty), "{answer}");
        world.assert_gone([&object]).await;
    }
}
