//! What one teardown asks of the API server, and the barrier that keeps that small.

use std::collections::BTreeMap;
use std::path::Path;

use unmoor_sandbox::proxy::{Fault, Proxy, Request, Target, When};
use unmoor_sandbox::{Installation, Process, Sandbox};

use crate::cluster::*;

struct Rig {
    _operator: Process,
    proxy: Proxy,
    person: Person,
    _sandbox: Sandbox,
}

impl Rig {
    async fn start() -> Rig {
        let sandbox =
            Sandbox::start(Options { crds: stand_ins(), audit: false, ..Options::default() }).await.unwrap();
        let installation = Installation::new(&sandbox, Path::new(BINARY)).await.unwrap();
        sandbox.apply(&without_delay(ZALANDO)).await.unwrap();
        let proxy = Proxy::start(&sandbox, installation.kubeconfig()).await.unwrap();
        let operator =
            installation.operator(&sandbox, proxy.kubeconfig(), &["--leader-elect=false"]).unwrap();
        sandbox.admin().until_policy_ready("zalando-postgres").await.unwrap();
        Rig { _operator: operator, proxy, person: Person { admin: sandbox.admin() }, _sandbox: sandbox }
    }

    async fn database(&self, namespace: &str, name: &str) -> Value {
        self.person.create(postgres_claim(namespace, name, 0)).await;
        let owner = self.person.create(postgres(namespace, name)).await;
        self.person.admin.until_tracking(&owner, 1).await.unwrap();
        owner
    }

    /// Waits by GETs, since an older etcd makes each list of records decode them all.
    async fn add_others(&self, namespaces: &[String], count: usize) {
        let mut owners = Vec::new();
        for namespace in namespaces {
            self.person.create(self::namespace(namespace)).await;
            for name in (0..count).map(|number| format!("other{number}")) {
                self.person.create(postgres_claim(namespace, &name, 0)).await;
                owners.push(self.person.create(postgres(namespace, &name)).await);
            }
        }
        for owner in &owners {
            self.person.until(owner, |found| found["metadata"]["finalizers"].is_array()).await;
        }
        let like = object("unmoor.dev/v1alpha1", "Teardown", "", "");
        for record in self.person.admin.list(&like, "").await.unwrap() {
            if record["status"].is_null() {
                self.person.until(&with(like.clone(), record), |found| found["status"].is_object()).await;
            }
        }
    }

    /// The requests of one teardown, in a namespace of its own.
    async fn tear_one_down(&self, namespace: &str) -> Vec<Request> {
        self.person.create(self::namespace(namespace)).await;
        let owner = self.database(namespace, "db").await;
        let before = self.proxy.requests().len();
        self.person.delete(&owner).await;
        self.person.admin.until_done(&owner).await.unwrap();
        self.proxy
            .requests()
            .split_off(before)
            .into_iter()
            .filter(|it| !it.is_watch && !it.resource.is_empty())
            .collect()
    }

    /// A watch that speaks early or late adds a round, and a busy machine can make a barrier late.
    async fn leanest_teardown(&self, name: &str) -> Vec<Request> {
        let mut runs = Vec::new();
        for number in 0..8 {
            runs.push(self.tear_one_down(&format!("{name}-{number}")).await);
        }
        let lists_slices = |run: &[Request]| lists(run).contains_key("teardownslices");
        runs.into_iter().min_by_key(|run| (lists_slices(run), run.len())).unwrap()
    }
}

/// For each resource, the most objects that one list returned.
fn lists(requests: &[Request]) -> BTreeMap<&str, usize> {
    let mut most = BTreeMap::new();
    for list in requests.iter().filter(|request| request.is_list()) {
        let known: &mut usize = most.entry(list.resource.as_str()).or_default();
        *known = list.returned.max(*known);
    }
    most
}

#[tokio::test]
async fn one_teardown_reads_the_same_beside_ten_others_and_beside_a_thousand() {
    let rig = Rig::start().await;
    rig.add_others(&["few".to_owned()], 10).await;
    // This one starts watches, and makes the barrier.
    rig.tear_one_down("first").await;
    let few = rig.leanest_teardown("second").await;
    rig.add_others(&Vec::from_iter((0..10).map(|number| format!("many-{number}"))), 99).await;
    let many = rig.leanest_teardown("third").await;

    println!("{} and {} requests; {:?}", few.len(), many.len(), lists(&many));
    assert_eq!(lists(&few), lists(&many));
    assert!(many.len() <= few.len() * 5 / 4, "{} requests, after {}", many.len(), few.len());
    let is_small =
        |(resource, objects): (&&str, &usize)| *objects <= 1 || *resource == "customresourcedefinitions";
    assert!(lists(&many).iter().all(is_small), "{:?}", lists(&many));
    let beyond_its_namespace = many.iter().filter(|it| it.is_list() && it.namespace.is_empty());
    for list in beyond_its_namespace {
        assert!(
            [
                "teardownpolicies",
                "teardowns",
                "persistentvolumes",
                "catalogentries",
                "customresourcedefinitions"
            ]
            .contains(&&*list.resource),
            "{}",
            list.uri
        );
    }
    assert!(many.iter().any(Request::is_barrier));
}

#[tokio::test]
async fn slices_are_listed_when_the_barrier_is_refused_or_its_watch_is_late() {
    let rig = Rig::start().await;
    // A list of one only checks the store's version, before a watch is renewed.
    let is_whole = |request: &Request| request.is_list() && request.parameter("limit") != Some("1");
    let slice_lists = || rig.proxy.count(|request| is_whole(request) && request.resource == "teardownslices");
    for name in ["refused", "late"] {
        rig.person.create(namespace(name)).await;
        let owner = rig.database(name, "db").await;
        let before = slice_lists();
        let _refusing = (name == "refused").then(|| {
            rig.proxy.inject(Target::write(Request::is_barrier), When::Before, Fault::InternalError)
        });
        let _holding = (name == "late").then(|| rig.proxy.watches("teardownslices").hold());
        rig.person.delete(&owner).await;
        rig.person.gone(&postgres_claim(name, "db", 0)).await;
        assert!(slice_lists() > before, "{name}");
    }
}
