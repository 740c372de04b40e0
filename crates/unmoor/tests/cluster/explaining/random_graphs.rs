//! `plan` against the real garbage collector, namespace controller, volume controller and operator.

use std::collections::BTreeSet;

use futures::future::join_all;

use super::stage::*;

const SEEDS: u64 = 12;
const OBJECTS: usize = 22;
const OWNERS: [&str; 3] = ["db0", "db1", "db2"];

fn of_owner(kind: &str) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "where": "owner.metadata.name in object.metadata.labels"})
}

struct Graph {
    person: Person,
    random: fastrand::Rng,
    ns: String,
    objects: Vec<Value>,
    folder: tempfile::TempDir,
}

impl Graph {
    async fn grow(cluster: &Cluster, seed: u64) -> Graph {
        let (person, ns) = (cluster.person(), format!("graph{seed}"));
        let objects = vec![person.create(namespace(&ns)).await];
        // Kubernetes erases a hostPath only under /tmp.
        let mut graph = Graph {
            person,
            random: fastrand::Rng::with_seed(seed),
            ns,
            objects,
            folder: tempfile::tempdir_in("/tmp").unwrap(),
        };
        for number in 0..OBJECTS {
            graph.add(number).await;
        }
        for owner in graph.objects.iter().filter(|object| object["kind"] == "postgresql") {
            let members =
                graph.objects.iter().filter(|object| object["metadata"]["labels"][name(owner)].is_string());
            graph.person.admin.until_tracking(owner, members.count()).await.unwrap();
        }
        graph
            .objects
            .push(graph.person.until(&object("v1", "ServiceAccount", &graph.ns, "default"), |_| true).await);
        graph
    }

    async fn add(&mut self, number: usize) {
        let (ns, name) = (self.ns.clone(), format!("{}-{number}", self.ns));
        let labels: Value =
            OWNERS.iter().filter(|_| self.random.u8(..4) == 0).map(|owner| (*owner, "")).collect();
        let mut new = match self.random.u8(..10) {
            _ if number % 4 == 1 && number / 4 < OWNERS.len() => postgres(&ns, OWNERS[number / 4]),
            0..4 => with(object("v1", "ConfigMap", &ns, &name), json!({"metadata": {"labels": labels}})),
            4..7 => with(claim(&ns, &name, labels), json!({"spec": {"volumeName": name}})),
            7..9 => object("v1", "Secret", &ns, &name),
            _ => object("rbac.authorization.k8s.io/v1", "ClusterRole", "", &name),
        };
        if self.random.u8(..7) == 0 {
            new = annotated(new, "unmoor.dev/keep", "true");
        }
        let may_own = |other: &&Value| {
            new["metadata"]["namespace"].is_string() || other["metadata"]["namespace"].is_null()
        };
        let candidates: Vec<&Value> = self.objects.iter().filter(may_own).collect();
        let count = [0, 1, 1, 1, 2][self.random.usize(..5)];
        let parents = self.random.choose_multiple(candidates, count);
        let reference = |parent: &&Value| {
            with(
                owned_by(json!({}), parent)["metadata"]["ownerReferences"][0].clone(),
                json!({"controller": count == 1}),
            )
        };
        new["metadata"]["ownerReferences"] = parents.iter().map(reference).collect();
        let created = self.person.create(new).await;
        if created["kind"] == "PersistentVolumeClaim" {
            let path = self.folder.path().join(&name);
            std::fs::create_dir(&path).unwrap();
            let reclaim_policy = if self.random.bool() { "Delete" } else { "Retain" };
            let volume = with(
                volume(&name, "", reclaim_policy, &created),
                json!({"spec": {"csi": null, "hostPath": {"path": path}}}),
            );
            self.objects.push(self.person.create(volume).await);
            self.person.phase(&created, "Bound").await;
        }
        self.objects.push(created);
    }

    /// The UIDs that are gone, once every controller has done all that it will.
    async fn at_rest(&self, target: &Value) -> Option<BTreeSet<String>> {
        let found = join_all(
            self.objects.iter().map(|object| async { self.person.admin.get(object).await.unwrap() }),
        )
        .await;
        let gone: BTreeSet<String> = self
            .objects
            .iter()
            .zip(&found)
            .filter(|(_, found)| found.is_none())
            .map(|(object, _)| uid(object).to_owned())
            .collect();
        let is_gone = |reference: &Value| reference["uid"].as_str().is_some_and(|uid| gone.contains(uid));
        // The garbage collector takes a gone owner's reference off a dependent that it spares.
        let is_busy = |object: &Value| {
            object["metadata"]["deletionTimestamp"].is_string()
                || object["metadata"]["ownerReferences"].as_array().into_iter().flatten().any(is_gone)
                || (is_gone(&object["spec"]["claimRef"])
                    && object["spec"]["persistentVolumeReclaimPolicy"] == "Delete")
        };
        let records =
            self.person.admin.list(&object("unmoor.dev/v1alpha1", "Teardown", "", ""), "").await.unwrap();
        let is_running =
            |record: &Value| is_gone(&record["spec"]["owner"]) && record["status"]["phase"] != "Done";
        (gone.contains(uid(target))
            && !found.iter().flatten().any(is_busy)
            && !records.iter().any(is_running))
        .then_some(gone)
    }
}

#[tokio::test]
async fn a_plan_names_exactly_what_the_delete_then_removes() {
    let cluster =
        Cluster::start(Options { crds: stand_ins(), eager_binder: true, ..Options::default() }).await;
    let rules = json!({"stages": [stage("first", of_owner("ConfigMap"))], "afterwards": [stage("claims", of_owner("PersistentVolumeClaim"))]});
    cluster.add_policy("test", for_postgres(rules)).await;
    let check = async |seed: u64| {
        let graph = Graph::grow(&cluster, seed).await;
        let target = match seed % 4 {
            0 => &graph.objects[0],
            1 => graph.objects.iter().find(|object| object["kind"] == "ConfigMap").unwrap(),
            _ => graph.objects.iter().find(|object| object["kind"] == "postgresql").unwrap(),
        };
        let line =
            format!("plan {}/{} -n {} -o json", target["kind"].as_str().unwrap(), name(target), graph.ns);
        let plan: Value = serde_json::from_str(&succeeds(cluster.unmoor(&line).await)).unwrap();
        assert_eq!((&plan["complete"], &plan["waits"]), (&json!(true), &json!([])), "seed {seed}");
        let removes = plan["removes"].as_array().unwrap();
        graph.person.delete(target).await;
        // One pass reads the objects at different times, so it takes two that agree.
        let settled = || async {
            let first = graph.at_rest(target).await;
            Ok(graph.at_rest(target).await.filter(|second| first.as_ref() == Some(second)))
        };
        let gone = eventually(&format!("seed {seed} to come to rest"), settled).await.unwrap();
        let predicted: BTreeSet<String> =
            removes.iter().map(|removal| removal["uid"].as_str().unwrap().to_owned()).collect();
        assert_eq!(predicted, gone, "seed {seed}: {plan:#}");
        let erased = graph.objects.iter().filter(|object| {
            object["kind"] == "PersistentVolume" && !graph.folder.path().join(name(object)).exists()
        });
        assert_eq!(plan["destroyedBytes"], (erased.count() as u64) << 30, "seed {seed}");
        removes.iter().map(|removal| removal["by"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    let first: u64 = std::env::var("UNMOOR_FIRST_SEED").map_or(0, |seed| seed.parse().unwrap());
    let mut routes = BTreeSet::new();
    for batch in Vec::from_iter(first..first + SEEDS).chunks(4) {
        routes.extend(join_all(batch.iter().map(|seed| check(*seed))).await.concat());
    }
    assert_eq!(Vec::from_iter(routes), ["Namespace", "OwnerReference", "Policy", "ReclaimPolicy", "Request"]);
}
