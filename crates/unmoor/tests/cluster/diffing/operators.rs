//! Operators' owners, by the catalogue. They are stand-ins.

use super::repo::*;
use crate::operators::examples;

/// `kind | spec before | spec after | claims | those that go`. A claim is its name, and any labels after commas.
/// Each also has the labels of the entry's first group.
const SHRINKING: &str = r#"
CassandraDatacenter | {size: 3, racks: [{name: a}, {name: b}]} | {size: 2, racks: [{name: a}, {name: b}]} | a-0,cassandra.datastax.com/rack=a a-1,cassandra.datastax.com/rack=a b-0,cassandra.datastax.com/rack=b | a-1
K8ssandraCluster | {cassandra: {datacenters: [{metadata: {name: db-dc}, size: 2}]}} | {cassandra: {datacenters: [{metadata: {name: db-dc}, size: 1}]}} | d-0 d-1 | d-1
ClickHouseInstallation | {configuration: {clusters: [{name: c, layout: {shardsCount: 2, replicas: [{name: x}, {name: z}]}}]}} | {configuration: {clusters: [{name: c, layout: {replicas: [{name: x}]}}]}} | a-0,CH/cluster=c,CH/shard=0,CH/replica=x b-0,CH/cluster=c,CH/shard=1,CH/replica=x c-0,CH/cluster=c,CH/shard=0,CH/replica=z d-0,CH/cluster=c,CH/shard=1,CH/replica=z,CH/reclaimPolicy=Retain | b-0 c-0
ClickHouseKeeperInstallation | {configuration: {clusters: [{name: c, layout: {replicasCount: 2}}]}} | {configuration: {clusters: [{name: c}]}} | a-0,CK/cluster=c,CK/shard=0,CK/replica=0 b-0,CK/cluster=c,CK/shard=0,CK/replica=1 | b-0
Cluster.postgresql.cnpg.io | {instances: 3} | {instances: 2} | db-1 db-4,cnpg.io/instanceName=db-4 db-4-wal,cnpg.io/instanceName=db-4 db-7,cnpg.io/instanceRole=primary | db-4 db-4-wal
PostgresCluster | {instances: [{name: a}, {name: b, replicas: 2}]} | {instances: [{name: b, replicas: 2}]} | one,postgres-operator.crunchydata.com/instance-set=a two,postgres-operator.crunchydata.com/instance-set=b | one
Elasticsearch | {nodeSets: [{name: a, count: 2}, {name: b, count: 1}]} | {nodeSets: [{name: a, count: 1}, {name: c, count: 1}]} | a-0,ES=db-es-a a-1,ES=db-es-a b-0,ES=db-es-b | a-1 b-0
KafkaCluster | {brokers: [{id: 0}, {id: 1}]} | {brokers: [{id: 1}]} | one,brokerId=0 two,brokerId=1 | one
MariaDB | {replicas: 2} | {replicas: 1, storage: {pvcRetentionPolicy: {whenScaled: Delete}}} | d-0 d-1 | d-1
MongoDBCommunity | {members: 2} | {members: 1} | data-volume-db-0 data-volume-db-1 |
PerconaServerMongoDB | {replsets: [{name: rs0, size: 2}]} | {replsets: [{name: rs0, size: 1}]} | d-0,app.kubernetes.io/replset=rs0 d-1,app.kubernetes.io/replset=rs0 |
Prometheus | {replicas: 2, persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}} | {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}} | d-0 d-1 | d-1
RedisReplication | {clusterSize: 2} | {clusterSize: 1} | db-db-0 db-db-1 |
RedisCluster | {clusterSize: 2} | {clusterSize: 1, kubernetesConfig: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}} | c-db-leader-0 c-db-leader-1 | c-db-leader-1
ScyllaCluster | {datacenter: {racks: [{name: a, members: 2}]}} | {datacenter: {racks: [{name: a, members: 1}]}} | d-0,scylla/rack=a d-1,scylla/rack=a | d-1
ScyllaDBDatacenter | {racks: [{name: a}], rackTemplate: {nodes: 2}} | {racks: [{name: a, nodes: 1}]} | d-0,scylla/rack=a d-1,scylla/rack=a | d-1
SolrCloud | {replicas: 2, dataStorage: {persistent: {reclaimPolicy: Delete}}} | {replicas: 1, dataStorage: {persistent: {reclaimPolicy: Delete}}} | d-0 d-1 | d-1
IndexerCluster | {replicas: 2} | {replicas: 1} | d-0 d-1 | d-1
SearchHeadCluster | {replicas: 4} | {} | d-2 d-3 | d-3
KafkaNodePool | {replicas: 2, storage: {deleteClaim: true}} | {replicas: 1, storage: {deleteClaim: true}} | d-3 d-10 | d-10
TidbCluster | {pd: {replicas: 2}, enablePVReclaim: true} | {pd: {replicas: 1}, enablePVReclaim: true} | pd-db-pd-0 pd-db-pd-1 | pd-db-pd-1
VMCluster | {vmstorage: {replicaCount: 2}} | {vmstorage: {persistentVolumeClaimRetentionPolicy: {whenScaled: Delete}}} | d-0 d-1 | d-1
VMAgent | {replicaCount: 2} | {replicaCount: 1} | d-0 d-1 |
VitessCluster | {keyspaces: [{name: a}, {name: b}]} | {keyspaces: [{name: b}]} | one,planetscale.com/keyspace=a two,planetscale.com/keyspace=b | one
postgresql | {numberOfInstances: 2} | {numberOfInstances: 1} | d-0 d-1 |
ZookeeperCluster | {replicas: 2, persistence: {reclaimPolicy: Delete}} | {replicas: 1, persistence: {reclaimPolicy: Delete}} | d-0 d-1 | d-1
"#;

fn parsed(yaml: &str) -> Value {
    serde_saphyr::from_str(yaml).unwrap()
}

/// An owner with these fields, applied as `old.yaml`, and its claims.
async fn deployed(kind: &str, fields: Value, claims: &str) -> (Repo, Value) {
    let (repo, kind) = (Repo::with_unmoor(None).await, examples::owner_kind(kind));
    let example = examples::owner(&kind, &repo.ns, "db");
    let owner = with(edited(&example, "/spec", Value::Null), fields);
    let claims =
        claims.replace("CH/", "clickhouse.altinity.com/").replace("CK/", "clickhouse-keeper.altinity.com/");
    let claims = claims.replace("ES=", "elasticsearch.k8s.elastic.co/statefulset-name=");
    for mut parts in claims.split_whitespace().map(|claim| claim.split(',')) {
        let metadata = json!({"name": parts.next(), "labels": Value::from_iter(parts.map(|label| label.split_once('=').unwrap()))});
        repo.create(with(examples::claims(&kind, &example).remove(0), json!({"metadata": metadata}))).await;
    }
    repo.deploy(std::slice::from_ref(&owner), 0).await;
    (repo, owner)
}

#[tokio::test]
async fn fewer_replicas_destroy_where_the_operator_deletes_claims() {
    let rows =
        Vec::from_iter(SHRINKING.trim().lines().map(|row| Vec::from_iter(row.split('|').map(str::trim))));
    let check = async |row: &[&str]| {
        let (repo, owner) = deployed(row[0], json!({"spec": parsed(row[1])}), row[3]).await;
        let answer = repo.change(&[edited(&owner, "/spec", parsed(row[2]))], "").await;
        let expected = if row[4].is_empty() { "0".to_owned() } else { format!("4 destroyed: {}", row[4]) };
        assert_eq!(
            answer.brief().trim_end_matches("; weakened: db"),
            expected,
            "{}: {:#}",
            row[0],
            answer.json
        );
        repo.change(&[edited(&owner, "/spec/image", json!("next"))], "").await.is("0");
    };
    for batch in rows.chunks(4) {
        futures::future::join_all(batch.iter().map(|row| check(row))).await;
    }
    let tested =
        Vec::from_iter(rows.iter().map(|row| examples::owner_kind(row[0]).source().on_scale_down.clone()));
    for kind in examples::owner_kinds().iter().filter(|kind| kind.source().on_scale_down.is_some()) {
        assert!(tested.contains(&kind.source().on_scale_down), "{} has no row", kind.source().resource.kind);
    }
}

#[tokio::test]
async fn what_the_entry_does_not_tell_is_taken_from_the_stateful_set_or_not_judged() {
    let (repo, owner) =
        deployed("postgresql", json!({"spec": {"numberOfInstances": 2}}), "pgdata-db-0 pgdata-db-1").await;
    repo.create(with(set("db", 2, "Retain", "Delete"), json!({"metadata": {"namespace": repo.ns}}))).await;
    repo.change(&[edited(&owner, "/spec/numberOfInstances", json!(1))], "")
        .await
        .is("4 destroyed: pgdata-db-1");
    repo.change(&[edited(&owner, "/spec/numberOfInstances", json!("one"))], "").await.is("5 unjudged: db");

    let storage = |name: &str| json!({"volumeClaimTemplate": {"metadata": {"name": name}}});
    let (repo, owner) =
        deployed("Prometheus", json!({"spec": {"shards": 2, "storage": storage("data")}}), "data-db-0").await;
    repo.change(&[edited(&owner, "/spec/shards", json!(1))], "").await.is("5 unjudged: db");
    repo.change(&[edited(&owner, "/spec/storage", storage("next"))], "").await.is("4 stranded: data-db-0");

    let keyspaces =
        |replicas: u32| json!([{"name": "a", "partitionings": [{"tabletPools": [{"replicas": replicas}]}]}]);
    let (repo, owner) = deployed(
        "VitessCluster",
        json!({"spec": {"keyspaces": keyspaces(3)}}),
        "one,planetscale.com/keyspace=a",
    )
    .await;
    repo.change(&[edited(&owner, "/spec/keyspaces", keyspaces(2))], "").await.is("5 unjudged: db");
    repo.change(&[edited(&owner, "/spec/keyspaces", keyspaces(4))], "").await.is("0");
}

#[tokio::test]
async fn an_operators_keep_setting_is_a_safeguard() {
    for (kind, claims, keeping, deleting) in [
        (
            "CassandraDatacenter",
            "d-0",
            "metadata: {annotations: {cassandra.datastax.com/delete-pvc: 'false'}}",
            "{}",
        ),
        ("PerconaServerMongoDB", "d-0", "{}", "metadata: {finalizers: [percona.com/delete-psmdb-pvc]}"),
        (
            "Redis",
            "db-db-0",
            "spec: {storage: {keepAfterDelete: true}}",
            "spec: {storage: {keepAfterDelete: false}}",
        ),
        (
            "ClickHouseInstallation",
            "d-0",
            "spec: {defaults: {storageManagement: {reclaimPolicy: Retain}}}",
            "{}",
        ),
        (
            "KafkaNodePool",
            "d-0",
            "spec: {storage: {volumes: [{id: 0}]}}",
            "spec: {storage: {volumes: [{id: 0, deleteClaim: true}]}}",
        ),
        ("TidbCluster", "pd-db-pd-0", "{}", "spec: {pvReclaimPolicy: Delete}"),
    ] {
        let (repo, owner) = deployed(kind, parsed(keeping), claims).await;
        let bare = examples::owner(&examples::owner_kind(kind), &repo.ns, "db");
        let new = with(edited(&bare, "/spec", Value::Null), parsed(deleting));
        repo.change(std::slice::from_ref(&new), "").await.is("0 weakened: db");
        repo.deploy(&[new], 0).await;
        repo.change(&[owner], "").await.is("0");
    }
}

#[tokio::test]
async fn an_owner_that_goes_takes_or_strands_its_claims() {
    for (kind, brief, says) in [
        ("CassandraDatacenter", "4 destroyed: d-0", "delete-pvc=false"),
        ("PerconaServerMongoDB", "4 stranded: d-0", "starts on an empty volume"),
    ] {
        let (repo, owner) = deployed(kind, json!({}), "d-0").await;
        repo.change(&[edited(&owner, "/metadata/name", json!("next"))], "").await.is(brief).says(says);
    }
}
