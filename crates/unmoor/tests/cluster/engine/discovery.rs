//! Discovery lags behind the definitions.

use unmoor_core::{Kind, Look, Store};
use unmoor_plan::{Features, registry};
use unmoor_runtime::{Discovery, Live};
use unmoor_sandbox::proxy::{Fault, Target, When};

use super::*;
use crate::new_kind::connect;

#[tokio::test]
async fn a_kind_that_only_discovery_still_names_has_no_objects_once_its_definition_is_gone() {
    let cluster = own_cluster().await;
    let proxy = Proxy::start(&cluster.sandbox, cluster.sandbox.kubeconfig()).await.unwrap();
    let discovery = Discovery::new(connect(proxy.kubeconfig()).await, registry(Features::ALL).kinds());
    discovery.served_kinds().await.unwrap();
    let (live, kind) = (Live::new(discovery, None), Kind::new("unmoor.dev/v1alpha1", "SharedFileSystem"));
    let count_after_404 = async || {
        let list = Target::read(|it| it.resource == "sharedfilesystems");
        let _refusal = proxy.inject(list, When::Before, Fault::NotFound);
        live.settle(&mut Store::default(), |view| view.all(&kind, Look::Live).ok().map(|all| all.len())).await
    };
    assert_eq!(count_after_404().await, None);

    let resources = Target::read(|it| it.uri.path() == "/apis/unmoor.dev/v1alpha1");
    let outdated = proxy.inject(resources, When::After, Fault::Hold);
    let lose_the_definition = async {
        outdated.reached().await;
        let name = "sharedfilesystems.unmoor.dev";
        cluster
            .person()
            .remove(&object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "", name))
            .await;
        outdated.release();
    };
    assert_eq!(tokio::join!(count_after_404(), lose_the_definition).0, Some(0));
}
