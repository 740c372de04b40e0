use futures::StreamExt;
use futures::stream::BoxStream;
use k8s_openapi::api::core::v1::{ConfigMap, Secret};
use kube::api::{Api, ListParams, WatchEvent};
use kube::{Resource, ResourceExt};
use unmoor_sandbox::Error;

use crate::support::{Proxied, create, eventually, exists, named, shared, soon};

type Events<K> = BoxStream<'static, kube::Result<WatchEvent<K>>>;

/// Lists and then watches, as a controller does.
async fn list_and_watch(maps: &Api<ConfigMap>) -> (Vec<String>, Events<ConfigMap>) {
    let list = maps.list(&ListParams::default().limit(500)).await.unwrap();
    let events = maps.watch(&Default::default(), list.metadata.resource_version.as_ref().unwrap()).await;
    (list.iter().map(ResourceExt::name_any).collect(), events.unwrap().boxed())
}

async fn next<K: Resource>(events: &mut Events<K>) -> String {
    loop {
        return match soon("an event", events.next()).await.transpose().unwrap() {
            Some(WatchEvent::Added(object)) => format!("added {}", object.name_any()),
            Some(WatchEvent::Modified(object)) => format!("modified {}", object.name_any()),
            Some(WatchEvent::Deleted(object)) => format!("deleted {}", object.name_any()),
            Some(WatchEvent::Error(status)) => format!("error {}", status.code),
            Some(WatchEvent::Bookmark(_)) => continue,
            None => "end".to_owned(),
        };
    }
}

async fn delete(maps: &Api<ConfigMap>, name: &str) {
    maps.delete(name, &Default::default()).await.unwrap();
}

#[tokio::test]
async fn a_hold_delays_one_resource_and_loses_nothing() {
    let Proxied { proxy, client, direct, proxied } = Proxied::new(shared().await, "hold").await;
    let secrets = Api::<Secret>::namespaced(client, "hold");
    let mut secret_events = secrets.watch(&Default::default(), "0").await.unwrap().boxed();
    let hold = proxy.watches("configmaps").hold();
    let (_, mut events) = list_and_watch(&proxied).await;
    create(&direct, "a").await.unwrap();
    delete(&direct, "a").await;
    soon("the delete", hold.caught(|event| event.kind == "DELETED")).await;

    secrets.create(&Default::default(), &named("passes")).await.unwrap();
    assert_eq!(next(&mut secret_events).await, "added passes");
    soon("the create to be held still", hold.caught(|event| event.kind == "ADDED")).await;

    hold.release();
    assert_eq!([next(&mut events).await, next(&mut events).await], ["added a", "deleted a"]);
}

#[tokio::test]
async fn a_held_list_is_answered_afresh_on_release() {
    let Proxied { proxy, direct, proxied, .. } = Proxied::new(shared().await, "held-list").await;
    let hold = proxy.all_watches().hold_with_lists();
    let meanwhile = async {
        eventually("the list to arrive", async || !proxy.requests().is_empty()).await;
        create(&direct, "late").await.unwrap();
        assert!(exists(&proxied, "late").await);
        assert_eq!(proxy.requests()[0].upstream_status, None);
        hold.release();
    };
    let ((names, _), ()) = tokio::join!(list_and_watch(&proxied), meanwhile);
    assert_eq!(names, ["late"]);
}

#[tokio::test]
async fn releasing_the_latest_hides_a_delete_and_re_create() {
    let Proxied { proxy, direct, proxied, .. } = Proxied::new(shared().await, "latest").await;
    create(&direct, "db").await.unwrap();
    let (_, mut events) = list_and_watch(&proxied).await;
    let hold = proxy.watches("configmaps").hold();
    delete(&direct, "db").await;
    create(&direct, "other").await.unwrap();
    let successor = create(&direct, "db").await.unwrap().uid().unwrap();
    soon("the successor", hold.caught(|event| event.object["metadata"]["uid"] == *successor)).await;

    hold.release_latest();
    assert_eq!([next(&mut events).await, next(&mut events).await], ["added other", "added db"]);
    delete(&direct, "other").await;
    assert_eq!(next(&mut events).await, "deleted other");
}

#[tokio::test]
async fn expiry_discards_what_was_held_and_ends_the_watch() {
    let Proxied { proxy, direct, proxied, .. } = Proxied::new(shared().await, "expiry").await;
    let (_, mut events) = list_and_watch(&proxied).await;
    let hold = proxy.all_watches().hold();
    create(&direct, "missed").await.unwrap();
    soon("the event", hold.caught(|event| event.name == "missed")).await;
    hold.expire();
    assert_eq!([next(&mut events).await, next(&mut events).await], ["error 410", "end"]);

    let (names, mut events) = list_and_watch(&proxied).await;
    assert_eq!(names, ["missed"]);
    soon("the expiry", proxy.watches("configmaps").expire()).await;
    assert_eq!(next(&mut events).await, "error 410");
}

#[tokio::test]
async fn a_rewind_serves_the_past_and_then_replays_what_followed() {
    let Proxied { proxy, direct, proxied, .. } = Proxied::new(shared().await, "rewind").await;
    create(&direct, "old").await.unwrap();
    let (_, mut events) = list_and_watch(&proxied).await;
    let watches = proxy.watches("configmaps");
    let past = soon("a snapshot", watches.snapshot()).await.unwrap();
    delete(&direct, "old").await;
    create(&direct, "new").await.unwrap();
    assert_eq!([next(&mut events).await, next(&mut events).await], ["deleted old", "added new"]);

    let client = async {
        assert_eq!(next(&mut events).await, "error 410");
        let another_view = proxied.list_metadata(&Default::default()).await.unwrap();
        assert_eq!(another_view.items[0].name_any(), "new");
        list_and_watch(&proxied).await
    };
    let (hold, (names, mut events)) =
        soon("the rewind", async { tokio::join!(watches.rewind(&past), client) }).await;
    assert_eq!(names, ["old"]);
    assert_eq!(proxied.list(&Default::default()).await.unwrap().items[0].name_any(), "new");

    let hold = hold.unwrap();
    soon("the replay", hold.caught(|event| event.name == "new")).await;
    hold.release();
    assert_eq!([next(&mut events).await, next(&mut events).await], ["deleted old", "added new"]);
}

#[tokio::test]
async fn a_rewind_fails_if_another_list_takes_its_metadata_snapshot() {
    let Proxied { proxy, client, direct, .. } = Proxied::new(shared().await, "taken").await;
    let metadata = Api::<kube::core::PartialObjectMeta<ConfigMap>>::namespaced(client, "taken");
    create(&direct, "old").await.unwrap();
    let mut events = metadata.watch(&Default::default(), "0").await.unwrap().boxed();
    let watches = proxy.watches("configmaps");
    let past = soon("a snapshot", watches.snapshot()).await.unwrap();
    delete(&direct, "old").await;
    assert_eq!([next(&mut events).await, next(&mut events).await], ["added old", "deleted old"]);

    let client = async {
        assert_eq!(next(&mut events).await, "error 410");
        let stale = metadata.list(&Default::default()).await.unwrap();
        assert_eq!((&*stale.types.kind, stale.items.len()), ("PartialObjectMetadataList", 1));
        let fresh = metadata.list(&Default::default()).await.unwrap().metadata.resource_version.unwrap();
        metadata.watch(&Default::default(), &fresh).await.unwrap()
    };
    let (result, _events) = soon("the rewind", async { tokio::join!(watches.rewind(&past), client) }).await;
    assert!(matches!(result, Err(Error::Rewind(_))));
}
