//! Sends the same seeded requests to the model and to a real API server with unmoor's admission policies, and
//! compares each answer and what is then stored. The real controllers are paused.

mod requests;

use std::collections::BTreeSet;

use fastrand::Rng;
use futures::{StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};
use unmoor_api::names::PROTECT_ANNOTATION;
use unmoor_core::{Body, Method, WireRequest};
use unmoor_sandbox::{Error, Options, Sandbox, eventually};

use crate::cluster::{Server, api, text};
use crate::everything::site::{self, CLASSES, OTHER};
use crate::names::*;
use requests::DYING;

const SEQUENCES: u64 = 60;
const REQUESTS: usize = 30;
const AT_ONCE: usize = 20;

async fn real_cluster(model: &Server) -> Result<Sandbox, Error> {
    let sandbox =
        Sandbox::start(Options { crds: unmoor_api::definitions(), audit: false, ..Options::default() })
            .await?;
    sandbox.pause_controllers();
    let admin = sandbox.admin();
    for object in model.state.all(NAMESPACE).chain(model.state.all(CLASS)) {
        let mut manifest = object.json.clone();
        manifest["metadata"] = json!({"name": object.name, "annotations": object.meta()["annotations"]});
        admin.create(&manifest).await?;
    }
    admin.delete(&site::namespace(DYING)).await?;
    // They come into force in order, so the one that is probed is the last.
    let mut policies = unmoor_api::admission_policies(&Default::default());
    policies.sort_by_key(|policy| policy["metadata"]["name"] == "unmoor-cover-class");
    for policy in &policies {
        admin.create(policy).await?;
    }
    let mut probe = claim("probe", CLASSES[0]);
    (probe["spec"]["volumeName"], probe["status"]) = ("disk".into(), json!({"phase": "Bound"}));
    let path = admin.path(&admin.create(&probe).await?).await? + "?dryRun=All";
    eventually("the admission policies", || async {
        let refusal = admin.request(http::Method::DELETE, &path, None).await.err();
        Ok(refusal.filter(|refusal| refusal.to_string().contains("yet to cover")))
    })
    .await?;
    Ok(sandbox)
}

async fn send(sandbox: &Sandbox, manifest: &Value, request: WireRequest) -> Result<(u16, String), Error> {
    let (admin, part) = (sandbox.admin(), if request.status { "/status" } else { "" });
    let (method, path) = match request.method {
        Method::Create => ("POST", admin.collection(manifest).await?),
        Method::Patch => ("PATCH", admin.path(manifest).await? + part),
        Method::Delete => ("DELETE", admin.path(manifest).await?),
    };
    let (form, body) = match request.body {
        Body::Json(body) => ("application/json", body),
        Body::JsonPatch(body) => ("application/json-patch+json", body),
        Body::MergePatch(body) => ("application/merge-patch+json", body),
    };
    let request = http::Request::builder().method(method).uri(path).header("content-type", form);
    let answer =
        sandbox.client().send(request.body(body.to_string().into_bytes().into()).unwrap()).await.unwrap();
    let (status, body) = (answer.status(), answer.into_body().collect_bytes().await.unwrap());
    Ok(if status.is_success() {
        (200, String::new())
    } else {
        (status.as_u16(), String::from_utf8_lossy(&body).into_owned())
    })
}

/// Adds what is stored to the history, and returns all of it that a decision rests on.
fn observe(history: &mut Vec<Value>, stored: Option<Value>) -> Value {
    let Some(stored) = stored else { return Value::Null };
    let (meta, spec) = (&stored["metadata"], &stored["spec"]);
    let is_new = |field: &str| history.last().is_none_or(|last| last["metadata"][field] != meta[field]);
    let marks = history.iter().chain([&stored]).fold(meta["annotations"].to_string(), |marks, version| {
        marks.replace(text(&version["metadata"]["uid"]), "UID")
    });
    let seen = json!({
        "new": [is_new("uid"), is_new("resourceVersion")],
        "terminating": meta["deletionTimestamp"].is_string(),
        "metadata": [meta["generation"], meta["finalizers"], marks],
        "spec": [spec["persistentVolumeReclaimPolicy"], spec["claimRef"], spec["image"]],
        "status": [stored["status"]["phase"], stored["status"]["workers"]],
    });
    history.push(stored);
    seen
}

/// The codes that the real server gave, and the first difference.
async fn compare(
    seed: u64,
    mut model: Server,
    sandbox: &Sandbox,
) -> Result<(Vec<u16>, Option<String>), Error> {
    let (admin, mut codes) = (sandbox.admin(), Vec::new());
    let mut rng = Rng::with_seed(seed);
    let manifest = requests::subject(&mut rng, &format!("object-{seed}"));
    let address @ [kind, namespace, name] =
        [&manifest["kind"], &manifest["metadata"]["namespace"], &manifest["metadata"]["name"]].map(text);
    let (mut modelled, mut real) = (Vec::new(), Vec::new());
    for number in 0..REQUESTS {
        let draw = rng.u64(..);
        let request = |history: &[Value]| requests::next(&mut Rng::with_seed(draw), &manifest, history);
        let asked = request(&modelled);
        let (Body::Json(body) | Body::JsonPatch(body) | Body::MergePatch(body)) = &asked.body;
        let said = format!(
            "seed {seed}, request {number}: {:?} {body}, after {}",
            asked.method,
            json!(modelled.last())
        );
        let code = api::send(&mut model, address, asked).map_or_else(|refusal| refusal as u16, |_| 200);
        let ours =
            (code, observe(&mut modelled, model.state.find(kind, namespace, name).map(|it| it.json.clone())));
        let (code, cause) = send(sandbox, &manifest, request(&real)).await?;
        let theirs = (code, observe(&mut real, admin.get(&manifest).await?));
        codes.push(code);
        if ours != theirs {
            return Ok((
                codes,
                Some(format!(
                    "{said}\n  model {} {}\n  real  {} {} {cause}",
                    ours.0, ours.1, theirs.0, theirs.1
                )),
            ));
        }
    }
    Ok((codes, None))
}

#[tokio::test]
async fn the_model_answers_as_a_real_api_server_does() -> Result<(), Error> {
    let mut model = Server::new(false);
    site::install(&mut model);
    let dying = model.create(site::namespace(DYING)).unwrap();
    model.discard(&dying);
    model.annotate(&model.state.get(NAMESPACE, OTHER).unwrap().clone(), PROTECT_ANNOTATION, Some("audit"));
    let sandbox = real_cluster(&model).await?;
    let seeds = stream::iter(0..crate::setting("UNMOOR_SEQUENCES").unwrap_or(SEQUENCES));
    let compared: Vec<_> =
        seeds.map(|seed| compare(seed, model.clone(), &sandbox)).buffered(AT_ONCE).try_collect().await?;
    let codes = BTreeSet::from_iter(compared.iter().flat_map(|(codes, _)| codes.clone()));
    let differences = Vec::from_iter(compared.into_iter().filter_map(|(_, difference)| difference));
    sandbox.resume_controllers();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert_eq!(Vec::from_iter(codes), [200, 403, 404, 409, 422]);
    Ok(())
}
