//! A kind that exists only here. Its API type, its module and one line of the registry are all that it takes.

use std::path::Path;

use unmoor_core::{Registry, Store};
use unmoor_plan::census::Census;
use unmoor_plan::registry;
use unmoor_plan::uninstall::{Uninstall, UninstallStep};
use unmoor_plan::{Features, own_rules};
use unmoor_runtime::{Api, Discovery, Limits, Live};
use unmoor_sandbox::{Installation, Sandbox};

use crate::cluster::*;

/// A Notepad takes the claim that it names along.
mod notepad {
    use std::sync::{Arc, LazyLock};

    use serde::{Deserialize, Serialize};
    use unmoor_api::Finding;
    use unmoor_core::*;

    const FINALIZER: &str = "unmoor.dev/notepad";

    #[derive(Debug, Deserialize)]
    struct Spec {
        claim: String,
    }

    #[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
    struct Status {
        blockers: Vec<Finding>,
    }

    #[derive(Debug)]
    struct Notepad(Spec, Status);

    impl OwnFacts for Notepad {}

    static NOTEPAD: LazyLock<Kind> = LazyLock::new(|| Kind::own("Notepad"));

    pub static SPEC: KindSpec = KindSpec {
        verbs: &["patch"],
        blockers: Some(|object| object.own::<Notepad>().map_or(&[], |facts| &facts.1.blockers)),
        takes,
        ..KindSpec::new(&NOTEPAD, |json| {
            Facts::own(json, |spec| Notepad(spec, read_status(json).unwrap_or_default()))
        })
    };

    pub static PLANNER: Planner = Planner {
        name: "notepad",
        watches: &[],
        affected: each::<Notepad>,
        plan: |id, view, ()| plan(id, view).unwrap_or_default(),
    };

    fn takes(object: &Object, view: &View) -> Seen<Vec<Arc<Object>>> {
        let name = object.own::<Notepad>().map_or("", |facts| &facts.0.claim);
        Ok(Vec::from_iter(view.get(&kinds::CLAIM, object.namespace(), name, Look::Live)?))
    }

    fn plan(id: &SubjectId, view: &View) -> Seen<Plan> {
        let (namespace, name) = id.names();
        let Some(object) = view.get(&NOTEPAD, namespace, name, Look::Live)? else {
            return Ok(Plan::finished());
        };
        let Some(claim) = takes(&object, view)?.pop().filter(|_| object.terminating) else {
            return Ok(Plan::doing(Action::set_finalizer(&object, FINALIZER, !object.terminating)));
        };
        Ok(match Users::check_one(&claim, view) {
            Ok(unused) => Plan::doing(Action::delete(unused)),
            Err(user) if SPEC.blockers_of(&object) == [*user.clone()] => Plan::default(),
            Err(user) => Plan {
                status: vec![StatusWrite::new(&object, &Status { blockers: vec![*user] }, Vec::new())],
                ..Plan::default()
            },
        })
    }
}

fn with_notepads() -> Registry {
    registry(Features::ALL).feature("notepads", true).with(&notepad::SPEC, &notepad::PLANNER)
}

pub async fn connect(kubeconfig: &Path) -> Api {
    let file = kube::config::Kubeconfig::read_from(kubeconfig).unwrap();
    Api::new(
        kube::Config::from_custom_kubeconfig(file, &Default::default()).await.unwrap(),
        Limits::default(),
    )
    .unwrap()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_new_kind_gets_its_watch_its_rights_the_census_its_explanation_and_its_uninstall_from_the_registry()
{
    let mut crd = definition("unmoor.dev/v1alpha1", "Notepad", "notepads", "Namespaced");
    crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
    let sandbox = Sandbox::start(Options { crds: vec![crd], ..Options::default() }).await.unwrap();
    let installation = Installation::new(&sandbox, Path::new(BINARY)).await.unwrap();
    let (person, registry) = (Person { admin: sandbox.admin() }, with_notepads());
    let own = registry.kinds();
    let rights = json!({"metadata": {"labels": {unmoor_api::names::AGGREGATE_LABEL: "true"}}, "rules": own_rules(own, "notepads")});
    person.create(with(object("rbac.authorization.k8s.io/v1", "ClusterRole", "", "notepads"), rights)).await;
    person.admin.until_operator_may("patch", "unmoor.dev", "notepads", true).await.unwrap();
    let options = unmoor_operator::Options {
        registry: with_notepads(),
        listen: None,
        needs: Default::default(),
        lease_namespace: None,
    };
    let operator = tokio::spawn(unmoor_operator::run(
        connect(installation.kubeconfig()).await,
        options,
        std::future::pending(),
    ));

    let data = person.create(claim("default", "data", json!({}))).await;
    let user = person.create(pod("default", "user", &["data"])).await;
    let pad = person
        .create(with(
            object("unmoor.dev/v1alpha1", "Notepad", "default", "pad"),
            json!({"spec": {"claim": "data"}}),
        ))
        .await;
    person.until(&pad, |pad| pad["metadata"]["finalizers"].is_array()).await;
    person.delete(&pad).await;
    person.until(&pad, |pad| pad["status"]["blockers"][0]["name"] == "user").await;

    let discovery = Discovery::new(connect(sandbox.kubeconfig()).await, own);
    let (served_kinds, live) = (discovery.served_kinds().await.unwrap(), Live::new(discovery, None));
    let look = |view: &unmoor_core::View| {
        let pad = view.get(notepad::SPEC.kind, "default", "pad", unmoor_core::Look::Live).ok()??;
        let cluster = unmoor_explain::Cluster::new(view, &served_kinds, own);
        let (plan, why) =
            (unmoor_explain::plan::plan(&pad, &[], &cluster), unmoor_explain::why::why(&pad, &cluster));
        let removal = Uninstall::find(own, &served_kinds, view)
            .and_then(|it| it.work(UninstallStep::Definitions, view))
            .ok()?;
        let definitions = Vec::from_iter(removal.actions.iter().map(|delete| delete.target().name.clone()));
        Some((json!({"plan": plan, "why": why, "census": Census::take(own, view)}), definitions))
    };
    let (seen, definitions) = live.settle(&mut Store::keeping(unmoor_explain::details), look).await.unwrap();
    assert_eq!(
        (&seen["plan"]["removes"][1]["uid"], &seen["plan"]["removes"][1]["by"]),
        (&json!(uid(&data)), &json!("Unmoor"))
    );
    assert_eq!(seen["why"]["tree"]["waitsFor"][0]["object"]["name"], "user");
    assert_eq!(
        (&seen["census"]["blockers"][0]["kind"], &seen["census"]["blockers"][0]["reason"]),
        (&json!("Notepad"), &json!("InUse"))
    );
    assert!(definitions.contains(&"notepads.unmoor.dev".to_owned()), "{definitions:?}");

    person.remove(&user).await;
    person.gone(&pad).await;
    assert_eq!(person.admin.get(&data).await.unwrap(), None);
    operator.abort();
}
