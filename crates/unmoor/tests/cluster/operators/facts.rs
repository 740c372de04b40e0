//! What each entry says of an owner with given settings, against what its operator's source does. No server is needed.

use std::sync::Arc;

use unmoor_core::catalog::{self, Catalog};
use unmoor_core::testing::TestCluster;
use unmoor_core::{Kinds, Look, Object, ServedKinds, kinds};
use unmoor_teardown::operators::{Operated, OwnerKind, ready_policies};

use super::examples::{self, owner_kind, owner_kinds};
use crate::cluster::*;

/// One letter for the claim of each group: `d` is deleted, `?` may be, `k` loses its ownerReference, `-` is left
/// to Kubernetes. And whether the owner is asleep.
fn judge(kind: &OwnerKind, fields: Value, claim_fields: Value) -> (String, bool) {
    let json = with(examples::owner(kind, "shop", "db"), fields);
    let claims = examples::claims(kind, &json);
    let mut cluster = TestCluster::new(&Kinds::default());
    claims.iter().for_each(|claim| cluster.put(&kinds::CLAIM, with(claim.clone(), claim_fields.clone())));
    let known = kind.compile().unwrap();
    let owner = Arc::new(Object::new(&examples::newest(kind), json, &known.owner_fields, None));
    let operated = Operated { known, owner };
    let members = operated.claims(&cluster.view(), Look::Live).unwrap();
    let letter = |claim: &Value| {
        let member = members.iter().find(|member| member.claim.name() == name(claim)).unwrap();
        assert!(operated.group_of(member).is_some());
        match operated.deletes(member).map(|it| it.doubt) {
            Some(Some(doubt)) if doubt.contains("failed") => panic!("{doubt}"),
            Some(Some(_)) => '?',
            Some(None) => 'd',
            None if operated.disowns(member) => 'k',
            None => '-',
        }
    };
    (claims.iter().map(letter).collect(), operated.is_asleep().unwrap())
}

#[test]
fn every_file_is_one_entry_of_its_own_name_that_a_user_could_have_given() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../catalog");
    let given =
        std::process::Command::new(BINARY).args(["policies", "--offline", "--catalog", folder]).output();
    assert_eq!(stderr(&given.unwrap()), "");
    let files =
        std::fs::read_dir(folder).unwrap().map(|file| file.unwrap().path().file_stem().unwrap().to_owned());
    let mut files = Vec::from_iter(files);
    files.sort();
    let catalog = Catalog::with([]);
    assert_eq!(Vec::from_iter(catalog.entries().map(|(entry, _)| entry.name())), files);
    assert_eq!(catalog::FILES.len(), files.len());
    assert!(catalog.entries().all(|(_, spec)| spec.owners.is_empty() || spec.read.is_some()));
}

#[test]
fn under_its_defaults_only_these_operators_delete_claims_in_their_own_code() {
    let mut deleting = Vec::new();
    for kind in owner_kinds() {
        let (letters, is_asleep) = judge(&kind, json!({}), json!({}));
        assert!(!is_asleep);
        deleting.extend(
            letters.contains(['d', '?', 'k']).then(|| format!("{} {letters}", kind.source().resource.kind)),
        );
    }
    let expected = "CassandraDatacenter dd, ClickHouseInstallation d, ClickHouseKeeperInstallation d, Elasticsearch d, \
        Redis dd, RedisReplication dd, RedisCluster dd, ScyllaCluster ?, ScyllaDBDatacenter ?, VMSingle k, postgresql ?";
    assert_eq!(deleting.join(", "), expected);
}

#[test]
fn a_setting_changes_what_is_deleted() {
    let finalizer = |name: &str| json!({"metadata": {"finalizers": [name]}});
    let annotation = |key: &str, value: &str| annotated(json!({}), key, value);
    let retention = |word: &str| json!({"persistentVolumeClaimRetentionPolicy": {"whenDeleted": word}});
    let in_cluster = |policy: &str| json!({"inCluster": {"deletionPolicy": policy, "pvcDeletion": true}});
    for (kind, fields, expected) in [
        ("PerconaXtraDBCluster", finalizer("percona.com/delete-pxc-pvc"), "d-"),
        ("PerconaXtraDBCluster", finalizer("percona.com/delete-proxysql-pvc"), "--"),
        ("PerconaXtraDBCluster", finalizer("delete-pxc-pvc"), "d-"),
        ("PerconaServerMongoDB", finalizer("delete-psmdb-pvc"), "d"),
        ("PerconaPGCluster", finalizer("percona.com/delete-pvc"), "dd"),
        ("SearchHeadCluster", finalizer("enterprise.splunk.com/delete-pvc"), "dd"),
        ("CassandraDatacenter", annotation("cassandra.datastax.com/delete-pvc", "false"), "--"),
        ("CassandraDatacenter", annotation("cassandra.datastax.com/no-finalizer", "true"), "--"),
        ("Redis", json!({"spec": {"storage": {"keepAfterDelete": true}}}), "--"),
        ("Redis", json!({"metadata": {"labels": {"app": "shop"}}}), "dd"),
        ("RedisReplication", json!({"spec": {"clusterSize": 0}}), "--"),
        ("RedisCluster", json!({"spec": {"clusterSize": 0, "redisLeader": {"replicas": 3}}}), "dd"),
        ("SolrCloud", json!({"spec": {"dataStorage": {"persistent": {"reclaimPolicy": "Delete"}}}}), "d"),
        ("ZookeeperCluster", json!({"spec": {"persistence": {"reclaimPolicy": "Delete"}}}), "d"),
        ("MariaDB", json!({"spec": {"storage": {"pvcRetentionPolicy": {"whenDeleted": "Delete"}}}}), "dd"),
        ("VMSingle", json!({"spec": {"removePvcAfterDelete": true}}), "d"),
        (
            "VMCluster",
            json!({"spec": {"vmselect": retention("Delete"), "vmstorage": retention("Retain")}}),
            "-d",
        ),
        ("ThanosRuler", json!({"spec": retention("Delete")}), "d"),
        ("Elasticsearch", json!({"spec": {"volumeClaimDeletePolicy": "DeleteOnScaledownOnly"}}), "-"),
        ("Milvus", json!({"spec": {"dependencies": {"etcd": in_cluster("Delete")}}}), "dd-"),
        (
            "Milvus",
            json!({"spec": {"dependencies": {"etcd": in_cluster("Retain"), "storage": in_cluster("Delete")}}}),
            "---",
        ),
        (
            "Milvus",
            json!({"spec": {"dependencies": {"rocksmq": {"persistence": {"pvcDeletion": true}}}}}),
            "--d",
        ),
    ] {
        assert_eq!(judge(&owner_kind(kind), fields.clone(), json!({})).0, expected, "{kind} {fields}");
    }
    let retained = json!({"metadata": {"labels": {"clickhouse.altinity.com/reclaimPolicy": "Retain"}}});
    assert_eq!(judge(&owner_kind("ClickHouseInstallation"), json!({}), retained).0, "-");
}

#[test]
fn an_owner_is_asleep_when_its_pods_are_stopped_and_not_when_it_is_only_unmanaged() {
    let spec = |spec: Value| json!({"spec": spec});
    for (kind, fields, expected) in [
        ("PerconaXtraDBCluster", spec(json!({"pause": true})), true),
        ("postgresql", spec(json!({"numberOfInstances": 0})), true),
        ("PostgresCluster", spec(json!({"shutdown": true})), true),
        ("PostgresCluster", spec(json!({"paused": true})), false),
        ("Cluster", annotated(json!({}), "cnpg.io/hibernation", "on"), true),
        ("ClickHouseInstallation", spec(json!({"stop": "Yes"})), true),
        ("ClickHouseInstallation", spec(json!({"stop": true})), true),
        ("ClickHouseInstallation", spec(json!({"stop": "no", "suspend": "yes"})), false),
        ("CassandraDatacenter", spec(json!({"stopped": true})), true),
        ("MySQLCluster", spec(json!({"offline": true})), true),
        ("MariaDB", spec(json!({"replicas": 2, "suspend": true})), false),
        ("TidbCluster", spec(json!({"tikv": {"suspendAction": {"suspendStatefulSet": true}}})), true),
        ("Milvus", spec(json!({"components": {"image": "a", "proxy": {"replicas": 0}}})), true),
        (
            "Milvus",
            spec(json!({"components": {"dataNode": {"replicas": 1}, "proxy": {"replicas": 0}}})),
            false,
        ),
    ] {
        assert_eq!(judge(&owner_kind(kind), fields.clone(), json!({})).1, expected, "{kind} {fields}");
    }
}

#[test]
fn a_ready_policy_is_made_for_the_version_that_the_cluster_serves() {
    let kind = owner_kind("Kafka");
    let served = unmoor_core::Served {
        kind: unmoor_core::Kind::new("kafka.strimzi.io/v1beta2", "Kafka"),
        info: unmoor_core::KindInfo { plural: "kafkas".to_owned(), namespaced: true },
        spellings: Vec::new(),
        versions: vec!["v1beta2".to_owned()],
        collectable: true,
    };
    let ready = ready_policies(&kind.entry, &ServedKinds { kinds: vec![served], stale: Vec::new() })
        .unwrap()
        .remove(0);
    let pools = ready.rules.blockers[0].objects.as_ref().unwrap();
    assert_eq!([&ready.owner.api_version, &pools.api_version], ["kafka.strimzi.io/v1beta2"; 2]);
}
