//! Custom resource definitions that must be served before the controller manager starts.

use kube::Client;
use kube::api::{Api, ApiResource, DynamicObject, GroupVersionKind, PostParams};
use serde_json::Value;

use crate::process::wait_until;
use crate::{Error, Process};

const AGGREGATED_DISCOVERY: &str = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

pub(crate) async fn install(client: &Client, crds: &[Value], api_server: &Process) -> Result<(), Error> {
    let kind = GroupVersionKind::gvk("apiextensions.k8s.io", "v1", "CustomResourceDefinition");
    let api = Api::<DynamicObject>::all_with(client.clone(), &ApiResource::from_gvk(&kind));
    for crd in crds {
        let failed = || Error::api(format!("create the CRD {}", crd["metadata"]["name"]));
        let object = serde_json::from_value(crd.clone()).map_err(kube::Error::SerdeError).map_err(failed())?;
        api.create(&PostParams::default(), &object).await.map_err(failed())?;
    }
    for crd in crds {
        let what = format!("the CRD {} to be served", crd["metadata"]["name"]);
        wait_until(&what, api_server, &[], || is_discoverable(client, crd)).await?;
    }
    Ok(())
}

/// Discovery, which the garbage collector reads, lags a little behind the `Established` condition.
async fn is_discoverable(client: &Client, crd: &Value) -> bool {
    let request = http::Request::get("/apis").header(http::header::ACCEPT, AGGREGATED_DISCOVERY);
    let request = request.body(Vec::new()).expect("the request is constant");
    let Ok(discovery) = client.request::<Value>(request).await else { return false };
    let spec = &crd["spec"];
    items(&spec["versions"]).filter(|version| version["served"] == true).all(|served| {
        items(&discovery["items"])
            .filter(|group| group["metadata"]["name"] == spec["group"])
            .flat_map(|group| items(&group["versions"]))
            .filter(|version| version["version"] == served["name"])
            .flat_map(|version| items(&version["resources"]))
            .any(|resource| resource["resource"] == spec["names"]["plural"])
    })
}

fn items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}
